//! Between Python's values and JSON's, and from errors to exceptions.

use cmdscan_bindings::{Error, ErrorKind};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFrozenSet, PyList, PySet, PyString, PyTuple};
use serde_json::Value;

pyo3::import_exception!(cmdscan, PatternError);
pyo3::import_exception!(cmdscan, PolicyError);
pyo3::import_exception!(cmdscan, InternalError);

/// No option is nested more deeply. A list that holds itself would be.
const MAX_DEPTH: usize = 8;

pub fn exception(Error { kind, message }: Error) -> PyErr {
    match kind {
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::Value => PyValueError::new_err(message),
        ErrorKind::Pattern => PatternError::new_err(message),
        ErrorKind::Policy => PolicyError::new_err(message),
        ErrorKind::Internal => InternalError::new_err(message),
    }
}

/// A value that is plain dicts, lists and strings in Python.
pub struct Json(pub Value);

impl FromPyObject<'_, '_> for Json {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Json> {
        from_python(&object, MAX_DEPTH).map(Json)
    }
}

impl<'py> IntoPyObject<'py> for Json {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0)
    }
}

fn from_python(object: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    let is_collection = || {
        object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyTuple>()
            || object.is_instance_of::<PySet>()
            || object.is_instance_of::<PyFrozenSet>()
    };
    if object.is_none() {
        Ok(Value::Null)
    } else if let Ok(text) = object.cast::<PyString>() {
        Ok(crate::text_of(text)?.into())
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(flag.is_true().into())
    } else if let Ok(entries) = object.cast::<PyDict>()
        && depth > 0
    {
        let entry = |(key, value): (Bound<PyAny>, _)| {
            Ok((crate::text_of(key.cast()?)?, from_python(&value, depth - 1)?))
        };
        entries.iter().map(entry).collect()
    } else if is_collection() && depth > 0 {
        object.try_iter()?.map(|item| from_python(&item?, depth - 1)).collect()
    } else {
        Err(PyTypeError::new_err(format!("expected a str, not {}", object.get_type().name()?)))
    }
}

fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(number) => number.as_i64().into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            let items = items.iter().map(|item| to_python(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Object(entries) => {
            let dict = PyDict::new(py);
            entries
                .iter()
                .try_for_each(|(key, value)| dict.set_item(key, to_python(py, value)?))?;
            Ok(dict.into_any())
        }
    }
}
