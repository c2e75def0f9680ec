//! Reads a wrapper's arguments by its row.

use std::borrow::Cow;

use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use super::table;
use crate::answer::{Cause, Reason, Truth};
use crate::options::{Given, Parsed};
use crate::word::Word;
use crate::world::{Context, Role, Row, Runs, Trait};

/// One reading of a wrapper's arguments.
#[derive(Debug)]
pub(super) struct Invocation<'a> {
    /// The program and its subcommands, as written.
    pub name: SmolStr,
    /// The name under which `row` is listed.
    pub key: &'a str,
    /// The row of the last subcommand.
    pub row: Row<'a>,
    /// The options and operands that mean something, in order.
    pub marks: SmallVec<[(Role, Option<Word>); 2]>,
    /// The words after the wrapper's own.
    pub command: Cow<'a, [Word]>,
    /// The wrapper's own words that could be read in another way.
    pub unsure: Vec<Unsure>,
    /// Why the wrapper's own words may hold a whole other command.
    pub hidden: Option<Reason>,
    /// Whether every operand that comes before the command is there.
    pub complete: bool,
    args: &'a [Word],
}

/// A word that may or may not be an option, or take a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unsure {
    /// The option at this index is not in the row.
    Unlisted(usize),
    /// The word at this index has a hole where an option could start.
    Hole(usize),
}

/// The row for `name`, and the name under which its subcommands are listed.
pub(super) fn find_row<'a>(name: &str, context: &'a Context) -> Option<(&'a str, Row<'a>)> {
    table::find(name).or_else(|| {
        let own = context.wrappers().iter().find(|wrapper| wrapper.name == name);
        let parent = extended(name, context);
        match (own, parent) {
            (Some(own), None) => Some((&own.name, own.row())),
            (Some(own), Some(name)) => Some((name, own.row().with(Trait::Subcommands))),
            (None, name) => {
                Some((name?, Row::new("").runs(Runs::Nothing).with(Trait::Subcommands)))
            }
        }
    })
}

/// `name`, if the context has a row for one of its subcommands.
fn extended<'a>(name: &str, context: &'a Context) -> Option<&'a str> {
    context.wrappers().iter().find_map(|wrapper| {
        wrapper.name.strip_prefix(name)?.starts_with(' ').then(|| &wrapper.name[..name.len()])
    })
}

impl<'a> Invocation<'a> {
    /// `None` when `name` has no row.
    pub fn read(name: &str, args: &'a [Word], context: &'a Context) -> Option<Self> {
        let (key, row) = find_row(name, context)?;
        let mut invocation = Invocation {
            name: name.into(),
            key,
            row,
            marks: SmallVec::new(),
            command: Cow::Borrowed(args),
            unsure: Vec::new(),
            hidden: None,
            complete: true,
            args,
        };
        while invocation.take_own_words()
            && invocation.row.has(Trait::Subcommands)
            && invocation.take_subcommand(context).is_some()
        {}
        Some(invocation)
    }

    pub fn has(&self, role: Role) -> bool {
        self.marks.iter().any(|(own, _)| *own == role)
    }

    /// The value of the last option or operand that has this role.
    pub fn value(&self, role: Role) -> Option<&Word> {
        self.marks.iter().rfind(|(own, _)| *own == role)?.1.as_ref()
    }

    fn take_subcommand(&mut self, context: &'a Context) -> Option<()> {
        let first = self.command.first()?;
        let Some(word) = first.known() else {
            if first.may_split() || first.has_open_hole() && self.command.len() > 1 {
                self.hidden = Some(first.reason());
            }
            return None;
        };
        let name = format_smolstr!("{} {word}", self.key);
        // A policy's row must not take over a command that a built-in row runs.
        let is_closed = self.row.runs != Runs::Nothing && table::find(self.key).is_some();
        (self.key, self.row) =
            if is_closed { table::find(&name) } else { find_row(&name, context) }?;
        self.name = format_smolstr!("{} {word}", self.name);
        self.advance(1);
        Some(())
    }

    /// Takes the row's options and operands from the command. False if an option ends the reading.
    fn take_own_words(&mut self) -> bool {
        let Some(mut options) = self.take_options() else { return false };
        for (pattern, roles) in self.row.operands() {
            if self.has(Role::Argv) {
                break;
            }
            let count = self.count_operands(pattern, options.before_double_dash);
            let roles = if pattern == "NAME=VALUE" { "env" } else { roles };
            for at in 0..count {
                let word = self.command[at].clone();
                self.note_split(&word);
                self.marks.extend(Role::all(roles).map(|role| (role, Some(word.clone()))));
            }
            if count > 0
                && !self.row.has(Trait::Permutes)
                && options.before_double_dash.is_none()
                && matches!(self.command[0].starts_with('-'), Truth::Unknown(_))
            {
                self.unsure.push(Unsure::Hole(self.position()));
            }
            self.advance(count);
            if self.row.has(Trait::Interleaves) && options.before_double_dash.is_none() {
                let Some(more) = self.take_options() else { return false };
                options = more;
            }
        }
        true
    }

