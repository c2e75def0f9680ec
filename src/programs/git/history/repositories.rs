//! The commands that make repositories, worktrees and remotes.

use super::super::argv::{Action, Invocation};
use super::super::config::{Config, Edit, Setting, key};
use super::super::disk::Target;
use super::super::view::Head;
use super::super::words::{
    HEADS, REMOTES, TAGS, anything_after, branch_unless_tag, prefixed, unknown,
};
use super::super::{Repository, Url};
use super::step::{Prospect, Step};
use super::{Change, RefChange};
use crate::answer::Known;
use crate::word::Word;

/// The directory that `git init DIR`, `git clone`, `git worktree add` or `git submodule add` makes.
pub fn new_directory(git: &Invocation, action: &Action) -> Option<Word> {
    let directory = match (action.name, action.verb()) {
        ("init" | "init-db", _) | ("worktree", "add") => action.operand(0)?.clone(),
        ("clone", _) | ("submodule", "add") => match action.operand(1) {
            Some(directory) => directory.clone(),
            None => name_of_clone(action.operand(0)?, action.args.has("--bare")),
        },
        _ => return None,
    };
    Some(directory.path_from(&git.directory()))
}

fn name_of_clone(url: &Word, is_bare: bool) -> Word {
    let tail = url.suffix().trim_end_matches('/');
    let tail = tail.strip_suffix("/.git").unwrap_or(tail);
    let name = match tail.rsplit_once(['/', ':']) {
        Some((_, name)) => name,
        None if url.known().is_some() => tail,
        None => return Word::unknown("the name of the clone"),
    };
    let name = name.strip_suffix(".git").or(name.strip_suffix(".bundle")).unwrap_or(name);
    Word::from(name).then(if is_bare { ".git" } else { "" })
}

