//! What a few programs do to their words before they read them, which an entry cannot say.

use std::borrow::Cow;

use super::command_line::split_words;
use crate::call::Call;
use crate::options::{Spec, Takes};
use crate::registry::{self, Entry, Handler};
use crate::word::Word;

/// The arguments of `call` with the shorthands of `program` written out.
pub(super) fn spell_out<'a>(program: Entry, call: &'a Call) -> Cow<'a, [Word]> {
    let args = call.args();
    let spelt = match (program.handler(), args) {
        (Some(Handler::Tar), [letters, rest @ ..]) => letters
            .known()
            .filter(|letters| !letters.starts_with('-'))
            .map(|letters| with_dashes(letters, rest, program.spec())),
        (Some(Handler::Concurrently), _) => Some(args.iter().map(package_script).collect()),
        (Some(Handler::Go), _) => {
            call.env.set_by_text("GOFLAGS").map(|flags| [&split_words(&flags), args].concat())
        }
        // rtk gives npm any word that is not one of npm's commands as a script to run.
        (Some(Handler::Rtk), [npm, name, ..]) if npm.is("npm") => name
            .known()
            .filter(|name| !name.starts_with('-'))
            .filter(|name| registry::find("npm").is_some_and(|npm| npm.subcommand(name).is_none()))
            .map(|_| [&[npm.clone(), "run".into()], &args[1..]].concat()),
        // `uv run -` reads Python from standard input.
        (Some(Handler::Uv), [own @ .., last]) if last.is("-") => own
            .last()
            .filter(|before| !before.prefix().starts_with("python"))
            .map(|_| [own, &["python3".into()]].concat()),
        // In `hatch run test:pytest`, `test` names an environment.
        (Some(Handler::Hatch), [run, command, rest @ ..]) => {
            command.split_once(':').map(|(_, program)| [&[run.clone(), program], rest].concat())
        }
        _ => None,
    };
    spelt.map_or(args.into(), Cow::Owned)
}

/// Rewrites tar's old style, `cf out.tar a`, as `-c -f out.tar a`.
fn with_dashes(letters: &str, rest: &[Word], spec: Spec) -> Vec<Word> {
    let (mut rewritten, mut rest) = (Vec::new(), rest.iter().cloned());
    for option in letters.chars().map(|letter| format!("-{letter}")) {
        let takes_value = spec.find(&option).is_some_and(|found| found.takes() == Takes::Value);
        rewritten.push(Word::from(option));
        rewritten.extend(takes_value.then(|| rest.next()).flatten());
    }
    rewritten.extend(rest);
    rewritten
}

/// `npm:build` is `npm run build`, and `npm:lint:*` runs any number of scripts.
fn package_script(word: &Word) -> Word {
    let runs_tasks =
        |name| registry::find(name).and_then(Entry::handler).is_some_and(Handler::runs_tasks);
    match word.split_once(':') {
        Some((runner, script)) if runs_tasks(runner.marked()) => {
            runner.then(" run ").then(script.replace("*", &Word::unknown(word.prefix())))
        }
        _ => word.clone(),
    }
}
