//! Turns the readings of a wrapper's arguments into launches.

use std::slice;

use super::invocation::{Invocation, Unsure, find_row};
use super::{handover, shells, splitting};
use crate::answer::{Cause, Reason};
use crate::call::Call;
use crate::programs::{self, Code, EnvChange, Launch, Route, Shell, Via, tasks};
use crate::word::{Word, WordBuilder};
use crate::world::{Context, Role, Runs, Trait};

/// Each unsure word doubles the readings, so only so many are followed.
const MAX_READINGS: usize = 32;

/// A long command gets fewer readings, so that they hold about this many words in all.
const MAX_WORDS: usize = 1 << 15;

/// Adds what the wrapper `name` runs when it is given `args`.
pub(super) fn launches(name: &str, args: &[Word], call: &Call, launches: &mut Vec<Launch>) {
    if find_row(name, call.context()).is_none() {
        return;
    }
    let readings_left = (MAX_WORDS / args.len().max(1)).clamp(3, MAX_READINGS);
    Interpreter { name, call, launches, readings_left }.follow(args, 0, None);
}

struct Interpreter<'a> {
    name: &'a str,
    call: &'a Call,
    launches: &'a mut Vec<Launch>,
    readings_left: usize,
}

/// Why a reading other than the plain one is followed.
struct Guess {
    reason: Reason,
    about: Unsure,
}

impl<'c> Interpreter<'c> {
    /// Follows the plain reading of `args`, then the others that differ from `settled` on.
    fn follow(&mut self, args: &[Word], settled: usize, guess: Option<&Guess>) {
        let Some(invocation) = self.read(args) else { return };
        let others: Vec<_> = invocation
            .unsure
            .iter()
            .filter(|unsure| unsure.index() >= settled)
            .flat_map(|&unsure| unsure.lengths(args).map(move |length| (unsure, length)))
            .take(MAX_READINGS)
            .collect();
        let doubt = guess.map(|guess| guess.reason.clone()).or_else(|| {
            let (unlisted, _) =
                others.iter().find(|(one, _)| matches!(one, Unsure::Unlisted(_)))?;
            Some(unlisted.reason(&invocation.name, args))
        });
        let mut found = Vec::new();
        self.describe(&invocation, &mut found);
        if let Some(guess) = guess {
            // In `docker exec "$C" cat "$F"`, that `$C` is an option and `$F` a program is far-fetched.
            let is_hole = matches!(guess.about, Unsure::Hole(_));
            found.retain(|launch| !is_hole || names_its_program(&launch.code));
        }
        self.launches.extend(found.into_iter().map(|launch| match &doubt {
            Some(doubt) => Launch { doubt: Some(doubt.clone()), transparent: false, ..launch },
            None => launch,
        }));
        for (about, length) in others {
            let other = [&args[..about.index()], &args[about.index() + length..]].concat();
            let guess = Guess { reason: about.reason(&invocation.name, args), about };
            self.follow(&other, about.index(), Some(&guess));
        }
    }

    fn read<'a>(&mut self, args: &'a [Word]) -> Option<Invocation<'a>>
    where
        'c: 'a,
    {
        self.readings_left = self.readings_left.checked_sub(1)?;
        if self.readings_left == 0 {
            let text = format!("the options of {} can be read in too many ways", self.name);
            let code = Code::Hidden(Cause::Unlisted.because(text));
            self.launches.push(Launch::new(code, Via::new(Route::Wrapper, self.name)));
            return None;
        }
        Invocation::read(self.name, args, self.call.context())
    }

    fn describe(&mut self, invocation: &Invocation, found: &mut Vec<Launch>) {
        if invocation.has(Role::NoRun) {
            return;
        }
        let base = setting(invocation);
        if let Some(text) = invocation.value(Role::Split) {
            let mut args = splitting::env_string(text, &self.call.env);
            args.extend_from_slice(&invocation.command);
            let first = self.launches.len();
            self.follow(&args, 0, None);
            found.extend(self.launches.drain(first..).map(|inner| Launch {
                directory: inner.directory.clone().or_else(|| base.directory.clone()),
                env: [base.env.as_slice(), &inner.env].concat(),
                ..inner
            }));
            return;
        }
        let mut add = |code: Code, doubt: Option<Reason>| {
            // An argv in doubt is a guess at what a program does with its arguments.
            let is_guess = doubt.is_some() && matches!(code, Code::Argv(_));
            let route = if is_guess { Route::Arguments } else { Route::Wrapper };
            let via = Via::new(route, invocation.name.clone());
            found.push(Launch { code, doubt, via, ..base.clone() });
        };
        if let Some(reason) = &invocation.hidden {
            add(Code::Hidden(reason.clone()), None);
        }
        run(invocation, &mut |code, doubt| {
            add(handover::through_chosen_shell(invocation, code), doubt)
        });
        if let Some((argv, doubt)) = entry_point(invocation, self.call.context()) {
            add(Code::Argv(argv), Some(doubt));
        }
        if let [only] = found.as_mut_slice() {
            let has = |role, one| invocation.has(role) || invocation.row.has(one);
            only.transparent =
                !only.elsewhere && only.doubt.is_none() && !has(Role::Detached, Trait::Detached);
        }
    }
}

