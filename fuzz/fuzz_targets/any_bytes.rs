//! Any text: the scan ends, its spans and JSON are sound, and no token is left out of the tree.

#![no_main]

use cmdscan::syntax::{Kind, Node};
use cmdscan_fuzz::{checked_scan, context};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let scan = checked_scan(&text, &context(&[]));
    if !scan.tree().errors.is_empty() || text.contains(['#', '\\', '`']) || text.contains("<<") {
        return;
    }
    // Without comments, heredocs or rewritten text, each letter belongs to a leaf or a reserved word.
    let mut rest = text.as_bytes().to_vec();
    for node in scan.tree().nodes() {
        let span = match node {
            Node::Word(_) | Node::Redirect(_) => node.span().range(),
            Node::Command(command) => match &command.kind {
                Kind::Simple { .. } => command.span.range(),
                Kind::Function { body, .. } => command.span.start()..body.span.start(),
                Kind::Coproc { body, .. } => command.span.start()..body.span.start(),
                _ => continue,
            },
            _ => continue,
        };
        rest[span].fill(b' ');
    }
    let reserved = "if then elif else fi while until for select in do done case esac time p";
    for word in String::from_utf8_lossy(&rest)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        assert!(reserved.split(' ').any(|known| known == word), "{word:?} is in no node");
    }
});
