//! GNU make: reads the makefiles as make does, then follows the goals to their recipes.
//!
//! Time stamps are not consulted, so every recipe that a goal leads to counts.

mod build;
mod expand;
mod functions;
mod reader;
mod rules;
mod syntax;
mod text;
mod variables;

use self::rules::Rules;
use self::variables::{Origin, Variables};
use super::marks::{is_known, is_mark};
use super::plan::{Plan, Planner, Site};
use crate::answer::{Known, Truth};
use crate::options::{Parsed, Spec};
use crate::programs::command_line::split_words;
use crate::word::Word;

pub(super) const OPTIONS: Spec = Spec::gnu(
    "-C,--directory= -f,--makefile,--file= -I,--include-dir= -E,--eval= -e,--environment-overrides \
     -n,--just-print,--recon,--dry-run@dry -q,--question@dry -t,--touch@dry -h,--help@idle \
     -v,--version@idle -j,--jobs=?@count -l,--max-load,--load-average=?@count -b -m -d --debug=? \
     -B,--always-make -i,--ignore-errors -k,--keep-going -L,--check-symlink-times \
     -o,--assume-old,--old-file= -O,--output-sync=? -p,--print-data-base -r,--no-builtin-rules \
     -R,--no-builtin-variables -s,--quiet,--silent --no-silent -S,--stop,--no-keep-going --trace \
     -w,--print-directory --no-print-directory -W,--new-file,--assume-new,--what-if= --shuffle=? \
     --jobserver-style= --jobserver-auth= --warn-undefined-variables",
);

struct Make<'p, 'a> {
    plan: &'p mut Plan<'a>,
    directory: Word,
    variables: Variables,
    /// `$(0)`, `$(1)` and so on, of the innermost `call`.
    arguments: Vec<String>,
    rules: Rules,
    /// How many conditions that are not decided enclose the text in hand.
    undecided: usize,
    include_directories: Vec<String>,
    /// Every makefile that was asked for, since make first brings those up to date.
    makefiles: Vec<String>,
    environment_overrides: bool,
    exports_all: bool,
    /// Only lines that are marked as recursive run.
    is_dry: bool,
    /// What an inner make inherits, whatever the makefile does to `MAKEFLAGS`.
    flags: Word,
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let args = OPTIONS.parse(plan.call.args());
    if args.has_role("idle") {
        return Ok(());
    }
    let flag_words = inherited_flags(plan);
    let inherited = OPTIONS.parse(&flag_words);
    let mut make = Make {
        directory: plan.directory(args.values("--directory"))?,
        variables: Variables::new(),
        arguments: Vec::new(),
        rules: Rules::default(),
        undecided: 0,
        include_directories: args
            .values("--include-dir")
            .map(|word| plan.marks.import(word))
            .collect(),
        makefiles: Vec::new(),
        environment_overrides: args.has("-e") || inherited.has("-e"),
        exports_all: false,
        flags: Word::default(),
        is_dry: args.has_role("dry") || inherited.has_role("dry"),
        plan,
    };
    let goals = make.take_operands(&args, &inherited)?;
    for text in args.values("--eval") {
        let text = make.plan.marks.import(text);
        make.read(&text)?;
    }
    make.read_makefiles(&args)?;
    make.build_goals(&goals)
}

/// The options and assignments that an outer make hands down. Its first word lacks the dash.
fn inherited_flags(plan: &Plan) -> Vec<Word> {
    let mut words =
        plan.call.env.get("MAKEFLAGS").map(|flags| split_words(&flags)).unwrap_or_default();
    if let Some(first) =
        words.first_mut().filter(|word| word.marked().chars().all(char::is_alphabetic))
    {
        *first = Word::from("-").then(&*first);
    }
    words
}

