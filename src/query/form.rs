//! Comparing the arguments of a pattern with those of a command.
//!
//! Both are read by the program's entry, so `rm -Rf` in a command is `rm --recursive` in a pattern.
//! Where an option that no entry lists may take a value, a pattern has several forms and any of
//! them counts. A command is then parsed in each way, and the answer is certain if they agree.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{PatternError, spelling};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::fs::SPECIAL;
use crate::options::{Given, Parsed};
use crate::programs::readings::{self, Unsure};
use crate::programs::{self, ParsedArguments};
use crate::registry::{self, Entry};
use crate::word::Word;
use crate::world::Context;

/// Patterns mean the same everywhere, so they are read without a disk or an environment.
pub(super) static NOWHERE: LazyLock<Context> = LazyLock::new(Context::text_only);

/// One way to read a pattern's arguments.
#[derive(Clone, Debug)]
pub(super) struct Form {
    /// The words of the pattern. A [`ParsedArguments`] borrows, so they are read when needed.
    argv: Box<[Word]>,
    pub subcommand: SmallVec<[Word; 2]>,
    /// Whether the pattern has options or operands to match, besides the subcommand.
    has_details: bool,
    has_operands: bool,
    /// The options that no entry lists, and to which this form gives a value.
    valued: Vec<Word>,
}

