//! One pass over the commands of a scan, which carries secrets from each to the next.

mod found;
mod outside;
mod programs;
mod words;

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::tables::Files;
use super::{RevealedSecret, Secret, Sink, files};
use crate::answer::{Cause, Known};
use crate::call::{Call, Port};
use crate::fs::Target;
use crate::fs::effect::Access;
use crate::names::is_among;
use crate::programs::{Route, Via, forms};
use crate::registry::{self, SecretUse as Use};
use crate::scan::{Command, Role};
use crate::span::Span;
use crate::word::{Origin, Word};

/// What each command reveals, by its [`key`].
pub(super) type Findings = HashMap<usize, Vec<Known<RevealedSecret>>>;

/// What tells a command from the others of its scan.
pub(super) fn key(command: &Command) -> usize {
    Arc::as_ptr(&command.call).addr()
}

pub(super) fn follow(commands: &[Command]) -> Findings {
    let mut flow = Flow { commands, ..Flow::default() };
    for (at, command) in commands.iter().enumerate() {
        flow.later = &commands[at + 1..];
        flow.step(command);
    }
    flow.findings
}

#[derive(Default)]
struct Flow<'a> {
    commands: &'a [Command],
    /// The commands after the current one.
    later: &'a [Command],
    /// What has gone into pipes, substitutions and files. A variable that `read` has set is held
    /// as the substitution `$name`.
    held: HashMap<Port, Vec<Secret>>,
    /// The lines that have become variables without the evaluator's seeing them, and where: in the
    /// programs that the command at a span starts, or from then on.
    loaded: HashMap<Option<Span>, Vec<Secret>>,
    read_by_scan: OnceCell<Vec<Secret>>,
    /// Whether any command sends or stages files.
    has_sender: OnceCell<bool>,
    findings: Findings,
}

