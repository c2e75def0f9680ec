//! zsh's modifiers: `${f:h}`, `${0:A:h}` and so on.

use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::fs::paths::plain;
use crate::word::Word;

impl Evaluator<'_> {
    /// `value` after `modifiers`, such as `A:h`. `None` if that is not worked out.
    pub(super) fn modified(
        &mut self,
        value: &Word,
        modifiers: &str,
        state: &mut State,
    ) -> Option<Word> {
        modifiers.split(':').try_fold(value.clone(), |value, modifier| {
            let text = value.known()?;
            let trimmed = text.trim_end_matches('/');
            let extension = text.rfind(['.', '/']).filter(|&at| text[at..].starts_with('.'));
            Some(match modifier {
                "h" => match trimmed.rsplit_once('/').map(|it| it.0.trim_end_matches('/')) {
                    _ if text.starts_with("//") => return None,
                    Some(head) if !head.is_empty() => head.into(),
                    _ if text.starts_with('/') => "/".into(),
                    _ => ".".into(),
                },
                "t" => trimmed.rsplit('/').next()?.into(),
                "r" => text[..extension.unwrap_or(text.len())].into(),
                "e" => extension.map_or("", |at| &text[at + 1..]).into(),
                "l" if text.is_ascii() => text.to_lowercase().into(),
                "u" if text.is_ascii() => text.to_uppercase().into(),
                "a" | "A" | "P" if !text.is_empty() => {
                    let call = self.here(state);
                    // zsh starts from the directory without links, whatever `$PWD` says.
                    let path = value.path_from(&self.files(&call).real(&call.cwd));
                    let path = if modifier == "P" { path } else { plain(&path) };
                    if modifier == "a" { path } else { self.files(&call).real(&path) }
                }
                _ => return None,
            })
        })
    }
}
