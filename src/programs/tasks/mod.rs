//! Task runners: what a script, target, recipe or task runs.
//!
//! Each runner reads its files through [`Surroundings`], expands its own variables, and adds one
//! launch to a [`Plan`] for each line that a shell would get. The evaluator then follows those
//! lines like any other code. A file that is missing runs nothing, and one that cannot be
//! understood is a gap.
//!
//! make, just and the JavaScript package managers have code of their own. All other runners are
//! described in the registry, and [`declared`] follows those descriptions.

mod declared;
mod disk;
mod just;
mod make;
mod output;
mod packages;
mod plan;
mod script;
mod values;

use self::plan::Plan;
use super::invocation::Invocation;
use super::{Launch, Surroundings};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::registry::{Entry, Handler};

pub(crate) use packages::prefer_local_programs;

pub(crate) fn launches(
    handler: Handler,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) {
    let runner: fn(&mut Plan) -> Known<()> = match handler {
        Handler::Npm | Handler::Pnpm | Handler::Yarn | Handler::Bun => packages::plan,
        Handler::RunAll => packages::run_all,
        Handler::Concurrently => packages::concurrently,
        Handler::Node => packages::node_run,
        Handler::Make => make::plan,
        Handler::Just => just::plan,
        _ => return,
    };
    Plan::new(call, surroundings).finish(runner, launches);
}

/// Adds the tasks that `invocation` names in the files which its entry describes, and says whether
/// one of them takes the place of its command.
pub(super) fn declared(
    invocation: &Invocation,
    call: &Call,
    surroundings: &dyn Surroundings,
    launches: &mut Vec<Launch>,
) -> Truth {
    let runner = |plan: &mut Plan| declared::plan(plan, invocation);
    Plan::new(call, surroundings).finish(runner, launches).unwrap_or(Truth::No)
}

/// The task files that the arguments name. A runner quotes the lines that it cannot understand.
pub(crate) fn effects(program: Entry, call: &Call, effects: &mut Vec<Effect>) {
    let (args, option) = match program.handler() {
        Some(Handler::Make) => (program.spec().parse(call.args()), "--file"),
        Some(Handler::Just) => (program.spec().stop_at_operand().parse(call.args()), "--justfile"),
        _ => return,
    };
    let directory =
        args.values("--directory").fold(call.cwd.clone(), |from, to| to.path_from(&from));
    let files = args.values(option).filter(|file| !file.is("-"));
    effects.extend(files.map(|file| Effect::new(Access::Read, file.path_from(&directory))));
}
