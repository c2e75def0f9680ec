//! Fitting the JSON forms to a language's names and strings.

use serde_json::Value;

/// The language that a result is for.
#[derive(Clone, Copy, Debug)]
pub enum Language {
    /// Keys stay in snake case, and `class` is `class_`. Spans count code points.
    Python,
    /// Keys are in camel case. Spans count UTF-16 code units.
    JavaScript,
}

impl Language {
    /// `value` with this language's keys, and with spans that slice its copy of `text`.
    pub(crate) fn adapt(self, value: Value, text: &str) -> Value {
        self.rewrite(value, &self.offsets(text))
    }

    /// The language's offset for each byte offset of `text`. It is empty if they are the same.
    fn offsets(self, text: &str) -> Vec<usize> {
        if text.is_ascii() {
            return Vec::new();
        }
        let (mut offsets, mut offset) = (Vec::with_capacity(text.len() + 1), 0);
        for character in text.chars() {
            offsets.extend(std::iter::repeat_n(offset, character.len_utf8()));
            offset += match self {
                Language::Python => 1,
                Language::JavaScript => character.len_utf16(),
            };
        }
        offsets.push(offset);
        offsets
    }

    fn rewrite(self, value: Value, offsets: &[usize]) -> Value {
        let entry = |(key, value): (String, Value)| {
            let byte = value.as_u64().filter(|_| key == "start" || key == "end");
            let offset = byte.and_then(|byte| offsets.get(byte as usize));
            (self.key(key), offset.map_or_else(|| self.rewrite(value, offsets), |&at| at.into()))
        };
        match value {
            Value::Array(items) => items.into_iter().map(|it| self.rewrite(it, offsets)).collect(),
            Value::Object(entries) => entries.into_iter().map(entry).collect(),
            other => other,
        }
    }

    fn key(self, key: String) -> String {
        match (self, key.split_once('_')) {
            (Language::Python, _) if key == "class" => key + "_",
            (Language::JavaScript, Some((head, tail))) => {
                self.key(format!("{head}{}{}", tail[..1].to_uppercase(), &tail[1..]))
            }
            _ => key,
        }
    }
}
