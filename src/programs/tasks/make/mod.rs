//! GNU make: reads the makefiles as make does, then follows the goals to their recipes.
//!
//! Time stamps are not consulted, so every recipe that a goal leads to counts. When a condition
//! cannot be decided, both arms are read: the rules of both count, and a variable that they set
//! differently may have either value. Rare features, such as `VPATH` and second expansion, are
//! detected and leave a gap.

mod build;
mod expand;
mod functions;
mod reader;
mod rules;
mod syntax;
mod text;
mod variables;

use std::collections::HashMap;

use self::expand::Internal;
use self::rules::Rules;
use self::variables::{Origin, Variables};
use super::disk::file_argument;
use super::plan::{Plan, Planner, Site, not_followed};
use crate::answer::{Known, Truth};
use crate::options::Parsed;
use crate::programs::command_line::split_words;
use crate::registry::Role;
use crate::word::Word;

struct Make<'p, 'a> {
    plan: &'p mut Plan<'a>,
    directory: Word,
    variables: Variables,
    /// What make sets by itself for a while: `$@`, the `$(1)` of a `call`, a `foreach`'s variable.
    locals: HashMap<String, Word>,
    internals: Vec<Internal>,
    /// The hole that stands for an [`Internal::Either`], by its index and the values of its arms.
    choices: HashMap<(usize, [Word; 2]), Word>,
    rules: Rules,
    /// How many conditions that are not decided enclose the text in hand.
    undecided: usize,
    /// Every makefile that was asked for, since make first brings those up to date.
    makefiles: Vec<Word>,
    exports_all: bool,
    /// `-B`: no file is up to date.
    makes_all: bool,
    /// Only lines that are marked as recursive run.
    is_dry: bool,
    /// The assignments on the command line, which an inner make inherits.
    overrides: Vec<Word>,
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let options = plan.entry()?.spec();
    let args = options.parse(plan.call.args());
    if args.has_role(Role::NoRun) {
        return Ok(());
    }
    let directory = plan.directory(args.values("--directory"))?;
    let flag_words = inherited_flags(plan);
    let inherited = options.parse(&flag_words);
    let has = |option| inherited.has(option) || args.has(option);
    if ["-e", "--eval", "--include-dir"].into_iter().any(has)
        || plan.call.env.get("MAKEFILES").is_some()
    {
        return Err(not_followed("make with -e, -I, --eval or MAKEFILES"));
    }
    let mut make = Make {
        directory,
        variables: Variables::new(),
        locals: HashMap::new(),
        internals: Vec::new(),
        choices: HashMap::new(),
        rules: Rules::default(),
        undecided: 0,
        makefiles: Vec::new(),
        exports_all: false,
        makes_all: has("-B"),
        overrides: Vec::new(),
        is_dry: args.has_role(Role::Dry) || inherited.has_role(Role::Dry),
        plan,
    };
    let goals = make.take_operands(&args, &inherited)?;
    // make may have a rule for a makefile that is missing.
    args.values("--file").try_for_each(|name| make.include_file(&file_argument(name)))?;
    for name in ["GNUmakefile", "makefile", "Makefile"] {
        if args.has("--file") || make.read_file(&name.into())? {
            break;
        }
    }
    if !has("--no-builtin-rules") && !has("--no-builtin-variables") {
        make.add_built_in_rules()?;
    }
    make.build_goals(&goals)
}

/// The options and assignments that an outer make hands down. Its first word lacks the dash.
fn inherited_flags(plan: &Plan) -> Vec<Word> {
    let words = |name| {
        let mut words = split_words(&plan.call.env.get(name).unwrap_or_default());
        let is_letters = |word: &&mut Word| word.marked().chars().all(char::is_alphabetic);
        if let Some(first) = words.first_mut().filter(is_letters) {
            *first = Word::from("-").then(&*first);
        }
        words
    };
    ["GNUMAKEFLAGS", "MAKEFLAGS"].map(words).concat()
}

impl<'a> Planner<'a> for Make<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl Make<'_, '_> {
    /// Sets the variables that make starts with, and returns the goals.
    fn take_operands(&mut self, args: &Parsed, inherited: &Parsed) -> Known<Vec<Word>> {
        self.set("CURDIR", &self.directory.clone(), Origin::File);
        let lacks_count =
            ["-j", "-l"].iter().any(|option| args.has(option) && args.value(option).is_none());
        let mut goals = Vec::new();
        let assignments = inherited.operands.iter().filter(|word| word.marked().contains('='));
        for &word in assignments.chain(args.operands.iter()) {
            if let Some(assignment) = syntax::assignment(&self.source(word)) {
                self.assign(&assignment, Origin::CommandLine)?;
                self.overrides.push(quoted(word));
            } else if !(lacks_count && is_count(word)) {
                goals.push(word.clone());
            }
        }
        // `make test X=$Y` may name more goals.
        let splits = |word: &&Word| word.may_split() && !word.prefix().is_empty();
        let word = self.plan.call.args().iter().find(splits);
        goals.extend(word.map(|word| Word::unknown(word.holes()[0].source())));
        self.set("MAKEFLAGS", &self.flags(), Origin::File);
        self.set("MAKECMDGOALS", &Word::join(&goals, " "), Origin::Default);
        Ok(goals)
    }

    /// What `MAKEFLAGS` starts as.
    fn flags(&self) -> Word {
        let letters = [if self.is_dry { "n" } else { "" }, if self.makes_all { "B" } else { "" }];
        Word::from(letters.concat()).then(" -- ").then(Word::join(&self.overrides, " "))
    }

    /// Reads the makefile `name`, and says whether it exists.
    fn read_file(&mut self, name: &Word) -> Known<bool> {
        let Some(text) = self.plan.read(&self.path(name))? else { return Ok(false) };
        self.makefiles.push(name.clone());
        let list = Word::join(&self.makefiles, " ");
        self.plan.spend(list.marked().len())?;
        self.set("MAKEFILE_LIST", &list, Origin::File);
        self.read(&text).map(|()| true)
    }

    fn path(&self, name: &Word) -> Word {
        self.plan.call.expand_home(self.plan.plain(name)).path_from(&self.directory)
    }

    fn exists(&self, name: &Word) -> Truth {
        self.plan.call.files().exists(&self.path(name))
    }

    fn site(&self, target: &str) -> Site {
        let name = format!("make {}", target.replace('\0', "…"));
        Site::new(name.trim_end(), self.directory.clone())
    }
}

/// `word` as one word of `MAKEFLAGS`.
fn quoted(word: &Word) -> Word {
    let escape = |word: Word, special: &str| word.replace(special, &format!("\\{special}").into());
    ["\\", " ", "\t", "'", "\""].into_iter().fold(word.clone(), escape)
}

/// Whether `word` can be the number that follows `-j` or `-l`.
fn is_count(word: &Word) -> bool {
    word.marked().chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '\0'))
}
