//! Runs a package's scripts, or the program that stands in for one.

use super::manifest::{Package, Workspace};
use super::{Command, Request, binaries};
use crate::answer::{Cause, Known, Truth};
use crate::names::is_among;
use crate::programs::tasks::disk::{ancestors, join};
use crate::programs::tasks::plan::{Plan, Planner, Site, not_followed};
use crate::programs::tasks::script::with_arguments;
use crate::programs::{Code, Shell};
use crate::registry::{Entry, Handler, Role};
use crate::word::Word;

impl Request<'_> {
    /// Runs the command's lifecycle scripts, or those that `name` may stand for, or else a program.
    pub fn run(&self, name: &Word, package: &Package, plan: &mut Plan) -> Known<()> {
        if let Command::Install(events) | Command::Lifecycle(events) = self.command {
            return run_events(events, package, plan);
        }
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
            plan.run_if(is_meant, |plan| self.run_with_hooks(script, package, plan))?;
        }
        if found {
            return Ok(());
        }
        if let Some(other) = Package::in_other_format(&package.directory, plan)? {
            let doubt = Cause::File.because("the package has two manifests");
            plan.run_if(Truth::Unknown(doubt), |plan| {
                self.run_with_hooks(name.marked(), &other, plan)
            })?;
        }
        self.run_binary(name, &package.directory, plan)
    }

    /// Whenever npm changes `node_modules`, it links the workspaces again.
    pub fn link_workspaces(&self, plan: &mut Plan) -> Known<()> {
        let Some(workspace) = Workspace::around(&self.start, false, plan)? else { return Ok(()) };
        let Command::Lifecycle(events) = Command::of(self.program, "link") else { return Ok(()) };
        workspace.members(plan)?.iter().try_for_each(|member| run_events(events, member, plan))
    }

    /// pnpm 11 and later install before they run a script, when nothing is installed.
    fn install_first(&self, package: &Package, plan: &mut Plan) -> Known<()> {
        let Command::Install(events) = Command::of(self.program, "install") else { return Ok(()) };
        let has_hooks = events.split(' ').any(|event| package.script(event).is_some());
        if !has_hooks || plan.exists(&join(&package.directory, "node_modules"))? {
            return Ok(());
        }
        let doubt = Cause::File.because("pnpm may install first, since nothing is installed");
        plan.run_if(Truth::Unknown(doubt), |plan| run_events(events, package, plan))
    }

    fn run_with_hooks(&self, script: &str, package: &Package, plan: &mut Plan) -> Known<()> {
        let runs_hooks = || match self.manager {
            Handler::Yarn => !package.uses_modern_yarn(plan),
            Handler::Bun => true,
            _ => !self.args.has_role(Role::NoHooks),
        };
        let has_hooks = hooks_of(script).iter().any(|hook| package.script(hook).is_some());
        let run = if has_hooks && runs_hooks() { run_between_hooks } else { run_script };
        let drops_dashes = matches!(self.manager, Handler::Yarn | Handler::Bun);
        let skipped = drops_dashes && self.args.operands.first().is_some_and(|arg| arg.is("--"));
        let args: Vec<_> =
            self.args.operands.iter().copied().skip(skipped.into()).cloned().collect();
        run(script, &args, package, plan)
    }

    /// What runs when no script has the name. `pnpm NAME` and `bun run NAME` search all of `PATH`.
    pub fn run_binary(&self, name: &Word, package: &Word, plan: &mut Plan) -> Known<()> {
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
            (Handler::Pnpm, _) if is_among(name.marked(), "test start stop restart") => {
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
pub(crate) fn run_in(name: &str, args: &[Word], directory: &Word, plan: &mut Plan) -> Known<()> {
    let Some(package) = Package::at(directory.clone(), plan)? else { return Ok(()) };
    run_between_hooks(name, args, &package, plan)
}

fn run_events(events: &str, package: &Package, plan: &mut Plan) -> Known<()> {
    events.split(' ').try_for_each(|event| run_script(event, &[], package, plan))
}

fn hooks_of(script: &str) -> [String; 2] {
    [format!("pre{script}"), format!("post{script}")]
}

fn run_between_hooks(name: &str, args: &[Word], package: &Package, plan: &mut Plan) -> Known<()> {
    let [before, after] = hooks_of(name);
    run_script(&before, &[], package, plan)?;
    run_script(name, args, package, plan)?;
    run_script(&after, &[], package, plan)
}

pub(super) fn run_script(
    name: &str,
    args: &[Word],
    package: &Package,
    plan: &mut Plan,
) -> Known<()> {
    let Some(script) = package.script(name) else { return Ok(()) };
    let runner = plan.entry().map_or(plan.runner(), Entry::program_name);
    let mut site = site(&format!("{runner} run {name}"), &package.directory, plan);
    site.set("npm_lifecycle_event", name);
    site.set("npm_execpath", runner);
    site.set("INIT_CWD", &plan.call.cwd);
    site.set("npm_package_name", package.name());
    site.set("npm_package_version", package.version.as_str().unwrap_or(""));
    if plan.call.args().iter().any(|word| word.prefix().starts_with("--script-shell")) {
        return Err(not_followed("--script-shell"));
    }
    plan.run(&with_arguments(script, args), &site)
}

/// The package's directory, with the programs of its dependencies first on `PATH`.
fn site(name: &str, package: &Word, plan: &Plan) -> Site {
    let mut site = Site::new(name, package.clone());
    site.env.extend(binaries::path_with_dependencies(package, plan));
    site
}
