//! `find -exec` and `fd --exec`: a command for each path that is found.

use super::invocation::end_of;
use crate::options::Spec;
use crate::programs::paths::{found, found_among, inside};
use crate::programs::tools::find::{self, Selection, is_action, takes_value};
use crate::programs::{Code, Launch, Route, Via};
use crate::word::{Shape, Word};

/// Past this many starting points, one unknown path stands for them all.
const MAX_STARTS: usize = 8;

const FD: Spec = Spec::pflag(
    "-x,--exec=@exec -X,--exec-batch=@exec -d,--max-depth= --min-depth= --exact-depth= -E,--exclude= \
     -t,--type= -e,--extension= -S,--size= --changed-within= --changed-before= -o,--owner= --and= \
     --batch-size= --ignore-file= -c,--color= -j,--threads= --max-results= --path-separator= --format= \
     -H,--hidden@hidden -u,--unrestricted@hidden \
     -C,--base-directory= --search-path= --strip-cwd-prefix=? -h,--help,-V,--version@norun",
);

pub(super) fn find(args: &[Word], launches: &mut Vec<Launch>) {
    let via = |action: &str| Via::new(Route::Wrapper, smol_str::format_smolstr!("find {action}"));
    if !args.iter().any(is_action) {
        // A `;` shows that a hole before it stands for an action.
        let before = args.iter().rposition(|word| word.is(";") || word.is("+")).unwrap_or(0);
        let hole = args[..before].iter().find(|word| word.has_open_hole());
        launches.extend(hole.map(|word| Launch::new(Code::Hidden(word.reason()), via("-exec"))));
        return;
    }
    let (starts, expression) = starts(args);
    let is_below = find::is_below_starts(expression);
    let only_starts = expression.windows(2).any(|pair| pair[0].is("-maxdepth") && pair[1].is("0"));
    let mut rest = expression;
    while let [word, after @ ..] = rest {
        rest = after;
        if takes_value(word) {
            rest = after.get(1..).unwrap_or_default();
        } else if is_action(word) {
            let ends = |at: &usize| {
                after[*at].is(";")
                    || after[*at].is("+") && after[..*at].last().is_some_and(|last| last.is("{}"))
            };
            let end = (0..after.len()).find(ends);
            let command = &after[..end.unwrap_or(after.len())];
            rest = after.get(command.len() + 1..).unwrap_or_default();
            // Without its `;`, find refuses to start, unless a hole holds one.
            let hole = command.iter().find(|word| word.has_open_hole()).filter(|_| end.is_none());
            if command.is_empty() || end.is_none() && hole.is_none() {
                return;
            }
            let selection =
                Selection::before_action(&expression[..expression.len() - after.len() - 1]);
            // `rm {}` removes the same files wherever it runs.
            let only_removes = command[0].is("rm")
                && command[1..].iter().all(|word| word.is("{}") || word.prefix().starts_with('-'));
            let moves = word.marked().ends_with("dir") && !only_removes;
            let runs = starts.iter().flat_map(|start| {
                let paths = match only_starts {
                    true => vec![start.clone()],
                    false => selection.paths(start, is_below),
                };
                let (directory, paths) = match moves {
                    true => from_own_directory(start, &paths, &selection),
                    false => (None, paths),
                };
                paths.into_iter().map(move |path| (directory.clone(), path))
            });
            // One `rm` for each path comes to the same as one for them all.
            let is_batch = end.is_some_and(|end| after[end].is("+")) || command[0].is("rm");
            for (directory, path) in runs {
                let path = in_batch(super::affordable(&path, command), is_batch);
                let argv = command.iter().map(|word| word.replace("{}", &path)).collect();
                let launch = Launch::new(Code::Argv(argv), via(word.marked()));
                let launch = Launch { directory, doubt: hole.map(Word::reason), ..launch };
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
fn in_batch(path: Word, is_batch: bool) -> Word {
    path.with_open_holes(if is_batch { Shape::Wildcard } else { Shape::Text })
}

/// The starting points, and the expression after them.
fn starts(args: &[Word]) -> (Vec<Word>, &[Word]) {
    let (starts, expression) = find::split(args);
    let starts = match starts.len() {
        1..=MAX_STARTS => starts.iter().map(|start| start.with_open_holes(Shape::Text)).collect(),
        _ => vec![found()],
    };
    (starts, expression)
}

pub(super) fn fd(args: &[Word], launches: &mut Vec<Launch>) {
    if !args.iter().any(|word| word.prefix().starts_with('-') && word.prefix().contains(['x', 'X']))
    {
        return;
    }
    let (mut own, mut commands) = (Vec::new(), Vec::new());
    for piece in args.split(|word| word.is(";")) {
        let parsed = FD.parse(piece);
        let exec = parsed.with_role("exec").next();
        own.extend_from_slice(&piece[..exec.map_or(piece.len(), |exec| exec.index)]);
        commands.extend(exec.map(|exec| {
            let command = [exec.value.as_slice(), &piece[end_of(exec, piece)..]].concat();
            (command, exec.definition.is("--exec-batch"))
        }));
    }
    let parsed = FD.parse(&own);
    let starts: Vec<_> =
        parsed.operands.iter().copied().skip(1).chain(parsed.values("--search-path")).collect();
    let mut rest = found_among(parsed.has_role("hidden") || parsed.open.is_some());
    if let [extension] = parsed.values("--extension").collect::<Vec<_>>()[..] {
        rest = rest.then(".").then(extension.strip_prefix(".").as_ref().unwrap_or(extension));
    }
    let path = match starts.as_slice() {
        [] if parsed.has("--strip-cwd-prefix") => rest,
        [] => Word::from("./").then(rest),
        [start] if parsed.unlisted.iter().all(|&at| !own[at].prefix().starts_with("--")) => {
            start.with_open_holes(Shape::Text).then("/").then(rest)
        }
        _ => found(),
    };
    commands.retain(|(command, _)| !command.is_empty() && !parsed.has_role("norun"));
    for (command, is_batch) in &commands {
        let path = in_batch(super::affordable(&path, command), *is_batch);
        let fill = |word: &Word| {
            let parts = ["{/}", "{//}", "{.}", "{/.}"];
            parts.iter().fold(word.replace("{}", &path), |word, part| word.replace(part, &found()))
        };
        let mut argv: Vec<_> = command.iter().map(fill).collect();
        if argv == *command {
            argv.push(path.clone());
        }
        let directory = parsed.value("--base-directory").cloned();
        let via = Via::new(Route::Wrapper, "fd --exec");
        launches.push(Launch { directory, ..Launch::new(Code::Argv(argv), via) });
    }
}
