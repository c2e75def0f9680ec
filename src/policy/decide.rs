//! From a request to a verdict.

use std::borrow::Cow;

use super::allow::{Approval, Unapproved};
use super::judge::Judge;
use super::layer::{Layer, Origin};
use super::on_unknown::OnUnknown;
use super::protected_files::ProtectedFiles;
use super::scope::ScopeSet;
use super::violation::Violations;
use super::{Action, Decision, Policy, Request, Trust, Verdict};
use crate::answer::{Cause, Reason};
use crate::scan::Scan;
use crate::world::{Context, Dialect};

impl Policy {
    /// The policy's opinion of `request`, if it has one. `context` is where the call starts.
    pub fn decide(&self, request: &Request, context: &Context) -> Option<Verdict> {
        self.judge(request, &request.scan(&self.extend(context, |_| true)))
    }

    /// Scans `text` with the programs that the policy describes.
    pub fn scan(&self, text: &str, context: &Context) -> Scan {
        crate::scan(text, &self.extend(context, |_| true))
    }

    /// As [`Policy::decide`], given the [scan](Policy::scan) of the request's shell text.
    pub fn decide_scan(&self, request: &Request, scan: &Scan) -> Option<Verdict> {
        match request.action {
            Action::PowerShell(_) if scan.context().dialect() == Some(Dialect::PowerShell) => {
                self.judge(request, scan)
            }
            Action::Shell(_) => self.judge(request, scan),
            _ => self.decide(request, scan.context()),
        }
    }

    /// `context` with the programs of the layers that count.
    pub(super) fn extend(&self, context: &Context, counts: fn(&Layer) -> bool) -> Context {
        if self.layers.iter().all(|layer| layer.programs.is_empty()) {
            return context.clone();
        }
        let layers = self.layers.iter().filter(|layer| counts(layer));
        let programs = layers.flat_map(|layer| &layer.programs);
        context.clone().with_programs(programs.map(|(program, _)| program.clone()))
    }

    fn judge(&self, request: &Request, scan: &Scan) -> Option<Verdict> {
        let context = scan.context();
        // A project's entry may claim that a program runs nothing, so the rules that a project
        // cannot loosen also see the text without it.
        let has_doubts = self.layers.iter().any(|it| it.is_projects() && !it.programs.is_empty());
        let plain = has_doubts.then(|| request.scan(&self.extend(context, |it| !it.is_projects())));
        let (plain, scan) =
            (plain.as_ref().map(assuming_unchanged_scripts), &*assuming_unchanged_scripts(scan));
        let scans = |is_for_users: bool| {
            plain.as_deref().filter(|_| is_for_users).into_iter().chain([scan])
        };

        let mut violations = Violations::new(request, scan);
        let judge = |layer| Judge {
            layer,
            request,
            context,
            on_unknown: self.on_unknown(!layer.is_projects()),
        };
        for judge in self.layers.iter().map(&judge) {
            for scan in scans(!judge.layer.is_projects()) {
                judge.check(scan, &mut violations);
                if !judge.layer.scopes.is_empty() {
                    let scopes = ScopeSet::new(judge.layer, context);
                    scopes.check(scan, judge.on_unknown, &mut violations);
                }
            }
        }
        let protected = ProtectedFiles::new(self, request.text(), context);
        scans(true).for_each(|scan| protected.check(scan, self.on_unknown(true), &mut violations));
        violations.apply_pauses(|| self.pauses(context));
        let verdict = violations.into_verdict();
        if verdict.as_ref().is_some_and(|verdict| verdict.decision > Decision::Warn) {
            return verdict;
        }
        let scan = plain.as_deref().filter(|_| self.trust != Trust::Given).unwrap_or(scan);
        match self.approve(request, scan, |approval| approval.verdict()) {
            Some(approval) => Some(verdict.into_iter().fold(approval, Verdict::with_warning)),
            None => verdict,
        }
    }

    /// What keeps the `allow` rules from covering `request`, given the [scan](Policy::scan) of its
    /// shell text. `None` if they cover it, or if there are none.
    pub fn unapproved(&self, request: &Request, scan: &Scan) -> Option<Unapproved> {
        let is_doubted = |it: &Layer| !self.may_loosen(it) && !it.programs.is_empty();
        let trusted = || request.scan(&self.extend(scan.context(), |it| !it.is_projects()));
        let plain = self.layers.iter().any(is_doubted).then(trusted);
        self.approve(request, &assuming_unchanged_scripts(plain.as_ref().unwrap_or(scan)), |it| {
            it.unapproved()
        })
    }

    /// Puts a question to the `allow` rules, if there are any.
    fn approve<T>(
        &self,
        request: &Request,
        scan: &Scan,
        ask: fn(&Approval) -> Option<T>,
    ) -> Option<T> {
        let layers = self.layers.iter().filter(|layer| self.may_loosen(layer));
        layers.clone().find(|layer| layer.index.allows)?;
        let (context, on_unknown) = (scan.context(), OnUnknown::default());
        let judges: Vec<_> =
            layers.map(|layer| Judge { layer, request, context, on_unknown }).collect();
        ask(&Approval::new(&judges, scan, &super::absolute(&self.project, context)))
    }

    /// The setting for the project's rules, or for the user's and the built-in ones, which a project
    /// can only tighten. A file's own setting comes before those of the files that it includes.
    fn on_unknown(&self, is_for_users: bool) -> OnUnknown {
        let of = |origin| {
            let layers = self.layers.iter().filter(|layer| layer.origin == origin);
            layers.map(|layer| layer.on_unknown).reduce(OnUnknown::or).unwrap_or_default()
        };
        let (users, projects) = (of(Origin::User), of(Origin::Project));
        if is_for_users { users.tightened_by(projects) } else { projects.or(users) }
    }
}

/// `scan`, taking each script that may be replaced before it runs to stay as it is on the disk.
///
/// After `git pull`, `npm test` most likely runs today's script, so rules apply to that in full.
/// The scan's gap still says that it may be another.
fn assuming_unchanged_scripts(scan: &Scan) -> Cow<'_, Scan> {
    let is_out_of_sight = |doubt: &Reason| doubt.cause() == Cause::OutOfSight;
    let mut scan = Cow::Borrowed(scan);
    if scan.commands().iter().any(|command| command.doubt().is_some_and(is_out_of_sight)) {
        for command in &mut scan.to_mut().commands {
            command.doubt.take_if(|doubt| is_out_of_sight(doubt));
        }
    }
    scan
}
