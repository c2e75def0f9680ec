//! Walking the tree without naming every kind of node.

use super::{
    Command, Kind, List, Part, Pipeline, Redirect, RedirectOperator, Statement, Substitution, Tree,
    Word,
};
use crate::span::Span;

/// Any node of a [`Tree`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Node<'a> {
    /// Pipelines joined by `&&` and `||`.
    Statement(&'a Statement),
    /// Commands joined by `|`.
    Pipeline(&'a Pipeline),
    /// A simple or compound command.
    Command(&'a Command),
    /// A redirection.
    Redirect(&'a Redirect),
    /// A word, the value of an assignment, or the body of a heredoc.
    Word(&'a Word),
    /// Commands within a word.
    Substitution(&'a Substitution),
}

impl Tree {
    /// Every node at any depth, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let mut pending: Vec<_> = self.list.nodes().rev().collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().into_iter().rev());
            Some(node)
        })
    }

    /// Every pipeline of two or more stages, at any depth.
    pub fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        self.nodes().filter_map(|node| match node {
            Node::Pipeline(pipeline) if pipeline.stages.len() > 1 => Some(pipeline),
            _ => None,
        })
    }
}

impl List {
    /// Its statements, as nodes.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.statements.iter().map(Node::Statement)
    }
}

impl<'a> Node<'a> {
    /// Where it is.
    pub fn span(self) -> Span {
        match self {
            Node::Statement(statement) => statement.span,
            Node::Pipeline(pipeline) => pipeline.span,
            Node::Command(command) => command.span,
            Node::Redirect(redirect) => redirect.span,
            Node::Word(word) => word.span,
            Node::Substitution(substitution) => substitution.span,
        }
    }

    /// A stable name for its kind: `pipeline`, `simple`, `if`, `heredoc`.
    pub fn code(self) -> &'static str {
        match self {
            Node::Statement(_) => "list",
            Node::Pipeline(_) => "pipeline",
            Node::Redirect(redirect) if redirect.operator == RedirectOperator::Heredoc => "heredoc",
            Node::Redirect(_) => "redirect",
            Node::Word(_) => "word",
            Node::Substitution(_) => "substitution",
            Node::Command(command) => match command.kind {
                Kind::Simple { .. } => "simple",
                Kind::Subshell(_) => "subshell",
                Kind::Group(_) => "group",
                Kind::If { .. } => "if",
                Kind::While(_) => "while",
                Kind::Until(_) => "until",
                Kind::For { select: true, .. } => "select",
                Kind::For { .. } | Kind::ArithmeticFor { .. } => "for",
                Kind::Case { .. } => "case",
                Kind::Test(_) => "test",
                Kind::Arithmetic(_) => "arithmetic",
                Kind::Function { .. } => "function",
                Kind::Coproc { .. } => "coproc",
                Kind::Try { .. } => "try",
                Kind::Invalid(_) => "invalid",
            },
        }
    }

    /// The node itself, or for a statement or a pipeline that adds nothing to its one child, that child.
    pub fn innermost(self) -> Node<'a> {
        match self {
            Node::Statement(Statement { pipelines, background: false, .. })
                if pipelines.len() == 1 =>
            {
                Node::Pipeline(&pipelines[0]).innermost()
            }
            Node::Pipeline(Pipeline { stages, negated: false, .. }) if stages.len() == 1 => {
                Node::Command(&stages[0])
            }
            other => other,
        }
    }

    /// The nodes directly within it. A command's redirections come last.
    pub fn children(self) -> Vec<Node<'a>> {
        match self {
            Node::Statement(statement) => statement.pipelines.iter().map(Node::Pipeline).collect(),
            Node::Pipeline(pipeline) => pipeline.stages.iter().map(Node::Command).collect(),
            Node::Command(command) => {
                let mut children = of_kind(&command.kind);
                children.extend(command.redirects.iter().map(Node::Redirect));
                children
            }
            Node::Redirect(redirect) => vec![Node::Word(redirect.word())],
            Node::Word(word) => word.parts.iter().flat_map(of_part).collect(),
            Node::Substitution(substitution) => substitution.body.nodes().collect(),
        }
    }
}

fn of_kind(kind: &Kind) -> Vec<Node<'_>> {
    match kind {
        Kind::Simple { assignments, words } => {
            let assigned = assignments
                .iter()
                .flat_map(|assignment| assignment.index.iter().chain([&assignment.value]));
            assigned.chain(words).map(Node::Word).collect()
        }
        Kind::Subshell(list) | Kind::Group(list) => list.nodes().collect(),
        Kind::If { branches, otherwise } => branches
            .iter()
            .flat_map(|branch| [&branch.condition, &branch.body])
            .chain(otherwise)
            .flat_map(List::nodes)
            .collect(),
        Kind::While(branch) | Kind::Until(branch) => {
            branch.condition.nodes().chain(branch.body.nodes()).collect()
        }
        Kind::For { name, words, body, .. } => [&**name]
            .into_iter()
            .chain(words.iter().flatten())
            .map(Node::Word)
            .chain(body.nodes())
            .collect(),
        Kind::ArithmeticFor { header, body } => {
            [Node::Word(header)].into_iter().chain(body.nodes()).collect()
        }
        Kind::Case { subject, arms } => {
            let arms = arms
                .iter()
                .flat_map(|arm| arm.patterns.iter().map(Node::Word).chain(arm.body.nodes()));
            [Node::Word(subject)].into_iter().chain(arms).collect()
        }
        Kind::Test(words) => words.iter().map(Node::Word).collect(),
        Kind::Arithmetic(expression) => vec![Node::Word(expression)],
        Kind::Function { body, .. } => vec![Node::Command(body)],
        Kind::Coproc { body, .. } => vec![Node::Command(body)],
        Kind::Try { body, handlers, finally } => {
            [body].into_iter().chain(handlers).chain([finally]).flat_map(List::nodes).collect()
        }
        Kind::Invalid(commands) => commands.iter().map(Node::Command).collect(),
    }
}

fn of_part(part: &Part) -> Vec<Node<'_>> {
    match part {
        Part::Text(_) | Part::Quoted(_) => Vec::new(),
        Part::Parameter(parameter) => {
            parameter.index.iter().chain(&parameter.operands).map(Node::Word).collect()
        }
        Part::Substitution(substitution) => vec![Node::Substitution(substitution)],
        Part::Arithmetic(arithmetic) => vec![Node::Word(&arithmetic.expression)],
        Part::Operation(operation) => operation.operands.iter().map(Node::Word).collect(),
        Part::Block(body) => vec![Node::Command(body)],
        Part::Array(words) => words.iter().map(Node::Word).collect(),
    }
}
