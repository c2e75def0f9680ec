//! GNU sed's `e` command, and the `e` flag of `s`.

use crate::answer::Cause;
use crate::options::Spec;
use crate::programs::tools::sed::{self, Command};
use crate::programs::{Code, Shell};
use crate::word::Word;

const SPEC: Spec =
    Spec::gnu("-e,--expression= -f,--file= -i,--in-place=? -l,--line-length= --sandbox");

/// What the script in `args` runs.
pub(super) fn commands(args: &[Word]) -> Vec<Code> {
    if !args.iter().any(|word| may_have_e(word.marked().as_bytes())) {
        return Vec::new();
    }
    let parsed = SPEC.parse(args);
    if parsed.has("--sandbox") {
        return Vec::new();
    }
    let has_option = parsed.has("--expression") || parsed.has("--file");
    let operand = parsed.operands.first().copied().filter(|_| !has_option);
    let script = Word::join(parsed.values("--expression").chain(operand), "\n");
    let code = |command| match command {
        Command::Run(text) => Some(Code::Text(text, Shell::default())),
        Command::RunInput => {
            Some(Code::Hidden(Cause::InlineCode.because("sed runs a line of its input")))
        }
        Command::Read(_) | Command::Write(_) => None,
    };
    sed::commands(&script).into_iter().filter_map(code).collect()
}

/// sed is in every fifth command, so most must be dismissed without parsing: an `e` inside a word is text.
fn may_have_e(word: &[u8]) -> bool {
    memchr::memchr_iter(b'e', word).any(|at| {
        let before = word[..at].iter().rev().take(8).find(|byte| !b"gpiImM".contains(byte));
        // In `-ne'e date'`, the script is attached to its option.
        before.is_none_or(|&byte| !byte.is_ascii_alphabetic() || byte == b'e' && word[0] == b'-')
    })
}
