//! Whether `allow` rules cover all of a request.
//!
//! A deny looks for any way in which a command may be the thing. An allow is the other way round:
//! whatever makes the command more than the rule's author meant takes it out of the rule.

use std::path::Path;

use super::judge::{Judge, leaves_out, matches_any, test_refs};
use super::read_check::{AllowRule, ReadCheck};
use super::rule::{Rule, is_any};
use super::{Action, Decision, RuleHit, Verdict};
use crate::answer::{Cause, Truth};
use crate::call::{Inheritance, Mode};
use crate::fs::Target;
use crate::fs::effect::{Access, Effect};
use crate::programs::Route;
use crate::programs::read_only::{Obstacle, Proven, check_environment};
use crate::query::Pattern;
use crate::scan::{Command, Gap, Role, Scan};
use crate::text::printable;
use crate::word::Word;

/// Why the `allow` rules do not cover a shell command. [`Policy::unapproved`] gives it.
///
/// [`Policy::unapproved`]: super::Policy::unapproved
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unapproved {
    /// The word or the command that is to blame, and why.
    pub gap: Gap,
    /// The program and the subcommand of that command, if it is one: `go test`.
    pub command: Option<String>,
}

/// The `allow` rules of several files, put to one request. They combine.
pub(super) struct Approval<'a> {
    /// One for each file that may allow. There is at least one.
    judges: &'a [Judge<'a>],
    scan: &'a Scan,
    project: &'a Path,
}

/// The rules that have been used, each with the first command that it allowed.
type Used<'a> = Vec<(&'a Rule, Option<&'a Command>)>;

/// What keeps the text from being allowed. Few callers need a message, so none is put together yet.
enum Refusal<'a> {
    Command(&'a Command, Obstacle),
    Text(Gap),
}

