//! Which of the files below a starting point an expression of `find` selects.

use smol_str::SmolStr;

use crate::answer::Truth;
use crate::fs::paths::{each_found, found, found_among, found_by_name, inside, last_segment};
use crate::registry;
use crate::word::Word;

/// Whether `word` is a test or an action that takes a value, which may look like anything.
pub(super) fn takes_value(word: &Word) -> bool {
    let is_listed = |name| registry::find("find").is_some_and(|it| it.spec().find(name).is_some());
    word.known().is_some_and(|text| text.starts_with('-') && is_listed(text))
}

/// Whether a command follows `word`.
pub(crate) fn is_action(word: &Word) -> bool {
    matches!(word.marked(), "-exec" | "-execdir" | "-ok" | "-okdir")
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
