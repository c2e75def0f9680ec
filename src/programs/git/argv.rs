//! Splits git's argv into its own options, the command, and the command's arguments.

use super::Class;
use super::table::{self, Does, Row};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::options::{Given, Parsed, Spec};
use crate::programs::paths::is_found;
use crate::word::Word;

/// A git call, read as far as its subcommand.
#[derive(Clone, Debug)]
pub(super) struct Invocation<'a> {
    pub call: &'a Call,
    pub globals: Globals<'a>,
    pub subcommand: Option<Word>,
    /// The words after the subcommand.
    pub rest: &'a [Word],
}

/// Git's own options.
#[derive(Clone, Debug, Default)]
pub(super) struct Globals<'a> {
    pub options: Vec<Given<'a>>,
    /// A word among them that may hide others, or another subcommand.
    pub open: Option<&'a Word>,
    /// Those that the table lacks.
    pub unlisted: Vec<&'a Word>,
}

impl Globals<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|given| given.definition.is(name))
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.options
            .iter()
            .filter(move |given| given.definition.is(name))
            .filter_map(|given| given.value.as_ref())
    }
}

/// A command that comes with git, with its arguments read.
#[derive(Debug)]
pub(super) struct GitAction<'a> {
    pub name: &'a str,
    /// As in `git stash drop`.
    pub verb: Option<Word>,
    /// The verb follows from the arguments, as in `git stash -u`.
    pub verb_is_implied: bool,
    pub row: Row,
    pub args: Parsed<'a>,
    /// The words that `args` was read from.
    pub words: &'a [Word],
}

