//! Builtins that declare, export and unset variables.

use smol_str::SmolStr;

use super::{Invocation, name_and_value};
use crate::answer::Cause;
use crate::call::{Attribute, Choices, Export, Value, Variable};
use crate::eval::Evaluator;
use crate::eval::state::{Flow, Hidden, State, list, may_be_undefined};
use crate::eval::variables::hides_command;
use crate::eval::zsh::Difference;
use crate::options::{Parsed, Spec};
use crate::syntax::is_name;
use crate::word::Word;

const OPTIONS: Spec =
    Spec::new("-a -A -f -F -g -i -I -l -n -p -r -t -u -x +a +i +l +n +t +u +x").stop_at_operand();

/// `declare`, `typeset`, `local`, `export` and `readonly`.
pub(super) fn declare(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = OPTIONS.parse(invocation.args);
    let exports = invocation.name() == "export" && !parsed.has("-n") || parsed.has("-x");
    if parsed.operands.is_empty() || ["-p", "-f", "-F"].into_iter().any(|option| parsed.has(option))
    {
        state.stdout.push_unknown();
        for name in parsed.operands.iter().filter(|_| exports && parsed.has("-f")) {
            let definitions = state.shell_mut().functions.get_mut(name.marked());
            definitions.into_iter().flatten().flatten().for_each(|it| it.exported = true);
        }
        return Flow::either(state);
    }
    if invocation.name() == "local"
        && this.active.functions.is_empty()
        && !this.as_zsh(Difference::Detail, &state)
    {
        return Flow::fails(state);
    }
    let first = invocation.call.argv.len() - parsed.operands.len();
    for (at, &operand) in parsed.operands.iter().enumerate() {
        let (target, text) = name_and_value(operand);
        let array = invocation.arrays.binary_search_by_key(&(first + at), |(place, _)| *place);
        let array = array.ok().map(|found| invocation.arrays[found].1.clone());
        let name = target.known().map(|name| name.strip_suffix('+').unwrap_or(name));
        match name.filter(|name| is_name(name)) {
            _ if operand.may_split() => this.forget_variables(&mut state),
            Some(name) => {
                let declaration = Declaration {
                    invocation,
                    parsed: &parsed,
                    exports,
                    appends: target.marked().ends_with('+'),
                };
                declaration.apply(this, name.into(), array.or(text.map(Value::Text)), &mut state);
            }
            None => {
                this.may_abort(&state);
                this.assign_named(&target, Value::Unknown, invocation.span, &mut state);
            }
        }
    }
    let is_writable = |operand: &Word| {
        let name = operand.prefix().split_once('=').map(|(name, _)| name);
        !operand.may_split()
            && name.is_some_and(|name| is_name(name) && !state.shell.may_refuse(name))
    };
    let works = invocation.name() == "export"
        && invocation.call.redirections.is_empty()
        && invocation.args.iter().all(is_writable);
    if works { Flow::succeeds(state) } else { Flow::either(state) }
}

/// How one operand of `declare` or its kin is treated.
struct Declaration<'a, 'w> {
    invocation: &'a Invocation<'a>,
    parsed: &'a Parsed<'w>,
    exports: bool,
    appends: bool,
}

