//! Words as written, and the expansions in them.

use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{Command, List};
use crate::span::Span;

/// A word before expansion.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Word {
    /// Where it is.
    pub span: Span,
    pub(crate) parts: SmallVec<[Part; 1]>,
}

/// A part of a [`Word`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Part {
    /// Unquoted text, in which braces, a tilde and glob characters are special.
    Text(SmolStr),
    /// Text under any form of quoting, with the quotes and escapes removed.
    Quoted(SmolStr),
    /// `$name` or `${...}`
    Parameter(Box<Parameter>),
    /// A command or process substitution.
    Substitution(Box<Substitution>),
    /// `$((...))` or `$[...]`
    Arithmetic(Box<Arithmetic>),
    /// The `(...)` of an array assignment, or PowerShell's `a, b`.
    Array(Box<[Word]>),
    /// An expression of PowerShell.
    Operation(Box<Operation>),
    /// A script block of PowerShell. Nothing runs until it is called.
    Block(Arc<Command>),
}

/// An operator, a cast, a property or a method of PowerShell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Operation {
    /// Where it is, with its operands.
    pub span: Span,
    /// In lower case: `+`, `-eq`, `[int]`, `.length`, `.trim()` or `[io.file]::exists()`.
    pub name: SmolStr,
    /// In the order written. The first of a property or a method is its object.
    pub operands: Vec<Word>,
}

/// A parameter expansion.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Parameter {
    /// Where it is.
    pub span: Span,
    /// A variable's name, a number, or one of `@*#?-$!`.
    pub name: SmolStr,
    /// It is written with braces.
    pub braced: bool,
    /// `${!name}`
    pub indirect: bool,
    /// The subscript.
    pub index: Option<Word>,
    /// What is done to the value.
    pub operator: Option<Operator>,
    /// The words after the operator: two for a replacement or a slice, at most.
    pub operands: Vec<Word>,
    /// It stands in double quotes or a heredoc.
    pub quoted: bool,
}

/// The operator of a [`Parameter`]. `or_empty` is the colon of `:-` and its kin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are told with their variants")]
pub enum Operator {
    /// `${#name}`
    Length,
    /// `-`
    Default { or_empty: bool },
    /// `=`
    Assign { or_empty: bool },
    /// `?`
    Require { or_empty: bool },
    /// `+`
    Alternative { or_empty: bool },
    /// `#`, or `##` for the `longest` match.
    TrimStart { longest: bool },
    /// `%`, or `%%` for the `longest` match.
    TrimEnd { longest: bool },
    /// `/`
    ReplaceFirst,
    /// `//`
    ReplaceAll,
    /// `/#`
    ReplaceStart,
    /// `/%`
    ReplaceEnd,
    /// `^`, or `^^` for `all` characters.
    Upper { all: bool },
    /// `,`, or `,,` for `all` characters.
    Lower { all: bool },
    /// `:offset:length`
    Slice,
    /// `@Q` and its kin.
    Transform,
    /// Anything else, such as zsh's `${(f)name}`. All that follows the name is the operand.
    Other,
}

/// Commands within a word.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Substitution {
    /// Where it is, with its brackets.
    pub span: Span,
    /// Its form.
    pub kind: SubstitutionKind,
    /// What runs.
    pub body: List,
    /// It stands in double quotes or a heredoc.
    pub quoted: bool,
}

/// The form of a [`Substitution`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubstitutionKind {
    /// `$(...)` or backticks.
    Command,
    /// bash 5.3's `${ ...; }`, which runs in the current shell.
    CurrentShell,
    /// bash 5.3's `${| ...; }`, which runs in the current shell and gives `$REPLY`.
    Reply,
    /// `<(...)`, or zsh's `=(...)`.
    ProcessOutput,
    /// `>(...)`
    ProcessInput,
}

/// An arithmetic expansion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arithmetic {
    /// Where it is, with its brackets.
    pub span: Span,
    /// What is between them.
    pub expression: Word,
}

impl Arithmetic {
    /// An expression that gives some number, and does nothing else. `SRANDOM` is such a variable.
    pub(crate) fn unknown(span: Span) -> Arithmetic {
        Arithmetic { span, expression: Word::of(span, Part::Quoted("SRANDOM".into())) }
    }
}

impl Word {
    #[inline]
    pub(super) fn of(span: Span, part: Part) -> Word {
        Word { span, parts: SmallVec::from_buf([part]) }
    }

    /// Its parts, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The text, if the word is all unquoted text.
    pub fn bare(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// The text without its quotes, if the word has no `$` expansion or substitution.
    pub fn unquoted(&self) -> Option<SmolStr> {
        if let [Part::Text(text) | Part::Quoted(text)] = &self.parts[..] {
            return Some(text.clone());
        }
        let texts = self.parts.iter().map(|part| match part {
            Part::Text(text) | Part::Quoted(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}
