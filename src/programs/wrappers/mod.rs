//! Programs that run their arguments, and shells.
//!
//! Most are a row of [`table`], which [`invocation`] reads and [`interpreter`] turns into launches.
//! Those that make up arguments of their own (`xargs`, `parallel`, `find`) or have a language of
//! their own (`tmux`, the debuggers) have a file each.

mod debuggers;
mod find;
mod handover;
mod helpers;
mod interpreter;
mod invocation;
mod parallel;
mod quirks;
mod shells;
mod splitting;
mod table;
mod terraform;
#[cfg(test)]
mod tests;
mod tmux;
mod xargs;

pub(crate) use shells::shebang_options;

use self::invocation::Invocation;
use super::effect::{Access, Effect};
use super::{Launch, Surroundings};
use crate::call::Call;
use crate::word::Word;
use crate::world::{Context, Role};

/// How many runs of one command are followed with their own arguments. One more stands for the rest.
const MAX_RUNS: usize = 64;

/// The programs that are not rows.
enum Special {
    Find,
    Fd,
    Xargs,
    Parallel,
    Shell,
}

fn special(name: &str) -> Option<Special> {
    match name {
        "find" | "gfind" | "bfs" => Some(Special::Find),
        "fd" | "fdfind" => Some(Special::Fd),
        "xargs" | "gxargs" => Some(Special::Xargs),
        "parallel" | "env_parallel" | "sem" => Some(Special::Parallel),
        _ => shells::is_shell(name).then_some(Special::Shell),
    }
}

pub(crate) fn is_listed(name: &str, context: &Context) -> bool {
    special(name).is_some() || invocation::find_row(name, context).is_some()
}

pub(crate) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let args = call.args();
    match special(name) {
        Some(Special::Find) => find::find(args, launches),
        Some(Special::Fd) => find::fd(args, launches),
        Some(Special::Xargs) => xargs::launches(call, surroundings, launches),
        Some(Special::Parallel) => parallel::launches(name, call, surroundings, launches),
        Some(Special::Shell) => shells::launches(name, args, launches),
        None if name == "tmux" => tmux::launches(call, launches),
        None if name == "cargo"
            && let Some(args) = quirks::cargo_watch(args) =>
        {
            interpreter::launches("cargo-watch", &args, call, launches);
        }
        None => {
            match name {
                "gdb" | "rust-gdb" | "lldb" | "rust-lldb" => {
                    debuggers::launches(name, args, surroundings, launches);
                }
                "terraform" | "tofu" => launches.extend(terraform::destroy(name, args)),
                _ => {}
            }
            helpers::launches(name, call, launches);
            interpreter::launches(name, &quirks::spell_out(name, args), call, launches);
        }
    }
}

/// The wrapper's own files, such as that of `time -o`.
pub(crate) fn effects(name: &str, call: &Call, effects: &mut Vec<Effect>) {
    let mut add = |access, path: &Word| effects.push(Effect::new(access, call.path(path)));
    if let Some(Special::Xargs) = special(name) {
        xargs::SPEC
            .parse(call.args())
            .values("--arg-file")
            .for_each(|path| add(Access::Read, path));
    } else if let Some(invocation) = Invocation::read(name, call.args(), call.context()) {
        for mark in &invocation.marks {
            match mark {
                (Role::Reads, Some(path)) => add(Access::Read, path),
                // `flock 9` locks a descriptor.
                (Role::Writes, Some(path)) if path.marked().parse::<u32>().is_err() => {
                    add(Access::Write, path);
                }
                _ => {}
            }
        }
    }
}

/// `item`, unless putting it at every place in `command` could take too much memory.
fn affordable(item: &Word, command: &[Word]) -> Word {
    const MAX_BYTES: usize = 1 << 20;
    let places: usize = command.iter().map(|word| word.marked().len()).sum();
    let fits = item.marked().len() < 16 || places.saturating_mul(item.marked().len()) <= MAX_BYTES;
    if fits { item.clone() } else { Word::unknown("a long argument") }
}

/// The text of a file of arguments.
fn contents(file: &Word, call: &Call, surroundings: &dyn Surroundings) -> Word {
    let text = surroundings.read(&call.path(file)).ok().flatten();
    text.unwrap_or_else(|| Word::unknown(&format!("the contents of {file}")))
}

/// The character that the value of a `--delimiter` stands for.
fn separator(text: &str) -> Option<char> {
    match text {
        r"\n" => Some('\n'),
        r"\t" => Some('\t'),
        r"\0" => Some('\0'),
        _ => text.parse().ok(),
    }
}
