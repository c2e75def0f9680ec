//! The command that a wrapper runs, with the directory and environment that it gives it.

use std::slice;

use smol_str::SmolStr;

use super::{Caller, handover, shells};
use crate::answer::{Cause, Reason};
use crate::programs::command_line::split_words;
use crate::programs::invocation::{Invocation, Use};
use crate::programs::launch::not_followed;
use crate::programs::{self, Code, EnvChange, Launch, Route, Shell, Via, tasks};
use crate::registry::{Handler, Role, Runs, Trait};
use crate::word::Word;

impl Caller<'_> {
    pub(super) fn command(&self, invocation: &Invocation) -> Vec<Launch> {
        if invocation.has_role(Role::NoRun) || invocation.only_helps() {
            return Vec::new();
        }
        // After a subcommand without an entry, no option is known to be the program's own.
        let (uses, mut words) = match invocation.unlisted_subcommand {
            Some((at, count)) => (&invocation.uses[..count], invocation.words[at..].to_vec()),
            None => (&invocation.uses[..], invocation.rest.iter().copied().cloned().collect()),
        };
        if let Some(placeholder) = invocation.role_value(Role::Placeholder) {
            let value = Word::unknown(&format!("what {} fills in", self.name()));
            words.iter_mut().for_each(|word| *word = word.replace(placeholder.marked(), &value));
        }
        let listed = invocation.written.iter().filter(|word| {
            invocation.unlisted_subcommand.is_none_or(|(at, _)| invocation.index_of(word) < at)
        });
        let name = listed.flat_map(|word| [" ", word.marked()]);
        let name: SmolStr = [self.name()].into_iter().chain(name).collect();
        let base = surroundings_given_by(invocation, uses, &name);
        if let Some(text) = invocation.role_value(Role::Split) {
            return self.split(text, &words, &base);
        }
        let mut found = Vec::new();
        let mut add = |code: Code, doubt: Option<Reason>| {
            // An argv in doubt is a guess at what a program does with its arguments.
            let is_guess = doubt.is_some() && matches!(code, Code::Argv(_));
            let route = if is_guess { Route::Arguments } else { Route::Wrapper };
            let via = Via::new(route, name.clone());
            found.push(Launch { code, doubt, via, ..base.clone() });
        };
        invocation.hidden.iter().for_each(|reason| add(Code::Hidden(reason.clone()), None));
        if invocation.has_role(Role::HiddenInput) && self.surroundings.has_input() {
            add(Code::not_followed(&format!("the commands that {name} reads")), None);
        }
        run(invocation, uses, &words, &name, &mut add);
        if let Some((argv, doubt)) = self.entry_point(invocation, &words) {
            add(Code::Argv(argv), Some(doubt));
        }
        if invocation.has_role(Role::PackageBin) {
            for launch in &mut found {
                tasks::prefer_local_programs(launch, self.call, self.surroundings);
            }
        }
        if let [only] = found.as_mut_slice() {
            let is_detached =
                invocation.has_role(Role::Detached) || invocation.entry.has(Trait::Detached);
            only.transparent = !only.elsewhere && only.doubt.is_none() && !is_detached;
        }
        found
    }

    /// `env -S TEXT WORDS` reads the words of the text as its own arguments.
    fn split(&self, text: &Word, words: &[Word], base: &Launch) -> Vec<Launch> {
        let args = [&split_words(text), words].concat();
        if text.marked().contains(['\\', '$', '#'])
            || Invocation::read(self.program, &args).has_role(Role::Split)
        {
            return vec![self.gap(not_followed(&format!("how {} splits {text}", self.name())))];
        }
        let inside = |inner: Launch| Launch {
            directory: inner.directory.clone().or_else(|| base.directory.clone()),
            env: [base.env.as_slice(), &inner.env].concat(),
            ..inner
        };
        self.launches(&args).into_iter().map(inside).collect()
    }

    /// An image that is named after a program, such as `alpine/git`, may have it as its entry point.
    fn entry_point(&self, invocation: &Invocation, words: &[Word]) -> Option<(Vec<Word>, Reason)> {
        let image = invocation.role_value(Role::Image)?.file_name()?;
        let is_listed = |program: &&str| programs::is_listed(program, self.call.context());
        let program = image.split([':', '@']).next().filter(is_listed)?;
        let doubt = Cause::Unlisted.because(format!("the entry point of {image} is not known"));
        let applies = !words.is_empty() && !invocation.has_role(Role::Program);
        applies.then(|| ([&[program.into()], words].concat(), doubt))
    }
}

/// The directory, environment and input that the wrapper `name` gives to whatever it runs.
fn surroundings_given_by(invocation: &Invocation, uses: &[Use], name: &str) -> Launch {
    let away = || Word::unknown(&format!("the directory that {name} chooses"));
    let mut launch = Launch::new(Code::Argv(Vec::new()), Via::new(Route::Wrapper, name));
    launch.elsewhere = invocation.entry.has(Trait::Elsewhere);
    launch.directory = invocation.entry.has(Trait::Away).then(away);
    // `env -i` clears first, wherever it stands among the options.
    launch.env.extend(invocation.has_role(Role::Clear).then_some(EnvChange::Clear));
    for Use { role, value, .. } in uses {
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
            (Role::Env, Some(text)) if let Some((name, value)) = text.split_once('=') => {
                let set = |name: &str| EnvChange::Set(name.into(), value);
                launch.env.push(name.known().map_or(EnvChange::Unknown, set));
            }
            _ => {}
        }
    }
    launch
}

