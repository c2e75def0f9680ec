//! The typed tree as JSON.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::syntax::{Connector, Kind, Node};
use crate::text::redact;

pub(super) struct Nodes<'a>(pub Vec<Node<'a>>);

struct One<'a>(Node<'a>);

impl Serialize for Nodes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().copied().map(One))
    }
}

impl Serialize for One<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let node = self.0.innermost();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", node.code())?;
        map.serialize_entry("span", &node.span())?;
        if let Node::Pipeline(pipeline) = self.0
            && let Some(connector) = pipeline.connector
        {
            map.serialize_entry("after", if connector == Connector::And { "&&" } else { "||" })?;
        }
        match node {
            Node::Statement(statement) => {
                map.serialize_entry("background", &statement.background)?
            }
            Node::Pipeline(pipeline) => map.serialize_entry("negated", &pipeline.negated)?,
            Node::Word(word) => {
                map.serialize_entry("text", &word.unquoted().as_deref().map(redact))?
            }
            Node::Command(command) => {
                if let Kind::Function { name, .. } = &command.kind {
                    map.serialize_entry("name", name.as_str())?;
                }
            }
            Node::Redirect(_) | Node::Substitution(_) => {}
        }
        let children = node.children();
        if !children.is_empty() {
            map.serialize_entry("children", &Nodes(children))?;
        }
        map.end()
    }
}
