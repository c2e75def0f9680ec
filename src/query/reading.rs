//! Comparing the arguments of a pattern with those of a command, both read by the same table.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::glob::SPECIAL;
use super::{PatternError, spelling};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::options::{Given, Parsed};
use crate::programs::{self, ParsedArguments};
use crate::word::Word;
use crate::world::Context;

/// Patterns mean the same everywhere, so they are read without a disk or an environment.
pub(super) static NOWHERE: LazyLock<Context> = LazyLock::new(Context::text_only);

/// One way to read a pattern's arguments.
#[derive(Clone, Debug)]
pub(super) struct Form {
    /// The pattern without the words in `values`. A [`ParsedArguments`] borrows, so it is read when needed.
    argv: Box<[Word]>,
    pub subcommand: SmallVec<[Word; 2]>,
    /// Whether there is anything to match besides the subcommand.
    has_details: bool,
    /// Options that no table lists, each with the next word, which this form takes as its value.
    values: Vec<(Word, Word)>,
}

/// Reads any call. A program without a table has a subcommand only if the caller expects one.
pub(super) fn read(call: &Call, expects_subcommand: bool) -> ParsedArguments<'_> {
    let listed = call.program().and_then(|name| programs::read(name, call));
    listed.unwrap_or_else(|| ParsedArguments::without_table(call.args(), expects_subcommand))
}

/// Reads a pattern. Without a table, a first operand that is a plain name is a subcommand.
fn read_pattern(call: &Call) -> ParsedArguments<'_> {
    let is_name =
        |word: &Word| word.marked().chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    read(call, call.args().iter().find(|word| !word.prefix().starts_with('-')).is_some_and(is_name))
}

impl Form {
    /// Each way to read the pattern `call`.
    pub fn all(call: Call) -> Result<Vec<Form>, PatternError> {
        const MAX_AMBIGUOUS: usize = 4;
        let reading = read_pattern(&call);
        if reading.has_spec {
            reject_unlisted(&call, &reading)?;
        }
        reject_misspelt_git_command(&call, &reading)?;
        let ambiguous: Vec<_> = before_plain_words(&call, &reading).take(MAX_AMBIGUOUS).collect();
        if ambiguous.is_empty() {
            let (subcommand, has_details) = outline(reading);
            return Ok(vec![Form {
                argv: call.argv.into(),
                subcommand,
                has_details,
                values: Vec::new(),
            }]);
        }
        let form = |choice: usize| {
            let (mut call, mut values) = (call.clone(), Vec::new());
            for (_, &at) in
                ambiguous.iter().enumerate().rev().filter(|(bit, _)| choice >> bit & 1 == 1)
            {
                values.push((call.argv[at].clone(), call.argv.remove(at + 1)));
            }
            let (subcommand, has_details) = outline(read_pattern(&call));
            Form { argv: call.argv.into(), subcommand, has_details, values }
        };
        Ok((0..1 << ambiguous.len()).map(form).collect())
    }

    /// A pattern whose arguments are the main names of a subcommand and nothing else.
    pub fn of_subcommand(argv: &[Word]) -> Form {
        Form {
            subcommand: argv[1..].into(),
            argv: argv.into(),
            has_details: false,
            values: Vec::new(),
        }
    }

    fn call(&self) -> Call {
        Call::new(self.argv.to_vec(), &NOWHERE)
    }

    /// Whether the arguments of `call` match.
    pub fn test(&self, call: &Call) -> Truth {
        const MAX_TRIES: usize = 32;
        let found = read(call, !self.subcommand.is_empty());
        self.test_each_way(call, &found, &found, &mut { MAX_TRIES })
    }

    /// Whether this matches the pattern `other`, and so all that `other` matches.
    pub fn covers(&self, other: &Form) -> bool {
        self.subcommand.len() <= other.subcommand.len()
            && (self.values.is_empty() || self.values == other.values)
            && self.test(&other.call()) == Truth::Yes
    }

