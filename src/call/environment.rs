//! The variables of a shell, and the part of them that its children see.

use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use smol_str::SmolStr;

use super::{Choices, Export, Value, Variable};
use crate::word::Word;
use crate::world::{Context, Input};

/// Variables that the text set, over those that the process inherited. Clones share their storage.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    variables: OrdMap<SmolStr, Variable>,
    inheritance: Inheritance,
    context: Context,
}

/// Where a variable that the text did not set comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inheritance {
    Context,
    Nothing,
    Unknown,
}

impl Environment {
    pub fn new(context: &Context) -> Environment {
        Environment {
            variables: OrdMap::new(),
            inheritance: Inheritance::Context,
            context: context.clone(),
        }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// What a program finds in its environment under `name`. `None` means that it is not set.
    pub fn get(&self, name: &str) -> Option<Word> {
        let unknown = || Some(Word::variable(name));
        let Some(variable) = self.variables.get(name) else { return self.inherited(name) };
        match (self.export_of(name, variable), variable.values.only()) {
            (Export::No, _) | (_, Some(Value::Unset)) => None,
            (_, Some(Value::Inherited)) => self.inherited(name),
            (Export::Yes, Some(Value::Text(word))) => Some(word.clone()),
            _ => unknown(),
        }
    }

    /// As [`Environment::get`], but only for a variable that the text itself set.
    pub fn set_by_text(&self, name: &str) -> Option<Word> {
        self.variables.contains_key(name).then(|| self.get(name))?
    }

    /// Sets and exports a variable, or with `None` removes it.
    pub fn put(&mut self, name: &str, value: Option<Word>) {
        let variable = match value {
            Some(word) => Variable::new(Value::Text(word), Export::Yes),
            None => Variable::new(Value::Unset, Export::No),
        };
        self.insert(name.into(), variable);
    }

    /// Drops every variable.
    pub fn reset(&mut self, inheritance: Inheritance) {
        self.variables.clear();
        self.inheritance = inheritance;
    }

    pub fn inheritance(&self) -> Inheritance {
        self.inheritance
    }

    pub fn set_inheritance(&mut self, inheritance: Inheritance) {
        self.inheritance = inheritance;
    }

    pub fn inherited(&self, name: &str) -> Option<Word> {
        match self.inheritance {
            Inheritance::Context => {
                let value = self.context.world().variable(name)?;
                self.context.note_input(Input::Variable(name.into()));
                Some(value.into())
            }
            Inheritance::Nothing => None,
            Inheritance::Unknown => Some(Word::variable(name)),
        }
    }

    /// Whether children see `variable`: never [`Export::IfInherited`].
    pub fn export_of(&self, name: &str, variable: &Variable) -> Export {
        match variable.export {
            Export::IfInherited if self.inheritance == Inheritance::Unknown => Export::Unknown,
            Export::IfInherited if self.inherited(name).is_some() => Export::Yes,
            Export::IfInherited => Export::No,
            decided => decided,
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub fn variables(&self) -> impl ExactSizeIterator<Item = (&SmolStr, &Variable)> {
        self.variables.iter()
    }

    pub fn insert(&mut self, name: SmolStr, variable: Variable) {
        self.variables.insert(name, variable);
    }

    /// Makes a variable's value unknown, and keeps the rest of it.
    pub fn forget(&mut self, name: &SmolStr) {
        let mut variable = self.variable(name).cloned().unwrap_or_else(Variable::untouched);
        variable.values = Choices::one(Value::covering(variable.values.all().iter()));
        self.insert(name.clone(), variable);
    }

    pub fn remove(&mut self, name: &str) {
        self.variables.remove(name);
    }

    /// The names of the variables that differ, at a cost that depends on how many do.
    pub fn differences<'a>(&'a self, other: &'a Environment) -> impl Iterator<Item = &'a SmolStr> {
        self.variables.diff(&other.variables).map(|difference| match difference {
            DiffItem::Add(name, _)
            | DiffItem::Remove(name, _)
            | DiffItem::Update { old: (name, _), .. } => name,
        })
    }

    /// Takes in the variables of another path through the text.
    pub fn join(&mut self, other: &Environment) {
        if self.inheritance != other.inheritance {
            self.inheritance = Inheritance::Unknown;
        }
        for name in self.differences(other).cloned().collect::<Vec<_>>() {
            let mut variable = self.variable(&name).cloned().unwrap_or_else(Variable::untouched);
            variable.join(other.variable(&name).unwrap_or(&Variable::untouched()));
            self.insert(name, variable);
        }
    }
}
