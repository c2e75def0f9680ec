//! Which commit a revision such as `origin/main~2` or `HEAD@{1}` names.
//!
//! The commits that the text itself makes or fetches are not on disk. A ref that they move forward
//! keeps the id that it has on disk, which is then the commit that the new ones are built on.

use gix_hash::ObjectId;

use super::disk::{RefTarget, loose_target};
use super::objects::Objects;
use super::view::{Head, View};
use super::words::{HEADS, TAGS, prefixed, same, unknown};
use crate::answer::{Known, Reason, Truth};
use crate::word::Word;

impl View<'_> {
    pub fn objects(&self) -> Known<Objects> {
        let repository = self.repository()?.ok_or_else(|| unknown("there is no repository"))?;
        Objects::open(repository, self.context())
    }

    /// The commit that `revision` names. `None` if there is none, so that git fails.
    pub fn resolve(&self, revision: &Word) -> Known<Option<ObjectId>> {
        let text = revision.require()?;
        let (name, suffix) = text.split_at(text.find(['~', '^']).unwrap_or(text.len()));
        let Some(id) = self.resolve_name(name)? else { return Ok(None) };
        let suffix = suffix.trim_end_matches("^{}").trim_end_matches("^{commit}");
        let mut steps = steps(suffix).ok_or_else(|| not_followed(text))?;
        if !steps.is_empty() && self.state.has_moved_refs() && self.may_have_advanced(name) {
            // The first steps back from `HEAD` only undo the commits that the text has made.
            let made = self.repository()?.and_then(|here| self.state.commits_made(here.git_dir()));
            let made = made.filter(|&made| {
                matches!(name, "HEAD" | "@")
                    && steps.get(..made).is_some_and(|undone| undone.iter().all(|&step| step == 1))
            });
            steps.drain(..made.ok_or_else(|| not_followed(text))?);
        }
        steps.iter().try_fold(Some(id), |id, parent| match id {
            Some(id) => Ok(self.objects()?.parents(id)?.get(parent - 1).copied()),
            None => Ok(None),
        })
    }

    /// Whether `name` is `HEAD`, or a branch that the text has made or has had checked out.
    fn may_have_advanced(&self, name: &str) -> bool {
        let Ok(Some(here)) = self.repository() else { return true };
        let branch = Word::from(name.trim_start_matches("refs/").trim_start_matches("heads/"));
        let mut heads = self.state.heads(here.git_dir()).chain([self.head_on_disk(here.git_dir())]);
        let is_it = |own: &Word| same(own, &branch) != Truth::No;
        matches!(name, "HEAD" | "@" | "-" | "@{-1}")
            || heads.any(|head| head.map_or(true, |head| head.branch().is_some_and(is_it)))
            || self.state.refs(here.common_dir()).any(|(own, _)| *own == prefixed(HEADS, &branch))
    }

    fn resolve_name(&self, name: &str) -> Known<Option<ObjectId>> {
        match name.strip_suffix('}').and_then(|name| name.split_once("@{")) {
            _ if matches!(name, "HEAD" | "@") => self.head_id(),
            _ if matches!(name, "-" | "@{-1}") => match self.previous_head()? {
                Head::Branch(branch) => self.ref_id(&prefixed(HEADS, &branch)),
                Head::Detached => Err(not_followed(name)),
            },
            Some(("" | "HEAD", "u" | "upstream")) => {
                self.upstream()?.map_or(Ok(None), |upstream| self.ref_id(&upstream))
            }
            Some((short, count)) => {
                self.reflog_entry(short, count)?.ok_or(not_followed(name)).map(Some)
            }
            None if name.ends_with("_HEAD") && !self.state.has_moved_refs() => {
                self.id_in_file(name)
            }
            None => self.resolve_ref_or_id(name),
        }
    }

    fn resolve_ref_or_id(&self, name: &str) -> Known<Option<ObjectId>> {
        let is_hex = |text: &str| text.len() >= 4 && text.bytes().all(|it| it.is_ascii_hexdigit());
        let tag = prefixed(TAGS, &name.into());
        let full = if self.has_ref(&tag) == Ok(true) {
            Ok(Some(tag))
        } else {
            self.expand_ref(&name.into())
        };
        if let Ok(Some(full)) = &full {
            return self.ref_id(full);
        }
        if is_hex(name)
            && let Some(id) = self.objects()?.find_prefix(name)?
        {
            return self.objects()?.peel(id).map(Some);
        }
        // Git knows more notations: `A...B`, `:/text`, `v1-2-gabc123`, `worktrees/NAME/HEAD`. And a
        // partial clone fetches an object that is named by its whole id.
        let is_other = ["..", ":", "bisect/"].iter().any(|sign| name.contains(sign))
            || name.rsplit_once("-g").is_some_and(|(_, id)| is_hex(id))
            || name.rsplit(['/', '_']).next().is_some_and(|last| last.eq_ignore_ascii_case("HEAD"))
            || is_hex(name) && name.len() >= 40;
        full.and(if is_other { Err(not_followed(name)) } else { Ok(None) })
    }

    /// The commit that is checked out. `None` before the first commit.
    pub fn head_id(&self) -> Known<Option<ObjectId>> {
        match (self.head()?, self.repository()?) {
            (Head::Branch(name), _) => self.ref_id(&prefixed(HEADS, &name)),
            (_, Some(here)) if self.state.heads(here.git_dir()).next().is_some() => {
                Err(not_followed("HEAD"))
            }
            _ => self.id_in_file("HEAD"),
        }
    }

    /// The commit of the ref whose full name is `name`.
    pub fn ref_id(&self, name: &Word) -> Known<Option<ObjectId>> {
        let Some(target) = self.find_ref(&self.follow(name))? else { return Ok(None) };
        let id = target.id().ok_or_else(|| not_followed(name.marked()))?;
        match target {
            RefTarget::Object(_) if name.prefix().starts_with(TAGS) => {
                self.objects()?.peel(id).map(Some)
            }
            _ => Ok(Some(id)),
        }
    }

    /// The commit of the remote's branch from which `git switch NAME` makes a local one.
    pub fn guessed_id(&self, name: &Word) -> Known<Option<ObjectId>> {
        let (remotes, branch) = (self.remote_names()?, prefixed(HEADS, name));
        let refs = remotes.iter().filter_map(|remote| self.tracking_ref(remote, &branch));
        let mut ids: Vec<_> = refs.filter_map(|name| self.ref_id(&name).transpose()).collect();
        // After a fetch any remote may have it, and the one that has it already is the likeliest.
        if ids.iter().any(Known::is_ok) {
            ids.retain(Known::is_ok);
        }
        ids.dedup();
        if ids.len() > 1 { Err(not_followed(name.marked())) } else { ids.pop().transpose() }
    }

    /// The id at the start of one of the worktree's own files, such as `ORIG_HEAD`.
    pub fn id_in_file(&self, name: &str) -> Known<Option<ObjectId>> {
        let Some(here) = self.repository()? else { return Ok(None) };
        // In a reftable some of these are not files.
        self.head()?;
        let Some(text) = self.line(&here.git_dir().join(name))? else { return Ok(None) };
        let id = loose_target(text.split_whitespace().next().unwrap_or("")).id();
        id.map(Some).ok_or_else(|| not_followed(name))
    }

    /// What `short@{count}` names. `None` for a date, and once the text has added to the reflog.
    fn reflog_entry(&self, short: &str, count: &str) -> Known<Option<ObjectId>> {
        let full = match (short, self.head()?) {
            ("", Head::Branch(branch)) => Some(prefixed(HEADS, &branch)),
            ("" | "HEAD", _) => Some("HEAD".into()),
            _ => self.expand_ref(&short.into())?,
        };
        let count = count.parse::<usize>().ok().filter(|_| !self.state.has_touched_refs());
        let Some((full, count)) = full.zip(count) else { return Ok(None) };
        Ok(self.reflog(full.require()?)?.get(count).copied())
    }

    /// The values that the reflog on disk has for the ref `name`, newest first.
    pub fn reflog(&self, name: &str) -> Known<Vec<ObjectId>> {
        let Some(here) = self.repository()? else { return Ok(Vec::new()) };
        let store = if name == "HEAD" { here.git_dir() } else { here.common_dir() };
        let log = self.line(&store.join("logs").join(name))?.unwrap_or_default();
        let new_id = |line: &str| loose_target(line.split(' ').nth(1)?).id();
        log.lines().rev().map(new_id).collect::<Option<_>>().ok_or_else(|| not_followed(name))
    }
}

/// Which parent each step of a `suffix` goes to: `~2^2` gives 1, 1, 2.
fn steps(suffix: &str) -> Option<Vec<usize>> {
    const MAX_STEPS: usize = 1000;
    let mut steps = Vec::new();
    for (sign, digits) in suffix.matches(['~', '^']).zip(suffix.split(['~', '^']).skip(1)) {
        let number = if digits.is_empty() { 1 } else { digits.parse().ok()? };
        let (parent, count) = if sign == "~" || number == 0 { (1, number) } else { (number, 1) };
        if count > MAX_STEPS - steps.len() {
            return None;
        }
        steps.extend(std::iter::repeat_n(parent, count));
    }
    Some(steps)
}

fn not_followed(revision: &str) -> Reason {
    unknown(format!("it is not known which commit {} is", Word::from(revision)))
}
