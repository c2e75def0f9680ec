//! A scan, and the answers to questions about it.

use cmdscan::policy::{Decision, Verdict};
use cmdscan::{Answer, Command, Word};
use serde_json::{Value, json};

use crate::place::Place;
use crate::{ErrorKind, Language, Question, Result, read_options, verdict};

/// A scan with its text.
pub struct Scan {
    pub(crate) scan: cmdscan::Scan,
    pub(crate) text: String,
}

/// The answer to a question, with its evidence.
///
/// It borrows its scan, so a binding keeps the question and asks again when it is asked for more
/// than the answer. The scan has cached the facts by then.
pub struct Finding<'a> {
    finding: cmdscan::Finding<'a>,
    text: &'a str,
}

impl Scan {
    /// Scans `text`. The options are `cwd`, `env`, `shell` and `text_only`.
    pub fn new(text: String, options: &Value) -> Result<Scan> {
        let context = read_options::<Place>(options)?.context()?;
        Ok(Scan { scan: cmdscan::scan(&text, &context), text })
    }

    /// The answer to `question`, or with an `index` that one of [`Scan::find_all`].
    pub fn find(&self, question: &Question, index: Option<usize>) -> Finding<'_> {
        let query = &question.query;
        let finding = match index {
            Some(index) => self.scan.find_all(query).nth(index).unwrap_or(cmdscan::Finding::No),
            None => self.scan.find(query),
        };
        Finding { finding, text: &self.text }
    }

    /// The answer for each command that matches or may, and for each gap.
    pub fn find_all(&self, question: &Question) -> Result<Vec<Answer>> {
        if question.of_all {
            return Err(ErrorKind::Type.because("`all` has one answer, so it belongs to `find`"));
        }
        Ok(self.scan.find_all(&question.query).map(|finding| finding.answer()).collect())
    }

    /// An object with the `commands` and the `tree`.
    pub fn contents(&self, language: Language) -> Value {
        let mut contents = json!(self.scan);
        let forms = contents["commands"].as_array_mut().into_iter().flatten();
        forms.zip(self.scan.commands()).for_each(|(form, command)| extend(form, command));
        language.adapt(contents, &self.text)
    }

    /// The list of gaps.
    pub fn gaps(&self, language: Language) -> Value {
        language.adapt(json!(self.scan.gaps()), &self.text)
    }

    /// `text` without the values that the scan took from the environment and from files.
    pub fn hide(&self, text: &str) -> String {
        cmdscan::redact(&self.scan.mask().hide(text)).into_owned()
    }
}

impl Finding<'_> {
    /// Yes, no or unknown.
    pub fn answer(&self) -> Answer {
        self.finding.answer()
    }

    /// The answer and its evidence, as `cmdscan query` prints them.
    pub fn summary(&self) -> String {
        self.finding.to_string()
    }

    /// An object with the `command` or the `gap`, if there is one.
    pub fn evidence(&self, language: Language) -> Value {
        let mut form = json!(self.finding);
        if let cmdscan::Finding::Yes(hit) = &self.finding {
            extend(&mut form["command"], hit.command());
        }
        language.adapt(form, self.text)
    }

    /// The verdict that denies a yes, or with `only_ask` asks about it, and asks about an unknown.
    /// It is null for a no.
    pub fn forbid(self, rule: Option<&str>, reason: &str, only_ask: bool) -> Value {
        let rule = rule.unwrap_or(verdict::UNNAMED_RULE);
        let mut found = Verdict::forbidding(self.finding, rule, reason);
        if let Some(verdict) = found.as_mut().filter(|_| only_ask) {
            verdict.decision = Decision::Ask;
            verdict.hits.iter_mut().for_each(|hit| hit.decision = Decision::Ask);
        }
        verdict::to_json(found)
    }
}

/// Adds what a program needs beyond the JSON form, which is made to be shown.
fn extend(form: &mut Value, command: &Command) {
    form["text"] = json!(command.to_string());
    form["push"] = form["git"]["push"].clone();
    form["real_argv"] = command.argv().iter().map(Word::known).collect();
}
