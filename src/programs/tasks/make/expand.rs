//! Expands references to variables, and decides conditions where their values are known.

use super::variables::Origin;
use super::{Make, syntax, text};
use crate::answer::{Known, Truth};
use crate::programs::tasks::marks::{Mark, is_known, is_mark, runs};
use crate::programs::tasks::plan::Planner;

impl Make<'_, '_> {
    pub fn expand(&mut self, text: &str) -> Known<String> {
        if !text.contains('$') && is_known(text) {
            return self.plan.spend(text.len()).map(|()| text.to_owned());
        }
        self.nested(|make| make.expand_parts(text))
    }

    fn expand_parts(&mut self, mut rest: &str) -> Known<String> {
        self.plan.spend(rest.len())?;
        let mut expanded = String::new();
        while !rest.is_empty() {
            let (literal, tail) = rest.split_at(rest.find('$').unwrap_or(rest.len()));
            for (known, mark) in runs(literal) {
                expanded.push_str(known);
                match mark.and_then(|mark| self.plan.marks.get(mark)) {
                    Some(Mark::Unexpanded(texts)) => {
                        let texts: Known<Vec<_>> =
                            texts.clone().iter().map(|text| self.expand(text)).collect();
                        expanded += &self.plan.marks.either(texts?);
                    }
                    _ => expanded.extend(mark),
                }
            }
            if tail.is_empty() {
                break;
            }
            let reference;
            (reference, rest) = tail.split_at(syntax::reference_length(tail));
            let value = match reference.as_bytes() {
                b"$$" | b"$" => "$".to_owned(),
                [_, b'(' | b'{', ..] => {
                    let inside = &reference[2..];
                    self.reference(inside.strip_suffix([')', '}']).unwrap_or(inside))?
                }
                _ => self.value(&reference[1..])?,
            };
            self.plan.spend(value.len())?;
            expanded += &value;
        }
        Ok(expanded)
    }

    /// What stands between the brackets of `$(…)`.
    fn reference(&mut self, inside: &str) -> Known<String> {
        if let Some((name, arguments)) = inside.split_once([' ', '\t', '\\'])
            && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            let arguments = syntax::joined(&inside[inside.len() - arguments.len() - 1..]);
            if let Some(result) = self.function(name, arguments.trim_start_matches([' ', '\t'])) {
                return result;
            }
        }
        let name = self.expand(inside)?;
        self.each(&name, |make, name| {
            let substitution =
                name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)));
            let Some((name, (from, to))) = substitution else { return make.value(name) };
            let stem = if from.contains('%') { "" } else { "%" };
            let value = make.value(name)?;
            make.apply("patsubst", &[format!("{stem}{from}"), format!("{stem}{to}"), value])
        })
    }

    pub fn value(&mut self, name: &str) -> Known<String> {
        if let Ok(index) = name.parse::<usize>() {
            return Ok(self.arguments.get(index).cloned().unwrap_or_default());
        }
        if let [b'@' | b'<' | b'^' | b'?' | b'*' | b'+' | b'|', part @ (b'D' | b'F')] =
            name.as_bytes()
        {
            let paths = self.value(&name[..1])?;
            return Ok(text::each_word(&paths, |path| match (path.rsplit_once('/'), part) {
                (Some((directory, _)), b'D') => directory,
                (None, b'D') => ".",
                (Some((_, file)), _) => file,
                (None, _) => path,
            }));
        }
        let variable = self.variable(&self.plan.marks.settled(name));
        match variable.origin {
            Origin::Undefined if is_known(&self.plan.marks.settled(name)) => Ok(self.absent(name)),
            Origin::Undefined => self.computed(name),
            _ => self.expand(&variable.text),
        }
    }

    /// A variable whose name is partly unknown may be any that the known parts allow.
    fn computed(&mut self, name: &str) -> Known<String> {
        if name.chars().all(is_mark) {
            return Ok(self.plan.marks.import(&crate::Word::unknown("a variable of unknown name")));
        }
        let mut values = vec![String::new()];
        for (other, variable) in self.variables.clone() {
            self.plan.spend(0)?;
            if self.are_equal(name, &other) != Truth::No {
                values.push(self.expand(&variable.text)?);
            }
        }
        Ok(self.plan.marks.either(values))
    }

    /// Whether `test` holds for every text that `text` may be, for none, or for some.
    pub fn decide(&mut self, text: &str, test: impl Fn(&Self, &str) -> Truth) -> Known<Truth> {
        let truths: Vec<_> =
            self.plan.variants(text)?.iter().map(|text| test(self, text)).collect();
        let agree = truths.windows(2).all(|pair| pair[0] == pair[1]);
        Ok(truths
            .into_iter()
            .next()
            .filter(|_| agree)
            .unwrap_or_else(|| Truth::Unknown(self.plan.marks.reason(text))))
    }

    /// Whether `value` has more than blanks.
    pub fn is_true(&mut self, value: &str) -> Known<Truth> {
        self.decide(value, |make, text| {
            Truth::from(text.contains(|c: char| !c.is_whitespace() && !is_mark(c)))
                .or(|| !make.are_equal(text.trim(), ""))
        })
    }

    /// Follows the arm that `condition` picks, or both when it is not decided.
    pub fn branch(
        &mut self,
        condition: Truth,
        mut arm: impl FnMut(&mut Self, bool) -> Known<String>,
    ) -> Known<String> {
        if !matches!(condition, Truth::Unknown(_)) {
            return arm(self, condition == Truth::Yes);
        }
        let base = self.variables.clone();
        self.undecided += 1;
        let one = arm(self, true);
        let after = std::mem::replace(&mut self.variables, base.clone());
        let other = arm(self, false);
        self.undecided -= 1;
        self.join(&base, &after)?;
        Ok(self.plan.marks.either([one?, other?]))
    }
}
