//! The files that git tracks.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_hash::Kind;

use super::Repository;
use super::disk::MAX_LIST_LENGTH;
use crate::answer::{Cause, Known};
use crate::world::{Context, is_missing};

/// One worktree's index as it is now. Names are paths from the worktree's top.
#[derive(Clone)]
pub(crate) struct Index(Arc<[Tracked]>);

pub(crate) struct Tracked {
    name: Vec<u8>,
    pub(super) id: gix_hash::ObjectId,
    /// Git is told to leave the file in the worktree alone.
    pub is_skipped: bool,
}

impl Index {
    pub fn of(repository: &Repository, context: &Context) -> Known<Index> {
        let file = repository.git_dir().join("index");
        context.cached(&file, || {
            let all = match context.world().read(&file, 0..MAX_LIST_LENGTH) {
                Ok(bytes) => entries(&bytes, Kind::Sha1).or_else(|| entries(&bytes, Kind::Sha256)),
                Err(error) => is_missing(&error).then(Vec::new),
            };
            all.map(|all| Index(all.into()))
                .ok_or_else(|| Cause::File.because("git's index cannot be read"))
        })
    }

    /// Whether `repository` tracks the file at the real path `file`, or one below it.
    pub fn tracks(repository: &Repository, file: &Path, context: &Context) -> Known<bool> {
        let name = repository.work_tree().and_then(|top| file.strip_prefix(top).ok());
        let Some(name) = name else { return Ok(false) };
        Index::of(repository, context)
            .map(|index| index.find(name).is_some() || index.has_below(name))
    }

    pub fn find(&self, name: &Path) -> Option<&Tracked> {
        self.0.iter().find(|tracked| tracked.name == name.as_os_str().as_encoded_bytes())
    }

    pub fn has_below(&self, directory: &Path) -> bool {
        let start = [directory.as_os_str().as_encoded_bytes(), b"/"].concat();
        self.0.iter().any(|tracked| tracked.name.starts_with(&start))
    }
}

impl Tracked {
    pub fn holds(&self, contents: &[u8]) -> bool {
        let mut hasher = gix_hash::hasher(self.id.kind());
        hasher.update(format!("blob {}\0", contents.len()).as_bytes());
        hasher.update(contents);
        hasher.try_finalize().is_ok_and(|id| id == self.id)
    }
}

/// The entries of an index, as gitformat-index(5) has them.
///
/// `None` for a split index, and for one whose ids are not of this `kind`.
fn entries(index: &[u8], kind: Kind) -> Option<Vec<Tracked>> {
    const STAT_BYTES: usize = 40;
    let (header, mut rest) = index.strip_prefix(b"DIRC")?.split_first_chunk::<8>()?;
    let (is_compressed, count) = (header[3] == 4, u32::from_be_bytes(*header.last_chunk()?));
    let (mut all, mut name) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let before = rest.len();
        let id =
            rest.split_off(..STAT_BYTES + kind.len_in_bytes())?[STAT_BYTES..].try_into().ok()?;
        let mut word = || Some(u16::from_be_bytes(*rest.split_off(..2)?.first_chunk()?));
        let flags = word()?;
        let is_skipped = flags & 0x4000 != 0 && word()? & 0x4000 != 0;
        let dropped = if is_compressed { varint(&mut rest)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        name.extend(rest.split_off(..rest.find_byte(0)?)?);
        rest.split_off(..if is_compressed { 1 } else { 8 - (before - rest.len()) % 8 })?;
        if name.is_empty() || name.len().min(0xfff) != usize::from(flags & 0xfff) {
            return None;
        }
        all.push(Tracked { name: name.clone(), id, is_skipped });
    }
    (!rest.starts_with(b"link")).then_some(all)
}

/// A number as the index and packs write it: seven bits a byte, the highest first.
pub(super) fn varint(rest: &mut &[u8]) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = *rest.split_off_first()?;
        value = value.checked_mul(128)? | usize::from(byte & 127);
        if byte < 128 {
            return Some(value);
        }
        value = value.checked_add(1)?;
    }
}
