//! Reads the files in `corpus/`.

use std::fs;
use std::path::{Path, PathBuf};

use cmdscan::Query;
use cmdscan::syntax::{Node, parse};

pub enum Entry {
    Question(String),
    File { path: String, text: String },
    Case { answers: String, command: String },
}

/// The files whose cases are bash.
pub fn files() -> Vec<PathBuf> {
    files_in("corpus")
}

pub fn files_in(directory: &str) -> Vec<PathBuf> {
    let listing = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(directory)).unwrap();
    let mut files: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    files
}

/// The command of every case in every file.
pub fn commands() -> Vec<String> {
    let all = files().into_iter().flat_map(|file| entries(&fs::read_to_string(file).unwrap()));
    all.filter_map(
        |(_, entry)| if let Entry::Case { command, .. } = entry { Some(command) } else { None },
    )
    .collect()
}

/// The `command` of each line of the JSON Lines file that the variable `COMMANDS` names.
pub fn named_commands() -> Option<Vec<String>> {
    let text =
        fs::read_to_string(std::env::var_os("COMMANDS")?).expect("COMMANDS names a readable file");
    let command = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["command"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    Some(text.lines().filter(|line| !line.is_empty()).map(command).collect())
}

/// Each entry, with the number of its first line.
pub fn entries(text: &str) -> Vec<(usize, Entry)> {
    let mut entries = Vec::new();
    for (number, line) in (1..).zip(text.split('\n')) {
        let (head, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (head, entries.last_mut()) {
            _ if line.is_empty() || line.starts_with('#') => {}
            ("?", _) => entries.push((number, Entry::Question(rest.into()))),
            ("@", _) => {
                entries.push((number, Entry::File { path: rest.into(), text: String::new() }))
            }
            ("|", Some((_, Entry::File { text, .. }))) => *text += &format!("{rest}\n"),
            ("|", Some((_, Entry::Case { command, .. }))) => *command += &format!("\n{rest}"),
            _ => {
                assert!(
                    head.split('/').all(|answer| ["yes", "no", "unknown"].contains(&answer)),
                    "line {number}: {line}"
                );
                entries.push((number, Entry::Case { answers: head.into(), command: rest.into() }));
            }
        }
    }
    entries
}

/// The query that `PATTERN [FILTERS]` stands for.
pub fn query(question: &str) -> Query {
    let tree = parse(question, &Default::default());
    let words: Vec<_> = tree
        .nodes()
        .filter_map(|node| if let Node::Word(word) = node { word.unquoted() } else { None })
        .collect();
    let pattern = Query::parse(&words[0]).unwrap_or_else(|error| panic!("{question}: {error}"));
    words[1..].chunks(2).fold(pattern, |query, filter| {
        match (filter[0].as_str(), filter[1].as_str()) {
            ("--repo", value) => query.repo(value),
            ("--branch", value) => query.branch(value),
            ("--tag", value) => query.tag(value),
            ("--reads", value) => query.reads(value),
            ("--writes", value) => query.writes(value),
            ("--deletes", value) => query.deletes(value),
            (other, _) => panic!("{question}: {other} is not a filter"),
        }
    })
}
