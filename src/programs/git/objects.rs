//! Commits, tags and trees, loose or in packs as gitformat-pack(5) has them.
//!
//! Ids are in hexadecimal, and may be abbreviated. `None` means that an object cannot be read.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit as inflate;

use super::index::varint;
use crate::world::Context;

const MAX_OBJECT_LENGTH: usize = 1 << 20;
/// Git's own default is 50.
const MAX_DELTAS: usize = 64;
const INDEX_HEADER_BYTES: usize = 8 + 4 * 256;

pub(super) struct Objects<'a> {
    directory: PathBuf,
    context: &'a Context,
    id_bytes: usize,
    packs: OnceCell<Vec<Pack>>,
}

struct Pack {
    index: PathBuf,
    /// For each first byte of an id, how many ids start with that or a lower one.
    counts: Vec<usize>,
}

impl<'a> Objects<'a> {
    /// The objects of the repository whose common directory is `store`, and that has `some_id`.
    pub fn new(store: &Path, some_id: &str, context: &'a Context) -> Objects<'a> {
        let (directory, id_bytes) = (store.join("objects"), some_id.len() / 2);
        Objects { directory, context, id_bytes, packs: OnceCell::new() }
    }

    /// Leaves the packs out, which are slow to open. Recent work is seldom in them.
    pub fn only_loose(self) -> Objects<'a> {
        Objects { packs: Vec::new().into(), ..self }
    }

    /// The ids under the header `name` of a commit or a tag: `parent`, `tree` or `object`.
    pub fn header(&self, id: &str, name: &str) -> Option<Vec<String>> {
        let object = self.read(id)?;
        let headers = object.lines().take_while(|line| !line.is_empty());
        let values =
            headers.filter_map(|line| line.to_str().ok()?.strip_prefix(name)?.strip_prefix(' '));
        Some(values.map(str::to_owned).collect())
    }

    /// Up to `most` commits that `tips` reach, nearest first, without passing one that `stops`.
    pub fn ancestors(
        &self,
        tips: Vec<String>,
        most: usize,
        stops: impl Fn(&String) -> bool,
    ) -> Vec<String> {
        let (mut seen, mut found): (HashSet<_>, _) = (tips.iter().cloned().collect(), tips);
        for next in 0..most {
            let Some(commit) = found.get(next) else { break };
            let parents = (!stops(commit)).then(|| self.header(commit, "parent")).flatten();
            found.extend(parents.into_iter().flatten().filter(|id| seen.insert(id.clone())));
        }
        found
    }

    /// The id of the file `name` in `commit`, or `Some(None)` if it has none.
    pub fn file(&self, commit: &str, name: &Path) -> Option<Option<String>> {
        let mut id = self.header(commit, "tree")?.pop()?;
        for wanted in name {
            let tree = self.read(&id)?;
            let mut rest = &tree[..];
            id = loop {
                let Some((head, tail)) = rest.split_once_str("\0") else { return Some(None) };
                let (own, tail) = tail.split_at_checked(self.id_bytes)?;
                if head.split_once_str(" ")?.1 == wanted.as_encoded_bytes() {
                    break hex(own);
                }
                rest = tail;
            };
        }
        Some(Some(id))
    }

    fn read(&self, id: &str) -> Option<Vec<u8>> {
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(())?;
        let packs = || self.packs.get_or_init(|| self.open_packs().unwrap_or_default());
        let packed = |pack| self.unpack(pack, self.offset(pack, id)?, MAX_DELTAS);
        self.loose(id).or_else(|| packs().iter().find_map(packed))
    }

    fn loose(&self, id: &str) -> Option<Vec<u8>> {
        let (fan, rest) = id.split_at_checked(2)?;
        let directory = self.directory.join(fan);
        let name = match id.len() < 2 * self.id_bytes {
            true => {
                self.context.list_where(&directory, &|name| name.starts_with(rest)).ok()??.pop()?
            }
            false => rest.to_owned(),
        };
        let bytes = self.context.world().read(&directory.join(name), 0..MAX_OBJECT_LENGTH).ok()?;
        Some(inflate(&bytes, MAX_OBJECT_LENGTH).ok()?.split_once_str("\0")?.1.to_vec())
    }

