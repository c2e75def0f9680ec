//! Parses PowerShell into the same typed tree as bash.
//!
//! tree-sitter-powershell misreads raw text as tree-sitter-bash does, above all the arguments of
//! commands. So the stages are the same: the scanner finds commands, values and blocks, and writes
//! each statement as a skeleton such as `$v = if ($v) {} else {}` or `$v + $v | c && c`. The grammar
//! parses that, and lowering fills it with the tokens. Each bracket holds statements of its own, so an
//! error costs only the innermost statement around it.
//!
//! | PowerShell | In the tree |
//! |---|---|
//! | `$Name`, `$env:NAME` | the parameters `$name` and `NAME` |
//! | an operator, a cast, a member or a method | an [`Operation`] |
//! | a statement that is a value | a call of `Write-Output` |
//! | `return`, `param(…)` and their kin | a command whose name has an empty span |

mod keyword;
mod lower;
mod scanner;
mod word;

use smol_str::SmolStr;

use super::{
    Assignment, Branch, Command, Kind, List, Operation, Part, Pipeline, Statement, Tree, Word,
};
use crate::span::Span;
use crate::world::Limits;

/// Parses text that is met `depth` levels deep.
pub(super) fn parse(text: &str, limits: &Limits, depth: usize) -> Tree {
    let mut scanner = scanner::Scanner::new(text, limits, depth);
    let list = scanner.statements(None);
    Tree { list, errors: scanner.errors }
}

fn word(span: Span, part: Part) -> Word {
    Word { span, parts: [part].into() }
}

fn operation(span: Span, name: impl Into<SmolStr>, operands: Vec<Word>) -> Word {
    word(span, Part::Operation(Box::new(Operation { span, name: name.into(), operands })))
}

fn command(span: Span, kind: Kind) -> Command {
    Command { span, kind, redirects: Vec::new() }
}

/// A command that the text implies and does not name.
fn implied(span: Span, name: &str, mut words: Vec<Word>) -> Command {
    words.insert(0, word(Span::new(span.start(), span.start()), Part::Text(name.into())));
    command(span, Kind::Simple { assignments: Vec::new(), words })
}

const OUTPUT: &str = "Write-Output";

fn output(value: Word) -> Command {
    implied(value.span, OUTPUT, vec![value])
}

/// With `append`, as in `$a += 1`, the `value` is the whole of `$a + 1`.
fn assignment(span: Span, name: SmolStr, value: Word, append: bool) -> Command {
    let assignments = vec![Assignment { span, name, index: None, append, value }];
    command(span, Kind::Simple { assignments, words: Vec::new() })
}

/// Works out `values` and prints nothing. It may succeed or fail.
fn test(span: Span, values: Vec<Word>) -> Command {
    command(span, Kind::Test(vec![operation(span, "[bool]", values)]))
}

/// Runs `body` if `condition` holds.
fn guarded(span: Span, condition: Vec<Word>, body: List) -> Branch {
    Branch { condition: list([test(span, condition)]), body }
}

fn optional(span: Span, condition: Vec<Word>, body: List) -> Command {
    command(span, Kind::If { branches: vec![guarded(span, condition, body)], otherwise: None })
}

fn list(commands: impl IntoIterator<Item = Command>) -> List {
    let statement = |command: Command| {
        let span = command.span;
        let stages = vec![command];
        let pipeline = Pipeline { span, connector: None, negated: false, timed: false, stages };
        Statement { span, pipelines: vec![pipeline], background: false }
    };
    List { statements: commands.into_iter().map(statement).collect() }
}

fn joined(mut first: List, second: List) -> List {
    first.statements.extend(second.statements);
    first
}
