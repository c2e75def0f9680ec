//! The real environment and disk.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bstr::ByteVec;

use super::{Child, Entry, World};
use crate::platform;

/// The real disk, with this process's environment or a given one.
#[derive(Clone, Default)]
pub struct System {
    variables: Option<BTreeMap<String, String>>,
}

impl System {
    /// The real disk and this process's environment.
    pub fn new() -> System {
        System::default()
    }

    /// The real disk and only these environment variables.
    pub fn with_variables<K: Into<String>, V: Into<String>>(
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> System {
        System {
            variables: Some(
                variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            ),
        }
    }

    fn own_variable(&self, name: &str) -> Option<String> {
        match &self.variables {
            Some(variables) if cfg!(windows) => variables
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(name))
                .map(|it| it.1.clone()),
            Some(variables) => variables.get(name).cloned(),
            None => std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()),
        }
    }

    /// `path` as the system takes it. Git Bash keeps its `/tmp` in the user's temporary directory.
    fn native<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        if !cfg!(windows) {
            return path.into();
        }
        let path = PathBuf::from(&*platform::path_text(path));
        let below = path.strip_prefix("/tmp").ok();
        let temporary =
            below.and_then(|below| Some(Path::new(&self.own_variable("TEMP")?).join(below)));
        temporary.unwrap_or(path).into()
    }
}

/// Leaves out the variables, which hold secrets.
impl std::fmt::Debug for System {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("System").finish_non_exhaustive()
    }
}

impl World for System {
    fn variable(&self, name: &str) -> Option<String> {
        if cfg!(windows) && name == "HOME" {
            // Git Bash and git make up a home when Windows gives them none.
            let home = self.own_variable(name).or_else(|| self.own_variable("USERPROFILE"))?;
            return Some(platform::spelling(&home).into());
        }
        self.own_variable(name)
    }

    fn variable_names(&self) -> Option<Vec<String>> {
        Some(match &self.variables {
            Some(variables) => variables.keys().cloned().collect(),
            None => std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect(),
        })
    }

    fn is_real_disk(&self) -> bool {
        true
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let metadata = fs::metadata(self.native(path))?;
        Ok(if metadata.is_dir() {
            Entry::Directory
        } else if !metadata.is_file() {
            Entry::Special
        } else if platform::is_executable(&metadata) {
            Entry::Executable
        } else {
            Entry::File
        })
    }

    fn read(&self, path: &Path, range: Range<usize>) -> io::Result<Vec<u8>> {
        let path = &self.native(path);
        // Opening a FIFO blocks and opening a device can act, so look first.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Files under /proc claim to be empty, and some of them block.
        let length = metadata.len().min(range.end as u64).saturating_sub(range.start as u64);
        let (mut file, mut bytes) = (File::open(path)?, Vec::with_capacity(length as usize));
        if range.start > 0 {
            file.seek(SeekFrom::Start(range.start as u64))?;
        }
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Child>> {
        let child = |entry: fs::DirEntry| Child {
            name: entry.file_name().into_encoded_bytes().into_string_lossy(),
            is_directory: entry
                .file_type()
                .ok()
                .filter(|it| !it.is_symlink())
                .map(|it| it.is_dir()),
        };
        fs::read_dir(self.native(directory))?.map(|entry| entry.map(child)).collect()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(self.native(path)).map(spelt)
    }

    fn modified(&self, path: &Path) -> io::Result<SystemTime> {
        fs::metadata(self.native(path))?.modified()
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(self.native(path)).map(spelt)
    }
}

fn spelt(path: PathBuf) -> PathBuf {
    if cfg!(windows) { platform::path_text(&path).as_ref().into() } else { path }
}
