//! What git prints, for the commands that are used in substitutions.

use super::argv::{GitAction, Invocation};
use super::config::Setting;
use super::view::{View, on_every_path};
use super::words::{HEADS, REMOTES, prefixed};
use crate::answer::Known;
use crate::call::Call;
use crate::names::is_among;
use crate::programs::paths::{found, listing};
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
        ("remote", ["get-url", _]) => look(&|view| {
            view.note_config_as_input();
            last.map_or(Ok(None), |remote| view.fetch_url(remote))
        }),
        ("config", [_] | ["--get" | "get", _]) => look(&|view| {
            view.note_config_as_input();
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

fn is_hash_format(word: &&str) -> bool {
    let format = word.strip_prefix("--format=").or(word.strip_prefix("--pretty="));
    format.is_some_and(|format| matches!(format.trim_start_matches("format:"), "%H" | "%h"))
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