impl<'a> Planner<'a> for Make<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl Make<'_, '_> {
    /// Sets the variables that make starts with, and returns the goals.
    fn take_operands(&mut self, args: &Parsed, inherited: &Parsed) -> Known<Vec<String>> {
        let mut flags = format!("{} --", if self.is_dry { "n" } else { "" });
        let directory = self.plan.marks.import(&self.directory);
        self.set("CURDIR", &directory, Origin::File);
        let mut goals = Vec::new();
        let assignments =
            inherited.operands.as_slice().iter().filter(|word| word.marked().contains('='));
        for word in assignments.chain(args.operands.as_slice()) {
            let text = self.plan.marks.import(word);
            if let Some(assignment) = syntax::assignment(&text) {
                self.assign(&assignment, Origin::CommandLine)?;
                flags.push(' ');
                for c in text.chars() {
                    flags.extend(" \t\\'\"".contains(c).then_some('\\').into_iter().chain([c]));
                }
            } else if !(args.has_role("count") && is_count(word)) {
                goals.push(text);
            }
        }
        // `make test X=$Y` may name more goals.
        let splits =
            self.plan.call.args().iter().find(|word| word.may_split() && !word.prefix().is_empty());
        goals.extend(
            splits.map(|word| self.plan.marks.import(&Word::unknown(word.holes()[0].source()))),
        );
        self.set("MAKEFLAGS", &flags, Origin::File);
        self.flags = self.plan.marks.word(&flags);
        self.set("MAKECMDGOALS", &goals.join(" "), Origin::Default);
        Ok(goals)
    }

    fn read_makefiles(&mut self, args: &Parsed) -> Known<()> {
        if let Some(names) = self.plan.variable("MAKEFILES") {
            self.include(&names)?;
        }
        for name in args.values("--file") {
            if name.is("-") || name.is("/dev/stdin") {
                let text = self.plan.marks.import(&self.plan.disk.stdin());
                self.read(&text)?;
            } else {
                let name = self.plan.marks.import(name);
                self.read_file(&name)?;
            }
        }
        for name in ["GNUmakefile", "makefile", "Makefile"] {
            if args.has("--file") || self.read_file(name)? {
                break;
            }
        }
        Ok(())
    }

    /// Reads the makefile `name`, and says whether it exists.
    fn read_file(&mut self, name: &str) -> Known<bool> {
        let Some(text) = self.plan.read(&self.path(name))? else { return Ok(false) };
        self.makefiles.push(name.to_owned());
        let list = self.makefiles.join(" ");
        self.plan.spend(list.len())?;
        self.set("MAKEFILE_LIST", &list, Origin::File);
        self.read(&text).map(|()| true)
    }

    fn path(&self, name: &str) -> Word {
        self.plan.call.expand_home(self.plan.marks.word(name)).path_from(&self.directory)
    }

    fn site(&self, name: &str) -> Site {
        Site::new(format!("make {name}").trim_end(), self.directory.clone())
    }

    /// Whether two texts are the same. Unknown parts, those that nothing sets included, may differ.
    fn are_equal(&self, one: &str, other: &str) -> Truth {
        if one == other || is_known(one) && is_known(other) {
            return (one == other).into();
        }
        let heads = [one, other].map(|text| text.split(is_mark).next().unwrap_or(text));
        let tails = [one, other].map(|text| text.rsplit(is_mark).next().unwrap_or(text));
        // Where the known ends differ in length, an unknown part must make up the rest.
        let fits = |[own, theirs]: [&str; 2], covers: fn(&str, &str) -> bool| {
            covers(own, theirs) && !is_known(other)
                || covers(theirs, own) && !is_known(one)
                || own == theirs
        };
        if fits(heads, |long, short| long.starts_with(short))
            && fits(tails, |long, short| long.ends_with(short))
        {
            Truth::Unknown(self.plan.marks.reason(&format!("{one}{other}")))
        } else {
            Truth::No
        }
    }
}

/// Whether `word` can be the number that follows `-j` or `-l`.
fn is_count(word: &Word) -> bool {
    word.marked().chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | '\0'))
}
