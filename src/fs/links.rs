//! Where a path leads: through `..`, the links on the disk, and the links that the text makes.
//!
//! A link that the text makes may or may not be there, since `ln` can fail or be skipped. So a path
//! leads to a list of places, and not to one.

use std::path::{Path, PathBuf};

use smallvec::{SmallVec, smallvec};

use super::paths::{parent, plain};
use super::view::{Moment, Relevant};
use super::{Kind, Transfer, View};
use crate::answer::{Cause, Known};
use crate::call::Outcome;
use crate::platform;
use crate::word::Word;

/// Is given the marked text of a place on the way along a path, and a way to get the rest of the
/// path from there: nothing, or text that starts with a slash.
pub(super) type Visit<'v> = dyn FnMut(&str, &dyn Fn() -> Word) + 'v;

impl View<'_> {
    /// `path` without links or `..`. It has a hole if that depends on whether a command works.
    pub fn real(&self, path: &Word) -> Word {
        let unknown = || Word::unknown("where a link that the text makes leads");
        let Ok(places) = self.places(path, true, Transfer::Link) else { return unknown() };
        let is_sure_link = |place: &Word| {
            let overlay = self.overlay().ok().flatten();
            let ancestors = Path::new(place.marked()).ancestors();
            let mut records = ancestors.filter_map(|above| overlay?.at(above.to_str()?));
            records.next().is_some_and(|records| match &records[..] {
                [only] => only.is_link() && only.outcome == Outcome::Succeeded,
                _ => false,
            })
        };
        match &places[..] {
            [only] => only.clone(),
            [link, end] if is_sure_link(link) => end.clone(),
            _ => unknown(),
        }
    }

    /// Each place that `path` may lead to. The first is where the disk alone sends it.
    ///
    /// Links are always followed. With `also` set to [`Transfer::Move`], a moved file is followed
    /// back to its old name.
    pub(super) fn places(
        &self,
        path: &Word,
        follows_last: bool,
        also: Transfer,
    ) -> Known<SmallVec<[Word; 1]>> {
        const MAX_PLACES: usize = 64;
        let Some(overlay) = self.overlay()?.filter(|overlay| overlay.may_redirect) else {
            return Ok(smallvec![self.walk(path, follows_last, None)]);
        };
        let follows_last = follows_last || path.suffix().ends_with('/');
        // Each path that is left to follow, with the number of records that count for it.
        let (mut pending, mut places) = (vec![(path.clone(), usize::MAX)], SmallVec::new());
        let mut unfollowed = Vec::new();
        for next in 0..MAX_PLACES {
            let Some((path, order)) = pending.get(next).cloned() else {
                places.extend(unfollowed);
                return Ok(places);
            };
            let visit: &mut Visit = &mut |place, rest| {
                let records = overlay.at(place).into_iter().flatten();
                for record in records.filter(|record| record.order < order) {
                    let onward = match &record.kind {
                        _ if !path.holes().starts_with(record.path.holes()) => continue,
                        Kind::Mirrors(origin, Transfer::Link) => Some((origin.then(rest()), order)),
                        Kind::Mirrors(origin, Transfer::Move)
                            if also == Transfer::Move || self.is_link_on_disk(origin) =>
                        {
                            Some((origin.then(rest()), record.order))
                        }
                        Kind::Mirrors(origin, Transfer::Move | Transfer::CopyWithLinks)
                            if let Some(end) =
                                self.past_link(origin, &record.path, &rest(), follows_last) =>
                        {
                            Some((end, order))
                        }
                        Kind::Mirrors(origin, Transfer::CopyWithLinks)
                            if overlay
                                .at(origin.marked())
                                .is_some_and(|all| all.iter().any(|it| it.is_link())) =>
                        {
                            Some((origin.then(rest()), record.order))
                        }
                        kind if kind.follows_link() => continue,
                        _ => None,
                    };
                    match onward {
                        Some(onward) if pending.len() > MAX_PLACES || pending.contains(&onward) => {
                        }
                        Some(onward) => pending.push(onward),
                        // The link that the disk has here may be gone.
                        None if unfollowed.is_empty() && self.is_link_on_disk(&record.path) => {
                            unfollowed.push(plain(&record.path.then(rest())));
                        }
                        None => {}
                    }
                }
            };
            let real = self.walk(&path, follows_last, Some(visit));
            if !places.contains(&real) {
                places.push(real);
            }
        }
        Err(Cause::Limit.because("earlier commands create too many links or move too many files"))
    }

    /// Where `rest` leads from `copy`, if it passes a link that the disk has below `origin`.
    ///
    /// After `cp -r d m`, a link `d/l` to `../a` is also at `m/l`, and starts from `m` there.
    fn past_link(
        &self,
        origin: &Word,
        copy: &Word,
        rest: &Word,
        follows_last: bool,
    ) -> Option<Word> {
        let slashes = rest.prefix().match_indices('/').map(|(at, _)| at);
        slashes.chain(rest.known().filter(|_| follows_last).map(str::len)).find_map(|end| {
            let target = self.context.link(origin.then(rest.slice(..end)).known()?.as_ref())?;
            let directory = parent(&copy.then(rest.slice(..end)));
            Some(Word::from(&*target).path_from(&directory).then(rest.slice(end..)))
        })
    }

    /// Whether `path` itself may be a link.
    pub fn is_link(&self, path: &Word) -> bool {
        let is_here = |found: &Relevant| found.rest.as_ref().is_some_and(|rest| rest.is(""));
        let records = Moment::now(|now| self.records(path, now)).unwrap_or_default();
        let is_link = |found: &Relevant| match (&found.record.kind, &found.rest) {
            (Kind::Mirrors(origin, _), Some(rest)) => {
                found.record.is_link() && is_here(found) || self.is_link_on_disk(&origin.then(rest))
            }
            _ => false,
        };
        self.is_link_on_disk(path) || records.iter().any(is_link)
    }

    /// How to ask the disk about `path`. It cannot follow `new/../a` if the text makes `new`.
    pub(super) fn on_disk(&self, path: &Word) -> Option<PathBuf> {
        let path = path.known()?;
        let may_pass_new = path.contains("/..") && !matches!(self.overlay(), Ok(None));
        Some(if may_pass_new { self.context.real_path(path.as_ref()) } else { path.into() })
    }

    /// Whether `path` may be refused because what comes before a `..` or a final `/.` is no directory.
    pub(super) fn may_be_refused(&self, path: &Word) -> bool {
        let text = path.marked();
        let end = text.rfind("/../").or(text.strip_suffix("/.").map(str::len));
        end.is_some_and(|end| end > 0 && self.is_directory(&path.slice(..end)) != Some(true))
    }

    pub(super) fn is_link_on_disk(&self, path: &Word) -> bool {
        path.known().is_some_and(|path| self.context.link(Path::new(path)).is_some())
    }

    /// Follows `path` through the disk's links as far as it is known, and visits each place on the way.
    ///
    /// Unless it `follows_last`, a link at the very end is neither followed nor visited.
    pub(super) fn walk(
        &self,
        path: &Word,
        follows_last: bool,
        mut visit: Option<&mut Visit>,
    ) -> Word {
        let follows_last =
            follows_last || path.suffix().ends_with('/') || path.suffix().ends_with("/..");
        let head = match path.known() {
            Some(whole) if follows_last => whole,
            _ => path.prefix().rsplit_once('/').map_or("", |(directory, _)| directory),
        };
        let tail = path.slice(head.len()..);
        let start = self.context.real_path(Path::new(head));
        if let Some(visit) = &mut visit {
            let mut on_disk = |place: &Path, rest: &Path| {
                let rest = || match rest.as_os_str().is_empty() {
                    true => tail.clone(),
                    false => Word::from("/").then(rest).then(&tail),
                };
                visit(&platform::path_text(place), &rest);
            };
            self.context.follow_links(Path::new(head), &mut on_disk);
            // The directories above where a link has led are on the way too.
            if start.as_os_str() != head {
                self.context.follow_links(&start, &mut on_disk);
            }
        }
        let start = Word::from(&*start);
        if tail.is("") {
            return start;
        }
        let mut real = plain(&start.then(&tail));
        // `rm -r SRC` removes `src`.
        if platform::FOLDS_CASE
            && let Some(text) = real.known()
            && !self.is_link_on_disk(&real)
        {
            real = self.context.real_path(Path::new(text)).as_path().into();
        }
        let Some(visit) = visit else { return real };
        let text = real.marked();
        let ends =
            text.match_indices('/').map(|(at, _)| at).chain(follows_last.then_some(text.len()));
        for end in ends.filter(|&end| end > start.marked().len()) {
            visit(&text[..end], &|| real.slice(end..));
        }
        real
    }
}
