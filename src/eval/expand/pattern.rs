//! Shell patterns, for globs and for the operators of `${ }`.

use super::fields::Segment;
use crate::fs::Pattern;

/// The pattern that `segments` spell. `None` if it has holes or the groups of an extended glob.
pub(super) fn pattern_of(segments: &[Segment]) -> Option<Pattern> {
    let mut pattern = String::new();
    for segment in segments {
        let text = segment.word().map_or(Some(" "), |word| word.known())?;
        if !matches!(segment, Segment::Quoted(_)) {
            pattern.push_str(Some(text).filter(|text| !has_group(text))?);
            continue;
        }
        for c in text.chars() {
            pattern.extend("*?[]\\!^-".contains(c).then_some('\\').into_iter().chain([c]));
        }
    }
    Some(Pattern(pattern))
}

/// Whether unquoted `text` has the parentheses of an extended glob or a zsh qualifier.
pub(super) fn has_group(text: &str) -> bool {
    text.split_once('(')
        .is_some_and(|(before, _)| before.ends_with(['@', '!', '+']) || before.contains(['*', '?']))
}
