//! Editing a JSON file in place, so that every byte outside the edit stays as its owner wrote it.
//!
//! `jsonc-parser` finds the values. The edits are splices of the text, because that crate's own
//! editing spreads a one-line object over several lines, which removing the hook could not undo.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{ParseOptions, ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// The text of a valid JSON object. Its values are addressed by JSON pointers: `/hooks/Stop/0`.
pub struct Document {
    pub text: String,
    /// What the text holds.
    pub value: Value,
    root: Node,
}

/// Where a value is in the text.
struct Node {
    /// Its key in an object, or its index in an array.
    key: String,
    /// Where that key begins, or else the value.
    start: usize,
    span: Range<usize>,
    children: Vec<Node>,
}

impl Node {
    fn of(key: String, start: usize, value: &ast::Value) -> Node {
        let children = match value {
            ast::Value::Object(object) => (object.properties.iter())
                .map(|member| Node::of(member.name.as_str().into(), member.start(), &member.value))
                .collect(),
            ast::Value::Array(array) => (array.elements.iter().enumerate())
                .map(|(index, item)| Node::of(index.to_string(), item.start(), item))
                .collect(),
            _ => Vec::new(),
        };
        Node { key, start, span: value.start()..value.end(), children }
    }
}

fn parse_json(text: &str, allow_comments: bool) -> Result<Option<(Node, Value)>, ParseError> {
    let strict = ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &strict)?.value;
    Ok(root.map(|root| (Node::of(String::new(), 0, &root), root.into())))
}

impl Document {
    /// An empty text is an empty object. The error says what is wrong, and where.
    pub fn parse(text: &str, allows_comments: bool) -> Result<Document, String> {
        let text =
            if text.trim_start_matches('\u{feff}').trim().is_empty() { "{}\n" } else { text };
        // JavaScript writes half an emoji as `\ud83d`, which no Rust string can hold.
        let parsed = parse_json(text, allows_comments)
            .or_else(|_| parse_json(&text.replace(r"\ud", r"\u0"), allows_comments));
        match parsed.map_err(|error| format!("it is not valid JSON: {error}"))? {
            Some((root, value)) if value.is_object() => {
                Ok(Document { text: text.into(), value, root })
            }
            _ => Err("it is not a JSON object".into()),
        }
    }

    /// Whether there is an object or an array at `pointer`, with nothing in it.
    pub fn is_empty(&self, pointer: &str) -> bool {
        self.find(pointer).is_some_and(|node| node.children.is_empty())
    }

    /// Adds `value` to the end of the array at `pointer`, or with a `key`, of the object.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) {
        let Some(Node { span, children, .. }) = self.find(pointer) else { return };
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let (place, text) = match children.last() {
            Some(last) => {
                let margin = self.margin(last.start);
                let gap = margin.map_or(" ".into(), |margin| format!("{}{margin}", self.newline()));
                (last.span.end..last.span.end, format!(",{gap}{key}{}", self.render(value, margin)))
            }
            None => {
                let (outer, newline) = (self.indentation(span.start), self.newline());
                let inner = format!("{outer}{}", self.indent());
                let value = self.render(value, Some(&inner));
                let inside = span.start + 1..span.end - 1;
                let kept = self.text[inside.clone()].trim_end();
                (inside, format!("{kept}{newline}{inner}{key}{value}{newline}{outer}"))
            }
        };
        self.splice(place, &text);
    }

    pub fn replace(&mut self, pointer: &str, value: &Value) {
        let Some(Node { span, .. }) = self.find(pointer) else { return };
        self.splice(span.clone(), &self.render(value, self.margin(span.start)));
    }

    /// Takes out the value at `pointer`, with all that [`Document::append`] puts around one.
    pub fn remove(&mut self, pointer: &str) {
        let Some((parent, key)) = pointer.rsplit_once('/') else { return };
        let Some(Node { span, children, .. }) = self.find(parent) else { return };
        let Some(index) = children.iter().rposition(|child| child.key == key) else { return };
        let place = match (index.checked_sub(1), children.get(index + 1)) {
            (_, Some(next)) => children[index].start..next.start,
            (Some(previous), None) => children[previous].span.end..children[index].span.end,
            (None, None) => span.start + 1..span.end - 1,
        };
        self.splice(place, "");
    }

    fn splice(&mut self, place: Range<usize>, text: &str) {
        self.text.replace_range(place, text);
        *self = Document::parse(&self.text, true).expect("an edit keeps the JSON valid");
    }

    /// Of two members with one key, the last counts.
    fn find(&self, pointer: &str) -> Option<&Node> {
        let mut keys = pointer.split('/').skip(1);
        keys.try_fold(&self.root, |node, key| node.children.iter().rfind(|child| child.key == key))
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// One level of the file's indentation.
    fn indent(&self) -> &str {
        self.root.children.first().and_then(|first| self.margin(first.start)).unwrap_or("  ")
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
