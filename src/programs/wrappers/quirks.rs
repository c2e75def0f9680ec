//! What a few wrappers do to their words that a row cannot say.

use std::borrow::Cow;

use crate::names::is_among;
use crate::word::{Shape, Word, WordBuilder};

/// `args` with the shorthands and placeholders of the wrapper `name` written out.
pub(super) fn spell_out<'a>(name: &str, args: &'a [Word]) -> Cow<'a, [Word]> {
    let rewrite: fn(&Word) -> Word = match name {
        "concurrently" | "conc" => package_script,
        "entr" => |word| if word.is("/_") { Word::unknown("a changed file") } else { word.clone() },
        // An offset such as `-1d` is not an option.
        "faketime"
            if let Some(at) = args
                .iter()
                .take_while(|word| word.prefix().starts_with('-'))
                .position(is_offset) =>
        {
            return [&args[..at], &[args[at].slice(1..)], &args[at + 1..]].concat().into();
        }
        "hyperfine" => return hyperfine_parameters(args),
        "screen" => return screen(args),
        // BSD's `-t` takes a number of seconds.
        "script" => return without_value(args, &['t'], |value| value.parse::<u32>().is_ok()),
        "rtk" => return rtk(args),
        "hub" => return [&["git".into()], args].concat().into(),
        "pn" => return [&["pnpm".into()], args].concat().into(),
        "pnpm"
            if let [with, _version, rest @ ..] = args
                && with.is("with") =>
        {
            return [&["exec".into(), "pnpm".into()], rest].concat().into();
        }
        "pnpm"
            if let [recursive, rest @ ..] = args
                && matches!(recursive.marked(), "recursive" | "multi" | "m") =>
        {
            return [&["exec".into(), "pnpm".into(), "-r".into()], rest].concat().into();
        }
        "uv" if matches!(args, [.., before, last] if last.is("-") && !before.prefix().starts_with("python")) => {
            |word| if word.is("-") { "python3".into() } else { word.clone() }
        }
        // In `hatch run test:pytest`, `test` names an environment.
        "hatch"
            if let [run, command, rest @ ..] = args
                && let Some((_, program)) = command.split_once(':') =>
        {
            return [&[run.clone(), program], rest].concat().into();
        }
        _ => return args.into(),
    };
    args.iter().map(rewrite).collect()
}

/// The arguments of `cargo watch`, whose `-x` takes a command without its `cargo`.
pub(super) fn cargo_watch(args: &[Word]) -> Option<Vec<Word>> {
    let args = &args[usize::from(args.first()?.prefix().starts_with('+'))..];
    let own = args.iter().take_while(|word| !word.is("--")).count();
    let is_exec = |word: &Word| match word.marked().strip_prefix('-') {
        Some(letters) => letters == "-exec" || letters.trim_start_matches(['c', 'q', 'N']) == "x",
        None => false,
    };
    let spelt = args.windows(2).enumerate().map(|(at, pair)| {
        let joined = ["--exec=", "-x=", "-x"].iter().find_map(|name| pair[1].strip_prefix(name));
        match joined.filter(|command| !command.is("")) {
            _ if at < own && is_exec(&pair[0]) => Word::from("cargo ").then(&pair[1]),
            Some(command) if at < own => Word::from("--exec=cargo ").then(command),
            _ => pair[1].clone(),
        }
    });
    args.first()?.is("watch").then(|| spelt.collect())
}

/// `args` without the optional value of a leading option that ends in one of `letters`.
fn without_value<'a>(
    args: &'a [Word],
    letters: &[char],
    is_value: fn(&str) -> bool,
) -> Cow<'a, [Word]> {
    let at = args.iter().take_while(|word| word.prefix().starts_with('-')).count();
    let has_letter = |option: &str| !option.starts_with("--") && option.ends_with(letters);
    match args.split_at(at) {
        (options @ [.., last], [value, rest @ ..])
            if has_letter(last.marked()) && is_value(value.marked()) =>
        {
            [options, rest].concat().into()
        }
        _ => args.into(),
    }
}

/// `-r` and `-x` may be followed by a session, and `stuff` has escapes for Enter.
fn screen(args: &[Word]) -> Cow<'_, [Word]> {
    let args = without_value(args, &['r', 'x'], |_| true);
    let hides = |command: &Word| {
        matches!(
            command.marked(),
            "eval" | "at" | "source" | "paste" | "process" | "bind" | "backtick"
        )
    };
    if args.windows(2).any(|pair| pair[0].is("-X") && hides(&pair[1])) {
        return vec![Word::unknown("a command in screen's own language")].into();
    }
    if !args.iter().any(|word| word.is("stuff")) {
        return args;
    }
    let enters = [r"\n", r"\r", r"\015", r"\012", "^M"];
    let press = |word: Word, enter: &&str| word.replace(enter, &"\n".into());
    args.iter().map(|word| enters.iter().fold(word.clone(), press)).collect()
}

/// rtk has its own names for reading a file, and gives npm any word but these as a script to run.
fn rtk(args: &[Word]) -> Cow<'_, [Word]> {
    const NPM: &str = "access adduser audit bin bugs cache ci completion config dedupe deprecate diff \
        dist-tag docs doctor edit exec explain explore fund get help i info init create install link \
        list ll login logout ls org outdated owner pack ping pkg prefix profile prune publish query \
        rebuild remove restart rm root run run-script search set show start stop t team test token \
        uninstall unpublish up update version view whoami why x";
    let is_script = |name: &str| !name.starts_with('-') && !is_among(name, NPM);
    match args {
        [verb, rest @ ..] if matches!(verb.marked(), "read" | "json" | "smart" | "log") => {
            [&["cat".into()], rest].concat().into()
        }
        [npm, name, ..] if npm.is("npm") && name.known().is_some_and(is_script) => {
            [&[npm.clone(), "run".into()], &args[1..]].concat().into()
        }
        _ => args.into(),
    }
}

fn is_offset(word: &Word) -> bool {
    matches!(word.marked().as_bytes(), [b'-', b'0'..=b'9', ..])
}

/// `npm:build` is `npm run build`, and `npm:lint:*` runs any number of scripts.
fn package_script(word: &Word) -> Word {
    match word.split_once(':') {
        Some((runner, script)) if matches!(runner.marked(), "npm" | "yarn" | "pnpm" | "bun") => {
            runner.then(" run ").then(script.replace("*", &Word::unknown(word.prefix())))
        }
        _ => word.clone(),
    }
}

/// `-L NAME a,b` and `-P NAME 1 9` give values to `{NAME}`.
fn hyperfine_parameters(args: &[Word]) -> Cow<'_, [Word]> {
    let is_name = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    let has = |short, long| {
        args.iter().any(|word| word.prefix().starts_with(short) || word.prefix().starts_with(long))
    };
    let shape = match (has("-L", "--parameter-list"), has("-P", "--parameter-scan")) {
        (true, _) => Shape::Text,
        (_, true) => Shape::Number,
        _ => return args.into(),
    };
    let fill = |word: &Word| {
        let mut filled = WordBuilder::default();
        for (index, piece) in word.split('{').iter().enumerate() {
            match piece.split_once('}').filter(|(name, _)| index > 0 && is_name(name.marked())) {
                Some((name, after)) => filled.push(&Word::hole(name.marked(), shape).then(after)),
                None => filled.push(&Word::from(if index > 0 { "{" } else { "" }).then(piece)),
            }
        }
        filled.finish()
    };
    args.iter().map(fill).collect()
}
