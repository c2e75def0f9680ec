//! The shell escapes of editors and database clients: `:!date`, `.shell date`, `\! date`.

use crate::call::Call;
use crate::options::Spec;
use crate::programs::{Code, Shell, Surroundings};
use crate::word::Word;

/// The shell command at the end of a line, if it has one.
type Escape = fn(&str) -> Option<&str>;

/// How the program `name` escapes, and its options that take a line.
fn row(name: &str) -> Option<(Escape, &'static str)> {
    Some(match name {
        "vi" | "vim" | "nvim" | "ex" => (vim, "-c= --cmd="),
        "sqlite3" | "duckdb" => (sqlite, "-cmd="),
        "psql" => (psql, "-c,--command="),
        "mysql" | "mariadb" => {
            (|line| psql(line).or(line.strip_prefix("system ")), "-e,--execute=")
        }
        _ => return None,
    })
}

pub(super) fn is_listed(name: &str) -> bool {
    row(name).is_some()
}

/// The commands in the arguments and the input of the program `name`. `None` if it has no escapes.
pub(super) fn commands(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
) -> Option<Vec<Code>> {
    let (escape, options) = row(name)?;
    let args = Spec::new(options).parse(call.args());
    let values = args.options.iter().filter_map(|given| given.value.as_ref());
    let input = surroundings.has_input().then(|| surroundings.stdin());
    let texts = values.chain(args.operands.iter().copied()).chain(&input);
    let command = |line: Word| {
        let start = line.marked().len() - escape(line.marked().trim_start())?.len();
        Some(Code::Text(line.slice(start..), Shell::default()))
    };
    Some(texts.flat_map(|text| text.split('\n')).filter_map(command).collect())
}

/// A `!` after a command's name only forces it, as in `wq!`, except after `r`.
fn vim(line: &str) -> Option<&str> {
    let is_escape = |&(at, _): &(usize, &str)| {
        let name = line[..at].rsplit(|c: char| !c.is_ascii_alphabetic()).next();
        matches!(name, Some("" | "r" | "read")) && !line[..at].ends_with('/')
    };
    line.match_indices('!').find(is_escape).map(|(at, _)| &line[at + 1..])
}

/// Dot commands may be cut short, and those that take a file also take `|command`.
fn sqlite(line: &str) -> Option<&str> {
    let (name, rest) = line.strip_prefix('.')?.split_once(' ')?;
    let is_shell = name.len() > 1 && ["shell", "system"].iter().any(|full| full.starts_with(name));
    if is_shell { Some(rest) } else { rest.trim_start().strip_prefix('|') }
}

fn psql(line: &str) -> Option<&str> {
    line.split_once(r"\!").map(|(_, command)| command)
}
