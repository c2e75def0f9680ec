//! Turns the built-in rules into Rust for `src/policy/built_in.rs`, so that a hook parses no text.
//!
//! A test there checks that the result equals the same file read as a policy.

use std::error::Error;
use std::fs;

use toml::{Table, Value};

pub const FILE: &str = "src/policy/built_in.toml";

/// An expression for a `Vec<Rule>`.
pub fn source() -> Result<String, Box<dyn Error>> {
    let mut policy: Table = fs::read_to_string(FILE)?.parse()?;
    let rules: Vec<Table> = policy.remove("rule").ok_or("there is no rule")?.try_into()?;
    Ok(format!("vec![{}]", rules.iter().map(rule).collect::<String>()))
}

fn rule(table: &Table) -> String {
    let fields = table.iter().map(|(key, value)| match key.as_str() {
        "decision" => format!("decision: Decision::{},", variant(string(value))),
        "name" | "reason" | "instead" | "notice" => {
            format!("{key}: SmolStr::new_static({:?}),", string(value))
        }
        "match" => format!("patterns: {},", list("Pattern::built_in", value)),
        "unless" => format!("unless: {},", list("Pattern::built_in", value)),
        "caller" => format!("caller: Some(Caller::{}),", variant(string(value))),
        "on_unknown" => format!("on_unknown: {},", on_unknown(value)),
        _ => format!("{key}: {},", list("SmolStr::new_static", value)),
    });
    format!("Rule {{ {} ..Rule::default() }},\n", fields.collect::<String>())
}

fn on_unknown(value: &Value) -> String {
    let fallback = |value| format!("Fallback::{}", variant(string(value)));
    let Some(causes) = value.as_table() else {
        return format!("OnUnknown::always({})", fallback(value));
    };
    let settings = causes
        .iter()
        .map(|(cause, it)| format!(".with(Cause::{}, {})", variant(cause), fallback(it)));
    format!("OnUnknown::default(){}", settings.collect::<String>())
}

fn string(value: &Value) -> &str {
    value.as_str().expect("a built-in rule has only texts and lists of texts")
}

/// An expression for a `Vec`, with `function` applied to one text or to each of a list.
fn list(function: &str, value: &Value) -> String {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let items = items.iter().map(|item| format!("{function}({:?}),", string(item)));
    format!("vec![{}]", items.collect::<String>())
}

/// `out-of-sight` as `OutOfSight`.
fn variant(name: &str) -> String {
    name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
