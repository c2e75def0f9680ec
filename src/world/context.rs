//! Where a command starts, and how it sees the world.

use std::any::Any;
use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::cache::Cache;
use super::inputs::{Input, Inputs};
use super::{Child, Dialect, Entry, Limits, Nothing, Startup, System, World, Wrapper, with_home};
use crate::answer::{Cause, Known, Reason};
use crate::platform;
use crate::registry::{Additions, Program};
use crate::word::Word;

/// The directory, environment, disk and limits that a command is judged in.
///
/// It is cheap to clone and can be shared between threads. Each scan sees the disk afresh.
#[derive(Clone, Debug)]
pub struct Context {
    inner: Arc<Inner>,
    memory: Option<Arc<Memory>>,
}

/// What a context keeps as it is used.
#[derive(Debug, Default)]
struct Memory {
    /// Several scans may share it.
    cache: Arc<Cache>,
    inputs: Inputs,
}

#[derive(Clone, Debug)]
struct Inner {
    world: Arc<dyn World>,
    directory: Word,
    dialect: Option<Dialect>,
    startup: Option<Arc<Startup>>,
    limits: Limits,
    additions: Arc<Additions>,
    /// Texts that may have run before the scanned one, each with its directory.
    earlier: Vec<(String, Word)>,
}

impl Context {
    /// This process's directory and environment, and the real disk.
    pub fn current() -> io::Result<Context> {
        Ok(Context::new(System::new()).in_directory(std::env::current_dir()?))
    }

    /// No directory, environment or disk. Whatever needs them is unknown.
    pub fn text_only() -> Context {
        Context::new(Nothing)
    }

    /// The given world, in a directory that is not known.
    pub fn new(world: impl World + 'static) -> Context {
        let inner = Inner {
            world: Arc::new(world),
            directory: unknown_directory(),
            dialect: None,
            startup: None,
            limits: Limits::default(),
            additions: Arc::default(),
            earlier: Vec::new(),
        };
        Context { inner: Arc::new(inner), memory: None }
    }

    /// Starts commands in `directory`. A relative path is taken from the present one.
    #[must_use]
    pub fn in_directory(mut self, directory: impl AsRef<Path>) -> Context {
        let mut directory = Word::from(directory.as_ref()).path_from(&self.inner.directory);
        if let Some(path) = directory.known().map(Path::new) {
            let climbs = path.components().any(|part| part == Component::ParentDir);
            directory = if climbs { self.real_path(path) } else { path.components().collect() }
                .as_path()
                .into();
        }
        Arc::make_mut(&mut self.inner).directory = directory;
        self
    }

    /// Starts commands in a directory that is not known.
    #[must_use]
    pub fn in_unknown_directory(mut self) -> Context {
        Arc::make_mut(&mut self.inner).directory = unknown_directory();
        self
    }

    /// Keeps what the disk answers from one scan to the next, as each scan does within itself.
    ///
    /// That makes a batch of scans quicker. Keep such a context only while the disk stays the same.
    #[must_use]
    pub fn remembering(mut self) -> Context {
        self.memory.get_or_insert_default();
        self
    }

    /// Sets the shell that reads the text. Without it, that is bash if `$SHELL` says so, and
    /// otherwise either bash or zsh.
    #[must_use]
    pub fn with_dialect(mut self, dialect: Dialect) -> Context {
        Arc::make_mut(&mut self.inner).dialect = Some(dialect);
        self
    }

