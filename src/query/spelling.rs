//! Matching the options that no table lists, by how they are spelt.

use crate::answer::{Cause, Truth};
use crate::programs::ParsedArguments;
use crate::word::Word;

/// An option as it is written.
struct Spelling<'a> {
    word: &'a Word,
    /// Without its dashes and its value.
    name: &'a str,
    has_one_dash: bool,
    /// What follows an `=`.
    attached: Option<Word>,
}

impl<'a> Spelling<'a> {
    fn new(word: &'a Word) -> Spelling<'a> {
        let text = word.marked();
        let name = text.split('=').next().unwrap_or(text).trim_start_matches('-');
        let attached = word.split_once('=').map(|(_, value)| value);
        Spelling { word, name, has_one_dash: !text.starts_with("--"), attached }
    }

    /// Whether it looks like one-letter options, as `-rf` does and `-force` does not.
    fn is_bundle(&self) -> bool {
        self.has_one_dash
            && self.name.len() <= 4
            && self.name.bytes().all(|c| c.is_ascii_alphabetic())
    }

    /// Whether some program could take this for the option `wanted`.
    fn resembles(&self, wanted: &Spelling) -> bool {
        let has_initial = |short: &Spelling, long: &Spelling| {
            let initial = long.name.chars().next();
            short.is_bundle()
                && short.name.chars().any(|letter| Some(letter.to_ascii_lowercase()) == initial)
        };
        match (self.has_one_dash, wanted.has_one_dash) {
            (true, true) => {
                wanted.is_bundle() && wanted.name.chars().all(|letter| self.name.contains(letter))
            }
            (true, false) => has_initial(self, wanted),
            (false, true) => has_initial(wanted, self),
            // A longer name is another option, as `--force-with-lease` is.
            (false, false) => !self.name.is_empty() && wanted.name.starts_with(self.name),
        }
    }
}

/// Whether the command `found` has each unlisted option of the pattern `wanted`.
pub(super) fn has_unlisted(wanted: &ParsedArguments, found: &ParsedArguments) -> Truth {
    let words = wanted.args.unlisted.iter().filter_map(|&index| wanted.words.get(index));
    Truth::all(words.map(|word| has(&Spelling::new(word), found).or(|| found.args.hides_options())))
}

fn has(wanted: &Spelling, found: &ParsedArguments) -> Truth {
    let words = found.words.iter().enumerate().take_while(|(_, word)| !word.is("--"));
    let options = words.filter(|(_, word)| word.prefix().starts_with('-'));
    let options = options.map(|(index, word)| (index, Spelling::new(word)));
    let is_in_a_bundle = |letter: char| {
        options.clone().any(|(_, option)| option.is_bundle() && option.name.contains(letter))
    };
    if wanted.attached.is_none() && wanted.is_bundle() && wanted.name.chars().all(is_in_a_bundle) {
        return Truth::Yes;
    }
    Truth::any(options.map(|(index, option)| {
        let has_value = || match (&wanted.attached, &option.attached) {
            (None, value) => value.as_ref().is_none_or(|value| !value.is("false")).into(),
            (Some(glob), value) => (value.as_ref().or(found.words.get(index + 1)))
                .map_or(Truth::No, |value| value.matches(glob.marked())),
        };
        if Word::from(option.name).matches(wanted.name) == Truth::Yes {
            has_value()
        } else if !found.has_spec
            && found.args.unlisted.binary_search(&index).is_ok()
            && option.resembles(wanted)
        {
            let text =
                format!("cmdscan does not know whether {} means {}", option.word, wanted.word);
            Truth::Unknown(Cause::Unlisted.because(text))
        } else {
            Truth::No
        }
    }))
}
