//! The files that git commands read, write and delete by name.

use std::path::Path;

use super::argv::{GitAction, Invocation};
use super::config::{Scope, global_file};
use super::history::new_directory;
use super::pathspec::Pathspec;
use super::view::{View, on_disk, on_each_path, on_every_path};
use super::words::is_revision;
use crate::call::Call;
use crate::fs::effect::{Access, Effect, Makes, Needs};
use crate::fs::paths::{found, inside, is_all_found, last_segment};
use crate::names::is_among;
use crate::options::Given;
use crate::programs::contents::contents;
use crate::programs::tools::{any_patched, diff_effects};
use crate::registry::Role;
use crate::word::{Shape, Word};
use crate::world::Entry;

pub(crate) fn effects(call: &Call, effects: &mut Vec<Effect>) {
    let git = Invocation::of(call);
    if let Some(action) = git.action().filter(|action| !git.only_helps() && !action.only_helps()) {
        let mut files = Files { git: &git, action: &action, effects };
        files.of_options();
        files.read();
        if action.name == "format-patch" {
            files.formatted();
        }
        if action.may_change() {
            files.changed();
        }
    }
}

/// The top of the worktree, if `call` may rewrite tracked files without naming them.
pub(crate) fn rewritten_worktree(call: &Call) -> Option<Word> {
    let git = Invocation::acting(call);
    if crate::programs::unsettles(call) == Some(super::Unsettled::Branches) {
        return Some(top(&git));
    }
    let action = git.action().filter(|action| {
        action.entry.implies(Role::Rewrites) && !git.only_helps() && action.may_change()
    })?;
    let args = &action.args;
    let rewrites = match action.name {
        _ if args.open.is_some() && action.split_operands().1.is_empty() => true,
        "checkout" => {
            action.split_operands().1.is_empty()
                && (args.operands.len() == 1 || action.has_any(&["--force", "--patch"]))
        }
        "switch" => !args.operands.is_empty() || action.has_any(&["--orphan", "--discard-changes"]),
        "reset" => action.has_any(&["--hard", "--merge", "--keep"]),
        "stash" => action.verb() != "push" || args.operands.is_empty(),
        "apply" => !args.has("--cached"),
        _ => true,
    };
    // The same commit has the same files, and a path names what it changes.
    let keeps_files = |view: &View| match args.operands[..] {
        [name] if !action.has_any(&["--force", "--discard-changes", "--orphan"]) => {
            view.is_at(name) || view.revision_and_paths(&action).0.is_none()
        }
        _ => false,
    };
    let may_keep = matches!(action.name, "checkout" | "switch");
    (rewrites && !(may_keep && on_each_path(&git, keeps_files) == [true])).then(|| top(&git))
}

fn top(git: &Invocation) -> Word {
    on_every_path(git, |view| Ok(view.top()))
        .unwrap_or_else(|_| Word::unknown("the top of the worktree"))
}

/// The directory that `call` makes: a clone, a new repository or a worktree.
pub(crate) fn made_directory(call: &Call) -> Option<Word> {
    let git = Invocation::of(call);
    matches!(git.name()?, "init" | "init-db" | "clone" | "worktree" | "submodule").then_some(())?;
    new_directory(&git, &git.action()?)
}

/// What it takes for the [`made_directory`] of `call` to appear.
pub(crate) fn needs(call: &Call) -> Needs {
    let git = Invocation::of(call);
    let Some(GitAction { name, args, .. }) = git.action() else { return Needs::More };
    let is_plain = |given: &Given| is_among(given.definition.name(), "--quiet --bare --config");
    match (name, args.operands.first()) {
        ("init" | "init-db", _) => Needs::Nothing,
        ("clone", Some(source))
            if args.unlisted.is_empty() && args.options.iter().all(is_plain) =>
        {
            let git_dir = if source.suffix().ends_with(".git") { "" } else { "/.git" };
            Needs::Source(source.path_from(&git.directory()).then(git_dir))
        }
        _ => Needs::More,
    }
}

struct Files<'a, 'w> {
    git: &'a Invocation<'a>,
    action: &'a GitAction<'w>,
    effects: &'a mut Vec<Effect>,
}

impl Files<'_, '_> {
    fn path(&self, word: &Word) -> Word {
        word.path_from(&self.git.directory())
    }

    fn top(&self) -> Word {
        on_disk(self.git, |view| view.top())
    }

    fn file(&mut self, access: Access, word: &Word) {
        if !word.is("-") {
            self.effects.push(Effect::new(access, self.path(word)));
        }
    }

    fn pathspecs(&mut self, access: Access, pathspecs: &[&Word]) {
        let listed =
            self.action.args.has_role("list").then(|| Word::unknown("the paths in a file"));
        let found: Vec<_> = pathspecs
            .iter()
            .copied()
            .chain(&listed)
            .filter_map(|word| self.pathspec(access, word))
            .collect();
        self.effects.extend(found);
    }

