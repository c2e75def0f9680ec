//! Variables: their flavours, who may set them, and their values where two arms meet.

use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use smol_str::SmolStr;

use super::Make;
use super::expand::Internal;
use super::syntax::{Assignment, Operator};
use crate::answer::Known;
use crate::programs::EnvChange;
use crate::programs::tasks::plan::not_followed;
use crate::programs::tasks::values::{data, trimmed, without_unset};
use crate::word::{HoleKind, Shape, Word};

pub(super) type Variables = OrdMap<SmolStr, Variable>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Variable {
    /// Always expanded on use, so a value that is expanded already has each `$` doubled.
    pub text: SmolStr,
    pub is_simple: bool,
    pub origin: Origin,
    pub is_exported: Option<bool>,
    /// Only some arms of a condition set it.
    pub may_be_unset: bool,
}

/// An assignment has no effect on a variable of a later origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    #[default]
    Undefined,
    Default,
    Environment,
    File,
    CommandLine,
    Override,
}

/// The value of the variable `name`, when nothing that was read sets it.
pub(super) fn unset(name: &str) -> Word {
    let label = format!("$({name})");
    match name {
        ".SHELLSTATUS" | ".FEATURES" | ".VARIABLES" | ".INCLUDE_DIRS" | "MAKE_VERSION"
        | "MAKE_HOST" | "MAKELEVEL" | "MAKE_COMMAND" | "MAKEINFO" | "FC" => data(&label),
        _ if name.starts_with("COMPILE.") || name.starts_with("LINK.") => data(&label),
        // Only Windows sets `OS`, and no environment sets a name such as `$@`.
        _ if name == "OS" || !name.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            Word::default()
        }
        _ => Word::hole_of(HoleKind::Unset, &label, Shape::Text),
    }
}

