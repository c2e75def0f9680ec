//! What a shell variable may hold.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use crate::word::{Shape, Word};

/// The few values that something may have, one for each path that leads here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Choices<T>(SmallVec<[T; 1]>);

impl<T: Clone + PartialEq> Choices<T> {
    const MAX: usize = 8;

    pub fn one(value: T) -> Self {
        Choices(smallvec![value])
    }

    pub fn only(&self) -> Option<&T> {
        self.0.first().filter(|_| self.0.len() == 1)
    }

    pub fn all(&self) -> &[T] {
        &self.0
    }

    pub fn map(&self, change: impl FnMut(&T) -> T) -> Self {
        let mut changed: SmallVec<_> = self.0.iter().map(change).collect();
        changed.dedup();
        Choices(changed)
    }

    /// Adds the values of another path. When there are too many, `unknown` replaces them all.
    pub fn join(&mut self, other: &Self, unknown: impl FnOnce() -> T) {
        for value in &other.0 {
            if !self.0.contains(value) {
                self.0.push(value.clone());
            }
        }
        if self.0.len() > Self::MAX {
            *self = Choices::one(unknown());
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    /// Whatever the environment gave, since the text has not set it.
    Inherited,
    Unset,
    Text(Word),
    /// An indexed array without gaps. A word that may split stands for any number of elements.
    List(Arc<Vec<Word>>),
    /// Unset, or any text.
    Unknown,
}

impl Value {
    /// Any array.
    pub fn unknown_list() -> Value {
        Value::List(Arc::new(vec![Word::hole("the elements of an array", Shape::Words)]))
    }

    /// What covers all of `values`, and any others of their kind.
    pub fn covering<'a>(mut values: impl Iterator<Item = &'a Value>) -> Value {
        if values.any(|value| matches!(value, Value::List(_))) {
            Value::unknown_list()
        } else {
            Value::Unknown
        }
    }
}

/// Whether child processes see a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Export {
    IfInherited,
    Yes,
    No,
    Unknown,
}

/// What `declare` has made of a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Plain,
    /// Assignments fail.
    ReadOnly,
    /// Assignments fail on some paths.
    MaybeReadOnly,
    /// Assignments store something else than was given (`-i`, `-l`, `-u`, `-A`).
    Opaque,
    /// It is another name for this variable, or for one that is not known.
    Reference(Option<SmolStr>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variable {
    pub values: Choices<Value>,
    pub export: Export,
    pub attribute: Attribute,
}

impl Variable {
    pub fn new(value: Value, export: Export) -> Variable {
        Variable { values: Choices::one(value), export, attribute: Attribute::Plain }
    }

    pub fn untouched() -> Variable {
        Variable::new(Value::Inherited, Export::IfInherited)
    }

    pub fn join(&mut self, other: &Variable) {
        let is_untouched = |variable: &Variable| *variable == Variable::untouched();
        // Exporting a variable that keeps its inherited value changes nothing.
        self.export = match (self.export, other.export) {
            (Export::Yes, _) if is_untouched(other) => Export::Yes,
            (_, Export::Yes) if is_untouched(self) => Export::Yes,
            (one, another) if one == another => one,
            _ => Export::Unknown,
        };
        let covering = Value::covering(self.values.all().iter().chain(other.values.all()));
        self.values.join(&other.values, || covering);
        if self.attribute != other.attribute {
            self.attribute = match (&self.attribute, &other.attribute) {
                (Attribute::Reference(_), _) | (_, Attribute::Reference(_)) => {
                    Attribute::Reference(None)
                }
                (one, another) if one.may_refuse() || another.may_refuse() => {
                    Attribute::MaybeReadOnly
                }
                _ => Attribute::Opaque,
            };
        }
    }
}

impl Attribute {
    pub fn may_refuse(&self) -> bool {
        matches!(self, Attribute::ReadOnly | Attribute::MaybeReadOnly)
    }
}
