//! Calls for the unit tests of `programs`.

use crate::call::Call;
use crate::word::{Shape, Word};
use crate::world::Context;

/// A call whose words are `argv`. `"$X"` with its quotes is a hole, and `$X` one that may split.
pub fn call(argv: &[&str], context: &Context) -> Call {
    let word = |text: &&str| match text.as_bytes() {
        [b'"', b'$', ..] => Word::unknown(text),
        [b'$', b'A'..=b'Z'] => Word::hole(text, Shape::Words),
        _ => Word::from(*text),
    };
    Call::new(argv.iter().map(word).collect(), context)
}
