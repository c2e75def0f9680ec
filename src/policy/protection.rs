//! Self-protection: an agent cannot change the files that the guard depends on, nor uninstall it,
//! nor make an exception for itself with `cmdscan trust` or `cmdscan pause`.
//!
//! Something that is wholly unknown, such as `rm "$tmp"` or `eval "$x"`, could change anything. It
//! counts here only when the text also names a protected file, or writes what only such a file holds.

use std::path::{Path, PathBuf};

use super::judge::is_run;
use super::on_unknown::OnUnknown;
use super::protected_files::ProtectedFiles;
use super::violation::{Part, RuleText, Violation, Violations};
use super::{Decision, PROJECT_FILE};
use crate::answer::{Cause, Truth};
use crate::call::program_name;
use crate::fs::Target;
use crate::fs::effect::{Access, Effect};
use crate::names::is_among;
use crate::options::Spec;
use crate::programs;
use crate::programs::git::{self, Replacement};
use crate::scan::{Command, Gap, Role, Scan};
use crate::word::Word;
use crate::world::{Context, Entry};

pub(super) const RULE_NAME: &str = "self-protection";
/// The subcommands that an agent cannot run.
const FOR_PEOPLE: [&str; 4] = ["install", "uninstall", "trust", "pause"];
const NAME_THEM: &str = "Name each file that you mean.";
const ONLY_READ: &str = "To look at the file, use `cat` or your tool for reading files.";

impl ProtectedFiles<'_> {
    pub fn check<'b>(
        &self,
        scan: &'b Scan,
        on_unknown: OnUnknown,
        violations: &mut Violations<'b>,
    ) {
        let text = violations.request.text();
        let mut raise = |truth, rule_text, part| {
            if truth != Truth::No {
                violations.add(Violation::new(truth, rule_text, part, on_unknown));
            }
        };
        for command in scan.commands() {
            let certain = || is_run(command);
            let whole = Part::Command(command, None);
            // The other machine may be this one, as in `ssh localhost cmdscan trust`.
            let may_be_exception =
                || command.argv().iter().any(|it| it.is("trust") || it.is("pause"));
            if !command.is_elsewhere() || may_be_exception() {
                raise(self.runs_cmdscan(command).and(certain), rule_text(), whole);
            }
            if command.is_elsewhere() {
                continue;
            }
            let only_read = RuleText { advice: Some(ONLY_READ), ..rule_text() };
            raise(self.is_given_protected_file(command), only_read, whole);
            let files = || files_at(self.existing(), command.call.context());
            for Replacement { file, truth, is_uncommitted } in
                git::replacements(&command.call, files)
            {
                let text = if is_uncommitted { uncommitted(&file) } else { other_version(&file) };
                raise(truth.and(certain), text, whole);
            }
            if command.effects().iter().all(|effect| effect.access == Access::Read) {
                continue;
            }
            // `git::replacements` has dealt with the files that git picks by their status.
            let is_picked = git::picks_by_status(&command.call);
            let is_open = |target: &&Target| !is_picked(&target.effect);
            match command.targets() {
                Err(why) => raise(Truth::Unknown(why.clone()), rule_text(), whole),
                Ok(targets) => targets.iter().filter(is_open).for_each(|target| {
                    let truth = self.changed_by(target, Some(command)).and(certain);
                    let advice = target.real.known().map(|_| NAME_THEM);
                    let part = Part::Command(command, Some(&target.effect));
                    raise(truth, RuleText { advice, ..rule_text() }, part);
                }),
            }
        }
        let is_typed = |gap: &&Gap| {
            gap.reason().cause() != Cause::OutOfSight
                && gap.via().iter().all(|step| step.file().is_none())
        };
        if let Some(gap) = scan.gaps().iter().find(is_typed)
            && (text.contains("cmdscan") && FOR_PEOPLE.iter().any(|name| text.contains(name))
                || self.is_any_named())
        {
            raise(Truth::Unknown(gap.reason().clone()), rule_text(), Part::Gap(gap));
        }
    }

    fn runs_cmdscan(&self, command: &Command) -> Truth {
        const OPTIONS: Spec = Spec::pflag(
            "--cwd= --host= --policy= --minutes= --program= --read= --write-local= --write-push= --dry-run,--print -h,--help",
        );
        let Some(at) = command.argv().iter().position(is_cmdscan) else {
            return disables_plugin(command, "-a --all").into();
        };
        if disables_plugin(command, command.argv()[at].marked()) || removes_package(command) {
            return Truth::Yes;
        }
        let args = OPTIONS.parse(&command.argv()[at + 1..]);
        let creates_in = |directory: &Word| {
            let start =
                args.value("--cwd").map_or(command.cwd().clone(), |cwd| command.call.path(cwd));
            self.changed_by_writing(directory.path_from(&start).then("/").then(PROJECT_FILE))
        };
        let changes = match args.operands[..] {
            _ if args.has("--help") || args.has("--dry-run") => Truth::No,
            [action, ..] if action.is("init") => creates_in(&".".into()),
            [action, _, directory, ..] if action.is("scope") => creates_in(directory),
            [action, ..] => Truth::any(FOR_PEOPLE.map(|name| action.equals(name))),
            [] => Truth::No,
        };
        changes.and(|| match command.program() {
            _ if at == 0 => Truth::Yes,
            Some(name) if is_opaque(command) || programs::inline::is_listed(name) => {
                let why = format!("cmdscan does not know whether {name} runs its arguments");
                Truth::Unknown(Cause::Unlisted.because(why))
            }
            _ => Truth::No,
        })
    }

    /// Whether a program that no table describes, or an interpreter, is told of a protected file.
    fn is_given_protected_file(&self, command: &Command) -> Truth {
        // Only settings are looked for, so that most commands need no list of the protected files.
        let names_settings = |word: &Word| {
            let text = word.marked();
            (text.contains(".toml") || text.contains(".json"))
                && (self.is_any_named_in(text)
                    || self.is_any_named_in(command.call.path(word).marked()))
        };
        let args = command.call.args();
        let reads_code = || {
            let mut redirected = command.call.redirections.iter().flat_map(Effect::of_redirection);
            args.iter().all(|word| word.is("-")) && redirected.all(|effect| effect.is_on_stream())
        };
        let Some(name) = command.program().filter(|_| command.role == Role::Program) else {
            return Truth::No;
        };
        let is_interpreter = programs::inline::is_listed(name);
        let is_told = if is_interpreter {
            // What `sed` or `awk` does to a file that it is given is among its effects.
            let is_operand = |word| {
                command.effects().iter().any(|effect| effect.path == command.call.path(word))
            };
            args.iter().any(|word| names_settings(word) && !is_operand(word))
                || reads_code() && self.is_any_named()
        } else {
            // What cmdscan itself changes is for `runs_cmdscan` to say.
            name != "cmdscan" && is_opaque(command) && command.argv().iter().any(names_settings)
        };
        let why = || format!("{name} is given a file that the guard depends on, and may change it");
        let cause = if is_interpreter { Cause::InlineCode } else { Cause::Unlisted };
        if is_told { Truth::Unknown(cause.because(why())) } else { Truth::No }
    }
}

