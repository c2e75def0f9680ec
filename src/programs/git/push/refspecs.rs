//! Matches refspecs against the local refs, and against what is known of the remote's.
//!
//! This follows `match_push_refs` in git. Git asks the remote for its refs, and we cannot, so the
//! remote-tracking refs stand in for them. An update that they do not settle carries a doubt.
//! `gix-refspec` does not serve here: it matches only fetches, and knows no names with holes.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use foldhash::HashSet;

use super::super::view::{Head, View};
use super::super::words::{
    HEADS, Refspec, TAGS, anything_after, looks_like_version, prefixed, unknown,
};
use super::Update;
use crate::answer::{Cause, Known, Reason};
use crate::options::Parsed;
use crate::word::Word;

struct Matcher<'a> {
    view: &'a View<'a>,
    remote: &'a Word,
    /// The patterns, and any lone `:`, which stands for the branches that the remote has too.
    broad: Vec<Refspec>,
    /// Negative refspecs, which git compares with the remote's names.
    exclusions: Vec<Refspec>,
    /// A lone `:` sends every ref.
    mirrors: bool,
    /// A lone `:` also sends what the remote lacks.
    sends_all: bool,
    forces_all: bool,
    updates: Vec<Known<Update>>,
    /// The remote refs that already have an update.
    taken: HashSet<Word>,
}

/// What a push with the options `args` and the refspecs `specs` changes on `remote`.
pub fn updates(
    view: &View,
    remote: &Word,
    args: &Parsed,
    mut specs: Vec<Refspec>,
    mirrors: bool,
    follows_tags: bool,
) -> Vec<Known<Update>> {
    const MAX_REFSPECS: usize = 1000;
    if specs.is_empty() {
        specs.push(Refspec::parse(&":".into()));
    } else if specs.len() > MAX_REFSPECS {
        return vec![Err(Cause::Limit.because("the push has too many refspecs"))];
    }
    let exclusions = specs.extract_if(.., |spec| spec.is_negative()).collect();
    let broad = specs.extract_if(.., |spec| spec.is_pattern() || spec.is_matching()).collect();
    let mut matcher = Matcher {
        view,
        remote,
        broad,
        exclusions,
        mirrors,
        sends_all: mirrors || args.has("--all"),
        forces_all: mirrors || args.has("--force"),
        updates: Vec::new(),
        taken: HashSet::default(),
    };
    for spec in &specs {
        matcher.explicit(spec).unwrap_or_else(|reason| matcher.updates.push(Err(reason)));
    }
    let directories: BTreeSet<_> = matcher.broad.iter().map(|it| matcher.directory(it)).collect();
    for source in directories.iter().flat_map(|directory| view.ref_names(directory)) {
        match source {
            Ok(source) => matcher.send_if_covered(source),
            Err(reason) => matcher.updates.push(Err(reason)),
        }
    }
    if follows_tags {
        matcher.follow_tags();
    }
    if mirrors || args.has("--prune") {
        matcher.prune();
    }
    matcher.updates
}

