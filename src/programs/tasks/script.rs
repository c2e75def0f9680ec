//! Turns the text of a recipe into code for a shell.

use super::marks::{Mark, Marks, is_known, is_mark, shown};
use crate::names::is_among;
use crate::programs::EnvChange;
use crate::word::{Piece, Shape, Word, WordBuilder};

/// `text` as shell code, with the variables that it needs added to `env`.
///
/// A hole in code could hold any command. So a mark that stands for data becomes a reference to a
/// variable whose value is the hole, which makes it an unknown argument and no more.
pub(super) fn code(text: &str, marks: &Marks, env: &mut Vec<EnvChange>) -> Word {
    if is_known(text) {
        return text.into();
    }
    let (mut code, mut position) = (WordBuilder::default(), Position::default());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if !is_mark(c) {
            code.push(&Word::from(&*c.encode_utf8(&mut [0; 4])));
            position.pass(c);
        } else if marks.is_absent(c) && (position.names_program() || position.is_escaped) {
            // `$(SUDO) cp` runs `cp`.
        } else if marks.may_be_code(c) || !marks.hole(c).has_open_hole() {
            code.push(&marks.hole(c));
            position.pass('x');
        } else {
            let name = format!("CMDSCAN_{:X}", u32::from(c));
            // As part of a longer word, such as `$(BIN)/lint`, a value is taken not to split.
            let is_text = |c: char| c.is_alphanumeric() || "/._-=@:".contains(c);
            let is_part = is_text(position.previous) || chars.peek().copied().is_some_and(is_text);
            code.push_str(&match position.open.last() {
                Some('\'') => format!("'\"${{{name}}}\"'"),
                Some('"') => format!("${{{name}}}"),
                _ if is_part => format!("\"${{{name}}}\""),
                _ => format!("${{{name}}}"),
            });
            env.push(EnvChange::Set(name.into(), marks.hole(c)));
            position.pass(c);
        }
    }
    code.finish()
}

/// The first choice in `text` that may change which programs run.
pub(super) fn choice_of_program(text: &str, marks: &Marks) -> Option<char> {
    let mut position = Position::default();
    text.chars().find(|&c| {
        let decides =
            marks.choices(c).is_some() && (position.names_program() || marks.may_be_code(c));
        if !marks.is_absent(c) {
            position.pass(c);
        }
        decides
    })
}

/// Just enough of the shell's lexical state to tell how a reference must be written.
#[derive(Default)]
struct Position {
    /// The quotes, brackets and comment that are open.
    open: Vec<char>,
    is_escaped: bool,
    previous: char,
    word: String,
    is_in_arguments: bool,
}

impl Position {
    fn names_program(&self) -> bool {
        !self.is_in_arguments && !self.word.contains('=')
    }

    fn pass(&mut self, c: char) {
        let previous = std::mem::replace(&mut self.previous, c);
        match (self.open.last().copied(), c) {
            _ if std::mem::take(&mut self.is_escaped) => {}
            (Some('\''), '\'') | (Some('"'), '"') => _ = self.open.pop(),
            (Some('('), ')') | (Some('`'), '`') => {
                self.open.pop();
                self.is_in_arguments = false;
                self.word = "=".into();
            }
            (Some('#'), '\n') => {
                self.open.pop();
                self.start_command();
            }
            (Some('\'' | '#'), _) => {}
            (_, '\\') => self.is_escaped = true,
            (Some('"'), _) if c != '`' && (previous, c) != ('$', '(') => {}
            (_, '\'' | '"') => self.open.push(c),
            (_, '#') if self.word.is_empty() => self.open.push(c),
            (_, '(' | '`') => {
                self.open.push(c);
                self.start_command();
            }
            (_, ';' | '&' | '|' | '\n' | ')') => self.start_command(),
            (_, ' ' | '\t') => {
                let leads = "! { if then elif else do while until time exec env sudo";
                self.is_in_arguments |=
                    self.names_program() && !self.word.is_empty() && !is_among(&self.word, leads);
                self.word.clear();
            }
            _ if self.word.len() < 64 || c == '=' && !self.word.contains(c) => self.word.push(c),
            _ => {}
        }
    }

    fn start_command(&mut self) {
        self.is_in_arguments = false;
        self.word.clear();
    }
}

/// `command` followed by `args`, each quoted as one word.
pub(super) fn with_arguments(command: &str, args: &[Word], marks: &mut Marks) -> String {
    let mut text = command.trim_end().to_owned();
    for arg in args {
        text.push_str(if arg.is("") { " ''" } else { " " });
        for piece in arg.pieces() {
            text += &match piece {
                Piece::Text(known) => single_quoted(&shown(known)),
                Piece::Hole(hole) => match hole.shape() {
                    Shape::Words => marks.data(hole.source()),
                    Shape::Text => format!("\"{}\"", marks.data(hole.source())),
                    _ => marks.add(Mark::Hole(hole.clone())),
                },
            };
        }
    }
    text
}

pub(super) fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
