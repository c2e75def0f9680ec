//! Which packages a call of a package manager acts on.

use super::manifest::{Package, Workspace};
use super::{Command, Request};
use crate::answer::{Known, Truth};
use crate::programs::tasks::plan::Plan;
use crate::registry::{Handler, Role};
use crate::word::Word;

impl Request<'_> {
    pub fn is_filtered(&self) -> bool {
        self.args.has_role(Role::All) || self.args.has_role(Role::Workspace)
    }

    /// The packages that the command may act on.
    pub fn packages(&self, plan: &mut Plan) -> Known<Vec<(Package, Truth)>> {
        let installs = matches!(self.command, Command::Install(_));
        let (args, is_pnpm) = (&self.args, self.manager == Handler::Pnpm);
        let wants_root = args.has("--workspace-root") || args.has("--top-level");
        let workspace = match self.is_filtered() || installs || wants_root {
            true if !args.has("--ignore-workspace") => {
                Workspace::around(&self.start, is_pnpm, plan)?
            }
            _ => None,
        };
        let Some(workspace) = workspace else {
            let own = match args.has_role(Role::Project) {
                true => Package::at(self.start.clone(), plan)?,
                false => Package::nearest(&self.start, plan)?,
            };
            return Ok(own.into_iter().map(|package| (package, Truth::Yes)).collect());
        };
        let root = Package::at(workspace.root.clone(), plan)?;
        let mut packages = Vec::new();
        if self.is_filtered() || installs {
            for member in workspace.members(plan)? {
                let picked = member
                    .is_picked_by_all(&self.selectors().cloned().collect::<Vec<_>>(), &self.start);
                packages.push((member, picked));
            }
        }
        if let Some(root) = root {
            let is_selectable = self.manager != Handler::Npm && args.has_role(Role::Workspace);
            let is_named = self.selectors().any(|selector| {
                !selector.marked().contains(['*', '!', '['])
                    && root.is_picked_by(selector, &self.start) == Truth::Yes
            });
            let picked =
                installs || wants_root || args.has_role(Role::Root) || is_selectable && is_named;
            packages.push((root, picked.into()));
        }
        // A package that lies inside a workspace need not be one of its members.
        if installs
            && let Some(own) = Package::nearest(&self.start, plan)?
            && packages.iter().all(|(package, _)| package.directory != own.directory)
        {
            packages.push((own, Truth::Yes));
        }
        Ok(packages)
    }

    fn selectors(&self) -> impl Iterator<Item = &Word> {
        self.args.with_role(Role::Workspace).filter_map(|given| given.value.as_ref())
    }
}
