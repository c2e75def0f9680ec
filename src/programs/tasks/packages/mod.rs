//! The scripts of `package.json`, as npm, pnpm, yarn and bun run them.

mod binaries;
mod helpers;
mod manifest;
mod monorepo;
mod selection;

pub(super) use binaries::path_with_dependencies;
pub(crate) use binaries::prefer_local_programs;
pub(super) use helpers::{node_run, run_all};
pub(super) use monorepo::Monorepo;

use self::manifest::{Package, Workspace};
use super::disk::{ancestors, join};
use super::plan::{Plan, Planner, Site, not_followed};
use super::script::with_arguments;
use crate::answer::{Cause, Known, Truth};
use crate::options::Parsed;
use crate::programs::{Code, Shell};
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
            return if program.handler() == Some(Handler::Npm) {
                Command::Other
            } else {
                Command::Script
            };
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
    let (name, length) = match (manager, &args.operands[..]) {
        (Handler::Yarn, []) => ("install".into(), 0),
        (_, []) => return Ok(()),
        (Handler::Yarn, [first, ..]) if first.is("workspace") || first.is("workspaces") => {
            return helpers::yarn_workspaces(&args, plan);
        }
        (Handler::Yarn, [group, name, ..]) if group.is("npm") && name.is("publish") => {
            ((*name).clone(), 2)
        }
        (Handler::Bun, [group, name, ..])
            if group.is("pm") && (name.is("pack") || name.is("version")) =>
        {
            ((*name).clone(), 2)
        }
        (_, [first, ..]) => {
            let main =
                program.subcommand(first.marked()).and_then(|it| it.subcommand_names().next());
            (main.map_or((*first).clone(), Word::from), 1)
        }
    };
    args.operands.drain(..length);
    let command = match name.known() {
        Some("pack" | "version") if manager == Handler::Bun && length == 1 => Command::Script,
        Some(name) => match Command::of(program, name) {
            Command::Other if manager == Handler::Bun && args.has_role(Role::Workspace) => {
                Command::Script
            }
            command => command,
        },
        None => Command::Script,
    };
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
    let command = match command {
        Command::Install(_) | Command::Lifecycle(_)
            if manager == Handler::Npm
                && matches!(name.marked(), "install" | "link")
                && names_others(&args) =>
        {
            Command::Lifecycle(TREE_CHANGED)
        }
        command => command,
    };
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
        plan.given(picked, |plan| match command {
            Command::Install(events) | Command::Lifecycle(events) => {
                request.run_events(events, &package, plan)
            }
            _ => request.run_named(&name, &package, plan),
        })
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

