//! A class in a pattern: `@destroy`, or one kind of it, as in `@publish:package`.

use super::PatternError;
use crate::answer::Truth;
use crate::classes::{Class, Evidence};
use crate::scan::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClassPattern {
    class: Class,
    kind: Option<&'static str>,
}

impl ClassPattern {
    /// `None` if `word` is no class, since `npm install @types/node` is a pattern too.
    pub fn parse(word: &str) -> Option<Result<ClassPattern, PatternError>> {
        let (name, kind) = word.split_once(':').map_or((word, None), |(it, kind)| (it, Some(kind)));
        let class = Class::ALL.into_iter().find(|it| name.strip_prefix('@') == Some(it.name()))?;
        let known = |kind: &str| {
            class.kinds().iter().copied().find(|known| *known == kind).ok_or_else(|| {
                let kinds = class.kinds().join(", ");
                PatternError::new(format!("{class} has no kind `{kind}`; its kinds are {kinds}"))
            })
        };
        Some(kind.map(known).transpose().map(|kind| ClassPattern { class, kind }))
    }

    /// The error for a pattern that starts with `word`, which starts with `@` and is no class.
    pub fn misspelt(word: &str) -> PatternError {
        if word == "@secrets" {
            return PatternError::new(
                "`@secrets` is a list of files: write `reads = \"@secrets\"`, or match `@reveal-secret`",
            );
        }
        let names = Class::ALL.map(|class| class.to_string());
        PatternError::new(format!("`{word}` is not a class, or something follows it"))
            .suggesting(word, names.iter().map(String::as_str))
    }

    pub fn is_read_only(self) -> bool {
        self.class == Class::ReadOnly
    }

    pub fn test(self, command: &Command) -> Truth {
        let found = command.evidence(self.class);
        Truth::any(found.iter().map(|one| match one {
            Ok(evidence) => self.has_kind_of(evidence).into(),
            Err(reason) => Truth::Unknown(reason.clone()),
        }))
    }

    /// The first thing that makes `command` match.
    pub fn evidence(self, command: &Command) -> Option<Evidence> {
        command.evidence(self.class).iter().flatten().find(|it| self.has_kind_of(it)).cloned()
    }

    fn has_kind_of(self, evidence: &Evidence) -> bool {
        self.kind.is_none_or(|kind| kind == evidence.kind())
    }

    /// Whether this matches every command that `other` matches.
    pub fn covers(self, other: ClassPattern) -> bool {
        self.class == other.class && (self.kind.is_none() || self.kind == other.kind)
    }
}
