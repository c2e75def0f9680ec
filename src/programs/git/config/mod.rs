//! Git's configuration, as one list of settings from the weakest layer to the strongest.

mod edit;
mod file;
mod layers;
mod parameters;

pub(super) use edit::{Edit, Scope};
pub(super) use file::parse;
pub(super) use layers::{global_file, load, load_own, user_file};
pub(super) use parameters::{Variables, from_command_line, of_call, set_by_call, set_by_text};

use super::words::{anything_after, same};
use crate::answer::{Known, Reason, Truth};
use crate::word::{Shape, Word};

/// One `key = value`. A key with holes stands for every key that fits it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Setting {
    /// The section and the name are in lower case.
    pub key: Word,
    pub value: Known<Word>,
}

impl Setting {
    pub fn new(key: &Word, value: impl Into<Word>) -> Setting {
        Setting { key: normal_key(key), value: Ok(value.into()) }
    }

    /// `key=value`, or a bare `key` that is true.
    pub fn assignment(text: &Word) -> Setting {
        let text = text.with_open_holes(Shape::Text);
        match text.split_once('=') {
            Some((key, value)) => Setting::new(&key, value),
            None if text.has_open_hole() => {
                Setting { value: Err(text.reason()), ..Setting::new(&text, "") }
            }
            None => Setting::new(&text, "true"),
        }
    }

    /// Any key may have any value.
    pub fn anything(reason: Reason) -> Setting {
        Setting { key: anything_after(""), value: Err(reason) }
    }

    /// The `origin` of `remote.origin.url`.
    pub fn subsection(&self) -> Option<Word> {
        let text = self.key.marked();
        let (first, last) = (text.find('.')?, text.rfind('.')?);
        (first < last).then(|| self.key.slice(first + 1..last))
    }

    /// The reason to give when this setting may or may not be the one that was asked for.
    fn doubt(&self, about_key: Reason) -> Reason {
        self.value.clone().err().unwrap_or(about_key)
    }
}

/// The key `section.subsection.name`.
pub(super) fn key(section: &str, subsection: &Word, name: &str) -> Word {
    Word::join([&section.into(), subsection, &name.into()], ".")
}

/// Only the subsection of a key keeps its case.
fn normal_key(key: &Word) -> Word {
    let lower = |part: Word| {
        part.known().map_or_else(|| part.clone(), |text| text.to_ascii_lowercase().into())
    };
    let text = key.marked();
    match (text.find('.'), text.rfind('.')) {
        (Some(first), Some(last)) => {
            lower(key.slice(..first)).then(key.slice(first..last)).then(lower(key.slice(last..)))
        }
        _ => key.clone(),
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Config(pub Vec<Setting>);

impl Config {
    /// Each value that `key` has or may have, oldest first.
    pub fn all(&self, key: impl Into<Word>) -> impl DoubleEndedIterator<Item = Known<&Word>> {
        let key = key.into();
        self.0.iter().filter_map(move |setting| match same(&setting.key, &key) {
            Truth::No => None,
            Truth::Yes => Some(setting.value.as_ref().map_err(Reason::clone)),
            Truth::Unknown(reason) => Some(Err(setting.doubt(reason))),
        })
    }

    /// The value in force.
    pub fn get(&self, key: impl Into<Word>) -> Known<Option<&Word>> {
        self.all(key).next_back().transpose()
    }

    /// The value in force, or else `default`.
    ///
    /// A setting whose key has holes does no harm here if its value is `default` too.
    pub fn get_or(&self, key: &Word, default: Known<Word>) -> Known<Word> {
        let mut candidates = self.0.iter().filter(|setting| same(&setting.key, key) != Truth::No);
        match self.get(key) {
            Ok(Some(value)) => Ok(value.clone()),
            Err(reason) if !candidates.all(|setting| setting.value == default) => Err(reason),
            _ => default,
        }
    }

    pub fn text(&self, key: impl Into<Word>) -> Known<Option<&str>> {
        self.get(key)?.map(Word::require).transpose()
    }

    pub fn is_true(&self, key: impl Into<Word>) -> Known<bool> {
        Ok(self.text(key)?.and_then(boolean) == Some(true))
    }

    /// Each setting whose key matches or may match `glob`, with its value.
    pub fn matching<'a>(
        &'a self,
        glob: &'a str,
    ) -> impl Iterator<Item = Known<(&'a Setting, &'a Word)>> {
        self.0.iter().filter_map(move |setting| match (setting.key.matches(glob), &setting.value) {
            (Truth::No, _) => None,
            (_, Err(reason)) => Some(Err(reason.clone())),
            (_, Ok(value)) => Some(setting.key.require().map(|_| (setting, value))),
        })
    }
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    gix_config::Boolean::try_from(text).ok().map(bool::from)
}
