//! The tokens that the scanner hands to the skeleton and to lowering.

use smol_str::SmolStr;

use super::{ArmEnd, Command, Connector, Kind, Redirect, RedirectOperator, Word};
use crate::span::Span;

#[derive(Debug)]
pub(super) struct Token {
    pub span: Span,
    pub kind: TokenKind,
}

#[derive(Debug)]
pub(super) enum TokenKind {
    /// A simple command, `[[ ]]` or `(( ))`, with the tokens of each substitution in its words.
    ///
    /// Lowering fills in the bodies of those substitutions. One that is empty, or that was parsed
    /// on its own as backticks are, has no tokens here.
    Command(Command, Vec<Vec<Token>>),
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
    /// The redirections of a compound command, or of a simple command that has a heredoc.
    Redirects(Vec<Redirect>),
    /// A reserved word or a parenthesis, as the skeleton spells it.
    Keyword(&'static str),
    /// `for x in a b` or `case x in`, as a command whose body is still empty.
    Header(Kind),
    /// The `a|b)` that opens an arm of a `case`.
    Patterns(Vec<Word>),
    ArmEnd(ArmEnd),
    /// A token that cannot stand where it does.
    Misplaced,
}

impl TokenKind {
    /// Whether a separator or an operator may follow.
    pub fn ends_command(&self) -> bool {
        matches!(
            self,
            Self::Command(..)
                | Self::Redirects(_)
                | Self::Keyword(")" | "}" | "fi" | "done" | "esac")
        )
    }

    /// Whether it is `;` or `&`.
    pub fn ends_statement(&self) -> bool {
        matches!(self, Self::Semicolon | Self::Ampersand)
    }
}

pub(super) fn has_heredoc(redirects: &[Redirect]) -> bool {
    redirects.iter().any(|redirect| redirect.operator == RedirectOperator::Heredoc)
}
