//! A change to one file, which can be shown before it is made.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cmdscan::{System, World};

/// A file's text before and after an edit. `None` means that there is no file.
pub struct Change {
    /// The file, as it was named.
    pub file: PathBuf,
    /// What it holds now.
    pub before: Option<String>,
    /// What it is to hold.
    pub after: Option<String>,
    /// How many directories above a file that is removed go with it, if they are empty.
    pub(super) directories: usize,
}

impl Change {
    /// Makes a new `file`. It is an error if anything is there.
    pub fn creating(file: &Path, text: &str) -> Result<Change, String> {
        match file.symlink_metadata() {
            Ok(_) => Err(format!("{} already exists, so nothing was written", file.display())),
            Err(_) => Change::of(file, |_| Ok(Some(text.into()))),
        }
    }

    /// `edit` gets an empty text for a missing file, which stays missing if it returns one.
    pub fn of(
        file: &Path,
        edit: impl FnOnce(&str) -> Result<Option<String>, String>,
    ) -> Result<Change, String> {
        let before = read_text(file).map_err(|error| left_alone(file, error))?;
        let after =
            edit(before.as_deref().unwrap_or("")).map_err(|error| left_alone(file, error))?;
        let after = after.filter(|text| before.is_some() || !text.is_empty());
        Ok(Change { file: file.into(), before, after, directories: 0 })
    }

    /// Whether the file is as it should be already.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// Replaces the file in one step. It keeps its mode, and a symbolic link stays one.
    pub fn apply(&self) -> Result<(), String> {
        let parents = self.file.ancestors().skip(1);
        let result = match &self.after {
            Some(text) => replace(&self.file, text),
            // Removing the parents stops at the first that holds anything, or is a link.
            None => fs::remove_file(&self.file)
                .map(|()| _ = parents.take(self.directories).try_for_each(fs::remove_dir)),
        };
        result.map_err(|error| left_alone(&self.file, error))
    }
}

fn left_alone(file: &Path, cause: impl Display) -> String {
    format!("{} was left alone: {cause}", file.display())
}

/// The text of the regular file at `path`, if there is anything there.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    match System::new().read(path, 0..usize::MAX) {
        Ok(bytes) => {
            String::from_utf8(bytes).map(Some).map_err(|_| io::Error::other("it is not UTF-8"))
        }
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

fn replace(file: &Path, text: &str) -> io::Result<()> {
    // A link is followed even if it dangles. Reading it has already failed if it is a loop.
    if let Ok(target) = fs::read_link(file) {
        return replace(&file.with_file_name("").join(target), text);
    }
    let directory = file.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(directory)?;
    // Opened as any new file is, so that the user's umask gives its mode.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut draft = tempfile::Builder::new().make_in(directory, create)?;
    let old = fs::metadata(file);
    if let Ok(old) = &old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    if old.is_ok() { draft.persist(file) } else { draft.persist_noclobber(file) }?;
    Ok(())
}
