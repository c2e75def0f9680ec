//! Parses a skeleton with tree-sitter-powershell, and fills the result with its tokens.

use std::cell::RefCell;
use std::sync::Arc;

use smol_str::SmolStr;
use tree_sitter::{Node, Parser};

use super::scanner::{Scanner, Skeleton, Token};
use super::{
    OUTPUT, assignment, command, guarded, implied, joined, list, operation, optional, output, test,
    word,
};
use crate::span::Span;
use crate::stack;
use crate::syntax::grammar::{parser, valid_tree};
use crate::syntax::{
    Branch, Command, Connector, Kind, List, Part, Pipeline, Statement, Substitution,
    SubstitutionKind, Word,
};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(parser(tree_sitter_powershell::LANGUAGE.into()));
}

/// The statement at `span`. If the grammar refuses it, it is an error that keeps its commands.
pub(super) fn statement(scanner: &mut Scanner, skeleton: Skeleton, span: Span) -> List {
    const STEPS_PER_TOKEN: usize = 10;
    let Skeleton { text, tokens, is_invalid } = skeleton;
    let mut lowering = Lowering { tokens, span, depth: 0, height: 0 };
    let lowered = match text.as_str() {
        _ if is_invalid => None,
        "" => Some(List::default()),
        "c " | "$v " => {
            lowering.tokens.pop().and_then(|(_, it)| as_command(it, span)).map(|it| list([it]))
        }
        _ if !scanner.spend(STEPS_PER_TOKEN * lowering.tokens.len()) => return List::default(),
        _ => PARSER
            .with_borrow_mut(|parser| valid_tree(parser, &(text + "\n")))
            .and_then(|tree| lowering.statement(tree.root_node())),
    };
    let left = lowering.tokens.into_iter().filter_map(|(_, token)| as_command(token, span));
    let left: Vec<_> = left.collect();
    match lowered {
        _ if !scanner.grow(lowering.height) => List::default(),
        Some(list) if left.is_empty() => list,
        _ => {
            scanner.error(span.start(), "this PowerShell statement is not understood");
            list([command(span, Kind::Invalid(left))])
        }
    }
}

fn as_command(token: Token, span: Span) -> Option<Command> {
    match token {
        Token::Value(value) => Some(output(value)),
        Token::Command(command) => Some(command),
        Token::Block(body) => Some(command(span, Kind::Group(body))),
        Token::Redirect(_) | Token::Name(..) | Token::Taken => None,
    }
}

/// The output of `body` as a value. With `gives_assigned`, a last assignment gives its value too:
/// `($a = 1)` is 1, while `$($a = 1)` is nothing.
pub(super) fn value_of(mut body: List, span: Span, gives_assigned: bool) -> Word {
    fn simple(statement: &mut Statement) -> Option<&mut Kind> {
        let [Pipeline { stages, .. }] = &mut statement.pipelines[..] else { return None };
        let [only] = &mut stages[..] else { return None };
        only.redirects.is_empty().then_some(&mut only.kind)
    }
    fn value(statement: &mut Statement) -> Option<&mut Word> {
        let Kind::Simple { words, .. } = simple(statement)? else { return None };
        let [name, value] = &mut words[..] else { return None };
        (name.span.range().is_empty() && name.bare() == Some(OUTPUT)).then_some(value)
    }
    if let Some(values) = body.statements.iter_mut().map(value).collect::<Option<Vec<_>>>() {
        let mut values: Vec<_> = values.into_iter().map(std::mem::take).collect();
        return if values.len() == 1 { values.remove(0) } else { operation(span, "@()", values) };
    }
    let assigned = match body.statements.last_mut().and_then(simple) {
        Some(Kind::Simple { assignments, .. }) if gives_assigned => assignments.first(),
        _ => None,
    };
    let variable = assigned.map(|it| word(span, Part::Quoted(it.name.clone())));
    let (kind, quoted) = (SubstitutionKind::CurrentShell, false);
    let run = word(span, Part::Substitution(Box::new(Substitution { span, kind, body, quoted })));
    match variable {
        Some(name) => operation(span, "$", vec![run, name]),
        None => run,
    }
}

struct Lowering {
    tokens: Vec<(usize, Token)>,
    span: Span,
    depth: usize,
    /// The greatest depth so far.
    height: usize,
}

