//! Code of other languages, given on the command line or on standard input.
//!
//! Nothing is interpreted. Text in the code is data unless the code starts a process; then the
//! command is launched with a doubt if literals spell it, and is a gap if not. The files that it
//! hands to the language's own functions are its effects.
//!
//! Python, JavaScript and awk, which agents write often, are split into tokens. For the other
//! languages, [`keywords`] has a plainer rule.

mod arguments;
mod escapes;
mod files;
mod keywords;
mod languages;
mod lexer;
mod paths;
mod processes;
pub(super) mod sed;
mod source;

use memchr::memmem;

pub(crate) use self::source::{Source, runs_file, source_of};

use self::files::Files;
use self::languages::{Family, Interpreter, Language, Reader};
use self::processes::Processes;
use super::{Code, Launch, Route, Surroundings, Via};
use crate::answer::Cause;
use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::word::{HoleKind, Word};

/// How deep code may sit in the strings of other code.
const MAX_NESTING: usize = 6;

/// Whether the program `name` takes code of another language.
pub(crate) fn is_listed(name: &str) -> bool {
    Interpreter::of(name).is_some()
}

pub(crate) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let Some(interpreter) = Interpreter::of(name) else { return };
    let input = || surroundings.has_input().then(|| surroundings.stdin());
    let Some(code) = interpreter.code(call.args(), input) else {
        return launches.extend(interpreter.module_as_program(call.args()));
    };
    let Processes { mut commands, has_hidden, may_move } = match interpreter.reader {
        Reader::Sed => Processes { commands: sed::started(&code), ..Processes::default() },
        Reader::Client(client) => client.processes(&code),
        Reader::Keywords(keywords) => Processes {
            has_hidden: keywords.may_start_process(code.marked()),
            ..Default::default()
        },
        Reader::Tokens(language) if code.has_open_hole() || has_marker(code.marked(), language) => {
            processes::find(code.marked(), language)
        }
        Reader::Tokens(_) => return,
    };
    if has_hidden {
        let text = format!("the {name} code may run a command that it builds at run time");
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

/// The files that the code in the arguments or the input of `call` touches.
pub(super) fn effects(name: &str, call: &Call) -> Vec<Effect> {
    files_of(name, call).map_or_else(Vec::new, Files::into_effects)
}

/// The texts that `path` may be made from, if the code of `call` works it out.
pub(crate) fn spellings(call: &Call, path: &Word) -> Option<Vec<String>> {
    path.holes().first().filter(|hole| hole.kind() == HoleKind::Computed)?;
    let literals = files_of(call.program()?, call)?.literals;
    // A text that is mostly paths is a list to be split.
    let items = |text: &String| {
        let words: Vec<_> = text.split_whitespace().map(String::from).collect();
        let paths = words.iter().filter(|word| *word != "\0" && files::is_like_path(word));
        if 2 * paths.count() >= words.len() { words } else { vec![text.clone()] }
    };
    Some(literals.iter().flat_map(items).collect())
}

/// Whether the code of `call` may write or delete a file. It errs toward `true`.
pub(super) fn may_change_files(name: &str, call: &Call) -> bool {
    let Some(interpreter) = Interpreter::of(name) else { return false };
    match interpreter.reader {
        // Every scan asks this, and few go on to need the code read.
        Reader::Tokens(language) if language.family != Family::Awk => {
            let Some(code) = interpreter.code(call.args(), || call.input.clone()) else {
                return false;
            };
            let mut writers = language.file_functions().filter(|function| function.uses != "r");
            writers.any(|function| code.marked().contains(function.name))
        }
        _ => effects(name, call).iter().any(|effect| effect.access != Access::Read),
    }
}

/// The files of sed's script are left to its entry's handler.
fn files_of(name: &str, call: &Call) -> Option<Files> {
    let interpreter = Interpreter::of(name)?;
    let code = || interpreter.code(call.args(), || call.input.clone());
    match interpreter.reader {
        Reader::Sed => None,
        Reader::Client(client) => Some(client.files(&code()?, call)),
        Reader::Keywords(keywords) => Some(keywords.files(code()?.marked(), call)),
        Reader::Tokens(language) => files::find(code()?.marked(), language, call),
    }
}

/// Whether `code` holds any sign of starting a process.
fn has_marker(code: &str, language: &Language) -> bool {
    let has = |marker: &str| memmem::find(code.as_bytes(), marker.as_bytes()).is_some();
    language.markers.split(',').any(has)
}
