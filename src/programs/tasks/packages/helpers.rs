//! Other ways to start scripts: `npm-run-all`, `concurrently`, `node --run` and yarn's workspace commands.

use super::manifest::{Package, Workspace};
use super::scripts::run_script;
use crate::answer::{Known, Truth};
use crate::names::is_among;
use crate::options::{Parsed, Spec};
use crate::programs::command_line::split_words;
use crate::programs::tasks::disk::selects;
use crate::programs::tasks::plan::{Plan, Planner, Site, not_followed};
use crate::registry::Role;
use crate::word::{Shape, Word};

/// `npm-run-all`, `run-s` and `run-p`, whose operands are patterns with arguments: `"build:* -- -w"`.
pub(crate) fn run_all(plan: &mut Plan) -> Known<()> {
    let args = plan.entry()?.spec().parse(plan.call.args());
    let tasks = &args.operands[..args.before_double_dash.unwrap_or(args.operands.len())];
    // `{1}` and `{@}` stand for the arguments after `--`.
    let fill = |word: Word| match word.marked().starts_with('{') {
        true => Word::hole(word.marked(), Shape::Words),
        false => word,
    };
    for task in tasks.iter().filter(|_| !args.has_role(Role::NoRun)) {
        let words: Vec<_> = split_words(task).into_iter().map(fill).collect();
        if let [pattern, rest @ ..] = &words[..] {
            run_matching(pattern, rest, plan)?;
        }
    }
    Ok(())
}

/// Has npm run each script that `pattern` selects, with `args`.
fn run_matching(pattern: &Word, args: &[Word], plan: &mut Plan) -> Known<()> {
    let Some(package) = Package::nearest(&plan.directory(None)?, plan)? else { return Ok(()) };
    let site = Site::new(plan.runner(), ".".into());
    package.script_names().try_for_each(|script| {
        let start = ["npm", "run", script].map(Word::from);
        plan.start(selects(pattern, script), [&start, args].concat(), &site)
    })
}

/// The scripts that a wildcard stands for in `concurrently "npm run lint:*"`.
pub(crate) fn concurrently(plan: &mut Plan) -> Known<()> {
    for command in plan.call.args().iter().filter(|word| word.marked().contains('*')) {
        let all = split_words(command);
        let is_run = |words: &[Word]| {
            is_among(words[0].marked(), "npm pnpm yarn bun node")
                && is_among(words[1].marked(), "run --run")
        };
        // It looks anywhere in the command, and the script's arguments end at a `&`.
        let Some(start) = all.windows(3).position(is_run) else { continue };
        let own = all[start..].iter().take_while(|word| !word.prefix().starts_with('&'));
        let mut words: Vec<_> = own.cloned().collect();
        let glob = words.get(2).and_then(Word::known).filter(|it| it.contains('*'));
        let Some(glob) = glob.map(String::from) else { continue };
        let Some(package) = Package::nearest(&plan.directory(None)?, plan)? else { continue };
        let site = Site::new(plan.runner(), ".".into());
        for script in package.script_names() {
            words[2] = script.into();
            plan.start(words[2].matches(&glob), words.clone(), &site)?;
        }
    }
    Ok(())
}

/// `node --run NAME -- ARGS`, which runs no `pre` or `post` script.
pub(crate) fn node_run(plan: &mut Plan) -> Known<()> {
    let args = Spec::new("--run=").stop_at_operand().parse(plan.call.args());
    let Some(name) = args.value("--run") else { return Ok(()) };
    let Some(package) = Package::nearest(&plan.directory(None)?, plan)? else { return Ok(()) };
    let extra: Vec<_> = args.operands.iter().copied().cloned().collect();
    package.script_names().try_for_each(|script| {
        plan.run_if(name.equals(script), |plan| run_script(script, &extra, &package, plan))
    })
}

/// `yarn workspace NAME …`, `yarn workspaces run …` and `yarn workspaces foreach …`.
pub(super) fn yarn_workspaces(args: &Parsed, plan: &mut Plan) -> Known<()> {
    const FOREACH: Spec = Spec::new("--from= --include= --exclude= -j,--jobs=").stop_at_operand();
    let words = plan.call.args();
    let [command, second, rest @ ..] = &words[words.len() - args.operands.len()..] else {
        return Ok(());
    };
    let is_single = command.is("workspace");
    let inner = match second.marked() {
        _ if is_single && rest.first().is_some_and(|word| word.is("exec")) => return Ok(()),
        _ if is_single => rest,
        "foreach" => &rest[rest.len() - FOREACH.parse(rest).operands.len()..],
        "run" => &words[words.len() - rest.len() - 1..],
        _ => return Ok(()),
    };
    let start = plan.directory(args.role_value(Role::Dir))?;
    let Some(workspace) = Workspace::around(&start, false, plan)? else { return Ok(()) };
    let root = Package::at(workspace.root.clone(), plan)?.filter(|_| !second.is("run"));
    for package in workspace.members(plan)?.into_iter().chain(root) {
        let picked = match second.marked() {
            _ if is_single => second.equals(package.name()),
            "run" => Truth::Yes,
            _ => Truth::Unknown(not_followed("which workspaces yarn selects")),
        };
        let site = Site::new(&format!("yarn {command}"), package.directory);
        plan.start(picked, [&["yarn".into()], inner].concat(), &site)?;
    }
    Ok(())
}