/// Skips the nodes that only wrap one other, of which the grammar has one for each precedence.
fn innermost(mut node: Node) -> Node {
    while node.child_count() == 1
        && !matches!(node.kind(), "command" | "variable" | "flow_control_statement")
        && let Some(only) = node.named_child(0)
    {
        node = only;
    }
    node
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

impl Lowering {
    /// Takes the tokens within `node`.
    fn take(&mut self, node: Node) -> Vec<Token> {
        let [start, end] = [node.start_byte(), node.end_byte()]
            .map(|offset| self.tokens.partition_point(|(at, _)| *at < offset));
        let tokens = self.tokens[start..end].iter_mut();
        tokens.map(|(_, token)| std::mem::replace(token, Token::Taken)).collect()
    }

    fn name(&mut self, node: Node) -> Option<(SmolStr, Span)> {
        if let Token::Name(name, span) = self.take(node).pop()? { Some((name, span)) } else { None }
    }

    fn deeper<T>(&mut self, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        const MAX_DEPTH: usize = 150;
        self.depth += 1;
        self.height = self.height.max(self.depth);
        let depth = self.depth;
        let result = (depth <= MAX_DEPTH).then(|| stack::with_room(depth, || lower(self)));
        self.depth -= 1;
        result?
    }

    fn statement(&mut self, node: Node) -> Option<List> {
        let (node, span) = (innermost(node), self.span);
        match (node.kind(), &children(node)[..]) {
            ("assignment_expression", &[target, operator, value]) => {
                let (target, (operator, at)) = (self.expression(target)?, self.name(operator)?);
                let value = self.deeper(|this| this.statement(value))?;
                let value = value_of(value, Span::new(at.end(), span.end()), true);
                Some(list([assign(target.span.to(span), target, &operator, value)]))
            }
            ("flow_control_statement", &[keyword, ref rest @ ..]) => {
                let (name, _) = self.name(keyword)?;
                let value = rest.first().map_or(Some(List::default()), |&it| self.statement(it))?;
                Some(match name.as_str() {
                    "return" => joined(value, list([implied(span, &name, Vec::new())])),
                    _ if rest.is_empty() => list([implied(span, &name, Vec::new())]),
                    // A label may be that of any loop around it.
                    "break" | "continue" => {
                        list([implied(span, &name, vec![operation(span, "unknown", vec![])])])
                    }
                    _ => list([implied(span, &name, vec![value_of(value, span, true)])]),
                })
            }
            (kind, _) if kind.ends_with("_statement") => compound(self.take(node), span),
            (kind, chain) => {
                let (mut pipelines, mut connector) = (Vec::new(), None);
                for &link in if kind == "pipeline" { chain } else { std::slice::from_ref(&node) } {
                    if link.kind() == "pipeline_chain_tail" {
                        let is_and = self.name(link)?.0 == "&&";
                        connector = Some(if is_and { Connector::And } else { Connector::Or });
                        continue;
                    }
                    let stages = self.stages(innermost(link))?;
                    let span = stages.first()?.span.to(stages.last()?.span);
                    pipelines.push(Pipeline {
                        span,
                        connector,
                        negated: false,
                        timed: false,
                        stages,
                    });
                }
                let span = pipelines.first()?.span.to(pipelines.last()?.span);
                Some(List { statements: vec![Statement { span, pipelines, background: false }] })
            }
        }
    }

    fn stages(&mut self, node: Node) -> Option<Vec<Command>> {
        let mut stages = Vec::<Command>::new();
        for part in if node.kind() == "pipeline_chain" { children(node) } else { vec![node] } {
            if !matches!(part.kind(), "|" | "command" | "redirections") {
                stages.push(output(self.expression(part)?));
            }
            for token in self.take(part) {
                match token {
                    Token::Command(command) => stages.push(command),
                    Token::Redirect(redirect) => {
                        let last = stages.last_mut()?;
                        last.span = last.span.to(redirect.span);
                        last.redirects.push(redirect);
                    }
                    Token::Name(name, _) if name == "|" => {}
                    Token::Taken => {}
                    _ => return None,
                }
            }
        }
        Some(stages)
    }

    fn expression(&mut self, node: Node) -> Option<Word> {
        let node = innermost(node);
        if node.kind() == "variable" {
            return if let Token::Value(value) = self.take(node).pop()? {
                Some(value)
            } else {
                None
            };
        }
        self.deeper(|this| {
            let (mut operands, mut operator, mut spans) = (Vec::new(), None, Vec::new());
            for child in children(node) {
                if child.kind().ends_with("_expression") {
                    operands.push(this.expression(child)?);
                    spans.push(operands.last()?.span);
                } else {
                    let (name, span) = this.name(child)?;
                    operator = Some(name);
                    spans.push(span);
                }
            }
            let span = spans.first()?.to(*spans.last()?);
            Some(match operator? {
                name if name == "," => word(span, Part::Array(operands.into())),
                name => operation(span, name, operands),
            })
        })
    }
}

fn assign(span: Span, mut target: Word, operator: &str, mut value: Word) -> Command {
    // `[string]$a = 1`
    while let [Part::Operation(cast)] = &mut target.parts[..]
        && cast.name.starts_with('[')
        && cast.name != "[]"
        && let Some(variable) = cast.operands.pop_if(|_| cast.name.ends_with(']'))
    {
        value = operation(value.span, cast.name.clone(), vec![value]);
        target = variable;
    }
    let [Part::Parameter(variable)] = target.parts() else {
        return test(span, vec![operation(span, "=", vec![target, value])]);
    };
    let name = variable.name.clone();
    match operator.trim_end_matches('=') {
        "" => assignment(span, name, value, false),
        operator => assignment(span, name, operation(span, operator, vec![target, value]), true),
    }
}

/// A statement that starts with a keyword, once the grammar has checked the order of its clauses.
fn compound(tokens: Vec<Token>, span: Span) -> Option<List> {
    let (mut names, mut values, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    for token in tokens {
        match token {
            Token::Name(name, _) => names.push(name),
            Token::Value(value) => values.push(value),
            Token::Block(block) => blocks.push(block),
            _ => return None,
        }
    }
    let each = |name, items, body| {
        let (name, words) = (Box::new(word(span, Part::Text(name))), items);
        command(span, Kind::For { name, words: Some(vec![words]), body, select: false })
    };
    let mut last_if =
        |keyword: &str| blocks.pop_if(|_| names.last().is_some_and(|it| it == keyword));
    let kind = match names.first()?.as_str() {
        "if" => {
            let otherwise = last_if("else");
            let branch = |(it, body): (Word, _)| guarded(it.span, vec![it], body);
            Kind::If { branches: values.into_iter().zip(blocks).map(branch).collect(), otherwise }
        }
        "try" => {
            let (finally, mut blocks) =
                (last_if("finally").unwrap_or_default(), blocks.into_iter());
            Kind::Try { body: blocks.next()?, handlers: blocks.collect(), finally }
        }
        "while" => Kind::While(guarded(span, values, blocks.pop()?)),
        "do" => {
            let condition = joined(blocks.pop()?, list([test(span, values)]));
            Kind::While(Branch { condition, body: List::default() })
        }
        "for" => {
            let [start, condition, step, body] = blocks.try_into().ok()?;
            // The step is part of the condition, so that `continue` comes to it.
            let condition = list([
                optional(span, vec![], step),
                test(span, vec![value_of(condition, span, true)]),
            ]);
            return Some(joined(
                start,
                list([command(span, Kind::While(Branch { condition, body }))]),
            ));
        }
        "foreach" => {
            let [variable, items] = values.try_into().ok()?;
            let [Part::Parameter(variable)] = variable.parts() else { return None };
            return Some(list([each(
                variable.name.clone(),
                operation(span, "()", vec![items]),
                blocks.pop()?,
            )]));
        }
        "switch" => {
            let mut values = values.into_iter();
            let subject = operation(span, "@()", vec![values.next()?]);
            let arms = values.zip(blocks).map(|(it, body)| optional(it.span, vec![it], body));
            let forget =
                assignment(span, "$_".into(), operation(span, "unknown", Vec::new()), false);
            return Some(list([each("$_".into(), subject, list(arms)), forget]));
        }
        name => {
            let body = Arc::new(command(span, Kind::Group(blocks.pop()?)));
            Kind::Function { name: name.into(), body }
        }
    };
    Some(list([command(span, kind)]))
}
