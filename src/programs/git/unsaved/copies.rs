//! Where a file that is about to go may have an exact copy already.

use std::path::{Path, PathBuf};

use gix_hash::ObjectId;

use super::super::worktree::{File, Version};
use super::Worktree;
use super::worth::{is_disposable_file, is_precious, whole_of};
use crate::answer::Truth;
use crate::call::Call;
use crate::world::{Context, Entry};

/// The directory in the home where the advice puts copies, in a new subdirectory each time.
pub(crate) const SAVED: &str = "saved";

impl Worktree<'_> {
    /// Whether one of the commits `tips` has `file`, or it is a backup such as `a.txt.bak` and a
    /// recent commit has it as `a.txt`.
    pub fn is_committed(&self, file: &File, tips: &[ObjectId]) -> bool {
        const MAX_COMMITS: usize = 50;
        let original = file.name.with_extension("");
        let is_backup = || {
            let (objects, head) = (self.view.objects().ok()?, self.view.head_id().ok()??);
            let commits = objects.ancestors(head).take(MAX_COMMITS);
            let mut versions = commits.map_while(|it| objects.file(it, &original).ok()?);
            versions.find(|id| file.holds(*id) == Ok(true))
        };
        tips.iter().any(|tip| file.matches(&Version::Commit(*tip)) == Truth::Yes)
            || original != file.name && is_backup().is_some()
    }

    /// Whether `file` has a copy on disk that `stays`. For an untracked one, the main worktree counts too.
    pub fn is_copied(&self, file: &File, stays: &dyn Fn(&Path) -> bool) -> bool {
        let in_main = self.here.main_work_tree().join(file.name);
        let also = (file.is_tracked() == Truth::No).then_some(in_main);
        // Once the text has staged a file, an earlier `git reset --hard` may have removed it unseen.
        let is_staged =
            |it: &Path| it.starts_with(self.top) && self.file(it).index != Version::Index;
        exists(self.view.git.call, file.path, also, &|copy| !is_staged(copy) && stays(copy))
    }
}

/// Whether the file at `path` has a copy that is there when `call` starts, and that `stays`.
///
/// It looks at `also`, below `~/saved`, and beside the file at names that extend its own or that its
/// own extends, as with `.env` and `.env.example`.
pub(super) fn exists(
    call: &Call,
    path: &Path,
    also: Option<PathBuf>,
    stays: &dyn Fn(&Path) -> bool,
) -> bool {
    let context = call.context();
    let children =
        |directory: &Path| context.children(directory).ok().flatten().unwrap_or_default();
    let (parent, name) = (path.parent().unwrap_or(path), path.file_name());
    let saved = &context.real_path(&context.home().unwrap_or("/".into()).join(SAVED));
    let (occasions, siblings) = (children(saved), children(parent));
    let tails = path.ancestors().skip(1).filter_map(|above| path.strip_prefix(above).ok());
    let saved =
        tails.flat_map(|tail| occasions.iter().map(move |it| saved.join(&it.name).join(tail)));
    let longer =
        siblings.iter().filter(|it| it.name.rsplit_once('.').map(|it| it.0.as_ref()) == name);
    let beside =
        [path.with_extension("")].into_iter().chain(longer.map(|it| parent.join(&it.name)));
    // A later command could remove a copy that is less well guarded than the file.
    let is_guarded =
        |it: &PathBuf| !is_disposable_file(it) && (is_precious(it) || !is_precious(path));
    also.into_iter().chain(saved).chain(beside.filter(is_guarded)).any(|copy| {
        copy != path
            && is_same(whole_of(path), whole_of(&copy), context)
            // This also rules out a link, which may lead to the file itself.
            && call.files().unchanged(&copy.as_path().into()).as_ref() == Some(&copy)
            && call.files().exists(&copy.as_path().into()) == Truth::Yes
            && stays(&copy)
    })
}

/// Whether `copy` has all the contents of the file or directory `original`.
fn is_same(original: &Path, copy: &Path, context: &Context) -> bool {
    const CHUNK: usize = 1 << 20;
    let is_file = |path| matches!(context.entry(path), Ok(Some(Entry::File | Entry::Executable)));
    if !is_file(original) || !is_file(copy) {
        let names =
            context.link(original).is_none().then(|| context.list(original).ok()?).flatten();
        let has = |name: &String| is_same(&original.join(name), &copy.join(name), context);
        return context.entry(copy) == Ok(Some(Entry::Directory))
            && names.is_some_and(|names| names.iter().all(has));
    }
    let read = |path, start| context.world().read(path, start..start + CHUNK).ok();
    let mut start = 0;
    while let Some(chunk) =
        read(original, start).filter(|it| Some(it) == read(copy, start).as_ref())
    {
        if chunk.len() < CHUNK {
            return true;
        }
        start += CHUNK;
    }
    false
}
