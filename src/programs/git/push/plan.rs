//! Works out a push on one path through the text: its remote, and which refspecs apply.
//!
//! The refspecs are the first of these that is there: the operands, `remote.NAME.push`, or the one
//! that `push.default` makes. `refspecs` then matches them against the refs.

use super::super::argv::GitAction;
use super::super::config::{boolean, key};
use super::super::view::{Head, View};
use super::super::words::{HEADS, Refspec, TAGS, anything_after, prefixed, unknown};
use super::{Destination, Force, Update, refspecs};
use crate::answer::{Known, Reason, Truth};
use crate::word::{HoleKind, Word};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub destinations: Vec<Known<Destination>>,
    pub updates: Vec<Known<Update>>,
    /// An option, a refspec or the configuration forces it.
    pub forced: bool,
    /// Why it may be forced although that cannot be seen.
    pub may_be_forced: Option<Reason>,
    /// The remote that becomes the upstream of the branches that are sent.
    pub new_upstream: Option<Word>,
}

impl Plan {
    pub fn force(&self, action: &GitAction) -> Known<Force> {
        match &self.may_be_forced {
            _ if self.forced => Ok(Force::Plain),
            Some(reason) => Err(reason.clone()),
            None if action.args.has("--force-with-lease") => Ok(Force::Lease),
            None => Ok(Force::None),
        }
    }

    /// Notes that any ref may be sent, and forced.
    fn lose_refspecs(&mut self, reason: Reason) {
        self.may_be_forced = Some(reason.clone());
        self.updates.push(Err(reason));
    }

    /// The value of a setting that picks the refspecs. If it is not known, any ref may be sent.
    fn or_any_refs<T: Default>(&mut self, setting: Known<T>) -> T {
        setting.map_err(|reason| self.lose_refspecs(reason)).unwrap_or_default()
    }
}

pub fn plan(view: &View, action: &GitAction) -> Plan {
    let args = &action.args;
    let mut plan = Plan { forced: args.has("--force") || args.has("--mirror"), ..Plan::default() };
    let hidden = args.open.or(view.git.globals.open).map(Word::reason);
    let from_input =
        args.has("--stdin").then(|| unknown("the refs to push come from standard input"));
    hidden.into_iter().chain(from_input).for_each(|reason| plan.lose_refspecs(reason));

    // In `git push $FLAGS origin main`, the remote may well be `origin`.
    let skipped = args
        .operands
        .iter()
        .take_while(|word| word.has_open_hole() && word.starts_with('-') != Truth::No)
        .count();
    let is_remote = |word: &Word| {
        word.marked().contains('@') && word.marked().contains(':')
            || view.urls(word, "url").iter().any(Known::is_ok)
    };
    let skipped =
        if skipped > 0 && action.operand(skipped).is_some_and(is_remote) { skipped } else { 0 };
    let first = action.operand(skipped);
    let before =
        first.and_then(|word| action.words.element_offset(word)).unwrap_or(action.words.len());
    let shifts = |word: &&Word| {
        word.may_split()
            || skipped > 0 && args.open == Some(*word)
            || first.is_none() && args.open.is_some()
    };
    plan.destinations.extend(
        action.words[..before].iter().find(shifts).and(args.open).map(|word| Err(word.reason())),
    );
    let written = args.operands.get(skipped + 1..).unwrap_or_default();

    let mut named = first.or(args.value("--repo")).cloned();
    if first.is_some_and(|word| word.is_hole(HoleKind::Remote))
        && let Ok([only]) = view.remote_names().as_deref()
    {
        named = Some(only.clone());
    }
    if matches!(action.name, "send-pack" | "http-push") {
        plan.destinations.extend(named.iter().map(|url| view.locate(url)));
        let specs = written.iter().map(|text| Refspec::parse(text)).collect();
        let mut planner =
            Planner { view, action, remote: named.unwrap_or_default(), plan: &mut plan };
        planner.send(specs, args.has("--mirror"), false);
        return plan;
    }
    let remote = named.clone().map_or_else(|| view.push_remote(), Ok).unwrap_or_else(|reason| {
        plan.destinations.push(Err(reason));
        Word::unknown("the default remote")
    });
    // Git refuses, for lack of a destination.
    if named.is_none() && remote.is("origin") && view.urls(&remote, "url").is_empty() {
        return plan;
    }
    // Newer versions of git push to each remote of a `remotes.NAME` group.
    if matches!(view.config().get(prefixed("remotes.", &remote)), Ok(Some(_))) {
        let reason = unknown(format!("{remote} may be a group of remotes"));
        plan.destinations.push(Err(reason.clone()));
        plan.lose_refspecs(reason);
    }
    Planner { view, action, remote, plan: &mut plan }.push(written);
    plan
}

