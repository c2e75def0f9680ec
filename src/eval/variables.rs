//! Reading and assigning variables and positional parameters.

use smol_str::SmolStr;

use super::Evaluator;
use super::state::{Shell, State, list, unknown_directory, unknown_words};
use super::zsh::Difference;
use crate::answer::Answer;
use crate::call::{Attribute, Choices, Export, Inheritance, Value, Variable};
use crate::span::Span;
use crate::syntax::{self, Assignment, Part};
use crate::word::{Origin, Shape, Word};

/// What the shell keeps in a variable of its own, whatever the environment says.
fn kept_by_shell(name: &str) -> Option<Value> {
    Some(match name {
        "BASH" => Value::Text("/bin/bash".into()),
        "IFS" => Value::Text(" \t\n".into()),
        "RANDOM" | "SRANDOM" | "SECONDS" | "LINENO" | "BASHPID" | "PPID" | "UID" | "EUID"
        | "SHLVL" | "EPOCHSECONDS" | "OPTIND" => {
            Value::Text(Word::hole(&format!("${name}"), Shape::Number))
        }
        _ => return None,
    })
}

/// Whether the shell changes the variable in ways that are not followed here.
fn is_volatile(name: &str) -> bool {
    matches!(
        name,
        "BASH_REMATCH"
            | "BASH_COMMAND"
            | "BASH_ARGV"
            | "FUNCNAME"
            | "PIPESTATUS"
            | "DIRSTACK"
            | "BASH_EXECUTION_STRING"
    )
}

impl Shell {
    /// The variable that `name` leads to through references. `None` means that it may be any.
    pub fn referent(&self, name: &str) -> Option<SmolStr> {
        const MAX_REFERENCES: usize = 8;
        let mut name = SmolStr::new(name);
        for _ in 0..MAX_REFERENCES {
            match self.env.variable(&name).map(|variable| &variable.attribute) {
                Some(Attribute::Reference(target)) => name = target.clone()?,
                _ => return Some(name),
            }
        }
        None
    }

    /// The variable as it stands, whether or not the text has set it.
    pub fn variable(&self, name: &str) -> Variable {
        self.env.variable(name).cloned().unwrap_or_else(Variable::untouched)
    }

    /// Whether `name` may be read-only.
    pub fn may_refuse(&self, name: &str) -> bool {
        let variable = self.referent(name).and_then(|name| self.env.variable(&name));
        variable.is_some_and(|variable| variable.attribute.may_refuse())
            || matches!(name, "UID" | "EUID" | "PPID" | "SHELLOPTS" | "BASHOPTS" | "BASH_VERSINFO")
    }

    /// Puts back a variable that was saved by [`Shell::variable`].
    pub fn restore(&mut self, name: &SmolStr, variable: &Variable) {
        if *variable == Variable::untouched() {
            self.env.remove(name)
        } else {
            self.env.insert(name.clone(), variable.clone())
        }
    }
}

