//! Splits git's argv into its own options, the command, and the command's arguments.
//!
//! In `git -C app stash -u`, [`Invocation`] holds `-C app` and `stash`. That is cheap, and enough for
//! most questions. [`GitAction`] goes on to find the verb, here an implied `push`, and parses `-u`.
//! The two sets of options are kept apart, since `git -C` is not `git branch -C`.

use super::{Class, table};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::fs::paths::is_found;
use crate::options::{Given, Parsed, Spec};
use crate::registry::{self, Entry, Role, Trait};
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
    /// Those that git's entry lacks.
    pub unlisted: Vec<&'a Word>,
}

impl Globals<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.options.iter().any(|given| given.definition.is(name))
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.options.iter().filter(move |it| it.definition.is(name)).flat_map(|it| &it.value)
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
    /// The entry of the verb, or else of the command.
    pub entry: Entry<'static>,
    pub args: Parsed<'a>,
    /// The words that `args` was read from.
    pub words: &'a [Word],
    /// The options before the verb that the entry lacks: `--new` in `git remote --new add`.
    pub unlisted_before_verb: Vec<&'a Word>,
}

impl<'a> Invocation<'a> {
    pub fn of(call: &'a Call) -> Invocation<'a> {
        let mut globals = Globals::default();
        let mut rest = call.args();
        if let Some(name) = call.program().and_then(|name| name.strip_prefix("git-")) {
            return Invocation { call, globals, subcommand: Some(name.into()), rest };
        }
        let mut fallback = None;
        loop {
            if rest.first().is_some_and(|word| word.marked().starts_with('-')) {
                let parsed = table::global_options().parse(rest);
                let (own, tail) = rest.split_at(rest.len() - parsed.operands.len());
                let hides = |word: &&Word| word.may_split() || parsed.open == Some(*word);
                globals.open = globals.open.or(own.iter().find(hides));
                globals.unlisted.extend(parsed.unlisted.iter().map(|&at| &own[at]));
                globals.options.extend(parsed.options);
                rest = tail;
            }
            // In `git $FLAGS push` the hole may be empty, so a command of git's after it counts.
            match rest {
                [word, tail @ ..] if word.may_split() => {
                    fallback.get_or_insert((globals.open, rest));
                    globals.open.get_or_insert(word);
                    rest = tail;
                }
                _ => break,
            }
        }
        // Without such a command, the first hole stands for the subcommand.
        if let Some(first) = fallback
            && rest.first().and_then(Word::known).and_then(table::command).is_none()
        {
            (globals.open, rest) = first;
        }
        // In `ls | xargs git`, the `./` that marks a listed path as relative is not printed.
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

    /// The entry of the subcommand, if it comes with git.
    pub fn entry(&self) -> Option<Entry<'static>> {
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

    /// The subcommand with its arguments parsed, if it comes with git.
    pub fn action(&self) -> Option<GitAction<'a>> {
        let mut action = GitAction::read(self.entry()?, self.rest);
        // A tag's name is no option, though a later word may be.
        if let Some(word) =
            action.args.open.filter(|word| action.name == "push" && !word.may_split())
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

    /// The entry of a widely installed `git-NAME` program, if the subcommand is one.
    pub fn extension(&self) -> Option<Entry<'static>> {
        let program = registry::find(&format!("git-{}", self.name()?))?;
        // Without a verb, `git lfs` prints its version and usage.
        let verb = self.rest.first().map_or("version", Word::marked);
        program.subcommand(verb).or(Some(program))
    }

    /// Whether it may change a ref or a setting. `git add` and `git gc` change neither.
    pub fn may_change_refs(&self) -> bool {
        match self.action().map(|action| action.entry) {
            Some(entry) if entry.implies(Role::Store) => false,
            Some(entry) => {
                table::usual_class(entry) != Class::Read || table::changing_operand(entry).is_some()
            }
            None => self
                .extension()
                .is_none_or(|entry| entry.implies(Role::WriteLocal) && !entry.implies(Role::Store)),
        }
    }
}

impl<'a> GitAction<'a> {
    fn read(command: Entry<'static>, rest: &'a [Word]) -> GitAction<'a> {
        let name = command.subcommand_names().next().unwrap_or_default();
        let (mut leading, mut tail) = (Parsed::default(), rest);
        if command.has(Trait::Interleaves) {
            leading = Spec::git(command.options()).stop_at_operand().parse(rest);
            tail = &rest[rest.len() - leading.operands.len()..];
        }
        let written = tail.first().filter(|word| is_verb(command, word));
        let words = if written.is_some() { &tail[1..] } else { rest };
        let verb = written.cloned().or_else(|| match name {
            "config" => Some(implied_config_verb(&spec(command).parse(words)).into()),
            _ => command.implied_value(Role::Subcommand).map(Word::from),
        });
        let entry = verb.as_ref().and_then(|it| command.subcommand(it.known()?)).unwrap_or(command);
        let mut args = spec(entry).parse(words);
        if written.is_some() {
            args.options.insert_many(0, leading.options);
        }
        let unlisted_before_verb = leading.unlisted.iter().map(|&at| &rest[at]).collect();
        let verb_is_implied = verb.is_some() && written.is_none();
        GitAction { name, verb, verb_is_implied, entry, args, words, unlisted_before_verb }
    }