impl<'a> Invocation<'a> {
    pub fn of(call: &'a Call) -> Invocation<'a> {
        let mut globals = Globals::default();
        let mut rest = call.args();
        if let Some(name) = dashed_name(call) {
            return Invocation { call, globals, subcommand: Some(name.into()), rest };
        }
        let mut fallback = None;
        loop {
            if rest.first().is_some_and(|word| word.marked().starts_with('-')) {
                let parsed = Spec::new(table::global()).stop_at_operand().parse(rest);
                let (own, tail) = rest.split_at(rest.len() - parsed.operands.len());
                let hides = |word: &&Word| word.may_split() || parsed.open == Some(*word);
                globals.open = globals.open.or(own.iter().find(hides));
                globals.unlisted.extend(parsed.unlisted.iter().map(|&at| &own[at]));
                globals.options.extend(parsed.options);
                rest = tail;
            }
            // In `git $FLAGS push` the hole may be empty, so the visible command counts.
            match rest {
                [word, tail @ ..] if word.may_split() => {
                    fallback.get_or_insert((globals.open, rest));
                    globals.open.get_or_insert(word);
                    rest = tail;
                }
                _ => break,
            }
        }
        if let Some(first) = fallback
            && rest.first().and_then(Word::known).and_then(table::command).is_none()
        {
            (globals.open, rest) = first;
        }
        // A listing's `./` only says that the path is relative, and may not be printed.
        let listed = |word: &Word| {
            word.holes().first().filter(|hole| is_found(hole)).and_then(|_| word.strip_prefix("./"))
        };
        let subcommand = rest.first().map(|word| listed(word).unwrap_or_else(|| word.clone()));
        Invocation { call, globals, subcommand, rest: rest.get(1..).unwrap_or_default() }
    }

    /// `git` alone, in the directory and environment of another program's call.
    pub fn plain(call: &'a Call) -> Invocation<'a> {
        Invocation { call, globals: Globals::default(), subcommand: None, rest: &[] }
    }

    /// `call` if it is git, and otherwise [`Invocation::plain`].
    pub fn acting(call: &'a Call) -> Invocation<'a> {
        let is_git = call.program().is_some_and(super::is_listed);
        if is_git { Invocation::of(call) } else { Invocation::plain(call) }
    }

    /// The words before the subcommand.
    pub fn own_words(&self) -> &'a [Word] {
        let args = self.call.args();
        &args[..args.len().saturating_sub(self.rest.len() + 1)]
    }

    /// The subcommand, if it is known.
    pub fn name(&self) -> Option<&str> {
        self.subcommand.as_ref()?.known()
    }

    /// The row of the subcommand, if it comes with git.
    pub fn row(&self) -> Option<Row> {
        table::command(self.name()?)
    }

    /// Whether git shows its help or version before it looks at the subcommand's arguments.
    pub fn only_helps(&self) -> bool {
        let prints = |given: &Given| {
            given.definition.role() == Some("help")
                || given.value.is_none() && given.definition.is("--exec-path")
        };
        self.globals.options.iter().any(prints)
            || self.subcommand.is_none() && self.globals.open.is_none()
            || self.name().is_some() && self.rest.first().is_some_and(|word| word.is("--help"))
    }

    /// The directory that git changes to before anything else.
    pub fn directory(&self) -> Word {
        let moves = self.globals.values("-C").filter(|directory| !directory.is(""));
        moves.fold(self.call.cwd.clone(), |from, to| to.path_from(&from))
    }

    /// Its directory, if that has a made-up name, such as mktemp's, and nothing points elsewhere.
    pub fn made_up_directory(&self) -> Option<Word> {
        let stays = || {
            self.globals.open.is_none()
                && self.option_or_variable("--git-dir", "GIT_DIR").is_none()
                && self.option_or_variable("--work-tree", "GIT_WORK_TREE").is_none()
        };
        Some(self.directory()).filter(|it| it.known().is_none() && !it.has_open_hole() && stays())
    }

    /// What an option such as `--git-dir` says, or else the variable that it sets.
    pub fn option_or_variable(&self, option: &str, variable: &str) -> Option<Word> {
        self.globals.values(option).last().cloned().or_else(|| self.call.env.get(variable))
    }

    pub fn action(&self) -> Option<GitAction<'a>> {
        let written = || self.call.args().get(self.own_words().len())?.known();
        let name = self.name().and(dashed_name(self.call).or_else(written))?;
        let mut action = GitAction::read(name, table::command(name)?, self.rest);
        // A tag's name is no option, though a later word may be.
        if let Some(word) = action.args.open.filter(|word| name == "push" && !word.may_split())
            && let Some(at @ 1..) = self.rest.element_offset(word)
            && (self.rest[at - 1].is("tag") || self.has_tagged(word))
        {
            action.args.open = action.spec().parse(&self.rest[at + 1..]).open;
        }
        Some(action)
    }

    /// Whether an earlier `git tag` takes `word` as the name of a tag to make or delete.
    pub fn has_tagged(&self, word: &Word) -> bool {
        let tags = |call: &Call| {
            let git = Invocation::of(call);
            let is_tag = call.program().is_some_and(super::is_listed) && git.name() == Some("tag");
            let action = is_tag.then(|| git.action()).flatten();
            action.is_some_and(|action| action.may_change() && action.operand(0) == Some(word))
        };
        let history = self.call.history.calls(self.call.context().limits());
        let mut calls = history.iter().flatten().map(|earlier| earlier.call);
        calls.any(|call| call.args().contains(word) && tags(call))
    }

    /// What a widely installed `git-NAME` does, if the subcommand is one.
    pub fn extension(&self) -> Option<Does> {
        table::extension(self.name()?, self.rest.first().map(Word::marked))
    }
}

/// The command that a program such as `git-push` stands for.
fn dashed_name(call: &Call) -> Option<&str> {
    call.program()?.strip_prefix("git-")
}

impl<'a> GitAction<'a> {
    pub fn read(name: &'a str, mut row: Row, mut words: &'a [Word]) -> GitAction<'a> {
        let mut leading = Parsed::default();
        let mut verb = None;
        let family = table::family(name);
        if let Some(family) = &family {
            let mut tail = words;
            if !family.options.is_empty() {
                leading = Spec::git(family.options).stop_at_operand().parse(words);
                tail = &words[words.len() - leading.operands.len()..];
            }
            match tail.split_first() {
                Some((word, tail)) if is_verb(name, word) => {
                    (verb, words) = (Some(word.clone()), tail)
                }
                _ => leading.options.clear(),
            }
        }
        let written = verb.is_some();
        verb = verb.or_else(|| family?.default.map(Word::from));
        row = verb.as_ref().and_then(|verb| table::verb(name, verb.known()?)).unwrap_or(row);
        let mut args = spec(row).parse(words);
        args.options.insert_many(0, leading.options);
        if name == "config" && !written {
            let implied = implied_config_verb(&args);
            row = table::verb(name, implied).unwrap_or(row);
            verb = Some(implied.into());
        }
        GitAction { name, verb_is_implied: verb.is_some() && !written, verb, row, args, words }
    }

