//! The `on_unknown` setting: what to do when a rule only may apply.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de};

use super::Decision;
use crate::answer::Cause;

/// From least to most strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fallback {
    Pass,
    Warn,
    Ask,
    Deny,
}

/// A [`Fallback`] for each of [`Cause::ALL`], or `None` where a wider setting decides.
///
/// It is written as one word for all causes, or as a table: `{ default = "ask", code = "deny" }`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct OnUnknown([Option<Fallback>; Cause::ALL.len()]);

impl OnUnknown {
    pub const DENY: OnUnknown = OnUnknown::always(Fallback::Deny);

    pub const fn always(fallback: Fallback) -> OnUnknown {
        OnUnknown([Some(fallback); _])
    }

    pub fn with(mut self, cause: Cause, fallback: Fallback) -> OnUnknown {
        self.0[cause as usize] = Some(fallback);
        self
    }

    fn by_cause(fallback: impl Fn(Cause) -> Option<Fallback>) -> OnUnknown {
        OnUnknown(Cause::ALL.map(fallback))
    }

    /// Where nothing is set, the person is asked, except about what is merely out of sight
    /// or up to a program's settings.
    fn fallback(self, cause: Cause) -> Fallback {
        let passes = matches!(cause, Cause::OutOfSight | Cause::Settings);
        let default = if passes { Fallback::Pass } else { Fallback::Ask };
        self.0[cause as usize].unwrap_or(default)
    }

    /// `None` lets the call pass.
    pub fn decision(self, cause: Cause) -> Option<Decision> {
        match self.fallback(cause) {
            Fallback::Pass => None,
            Fallback::Warn => Some(Decision::Warn),
            Fallback::Ask => Some(Decision::Ask),
            Fallback::Deny => Some(Decision::Deny),
        }
    }

    /// Whether a value that is not known is let through, so that it need not be told from a `no`.
    pub fn passes_values(self) -> bool {
        [Cause::Value, Cause::Unlisted].map(|cause| self.fallback(cause)) == [Fallback::Pass; 2]
    }

    /// This setting, with `wider` for the causes that it leaves open.
    pub fn or(self, wider: OnUnknown) -> OnUnknown {
        OnUnknown::by_cause(|cause| self.0[cause as usize].or(wider.0[cause as usize]))
    }

    /// This setting, made stricter wherever `other` sets something stricter.
    pub fn tightened_by(self, other: OnUnknown) -> OnUnknown {
        OnUnknown::by_cause(|cause| Some(self.fallback(cause)).max(other.0[cause as usize]))
    }

    /// This setting, nowhere stricter than `decision`.
    pub fn at_most(self, decision: Decision) -> OnUnknown {
        let limit = match decision {
            Decision::Warn => Fallback::Warn,
            Decision::Ask => Fallback::Ask,
            Decision::Allow | Decision::Deny => return self,
        };
        OnUnknown::by_cause(|cause| Some(self.fallback(cause).min(limit)))
    }
}

impl<'de> Deserialize<'de> for OnUnknown {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<OnUnknown, D::Error> {
        let table = match toml::Value::deserialize(input)? {
            toml::Value::Table(table) => table,
            all => toml::Table::from_iter([("default".into(), all)]),
        };
        let error = |error: toml::de::Error| de::Error::custom(error.message());
        let mut table: BTreeMap<String, Fallback> = table.try_into().map_err(error)?;
        let default = table.remove("default");
        let setting = OnUnknown(Cause::ALL.map(|cause| table.remove(cause.code()).or(default)));
        let causes = || Cause::ALL.map(Cause::code).join("`, `");
        table.keys().next().map_or(Ok(setting), |key| {
            let problem =
                format!("unknown cause `{key}`, expected one of `default`, `{}`", causes());
            Err(de::Error::custom(problem))
        })
    }
}
