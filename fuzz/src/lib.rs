//! What the fuzz targets share. Their inputs are only ever scanned, in a world held in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use cmdscan::{Answer, Context, Entry, Limits, Query, Scan, World};

pub const PROJECT: &str = "/home/app";

/// A disk of regular files, with the directories that they imply.
#[derive(Debug)]
struct Files(BTreeMap<PathBuf, Vec<u8>>);

impl World for Files {
    fn variable(&self, name: &str) -> Option<String> {
        [("HOME", "/home"), ("PATH", "/home/bin")]
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value.to_string())
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(if self.0.contains_key(&self.canonicalize(path)?) {
            Entry::Executable
        } else {
            Entry::Directory
        })
    }

    fn read(&self, path: &Path, range: std::ops::Range<usize>) -> io::Result<Vec<u8>> {
        let bytes = self.0.get(&self.canonicalize(path)?).ok_or(io::ErrorKind::IsADirectory)?;
        Ok(bytes.iter().copied().take(range.end).skip(range.start).collect())
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<cmdscan::Child>> {
        let directory = self.canonicalize(directory)?;
        let below = self
            .0
            .keys()
            .filter_map(|file| file.strip_prefix(&directory).ok()?.iter().next()?.to_str());
        let mut names: Vec<_> = below.map(|name| name.to_owned().into()).collect();
        names.dedup();
        Ok(names)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir { _ = real.pop() } else { real.push(part) }
        }
        if self.0.keys().any(|file| file.starts_with(&real)) {
            Ok(real)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

/// A small repository at [`PROJECT`], with `files` added to it or put in place of its own.
pub fn context(files: &[(&str, &[u8])]) -> Context {
    let repository: [(&str, &[u8]); 7] = [
        (".git/HEAD", b"ref: refs/heads/feature\n"),
        (
            ".git/config",
            b"[remote \"origin\"]\nurl = git@github.com:acme/app.git\n[alias]\np = push\n",
        ),
        (".git/objects/info/packs", b""),
        (".git/refs/heads/feature", b"1111111111111111111111111111111111111111\n"),
        (".git/refs/heads/main", b"2222222222222222222222222222222222222222\n"),
        (".env", b"A=1\n"),
        ("scripts/g", b"#!/bin/sh\nexec git \"$@\"\n"),
    ];
    let all = repository
        .iter()
        .chain(files)
        .map(|(name, bytes)| (Path::new(PROJECT).join(name), bytes.to_vec()));
    // A smaller budget runs the same code, and leaves time for more inputs.
    let mut limits = Limits::default();
    limits.steps = 50_000;
    Context::new(Files(all.collect())).in_directory(PROJECT).with_limits(limits)
}

pub fn pushes(scan: &Scan) -> Answer {
    scan.find(&Query::git_push()).answer()
}

/// Scans `text`, works out every fact about it, and asserts what holds of any scan.
pub fn checked_scan(text: &str, context: &Context) -> Scan {
    let scan = cmdscan::scan(text, context);
    let spans = scan
        .commands()
        .iter()
        .map(|command| command.span())
        .chain(scan.gaps().iter().map(|gap| gap.span()));
    for span in spans.chain(scan.tree().nodes().map(|node| node.span())) {
        assert!(text.get(span.range()).is_some(), "{span:?} is not a part of the text");
    }
    assert!(
        scan.commands().len() <= context.limits().steps,
        "more commands than the budget allows"
    );
    let any_push = pushes(&scan);
    for narrower in [
        Query::git_push().branch("main"),
        Query::git_push().repo("acme/app"),
        Query::git_push().tag("v*"),
    ] {
        let finding = scan.find(&narrower);
        assert!(finding.answer() <= any_push, "a filter widened the answer");
        assert!(
            !finding.to_string().contains(char::is_control),
            "evidence with a control character"
        );
    }
    assert!(
        scan.gaps().is_empty() || scan.find(&Query::any().writes("src/**")).answer() != Answer::No,
        "a gap was ignored"
    );
    if scan.commands().len() < 200 {
        let json = serde_json::to_string(&scan).unwrap();
        let mut reader = serde_json::Deserializer::from_str(&json);
        reader.disable_recursion_limit();
        let value: serde_json::Value = reader.into_iter().next().unwrap().unwrap();
        assert_eq!(value["commands"].as_array().unwrap().len(), scan.commands().len());
    }
    scan
}

/// Splits an input at its NUL bytes into `N` parts.
pub fn parts<const N: usize>(data: &[u8]) -> [&[u8]; N] {
    let mut parts = data.splitn(N, |&byte| byte == 0);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}
