//! What `find` selects, deletes and writes. What it runs is a command of its own.

use std::borrow::Cow;

use smol_str::SmolStr;

use super::files::Files;
use crate::answer::Truth;
use crate::options::Spec;
use crate::programs::effect::Access;
use crate::programs::paths::{each_found, found, found_among, found_by_name, inside, last_segment};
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

/// Which of the files below a starting point are selected.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    All,
    /// Every file, but not every directory.
    Contents,
    Unknown,
    /// At most those without a hidden name.
    Visible,
    /// At most what is in the directories of this name.
    Within(SmolStr),
    /// At most the directories.
    Directories,
    /// At most those whose name matches one of these globs.
    Named(Vec<SmolStr>),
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
        let Some(selection) = Selection::of_actions(expression, &["-delete"]) else { return };
        for start in starts.iter() {
            let globs = match &selection {
                Selection::All => {
                    self.add(Access::Delete, start).recursive = true;
                    continue;
                }
                Selection::Unknown | Selection::Visible | Selection::Within(_) => {
                    self.each(Access::Delete, &selection.paths(start, true));
                    continue;
                }
                Selection::Directories => {
                    self.add(Access::Delete, &inside(start, &found()).then("/"));
                    continue;
                }
                Selection::Contents => {
                    self.add(Access::Delete, &inside(start, &each_found()));
                    &["*".into()][..]
                }
                Selection::Named(globs) => globs,
            };
            for glob in globs {
                let effect = self.add(Access::Delete, start);
                (effect.recursive, effect.named) = (true, Some(glob.clone()));
            }
        }
    }
}

impl Selection {
    /// What reaches an action that follows `tests`.
    pub(crate) fn before_action(tests: &[Word]) -> Selection {
        const MAX_WORDS: usize = 256;
        if tests.len() > MAX_WORDS {
            return Selection::Unknown;
        }
        let mut reader = Tests { all: tests, rest: tests.iter(), has_hole: false };
        let selection = reader.group();
        if reader.has_hole { Selection::Unknown } else { selection }
    }

    /// What reaches any of these `actions`, if `expression` has one.
    pub(super) fn of_actions(expression: &[Word], actions: &[&str]) -> Option<Selection> {
        let places = (0..expression.len()).filter(|&at| actions.contains(&expression[at].marked()));
        places.map(|at| Selection::before_action(&expression[..at])).reduce(Selection::or)
    }

    /// Words that stand for the selected paths. `start` is one itself, unless `is_below`.
    pub(crate) fn paths(&self, start: &Word, is_below: bool) -> Vec<Word> {
        let name = last_segment(start);
        // `.` followed by anything would include `..`.
        let is_below = is_below || name.is(".");
        let rest = match self {
            Selection::Named(globs)
                if is_below || globs.iter().all(|glob| name.matches(glob) == Truth::No) =>
            {
                return globs.iter().map(|glob| inside(start, &found_by_name(glob))).collect();
            }
            Selection::Within(name) if start.known().is_some_and(|it| !it.contains(&**name)) => {
                return vec![inside(&inside(start, &found_by_name(name)), &found())];
            }
            Selection::Visible => found_among(false),
            Selection::All | Selection::Contents => each_found(),
            _ => found(),
        };
        vec![if is_below { inside(start, &rest) } else { start.then(rest) }]
    }

    fn and(self, other: Selection) -> Selection {
        match (self, other) {
            (named @ Selection::Named(_), _) | (_, named @ Selection::Named(_)) => named,
            (within @ Selection::Within(_), _) | (_, within @ Selection::Within(_)) => within,
            (Selection::Directories, _) | (_, Selection::Directories) => Selection::Directories,
            (Selection::All, one) | (one, Selection::All) => one,
            (Selection::Contents, one) | (one, _) => one,
        }
    }

    fn or(self, other: Selection) -> Selection {
        const MAX_NAMES: usize = 16;
        match (self, other) {
            (Selection::Named(one), Selection::Named(more)) if one.len() < MAX_NAMES => {
                Selection::Named([one, more].concat())
            }
            _ => Selection::Unknown,
        }
    }
}

/// Whether `expression` leaves out the starting points.
pub(crate) fn is_below_starts(expression: &[Word]) -> bool {
    let is_deep = |depth: &str| depth != "0";
    expression
        .windows(2)
        .any(|pair| pair[0].is("-mindepth") && pair[1].known().is_some_and(is_deep))
}

/// A reader of the words before an action.
struct Tests<'a> {
    all: &'a [Word],
    rest: std::slice::Iter<'a, Word>,
    /// A hole stands where a test does, and may be `-o` or `!`.
    has_hole: bool,
}

impl Tests<'_> {
    /// Reads up to a `)`. Without one, only the last alternative leads to the action.
    fn group(&mut self) -> Selection {
        let (mut earlier, mut last) = (Vec::new(), Selection::All);
        while let Some(word) = self.rest.next() {
            match word.marked() {
                ")" => return earlier.into_iter().fold(last, Selection::or),
                "-o" | "-or" | "," => {
                    earlier.push(std::mem::replace(&mut last, Selection::Unknown))
                }
                _ => last = last.and(self.test(word)),
            }
        }
        last
    }

    fn test(&mut self, word: &Word) -> Selection {
        let value = takes_value(word).then(|| self.rest.next()?.known()).flatten();
        match (word.marked(), value) {
            ("(", _) => self.group(),
            ("-a" | "-and" | "-depth" | "-xdev" | "-mount" | "-print" | "-print0", _)
            | ("-name" | "-iname", Some("*"))
            | ("-mindepth", Some("0")) => Selection::All,
            ("-maxdepth", _) if self.all.iter().any(|word| word.is("-type")) => Selection::Unknown,
            ("-maxdepth" | "-mindepth", _) | ("-type", Some("f")) => Selection::Contents,
            ("-type", Some("d")) => Selection::Directories,
            ("-name", Some(glob)) => Selection::Named(vec![glob.into()]),
            ("-path", Some(glob))
                if let Some(name) =
                    glob.strip_prefix("*/").and_then(|it| it.strip_suffix("/*"))
                    && !name.contains(['*', '?', '[', '\\', '/']) =>
            {
                Selection::Within(name.into())
            }
            ("-iname", Some(glob)) => in_any_case(glob),
            ("!" | "-not", _) => {
                self.rest.next().map(|negated| self.test(negated));
                Selection::Unknown
            }
            _ => {
                self.has_hole |= word.has_open_hole();
                if is_action(word) {
                    self.rest.find(|word| word.is(";") || word.is("+"));
                }
                Selection::Unknown
            }
        }
    }
}

/// The glob as it is written comes too, since it tells what the search is aimed at.
fn in_any_case(glob: &str) -> Selection {
    let either = |c: char| match c.is_ascii_alphabetic() {
        true => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        false => c.to_string(),
    };
    match glob.contains(['[', '\\']) {
        true => Selection::Unknown,
        false => Selection::Named(vec![glob.into(), glob.chars().map(either).collect()]),
    }
}
