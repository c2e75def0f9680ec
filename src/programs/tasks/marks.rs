//! Unknown parts of a task file's text, each held as one character.
//!
//! Task files are rewritten by string functions before a shell sees them. With each unknown part
//! standing as one unassigned character, those functions work on plain strings.

use std::collections::HashMap;
use std::ops::Range;

use crate::answer::{Cause, Reason};
use crate::word::{Hole, Piece, Shape, Word, WordBuilder};

/// Planes 4 to 13 of Unicode, which hold no characters.
const UNASSIGNED: Range<u32> = 0x4_0000..0xE_0000;

/// How the holes made from marks are named, so that an inner runner reads them as the same marks.
const DATA: &str = "the task's ";
const ABSENT: &str = "the unset ";

/// What a marking character stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    /// A variable that nothing sets: empty, unless the real environment has more than ours.
    Absent(String),
    /// Names or values, such as a program's output, that are taken to hold no shell syntax.
    Data(String),
    /// A hole in the command's own words, which may hold anything that its shape allows.
    Hole(Hole),
    /// One of these texts, by a condition that is not decided.
    Either(Vec<String>),
    /// As [`Mark::Either`], for text that make has yet to expand.
    Unexpanded(Vec<String>),
}

#[derive(Debug, Default)]
pub(super) struct Marks {
    table: Vec<Entry>,
    characters: HashMap<Mark, char>,
}

#[derive(Debug)]
struct Entry {
    mark: Mark,
    may_be_code: bool,
}

pub(super) fn is_mark(c: char) -> bool {
    UNASSIGNED.contains(&c.into())
}

pub(super) fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains(is_mark)
}

impl Marks {
    /// Equal marks share a character, so that two uses of a value compare equal.
    pub fn add(&mut self, mark: Mark) -> String {
        if let Some(character) = self.characters.get(&mark) {
            return character.to_string();
        }
        // The last character stays without an entry, and so stands for anything.
        let next = UNASSIGNED.start + self.table.len() as u32;
        let character = char::from_u32(next).unwrap_or_default();
        if next + 1 < UNASSIGNED.end {
            let may_be_code = match &mark {
                Mark::Absent(_) | Mark::Data(_) => false,
                Mark::Hole(hole) => hole.shape() >= Shape::Text,
                Mark::Either(texts) => texts.iter().any(|text| {
                    has_operator(text) || text.chars().any(|c| is_mark(c) && self.may_be_code(c))
                }),
                Mark::Unexpanded(_) => true,
            };
            self.characters.insert(mark.clone(), character);
            self.table.push(Entry { mark, may_be_code });
        }
        character.to_string()
    }

    fn entry(&self, c: char) -> Option<&Entry> {
        self.table.get(u32::from(c).checked_sub(UNASSIGNED.start)? as usize)
    }

    pub fn get(&self, c: char) -> Option<&Mark> {
        self.entry(c).map(|entry| &entry.mark)
    }

    pub fn data(&mut self, source: &str) -> String {
        self.add(Mark::Data(shown(source)))
    }

    pub fn either(&mut self, texts: impl IntoIterator<Item = String>) -> String {
        let mut texts: Vec<_> = texts.into_iter().collect();
        texts.dedup();
        if texts.len() > 1 { self.add(Mark::Either(texts)) } else { texts.concat() }
    }

    pub fn choices(&self, c: char) -> Option<&[String]> {
        if let Mark::Either(texts) = self.get(c)? { Some(texts) } else { None }
    }

    /// `text` with an unknown value in place of each choice.
    pub fn without_choices(&mut self, text: &str) -> String {
        let mut result = String::new();
        for (known, mark) in runs(text) {
            result += known;
            let Some((mark, texts)) = mark.zip(mark.and_then(|mark| self.choices(mark))) else {
                result.extend(mark);
                continue;
            };
            // What `+=` may have added is apart from the word before it.
            if texts.iter().all(|text| text.is_empty() || text.starts_with(' ')) {
                result.push(' ');
            }
            result += &match self.may_be_code(mark) {
                true => self.import(&self.hole(mark)),
                false => self.data(&choice_name(mark)),
            };
        }
        result
    }

