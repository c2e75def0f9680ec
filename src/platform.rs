//! All code that differs between operating systems.

use std::fs::Metadata;

#[cfg(unix)]
pub fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0
}

/// Git Bash runs any file that starts with a shebang.
#[cfg(not(unix))]
pub fn is_executable(_: &Metadata) -> bool {
    true
}
