//! What one git call finds: the disk, as one path through the earlier text has left it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::Repository;
use super::argv::Invocation;
use super::config::{self, Config, Setting};
use super::disk::{self, Disk, RefTarget};
use super::history::{self, Change, State};
use super::words::{HEADS, unknown};
use crate::answer::{Known, Reason};
use crate::word::Word;
use crate::world::{Context, Entry, Input};

/// The repository, configuration and refs of one call. Other files of this module add methods to it.
pub(super) struct View<'a> {
    pub git: &'a Invocation<'a>,
    pub disk: &'a Disk<'a>,
    pub state: &'a State,
    repository: OnceCell<Known<Option<Repository>>>,
    /// The settings in force, and the files that they come from.
    config: OnceCell<(Config, Vec<PathBuf>)>,
}

/// What `HEAD` is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Head {
    /// The short name.
    Branch(Word),
    /// No branch, as outside a repository too.
    Detached,
}

impl Head {
    pub fn branch(&self) -> Option<&Word> {
        if let Head::Branch(name) = self { Some(name) } else { None }
    }
}

/// What `look` finds on each path through the earlier text, without repeats. It is never empty.
pub(super) fn on_each_path<T: PartialEq>(
    git: &Invocation,
    mut look: impl FnMut(&View) -> T,
) -> Vec<T> {
    let disk = Disk::new(git.call.context());
    let mut found = Vec::new();
    for state in history::replay(git.call, &disk).iter() {
        let result = look(&View::new(git, &disk, state));
        if !found.contains(&result) {
            found.push(result);
        }
    }
    found
}

/// What `look` finds, if it is the same on every path.
pub(super) fn on_every_path<T: PartialEq>(
    git: &Invocation,
    look: impl FnMut(&View) -> Known<T>,
) -> Known<T> {
    agreed(on_each_path(git, look))
}

pub(super) fn agreed<T: PartialEq>(facts: impl IntoIterator<Item = Known<T>>) -> Known<T> {
    let differs = || unknown("it depends on whether an earlier command runs and succeeds");
    facts
        .into_iter()
        .reduce(|one, other| match (one?, other?) {
            (one, other) if one == other => Ok(one),
            _ => Err(differs()),
        })
        .unwrap_or_else(|| Err(differs()))
}

/// What `look` finds on the disk as it is now, whatever the earlier text does.
pub(super) fn on_disk<T>(git: &Invocation, look: impl FnOnce(&View) -> T) -> T {
    look(&View::new(git, &Disk::new(git.call.context()), &State::before(git.call)))
}

impl<'a> View<'a> {
    pub fn new(git: &'a Invocation<'a>, disk: &'a Disk<'a>, state: &'a State) -> View<'a> {
        View { git, disk, state, repository: OnceCell::new(), config: OnceCell::new() }
    }

    pub fn context(&self) -> &Context {
        self.disk.context
    }

    pub fn repository(&self) -> Known<Option<&Repository>> {
        let found = self.repository.get_or_init(|| self.discover());
        found.as_ref().map(Option::as_ref).map_err(Reason::clone)
    }

    pub fn config(&self) -> &Config {
        &self.config.get_or_init(|| config::load(self)).0
    }

    /// Notes that a setting's value becomes a word or code, so that messages hide any secret in it.
    pub fn note_config_as_input(&self) {
        let files = &self.config.get_or_init(|| config::load(self)).1;
        files.iter().for_each(|file| self.context().note_input(Input::File(file.clone())));
    }

    /// `path` without links, those that the text makes included.
    pub fn real_path(&self, path: &Path) -> Known<PathBuf> {
        match self.state.has_file_changes() {
            true => self.git.call.files().real(&path.into()).require().map(PathBuf::from),
            false => Ok(self.context().real_path(path)),
        }
    }

    /// The real path that `word` names from git's directory.
    pub fn path(&self, word: &Word) -> Known<PathBuf> {
        self.real_path(Path::new(word.path_from(&self.git.directory()).require()?))
    }

    /// Where git runs other commands: the top of the worktree, or else its own directory.
    pub fn top(&self) -> Word {
        match self.repository() {
            Ok(repository) => repository
                .and_then(Repository::work_tree)
                .map_or_else(|| self.git.directory(), Word::from),
            Err(_) => Word::unknown("the top of the worktree"),
        }
    }

    pub fn entry(&self, path: &Path) -> Known<Option<Entry>> {
        if self.state.keeps(path)? { self.context().entry(path) } else { Ok(None) }
    }

    pub fn line(&self, path: &Path) -> Known<Option<String>> {
        if self.state.keeps(path)? { self.disk.line(path) } else { Ok(None) }
    }

    /// The settings of one file, after the text's edits.
    pub fn settings_in(&self, path: &Path) -> Vec<Setting> {
        if !self.state.may_change_settings() {
            return self.disk.settings(path);
        }
        let path = match self.real_path(path) {
            Ok(path) => path,
            Err(reason) => return vec![Setting::anything(reason)],
        };
        let mut settings =
            if self.git.call.elsewhere { Vec::new() } else { self.disk.settings(&path) };
        self.state.edit_settings(&path, &mut settings);
        settings
    }

    pub fn head(&self) -> Known<Head> {
        self.repository()?
            .map_or(Ok(Head::Detached), |repository| self.head_in(&repository.git_dir))
    }

    pub fn head_in(&self, git_dir: &Path) -> Known<Head> {
        if let Some(head) = self.state.heads(git_dir).next() {
            return head;
        }
        self.head_on_disk(git_dir)
    }

    pub fn head_on_disk(&self, git_dir: &Path) -> Known<Head> {
        match self.line(&git_dir.join("HEAD"))?.as_deref().map(disk::loose_target) {
            Some(RefTarget::Ref(name)) if name == "refs/heads/.invalid" => Err(disk::reftable()),
            Some(RefTarget::Ref(name)) => Ok(name
                .strip_prefix(HEADS)
                .map_or(Head::Detached, |name| Head::Branch(name.into()))),
            _ => Ok(Head::Detached),
        }
    }

    /// What `git checkout -` goes back to.
    pub fn previous_head(&self) -> Known<Head> {
        let Some(repository) = self.repository()? else { return Ok(Head::Detached) };
        let mut heads = self.state.heads(&repository.git_dir);
        if let Some(latest) = heads.next() {
            // A rename changes HEAD too, but is not a checkout.
            let renames = self.state.changes().any(|change| matches!(change, Change::Renamed));
            latest?;
            return match heads.next() {
                _ if renames => Err(unknown("the previous branch is not known")),
                Some(head) => head,
                None => self.head_on_disk(&repository.git_dir),
            };
        }
        let log = self.line(&repository.git_dir.join("logs/HEAD"))?.unwrap_or_default();
        let from = log
            .lines()
            .rev()
            .find_map(|line| line.split_once("\tcheckout: moving from ")?.1.split(' ').next());
        let name = Word::from(from.ok_or_else(|| unknown("the previous branch is not known"))?);
        Ok(if self.has_branch(&name)? { Head::Branch(name) } else { Head::Detached })
    }
}
