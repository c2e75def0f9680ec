//! The outside world: everything that a scan may consult besides the text.

mod cache;
mod context;
mod dialect;
mod home;
mod inputs;
mod limits;
mod startup;
mod system;
mod wrapper;

use std::fmt::Debug;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use context::Context;
pub(crate) use context::{check_name, is_missing};
pub use dialect::{Dialect, DialectError};
pub(crate) use home::{below_home, with_home};
pub(crate) use inputs::Input;
pub use limits::Limits;
pub(crate) use startup::{Definition, Startup};
pub use system::System;
pub use wrapper::{Wrapper, WrapperError};

/// The environment and the disk, read-only.
///
/// [`System`] is the real one. Every method has a default that knows nothing, so a fake needs only
/// what it wants to show. [`io::ErrorKind::NotFound`] means that a path does not exist; any other
/// error makes the answers that need it unknown.
pub trait World: Debug + Send + Sync {
    /// The value of an environment variable.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// The names of all environment variables, if they can be listed.
    fn variable_names(&self) -> Option<Vec<String>> {
        None
    }

    /// Whether the paths that this world answers about are those of the real disk.
    ///
    /// Only then are git's objects and index read, by a library that opens the files itself. In any
    /// other world, the answers that need them are unknown.
    fn is_real_disk(&self) -> bool {
        false
    }

    /// What is at `path`, following symbolic links.
    fn entry(&self, _path: &Path) -> io::Result<Entry> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Those bytes of `range` that a regular file has. It must not block on anything else.
    fn read(&self, _path: &Path, _range: Range<usize>) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// What is in a directory, in any order.
    fn list(&self, _directory: &Path) -> io::Result<Vec<Child>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The absolute path of an existing file or directory, without symbolic links and in the disk's
    /// own case. It is asked only on systems whose disks ignore case.
    fn canonicalize(&self, _path: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// When the file at `path` was last written.
    fn modified(&self, _path: &Path) -> io::Result<SystemTime> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Where the symbolic link at `path` points, as written.
    fn read_link(&self, _path: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A regular file that may not be run.
    File,
    /// A regular file that may be run.
    Executable,
    /// A directory.
    Directory,
    /// A device, a FIFO or a socket.
    Special,
}

/// One name in a directory. A fake [`World`] can make it from the name alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Child {
    /// Without the directory.
    pub name: String,
    /// What the listing itself says, which spares a look at each file. `None` for a symbolic link.
    pub is_directory: Option<bool>,
}

impl From<String> for Child {
    fn from(name: String) -> Child {
        Child { name, is_directory: None }
    }
}

/// No environment and no disk: only the text is judged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nothing;

impl World for Nothing {}
