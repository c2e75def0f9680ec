//! What can be wrong with a pattern or a filter.

use std::fmt;

use smol_str::SmolStr;

use crate::text::printable;

/// A pattern or a filter that cannot be used. It displays with its suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    problem: String,
    suggestion: Option<String>,
}

impl PatternError {
    pub(super) fn new(problem: impl Into<String>) -> PatternError {
        PatternError { problem: problem.into(), suggestion: None }
    }

    /// Suggests the candidate that is most like `given`, if any is near it.
    pub(super) fn suggesting<'a>(
        self,
        given: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> PatternError {
        let bare = given.trim_start_matches('-');
        let likeness = |name: &'a str| (strsim::jaro(bare, name.trim_start_matches('-')), name);
        let near = candidates.into_iter().map(likeness).filter(|(likeness, _)| *likeness > 0.75);
        let best = near.max_by(|one, other| one.0.total_cmp(&other.0));
        PatternError { suggestion: best.map(|(_, name)| name.to_owned()), ..self }
    }

    /// The word that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.problem))?;
        self.suggestion.iter().try_for_each(|name| write!(f, "; did you mean `{name}`?"))
    }
}

impl std::error::Error for PatternError {}

/// Rejects values of the filter `name` that can never match.
pub(crate) fn check_filter(
    name: &str,
    is_on_paths: bool,
    values: &[SmolStr],
) -> Result<(), PatternError> {
    let is_exception = |value: &SmolStr| is_on_paths && value.starts_with('!');
    for (index, value) in values.iter().enumerate() {
        let problem = if value.trim_start_matches('!').trim().is_empty() {
            "is empty"
        } else if name != "repo" && is_unfinished(value) {
            "has a `[` without its `]`, or ends in a backslash"
        } else if index == 0 && is_exception(value) {
            "has no effect: an exception must follow the glob that it narrows"
        } else {
            continue;
        };
        return Err(PatternError::new(format!("the `{name}` filter `{value}` {problem}")));
    }
    Ok(())
}

fn is_unfinished(glob: &str) -> bool {
    let mut rest = glob.chars();
    while let Some(c) = rest.next() {
        if c == '\\' && rest.next().is_none()
            || c == '[' && !rest.by_ref().skip(1).any(|c| c == ']')
        {
            return true;
        }
    }
    false
}
