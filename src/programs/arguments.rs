//! An argv as its program understands it. Commands and patterns are both read into this.

use smallvec::SmallVec;

use crate::options::{Parsed, Spec};
use crate::word::Word;

#[derive(Clone, Debug, Default)]
pub(crate) struct ParsedArguments<'a> {
    /// Under their main names: `gh pr new` gives `pr create`, and `git send-pack` gives `push`.
    /// A word with holes ends the list, since what follows it cannot be read.
    pub subcommand: SmallVec<[Word; 2]>,
    /// The last word of `subcommand` was not written: `git stash` reads as `stash push`.
    pub implied_verb: bool,
    /// The options, those before the subcommand included, and the operands after it.
    pub args: Parsed<'a>,
    /// The words that the indices in `args.unlisted` refer to.
    pub words: &'a [Word],
    /// Whether a table gave the subcommand's options. If not, any of them may take a value.
    pub has_spec: bool,
    /// The subcommand's options, from which a misspelt one in a pattern gets its suggestion.
    pub spec: Option<Spec<'a>>,
    /// It only prints its help or its version.
    pub only_helps: bool,
}

impl<'a> ParsedArguments<'a> {
    /// The arguments of a program that no table describes, each option read as taking no value.
    pub fn without_table(words: &'a [Word], has_subcommand: bool) -> ParsedArguments<'a> {
        let args = Spec::new("").parse(words);
        let mut reading = ParsedArguments { args, words, ..ParsedArguments::default() };
        reading.only_helps = reading.has_unlisted_help();
        if has_subcommand {
            reading.take_subcommand();
        }
        reading
    }

    /// Whether `--help` is among the unlisted options, where it cannot be the value of another.
    pub fn has_unlisted_help(&self) -> bool {
        let unlisted = &self.args.unlisted;
        let may_take_next =
            |index: usize| unlisted.contains(&index) && !self.words[index].marked().contains('=');
        (unlisted.iter().find(|&&index| self.words[index].is("--help")))
            .is_some_and(|&index| index == 0 || !may_take_next(index - 1))
    }

    /// Moves the first operand to the subcommand. An earlier word that splits may hold it instead.
    pub fn take_subcommand(&mut self) -> Option<&Word> {
        let first = self.args.operands.first().and_then(|word| self.words.element_offset(word));
        let before = &self.words[..first.unwrap_or(self.words.len())];
        let operand = first.map(|_| self.args.operands.remove(0));
        self.subcommand.push(before.iter().find(|word| word.may_split()).or(operand)?.clone());
        self.subcommand.last()
    }

    /// The subcommand without a verb that was only implied.
    pub fn written_subcommand(&self) -> &[Word] {
        &self.subcommand[..self.subcommand.len().saturating_sub(self.implied_verb.into())]
    }
}
