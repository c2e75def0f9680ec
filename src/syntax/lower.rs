//! Joins a statement's tokens and tree-sitter-bash's nesting into the typed tree.
//!
//! Tokens are moved into the tree, so each is used at most once, and a statement that leaves one
//! over is not valid. Nothing is dropped on the way: a fault is noted, and lowering goes on.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec::Drain;

use super::token::{Mark, Token, TokenKind};
use super::{Arm, ArmEnd, Branch, Command, Kind, List, Pipeline, Statement, Word};
use crate::span::Span;
use crate::stack;

/// Lowers one statement and empties `tokens`. `links` is the grammar's, or `None` if it refused.
///
/// The flag says whether the statement is valid.
pub(super) fn statement(
    tokens: &mut Vec<Token>,
    links: Option<&[Option<usize>]>,
) -> (Statement, bool) {
    let span = tokens
        .first()
        .zip(tokens.last())
        .map_or(Span::default(), |(first, last)| first.span.to(last.span));
    let mut lowering = Lowering {
        tokens: tokens.drain(..).peekable(),
        links: links.unwrap_or_default(),
        next_mark: 0,
        end: span,
        valid: true,
    };
    let mut found = Vec::new();
    if links.is_some() {
        let statement = lowering.statement();
        if lowering.tokens.peek().is_none() {
            return (statement, lowering.valid);
        }
        found.push(Command {
            span: statement.span,
            kind: Kind::Group(List { statements: vec![statement] }),
            redirects: Vec::new(),
        });
    }
    found.extend(lowering.tokens.filter_map(salvage));
    let stages = vec![Command { span, kind: Kind::Invalid(found), redirects: Vec::new() }];
    let pipelines = vec![Pipeline { span, connector: None, negated: false, timed: false, stages }];
    (Statement { span, pipelines, background: false }, false)
}

/// The part of a token that can run something, when its statement has no structure.
fn salvage(Token { span, kind }: Token) -> Option<Command> {
    let kind = match kind {
        TokenKind::Command(command) => return Some(command),
        TokenKind::Redirects(redirects) => return Some(Command { redirects, ..nothing(span) }),
        TokenKind::Mark(Mark::For { name, words, select }) => {
            Kind::For { name, words, body: List::default(), select }
        }
        TokenKind::Mark(Mark::ArithmeticFor(header)) => Kind::Arithmetic(header),
        TokenKind::Mark(Mark::Case(subject)) => Kind::Test(vec![*subject]),
        TokenKind::Mark(Mark::Patterns(words)) => Kind::Test(words),
        _ => return None,
    };
    Some(Command { span, kind, redirects: Vec::new() })
}

/// The empty command, as after a lone `time`.
pub(super) fn nothing(span: Span) -> Command {
    Command {
        span,
        kind: Kind::Simple { assignments: Vec::new(), words: Vec::new() },
        redirects: Vec::new(),
    }
}

struct Lowering<'a> {
    tokens: Peekable<Drain<'a, Token>>,
    links: &'a [Option<usize>],
    next_mark: usize,
    /// The span of the last token taken.
    end: Span,
    valid: bool,
}

/// A mark of a compound command, and the statements between it and the next.
type Section = (Mark, List);

