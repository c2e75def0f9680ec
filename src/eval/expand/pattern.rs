//! Shell patterns, for globs and for the operators of `${ }`.

use gix_glob::wildmatch;

use super::fields::Segment;

/// A pattern in `fnmatch` syntax, with its quoted characters escaped.
#[derive(Clone, Debug)]
pub(super) struct Pattern(pub String);

impl Pattern {
    /// `None` if the pattern has holes or the groups of an extended glob.
    pub fn new(segments: &[Segment]) -> Option<Pattern> {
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

    pub fn is_special(&self) -> bool {
        let last_closer = self.0.rfind(']');
        let mut chars = self.0.char_indices();
        while let Some((at, c)) = chars.next() {
            match c {
                '\\' => drop(chars.next()),
                '*' | '?' => return true,
                '[' if last_closer > Some(at + 1) => return true,
                _ => {}
            }
        }
        false
    }

    /// The text that a pattern without special characters matches.
    pub fn literal(&self) -> String {
        let mut chars = self.0.chars();
        std::iter::from_fn(|| {
            chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })
        })
        .collect()
    }

    /// Whether all of `text` matches a special pattern.
    ///
    /// `None` if that depends on the locale, as with `?` and `é`, or could take long to find out.
    pub fn matches(&self, text: &str) -> Option<bool> {
        const MAX_STARS: usize = 8;
        let counts_characters = !text.is_ascii() && self.0.contains(['?', '[']);
        let is_simple =
            !counts_characters && self.0.len() < 1024 && self.0.matches('*').count() <= MAX_STARS;
        is_simple.then(|| wildmatch(self.0.as_str().into(), text.into(), wildmatch::Mode::empty()))
    }
}

/// Whether unquoted `text` has the parentheses of an extended glob or a zsh qualifier.
pub(super) fn has_group(text: &str) -> bool {
    text.split_once('(')
        .is_some_and(|(before, _)| before.ends_with(['@', '!', '+']) || before.contains(['*', '?']))
}
