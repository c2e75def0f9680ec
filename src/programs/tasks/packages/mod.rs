//! The scripts of `package.json`, as npm, pnpm, yarn and bun run them.

mod deno;
mod helpers;
mod manifest;
mod selection;
mod table;

pub(super) use deno::deno_task;
pub(super) use helpers::{node_run, run_all};
pub(super) use table::Manager;
pub(crate) use table::main_name;

use self::manifest::Package;
use self::table::Command;
use super::disk::{ancestors, join};
use super::plan::{Plan, Planner, Site};
use super::script::with_arguments;
use crate::answer::{Cause, Known, Truth};
use crate::options::{Parsed, Spec};
use crate::programs::{Code, Shell};
use crate::word::Word;

/// One call of a package manager.
struct Request<'a> {
    manager: Manager,
    command: Command,
    /// The manager's own options, and the words after its command and the script's name.
    args: Parsed<'a>,
    /// The directory that its options lead to.
    start: Word,
}

pub(super) fn plan(manager: Manager, plan: &mut Plan) -> Known<()> {
    // npm takes options from anywhere. The others leave those after a script's name to the script.
    let (spec, words) = (manager.options(), plan.call.args());
    let stopping = if manager == Manager::Npm { spec } else { spec.stop_at_operand() };
    let mut args = stopping.parse(words);
    let (name, length) = match (manager, &args.operands[..]) {
        (Manager::Yarn, []) => ("install".into(), 0),
        (_, []) => return Ok(()),
        (Manager::Yarn, [first, ..]) if first.is("workspace") || first.is("workspaces") => {
            return helpers::yarn_workspaces(&args, plan);
        }
        (Manager::Yarn, [group, name, ..]) if group.is("npm") && name.is("publish") => {
            ((*name).clone(), 2)
        }
        (Manager::Bun, [group, name, ..])
            if group.is("pm") && (name.is("pack") || name.is("version")) =>
        {
            ((*name).clone(), 2)
        }
        (_, [first, ..]) => (
            first.known().map_or((*first).clone(), |name| main_name(manager.name(), name).into()),
            1,
        ),
    };
    args.operands.drain(..length);
    let command = match name.known() {
        Some("pack" | "version") if manager == Manager::Bun && length == 1 => Command::Script,
        Some(name) => match manager.command(name) {
            Command::Other if manager == Manager::Bun && args.has_role("filter") => Command::Script,
            command => command,
        },
        None => Command::Script,
    };
    if manager != Manager::Npm && !matches!(command, Command::Script | Command::Other) {
        let rest = &words[words.len() - args.operands.len()..];
        let more = if command == Command::Run { stopping } else { spec }.parse(rest);
        args.options.extend(more.options);
        args.operands = more.operands;
    }
    let name = match command {
        _ if args.has_role("idle") => return Ok(()),
        Command::Run if !args.operands.is_empty() => args.operands.remove(0).clone(),
        Command::Run | Command::Other => return Ok(()),
        Command::Script => name,
        _ if skips_lifecycle(manager, name.marked(), &args) => return Ok(()),
        _ => name,
    };
    let request =
        Request { manager, command, start: plan.directory(args.role_value("dir"))?, args };
    let packages = request.packages(plan)?;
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

/// Whether the arguments turn a command's lifecycle scripts off, or point it at other packages.
fn skips_lifecycle(manager: Manager, command: &str, args: &Parsed) -> bool {
    let names_others =
        args.operands.iter().any(|word| word.known().is_some_and(|name| name != "."));
    args.has_role("bare")
        || args.has("--global")
        || match (manager, command) {
            (Manager::Npm, "install" | "rebuild" | "pack") => names_others,
            (Manager::Npm | Manager::Pnpm, "version") => args.operands.is_empty(),
            _ => false,
        }
}

impl Request<'_> {
    /// Runs the scripts that `name` may stand for, or else a program of that name.
    fn run_named(&self, name: &Word, package: &Package, plan: &mut Plan) -> Known<()> {
        if self.manager == Manager::Pnpm && !self.args.has_role("bare") {
            self.install_first(package, plan)?;
        }
        let restarts = name.is("restart")
            && self.command == Command::Script
            && (self.manager == Manager::Pnpm
                || self.manager == Manager::Npm && package.script("restart").is_none());
        let is_batch = self.manager == Manager::Bun
            && (self.args.has("--parallel") || self.args.has("--sequential"));
        let mut found = false;
        for script in package.script_names() {
            let is_meant =
                match name.known() {
                    _ if is_batch => {
                        let names = std::iter::once(name).chain(self.args.operands.iter().copied());
                        Truth::any(names.map(|name| {
                            Word::from(script).matches(&name.marked().replace('\0', "*"))
                        }))
                    }
                    Some(pattern) if self.manager == Manager::Pnpm && pattern.starts_with('/') => {
                        helpers::matches_expression(pattern, script)
                    }
                    _ => name
                        .equals(script)
                        .or(|| (restarts && matches!(script, "stop" | "start")).into()),
                };
            found |= is_meant == Truth::Yes;
            plan.given(is_meant, |plan| self.run_with_hooks(script, package, plan))?;
        }
        if found { Ok(()) } else { self.run_binary(name, &package.directory, plan) }
    }

    /// pnpm 11 and later install before they run a script, when nothing is installed.
    fn install_first(&self, package: &Package, plan: &mut Plan) -> Known<()> {
        let Command::Install(events) = self.manager.command("install") else { return Ok(()) };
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
                Manager::Yarn => !package.uses_modern_yarn(plan),
                Manager::Bun => true,
                Manager::Npm | Manager::Pnpm => !self.args.has_role("bare"),
            };
        let mut args: Vec<_> = self.args.operands.iter().copied().cloned().collect();
        if matches!(self.manager, Manager::Yarn | Manager::Bun)
            && args.first().is_some_and(|arg| arg.is("--"))
        {
            args.remove(0);
        }
        let runner = self.manager.name();
        if has_hooks {
            run_script(runner, &before, &[], package, plan)?;
        }
        run_script(runner, script, &args, package, plan)?;
        if has_hooks { run_script(runner, &after, &[], package, plan) } else { Ok(()) }
    }

    fn run_events(&self, events: &str, package: &Package, plan: &mut Plan) -> Known<()> {
        events
            .split(' ')
            .try_for_each(|event| run_script(self.manager.name(), event, &[], package, plan))
    }

    /// What runs when no script has the name. `pnpm NAME` and `bun run NAME` search all of `PATH`.
    fn run_binary(&self, name: &Word, package: &Word, plan: &mut Plan) -> Known<()> {
        let mut site = site(&format!("{} {name}", self.manager.name()), package, plan);
        if self.manager != Manager::Yarn && !self.is_filtered() {
            site.directory = self.start.clone();
        }
        let args = self.args.operands.iter().copied().cloned();
        let is_installed = || {
            let path = |directory| join(&directory, "node_modules/.bin/").then(name);
            ancestors(package).any(|directory| plan.exists(&path(directory)) == Ok(true))
        };
        let runs = match (self.manager, self.command) {
            (Manager::Npm, _) | (Manager::Pnpm, Command::Run) => return Ok(()),
            (Manager::Pnpm, _)
                if matches!(name.marked(), "test" | "start" | "stop" | "restart") =>
            {
                return Ok(());
            }
            _ if self.args.has("--if-present") => return Ok(()),
            (Manager::Bun, _) if name.suffix().ends_with(".sh") => {
                let shell = Shell { args: args.collect(), ..Shell::default() };
                plan.launch(Code::File(name.clone(), shell), &site);
                return Ok(());
            }
            (Manager::Bun, _) if name.marked().contains(['.', '/']) => return Ok(()),
            (Manager::Pnpm, _) | (Manager::Bun, Command::Run) => Truth::Yes,
            _ if is_installed() => Truth::Yes,
            _ => Truth::Unknown(Cause::File.because(format!("no package here provides {name}"))),
        };
        let argv = std::iter::once(name.clone()).chain(args).collect();
        plan.given(runs, |plan| {
            plan.launch(Code::Argv(argv), &site);
            Ok(())
        })
    }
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
    let config = package.config.as_object().into_iter().flatten();
    let fields = [("name".to_owned(), &package.name), ("version".to_owned(), &package.version)];
    for (key, value) in config.map(|(key, value)| (format!("config_{key}"), value)).chain(fields) {
        if let Some(value) = value.as_str() {
            site.set(&format!("npm_package_{key}"), value);
        }
    }
    if let Some(shell) =
        Spec::new("--script-shell=").parse(plan.call.args()).value("--script-shell")
    {
        site.interpret_with(vec![shell.clone(), "-c".into()]);
    }
    let text = with_arguments(script, args);
    plan.run(&text, &site)
}

/// The package's directory, with the programs of its dependencies first on `PATH`.
fn site(name: &str, package: &Word, plan: &Plan) -> Site {
    let mut site = Site::new(name, package.clone());
    let programs = ancestors(package).map(|directory| join(&directory, "node_modules/.bin"));
    let mut path: Vec<_> =
        programs.filter(|directory| plan.exists(directory) == Ok(true)).collect();
    if !path.is_empty() {
        path.extend(plan.call.env.get("PATH"));
        site.set("PATH", Word::join(&path, ":"));
    }
    site
}
