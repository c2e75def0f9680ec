//! `deno task`, which runs the tasks of `deno.json` and the scripts of `package.json`.

use serde_json::Value;

use crate::answer::Known;
use crate::fs::paths::parent;
use crate::programs::Code;
use crate::programs::tasks::disk::{ancestors, invalid, join, selects};
use crate::programs::tasks::plan::{Plan, Planner, Site, not_followed};
use crate::programs::tasks::script::with_arguments;
use crate::word::Word;

pub(crate) fn deno_task(plan: &mut Plan) -> Known<()> {
    let words = plan.call.args();
    let Some(at) = words.iter().position(|word| word.is("task")) else { return Ok(()) };
    let [name, extra @ ..] = &words[at + 1..] else { return Ok(()) };
    if words[0].prefix().starts_with('-') || at == 0 && name.prefix().starts_with('-') {
        return Err(not_followed("`deno task` with options"));
    } else if at > 0 {
        return Ok(());
    }
    let start = plan.directory(None)?;
    let files = |directory| ["deno.json", "deno.jsonc"].map(|name| join(&directory, name));
    for file in ancestors(&start).flat_map(files) {
        let Some(text) = plan.read(&file)? else { continue };
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let config: Value =
            serde_json::from_str(&lines.collect::<String>()).map_err(|_| invalid(&file))?;
        for (own, task) in config["tasks"].as_object().into_iter().flatten() {
            let site = Site::new(&format!("deno task {own}"), parent(&file));
            plan.given(selects(name, own), |plan| {
                let needed = task["dependencies"].as_array().into_iter().flatten();
                for other in needed.filter_map(Value::as_str) {
                    plan.launch(Code::Argv(["deno", "task", other].map(Word::from).into()), &site);
                }
                let command = task.as_str().or(task["command"].as_str()).unwrap_or("");
                plan.run(&with_arguments(command, extra), &site)
            })?;
        }
        if !config["tasks"][name.marked()].is_null() {
            return Ok(());
        }
    }
    super::helpers::run_matching(name, &[&["--".into()], extra].concat(), plan)
}