    /// The verb, or `""` if there is none or it is not known.
    pub fn verb(&self) -> &str {
        self.verb.as_ref().and_then(Word::known).unwrap_or("")
    }

    pub fn spec(&self) -> Spec<'static> {
        spec(self.entry)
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

    /// Whether a command that can show files or diffs does so, and does not only list names.
    pub fn shows_contents(&self) -> bool {
        let needs_patch =
            matches!(self.name, "log" | "whatchanged") || self.name.starts_with("diff-");
        self.args.has("--patch") || !self.has_role("names") && !needs_patch
    }

    pub fn has_any(&self, options: &[&str]) -> bool {
        options.iter().any(|name| self.args.has(name))
    }

    /// Whether `--no-NAME` has the last word.
    pub fn negates(&self, name: &str) -> bool {
        self.args.negates(name)
    }

    /// Whether an option with this role is in effect.
    pub fn has_role(&self, role: &str) -> bool {
        self.args.with_role(role).any(|given| self.args.has(given.definition.name()))
    }

    pub fn only_helps(&self) -> bool {
        match self.entry.has(Trait::AllOptions) {
            true => self.args.unlisted.iter().any(|&index| asks_for_help(&self.words[index])),
            false => self.words.first().is_some_and(asks_for_help),
        }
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
        let (usual, changing) =
            (table::usual_class(self.entry), table::changing_operand(self.entry));
        let reads = self.has_role("read-only");
        // A further operand turns `git branch` or `git config a.b` into a change, but not `git log`.
        let depends_on_operands = changing.is_some() && !reads || self.name == "config";
        let class = match usual {
            _ if self.only_helps() => return Ok(Class::Read),
            _ if self.has_role("write-local") => Class::ChangeLocal,
            Class::Read if !depends_on_operands => return Ok(Class::Read),
            _ if reads => Class::Read,
            _ if changing.is_some_and(|at| at < self.args.operands.len()) => Class::ChangeLocal,
            _ => usual,
        };
        match self.args.open {
            Some(word) if class == Class::Read && word.may_split() => Err(word.reason()),
            _ => Ok(class),
        }
    }

    /// Whether it may change anything.
    pub fn may_change(&self) -> bool {
        self.class() != Ok(Class::Read)
    }
}

pub(super) fn asks_for_help(word: &Word) -> bool {
    matches!(word.marked(), "-h" | "--help" | "--help-all")
}

fn spec(entry: Entry<'static>) -> Spec<'static> {
    // An abbreviation can be resolved only against the whole list.
    let options = entry.options();
    let spec = if entry.has(Trait::AllOptions) { Spec::git(options) } else { Spec::new(options) };
    if entry.has(Trait::Stops) { spec.stop_at_operand() } else { spec }
}

/// Whether `word`, the first operand of `command`, is a verb such as the `drop` of `git stash drop`.
fn is_verb(command: Entry, word: &Word) -> bool {
    match (command.path(), word.known()) {
        // These take an operand in the verb's place.
        ("git config" | "git reflog", Some(verb)) => command.subcommand(verb).is_some(),
        ("git config", None) => false,
        _ => command.depth() > 0 && word.starts_with('-') != Truth::Yes,
    }
}

/// The verb that the older syntax stands for: `git config a.b c` is `set`, and `-l` is `list`.
fn implied_config_verb<'a>(args: &Parsed<'a>) -> &'a str {
    let named =
        args.options.iter().rev().find_map(|given| given.definition.role()?.strip_prefix("verb-"));
    named.unwrap_or(if args.operands.len() > 1 || args.open.is_some_and(Word::may_split) {
        "set"
    } else {
        "get"
    })
}
