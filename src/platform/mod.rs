//! All code that differs between operating systems.

mod paths;

pub use paths::*;

use std::fs::{DirBuilder, Metadata, OpenOptions};
use std::path::{Path, PathBuf};

/// Whether hosts run commands and hooks in PowerShell unless they say otherwise.
pub const SHELL_IS_POWERSHELL: bool = cfg!(windows);

#[cfg(unix)]
pub fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0
}

/// Git Bash runs any file that starts with a shebang.
#[cfg(not(unix))]
pub fn is_executable(_: &Metadata) -> bool {
    true
}

/// Opens a file for appending, and creates it for its owner alone.
pub fn private_append() -> OpenOptions {
    let mut options = OpenOptions::new();
    // Windows locks only a file that is open for reading or writing.
    options.create(true).append(true).read(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Creates directories for their owner alone. On Windows, a profile's folders are so already.
pub fn private_directories() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// Where programs keep their logs, from the user's home.
pub const STATE_DIRECTORY: &str = if cfg!(windows) { "AppData/Local" } else { ".local/state" };

/// A product's directory of machine-wide settings, given its place on each system.
pub fn system_directory(linux: &str, macos: &str, windows: &str) -> PathBuf {
    if cfg!(windows) {
        Path::new(r"C:\").join(windows)
    } else if cfg!(target_os = "macos") {
        Path::new("/Library/Application Support").join(macos)
    } else {
        Path::new("/etc").join(linux)
    }
}

/// The text whose UTF-16 units, low byte first, are `bytes`, as Windows writes it.
pub fn from_utf16(bytes: &[u8]) -> String {
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    String::from_utf16_lossy(&units)
}