    fn pathspec(&self, access: Access, word: &Word) -> Option<Effect> {
        let Pathspec { excludes: false, is_from_top, pattern } = Pathspec::parse(word) else {
            return None;
        };
        let path = if is_from_top { pattern.path_from(&self.top()) } else { self.path(&pattern) };
        // A wildcard matches slashes too.
        let text = path.marked();
        let written = text.len().saturating_sub(pattern.marked().len());
        let mut wildcards =
            text.match_indices(['*', '?', '[', ']']).map(|(at, _)| at).filter(|&at| at >= written);
        let path = match (wildcards.clone().next(), wildcards.next_back()) {
            (Some(first), Some(last)) => {
                path.slice(..first).then(found()).then(path.slice(last + 1..))
            }
            _ => path,
        };
        // A search or a diff of a directory reads the directory, not each file.
        // Without `-r`, `git rm` takes only files and submodules.
        let is_flat = self.action.name == "rm" && !self.action.args.has("-r");
        let recursive = access != Access::Read && !(is_flat && is_all_found(&path));
        // `git restore .` touches the files that are there, and not every name that could be.
        let sweeps = recursive && matches!(word.marked(), "." | "./" | ":/");
        Some(Effect { recursive, named: sweeps.then(|| "*".into()), ..Effect::new(access, path) })
    }

    fn of_options(&mut self) {
        for (role, access) in
            [("reads", Access::Read), ("list", Access::Read), ("writes", Access::Write)]
        {
            for given in self.action.args.with_role(role) {
                given.value.iter().for_each(|word| self.file(access, word));
            }
        }
    }

    /// The files that `git format-patch` names after the commits.
    fn formatted(&mut self) {
        let args = &self.action.args;
        if !args.has("--stdout") && !args.has("--output") {
            let suffix = args.value("--suffix").cloned().unwrap_or(".patch".into());
            let name = Word::hole("a commit's subject", Shape::Name).then(suffix);
            self.file(Access::Write, &inside(args.value("-o").unwrap_or(&".".into()), &name));
        }
    }

    fn read(&mut self) {
        let (action, args) = (self.action, &self.action.args);
        let operands = &args.operands[..];
        if action.name == "log" {
            // `-L 1,5:path` shows those lines.
            let ranges = args.values("-L").filter_map(|range| range.split(':').pop());
            ranges.for_each(|path| self.file(Access::Read, &path));
        }
        match (action.name, action.verb()) {
            ("add" | "stage" | "commit", _) if action.may_change() => {
                self.pathspecs(Access::Read, operands)
            }
            ("hash-object" | "apply" | "am" | "merge-file", _) => {
                operands.iter().for_each(|word| self.file(Access::Read, word))
            }
            ("grep", _) => {
                let has_pattern = args.has("-e") || args.has("-f");
                self.pathspecs(
                    Access::Read,
                    operands.get(usize::from(!has_pattern)..).unwrap_or_default(),
                );
            }
            (
                "diff" | "show" | "log" | "whatchanged" | "difftool" | "blame" | "annotate"
                | "archive" | "cat-file" | "diff-files" | "diff-index" | "diff-tree",
                _,
            ) if action.shows_contents() => {
                let (revisions_or_paths, paths) = action.split_operands();
                for word in revisions_or_paths {
                    self.revision_or_path(
                        word,
                        args.before_double_dash.is_none() && action.name != "cat-file",
                    );
                }
                self.pathspecs(Access::Read, paths);
            }
            ("config", "get" | "list") => {
                args.value("--file").into_iter().for_each(|word| self.file(Access::Read, word))
            }
            _ => {}
        }
    }

    /// `HEAD:path` shows a file as it was committed, which tells as much as the file itself.
    fn revision_or_path(&mut self, word: &Word, may_be_path: bool) {
        let text = word.marked();
        let is_range = text.contains("..") && !text.contains("../");
        let may_be_path = may_be_path && !(is_revision(word) || is_range || text == "HEAD");
        match text.rfind(':').map(|colon| word.slice(colon + 1..)) {
            Some(path) if path.marked().starts_with("./") || path.marked().starts_with("../") => {
                self.file(Access::Read, &path)
            }
            Some(path) => {
                self.effects.push(Effect::new(Access::Read, self.top().then("/").then(path)))
            }
            None if may_be_path => self.pathspecs(Access::Read, &[word]),
            None => {}
        }
    }

