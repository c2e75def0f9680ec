//! An argv as its program understands it. Commands and patterns are both read into this.

use smallvec::SmallVec;

use super::invocation::Invocation;
use super::tools::kubectl;
use crate::options::{Parsed, Spec};
use crate::registry::{Handler, Runs, Trait};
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
    /// A wrapper's command counts as its subcommand, if the caller `expects_subcommand`.
    pub(super) fn of(invocation: Invocation<'a>, expects_subcommand: bool) -> ParsedArguments<'a> {
        let (only_helps, handler) = (invocation.only_helps(), invocation.entry.handler());
        let start = invocation.rest.first().map(|word| invocation.index_of(word));
        let Invocation { entry, words, mut subcommand, mut args, rest, split, .. } = invocation;
        // What follows a word that may hold the subcommand cannot be read.
        if let Some((level, word)) = split {
            subcommand.truncate(level);
            subcommand.push(word.clone());
        }
        // The words that are passed on belong to another program, whose options are not known.
        let passes_on =
            entry.runs() != Runs::Nothing || entry.has(Trait::Stops) && entry.depth() == 0;
        if let Some(start) = start.filter(|start| passes_on && start + rest.len() == words.len()) {
            let passed = Spec::new("").parse(&words[start..]);
            args.operands.truncate(args.operands.len() - rest.len());
            let double_dash = passed.before_double_dash.map(|count| count + args.operands.len());
            args.before_double_dash = args.before_double_dash.or(double_dash);
            args.operands.extend(passed.operands);
            args.unlisted.extend(passed.unlisted.iter().map(|index| start + index));
            args.open = args.open.or(passed.open);
        }
        let (has_spec, spec) = (entry.has(Trait::AllOptions), Some(entry.spec()));
        let mut this = ParsedArguments {
            subcommand,
            implied_verb: false,
            args,
            words,
            has_spec,
            spec,
            only_helps,
        };
        if handler == Some(Handler::Kubectl) {
            kubectl::spell_out_resources(&mut this);
        } else if expects_subcommand && this.subcommand.is_empty() && entry.runs() != Runs::Nothing
        {
            this.take_subcommand();
        }
        this
    }

    /// The arguments of a program that no table describes, each option read as taking no value.
    pub fn without_table(words: &'a [Word], has_subcommand: bool) -> ParsedArguments<'a> {
        let args = Spec::new("").parse(words);
        let mut this = ParsedArguments { args, words, ..ParsedArguments::default() };
        this.only_helps = this.has_unlisted_help();
        if has_subcommand {
            this.take_subcommand();
        }
        this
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
        self.args.before_double_dash = self.args.before_double_dash.map(|it| it.saturating_sub(1));
        self.subcommand.push(before.iter().find(|word| word.may_split()).or(operand)?.clone());
        self.subcommand.last()
    }

    /// The subcommand without a verb that was only implied.
    pub fn written_subcommand(&self) -> &[Word] {
        &self.subcommand[..self.subcommand.len().saturating_sub(self.implied_verb.into())]
    }
}