impl<'a> Approval<'a> {
    pub fn new(judges: &'a [Judge<'a>], scan: &'a Scan, project: &'a Path) -> Approval<'a> {
        Approval { judges, scan, project }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let used = match self.judges.first()?.request.action {
            Action::Shell(_) | Action::PowerShell(_) => self.allow_text().ok()?,
            _ if let Some(rule) = self.on_tool() => vec![(rule, None)],
            _ => {
                let targets = self.scan.commands().first()?.targets().ok()?;
                let rule = |target| Some((self.allow_target(target, None)?, None));
                targets.iter().map(rule).collect::<Option<_>>()?
            }
        };
        let mut hits: Vec<RuleHit> = Vec::new();
        for (rule, command) in &used {
            if hits.iter().all(|hit| hit.rule != rule.name) {
                hits.push(RuleHit::new(&rule.name, Decision::Allow, *command));
            }
        }
        let (first, _) = used.first()?;
        let message = format!("cmdscan: rule `{}` allows this.", printable(&first.name));
        let notice = Some(printable(&first.notice).into_owned()).filter(|it| !it.is_empty());
        Some(Verdict { notice, hits, ..Verdict::new(Decision::Allow, &*first.name, message) })
    }

    pub fn unapproved(&self) -> Option<Unapproved> {
        Some(match self.allow_text().err()? {
            Refusal::Text(gap) => Unapproved { gap, command: None },
            Refusal::Command(command, obstacle) => {
                let RuleHit { program, subcommand, .. } =
                    RuleHit::new("", Decision::Allow, Some(command));
                let name =
                    program.map(|name| subcommand.iter().fold(name, |name, it| name + " " + it));
                Unapproved { gap: self.scan.gap_at(command, obstacle), command: name }
            }
        })
    }

    fn rules(&self) -> impl Iterator<Item = AllowRule<'a>> {
        self.judges.iter().flat_map(|&judge| {
            judge.allows(0..judge.layer.rules.len()).map(move |rule| (judge, rule))
        })
    }

    fn on_tool(&self) -> Option<&'a Rule> {
        self.judges.iter().find_map(|judge| {
            let mut rules = judge.allows(judge.layer.index.on_tool.iter().copied());
            rules.find(|rule| judge.is_switched_on(rule))
        })
    }

    /// Tries the rules that name commands alone, and then together with those for `@read-only`,
    /// which ask more of the rest of the text.
    fn allow_text(&self) -> Result<Used<'a>, Refusal<'a>> {
        let is_shell = matches!(self.judges[0].request.action, Action::Shell(_));
        // Any name may be an alias in a file that cmdscan has not seen.
        let knows_names = || !self.scan.context().startup().is_some_and(|it| it.loads_others());
        let has_proofs = is_shell
            && self.rules().any(|(_, rule)| rule.patterns.iter().any(Pattern::is_read_only))
            && knows_names();
        let has_others = self.rules().any(|(_, rule)| !is_only_for_proofs(rule));
        if !has_proofs || has_others {
            match self.allow_commands(None, true) {
                Err(_) if has_proofs => {}
                outcome => return outcome,
            }
        }
        let read_check = ReadCheck::new(self.judges, self.scan, self.project);
        let used = self.allow_commands(Some(&read_check), has_others)?;
        let unproven = self.scan.unproven_syntax().or_else(|| read_check.secret_expansion());
        unproven.map_or(Ok(used), |gap| Err(Refusal::Text(gap)))
    }

    fn allow_commands(
        &self,
        read_check: Option<&ReadCheck>,
        has_others: bool,
    ) -> Result<Used<'a>, Refusal<'a>> {
        let (mut used, mut may_run_scripts) = (Used::new(), false);
        for command in self.scan.commands() {
            if may_run_scripts && is_on_disk(command) {
                continue;
            }
            // What only redirects needs no rule of its own, so a proof must see to what it reads.
            let by_name = has_others && (read_check.is_none() || is_named(command));
            let refused = || Cause::Unlisted.because("no `allow` rule covers it").into();
            if by_name && let Some(rules) = self.allow_by_name(command, read_check.is_some()) {
                used.extend(rules);
                may_run_scripts = true;
            } else {
                let proven = read_check
                    .map_or_else(|| Err(refused()), |it| self.allow_by_proof(command, it));
                used.extend(proven.map_err(|obstacle| Refusal::Command(command, obstacle))?);
            }
        }
        self.scan.gaps().first().map_or(Ok(used), |gap| Err(Refusal::Text(gap.clone())))
    }

    /// The rule that names `command`, and those that allow its writes.
    fn allow_by_name(&self, command: &'a Command, has_proofs: bool) -> Option<Used<'a>> {
        if command.doubt().is_some() || command.argv().iter().any(|word| word.known().is_none()) {
            return None;
        }
        let targets = command.targets().ok()?;
        let (mut own, mut used) = (None, Used::new());
        if is_named(command) {
            let has_safe_env = has_proofs && check_environment(&command.call).is_ok();
            let covers =
                |(judge, rule): &AllowRule| judge.covers(rule, command, targets, has_safe_env);
            let candidates = |&judge: &Judge<'a>| {
                judge.allows(judge.layer.index.candidates(command)).map(move |rule| (judge, rule))
            };
            let on_tool = || self.on_tool().filter(|rule| !leaves_out(rule, command));
            // A rule on paths is a candidate only for a command that has such effects.
            let on_paths = || self.rules().filter(|it| it.1.has_paths()).find(covers);
            own = self.judges.iter().flat_map(candidates).find(covers);
            own = own.or_else(|| Some((self.judges[0], on_tool()?))).or_else(on_paths);
            used.push((own?.1, Some(command)));
        }
        for target in targets {
            target.effect.path.known()?;
            if target.effect.access != Access::Read
                && !own.is_some_and(|(judge, rule)| judge.holds(rule, target))
            {
                used.push((self.allow_target(target, Some(command))?, None));
            }
        }
        Some(used)
    }

    /// The rule for `@read-only` that allows `command`, and those that allow its redirections.
    fn allow_by_proof(&self, command: &'a Command, read_check: &ReadCheck) -> Proven<Used<'a>> {
        let harmless = command.prove_program()?;
        let applies = |(judge, rule): &AllowRule| {
            let names = |it: &Pattern| it.is_read_only() && it.test_words(command) == Truth::Yes;
            rule.patterns.iter().any(names) && judge.is_in_force_for(rule, command)
        };
        let mut outcome =
            Err(Cause::Unlisted.because("the conditions of the @read-only rule exclude it").into());
        for allowance in self.rules().filter(applies) {
            outcome = read_check.check(command, &harmless, allowance).map(|()| allowance);
            if outcome.is_ok() {
                break;
            }
        }
        let (judge, own) = outcome?;
        let mut used = vec![(own, Some(command))];
        for file in command.call.redirections.iter().filter(|file| file.mode != Mode::Read) {
            for effect in Effect::of_redirection(file).filter(|it| it.access != Access::Read) {
                let target = command.call.files().target(effect)?;
                let rule = judge.holds(own, &target).then_some(own);
                let rule = rule.or_else(|| self.allow_target(&target, Some(command)));
                let rule = rule.filter(|_| file.path.known().is_some());
                used.push((rule.ok_or_else(|| Obstacle::at(&file.path, "is written"))?, None));
            }
        }
        Ok(used)
    }

    /// The rule that allows this effect, whatever has it.
    fn allow_target(&self, target: &Target, by: Option<&Command>) -> Option<&'a Rule> {
        let mut rules =
            self.rules().filter(|it| !by.is_some_and(|command| leaves_out(it.1, command)));
        // A file tool's call is the one command of its scan.
        let command = by.or(self.scan.commands().first())?;
        let allows = |(judge, rule): &AllowRule| {
            !rule.needs_command()
                && judge.holds(rule, target)
                && judge.is_switched_on(rule)
                && judge.is_surely_in_checkout(rule, command, target)
        };
        rules.find(allows).map(|(_, rule)| rule)
    }
}

/// Whether `command` starts a program or a builtin.
fn is_named(command: &Command) -> bool {
    !command.argv().is_empty() && !matches!(command.role, Role::Function | Role::Cmdlet)
}

