//! Where the binary that a host runs is kept.
//!
//! A missing hook blocks every call on some hosts, and passes every call on the others. But `npx`
//! and `uvx` run cmdscan from a cache, a virtual environment gets deleted, and so does a download.
//! So unless the binary is in a directory that is meant for installed programs, the hook runs a copy.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cmdscan::Context;

const DATA_DIRECTORY: &str = if cfg!(windows) { "AppData/Local" } else { ".local/share" };

/// Where the copy is, or would be. `None` when the user has no home.
pub fn of_copy(context: &Context) -> Option<PathBuf> {
    let data =
        directory_in("XDG_DATA_HOME", context).or_else(|| in_home(DATA_DIRECTORY, context))?;
    Some(data.join(format!("cmdscan/bin/cmdscan{EXE_SUFFIX}")).components().collect())
}

/// The path of `binary` through a directory for installed programs, if it really lies in one.
pub fn installed(binary: &Path, context: &Context) -> Option<PathBuf> {
    let real = fs::canonicalize(binary).ok()?;
    let cargo = directory_in("CARGO_HOME", context).or_else(|| in_home(".cargo", context));
    let users =
        [cargo.map(|it| it.join("bin")), in_home(".local/bin", context), in_home("bin", context)];
    let mut directories =
        users.into_iter().flatten().chain(["/usr/local/bin".into(), "/usr/bin".into()]);
    let holds_it =
        |directory: &PathBuf| fs::canonicalize(directory).ok().as_deref() == real.parent();
    Some(directories.find(holds_it)?.join(real.file_name()?).components().collect())
}

/// Whether both files are there, with the same bytes.
pub fn is_same_build(one: &Path, other: &Path) -> bool {
    let length = |file| fs::metadata(file).map(|metadata| metadata.len()).ok();
    length(one) == length(other)
        && fs::read(one).is_ok_and(|one| fs::read(other).is_ok_and(|other| one == other))
}

/// Replaces `copy` in one step, since a hook may start at any moment.
pub fn make_copy(binary: &Path, copy: &Path) -> io::Result<()> {
    let directory = copy.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(directory)?;
    let mut draft = tempfile::NamedTempFile::new_in(directory)?;
    io::copy(&mut fs::File::open(binary)?, draft.as_file_mut())?;
    draft.as_file().set_permissions(fs::metadata(binary)?.permissions())?;
    draft.as_file().sync_all()?;
    // This closes it first: a file that is open for writing cannot be run.
    Ok(draft.into_temp_path().persist(copy)?)
}

fn in_home(path: &str, context: &Context) -> Option<PathBuf> {
    let home = directory_in("HOME", context).or_else(|| directory_in("USERPROFILE", context))?;
    Some(home.join(path))
}

fn directory_in(variable: &str, context: &Context) -> Option<PathBuf> {
    context.world().variable(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}
