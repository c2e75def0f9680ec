//! Reads the arguments of a call by its program's entry in the registry.
//!
//! Reading goes down the tree of subcommands. At each level it takes the options, then the operands
//! that the entry describes, and notes the role of each. In `docker -H host exec -u root box ls`,
//! `docker` takes `-H host`, `docker exec` takes `-u root box`, and `ls` is left as the rest. What
//! a call runs, which files it touches and which patterns it matches all come from this one reading.

use std::ops::Deref;

use smallvec::SmallVec;

use super::readings::Unsure;
use crate::answer::{Reason, Truth};
use crate::options::{Given, Parsed, Spec};
use crate::registry::{Entry, Handler, Role, Runs, Trait};
use crate::word::Word;

/// One reading of a call's arguments. It dereferences to their options and operands.
#[derive(Debug)]
pub(crate) struct Invocation<'a> {
    pub program: Entry<'a>,
    /// The entry of the last subcommand that has one, or else of the program.
    pub entry: Entry<'a>,
    pub words: &'a [Word],
    /// The subcommand under its main names.
    pub subcommand: SmallVec<[Word; 2]>,
    /// The words that spell the subcommand.
    pub written: SmallVec<[&'a Word; 2]>,
    /// The first of them that has no entry: its place in `words`, and how many `uses` precede it.
    pub unlisted_subcommand: Option<(usize, usize)>,
    /// A word that may split stands before this level of the subcommand, and may hold it.
    pub split: Option<(usize, &'a Word)>,
    pub args: Parsed<'a>,
    /// The roles in effect, in order.
    pub uses: SmallVec<[Use; 4]>,
    /// The operands that the entry describes, but without a role.
    pub without_role: SmallVec<[&'a Word; 2]>,
    /// The operands after those that the entry describes. A wrapper runs them.
    pub rest: SmallVec<[&'a Word; 4]>,
    /// Where a wrapper's own words have a hole at which an option could start.
    pub holes: Vec<Unsure>,
    /// Why a wrapper's own words may hold a whole other command.
    pub hidden: Option<Reason>,
    /// Whether every operand that the entry asks for is there.
    pub has_all_operands: bool,
    /// One bit for each role in `uses`.
    roles: u128,
}

/// A role that an option, an operand or the entry itself puts into effect.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub role: Role,
    pub value: Option<Word>,
    pub is_operand: bool,
}

impl<'a> Deref for Invocation<'a> {
    type Target = Parsed<'a>;

    fn deref(&self) -> &Parsed<'a> {
        &self.args
    }
}

impl<'a> Invocation<'a> {
    pub fn read(program: Entry<'a>, words: &'a [Word]) -> Invocation<'a> {
        let mut this = Invocation {
            program,
            entry: program,
            words,
            subcommand: SmallVec::new(),
            written: SmallVec::new(),
            unlisted_subcommand: None,
            split: None,
            args: Parsed::default(),
            uses: SmallVec::new(),
            without_role: SmallVec::new(),
            rest: SmallVec::new(),
            holes: Vec::new(),
            hidden: None,
            has_all_operands: true,
            roles: 0,
        };
        this.enter(program);
        let mut next = Some(program.depth());
        while let Some(depth) = next {
            let goes_on = this.take_own_words(depth).is_some() && depth > 0;
            // In `tox -e py -- list`, the last word is for the task.
            let goes_on =
                goes_on && !(this.before_double_dash == Some(0) && this.entry.implies(Role::Task));
            next = goes_on.then(|| this.take_subcommand(depth)).flatten();
        }
        this.args.operands.extend_from_slice(&this.rest);
        this
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.roles & 1 << role as u8 != 0
    }

    /// The value of each use of `role`.
    pub fn role_values(&self, role: Role) -> impl DoubleEndedIterator<Item = &Word> {
        let uses = if self.has_role(role) { &self.uses[..] } else { &[] };
        uses.iter().filter(move |one| one.role == role).filter_map(|one| one.value.as_ref())
    }

    /// The value of the last use of `role`.
    pub fn role_value(&self, role: Role) -> Option<&Word> {
        self.role_values(role).next_back()
    }

    /// The handler of the subcommand, or else of the program.
    pub fn handler(&self) -> Option<Handler> {
        self.entry.handler().or(self.program.handler())
    }

    /// Whether an option that is not listed is known to take no value.
    pub fn lists_values(&self) -> bool {
        self.entry.lists_values() && self.unlisted_subcommand.is_none()
    }

    /// Whether running a command is what the entry is for.
    pub fn is_wrapper(&self) -> bool {
        let traits = [Trait::Shell, Trait::Detached, Trait::Elsewhere, Trait::Subcommands];
        self.unlisted_subcommand.is_none()
            && (self.entry.runs() != Runs::Nothing || traits.iter().any(|&it| self.entry.has(it)))
    }

    /// Whether it only prints its help or its version.
    pub fn only_helps(&self) -> bool {
        // To `echo` and `find`, a later `--help` is data.
        let is_first_only = self.entry.has(Trait::NoFiles)
            || matches!(self.handler(), Some(Handler::Find | Handler::Fd));
        let may_be_value = |at: usize| {
            !self.lists_values()
                && self.unlisted.binary_search(&(at - 1)).is_ok()
                && !self.words[at - 1].marked().contains('=')
        };
        let asks = |&at: &usize| {
            let is_version = self.subcommand.is_empty() || self.is_wrapper();
            (self.words[at].is("--help") || is_version && self.words[at].is("--version"))
                && (at == 0 || !is_first_only && !may_be_value(at))
        };
        self.has_role(Role::Help) || self.has("--help") || self.unlisted.iter().any(asks)
    }

    /// The index after the subcommand's last word, or of the word at which it is still awaited.
    pub fn subcommand_end(&self) -> usize {
        self.written.last().map_or(0, |word| self.index_of(word) + 1)
    }

    /// Where `word`, which is one of `words`, stands.
    pub fn index_of(&self, word: &Word) -> usize {
        self.words.element_offset(word).unwrap_or(self.words.len())
    }

    /// Notes a use of each of `roles`.
    pub fn note(
        &mut self,
        roles: impl Iterator<Item = Role>,
        value: Option<&Word>,
        is_operand: bool,
    ) {
        for role in roles {
            self.roles |= 1 << role as u8;
            self.uses.push(Use { role, value: value.cloned(), is_operand });
        }
    }

    fn enter(&mut self, entry: Entry<'a>) {
        self.entry = entry;
        self.subcommand = entry.subcommand_names().map(Word::from).collect();
        for (role, value) in entry.implied() {
            self.note([role].into_iter(), value.map(Word::from).as_ref(), false);
        }
    }

    /// Takes the next operand as a subcommand, and gives how many more may follow it.
    fn take_subcommand(&mut self, depth: u8) -> Option<u8> {
        let (start, word) = (self.subcommand_end(), self.rest.first().copied());
        let at = word.map_or(self.words.len(), |word| self.index_of(word));
        let split = self.words[start..at].iter().find(|word| word.may_split());
        self.split = self.split.or(split.map(|word| (self.subcommand.len(), word)));
        let word = word?;
        let is_listed = self.unlisted_subcommand.is_none();
        let entry = word.known().filter(|_| is_listed).and_then(|it| self.entry.subcommand(it));
        if entry.is_none() && self.entry.runs() != Runs::Nothing {
            return None;
        }
        self.written.push(word);
        if let Some(entry) = entry {
            self.enter(entry);
            return Some(entry.depth());
        }
        if is_listed
            && self.entry.has(Trait::Subcommands)
            && (word.may_split() || word.has_open_hole() && self.rest.len() > 1)
        {
            self.hidden = Some(word.reason());
        }
        self.unlisted_subcommand.get_or_insert((at, self.uses.len()));
        self.subcommand.push(word.clone());
        Some(if word.known().is_some() { depth - 1 } else { 0 })
    }

    /// Takes the options and operands of one level. `None` if an option ends the reading.
    fn take_own_words(&mut self, depth: u8) -> Option<()> {
        let (entry, start) = (self.entry, self.subcommand_end());
        if self.unlisted_subcommand.is_some() {
            let spec = if entry.has(Trait::GlobalOptions) { entry.spec() } else { Spec::new("") };
            return self.take_options(start, spec, depth > 0).map(drop);
        }
        let mut double_dash = self.take_options(start, entry.spec(), entry.stops())?;
        for (pattern, roles) in entry.operands() {
            let roles = Role::all(if pattern == "NAME=VALUE" { "env" } else { roles });
            if self.has_role(Role::Argv) {
                break;
            } else if self.has_role(Role::Given) && roles.clone().any(|role| role == Role::Given) {
                continue;
            }
            let count = self.count_operands(pattern, double_dash);
            if let Some(&first) = self.rest[..count].first()
                && self.is_wrapper()
                && entry.stops()
                && double_dash.is_none()
                && matches!(first.starts_with('-'), Truth::Unknown(_))
            {
                self.holes.push(Unsure::Hole(self.index_of(first)));
            }
            for word in self.rest.drain(..count).collect::<SmallVec<[_; 4]>>() {
                self.note_split(word);
                self.note(roles.clone().filter(|&role| role != Role::Given), Some(word), true);
                self.without_role.extend(roles.clone().next().is_none().then_some(word));
                self.args.operands.push(word);
            }
            if entry.has(Trait::Interleaves) && double_dash.is_none() {
                let start = self.rest.first().map_or(self.words.len(), |word| self.index_of(word));
                double_dash = self.take_options(start, entry.spec(), true)?;
            }
        }
        Some(())
    }

    fn count_operands(&mut self, pattern: &str, before_double_dash: Option<usize>) -> usize {
        let words = &self.rest;
        let fits = |glob: &str, word: &Word| match (glob, word.known()) {
            ("-", _) => word.is("-"),
            ("NUM", Some(text)) => text.parse::<u32>().is_ok(),
            (_, Some(_)) => word.matches(glob) == Truth::Yes,
            // With nothing after it, the hole has to be the command.
            (_, None) => {
                self.entry.runs() != Runs::Nothing && glob.contains(['N', '*']) && words.len() > 1
            }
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
            _ if pattern.ends_with("...") => words.len(),
            _ => {
                self.has_all_operands &= !words.is_empty();
                words.len().min(1)
            }
        }
    }

    /// Takes the options from `start` on, leaves the operands in `rest`, and gives how many of those
    /// come before a `--`. `None` if an option says that no more follow it.
    fn take_options(&mut self, start: usize, spec: Spec<'a>, stops: bool) -> Option<Option<usize>> {
        let words = &self.words[start..];
        if self.has_role(Role::End) {
            self.rest = words.iter().collect();
            return Some(Some(0));
        }
        let (parsed, mut end) =
            (if stops { spec.stop_at_operand() } else { spec }.parse(words), None);
        for given in &parsed.options {
            let roles = Role::all(given.definition.role().filter(|_| !given.negated).unwrap_or(""));
            self.note(roles.clone(), given.value.as_ref(), false);
            self.args.options.push(Given { index: start + given.index, ..given.clone() });
            if roles.clone().any(|role| matches!(role, Role::Rest | Role::Split | Role::End)) {
                end = Some(given.end(words));
                break;
            }
        }
        let own = end.unwrap_or(match parsed.before_double_dash {
            _ if stops => words.len() - parsed.operands.len(),
            Some(before) => words.len() - (parsed.operands.len() - before),
            None => words.len(),
        });
        let unlisted = parsed.unlisted.iter().filter(|&&index| index < own);
        self.args.unlisted.extend(unlisted.map(|index| start + index));
        self.args.open = self.args.open.or(parsed.open);
        let double_dash = parsed.before_double_dash.map(|count| count + self.operands.len());
        self.args.before_double_dash = self.before_double_dash.or(double_dash);
        if let Some(open) = parsed.open.filter(|_| self.is_wrapper()) {
            words[..own].iter().for_each(|word| self.note_split(word));
            if self.index_of(open) < start + own && (!stops || open.prefix().starts_with('-')) {
                self.holes.push(Unsure::Hole(self.index_of(open)));
            }
        }
        self.rest = end.map_or(parsed.operands, |end| words[end..].iter().collect());
        end.is_none().then_some(parsed.before_double_dash)
    }

    /// One of a wrapper's own words may split, and so hold the command as well.
    ///
    /// The name of a host, container or namespace is taken to be one word: `docker exec $(…) ls`
    /// and `kubectl -n $NS get pods` are too common to be asked about.
    fn note_split(&mut self, word: &Word) {
        if word.may_split() && self.is_wrapper() {
            let is_name = self.entry.has(Trait::Elsewhere) || self.entry.has(Trait::Subcommands);
            let is_last = self.words.last() == Some(word) && self.entry.has(Trait::Elsewhere);
            if !is_name || is_last {
                self.hidden.get_or_insert_with(|| word.reason());
            }
        }
    }
}
