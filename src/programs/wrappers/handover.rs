//! The wrappers that hand their command over in a way that [`Runs`](crate::Runs) has no name for.

use crate::programs::command_line::split_known_text;
use crate::programs::invocation::Invocation;
use crate::programs::{Code, Shell};
use crate::registry::{Handler, Role, Runs};
use crate::word::{Shape, Word};

/// What becomes of the command's `words`, if the wrapper is one of those.
pub(super) fn code(invocation: &Invocation, words: &[Word]) -> Option<Code> {
    let is_shell_code = |word: &Word| {
        word.marked().contains(|c: char| c.is_whitespace() || ";&|<>()$'\"\\".contains(c))
    };
    let program = program(invocation).filter(|_| invocation.entry.runs() != Runs::Shell);
    match (invocation.handler(), program, words) {
        (_, Some(program), _) if program.prefix().trim_start().starts_with('[') => {
            Some(Code::not_followed("an entry point that is a JSON list"))
        }
        (_, Some(program), _) => Some(Code::Argv([&split_known_text(program), words].concat())),
        // The other user's shell expands `$` with its own variables, and may run a builtin.
        (Some(Handler::Sudo), _, [_, ..]) if invocation.has_role(Role::Shell) => {
            let variable = Word::hole("a variable of sudo's shell", Shape::Words);
            let expanded = |it: &Word| {
                it.split_once('$').map_or(it.clone(), |(start, _)| start.then(&variable))
            };
            Some(with_arguments(&Word::default(), words.iter().map(expanded)))
        }
        (Some(Handler::YarnExec), _, [text, _, ..]) if is_shell_code(text) => {
            Some(Code::not_followed("how yarn's shell fills in the arguments"))
        }
        _ => None,
    }
}

fn program<'a>(invocation: &'a Invocation) -> Option<&'a Word> {
    invocation.role_value(Role::Program).filter(|program| !program.is(""))
}

/// Whether an option such as `hyperfine --shell` or `su -s` has something else than a shell run the code.
pub(super) fn replaces_shell(invocation: &Invocation) -> bool {
    let replaced = program(invocation).filter(|_| invocation.entry.runs() == Runs::Shell);
    let is_shell = |name: &str| matches!(name, "" | "none" | "default" | "sh" | "bash" | "zsh");
    let shell = invocation.role_value(Role::Interpreter).or(replaced);
    shell.is_some_and(|shell| !shell.file_name().is_some_and(is_shell))
}

/// A shell runs `text` with `args` after it.
pub(super) fn with_arguments(text: &Word, args: impl Iterator<Item = Word>) -> Code {
    let args = std::iter::once("sh".into()).chain(args).collect();
    Code::Text(text.then(r#" "$@""#), Shell { args, ..Shell::default() })
}
