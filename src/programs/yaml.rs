//! The little that is read of YAML files.

use yaml_rust2::parser::{Event, Parser};

/// The items of the list under the top-level key `name`, or the keys and values of its map in turn.
///
/// `None` if the text is not valid, or the section refers to an anchor. Reading events keeps anchors
/// from being expanded, which could take any amount of memory.
pub(super) fn section(text: &str, name: &str) -> Option<Vec<String>> {
    let mut parser = Parser::new_from_str(text);
    let (mut depth, mut is_inside, mut items) = (0, false, Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(items),
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(key, ..) if depth == 1 => is_inside = key == name,
            Event::Scalar(item, ..) if depth == 2 && is_inside => items.push(item),
            Event::Alias(_) if is_inside => return None,
            _ => {}
        }
    }
}
