//! `pwsh`, `powershell` and `cmd`: where their code comes from.

use super::cmd;
use crate::answer::Cause;
use crate::call::Call;
use crate::names::is_among;
use crate::platform::from_utf16;
use crate::programs::{Code, Launch, Route, Shell, Via, tools};
use crate::word::{Shape, Word};

/// The options of PowerShell that have a value: each name, how much of it is needed, and its alias.
const WITH_VALUE: &str = "command:c commandwithargs:commandw:cwa file:f encodedcommand:e:ec \
    encodedarguments:encodeda:ea executionpolicy:ex:ep workingdirectory:wo:wd windowstyle:w \
    outputformat:o:of inputformat:in:if configurationname:config configurationfile:configurationf \
    custompipename:cus settingsfile:settings psconsolefile:psc";

pub(super) fn launches(call: &Call) -> Option<Launch> {
    let (name, args) = (call.program()?, call.args());
    let (code, directory) = match name {
        "cmd" => match cmd::as_powershell(call, args) {
            Some(text) => (Code::Text(text, powershell(&[])), None),
            None if !call.is_fed => return None,
            None => (Code::Hidden(Cause::Code.because("cmd runs its standard input")), None),
        },
        _ => read(name, args)?,
    };
    Some(Launch { directory, transparent: true, ..Launch::new(code, Via::new(Route::Shell, name)) })
}

fn powershell(args: &[Word]) -> Shell {
    Shell { args: args.to_vec(), options: vec!["powershell".into()] }
}

/// What PowerShell runs, and in which directory.
fn read(program: &str, mut args: &[Word]) -> Option<(Code, Option<Word>)> {
    let (mut directory, slash) = (None, |path: &Word| path.replace("\\", &"/".into()));
    let (kind, rest) = loop {
        let Some((word, rest)) = args.split_first() else { break ("file", args) };
        let is_option = word.prefix().starts_with('-')
            || word.marked().rfind('/') == Some(0) && !word.marked().contains('.');
        if !is_option || word.is("-") {
            break (if program == "pwsh" { "file" } else { "command" }, args);
        }
        let Some(option) = word.known() else { return Some((Code::Hidden(word.reason()), None)) };
        let option = option.trim_start_matches(['-', '/']).to_ascii_lowercase();
        let name = WITH_VALUE.split_whitespace().find_map(|names| {
            let mut names = names.split(':');
            let (name, least) = (names.next()?, names.next()?);
            (name.starts_with(&option) && option.starts_with(least)
                || names.next() == Some(&option))
            .then_some(name)
        });
        args = match name {
            Some(name @ ("command" | "commandwithargs" | "file" | "encodedcommand")) => {
                break (name, rest);
            }
            Some(name) => {
                directory =
                    rest.first().filter(|_| name == "workingdirectory").map(slash).or(directory);
                rest.get(1..)?
            }
            // Windows PowerShell's `-Version` has a value, and goes on.
            None if is_among(&option, "v version") && program != "pwsh" => rest.get(1..)?,
            None if is_among(&option, "v version h help ?") => return None,
            None => rest,
        };
    };
    let code = match (kind, rest) {
        (_, []) => Code::Stdin(powershell(&[])),
        (_, [dash, ..]) if dash.is("-") => Code::Stdin(powershell(&[])),
        ("file", [file, args @ ..]) => Code::File(slash(file), powershell(args)),
        ("commandwithargs", [text, ..]) => Code::Text(text.clone(), powershell(rest)),
        ("command", _) => Code::Text(Word::join(rest, " "), powershell(&[])),
        (_, [encoded, ..]) => match encoded.known().and_then(tools::from_base64) {
            Some(bytes) => {
                let args = ["pwsh".into(), Word::hole("$args", Shape::Words)];
                Code::Text(from_utf16(&bytes).into(), powershell(&args))
            }
            None => Code::Hidden(Cause::Code.because("the encoded PowerShell code is not known")),
        },
    };
    Some((code, directory))
}

/// The arguments that a Windows program finds in its command `line`.
pub(crate) fn split_command_line(line: &Word) -> Vec<Word> {
    let (mut words, mut start, mut is_quoted) = (Vec::new(), 0, false);
    let text = line.marked();
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        is_quoted ^= c == '"' && !text[..at].ends_with('\\');
        if c.is_ascii_whitespace() && !is_quoted || at == text.len() {
            let word = line.slice(start..at);
            let shape = if word.prefix().contains('"') { Shape::Text } else { Shape::Words };
            let pieces = word.replace("\\\"", &"\u{1}".into()).replace("\"", &Word::default());
            let word = pieces.replace("\u{1}", &"\"".into()).with_open_holes(shape);
            words.extend((start < at).then_some(word));
            start = at + 1;
        }
    }
    words
}
