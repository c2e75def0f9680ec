//! A disk that is asked each question once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Entry, World, is_missing};

/// A world that remembers what another has at each path, in bounded memory.
#[derive(Debug)]
pub(super) struct Remembering {
    world: Arc<dyn World>,
    entries: Memory<Entry>,
    listings: Memory<Arc<[String]>>,
    real_paths: Memory<PathBuf>,
    links: Memory<PathBuf>,
}

#[derive(Debug)]
struct Memory<T> {
    known: Mutex<HashMap<OsString, Result<T, ErrorKind>>>,
    most_paths: usize,
}

impl<T: Clone> Memory<T> {
    const LONGEST_PATH: usize = 512;

    fn new(most_paths: usize) -> Memory<T> {
        Memory { known: Mutex::default(), most_paths }
    }

    fn recall(&self, path: &Path, ask: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let path = path.as_os_str();
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known.get(path) {
            return answer.clone().map_err(io::Error::from);
        }
        let answer = ask();
        if path.len() <= Self::LONGEST_PATH {
            if known.len() == self.most_paths {
                known.clear();
            }
            known.insert(path.into(), answer.as_ref().cloned().map_err(io::Error::kind));
        }
        answer
    }
}

impl Remembering {
    pub fn new(world: Arc<dyn World>) -> Remembering {
        Remembering {
            world,
            entries: Memory::new(4096),
            listings: Memory::new(64),
            real_paths: Memory::new(4096),
            links: Memory::new(4096),
        }
    }

    /// Fails at once for a path with nothing at it.
    fn if_present<T>(&self, path: &Path, ask: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        match self.entry(path) {
            Err(error) if is_missing(&error) => Err(error),
            _ => ask(),
        }
    }
}

impl World for Remembering {
    fn variable(&self, name: &str) -> Option<String> {
        self.world.variable(name)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.entries.recall(path, || self.world.entry(path))
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        self.if_present(path, || self.world.read(path, most))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<String>> {
        let ask = || self.world.list(directory).map(Arc::from);
        self.if_present(directory, || self.listings.recall(directory, ask))
            .map(|names| names.to_vec())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let ask = || self.world.canonicalize(path);
        self.if_present(path, || self.real_paths.recall(path, ask))
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.links.recall(path, || self.world.read_link(path))
    }
}
