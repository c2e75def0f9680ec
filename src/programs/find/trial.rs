//! Tries the expression of `find` on one file.

use std::path::Path;

use gix_glob::wildmatch;

use super::selection::{is_action, takes_value};
use crate::answer::Answer::{self, No, Unknown, Yes};
use crate::word::Word;

/// Whether `find` prints, or runs its command on, the file at the relative path `file` below `start`.
pub(crate) fn selects(args: &[Word], start: &str, file: &Path) -> bool {
    let expression = super::split(args).1;
    let limit =
        |option| expression.windows(2).rfind(|it| it[0].is(option))?[1].known()?.parse().ok();
    let depths = limit("-mindepth").unwrap_or(0)..=limit("-maxdepth").unwrap_or(usize::MAX);
    let run = |name: &Path| {
        let path = crate::platform::path_text(&Path::new(start).join(name)).into_owned();
        let rest = expression.iter();
        let mut trial =
            Trial { rest, path, is_file: name == file, actions: Vec::new(), prunes: No };
        (trial.group(Yes), trial)
    };
    let is_entered = |directory: &Path| directory == "" || run(directory).1.prunes == No;
    let (result, trial) = run(file);
    // Without an action, it prints what the whole expression selects.
    let is_selected = trial.actions.iter().min().unwrap_or(&result) == &Yes;
    is_selected && depths.contains(&file.iter().count()) && file.ancestors().skip(1).all(is_entered)
}

struct Trial<'a> {
    rest: std::slice::Iter<'a, Word>,
    /// As `find` would print it.
    path: String,
    is_file: bool,
    /// Whether each `-print` or `-exec` is reached.
    actions: Vec<Answer>,
    prunes: Answer,
}

impl Trial<'_> {
    /// The value of the tests up to a `)`. Their actions happen only if the group is `reached`.
    fn group(&mut self, reached: Answer) -> Answer {
        let (mut earlier, mut last) = (No, Yes);
        while let Some(word) = self.rest.next() {
            match word.marked() {
                ")" => break,
                "-o" | "-or" => (earlier, last) = (earlier.max(last), Yes),
                _ => last = last.min(self.test(word, reached.min(not(earlier)).min(last))),
            }
        }
        earlier.max(last)
    }

    fn test(&mut self, word: &Word, reached: Answer) -> Answer {
        let value = takes_value(word).then(|| self.rest.next()?.known()).flatten();
        let matches = |glob: &str, text: &str| {
            let mut mode = wildmatch::Mode::empty();
            mode.set(wildmatch::Mode::IGNORE_CASE, word.prefix().starts_with("-i"));
            wildmatch(glob.into(), text.into(), mode).into()
        };
        match (word.marked(), value) {
            ("(", _) => self.group(reached),
            ("!" | "-not", _) => self.rest.next().map_or(Unknown, |it| not(self.test(it, reached))),
            ("-name" | "-iname", Some(glob)) => {
                matches(glob, self.path.rsplit('/').next().unwrap_or(""))
            }
            ("-path" | "-ipath" | "-wholename", Some(glob)) => matches(glob, &self.path),
            ("-type", Some(kinds)) => kinds.contains(if self.is_file { 'f' } else { 'd' }).into(),
            ("-a" | "-and" | "-depth" | "-xdev", _) | ("-maxdepth" | "-mindepth", Some(_)) => Yes,
            ("-prune", _) => {
                self.prunes = self.prunes.max(reached);
                Yes
            }
            (name, _) if is_action(word) || matches!(name, "-print" | "-print0") => {
                self.actions.push(reached);
                // The command may fail, and then the actions after it are skipped.
                let end = is_action(word).then(|| self.rest.find(|it| it.is(";") || it.is("+")));
                end.map_or(Yes, |_| Unknown)
            }
            _ => Unknown,
        }
    }
}

fn not(answer: Answer) -> Answer {
    if answer == Unknown { Unknown } else { (answer == No).into() }
}
