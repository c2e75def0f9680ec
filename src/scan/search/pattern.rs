//! Trying a search's patterns on a file's text.

use regex_lite::RegexBuilder;

use super::Search;
use crate::answer::Truth;

/// The language of a search's patterns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// Plain text, as with `grep -F`.
    Fixed,
    /// POSIX basic expressions with GNU's additions, as with `grep`: `a\|b`.
    Basic,
    /// As with `grep -E`, `rg` and JavaScript: `a|b`.
    #[default]
    Extended,
}

impl Search {
    /// Whether it prints any line of `text`. A pattern that cannot be tried here is taken to match.
    pub fn prints_from(&self, text: &str) -> Truth {
        let matches = |pattern: &str| {
            let mut expression = self.syntax.translate(pattern);
            if self.whole_words {
                expression = format!(r"(?:^|\W)(?:{expression})(?:\W|$)");
            }
            // regex-lite knows only ASCII's letters and classes.
            let needs_unicode = !text.is_ascii()
                && (!pattern.is_ascii() && self.ignores_case || pattern.contains(['\\', '[']));
            let mut builder = RegexBuilder::new(&expression);
            let regex = builder.case_insensitive(self.ignores_case).multi_line(true).crlf(true);
            // The whole text is tried too, for searches that span lines.
            needs_unicode
                || regex.build().ok().is_none_or(|regex| {
                    regex.is_match(text) || text.lines().any(|line| regex.is_match(line))
                })
        };
        let tried = self.patterns.iter().map(|pattern| {
            // grep reads each line of a pattern as a pattern of its own.
            Truth::from(pattern.require().map(|pattern| pattern.split('\n').any(matches)))
        });
        Truth::from(!text.is_empty())
            .and(|| Truth::from(self.patterns.is_empty()).or(|| Truth::any(tried)))
    }
}

impl Syntax {
    /// `pattern` in the syntax of the `regex` crates.
    pub fn translate(self, pattern: &str) -> String {
        match self {
            Syntax::Fixed => regex_lite::escape(pattern),
            Syntax::Extended => pattern.into(),
            Syntax::Basic => {
                // These are operators only after a backslash, which is the other way round.
                let is_swapped = |c| "|+?(){}".contains(c);
                let (mut extended, mut rest) = (String::new(), pattern.chars());
                while let Some(c) = rest.next() {
                    match (c, rest.clone().next()) {
                        ('\\', Some(next)) if is_swapped(next) => extended.extend(rest.next()),
                        ('\\', _) => extended.extend([c].into_iter().chain(rest.next())),
                        _ if is_swapped(c) => extended.extend(['\\', c]),
                        // In the middle of a pattern, these stand for themselves.
                        ('$', Some(next)) if next != '\\' => extended.push_str(r"\$"),
                        ('^', _)
                            if !extended.is_empty() && !extended.ends_with(['(', '|', '[']) =>
                        {
                            extended.push_str(r"\^");
                        }
                        _ => extended.push(c),
                    }
                }
                extended
            }
        }
    }
}