struct Planner<'a, 'w> {
    view: &'a View<'a>,
    action: &'a GitAction<'w>,
    remote: Word,
    plan: &'a mut Plan,
}

impl Planner<'_, '_> {
    fn push(&mut self, written: &[&Word]) {
        let (view, args) = (self.view, &self.action.args);
        let places = view.push_urls(&self.remote).into_iter().map(|url| view.locate(&url?));
        self.plan.destinations.extend(places.chain(self.recursion().map(Err)));
        self.plan.new_upstream = args.has("--set-upstream").then(|| self.remote.clone());
        // A mirror takes no refspecs, so with them the setting can only make the push fail.
        let setting = || view.config().is_true(key("remote", &self.remote, "mirror"));
        let mirrors = if written.is_empty() { setting() } else { Ok(false) };
        let mirrors = self.plan.or_any_refs(mirrors) || args.has("--mirror");
        self.plan.forced |= mirrors;

        let (mut specs, mut doubt) = (self.written(written), None);
        if args.has("--tags") {
            specs.insert(0, Refspec::parse(&"refs/tags/*".into()));
        }
        if specs.is_empty() && !args.has("--all") {
            // Refspecs that are not known still keep the defaults from applying.
            if !mirrors && (!written.is_empty() || self.remote.may_split()) {
                return;
            }
            let configured = self.configured();
            specs = configured.iter().flatten().cloned().collect();
            let unread = configured.into_iter().find_map(Result::err);
            unread.iter().for_each(|reason| self.plan.lose_refspecs(reason.clone()));
            if specs.is_empty() && !mirrors {
                match self.by_default() {
                    Ok(Some((spec, may_refuse))) => {
                        (specs, doubt) = (vec![spec], may_refuse.or(unread))
                    }
                    Ok(None) => return,
                    Err(reason) => return self.plan.updates.push(Err(reason)),
                }
            }
        }
        let follows = match args.has("--follow-tags") {
            false if !self.action.negates("--follow-tags") => {
                view.config().is_true("push.followtags")
            }
            follows => Ok(follows),
        };
        self.send(specs, mirrors, follows == Ok(true));
        for update in self.plan.updates.iter_mut().flatten().filter(|it| it.doubt.is_none()) {
            update.doubt.clone_from(&doubt);
        }
        if let Err(reason) = follows {
            let (name, doubt) = (anything_after(TAGS), Some(reason));
            let update = Update { source: Some(name.clone()), name, forced: false, doubt };
            self.plan.updates.push(Ok(update));
        }
    }

    fn send(&mut self, specs: Vec<Refspec>, mirrors: bool, follows_tags: bool) {
        self.plan.forced |= specs.iter().any(|spec| spec.forced && !spec.is_negative());
        let (view, args) = (self.view, &self.action.args);
        let updates = refspecs::updates(view, &self.remote, args, specs, mirrors, follows_tags);
        self.plan.updates.extend(updates);
    }

    /// Why submodules may be pushed too.
    fn recursion(&self) -> Option<Reason> {
        let config = self.view.config();
        let setting = match self.action.args.value("--recurse-submodules") {
            _ if self.action.negates("--recurse-submodules") => return None,
            Some(value) => value.known(),
            None => config
                .text("push.recursesubmodules")
                .ok()?
                .or(config.is_true("submodule.recurse").ok()?.then_some("on-demand"))
                .or(Some("no")),
        };
        let stays = setting.is_some_and(|text| text == "check" || boolean(text) == Some(false));
        (!stays && self.view.submodules() != Ok(Vec::new()))
            .then(|| unknown("it may push submodules too"))
    }

    fn configured(&self) -> Vec<Known<Refspec>> {
        let texts = self.view.config().all(key("remote", &self.remote, "push"));
        texts.map(|text| text.map(Refspec::parse)).collect()
    }

