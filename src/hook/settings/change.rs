//! A change to one file, which can be shown before it is made.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::SettingsError;
use crate::world::{Context, System, World, is_missing};

/// A file's text before and after an edit. `None` means that there is no file.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// Makes `file` with `text` in it, unless it exists.
    pub fn creating(file: &Path, text: &str) -> Result<Change, SettingsError> {
        let mut change = Change::of(file, |_| Ok(Some(text.into())))?;
        change.after = change.before.clone().or(change.after);
        Ok(change)
    }

    /// `edit` gets an empty text for a missing file, which stays missing if it returns one.
    pub(super) fn of(
        file: &Path,
        edit: impl FnOnce(&str) -> Result<Option<String>, SettingsError>,
    ) -> Result<Change, SettingsError> {
        let before = read_text(file).map_err(|error| SettingsError::new(error).in_file(file))?;
        let after = edit(before.as_deref().unwrap_or("")).map_err(|error| error.in_file(file))?;
        let after = after.filter(|text| before.is_some() || !text.is_empty());
        Ok(Change { file: file.into(), before, after, directories: 0 })
    }

    /// Whether the file is as it should be already.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// Replaces the file in one step. It keeps its mode, and a symbolic link stays one.
    pub fn apply(&self) -> Result<(), SettingsError> {
        let result = match &self.after {
            _ if self.is_empty() => Ok(()),
            Some(text) => replace(&self.file, text),
            None => fs::remove_file(&self.file).map(|()| {
                // It fails at the first that holds anything, or is a link.
                _ = self
                    .file
                    .ancestors()
                    .skip(1)
                    .take(self.directories)
                    .try_for_each(fs::remove_dir);
            }),
        };
        result.map_err(|error| SettingsError::new(error).in_file(&self.file))
    }
}

/// The text of the regular file at `path`, if there is anything there.
pub(crate) fn read_text(path: &Path) -> io::Result<Option<String>> {
    match System::new().read(path, 0..usize::MAX) {
        Ok(bytes) => {
            String::from_utf8(bytes).map(Some).map_err(|_| io::Error::other("it is not UTF-8"))
        }
        Err(error) if is_missing(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

fn replace(file: &Path, text: &str) -> io::Result<()> {
    let file = Context::new(System::new()).real_path(&std::path::absolute(file)?);
    let directory = file.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(directory)?;
    // Opened as any new file is, so that the user's umask gives its mode.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut draft = tempfile::Builder::new().make_in(directory, create)?;
    if let Ok(old) = fs::metadata(&file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&file)?;
    Ok(())
}
