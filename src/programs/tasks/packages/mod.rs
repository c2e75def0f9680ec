//! The scripts of `package.json`, as npm, pnpm, yarn and bun run them.
//!
//! This file reads the call. [`selection`] finds the packages that it is for, and [`scripts`] runs theirs.

mod binaries;
mod helpers;
mod manifest;
mod monorepo;
mod scripts;
mod selection;

pub(super) use binaries::path_with_dependencies;
pub(crate) use binaries::prefer_local_programs;
pub(super) use helpers::{concurrently, node_run, run_all};
pub(super) use monorepo::Monorepo;
pub(super) use scripts::run_in;

use super::plan::{Plan, Planner};
use crate::answer::Known;
use crate::options::Parsed;
use crate::registry::{Entry, Handler, Role};
use crate::word::Word;

/// The script that npm runs after any change to `node_modules`.
const TREE_CHANGED: &str = "dependencies";

/// What a command of a package manager does with a package's scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Command {
    /// Runs the script that its first operand names.
    Run,
    /// Is itself the name of a script.
    Script,
    /// Runs these scripts in the root and in every workspace.
    Install(&'static str),
    /// Runs these scripts in the package.
    Lifecycle(&'static str),
    /// Runs no script.
    Other,
}

impl Command {
    /// To all but npm, a word that is none of their commands names a script.
    fn of(program: Entry<'static>, name: &str) -> Command {
        let Some(entry) = program.subcommand(name) else {
            let is_npm = program.handler() == Some(Handler::Npm);
            return if is_npm { Command::Other } else { Command::Script };
        };
        match entry.implied_value(Role::Lifecycle) {
            Some(events) if entry.implies(Role::All) => Command::Install(events),
            Some(events) => Command::Lifecycle(events),
            None if name == "run" => Command::Run,
            None if entry.implies(Role::Task) => Command::Script,
            None => Command::Other,
        }
    }
}

/// One call of a package manager.
struct Request<'a> {
    program: Entry<'static>,
    manager: Handler,
    command: Command,
    /// The manager's own options, and the words after its command and the script's name.
    args: Parsed<'a>,
    /// The directory that its options lead to.
    start: Word,
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let program = plan.entry()?;
    let Some(manager) = program.handler() else { return Ok(()) };
    // npm takes options from anywhere. The others leave those after a script's name to the script.
    let (spec, words) = (program.spec(), plan.call.args());
    let stopping = if manager == Handler::Npm { spec } else { spec.stop_at_operand() };
    let mut args = stopping.parse(words);
    let texts: Vec<_> = args.operands.iter().take(2).map(|word| word.marked()).collect();
    let (name, length) = match (manager, &texts[..]) {
        (Handler::Yarn, []) => ("install".into(), 0),
        (_, []) => return Ok(()),
        (Handler::Yarn, ["workspace" | "workspaces", ..]) => {
            return helpers::yarn_workspaces(&args, plan);
        }
        (Handler::Yarn, ["npm", "publish"]) | (Handler::Bun, ["pm", "pack" | "version"]) => {
            (args.operands[1].clone(), 2)
        }
        (_, [first, ..]) => {
            let main = program.subcommand(first).and_then(|it| it.subcommand_names().next());
            (main.map_or(args.operands[0].clone(), Word::from), 1)
        }
    };
    args.operands.drain(..length);
    let mut command = name.known().map_or(Command::Script, |name| Command::of(program, name));
    // `bun pack` and `bun --filter web build` name scripts.
    let lacks_pm = length == 1 && matches!(name.marked(), "pack" | "version");
    if manager == Handler::Bun
        && (lacks_pm || command == Command::Other && args.has_role(Role::Workspace))
    {
        command = Command::Script;
    }
    if manager != Handler::Npm && !matches!(command, Command::Script | Command::Other) {
        let rest = &words[words.len() - args.operands.len()..];
        let more = if command == Command::Run { stopping } else { spec }.parse(rest);
        args.options.extend(more.options);
        args.operands = more.operands;
    }
    let name = match command {
        _ if args.has_role(Role::NoRun) => return Ok(()),
        Command::Run if !args.operands.is_empty() => args.operands.remove(0).clone(),
        Command::Run | Command::Other => return Ok(()),
        Command::Script => name,
        _ if skips_lifecycle(manager, name.marked(), &args) => return Ok(()),
        _ => name,
    };
    // To add other packages, npm runs none of the project's own install scripts.
    let adds_others = matches!(name.marked(), "install" | "link") && names_others(&args);
    if manager == Handler::Npm && command != Command::Run && adds_others {
        command = Command::Lifecycle(TREE_CHANGED);
    }
    let start = plan.directory(args.role_value(Role::Project).or(args.role_value(Role::Dir)))?;
    let request = Request { program, manager, command, args, start };
    let packages = request.packages(plan)?;
    if command == Command::Lifecycle(TREE_CHANGED) {
        request.link_workspaces(plan)?;
    }
    if packages.is_empty() && matches!(command, Command::Run | Command::Script) {
        request.run_binary(&name, &request.start, plan)?;
    }
    packages.into_iter().try_for_each(|(package, picked)| {
        plan.run_if(picked, |plan| request.run(&name, &package, plan))
    })
}

fn names_others(args: &Parsed) -> bool {
    args.operands.iter().any(|word| word.known().is_some_and(|name| name != "."))
}

/// Whether the arguments turn a command's lifecycle scripts off, or point it at other packages.
fn skips_lifecycle(manager: Handler, command: &str, args: &Parsed) -> bool {
    let installs_itself = manager == Handler::Npm && command == "install" && !names_others(args);
    args.has_role(Role::NoHooks)
        || args.has_role(Role::Dry)
        || args.has("--global") && !installs_itself
        || match (manager, command) {
            (Handler::Npm, "rebuild" | "pack") => names_others(args),
            (Handler::Npm | Handler::Pnpm, "version") => args.operands.is_empty(),
            _ => false,
        }
}
