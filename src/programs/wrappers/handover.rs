//! The wrappers that hand their command over in a way that [`Runs`](crate::Runs) has no name for.

use crate::answer::Cause;
use crate::programs::command_line::{single_quoted, split_known_text};
use crate::programs::invocation::Invocation;
use crate::programs::{Code, Shell};
use crate::registry::{Handler, Role};
use crate::word::{Shape, Word, WordBuilder};

/// What becomes of the command's `words`, if the wrapper is one of those.
pub(super) fn code(invocation: &Invocation, words: &[Word]) -> Option<Code> {
    match (invocation.handler(), words) {
        _ if let Some(program) = program(invocation) => Some(entry_point(program, words)),
        // `"$@"` lets the command be a builtin, as in `sudo -s eval …`.
        (Some(Handler::Sudo), [_, ..]) if invocation.has_role(Role::Shell) => {
            Some(with_arguments(&Word::default(), words.iter().map(with_variables)))
        }
        (Some(Handler::YarnExec), [text, args @ ..]) if !args.is_empty() && is_shell_code(text) => {
            Some(yarn_script(text, args))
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

/// Compose splits an entry point into words, and podman takes a JSON list of them.
fn entry_point(program: &Word, args: &[Word]) -> Code {
    let words = match serde_json::from_str::<Vec<String>>(program.marked()) {
        Ok(words) => words.into_iter().skip_while(String::is_empty).map(Word::from).collect(),
        Err(_) if program.prefix().trim_start().starts_with('[') && program.known().is_none() => {
            return Code::Hidden(program.reason());
        }
        Err(_) => split_known_text(program),
    };
    Code::Argv([&words, args].concat())
}

/// A shell runs `text` with `args` after it.
pub(super) fn with_arguments(text: &Word, args: impl Iterator<Item = Word>) -> Code {
    let args = std::iter::once("sh".into()).chain(args).collect();
    Code::Text(text.then(r#" "$@""#), Shell { args, ..Shell::default() })
}

/// `sudo -s` and `sudo -i` escape all but `$` for the other user's shell, which has its own variables.
fn with_variables(word: &Word) -> Word {
    let mut result = WordBuilder::default();
    for (index, piece) in word.split('$').iter().enumerate() {
        let text = piece.marked();
        let length =
            text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        match (index, length) {
            (0, _) => result.push(piece),
            (_, 0) => result.push(&Word::from("$").then(piece)),
            _ => {
                result.push(&Word::hole(&format!("${}", &text[..length]), Shape::Words));
                result.push(&piece.slice(length..));
            }
        }
    }
    result.finish()
}

fn is_shell_code(word: &Word) -> bool {
    word.marked().contains(|c: char| c.is_whitespace() || ";&|<>()$'\"\\".contains(c))
}

/// From version 2 on, the first word of `yarn exec` is a script, whose arguments start at `$0`.
fn yarn_script(text: &Word, args: &[Word]) -> Code {
    let is_numbered =
        |after: &str| after.trim_start_matches('{').starts_with(|c: char| c.is_ascii_digit());
    if text.marked().split('$').skip(1).any(is_numbered) {
        return Code::Hidden(Cause::Unlisted.because("yarn's own shell fills in the arguments"));
    }
    with_arguments(text, args.iter().cloned())
}
