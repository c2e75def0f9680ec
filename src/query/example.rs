//! Trying the examples of a `[[program]]` entry.

use super::{Filter, Query};
use crate::registry::Example;
use crate::scan::Scan;

impl Example {
    /// What is wrong, if `scan`, which is of the example's command, does not give its answer.
    pub fn failure(&self, scan: &Scan) -> Option<String> {
        let mut query = match Query::parse(self.matches.as_deref().unwrap_or("*")) {
            Ok(query) => query,
            Err(error) => return Some(error.to_string()),
        };
        let globs = [&self.reads, &self.writes, &self.deletes];
        for (filter, glob) in Filter::ON_PATHS.into_iter().zip(globs) {
            query = glob.iter().fold(query, |query, glob| query.with(filter, glob));
        }
        let (finding, wanted) = (scan.find(&query), self.answer.as_deref().unwrap_or("yes"));
        (finding.answer().to_string() != wanted).then(|| {
            format!(
                "the query {query} on `{}` should answer {wanted}, but answers {finding}",
                self.command
            )
        })
    }
}
