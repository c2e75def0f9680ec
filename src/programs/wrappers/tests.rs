use super::invocation::Invocation;
use super::table::{NAMES, find};
use crate::word::Word;
use crate::world::Context;

#[test]
fn every_row_is_well_formed() {
    for name in NAMES {
        assert_eq!(find(name).unwrap().1.check(), Ok(()), "{name}");
    }
}

#[test]
fn every_row_has_a_case() {
    let context = Context::text_only();
    let mut reached = Vec::new();
    for line in include_str!("../../../corpus/wrappers.txt").lines() {
        let Some(command) = line.strip_prefix("yes ") else { continue };
        let words: Vec<Word> =
            command.rsplit(" | ").next().unwrap().split(' ').map(Word::from).collect();
        for end in 1..=words.len() {
            let invocation = Invocation::read(words[0].marked(), &words[1..end], &context);
            reached.extend(invocation.map(|invocation| invocation.key.to_owned()));
        }
    }
    let missing: Vec<_> =
        NAMES.iter().filter(|&name| !reached.iter().any(|key| key == name)).collect();
    assert!(missing.is_empty(), "corpus/wrappers.txt has no `yes` case for {missing:?}");
}
