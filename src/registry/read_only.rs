//! The forms of commands that change nothing, compiled from `registry/read-only/`.
//!
//! The rest of the registry lists what is dangerous about a program, and may be incomplete. These
//! lists work the other way round: a subcommand, an option or an operand that a form leaves out is
//! not harmless. That is why they stand apart, where they can be reviewed as a whole.

use super::read_only_vocabulary::operands;
pub(crate) use super::read_only_vocabulary::{Check, Operand, Property, Role};
use super::table::{Text, hash};
use crate::answer::Truth;
use crate::names::is_among;
use crate::options::{Definition, Spec};
use crate::word::{HOLE, Shape, Word};

include!(concat!(env!("OUT_DIR"), "/read_only.rs"));

#[derive(Debug)]
struct Record {
    /// One name to a line.
    names: Text,
    options: Text,
    /// On each line an option's name, and the globs that its value must match.
    values: Text,
    needs: Text,
    operands: Text,
    unless_files: Text,
    /// The start and the end of its subcommands among the records.
    subcommands: (u16, u16),
    is_complete: bool,
    traits: u8,
    check: Option<Check>,
}

/// One harmless way to call a program or a subcommand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form(&'static Record);

/// The forms of the program `name`, in the order of the lists.
pub(crate) fn forms(name: &str) -> impl Iterator<Item = Form> {
    let key = hash(&[name]);
    let found = &INDEX[INDEX.partition_point(|entry| entry.0 < key)..];
    let found = found.iter().take_while(move |entry| entry.0 == key);
    found.map(|entry| Form(&RECORDS[entry.1])).filter(move |it| it.names().any(|own| own == name))
}

impl Form {
    fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.names.of(TEXT).lines()
    }

    /// Whether any of its subcommands has a form.
    pub fn has_subcommands(self) -> bool {
        self.0.subcommands.0 < self.0.subcommands.1
    }

    /// The forms of the subcommand that `words` start with, each with the words that follow it.
    pub fn subcommands(self, words: &[Word]) -> impl Iterator<Item = (Form, &[Word])> {
        let rest_after = move |name: &str| {
            name.split([' ']).try_fold(words, |words, globs| {
                let (word, rest) = words.split_first()?;
                let is_plain =
                    word.known().is_some_and(|text| text == "-" || !text.starts_with('-'));
                (is_plain && fits(word, globs)).then_some(rest)
            })
        };
        self.children()
            .flat_map(move |form| form.names().filter_map(move |it| Some((form, rest_after(it)?))))
    }

    /// Whether `word` starts a subcommand of several words, as `pr` does for gh.
    pub fn has_group(self, word: &Word) -> bool {
        let mut names = self.children().flat_map(Form::names).filter_map(|it| it.split_once([' ']));
        names.any(|(first, _)| fits(word, first))
    }

    fn children(self) -> impl Iterator<Item = Form> {
        let (start, end) = self.0.subcommands;
        RECORDS[start.into()..end.into()].iter().map(Form)
    }

    /// Whether it is harmless without a subcommand. `git remote` is, and `git stash` is not.
    pub fn is_complete(self) -> bool {
        self.0.is_complete
    }

    pub fn has(self, property: Property) -> bool {
        self.0.traits & property.bit() != 0
    }

    pub fn check(self) -> Option<Check> {
        self.0.check
    }

    /// Its options. None may be abbreviated, since `--in` may stand for one that is not listed.
    pub fn spec(self) -> Spec<'static> {
        let options = self.0.options.of(TEXT);
        let is_single = self.has(Property::SingleDash);
        let spec = if is_single { Spec::single_dash(options) } else { Spec::pflag(options) };
        if self.has(Property::Stops) { spec.stop_at_operand() } else { spec }
    }

    /// Whether `value` is one that `option` may have.
    pub fn allows_value(self, option: Definition, value: &Word) -> bool {
        let limits = self.0.values.of(TEXT).lines().filter_map(|line| line.split_once([' ']));
        limits.filter(|(name, _)| *name == "*" || option.is(name)).all(|it| fits(value, it.1))
    }

    /// The options of which one must be given, between blanks.
    pub fn needs(self) -> &'static str {
        self.0.needs.of(TEXT)
    }

    pub fn operands(self) -> impl Iterator<Item = Operand<'static>> {
        operands(self.0.operands.of(TEXT))
    }

    /// The files by which a project makes the program run or write something else.
    pub fn unless_files(self) -> impl Iterator<Item = &'static str> {
        self.0.unless_files.of(TEXT).lines()
    }
}

/// Whether `word` is certain to match one of `globs`, such as `a*|NUM|!*.x`, and none that has a `!`.
pub(crate) fn fits(word: &Word, globs: &str) -> bool {
    let mut wanted = globs.split(['|']).filter(|glob| !glob.starts_with('!')).peekable();
    let mut unwanted = globs.split(['|']).filter_map(|glob| glob.strip_prefix('!'));
    let is_number = || {
        !word.is("")
            && word.marked().chars().all(|c| c.is_ascii_digit() || c == HOLE)
            && word.holes().iter().all(|hole| hole.shape() == Shape::Number)
    };
    let is_met = |glob| if glob == "NUM" { is_number() } else { word.matches(glob) == Truth::Yes };
    (wanted.peek().is_none() || wanted.any(is_met))
        && unwanted.all(|glob| word.matches(glob) == Truth::No)
}

/// Whether no program is steered by the variable `name`, if it has this `value`.
pub(crate) fn is_harmless_variable(name: &str, value: &Word) -> bool {
    HARMLESS_VARIABLES.split([' ']).any(|entry| match entry.split_once(['=']) {
        Some((own, globs)) => own == name && fits(value, globs),
        None => entry == name,
    })
}

/// Whether the shell itself acts on the variable `name`, or a profile is likely to have exported it.
pub(crate) fn is_special_variable(name: &str) -> bool {
    is_among(name, SPECIAL_VARIABLES)
        || SPECIAL_PREFIXES.split([' ']).any(|prefix| name.starts_with(prefix))
}
