//! Writes `build/hook-functions.txt`: the functions that typical hook calls run, for the linker.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::gate::callgrind;
use crate::support::{self, Fixture};

/// The commonest kinds first, so that they touch the fewest pages.
const COMMANDS: [&str; 9] = [
    "git status --short",
    "sed -n 1,20p src/main.rs | head",
    "grep -rn \"a b\" src/ 2>&1 | head -5",
    "cd src && go test ./... 2>&1 | tail -3; echo done",
    "gh pr view 1 --json title",
    "git add README.md && git commit -m \"$(cat <<'EOF'\ntext\nEOF\n)\"",
    "cat > notes.py <<'EOF'\nprint(1)\nEOF",
    "ls *.md",
    support::HARD_PUSH,
];

/// `symbol` with a wildcard for each hash, so that it outlasts changes to the code and the compiler.
fn pattern(symbol: &str) -> Option<String> {
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h*", symbol.rsplit_once("17h")?.0));
    }
    let mut parts = symbol.starts_with("_R").then(|| symbol.split("Cs"))?;
    let head = parts.next()?.to_owned();
    Some(parts.fold(head, |pattern, part| {
        format!("{pattern}Cs*{}", part.find('_').map_or(part, |end| &part[end..]))
    }))
}

pub fn write() -> bool {
    let fixture = Fixture::with_repositories();
    let (mut lines, mut seen) = (String::from("main\n"), HashSet::new());
    for command in COMMANDS {
        let profile = callgrind(
            support::BINARY.as_ref(),
            &["hook"],
            &support::payload(command, &fixture.app()),
            &fixture,
        );
        let symbols =
            profile.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next());
        let patterns: BTreeSet<_> = symbols.filter_map(pattern).collect();
        lines.extend(
            patterns
                .into_iter()
                .filter(|pattern| seen.insert(pattern.clone()))
                .map(|pattern| pattern + "\n"),
        );
    }
    std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("build/hook-functions.txt"), lines)
        .is_ok()
}