    fn changed(&mut self) {
        let (action, args) = (self.action, &self.action.args);
        let operands = &args.operands[..];
        match (action.name, action.verb()) {
            ("rm", _) if !args.has("--cached") => self.pathspecs(Access::Delete, operands),
            ("mv", _) => self.moved(),
            ("restore", _) if !args.has("--staged") || args.has("--worktree") => {
                self.pathspecs(Access::Write, operands)
            }
            ("checkout", _) => self.checked_out(),
            ("stash", "push") | ("checkout-index", _) => self.pathspecs(Access::Write, operands),
            ("clean", _) => {
                let untracked = Word::member("untracked files");
                let below = |word: &&Word| {
                    if word.is(".") { Word::from("./").then(&untracked) } else { (*word).clone() }
                };
                let paths: Vec<_> = if operands.is_empty() {
                    vec![below(&&".".into())]
                } else {
                    operands.iter().map(below).collect()
                };
                self.pathspecs(Access::Delete, &paths.iter().collect::<Vec<_>>());
            }
            ("apply", _) if !args.has("--cached") => self.patched(),
            ("am", _)
                if !action.has_any(&[
                    "--continue",
                    "--resolved",
                    "--skip",
                    "--abort",
                    "--quit",
                ]) =>
            {
                self.patched()
            }
            ("merge-file", _) | ("bundle", "create") => {
                operands.first().into_iter().for_each(|word| self.file(Access::Write, word))
            }
            ("config", _) => self.configured(),
            ("worktree", "remove") => {
                let named = operands
                    .iter()
                    .flat_map(|name| on_disk(self.git, |view| view.worktree_named(name)));
                let named: Vec<_> = named.collect();
                self.pathspecs(
                    Access::Delete,
                    &named.iter().chain(operands.iter().copied()).collect::<Vec<_>>(),
                )
            }
            ("worktree", "move") => self.moved(),
            _ => self.effects.extend(new_directory(self.git, action).map(|directory| {
                match action.name {
                    "init" | "init-db" => {
                        Effect { makes: Makes::Directory, ..Effect::new(Access::Write, directory) }
                    }
                    _ => Effect::new(Access::Write, directory).recursively(),
                }
            })),
        }
    }

    fn entry(&self, word: &Word) -> Option<Entry> {
        let path = self.path(word);
        self.git
            .call
            .context()
            .entry(Path::new(path.known().filter(|_| !self.git.call.elsewhere)?))
            .ok()?
    }

    fn moved(&mut self) {
        let Some((target, sources)) = self.action.args.operands.split_last() else { return };
        let is_into = sources.len() > 1
            || target.suffix().ends_with('/')
            || self.entry(target) == Some(Entry::Directory);
        for source in sources {
            let path = self.path(target);
            let path = if is_into { inside(&path, &last_segment(source)) } else { path };
            self.effects.push(Effect::new(Access::Delete, self.path(source)).recursively());
            self.effects.push(Effect {
                origin: Some(self.path(source)),
                ..Effect::new(Access::Write, path).recursively()
            });
        }
    }

    fn checked_out(&mut self) {
        let action = self.action;
        if action.has_any(&["-b", "-B", "--orphan", "--detach", "--track"]) {
            return;
        }
        let paths = match action.split_operands() {
            // A word that is not known may be a path.
            (all @ [first, ..], _)
                if first.has_open_hole() && action.args.before_double_dash.is_none() =>
            {
                all
            }
            _ => on_disk(self.git, |view| view.revision_and_paths(action).1),
        };
        self.pathspecs(Access::Write, paths);
    }

    fn patched(&mut self) {
        let args = &self.action.args;
        let top = args
            .value("--directory")
            .map_or_else(|| self.top(), |below| self.top().then("/").then(below));
        let strip = args.value("-p").map_or(Some(1), |count| count.known()?.parse().ok());
        let mut files: Vec<_> =
            args.operands.iter().map(|word| (!word.is("-")).then(|| self.path(word))).collect();
        files.resize(files.len().max(1), None);
        for file in files {
            let text = contents(self.git.call, file.as_ref()).filter(|_| strip.is_some());
            self.effects
                .extend(text.iter().flat_map(|text| diff_effects(text.marked(), &top, strip)));
            if text.is_none_or(|text| text.has_open_hole()) {
                self.effects.push(any_patched(&top));
            }
        }
    }

    fn configured(&mut self) {
        let file = on_disk(self.git, |view| match Scope::of(self.git, self.action) {
            Scope::File(file) => Some(file),
            Scope::Global => global_file(view),
            Scope::System => Some("/etc/gitconfig".into()),
            Scope::Local | Scope::Worktree => match view.repository() {
                Ok(Some(repository)) => {
                    Some(repository.common_dir().join("config").as_path().into())
                }
                _ => Some(view.top().then("/.git/config")),
            },
        });
        let edit = file.map(|file| Effect::new(Access::Write, self.path(&file)).editing());
        self.effects.extend(edit);
    }
}
