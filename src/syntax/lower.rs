//! Builds the typed tree of a statement: tree-sitter-bash's shape, filled with the scanner's tokens.
//!
//! The shape says what comes next, and the tokens are taken in order to fill it. Each token is
//! moved into the tree, so no command can be lost silently: if the two disagree, or the grammar
//! refused the skeleton, the statement is [`Kind::Invalid`] and holds every command found in it.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec::Drain;

use super::grammar::{CommandShape, Construct, ListShape, PipelineShape, StatementShape};
use super::token::{Token, TokenKind};
use super::{Arm, ArmEnd, Branch, Command, Kind, List, Part, Pipeline, Statement, Word};
use crate::span::Span;
use crate::stack;

/// Lowers one statement and empties `tokens`. The flag says whether the statement is valid.
pub(super) fn statement(
    tokens: &mut Vec<Token>,
    shape: Option<&StatementShape>,
) -> (Statement, bool) {
    let mut lowering = Lowering::new(tokens, 0);
    let statement = shape.map(|shape| lowering.statement(shape));
    match statement {
        Some(statement) if lowering.is_complete() => (statement, true),
        partial => (lowering.invalid(partial.into_iter().collect()), false),
    }
}

/// The empty command, as after a lone `time`.
pub(super) fn empty_command(span: Span) -> Command {
    command(span, Kind::Simple { assignments: Vec::new(), words: Vec::new() })
}

fn command(span: Span, kind: Kind) -> Command {
    Command { span, kind, redirects: Vec::new() }
}

struct Lowering<'a> {
    tokens: Peekable<Drain<'a, Token>>,
    /// The span of all the tokens.
    whole: Span,
    /// The span of the last token taken.
    last: Span,
    depth: usize,
    /// Every token that the shape called for was there.
    agrees: bool,
}

/// Takes the next token if it matches a pattern, and gives a value made from it.
macro_rules! take {
    ($lowering:expr, $pattern:pat => $value:expr) => {{
        #[allow(unused_variables, reason = "the pattern is tested before it binds")]
        match $lowering.take_if(|kind| matches!(kind, $pattern)) {
            Some($pattern) => Some($value),
            _ => None,
        }
    }};
}