impl Request<'_> {
    /// Runs the scripts that `name` may stand for, or else a program of that name.
    fn run_named(&self, name: &Word, package: &Package, plan: &mut Plan) -> Known<()> {
        if self.manager == Handler::Pnpm && !self.args.has_role(Role::NoHooks) {
            self.install_first(package, plan)?;
        }
        let is_batch = self.manager == Handler::Bun
            && (self.args.has("--parallel") || self.args.has("--sequential"));
        if is_batch || self.manager == Handler::Pnpm && name.prefix().starts_with('/') {
            return Err(not_followed("a selection of several scripts"));
        }
        let mut found = false;
        for script in package.script_names() {
            let is_meant = match script {
                "stop" | "start" if name.is("restart") => {
                    Truth::Unknown(not_followed("how a package restarts"))
                }
                _ => name.equals(script),
            };
            found |= is_meant == Truth::Yes;
            plan.given(is_meant, |plan| self.run_with_hooks(script, package, plan))?;
        }
        if found {
            return Ok(());
        }
        if let Some(other) = Package::in_other_format(&package.directory, plan)? {
            let doubt = Cause::File.because("the package has two manifests");
            plan.given(Truth::Unknown(doubt), |plan| {
                self.run_with_hooks(name.marked(), &other, plan)
            })?;
        }
        self.run_binary(name, &package.directory, plan)
    }

    /// Whenever npm changes `node_modules`, it links the workspaces again.
    fn link_workspaces(&self, plan: &mut Plan) -> Known<()> {
        let Some(workspace) = Workspace::around(&self.start, false, plan)? else { return Ok(()) };
        let events =
            self.program.subcommand("link").and_then(|it| it.implied_value(Role::Lifecycle));
        workspace
            .members(plan)?
            .iter()
            .try_for_each(|member| self.run_events(events.unwrap_or(""), member, plan))
    }

    /// pnpm 11 and later install before they run a script, when nothing is installed.
    fn install_first(&self, package: &Package, plan: &mut Plan) -> Known<()> {
        let Command::Install(events) = Command::of(self.program, "install") else { return Ok(()) };
        let has_hooks = events.split(' ').any(|event| package.script(event).is_some());
        if !has_hooks || plan.exists(&join(&package.directory, "node_modules"))? {
            return Ok(());
        }
        let doubt = Cause::File.because("pnpm may install first, since nothing is installed");
        plan.given(Truth::Unknown(doubt), |plan| self.run_events(events, package, plan))
    }

    fn run_with_hooks(&self, script: &str, package: &Package, plan: &mut Plan) -> Known<()> {
        let (before, after) = (format!("pre{script}"), format!("post{script}"));
        let has_hooks = (package.script(&before).is_some() || package.script(&after).is_some())
            && match self.manager {
                Handler::Yarn => !package.uses_modern_yarn(plan),
                Handler::Bun => true,
                _ => !self.args.has_role(Role::NoHooks),
            };
        let mut args: Vec<_> = self.args.operands.iter().copied().cloned().collect();
        if matches!(self.manager, Handler::Yarn | Handler::Bun)
            && args.first().is_some_and(|arg| arg.is("--"))
        {
            args.remove(0);
        }
        let runner = self.program.program_name();
        if has_hooks {
            run_script(runner, &before, &[], package, plan)?;
        }
        run_script(runner, script, &args, package, plan)?;
        if has_hooks { run_script(runner, &after, &[], package, plan) } else { Ok(()) }
    }

    fn run_events(&self, events: &str, package: &Package, plan: &mut Plan) -> Known<()> {
        events.split(' ').try_for_each(|event| {
            run_script(self.program.program_name(), event, &[], package, plan)
        })
    }

    /// What runs when no script has the name. `pnpm NAME` and `bun run NAME` search all of `PATH`.
    fn run_binary(&self, name: &Word, package: &Word, plan: &mut Plan) -> Known<()> {
        let mut site = site(&format!("{} {name}", self.program.program_name()), package, plan);
        if self.manager != Handler::Yarn && !self.is_filtered() {
            site.directory = self.start.clone();
        }
        let args = self.args.operands.iter().copied().cloned();
        let own = (self.manager != Handler::Npm && !name.marked().contains('/'))
            .then(|| binaries::own_binary(name.marked(), package, plan))
            .flatten();
        let is_installed = || {
            let path = |directory| join(&directory, "node_modules/.bin/").then(name);
            ancestors(package).any(|directory| plan.exists(&path(directory)) == Ok(true))
        };
        let runs = match (self.manager, self.command) {
            // npm has a script `env` of its own, which is that program.
            (Handler::Npm, _) if name.is("env") => Truth::Yes,
            (Handler::Npm, _) | (Handler::Pnpm, Command::Run) => return Ok(()),
            (Handler::Pnpm, _)
                if matches!(name.marked(), "test" | "start" | "stop" | "restart") =>
            {
                return Ok(());
            }
            _ if self.args.has("--if-present") => return Ok(()),
            (Handler::Bun, _) if name.suffix().ends_with(".sh") => {
                let shell = Shell { args: args.collect(), ..Shell::default() };
                plan.launch(Code::File(name.clone(), shell), &site);
                return Ok(());
            }
            (Handler::Bun, _) if name.marked().contains(['.', '/']) => return Ok(()),
            (Handler::Pnpm, _) | (Handler::Bun, Command::Run) => Truth::Yes,
            _ if is_installed() => Truth::Yes,
            _ => Truth::Unknown(Cause::File.because(format!("no package here provides {name}"))),
        };
        let argv = std::iter::once(own.unwrap_or_else(|| name.clone())).chain(args).collect();
        plan.start(runs, argv, &site)
    }
}

/// Runs the script `name` of the package in `directory`, between its `pre` and `post` scripts.
pub(super) fn run_in(
    runner: &str,
    name: &str,
    args: &[Word],
    directory: &Word,
    plan: &mut Plan,
) -> Known<()> {
    let Some(package) = Package::at(directory.clone(), plan)? else { return Ok(()) };
    run_script(runner, &format!("pre{name}"), &[], &package, plan)?;
    run_script(runner, name, args, &package, plan)?;
    run_script(runner, &format!("post{name}"), &[], &package, plan)
}

fn run_script(
    runner: &str,
    name: &str,
    args: &[Word],
    package: &Package,
    plan: &mut Plan,
) -> Known<()> {
    let Some(script) = package.script(name) else { return Ok(()) };
    let mut site = site(&format!("{runner} run {name}"), &package.directory, plan);
    site.set("npm_lifecycle_event", name);
    site.set("npm_execpath", runner);
    site.set("INIT_CWD", &plan.call.cwd);
    for (key, value) in
        [("npm_package_name", &package.name), ("npm_package_version", &package.version)]
    {
        site.set(key, value.as_str().unwrap_or(""));
    }
    if plan.call.args().iter().any(|word| word.prefix().starts_with("--script-shell")) {
        return Err(not_followed("--script-shell"));
    }
    let text = with_arguments(script, args);
    plan.run(&text, &site)
}

/// The package's directory, with the programs of its dependencies first on `PATH`.
fn site(name: &str, package: &Word, plan: &Plan) -> Site {
    let mut site = Site::new(name, package.clone());
    site.env.extend(binaries::path_with_dependencies(package, plan));
    site
}