impl Declaration<'_, '_> {
    fn apply(
        &self,
        this: &mut Evaluator,
        name: SmolStr,
        mut value: Option<Value>,
        state: &mut State,
    ) {
        let (builtin, span) = (self.invocation.name(), self.invocation.span);
        let has = |option| self.parsed.has(option);
        let is_scoped = !this.active.functions.is_empty()
            && match builtin {
                "export" => false,
                // In zsh, `readonly` makes a local variable, and `typeset -x` a global one.
                "readonly" => this.as_zsh(Difference::Detail, state),
                "local" => true,
                _ => !(has("-x") && this.as_zsh(Difference::Detail, state)),
            };
        // zsh prints a variable that is declared again.
        let is_again = !is_scoped || state.shell.hidden.contains_key(&name);
        if is_again
            && value.is_none()
            && self.parsed.options.is_empty()
            && builtin != "export"
            && this.expects_zsh(state)
        {
            state.stdout.push_unknown();
        }
        if is_scoped && !has("-g") {
            make_local(&name, this.expects_zsh(state), state);
        } else if is_scoped && this.is_local(&name, state) {
            let reason = format!("the global {name} is set while a local one hides it");
            this.gap(span, Cause::Value.because(reason));
        }
        let refers = has("-n") && builtin != "export";
        let name =
            if refers || has("+n") { name } else { state.shell.referent(&name).unwrap_or(name) };
        let mut variable = state.shell.variable(&name);
        if refers {
            let target = value.take().unwrap_or_else(|| this.value(&name, state));
            variable.attribute = Attribute::Reference(self.referent(this, &target));
        } else if ["-i", "-l", "-u", "-A", "+n"].into_iter().any(has)
            && !variable.attribute.may_refuse()
        {
            (variable.attribute, variable.values) = (
                Attribute::Opaque,
                Choices::one(if has("-A") {
                    Value::unknown_list()
                } else {
                    Value::covering(variable.values.all().iter())
                }),
            );
        } else if ["-i", "-l", "-u"].into_iter().any(has) && this.expects_zsh(state) {
            // zsh converts even a read-only variable.
            variable.values = Choices::one(Value::covering(variable.values.all().iter()));
        } else if has("-a")
            && value.is_none()
            && matches!(variable.values.only(), Some(Value::Unset | Value::Inherited))
        {
            variable.values = Choices::one(list([]));
        } else if value.is_none()
            && variable.values.only() == Some(&Value::Unset)
            && this.expects_zsh(state)
        {
            // zsh makes it empty, though a child still finds it unset.
            variable.values.join(&Choices::one(Value::Text(Word::default())), || Value::Unknown);
        }
        if self.exports {
            variable.export = Export::Yes;
        } else if has("+x") || builtin == "export" {
            // A child may then find the variable that this one hides.
            variable.export =
                if this.is_local(&name, state) { Export::Unknown } else { Export::No };
        }
        state.shell_mut().env.insert(name.clone(), variable);
        // zsh evaluates the old value of a new integer.
        if has("-i") && value.is_none() {
            this.may_abort(state);
        }
        if let Some(value) = value {
            self.assign(this, &name, value, state);
        }
        if (builtin == "readonly" || has("-r")) && !refers {
            let variable =
                Variable { attribute: Attribute::ReadOnly, ..state.shell.variable(&name) };
            state.shell_mut().env.insert(name, variable);
        }
    }

    fn referent(&self, this: &mut Evaluator, target: &Value) -> Option<SmolStr> {
        let Value::Text(target) = target else { return None };
        if hides_command(target) {
            this.hidden_code(
                self.invocation.span,
                "a reference runs the substitutions in a subscript",
            );
        }
        target.known().filter(|target| is_name(target)).map(SmolStr::from)
    }

    fn assign(&self, this: &mut Evaluator, name: &str, mut value: Value, state: &mut State) {
        // For an array, quoted parentheses are expanded once more.
        if let Value::Text(text) = &value
            && text.prefix().starts_with('(')
            && (self.parsed.has("-a")
                || self.parsed.has("-A")
                || matches!(this.value(name, state), Value::List(_)))
        {
            if hides_command(text) {
                this.hidden_code(
                    self.invocation.span,
                    "the shell runs the substitutions in an array given as text",
                );
            }
            value = Value::unknown_list();
        }
        // zsh refuses to declare text in place of an array.
        if matches!(value, Value::Text(_)) && this.reads_as_zsh(name, state) != Some(false) {
            this.may_abort(state);
        }
        let value = if self.appends { this.appended(name, value, state) } else { value };
        this.store(name, value, self.invocation.span, state);
    }
}

