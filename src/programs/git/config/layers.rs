//! Stacks the system, global, local and worktree files, and follows their includes.
//!
//! `gix-config` can follow includes too, but only on the real disk. Here a file may have been edited
//! earlier in the text, and the branch that an `includeIf` asks about may not be known.

use std::path::{Path, PathBuf};

use gix_glob::wildmatch;
use gix_glob::wildmatch::Mode;

use super::super::view::{Head, View};
use super::super::words::unknown;
use super::{Config, Setting, Variables, boolean, of_call};
use crate::answer::{Known, Truth};
use crate::word::Word;

/// Where Linux, a build from source or Intel Homebrew, and Apple-silicon Homebrew keep the system's file.
const SYSTEM_FILES: &[&str] = match cfg!(windows) {
    true => &["C:/Program Files/Git/etc/gitconfig"],
    false => &["/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig"],
};
/// Git gives up at this depth too.
const MAX_INCLUDE_DEPTH: usize = 10;
const MAX_INCLUDES: usize = 200;

/// The settings in force, and the files that they come from.
pub fn load(view: &View) -> (Config, Vec<PathBuf>) {
    let first = Loader::run(view, None);
    if !first.asked_for_urls {
        return (first.config, first.files);
    }
    let second = Loader::run(view, Some(&first.config));
    (second.config, second.files)
}

/// The settings of one repository's own files, and of those that they include.
pub fn load_own(view: &View, common_dir: &Path, git_dir: &Path) -> Config {
    let mut loader = Loader::new(view, None);
    loader.own_files(common_dir, git_dir);
    if loader.asked_for_urls {
        loader.config.0.push(Setting::anything(unknown("its settings depend on its remotes")));
    }
    loader.config.0.extend(view.state.stray_settings());
    loader.config
}

/// The file that `git config --global` writes.
pub fn global_file(view: &View) -> Option<Word> {
    let exists = |file: &&Word| {
        file.known().is_some_and(|path| matches!(view.entry(Path::new(path)), Ok(Some(_))))
    };
    let files = global_files(view);
    files.iter().rfind(exists).or(files.last()).cloned()
}

fn global_files(view: &View) -> Vec<Word> {
    let variable = |name| view.git.call.env.get(name);
    if let Some(file) = variable("GIT_CONFIG_GLOBAL") {
        return vec![file];
    }
    let in_home = variable("HOME").map(|home| home.then("/.gitconfig"));
    user_file(view, "config").into_iter().chain(in_home).collect()
}

/// The file `name` in the user's `~/.config/git`.
pub fn user_file(view: &View, name: &str) -> Option<Word> {
    let variable = |name| view.git.call.env.get(name);
    let base = variable("XDG_CONFIG_HOME").filter(|base| !base.is(""));
    Some(base.or_else(|| Some(variable("HOME")?.then("/.config")))?.then("/git/").then(name))
}

fn system_files(view: &View) -> Vec<Word> {
    let variable = |name| view.git.call.env.get(name);
    match variable("GIT_CONFIG_NOSYSTEM").and_then(|value| boolean(value.known()?)) {
        Some(true) => Vec::new(),
        _ => {
            let usual = || SYSTEM_FILES.iter().map(|&file| Word::from(file)).collect();
            variable("GIT_CONFIG_SYSTEM").map_or_else(usual, |it| vec![it])
        }
    }
}

struct Loader<'a> {
    view: &'a View<'a>,
    config: Config,
    files: Vec<PathBuf>,
    /// The result of a first pass, which `hasconfig:remote.*.url:` looks at.
    first_pass: Option<&'a Config>,
    asked_for_urls: bool,
    includes: usize,
}

