//! A pattern with its filters.

use std::cell::RefCell;
use std::sync::Arc;

use cmdscan::Query;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::{ErrorKind, Result, read_options};

/// The arguments of `find`, parsed.
#[derive(Debug)]
pub struct Question {
    pub(crate) query: Query,
    /// Whether every command must match, as with `cmdscan query --all`.
    pub(crate) of_all: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of filters")]
struct Filters {
    repo: Option<Values>,
    branch: Option<Values>,
    tag: Option<Values>,
    reads: Option<Values>,
    writes: Option<Values>,
    deletes: Option<Values>,
    #[serde(alias = "relativeTo")]
    relative_to: Option<String>,
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Values {
    One(String),
    Several(Vec<String>),
}

const MAX_CACHED: usize = 256;

thread_local! {
    /// A caller repeats the pattern with each scan, and parsing it can take as long as the scan.
    static CACHE: RefCell<HashMap<(String, Value), Arc<Question>>> = RefCell::default();
}

impl Question {
    /// Parses `pattern` and `filters`, or finds them parsed already.
    pub fn new(pattern: String, filters: Value) -> Result<Arc<Question>> {
        let key = (pattern, filters);
        if let Some(question) = CACHE.with_borrow(|cache| cache.get(&key).cloned()) {
            return Ok(question);
        }
        let question = Arc::new(Question::parse(&key.0, read_options(&key.1)?)?);
        CACHE.with_borrow_mut(|cache| {
            if cache.len() == MAX_CACHED {
                cache.clear();
            }
            cache.insert(key, question.clone());
        });
        Ok(question)
    }

    fn parse(pattern: &str, filters: Filters) -> Result<Question> {
        let invalid = |error| ErrorKind::Pattern.because(error);
        let mut query = Query::parse(pattern).map_err(invalid)?;
        for (name, values, add) in [
            ("repo", filters.repo, Query::repo as fn(Query, String) -> Query),
            ("branch", filters.branch, Query::branch),
            ("tag", filters.tag, Query::tag),
            ("reads", filters.reads, Query::reads),
            ("writes", filters.writes, Query::writes),
            ("deletes", filters.deletes, Query::deletes),
        ] {
            query = match values {
                None => query,
                Some(Values::One(value)) => add(query, value),
                // It could mean "none of them" as well as "no filter".
                Some(Values::Several(values)) if values.is_empty() => {
                    return Err(ErrorKind::Pattern.because(format!("`{name}` is an empty list")));
                }
                Some(Values::Several(values)) => values.into_iter().fold(query, add),
            };
        }
        query = filters.relative_to.into_iter().fold(query, Query::relative_to);
        query.check().map_err(invalid)?;
        Ok(Question { query, of_all: filters.all })
    }
}
