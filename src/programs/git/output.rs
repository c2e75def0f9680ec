//! What git prints, for the commands that are common in substitutions.
//!
//! `$(git branch --show-current)` has a known value. `$(git rev-parse HEAD)` does not, but it is one
//! word and no option. The output of any other command is unknown.

use std::path::PathBuf;

use super::Repository;
use super::argv::{GitAction, Invocation};
use super::view::{View, on_every_path};
use super::words::{HEADS, prefixed};
use crate::answer::Known;
use crate::call::Call;
use crate::fs::paths::{found, listing};
use crate::names::is_among;
use crate::word::{HOLE, HoleKind, Shape, Word};

type Printer<'a> = &'a dyn Fn(&View) -> Known<Option<Word>>;

pub(crate) fn output(call: &Call) -> Option<Word> {
    let git = Invocation::of(call);
    let name = git
        .name()
        .filter(|_| !call.argv.iter().any(Word::may_split) && git.globals.open.is_none())?;
    let source = format!("$(git {name} …)");
    let look = |print: Printer| Some(on_every_path(&git, print).ok()??.then("\n"));
    let path = |find: &dyn Fn(&Repository) -> Option<PathBuf>| {
        look(&|view| Ok(view.repository()?.and_then(find).as_deref().map(Word::from)))
    };
    let made_up = |shape| Some(Word::hole(&source, shape).then("\n"));
    let mut words: Vec<&str> = git.rest.iter().map(Word::marked).collect();
    words.retain(|word| !matches!(*word, "-q" | "--quiet" | "--verify" | "--path-format=absolute"));
    match (name, &words[..]) {
        ("branch", ["--show-current"]) => look(&|view| Ok(branch(view)?.or(Some(Word::default())))),
        ("rev-parse", ["--abbrev-ref", "HEAD" | "@"] | ["HEAD", "--abbrev-ref"]) => {
            look(&|view| Ok(branch(view)?.or(Some("HEAD".into()))))
        }
        ("symbolic-ref", ["--short", "HEAD"] | ["HEAD", "--short"]) => look(&branch),
        ("symbolic-ref", ["HEAD"]) | ("rev-parse", ["--symbolic-full-name", "HEAD"]) => {
            look(&|view| Ok(branch(view)?.map(|name| prefixed(HEADS, &name))))
        }
        ("rev-parse", ["--show-toplevel"]) => path(&|here| here.work_tree.clone()),
        ("rev-parse", ["--git-dir" | "--absolute-git-dir"]) => path(&|it| Some(it.git_dir.clone())),
        ("rev-parse", ["--git-common-dir"]) => path(&|here| Some(here.common_dir.clone())),
        ("rev-parse", ["--git-path", "HEAD"]) => path(&|here| Some(here.git_dir().join("HEAD"))),
        ("rev-parse", ["--git-path", name @ ("config" | "hooks")]) => {
            path(&|here| Some(here.common_dir().join(name)))
        }
        ("rev-parse", [revision] | ["--short", revision]) if is_revision(revision) => {
            made_up(Shape::Name)
        }
        ("rev-parse", [short, revision])
            if short.starts_with("--short=") && is_revision(revision) =>
        {
            made_up(Shape::Name)
        }
        ("rev-list", words) if words.contains(&"--count") && !words.contains(&"--left-right") => {
            made_up(Shape::Number)
        }
        ("merge-base" | "write-tree" | "commit-tree" | "hash-object" | "mktree" | "mktag", _) => {
            made_up(Shape::Name)
        }
        ("log" | "show", words) if prints_one_hash(name, words) => made_up(Shape::Name),
        ("ls-files" | "diff" | "grep", words) => listed_files(&git.action()?, words),
        _ => None,
    }
}

/// The paths that `action` prints, if it prints nothing else and none leads out of the directory.
fn listed_files(action: &GitAction, words: &[&str]) -> Option<Word> {
    const PLAIN: &str = "-- -z -c --cached -m --modified -o --others --exclude-standard --name-only --staged --relative";
    let args = &action.args;
    let is_plain = words.iter().all(|word| {
        !word.starts_with('-') || is_among(word, PLAIN) || word.starts_with("--diff-filter=")
    });
    let pathspecs = match action.name {
        "ls-files" if is_plain => &args.operands[..],
        "diff" if is_plain && words.contains(&"--name-only") => {
            &args.operands[args.before_double_dash.unwrap_or(args.operands.len())..]
        }
        "grep" if ["-l", "-L", "--name-only"].iter().any(|name| args.has(name)) => {
            args.operands.get(usize::from(!args.has("-e") && !args.has("-f"))..)?
        }
        _ => return None,
    };
    let any = Word::from("./").then(found());
    let mut paths = Vec::new();
    for pathspec in pathspecs.iter().map(|word| word.marked()) {
        const SPECIAL: [char; 6] = ['*', '?', '[', ']', '\\', HOLE];
        let head = pathspec.split(SPECIAL).next()?;
        let tail = pathspec.rsplit_once(SPECIAL).map_or("", |(_, tail)| tail);
        paths.push(match action.name {
            _ if pathspec.starts_with(":!") || pathspec.starts_with(":^") => continue,
            _ if pathspec.starts_with(':') && action.name != "ls-files" => any.clone(),
            // Its paths start from the top of the worktree.
            "diff" if head.is_empty() || head.starts_with(['.', '/']) || head.contains("/.") => {
                any.then(tail)
            }
            "diff" => any.then(head.trim_end_matches('/')).then(found()).then(tail),
            _ if pathspec.starts_with(['/', ':', HOLE]) || pathspec.contains("..") => return None,
            _ if matches!(head, "" | ".") => any.then(tail),
            _ => Word::from(head).then(found()).then(tail),
        });
    }
    paths.extend(paths.is_empty().then_some(any));
    Some(listing(&paths))
}

/// `git rev-parse` prints a word that names no revision as it is, blanks included.
fn is_revision(word: &str) -> bool {
    !word.starts_with('-') && !word.contains(|c: char| c.is_whitespace() || "*?[".contains(c))
}

/// Whether `git log` or `git show` prints the hash of one commit, and no patch or second format.
fn prints_one_hash(name: &str, words: &[&str]) -> bool {
    const SELECTING: &str = "-1 -s -- --no-patch --all --merges --no-merges --first-parent \
        --grep --author --before --until --since --after --diff-filter --follow --skip";
    let only_selects = |word: &&str| is_among(word.split('=').next().unwrap_or(word), SELECTING);
    words.contains(&"-1")
        && words.iter().any(is_hash_format)
        && words.iter().all(|it| !it.starts_with('-') || is_hash_format(it) || only_selects(it))
        && (name == "log" || words.contains(&"-s") || words.contains(&"--no-patch"))
}

fn is_hash_format(word: &&str) -> bool {
    let format = word.strip_prefix("--format=").or(word.strip_prefix("--pretty="));
    format.is_some_and(|format| matches!(format.trim_start_matches("format:"), "%H" | "%h"))
}

/// The branch that `HEAD` is on, or `None` if it is detached. An error if it may be either.
fn branch(view: &View) -> Known<Option<Word>> {
    match view.head()?.branch() {
        Some(name) if name.holes().iter().any(|hole| hole.kind() == HoleKind::BranchOrTag) => {
            Err(name.reason())
        }
        name => Ok(name.cloned()),
    }
}
