//! Reads a TOML, YAML, JSON or INI file as a tree of tables, lists and values.

use std::collections::HashMap;

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Toml,
    Yaml,
    /// With or without comments.
    Json,
    Ini,
}

impl Format {
    /// The format that the extension of `path` stands for.
    pub fn of(path: &str) -> Option<Format> {
        Some(match path.rsplit_once('.')?.1 {
            "toml" => Format::Toml,
            "yml" | "yaml" => Format::Yaml,
            "json" | "jsonc" | "json5" => Format::Json,
            "ini" | "cfg" => Format::Ini,
            _ => return None,
        })
    }

    /// `None` if `text` is not valid.
    pub fn parse(self, text: &str) -> Option<Value> {
        match self {
            Format::Toml => toml::from_str(text).ok(),
            Format::Yaml => yaml(text),
            Format::Json => jsonc_parser::parse_to_serde_value(text, &Default::default()).ok(),
            Format::Ini => Some(ini(text)),
        }
    }
}

/// The items of a list, or a single value as the only one.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// The first document, with each scalar but null as a string.
///
/// Aliases could take any amount of memory, so each value is built with its size, and a document
/// that grows too large or deep is refused.
fn yaml(text: &str) -> Option<Value> {
    const MAX_GROWTH: usize = 1 << 22;
    const MAX_DEPTH: usize = 64;
    const NODE: usize = 32;
    /// A value with its size and its depth.
    type Sized = (Value, usize, usize);
    let (mut parser, mut growth) = (Parser::new_from_str(text), 0);
    let mut anchors: HashMap<usize, Sized> = HashMap::new();
    let mut open: Vec<(usize, Vec<Sized>)> = Vec::new();
    loop {
        let (anchor, node) = match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(Value::Null),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, Vec::new()));
                continue;
            }
            Event::Scalar(text, style, anchor, _) => {
                let is_null = style == TScalarStyle::Plain && matches!(&*text, "" | "~" | "null");
                let size = NODE + text.len();
                (anchor, (if is_null { Value::Null } else { text.into() }, size, 0))
            }
            Event::Alias(anchor) => {
                growth += anchors.get(&anchor)?.1;
                (0, anchors.get(&anchor)?.clone())
            }
            end @ (Event::SequenceEnd | Event::MappingEnd) => {
                let (anchor, parts) = open.pop()?;
                let size = NODE + parts.iter().map(|part| part.1).sum::<usize>();
                let depth = 1 + parts.iter().map(|part| part.2).max().unwrap_or(0);
                let parts = parts.into_iter().map(|part| part.0);
                let value = if end == Event::MappingEnd { table(parts) } else { parts.collect() };
                (anchor, (value, size, depth))
            }
            _ => continue,
        };
        if anchor != 0 {
            growth += node.1;
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            _ if growth > MAX_GROWTH || node.2 > MAX_DEPTH => return None,
            Some((_, parts)) => parts.push(node),
            None => return Some(node.0),
        }
    }
}

/// The table whose keys and values are `parts` in turn. The key `<<` merges other tables into it.
fn table(mut parts: impl Iterator<Item = Value>) -> Value {
    let mut table = Map::new();
    while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
        if key != "<<" {
            table.insert(key.as_str().map_or_else(|| key.to_string(), Into::into), value);
            continue;
        }
        for (key, value) in items(&value).iter().filter_map(Value::as_object).flatten() {
            table.entry(key).or_insert_with(|| value.clone());
        }
    }
    table.into()
}

/// A table for each section. As in Python's configparser, lines that are indented further than a
/// key continue its value.
fn ini(text: &str) -> Value {
    let (mut sections, mut section, mut key) = (Value::from(Map::new()), "", None);
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        let line = line.trim();
        match key {
            _ if line.is_empty() || line.starts_with(['#', ';']) => {}
            Some((name, own)) if indent > own => {
                if let Value::String(value) = &mut sections[section][name] {
                    let is_continued = value.ends_with('\\') && value.pop().is_some();
                    let separator = if is_continued { "" } else { "\n" };
                    value.extend([separator, without_comment(line)]);
                }
            }
            _ if let Some((name, _)) =
                line.strip_prefix('[').and_then(|it| it.rsplit_once(']')) =>
            {
                (section, key) = (name, None);
                sections[section] = Map::new().into();
            }
            _ => {
                let (name, value) = line.split_once(['=', ':']).unwrap_or((line, ""));
                sections[section][name.trim()] = without_comment(value.trim()).into();
                key = Some((name.trim(), indent));
            }
        }
    }
    sections
}

fn without_comment(line: &str) -> &str {
    line.split(" #").next().unwrap_or(line)
}
