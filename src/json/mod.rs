//! The JSON form of scans and findings, which `docs/json.md` describes.
//!
//! The wire format lives here, apart from the types, so that either can change without the other.

mod commands;
mod tree;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::answer::{Known, Reason};
use crate::programs::Via;
use crate::query::{Finding, Proof};
use crate::scan::{Gap, Scan};
use crate::span::Span;
use crate::text::redact;
use crate::word::{Piece, Word};

/// Raised when a key changes its meaning or goes away. New keys do not raise it.
const VERSION: u32 = 1;

/// `version`, `tree`, `commands` and `gaps`, as `cmdscan explain --json` prints them.
impl Serialize for Scan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        map.serialize_entry("tree", &tree::Nodes(self.tree().list.nodes().collect()))?;
        map.serialize_entry("commands", &commands::Commands(self.commands(), self.mask()))?;
        map.serialize_entry("gaps", self.gaps())?;
        map.end()
    }
}

/// `version`, `answer`, and the `command` or the `gap`, as `cmdscan query --json` prints them.
impl Serialize for Finding<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        map.serialize_entry("answer", &self.answer().to_string())?;
        match self {
            Finding::Yes(hit) => map.serialize_entry("command", hit.command())?,
            Finding::Unknown(gap) => map.serialize_entry("gap", gap)?,
            Finding::No => {}
        }
        map.end()
    }
}

/// `version`, `answer`, and the `command` with its `reason` or the `gap`, as `--all` prints them.
impl Serialize for Proof<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        map.serialize_entry("answer", &self.answer().to_string())?;
        match self {
            Proof::No(example) => {
                map.serialize_entry("command", example.command())?;
                map.serialize_entry("reason", &example.reason().map(Reason::to_string))?;
            }
            Proof::Unknown(gap) => map.serialize_entry("gap", gap)?,
            Proof::Yes => {}
        }
        map.end()
    }
}

impl Serialize for Gap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({
            "span": self.span(),
            "via": self.via(),
            "cause": self.reason().cause().code(),
            "reason": self.reason().to_string(),
            "advice": self.advice(),
        })
        .serialize(serializer)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.range().serialize(serializer)
    }
}

impl Serialize for Via {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "kind": self.route().code(), "name": redact(self.name()) }).serialize(serializer)
    }
}

/// A string if it is known, and otherwise an object. Credentials in URLs are hidden.
impl Serialize for Word {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let word = self.redacted();
        if let Some(text) = word.known() {
            return serializer.serialize_str(text);
        }
        let part = |piece| match piece {
            Piece::Text(text) => json!(text),
            Piece::Hole(hole) => json!({ "unknown": redact(hole.source()) }),
        };
        let parts = Value::from_iter(word.pieces().map(part));
        json!({ "parts": parts, "may_split": self.may_split() }).serialize(serializer)
    }
}

/// A fact as `show` gives it, or `{"unknown": reason}`.
fn fact<T>(fact: Known<T>, show: impl FnOnce(T) -> Value) -> Value {
    fact.map_or_else(|reason: Reason| json!({ "unknown": reason.to_string() }), show)
}
