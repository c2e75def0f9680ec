//! Which packages a call of a package manager acts on.

use super::manifest::{Package, Workspace};
use super::{Command, Request};
use crate::answer::{Known, Truth};
use crate::fs::paths::parent;
use crate::programs::tasks::disk::{join, matches, normalized};
use crate::programs::tasks::plan::Plan;
use crate::programs::tasks::values::doubtful;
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
        let selectors = args.with_role(Role::Workspace).filter_map(|given| given.value.clone());
        let (selectors, mut packages) = (Vec::from_iter(selectors), Vec::new());
        if self.is_filtered() || installs {
            for member in workspace.members(plan)? {
                let picked = member.is_picked_by_all(&selectors, &self.start);
                packages.push((member, picked));
            }
        }
        if let Some(root) = root {
            let is_selectable = self.manager != Handler::Npm && args.has_role(Role::Workspace);
            let is_named = selectors.iter().any(|selector| {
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
}

impl Package {
    /// Whether any of `selectors` picks this package, or there is none, and none after a `!` does.
    pub fn is_picked_by_all(&self, selectors: &[Word], start: &Word) -> Truth {
        let picked = |selector: &Word| self.is_picked_by(selector, start);
        let mut wanted = selectors.iter().filter(|it| !it.prefix().starts_with('!')).peekable();
        let unwanted = selectors.iter().filter_map(|selector| selector.strip_prefix("!"));
        Truth::from(wanted.peek().is_none())
            .or(|| Truth::any(wanted.map(picked)))
            .and(|| !Truth::any(unwanted.map(|selector| picked(&selector))))
    }

    /// Whether a selector of `--filter` or `--workspace`, given in `start`, picks this package.
    pub fn is_picked_by(&self, selector: &Word, start: &Word) -> Truth {
        let Some(selector) = selector.known() else { return Truth::Unknown(selector.reason()) };
        let bare = selector.trim_start_matches("...").trim_end_matches("...");
        let graph = || doubtful(format!("the packages that `{selector}` selects are not known"));
        if bare.contains(['[', '^']) || bare.contains('{') && !bare.starts_with('{') {
            return graph();
        }
        let name = self.name();
        let path = normalized(join(start, bare.trim_matches(['{', '}'])).prefix());
        let is_named = Word::from(name).matches(bare) == Truth::Yes
            || name.split_once('/').is_some_and(|(_, unscoped)| matches(bare, unscoped));
        let is_there = matches(&path, self.directory.prefix())
            || matches(&path, parent(&self.directory).prefix());
        Truth::from(is_named || is_there).or(|| if bare == selector { Truth::No } else { graph() })
    }
}
