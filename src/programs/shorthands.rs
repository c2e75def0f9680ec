//! What a few programs do to their words before they read them, which an entry cannot say.

use std::borrow::Cow;

use super::command_line::split_words;
use crate::call::Call;
use crate::names::is_among;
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
        (Some(Handler::Hatch), _) => with_environment(args),
        (Some(Handler::Nx), _) => Some(nx_options(args, program)),
        _ => None,
    };
    spelt.map_or(args.into(), Cow::Owned)
}

/// Rewrites `hatch run +py=3.12 test:pytest` as `hatch --env=test run pytest`.
fn with_environment(args: &[Word]) -> Option<Vec<Word>> {
    let run = args.iter().position(|word| word.is("run")).filter(|_| !args[0].is("env"))?;
    let is_filter =
        |word: &&Word| word.prefix().starts_with(['+', '-']) && word.prefix().contains('=');
    let mut words: Vec<_> = args[run + 1..].iter().skip_while(is_filter).cloned().collect();
    let named = words.first()?.split_once(':').map(|(environment, command)| {
        words[0] = command;
        Word::from("--env=").then(environment)
    });
    Some([&args[..run], named.as_slice(), &args[run..=run], &words].concat())
}

/// Rewrites `nx build web` as `nx run web:build`, and `-t a b` as `-t a -t b`.
fn nx_options(args: &[Word], nx: Entry) -> Vec<Word> {
    let is_operand = |word: &Word| !word.prefix().starts_with('-');
    if let [target, project, rest @ ..] = args
        && is_operand(target)
        && is_operand(project)
        && nx.subcommand(target.marked()).is_none()
    {
        return [&["run".into(), project.then(":").then(target)], rest].concat();
    }
    let (mut words, mut list) = (Vec::<Word>::new(), None);
    for word in args {
        if !is_operand(word) {
            let name = word.split_once('=').map_or(word.clone(), |(name, _)| name);
            list = is_among(name.marked(), "-t --target --targets -p --projects").then_some(name);
        } else if words.last() != list.as_ref() {
            words.extend(list.clone());
        }
        words.push(word.clone());
    }
    words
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

/// Rewrites concurrently's `npm:build` as `npm run build`.
fn package_script(word: &Word) -> Word {
    let Some((runner, script)) = word.split_once(':') else { return word.clone() };
    match runner.marked() {
        "npm" | "pnpm" | "yarn" | "bun" => runner.then(" run ").then(script),
        "node" => runner.then(" --run ").then(script),
        "deno" => runner.then(" task ").then(script),
        _ => word.clone(),
    }
}