/// Whether `word` names this program, its plugin (`cmdscan@market`) or a package file that holds it.
fn is_cmdscan(word: &Word) -> bool {
    let is_package = |name: &str| {
        name.starts_with("cmdscan-") && (name.ends_with(".tgz") || name.ends_with(".whl"))
    };
    let is_own = |name: &str| name == "cmdscan" || name.starts_with("cmdscan@") || is_package(name);
    word.marked().contains("cmdscan") && program_name(word).is_some_and(is_own)
}

fn has_any_word(command: &Command, words: &str) -> bool {
    command.argv().iter().any(|word| is_among(word.marked(), words))
}

/// Whether `command` has Claude Code switch off the plugins that any of the words in `which` selects.
fn disables_plugin(command: &Command, which: &str) -> bool {
    let groups = ["plugin plugins", "disable uninstall remove rm", which];
    command.program() == Some("claude") && groups.iter().all(|words| has_any_word(command, words))
}

/// Whether `command` has a package manager remove a program. Dropping a project's dependency is not that.
fn removes_package(command: &Command) -> bool {
    const MANAGERS: &str = "cargo pip pip3 pipx uv npm pnpm yarn bun brew conda mamba mise";
    let is_global = || has_any_word(command, "-g --global global");
    let is_manager = |name: &str| is_among(name, MANAGERS) || name.starts_with("pip3.");
    command.program().is_some_and(is_manager)
        && (has_any_word(command, "uninstall")
            || has_any_word(command, "remove rm un r unlink") && is_global())
}

fn rule_text() -> RuleText<'static> {
    RuleText {
        name: RULE_NAME,
        decision: Decision::Deny,
        reason:
            "Agents may not change cmdscan's policy, its hook, or the files that they depend on."
                .into(),
        instead: "Tell the user what you would like changed.",
        notice: None,
        advice: None,
    }
}

fn uncommitted(file: &Path) -> RuleText<'static> {
    let file = file.display();
    RuleText {
        reason: format!("It would remove or revert {file}, which the guard depends on.").into(),
        instead: "Name the files that you mean, or leave that one out by ending the command with `-- . ':!FILE'`.",
        advice: Some("Commit in a separate call."),
        ..rule_text()
    }
}

/// The user may well want the other version, so this asks.
fn other_version(file: &Path) -> RuleText<'static> {
    let file = file.display();
    RuleText {
        decision: Decision::Ask,
        reason: format!("It would remove or replace {file}, which the guard depends on.").into(),
        instead: "Do it in a second checkout beside this one, made with `git worktree add`.",
        advice: Some("Fetch, commit or look up the commit in a separate call, then name it."),
        ..rule_text()
    }
}

/// `paths`, with each directory replaced by the files in it.
fn files_at(paths: Vec<PathBuf>, context: &Context) -> Vec<PathBuf> {
    let files = |path: PathBuf| match context.entry(&path) {
        Ok(Some(Entry::Directory))
            if let Ok(Some(names)) = context.list(&path)
                && context.link(&path).is_none() =>
        {
            files_at(names.iter().map(|name| path.join(name)).collect(), context)
        }
        _ => vec![path],
    };
    paths.into_iter().flat_map(files).collect()
}

fn is_opaque(command: &Command) -> bool {
    let is_listed = |name| programs::is_listed(name, command.call.context());
    command.role == Role::Program && !command.program().is_some_and(is_listed)
}
