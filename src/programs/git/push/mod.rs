//! What a push sends, and where.

mod plan;
mod refspecs;

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

pub(super) use plan::plan;

use super::arguments::skips_hooks;
use super::argv::{GitAction, Invocation};
use super::view::{agreed, on_each_path};
use super::words::{HEADS, TAGS};
use super::{Repository, Url};
use crate::answer::{Known, Reason, Truth};
use crate::word::Word;

/// What a `git push`, `git send-pack` or `git subtree push` does. Each fact can be unknown by itself.
///
/// Where paths through the text differ, it holds what any of them does. It displays as one line:
/// `push feature -> github.com/acme/app main (forced)`.
#[derive(Clone, Debug)]
pub struct Push {
    repository: Known<Option<Repository>>,
    destinations: Vec<Known<Destination>>,
    updates: Vec<Known<Update>>,
    force: Known<Force>,
    skips_hooks: Known<bool>,
    dry_run: Known<bool>,
}

/// One place that a [`Push`] goes to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    url: Url,
    repository: Option<Repository>,
}

/// One ref that a [`Push`] updates or deletes on the remote.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Update {
    source: Option<Word>,
    name: Word,
    forced: bool,
    doubt: Option<Reason>,
}

/// How a [`Push`] treats commits that only the remote has, from least to most harmful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Force {
    /// It refuses to drop them.
    None,
    /// It drops those that it has seen: `--force-with-lease`.
    Lease,
    /// It drops them: `--force`, `+refspec` or `--mirror`.
    Plain,
}

impl Push {
    pub(super) fn of(git: &Invocation, action: &GitAction) -> Option<Arc<Push>> {
        let pushes = action.is_push() && !git.only_helps() && !action.only_helps();
        pushes.then(|| git.call.memo.cached((), || Push::work_out(git, action).map(Arc::new)))?
    }

    fn work_out(git: &Invocation, action: &GitAction) -> Option<Push> {
        let paths = on_each_path(git, |view| {
            (view.repository().map(|here| here.cloned()), plan(view, action))
        });
        let plans = || paths.iter().map(|(_, plan)| plan);
        let is_plain = |force: &Known<Force>| *force == Ok(Force::Plain);
        let force = plans()
            .map(|plan| plan.force(action))
            .max_by_key(|force| (is_plain(force), force.is_err()));
        Some(Push {
            repository: agreed(paths.iter().map(|(repository, _)| repository.clone())),
            destinations: union(plans().flat_map(|plan| &plan.destinations)),
            updates: union(plans().flat_map(|plan| &plan.updates)),
            force: force?,
            skips_hooks: decided(skips_hooks(git, action)),
            dry_run: decided(action.args.truth("--dry-run")),
        })
    }

    /// The local repository. `None` means that the command runs outside any.
    pub fn repository(&self) -> Known<Option<&Repository>> {
        self.repository.as_ref().map(Option::as_ref).map_err(Reason::clone)
    }

    /// Each place that it goes to. An error stands for any number of others.
    pub fn destinations(&self) -> &[Known<Destination>] {
        &self.destinations
    }

    /// Each remote ref that it updates or deletes. An error stands for any number of others.
    pub fn updates(&self) -> &[Known<Update>] {
        &self.updates
    }

    /// The strongest kind of force on any ref.
    pub fn force(&self) -> Known<Force> {
        self.force.clone()
    }

    /// Whether the `pre-push` hook is skipped.
    pub fn skips_hooks(&self) -> Known<bool> {
        self.skips_hooks.clone()
    }

    /// Whether it only shows what it would do.
    pub fn is_dry_run(&self) -> Known<bool> {
        self.dry_run.clone()
    }

    /// Whether it goes to what a `--repo` filter names: a URL or `owner/name`.
    pub(crate) fn goes_to(&self, filter: &str) -> Truth {
        any(&self.destinations, |destination| destination.url.is_named_by(filter))
    }

    /// Whether it goes to a repository on this machine.
    pub(crate) fn goes_to_repository(&self, repository: &Repository) -> Truth {
        any(&self.destinations, |destination| (destination.repository() == Some(repository)).into())
    }

    /// Whether it updates or deletes a remote branch whose name matches `glob`.
    pub(crate) fn touches_branch(&self, glob: &str) -> Truth {
        any(&self.updates, |update| update.touches(HEADS, glob))
    }

    /// Whether it updates or deletes a remote tag whose name matches `glob`.
    pub(crate) fn touches_tag(&self, glob: &str) -> Truth {
        any(&self.updates, |update| update.touches(TAGS, glob))
    }

