//! A disk that is asked each question once. Recorded calls name the same paths again and again.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::world::{Context, Entry, World, is_missing};

/// `context` with a world that remembers what is at each path, in bounded memory.
pub fn remembering(context: &Context) -> Context {
    let world = Remembering {
        context: context.clone(),
        entries: Memory::new(),
        real_paths: Memory::new(),
        links: Memory::new(),
    };
    let fresh = Context::new(world).with_limits(*context.limits());
    let fresh = fresh.with_wrappers(context.wrappers().iter().cloned());
    context.directory().into_iter().fold(fresh, Context::in_directory)
}

#[derive(Debug)]
struct Remembering {
    context: Context,
    entries: Memory<Entry>,
    real_paths: Memory<PathBuf>,
    links: Memory<PathBuf>,
}

#[derive(Debug)]
struct Memory<T>(Mutex<HashMap<OsString, Result<T, ErrorKind>>>);

impl<T: Clone> Memory<T> {
    const MOST_PATHS: usize = 4096;
    const LONGEST_PATH: usize = 512;

    fn new() -> Memory<T> {
        Memory(Mutex::default())
    }

    fn recall(&self, path: &Path, ask: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let path = path.as_os_str();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known.get(path) {
            return answer.clone().map_err(io::Error::from);
        }
        let answer = ask();
        if path.len() <= Self::LONGEST_PATH {
            if known.len() == Self::MOST_PATHS {
                known.clear();
            }
            known.insert(path.into(), answer.as_ref().cloned().map_err(io::Error::kind));
        }
        answer
    }
}

impl Remembering {
    /// Fails at once for a path with nothing at it, as most recorded ones are.
    fn if_present<T>(&self, path: &Path, ask: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        match self.entry(path) {
            Err(error) if is_missing(&error) => Err(error),
            _ => ask(),
        }
    }
}

impl World for Remembering {
    fn variable(&self, name: &str) -> Option<String> {
        self.context.world().variable(name)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.entries.recall(path, || self.context.world().entry(path))
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        self.if_present(path, || self.context.world().read(path, most))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<String>> {
        self.if_present(directory, || self.context.world().list(directory))
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let ask = || self.context.world().canonicalize(path);
        self.if_present(path, || self.real_paths.recall(path, ask))
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.links.recall(path, || self.context.world().read_link(path))
    }
}
