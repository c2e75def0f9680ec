//! The commands of editors and database clients that start a shell or name a file: `:!date`,
//! `.shell date`, `\i file`.

use super::files::Files;
use super::processes::Processes;
use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::names::is_among;
use crate::programs::command_line::split_known_text;
use crate::programs::{Code, Shell};
use crate::word::Word;

pub(super) struct Client {
    /// The shell command in a line, if it has one.
    escape: fn(&str) -> Option<&str>,
    /// Text that starts a process in a way that is not followed, in lower case. Commas separate it.
    markers: &'static str,
    /// The commands whose first argument is a file that they read, and those that write it.
    files: [&'static str; 2],
}

pub(super) const VIM: Client = Client {
    escape: vim,
    markers: "system(,systemlist(,job_start(,jobstart(,termopen(,os.execute(,io.popen(",
    files: ["", ""],
};

pub(super) const SQLITE: Client =
    Client { escape: sqlite, markers: "", files: [".read .import", ".output .once .save"] };

pub(super) const PSQL: Client = Client {
    escape: psql,
    markers: " to program ', from program '",
    files: [r"\i \ir \include \include_relative", r"\o \out \w \write"],
};

pub(super) const MYSQL: Client =
    Client { escape: mysql, markers: "", files: [r"source \.", r"tee \T"] };

impl Client {
    pub fn processes(&self, code: &Word) -> Processes {
        let command = |line: Word| {
            let text = (self.escape)(line.marked().trim_start())?;
            let start = line.marked().rfind(text)?;
            Some(Code::Text(line.slice(start..start + text.len()), Shell::default()))
        };
        let lower = code.marked().to_ascii_lowercase();
        Processes {
            commands: code.split('\n').into_iter().filter_map(command).collect(),
            has_hidden: self.markers.split_terminator(',').any(|marker| lower.contains(marker)),
            may_move: false,
        }
    }

    pub fn files(&self, code: &Word, call: &Call) -> Files {
        let effect = |line: Word| {
            let (command, rest) = line.split_once(' ')?;
            let has = |commands: &str| is_among(command.marked(), commands);
            let access = [Access::Read, Access::Write][self.files.into_iter().position(has)?];
            let words = split_known_text(&rest.replace(";", &" ".into()));
            let path = words.iter().find(|word| !word.prefix().starts_with('-'))?;
            (!path.prefix().starts_with('|')).then(|| Effect::new(access, call.path(path)))
        };
        Files {
            effects: code.split('\n').into_iter().filter_map(effect).collect(),
            ..Files::default()
        }
    }
}

/// A `!` after a command's name only forces it, as in `wq!`, except after `r`.
fn vim(line: &str) -> Option<&str> {
    let is_escape = |&(at, _): &(usize, &str)| {
        let name = line[..at].rsplit(|c: char| !c.is_ascii_alphabetic()).next();
        matches!(name, Some("" | "r" | "read")) && !line[..at].ends_with('/')
    };
    let escape = line.match_indices('!').find(is_escape).map(|(at, _)| &line[at + 1..]);
    escape.or_else(|| argument_of("term terminal", line.trim_start_matches([':', '+'])))
}

/// Dot commands may be cut short, and those that take a file also take `|command`.
fn sqlite(line: &str) -> Option<&str> {
    let (name, rest) = line.strip_prefix('.')?.split_once(' ')?;
    let is = |names: &str| names.split(' ').any(|full| full.starts_with(name));
    match rest.split_once('|') {
        _ if name.len() > 1 && is("shell system") => Some(rest),
        Some((before, command)) if is("once output import read") => {
            let quote = before.chars().next_back().filter(|c| matches!(c, '\'' | '"'));
            quote.map_or(Some(command), |quote| command.split(quote).next())
        }
        _ => None,
    }
}

fn mysql(line: &str) -> Option<&str> {
    let escape = line.split_once(r"\!").map(|(_, command)| command);
    // At the start of a line, the command takes all of it. After a statement, it ends at a `;`.
    let mut statements = [line].into_iter().chain(line.split(';'));
    escape.or_else(|| statements.find_map(|text| argument_of(r"system pager \p", text)))
}

/// `\! command`, a pipe as in `\o | command`, or backticks among the arguments of a backslash command.
fn psql(line: &str) -> Option<&str> {
    let escape = line.match_indices('\\').find_map(|(at, _)| {
        let rest = line[at + 1..].trim_start_matches(char::is_alphabetic);
        let takes_pipe = is_among(&line[at + 1..line.len() - rest.len()], "o out g gx w write");
        if takes_pipe {
            rest.trim_start().strip_prefix('|')
        } else {
            line[at + 1..].strip_prefix('!')
        }
    });
    escape.or_else(|| line.strip_prefix('\\')?.split('`').nth(1))
}

/// The rest of `line`, if its first word is one of the `commands` in any case.
fn argument_of<'l>(commands: &str, line: &'l str) -> Option<&'l str> {
    let (name, rest) = line.trim_start().split_once(' ')?;
    is_among(&name.to_ascii_lowercase(), commands).then_some(rest)
}
