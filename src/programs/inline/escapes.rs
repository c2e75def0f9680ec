//! The commands of editors and database clients that start a shell or name a file: `:!date`,
//! `.shell date`, `\i file`.

use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::names::is_among;
use crate::options::Spec;
use crate::programs::command_line::split_known_text;
use crate::programs::{Code, Shell, Surroundings};
use crate::registry::{self, Handler, Role};
use crate::word::Word;

pub(super) struct Client {
    options: Spec<'static>,
    /// The shell command at the end of a line, if it has one.
    escape: fn(&str) -> Option<&str>,
    /// The commands whose first argument is a file that they read, and those that write it.
    files: [&'static str; 2],
}

impl Client {
    pub fn of(name: &str) -> Option<Client> {
        let entry = registry::find(name)?;
        let (escape, files): (fn(&str) -> Option<&str>, _) = match entry.handler()? {
            Handler::Vim => (vim, ["", ""]),
            Handler::Sqlite => (sqlite, [".read .import", ".output .once .save"]),
            Handler::Psql => (psql, [r"\i \ir \include \include_relative", r"\o \out \w \write"]),
            Handler::Mysql => (mysql, [r"source \.", r"tee \T"]),
            _ => return None,
        };
        Some(Client { options: entry.spec(), escape, files })
    }

    fn lines(&self, call: &Call, input: Option<&Word>) -> Vec<Word> {
        let args = self.options.parse(call.args());
        let values = args.with_role(Role::Inline).filter_map(|given| given.value.as_ref());
        let texts = values.chain(args.operands.iter().copied()).chain(input);
        texts.flat_map(|text| text.split('\n')).collect()
    }
}

/// The commands in the arguments and the input of the program `name`. `None` if it has no escapes.
pub(super) fn commands(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
) -> Option<Vec<Code>> {
    let client = Client::of(name)?;
    let input = surroundings.has_input().then(|| surroundings.stdin());
    let command = |line: Word| {
        let start = line.marked().len() - (client.escape)(line.marked().trim_start())?.len();
        Some(Code::Text(line.slice(start..), Shell::default()))
    };
    Some(client.lines(call, input.as_ref()).into_iter().filter_map(command).collect())
}

/// The files that the commands given to the program `name` read or write.
pub(super) fn effects(name: &str, call: &Call) -> Vec<Effect> {
    let Some(client) = Client::of(name) else { return Vec::new() };
    let effect = |line: Word| {
        let (command, rest) = line.split_once(' ')?;
        let has = |commands: &str| is_among(command.marked(), commands);
        let access = [Access::Read, Access::Write][client.files.into_iter().position(has)?];
        let words = split_known_text(&rest.replace(";", &" ".into()));
        let path = words.iter().find(|word| !word.prefix().starts_with('-'))?;
        (!path.prefix().starts_with('|')).then(|| Effect::new(access, call.path(path)))
    };
    client.lines(call, call.input.as_ref()).into_iter().filter_map(effect).collect()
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

fn mysql(line: &str) -> Option<&str> {
    psql(line).or(line.strip_prefix("system "))
}

fn psql(line: &str) -> Option<&str> {
    let piped = || {
        ["\\o", "\\g", "\\w"]
            .iter()
            .find_map(|name| line.split_once(name)?.1.trim_start().strip_prefix('|'))
    };
    line.split_once(r"\!").map(|(_, command)| command).or_else(piped)
}
