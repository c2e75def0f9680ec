//! Editing a JSON file in place, so that every byte outside the edit stays as its owner wrote it.

use std::ops::Range;

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Deserializer, Value};

/// The text of a valid JSON object. Its values are addressed by JSON pointers: `/hooks/Stop/0`.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    text: String,
    /// The same text with blanks for its byte-order mark and comments.
    json: String,
}

/// A member of an object, or an item of an array with its index for a key.
struct Child {
    key: String,
    /// Where its key begins, or else its value.
    start: usize,
    value: Range<usize>,
}

impl Document {
    /// An empty text is an empty object. The error says what is wrong, and where.
    pub fn parse(text: &str, allows_comments: bool) -> Result<Document, String> {
        let is_blank = text.trim_start_matches('\u{feff}').trim().is_empty();
        let document = Document::of(if is_blank { "{}\n" } else { text }.into());
        let start = document.text.len() - document.text.trim_start_matches('\u{feff}').len();
        let mut pairs = document.text.bytes().zip(document.json.bytes()).enumerate().skip(start);
        if let Some((at, _)) = pairs.find(|(_, (written, kept))| written != kept)
            && !allows_comments
        {
            let line = document.text[..at].split('\n').count();
            return Err(format!("it has a comment on line {line}, and JSON allows none"));
        }
        match serde_json::from_str::<IgnoredAny>(&document.json) {
            Ok(_) if document.json.trim_start().starts_with('{') => Ok(document),
            Ok(_) => Err("it is not a JSON object".into()),
            // Reading the values gives the better message: it names a trailing comma.
            Err(error) => {
                let error = serde_json::from_str::<Value>(&document.json).err().unwrap_or(error);
                Err(format!("it is not valid JSON: {error}"))
            }
        }
    }

    fn of(text: String) -> Document {
        Document { json: without_comments(&text), text }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The value at `pointer`, or `null`.
    pub fn get(&self, pointer: &str) -> Value {
        let value = self.find(pointer).map(|span| serde_json::from_str(&self.json[span]));
        value.and_then(Result::ok).unwrap_or_default()
    }

    /// The whole object, with `null` for a member that only JavaScript can read, such as `1e999`.
    pub fn members(&self) -> Value {
        let children = self.find("").map(|root| self.children(&root)).unwrap_or_default();
        let read =
            |span: Range<usize>| serde_json::from_str(&self.json[span]).unwrap_or(Value::Null);
        children.into_iter().map(|child| (child.key, read(child.value))).collect()
    }

    pub fn contains(&self, pointer: &str) -> bool {
        self.find(pointer).is_some()
    }

    /// Whether there is an object or an array at `pointer`, with nothing in it.
    pub fn is_empty(&self, pointer: &str) -> bool {
        self.find(pointer).is_some_and(|span| self.children(&span).is_empty())
    }

    /// Adds `value` to the end of the array at `pointer`, or with a `key`, of the object.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) {
        let Some(parent) = self.find(pointer) else { return };
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let (place, text) = match self.children(&parent).last() {
            Some(last) => {
                let margin = self.margin(last.start);
                let gap = margin.map_or(" ".into(), |margin| format!("{}{margin}", self.newline()));
                let end = last.value.end;
                (end..end, format!(",{gap}{key}{}", self.render(value, margin)))
            }
            None => {
                let (outer, newline) = (self.indentation(parent.start), self.newline());
                let inner = format!("{outer}{}", self.indent());
                let value = self.render(value, Some(&inner));
                let kept = self.text[parent.start + 1..parent.end - 1].trim_end();
                let text = format!("{kept}{newline}{inner}{key}{value}{newline}{outer}");
                (parent.start + 1..parent.end - 1, text)
            }
        };
        self.splice(place, &text);
    }

    pub fn replace(&mut self, pointer: &str, value: &Value) {
        let Some(span) = self.find(pointer) else { return };
        let text = self.render(value, self.margin(span.start));
        self.splice(span, &text);
    }

