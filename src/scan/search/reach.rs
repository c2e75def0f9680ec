//! Which files a search comes to, going by its filters and its defaults.

use std::path::Path;

use gix_glob::wildmatch;

use super::Search;
use crate::names::expand_braces;
use crate::registry;
use crate::word::Word;

impl Search {
    /// What the last glob that matches `path` says: `true` selects it, and `false` leaves it out.
    ///
    /// `path` is relative to the search's directory. A glob that is not known may select anything.
    fn verdict_of_globs(&self, path: &Path, is_directory: bool) -> Option<bool> {
        self.globs.iter().rev().find_map(|glob| {
            let Some(glob) = glob.known() else {
                return (!glob.prefix().starts_with('!')).then_some(true);
            };
            let (selects, glob) = glob.strip_prefix('!').map_or((true, glob), |rest| (false, rest));
            let fits = is_directory || !glob.ends_with('/');
            (fits && self.matches(glob.trim_end_matches('/'), path, selects)).then_some(selects)
        })
    }

    /// Whether `glob` matches `path`. One with a slash starts where the program runs, which may be
    /// above the search's directory, so a glob that `selects` is tried from each directory above.
    fn matches(&self, glob: &str, path: &Path, selects: bool) -> bool {
        let (mut mode, full) = (
            wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
            Path::new(self.directory.marked()).join(path),
        );
        mode.set(wildmatch::Mode::IGNORE_CASE, selects);
        expand_braces(glob.trim_start_matches("./")).iter().any(|glob| {
            let (glob, path) = match glob.trim_start_matches('/') {
                anchored if selects && glob.contains('/') => (format!("**/{anchored}"), &*full),
                anchored if glob.contains('/') => (anchored.into(), path),
                name => (format!("**/{name}"), path),
            };
            wildmatch(glob.as_str().into(), path.as_os_str().as_encoded_bytes().into(), mode)
        })
    }

    /// Whether the filters let it into the directory, or to the file, at the relative `path`.
    pub fn admits(&self, path: &Path, is_directory: bool) -> bool {
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        let has_selection = self.globs.iter().any(selects_files);
        self.verdict_of_globs(path, is_directory).unwrap_or_else(|| match self.has_type(path) {
            _ if is_directory => !(self.skips_hidden && is_hidden),
            _ if has_selection => false,
            // A type, like a glob, brings in a hidden file.
            Some(has_type) => has_type,
            None => !(self.skips_hidden && is_hidden),
        })
    }

    /// Whether a glob selects the file or directory at the relative `path`.
    pub(super) fn selects(&self, path: &Path, is_directory: bool) -> bool {
        self.verdict_of_globs(path, is_directory) == Some(true)
    }

    /// Whether the file at `path` may have one of the types, if the search names any.
    fn has_type(&self, path: &Path) -> Option<bool> {
        let is_of =
            |kind: &Word| match registry::find("rg").and_then(|rg| rg.type_named(kind.known()?)) {
                Some((_, globs)) => globs.split(' ').any(|glob| self.matches(glob, path, true)),
                None => true,
            };
        (!self.types.is_empty()).then(|| self.types.iter().any(is_of))
    }
}

fn selects_files(glob: &Word) -> bool {
    !glob.prefix().starts_with('!') && !glob.suffix().ends_with('/')
}
