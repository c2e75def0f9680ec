//! Lists, pipelines, commands and redirections.

use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::Word;
use crate::answer::Reason;
use crate::span::Span;

/// A parsed text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tree {
    /// Its statements.
    pub list: List,
    /// What is not valid, or lies past a limit.
    pub errors: Vec<SyntaxError>,
}

/// A part of the text that could not be parsed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SyntaxError {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub reason: Reason,
}

/// Statements that run one after another.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct List {
    /// In the order written.
    pub statements: Vec<Statement>,
}

/// Pipelines joined by `&&` and `||`, which bind equally and from the left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statement {
    /// Where it is, without its terminator or the bodies of its heredocs.
    pub span: Span,
    /// At least one.
    pub pipelines: Vec<Pipeline>,
    /// It ends in `&`.
    pub background: bool,
}

/// Commands joined by `|` or `|&`, or a single command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pipeline {
    /// Where it is.
    pub span: Span,
    /// What joins it to the pipeline before it.
    pub connector: Option<Connector>,
    /// It has an odd number of `!` before it.
    pub negated: bool,
    /// It has `time` before it.
    pub timed: bool,
    /// At least one.
    pub stages: Vec<Command>,
}

/// What joins two pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    /// `&&`
    And,
    /// `||`
    Or,
}

/// A simple or compound command, as written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// Where it is, with its redirections but without the bodies of its heredocs.
    pub span: Span,
    /// What it is.
    pub kind: Kind,
    /// In the order written, wherever they stood among the words.
    pub redirects: Vec<Redirect>,
}

/// The kinds of [`Command`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// `A=1 program argument`
    Simple {
        /// The assignments before the first word.
        assignments: Vec<Assignment>,
        /// The program and its arguments, before expansion.
        words: Vec<Word>,
    },
    /// `( list )`
    Subshell(List),
    /// `{ list; }`
    Group(List),
    /// `if`, with its `elif`s.
    If {
        /// At least one.
        branches: Vec<Branch>,
        /// The `else` part.
        otherwise: Option<List>,
    },
    /// `while condition; do body; done`
    While(Branch),
    /// `until condition; do body; done`
    Until(Branch),
    /// `for name in words; do body; done`, or the same with `select`.
    For {
        /// The variable.
        name: Box<Word>,
        /// `None` without `in`, which means `"$@"`.
        words: Option<Vec<Word>>,
        /// What is repeated.
        body: List,
        /// It is `select`.
        select: bool,
    },
    /// `for ((header)); do body; done`
    ArithmeticFor {
        /// The three expressions.
        header: Box<Word>,
        /// What is repeated.
        body: List,
    },
    /// `case subject in arms esac`
    Case {
        /// What is matched.
        subject: Box<Word>,
        /// In the order written.
        arms: Vec<Arm>,
    },
    /// `[[ words ]]`, with each operator as a word.
    Test(Vec<Word>),
    /// `(( expression ))`
    Arithmetic(Box<Word>),
    /// `name() body`. Nothing runs until it is called.
    Function {
        /// Its name.
        name: SmolStr,
        /// What a call runs.
        body: Arc<Command>,
    },
    /// `coproc name body`
    Coproc {
        /// The array that gets its descriptors, if not `COPROC`.
        name: Option<SmolStr>,
        /// What runs in the background.
        body: Box<Command>,
    },
    /// PowerShell's `try { body } catch { handler } finally { }`
    Try {
        /// What may fail.
        body: List,
        /// One for each `catch`.
        handlers: Vec<List>,
        /// It may be empty.
        finally: List,
    },
    /// A statement that is not valid, with the commands that were found in it.
    Invalid(Vec<Command>),
}

/// A condition and what it guards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// What is tested.
    pub condition: List,
    /// What it guards.
    pub body: List,
}

/// One arm of a `case`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arm {
    /// At least one.
    pub patterns: Vec<Word>,
    /// It may be empty.
    pub body: List,
    /// What happens after the body.
    pub end: ArmEnd,
}

/// How an [`Arm`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmEnd {
    /// `;;`, or nothing before `esac`.
    Stop,
    /// `;&`
    FallThrough,
    /// `;;&`
    KeepTesting,
}

/// `name=value`, `name+=value` or `name[index]=value`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment {
    /// Where it is.
    pub span: Span,
    /// The variable.
    pub name: SmolStr,
    /// The subscript.
    pub index: Option<Word>,
    /// It is `+=`.
    pub append: bool,
    /// For `name=(...)`, its one part is [`Part::Array`](super::Part::Array).
    pub value: Word,
}

/// A redirection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Redirect {
    /// Where it is, without a heredoc's body.
    pub span: Span,
    /// What stands before the operator: `2`, or `{name}`.
    pub descriptor: Option<SmolStr>,
    /// The operator.
    pub operator: RedirectOperator,
    pub(super) target: RedirectTarget,
}

/// The operator of a [`Redirect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RedirectOperator {
    /// `<`
    Read,
    /// `>` or `>|`
    Write,
    /// `>>`
    Append,
    /// `<>`
    ReadWrite,
    /// `<&`
    DuplicateInput,
    /// `>&`
    DuplicateOutput,
    /// `&>`
    WriteBoth,
    /// `&>>`
    AppendBoth,
    /// `<<` or `<<-`
    Heredoc,
    /// `<<<`
    HereString,
}

#[derive(Clone, Debug)]
pub(super) enum RedirectTarget {
    Word(Word),
    /// Filled in when the scanner reaches the next line, which may be after lowering.
    Heredoc(Arc<OnceLock<Word>>),
}

impl Redirect {
    /// The word after the operator, or the body of a heredoc.
    pub fn word(&self) -> &Word {
        match &self.target {
            RedirectTarget::Word(word) => word,
            RedirectTarget::Heredoc(body) => body.get_or_init(Word::default),
        }
    }
}