impl Flow<'_> {
    fn step(&mut self, command: &Command) {
        let call = &*command.call;
        let forms::Secrets { prints_own, given } = match command.role {
            Role::Function | Role::Cmdlet => return,
            Role::FileTool => return self.print(command, self.shown_by_tool(command)),
            _ if call.argv.is_empty() && !matches!(call.ports.output, Port::Expansion(_)) => return,
            _ => forms::secrets(call),
        };
        // The shell's own commands have no entries.
        let name = command.program().unwrap_or_default();
        let what = match name {
            // `$(< file)`
            _ if call.argv.is_empty() => Some(Use::Prints),
            "set" | "export" | "declare" | "typeset" => Some(Use::ListsEnvironment),
            "eval" => Some(Use::Loads),
            _ => given,
        };
        if let Err(reason) = command.targets()
            && command.effects().iter().any(|effect| effect.access == Access::Read)
        {
            self.findings.entry(key(command)).or_default().push(Err(reason.clone()));
        }
        if call.is_traced {
            let sourced =
                if what == Some(Use::Loads) { self.in_files(command, false) } else { Vec::new() };
            self.report(command, [self.in_words(&call.argv, call), sourced].concat(), Sink::Trace);
        }
        self.report(command, self.in_lists_of_names(command), Sink::Agent);
        let mut printed = self.printed_by_itself(command, prints_own);
        printed.extend(self.in_git_settings(command));
        match what.unwrap_or(Use::Keeps) {
            _ if is_among(name, "read mapfile readarray") => {
                let name =
                    call.args().last().and_then(Word::known).filter(|it| !it.starts_with('-'));
                let variable = Origin::Variable(name.unwrap_or("REPLY").into());
                self.hold(Port::Expansion(variable), self.on_input(call));
            }
            Use::Keeps => self.consume(command, what.is_some()),
            // `printf -v NAME` assigns, and prints nothing.
            Use::Echoes
                if name == "printf" && call.args().first().is_some_and(|first| first.is("-v")) => {}
            Use::Echoes => printed.extend(self.in_arguments(call.args(), command)),
            Use::ListsEnvironment => printed.extend(self.listed(command)),
            what @ (Use::Loads | Use::PrintsEnvFile) => {
                let is_shell = command.role == Role::Builtin;
                let mut secrets = self.in_files(command, false);
                // The evaluator runs a sourced file itself, if it can be read.
                secrets.retain(|secret| !is_shell || !secret.is_exact);
                secrets.extend(self.in_holes(call.args(), call));
                if !is_shell && command.effects().iter().all(|it| it.access != Access::Read) {
                    secrets.extend(files::in_file(&call.path(&".env".into()), call));
                }
                match what {
                    Use::Loads => self.load((!is_shell).then_some(command.span), secrets),
                    _ => printed.extend(secrets),
                }
            }
            what @ (Use::Prints | Use::Compares | Use::Substitutes | Use::Encodes) => {
                printed.extend(self.filtered(command, what))
            }
            Use::Interprets => printed.extend(self.interpreted(command)),
            Use::Stages => self.report(command, self.staged(command), Sink::Commit),
            Use::Commits => {
                let secrets = [self.in_words(call.args(), call), self.on_input(call)].concat();
                self.report(command, secrets, Sink::Commit);
                self.report(command, self.in_tracked_files(command), Sink::Commit);
                self.report(command, files::in_changes(false, call), Sink::Commit);
            }
            Use::Posts => {
                self.report(command, self.posted(command), Sink::OtherParty);
                printed.extend(self.in_verbose_output(command));
            }
            Use::Sends => self.send(command),
            Use::Uploads => self.report(command, self.uploaded(command), Sink::OtherParty),
            Use::Relays => {
                let mut there = self.later.iter().take_while(|it| it.is_elsewhere());
                if there.any(|it| it.effects().iter().any(|it| it.access == Access::Write)) {
                    self.report(command, self.on_input(call), Sink::OtherParty);
                }
            }
        }
        self.print(command, printed);
    }

    /// Puts `secrets` where the output of `command` goes.
    fn print(&mut self, command: &Command, secrets: Vec<Secret>) {
        let call = &command.call;
        match &call.ports.output {
            _ if secrets.is_empty() => {}
            Port::Caller if command.via().iter().any(|via| is_credential_helper(via)) => {}
            Port::Caller => self.report(command, secrets, Sink::Agent),
            Port::Expansion(_) if call.is_traced => self.report(command, secrets, Sink::Trace),
            Port::File(path) => self.write(command, path, secrets),
            port => {
                let doubt = command.doubt().filter(|it| it.cause() != Cause::OutOfSight);
                self.hold(port.clone(), secrets.into_iter().map(|it| it.doubted(doubt)).collect());
            }
        }
    }

    fn write(&mut self, command: &Command, path: &Word, secrets: Vec<Secret>) {
        self.hold(Port::File(place(path, &command.call)), secrets);
    }

    fn hold(&mut self, port: Port, secrets: Vec<Secret>) {
        if !secrets.is_empty() {
            add(self.held.entry(port).or_default(), secrets);
        }
    }

    fn load(&mut self, scope: Option<Span>, secrets: Vec<Secret>) {
        if !secrets.is_empty() {
            add(self.loaded.entry(scope).or_default(), secrets);
        }
    }

    fn report(&mut self, command: &Command, mut secrets: Vec<Secret>, sink: Sink) {
        secrets.dedup_by(|one, other| (&one.source, &one.doubt) == (&other.source, &other.doubt));
        for secret in secrets {
            let finding = RevealedSecret::new(secret, sink, command);
            let findings = self.findings.entry(key(command)).or_default();
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
    }

    fn held_at(&self, port: &Port) -> Vec<Secret> {
        self.held.get(port).cloned().unwrap_or_default()
    }

    fn on_input(&self, call: &Call) -> Vec<Secret> {
        match &call.ports.input {
            Port::Text(text) => self.in_words([text], call),
            Port::File(path) => {
                [self.written_to(path, false, call), files::in_file(path, call)].concat()
            }
            port => self.held_at(port),
        }
    }

    /// What the text has put into the file at `path`, or with `is_tree` below it.
    fn written_to(&self, path: &Word, is_tree: bool, call: &Call) -> Vec<Secret> {
        if path.prefix().starts_with("/proc/") && path.suffix().ends_with("/environ") {
            return self.in_environment(None, false, call, None);
        } else if self.held.is_empty() {
            return Vec::new();
        }
        let path = place(path, call);
        if !is_tree {
            return self.held_at(&Port::File(path));
        }
        let is_below = |file: &Word| std::path::Path::new(file.marked()).starts_with(path.marked());
        let files =
            self.held.iter().filter(|(port, _)| matches!(port, Port::File(it) if is_below(it)));
        files.flat_map(|(_, secrets)| secrets.clone()).collect()
    }

    /// The secrets in the files that the arguments of `command` name, and in directories `with_trees`.
    fn in_files(&self, command: &Command, with_trees: bool) -> Vec<Secret> {
        let pipes = command.call.args().iter().filter(|word| word.prefix().starts_with("/dev/fd/"));
        let mut secrets: Vec<_> =
            pipes.flat_map(|it| self.held_at(&Port::File(it.clone()))).collect();
        reads(command)
            .for_each(|target| secrets.extend(self.at(target, with_trees, &command.call)));
        secrets
    }

    /// The secrets in a file that `command` takes for a list of files, as `tar -T .env` does. It
    /// complains of each line that names none.
    fn in_lists_of_names(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let is_listed = |it: &Target| !Files::All.lines_for(&[it.real.marked()]).is_empty();
        let program = command.program().filter(|_| reads(command).any(is_listed));
        let Some(parsed) = program.and_then(|name| crate::programs::read(name, call)) else {
            return Vec::new();
        };
        let lists = parsed.args.with_role(registry::Role::List).filter_map(|it| it.value.as_ref());
        lists.flat_map(|path| files::in_file(&call.path(path), call)).collect()
    }

    fn at(&self, target: &Target, with_trees: bool, call: &Call) -> Vec<Secret> {
        let is_tree = with_trees && target.effect.recursive;
        let mut secrets = files::at(target, call);
        secrets.extend(target.places().flat_map(|path| self.written_to(path, is_tree, call)));
        if is_tree {
            let has_list = call.args().iter().any(|word| {
                ["--exclude-from", "--exclude-vcs-ignores", "--files-from", "--filter"]
                    .iter()
                    .any(|it| word.prefix().starts_with(it))
            });
            let doubt = has_list
                .then(|| Cause::File.because("a filter or a file list may exclude the file"));
            let found = files::in_tree(&target.effect, call, |_| true).into_iter();
            secrets.extend(found.map(|secret| secret.doubted(doubt.as_ref())));
        }
        secrets.into_iter().map(|it| it.doubted(target.effect.doubt.as_ref())).collect()
    }
}

