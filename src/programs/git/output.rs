//! What git prints, for the commands that are used in substitutions.

use super::argv::Invocation;
use super::config::Setting;
use super::view::{View, on_every_path};
use super::words::{HEADS, REMOTES, prefixed};
use crate::answer::Known;
use crate::call::Call;
use crate::programs::paths::found;
use crate::word::{HOLE, Shape, Word};

type Printer<'a> = &'a dyn Fn(&View) -> Known<Option<Word>>;

pub(crate) fn output(call: &Call) -> Option<Word> {
    let git = Invocation::of(call);
    let name = git
        .name()
        .filter(|_| !call.argv.iter().any(Word::may_split) && git.globals.open.is_none())?;
    let source = format!("$(git {name} …)");
    let look = |print: Printer| Some(on_every_path(&git, print).ok()??.then("\n"));
    let made_up = |shape| Some(Word::hole(&source, shape).then("\n"));
    let mut words: Vec<&str> = git.rest.iter().map(Word::marked).collect();
    words.retain(|word| !matches!(*word, "-q" | "--quiet" | "--verify" | "--path-format=absolute"));
    let last = git.rest.last();
    match (name, &words[..]) {
        ("branch", ["--show-current"]) => look(&|view| Ok(branch(view)?.or(Some(Word::default())))),
        ("rev-parse", ["--abbrev-ref", "HEAD" | "@"] | ["HEAD", "--abbrev-ref"]) => {
            look(&|view| Ok(branch(view)?.or(Some("HEAD".into()))))
        }
        ("symbolic-ref", ["--short", "HEAD"] | ["HEAD", "--short"]) => look(&branch),
        ("symbolic-ref", ["HEAD"]) | ("rev-parse", ["--symbolic-full-name", "HEAD"]) => {
            look(&|view| Ok(branch(view)?.map(|name| prefixed(HEADS, &name))))
        }
        ("symbolic-ref", [_] | ["--short", _]) => {
            look(&|view| target(view, last, words.len() == 2))
        }
        (
            "rev-parse",
            ["--abbrev-ref", "@{u}" | "@{upstream}"]
            | ["--abbrev-ref", "--symbolic-full-name", "@{u}" | "@{upstream}"],
        ) => look(&|view| Ok(view.upstream()?.and_then(|name| name.strip_prefix(REMOTES)))),
        ("rev-parse", ["--abbrev-ref", _]) => look(&|view| target(view, last, true)),
        ("rev-parse", ["--show-toplevel"]) => {
            look(&|view| Ok(view.repository()?.and_then(|here| here.work_tree()).map(Word::from)))
        }
        ("rev-parse", ["--git-dir" | "--absolute-git-dir"]) => {
            look(&|view| Ok(view.repository()?.map(|here| here.git_dir().into())))
        }
        ("rev-parse", ["--git-common-dir"]) => {
            look(&|view| Ok(view.repository()?.map(|here| here.common_dir().into())))
        }
        ("rev-parse", ["--git-path", path @ ("config" | "HEAD" | "hooks")]) => look(&|view| {
            Ok(view.repository()?.map(|here| {
                if *path == "HEAD" { here.git_dir() } else { here.common_dir() }
                    .join(path)
                    .as_path()
                    .into()
            }))
        }),
        ("remote", []) => look(&|view| {
            let mut names = view.remote_names()?;
            names.sort_by(|one, other| one.marked().cmp(other.marked()));
            Ok(Some(Word::join(&names, "\n")).filter(|_| !names.is_empty()))
        }),
        ("remote", ["get-url", _]) => {
            look(&|view| last.map_or(Ok(None), |remote| view.fetch_url(remote)))
        }
        ("config", [_] | ["--get" | "get", _]) => look(&|view| {
            let key =
                last.filter(|key| key.marked().contains('.')).map(|key| Setting::new(key, "").key);
            key.map_or(Ok(None), |key| Ok(view.config().get(key)?.cloned()))
        }),
        ("rev-parse", [revision] | ["--short", revision]) if !revision.starts_with('-') => {
            made_up(Shape::Name)
        }
        ("rev-parse", [short, _]) if short.starts_with("--short=") => made_up(Shape::Name),
        ("rev-list", words) if words.contains(&"--count") && !words.contains(&"--left-right") => {
            made_up(Shape::Number)
        }
        ("merge-base" | "write-tree" | "commit-tree" | "hash-object" | "mktree" | "mktag", _) => {
            made_up(Shape::Name)
        }
        ("log" | "show", words) if words.contains(&"-1") && words.iter().any(is_hash_format) => {
            made_up(Shape::Name)
        }
        ("ls-files" | "diff", words) if lists_files_below(name, words) => {
            Some(Word::from("./").then(found()).then("\n"))
        }
        _ => None,
    }
}

/// Whether the output is one path a line, and none of them leads out of the directory.
fn lists_files_below(name: &str, words: &[&str]) -> bool {
    const PLAIN: &str = "-- -c --cached -m --modified -o --others --exclude-standard --name-only --staged --relative";
    let is_plain = |word: &&str| match word.starts_with('-') {
        true => crate::names::is_among(word, PLAIN) || word.starts_with("--diff-filter="),
        false => name == "diff" || !word.starts_with(['/', ':', HOLE]) && !word.contains(".."),
    };
    (name == "ls-files" || words.contains(&"--name-only")) && words.iter().all(is_plain)
}

fn is_hash_format(word: &&str) -> bool {
    matches!(
        *word,
        "--format=%H"
            | "--format=%h"
            | "--pretty=%H"
            | "--pretty=%h"
            | "--pretty=format:%H"
            | "--pretty=format:%h"
    )
}

fn branch(view: &View) -> Known<Option<Word>> {
    Ok(view.head()?.branch().cloned())
}

/// Where a symbolic ref such as `origin/HEAD` leads.
fn target(view: &View, name: Option<&Word>, is_short: bool) -> Known<Option<Word>> {
    let Some(full) = name.map(|name| view.expand_ref(name)).transpose()?.flatten() else {
        return Ok(None);
    };
    let target = view.follow(&full);
    Ok(if is_short {
        target.strip_prefix(REMOTES).or(target.strip_prefix(HEADS))
    } else {
        Some(target)
    })
}
