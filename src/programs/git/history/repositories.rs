//! The commands that make repositories, worktrees and submodules.

use super::super::argv::{GitAction, Invocation};
use super::super::config::{Edit, Setting};
use super::super::disk::RefTarget;
use super::super::view::Head;
use super::super::words::{HEADS, REMOTES, TAGS, branch_unless_tag, prefixed, unknown};
use super::super::{Repository, Url};
use super::step::{Prospect, Step};
use super::{Change, RefChange};
use crate::answer::{Known, Reason};
use crate::word::Word;

/// The directory that `git init DIR`, `git clone`, `git worktree add` or `git submodule add` makes.
pub fn new_directory(git: &Invocation, action: &GitAction) -> Option<Word> {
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
        None => return Word::member("the name of the clone"),
    };
    let name = name.strip_suffix(".git").or(name.strip_suffix(".bundle")).unwrap_or(name);
    Word::from(name).then(if is_bare { ".git" } else { "" })
}

impl Step<'_> {
    pub fn init(&mut self, action: &GitAction) {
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
    fn make_repository(&mut self, directory: &Word, action: &GitAction) -> bool {
        let Ok(path) = self.view.path(directory) else { return false };
        let git = self.view.git;
        if let Some(git_dir) = git
            .option_or_variable("--git-dir", "GIT_DIR")
            .or(action.args.value("--separate-git-dir").cloned())
        {
            let paths = self.view.path(&git_dir).into_iter().chain([path.join(".git")]);
            paths.for_each(|path| self.record(Change::replaced(path)));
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

    pub fn clone_repository(&mut self, action: &GitAction) {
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
            self.record(Change::replaced(path));
        }
        if !self.make_repository(&directory, action) {
            return;
        }
        let configured = view.config().get("clone.defaultremotename").ok().flatten();
        let remote = args.value("--origin").or(configured).cloned().unwrap_or("origin".into());
        let is_path = url.known().and_then(Url::parse).is_some_and(|url| url.host().is_none())
            && !url.marked().contains(':');
        let located = if is_path { url.path_from(&view.git.directory()) } else { url.clone() };
        self.add_remote(&remote, &located, args.has("--mirror"));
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
            self.set_upstream(&branch, &remote, &prefixed(HEADS, &branch));
        }
        self.change_ref(prefixed(HEADS, &branch), RefChange::Set(RefTarget::SomeCommit));
        self.set_head(Ok(Head::Branch(branch)));
        for text in args.values("--config") {
            self.edit(Edit::Add(Setting::assignment(text)));
        }
    }

    pub fn worktree(&mut self, action: &GitAction, unfollowed: &Reason) {
        let view = self.view;
        let is_add = action.verb() == "add";
        let is_followed = is_add && action.args.open.is_none_or(|word| !word.may_split());
        let mut paths = action.args.operands.iter().map(|path| view.path(path));
        let place = paths.clone().next().filter(|_| is_followed);
        let (Some(Ok(path)), Some(main)) = (place, self.repository.clone()) else {
            if is_add {
                self.lose_refs(HEADS, unfollowed);
            }
            let changed = paths.by_ref().take(if is_add { 1 } else { 2 }).flatten();
            return changed.for_each(|path| self.record(Change::replaced(path)));
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.fails_if(view.repository_at(&path).map(|taken| taken.is_some()));
        let head = self.worktree_head(action, &name.as_str().into());
        // Git picks a name that is free, and so does this.
        let free = format!("worktrees/{name} (new {})", view.state.made().count());
        let made = Repository {
            work_tree: Some(path),
            git_dir: main.common_dir.join(free),
            ..main.clone()
        };
        self.record(Change::Made(made.clone()));
        // Git copies the settings of the worktree that it runs in.
        let file = Some(made.git_dir.join("config.worktree"));
        for setting in view.settings_in(&main.git_dir.join("config.worktree")) {
            self.record(Change::Config { file: file.clone(), edit: Edit::Add(setting) });
        }
        self.repository = Some(made);
        self.set_head(head);
    }

    /// What a new worktree checks out. Without a name, that is a branch named after its `directory`.
    fn worktree_head(&mut self, action: &GitAction, directory: &Word) -> Known<Head> {
        let (args, view, start) = (&action.args, self.view, action.operand(1));
        let new = args.value("-b").or(args.value("-B"));
        let name = new.or(start).unwrap_or(directory);
        match start {
            _ if new.is_some() => self.create_branch(action, name, start, args.has("-B")),
            _ if args.has("--detach") => return Ok(Head::Detached),
            _ if view.has_branch(name) == Ok(true) => {}
            Some(_) if matches!(view.expand_ref(name), Ok(Some(_))) || name.is("HEAD") => {
                return Ok(Head::Detached);
            }
            Some(_) if self.guess_branch(name)? => {}
            Some(_) => return Err(unknown(format!("it is not known what {name} is"))),
            None => {
                self.create_branch(action, name, None, false);
                if args.has("--guess-remote") || view.config().is_true("worktree.guessremote")? {
                    self.lose_upstream(
                        name,
                        &unknown("the new worktree's branch may track a remote branch"),
                    );
                }
            }
        }
        if !args.has("--force") {
            self.fails_if(view.is_checked_out(name));
        }
        Ok(Head::Branch(name.clone()))
    }

    /// `git submodule` fills the directories of submodules, and moves their `HEAD`s.
    pub fn submodule(&mut self, action: &GitAction) {
        let view = self.view;
        // The disk cannot say where a new repository's submodules are.
        let is_new = view
            .state
            .made()
            .any(|made| self.repository.iter().any(|it| it.git_dir == made.git_dir));
        let listed = view.submodules().ok().filter(|_| !is_new).unwrap_or(vec![".".into()]);
        let listed = listed.into_iter().map(|path| path.path_from(&view.top()));
        for path in listed.chain(new_directory(view.git, action)).flat_map(|path| view.path(&path))
        {
            self.record(Change::replaced(path));
        }
    }
}
