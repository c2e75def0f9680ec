//! The text that a call finds in a file, for facts that are worked out after the scan.

use std::path::Path;

use bstr::ByteSlice;

use super::effect::{Access, Effect, Makes};
use crate::answer::Truth;
use crate::call::{Call, History, Mode, Outcome};
use crate::word::Word;

/// The effects of each are worked out again for every file.
const MAX_EARLIER: usize = 100;

/// The text of the absolute path `file`, or without one of standard input, if that is known.
pub(super) fn contents(call: &Call, file: Option<&Word>) -> Option<Word> {
    let redirected = call.redirections.iter().rfind(|redirection| redirection.mode == Mode::Read);
    let Some(file) = file.or(redirected.map(|redirection| &redirection.path)) else {
        return call.input.clone();
    };
    let context = call.context();
    let real = context.real_path(Path::new(file.known().filter(|_| !call.elsewhere)?));
    let mut history = call.history.calls(context.limits()).ok()?;
    history.retain(|earlier| !earlier.call.elsewhere);
    for (count, earlier) in history.iter().rev().enumerate() {
        if let Some(written) = earlier.call.redirections.last()
            && written.path == *file
            && written.mode == Mode::Replace
        {
            return written.written.clone().filter(|_| earlier.outcome >= Outcome::Ran);
        }
        if count == MAX_EARLIER || may_change(earlier.call, &real) {
            return None;
        }
    }
    Some(context.read(&real).ok()??.to_str_lossy().into_owned().into())
}

/// Whether `call` may change what is at the real path `file`.
fn may_change(call: &Call, file: &Path) -> bool {
    let reaches = |effect: &Effect| match effect.path.known() {
        Some(path) => file.starts_with(call.context().real_path(Path::new(path))),
        None => file
            .ancestors()
            .take(if effect.recursive { usize::MAX } else { 1 })
            .any(|path| effect.path.equals(&path.to_string_lossy()) != Truth::No),
    };
    // Without its own history, since the effects of a patch come back here.
    let effects = super::effects(&Call { history: History::default(), ..call.clone() });
    let mut changes = effects.iter().filter(|effect| {
        effect.access != Access::Read && matches!(effect.makes, Makes::Contents | Makes::Link)
    });
    changes.any(reaches) || super::git::may_rewrite(call, file)
}
