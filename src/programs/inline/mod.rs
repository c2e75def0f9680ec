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

use memchr::memmem;

use self::files::Files;
use self::languages::{Family, Interpreter, Language, Reader};
use self::processes::Processes;
use super::{Code, Launch, Route, Surroundings, Via};
use crate::answer::Cause;
use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::names::is_among;
use crate::options::Definition;
use crate::registry::{self, Handler, Role};
use crate::word::{HoleKind, Word};

/// How deep code may sit in the strings of other code.
const MAX_NESTING: usize = 6;

/// Whether the program `name` takes code of another language.
pub(crate) fn is_listed(name: &str) -> bool {
    command_finder(name).is_some()
        || escapes::Client::of(name).is_some()
        || Interpreter::of(name).is_some()
}

/// Finds the commands in a program's arguments.
type CommandFinder = fn(&[Word]) -> Vec<Code>;

/// For a program whose language is a list of commands.
fn command_finder(name: &str) -> Option<CommandFinder> {
    match registry::find(name)?.handler()? {
        Handler::Sed => Some(sed::started),
        _ => None,
    }
}

pub(crate) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let Processes { mut commands, has_hidden, may_move } = match command_finder(name) {
        Some(read) => Processes { commands: read(call.args()), ..Processes::default() },
        None if let Some(commands) = escapes::commands(name, call, surroundings) => {
            Processes { commands, ..Processes::default() }
        }
        None => {
            let Some(interpreter) = Interpreter::of(name) else { return };
            let code = match source(name, &interpreter, call.args()) {
                Source::Text(code) => code,
                Source::Stdin if surroundings.has_input() => surroundings.stdin(),
                Source::Stdin => return,
                Source::File(_) => {
                    return launches.extend(module_as_program(name, &interpreter, call.args()));
                }
            };
            match interpreter.reader {
                Reader::Keywords(keywords) => {
                    let has_hidden = keywords.may_start_process(code.marked());
                    Processes { has_hidden, ..Processes::default() }
                }
                Reader::Tokens(language)
                    if code.has_open_hole() || has_marker(code.marked(), language) =>
                {
                    processes::find(code.marked(), language)
                }
                Reader::Tokens(_) => return,
            }
        }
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
    let Some(interpreter) = Interpreter::of(name) else { return escapes::effects(name, call) };
    files_of(name, &interpreter, call).map_or_else(Vec::new, Files::into_effects)
}

/// The texts that `path` may be made from, if the code of `call` works it out.
pub(crate) fn spellings(call: &Call, path: &Word) -> Option<Vec<String>> {
    path.holes().first().filter(|hole| hole.kind() == HoleKind::Computed)?;
    let name = call.program()?;
    let literals = files_of(name, &Interpreter::of(name)?, call)?.literals;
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
    let changes = |effects: Vec<Effect>| effects.iter().any(|effect| effect.access != Access::Read);
    let Some(interpreter) = Interpreter::of(name) else {
        return changes(escapes::effects(name, call));
    };
    match interpreter.reader {
        // Every scan asks this, and few go on to need the code read.
        Reader::Tokens(language) if !interpreter.is_awk() => code_of(name, &interpreter, call)
            .is_some_and(|code| {
                let mut writers = language.file_functions().filter(|function| function.uses != "r");
                writers.any(|function| code.marked().contains(function.name))
            }),
        _ => changes(effects(name, call)),
    }
}

fn code_of(name: &str, interpreter: &Interpreter, call: &Call) -> Option<Word> {
    match source(name, interpreter, call.args()) {
        Source::Text(code) => Some(code),
        Source::Stdin => call.input.clone(),
        Source::File(_) => None,
    }
}

fn files_of(name: &str, interpreter: &Interpreter, call: &Call) -> Option<Files> {
    let code = code_of(name, interpreter, call)?;
    let code = code.marked();
    let language = match interpreter.reader {
        Reader::Keywords(keywords) => return Some(keywords.files(code, call)),
        Reader::Tokens(language) => language,
    };
    let mut names = language.file_functions().map(|function| function.name).chain(files::READERS);
    let may_name_file = match language.family {
        Family::Awk => code.contains(['<', '>']),
        _ => names.any(|name| code.contains(name)),
    };
    may_name_file.then(|| files::find(code, language, call))
}

