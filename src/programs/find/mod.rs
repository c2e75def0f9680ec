//! `find`: what it deletes, writes, prints and runs.
//!
//! Its arguments are starting points and then an expression, in which tests select files for the
//! actions after them. Which files exist is not looked up. A word with holes stands for each.

pub(crate) mod fd;
mod selection;
mod trial;

use std::borrow::Cow;

pub(super) use self::selection::Selection;
use self::selection::{is_action, takes_value};
pub(crate) use self::trial::selects;
use super::tools::Files;
use super::wrappers::affordable;
use super::{Code, Launch, Route, Via};
use crate::fs::effect::Access;
use crate::fs::paths::{each_found, found, inside, listing};
use crate::word::{Shape, Word};

/// Past this many starting points, one unknown path stands for them all.
const MAX_STARTS: usize = 8;

/// The starting points, and the expression after them.
fn split(mut args: &[Word]) -> (Cow<'_, [Word]>, &[Word]) {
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

/// The starting points among `args`.
pub(crate) fn starts(args: &[Word]) -> Cow<'_, [Word]> {
    split(args).0
}

/// Whether `expression` leaves out the starting points.
fn is_below_starts(expression: &[Word]) -> bool {
    let is_deep = |depth: &Word| depth.known().is_some_and(|depth| depth != "0");
    expression.windows(2).any(|pair| pair[0].is("-mindepth") && is_deep(&pair[1]))
}

fn writes_next(word: &Word) -> bool {
    matches!(word.marked(), "-fprint" | "-fprint0" | "-fprintf" | "-fls")
}

pub(super) fn may_change_files(args: &[Word]) -> bool {
    args.iter().any(|word| word.is("-delete") || writes_next(word))
}

impl Files<'_> {
    pub(super) fn find(&mut self) {
        let (starts, expression) = split(self.call.args());
        let outputs = expression.windows(2).filter(|pair| writes_next(&pair[0]));
        self.each(Access::Write, outputs.map(|pair| &pair[1]));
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

/// The paths that it prints, if it prints nothing else.
pub(super) fn output(args: &[Word]) -> Option<Word> {
    let (starts, expression) = split(args);
    let others = ["-exec", "-ok", "-printf", "-ls", "-files0"];
    let prints_more = |text: &str| others.iter().any(|start| text.starts_with(start));
    if expression.iter().any(|word| word.known().is_none_or(prints_more)) {
        return None;
    }
    let selection =
        Selection::of_actions(expression, &["-print", "-print0"]).unwrap_or_else(|| {
            Selection::before_action(&[&["(".into()], expression, &[")".into()]].concat())
        });
    let is_below = is_below_starts(expression);
    let paths: Vec<_> = starts.iter().flat_map(|start| selection.paths(start, is_below)).collect();
    Some(listing(&paths))
}

/// The commands of `-exec` and its kin.
pub(super) fn launches(args: &[Word], launches: &mut Vec<Launch>) {
    let via = |action: &str| Via::new(Route::Wrapper, smol_str::format_smolstr!("find {action}"));
    if !args.iter().any(is_action) {
        // A `;` shows that a hole before it stands for an action.
        let before = args.iter().rposition(|word| word.is(";") || word.is("+")).unwrap_or(0);
        let hole = args[..before].iter().find(|word| word.has_open_hole());
        launches.extend(hole.map(|word| Launch::new(Code::Hidden(word.reason()), via("-exec"))));
        return;
    }
    let (starts, expression) = split(args);
    let starts: Vec<_> = match starts.len() {
        1..=MAX_STARTS => starts.iter().map(|start| start.with_open_holes(Shape::Text)).collect(),
        _ => vec![found()],
    };
    let is_below = is_below_starts(expression);
    let only_starts = expression.windows(2).any(|pair| pair[0].is("-maxdepth") && pair[1].is("0"));
    let mut rest = expression;
    while let [word, after @ ..] = rest {
        if !is_action(word) {
            rest = after.get(usize::from(takes_value(word))..).unwrap_or_default();
            continue;
        }
        let ends = |at: &usize| {
            after[*at].is(";")
                || after[*at].is("+") && after[..*at].last().is_some_and(|it| it.is("{}"))
        };
        let end = (0..after.len()).find(ends);
        let command = &after[..end.unwrap_or(after.len())];
        rest = after.get(command.len() + 1..).unwrap_or_default();
        // Without its `;`, find refuses to start, unless a hole holds one.
        let hole = command.iter().find(|word| word.has_open_hole()).filter(|_| end.is_none());
        if command.is_empty() || end.is_none() && hole.is_none() {
            return;
        }
        let selection = Selection::before_action(&expression[..expression.len() - after.len() - 1]);
        // `rm {}` removes the same files wherever it runs.
        let only_removes = command[0].is("rm")
            && command[1..].iter().all(|word| word.is("{}") || word.prefix().starts_with('-'));
        let moves = word.marked().ends_with("dir") && !only_removes;
        // One `rm` for each path comes to the same as one for them all.
        let is_batch = end.is_some_and(|end| after[end].is("+")) || command[0].is("rm");
        for start in &starts {
            let paths =
                if only_starts { vec![start.clone()] } else { selection.paths(start, is_below) };
            let (directory, paths) =
                if moves { from_own_directory(start, &paths, &selection) } else { (None, paths) };
            for path in paths {
                let path = in_batch(affordable(&path, command), is_batch);
                let argv = command.iter().map(|word| word.replace("{}", &path)).collect();
                let mut launch = Launch::new(Code::Argv(argv), via(word.marked()));
                (launch.directory, launch.doubt) = (directory.clone(), hole.map(Word::reason));
                if launches.last() != Some(&launch) {
                    launches.push(launch);
                }
            }
        }
    }
}

/// Where `-execdir` runs for the selected `paths`, and what it calls them there.
fn from_own_directory(
    start: &Word,
    paths: &[Word],
    selection: &Selection,
) -> (Option<Word>, Vec<Word>) {
    let is_below = |path: &Word| path.marked().starts_with(inside(start, &"".into()).marked());
    match selection {
        Selection::Named(_) if paths.iter().all(is_below) => {
            (Some(inside(start, &found())), selection.paths(&".".into(), true))
        }
        // BSD's find puts no `./` before the name.
        _ => (Some(found()), vec![found()]),
    }
}

/// Where one run gets many paths, `path` stands for each of them.
pub(super) fn in_batch(path: Word, is_batch: bool) -> Word {
    path.with_open_holes(if is_batch { Shape::Wildcard } else { Shape::Text })
}
