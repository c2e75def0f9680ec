//! What a program goes on to run.
//!
//! For most programs the roles of their entry say it: [`command`] makes launches of a wrapper's
//! command, and [`helpers`] of options such as `tar --to-command`. Programs that make up arguments
//! of their own (`xargs`, `parallel`, `find`), shells and task runners have a handler instead.

mod cmd;
mod command;
mod fd;
mod handover;
mod helpers;
mod parallel;
mod shells;
mod windows;
mod xargs;

pub(crate) use shells::{script as shell_script, shebang_options};
pub(crate) use windows::split_command_line;

use super::invocation::Invocation;
use super::launch::not_followed;
use super::readings::{self, Unsure};
use super::{Code, Launch, Route, Surroundings, Via, find, shorthands, tasks};
use crate::answer::{Cause, Reason, Truth};
use crate::call::Call;
use crate::registry::{Entry, Handler, Role, Runs};
use crate::word::Word;

/// What `call` runs, by the entry of its `program`.
pub(super) fn launches(
    program: Entry,
    call: &Call,
    surroundings: &dyn Surroundings,
) -> Vec<Launch> {
    if !program.may_run() && !program.handler().is_some_and(Handler::may_run) {
        return Vec::new();
    }
    if program.handler() == Some(Handler::Windows) {
        return windows::launches(call).into_iter().collect();
    }
    let caller = Caller { program, call, surroundings };
    let args = shorthands::spell_out(program, call);
    let mut found = caller.launches(&args);
    // In tmux, `;` starts another of its commands, and the format `#(…)` runs a shell's.
    let has_more = |word: &Word| word.marked().ends_with(';') || word.marked().contains("#(");
    if program.handler() == Some(Handler::Tmux) && args.iter().any(has_more) {
        found.push(caller.gap(not_followed("tmux's own command language")));
    }
    found
}

/// A call whose launches are being worked out.
#[derive(Clone, Copy)]
struct Caller<'a> {
    program: Entry<'a>,
    call: &'a Call,
    surroundings: &'a dyn Surroundings,
}

impl Caller<'_> {
    fn name(&self) -> &str {
        self.call.program().unwrap_or_default()
    }

    fn gap(&self, reason: Reason) -> Launch {
        Launch::new(Code::Hidden(reason), Via::new(Route::Wrapper, self.name()))
    }

    /// What any reading of `args` runs. What only some of them run is in doubt.
    fn launches(&self, args: &[Word]) -> Vec<Launch> {
        let plain = Invocation::read(self.program, args);
        let mut all = self.of_reading(&plain);
        let is_same = |one: &Launch, other: &Launch| {
            one.via == other.via && (one.via.route() == Route::Task || one.code == other.code)
        };
        let is_among = |one: &Launch, all: &[Launch]| all.iter().any(|other| is_same(one, other));
        let has_read_all = readings::each_other(args, plain.unsure_of_command(), |reading| {
            let other = Invocation::read(self.program, &reading.args);
            let mut found = self.of_reading(&other);
            let doubt =
                |launch: &mut Launch| _ = launch.doubt.get_or_insert(reading.reason.clone());
            match reading.about {
                // In `docker exec "$C" cat "$F"`, it is far-fetched that `$C` is an option and
                // `$F` a program.
                Unsure::Hole(_) => found.retain(|launch| names_its_program(&launch.code)),
                _ => all.iter_mut().filter(|one| !is_among(one, &found)).for_each(doubt),
            }
            found.retain(|one| !is_among(one, &all));
            found.iter_mut().for_each(doubt);
            all.extend(found);
            other.unsure_of_command()
        });
        if !has_read_all {
            let text = format!("the options of {} can be read in too many ways", self.name());
            all.push(self.gap(Cause::Unlisted.because(text)));
        }
        all
    }

    fn of_reading(&self, invocation: &Invocation) -> Vec<Launch> {
        let mut found = Vec::new();
        match self.program.handler() {
            Some(Handler::Find) => find::launches(invocation.words, &mut found),
            Some(Handler::Fd) => fd::launches(self.program.spec(), invocation.words, &mut found),
            Some(Handler::Xargs) => self.xargs(invocation, &mut found),
            Some(Handler::Parallel) => self.parallel(invocation, &mut found),
            Some(Handler::Shell) => shells::launches(self.name(), invocation.words, &mut found),
            Some(Handler::Terraform) => found.extend(self.destroy(invocation)),
            handler => {
                found.extend(helpers::launches(self.name(), invocation));
                found.extend(self.task_or_command(invocation));
                if let Some(handler) = handler.filter(|handler| handler.may_run()) {
                    self.tasks(handler, invocation.words, &mut found);
                }
            }
        }
        found
    }

    /// `pipenv run test` runs the task `test` if there is one, and else the program.
    fn task_or_command(&self, invocation: &Invocation) -> Vec<Launch> {
        let mut found = Vec::new();
        let has_tasks = self.program.has_task_format()
            && [Role::Task, Role::Lifecycle].iter().any(|&role| invocation.entry.implies(role));
        let declared = || tasks::declared(invocation, self.call, self.surroundings, &mut found);
        let doubt = match Truth::from(has_tasks).and(declared) {
            Truth::Yes if invocation.entry.runs() != Runs::Nothing => return found,
            Truth::Unknown(reason) => Some(reason),
            _ => None,
        };
        let in_doubt = |launch: Launch| Launch { doubt: launch.doubt.or(doubt.clone()), ..launch };
        found.extend(self.command(invocation).into_iter().map(in_doubt));
        found
    }

    fn tasks(&self, handler: Handler, args: &[Word], found: &mut Vec<Launch>) {
        if std::ptr::eq(args, self.call.args()) {
            return tasks::launches(handler, self.call, self.surroundings, found);
        }
        let call = Call { argv: [&self.call.argv[..1], args].concat(), ..self.call.clone() };
        tasks::launches(handler, &call, self.surroundings, found);
    }

    /// `terraform apply -destroy` also counts as `terraform destroy`, which patterns can then match.
    fn destroy(&self, invocation: &Invocation) -> Option<Launch> {
        invocation.subcommand.first().filter(|verb| verb.is("apply"))?;
        let doubt = match invocation.truth("-destroy") {
            Truth::No => return None,
            Truth::Yes => None,
            Truth::Unknown(reason) => Some(reason),
        };
        let mut argv = [&[self.name().into()], invocation.words].concat();
        argv[invocation.subcommand_end()] = "destroy".into();
        let via = Via::new(Route::Wrapper, format!("{} apply -destroy", self.name()));
        Some(Launch { doubt, ..Launch::new(Code::Argv(argv), via) })
    }
}

fn names_its_program(code: &Code) -> bool {
    match code {
        Code::Argv(argv) => argv.first().is_some_and(|program| program.known().is_some()),
        Code::Text(text, _) => !text.prefix().is_empty(),
        Code::File(..) | Code::Stdin(_) | Code::Hidden(_) => false,
    }
}

/// `item`, unless putting it at every place in `command` could take too much memory.
pub(super) fn affordable(item: &Word, command: &[Word]) -> Word {
    const MAX_BYTES: usize = 1 << 20;
    let places: usize = command.iter().map(|word| word.marked().len()).sum();
    let fits = item.marked().len() < 16 || places.saturating_mul(item.marked().len()) <= MAX_BYTES;
    if fits { item.clone() } else { Word::unknown("a long argument") }
}
