//! Arguments sorted into options and operands.

use smallvec::SmallVec;

use super::{Definition, Takes};
use crate::answer::Truth;
use crate::word::Word;

/// One use of an option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Given<'a> {
    pub definition: Definition<'a>,
    /// It was spelt as the opposite of its listed name: `--no-force`, or `--verify` for `--no-verify`.
    pub negated: bool,
    pub value: Option<Word>,
    /// Where the option's own word is among the arguments.
    pub index: usize,
}

impl Given<'_> {
    /// The index after the option and its value in `words`, from which it was parsed.
    pub fn end(&self, words: &[Word]) -> usize {
        let values = match self.definition.takes() {
            Takes::TwoValues => 2,
            _ => usize::from(
                self.value.is_some() && self.value.as_ref() == words.get(self.index + 1),
            ),
        };
        words.len().min(self.index + 1 + values)
    }
}

/// The result of [`Spec::parse`](super::Spec::parse).
#[derive(Clone, Debug, Default)]
pub(crate) struct Parsed<'a> {
    /// In the order given.
    pub options: SmallVec<[Given<'a>; 2]>,
    /// In the order given. When the spec stops at an operand, they are the tail of the arguments.
    pub operands: SmallVec<[&'a Word; 4]>,
    /// How many operands came before `--`, if there was one.
    pub before_double_dash: Option<usize>,
    /// Where options are that the spec lacks or finds ambiguous. They were read as taking no value.
    pub unlisted: SmallVec<[usize; 2]>,
    /// The first word whose holes may hide any options. It was read as an operand or as a value.
    pub open: Option<&'a Word>,
}

impl<'a> Parsed<'a> {
    /// The last use of the option `name`, unless a later option cancels it.
    pub fn get(&self, name: &str) -> Option<&Given<'a>> {
        let counts = |given: &Given| {
            given.definition.is(name) || given.definition.implies().any(|other| other == name)
        };
        let at = self.options.iter().rposition(counts)?;
        let given = &self.options[at];
        let group = given.definition.group();
        let replaced = group.is_some()
            && self.options[at + 1..].iter().any(|later| later.definition.group() == group);
        (!given.negated && !replaced).then_some(given)
    }

    /// Whether the option `name` is visibly in effect.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether the option `name` is in effect, allowing for what holes may hide.
    pub fn truth(&self, name: &str) -> Truth {
        Truth::from(self.has(name)).or(|| self.hides_options())
    }

    /// Unknown if a hole may hide further options, and otherwise no.
    pub fn hides_options(&self) -> Truth {
        self.open.map_or(Truth::No, |word| Truth::Unknown(word.reason()))
    }

    /// Whether the last use of the option `name` is its opposite, as `--no-force` is of `--force`.
    pub fn negates(&self, name: &str) -> bool {
        self.options.iter().rfind(|given| given.definition.is(name)).is_some_and(|it| it.negated)
    }

    /// The value of the last use of the option `name`.
    pub fn value(&self, name: &str) -> Option<&Word> {
        self.get(name)?.value.as_ref()
    }

    /// The values of every use of the option `name`.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.options
            .iter()
            .filter(move |given| given.definition.is(name))
            .filter_map(|given| given.value.as_ref())
    }

    /// Every use of an option that has this role.
    pub fn with_role(&self, role: impl AsRef<str>) -> impl DoubleEndedIterator<Item = &Given<'a>> {
        self.options
            .iter()
            .filter(move |given| !given.negated && given.definition.has_role(role.as_ref()))
    }

    pub fn has_role(&self, role: impl AsRef<str>) -> bool {
        self.with_role(role).next().is_some()
    }

    /// The value of the last option that has this role.
    pub fn role_value(&self, role: impl AsRef<str>) -> Option<&Word> {
        self.with_role(role).next_back()?.value.as_ref()
    }
}
