//! Code of other languages, given on the command line or on standard input.
//!
//! Nothing is interpreted. Text in the code is data unless the code starts a process; then the
//! command is launched with a doubt if literals spell it, and is a gap if not.

mod arguments;
mod imports;
mod languages;
mod lexer;
mod processes;
mod sed;
mod windows;

use memchr::memmem;

use self::languages::{Family, Language};
use self::processes::Processes;
use super::{Code, Launch, Route, Surroundings, Via};
use crate::answer::Cause;
use crate::call::Call;
use crate::word::Word;

pub(crate) fn is_listed(name: &str) -> bool {
    Language::of(name).is_some()
}

pub(crate) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let only = |commands| Processes { commands, ..Processes::default() };
    let Processes { mut commands, has_hidden, may_move } = match name {
        "sed" | "gsed" => only(sed::commands(call.args())),
        "pwsh" | "powershell" | "cmd" => only(windows::command(call.args()).into_iter().collect()),
        _ => {
            let Some(language) = Language::of(name) else { return };
            let Some(code) = code(name, &language, call.args(), surroundings) else { return };
            if !code.has_open_hole() && !is_marked(code.marked(), &language) {
                return;
            }
            processes::find(code.marked(), &language)
        }
    };
    if has_hidden {
        let text = format!("the {name} code may start a command that it does not write out");
        commands.push(Code::Hidden(Cause::InlineCode.because(text)));
    }
    launches.extend(commands.into_iter().map(|code| Launch {
        directory:
            may_move.then(|| Word::unknown(&format!("the directory that the {name} code chooses"))),
        stdin: Some(Word::unknown(&format!("what the {name} code writes"))),
        doubt: Some(Cause::InlineCode.because(format!("the {name} code may start this command"))),
        ..Launch::new(code, Via::new(Route::InlineCode, name))
    }));
}

/// The code that the interpreter is given, unless it runs a file.
fn code(
    name: &str,
    language: &Language,
    args: &[Word],
    surroundings: &dyn Surroundings,
) -> Option<Word> {
    let (subcommand, args) = match (name, args) {
        ("deno" | "bun", [first, rest @ ..]) if first.is("eval") || first.is("run") => {
            (first.known(), rest)
        }
        _ => (None, args),
    };
    let mut parsed = language.options.stop_at_operand().parse(args);
    let mut operand = parsed.operands.first().copied();
    // What looks like a script may be the value of an option that is not listed.
    if !parsed.unlisted.is_empty() && !parsed.has_role("code") && !parsed.has_role("leaf") {
        parsed = language.options.parse(args);
        operand = parsed.operands.iter().copied().find(|word| word.is("-")).or(operand);
    }
    let first = parsed.options.iter().find_map(|given| given.definition.role());
    let texts = || parsed.with_role("code").filter_map(|given| given.value.as_ref());
    match (first, operand) {
        (Some("code"), _) if texts().next().is_some() => Some(Word::join(texts(), "\n")),
        (Some("code"), Some(operand)) => Some(operand.clone()),
        (Some("leaf"), _) => None,
        _ if language.family == Family::Awk || subcommand == Some("eval") => operand.cloned(),
        (_, Some(file)) if !matches!(file.marked(), "-" | "/dev/stdin" | "/dev/fd/0") => None,
        (_, None) if name == "bun" => None,
        _ => Some(surroundings.stdin()),
    }
}

/// Whether `code` holds any sign of starting a process.
fn is_marked(code: &str, language: &Language) -> bool {
    let has = |marker: &str| memmem::find(code.as_bytes(), marker.as_bytes()).is_some();
    language.markers.split_ascii_whitespace().any(has)
}
