//! `cmdscan._native`, which the classes in `../cmdscan/` wrap. `_native.pyi` has its types.

mod convert;

use std::sync::Arc;

use cmdscan::Answer;
use cmdscan_bindings::{self as shared, Language::Python as PYTHON, catching};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::{Value, json};

use self::convert::{Json, exception};

/// Runs `work` while other Python threads go on, and raises its error or its panic.
fn run<T: Send>(py: Python, work: impl FnOnce() -> shared::Result<T> + Send) -> PyResult<T> {
    py.detach(|| catching(work)).map_err(exception)
}

/// A lone surrogate, which is how Python holds a byte that is not UTF-8, becomes one U+FFFD.
fn text_of(text: &Bound<PyString>) -> PyResult<String> {
    if let Ok(text) = text.to_cow() {
        return Ok(text.into_owned());
    }
    let units: Vec<u8> = text.call_method1("encode", ("utf-32-le", "surrogatepass"))?.extract()?;
    let character = |&unit| char::from_u32(u32::from_le_bytes(unit)).unwrap_or('\u{fffd}');
    Ok(units.as_chunks().0.iter().map(character).collect())
}

/// The place of `answer` in `ANSWERS` of `_records.py`.
fn index_of(answer: Answer) -> usize {
    match answer {
        Answer::Yes => 0,
        Answer::No => 1,
        Answer::Unknown => 2,
    }
}

#[pyclass(frozen, module = "cmdscan._native")]
struct Question(Arc<shared::Question>);

#[pymethods]
impl Question {
    #[new]
    fn new(pattern: String, filters: Json) -> PyResult<Question> {
        catching(|| shared::Question::new(pattern, filters.0)).map(Question).map_err(exception)
    }
}

#[pyclass(frozen, module = "cmdscan._native")]
struct Scan(shared::Scan);

#[pymethods]
impl Scan {
    #[new]
    fn new(py: Python, text: &Bound<PyString>, options: Json) -> PyResult<Scan> {
        let text = text_of(text)?;
        run(py, || shared::Scan::new(text, &options.0).map(Scan))
    }

    fn find(&self, py: Python, question: &Question) -> PyResult<usize> {
        run(py, || Ok(index_of(self.0.find(&question.0, None).answer())))
    }

    fn find_all(&self, py: Python, question: &Question) -> PyResult<Vec<usize>> {
        run(py, || Ok(self.0.find_all(&question.0)?.into_iter().map(index_of).collect()))
    }

    fn summary(&self, py: Python, question: &Question, index: Option<usize>) -> PyResult<String> {
        run(py, || Ok(self.0.find(&question.0, index).summary()))
    }

    fn evidence(&self, py: Python, question: &Question, index: Option<usize>) -> PyResult<Json> {
        run(py, || Ok(Json(self.0.find(&question.0, index).evidence(PYTHON))))
    }

    fn apply_rule(
        &self,
        py: Python,
        question: &Question,
        index: Option<usize>,
        rule: Option<String>,
        reason: String,
        action: String,
    ) -> PyResult<Json> {
        let finding = || self.0.find(&question.0, index);
        run(py, || Ok(Json(finding().verdict(&action, rule.as_deref(), &reason))))
    }

    fn contents(&self, py: Python) -> PyResult<Json> {
        run(py, || Ok(Json(self.0.contents(PYTHON))))
    }

    fn gaps(&self, py: Python) -> PyResult<Json> {
        run(py, || Ok(Json(self.0.gaps(PYTHON))))
    }

    fn hide(&self, py: Python, text: String) -> PyResult<String> {
        run(py, || Ok(self.0.hide(&text)))
    }
}

#[pyclass(frozen, module = "cmdscan._native")]
struct Policy(shared::Policy);

#[pymethods]
impl Policy {
    #[new]
    fn new(py: Python, source: String, argument: String, options: Json) -> PyResult<Policy> {
        run(py, || shared::Policy::new(&source, &argument, &options.0).map(Policy))
    }

    fn decide(&self, py: Python, text: &Bound<PyString>, options: Json) -> PyResult<Json> {
        let text = text_of(text)?;
        run(py, || self.0.decide(text, &options.0).map(Json))
    }

    fn judge(&self, py: Python, call: &Call) -> PyResult<Json> {
        run(py, || Ok(Json(self.0.judge(&call.0))))
    }

    fn scan(&self, py: Python, text: &Bound<PyString>, options: Json) -> PyResult<Scan> {
        let text = text_of(text)?;
        run(py, || self.0.scan(text, &options.0).map(Scan))
    }

    fn rule_names(&self, py: Python) -> PyResult<Vec<String>> {
        run(py, || Ok(self.0.rule_names()))
    }
}

#[pyclass(frozen, module = "cmdscan._native")]
struct Call(shared::Call);

#[pymethods]
impl Call {
    #[new]
    fn new(py: Python, payload: &Bound<PyString>) -> PyResult<Call> {
        let payload = text_of(payload)?;
        run(py, || shared::Call::parse(&payload).map(Call))
    }

    fn describe(&self, py: Python) -> PyResult<Json> {
        run(py, || Ok(Json(self.0.describe(PYTHON))))
    }

    fn payload(&self) -> &str {
        self.0.payload()
    }

    fn scan(&self, py: Python) -> PyResult<Scan> {
        run(py, || Ok(Scan(self.0.scan())))
    }
}

#[pyfunction]
fn verdict(py: Python, form: Json) -> PyResult<Json> {
    run(py, || shared::verdict(&form.0).map(Json))
}

#[pyfunction]
fn run_hook(check: &Bound<PyAny>, options: Json) -> PyResult<u8> {
    let check = |call| -> Value {
        let outcomes = check.call1((Call(call),)).and_then(|it| it.extract::<Json>());
        outcomes.map_or_else(|error| json!([error.to_string()]), |outcomes| outcomes.0)
    };
    catching(|| Ok(shared::run_hook(&options.0, check))).map_err(exception)
}

/// Lets the tests see what becomes of a panic.
#[cfg(debug_assertions)]
#[pyfunction]
fn panic(py: Python) -> PyResult<()> {
    run(py, || panic!("on request"))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", shared::VERSION)?;
    module.add_class::<Question>()?;
    module.add_class::<Scan>()?;
    module.add_class::<Policy>()?;
    module.add_class::<Call>()?;
    #[cfg(debug_assertions)]
    module.add_function(wrap_pyfunction!(panic, module)?)?;
    module.add_function(wrap_pyfunction!(verdict, module)?)?;
    module.add_function(wrap_pyfunction!(run_hook, module)?)
}
