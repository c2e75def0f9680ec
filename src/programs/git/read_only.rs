//! What keeps a git command that only reads from being harmless: the repository's own settings.
//!
//! The user's and the system's settings are the user's choice. A repository's may come with an
//! archive, or from an earlier command of the agent's.

use std::path::{Path, PathBuf};

use super::argv::Invocation;
use super::config::{self, Config, Setting, boolean};
use super::view::{View, on_each_path, on_every_path};
use super::words::unknown;
use super::{Repository, alias, helpers};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::programs::read_only::{Extent, Harmless, Obstacle, Proven, Read};
use crate::registry::Role;
use crate::secrets::secret_in;
use crate::text::redact;
use crate::word::Word;

/// Whether the subcommand of `call` is an alias, whose expansion the scan lists after it.
pub(crate) fn is_alias(call: &Call) -> bool {
    let git = Invocation::of(call);
    let name = git.name().filter(|_| git.entry().is_none() && !git.only_helps());
    name.is_some_and(|name| on_every_path(&git, |view| alias::is_alias(view, name)) == Ok(true))
}

/// Refuses a call that its repository makes run a program, and notes the worktree as read.
pub(crate) fn check_own_config(call: &Call, harmless: &mut Harmless) -> Proven {
    let git = Invocation::of(call);
    if git.only_helps() && git.subcommand.is_none() {
        return Ok(());
    }
    let prints_settings = matches!(git.name(), Some("config" | "remote" | "ls-remote" | "var"));
    let look = |view: &View| -> Known<_> {
        let top = view.repository()?.map(|it| check_repository(view, it)).transpose()?;
        Ok((top, prints_settings && view.config().0.iter().any(holds_secret)))
    };
    for found in on_each_path(&git, look) {
        let (top, has_secret) = found?;
        // Given a path outside the worktree, it compares two directories whole.
        let may_leave = |word: &Word| {
            word.is("--no-index")
                || word.prefix().starts_with('/')
                || word.marked().split('/').any(|it| it == "..")
        };
        if git.name() == Some("diff") && (top.is_none() || git.rest.iter().any(may_leave)) {
            let compared = harmless.reads.iter_mut().filter(|it| it.extent == Extent::Contents);
            compared.for_each(|read| read.extent = Extent::Tree);
        }
        let read = |top: PathBuf| Read {
            word: (&*top).into(),
            path: (&*top).into(),
            extent: Extent::Names,
        };
        harmless.reads.extend(top.map(read));
        if let Some(name) = git.subcommand.as_ref().filter(|_| has_secret) {
            harmless.caveat = Some(Obstacle::at(name, "may print a secret in git's settings"));
        }
    }
    Ok(())
}

/// Checks `repository` and its submodules, and gives its top.
fn check_repository(view: &View, repository: &Repository) -> Known<PathBuf> {
    let (common, own) = (repository.common_dir(), repository.git_dir());
    let top = repository.work_tree().unwrap_or(own);
    check_settings(view, &config::load_own(view, common, own), common, top)?;
    // `git status` and `git diff` start git in each submodule.
    let mut pending = vec![own.join("modules")];
    let mut left = 1000;
    while let Some(directory) = pending.pop() {
        left -= 1;
        if left == 0 {
            return Err(unknown("the repository has too many submodules to check"));
        }
        let names = match view.entry(&directory)? {
            Some(crate::world::Entry::Directory) => view.context().list(&directory)?,
            _ => None,
        };
        let names = names.unwrap_or_default();
        if names.iter().any(|name| name == "HEAD") {
            let settings = config::load_own(view, &directory, &directory);
            let top = settings.text("core.worktree")?.map_or(top.into(), |it| directory.join(it));
            check_settings(view, &settings, &directory, &top)?;
            pending.push(directory.join("modules"));
        } else {
            pending.extend(names.iter().map(|name| directory.join(name)));
        }
    }
    Ok(top.into())
}

fn check_settings(view: &View, settings: &Config, store: &Path, top: &Path) -> Known<()> {
    // A partial clone fetches the objects that it lacks.
    let connects = matches!(view.git.name(), Some("ls-remote"))
        || view
            .git
            .action()
            .is_some_and(|action| action.entry.implies(Role::Connects) && action.name == "remote")
        || ["remote.*.promisor", "extensions.partialclone"]
            .iter()
            .any(|key| settings.matching(key).next().is_some());
    let helper_keys: Vec<_> = helpers::keys_for_reading(connects).collect();
    for setting in &settings.0 {
        let value = setting.value.as_ref().map_err(Clone::clone)?;
        let key = setting.key.require()?;
        // Git's own monitor is a daemon, but `pager.log = true` only switches the user's pager on.
        let is_switch = || match boolean(value.marked()) {
            Some(is_on) => !is_on && key == "core.fsmonitor" || key.starts_with("pager."),
            None => key.contains("pager") && value.is("cat"),
        };
        if helper_keys.iter().any(|glob| setting.key.matches(glob) == Truth::Yes) && !is_switch() {
            return Err(unknown(format!(
                "the repository's own `{}` may make git run a program",
                redact(key)
            )));
        }
    }
    // Commands such as `git status` refresh the index, which starts this hook.
    let hooks = settings.get("core.hookspath")?.map(|path| view.git.call.expand_home(path));
    let hooks = hooks.as_ref().map(Word::require).transpose()?;
    let hook = hooks.map_or(store.join("hooks"), |path| top.join(path)).join("post-index-change");
    match view.entry(&hook)? {
        Some(_) => Err(unknown("the repository has a `post-index-change` hook")),
        None => Ok(()),
    }
}

fn holds_secret(setting: &Setting) -> bool {
    let (key, Ok(value)) = (setting.key.marked(), &setting.value) else { return true };
    let name = key.rsplit('.').next().unwrap_or(key);
    let has_password = |text: &str| text.starts_with("http") && redact(text) != text;
    name == "extraheader"
        || has_password(value.marked())
        || key.strip_prefix("url.").is_some_and(has_password)
        || name != "signingkey" && secret_in(name, value.marked()).is_some()
}