/// The directory, environment and input that the wrapper gives to whatever it runs.
fn setting(invocation: &Invocation) -> Launch {
    let name = &invocation.name;
    let away = || Word::unknown(&format!("the directory that {name} chooses"));
    let mut launch = Launch::new(Code::Argv(Vec::new()), Via::new(Route::Wrapper, name.clone()));
    launch.elsewhere = invocation.row.has(Trait::Elsewhere);
    launch.directory = invocation.row.has(Trait::Away).then(away);
    // `env -i` clears first, wherever it stands among the options.
    launch.env.extend(invocation.has(Role::Clear).then_some(EnvChange::Clear));
    for (role, value) in &invocation.marks {
        match (role, value) {
            (Role::Dir, Some(directory)) => launch.directory = Some(directory.clone()),
            (Role::Dir | Role::Away, _) => launch.directory = Some(away()),
            (Role::Here, _) => launch.directory = None,
            (Role::Elsewhere, _) => launch.elsewhere = true,
            (Role::NoInput, _) => launch.stdin = Some(Word::default()),
            (Role::Unset, Some(name)) => {
                let unset = |name: &str| EnvChange::Unset(name.into());
                launch.env.push(name.known().map_or(EnvChange::Unknown, unset));
            }
            (Role::Env, Some(assignment)) => {
                launch.env.extend(assignment.split_once('=').map(|(name, value)| {
                    name.known()
                        .map_or(EnvChange::Unknown, |name| EnvChange::Set(name.into(), value))
                }));
            }
            _ => {}
        }
    }
    launch
}