    /// The refspecs that the operands stand for.
    fn written(&mut self, written: &[&Word]) -> Vec<Refspec> {
        let deletes = self.action.args.has("--delete");
        let mut specs = Vec::new();
        let mut words = written.iter().copied();
        while let Some(word) = words.next() {
            let tag =
                if word.is("tag") { words.next().map(|name| prefixed(TAGS, name)) } else { None };
            let spec = Refspec::parse(tag.as_ref().unwrap_or(word));
            specs.push(if self.action.name == "subtree" {
                // It drops a `+`, and always sends to a branch.
                Refspec::new("HEAD".into(), prefixed(HEADS, spec.target()))
            } else if deletes {
                Refspec::new("".into(), spec.source)
            } else if tag.is_some() || spec.destination.is_some() {
                spec
            } else if word.has_open_hole() {
                // Unless it is in a tag's name, the hole may hold a colon and any destination.
                if !spec.source.prefix().starts_with(TAGS) && !self.view.git.has_tagged(word) {
                    self.plan.updates.push(Err(word.reason()));
                    if word.prefix().is_empty() {
                        continue;
                    }
                }
                spec
            } else {
                let mapped = self.mapped(word);
                self.plan.or_any_refs(mapped).unwrap_or(spec)
            });
        }
        specs
    }

    /// Where the configuration sends a local ref that is named without a destination.
    fn mapped(&self, name: &Word) -> Known<Option<Refspec>> {
        let config = self.view.config();
        if name.is("HEAD") || name.is("@") || name.marked().starts_with('+') {
            return Ok(None);
        }
        let configured = self.configured().into_iter().collect::<Known<Vec<_>>>()?;
        let to_upstream = matches!(config.text("push.default")?, Some("upstream" | "tracking"));
        if configured.is_empty() && !to_upstream {
            return Ok(None);
        }
        let Some(full) = self.view.expand_ref(name)? else { return Ok(None) };
        let excluded = configured.iter().any(|spec| spec.excludes(&full));
        let mut explicit = configured
            .iter()
            .filter(|spec| spec.destination.is_some() && !spec.is_matching() && !excluded);
        if let Some((forced, destination)) =
            explicit.find_map(|spec| Some((spec.forced, spec.forward(&full)?)))
        {
            return Ok(Some(Refspec { forced, source: full, destination: Some(destination) }));
        }
        let Some(branch) = full.strip_prefix(HEADS).filter(|_| to_upstream) else {
            return Ok(None);
        };
        let merge = <[Word; 1]>::try_from(self.upstreams(&branch)?).ok();
        Ok(merge.map(|[merge]| Refspec::new(full, merge)))
    }

    /// The values of `branch.NAME.merge`, which count only if the branch has a remote.
    fn upstreams(&self, branch: &Word) -> Known<Vec<Word>> {
        let config = self.view.config();
        if config.get(key("branch", branch, "remote"))?.is_none() {
            return Ok(Vec::new());
        }
        config.all(key("branch", branch, "merge")).map(Known::<&Word>::cloned).collect()
    }

    /// What `push.default` sends, and why git may refuse to. `None` if it is sure to refuse.
    fn by_default(&mut self) -> Known<Option<(Refspec, Option<Reason>)>> {
        let (view, config) = (self.view, self.view.config());
        let rule = config.text("push.default")?.unwrap_or("simple");
        let branch = match rule {
            "matching" => return Ok(Some((Refspec::parse(&":".into()), None))),
            "nothing" => return Ok(None),
            _ => match view.head()? {
                Head::Branch(branch) => branch,
                Head::Detached => return Ok(None),
            },
        };
        let source = prefixed(HEADS, &branch);
        let sets_up = config.is_true("push.autosetupremote")?;
        let upstreams = self.upstreams(&branch);
        if sets_up && upstreams.as_ref().is_ok_and(Vec::is_empty) {
            self.plan.new_upstream = Some(self.remote.clone());
        }
        let is_upstreams_remote = view
            .fetch_remote(&Head::Branch(branch), Some(&self.remote))
            .and_then(|own| Ok(own.require()? == self.remote.require()?));
        let upstream = upstreams.map(|upstreams| match &upstreams[..] {
            [] => sets_up.then(|| source.clone()),
            [only] => Some(only.clone()),
            _ => None,
        });
        Ok(match (rule, is_upstreams_remote, upstream) {
            ("upstream" | "tracking", is_its_remote, upstream) => {
                let upstream = if is_its_remote? { upstream? } else { None };
                upstream.map(|name| (Refspec::new(source, name), None))
            }
            // On the upstream's remote, `simple` needs the upstream to have the branch's own name.
            ("simple", is_its_remote, upstream)
                if is_its_remote != Ok(false) && upstream != Ok(Some(source.clone())) =>
            {
                let doubt = is_its_remote.and(upstream).err();
                doubt.map(|doubt| (Refspec::new(source.clone(), source), Some(doubt)))
            }
            _ => Some((Refspec::new(source.clone(), source), None)),
        })
    }
}
