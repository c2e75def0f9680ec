//! Output that is a list of existing paths, as in `find . -name '*.py' | xargs grep x`.

use std::slice;

use smol_str::SmolStr;

use super::filters::searched_names;
use crate::call::Call;
use crate::fs::paths::{found, listing};
use crate::names::is_among;
use crate::programs::Surroundings;
use crate::programs::find::Selection;
use crate::programs::find::fd;
use crate::programs::invocation::Invocation;
use crate::registry::Role;
use crate::word::Word;
use crate::world::Entry;

/// The names that `grep -l` or `rg -l` print. `flags` are the unlisted options.
pub(super) fn of_search(args: &Invocation, flags: &[&str], call: &Call) -> Option<Word> {
    let has_pattern = !args.has_role(Role::Given) && !args.has_role(Role::Dry);
    let here = &Word::from(".");
    let starts = match args.operands.get(usize::from(has_pattern)..)? {
        [] if call.is_fed => return None,
        [] => slice::from_ref(&here),
        starts => starts,
    };
    let lists = args.has("-l") || args.has("--files-without-match") || args.has("--files");
    let unnamed = if skips_hidden(args) { Selection::Visible } else { Selection::Unknown };
    let names = searched_names(args).or_else(|| typed_names(args));
    let selection = names.map_or(unnamed, Selection::Named);
    let paths = starts.iter().flat_map(|start| selection.paths(start, false));
    (lists && flags.is_empty() && args.open.is_none()).then(|| listing(&paths.collect::<Vec<_>>()))
}

/// The paths that `fd` prints, unless an option changes their form.
pub(super) fn of_fd(args: &Invocation) -> Option<Word> {
    let is_plain = ["--exec", "-X", "-l", "--format", "-C"].iter().all(|option| !args.has(option));
    is_plain.then(|| listing(&[fd::found_path(args, args.words)]))
}

/// The globs of the names that `rg --type` keeps, for the commonest types.
fn typed_names(args: &Invocation) -> Option<Vec<SmolStr>> {
    let globs = args.values("--type").map(|kind| Some(args.entry.type_named(kind.known()?)?.1));
    let globs: Vec<_> = globs.collect::<Option<_>>()?;
    let is_alone = !globs.is_empty() && !args.has_role(Role::Only) && !args.has("--type-add");
    is_alone.then(|| globs.iter().flat_map(|it| it.split(' ')).map(SmolStr::new).collect())
}

/// Whether it is a search like `rg`, which skips hidden files unless a glob or a type selects them.
fn skips_hidden(args: &Invocation) -> bool {
    let is_code = |kind: &Word| kind.known().is_some_and(|it| !is_among(it, "all json toml"));
    let mut globs = args.values("--glob").chain(args.values("--iglob"));
    args.entry.spec().find("--hidden").is_some()
        && !args.has_role(Role::Dotfiles)
        && args.values("--type").all(is_code)
        && globs.all(|glob| glob.prefix().starts_with('!'))
}

/// What `ls` prints when it is given the paths themselves.
pub(super) fn of_ls(
    operands: &[&Word],
    flags: &[&str],
    call: &Call,
    surroundings: &dyn Surroundings,
) -> Option<Word> {
    const REORDERING: [char; 6] = ['t', 'S', 'r', 'c', 'u', 'U'];
    let letters = flags.concat().replace(['-', '1', 'a', 'A'], "");
    if !letters.chars().all(|letter| letter == 'd' || REORDERING.contains(&letter)) {
        return None;
    }
    let mut paths = Vec::new();
    for path in operands {
        // An earlier program may make what is missing now.
        let entry = surroundings.entry(&call.path(path)).ok()??;
        paths.push(path.known().filter(|_| entry != Entry::Directory || letters.contains('d'))?);
    }
    paths.sort_unstable();
    let (first, last) = (paths.first()?, paths.last()?);
    if paths.len() == 1 || !letters.contains(REORDERING) {
        return Some((paths.join("\n") + "\n").into());
    }
    // In an order that is not known, each line is any path with their directory and extension.
    let mut directories = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    let directory = directories.find(|directory| last.starts_with(directory));
    let is_local = || paths.iter().all(|path| !path.contains('/'));
    let directory = directory.or_else(|| is_local().then_some("./"))?;
    let extension = first.rfind('.').map(|at| &first[at..]).filter(|extension| {
        !extension.contains('/') && paths.iter().all(|path| path.ends_with(extension))
    });
    Some(listing(&[Word::from(directory).then(found()).then(extension.unwrap_or(""))]))
}
