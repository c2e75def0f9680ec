//! Parses a skeleton with tree-sitter-bash, and keeps the structure that it finds as *shapes*.
//!
//! A shape is a typed tree without words. It holds no tree-sitter node, so it is cheap to cache,
//! and a thread parses each common skeleton once.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use foldhash::HashMap;
use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::skeleton;
use crate::stack;

/// Statements that run one after another.
pub(super) type ListShape = Vec<StatementShape>;
/// Pipelines joined by `&&` or `||`.
pub(super) type StatementShape = Vec<PipelineShape>;
/// Commands joined by `|`.
pub(super) type PipelineShape = Vec<CommandShape>;

#[derive(Debug)]
pub(super) struct CommandShape {
    pub construct: Construct,
    /// The bodies of a simple command's substitutions, or the lists between the reserved words of
    /// a compound command. `if a; then b; else c; fi` has three.
    pub lists: Vec<ListShape>,
    /// A heredoc, or the redirections of a compound command, follow it.
    pub is_redirected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Construct {
    Simple,
    Subshell,
    Group,
    If,
    While,
    For,
    Case,
}

const MAX_CACHED_SKELETONS: usize = 1024;
const MAX_CACHED_BYTES: usize = 256;

thread_local! {
    static CACHE: RefCell<HashMap<String, Option<Rc<ListShape>>>> = RefCell::default();
    /// Set up on first use, so that a text of lone commands never pays for it.
    static PARSER: RefCell<Parser> = RefCell::new(parser(tree_sitter_bash::LANGUAGE.into()));
}

pub(super) fn parser(language: Language) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(&language).expect("Cargo.toml asks for a tree-sitter that reads it");
    parser
}

/// The tree of `text`, unless it has an error.
pub(super) fn valid_tree(parser: &mut Parser, text: &str) -> Option<Tree> {
    // Error recovery takes more than linear time, and its result is of no use here.
    let mut stop_at_error = |state: &ParseState| {
        if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut stop_at_error);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.reset();
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    (!tree.root_node().has_error()).then_some(tree)
}

/// The structure of a skeleton. `None` means that it is not valid.
pub(super) fn shape(skeleton: String) -> Option<Rc<ListShape>> {
    if skeleton.len() > MAX_CACHED_BYTES {
        return parse(&skeleton).map(Rc::new);
    }
    CACHE.with_borrow_mut(|cache| {
        if cache.len() >= MAX_CACHED_SKELETONS {
            cache.clear();
        }
        cache.entry(skeleton).or_insert_with_key(|text| parse(text).map(Rc::new)).clone()
    })
}

fn parse(text: &str) -> Option<ListShape> {
    if text == skeleton::COMMAND {
        let command =
            CommandShape { construct: Construct::Simple, lists: Vec::new(), is_redirected: false };
        return Some(vec![vec![vec![command]]]);
    }
    let tree = PARSER.with_borrow_mut(|parser| valid_tree(parser, text))?;
    let mut lists = vec![ListShape::new()];
    add_lists(tree.root_node(), &mut lists, 0)?;
    lists.pop()
}

/// Adds the statements within `node` to `lists`, and starts a new list at each opening token.
fn add_lists(node: Node, lists: &mut Vec<ListShape>, depth: usize) -> Option<()> {
    let mut continues_pipeline = false;
    for child in node.children(&mut node.walk()) {
        match child.kind() {
            "(" | "$(" | "{" | "if" | "then" | "elif" | "else" | "while" | "until" | "do" => {
                lists.push(ListShape::new());
            }
            ")" if node.kind() == "case_item" => lists.push(ListShape::new()),
            "command_substitution" | "do_group" | "elif_clause" | "else_clause" | "case_item" => {
                add_lists(child, lists, depth)?;
            }
            // tree-sitter-bash takes a reserved word that is out of place for a command's name,
            // and a command that follows another for its argument.
            "command_name" if child.byte_range().len() == 1 => {}
            _ if node.kind() == "command" => return None,
            // The `x` of `for x`, `case x` and `x)`.
            "variable_name" | "word" | "extglob_pattern" => {}
            skeleton::FOLDED_PIPE => continues_pipeline = true,
            _ if child.is_named() => {
                let list = lists.last_mut()?;
                if !std::mem::take(&mut continues_pipeline) {
                    list.push(vec![PipelineShape::new()]);
                }
                add_commands(child, list.last_mut()?, depth + 1)?;
            }
            _ => {}
        }
    }
    Some(())
}

/// Adds the commands of `node` to the end of `statement`.
///
/// tree-sitter-bash may put a list inside a pipeline or a redirection, which bash never does: it
/// reads `a | b | c && d` as `a | (b | c && d)`, and `a && b <<E` as `(a && b) <<E`. Adding to the
/// last pipeline, and redirecting the last command, gives bash's grouping in either case.
fn add_commands(node: Node, statement: &mut StatementShape, depth: usize) -> Option<()> {
    let add = |child, statement: &mut StatementShape| {
        stack::with_room(depth, || add_commands(child, statement, depth + 1))
    };
    let construct = match node.kind() {
        "list" => {
            add(node.named_child(0)?, statement)?;
            statement.push(PipelineShape::new());
            return add(node.named_child(1)?, statement);
        }
        "pipeline" => {
            return node
                .named_children(&mut node.walk())
                .try_for_each(|stage| add(stage, statement));
        }
        "redirected_statement" => {
            add(node.named_child(0)?, statement)?;
            statement.last_mut()?.last_mut()?.is_redirected = true;
            return Some(());
        }
        "command" => Construct::Simple,
        "subshell" => Construct::Subshell,
        "compound_statement" => Construct::Group,
        "if_statement" => Construct::If,
        "while_statement" => Construct::While,
        "for_statement" => Construct::For,
        "case_statement" => Construct::Case,
        _ => return None,
    };
    let mut lists = Vec::new();
    stack::with_room(depth, || add_lists(node, &mut lists, depth))?;
    statement.last_mut()?.push(CommandShape { construct, lists, is_redirected: false });
    Some(())
}