/// `python -m pip install` is `pip install`, and likewise for other modules that are also commands.
fn module_as_program(name: &str, interpreter: &Interpreter, args: &[Word]) -> Option<Launch> {
    const MODULES: &str = "pip pipx pipenv poetry pdm hatch uv twine pytest black ruff isort mypy \
        tox poethepoet mkdocs semantic_release";
    let parsed = interpreter.options.stop_at_operand().parse(args);
    let option = parsed.options.iter().find(|given| given.definition.is("-m"))?;
    let module = option.value.as_ref().filter(|value| is_among(value.marked(), MODULES))?;
    let rest =
        option.index + 1 + usize::from(!args[option.index].marked().ends_with(module.marked()));
    let code = Code::Argv([std::slice::from_ref(module), &args[rest..]].concat());
    Some(Launch {
        transparent: true,
        ..Launch::new(code, Via::new(Route::Wrapper, format!("{name} -m")))
    })
}

/// Whether `call` runs a script or a module, which is a program that no table describes.
pub(crate) fn runs_file(call: &Call) -> bool {
    matches!(source_of(call), Some(Source::File(_)))
}

/// Where the code of `call` comes from, if its program is an interpreter.
pub(crate) fn source_of(call: &Call) -> Option<Source> {
    let name = call.program()?;
    Some(source(name, &Interpreter::of(name)?, call.args()))
}

/// Where an interpreter's code comes from.
pub(crate) enum Source {
    Text(Word),
    Stdin,
    /// A script, or without a path a module.
    File(Option<Word>),
}

fn source(name: &str, interpreter: &Interpreter, args: &[Word]) -> Source {
    let (subcommand, args) = match (name, args) {
        ("deno" | "bun", [first, rest @ ..]) if first.is("eval") || first.is("run") => {
            (first.known(), rest)
        }
        _ => (None, args),
    };
    let mut parsed = interpreter.options.stop_at_operand().parse(args);
    let mut operand = parsed.operands.first().copied();
    // What looks like a script may be the value of an option that is not listed.
    if !parsed.unlisted.is_empty()
        && !parsed.has_role(Role::Given)
        && !parsed.has_role(Role::Inline)
    {
        parsed = interpreter.options.parse(args);
        operand = parsed.operands.iter().copied().find(|word| word.is("-")).or(operand);
    }
    // In `python -m tool -c x`, the `-c` is the tool's.
    let names_code = |option: &Definition| {
        [Role::Given, Role::Inline].iter().any(|role| option.has_role(role.name()))
    };
    let first = parsed.options.iter().map(|given| given.definition).find(names_code);
    let is_inline = first.map(|option| option.has_role(Role::Inline.name()));
    let texts = || parsed.with_role(Role::Inline).filter_map(|given| given.value.as_ref());
    let takes_code = first.is_some() || interpreter.is_awk() || subcommand == Some("eval");
    match (is_inline, operand) {
        (Some(false), _) => Source::File(None),
        _ if texts().next().is_some() => Source::Text(Word::join(texts(), "\n")),
        // What follows PHP's `--` is for the script, which then comes from standard input.
        _ if name == "php" && parsed.before_double_dash == Some(0) => Source::Stdin,
        (_, Some(code)) if takes_code => Source::Text(code.clone()),
        (_, Some(file)) if !matches!(file.marked(), "-" | "/dev/stdin" | "/dev/fd/0") => {
            Source::File(Some(file.clone()))
        }
        (_, None) if name == "bun" || interpreter.is_awk() => Source::File(None),
        _ => Source::Stdin,
    }
}

/// Whether `code` holds any sign of starting a process.
fn has_marker(code: &str, language: &Language) -> bool {
    let has = |marker: &str| memmem::find(code.as_bytes(), marker.as_bytes()).is_some();
    language.markers.split(',').any(has)
}