    /// The verb, or `""` if there is none or it is not known.
    pub fn verb(&self) -> &str {
        self.verb.as_ref().and_then(Word::known).unwrap_or("")
    }

    pub fn spec(&self) -> Spec<'static> {
        spec(self.row)
    }

    pub fn operand(&self, index: usize) -> Option<&'a Word> {
        self.args.operands.get(index).copied()
    }

    /// The operands before `--`, and those after it.
    pub fn split_operands(&self) -> (&[&'a Word], &[&'a Word]) {
        let operands = &self.args.operands;
        operands.split_at(self.args.before_double_dash.unwrap_or(operands.len()))
    }

    /// Whether it is a `git checkout` of paths, whatever its operands are.
    pub fn checks_out_paths(&self) -> bool {
        let options = ["--patch", "--ours", "--theirs", "--pathspec-from-file"];
        self.name == "checkout" && (!self.split_operands().1.is_empty() || self.has_any(&options))
    }

    pub fn has_any(&self, options: &[&str]) -> bool {
        options.iter().any(|name| self.args.has(name))
    }

    /// Whether `--no-NAME` has the last word.
    pub fn negates(&self, name: &str) -> bool {
        let last = self.args.options.iter().rfind(|given| given.definition.is(name));
        last.is_some_and(|given| given.negated)
    }

    /// Whether an option with this role is in effect.
    pub fn has_role(&self, role: &str) -> bool {
        self.args.with_role(role).any(|given| self.args.has(given.definition.name()))
    }

    pub fn only_helps(&self) -> bool {
        let asks = |word: &Word| matches!(word.marked(), "-h" | "--help" | "--help-all");
        if self.row.has(table::PARTIAL) {
            return self.words.first().is_some_and(asks);
        }
        self.args.unlisted.iter().any(|&index| asks(&self.words[index]))
    }

    pub fn is_push(&self) -> bool {
        matches!(
            (self.name, self.verb()),
            ("push" | "send-pack" | "http-push", _) | ("subtree", "push")
        )
    }

    pub fn class(&self) -> Known<Class> {
        if let Some(verb) = &self.verb {
            verb.require()?;
        }
        let has_more_than = |most| self.args.operands.len() > most;
        let reads = self.has_role("read-only");
        let class = match self.row.does {
            _ if self.only_helps() => return Ok(Class::Read),
            _ if self.has_role("write-local") => Class::ChangeLocal,
            Does::Read if self.name == "config" => Class::Read,
            Does::Read => return Ok(Class::Read),
            Does::ChangePast(_) if reads => return Ok(Class::Read),
            Does::ChangePast(most) if !has_more_than(most) => Class::Read,
            _ if reads => Class::Read,
            does => does.class(),
        };
        match self.args.open {
            Some(word) if class == Class::Read && word.may_split() => Err(word.reason()),
            _ => Ok(class),
        }
    }

    /// Whether it gets as far as changing anything, on some path.
    pub fn may_change(&self) -> bool {
        self.class() != Ok(Class::Read)
    }
}

impl Does {
    pub(super) fn class(self) -> Class {
        match self {
            Does::Read => Class::Read,
            Does::Store | Does::Change | Does::ChangePast(_) => Class::ChangeLocal,
            Does::Publish => Class::ChangeRemote,
        }
    }
}

fn spec(row: Row) -> Spec<'static> {
    // An abbreviation can be resolved only against the whole list.
    let spec =
        if row.has(table::PARTIAL) { Spec::new(row.options) } else { Spec::git(row.options) };
    if row.has(table::STOPS) { spec.stop_at_operand() } else { spec }
}

fn is_verb(name: &str, word: &Word) -> bool {
    match (name, word.known()) {
        // These take an operand in the verb's place.
        ("config" | "reflog", Some(verb)) => table::verb(name, verb).is_some(),
        ("config", None) => false,
        _ => word.starts_with('-') != Truth::Yes,
    }
}

fn implied_config_verb<'a>(args: &Parsed<'a>) -> &'a str {
    let named =
        args.options.iter().rev().find_map(|given| given.definition.role()?.strip_prefix("verb-"));
    named.unwrap_or(if args.operands.len() > 1 || args.open.is_some_and(Word::may_split) {
        "set"
    } else {
        "get"
    })
}
