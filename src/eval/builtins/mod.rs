//! The shell's builtins. One that is not modelled makes unknown whatever it may change.

mod control;
mod declare;
mod directory;
mod input;
mod output;
mod settings;
pub(super) mod zsh;

use super::Evaluator;
use super::state::{Flow, State};
use crate::call::{Call, Value};
use crate::span::Span;
use crate::syntax;
use crate::word::Word;

/// One call of a builtin.
#[derive(Debug)]
pub(super) struct Invocation<'a> {
    pub call: &'a Call,
    pub args: &'a [Word],
    /// The arrays in `declare name=(...)`, by their place in the call's argv.
    pub arrays: &'a [(usize, Value)],
    pub span: Span,
}

impl Invocation<'_> {
    fn name(&self) -> &str {
        self.call.argv[0].marked()
    }

    /// Whether one of `letters` is among the options before the first operand.
    fn has_flag(&self, letters: &[char]) -> bool {
        let mut flags = self.args.iter().map_while(|word| word.prefix().strip_prefix('-'));
        flags.any(|flags| flags.contains(letters))
    }
}

pub(super) type Builtin = fn(&mut Evaluator, &Invocation, State) -> Flow;

pub(super) fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "cd" => directory::cd,
        "pushd" => directory::pushd,
        "popd" => directory::popd,
        "dirs" => directory::dirs,
        "pwd" => directory::pwd,
        "echo" => output::echo,
        "printf" => output::printf,
        "read" => input::read,
        "mapfile" | "readarray" => input::mapfile,
        "getopts" => input::getopts,
        "wait" => input::wait,
        _ if syntax::declares(name) => declare::declare,
        "unset" => declare::unset,
        "let" => declare::evaluate,
        "test" | "[" => declare::test,
        "set" => settings::set,
        "shopt" => settings::shopt,
        "shift" => settings::shift,
        "alias" => settings::alias,
        "unalias" => settings::unalias,
        "trap" => settings::trap,
        "eval" => control::eval,
        "source" | "." => control::source,
        "command" | "builtin" | "exec" | "noglob" | "nocorrect" | "repeat" => {
            control::run_arguments
        }
        "exit" | "logout" | "return" => control::leave,
        "break" | "continue" => control::jump,
        "hash" | "enable" | "fc" | "compgen" | "jobs" | "bind" => control::may_run_code,
        ":" | "true" | "false" | "disown" | "bg" | "fg" | "complete" => {
            |_, _, state| Flow::either(state)
        }
        "type" => control::locate,
        "help" | "kill" | "times" | "umask" | "ulimit" | "history" | "caller" => {
            |_, _, state| Flow::prints_anything(state)
        }
        _ => return None,
    })
}

/// The two sides of `name=value`, or a `name` alone.
fn name_and_value(operand: &Word) -> (Word, Option<Word>) {
    operand
        .split_once('=')
        .map_or_else(|| (operand.clone(), None), |(name, value)| (name, Some(value)))
}