impl Lowering<'_> {
    fn take_if(&mut self, wanted: impl FnOnce(&TokenKind) -> bool) -> Option<TokenKind> {
        let token = self.tokens.next_if(|token| wanted(&token.kind))?;
        self.end = token.span;
        Some(token.kind)
    }

    fn start(&mut self) -> Span {
        self.tokens.peek().map_or(self.end, |token| token.span)
    }

    /// A list of `first`, with room for a few more if it `goes_on`.
    fn start_list<T>(&mut self, first: T, goes_on: fn(&TokenKind) -> bool) -> Vec<T> {
        let goes_on = self.tokens.peek().is_some_and(|next| goes_on(&next.kind));
        let mut list = Vec::with_capacity(if goes_on { 4 } else { 1 });
        list.push(first);
        list
    }

    fn statement(&mut self) -> Statement {
        let first = self.pipeline();
        let mut pipelines = self.start_list(first, |next| matches!(next, TokenKind::Connector(_)));
        while let Some(TokenKind::Connector(connector)) =
            self.take_if(|kind| matches!(kind, TokenKind::Connector(_)))
        {
            pipelines.push(Pipeline { connector: Some(connector), ..self.pipeline() });
        }
        let span = pipelines[0].span.to(self.end);
        let terminator =
            self.take_if(|kind| matches!(kind, TokenKind::Semicolon | TokenKind::Ampersand));
        Statement { span, pipelines, background: matches!(terminator, Some(TokenKind::Ampersand)) }
    }

    fn pipeline(&mut self) -> Pipeline {
        let start = self.start();
        let (mut negated, mut timed) = (false, false);
        while let Some(prefix) =
            self.take_if(|kind| matches!(kind, TokenKind::Bang | TokenKind::Time))
        {
            if matches!(prefix, TokenKind::Bang) { negated = !negated } else { timed = true }
        }
        let first = self.command();
        let mut stages = self.start_list(first, |next| matches!(next, TokenKind::Pipe));
        while self.take_if(|kind| matches!(kind, TokenKind::Pipe)).is_some() {
            stages.push(self.command());
        }
        Pipeline { span: start.to(self.end), connector: None, negated, timed, stages }
    }

    fn command(&mut self) -> Command {
        let start = self.start();
        let kind = match self
            .take_if(|kind| matches!(kind, TokenKind::Coproc(_) | TokenKind::Function(_)))
        {
            Some(TokenKind::Coproc(name)) => Kind::Coproc { name, body: Box::new(self.body()) },
            Some(TokenKind::Function(name)) => {
                let body = self.body();
                self.valid &= !matches!(body.kind, Kind::Simple { .. });
                Kind::Function { name, body: Arc::new(body) }
            }
            _ => return self.body(),
        };
        Command { span: start.to(self.end), kind, redirects: Vec::new() }
    }

    /// A simple or compound command, with its redirections.
    fn body(&mut self) -> Command {
        let start = self.start();
        let opens = self.links.get(self.next_mark).is_some_and(Option::is_some);
        let mut command = match self.take_if(|kind| {
            matches!(kind, TokenKind::Command(_)) || opens && matches!(kind, TokenKind::Mark(_))
        }) {
            Some(TokenKind::Command(command)) => command,
            Some(TokenKind::Mark(opener)) => Command {
                kind: stack::with_room(self.next_mark, || self.compound(opener)),
                ..nothing(start)
            },
            _ => {
                self.valid = false;
                return nothing(self.end);
            }
        };
        if let Some(TokenKind::Redirects(redirects)) =
            self.take_if(|kind| matches!(kind, TokenKind::Redirects(_)))
        {
            command.redirects = redirects;
        }
        command.span = start.to(self.end);
        command
    }

    fn compound(&mut self, opener: Mark) -> Kind {
        let mut sections = Vec::new();
        let mut mark = opener;
        loop {
            let link = self.links.get(self.next_mark).copied().flatten();
            self.next_mark += 1;
            let Some(next) = link else { break };
            sections.push((mark, self.list_before(next)));
            let Some(TokenKind::Mark(following)) = self.take_if(|_| true) else { break };
            mark = following;
        }
        let may_be_empty = |mark: &Mark| !matches!(mark, Mark::Keyword(_));
        self.valid &=
            sections.iter().all(|(mark, list)| may_be_empty(mark) || !list.statements.is_empty());
        assemble(sections)
    }

    /// The statements before the mark numbered `end`.
    fn list_before(&mut self, end: usize) -> List {
        let mut statements = Vec::new();
        while let Some(token) = self.tokens.peek() {
            if matches!(token.kind, TokenKind::Mark(_)) && self.next_mark >= end {
                break;
            }
            let left = self.tokens.len();
            statements.push(self.statement());
            if self.tokens.len() == left {
                self.next_mark +=
                    usize::from(matches!(self.take_if(|_| true), Some(TokenKind::Mark(_))));
            }
        }
        List { statements }
    }
}

/// The typed form of a compound command whose order of marks the grammar has accepted.
fn assemble(sections: Vec<Section>) -> Kind {
    let mut sections = sections.into_iter();
    let Some((opener, first)) = sections.next() else { return Kind::Invalid(Vec::new()) };
    let mut body = || sections.next().map(|(_, list)| list).unwrap_or_default();
    match opener {
        Mark::Keyword("(") => Kind::Subshell(first),
        Mark::Keyword("while") => Kind::While(Branch { condition: first, body: body() }),
        Mark::Keyword("until") => Kind::Until(Branch { condition: first, body: body() }),
        Mark::Keyword("if") => {
            let mut branches = vec![Branch { condition: first, body: body() }];
            let mut otherwise = None;
            while let Some((_, list)) = sections.next() {
                match sections.next() {
                    Some((_, body)) => branches.push(Branch { condition: list, body }),
                    None => otherwise = Some(list),
                }
            }
            Kind::If { branches, otherwise }
        }
        Mark::For { name, words, select } => Kind::For { name, words, body: body(), select },
        Mark::ArithmeticFor(header) => Kind::ArithmeticFor { header, body: body() },
        Mark::Case(subject) => case(subject, sections),
        Mark::Keyword(_) | Mark::Patterns(_) | Mark::ArmEnd(_) | Mark::Misplaced => {
            Kind::Group(first)
        }
    }
}

fn case(subject: Box<Word>, sections: impl Iterator<Item = Section>) -> Kind {
    let mut arms: Vec<Arm> = Vec::new();
    for (mark, body) in sections {
        match (mark, arms.last_mut()) {
            (Mark::ArmEnd(end), Some(arm)) => arm.end = end,
            (Mark::Patterns(patterns), _) => arms.push(Arm { patterns, body, end: ArmEnd::Stop }),
            _ => {}
        }
    }
    Kind::Case { subject, arms }
}
