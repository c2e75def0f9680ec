//! Operators and separators, and where one statement ends.

use smallvec::SmallVec;

use super::Scanner;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::{ArmEnd, Connector, List, Statement, grammar, lower, skeleton};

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
    fn new(closer: Closer) -> Pending {
        Pending { tokens: Vec::with_capacity(8), open: SmallVec::new(), closer }
    }

    pub fn last(&self) -> Option<&TokenKind> {
        self.tokens.last().map(|token| &token.kind)
    }
}

impl Scanner<'_> {
    /// Scans statements up to `closer`, which it leaves.
    pub(super) fn list(&mut self, closer: Closer) -> List {
        self.statements(closer, usize::MAX)
    }

    /// As [`Self::list`], for at `most` so many statements.
    pub(super) fn statements(&mut self, closer: Closer, most: usize) -> List {
        let mut pending = Pending::new(closer);
        let mut statements = Vec::new();
        loop {
            let more = self.token(&mut pending);
            if !more {
                self.fill_empty_command(&mut pending);
            }
            let ended =
                pending.open.is_empty() && pending.last().is_some_and(TokenKind::ends_statement);
            if ended || !more && !pending.tokens.is_empty() {
                statements.push(self.finish(&mut pending));
            }
            if !more || statements.len() == most {
                return List { statements };
            }
        }
    }

    /// Scans up to `closer` as [`Self::list`] does, but leaves the tokens to be parsed later.
    pub(super) fn tokens(&mut self, closer: Closer) -> Vec<Token> {
        let mut pending = Pending::new(closer);
        while self.token(&mut pending) {}
        self.fill_empty_command(&mut pending);
        if !pending.open.is_empty() {
            self.shared.depth -= pending.open.len();
            self.push(&mut pending, self.at, TokenKind::Misplaced);
        }
        pending.tokens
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
            b'&' | b'|' if !self.sees("&>") => {
                let operator = self.operator();
                self.push(pending, start, operator);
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

    /// Takes the operator that starts with `&` or `|`.
    fn operator(&mut self) -> TokenKind {
        // zsh's `&|` disowns the job.
        match ["&&", "&|", "&", "||", "|&", "|"].into_iter().find(|operator| self.eat(operator)) {
            Some("&&") => TokenKind::Connector(Connector::And),
            Some("||") => TokenKind::Connector(Connector::Or),
            Some("&|" | "&") => TokenKind::Ampersand,
            _ => TokenKind::Pipe,
        }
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
                self.push(pending, start, TokenKind::ArmEnd(end));
                self.patterns(pending);
            }
            // tree-sitter-bash takes `;;` for a separator anywhere.
            Some(_) => self.push(pending, start, TokenKind::Misplaced),
            None => {
                self.at += 1;
                self.push(pending, start, TokenKind::Semicolon);
            }
        }
    }

    /// `time` and `!` may stand before nothing.
    fn fill_empty_command(&mut self, pending: &mut Pending) {
        if matches!(pending.last(), Some(TokenKind::Bang | TokenKind::Time)) {
            let empty = lower::empty_command(self.span_from(self.at));
            self.push(pending, self.at, TokenKind::Command(empty, Vec::new()));
        }
    }

    pub(super) fn push(&mut self, pending: &mut Pending, start: usize, kind: TokenKind) {
        pending.tokens.push(Token { span: self.span_from(start), kind });
        self.spend(2);
    }

    /// Parses the pending tokens as one statement.
    #[inline(never)]
    fn finish(&mut self, pending: &mut Pending) -> Statement {
        let is_closed = pending.open.is_empty();
        self.shared.depth -= pending.open.drain(..).count();
        let skeleton = if is_closed { skeleton::write(&pending.tokens) } else { None };
        let shape = skeleton.and_then(grammar::shape);
        let (statement, is_valid) =
            lower::statement(&mut pending.tokens, shape.as_ref().and_then(|list| list.first()));
        // In backticks or a heredoc, bash does not refuse the whole text for an invalid statement.
        // No command is hidden either, since an invalid statement keeps those found in it.
        if !is_valid && !self.deferred {
            let problem = match is_closed {
                true => "this is not valid bash",
                false => "a closing `fi`, `done`, `esac`, `}` or `)` is missing",
            };
            self.error(statement.span, problem);
        }
        statement
    }
}
