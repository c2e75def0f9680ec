//! A policy file as TOML, and the words for what is wrong with one.

use std::fmt::{self, Display};
use std::marker::PhantomData;

use serde::de::value::{SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use smol_str::SmolStr;
use toml::Spanned;

use super::on_unknown::OnUnknown;
use super::rule::Rule;
use super::scope::Scope;
use crate::{Program, Runs, Trait, Wrapper};

/// All that a policy file may hold. `docs/policy.md` explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    pub on_unknown: OnUnknown,
    #[serde(deserialize_with = "any_number")]
    pub context_files: Vec<SmolStr>,
    pub disable: Option<Spanned<Names>>,
    pub include: Option<Spanned<Names>>,
    pub rule: Vec<Spanned<Rule>>,
    pub scope: Vec<Spanned<Scope>>,
    pub program: Vec<Spanned<Program>>,
    pub wrapper: Vec<Spanned<WrapperTable>>,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Names(#[serde(deserialize_with = "any_number")] pub Vec<SmolStr>);

/// A `[[wrapper]]`, in which a list may stand for blank-separated words.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrapperTable {
    name: String,
    #[serde(default, deserialize_with = "one_or_list")]
    options: Vec<String>,
    #[serde(default, deserialize_with = "one_or_list")]
    operands: Vec<String>,
    #[serde(default)]
    runs: Runs,
    #[serde(default, deserialize_with = "one_or_list")]
    traits: Vec<Trait>,
}

/// What is wrong, and at which byte.
#[derive(Debug)]
pub(super) struct Invalid {
    pub at: usize,
    pub message: String,
}

impl Document {
    pub fn parse(text: &str) -> Result<Document, Invalid> {
        let invalid = |error: &toml::de::Error, message| Invalid {
            at: error.span().map_or(0, |span| span.start),
            message,
        };
        let syntax = |error| invalid(&error, format!("not valid TOML: {}", error.message()));
        let document = Document::deserialize(toml::Deserializer::parse(text).map_err(syntax)?);
        document.map_err(|error| invalid(&error, with_advice(error.message())))
    }
}

impl From<WrapperTable> for Wrapper {
    fn from(WrapperTable { name, options, operands, runs, traits }: WrapperTable) -> Wrapper {
        Wrapper { name, options: options.join(" "), operands: operands.join(" "), runs, traits }
    }
}

/// serde's `message`, with what was probably meant.
fn with_advice(message: &str) -> String {
    // An unknown key or choice reads: unknown field `macth`, expected one of `name`, `match`.
    let mut quoted = message.split('`').skip(1).step_by(2);
    let given = quoted.next().unwrap_or("");
    let likeness = |choice: &str| strsim::jaro_winkler(&given.to_lowercase(), choice);
    let closest = quoted.max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    let message = message.replace("field", "key").replace("unknown variant", "unknown value");
    match (message.split_once(", expected"), given) {
        (Some(("invalid type: map", " a sequence")), _) => {
            "a table needs double brackets, as in `[[rule]]`".into()
        }
        (Some((problem, _)), _) if !problem.starts_with("unknown") => message,
        (Some(_), "context_files" | "disable" | "include") => {
            format!("`{given}` goes above the first table")
        }
        (Some((_, choices)), "name" | "match" | "decision") if choices.contains("`rule`") => {
            "a rule starts with the line `[[rule]]`".into()
        }
        // `write` is the start of both `write-local` and `write-push`.
        (Some((_, choices)), _) if choices.matches(&format!("`{given}")).count() > 1 => message,
        (Some((problem, _)), _) => match closest.filter(|choice| likeness(choice) > 0.8) {
            Some(choice) => format!("{problem}; did you mean `{choice}`?"),
            None => message,
        },
        (None, _) => message,
    }
}

/// Something that a policy writes as text in quotes.
pub(super) trait FromText: Sized {
    fn from_text(text: &str) -> Result<Self, impl Display>;
}

impl FromText for SmolStr {
    fn from_text(text: &str) -> Result<SmolStr, impl Display> {
        if text.trim_ascii().is_empty() { Err("the value is empty") } else { Ok(text.into()) }
    }
}

/// Reads one text.
pub(super) fn one<'de, D: Deserializer<'de>, T: FromText>(input: D) -> Result<T, D::Error> {
    struct Text<T>(PhantomData<T>);
    impl<T: FromText> Visitor<'_> for Text<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            T::from_text(text).map_err(E::custom)
        }
    }
    input.deserialize_str(Text(PhantomData))
}

/// Reads one text, or a list of any length.
pub(super) fn any_number<'de, D: Deserializer<'de>, T: FromText>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent, bound = "T: FromText")]
    struct Item<T>(#[serde(deserialize_with = "one")] T);
    Ok(one_or_list(input)?.into_iter().map(|Item(item)| item).collect())
}

/// As [`any_number`], but not an empty list, which would switch a rule off, or on for everything.
pub(super) fn several<'de, D: Deserializer<'de>, T: FromText>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    let items = any_number(input)?;
    if items.is_empty() { Err(de::Error::custom("the list is empty")) } else { Ok(items) }
}

fn one_or_list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string or a list of strings")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
            T::deserialize(StrDeserializer::new(text)).map(|item| vec![item])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(items))
        }
    }
    input.deserialize_any(List(PhantomData))
}
