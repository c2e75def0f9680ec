//! The built-in rules, which `build/rules.rs` compiles from `built_in.toml`.

use smol_str::SmolStr;

use super::on_unknown::{Fallback, OnUnknown};
use super::rule::Rule;
use super::{Caller, Decision};
use crate::answer::Cause;
use crate::query::Pattern;

pub(super) fn rules() -> Vec<Rule> {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"))
}

#[cfg(test)]
mod tests {
    use super::super::STARTER;
    use super::super::document::Document;

    #[test]
    fn the_compiled_rules_are_those_of_the_file() {
        let (compiled, read) = (super::rules(), Document::parse(STARTER).unwrap().rule);
        assert_eq!(compiled.len(), read.len());
        for (compiled, read) in compiled.iter().zip(read.iter().map(|it| it.get_ref())) {
            // A comparison makes a pattern read its arguments.
            assert!(compiled.patterns.iter().chain(&compiled.unless).all(|it| it.covers(it)));
            assert_eq!(format!("{compiled:#?}"), format!("{read:#?}"));
        }
    }
}