    /// An unlisted option before the subcommand may take that word as its value. The answer is
    /// certain only if it is the same either way.
    fn test_each_way(
        &self,
        call: &Call,
        found: &ParsedArguments,
        whole: &ParsedArguments,
        tries_left: &mut usize,
    ) -> Truth {
        let truth = self.test_reading(call, found, whole);
        let is_operand = |word| found.args.operands.iter().any(|&other| std::ptr::eq(word, other));
        let before_subcommand = before_plain_words(call, found).take(2).filter(|&at| {
            !found.has_spec && !self.subcommand.is_empty() && !is_operand(&call.argv[at + 1])
        });
        for at in before_subcommand {
            let option = &call.argv[at];
            let unknown = || {
                let text = format!("no table says whether {option} takes a value");
                Truth::Unknown(Cause::Unlisted.because(text))
            };
            let Some(left) = tries_left.checked_sub(1) else { return unknown() };
            *tries_left = left;
            let mut shorter = call.clone();
            shorter.argv.drain(at..at + 2);
            let other = self.test_each_way(&shorter, &read(&shorter, true), whole, tries_left);
            if self.values.iter().any(|(own, _)| own == option) {
                return other;
            } else if other.answer() != truth.answer() {
                return unknown();
            }
        }
        truth
    }

    /// `found` is a reading of `call`, and `whole` one that has all of the command's words.
    fn test_reading(&self, call: &Call, found: &ParsedArguments, whole: &ParsedArguments) -> Truth {
        for (index, wanted) in self.subcommand.iter().enumerate() {
            let Some(word) = found.subcommand.get(index) else { return Truth::No };
            match word.matches(wanted.marked()) {
                Truth::Yes => {}
                // What follows a subcommand that is not known cannot be read.
                other => return other,
            }
        }
        if !self.has_details {
            return (!found.only_helps).into();
        }
        let particular = self.for_command(call, found);
        let is_particular = particular.is_some();
        let pattern = particular.unwrap_or_else(|| self.call());
        let wanted = read_pattern(&pattern);
        let options =
            wanted.args.options.iter().map(|given| has_option(given, &wanted.args, call, found));
        Truth::from(wanted.only_helps || !found.only_helps)
            .and(|| Truth::all(options))
            .and(|| has_operands(&wanted.args.operands, &found.args.operands, call))
            .and(|| match spelling::has_unlisted(&wanted, &self.values, whole) {
                // `git * --no-verify` is about the subcommands that have that option.
                Truth::Unknown(_) if is_particular && call.program() == Some("git") => Truth::No,
                truth => truth,
            })
            .or(|| match found.subcommand.last() {
                Some(word) if word.has_open_hole() => Truth::Unknown(word.reason()),
                _ => Truth::No,
            })
    }

    /// The pattern with the command's own program and subcommand in place of globs, so that the
    /// options of `git * --no-verify` are read by the right table.
    fn for_command(&self, call: &Call, found: &ParsedArguments) -> Option<Call> {
        let is_glob = |word: &Word| word.marked().contains(SPECIAL);
        if !self.subcommand.iter().chain(self.argv.first()).any(is_glob) {
            return None;
        }
        let mut own = self.subcommand.iter().peekable();
        let rest = self.argv[1..].iter().filter(|word| own.next_if_eq(word).is_none());
        let start = call.argv.iter().take(1).chain(found.written_subcommand());
        Some(Call::new(start.chain(rest).cloned().collect(), &NOWHERE))
    }
}

/// A pattern's subcommand, and whether it has anything else.
fn outline(reading: ParsedArguments) -> (SmallVec<[Word; 2]>, bool) {
    let Parsed { options, operands, unlisted, .. } = &reading.args;
    let has_details = reading.only_helps || options.len() + operands.len() + unlisted.len() > 0;
    (reading.written_subcommand().into(), has_details)
}

/// The places in `call.argv` of the unlisted options that may take the next word as their value.
fn before_plain_words(call: &Call, reading: &ParsedArguments) -> impl Iterator<Item = usize> {
    let offset = reading.words.first().and_then(|first| call.argv.element_offset(first));
    reading.args.unlisted.iter().filter_map(move |&index| {
        let at = offset? + index;
        let is_plain = !call.argv.get(at + 1)?.prefix().starts_with('-');
        (is_plain && !call.argv[at].marked().contains('=')).then_some(at)
    })
}

