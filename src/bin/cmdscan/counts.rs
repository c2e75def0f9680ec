//! The counts that `log` and `replay` end with.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use cmdscan::policy::{Decision, Policy};
use cmdscan::printable;

/// A number of calls for each decision.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct RuleCount {
    pub deny: u64,
    pub ask: u64,
    pub warn: u64,
    pub allow: u64,
    /// Those of the above that were decided so only because something is unknown.
    pub unknown: u64,
}

impl RuleCount {
    pub fn add(&mut self, decision: Decision, unknown: bool) {
        *match decision {
            Decision::Deny => &mut self.deny,
            Decision::Ask => &mut self.ask,
            Decision::Warn => &mut self.warn,
            Decision::Allow => &mut self.allow,
        } += 1;
        self.unknown += u64::from(unknown);
    }

    pub fn total(&self) -> u64 {
        self.deny + self.ask + self.warn + self.allow
    }
}

pub fn commonest_first<K>(counts: &BTreeMap<K, u64>) -> Vec<(&K, &u64)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(**count));
    counts
}

/// A table of the rules that were hit, the busiest first, and a list of those of `policy` that
/// never matched for certain.
pub fn show_rules(
    out: &mut impl Write,
    rules: &BTreeMap<String, RuleCount>,
    policy: &Policy,
) -> io::Result<()> {
    let mut hit: Vec<_> = rules.iter().filter(|(_, count)| count.total() > 0).collect();
    let counts =
        policy.rule_names().map(|name| (name, rules.get(name).copied().unwrap_or_default()));
    let idle: BTreeMap<_, _> = counts.filter(|(_, count)| count.total() == count.unknown).collect();
    hit.sort_by_key(|(_, count)| Reverse(count.total()));
    if !hit.is_empty() {
        writeln!(out, "\n   hits    deny     ask    warn   allow unknown  rule")?;
    }
    for (rule, count) in hit {
        let RuleCount { deny, ask, warn, allow, unknown } = count;
        let (hits, rule) = (count.total(), printable(rule));
        writeln!(out, "{hits:7} {deny:7} {ask:7} {warn:7} {allow:7} {unknown:7}  {rule}")?;
    }
    for (title, has_hits) in [
        ("Rules that never matched:", false),
        ("Rules that were hit only when cmdscan could not tell:", true),
    ] {
        let mut rules = idle.iter().filter(|(_, count)| (count.unknown > 0) == has_hits).peekable();
        if rules.peek().is_some() {
            writeln!(out, "\n{title}")?;
        }
        rules.try_for_each(|(rule, _)| writeln!(out, "  {}", printable(rule)))?;
    }
    Ok(())
}