    /// Takes out the value at `pointer`, with all that [`Document::append`] puts around one.
    pub fn remove(&mut self, pointer: &str) {
        let Some((parent, key)) = pointer.rsplit_once('/') else { return };
        let Some(parent) = self.find(parent) else { return };
        let children = self.children(&parent);
        let Some(index) = children.iter().rposition(|child| child.key == key) else { return };
        let child = &children[index];
        let place = match (index.checked_sub(1), children.get(index + 1)) {
            (_, Some(next)) => child.start..next.start,
            (Some(previous), None) => children[previous].value.end..child.value.end,
            (None, None) => parent.start + 1..parent.end - 1,
        };
        self.splice(place, "");
    }

    fn splice(&mut self, place: Range<usize>, text: &str) {
        self.text.replace_range(place, text);
        self.json = without_comments(&self.text);
    }

    /// Of two members with one key, the last counts.
    fn find(&self, pointer: &str) -> Option<Range<usize>> {
        let root = self.json.find('{')?..self.json.trim_end().len();
        pointer.split('/').skip(1).try_fold(root, |parent, key| {
            Some(self.children(&parent).into_iter().rfind(|child| child.key == key)?.value)
        })
    }

    fn children(&self, parent: &Range<usize>) -> Vec<Child> {
        let mut children = Vec::new();
        let (opener, mut at) = (self.json.as_bytes()[parent.start], parent.start + 1);
        while matches!(opener, b'{' | b'[')
            && let Some(first) = self.next_value(at)
        {
            let (key, value) = match opener {
                b'{' => {
                    (serde_json::from_str(&self.json[first.clone()]), self.next_value(first.end))
                }
                _ => (Ok(children.len().to_string()), Some(first.clone())),
            };
            let Some(value) = value else { break };
            at = value.end;
            children.push(Child { key: key.unwrap_or_default(), start: first.start, value });
        }
        children
    }

    /// The key or value that follows `at` in the same object or array.
    fn next_value(&self, at: usize) -> Option<Range<usize>> {
        let rest = self.json[at..].trim_start_matches([',', ':', ' ', '\t', '\r', '\n']);
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let start = self.json.len() - rest.len();
        Some(start..start + values.byte_offset())
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// One level of the file's indentation.
    fn indent(&self) -> &str {
        let first = self.find("").and_then(|root| self.children(&root).into_iter().next());
        first.and_then(|first| self.margin(first.start)).unwrap_or("  ")
    }

    /// The blanks that begin the line of `at`.
    fn indentation(&self, at: usize) -> &str {
        let line = self.text[..at].rsplit('\n').next().unwrap_or("");
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The blanks before `at`, if nothing else precedes it on its line.
    fn margin(&self, at: usize) -> Option<&str> {
        let blanks = self.indentation(at);
        self.text[..at].strip_suffix(blanks)?.ends_with('\n').then_some(blanks)
    }

    /// `value` over several lines behind `margin`, or without one on a single line.
    fn render(&self, value: &Value, margin: Option<&str>) -> String {
        let Some(margin) = margin else { return value.to_string() };
        let mut text = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent().as_bytes());
        value
            .serialize(&mut Serializer::with_formatter(&mut text, formatter))
            .expect("a JSON value can be written to memory");
        String::from_utf8_lossy(&text).replace('\n', &format!("{}{margin}", self.newline()))
    }
}

/// `text` with a blank for each byte of its byte-order mark and comments, so that offsets hold.
fn without_comments(text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let skipped = match first {
            '\u{feff}' if json.is_empty() => Some(first.len_utf8()),
            '/' if rest.starts_with("//") => Some(rest.find(['\r', '\n']).unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => {
                rest[2..].find("*/").map(|end| end + 4).or(Some(rest.len()))
            }
            _ => None,
        };
        let length =
            skipped.unwrap_or(if first == '"' { string_length(rest) } else { first.len_utf8() });
        let (taken, after) = rest.split_at(length);
        match skipped {
            Some(_) => {
                json.extend(taken.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }))
            }
            None => json.push_str(taken),
        }
        rest = after;
    }
    json
}

/// The length of the string that begins `text`, or of all of it if the string is broken.
fn string_length(text: &str) -> usize {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    if let Some(Ok(_)) = values.next() { values.byte_offset() } else { text.len() }
}
