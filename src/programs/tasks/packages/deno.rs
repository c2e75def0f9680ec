//! `deno task`, which runs the tasks of `deno.json` and the scripts of `package.json`.

use serde_json::Value;

use super::manifest::Package;
use super::run_script;
use crate::answer::{Cause, Known, Truth};
use crate::options::Spec;
use crate::programs::paths::parent;
use crate::programs::tasks::disk::{ancestors, invalid, join};
use crate::programs::tasks::plan::{Plan, Planner, Site};
use crate::programs::tasks::script::with_arguments;
use crate::word::Word;

const OPTIONS: Spec = Spec::new(
    "-c,--config= --cwd= --eval -f,--filter=@members -r,--recursive@members -L,--log-level= -h,--help",
)
.stop_at_operand();

pub(crate) fn deno_task(plan: &mut Plan) -> Known<()> {
    let outer = OPTIONS.parse(plan.call.args());
    if !outer.operands.first().is_some_and(|command| command.is("task")) {
        return Ok(());
    }
    let args =
        OPTIONS.parse(&plan.call.args()[plan.call.args().len() - outer.operands.len() + 1..]);
    let Some((name, extra)) = args.operands.split_first().filter(|_| !args.has("--help")) else {
        return Ok(());
    };
    if args.has_role("members") {
        return Err(Cause::Value.because("the workspace members that deno selects are not known"));
    }
    let extra: Vec<_> = extra.iter().copied().cloned().collect();
    let start = plan.directory(None)?;
    let site = |task: &str, home: Word| {
        let directory = args.value("--cwd").map_or(home, |cwd| cwd.path_from(&start));
        Site::new(&format!("deno task {task}"), directory)
    };
    if args.has("--eval") {
        return plan.run(name, &site("--eval", start.clone()));
    }
    let is_meant = |task: &str| match name.known() {
        Some(glob) => Word::from(task).matches(glob),
        None => name.equals(task),
    };
    let files =
        ancestors(&start).flat_map(|at| ["deno.json", "deno.jsonc"].map(|it| join(&at, it)));
    for file in args.value("--config").map(|file| file.path_from(&start)).into_iter().chain(files) {
        let Some(text) = plan.read(&file)? else { continue };
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let config: Value =
            serde_json::from_str(&lines.collect::<String>()).map_err(|_| invalid(&file))?;
        let Some(tasks) = config["tasks"].as_object() else { continue };
        for wanted in tasks.keys() {
            plan.given(is_meant(wanted), |plan| {
                for task in with_dependencies(wanted, &config["tasks"], plan)?.into_iter().rev() {
                    let own = &config["tasks"][task];
                    let command = own.as_str().or(own["command"].as_str()).unwrap_or("");
                    let extra = if task == wanted { &extra[..] } else { &[] };
                    let text = with_arguments(command, extra);
                    plan.run(&text, &site(task, parent(&file)))?;
                }
                Ok(())
            })?;
        }
        if name.known().is_some_and(|name| tasks.contains_key(name)) {
            return Ok(());
        }
    }
    let Some(package) = Package::nearest(&start, plan)? else { return Ok(()) };
    package.script_names().try_for_each(|script| {
        let hooked = ["pre", "post"].iter().filter_map(|hook| script.strip_prefix(hook));
        let runs = is_meant(script).or(|| Truth::any(hooked.map(is_meant)));
        let extra = if is_meant(script) == Truth::No { &[] } else { &extra[..] };
        plan.given(runs, |plan| run_script("deno", script, extra, &package, plan))
    })
}

/// `task`, and then each task that it depends on, once.
fn with_dependencies<'a>(task: &'a str, tasks: &'a Value, plan: &mut Plan) -> Known<Vec<&'a str>> {
    let (mut all, mut done) = (vec![task], 0);
    while let Some(&next) = all.get(done) {
        done += 1;
        for needed in tasks[next]["dependencies"].as_array().into_iter().flatten() {
            plan.spend(all.len())?;
            all.extend(needed.as_str().filter(|needed| !all.contains(needed)));
        }
    }
    Ok(all)
}
