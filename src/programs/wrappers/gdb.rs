//! The commands that gdb is given in its own language. Its row covers `--args`.

use super::table;
use crate::answer::Cause;
use crate::programs::{Code, Launch, Route, Shell, Surroundings, Via};
use crate::word::Word;

/// Commands that start nothing. gdb has too many that do, and abbreviations of them, to list those.
const HARMLESS: &str = "bt backtrace where info i break b tbreak watch catch delete continue c next n \
    step s stepi si nexti ni finish until list l frame f up down print p output printf echo x ptype \
    whatis display disassemble disas handle attach detach kill quit q exit show help";

/// What `set` may change without starting anything.
const HARMLESS_SETTINGS: &str = "pagination confirm print height width verbose logging breakpoint \
    debuginfod disassembly-flavor follow-fork-mode detach-on-fork listsize style language";

pub(super) fn launches(args: &[Word], surroundings: &dyn Surroundings, launches: &mut Vec<Launch>) {
    let Some((_, row)) = table::find("gdb") else { return };
    let own = args.split(|word| word.is("--args") || word.is("-args")).next().unwrap_or_default();
    let parsed = row.spec().parse(own);
    let mut commands: Vec<_> = parsed.values("-ex").chain(parsed.values("-iex")).cloned().collect();
    if surroundings.has_input() && !parsed.has("-batch") {
        commands.push(surroundings.stdin());
    }
    let codes = commands.iter().flat_map(|text| text.split('\n')).filter_map(|line| code(&line));
    launches.extend(codes.map(|code| Launch::new(code, Via::new(Route::Wrapper, "gdb"))));
}

/// What one line runs.
fn code(line: &Word) -> Option<Code> {
    let line = line.slice(line.marked().len() - line.marked().trim_start().len()..);
    if let Some(text) = line.strip_prefix("shell ").or_else(|| line.strip_prefix("!")) {
        return Some(Code::Text(text, Shell::default()));
    }
    let is_in = |list: &str, word: &str| list.split(' ').any(|own| own == word);
    let text = line.marked().strip_prefix("thread apply all ").unwrap_or(line.marked());
    let is_harmless = match text.split_ascii_whitespace().take(3).collect::<Vec<_>>()[..] {
        // An expression may call a function, as in `print system("…")`.
        _ if text.contains('(') && text.contains('"') => false,
        // `run` has a shell expand its arguments.
        [] | ["run" | "r" | "start" | "starti"] => true,
        ["set", setting, ..] => is_in(HARMLESS_SETTINGS, setting),
        ["frame" | "f", "apply", ..] => false,
        [name, ..] => is_in(HARMLESS, name.split('/').next().unwrap_or(name)),
    };
    let reason = || Cause::Unlisted.because(format!("what gdb runs for {line} is not followed"));
    (!is_harmless).then(|| Code::Hidden(reason()))
}