impl<'a> Loader<'a> {
    fn new(view: &'a View<'a>, first_pass: Option<&'a Config>) -> Loader<'a> {
        Loader {
            view,
            config: Config::default(),
            files: Vec::new(),
            first_pass,
            asked_for_urls: false,
            includes: 0,
        }
    }

    fn own_files(&mut self, common_dir: &Path, git_dir: &Path) {
        self.file(Ok(common_dir.join("config")), 0);
        if self.config.is_true("extensions.worktreeconfig") != Ok(false) {
            self.file(Ok(git_dir.join("config.worktree")), 0);
        }
    }

    fn run(view: &'a View<'a>, first_pass: Option<&'a Config>) -> Loader<'a> {
        let mut loader = Loader::new(view, first_pass);
        for file in system_files(view).iter().chain(&global_files(view)) {
            // Not through links: git takes a relative include from where the link is.
            loader.file(file.path_from(&view.git.directory()).require().map(PathBuf::from), 0);
        }
        match view.repository() {
            Ok(Some(repository)) => loader.own_files(&repository.common_dir, &repository.git_dir),
            Ok(None) => {}
            Err(reason) => loader.config.0.push(Setting::anything(reason)),
        }
        loader.config.0.extend(view.state.stray_settings());
        loader.settings(of_call(view.git, Variables::All), None, 0);
        loader.config.0.extend(view.git.globals.open.map(|word| Setting::anything(word.reason())));
        loader
    }

    fn file(&mut self, path: Known<PathBuf>, depth: usize) {
        match path {
            Ok(path) => {
                self.settings(self.view.settings_in(&path), path.parent(), depth);
                self.files.push(path);
            }
            Err(reason) => self.config.0.push(Setting::anything(reason)),
        }
    }

    fn settings(&mut self, settings: Vec<Setting>, directory: Option<&Path>, depth: usize) {
        for setting in settings {
            let applies = match setting.key.known() {
                Some("include.path") => Truth::Yes,
                Some(key) => key
                    .strip_prefix("includeif.")
                    .and_then(|key| key.strip_suffix(".path"))
                    .map_or(Truth::No, |condition| self.holds(condition, directory).into()),
                None if setting.key.prefix().starts_with("include") => {
                    Truth::Unknown(setting.key.reason())
                }
                None => Truth::No,
            };
            if applies == Truth::No {
                self.config.0.push(setting);
                continue;
            }
            self.includes += 1;
            let path = if depth < MAX_INCLUDE_DEPTH && self.includes <= MAX_INCLUDES {
                setting.value.and_then(|path| self.expand(path.require()?, directory))
            } else {
                Err(unknown("git's configuration includes too many files"))
            };
            let start = self.config.0.len();
            self.file(path, depth + 1);
            if let Truth::Unknown(reason) = applies {
                self.config.0[start..]
                    .iter_mut()
                    .for_each(|included| included.value = Err(reason.clone()));
            }
        }
    }

    fn expand(&self, path: &str, directory: Option<&Path>) -> Known<PathBuf> {
        let path = self.view.git.call.expand_home(path);
        match path.require()? {
            path if path.starts_with(['~', '%']) => {
                Err(unknown(format!("it is not known where {path} is")))
            }
            path => Ok(directory.unwrap_or(Path::new("/")).join(path)),
        }
    }

    /// Whether the condition of an `includeIf` holds.
    fn holds(&mut self, condition: &str, directory: Option<&Path>) -> Known<bool> {
        let matches = |pattern: &str, text: &str| {
            let mut mode = Mode::NO_MATCH_SLASH_LITERAL;
            mode.set(Mode::IGNORE_CASE, condition.starts_with("gitdir/i:"));
            let below = if pattern.ends_with('/') { "**" } else { "" };
            wildmatch([pattern, below].concat().as_str().into(), text.into(), mode)
        };
        match condition.split_once(':') {
            Some(("gitdir" | "gitdir/i", pattern)) => {
                let Some(repository) = self.view.repository()? else { return Ok(false) };
                let real = |base: PathBuf, rest| {
                    format!("{}/{rest}", self.view.context().real_path(&base).display())
                };
                let pattern = match pattern.split_once('/') {
                    Some((".", rest)) => real(self.expand("", directory)?, rest),
                    Some(("~", rest)) => real(self.expand("~/", None)?, rest),
                    _ if Word::from(pattern).is_absolute() => pattern.to_owned(),
                    _ => format!("**/{pattern}"),
                };
                // Git also tries the path as `$PWD` spells it.
                let spelt = self.view.git.directory().then("/.git");
                let spelt = spelt.known().filter(|path| {
                    self.view.context().real_path(Path::new(path)) == repository.git_dir
                });
                let real = crate::platform::path_text(&repository.git_dir);
                let mut paths = [&*real].into_iter().chain(spelt);
                Ok(paths.any(|path| matches(&pattern, path)))
            }
            Some(("onbranch", pattern)) => match self.view.head()? {
                Head::Branch(name) => Ok(matches(pattern, name.require()?)),
                Head::Detached => Ok(false),
            },
            Some(("hasconfig", rest)) if let Some(pattern) = rest.strip_prefix("remote.*.url:") => {
                self.asked_for_urls = true;
                let urls = self.first_pass.iter().flat_map(|it| it.matching("remote.*.url"));
                let urls: Known<Vec<_>> = urls.map(|found| found?.1.require()).collect();
                Ok(urls?.iter().any(|url| matches(pattern, url)))
            }
            _ => Ok(false),
        }
    }
}
