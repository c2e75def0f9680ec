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

fn text(text: &'static str) -> SmolStr {
    SmolStr::new_static(text)
}

#[inline(never)]
fn texts(lines: &'static str) -> Vec<SmolStr> {
    lines.split(['\n']).map(text).collect()
}

#[inline(never)]
fn patterns(lines: &'static str) -> Vec<Pattern> {
    lines.split(['\n']).map(Pattern::built_in).collect()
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