/// Adds `more` to `secrets`. When they are many, only their sources are kept.
fn add(secrets: &mut Vec<Secret>, more: Vec<Secret>) {
    const MAX_SECRETS: usize = 500;
    secrets.extend(more);
    if secrets.len() > MAX_SECRETS {
        secrets.sort_by_key(|secret| secret.doubt.is_some());
        *secrets = secrets.drain(..MAX_SECRETS / 2).map(Secret::encoded).collect();
        secrets.dedup();
    }
}

/// The name under which the file at `path` is held.
fn place(path: &Word, call: &Call) -> Word {
    if path.prefix().starts_with("/dev/") { path.clone() } else { call.files().real(path) }
}

/// The files that `command` opens for reading itself, unlike those that the shell opens for it.
fn reads(command: &Command) -> impl Iterator<Item = &Target> {
    let own = command.targets().unwrap_or_default().iter();
    own.filter(|it| it.effect.access == Access::Read && !is_redirected(&it.effect.path, command))
}

/// The files that `command` opens for writing itself.
fn written(command: &Command) -> impl Iterator<Item = &Word> {
    let writes = command.effects().iter().filter(|effect| effect.access == Access::Write);
    writes.map(|effect| &effect.path).filter(|path| !is_redirected(path, command))
}

fn is_redirected(path: &Word, command: &Command) -> bool {
    command.call.redirections.iter().any(|file| file.path == *path)
}

/// Whether `via` starts a program whose output git takes for a password.
fn is_credential_helper(via: &Via) -> bool {
    let name = via.name().to_ascii_lowercase();
    via.route() == Route::Wrapper && (name.contains("credential") || name.contains("askpass"))
}
