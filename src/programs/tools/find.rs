//! What `find` deletes and writes by itself. What it runs is a command of its own.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::files::Files;
use crate::options::Spec;
use crate::programs::effect::Access;
use crate::programs::paths::{found, inside};
use crate::word::Word;

/// The tests and actions that take a value, which may look like anything.
const VALUED: Spec = Spec::single_dash(
    "-name,-iname,-path,-ipath,-wholename,-iwholename,-lname,-ilname,-regex,-iregex,-regextype,-type,\
     -xtype,-maxdepth,-mindepth,-newer,-anewer,-cnewer,-samefile,-user,-group,-uid,-gid,-perm,-size,\
     -links,-inum,-mtime,-atime,-ctime,-mmin,-amin,-cmin,-newermt,-newerct,-used,-fstype,\
     -printf,-fprint,-fprint0,-fls,\
     -fprintf,-files0-from=",
);

pub(crate) fn takes_value(word: &Word) -> bool {
    word.known().is_some_and(|text| text.starts_with('-') && VALUED.find(text).is_some())
}

/// Whether a command follows `word`.
pub(crate) fn is_action(word: &Word) -> bool {
    matches!(word.marked(), "-exec" | "-execdir" | "-ok" | "-okdir")
}

fn writes_next(word: &Word) -> bool {
    matches!(word.marked(), "-fprint" | "-fprint0" | "-fprintf" | "-fls")
}

pub(super) fn may_change_files(args: &[Word]) -> bool {
    args.iter().any(|word| word.is("-delete") || writes_next(word))
}

/// Which of the files below a starting point an expression selects.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Selection {
    All,
    /// At most those whose name matches one of these globs.
    Named(Vec<SmolStr>),
    Unknown,
}

/// The starting points, and the expression after them.
pub(crate) fn split(mut args: &[Word]) -> (Cow<'_, [Word]>, &[Word]) {
    // BSD's flags bundle, and its `-f` is followed by a starting point.
    let are_flags = |letters: &str| letters.chars().all(|letter| "EHLPXdfsx-".contains(letter));
    while let Some(option) = args.first().and_then(|word| word.marked().strip_prefix('-')) {
        args = match option {
            "D" => args.get(2..).unwrap_or_default(),
            _ if option.starts_with('O') || are_flags(option) => &args[1..],
            _ => break,
        };
    }
    let is_start = |word: &&Word| !word.prefix().starts_with('-') && !word.is("(") && !word.is("!");
    let (starts, expression) = args.split_at(args.iter().take_while(is_start).count());
    let starts = match starts {
        [] if expression.iter().any(|word| word.is("-files0-from")) => vec![found()].into(),
        [] => vec![".".into()].into(),
        starts => starts.into(),
    };
    (starts, expression)
}

impl Files<'_> {
    pub(super) fn find(&mut self) {
        let (starts, expression) = split(self.call.args());
        self.each(
            Access::Write,
            expression.windows(2).filter(|pair| writes_next(&pair[0])).map(|pair| &pair[1]),
        );
        let Some(end) = expression.iter().rposition(|word| word.is("-delete")) else { return };
        let selection = selection(&expression[..end]);
        for start in starts.iter() {
            match &selection {
                Selection::All => self.add(Access::Delete, start).recursive = true,
                Selection::Named(globs) => globs.iter().for_each(|glob| {
                    let effect = self.add(Access::Delete, start);
                    (effect.recursive, effect.named) = (true, Some(glob.clone()));
                }),
                Selection::Unknown => {
                    self.add(Access::Delete, &inside(start, &found()));
                }
            }
        }
    }
}

pub(super) fn selection(tests: &[Word]) -> Selection {
    const MOST_NAMES: usize = 16;
    let mut names = Vec::new();
    let (mut narrows, mut has_other_tests, mut alternatives) = (false, false, 0);
    let mut words = tests.iter();
    while let Some(word) = words.next() {
        match word.marked() {
            "(" | ")" | "-a" | "-and" | "-depth" | "-xdev" | "-mount" | "-print" | "-print0" => {}
            "-o" | "-or" | "," | "-delete" => alternatives += 1,
            "-mindepth" | "-maxdepth" | "-type" => {
                // Only an empty directory can be deleted.
                has_other_tests |= words.next().is_none_or(|value| value.is("d"));
                narrows = true;
            }
            test @ ("-name" | "-iname") => match words.next().and_then(Word::known) {
                Some(glob) if test == "-iname" => names.push(in_any_case(glob)),
                Some(glob) => names.push(glob.into()),
                None => return Selection::Unknown,
            },
            text => {
                let test =
                    if matches!(text, "!" | "-not") { words.next().unwrap_or(word) } else { word };
                // A hole may be `-o`, and a group that is negated selects the other names.
                if test.is("(") || test.has_open_hole() {
                    return Selection::Unknown;
                } else if is_action(test) {
                    words.find(|word| word.is(";") || word.is("+"));
                } else if takes_value(test) {
                    words.next();
                }
                has_other_tests = true;
            }
        }
    }
    match (names.len(), alternatives) {
        (MOST_NAMES.., _) => Selection::Unknown,
        (0, _) if has_other_tests => Selection::Unknown,
        (0, _) if narrows => Selection::Named(vec!["*".into()]),
        (0, _) => Selection::All,
        (count, 1..) if has_other_tests || count <= alternatives => Selection::Unknown,
        _ => Selection::Named(names),
    }
}

fn in_any_case(glob: &str) -> SmolStr {
    let either = |c: char| match c.is_ascii_alphabetic() {
        true => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        false => c.to_string(),
    };
    if glob.contains(['[', '\\']) { "*".into() } else { glob.chars().map(either).collect() }
}
