//! The wrappers that hand their command over in a way that [`Runs`](crate::Runs) has no name for.

use crate::answer::Cause;
use crate::programs::command_line::{single_quoted, split_known_text};
use crate::programs::invocation::Invocation;
use crate::programs::{Code, Shell};
use crate::registry::{Handler, Role};
use crate::word::{Shape, Word};

/// What becomes of the command's `words`, if the wrapper is one of those.
pub(super) fn code(invocation: &Invocation, words: &[Word]) -> Option<Code> {
    let hidden = |text| Some(Code::Hidden(Cause::Unlisted.because(text)));
    let is_shell_code = |word: &Word| {
        word.marked().contains(|c: char| c.is_whitespace() || ";&|<>()$'\"\\".contains(c))
    };
    match (invocation.handler(), program(invocation), words) {
        (_, Some(program), _) if program.prefix().trim_start().starts_with('[') => {
            hidden("an entry point that is a JSON list is not followed")
        }
        (_, Some(program), _) => Some(Code::Argv([&split_known_text(program), words].concat())),
        // The other user's shell expands `$` with its own variables, and may run a builtin.
        (Some(Handler::Sudo), _, [_, ..]) if invocation.has_role(Role::Shell) => {
            let expanded = |word: &Word| match word.split_once('$') {
                Some((start, _)) => {
                    start.then(Word::hole("a variable of sudo's shell", Shape::Words))
                }
                None => word.clone(),
            };
            Some(with_arguments(&Word::default(), words.iter().map(expanded)))
        }
        (Some(Handler::YarnExec), _, [text, _, ..]) if is_shell_code(text) => {
            hidden("how yarn's own shell fills in the arguments is not followed")
        }
        _ => None,
    }
}

fn program<'a>(invocation: &'a Invocation) -> Option<&'a Word> {
    invocation.role_value(Role::Program).filter(|program| !program.is(""))
}

/// `code` as it is run when an option such as `hyperfine --shell` names another shell.
pub(super) fn through_chosen_shell(invocation: &Invocation, code: Code) -> Code {
    let is_program = |shell: &&Word| !matches!(shell.marked(), "" | "none" | "default");
    let Some(shell) = invocation.role_value(Role::Interpreter).filter(is_program) else {
        return code;
    };
    let mut argv = split_known_text(shell);
    match code {
        Code::Text(text, _) => argv.extend(["-c".into(), text]),
        Code::Argv(words) => {
            let quoted: Vec<_> = words.iter().map(single_quoted).collect();
            argv.extend(["-c".into(), Word::join(&quoted, " ")]);
        }
        Code::Stdin(_) => {}
        Code::File(..) | Code::Hidden(_) => return code,
    }
    Code::Argv(argv)
}

/// `su -s PROGRAM` gives the program what a shell would get.
pub(super) fn in_place_of_shell(invocation: &Invocation, words: &[Word]) -> Option<Code> {
    let mut argv = vec![program(invocation)?.clone()];
    argv.extend(
        invocation.role_value(Role::Code).into_iter().flat_map(|text| ["-c".into(), text.clone()]),
    );
    argv.extend_from_slice(words);
    Some(Code::Argv(argv))
}

/// A shell runs `text` with `args` after it.
pub(super) fn with_arguments(text: &Word, args: impl Iterator<Item = Word>) -> Code {
    let args = std::iter::once("sh".into()).chain(args).collect();
    Code::Text(text.then(r#" "$@""#), Shell { args, ..Shell::default() })
}
