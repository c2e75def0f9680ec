//! The paths that the expressions of some code give, as far as its literals tell.

use std::collections::BTreeMap;

use super::arguments::{self, last_operand};
use super::languages::Family;
use super::lexer::Token::{self, Name, Sign};
use crate::call::Call;
use crate::word::{HOLE, Word};

/// How many expressions are looked into for one path.
const MAX_PARTS: usize = 16;

/// Functions that join their arguments into a path, or give their one argument or receiver back.
const PATH_MAKERS: &str = "Path PurePath join resolve absolute abspath realpath normpath \
    expanduser str";

/// A path as far as the literals give it.
pub(super) struct NamedPath {
    /// It has a [`HOLE`] for each other part.
    pub text: String,
    /// A variable in it is set more than once, and only its latest value was taken.
    pub has_alternatives: bool,
}

/// Works out the paths that expressions give.
pub(super) struct Paths<'a> {
    pub tokens: &'a [Token],
    family: Family,
    call: &'a Call,
    /// For each variable, where the values that it is given start.
    values: BTreeMap<&'a str, Vec<usize>>,
    moves: bool,
}

impl<'a> Paths<'a> {
    pub fn new(tokens: &'a [Token], family: Family, call: &'a Call) -> Paths<'a> {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for at in 0..tokens.len() {
            if let [Name(name), sign, next, ..] = &tokens[at..]
                && (sign.is_in("=") && !next.is_in("=>") || sign.is_any("in of"))
                && !tokens[..at].last().is_some_and(|last| last.is_in(".("))
            {
                // A loop's variable gets the value `in …`, which is no path.
                let start = at + 1 + usize::from(sign.is_in("="));
                values.entry(name.as_str()).or_default().push(start);
            }
        }
        let moves = tokens.iter().any(|token| token.is_any("chdir"));
        Paths { tokens, family, call, values, moves }
    }

    pub fn absolute(&self, text: &str) -> Word {
        let value = Word::unknown("a value in the code");
        let parts = text.split(HOLE).map(Word::from);
        let path = parts.reduce(|path, part| path.then(&value).then(part)).unwrap_or_default();
        let path = self.call.expand_home(path);
        match self.moves {
            true => path.path_from(&Word::unknown("the directory that the code chooses")),
            false => self.call.path(&path),
        }
    }

    /// The path that `argument` gives to the call at `at`.
    pub fn path(&self, argument: &[Token], at: usize) -> NamedPath {
        let mut has_alternatives = false;
        let text = self.value(argument, at, &mut { MAX_PARTS }, &mut has_alternatives);
        NamedPath { text, has_alternatives }
    }

    fn value(
        &self,
        tokens: &[Token],
        at: usize,
        parts_left: &mut usize,
        has_alternatives: &mut bool,
    ) -> String {
        let Some(left) = parts_left.checked_sub(1) else { return HOLE.into() };
        *parts_left = left;
        let mut joined = |parts: &[&[Token]], at| {
            let values =
                parts.iter().map(|part| self.value(part, at, parts_left, has_alternatives));
            let join = |path: String, next: String| match next.starts_with('/') {
                true if self.family == Family::Python => next,
                _ => path + "/" + &next,
            };
            values.reduce(join).unwrap_or_else(|| ".".into())
        };
        let divided = arguments::split_at(tokens, "/");
        match (tokens, last_call(tokens)) {
            ([Name(_), Sign('='), value @ ..], _) => joined(&[value], at),
            _ if divided.len() > 1 => joined(&divided, at),
            ([Name(name)], _) if name == "__dirname" => ".".into(),
            ([Name(name)], _) => {
                let starts = self.values.get(name.as_str()).map_or(&[][..], Vec::as_slice);
                let latest = starts[..starts.partition_point(|&start| start < at)].last();
                let value = latest.and_then(|&start| {
                    Some(joined(&[arguments::until(&self.tokens[start..], ";,\n")?], start))
                });
                *has_alternatives |= starts.len() > 1;
                value.unwrap_or_else(|| HOLE.into())
            }
            (_, Some(([], inside))) => joined(&[inside], at),
            (_, Some(([.., name], []))) if name.is_any("home homedir") => "~".into(),
            (_, Some(([.., name], _))) if name.is_any("mkdtemp mktemp") => "/tmp/tmp\0".into(),
            (_, Some(([.., name], []))) if name.is_any("cwd getcwd") => ".".into(),
            (_, Some(([receiver @ .., Sign('.'), name], []))) if name.is_any(PATH_MAKERS) => {
                joined(&[receiver], at)
            }
            (_, Some(([.., name], inside))) if name.is_any(PATH_MAKERS) => {
                joined(&arguments::split(inside), at)
            }
            _ => arguments::text(tokens, self.family).marked().to_owned(),
        }
    }
}

/// What comes before the last bracket and what is inside it, if `tokens` are one operand that ends so.
fn last_call(tokens: &[Token]) -> Option<(&[Token], &[Token])> {
    let [rest @ .., Sign(')')] = tokens else { return None };
    let (open, _) = arguments::outermost(tokens).last()?;
    (last_operand(tokens).len() == tokens.len()).then_some((&tokens[..open], rest.get(open + 1..)?))
}
