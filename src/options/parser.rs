//! Reads arguments by a [`Spec`].

use super::{Definition, Given, Parsed, Spec, Takes};
use crate::answer::Truth;
use crate::word::{HOLE, Shape, Word};

impl<'a> Spec<'a> {
    /// Sorts `args`, which do not include the program's name, into options and operands.
    pub fn parse(&self, args: &'a [Word]) -> Parsed<'a> {
        let mut parser = Parser { spec: self, args, next: 0, parsed: Parsed::default() };
        parser.run();
        parser.parsed
    }

    /// The option that the long `name` stands for, and whether it is negated.
    fn resolve(&self, name: &str) -> Option<(Definition<'a>, bool)> {
        if let Some(definition) = self.find(name) {
            return Some((definition, false));
        }
        let bare = name.strip_prefix("--").filter(|bare| !bare.is_empty())?;
        if !self.bundles {
            return self.find(&name[1..]).map(|definition| (definition, false));
        }
        let opposite = self.negates.then(|| match bare.strip_prefix("no-") {
            Some(positive) => format!("--{positive}"),
            None => format!("--no-{bare}"),
        });
        if let Some(definition) = opposite.as_deref().and_then(|opposite| self.find(opposite)) {
            return Some((definition, true));
        }
        if !self.abbreviates {
            return None;
        }
        let plain = self.starting_with(name).map(|(definition, _)| (definition, false));
        let negated = opposite
            .iter()
            .flat_map(|opposite| self.starting_with(opposite))
            .map(|(definition, _)| (definition, true));
        let mut candidates = plain.chain(negated);
        let first = candidates.next()?;
        candidates.all(|other| other == first).then_some(first)
    }
}

struct Parser<'a, 's> {
    spec: &'s Spec<'a>,
    args: &'a [Word],
    next: usize,
    parsed: Parsed<'a>,
}

impl<'a> Parser<'a, '_> {
    fn run(&mut self) {
        while let Some(word) = self.take() {
            match word.marked().as_bytes() {
                b"--" => {
                    self.parsed.before_double_dash = Some(self.parsed.operands.len());
                    break;
                }
                [b'-', _, ..] => self.option(word),
                [b'+', _, ..] if self.spec.starting_with("+").next().is_some() => self.option(word),
                _ => {
                    if word.known().is_none() && word.starts_with('-') != Truth::No {
                        self.parsed.open.get_or_insert(word);
                    }
                    self.parsed.operands.push(word);
                    if self.spec.stops_at_operand {
                        break;
                    }
                }
            }
        }
        self.parsed.operands.extend(&self.args[self.next..]);
    }

    fn take(&mut self) -> Option<&'a Word> {
        let word = self.args.get(self.next)?;
        self.next += 1;
        if word.may_split() {
            self.parsed.open.get_or_insert(word);
        }
        Some(word)
    }

    fn option(&mut self, word: &'a Word) {
        let index = self.next - 1;
        let text = word.marked();
        let name = text.split_once('=').map_or(text, |(name, _)| name);
        let is_long = text.starts_with("--") || !self.spec.bundles;
        if !name.contains(HOLE)
            && (is_long || name.len() > 2)
            && let Some((definition, negated)) = self.spec.resolve(name)
        {
            let attached = (name.len() < text.len()).then(|| word.slice(name.len() + 1..));
            self.record(definition, negated, attached, index);
        } else if let Some(definition) = self.number(text) {
            self.record(definition, false, Some(word.slice(1..)), index);
        } else if !is_long {
            self.bundle(word, index);
        } else if name.contains(HOLE) {
            self.parsed.open.get_or_insert(word);
        } else {
            self.parsed.unlisted.push(index);
        }
    }

    fn number(&self, text: &str) -> Option<Definition<'a>> {
        text[1..].bytes().all(|byte| byte.is_ascii_digit()).then(|| self.spec.find("-NUM"))?
    }

    fn bundle(&mut self, word: &'a Word, index: usize) {
        let text = word.marked();
        for (at, letter) in text.char_indices().skip(1) {
            if letter == '=' {
                return;
            } else if letter == HOLE {
                // Digits are no options, but the letters after them are.
                if word.holes().iter().all(|hole| hole.shape() == Shape::Number) {
                    continue;
                }
                self.parsed.open.get_or_insert(word);
                return;
            }
            let name = [text.as_bytes()[0], text.as_bytes()[at]];
            let Some(definition) = str::from_utf8(&name).ok().and_then(|name| self.spec.find(name))
            else {
                if self.parsed.unlisted.last() != Some(&index) {
                    self.parsed.unlisted.push(index);
                }
                continue;
            };
            let skips_equals = self.spec.short_equals && text[at + 1..].starts_with('=');
            if definition.takes() == Takes::Nothing && !skips_equals {
                self.record(definition, false, None, index);
                continue;
            }
            let start = at + 1 + usize::from(skips_equals);
            let attached = (at + 1 < text.len()).then(|| word.slice(start..));
            return self.record(definition, false, attached, index);
        }
    }

    fn record(
        &mut self,
        definition: Definition<'a>,
        mut negated: bool,
        mut value: Option<Word>,
        index: usize,
    ) {
        let is_boolean = |word: &Word| match definition.takes() {
            Takes::Nothing => matches!(word.marked(), "true" | "false"),
            Takes::AttachedValue => {
                matches!(word.marked(), "true" | "false" | "always" | "never" | "auto")
            }
            Takes::Value | Takes::TwoValues => false,
        };
        if self.spec.boolean_words
            && value.is_none()
            && self.args.get(self.next).is_some_and(is_boolean)
        {
            value = self.take().cloned();
        }
        match definition.takes() {
            Takes::Value if value.is_none() && !negated => value = self.take().cloned(),
            Takes::TwoValues => value = self.take().and(self.take()).cloned(),
            // Go's parsers switch a flag off with `--flag=false`.
            Takes::Nothing => negated |= value.as_ref().is_some_and(|value| value.is("false")),
            Takes::Value | Takes::AttachedValue => {}
        }
        self.parsed.options.push(Given { definition, negated, value, index });
    }
}
