//! The list of a policy's rules, with where each comes from and whether it is in force.

use std::fmt;
use std::path::{Path, PathBuf};

use super::layer::{Layer, Origin};
use super::rule::Rule;
use super::scope::ScopeSet;
use super::{Decision, Policy};
use crate::world::Context;

/// One rule of a [`Policy`], from [`Policy::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedRule<'a> {
    /// Its `name`.
    pub name: &'a str,
    /// Its `decision`.
    pub decision: Decision,
    /// Its `reason`, which may be empty.
    pub reason: &'a str,
    /// The file and the line that define it, or `None` for a built-in rule.
    pub place: Option<(&'a Path, usize)>,
    /// Whether it is in force.
    pub status: RuleStatus,
}

/// Whether a rule is in force, or why not. It displays as words for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RuleStatus {
    /// It applies.
    InForce,
    /// It is built in, and the user's `disable` names it.
    Disabled,
    /// It is built in, and the `disable` of a trusted project names it.
    DisabledByProject,
    /// It is built in, and the user's file has a rule of the same name.
    Replaced,
    /// It is an `allow` in a project's file that the user does not trust.
    Untrusted,
}

impl fmt::Display for RuleStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            RuleStatus::InForce => "in force",
            RuleStatus::Disabled => "disabled by the user's policy",
            RuleStatus::DisabledByProject => "disabled by the project's policy",
            RuleStatus::Replaced => "replaced by the user's rule of this name",
            RuleStatus::Untrusted => "ignored until you run `cmdscan trust`",
        })
    }
}

impl Policy {
    /// Every rule: the user's, the project's, and the built-in ones, even those switched off.
    pub fn rules(&self) -> impl Iterator<Item = ListedRule<'_>> {
        let loaded = self.layers.iter().flat_map(move |layer| {
            layer.rules.iter().map(move |rule| {
                let is_ignored = rule.decision == Decision::Allow && !self.may_loosen(layer);
                let status = if is_ignored { RuleStatus::Untrusted } else { RuleStatus::InForce };
                listed(rule, Some(layer), status)
            })
        });
        loaded.chain(self.switched_off.iter().map(|(rule, status)| listed(rule, None, *status)))
    }

    /// The paths of the scopes in the project's policy, without links.
    #[doc(hidden)]
    pub fn project_scopes(&self, context: &Context) -> Vec<PathBuf> {
        let paths = |layer| {
            ScopeSet::new(layer, context).scopes().iter().map(|it| it.0.clone()).collect::<Vec<_>>()
        };
        self.project_layers().flat_map(paths).collect()
    }

    /// Whether an `allow` rule that counts has `match = "@read-only"`.
    #[doc(hidden)]
    pub fn approves_read_only(&self) -> bool {
        let layers = self.layers.iter().filter(|layer| self.may_loosen(layer));
        let rules = layers.flat_map(|layer| layer.rules.iter());
        let allows = rules.filter(|rule| rule.decision == Decision::Allow);
        allows.flat_map(|rule| rule.patterns.iter()).any(|it| it.to_string() == "@read-only")
    }
}

fn listed<'a>(rule: &'a Rule, layer: Option<&'a Layer>, status: RuleStatus) -> ListedRule<'a> {
    let file = layer.filter(|layer| layer.origin != Origin::BuiltIn);
    ListedRule {
        name: &rule.name,
        decision: rule.decision,
        reason: &rule.reason,
        place: file.map(|layer| (&*layer.file, layer.line(rule.at))),
        status,
    }
}
