//! The exceptions that a person has made: projects that they trust, and rules that they have paused.
//!
//! All are in one file, which self-protection covers. It is read only when it could matter: for a
//! project's policy that has an `allow` or a `disable`, and for a call that has hit a rule.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::layer::Layer;
use super::{Decision, Policy, protection, repository_top};
use crate::platform;
use crate::world::{Context, is_missing};

const FORMAT_VERSION: u32 = 1;

/// Whether the `allow` rules and the `disable` of a project's policy count, and whether reads in its
/// scopes can be approved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// It has none of these.
    #[default]
    NotNeeded,
    /// They do not, because the user has not run `cmdscan trust`.
    Missing,
    /// They do not, because the file, or one that it includes, has changed since.
    Outdated,
    /// They do.
    Given,
}

/// A rule that only warns for a while, in one project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pause {
    /// The top of the project's repository, without links.
    pub project: PathBuf,
    /// The rule's name.
    pub rule: String,
    /// When it ends, in seconds since 1970.
    pub until: i64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Exceptions {
    version: u32,
    /// The digest of the policy in each directory, as it was when it was trusted.
    #[serde(rename = "trusted_projects")]
    trusted: BTreeMap<PathBuf, String>,
    #[serde(rename = "paused_rules")]
    paused: Vec<Pause>,
}

pub(super) fn file(context: &Context) -> Option<PathBuf> {
    Some(context.state_directory()?.join("exceptions.json"))
}

impl Exceptions {
    /// Without the pauses that have ended.
    fn read(context: &Context) -> io::Result<Exceptions> {
        let Some(file) = file(context) else { return Ok(Exceptions::default()) };
        let bytes = match context.world().read(&file, 0..usize::MAX) {
            Err(error) if is_missing(&error) => return Ok(Exceptions::default()),
            bytes => bytes?,
        };
        let mut all: Exceptions =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))?;
        if all.version != FORMAT_VERSION {
            return Err(io::Error::other("it has a format that this version does not know"));
        }
        all.paused.retain(|pause| pause.until > Timestamp::now().as_second());
        Ok(all)
    }

    /// Replaces the file in one step with what `change` makes of it.
    fn update<T>(context: &Context, change: impl FnOnce(&mut Exceptions) -> T) -> io::Result<T> {
        let file = file(context).ok_or_else(|| io::Error::other("HOME is not set"))?;
        let update = || -> io::Result<T> {
            let directory = file.with_file_name("");
            platform::private_directories().create(&directory)?;
            // Otherwise, of two changes at the same moment, one could bring back what the other ends.
            let lock = platform::private_append().open(file.with_extension("lock"))?;
            lock.lock()?;
            let mut all = Exceptions { version: FORMAT_VERSION, ..Exceptions::read(context)? };
            let result = change(&mut all);
            let mut draft = tempfile::NamedTempFile::new_in(directory)?;
            writeln!(draft, "{}", serde_json::to_string_pretty(&all)?)?;
            draft.persist(&file)?;
            Ok(result)
        };
        update()
            .map_err(|why| io::Error::other(format!("{} was left alone: {why}", file.display())))
    }
}

impl Policy {
    /// Whether the project's `allow` rules and its `disable` count.
    pub fn trust(&self) -> Trust {
        self.trust
    }

    /// Records that the user trusts the project's files as they were when this policy was loaded.
    #[doc(hidden)]
    pub fn give_trust(&self, context: &Context) -> io::Result<()> {
        let trusted = self.fingerprint(context);
        Exceptions::update(context, |all| all.trusted.extend(trusted))
    }

    /// Takes back the trust in the policy of `project`, which need not load or exist any more.
    /// `false` if there was none.
    #[doc(hidden)]
    pub fn revoke_trust(project: &std::path::Path, context: &Context) -> io::Result<bool> {
        let mut directories = super::project_directories(project, context);
        Exceptions::update(context, |all| {
            directories.any(|directory| all.trusted.remove(&context.real_path(directory)).is_some())
        })
    }

    pub(super) fn look_up_trust(&self, context: &Context) -> Trust {
        let loosens =
            |it: &Layer| it.index.allows || !it.disabled.is_empty() || !it.scopes.is_empty();
        if !self.project_layers().any(loosens) {
            return Trust::NotNeeded;
        }
        let trusted = Exceptions::read(context).unwrap_or_default().trusted;
        let own = if trusted.is_empty() { None } else { self.fingerprint(context) };
        match own.and_then(|(directory, digest)| Some(*trusted.get(&directory)? == digest)) {
            Some(true) => Trust::Given,
            Some(false) => Trust::Outdated,
            None => Trust::Missing,
        }
    }

    /// The directory of the project's file, and a digest of that file and those that it includes.
    ///
    /// Trust goes by the directory, so a link to a trusted file does not make a project trusted.
    fn fingerprint(&self, context: &Context) -> Option<(PathBuf, String)> {
        let mut hasher = gix_hash::hasher(gix_hash::Kind::Sha256);
        for layer in self.project_layers() {
            let base = context.real_path(&layer.base);
            for part in [base.as_os_str().as_encoded_bytes(), layer.text().as_bytes()] {
                hasher.update(&(part.len() as u64).to_le_bytes());
                hasher.update(part);
            }
        }
        let directory = context.real_path(&self.project_layers().next()?.base);
        Some((directory, hasher.try_finalize().ok()?.to_string()))
    }

    pub(super) fn project_layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.is_projects())
    }

    /// The rules that are paused in this project now. A file that cannot be read pauses none.
    pub fn pauses(&self, context: &Context) -> Vec<Pause> {
        let mut paused = Exceptions::read(context).unwrap_or_default().paused;
        paused.retain(|pause| pause.project == self.top(context) && self.can_pause(&pause.rule));
        paused
    }

    /// Whether `name` is that of a rule that stops or warns. Self-protection and scopes are no rules.
    #[doc(hidden)]
    pub fn can_pause(&self, name: &str) -> bool {
        let mut rules = self.layers.iter().flat_map(|layer| layer.rules.iter());
        ![protection::RULE_NAME, "scope"].contains(&name)
            && rules.any(|rule| rule.name == name && rule.decision != Decision::Allow)
    }

    /// Pauses `rule` in this project for `duration` from now, in place of any earlier pause.
    #[doc(hidden)]
    pub fn pause(&self, rule: &str, duration: Duration, context: &Context) -> io::Result<Pause> {
        let until = Timestamp::now().checked_add(duration).map_err(io::Error::other)?.as_second();
        let pause = Pause { project: self.top(context), rule: rule.into(), until };
        Exceptions::update(context, |all| {
            all.paused.retain(|old| (&old.project, &old.rule) != (&pause.project, &pause.rule));
            all.paused.extend((!duration.is_zero()).then(|| pause.clone()));
        })?;
        Ok(pause)
    }

    fn top(&self, context: &Context) -> PathBuf {
        context.real_path(repository_top(&self.project, context))
    }
}