    pub fn import(&mut self, word: &Word) -> String {
        let piece = |piece| match piece {
            Piece::Text(text) => shown(text),
            Piece::Hole(hole) => self.add(
                match (hole.source().strip_prefix(DATA), hole.source().strip_prefix(ABSENT)) {
                    (Some(source), _) => Mark::Data(source.to_owned()),
                    (_, Some(source)) => Mark::Absent(source.to_owned()),
                    _ => Mark::Hole(hole.clone()),
                },
            ),
        };
        word.pieces().map(piece).collect()
    }

    /// `text` as a path or a variable's value, in which what nothing sets is empty.
    pub fn word(&self, text: &str) -> Word {
        let mut word = WordBuilder::default();
        for (known, mark) in runs(text) {
            word.push(&known.into());
            match mark.map(|mark| (mark, self.get(mark))) {
                None | Some((_, Some(Mark::Absent(_)))) => {}
                Some((mark, _)) => word.push(&self.hole(mark)),
            }
        }
        word.finish()
    }

    pub fn hole(&self, mark: char) -> Word {
        match self.get(mark) {
            Some(Mark::Absent(source)) => Word::unknown(&format!("{ABSENT}{source}")),
            Some(Mark::Data(source)) => Word::unknown(&format!("{DATA}{source}")),
            Some(Mark::Either(_)) if !self.may_be_code(mark) => {
                Word::unknown(&format!("{DATA}{}", choice_name(mark)))
            }
            Some(Mark::Hole(hole)) => Word::hole(hole.source(), hole.shape().min(Shape::Text)),
            _ => Word::unknown("a conditional value"),
        }
    }

    pub fn reason(&self, text: &str) -> Reason {
        match text.chars().find(|&c| is_mark(c)) {
            Some(mark) => self.hole(mark).reason(),
            None => Cause::Value.because("a value in a task file is not known"),
        }
    }

    pub fn is_absent(&self, c: char) -> bool {
        matches!(self.get(c), Some(Mark::Absent(_)))
    }

    /// Whether `c` stands for a list of files that exist, which names no task.
    pub fn lists_files(&self, c: char) -> bool {
        let listers = ["$(wildcard ", "$(find ", "$(ls ", "$(git ls-files", "$(go list "];
        matches!(self.get(c), Some(Mark::Data(source)) if listers.iter().any(|lister| source.starts_with(lister)))
    }

    /// `text` as it is when what nothing sets is empty.
    pub fn settled(&self, text: &str) -> String {
        text.replace(|c| self.is_absent(c), "")
    }

    /// Whether `mark` may stand for shell syntax, and not only for arguments.
    pub fn may_be_code(&self, mark: char) -> bool {
        self.entry(mark).is_none_or(|entry| entry.may_be_code)
    }
}

/// A name that tells one choice from another.
fn choice_name(mark: char) -> String {
    format!("conditional value {}", u32::from(mark) - UNASSIGNED.start)
}

fn has_operator(text: &str) -> bool {
    text.contains([';', '&', '|', '`', '<', '>', '\n']) || text.contains("$(")
}

/// `text` with a replacement character for anything that would be taken for a mark.
pub(super) fn shown(text: &str) -> String {
    if is_known(text) { text.to_owned() } else { text.replace(is_mark, "\u{fffd}") }
}

/// Each run of known text, with the mark that ends it.
pub(super) fn runs(text: &str) -> impl Iterator<Item = (&str, Option<char>)> {
    text.split_inclusive(is_mark).map(|run| match run.strip_suffix(is_mark) {
        Some(known) => (known, run.chars().next_back()),
        None => (run, None),
    })
}