fn reject_unlisted(call: &Call, reading: &ParsedArguments) -> Result<(), PatternError> {
    let unlisted = reading.args.unlisted.iter().filter_map(|&index| reading.words.get(index));
    let Some(word) = unlisted.map(Word::marked).find(|word| !word.contains(SPECIAL)) else {
        return Ok(());
    };
    let name = word.split('=').next().unwrap_or(word);
    let command = Word::join(call.argv.iter().take(1).chain(reading.written_subcommand()), " ");
    let problem = format!("`{name}` is not an option of `{}`, or is ambiguous", command.marked());
    let names = reading.spec.iter().flat_map(|spec| spec.definitions()).flat_map(|one| one.names());
    Err(PatternError::new(problem).suggesting(name, names))
}

/// Whether the command has the effect of the option `wanted`, one of the pattern's `all`.
fn has_option(wanted: &Given, all: &Parsed, call: &Call, found: &ParsedArguments) -> Truth {
    let (definition, args) = (wanted.definition, &found.args);
    let name = definition.name();
    let is_last = all.options.iter().rfind(|other| other.definition == definition) == Some(wanted);
    if !is_last && wanted.value.is_none() {
        return Truth::Yes;
    }
    if let Some(truth) = programs::has_effect_of(wanted, call, found) {
        return truth;
    }
    let is_on = |name| args.get(name).is_some();
    let visible = match &wanted.value {
        _ if wanted.negated => {
            let last = args.options.iter().rfind(|given| given.definition.is(name));
            last.is_some_and(|given| given.negated).into()
        }
        Some(glob) => Truth::any(args.values(name).map(|value| matches(value, glob, call))),
        None => {
            // `git branch -D` is no more than short for `--delete --force`.
            let is_shorthand = !name.starts_with("--") && definition.implies().count() > 1;
            (definition.names().any(is_on) || is_shorthand && definition.implies().all(is_on))
                .into()
        }
    };
    visible.or(|| args.open.map_or(Truth::No, |word| Truth::Unknown(word.reason())))
}

/// Whether `found` has a match for each of `wanted`, in the same order.
fn has_operands(wanted: &[&Word], found: &[&Word], call: &Call) -> Truth {
    // For each number of globs, whether the operands so far match that many.
    let mut matched = vec![Truth::No; wanted.len() + 1];
    matched[0] = Truth::Yes;
    for word in found.iter().take_while(|_| !wanted.is_empty()) {
        for (index, glob) in wanted.iter().enumerate().rev() {
            let longer = matched[index].clone().and(|| matches(word, glob, call));
            matched[index + 1] = matched[index + 1].clone().or(|| longer);
        }
    }
    let splits = call.args().iter().find(|word| word.may_split());
    matched
        .swap_remove(wanted.len())
        .or(|| splits.map_or(Truth::No, |word| Truth::Unknown(word.reason())))
}

/// Whether an operand or a value matches `glob`. `~` is the home, and `./build/` is `build`.
fn matches(word: &Word, glob: &Word, call: &Call) -> Truth {
    fn bare(path: &Word) -> Word {
        let text = path.marked();
        let start = if text.len() > 2 && text.starts_with("./") { 2 } else { 0 };
        let length = text[start..].trim_end_matches('/').len();
        path.slice(start..if length == 0 { text.len().min(start + 1) } else { start + length })
    }
    word.matches(glob.marked())
        .or(|| bare(word).matches(bare(&call.context().expand_home(glob)).marked()))
}

/// Any other word may be an alias or an extension, but one slip away from these it is a mistake,
/// and the rule that has it would never match.
fn reject_misspelt_git_command(call: &Call, reading: &ParsedArguments) -> Result<(), PatternError> {
    const GUARDED: &str = "push commit merge rebase reset clean checkout switch restore branch stash config remote worktree";
    let (Some("git"), false, Some(name)) =
        (call.program(), reading.has_spec, reading.subcommand.first())
    else {
        return Ok(());
    };
    let name = name.marked();
    let is_near = |known: &&str| {
        name.len().abs_diff(known.len()) <= 1
            && !name.contains(SPECIAL)
            && strsim::osa_distance(name, known) == 1
    };
    match GUARDED
        .split_ascii_whitespace()
        .find(is_near)
        .filter(|_| !programs::git::is_listed(&format!("git-{name}")))
    {
        Some(known) => {
            Err(PatternError::new(format!("`{name}` is not a git command"))
                .suggesting(name, [known]))
        }
        None => Ok(()),
    }
}