/// Gives `add` each thing that the wrapper `name` runs, and why it may not.
fn run(
    invocation: &Invocation,
    uses: &[Use],
    words: &[Word],
    name: &str,
    add: &mut impl FnMut(Code, Option<Reason>),
) {
    let (entry, mut runs, mut has_code) = (invocation.entry, invocation.entry.runs(), false);
    if handover::replaces_shell(invocation) {
        return add(Code::not_followed(&format!("the shell that {name} is told to use")), None);
    }
    let text = |text: Word| Code::Text(text, Shell::default());
    for Use { role, value, .. } in uses {
        match (role, value) {
            (Role::Argv | Role::Rest, _) => runs = Runs::Argv,
            (Role::Joined, _) => runs = Runs::Joined,
            (Role::Hidden, _) => {
                add(Code::not_followed(&format!("{name} with these arguments")), None);
            }
            (Role::CodePrefix, Some(code)) if !words.is_empty() => {
                add(handover::with_arguments(code, words.iter().cloned()), None);
            }
            (Role::Code | Role::CodePrefix, Some(code)) => {
                let args = if runs == Runs::Shell { words.to_vec() } else { Vec::new() };
                add(Code::Text(code.clone(), Shell { args, ..Shell::default() }), None);
            }
            (Role::Subcommand, Some(rest)) => {
                add(text(Word::from(invocation.program.program_name()).then(" ").then(rest)), None);
            }
            (Role::Script, Some(path)) => add(Code::File(path.clone(), Shell::default()), None),
            _ => {}
        }
        has_code |= matches!(role, Role::Code | Role::Script);
    }
    if let Some(code) = handover::code(invocation, words) {
        return add(code, None);
    }
    match (runs, words) {
        (Runs::Shell, _) if !has_code => {
            shells::read("sh", words).into_iter().for_each(|it| add(it, None))
        }
        (Runs::Shell, _) => {}
        // A subcommand without an entry is like a program without one: it may run what follows `--`.
        (Runs::Nothing, _) if entry.has(Trait::Subcommands) => {
            let rest = words.splitn(2, |word| word.is("--")).nth(1).unwrap_or_default();
            let is_task =
                invocation.handler().is_some_and(Handler::runs_tasks) || entry.implies(Role::Task);
            if rest.first().is_some_and(|program| program.known().is_some()) && !is_task {
                let doubt = Cause::Unlisted.because(format!("{name} may run its arguments"));
                add(Code::Argv(rest.to_vec()), Some(doubt));
            }
        }
        (Runs::Nothing, _) | (_, []) => {
            let has_shell = entry.has(Trait::Shell) || invocation.has_role(Role::Shell);
            let can_start = invocation.has_all_operands || !entry.has(Trait::Elsewhere);
            if has_shell && !has_code && can_start {
                add(Code::Stdin(Shell::default()), None);
            }
        }
        (Runs::Each, _) | (Runs::Either, [_]) => {
            words.iter().for_each(|word| add(text(word.clone()), None));
        }
        (Runs::Joined, _) => add(text(Word::join(words, " ")), None),
        (Runs::Keys, _) => {
            let typed = typed(words);
            let is_entered = typed.marked().ends_with('\n');
            let doubt = || Cause::Code.because(format!("{name} types it without pressing Enter"));
            add(text(typed), (!is_entered).then(doubt));
        }
        (Runs::Argv | Runs::Either, [program, args @ ..]) if entry.has(Trait::Versioned) => {
            add(Code::Argv([slice::from_ref(&unversioned(program)), args].concat()), None);
        }
        (Runs::Argv | Runs::Either, _) => add(Code::Argv(words.to_vec()), None),
    }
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
    /// How screen spells Enter inside a text.
    const ENTERS: [&str; 6] = ["\r", r"\n", r"\r", r"\015", r"\012", "^M"];
    let text = |key: &Word| match key.marked() {
        "Enter" | "enter" | "ENTER" | "KPEnter" | "C-m" | "C-j" | "^M" => "\n".into(),
        "Space" => " ".into(),
        "Up" | "C-p" | "C-r" => Word::unknown("a command from the shell's history"),
        "Escape" | "Tab" | "BSpace" | "Down" | "Left" | "Right" | "Home" | "End" => "".into(),
        chord if matches!(chord.as_bytes(), [b'C' | b'M', b'-', _]) => "".into(),
        _ => ENTERS.iter().fold(key.clone(), |key, enter| key.replace(enter, &"\n".into())),
    };
    Word::join(&keys.iter().map(text).collect::<Vec<_>>(), "")
}
