//! Warnings that wait for their call to end, for a host that can tell the agent nothing before.
//!
//! Judging the call again afterwards would not do: by then it has changed the disk.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use super::pending::hash;
use crate::platform;
use crate::world::Context;

/// Keeps `warning` until [`take`] is called for the same session.
pub(super) fn keep(session: &str, warning: &str, context: &Context) -> io::Result<()> {
    let file = file(session, context).ok_or(io::ErrorKind::NotFound)?;
    platform::private_directories().create(file.with_file_name(""))?;
    platform::private_append().open(file)?.write_all(format!("{warning}\n").as_bytes())
}

/// The warnings that were kept for `session`, which are then forgotten.
pub(super) fn take(session: &str, context: &Context) -> Option<String> {
    let file = file(session, context)?;
    let bytes = context.world().read(&file, 0..usize::MAX).ok()?;
    // Of several hooks that read it at once, only one removes it.
    fs::remove_file(file).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_end().into())
}

fn file(session: &str, context: &Context) -> Option<PathBuf> {
    let directory = context.state_directory().filter(|_| context.world().is_real_disk())?;
    Some(directory.join("warnings").join(hash(session)))
}