/// Gives `add` each thing that the wrapper runs, and why it may not.
fn run(invocation: &Invocation, add: &mut impl FnMut(Code, Option<Reason>)) {
    let Invocation { name, row, .. } = invocation;
    if row.runs == Runs::Shell
        && let Some(code) = handover::in_place_of_shell(invocation)
    {
        return add(code, None);
    }
    let command = &*invocation.command;
    let mut runs = row.runs;
    let mut has_code = false;
    for (role, value) in &invocation.marks {
        match (role, value) {
            (Role::Argv | Role::Rest, _) => runs = Runs::Argv,
            (Role::Joined, _) => runs = Runs::Joined,
            (Role::Hidden, _) => {
                let text = format!("an option of {name} hides what it runs");
                add(Code::Hidden(Cause::Unlisted.because(text)), None);
            }
            (Role::Code, Some(text)) => {
                let is_last =
                    invocation.value(Role::Code).is_some_and(|last| std::ptr::eq(last, text));
                let args =
                    if runs == Runs::Shell && is_last { command.to_vec() } else { Vec::new() };
                add(Code::Text(text.clone(), Shell { args, ..Shell::default() }), None);
            }
            (Role::Script, Some(path)) => add(Code::File(path.clone(), Shell::default()), None),
            _ => {}
        }
        has_code |= matches!(role, Role::Code | Role::Script);
    }
    let text = |text: Word| Code::Text(text, Shell::default());
    if let Some(code) = handover::code(invocation) {
        return add(code, None);
    }
    match (runs, command) {
        (Runs::Shell, _) if !has_code => {
            shells::read("sh", command).for_each(|code| add(code, None))
        }
        (Runs::Shell, _) => {}
        // A subcommand that has no row is like a program that has none: it may run what follows `--`.
        (Runs::Nothing, _) if row.has(Trait::Subcommands) => {
            let rest = command.splitn(2, |word| word.is("--")).nth(1).unwrap_or_default();
            let is_task = tasks::is_listed(name.split(' ').next().unwrap_or(name));
            if rest.first().is_some_and(|program| program.known().is_some()) && !is_task {
                let doubt = Cause::Unlisted.because(format!("{name} may run its arguments"));
                add(Code::Argv(rest.to_vec()), Some(doubt));
            }
        }
        (Runs::Nothing, _) | (_, []) => {
            let has_shell = row.has(Trait::Shell) || invocation.has(Role::Shell);
            if has_shell && !has_code && (invocation.complete || !row.has(Trait::Elsewhere)) {
                add(Code::Stdin(Shell::default()), None);
            }
        }
        (Runs::Each, _) | (Runs::Either, [_]) => {
            command.iter().for_each(|word| add(text(word.clone()), None));
        }
        (Runs::Joined, _) => add(text(Word::join(command, " ")), None),
        (Runs::Keys, _) => {
            let typed = typed(command);
            let is_entered = typed.marked().ends_with('\n');
            let doubt = || Cause::Code.because(format!("{name} types it without pressing Enter"));
            add(text(typed), (!is_entered).then(doubt));
        }
        (Runs::Argv | Runs::Either, [program, args @ ..]) if row.has(Trait::Versioned) => {
            add(Code::Argv([slice::from_ref(&unversioned(program)), args].concat()), None);
        }
        (Runs::Argv | Runs::Either, _) => add(Code::Argv(command.to_vec()), None),
    }
}

/// An image that is named after a program, such as `alpine/git`, may have it as its entry point.
fn entry_point(invocation: &Invocation, context: &Context) -> Option<(Vec<Word>, Reason)> {
    let image = invocation.value(Role::Image)?.file_name()?;
    let program =
        image.split([':', '@']).next().filter(|program| programs::is_listed(program, context))?;
    let doubt = Cause::Unlisted.because(format!("the entry point of {image} is not known"));
    let applies = !invocation.command.is_empty() && !invocation.has(Role::Program);
    applies.then(|| ([&[program.into()], &*invocation.command].concat(), doubt))
}

/// The program that a package is named after: `@scope/tool@1`, `tool==1` and `nixpkgs#tool` are `tool`.
fn unversioned(package: &Word) -> Word {
    let text = package.marked();
    if text.starts_with(['.', '/']) && !text.contains('#') {
        return package.clone();
    }
    let start = match text.find('#') {
        Some(at) => at + 1,
        None => text.find('/').filter(|_| text.starts_with('@')).map_or(0, |at| at + 1),
    };
    package.slice(start..text[start..].find(['@', '=']).map_or(text.len(), |end| start + end))
}

/// The text that reaches a shell's prompt from keys as tmux names them.
fn typed(keys: &[Word]) -> Word {
    let mut typed = WordBuilder::default();
    for key in keys {
        match key.marked() {
            "Enter" | "enter" | "ENTER" | "KPEnter" | "C-m" | "C-j" | "^M" => typed.push_str("\n"),
            "Space" => typed.push_str(" "),
            "Up" | "C-p" | "C-r" => {
                typed.push(&Word::unknown("a command from the shell's history"))
            }
            "Escape" | "Tab" | "BSpace" | "Down" | "Left" | "Right" | "Home" | "End" => {}
            chord if chord.len() == 3 && (chord.starts_with("C-") || chord.starts_with("M-")) => {}
            _ => typed.push(&key.replace("\r", &"\n".into())),
        }
    }
    typed.finish()
}

fn names_its_program(code: &Code) -> bool {
    match code {
        Code::Argv(argv) => argv.first().is_some_and(|program| program.known().is_some()),
        Code::Text(text, _) => !text.prefix().is_empty(),
        Code::File(..) | Code::Stdin(_) | Code::Hidden(_) => false,
    }
}
