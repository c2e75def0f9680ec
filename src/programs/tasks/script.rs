//! Turns the text of a recipe into code for a shell.

use super::plan::Plan;
use super::values::data;
use crate::names::is_among;
use crate::programs::EnvChange;
use crate::programs::command_line::single_quoted;
use crate::word::{HOLE, Hole, HoleKind, Piece, Shape, Word, WordBuilder};

/// `text` as shell code, with the variables that it needs added to `env`.
///
/// A hole in code could hold any command. So a hole that stands for data becomes a reference to a
/// variable whose value is that hole, which makes it an unknown argument and no more.
pub(super) fn code(text: &Word, plan: &Plan, env: &mut Vec<EnvChange>) -> Word {
    if text.known().is_some() {
        return text.clone();
    }
    let (mut code, mut position) = (WordBuilder::default(), Position::default());
    let mut holes = text.holes().iter();
    let mut chars = text.marked().chars().peekable();
    while let Some(c) = chars.next() {
        match if c == HOLE { holes.next() } else { None } {
            None => code.push_str(c.encode_utf8(&mut [0; 4])),
            // `$(SUDO) cp` runs `cp`.
            Some(hole) if is_unset(hole) && (position.names_program() || position.is_escaped) => {
                continue;
            }
            Some(hole) if plan.may_be_code(hole) || hole.shape() < Shape::Text => {
                code.push(&plan.plain_hole(hole));
            }
            Some(hole) => {
                let name = format!("CMDSCAN_{}", env.len());
                // As part of a longer word, such as `$(BIN)/lint`, a value is taken not to split.
                let is_text = |c: char| c.is_alphanumeric() || "/._-=@:".contains(c);
                let is_part =
                    is_text(position.previous) || chars.peek().is_some_and(|&c| is_text(c));
                code.push_str(&match position.open.last() {
                    Some('\'') => format!("'\"${{{name}}}\"'"),
                    Some('"') => format!("${{{name}}}"),
                    _ if is_part => format!("\"${{{name}}}\""),
                    _ => format!("${{{name}}}"),
                });
                env.push(EnvChange::Set(name.into(), plan.plain_hole(hole)));
            }
        }
        position.pass(c);
    }
    code.finish()
}

pub(super) fn is_unset(hole: &Hole) -> bool {
    hole.kind() == HoleKind::Unset
}

/// The first choice in `text` that may change which programs run.
pub(super) fn choice_of_program(text: &Word, plan: &Plan) -> Option<Hole> {
    let mut position = Position::default();
    for piece in text.pieces() {
        match piece {
            Piece::Text(known) => known.chars().for_each(|c| position.pass(c)),
            Piece::Hole(hole) if is_unset(hole) => {}
            Piece::Hole(hole) => {
                let decides = position.names_program() || plan.may_be_code(hole);
                if decides && plan.alternatives(hole).is_some() {
                    return Some(hole.clone());
                }
                position.pass(HOLE);
            }
        }
    }
    None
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
pub(super) fn with_arguments(command: impl Into<Word>, args: &[Word]) -> Word {
    let (command, mut text) = (command.into(), WordBuilder::default());
    text.push(&command.slice(..command.marked().trim_end().len()));
    for arg in args {
        text.push_str(if arg.is("") { " ''" } else { " " });
        for piece in arg.pieces() {
            text.push(&match piece {
                Piece::Text(known) => single_quoted(&known.into()),
                Piece::Hole(hole) => match hole.shape() {
                    Shape::Words => data(hole.source()),
                    Shape::Text => Word::from("\"").then(data(hole.source())).then("\""),
                    _ => hole.clone().into(),
                },
            });
        }
    }
    text.finish()
}
