//! Task runners: what a script, target, recipe or task runs.
//!
//! Each runner reads its files through [`Surroundings`], expands its own variables, and adds one
//! launch to a [`Plan`] for each line that a shell would get. The evaluator then follows those
//! lines like any other code. A file that is missing runs nothing, and one that cannot be
//! understood is a gap.

mod disk;
mod just;
mod make;
mod mise;
mod output;
mod packages;
mod plan;
mod script;
mod values;

use self::packages::Manager;
use self::plan::{Plan, Site};
use super::effect::{Access, Effect};
use super::{Launch, Surroundings};
use crate::answer::Known;
use crate::call::Call;
use crate::options::Spec;
use crate::word::Word;

pub(crate) use packages::main_name;

type Runner = fn(&mut Plan) -> Known<()>;

fn runner(name: &str) -> Option<Runner> {
    Some(match name {
        "npm" => |plan| packages::plan(Manager::Npm, plan),
        "pnpm" => |plan| packages::plan(Manager::Pnpm, plan),
        "yarn" | "yarnpkg" => |plan| packages::plan(Manager::Yarn, plan),
        "bun" => |plan| packages::plan(Manager::Bun, plan),
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => packages::run_all,
        "node" => packages::node_run,
        "deno" => packages::deno_task,
        "make" | "gmake" | "gnumake" => make::plan,
        "just" => just::plan,
        "mise" => mise::plan,
        _ => return None,
    })
}

pub(crate) fn is_listed(name: &str) -> bool {
    !matches!(name, "node" | "deno") && runner(name).is_some()
}

/// The options of the runner `name`.
pub(crate) fn options(name: &str) -> Option<Spec<'static>> {
    Some(match name {
        "npm" => Manager::Npm.options(),
        "pnpm" => Manager::Pnpm.options(),
        "yarn" | "yarnpkg" => Manager::Yarn.options(),
        "bun" => Manager::Bun.options(),
        "make" | "gmake" | "gnumake" => make::OPTIONS,
        "just" => just::OPTIONS,
        "mise" => mise::OPTIONS,
        _ => return None,
    })
}

pub(crate) fn launches(
    name: &str,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let Some(runner) = runner(name) else { return };
    let mut plan = Plan::new(call, surroundings);
    if let Err(reason) = runner(&mut plan) {
        plan.hide(reason, &Site::new(name, Word::default()));
    }
    launches.append(&mut plan.launches);
}

/// The task files that the arguments name. A runner quotes the lines that it cannot understand.
pub(crate) fn effects(name: &str, call: &Call, effects: &mut Vec<Effect>) {
    let (args, option) = match name {
        "make" | "gmake" | "gnumake" => (make::OPTIONS.parse(call.args()), "--file"),
        "just" => (just::OPTIONS.stop_at_operand().parse(call.args()), "--justfile"),
        _ => return,
    };
    let directory =
        args.values("--directory").fold(call.cwd.clone(), |from, to| to.path_from(&from));
    let files = args.values(option).filter(|file| !file.is("-"));
    effects.extend(files.map(|file| Effect::new(Access::Read, file.path_from(&directory))));
}
