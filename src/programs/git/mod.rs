//! What a git command does, and to which repository.
//!
//! Start at [`Git`]. A [`Push`] says where a push goes and which refs it changes there, by git's own
//! rules, from the repository on disk and from what earlier commands in the text do to it.

mod alias;
mod arguments;
mod argv;
mod command;
mod config;
mod discovery;
mod disk;
mod effects;
mod helpers;
mod history;
mod index;
mod launches;
mod objects;
mod output;
mod pathspec;
mod printed;
mod push;
mod read_only;
mod refs;
mod remotes;
mod repository;
mod revisions;
mod table;
mod uncommitted;
mod unsaved;
mod url;
mod view;
mod words;
mod worktree;

pub(crate) use arguments::{has_effect_of, hook_switch, main_subcommand, read, unexplained_words};
pub use command::{Class, Git};
pub(crate) use effects::{effects, made_directory, needs, rewritten_worktree};
pub(crate) use history::Unsettled;
pub(crate) use index::Index;
pub(crate) use launches::launches;
pub(crate) use output::output;
pub use push::{Destination, Force, Push, Update};
pub(crate) use read_only::{check_own_config, is_alias};
pub(crate) use repository::Checkout;
pub use repository::{Remote, Repository};
pub(crate) use uncommitted::FileChange;
pub use unsaved::Unsaved;
pub(crate) use unsaved::{
    Loss, MAX_LOSSES, SAVED, discarded, is_disposable_directory, is_precious, removed,
    takes_new_file,
};
pub use url::Url;
pub(crate) use worktree::{Replacement, Status, picks_by_status, replacements, status};

use self::argv::Invocation;
use self::view::on_every_path;
use crate::answer::Known;
use crate::call::Call;
use crate::word::Word;

/// Whether `name` is git, or one of its own commands as a program: `git-push`.
pub(crate) fn is_listed(name: &str) -> bool {
    name == "git" || name.strip_prefix("git-").and_then(table::command).is_some()
}

/// Whether `call` may change files or a repository. The commonest are told without parsing.
pub(crate) fn may_change_state(call: &Call) -> bool {
    let git = Invocation::of(call);
    match (git.name(), git.entry()) {
        _ if git.only_helps() => false,
        (Some("add" | "commit" | "push"), _) => true,
        (_, Some(entry)) if table::always_reads(entry) => {
            let names_output =
                |word: &Word| ["--ou", "-o"].iter().any(|start| word.marked().starts_with(start));
            git.rest.iter().any(names_output)
        }
        _ => git.action().is_none_or(|action| action.may_change()),
    }
}

/// The remotes of the repository in the directory of `call`, after the earlier commands of the text.
pub(crate) fn remotes_at(call: &Call) -> Known<Vec<Remote>> {
    on_every_path(&Invocation::plain(call), |view| view.remotes())
}
