//! A scan, and the answers to questions about it.

use cmdscan::policy::{Decision, Verdict};
use cmdscan::{Answer, Command, Proof, Word};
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
    outcome: Outcome<'a>,
    text: &'a str,
}

enum Outcome<'a> {
    Any(cmdscan::Finding<'a>),
    All(Proof<'a>),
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
        let nth = |index| self.scan.find_all(query).nth(index).unwrap_or(cmdscan::Finding::No);
        let outcome = match index {
            Some(index) => Outcome::Any(nth(index)),
            None if question.of_all => Outcome::All(self.scan.all(query)),
            None => Outcome::Any(self.scan.find(query)),
        };
        Finding { outcome, text: &self.text }
    }

    /// The answer for each command that matches or may, and for each gap.
    pub fn find_all(&self, question: &Question) -> Result<Vec<Answer>> {
        if question.of_all {
            return Err(ErrorKind::Type.because("`all` has one answer, and is a method of its own"));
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
        match &self.outcome {
            Outcome::Any(finding) => finding.answer(),
            Outcome::All(proof) => proof.answer(),
        }
    }

    /// The answer and its evidence, as `cmdscan query` prints them.
    pub fn summary(&self) -> String {
        match &self.outcome {
            Outcome::Any(finding) => finding.to_string(),
            Outcome::All(proof) => proof.to_string(),
        }
    }

    /// An object with the `command` that decides the answer or the `gap`, if there is one.
    pub fn evidence(&self, language: Language) -> Value {
        let (mut form, command) = match &self.outcome {
            Outcome::Any(it @ cmdscan::Finding::Yes(hit)) => (json!(it), Some(hit.command())),
            Outcome::All(it @ Proof::No(example)) => (json!(it), Some(example.command())),
            Outcome::Any(finding) => (json!(finding), None),
            Outcome::All(proof) => (json!(proof), None),
        };
        command.into_iter().for_each(|command| extend(&mut form["command"], command));
        language.adapt(form, self.text)
    }

    /// The verdict of a rule, or null. Each `action` asks about an unknown.
    ///
    /// `deny` denies a yes, `ask` asks about it, and `require` denies a no.
    pub fn verdict(self, action: &str, rule: Option<&str>, reason: &str) -> Value {
        let (rule, answer) = (rule.unwrap_or(verdict::UNNAMED_RULE), self.answer());
        if answer == if action == "require" { Answer::Yes } else { Answer::No } {
            return Value::Null;
        }
        let denial = |message| Some(Verdict::new(Decision::Deny, rule, message));
        let mut found = match self.outcome {
            Outcome::Any(cmdscan::Finding::No) | Outcome::All(Proof::Yes) => denial(reason.into()),
            Outcome::All(Proof::No(example)) => denial(format!("{reason}\nFound: {example}")),
            Outcome::Any(finding) => Verdict::forbidding(finding, rule, reason),
            Outcome::All(Proof::Unknown(gap)) => {
                Verdict::forbidding(cmdscan::Finding::Unknown(gap), rule, reason)
            }
        };
        if let Some(verdict) = found.as_mut().filter(|_| action == "ask") {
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
