//! The typed tree of a shell text, with spans.
//!
//! ```
//! use cmdscan::syntax::{Kind, parse};
//!
//! let tree = parse("(cd app && make) | tee log", &Default::default());
//! let stages = &tree.list.statements[0].pipelines[0].stages;
//! assert!(matches!(stages[0].kind, Kind::Subshell(_)));
//! assert_eq!(stages[1].span.range(), 19..26);
//! ```
//!
//! Parsing has four stages, because tree-sitter-bash misreads raw text, often without an error:
//!
//! 1. The scanner finds the tokens: words with their quotes and expansions, operators, heredocs.
//! 2. Each statement's tokens are written as a skeleton, such as `c && c $( c ) | c`.
//! 3. tree-sitter-bash parses the skeleton into lists, pipelines, subshells, substitutions,
//!    heredoc redirections and compound commands.
//! 4. Lowering fills that structure with the tokens.

pub(crate) mod escapes;
mod grammar;
mod lower;
mod powershell;
mod scanner;
mod skeleton;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod walk;
mod word;
pub(crate) mod zsh;

use smol_str::SmolStr;

pub use tree::{
    Arm, ArmEnd, Assignment, Branch, Command, Connector, Kind, List, Pipeline, Redirect,
    RedirectOperator, Statement, SyntaxError, Tree,
};
pub use walk::Node;
pub use word::{
    Arithmetic, Operation, Operator, Parameter, Part, Substitution, SubstitutionKind, Word,
};

use crate::span::Span;
use crate::world::Limits;

/// Parses `source`. It cannot fail: what is not valid is listed in [`Tree::errors`], and the
/// commands in and around it are still in the tree.
pub fn parse(source: &str, limits: &Limits) -> Tree {
    parse_nested(source, limits, 0, false)
}

/// As [`parse`], for PowerShell.
pub fn parse_powershell(source: &str, limits: &Limits) -> Tree {
    parse_nested(source, limits, 0, true)
}

/// Parses text that is met `depth` levels deep.
pub(crate) fn parse_nested(
    source: &str,
    limits: &Limits,
    depth: usize,
    is_powershell: bool,
) -> Tree {
    if source.len() > limits.text_bytes.min(u32::MAX as usize) {
        let reason = Limits::exceeded("text_bytes", limits.text_bytes);
        return Tree {
            list: List::default(),
            errors: vec![SyntaxError { span: Span::default(), reason }],
        };
    }
    if is_powershell {
        powershell::parse(source, limits, depth)
    } else {
        scanner::scan(source, limits, depth)
    }
}

/// The first statement of `text`, if it is valid. The rest is not looked at.
pub(crate) fn first_statement(text: &str) -> Option<&str> {
    text.get(..scanner::end_of_statement(text)?)
}

/// Splits `text` into words and removes their quotes, without expanding them.
///
/// `None` means that it is not just words: it has an operator, an expansion or an open quote.
pub(crate) fn split_words(text: &str) -> Option<Vec<SmolStr>> {
    scanner::words(text)?.iter().map(Word::unquoted).collect()
}

/// Whether `text` can name a variable.
pub(crate) fn is_name(text: &str) -> bool {
    text.bytes().all(|byte| is_in_name(byte.into()))
        && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
}

/// Whether `c` can be part of a variable's name.
pub(crate) fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether the arguments of the builtin `name` are assignments.
pub(crate) fn declares(name: &str) -> bool {
    matches!(name, "declare" | "typeset" | "local" | "export" | "readonly")
}
