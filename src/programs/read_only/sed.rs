//! Whether a sed script only prints.

use super::{Obstacle, Proven};
use crate::programs::inline::sed::{Command, read, skip, trim_addresses};
use crate::word::{HOLE, Shape, Word};

/// The files that `script` reads. It must be read to its end, and alike by GNU's sed and BSD's.
pub(super) fn check(script: &Word) -> Proven<Vec<Word>> {
    if script.holes().iter().any(|hole| hole.shape() != Shape::Number) {
        return Err(Obstacle::at(script, "is a script that is not known"));
    }
    let whole = script.then("\n");
    let (mut commands, mut rest) = (Vec::new(), trim_addresses(whole.marked()));
    while !rest.is_empty() {
        let after = read(&whole, rest, &mut commands);
        let Some(after) = after.filter(|after| is_unambiguous(&rest[..rest.len() - after.len()]))
        else {
            return Err(Obstacle::at(script, "is a script that cmdscan cannot parse"));
        };
        rest = trim_addresses(after);
    }
    let file = |command| match command {
        Command::Read(path) => Ok(path),
        Command::Write(_) => Err(Obstacle::at(script, "is a script that writes a file")),
        Command::Run(_) | Command::RunInput => {
            Err(Obstacle::at(script, "is a script that runs a command"))
        }
    };
    commands.into_iter().map(file).collect()
}

/// Whether every sed finds the same end for `command`, which is one command or address.
fn is_unambiguous(command: &str) -> bool {
    let delimited =
        command.strip_prefix(['s', 'y', '\\']).or(command.starts_with('/').then_some(command));
    let is_delimited_well = |text: &str| {
        let mut chars = text.chars();
        chars.next().is_some_and(|delimiter| {
            // Some take the slash in `/[/]/` for the end, and some do not.
            let ends =
                [true, false].map(|sees_brackets| skip(chars.as_str(), delimiter, sees_brackets));
            delimiter.is_ascii_punctuation() && !"\\[]".contains(delimiter) && ends[0] == ends[1]
        })
    };
    // They also differ on which commands go on in the next line.
    let is_one_line = !command.strip_suffix('\n').unwrap_or(command).contains('\n');
    let reads_unknown_file = command.starts_with(['r', 'R']) && command.contains(HOLE);
    is_one_line && !reads_unknown_file && delimited.is_none_or(is_delimited_well)
}
