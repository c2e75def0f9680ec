//! PowerShell and `cmd`, whose simple commands read like a shell's.

use crate::answer::Cause;
use crate::programs::{Code, Shell};
use crate::word::Word;

/// PowerShell's ways to run a command that is not written as one.
const INDIRECT: [&str; 6] =
    ["start-process", "saps ", "start ", "invoke-expression", "iex", "::start"];

/// What `pwsh -Command …` or `cmd /c …` runs. Options are matched in any case, and by any prefix.
pub(super) fn command(args: &[Word]) -> Option<Code> {
    let hidden = |text| Code::Hidden(Cause::InlineCode.because(text));
    args.iter().enumerate().find_map(|(at, word)| {
        let option =
            word.known()?.strip_prefix(['-', '/'])?.trim_start_matches(['-', '/']).to_lowercase();
        let abbreviates = |name: &str| !option.is_empty() && name.starts_with(&option);
        if abbreviates("encodedcommand") || option == "ec" {
            return Some(hidden("the PowerShell code is encoded"));
        }
        let text =
            (abbreviates("command") || option == "k").then(|| Word::join(&args[at + 1..], " "))?;
        let lower = text.marked().to_lowercase();
        Some(if text.is("-") || INDIRECT.iter().any(|way| lower.contains(way)) {
            hidden("the code runs a command that it builds at run time")
        } else {
            Code::Text(text, Shell::default())
        })
    })
}