impl Lowering<'_> {
    fn new(tokens: &mut Vec<Token>, depth: usize) -> Lowering<'_> {
        let ends = tokens.first().zip(tokens.last());
        let whole = ends.map_or(Span::default(), |(first, last)| first.span.to(last.span));
        Lowering { tokens: tokens.drain(..).peekable(), whole, last: whole, depth, agrees: true }
    }

    fn is_complete(&self) -> bool {
        self.agrees && self.tokens.len() == 0
    }

    fn take_if(&mut self, wanted: impl FnOnce(&TokenKind) -> bool) -> Option<TokenKind> {
        let token = self.tokens.next_if(|token| wanted(&token.kind))?;
        self.last = token.span;
        Some(token.kind)
    }

    /// Notes a disagreement if the shape called for a token that was not `taken`.
    fn require<T>(&mut self, taken: Option<T>) -> Option<T> {
        self.agrees &= taken.is_some();
        taken
    }

    fn keyword(&mut self) -> Option<&'static str> {
        let keyword = take!(self, TokenKind::Keyword(keyword) => keyword);
        self.require(keyword)
    }

    fn next_span(&mut self) -> Span {
        self.tokens.peek().map_or(self.last, |token| token.span)
    }

    fn list(&mut self, shape: &ListShape) -> List {
        self.depth += 1;
        let statements = stack::with_room(self.depth, || {
            shape.iter().map(|statement| self.statement(statement)).collect()
        });
        self.depth -= 1;
        List { statements }
    }

    fn statement(&mut self, shape: &StatementShape) -> Statement {
        let start = self.next_span();
        let pipelines = shape.iter().enumerate().map(|(index, pipeline)| {
            let connector = take!(self, TokenKind::Connector(connector) => connector);
            self.agrees &= connector.is_some() == (index > 0);
            Pipeline { connector, ..self.pipeline(pipeline) }
        });
        let pipelines = pipelines.collect();
        let span = start.to(self.last);
        let terminator = self.take_if(TokenKind::ends_statement);
        Statement { span, pipelines, background: matches!(terminator, Some(TokenKind::Ampersand)) }
    }

    fn pipeline(&mut self, shape: &PipelineShape) -> Pipeline {
        let start = self.next_span();
        let (mut negated, mut timed) = (false, false);
        while let Some(prefix) =
            self.take_if(|kind| matches!(kind, TokenKind::Bang | TokenKind::Time))
        {
            if matches!(prefix, TokenKind::Bang) { negated = !negated } else { timed = true }
        }
        let stages = shape.iter().enumerate().map(|(index, stage)| {
            self.agrees &= take!(self, TokenKind::Pipe => ()).is_some() == (index > 0);
            self.stage(stage)
        });
        let stages = stages.collect();
        Pipeline { span: start.to(self.last), connector: None, negated, timed, stages }
    }

    /// A command, with any `coproc` or `name()` before it.
    fn stage(&mut self, shape: &CommandShape) -> Command {
        let start = self.next_span();
        let kind = if let Some(name) = take!(self, TokenKind::Coproc(name) => name) {
            Kind::Coproc { name, body: Box::new(self.command(shape)) }
        } else if let Some(name) = take!(self, TokenKind::Function(name) => name) {
            Kind::Function { name, body: Arc::new(self.command(shape)) }
        } else {
            return self.command(shape);
        };
        command(start.to(self.last), kind)
    }

    /// A simple or compound command, with its redirections.
    fn command(&mut self, shape: &CommandShape) -> Command {
        let start = self.next_span();
        let found = match shape.construct {
            Construct::Simple => self.simple(&shape.lists),
            _ => self.compound(shape).map(|kind| command(start, kind)),
        };
        let Some(mut command) = self.require(found) else { return empty_command(self.last) };
        if shape.is_redirected {
            let redirects = take!(self, TokenKind::Redirects(redirects) => redirects);
            command.redirects = self.require(redirects).unwrap_or_default();
        }
        command.span = start.to(self.last);
        command
    }

    fn simple(&mut self, shapes: &[ListShape]) -> Option<Command> {
        let (mut command, substitutions) =
            take!(self, TokenKind::Command(command, inner) => (command, inner))?;
        self.fill_substitutions(&mut command, substitutions, shapes);
        Some(command)
    }

    /// Gives each substitution in the words of `command` its body. One without a shape is invalid.
    fn fill_substitutions(
        &mut self,
        command: &mut Command,
        substitutions: Vec<Vec<Token>>,
        shapes: &[ListShape],
    ) {
        let Kind::Simple { assignments, words } = &mut command.kind else { return };
        if substitutions.is_empty() {
            return;
        }
        let assigned = assignments
            .iter_mut()
            .flat_map(|assignment| assignment.index.iter_mut().chain([&mut assignment.value]));
        let mut bodies = Vec::new();
        assigned.chain(words).for_each(|word| substitution_bodies(word, &mut bodies));
        let mut shapes = shapes.iter();
        for (body, mut tokens) in bodies.into_iter().zip(substitutions) {
            if tokens.is_empty() {
                continue;
            }
            let mut inner = Lowering::new(&mut tokens, self.depth + 1);
            *body = shapes.next().map(|shape| inner.list(shape)).unwrap_or_default();
            if !inner.is_complete() {
                self.agrees = false;
                let partial = std::mem::take(&mut body.statements);
                body.statements = vec![stack::with_room(self.depth, || inner.invalid(partial))];
            }
        }
    }

    fn compound(&mut self, shape: &CommandShape) -> Option<Kind> {
        let mut lists = shape.lists.iter();
        let mut kind = match shape.construct {
            Construct::Subshell => Kind::Subshell(self.clause(lists.next())),
            Construct::Group => Kind::Group(self.clause(lists.next())),
            Construct::If => {
                let (pairs, otherwise) = shape.lists.as_chunks();
                let branches = pairs.iter().map(|[condition, body]| Branch {
                    condition: self.clause(Some(condition)),
                    body: self.clause(Some(body)),
                });
                let branches = branches.collect();
                Kind::If {
                    branches,
                    otherwise: otherwise.first().map(|list| self.clause(Some(list))),
                }
            }
            Construct::While => {
                let is_until = self.keyword()? == "until";
                let condition = self.list(lists.next()?);
                let branch = Branch { condition, body: self.clause(lists.next()) };
                if is_until { Kind::Until(branch) } else { Kind::While(branch) }
            }
            _ => take!(self, TokenKind::Header(header) => header)?,
        };
        match &mut kind {
            Kind::For { body, .. } | Kind::ArithmeticFor { body, .. } => {
                *body = self.clause(lists.next());
            }
            Kind::Case { arms, .. } => arms.extend(lists.map(|list| self.arm(list))),
            _ => {}
        }
        self.keyword();
        Some(kind)
    }

    /// A reserved word or `(`, and the statements after it.
    fn clause(&mut self, shape: Option<&ListShape>) -> List {
        self.keyword();
        self.require(shape).map(|shape| self.list(shape)).unwrap_or_default()
    }

    fn arm(&mut self, shape: &ListShape) -> Arm {
        let patterns = take!(self, TokenKind::Patterns(patterns) => patterns);
        let patterns = self.require(patterns).unwrap_or_default();
        let body = self.list(shape);
        let end = take!(self, TokenKind::ArmEnd(end) => end).unwrap_or(ArmEnd::Stop);
        Arm { patterns, body, end }
    }

    /// An invalid statement with what was lowered so far, and whatever can run in the other tokens.
    fn invalid(mut self, statements: Vec<Statement>) -> Statement {
        let span = self.whole;
        let mut found = Vec::new();
        if !statements.is_empty() {
            found.push(command(span, Kind::Group(List { statements })));
        }
        while let Some(Token { span, kind }) = self.tokens.next() {
            let salvaged = match kind {
                TokenKind::Command(mut command, substitutions) => {
                    self.fill_substitutions(&mut command, substitutions, &[]);
                    command
                }
                TokenKind::Redirects(redirects) => {
                    match found.pop_if(|last| last.span == span && last.redirects.is_empty()) {
                        Some(with_heredoc) => Command { redirects, ..with_heredoc },
                        None => Command { redirects, ..empty_command(span) },
                    }
                }
                TokenKind::Header(header) => command(span, header),
                TokenKind::Patterns(words) => command(span, Kind::Test(words)),
                _ => continue,
            };
            found.push(salvaged);
        }
        let stages = vec![command(span, Kind::Invalid(found))];
        let pipeline = Pipeline { span, connector: None, negated: false, timed: false, stages };
        Statement { span, pipelines: vec![pipeline], background: false }
    }
}

/// Adds the body of each substitution in `word`, in the order written.
fn substitution_bodies<'a>(word: &'a mut Word, bodies: &mut Vec<&'a mut List>) {
    for part in &mut word.parts {
        match part {
            Part::Text(_) | Part::Quoted(_) | Part::Operation(_) | Part::Block(_) => {}
            Part::Substitution(substitution) => bodies.push(&mut substitution.body),
            Part::Arithmetic(arithmetic) => substitution_bodies(&mut arithmetic.expression, bodies),
            Part::Array(words) => {
                words.iter_mut().for_each(|word| substitution_bodies(word, bodies))
            }
            Part::Parameter(parameter) => {
                let words = parameter.index.iter_mut().chain(&mut parameter.operands);
                words.for_each(|word| substitution_bodies(word, bodies));
            }
        }
    }
}
