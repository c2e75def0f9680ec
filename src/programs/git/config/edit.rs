//! The changes that earlier commands make to a configuration file.
//!
//! The file on disk is read into a list of settings, and each [`Edit`] is applied to that list.

use super::super::argv::{GitAction, Invocation};
use super::super::words::{anything_after, same, unknown};
use super::{Setting, normal_key};
use crate::answer::{Reason, Truth};
use crate::word::Word;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Replaces the only value, and fails if there are several.
    Set(Setting),
    /// Replaces every value.
    Replace(Setting),
    Add(Setting),
    /// Removes the only value, and fails if there are several.
    Unset(Word),
    UnsetAll(Word),
    /// Removes a section such as `branch.main`.
    RemoveSection(Word),
    RenameSection {
        from: Word,
        to: Word,
    },
}

/// The file that `git config` changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    System,
    Global,
    Local,
    Worktree,
    File(Word),
}

impl Scope {
    pub fn of(git: &Invocation, action: &GitAction) -> Scope {
        match action.args.value("--file") {
            Some(file) => Scope::File(file.clone()),
            None if action.args.has("--global") => Scope::Global,
            None if action.args.has("--system") => Scope::System,
            None if action.args.has("--worktree") => Scope::Worktree,
            None => git.call.env.get("GIT_CONFIG").map_or(Scope::Local, Scope::File),
        }
    }
}

impl Edit {
    pub fn set(key: Word, value: impl Into<Word>) -> Edit {
        Edit::Replace(Setting::new(&key, value))
    }

    /// Makes unknown the value of `key`, or of every key that it may be if it has holes.
    pub fn forget(key: Word, reason: Reason) -> Edit {
        Edit::Replace(Setting { key, value: Err(reason) })
    }

    /// What a `git config` command does to its file.
    pub fn of(action: &GitAction) -> Option<Edit> {
        let args = &action.args;
        let changed = || {
            unknown(
                "an earlier `git config` changes the setting in a way that cmdscan cannot follow",
            )
        };
        let verb = action.verb();
        if matches!(verb, "get" | "list") {
            return None;
        }
        let Some(first) = action.operand(0).filter(|first| !first.may_split()) else {
            return Some(Edit::Add(Setting::anything(changed())));
        };
        let key = normal_key(first);
        let every = ["--all", "--replace-all", "--unset-all"].iter().any(|name| args.has(name));
        // An extra operand, or `--value`, is a regular expression that picks the values to change.
        let picks = |operands| args.has("--value") || args.operands.len() > operands;
        Some(match (verb, action.operand(1)) {
            ("set", Some(value)) if args.has("--add") => Edit::Add(Setting::new(&key, value)),
            ("set", Some(value)) if !picks(2) && every => Edit::Replace(Setting::new(&key, value)),
            ("set", Some(value)) if !picks(2) => Edit::Set(Setting::new(&key, value)),
            ("unset", _) if !picks(1) && every => Edit::UnsetAll(key),
            ("unset", _) if !picks(1) => Edit::Unset(key),
            ("remove-section", _) => Edit::RemoveSection(normal_section(first)),
            ("rename-section", Some(to)) => {
                Edit::RenameSection { from: normal_section(first), to: normal_section(to) }
            }
            _ => Edit::forget(key, changed()),
        })
    }

    /// The setting that it writes.
    pub fn setting(&self) -> Option<&Setting> {
        match self {
            Edit::Set(setting) | Edit::Replace(setting) | Edit::Add(setting) => Some(setting),
            _ => None,
        }
    }

    /// The same edit, when it is not known whether it happens.
    pub fn uncertain(&self, reason: &Reason) -> Edit {
        let key = match self {
            Edit::Set(setting) | Edit::Replace(setting) | Edit::Add(setting) => setting.key.clone(),
            Edit::Unset(key) | Edit::UnsetAll(key) => key.clone(),
            Edit::RemoveSection(section) => anything_after(section.then(".")),
            Edit::RenameSection { .. } => anything_after(""),
        };
        Edit::forget(key, reason.clone())
    }

    /// Changes `settings`, which are those of one file, as git would change the file.
    pub fn apply(&self, settings: &mut Vec<Setting>) {
        let count =
            |key: &Word| settings.iter().filter(|own| own.key == *key && own.value.is_ok()).count();
        let in_section =
            |setting: &Setting, section: &Word| section_of(&setting.key) == section.marked();
        match self {
            Edit::Set(Setting { key, .. }) | Edit::Unset(key) if count(key) > 1 => {}
            Edit::Set(setting) | Edit::Replace(setting) => {
                let last = settings.iter().rposition(|own| own.key == setting.key);
                let at = last.map_or_else(|| end_of_section(settings, setting), |last| last + 1);
                let after = settings.split_off(at);
                settings.retain(|own| own.key != setting.key);
                settings.push(setting.clone());
                settings.extend(after);
            }
            Edit::Add(setting) => {
                settings.insert(end_of_section(settings, setting), setting.clone())
            }
            Edit::Unset(key) | Edit::UnsetAll(key) => {
                settings.retain(|own| own.key != *key);
                for own in settings {
                    if let Truth::Unknown(reason) = same(&own.key, key) {
                        own.value = Err(reason);
                    }
                }
            }
            Edit::RemoveSection(name) | Edit::RenameSection { from: name, .. }
                if name.known().is_none() =>
            {
                self.uncertain(&name.reason()).apply(settings)
            }
            Edit::RemoveSection(section) => settings.retain(|own| !in_section(own, section)),
            Edit::RenameSection { from, to } => {
                for own in settings.iter_mut().filter(|own| in_section(own, from)) {
                    own.key = to.then(own.key.slice(from.marked().len()..));
                }
            }
        }
    }
}

fn normal_section(section: &Word) -> Word {
    normal_key(&section.then(".")).slice(..section.marked().len())
}

fn section_of(key: &Word) -> &str {
    key.marked().rsplit_once('.').map_or("", |(section, _)| section)
}

/// Where git puts a new setting, which decides whether a later `include` overrides it.
fn end_of_section(settings: &[Setting], new: &Setting) -> usize {
    let is_before =
        |own: &Setting| own.key.known().is_none() || section_of(&own.key) == section_of(&new.key);
    let last = settings.iter().rposition(is_before).filter(|_| new.key.known().is_some());
    last.map_or(settings.len(), |last| last + 1)
}
