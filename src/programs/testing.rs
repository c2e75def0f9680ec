//! Calls and surroundings for the unit tests of `programs`.

use std::path::Path;

use super::Surroundings;
use crate::answer::Known;
use crate::call::Call;
use crate::word::{Shape, Word};
use crate::world::{Context, Entry};

/// A call whose words are `argv`. `"$X"` with its quotes is a hole, and `$X` one that may split.
pub fn call(argv: &[&str], context: &Context) -> Call {
    let word = |text: &&str| match text.as_bytes() {
        [b'"', b'$', ..] => Word::unknown(text),
        [b'$', b'A'..=b'Z'] => Word::hole(text, Shape::Words),
        _ => Word::from(*text),
    };
    Call::new(argv.iter().map(word).collect(), context)
}

/// The disk of a context as it is, and a given standard input.
pub struct Untouched<'a>(pub &'a Context, pub Word);

impl Surroundings for Untouched<'_> {
    fn stdin(&self) -> Word {
        self.1.clone()
    }

    fn has_input(&self) -> bool {
        true
    }

    fn spend(&self, _: usize) -> bool {
        true
    }

    fn entry(&self, path: &Word) -> Known<Option<Entry>> {
        self.0.entry(Path::new(path.require()?))
    }

    fn read(&self, path: &Word) -> Known<Option<Word>> {
        Ok(self
            .0
            .read(Path::new(path.require()?))?
            .map(|bytes| String::from_utf8_lossy(&bytes).as_ref().into()))
    }

    fn list(&self, directory: &Word) -> Known<Option<Vec<String>>> {
        self.0.list(Path::new(directory.require()?))
    }
}