fn make_local(name: &SmolStr, may_be_zsh: bool, state: &mut State) {
    let shell = state.shell_mut();
    let outer = shell.variable(name);
    match shell.hidden.get_mut(name) {
        Some(Hidden { always: true, .. }) => {}
        Some(hidden) => {
            hidden.variable.join(&outer);
            hidden.always = true;
            shell.env.forget(name);
        }
        None => {
            let local = match shell.env.export_of(name, &outer) {
                // zsh hides a read-only variable, and bash does so only if that is local too.
                _ if outer.attribute.may_refuse() => Variable {
                    attribute: Attribute::MaybeReadOnly,
                    ..Variable::new(Value::unknown_list(), Export::Unknown)
                },
                Export::No => Variable::new(Value::Unset, outer.export),
                // zsh exports the local only if the name is special to it.
                _ if may_be_zsh && !matches!(name.as_str(), "PATH" | "HOME") => {
                    Variable::new(Value::Unknown, Export::Unknown)
                }
                // Until it is assigned, children still see the outer value.
                _ => Variable::new(Value::Unknown, outer.export),
            };
            shell.env.insert(name.clone(), local);
            shell.hidden.insert(name.clone(), Hidden { variable: outer, always: true });
        }
    }
}

impl Evaluator<'_> {
    fn is_local(&self, name: &SmolStr, state: &State) -> bool {
        state.shell.hidden.contains_key(name) || self.is_callers_local(name)
    }

    fn is_callers_local(&self, name: &SmolStr) -> bool {
        self.active.functions.iter().any(|frame| frame.callers_locals.contains_key(name))
    }
}

pub(super) fn unset(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-f -n -v").stop_at_operand().parse(invocation.args);
    for operand in &parsed.operands {
        let Some(name) = operand.known().filter(|name| !name.contains('[')).map(SmolStr::from)
        else {
            this.assign_named(operand, Value::Unknown, invocation.span, &mut state);
            continue;
        };
        if parsed.has("-f") {
            state.shell_mut().functions.remove(&name);
            continue;
        }
        // Without `-v`, a function goes if no variable has the name.
        if !parsed.has("-v") {
            may_be_undefined(&mut state.shell_mut().functions, &name);
        }
        let Some(name) = (if parsed.has("-n") { Some(name) } else { state.shell.referent(&name) })
        else {
            this.forget_variables(&mut state);
            continue;
        };
        if state.shell.may_refuse(&name) {
            this.may_abort(&state);
        }
        let unknown = Variable::new(Value::Unknown, Export::Unknown);
        // Unsetting a caller's local shows what it hid. Unsetting one's own shows it to children.
        let shows_outer = match state.shell.hidden.get(&name) {
            Some(own) if state.shell.env.export_of(&name, &own.variable) != Export::No => true,
            own => this.is_callers_local(&name) && !own.is_some_and(|own| own.always),
        };
        let variable = match state.shell.variable(&name).attribute {
            Attribute::ReadOnly => continue,
            attribute @ (Attribute::Opaque | Attribute::MaybeReadOnly) => {
                Variable { attribute, values: Choices::one(Value::unknown_list()), ..unknown }
            }
            _ if shows_outer => unknown,
            _ => Variable::new(Value::Unset, Export::No),
        };
        state.shell_mut().env.insert(name, variable);
    }
    Flow::either(state)
}

/// `let`
pub(super) fn evaluate(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    for expression in invocation.args {
        this.evaluate_arithmetic(expression, invocation.span, &mut state);
    }
    Flow::either(state)
}

/// `test -v 'a[...]'` evaluates the subscript.
pub(super) fn test(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let subscripted = |pair: &&[Word]| pair[0].is("-v") && pair[1].marked().contains('[');
    for pair in invocation.args.windows(2).filter(subscripted) {
        this.evaluate_arithmetic(&pair[1], invocation.span, &mut state);
    }
    match invocation.args.strip_suffix(&["]".into()]).unwrap_or(invocation.args) {
        [flag, path] => this.test_file(flag.marked(), path, state),
        [not, flag, path] if not.is("!") => this.test_file(flag.marked(), path, state).negated(),
        _ => Flow::either(state),
    }
}
