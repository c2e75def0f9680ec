//! Paths that a command names in arguments that no entry explains.
//!
//! Nothing says what `pandoc .env` does with that file, so it is no proof that the file is left
//! alone. A question about the file is then unknown, and one about any other file is still `no`.

use std::cell::LazyCell;

use super::Filter;
use crate::answer::{Cause, Truth};
use crate::fs::Paths;
use crate::fs::effect::{Access, Effect};
use crate::scan::Command;
use crate::word::Word;

/// What programs put around a path in one argument: `--file=a,.env`, `@.env`, `.env:/app/.env`.
const SEPARATORS: &str = "=,:;@|<>()\"' \t\n";

/// Unknown if an unexplained argument of `command` names one of the `paths`, and otherwise no.
pub(crate) fn test<'a>(
    command: &Command,
    filter: Filter,
    paths: impl FnOnce() -> Paths<'a>,
) -> Truth {
    let (paths, files) = (LazyCell::new(paths), LazyCell::new(|| command.call.files()));
    let names_path = |name: &Word| {
        let path = command.call.path(&command.call.expand_home(name));
        let effect = Effect::new(Access::Write, path.clone());
        let Ok(targets) = files.targets(&[effect], &command.call) else { return false };
        // A plain word such as `build` is taken for a path only if there may be one.
        targets
            .iter()
            .any(|target| filter.test(&paths, target, command.call.context()) == Truth::Yes)
            && (name.marked().contains(['.', '/']) || files.exists(&path) != Truth::No)
    };
    let words = command.unexplained_words();
    let Some(word) = words.into_iter().find(|word| names_in(word).iter().any(names_path)) else {
        return Truth::No;
    };
    let program = command.program().unwrap_or("the program");
    Truth::Unknown(
        Cause::Unlisted.because(format!("cmdscan does not know what {program} does with `{word}`")),
    )
}

/// The parts of `word` that may be paths.
fn names_in(word: &Word) -> Vec<Word> {
    let text = word.marked();
    if text.contains("://") && !text.contains("file://") && !text.contains("fileb://") {
        return Vec::new();
    }
    let word = word.replace("://", &":".into());
    let mut names = word.split_where(|c| SEPARATORS.contains(c));
    names.push(word.clone());
    // A short option with its value attached, as in `-f.env`.
    let is_short = word.prefix().starts_with('-') && !word.prefix().starts_with("--");
    if is_short && word.prefix().is_char_boundary(2) {
        names.push(word.slice(2..).split_where(|c| SEPARATORS.contains(c)).swap_remove(0));
    }
    names.retain(|name| !name.is("") && !name.prefix().starts_with('-'));
    names.dedup();
    names
}
