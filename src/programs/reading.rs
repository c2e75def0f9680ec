//! An argv as its program understands it. Commands and patterns are both read into this.

use smallvec::SmallVec;

use crate::options::Parsed;
use crate::word::Word;

#[derive(Clone, Debug, Default)]
pub(crate) struct Reading<'a> {
    /// Under their main names: `gh pr new` gives `pr create`, and `git send-pack` gives `push`.
    /// A word with holes ends the list, since what follows it cannot be read.
    pub subcommand: SmallVec<[Word; 2]>,
    /// The options, those before the subcommand included, and the operands after it.
    pub args: Parsed<'a>,
    /// The words that the indices in `args.unlisted` refer to.
    pub words: &'a [Word],
    /// Whether a table gave the subcommand's options. If not, any of them may take a value.
    pub has_spec: bool,
    /// It only prints its help or its version.
    pub only_helps: bool,
}
