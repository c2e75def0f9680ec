//! Where the binary that a host runs is kept.
//!
//! A missing hook blocks every call on some hosts, and passes every call on the others. But `npx`
//! and `uvx` run cmdscan from a cache, a virtual environment gets deleted, and so does a download.
//! So unless the binary is in a directory that is meant for installed programs, the hook runs a copy.

use std::env::consts::EXE_SUFFIX;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cmdscan::{Context, Entry};

use crate::output::{say, warn};

const DATA_DIRECTORY: &str = if cfg!(windows) { "AppData/Local" } else { ".local/share" };

/// The binary for a host to run: this one if it is installed, and otherwise a copy of it.
pub struct Binary {
    pub path: PathBuf,
    /// This binary, if it may vanish.
    original: Option<PathBuf>,
}

impl Binary {
    pub fn find(context: &Context) -> io::Result<Binary> {
        let own = std::env::current_exe()?;
        Ok(match installed(&own, context) {
            Some(path) => Binary { path, original: None },
            None => Binary { path: of_copy(context).unwrap_or(own.clone()), original: Some(own) },
        })
    }

    /// Brings the copy up to date, if one is needed.
    pub fn keep(&self, dry_run: bool, context: &Context) -> Result<(), Box<dyn Error>> {
        let Some(own) = &self.original else { return Ok(()) };
        let (copy, name) = (&self.path, self.path.display());
        let is_current =
            is_same_build(own, copy) && context.world().entry(copy)? == Entry::Executable;
        if of_copy(context).is_none() {
            warn("HOME is not set, so the hook runs this binary: do not move it")?;
        } else if !is_current && dry_run {
            say(format!("Would copy this binary to {name}"))?;
        } else if !is_current {
            let advice =
                "Use `cmdscan install --program` to name a binary that will stay in place.";
            let failed = |error| format!("cannot copy this binary to {name}: {error}\n{advice}");
            make_copy(own, copy).map_err(failed)?;
            let purpose = "so that the hook keeps working if the original is removed";
            say(format!("Copied this binary to {name}, {purpose}"))?;
        }
        Ok(())
    }
}

/// Where the copy is, or would be. `None` when the user has no home.
pub fn of_copy(context: &Context) -> Option<PathBuf> {
    let data =
        context.directory_in("XDG_DATA_HOME").or_else(|| in_home(DATA_DIRECTORY, context))?;
    Some(data.join(format!("cmdscan/bin/cmdscan{EXE_SUFFIX}")).components().collect())
}

/// The path of `binary` through a directory for installed programs, if it really lies in one.
fn installed(binary: &Path, context: &Context) -> Option<PathBuf> {
    let real = fs::canonicalize(binary).ok()?;
    let cargo = context.directory_in("CARGO_HOME").or_else(|| in_home(".cargo", context));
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
fn make_copy(binary: &Path, copy: &Path) -> io::Result<()> {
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
    let home = context.directory_in("HOME").or_else(|| context.directory_in("USERPROFILE"))?;
    Some(home.join(path))
}
