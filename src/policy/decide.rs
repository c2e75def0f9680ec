//! From a request to a verdict.

use super::guarded::Guarded;
use super::layer::{Layer, Origin};
use super::rule::{Key, OnUnknown, Rule};
use super::scope::ScopeSet;
use super::violation::{Part, Violations};
use super::{Action, Decision, Policy, Request, Search, Verdict, allow, powershell};
use crate::answer::{Cause, Truth};
use crate::fs::View;
use crate::fs::effect::Effect;
use crate::query::Doubt;
use crate::scan::{Command, Scan, Target};
use crate::world::Context;

/// What a request does, as far as it can be seen.
#[derive(Clone, Copy)]
pub(super) enum ScannedAction<'a> {
    Shell(&'a Scan),
    /// The scan of what is plain to see in it.
    PowerShell(&'a Scan),
    Files(&'a [Target]),
}

/// One file's rules, put to one request.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub layer: &'a Layer,
    pub request: &'a Request,
    pub context: &'a Context,
    pub on_unknown: OnUnknown,
}

impl Policy {
    /// The policy's opinion of `request`, if it has one. `context` is where the call starts.
    pub fn decide(&self, request: &Request, context: &Context) -> Option<Verdict> {
        with_scanned_action(
            request,
            context,
            |text| self.scan(text, context),
            |action| self.judge(request, action, context),
        )
    }

    /// Scans `text` with the policy's wrappers.
    pub fn scan(&self, text: &str, context: &Context) -> Scan {
        self.scan_with(text, context, |_| true)
    }

    /// As [`Policy::decide`], given the [scan](Policy::scan) of the request's shell text.
    pub fn decide_scan(&self, request: &Request, scan: &Scan) -> Option<Verdict> {
        match request.action {
            Action::Shell(_) => self.judge(request, ScannedAction::Shell(scan), scan.context()),
            _ => self.decide(request, scan.context()),
        }
    }

    fn scan_with(&self, text: &str, context: &Context, counts: fn(&Layer) -> bool) -> Scan {
        if self.layers.iter().all(|layer| layer.wrappers.is_empty()) {
            return crate::scan(text, context);
        }
        let layers = self.layers.iter().filter(|layer| counts(layer));
        let wrappers = layers.flat_map(|layer| layer.wrappers.iter().cloned());
        crate::scan(text, &context.clone().with_wrappers(wrappers))
    }

    fn judge(
        &self,
        request: &Request,
        action: ScannedAction,
        context: &Context,
    ) -> Option<Verdict> {
        // A project's wrapper may claim to run nothing, so the user's rules also see the text
        // without it.
        let doubts = |layer: &Layer| !layer.is_trusted() && !layer.wrappers.is_empty();
        if self.layers.iter().any(doubts) {
            let scan = |text: &str| self.scan_with(text, context, Layer::is_trusted);
            with_scanned_action(request, context, scan, |plain| {
                self.weigh(request, action, Some(plain), context)
            })
        } else {
            self.weigh(request, action, None, context)
        }
    }

    fn weigh(
        &self,
        request: &Request,
        action: ScannedAction,
        plain: Option<ScannedAction>,
        context: &Context,
    ) -> Option<Verdict> {
        let mut violations = Violations::new(&request.tool, request.text());
        let judge = |layer| Judge {
            layer,
            request,
            context,
            on_unknown: self.on_unknown(layer.is_trusted()),
        };
        for judge in self.layers.iter().map(&judge) {
            for action in plain.filter(|_| judge.layer.is_trusted()).into_iter().chain([action]) {
                judge.check(action, &mut violations);
                if !judge.layer.scopes.is_empty() {
                    ScopeSet::new(judge.layer, context).check(
                        action,
                        judge.on_unknown,
                        &mut violations,
                    );
                }
            }
        }
        let guarded = Guarded::new(self, request.text(), context);
        for action in plain.into_iter().chain([action]) {
            guarded.check(action, self.on_unknown(true), &mut violations);
        }
        violations.into_verdict().or_else(|| {
            let layer =
                self.layers.iter().find(|layer| layer.is_trusted() && layer.index.allows)?;
            allow::verdict(judge(layer), plain.unwrap_or(action))
        })
    }

    /// The setting for the user's and the built-in rules, which a project can only tighten, or for the project's.
    fn on_unknown(&self, trusted: bool) -> OnUnknown {
        let of = |origin| self.layer(origin)?.on_unknown;
        let users = of(Origin::User).unwrap_or(OnUnknown::Ask);
        of(Origin::Project).map_or(users, |own| if trusted { own.max(users) } else { own })
    }
}

/// Hands `then` what `request` does.
pub(super) fn with_scanned_action<T>(
    request: &Request,
    context: &Context,
    scan: impl FnOnce(&str) -> Scan,
    then: impl FnOnce(ScannedAction) -> T,
) -> T {
    match &request.action {
        Action::Shell(text) => then(ScannedAction::Shell(&scan(text))),
        Action::PowerShell(text) => {
            then(ScannedAction::PowerShell(&scan(&powershell::as_bash(text))))
        }
        Action::Files(effects) => {
            let files = effects.iter().filter(|effect| !effect.is_on_stream());
            let targets: Vec<_> =
                files.map(|effect| Target::new(effect.clone(), context)).collect();
            then(ScannedAction::Files(&targets))
        }
        Action::Other => then(ScannedAction::Files(&[])),
    }
}

/// Yes, unless `command` is only a guess at what another program runs.
pub(super) fn is_run(command: &Command) -> Truth {
    command.doubt().cloned().map_or(Truth::Yes, Truth::Unknown)
}

impl<'a> Judge<'a> {
    /// Raises each deny and ask that `action` runs into.
    pub fn check(self, action: ScannedAction<'a>, violations: &mut Violations<'a>) {
        let (layer, context) = (self.layer, self.context);
        for rule in self.stoppers(layer.index.on_tool.iter().copied()) {
            self.raise(rule, Truth::Yes, Part::Tool, violations);
        }
        let others = || self.stoppers(0..layer.rules.len()).filter(|rule| !rule.is_on_tool_alone());
        match action {
            ScannedAction::Files([]) => {}
            ScannedAction::Files(targets) => {
                for rule in others().filter(|rule| !rule.needs_command()) {
                    if let (truth, Some(effect)) = self.test_paths(rule, targets) {
                        self.raise(rule, truth, Part::File(effect), violations);
                    }
                    let files = View::of_disk(context);
                    self.check_searches(
                        rule,
                        &self.request.searches,
                        &files,
                        Part::Tool,
                        violations,
                    );
                }
            }
            ScannedAction::Shell(scan) => {
                violations.commands = scan.commands();
                scan.commands()
                    .iter()
                    .for_each(|command| self.check_command(command, true, violations));
                for rule in others().take_while(|_| !scan.gaps().is_empty()) {
                    let mut gaps = scan.gaps().iter();
                    if let Some(gap) = gaps.find(|gap| !rule.excepts(&gap.via(), layer, context)) {
                        self.raise(
                            rule,
                            Truth::Unknown(gap.reason().clone()),
                            Part::Gap(gap),
                            violations,
                        );
                    }
                }
            }
            ScannedAction::PowerShell(scan) => {
                scan.commands()
                    .iter()
                    .for_each(|command| self.check_command(command, false, violations));
                let why =
                    Cause::InlineCode.because("PowerShell is judged only by what is plain to see");
                for rule in others() {
                    let texts =
                        rule.get(Key::Text).iter().filter_map(|glob| glob.split([' ', '*']).next());
                    let programs = rule.patterns.iter().filter_map(|pattern| pattern.program());
                    let is_mentioned = |name: &&str| {
                        !name.is_empty() && powershell::mentions(violations.source, name)
                    };
                    if let Some(name) = programs.chain(texts).find(is_mentioned) {
                        self.raise(
                            rule,
                            Truth::Unknown(why.clone()),
                            Part::Mention(name),
                            violations,
                        );
                    }
                }
            }
        }
    }

    /// `is_exact` says that the command was read from the request's own text, so that its span is
    /// right and what is unknown about it counts.
    fn check_command(self, command: &'a Command, is_exact: bool, violations: &mut Violations<'a>) {
        let source = if is_exact { violations.source } else { "" };
        for rule in self.stoppers(self.layer.index.candidates(command)) {
            let named = rule.test_command(command, source, self.layer);
            let mut effect = None;
            let truth = named.clone().and(|| {
                if !rule.has(&Key::PATHS) {
                    return Truth::Yes;
                }
                let truth;
                (truth, effect) = match command.targets() {
                    Ok(targets) => self.test_paths(rule, targets),
                    Err(why) => (Truth::Unknown(why.clone()), None),
                };
                let doubt_matters = self.on_unknown_for(rule) != OnUnknown::Pass;
                truth.or(|| match doubt_matters {
                    true => rule.test_mentions(command, self.layer, self.context),
                    false => Truth::No,
                })
            });
            let applies = || {
                !rule.leaves_out(command) && !rule.excepts(&command.via(), self.layer, self.context)
            };
            let part = Part::Command(command, effect);
            if truth != Truth::Yes && named == Truth::Yes && rule.has(&[Key::Reads]) {
                let searches = Search::all_of(command);
                if !searches.is_empty() && applies() {
                    let whole = Part::Command(command, None);
                    self.check_searches(rule, &searches, &command.call.files(), whole, violations);
                }
            }
            if (truth == Truth::Yes || truth != Truth::No && is_exact) && applies() {
                self.raise(rule, truth, part, violations);
            }
        }
    }

    /// Raises `rule` if one of `searches` would print a line of a file among its `reads`.
    fn check_searches(
        self,
        rule: &'a Rule,
        searches: &[Search],
        files: &View,
        part: Part<'a>,
        violations: &mut Violations<'a>,
    ) {
        if searches.is_empty() || !rule.is_switched_on(self.layer, self.context) {
            return;
        }
        let paths = rule.paths(Key::Reads, self.layer, self.context);
        for search in searches.iter().filter(|_| rule.has(&[Key::Reads])) {
            match search.first_printed(&paths, files, self.context) {
                Ok(None) => {}
                Ok(Some(file)) => return violations.raise_for_search(rule, part, file),
                Err(why) => self.raise(rule, Truth::Unknown(why), part, violations),
            }
        }
    }

    /// Those of the rules at `places` that are for this request.
    pub fn rules(self, places: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &'a Rule> {
        places
            .into_iter()
            .map(|place| &self.layer.rules[place])
            .filter(|rule| rule.is_for(self.request))
    }

    fn stoppers(self, places: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &'a Rule> {
        self.rules(places).filter(|rule| rule.decision != Decision::Allow)
    }

    fn test_paths(self, rule: &Rule, targets: &'a [Target]) -> (Truth, Option<&'a Effect>) {
        let passes = self.on_unknown_for(rule) == OnUnknown::Pass;
        let doubt = if passes { Doubt::Passes } else { Doubt::Matters };
        rule.test_paths(targets, doubt, self.layer, self.context)
    }

    /// Not knowing is no worse than knowing, unless the rule itself says so.
    fn on_unknown_for(self, rule: &Rule) -> OnUnknown {
        let most = if rule.decision == Decision::Ask { OnUnknown::Ask } else { OnUnknown::Deny };
        rule.on_unknown.unwrap_or(self.on_unknown.min(most))
    }

    fn raise(self, rule: &'a Rule, truth: Truth, part: Part<'a>, violations: &mut Violations<'a>) {
        if rule.is_switched_on(self.layer, self.context) {
            violations.raise(truth, rule.into(), part, self.on_unknown_for(rule));
        }
    }
}