    fn count_operands(&mut self, pattern: &str, before_double_dash: Option<usize>) -> usize {
        let words = &*self.command;
        let fits = |glob: &str, word: &Word| match (glob, word.known()) {
            ("-", _) => word.is("-"),
            ("NUM", Some(text)) => text.parse::<u32>().is_ok(),
            (_, Some(_)) => word.matches(glob) == Truth::Yes,
            // With nothing after it, the hole has to be the command.
            (_, None) => glob.contains(['N', '*']) && words.len() > 1,
        };
        match (pattern, pattern.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
            ("--", _) => before_double_dash.unwrap_or(usize::MAX).min(words.len()),
            ("NAME=VALUE", _) => {
                words.iter().take_while(|word| word.marked().contains('=')).count()
            }
            (_, Some(globs)) => words
                .first()
                .is_some_and(|word| globs.split('|').any(|glob| fits(glob, word)))
                .into(),
            (_, None) => {
                self.complete &= !words.is_empty();
                words.len().min(1)
            }
        }
    }

    /// `None` if an option says that all the rest is the command.
    fn take_options(&mut self) -> Option<Parsed<'a>> {
        let start = self.position();
        let words = &self.args[start..];
        let parsed = self.row.spec().parse(words);
        let roles = |given: &Given<'a>| Role::all(given.definition.role().unwrap_or(""));
        let mut rest = None;
        for given in parsed.options.iter().filter(|given| !given.negated) {
            self.marks.extend(roles(given).map(|role| (role, given.value.clone())));
            if roles(given).any(|role| matches!(role, Role::Rest | Role::Split)) {
                rest = Some(end_of(given, words));
                break;
            }
        }
        let permutes = self.row.has(Trait::Permutes);
        let end = rest.unwrap_or(match parsed.before_double_dash {
            _ if !permutes => words.len() - parsed.operands.len(),
            Some(before) => words.len() - (parsed.operands.len() - before),
            None => words.len(),
        });
        for &index in parsed.unlisted.iter().filter(|&&index| index < end) {
            match words[index].marked() {
                "--help" | "--version" => self.marks.push((Role::NoRun, None)),
                text if text.starts_with("--") && text.contains('=') => {}
                _ => self.unsure.push(Unsure::Unlisted(start + index)),
            }
        }
        for (index, word) in words[..end].iter().enumerate().filter(|_| parsed.open.is_some()) {
            self.note_split(word);
            let is_open = parsed.open.is_some_and(|open| std::ptr::eq(open, word));
            if is_open && (permutes || word.prefix().starts_with('-')) {
                self.unsure.push(Unsure::Hole(start + index));
            }
        }
        self.command = if permutes && rest.is_none() {
            parsed.operands.iter().copied().cloned().collect()
        } else {
            Cow::Borrowed(&words[end..])
        };
        rest.is_none().then_some(parsed)
    }

    /// One of the wrapper's own words may split, and so hold the command as well.
    ///
    /// The name of a host, container or namespace is taken to be one word: `docker exec $(…) ls`
    /// and `kubectl -n $NS get pods` are too common to be asked about.
    fn note_split(&mut self, word: &Word) {
        let is_name = self.row.has(Trait::Elsewhere) || self.row.has(Trait::Subcommands);
        let is_last = self.args.last() == Some(word) && self.row.has(Trait::Elsewhere);
        if word.may_split() && (!is_name || is_last) {
            self.hidden.get_or_insert_with(|| word.reason());
        }
    }

    /// Where the command starts among the arguments, unless options have been taken out of it.
    fn position(&self) -> usize {
        self.args.len() - self.command.len()
    }

    fn advance(&mut self, count: usize) {
        match &mut self.command {
            Cow::Borrowed(words) => *words = &words[count..],
            Cow::Owned(words) => drop(words.drain(..count)),
        }
    }
}

/// The index after an option and its value.
pub(super) fn end_of(given: &Given, words: &[Word]) -> usize {
    let is_separate = given.value.is_some() && given.value.as_ref() == words.get(given.index + 1);
    given.index + 1 + usize::from(is_separate)
}

impl Unsure {
    pub fn index(self) -> usize {
        let (Unsure::Unlisted(index) | Unsure::Hole(index)) = self;
        index
    }

    pub fn reason(self, name: &str, args: &[Word]) -> Reason {
        match self {
            Unsure::Unlisted(index) => Cause::Unlisted
                .because(format!("the option {} of {name} is not known", args[index])),
            Unsure::Hole(index) => args[index].reason(),
        }
    }

    /// How many words the other readings leave out: the option alone, or with a value.
    pub fn lengths(self, args: &[Word]) -> impl Iterator<Item = usize> {
        let word = args[self.index()].marked();
        // The rest of a bundle may be a value, so that its letters are not options.
        let alone = matches!(self, Unsure::Hole(_)) || !word.starts_with("--") && word.len() > 2;
        let valued = args.get(self.index() + 1).is_some_and(|next| !next.prefix().starts_with('-'));
        [alone.then_some(1), valued.then_some(2)].into_iter().flatten()
    }
}