    /// Replaces the default limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Context {
        Arc::make_mut(&mut self.inner).limits = limits;
        self
    }

    /// Sets the programs beyond the built-in ones. An entry never replaces a built-in or an earlier one.
    #[must_use]
    pub fn with_programs(mut self, programs: impl IntoIterator<Item = Program>) -> Context {
        let additions = Additions::new(programs.into_iter().collect());
        Arc::make_mut(&mut self.inner).additions = Arc::new(additions);
        self
    }

    /// As [`Context::with_programs`], for programs that are described as wrappers.
    #[must_use]
    pub fn with_wrappers(self, wrappers: impl IntoIterator<Item = Wrapper>) -> Context {
        self.with_programs(wrappers.into_iter().map(Program::from))
    }

    /// Takes it that `text` may have run in `directory`, though the disk does not show it yet.
    pub(crate) fn after(mut self, text: &str, directory: &Path) -> Context {
        let directory = self.clone().in_directory(directory).start().clone();
        Arc::make_mut(&mut self.inner).earlier.push((text.into(), directory));
        self
    }

    /// Gives the shell that reads the text these aliases, functions and options.
    pub(crate) fn with_startup(mut self, startup: Arc<Startup>) -> Context {
        Arc::make_mut(&mut self.inner).startup = Some(startup);
        self
    }

    pub(crate) fn startup(&self) -> Option<&Startup> {
        self.inner.startup.as_deref()
    }

    pub(crate) fn earlier(&self) -> &[(String, Word)] {
        &self.inner.earlier
    }

    /// The directory in which commands start, if it is known.
    pub fn directory(&self) -> Option<&Path> {
        self.inner.directory.known().map(Path::new)
    }

    /// The shell that reads the text, if one was chosen.
    pub fn dialect(&self) -> Option<Dialect> {
        self.inner.dialect
    }

    /// Whether zsh may read the text: it is chosen, or else `$SHELL` does not rule it out.
    pub(crate) fn may_be_zsh(&self) -> bool {
        let users_is_bash =
            || self.world().variable("SHELL").is_some_and(|it| it.ends_with("bash"));
        self.dialect().map_or_else(|| !users_is_bash(), |dialect| dialect == Dialect::Zsh)
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.inner.limits
    }

    /// The environment and the disk.
    pub fn world(&self) -> &dyn World {
        &*self.inner.world
    }

    /// The context for one scan: it caches what the disk answers, and has no inputs yet.
    pub(crate) fn for_scan(&self) -> Context {
        let cache = self.memory.as_ref().map(|memory| memory.cache.clone()).unwrap_or_default();
        let memory = Memory { cache, inputs: Inputs::default() };
        Context { inner: self.inner.clone(), memory: Some(Arc::new(memory)) }
    }

    /// Notes that text from `input` may end up in a word, so that messages can hide it.
    pub(crate) fn note_input(&self, input: Input) {
        if let Some(memory) = &self.memory {
            memory.inputs.add(input);
        }
    }

    /// All that [`Context::note_input`] was given in this scan.
    pub(crate) fn inputs(&self) -> Vec<Input> {
        self.memory.as_ref().map(|memory| memory.inputs.all()).unwrap_or_default()
    }

    pub(crate) fn additions(&self) -> &Additions {
        &self.inner.additions
    }

    pub(crate) fn start(&self) -> &Word {
        &self.inner.directory
    }

    pub(crate) fn home(&self) -> Option<PathBuf> {
        ["HOME", "USERPROFILE"]
            .into_iter()
            .find_map(|name| self.world().variable(name))
            .map(|home| PathBuf::from(&*platform::spelling(&home)))
    }

    /// The path in the environment variable `name`, if it is absolute.
    #[doc(hidden)]
    pub fn directory_in(&self, name: &str) -> Option<PathBuf> {
        let path = self.world().variable(name)?;
        Some(PathBuf::from(&*platform::spelling(&path))).filter(|path| path.has_root())
    }

    /// cmdscan's own directory in the user's state directory. `None` if the user has no home.
    pub(crate) fn state_directory(&self) -> Option<PathBuf> {
        let named = self.directory_in("XDG_STATE_HOME");
        let state = named.or_else(|| Some(self.home()?.join(platform::STATE_DIRECTORY)))?;
        state.has_root().then(|| state.join("cmdscan"))
    }

    /// `path` with the user's home in place of a leading `~`.
    pub(crate) fn expand_home(&self, path: impl Into<Word>) -> Word {
        with_home(path.into(), || self.home().as_deref().map(Word::from))
    }

    /// What is at `path` now, before the command runs.
    pub(crate) fn entry(&self, path: &Path) -> Known<Option<Entry>> {
        self.cached(path, || present(self.world().entry(path), path))
    }

    /// What `work_out` gives, which must depend on nothing but the disk at `path`. The type tells
    /// the questions about one path apart.
    pub(crate) fn cached<T: Any + Clone + Send>(
        &self,
        path: &Path,
        work_out: impl FnOnce() -> T,
    ) -> T {
        match &self.memory {
            Some(memory) => memory.cache.cached(path, work_out),
            None => work_out(),
        }
    }

    /// Where the link at `path` points, if it is one.
    pub(crate) fn link(&self, path: &Path) -> Option<PathBuf> {
        self.cached(path, || self.world().read_link(path).ok())
    }

    /// The names in `directory` now, sorted.
    pub(crate) fn list(&self, directory: &Path) -> Known<Option<Vec<String>>> {
        Ok(self.children(directory)?.map(|children| {
            let mut names: Vec<_> = children.iter().map(|child| child.name.clone()).collect();
            names.sort_unstable();
            names
        }))
    }

    /// What is in `directory` now, in any order.
    pub(crate) fn children(&self, directory: &Path) -> Known<Option<Arc<Vec<Child>>>> {
        self.cached(directory, || present(self.world().list(directory).map(Arc::new), directory))
    }

    /// Whether `child`, which is at `path`, is a directory or a link to one.
    pub(crate) fn is_directory(&self, path: &Path, child: &Child) -> bool {
        child.is_directory.unwrap_or_else(|| self.entry(path) == Ok(Some(Entry::Directory)))
    }

    /// The whole file at `path` now, within the limit on files.
    pub(crate) fn read(&self, path: &Path) -> Known<Option<Vec<u8>>> {
        // Most files that are looked for are not there, and that answer is cached.
        if self.entry(path) == Ok(None) {
            return Ok(None);
        }
        let most = self.limits().file_bytes;
        match present(self.world().read(path, 0..most.saturating_add(1)), path)? {
            Some(bytes) if bytes.len() > most => Err(Limits::exceeded("file_bytes", most)),
            bytes => Ok(bytes),
        }
    }

    /// The absolute `path` without links, `.` or `..`, and in the disk's own case. The part that does
    /// not exist yet is kept.
    pub(crate) fn real_path(&self, path: &Path) -> PathBuf {
        #[derive(Clone)]
        struct Real(PathBuf);
        self.cached(path, || Real(self.resolve(path))).0
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        #[derive(Clone)]
        struct AsOnDisk(Option<PathBuf>);
        let real = self.follow_links(path, &mut |_, _| {});
        if !platform::FOLDS_CASE {
            return real;
        }
        // A root stays as it is: Git Bash's `/` is no drive.
        let mut above = real.ancestors().filter(|above| above.parent().is_some());
        let respelt = above.find_map(|above| {
            let found = self.cached(above, || AsOnDisk(self.world().canonicalize(above).ok())).0?;
            Some(found.iter().chain(real.strip_prefix(above).ok()?).collect())
        });
        platform::path_text(&respelt.unwrap_or(real)).as_ref().into()
    }

    /// The one resolver of links. It gives `visit` each place on the way, with the rest of the path.
    pub(crate) fn follow_links(&self, path: &Path, visit: &mut dyn FnMut(&Path, &Path)) -> PathBuf {
        const MAX_LINKS: usize = 40;
        const MAX_PATH_LENGTH: usize = 4096;
        let mut real = PathBuf::with_capacity(path.as_os_str().len());
        let (mut pending, mut links) = (Cow::Borrowed(path), 0);
        let mut parts = pending.components();
        while let Some(part) = parts.next() {
            match part {
                Component::ParentDir => drop(real.pop()),
                Component::CurDir => {}
                _ => real.push(part),
            }
            if path.as_os_str().len() > MAX_PATH_LENGTH {
                continue;
            }
            visit(&real, parts.as_path());
            // Writing through a dangling link creates its target, so those are followed too.
            if links < MAX_LINKS
                && matches!(part, Component::Normal(_))
                && let Some(target) = self.link(&real)
            {
                links += 1;
                real.pop();
                pending = Cow::Owned(target.join(parts.as_path()));
                parts = pending.components();
            }
        }
        real
    }
}

fn unknown_directory() -> Word {
    Word::unknown("the starting directory")
}

/// Whether `error` says that nothing is there, as opposed to not being able to tell.
pub(crate) fn is_missing(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename)
}

/// Refuses a name in which bytes that are not UTF-8 have been replaced: it names no file as it is.
pub(crate) fn check_name(name: &str) -> Known<()> {
    match name.contains(char::REPLACEMENT_CHARACTER) {
        true => Err(Cause::File.because(format!("the name {name} is not UTF-8"))),
        false => Ok(()),
    }
}

fn present<T>(result: io::Result<T>, path: &Path) -> Known<Option<T>> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(error) if is_missing(&error) => check_name(&path.to_string_lossy()).map(|()| None),
        Err(error) => Err(unreadable(path, &error)),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Reason {
    Cause::File.because(format!("{} cannot be read: {error}", path.display()))
}
