//! The commands that gdb and lldb are given in their own languages. Their rows cover the program.

use super::table;
use crate::answer::Cause;
use crate::names::is_among;
use crate::programs::{Code, Launch, Route, Shell, Surroundings, Via};
use crate::word::Word;

/// Commands that start nothing. There are too many that do, and abbreviations of them, to list those.
const HARMLESS: &str = "bt backtrace where info i break b tbreak watch catch delete continue c next n \
    step s stepi si nexti ni finish until list l frame f up down print p output printf echo x ptype \
    whatis display disassemble disas handle attach detach kill quit q exit show help v var po";

/// What `set` may change without starting anything.
const HARMLESS_SETTINGS: &str = "pagination confirm print height width verbose logging breakpoint \
    debuginfod disassembly-flavor follow-fork-mode detach-on-fork listsize style language";

pub(super) fn launches(
    name: &str,
    args: &[Word],
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let Some((name, row)) = table::find(name) else { return };
    let own = args.split(|word| word.is("--args") || word.is("-args")).next().unwrap_or_default();
    let parsed = row.spec().parse(own);
    let options = ["-ex", "-iex", "--one-line", "--one-line-before-file", "--one-line-on-crash"];
    let mut commands: Vec<_> =
        options.iter().flat_map(|option| parsed.values(option)).cloned().collect();
    if surroundings.has_input() && !parsed.has("-batch") {
        commands.push(surroundings.stdin());
    }
    let codes =
        commands.iter().flat_map(|text| text.split('\n')).filter_map(|line| code(name, &line));
    launches.extend(codes.map(|code| Launch::new(code, Via::new(Route::Wrapper, name))));
}

/// What one line runs.
fn code(debugger: &str, line: &Word) -> Option<Code> {
    let line = line.slice(line.marked().len() - line.marked().trim_start().len()..);
    let escapes = ["shell ", "platform shell ", "!"];
    if let Some(text) = escapes.iter().find_map(|escape| line.strip_prefix(escape)) {
        // lldb's own options may come first.
        if text.prefix().trim_start().starts_with('-') {
            return Some(not_followed(debugger, &line));
        }
        return Some(Code::Text(text, Shell::default()));
    }
    let text = line.marked().strip_prefix("thread apply all ").unwrap_or(line.marked());
    let is_harmless = match text.split_ascii_whitespace().take(3).collect::<Vec<_>>()[..] {
        // An expression may call a function, as in `print system("…")`.
        _ if text.contains('(') && text.contains('"') => false,
        // `run` has a shell expand its arguments.
        [] | ["run" | "r" | "start" | "starti"] => true,
        ["process", "launch" | "status" | "continue" | "kill"]
        | ["thread", "backtrace" | "list", ..]
        | ["register", "read", ..]
        | ["image", "list" | "lookup", ..] => true,
        // `-C` gives a command to run at the breakpoint.
        ["breakpoint", "set", ..] => !text.contains(" -C") && !text.contains(" --command"),
        ["set", setting, ..] => is_among(setting, HARMLESS_SETTINGS),
        ["frame" | "f", "apply", ..] => false,
        [name, ..] => is_among(name.split('/').next().unwrap_or(name), HARMLESS),
    };
    (!is_harmless).then(|| not_followed(debugger, &line))
}

fn not_followed(debugger: &str, line: &Word) -> Code {
    Code::Hidden(
        Cause::Unlisted.because(format!("what {debugger} runs for {line} is not followed")),
    )
}
