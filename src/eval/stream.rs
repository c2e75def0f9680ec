//! Text that flows through pipes and substitutions.
//!
//! Most of it is never looked at, so a stream says where its text comes from, and is worked out
//! only when a command needs it.

use std::rc::Rc;
use std::sync::Arc;

use super::Evaluator;
use super::idioms;
use crate::call::Call;
use crate::programs::{self, Surroundings};
use crate::word::{HOLE, Shape, Word};

#[derive(Clone, Debug, Default)]
pub(super) enum Stream {
    /// Output that nothing in the text reads. It stays so whatever is added.
    Ignored,
    /// Input that nothing in the text feeds.
    Unfed,
    #[default]
    Unknown,
    Empty,
    /// With its number of sources, which bounds the work and the depth of recursion.
    From(Rc<Source>, u16),
}

#[derive(Debug)]
pub(super) enum Source {
    Text(Word),
    /// Lines that each stand for any number of found paths, so that reading some leaves the same.
    Listing(Word),
    /// What a program prints, given its input.
    Program(Arc<Call>, Stream),
    /// A file, as this call finds it.
    File(Arc<Call>, Word),
    Sequence(Stream, Stream),
    Either(Stream, Stream),
}

impl PartialEq for Stream {
    fn eq(&self, other: &Stream) -> bool {
        match (self, other) {
            (Stream::From(one, _), Stream::From(another, _)) => Rc::ptr_eq(one, another),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Stream {
    pub fn new(source: Source) -> Stream {
        const MAX_SOURCES: u16 = 200;
        let size = |stream: &Stream| if let Stream::From(_, size) = stream { *size } else { 0 };
        let size = 1 + match &source {
            Source::Text(_) | Source::Listing(_) | Source::File(..) => 0,
            // Reading through a program takes much more of the stack than the others do.
            Source::Program(_, input) => size(input) + if size(input) > 0 { 20 } else { 0 },
            Source::Sequence(one, another) | Source::Either(one, another) => {
                size(one) + size(another)
            }
        };
        if size > MAX_SOURCES { Stream::Unknown } else { Stream::From(Rc::new(source), size) }
    }

    pub fn text(text: Word) -> Stream {
        Stream::new(Source::Text(text))
    }

    /// What is left after a program has read some or all of it.
    pub fn used(&self) -> Stream {
        let stays = matches!(self, Stream::Unfed | Stream::Empty) || self.listing().is_some();
        if stays { self.clone() } else { Stream::Unknown }
    }

    pub fn listing(&self) -> Option<&Word> {
        let Stream::From(source, _) = self else { return None };
        if let Source::Listing(text) = &**source { Some(text) } else { None }
    }

    /// The text, if it takes no working out.
    pub fn given(&self) -> Option<Word> {
        let Stream::From(source, _) = self else { return None };
        if let Source::Text(text) = &**source { Some(text.clone()) } else { None }
    }

    pub fn push_unknown(&mut self) {
        self.push(|| Stream::Unknown);
    }

    /// Adds what `more` gives at the end. It is not asked when the stream is ignored.
    pub fn push(&mut self, more: impl FnOnce() -> Stream) {
        *self = match std::mem::take(self) {
            Stream::Ignored => Stream::Ignored,
            Stream::Empty => more(),
            before => Stream::new(Source::Sequence(before, more())),
        };
    }

    /// Takes in what another path has printed.
    pub fn or(&mut self, other: Stream) {
        if *self != other {
            *self = Stream::new(Source::Either(std::mem::take(self), other));
        }
    }
}

impl Evaluator<'_> {
    /// The texts that `stream` may hold. What is not known of them is `hole`.
    pub(super) fn texts(&self, stream: &Stream, hole: &Word) -> Vec<Word> {
        const MAX_TEXTS: usize = 8;
        self.spend(1);
        let unknown = || self.unknown_from(stream, hole);
        let source = match stream {
            Stream::Empty => return vec![Word::default()],
            Stream::Ignored | Stream::Unfed | Stream::Unknown => return vec![unknown()],
            Stream::From(source, _) => source,
        };
        let mut texts = match &**source {
            Source::Text(text) | Source::Listing(text) => vec![text.clone()],
            Source::File(call, path) => {
                let text = self.inputs(call, &Stream::Unknown).read(path);
                vec![text.ok().flatten().unwrap_or_else(unknown)]
            }
            Source::Program(call, input) => {
                self.spend_on_repository(call);
                let disk = self.inputs(call, input);
                let output = idioms::output(call)
                    .or_else(|| self.which(call))
                    .or_else(|| programs::output(call, &disk));
                vec![output.unwrap_or_else(unknown)]
            }
            Source::Either(one, another) => {
                [self.texts(one, hole), self.texts(another, hole)].concat()
            }
            Source::Sequence(first, second) => {
                let tails = self.texts(second, hole);
                self.texts(first, hole)
                    .iter()
                    .flat_map(|head| tails.iter().map(move |tail| self.concat([head, tail], "")))
                    .collect()
            }
        };
        texts.dedup();
        if texts.len() > MAX_TEXTS { vec![unknown()] } else { texts }
    }

    /// The text that `stream` holds in this round.
    pub(super) fn pick_text(&mut self, stream: &Stream, hole: &Word) -> Word {
        let mut texts = self.texts(stream, hole);
        let choice = self.combinations.choose(texts.len());
        choice.map_or_else(|| self.unknown_from(stream, hole), |at| texts.swap_remove(at))
    }

    /// The text of `stream`, or a hole for `name` if it may hold several.
    pub(super) fn text_of(&self, stream: &Stream, name: &str) -> Word {
        let hole = &Word::unknown(name);
        let mut texts = self.texts(stream, hole);
        texts.pop().filter(|_| texts.is_empty()).unwrap_or_else(|| self.unknown_from(stream, hole))
    }

    /// Joins arguments into one text. A hole that may be no word at all takes in the separators around it.
    pub(super) fn concat_fields(&self, words: &[Word], separator: &str) -> Word {
        if words.iter().all(Word::is_single) {
            return self.concat(words, separator);
        }
        let is_solid = |word: &Word| word.is_single() || word.marked().chars().any(|c| c != HOLE);
        let (last_solid, separator) = (words.iter().rposition(is_solid), Word::from(separator));
        let pieces = words.iter().enumerate().flat_map(|(at, word)| {
            [Some(word), (is_solid(word) && Some(at) < last_solid).then_some(&separator)]
        });
        self.concat(pieces.flatten(), "").with_open_holes(Shape::Text)
    }

    /// Joins words, and pays for the copy. With the budget gone, the result is a hole.
    pub(super) fn concat<'w>(
        &self,
        words: impl IntoIterator<Item = &'w Word> + Clone,
        separator: &str,
    ) -> Word {
        let cost = |word: &Word| (word.marked().len() + separator.len()) / 32 + word.holes().len();
        self.spend(words.clone().into_iter().map(cost).sum());
        if !self.has_steps() { Word::unknown("a long text") } else { Word::join(words, separator) }
    }
}
