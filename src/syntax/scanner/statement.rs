//! Operators and separators, and where one statement ends.

use smallvec::SmallVec;

use super::Scanner;
use crate::syntax::skeleton::Skeleton;
use crate::syntax::token::{Mark, Token, TokenKind};
use crate::syntax::{ArmEnd, Connector, List, Statement, lower};

/// What ends a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Closer {
    EndOfText,
    Parenthesis,
    Brace,
}

/// A compound command that is not yet closed. It decides what `)`, `}` and `;;` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opener {
    Parenthesis,
    Brace,
    If,
    Loop,
    /// The body of `for x; { ...; }`.
    LoopBrace,
    Case,
}

/// The statement being scanned.
#[derive(Debug)]
pub(super) struct Pending {
    pub tokens: Vec<Token>,
    pub open: SmallVec<[Opener; 16]>,
    pub closer: Closer,
}

impl Pending {
    pub fn last(&self) -> Option<&TokenKind> {
        self.tokens.last().map(|token| &token.kind)
    }
}

impl Scanner<'_> {
    /// Scans statements up to `closer`, which it leaves.
    pub(super) fn list(&mut self, closer: Closer) -> List {
        let mut pending = Pending { tokens: Vec::with_capacity(8), open: SmallVec::new(), closer };
        let mut statements = Vec::new();
        loop {
            let more = self.token(&mut pending);
            if !more {
                self.fill_empty_command(&mut pending);
            }
            let ended = pending.open.is_empty()
                && matches!(pending.last(), Some(TokenKind::Semicolon | TokenKind::Ampersand));
            if ended || !more && !pending.tokens.is_empty() {
                self.finish(&mut pending, &mut statements);
            }
            if !more {
                return List { statements };
            }
        }
    }

    /// Scans what comes next. `false` means that the list ends here.
    fn token(&mut self, pending: &mut Pending) -> bool {
        let Some(byte) = self.skip_blanks() else { return false };
        let start = self.at;
        match byte {
            b'\n' => {
                self.fill_empty_command(pending);
                if pending.last().is_some_and(TokenKind::ends_command) {
                    self.push(pending, start, TokenKind::Semicolon);
                }
                self.newline();
            }
            b';' => self.semicolon(pending),
            b'&' if !self.sees("&>") => {
                // zsh's `&|` disowns the job.
                let is_and =
                    self.eat_one_of(&[("&&", true), ("&|", false), ("&", false)]) == Some(true);
                self.push(
                    pending,
                    start,
                    if is_and {
                        TokenKind::Connector(Connector::And)
                    } else {
                        TokenKind::Ampersand
                    },
                );
            }
            b'|' => {
                let is_or =
                    self.eat_one_of(&[("||", true), ("|&", false), ("|", false)]) == Some(true);
                self.push(
                    pending,
                    start,
                    if is_or { TokenKind::Connector(Connector::Or) } else { TokenKind::Pipe },
                );
            }
            b'(' => self.parenthesis(pending),
            b')' if pending.closer == Closer::Parenthesis
                && !pending.open.contains(&Opener::Parenthesis) =>
            {
                return false;
            }
            b')' => {
                self.at += 1;
                self.close_compound(pending, start, ")", Opener::Parenthesis);
            }
            b'}' if pending.closer == Closer::Brace && pending.open.is_empty() => return false,
            _ => self.command(pending),
        }
        true
    }

    fn semicolon(&mut self, pending: &mut Pending) {
        let start = self.at;
        self.fill_empty_command(pending);
        match self.eat_one_of(&[
            (";;&", ArmEnd::KeepTesting),
            (";;", ArmEnd::Stop),
            (";&", ArmEnd::FallThrough),
        ]) {
            Some(end) if pending.open.last() == Some(&Opener::Case) => {
                self.push(pending, start, TokenKind::Mark(Mark::ArmEnd(end)));
                self.patterns(pending);
            }
            // tree-sitter-bash takes `;;` for a separator anywhere.
            Some(_) => self.push(pending, start, TokenKind::Mark(Mark::Misplaced)),
            None => {
                self.at += 1;
                self.push(pending, start, TokenKind::Semicolon);
            }
        }
    }

    /// `time` and `!` may stand before nothing.
    fn fill_empty_command(&mut self, pending: &mut Pending) {
        if matches!(pending.last(), Some(TokenKind::Bang | TokenKind::Time)) {
            self.push(
                pending,
                self.at,
                TokenKind::Command(lower::nothing(self.span_from(self.at))),
            );
        }
    }

    pub(super) fn push(&mut self, pending: &mut Pending, start: usize, kind: TokenKind) {
        pending.tokens.push(Token { span: self.span_from(start), kind });
        self.spend(2);
    }

    /// Turns the pending tokens into a statement.
    #[inline(never)]
    fn finish(&mut self, pending: &mut Pending, statements: &mut Vec<Statement>) {
        let is_closed = pending.open.is_empty();
        self.shared.depth -= pending.open.drain(..).count();
        let is_flat = !pending.tokens.iter().any(|token| matches!(token.kind, TokenKind::Mark(_)));
        let nesting = (is_closed && !is_flat).then(|| {
            self.shared.grammar.links(Skeleton::new(&pending.tokens), &mut self.shared.steps)
        });
        let links =
            if is_flat { Some(&[][..]) } else { nesting.as_ref().and_then(Option::as_deref) };
        let (statement, is_valid) = lower::statement(&mut pending.tokens, links);
        self.spend(0);
        // Every command of the statement is in the tree, and bash's own check passes over deferred code.
        if !is_valid && !self.deferred {
            self.error(
                statement.span,
                if is_closed {
                    "this is not valid bash"
                } else {
                    "a compound command is never closed"
                },
            );
        }
        statements.push(statement);
    }
}