/// Reads any call. A program without a table has a subcommand only if the caller expects one.
pub(super) fn read(call: &Call, expects_subcommand: bool) -> ParsedArguments<'_> {
    let listed =
        call.program().and_then(|name| programs::read_expecting(name, call, expects_subcommand));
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
        let parsed = read_pattern(&call);
        if parsed.has_spec {
            reject_unlisted(&call, &parsed)?;
        }
        reject_misspelt_git_command(&call, &parsed)?;
        let mut forms = vec![Form::new(&call, &parsed)];
        readings::each_other(call.args(), unsure(&call, &parsed).collect(), |other| {
            let call = with_args(&call, &other.args);
            let parsed = read_pattern(&call);
            forms.push(Form::new(&call, &parsed));
            unsure(&call, &parsed).collect()
        });
        Ok(forms)
    }

    fn new(call: &Call, parsed: &ParsedArguments) -> Form {
        let Parsed { options, operands, unlisted, before_double_dash, .. } = &parsed.args;
        let valued = unlisted.iter().filter_map(|&index| parsed.words.get(index)?.split_once('='));
        Form {
            argv: call.argv[..].into(),
            subcommand: parsed.written_subcommand().into(),
            has_details: parsed.only_helps
                || before_double_dash.is_some()
                || options.len() + operands.len() + unlisted.len() > 0,
            has_operands: !operands.is_empty(),
            valued: valued.map(|(name, _)| name).collect(),
        }
    }

    /// The pattern as a call, to be read by the same entry as `command`.
    pub fn call_like(&self, command: &Call) -> Call {
        Call::new(self.argv.to_vec(), context_of_entry(command))
    }

    /// Whether the arguments of `call` match.
    pub fn test(&self, call: &Call) -> Truth {
        let joined = self.with_values_joined(call);
        let call = joined.as_ref().unwrap_or(call);
        let test = |call: &Call| {
            let found = read(call, !self.subcommand.is_empty());
            let truth = self.test_parsed(call, &found);
            // Only some unlisted options can change the answer: one before the subcommand, or one
            // before the first operand, at which a wrapper's options would have ended.
            let decides = |unsure: &Unsure| {
                let next = &call.args()[unsure.index() + 1];
                match found.args.operands.iter().position(|&it| std::ptr::eq(it, next)) {
                    Some(at) => at == 0 && self.has_details && truth == Truth::No,
                    None => !self.subcommand.is_empty(),
                }
            };
            let unsure = unsure(call, &found).take(if found.has_spec { 0 } else { 4 });
            let unsure = unsure.filter(decides).collect();
            (truth, unsure)
        };
        let (mut truth, unsure) = test(call);
        let has_read_all = readings::each_other(call.args(), unsure, |other| {
            let (its_truth, unsure) = test(&with_args(call, &other.args));
            if its_truth.answer() != truth.answer() && !matches!(truth, Truth::Unknown(_)) {
                truth = Truth::Unknown(other.reason.clone());
            }
            unsure
        });
        let too_many = || Cause::Unlisted.because("the options can be read in too many ways");
        if has_read_all { truth } else { Truth::Unknown(too_many()) }
    }

    /// Whether this matches the pattern `other`, and so all that `other` matches.
    pub fn covers(&self, other: &Form) -> bool {
        self.subcommand.len() <= other.subcommand.len()
            && self.test(&Call::new(other.argv.to_vec(), &NOWHERE)) == Truth::Yes
    }

    /// `call` with `--env prod` as `--env=prod`, where this form says that `--env` takes a value.
    fn with_values_joined(&self, call: &Call) -> Option<Call> {
        let is_valued = |word: &Word| self.valued.contains(word);
        call.args().iter().find(|word| is_valued(word))?;
        let (mut args, mut words) = (Vec::new(), call.args().iter().peekable());
        while let Some(word) = words.next() {
            let value = words.next_if(|next| is_valued(word) && !next.prefix().starts_with('-'));
            args.push(value.map_or(word.clone(), |value| word.then("=").then(value)));
        }
        Some(with_args(call, &args))
    }

    /// Whether `found`, the parsed arguments of `call`, match. A `*` stands for one or more subcommands, so
    /// `docker * prune` is tried as `docker system prune` for a call of `docker system …`.
    fn test_parsed(&self, call: &Call, found: &ParsedArguments) -> Truth {
        self.test_level_by_level(call, found).or(|| {
            let is_star = |word: &Word| word.is("*");
            let level = self.subcommand.iter().position(is_star);
            let level =
                level.filter(|level| self.has_operands || level + 1 < self.subcommand.len());
            let Some((level, at)) = level.zip(self.argv.iter().position(is_star)) else {
                return Truth::No;
            };
            let names = found.written_subcommand().get(level..).unwrap_or_default();
            let is_name = |word: &&Word| word.known().is_some_and(|text| !text.contains(SPECIAL));
            Truth::any((1..=names.iter().take_while(is_name).count()).map(|count| {
                let argv = [&self.argv[..at], &names[..count], &self.argv[at + 1..]].concat();
                let pattern = Call::new(argv, context_of_entry(call));
                Form::new(&pattern, &read_pattern(&pattern)).test_parsed(call, found)
            }))
        })
    }

    fn test_level_by_level(&self, call: &Call, found: &ParsedArguments) -> Truth {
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
        let pattern = particular.unwrap_or_else(|| self.call_like(call));
        let wanted = read_pattern(&pattern);
        let options =
            wanted.args.options.iter().map(|given| has_option(given, &wanted.args, call, found));
        Truth::from(wanted.only_helps || !found.only_helps)
            .and(|| Truth::all(options))
            .and(|| has_operands(&wanted.args.operands, &found.args.operands, call))
            .and(|| has_double_dash(&wanted.args, &found.args, call))
            .and(|| match spelling::has_unlisted(&wanted, found) {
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
        let program = Word::from(super::main_name(call.program()?));
        let start = [&program].into_iter().chain(found.written_subcommand());
        Some(Call::new(start.chain(rest).cloned().collect(), context_of_entry(call)))
    }
}

/// Whether only a user's entry describes the program of `call`.
pub(super) fn has_users_entry(call: &Call) -> bool {
    call.program().is_some_and(|name| {
        call.context().additions().find(name).is_some() && registry::find(name).is_none()
    })
}

fn context_of_entry(call: &Call) -> &Context {
    if has_users_entry(call) { call.context() } else { &NOWHERE }
}

fn with_args(call: &Call, args: &[Word]) -> Call {
    Call { argv: [&call.argv[..1], args].concat(), ..call.clone() }
}

/// The unlisted options among the arguments of `call` that may take the next word as their value.
fn unsure(call: &Call, parsed: &ParsedArguments) -> impl Iterator<Item = Unsure> {
    let offset = parsed.words.first().and_then(|first| call.args().element_offset(first));
    parsed
        .args
        .unlisted
        .iter()
        .filter_map(move |&index| Unsure::value(call.args(), offset? + index))
}

fn reject_unlisted(call: &Call, parsed: &ParsedArguments) -> Result<(), PatternError> {
    let unlisted = parsed.args.unlisted.iter().filter_map(|&index| parsed.words.get(index));
    let Some(word) = unlisted.map(Word::marked).find(|word| !word.contains(SPECIAL)) else {
        return Ok(());
    };
    let name = word.split('=').next().unwrap_or(word);
    let command = Word::join(call.argv.iter().take(1).chain(parsed.written_subcommand()), " ");
    let problem = format!("`{name}` is not an option of `{}`, or is ambiguous", command.marked());
    let names = parsed.spec.iter().flat_map(|spec| spec.definitions()).flat_map(|one| one.names());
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
        _ if wanted.negated => args.negates(name).into(),
        Some(glob) => Truth::any(args.values(name).map(|value| matches(value, glob, call))),
        None => {
            // `git branch -D` is no more than short for `--delete --force`.
            let is_shorthand = !name.starts_with("--") && definition.implies().count() > 1;
            (definition.names().any(is_on) || is_shorthand && definition.implies().all(is_on))
                .into()
        }
    };
    visible.or(|| args.hides_options())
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

/// Whether the words after `--` in the pattern also come after `--` in the command.
///
/// To a tool such as `rm`, `--` only ends the options, so it makes no difference. Git also takes an
/// existing file for a path without it: `git checkout .` is `git checkout -- .`.
fn has_double_dash(wanted: &Parsed, found: &Parsed, call: &Call) -> Truth {
    let is_file_tool = || call.program().and_then(registry::find).is_some_and(Entry::lists_values);
    let Some(count) = wanted.before_double_dash.filter(|_| !is_file_tool()) else {
        return Truth::Yes;
    };
    let is_after = |index: usize, word: &Word, glob: &Word| match found.before_double_dash {
        Some(count) if index >= count => Truth::Yes,
        _ if call.program() != Some("git") => Truth::No,
        Some(_) if glob.is("*") => Truth::No,
        _ => call.files().exists(&call.path(word)).or(|| match glob.is("*") {
            true => Truth::No,
            false => Truth::Unknown(Cause::File.because(format!("git may take {word} for a path"))),
        }),
    };
    let is_found = |glob: &&Word| {
        let operands = found.operands.iter().enumerate();
        Truth::any(
            operands.map(|(at, word)| matches(word, glob, call).and(|| is_after(at, word, glob))),
        )
    };
    let truth = match wanted.operands.get(count..).unwrap_or_default() {
        [] => found.before_double_dash.is_some().into(),
        globs => Truth::all(globs.iter().map(is_found)),
    };
    truth.or(|| found.hides_options())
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

/// Rejects a pattern such as `git psuh`, which would never match.
///
/// Any other unknown command may be an alias or an extension, so only near misses of the commands
/// that people guard are rejected.
fn reject_misspelt_git_command(call: &Call, parsed: &ParsedArguments) -> Result<(), PatternError> {
    const GUARDED: &str = "push commit merge rebase reset clean checkout switch restore branch stash config remote worktree";
    // Only a command that comes with git has a spec.
    let is_unlisted = call.program() == Some("git") && parsed.spec.is_none();
    let name = parsed.subcommand.first().map(Word::marked);
    let Some(name) = name.filter(|it| is_unlisted && !it.contains(SPECIAL)) else { return Ok(()) };
    let meant = GUARDED.split(' ').find(|known| strsim::osa_distance(name, known) == 1);
    let error = || PatternError::new(format!("`{name}` is not a git command"));
    meant.map_or(Ok(()), |known| Err(error().suggesting(name, [known])))
}