impl Step<'_> {
    pub fn init(&mut self, action: &Action) {
        let git = self.view.git;
        let directory = new_directory(git, action).unwrap_or_else(|| git.directory());
        let exists = self.view.path(&directory).and_then(|path| self.view.repository_at(&path));
        if matches!(exists, Ok(Some(_))) || !self.make_repository(&directory, action) {
            return;
        }
        let configured = || {
            self.view
                .config()
                .get("init.defaultbranch")
                .map(|name| name.cloned().unwrap_or("master".into()))
        };
        let name =
            action.args.value("--initial-branch").map_or_else(configured, |name| Ok(name.clone()));
        self.set_head(name.map(Head::Branch));
    }

    /// Makes later changes go to a new repository in `directory`. `false` if that is not followed.
    fn make_repository(&mut self, directory: &Word, action: &Action) -> bool {
        let Ok(path) = self.view.path(directory) else { return false };
        let git = self.view.git;
        if let Some(git_dir) = git
            .option_or_variable("--git-dir", "GIT_DIR")
            .or(action.args.value("--separate-git-dir").cloned())
        {
            let paths = self.view.path(&git_dir).into_iter().chain([path.join(".git")]);
            paths.for_each(|path| self.record(Change::Replaced(path)));
            return false;
        }
        let is_bare = action.args.has("--bare") || git.globals.has("--bare");
        let git_dir = if is_bare { path.clone() } else { path.join(".git") };
        let made = Repository {
            work_tree: (!is_bare).then_some(path),
            common_dir: git_dir.clone(),
            git_dir,
        };
        self.record(Change::Made(made.clone()));
        self.repository = Some(made);
        self.edit(Edit::set("core.bare".into(), is_bare.to_string()));
        true
    }

    pub fn clone_repository(&mut self, action: &Action) {
        let (args, view) = (&action.args, self.view);
        let (Some(url), Some(directory)) = (action.operand(0), new_directory(view.git, action))
        else {
            return;
        };
        let is_taken = view.path(&directory).and_then(|path| view.repository_at(&path));
        self.fails_if(is_taken.map(|repository| repository.is_some()));
        self.expect(Prospect::Unsure);
        if let Some(path) = view.path(&directory).ok().filter(|_| args.has("--recurse-submodules"))
        {
            // Any directory in it may be a submodule.
            self.record(Change::Replaced(path));
        }
        if !self.make_repository(&directory, action) {
            return;
        }
        let configured = view.config().get("clone.defaultremotename").ok().flatten();
        let remote = args.value("--origin").or(configured).cloned().unwrap_or("origin".into());
        let is_path = url.known().and_then(Url::parse).is_some_and(|url| url.host().is_none())
            && !url.marked().contains(':');
        self.edit(Edit::set(
            key("remote", &remote, "url"),
            if is_path { url.path_from(&view.git.directory()) } else { url.clone() },
        ));
        let source = is_path.then(|| view.repository_at(&view.path(url).ok()?).ok()?).flatten();
        let branch =
            match (args.value("--branch"), source.map(|source| view.head_in(&source.git_dir))) {
                (Some(name), _) => branch_unless_tag(name),
                (None, Some(Ok(Head::Branch(branch)))) => branch,
                _ => Word::unknown("the remote's default branch"),
            };
        let reason = unknown("the refs of a new clone are not known");
        if args.has("--bare") {
            self.lose_refs("refs/", &reason);
        } else {
            self.lose_refs(REMOTES, &reason);
            self.lose_refs(TAGS, &reason);
            self.edit(Edit::set(key("remote", &remote, "fetch"), default_fetch(&remote)));
            self.set_upstream(&branch, &remote, &prefixed(HEADS, &branch));
        }
        if args.has("--mirror") {
            self.edit(Edit::set(key("remote", &remote, "mirror"), "true"));
        }
        self.change_ref(prefixed(HEADS, &branch), RefChange::Set(Target::SomeCommit));
        self.set_head(Ok(Head::Branch(branch)));
        for text in args.values("--config") {
            self.edit(Edit::Add(Setting::assignment(text)));
        }
    }

    pub fn worktree(&mut self, action: &Action) {
        let paths: Vec<_> = action.args.operands.iter().map(|path| self.view.path(path)).collect();
        match (action.verb(), &paths[..], self.repository.clone()) {
            ("add", [Ok(path), ..], Some(main))
                if action.args.open.is_none_or(|word| !word.may_split()) =>
            {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                // Git picks a name that is free, and so does this.
                let git_dir = main
                    .common_dir
                    .join("worktrees")
                    .join(format!("{name} (new {})", self.view.state.made().count()));
                let made = Repository {
                    work_tree: Some(path.clone()),
                    git_dir,
                    common_dir: main.common_dir,
                };
                self.fails_if(self.view.repository_at(path).map(|taken| taken.is_some()));
                self.keep_first_branch();
                let head = self.worktree_head(action, &name.as_ref().into());
                self.record(Change::Made(made.clone()));
                // Git copies the settings of the worktree that it runs in.
                let file = Some(made.git_dir.join("config.worktree"));
                for setting in self.view.settings_in(&main.git_dir.join("config.worktree")) {
                    self.record(Change::Config { file: file.clone(), edit: Edit::Add(setting) });
                }
                self.repository = Some(made);
                self.set_head(head);
            }
            (verb, ..) => {
                if verb == "add" {
                    self.lose_refs(
                        HEADS,
                        &unknown("an earlier `git worktree add` may make a branch"),
                    );
                }
                let count = if verb == "move" { 2 } else { 1 };
                paths
                    .into_iter()
                    .take(count)
                    .flatten()
                    .for_each(|path| self.record(Change::Replaced(path)));
            }
        }
    }

    fn worktree_head(&mut self, action: &Action, directory_name: &Word) -> Known<Head> {
        let (args, view) = (&action.args, self.view);
        let start = action.operand(1);
        let name = match (args.value("-b").or(args.value("-B")), start) {
            (Some(name), _) => {
                self.create_branch(action, name, start, args.has("-B"));
                name
            }
            _ if args.has("--detach") => return Ok(Head::Detached),
            (None, Some(name)) if view.has_branch(name) == Ok(true) => name,
            (None, Some(name))
                if matches!(view.expand_ref(name), Ok(Some(_))) || name.is("HEAD") =>
            {
                return Ok(Head::Detached);
            }
            (None, Some(name)) => match self.guess_branch(name)? {
                true => name,
                false => return Err(unknown(format!("it is not known what {name} is"))),
            },
            (None, None) if view.has_branch(directory_name)? => directory_name,
            (None, None) => {
                if args.has("--guess-remote") || view.config().is_true("worktree.guessremote")? {
                    self.lose_upstream(
                        directory_name,
                        &unknown("a new worktree's branch may follow a remote's"),
                    );
                }
                self.create_branch(action, directory_name, None, false);
                directory_name
            }
        };
        self.fails_if(if args.has("--force") {
            Ok(false)
        } else {
            view.is_checked_out_elsewhere(name)
                .map(|elsewhere| elsewhere || view.head() == Ok(Head::Branch(name.clone())))
        });
        Ok(Head::Branch(name.clone()))
    }

    /// These fill the directories of submodules, and move their `HEAD`s.
    pub fn submodule(&mut self, action: &Action) {
        let view = self.view;
        if view
            .state
            .made()
            .any(|made| self.repository.as_ref().is_some_and(|here| here.git_dir == made.git_dir))
        {
            // The disk cannot say where a new repository's submodules are.
            return view
                .path(&view.top())
                .into_iter()
                .for_each(|top| self.record(Change::Replaced(top)));
        }
        let listed = view
            .submodules()
            .unwrap_or_default()
            .into_iter()
            .map(|path| path.path_from(&view.top()));
        for path in
            listed.chain(new_directory(view.git, action)).filter_map(|path| view.path(&path).ok())
        {
            self.record(Change::Replaced(path));
        }
    }

    pub fn remote(&mut self, action: &Action) -> Known<()> {
        let args = &action.args;
        let unfollowed =
            || unknown("an earlier `git remote` changes it in a way that is not followed");
        if let Some(word) = args.open.filter(|word| word.may_split()) {
            return Err(word.reason());
        }
        if matches!(action.verb(), "update" | "prune") || args.has("--fetch") {
            self.lose_refs(REMOTES, &unfollowed());
        }
        let (Some(name), second) = (action.operand(0), action.operand(1)) else { return Ok(()) };
        self.fails_if(self.has_own_remote(name).map(|exists| exists == (action.verb() == "add")));
        match (action.verb(), second) {
            ("add", Some(url)) => {
                self.edit(Edit::set(key("remote", name, "url"), url));
                self.edit(Edit::set(key("remote", name, "fetch"), default_fetch(name)));
                if args
                    .get("--mirror")
                    .is_some_and(|given| !given.value.as_ref().is_some_and(|side| side.is("fetch")))
                {
                    self.edit(Edit::set(key("remote", name, "mirror"), "true"));
                }
            }
            ("set-url", Some(url)) => {
                let key = key("remote", name, if args.has("--push") { "pushurl" } else { "url" });
                self.edit(
                    match (args.has("--add"), args.has("--delete") || args.operands.len() > 2) {
                        (true, _) => Edit::Add(Setting::new(&key, url)),
                        (_, true) => Edit::forget(key, unfollowed()),
                        _ => Edit::Set(Setting::new(&key, url)),
                    },
                );
            }
            ("remove" | "rm", _) => self.rename_remote(name, None)?,
            ("rename", Some(new)) => {
                self.fails_if(self.has_own_remote(new));
                self.rename_remote(name, Some(new))?;
            }
            ("set-branches", _) => self
                .edit(Edit::Add(Setting::new(&key("remote", name, "fetch"), anything_after("")))),
            _ => {}
        }
        Ok(())
    }

    /// Whether the repository's own file has the remote. `git remote` ignores the user's.
    fn has_own_remote(&self, name: &Word) -> Known<bool> {
        let Some(here) = self.view.repository()? else { return Ok(false) };
        let own = Config(self.view.settings_in(&here.common_dir.join("config")));
        let glob = format!("remote.{}.*", name.require()?);
        match own.matching(&glob).next() {
            Some(found) => found.map(|_| true),
            None if self.view.remote_names()?.contains(name) => {
                Err(unknown(format!("another file configures the remote {name}")))
            }
            None => Ok(false),
        }
    }

    /// Renames or removes the remote `old`, and what refers to it.
    fn rename_remote(&mut self, old: &Word, new: Option<&Word>) -> Known<()> {
        let view = self.view;
        let (section, tracking) =
            (prefixed("remote.", old), format!("{REMOTES}{}/", old.require()?));
        for name in view.ref_names(&tracking).into_iter().flatten() {
            if let (Some(new), Some(short)) = (new, name.strip_prefix(&tracking)) {
                self.change_ref(
                    prefixed(REMOTES, new).then("/").then(short),
                    RefChange::Set(view.commit_of(&name)),
                );
            }
            self.change_ref(name, RefChange::Deleted);
        }
        match new {
            Some(new) => {
                self.edit(Edit::RenameSection { from: section, to: prefixed("remote.", new) });
                self.edit(Edit::set(key("remote", new, "fetch"), default_fetch(new)));
            }
            None => self.edit(Edit::RemoveSection(section)),
        }
        let Some(local) =
            self.repository.as_ref().map(|here| view.settings_in(&here.common_dir.join("config")))
        else {
            return view.repository().map(drop);
        };
        for setting in local.iter().filter(|setting| setting.value.as_ref() == Ok(old)) {
            let text = setting.key.marked();
            let is_upstream = text.starts_with("branch.") && text.ends_with(".remote");
            if is_upstream || text.ends_with(".pushremote") || text == "remote.pushdefault" {
                self.edit(new.map_or_else(
                    || Edit::UnsetAll(setting.key.clone()),
                    |new| Edit::set(setting.key.clone(), new),
                ));
            }
            if let Some(branch) = setting.subsection().filter(|_| is_upstream && new.is_none()) {
                self.edit(Edit::UnsetAll(key("branch", &branch, "merge")));
            }
        }
        Ok(())
    }
}

fn default_fetch(remote: &Word) -> Word {
    prefixed("+refs/heads/*:refs/remotes/", remote).then("/*")
}
