//! The addon that the classes in this directory wrap. `native.ts` has its types.
//!
//! Options and results cross as JSON text, which V8 reads and writes faster than Node-API builds
//! objects.

mod recent;

use std::sync::Arc;

use cmdscan::Answer;
use cmdscan_bindings::Language::JavaScript;
use cmdscan_bindings::{self as shared, ErrorKind, Question, Scan, catching};
use napi::bindgen_prelude::Function;
use napi_derive::napi;
use serde_json::{Value, json};

/// A failure is thrown with the name of its [`ErrorKind`] as its `code`.
type Result<T> = napi::Result<T, String>;

fn run<T>(work: impl FnOnce() -> shared::Result<T>) -> Result<T> {
    catching(work).map_err(|error| napi::Error::new(format!("{:?}", error.kind), error.message))
}

/// Runs `work` on the scan that has this number. It gives `None` if that is no longer kept.
fn on_scan<T>(number: f64, work: impl FnOnce(&Scan) -> shared::Result<T>) -> Result<Option<T>> {
    run(|| recent::get(number).map(|scan| work(&scan)).transpose())
}

fn parse(json: &str) -> shared::Result<Value> {
    serde_json::from_str(json).map_err(|error| ErrorKind::Type.because(error))
}

fn question(pattern: String, filters: &str) -> shared::Result<Arc<Question>> {
    Question::new(pattern, parse(filters)?)
}

/// The place of `answer` in `ANSWERS` of `scan.ts`.
fn index_of(answer: Answer) -> u32 {
    match answer {
        Answer::Yes => 0,
        Answer::No => 1,
        Answer::Unknown => 2,
    }
}

#[napi]
pub fn version() -> &'static str {
    shared::VERSION
}

#[napi]
pub fn scan(text: String, options: String) -> Result<f64> {
    run(|| Scan::new(text, &parse(&options)?).map(recent::add))
}

#[napi]
pub fn find(
    scan: f64,
    pattern: String,
    filters: String,
    index: Option<u32>,
) -> Result<Option<u32>> {
    on_scan(scan, |scan| Ok(index_of(finding(scan, pattern, &filters, index)?.answer())))
}

#[napi]
pub fn find_all(scan: f64, pattern: String, filters: String) -> Result<Option<Vec<u32>>> {
    on_scan(scan, |scan| {
        Ok(scan.find_all(&*question(pattern, &filters)?)?.into_iter().map(index_of).collect())
    })
}

fn finding<'a>(
    scan: &'a Scan,
    pattern: String,
    filters: &str,
    index: Option<u32>,
) -> shared::Result<shared::Finding<'a>> {
    Ok(scan.find(&*question(pattern, filters)?, index.map(|index| index as usize)))
}

#[napi]
pub fn summary(
    scan: f64,
    pattern: String,
    filters: String,
    index: Option<u32>,
) -> Result<Option<String>> {
    on_scan(scan, |scan| Ok(finding(scan, pattern, &filters, index)?.summary()))
}

#[napi]
pub fn evidence(
    scan: f64,
    pattern: String,
    filters: String,
    index: Option<u32>,
) -> Result<Option<String>> {
    on_scan(scan, |scan| {
        Ok(finding(scan, pattern, &filters, index)?.evidence(JavaScript).to_string())
    })
}

#[napi]
pub fn apply_rule(
    scan: f64,
    pattern: String,
    filters: String,
    index: Option<u32>,
    rule: Option<String>,
    reason: String,
    action: String,
) -> Result<Option<String>> {
    on_scan(scan, |scan| {
        let finding = finding(scan, pattern, &filters, index)?;
        Ok(finding.verdict(&action, rule.as_deref(), &reason).to_string())
    })
}

#[napi]
pub fn contents(scan: f64) -> Result<Option<String>> {
    on_scan(scan, |scan| Ok(scan.contents(JavaScript).to_string()))
}

#[napi]
pub fn gaps(scan: f64) -> Result<Option<String>> {
    on_scan(scan, |scan| Ok(scan.gaps(JavaScript).to_string()))
}

#[napi]
pub fn hide(scan: f64, text: String) -> Result<Option<String>> {
    on_scan(scan, |scan| Ok(scan.hide(&text)))
}

#[napi]
pub struct Policy(shared::Policy);

#[napi]
impl Policy {
    #[napi(constructor)]
    pub fn new(source: String, argument: String, options: String) -> Result<Policy> {
        run(|| shared::Policy::new(&source, &argument, &parse(&options)?).map(Policy))
    }

    #[napi]
    pub fn decide(&self, text: String, options: String) -> Result<String> {
        run(|| Ok(self.0.decide(text, &parse(&options)?)?.to_string()))
    }

    #[napi]
    pub fn judge(&self, call: &Call) -> Result<String> {
        run(|| Ok(self.0.judge(&call.0).to_string()))
    }

    #[napi]
    pub fn scan(&self, text: String, options: String) -> Result<f64> {
        run(|| self.0.scan(text, &parse(&options)?).map(recent::add))
    }

    #[napi]
    pub fn rule_names(&self) -> Result<Vec<String>> {
        run(|| Ok(self.0.rule_names()))
    }
}

#[napi]
pub struct Call(shared::Call);

#[napi]
impl Call {
    #[napi(constructor)]
    pub fn new(payload: String) -> Result<Call> {
        run(|| shared::Call::parse(&payload).map(Call))
    }

    #[napi]
    pub fn describe(&self) -> Result<String> {
        run(|| Ok(self.0.describe(JavaScript).to_string()))
    }

    #[napi]
    pub fn payload(&self) -> String {
        self.0.payload().into()
    }

    #[napi]
    pub fn scan(&self) -> Result<f64> {
        run(|| Ok(recent::add(self.0.scan())))
    }
}

#[napi]
pub fn verdict(form: String) -> Result<String> {
    run(|| Ok(shared::verdict(&parse(&form)?)?.to_string()))
}

#[napi]
pub fn run_hook(check: Function<Call, String>, options: String) -> Result<u8> {
    let check = |call| {
        let outcomes = check.call(Call(call)).map_err(|error| error.to_string());
        let outcomes = outcomes.and_then(|json| parse(&json).map_err(|error| error.message));
        outcomes.unwrap_or_else(|cause| json!([cause]))
    };
    run(|| Ok(shared::run_hook(&parse(&options)?, check)))
}

/// Lets the tests see what becomes of a panic.
#[cfg(debug_assertions)]
#[napi]
pub fn panic() -> Result<()> {
    run(|| panic!("on request"))
}
