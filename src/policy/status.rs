//! What `git status` would say of a file, from the index and the ignore files.

use std::path::Path;

use bstr::ByteSlice;
use gix_glob::pattern::Case;
use gix_hash::Kind;

use crate::answer::{Cause, Known};
use crate::call::Call;
use crate::programs::git::{self, Repository};
use crate::world::{Context, is_missing};

const MOST_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// It is as the index has it. A change that is staged cannot be told from one that is committed.
    Unchanged,
    Changed,
    Untracked,
    Ignored,
}

/// A worktree as it is now. Names are paths from its top.
pub(super) struct Worktree<'a> {
    repository: &'a Repository,
    top: &'a Path,
    context: &'a Context,
    index: Vec<Tracked>,
}

struct Tracked {
    name: Vec<u8>,
    id: gix_hash::ObjectId,
    /// Git is told to leave the file in the worktree alone.
    is_skipped: bool,
}

impl<'a> Worktree<'a> {
    pub fn open(repository: &'a Repository, top: &'a Path, context: &'a Context) -> Known<Self> {
        let index = match context.world().read(&repository.git_dir().join("index"), MOST_BYTES) {
            Ok(bytes) => entries(&bytes, Kind::Sha1).or_else(|| entries(&bytes, Kind::Sha256)),
            Err(error) => is_missing(&error).then(Vec::new),
        };
        let index = index.ok_or_else(|| Cause::File.because("git's index cannot be read"))?;
        Ok(Worktree { repository, top, context, index })
    }

    pub fn status(&self, name: &Path) -> Known<Status> {
        let wanted = name.as_os_str().as_encoded_bytes();
        let Some(tracked) = self.index.iter().find(|tracked| tracked.name == wanted) else {
            return Ok(if self.ignores(name) { Status::Ignored } else { Status::Untracked });
        };
        let file = self.top.join(name);
        if tracked.is_skipped || self.context.world().read_link(&file).is_ok() {
            return Ok(Status::Unchanged);
        }
        let contents = self.context.read(&file)?.unwrap_or_default();
        let is_same = tracked.holds(&contents) || tracked.holds(&contents.replace("\r\n", "\n"));
        Ok(if is_same { Status::Unchanged } else { Status::Changed })
    }

    pub fn tracks_below(&self, directory: &Path) -> bool {
        let start = [directory.as_os_str().as_encoded_bytes(), b"/"].concat();
        self.index.iter().any(|tracked| tracked.name.starts_with(&start))
    }

    fn ignores(&self, name: &Path) -> bool {
        let mut rules = gix_ignore::Search::default();
        let mut add = |file: &Path, top: Option<&Path>| {
            if let Ok(Some(bytes)) = self.context.read(file) {
                _ = rules.add_patterns_buffer(&bytes, file, top, Default::default());
            }
        };
        self.users_ignore_file().iter().for_each(|file| add(file, None));
        add(&self.repository.common_dir().join("info/exclude"), None);
        for directory in name.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            add(&self.top.join(directory).join(".gitignore"), Some(self.top));
        }
        name.ancestors().filter(|path| *path != "").any(|path| {
            let text = path.as_os_str().as_encoded_bytes().as_bstr();
            let rule =
                rules.pattern_matching_relative_path(text, Some(path != name), Case::Sensitive);
            rule.is_some_and(|rule| !rule.pattern.is_negative())
        })
    }

    fn users_ignore_file(&self) -> Option<std::path::PathBuf> {
        let argv = ["git", "config", "core.excludesFile"].map(Into::into);
        let mut call = Call::new(argv.into(), self.context);
        call.cwd = self.top.into();
        let Some(setting) = git::output(&call) else {
            return Some(super::config_home(self.context)?.join("git/ignore"));
        };
        let path = setting.known()?.trim_end();
        Some(match path.strip_prefix("~/") {
            Some(rest) => self.context.home()?.join(rest),
            None => self.top.join(path),
        })
    }
}

impl Tracked {
    fn holds(&self, contents: &[u8]) -> bool {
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

fn varint(rest: &mut &[u8]) -> Option<usize> {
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
