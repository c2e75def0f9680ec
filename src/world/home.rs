//! The `~` at the start of a path, as programs other than the shell read it.

use crate::word::Word;

/// What follows the `~` of `~` or `~/…`.
pub(crate) fn below_home(path: &str) -> Option<&str> {
    path.strip_prefix('~')
        .filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator))
}

/// `path` with `home` in place of a leading `~`, or with a hole if there is no home.
pub(crate) fn with_home(path: Word, home: impl FnOnce() -> Option<Word>) -> Word {
    match below_home(path.marked()) {
        Some(_) => home().unwrap_or_else(|| Word::unknown("$HOME")).then(path.slice(1..)),
        None => path,
    }
}