/// make's own variables for the programs that it has rules for.
const BUILT_IN: [(&str, &str); 15] = [
    ("MAKE", "make"),
    ("SHELL", "/bin/sh"),
    (".SHELLFLAGS", "-c"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("CPP", "$(CC) -E"),
    ("AR", "ar"),
    ("AS", "as"),
    ("LD", "ld"),
    ("LEX", "lex"),
    ("YACC", "yacc"),
    ("RM", "rm -f"),
    ("COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) -c"),
    ("COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c"),
    ("LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS)"),
];

/// The variables that change how make reads or searches.
const NOT_FOLLOWED: [&str; 3] = ["VPATH", ".RECIPEPREFIX", ".EXTRA_PREREQS"];

impl Make<'_, '_> {
    /// The variable `name`, wherever it comes from.
    pub fn variable(&mut self, name: &str) -> Variable {
        if let Some(variable) = self.variables.get(name) {
            return variable.clone();
        }
        if let Some(value) = self.plan.call.env.get(name).filter(|_| name != "SHELL") {
            let (text, origin) = (self.source(&value).into(), Origin::Environment);
            return Variable { text, origin, is_exported: Some(true), ..Variable::default() };
        }
        let built_in = BUILT_IN.iter().find(|(own, _)| *own == name);
        let (text, origin) = built_in.map_or(("", Origin::Undefined), |it| (it.1, Origin::Default));
        Variable { text: text.into(), origin, ..Variable::default() }
    }

    /// Gives `name` a value that needs no expansion.
    pub fn set(&mut self, name: &str, value: &Word, origin: Origin) {
        let text = self.escaped(value).into();
        let variable = Variable { text, is_simple: true, origin, ..Variable::default() };
        self.variables.insert(name.into(), variable);
    }

    pub fn export(&mut self, name: &str, is_exported: bool) {
        let old = self.variable(name);
        let origin = old.origin.max(Origin::Default);
        // What is exported before it has a value is defined, and empty.
        let text = match old.origin {
            Origin::Undefined => self.escaped(&unset(name)).into(),
            _ => old.text.clone(),
        };
        self.variables
            .insert(name.into(), Variable { text, is_exported: Some(is_exported), origin, ..old });
    }

    pub fn assign(&mut self, assignment: &Assignment, origin: Origin) -> Known<()> {
        let name = trimmed(&without_unset(&self.expand(&assignment.name)?));
        let name = name.require()?;
        if NOT_FOLLOWED.contains(&name) || assignment.overrides && self.undecided > 0 {
            return Err(not_followed(&format!("how the makefile sets {name}")));
        }
        let before = assignment.is_uncertain.then(|| self.variables.clone());
        let origin = if assignment.overrides { Origin::Override } else { origin };
        let (old, value) = (self.variable(name), &assignment.value);
        let is_set = old.origin != Origin::Undefined;
        let (text, is_simple) = match assignment.operator {
            Operator::Simple => (self.expand_now(value)?, true),
            Operator::Shell => {
                let command = self.expand(value)?;
                let output = self.shell(&command)?;
                (self.source(&output), false)
            }
            Operator::Append if is_set => {
                let tail = if old.is_simple { self.expand_now(value)? } else { value.clone() };
                let space = if old.text.is_empty() { "" } else { " " };
                (format!("{}{space}{tail}", old.text), old.is_simple)
            }
            Operator::Default if old.may_be_unset => (self.choice("", &old.text, value), false),
            Operator::Default if is_set => (old.text.to_string(), old.is_simple),
            _ => (value.clone(), false),
        };
        self.plan.spend(text.len())?;
        let is_exported = old.is_exported.or((origin == Origin::CommandLine).then_some(true));
        let new =
            Variable { text: text.into(), is_simple, origin, is_exported, may_be_unset: false };
        if origin >= old.origin {
            self.variables.insert(name.into(), new);
        }
        if assignment.exports {
            self.export(name, true);
        }
        before.map_or(Ok(()), |before| self.join(&before, &before))
    }

    /// Expands `text`, and escapes the result. If that fails, only the lines that use it are unknown.
    pub fn expand_now(&mut self, text: &str) -> Known<String> {
        let value = self.expand(text).or_else(|reason| {
            self.plan.recover(reason, &self.site(""))?;
            Ok(Word::unknown("a value in the makefile"))
        })?;
        Ok(self.escaped(&value))
    }

    /// Text that expands as either `one` or `other` does. What both add to `base` stays apart from it.
    fn choice(&mut self, base: &str, one: &str, other: &str) -> String {
        let (base, tails) = match (one.strip_prefix(base), other.strip_prefix(base)) {
            _ if one == other => return one.to_owned(),
            (Some(one), Some(other)) => (base, [one, other]),
            _ => ("", [one, other]),
        };
        base.to_owned() + &self.reference_to(Internal::Either(tails.map(str::to_owned)))
    }

    /// Takes in the variables that the `other` arm of a condition left. Both arms began with `base`.
    pub fn join(&mut self, base: &Variables, other: &Variables) -> Known<()> {
        let name = |difference| match difference {
            DiffItem::Add(name, _)
            | DiffItem::Remove(name, _)
            | DiffItem::Update { old: (name, _), .. } => SmolStr::clone(name),
        };
        for name in self.variables.diff(other).map(name).collect::<Vec<_>>() {
            let own = self.variable(&name);
            let theirs = other.get(&name).cloned().unwrap_or_else(|| {
                self.variables.remove(&name);
                self.variable(&name)
            });
            let is_unset = |variable: &Variable| variable.origin == Origin::Undefined;
            let start = base.get(&name).map_or("", |variable| &variable.text);
            let text = self.choice(start, &own.text, &theirs.text);
            self.plan.spend(own.text.len() + theirs.text.len())?;
            let joined = Variable {
                text: text.into(),
                is_simple: [&own, &theirs].iter().all(|one| one.is_simple || is_unset(one)),
                origin: own.origin.max(theirs.origin),
                is_exported: own.is_exported.max(theirs.is_exported),
                may_be_unset: [&own, &theirs].iter().any(|one| one.may_be_unset || is_unset(one)),
            };
            self.variables.insert(name, joined);
        }
        Ok(())
    }

    /// What recipes find changed in their environment.
    pub fn environment(&mut self) -> Known<Vec<EnvChange>> {
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let mut changes = Vec::new();
        for (name, variable) in self.variables.clone() {
            self.plan.spend(0)?;
            let by_default =
                self.exports_all && variable.origin > Origin::Default && name != "SHELL";
            match variable.is_exported {
                _ if !is_name(&name) => {}
                Some(false) => changes.push(EnvChange::Unset(name)),
                None if !by_default => {}
                _ => {
                    let value = self.expand(&variable.text).map(|value| self.plan.plain(&value));
                    let value = value.unwrap_or_else(|_| Word::unknown(&name));
                    changes.push(EnvChange::Set(name, value));
                }
            }
        }
        let own = self.expand("$(MAKEFLAGS)")?;
        let added = own.strip_prefix(self.flags().marked()).unwrap_or(own);
        let flags = self.plan.plain(&self.flags().then(" ").then(added));
        changes.push(EnvChange::Set("MAKEFLAGS".into(), flags));
        Ok(changes)
    }
}
