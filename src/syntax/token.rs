//! What the scanner hands to the skeleton and to lowering.

use smol_str::SmolStr;

use super::{ArmEnd, Command, Connector, Redirect, Word};
use crate::span::Span;

#[derive(Debug)]
pub(super) struct Token {
    pub span: Span,
    pub kind: TokenKind,
}

#[derive(Debug)]
pub(super) enum TokenKind {
    /// A simple command, `[[ ]]` or `(( ))`.
    Command(Command),
    Connector(Connector),
    Pipe,
    /// `;`, or a newline that ends a statement.
    Semicolon,
    Ampersand,
    Bang,
    Time,
    Coproc(Option<SmolStr>),
    /// `name()` or `function name`.
    Function(SmolStr),
    /// The redirections after a compound command.
    Redirects(Vec<Redirect>),
    /// A token that opens, divides or closes a compound command.
    Mark(Mark),
}

#[derive(Debug)]
pub(super) enum Mark {
    /// A reserved word or a parenthesis, as the skeleton spells it.
    Keyword(&'static str),
    /// From `for` or `select` up to `do`.
    For {
        name: Box<Word>,
        words: Option<Vec<Word>>,
        select: bool,
    },
    ArithmeticFor(Box<Word>),
    /// From `case` to `in`.
    Case(Box<Word>),
    Patterns(Vec<Word>),
    ArmEnd(ArmEnd),
    /// A token that cannot stand here.
    Misplaced,
}

impl TokenKind {
    /// Whether a separator or an operator may follow.
    pub fn ends_command(&self) -> bool {
        matches!(
            self,
            TokenKind::Command(_)
                | TokenKind::Redirects(_)
                | TokenKind::Mark(Mark::Keyword(")" | "}" | "fi" | "done" | "esac"))
        )
    }
}