    fn open_packs(&self) -> Option<Vec<Pack>> {
        const MAX_PACKS: usize = 200;
        let directory = self.directory.join("pack");
        let names = self.context.list_where(&directory, &|name| name.ends_with(".idx")).ok()??;
        let open = |name| {
            let index = directory.join(name);
            let header = self.bytes(&index, 0, INDEX_HEADER_BYTES)?;
            let counts = header.strip_prefix(b"\xfftOc\0\0\0\x02")?.chunks(4).map(number).collect();
            Some(Pack { index, counts })
        };
        Some(names.into_iter().take(MAX_PACKS).filter_map(open).collect())
    }

    fn bytes(&self, file: &Path, start: usize, length: usize) -> Option<Vec<u8>> {
        let range = start..start.checked_add(length.min(MAX_OBJECT_LENGTH * 4))?;
        self.context.world().read(file, range).ok()
    }

    /// Where `id` starts in `pack`.
    fn offset(&self, pack: &Pack, id: &str) -> Option<usize> {
        const IS_LARGE: usize = 1 << 31;
        let read = |start, length| self.bytes(&pack.index, INDEX_HEADER_BYTES + start, length);
        let (fan, all) = (usize::from_str_radix(id.get(..2)?, 16).ok()?, *pack.counts.get(255)?);
        let first = fan.checked_sub(1).map_or(0, |before| pack.counts[before]);
        let count = pack.counts[fan].checked_sub(first)?;
        let ids = read(first * self.id_bytes, count * self.id_bytes)?;
        let ids: Vec<_> = ids.chunks(self.id_bytes.max(1)).collect();
        let at = ids.partition_point(|own| hex(own).as_str() < id);
        hex(ids.get(at)?).starts_with(id).then_some(())?;
        let offsets = all * (self.id_bytes + 4);
        match number(&read(offsets + 4 * (first + at), 4)?) {
            offset if offset < IS_LARGE => Some(offset),
            place => Some(number(&read(offsets + 4 * all + 8 * (place - IS_LARGE), 8)?)),
        }
    }

    fn unpack(&self, pack: &Pack, offset: usize, deltas_left: usize) -> Option<Vec<u8>> {
        const DELTA_AT_OFFSET: u8 = 6;
        const DELTA_OF_ID: u8 = 7;
        const USUAL_BYTES: usize = 2048;
        // A pack does not say how long a compressed object is.
        let within = |length| {
            let bytes = self.bytes(&pack.index.with_extension("pack"), offset, length)?;
            let mut rest = &bytes[..];
            let kind = rest.first()? >> 4 & 7;
            skip_size(&mut rest)?;
            let base = match kind {
                DELTA_AT_OFFSET => Some(offset.checked_sub(varint(&mut rest)?)?),
                DELTA_OF_ID => Some(self.offset(pack, &hex(rest.split_off(..self.id_bytes)?))?),
                _ => None,
            };
            Some((base, inflate(rest, MAX_OBJECT_LENGTH).ok()?))
        };
        match within(USUAL_BYTES).or_else(|| within(MAX_OBJECT_LENGTH / 4))? {
            (Some(base), delta) => {
                patched(&self.unpack(pack, base, deltas_left.checked_sub(1)?)?, &delta)
            }
            (None, object) => Some(object),
        }
    }
}

/// The big-endian number in `bytes`.
fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

fn hex(id: &[u8]) -> String {
    gix_hash::oid::try_from_bytes(id).map(|id| id.to_hex().to_string()).unwrap_or_default()
}

fn skip_size(rest: &mut &[u8]) -> Option<()> {
    rest.split_off(..=rest.iter().position(|byte| *byte < 128)?).map(drop)
}

/// The object that `delta` makes of `base`.
fn patched(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    skip_size(&mut delta)?;
    skip_size(&mut delta)?;
    let mut object = Vec::new();
    while let Some(&instruction) = delta.split_off_first() {
        let part = if instruction < 128 {
            delta.split_off(..usize::from(instruction))?
        } else {
            // Each bit says whether a byte of the offset, and then of the length, is given.
            let mut bytes = [0; 8];
            for bit in (0..7).filter(|bit| instruction >> bit & 1 == 1) {
                bytes[bit] = *delta.split_off_first()?;
            }
            let both = u64::from_le_bytes(bytes);
            let length = if both >> 32 == 0 { 1 << 16 } else { (both >> 32) as usize };
            base.get(both as u32 as usize..)?.get(..length)?
        };
        object.extend_from_slice(part);
        (object.len() <= MAX_OBJECT_LENGTH).then_some(())?;
    }
    Some(object)
}