fn is_only_for_proofs(rule: &Rule) -> bool {
    rule.text.is_empty()
        && !rule.patterns.is_empty()
        && rule.patterns.iter().all(Pattern::is_read_only)
}

impl<'a> Judge<'a> {
    fn allows(self, places: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &'a Rule> {
        self.rules(places).filter(|rule| rule.decision == Decision::Allow)
    }

    pub(super) fn holds(self, rule: &Rule, target: &Target) -> bool {
        let mut filters = rule.path_filters().filter(|it| it.concerns(&target.effect));
        filters.any(|filter| self.paths(rule, filter).covers(target))
    }

    /// `has_safe_env` says that the variables which the text sets for `command` are all harmless.
    fn covers(
        self,
        rule: &Rule,
        command: &Command,
        targets: &[Target],
        has_safe_env: bool,
    ) -> bool {
        let keeps_environment = |spelt: &str| has_safe_env || keeps_environment(command, spelt);
        let is_named = if rule.names_commands() {
            rule.patterns.iter().any(|pattern| {
                is_any(pattern) || is_plainly(pattern, command) && keeps_environment("")
            }) || self.as_typed(command).is_some_and(|text| {
                let globs = &rule.text;
                matches_any(globs, &text) == Truth::Yes && keeps_environment(&globs.join(" "))
            })
        } else {
            // A rule on paths alone allows the effect, not whichever program has it.
            !rule.has_paths()
        };
        let mut reads = targets.iter().filter(|target| target.effect.access == Access::Read);
        is_named
            && self.is_in_force_for(rule, command)
            && (rule.reads.is_empty() || reads.all(|target| self.holds(rule, target)))
    }

    /// Whether `command` passes the keys of `rule` other than those on its words and paths.
    fn is_in_force_for(self, rule: &Rule, command: &Command) -> bool {
        !leaves_out(rule, command)
            && self.test_repository(rule, command) == Truth::Yes
            && stays_on_refs(rule, command)
            && !self.excepts(rule, &command.via())
            && self.is_switched_on(rule)
    }
}

/// Whether `command` is part of a script or a task. To allow that is to allow what it does.
fn is_on_disk(command: &Command) -> bool {
    command.via().iter().any(|step| step.route() == Route::Task || step.file().is_some())
}

/// Whether `command` matches `pattern` with the same program, its operands in their places, and no
/// setting that could make it run something else.
fn is_plainly(pattern: &Pattern, command: &Command) -> bool {
    if pattern.is_read_only() {
        return false;
    }
    let words = crate::syntax::split_words(&pattern.to_string()).unwrap_or_default();
    let mut wanted = words.iter().filter(|word| !word.starts_with('-') && !word.starts_with('@'));
    let mut args = command.call.args();
    while command.git().is_some() && args.first().is_some_and(|word| word.prefix().starts_with('-'))
    {
        args = match args[0].marked() {
            "-C" => args.get(2..).unwrap_or_default(),
            "-P" | "--no-pager" | "--version" => &args[1..],
            _ => return false,
        };
    }
    let operands = args.iter().filter(|word| !word.prefix().starts_with('-'));
    let mut found = command.argv().iter().take(1).chain(operands);
    let fits = |word: &Word, glob: &str| {
        let [text, glob] = [word.marked(), glob].map(|path| path.trim_start_matches("./"));
        let climbs = |path: &str| path.split('/').any(|segment| segment == "..");
        Word::from(text).matches(glob) == Truth::Yes && climbs(text) == climbs(glob)
    };
    let has_directory = |program: &str| program.contains('/');
    pattern.test(command) == Truth::Yes
        && words.first().map(|word| has_directory(word))
            == command.argv().first().map(|word| has_directory(word.marked()))
        && wanted.all(|glob| found.next().map_or(&**glob == "*", |word| fits(word, glob)))
}

/// Whether the text has set no variable that `command` sees, other than those `spelt` out.
fn keeps_environment(command: &Command, spelt: &str) -> bool {
    let env = &command.call.env;
    let is_spelt = |name: &str| {
        spelt.split(' ').any(|word| word.split_once('=').is_some_and(|(own, _)| own == name))
    };
    env.inheritance() == Inheritance::Context
        && env.variables().all(|(name, _)| {
            matches!(name.as_str(), "PWD" | "OLDPWD")
                || env.get(name) == env.inherited(name)
                || is_spelt(name)
        })
}

/// Whether every ref that `command` changes is one of the rule's.
fn stays_on_refs(rule: &Rule, command: &Command) -> bool {
    let is_among = |name: &Word, (kind, globs): (&str, &Vec<_>)| {
        name.strip_prefix(kind).is_some_and(|name| matches_any(globs, &name) == Truth::Yes)
    };
    let kinds = [("refs/heads/", &rule.branch), ("refs/tags/", &rule.tag)];
    let is_listed = |name: &Word| kinds.into_iter().any(|kind| is_among(name, kind));
    let updates = || command.push().into_iter().flat_map(|push| push.updates());
    !rule.has_refs()
        || test_refs(rule, command) == Truth::Yes
            && updates().all(|update| update.as_ref().is_ok_and(|it| is_listed(it.name())))
}