impl Matcher<'_> {
    fn add(&mut self, source: Option<Word>, name: Word, forced: bool, doubt: Option<Reason>) {
        if self.exclusions.iter().any(|spec| spec.excludes(&name)) || self.taken.contains(&name) {
            return;
        }
        self.taken.extend(doubt.is_none().then(|| name.clone()));
        self.updates.push(Ok(Update { source, name, forced: forced || self.forces_all, doubt }));
    }

    /// The directory of refs that the source of a pattern or of `:` covers.
    fn directory(&self, spec: &Refspec) -> String {
        let before = spec.source.prefix().split('*').next().unwrap_or("");
        match before.rfind('/') {
            _ if spec.is_matching() && !self.mirrors => HEADS.to_owned(),
            Some(slash) if before.starts_with("refs/") && !before.contains("..") => {
                before[..=slash].to_owned()
            }
            _ => "refs/".to_owned(),
        }
    }

    /// The refspec that covers the local ref `name`, and where it sends that. A pattern beats `:`.
    fn covering(&self, name: &Word) -> Option<(Refspec, Word)> {
        let mut patterns = self.broad.iter().filter(|spec| spec.is_pattern());
        let matching =
            self.broad.iter().filter(|spec| spec.is_matching()).max_by_key(|spec| spec.forced);
        let matching = matching.filter(|_| self.mirrors || name.prefix().starts_with(HEADS));
        patterns
            .find_map(|spec| Some((spec.clone(), spec.forward(name)?)))
            .or(matching.map(|spec| (spec.clone(), name.clone())))
    }

    fn send_if_covered(&mut self, source: Word) {
        let mut doubt = source.require().err().and_then(|_| self.view.has_ref(&source).err());
        let Some((spec, name)) = self.covering(&source) else {
            return self.updates.extend(doubt.or(source.require().err()).map(Err));
        };
        if spec.is_matching() && !self.sends_all && !self.remote_has(&name) {
            doubt = Some(depends_on_remote(&name));
        }
        self.add(Some(source), name, spec.forced, doubt);
    }

    /// Whether a remote-tracking ref shows that the remote has the ref `name`.
    fn remote_has(&self, name: &Word) -> bool {
        self.view
            .tracking_ref(self.remote, name)
            .is_some_and(|tracking| self.view.has_ref(&tracking) == Ok(true))
    }

    /// Adds what a refspec without a `*` sends.
    fn explicit(&mut self, spec: &Refspec) -> Known<()> {
        let view = self.view;
        let full = match spec.source.marked() {
            "" => Ok(None),
            "HEAD" => view.head().map(|head| match head {
                Head::Branch(branch) => Some(prefixed(HEADS, &branch)),
                Head::Detached => None,
            }),
            text if text.starts_with("refs/") => Ok(Some(view.follow(&spec.source))),
            _ => view.expand_ref(&spec.source).map(|full| full.map(|full| view.follow(&full))),
        };
        let source = (!spec.source.is(""))
            .then(|| full.clone().ok().flatten().unwrap_or_else(|| spec.source.clone()));
        match (&spec.destination, full) {
            (None, Ok(Some(full))) => self.add(source, full, spec.forced, None),
            (None, full) if spec.source.is("HEAD") => drop(full?),
            (_, full) => {
                let kind = full.ok().flatten().and_then(|full| {
                    [HEADS, TAGS].into_iter().find(|kind| full.prefix().starts_with(kind))
                });
                let kind = kind.or(spec.source.is("HEAD").then_some(HEADS));
                for (name, doubt) in self.destinations(spec, kind) {
                    self.add(source.clone(), name, spec.forced, doubt);
                }
            }
        }
        Ok(())
    }

    /// The full names that the destination of `spec` may have, each with any doubt about it.
    ///
    /// A short name such as `v1` is whichever branch or tag the remote has. If it has neither, the
    /// new ref is of the same `kind` as its source: `refs/heads/` or `refs/tags/`.
    fn destinations(&self, spec: &Refspec, kind: Option<&str>) -> Vec<(Word, Option<Reason>)> {
        let name = spec.target();
        let (branch, tag) = (prefixed(HEADS, name), prefixed(TAGS, name));
        let text = name.prefix();
        // One that the text has just deleted here is most likely still there.
        let has =
            |full: &Word| self.view.has_ref(full) == Ok(true) || self.view.state.deletes(full);
        let may_send_branch = || match kind {
            Some(kind) => kind == HEADS,
            None => {
                has(&branch)
                    || spec.destination.is_some() && self.view.expand_ref(&spec.source).is_err()
            }
        };
        let doubt = Some(unknown(format!(
            "it is not known whether the remote's {name} is a branch or a tag"
        )));
        if text.starts_with("refs/") {
            vec![(name.clone(), None)]
        } else if name.has_open_hole() && "refs/".starts_with(text) {
            vec![(branch, None), (anything_after("refs/"), Some(name.reason()))]
        } else if text.starts_with("heads/") || text.starts_with("tags/") {
            let full = prefixed("refs/", name);
            match kind.filter(|_| !self.remote_has(&full)) {
                Some(_) => vec![(anything_after("refs/"), Some(depends_on_remote(&full)))],
                None => vec![(full, None)],
            }
        } else if self.remote_has(&branch) {
            vec![(branch, None)]
        } else if has(&tag) && may_send_branch() {
            vec![(branch, doubt.clone()), (tag, doubt)]
        } else if let Some(kind) =
            kind.or(has(&tag).then_some(TAGS)).or(has(&branch).then_some(HEADS))
        {
            vec![(prefixed(kind, name), None)]
        } else if looks_like_version(text)
            || spec.source.prefix().starts_with('v') && looks_like_version(spec.source.prefix())
            || self.may_be_fetched_tag(if spec.source.is("") { name } else { &spec.source })
        {
            vec![(tag, doubt.clone()), (branch, doubt)]
        } else {
            vec![(branch, None), (tag, doubt)]
        }
    }

    /// Whether an earlier clone or fetch may have brought a tag `name`, as likely as a branch.
    fn may_be_fetched_tag(&self, name: &Word) -> bool {
        let view = self.view;
        let is_new = |here| view.state.made().any(|made| made == here);
        name.known().is_some_and(|name| !matches!(name, "main" | "master"))
            && view.has_ref(&prefixed(TAGS, name)).is_err()
            && (view.has_branch(name) == Ok(false)
                || view.repository().ok().flatten().is_some_and(is_new))
    }

    /// Adds the annotated tags. Git sends those that a pushed commit, or any ref of the remote, reaches.
    fn follow_tags(&mut self) {
        let view = self.view;
        let certain = self.updates.iter().flatten().filter(|update| update.doubt.is_none());
        let sources: Vec<_> = certain.filter_map(|update| update.source.clone()).collect();
        let recent = LazyCell::new(|| {
            const MAX_COMMITS: usize = 20;
            let tips = sources.iter().filter_map(|source| view.resolve(source).ok()?);
            let objects = view.objects().ok().filter(|_| !view.state.has_moved_refs());
            let reached =
                |tip| objects.iter().flat_map(move |it| it.ancestors(tip).take(MAX_COMMITS));
            tips.flat_map(reached).collect::<HashSet<_>>()
        });
        for name in view.ref_names(TAGS) {
            let Ok(name) = name.map_err(|reason| self.updates.push(Err(reason))) else { continue };
            let doubt = match view.annotated(&name) {
                Ok(None) => continue,
                Ok(Some(tagged)) if tagged.id().is_some_and(|id| recent.contains(&id)) => None,
                Ok(Some(_)) => {
                    Some(unknown(format!("it is not known whether the push reaches {name}")))
                }
                Err(reason) => Some(reason),
            };
            // A name such as `refs/‹any›` fits branches too, and those are not followed.
            let name = if name.prefix().starts_with(TAGS) { name } else { anything_after(TAGS) };
            self.add(Some(name.clone()), name, false, doubt);
        }
    }

    /// Deletes the remote refs that have no local counterpart. Only the remote knows which they are.
    fn prune(&mut self) {
        let unseen = |spec: &Refspec| match spec.is_matching() {
            true => anything_after(HEADS),
            false => spec.target().replace("*", &anything_after("")),
        };
        let names = if self.mirrors {
            vec![anything_after("refs/")]
        } else {
            self.broad.iter().map(unseen).collect()
        };
        for name in names {
            let doubt = Some(unknown("it deletes whichever refs only the remote has"));
            self.updates.push(Ok(Update { source: None, name, forced: self.forces_all, doubt }));
        }
    }
}

fn depends_on_remote(name: &Word) -> Reason {
    unknown(format!("it is not known whether the remote has {name}"))
}
