//! What a few wrappers do to their words that a row cannot say.

use std::borrow::Cow;

use crate::programs::{Code, Launch, Route, Shell, Via};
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
        "screen" if args.iter().any(|word| word.is("stuff")) => |word| {
            let enters = [r"\n", r"\r", r"\015", r"\012", "^M"];
            enters.iter().fold(word.clone(), |word, enter| word.replace(enter, &"\n".into()))
        },
        "rtk" if args.first().is_some_and(|word| word.is("read")) => {
            return [&["cat".into()], &args[1..]].concat().into();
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

/// The commands in one call of tmux. `;` separates them, and their names may be cut short.
pub(super) fn tmux_commands(args: &[Word]) -> impl Iterator<Item = Vec<Word>> {
    const NAMES: &str = "new-session new-window split-window send-keys run-shell if-shell pipe-pane \
        respawn-pane respawn-window display-popup";
    let ends = |word: &Word| word.marked().ends_with(';') && !word.marked().ends_with(r"\;");
    args.split_inclusive(ends).map(move |command| {
        let mut words = command.to_vec();
        if let Some(last) = words.pop_if(|last| ends(last)).filter(|last| !last.is(";")) {
            words.push(last.slice(..last.marked().len() - 1));
        }
        let takes_value = |word: &Word| {
            word.prefix().starts_with('-') && word.marked().ends_with(['c', 'f', 'L', 'S', 'T'])
        };
        let is_name = |at: &usize| {
            !words[*at].prefix().starts_with('-') && !words[..*at].last().is_some_and(takes_value)
        };
        if let Some(at) = (0..words.len()).find(is_name)
            && let Some(short) = words[at].known().filter(|short| short.len() > 1)
            && let Some(name) = NAMES.split(' ').find(|name| name.starts_with(short))
        {
            words[at] = name.into();
        }
        words
    })
}

/// The commands in settings such as `-o ProxyCommand=…`.
pub(super) fn ssh_settings(args: &[Word]) -> impl Iterator<Item = Launch> {
    (0..args.len()).filter_map(|at| {
        let attached = args[at].strip_prefix("-o")?;
        let setting = if attached.is("") { args.get(at + 1)? } else { &attached };
        let (key, _) = setting.prefix().split_once(['=', ' '])?;
        let text = setting.slice(key.len() + 1..);
        let via = Via::new(Route::Wrapper, format!("ssh -o {key}"));
        key.to_ascii_lowercase().ends_with("command").then(|| Launch {
            elsewhere: key.eq_ignore_ascii_case("RemoteCommand"),
            ..Launch::new(Code::Text(text, Shell::default()), via)
        })
    })
}