impl Evaluator<'_> {
    /// Picks one of `choices` for this round, and keeps to it in `state` by calling `narrow`.
    fn pick<T: Clone + PartialEq>(
        &mut self,
        state: &mut State,
        choices: &Choices<T>,
        narrow: impl FnOnce(&mut Shell, Choices<T>),
    ) -> Option<T> {
        if let Some(only) = choices.only() {
            return Some(only.clone());
        }
        let picked = choices.all()[self.combinations.choose(choices.all().len())?].clone();
        narrow(state.shell_mut(), Choices::one(picked.clone()));
        Some(picked)
    }

    pub(super) fn cwd(&mut self, state: &mut State) -> Word {
        if let Some(only) = state.shell.cwd.only() {
            return only.clone();
        }
        self.pick(state, &state.shell.cwd.clone(), |shell, cwd| shell.cwd = cwd)
            .unwrap_or_else(unknown_directory)
    }

    /// `$1` and on.
    pub(super) fn parameters(&mut self, state: &mut State) -> Vec<Word> {
        match self.pick(state, &state.shell.parameters.clone(), |shell, one| shell.parameters = one)
        {
            Some(Value::List(words)) => {
                self.spend(words.len());
                words.to_vec()
            }
            _ => vec![unknown_words("$@")],
        }
    }

    /// The value of a variable in this round: never [`Value::Inherited`].
    pub(super) fn value(&mut self, name: &str, state: &mut State) -> Value {
        self.tied_list(name, state).map_or_else(|| self.stored(name, state), Value::Text)
    }

    /// As [`Evaluator::value`], before `PATH` has followed zsh's `path`.
    pub(super) fn stored(&mut self, name: &str, state: &mut State) -> Value {
        let Some(name) = state.shell.referent(name).filter(|name| !is_volatile(name)) else {
            return Value::Unknown;
        };
        let variable = state.shell.variable(&name);
        let narrow = |shell: &mut Shell, values| {
            shell.env.insert(name.clone(), Variable { values, ..variable.clone() })
        };
        match self.pick(state, &variable.values, narrow).unwrap_or(Value::Unknown) {
            Value::Inherited | Value::Unset if name == "_" => Value::Unknown,
            Value::Inherited if name == "PWD" => Value::Text(self.cwd(state)),
            Value::Inherited if name == "OLDPWD" => {
                let all = state.shell.previous_cwd.clone();
                self.pick(state, &all, |shell, one| shell.previous_cwd = one)
                    .unwrap_or(Value::Unknown)
            }
            Value::Inherited if let Some(array) = self.tied_array(&name, state) => array,
            Value::Inherited if name == "BASH_SOURCE" && self.as_zsh(Difference::Detail, state) => {
                Value::Unset
            }
            Value::Inherited if name == "BASH_SOURCE" => {
                self.place.origin.script().cloned().map_or(Value::Unknown, Value::Text)
            }
            Value::Inherited => {
                kept_by_shell(&name).unwrap_or_else(|| match state.shell.env.inheritance() {
                    Inheritance::Context => {
                        state.shell.env.inherited(&name).map_or(Value::Unknown, Value::Text)
                    }
                    // A shell makes up some variables, such as PATH, when it is given none.
                    Inheritance::Nothing | Inheritance::Unknown => Value::Unknown,
                })
            }
            value => value,
        }
    }

    /// Whether this round reads the array `name` as zsh does. `None` means that it may go either way.
    pub(super) fn reads_as_zsh(&mut self, name: &str, state: &State) -> Option<bool> {
        let is_array = state.shell.env.variable(name).is_some_and(|variable| {
            variable.values.all().iter().any(|value| matches!(value, Value::List(_)))
        });
        if is_array { self.choose_zsh(Difference::Arrays, state) } else { Some(false) }
    }

    /// The place that `name[index]` stands for in this round. zsh counts from 1, and has nothing at 0.
    pub(super) fn subscript(
        &mut self,
        name: &str,
        index: &syntax::Word,
        state: &mut State,
    ) -> Option<i64> {
        Some(match self.arithmetic(index, state)? {
            index if index < 0 || !self.reads_as_zsh(name, state)? => index,
            0 => i64::MAX,
            index => index - 1,
        })
    }

    /// `$name` as one word, which is empty if the variable is unset.
    pub(super) fn text(&mut self, name: &str, state: &mut State) -> Word {
        match self.value(name, state) {
            Value::Text(word) => word,
            Value::Unset => Word::default(),
            Value::List(words) if words.first().is_none_or(Word::is_single) => {
                words.first().cloned().unwrap_or_default()
            }
            _ => Word::variable(name),
        }
    }

    /// `name=value`, through references and subject to attributes.
    pub(super) fn assign(&mut self, name: &str, value: Value, state: &mut State) {
        let Some(name) = state.shell.referent(name) else { return self.forget_variables(state) };
        let replaces =
            !matches!(value, Value::List(_)) && self.reads_as_zsh(&name, state) == Some(true);
        if state.shell.may_refuse(&name) {
            self.may_abort(state);
        }
        // In zsh, a variable that becomes an array may no longer be exported.
        let may_unexport = matches!(value, Value::List(_)) && self.expects_zsh(state);
        let shell = state.shell_mut();
        let mut variable = shell.variable(&name);
        if may_unexport && variable.export == Export::Yes {
            variable.export = Export::Unknown;
        }
        variable.values = match (&variable.attribute, &value) {
            (Attribute::ReadOnly, _) => return,
            (Attribute::Opaque | Attribute::MaybeReadOnly, _) => {
                Choices::one(Value::covering(variable.values.all().iter().chain([&value])))
            }
            (_, Value::List(_) | Value::Unset | Value::Inherited) => Choices::one(value),
            _ if replaces => Choices::one(value),
            // In bash, assigning text to an array sets its first element.
            (_, Value::Text(_) | Value::Unknown) => {
                variable.values.map(|old| match (old, &value) {
                    (Value::List(_), Value::Text(word)) => with_element(old, Some(0), word.clone()),
                    (Value::List(_), _) => Value::unknown_list(),
                    _ => value.clone(),
                })
            }
        };
        match shell.options.get("allexport") {
            Answer::Yes => variable.export = Export::Yes,
            Answer::Unknown if variable.export != Export::Yes => variable.export = Export::Unknown,
            _ => {}
        }
        shell.env.insert(name, variable);
    }

    /// Sets the variable of a `for`, which for a reference changes what it refers to.
    pub(super) fn assign_loop_variable(
        &mut self,
        name: &str,
        item: Word,
        span: Span,
        state: &mut State,
    ) {
        if self.is_powershell() {
            return self.assign_item(name, item, state);
        }
        let mut variable = state.shell.variable(name);
        if let Attribute::Reference(target) = &mut variable.attribute {
            *target = item.known().filter(|target| syntax::is_name(target)).map(SmolStr::from);
            return state.shell_mut().env.insert(name.into(), variable);
        }
        self.store(name, Value::Text(item), span, state);
    }

    /// Assigns to a name that a builtin was given as an argument: `x`, `x[1]`, or a hole.
    pub(super) fn assign_named(
        &mut self,
        target: &Word,
        value: Value,
        span: Span,
        state: &mut State,
    ) {
        match (target.prefix().split_once('['), target.known()) {
            (Some((name, _)), _) => {
                self.evaluate_arithmetic(&target.slice(name.len()..), span, state);
                self.store(name, Value::unknown_list(), span, state);
            }
            (None, Some(name)) => self.store(name, value, span, state),
            (None, None) => self.forget_variables(state),
        }
    }

    /// As [`Evaluator::assign`], for a value from the text, which may itself come to run.
    pub(super) fn store(&mut self, name: &str, value: Value, span: Span, state: &mut State) {
        let attribute = state.shell.env.variable(name).map(|variable| &variable.attribute);
        let is_opaque = attribute == Some(&Attribute::Opaque);
        if let Value::Text(word) = &value {
            if (is_opaque || name == "PS4") && hides_command(word) {
                self.hidden_code(span, format!("the shell runs what is assigned to {name}"));
            }
            // After `declare -i`, the value is an expression.
            if is_opaque && word.marked().parse::<u8>().is_err() {
                self.may_drop_line(state);
            }
        }
        if matches!(name, "BASH_ALIASES" | "BASH_CMDS") {
            self.hidden_code(span, format!("{name} changes what a command's name stands for"));
        }
        self.note_special_variable(name, &value, span, state);
        self.assign(name, value, state);
    }

    /// After an assignment to a variable whose name is not known.
    pub(super) fn forget_variables(&mut self, state: &mut State) {
        self.forget_own_variables(state);
        state.shell_mut().env.set_inheritance(Inheritance::Unknown);
    }

    /// Makes unknown every variable that the text has set.
    pub(super) fn forget_own_variables(&mut self, state: &mut State) {
        self.spend(state.shell.env.variables().len());
        let env = &mut state.shell_mut().env;
        for name in env.variables().map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            env.forget(&name);
        }
    }

    /// As [`Evaluator::forget_own_variables`], and `$1` and on too.
    pub(super) fn forget_values(&mut self, state: &mut State) {
        self.forget_own_variables(state);
        state.shell_mut().parameters = Choices::one(Value::Unknown);
    }

    /// Outside a builtin, assigning to a read-only variable is an error that drops the line.
    pub(super) fn check_writable(&mut self, name: &str, state: &State) {
        if state.shell.may_refuse(name) {
            self.may_drop_line(state);
        }
    }

    /// Performs an assignment as written.
    pub(super) fn assignment(&mut self, assignment: &Assignment, state: &mut State) {
        let mut value = match assignment.value.parts() {
            [Part::Array(elements)] => self.array(elements, state),
            _ => Value::Text(self.expand_value(&assignment.value, state)),
        };
        if let Some(index) = &assignment.index {
            let index = self.subscript(&assignment.name, index, state);
            let index = index.and_then(|index| usize::try_from(index).ok());
            // The subscript may lie before the first element.
            if index.is_none() {
                self.may_drop_line(state);
            }
            let index = index.filter(|_| !assignment.append);
            let Value::Text(word) = value else {
                return self.store(&assignment.name, Value::Unknown, assignment.span, state);
            };
            let old = self.value_to_extend(&assignment.name, state);
            // In zsh, the subscript of text picks a character.
            let index = index.filter(|_| {
                !matches!(old, Value::Text(_)) || !self.as_zsh(Difference::Arrays, state)
            });
            value = with_element(&old, index, word);
        } else if assignment.append {
            value = self.appended(&assignment.name, value, state);
        }
        self.store(&assignment.name, value, assignment.span, state);
    }

    /// An array that the text builds up from nothing is taken to start empty: arrays are not inherited.
    fn value_to_extend(&mut self, name: &str, state: &mut State) -> Value {
        let env = &state.shell.env;
        let is_new = env.variable(name).is_none() && env.inherited(name).is_none();
        if is_new {
            self.tied_array(name, state).unwrap_or(Value::Unset)
        } else {
            self.value(name, state)
        }
    }

    /// What `name+=value` leaves in the variable.
    pub(super) fn appended(&mut self, name: &str, value: Value, state: &mut State) -> Value {
        match value {
            Value::Text(tail)
                if self.reads_as_zsh(name, state) == Some(true)
                    && matches!(self.value(name, state), Value::List(_)) =>
            {
                self.appended(name, list([tail]), state)
            }
            Value::Text(tail) => {
                let head = self.text(name, state);
                Value::Text(self.concat([&head, &tail], ""))
            }
            Value::List(tail) => {
                let head = elements(&self.value_to_extend(name, state), name);
                self.spend(head.len() / 8);
                list([&head[..], &tail[..]].concat())
            }
            _ => Value::Unknown,
        }
    }
}

/// The words of `"${name[@]}"`.
pub(super) fn elements(value: &Value, name: &str) -> Vec<Word> {
    match value {
        Value::Unset => Vec::new(),
        Value::Text(word) => vec![word.clone()],
        Value::List(words) => words.to_vec(),
        Value::Inherited | Value::Unknown => vec![
            unknown_words(&format!("${{{name}[@]}}")).with_origin(Origin::Variable(name.into())),
        ],
    }
}

/// `array` with `word` at `index`, or any array if that would leave a gap in it.
fn with_element(array: &Value, index: Option<usize>, word: Word) -> Value {
    let mut words = elements(array, "");
    let Some(index) =
        index.filter(|&index| index <= words.len() && words[..index].iter().all(Word::is_single))
    else {
        return Value::unknown_list();
    };
    match words.get_mut(index) {
        Some(old) if old.is_single() => *old = word,
        Some(_) => {
            return list(
                [&words[..index], &[word, unknown_words("the elements of an array")]].concat(),
            );
        }
        None => words.push(word),
    }
    list(words)
}

/// Whether expanding `text` once more would run a command.
pub(super) fn hides_command(text: &Word) -> bool {
    ["$(", "`", "${ ", "${|"].iter().any(|opener| text.marked().contains(opener))
}
