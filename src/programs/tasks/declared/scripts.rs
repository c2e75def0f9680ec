//! The tasks that mise keeps as scripts, one to a file.

use serde_json::{Map, Value};

use crate::answer::Known;
use crate::programs::document::{Format, items};
use crate::programs::tasks::disk::join;
use crate::programs::tasks::plan::Plan;
use crate::word::Word;
use crate::world::Entry;

/// Each executable below `directory` as a task, with the keys that it would have in `mise.toml`.
/// `lint/go.sh` is `lint:go`, and has the alias `lint:go.sh`.
pub(super) fn tasks_in(directory: &Word, plan: &mut Plan) -> Known<Vec<(String, Value)>> {
    let mut tasks = Vec::new();
    for file in plan.glob("**/*", directory)? {
        let (path, full) = (join(directory, &file), file.replace('/', ":"));
        let stem = full.rsplit_once('.').filter(|(_, end)| !end.contains(':'));
        let name = stem.map_or(&*full, |(stem, _)| stem).trim_end_matches(":_default");
        if plan.disk.entry(&path)? == Some(Entry::Executable) {
            let mut task = header(&plan.read(&path)?.unwrap_or_default());
            task["file"] = path.prefix().into();
            task["aliases"] = [items(&task["aliases"]), &[full.as_str().into()]].concat().into();
            tasks.push((name.to_owned(), task));
        }
    }
    Ok(tasks)
}

/// The table that the `#MISE` comments of a script make up.
fn header(text: &str) -> Value {
    let settings = text.lines().filter_map(|line| {
        let comment = ["#", "//", "::"].iter().find_map(|sign| line.strip_prefix(sign))?;
        ["MISE ", " [MISE] ", "[MISE] ", " mise "].iter().find_map(|tag| comment.strip_prefix(tag))
    });
    let one_by_one = settings.clone().filter_map(|line| toml::from_str::<Map<_, _>>(line).ok());
    let whole = Format::Toml.parse(&settings.collect::<Vec<_>>().join("\n"));
    whole.unwrap_or_else(|| one_by_one.flatten().collect())
}