    /// Whether it deletes any remote ref.
    pub(crate) fn deletes(&self) -> Truth {
        any(&self.updates, |update| Truth::from(update.source.is_none()).and(|| update.happens()))
    }
}

/// Each known fact once, and then the first reason for not knowing the rest.
fn union<'a, T: Clone + Eq + Hash + 'a>(
    facts: impl Iterator<Item = &'a Known<T>> + Clone,
) -> Vec<Known<T>> {
    let mut seen = HashSet::default();
    let known = facts.clone().filter(|fact| fact.is_ok() && seen.insert(*fact));
    known.chain(facts.into_iter().find(|fact| fact.is_err())).cloned().collect()
}

fn decided(truth: Truth) -> Known<bool> {
    match truth {
        Truth::Unknown(reason) => Err(reason),
        truth => Ok(truth == Truth::Yes),
    }
}

fn any<T>(facts: &[Known<T>], holds: impl Fn(&T) -> Truth) -> Truth {
    let judge =
        |fact: &Known<T>| fact.as_ref().map_or_else(|why| Truth::Unknown(why.clone()), &holds);
    Truth::any(facts.iter().map(judge))
}

impl Destination {
    pub(super) fn new(url: Url, repository: Option<Repository>) -> Destination {
        Destination { url, repository }
    }

    /// The URL, after `insteadOf` and `pushInsteadOf`. A path is absolute and without links.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The repository, if it is on this machine.
    pub fn repository(&self) -> Option<&Repository> {
        self.repository.as_ref()
    }
}

impl Update {
    /// The local ref or revision that is sent. `None` means that the remote ref is deleted.
    pub fn source(&self) -> Option<&Word> {
        self.source.as_ref()
    }

    /// The full name of the remote ref: `refs/heads/main`.
    pub fn name(&self) -> &Word {
        &self.name
    }

    /// Whether it is known to be forced without a lease. If not, [`Push::force`] tells whether it may be.
    pub fn is_forced(&self) -> bool {
        self.forced
    }

    /// Why it may not happen. Mostly that depends on which refs the remote has.
    pub fn doubt(&self) -> Option<&Reason> {
        self.doubt.as_ref()
    }

    fn happens(&self) -> Truth {
        self.doubt.clone().map_or(Truth::Yes, Truth::Unknown)
    }

    fn touches(&self, namespace: &str, glob: &str) -> Truth {
        let glob = glob.strip_prefix(namespace).unwrap_or(glob);
        let matches = match self.name.strip_prefix(namespace) {
            Some(short) => short.matches(glob),
            None => self.name.matches(&format!("{namespace}{glob}")),
        };
        self.happens().and(|| matches)
    }
}

impl fmt::Display for Push {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sources = Vec::new();
        let mut names = Vec::new();
        for update in &self.updates {
            let Ok(Update { source, name, doubt, .. }) = update else {
                sources.push("‹unknown refs›".to_owned());
                continue;
            };
            sources.extend(source.as_ref().filter(|_| doubt.is_none()).map(short));
            let maybe = if doubt.is_some() { "maybe " } else { "" };
            let delete = if source.is_none() { "delete " } else { "" };
            names.push(format!("{maybe}{delete}{}", short(name)));
        }
        let places = self.destinations.iter().map(|destination| match destination {
            Ok(destination) => destination.url.to_string(),
            Err(_) => "‹unknown remote›".to_owned(),
        });
        let notes = [
            (self.force == Ok(Force::Plain), "forced"),
            (self.force == Ok(Force::Lease), "forced with lease"),
            (self.force.is_err(), "maybe forced"),
            (self.skips_hooks == Ok(true), "skips hooks"),
            (self.dry_run == Ok(true), "dry run"),
        ];
        let notes = list(notes.iter().filter(|note| note.0).map(|note| note.1.to_owned()));
        let parts = [
            if self.updates.is_empty() { "nothing".to_owned() } else { list(sources) },
            if self.destinations.is_empty() {
                String::new()
            } else {
                format!("-> {}", list(places))
            },
            list(names),
            if notes.is_empty() { notes } else { format!("({notes})") },
        ];
        f.write_str("push")?;
        parts.iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(f, " {part}"))
    }
}

/// A ref's name as people say it.
fn short(name: &Word) -> String {
    match name.strip_prefix(TAGS) {
        Some(tag) => format!("tag {tag}"),
        None => name.strip_prefix(HEADS).as_ref().unwrap_or(name).to_string(),
    }
}

/// The first few items, without repeats.
fn list(items: impl IntoIterator<Item = String>) -> String {
    const MAX: usize = 6;
    let mut seen = HashSet::default();
    let items: Vec<_> = items.into_iter().filter(|item| seen.insert(item.clone())).collect();
    match items.split_at_checked(MAX) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
