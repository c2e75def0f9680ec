//! Variables that steer a program or the shell: `PATH`, `LD_PRELOAD`, `GIT_PAGER`.
//!
//! There is no list of those that programs read, so a program may see only variables that are
//! listed as harmless. Others may be set if they stay in the shell, and the shell ignores them.

use super::{Obstacle, Proven};
use crate::answer::Cause;
use crate::call::{Call, Inheritance, Value};
use crate::registry::read_only::{is_harmless_variable, is_special_variable};
use crate::syntax::is_name;
use crate::word::Word;
use crate::world::Context;

/// Checks each variable that the text has set before `call`, or for it.
pub(crate) fn check_environment(call: &Call) -> Proven {
    let env = &call.env;
    if env.inheritance() == Inheritance::Unknown {
        return Err(Cause::Value.because("its environment is not known").into());
    }
    for (name, variable) in env.variables() {
        // The shell sets the first three, and the scan follows what `IFS` does.
        if matches!(name.as_str(), "PWD" | "OLDPWD" | "_" | "IFS")
            || variable.values.only() == Some(&Value::Inherited)
        {
            continue;
        }
        let value = env.get(name);
        let is_unseen = value == env.inherited(name) && !is_special_variable(name);
        if !is_unseen && !is_harmless_variable(name, &value.unwrap_or_default()) {
            return Err(steers(name));
        }
    }
    Ok(())
}

/// Checks an assignment that outlasts its command. Some hosts keep one shell for all their calls,
/// so it counts even at the end of the text.
pub(crate) fn check_assignment(name: &str, value: Option<&Word>, context: &Context) -> Proven {
    let is_unseen = !is_special_variable(name) && context.world().variable(name).is_none();
    if is_name(name) && is_unseen { Ok(()) } else { check_export(name, value) }
}

fn check_export(name: &str, value: Option<&Word>) -> Proven {
    let is_harmless = is_harmless_variable(name, value.unwrap_or(&Word::variable(name)));
    if is_harmless { Ok(()) } else { Err(steers(name)) }
}

/// Checks an operand of `read`, `local`, `export` or their kin: a name, or `name=value`.
pub(super) fn check_declaration(word: &Word, exports: bool, call: &Call) -> Proven {
    let (name, value) = word.split_once('=').map_or((word.clone(), None), |it| (it.0, Some(it.1)));
    let name = name.require()?;
    // Text in parentheses that is assigned to an array is expanded once more.
    let is_array = |value: &Value| matches!(value, Value::List(_));
    if value.is_some()
        && call.env.variable(name).is_some_and(|it| it.values.all().iter().any(is_array))
    {
        return Err(Obstacle::at(word, "is assigned to an array"));
    }
    match exports {
        true => check_export(name, value.as_ref()),
        false => check_assignment(name, value.as_ref(), call.context()),
    }
}

fn steers(name: &str) -> Obstacle {
    Obstacle::at(&name.into(), "is a variable that may change what a program does")
}
