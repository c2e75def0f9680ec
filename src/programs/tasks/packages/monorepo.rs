//! The packages whose tasks turbo, nx and lerna run.

use super::manifest::{Package, Workspace};
use crate::answer::{Known, Truth};
use crate::programs::invocation::Invocation;
use crate::programs::tasks::disk::{DISK_ACCESS, ancestors, join};
use crate::programs::tasks::plan::Plan;
use crate::programs::tasks::values::doubtful;
use crate::registry::Role;
use crate::word::Word;

/// nx knows a project by this file, wherever it is.
const PROJECT: &str = "project.json";

pub(in crate::programs::tasks) struct Monorepo {
    pub root: Word,
    /// The root, and then each package's directory with its name and whether the call selects it.
    pub places: Vec<(Word, Option<(String, Truth)>)>,
}

impl Monorepo {
    /// The name of the root's package, unless it is a package like the others.
    pub const ROOT: &str = "//";

    /// Whether `file` describes one package, and not the whole monorepo.
    pub fn is_manifest(file: &str) -> bool {
        file == "package.json" || file == PROJECT
    }

    /// The monorepo that `start` lies in, for a runner with these `files`.
    pub fn around(
        start: &Word,
        files: &str,
        call: &Invocation,
        plan: &mut Plan,
    ) -> Known<Monorepo> {
        let workspace = match Workspace::around(start, true, plan)? {
            None => Workspace::around(start, false, plan)?,
            found => found,
        };
        let settings = || files.split_whitespace().filter(|file| !Monorepo::is_manifest(file));
        let has_settings =
            |it: &Word| settings().any(|file| plan.exists(&join(it, file)) == Ok(true));
        let root = workspace.as_ref().map(|it| it.root.clone());
        let root = root.or_else(|| ancestors(start).find(has_settings)).unwrap_or(start.clone());
        let members = workspace.map_or(Ok(Vec::new()), |it| it.members(plan))?;
        let mut directories =
            Vec::from_iter(members.into_iter().map(|it| (it.directory, Truth::Yes)));
        if files.contains(PROJECT) {
            add_projects(&root, 0, &mut directories, plan)?;
        }
        let mut places = vec![(root.clone(), None)];
        for (directory, is_member) in directories {
            let package = Package::or_project(directory, PROJECT, plan)?;
            let is_selected = is_member.and(|| is_selected(&package, start, &root, call));
            places.push((package.directory.clone(), Some((package.name().into(), is_selected))));
        }
        // The root's own scripts mostly start the runner. turbo runs one only as `//#name`.
        let own = Package::or_project(root.clone(), PROJECT, plan)?;
        let is_package = places.len() == 1
            || call.has_role(Role::Root)
            || !own.nx.is_null()
            || plan.exists(&join(&root, PROJECT))?;
        let name = if is_package { own.name() } else { Monorepo::ROOT };
        places.push((root.clone(), Some((name.into(), is_selected(&own, start, &root, call)))));
        Ok(Monorepo { root, places })
    }
}

fn is_selected(package: &Package, start: &Word, root: &Word, call: &Invocation) -> Truth {
    let selectors: Vec<_> =
        call.role_values(Role::Workspace).flat_map(|list| list.split(',')).collect();
    match selectors.is_empty() {
        true if call.has_role(Role::All) && start == root => Truth::Yes,
        true if start.prefix().starts_with(package.directory.prefix()) => Truth::Yes,
        true => doubtful("it is not known which packages the runner selects"),
        false if selectors.iter().any(|it| it.marked().contains(':')) => {
            doubtful("tags are not followed")
        }
        false => package.is_picked_by_all(&selectors, start),
    }
}

/// Adds the packages below `directory` that no workspace lists. One without [`PROJECT`] may be none.
fn add_projects(
    directory: &Word,
    depth: usize,
    found: &mut Vec<(Word, Truth)>,
    plan: &mut Plan,
) -> Known<()> {
    const MAX_DEPTH: usize = 5;
    let is_wanted = |name: &str| {
        !name.contains('.') && !matches!(name, "node_modules" | "dist" | "src" | "target")
    };
    for name in plan.disk.list_where(directory, &is_wanted)?.unwrap_or_default() {
        plan.spend(DISK_ACCESS + found.len())?;
        let path = join(directory, &name);
        if found.iter().any(|(own, _)| *own == path) || !plan.is_directory(&path)? {
            continue;
        } else if plan.exists(&join(&path, PROJECT))? {
            found.push((path.clone(), Truth::Yes));
        } else if plan.exists(&join(&path, "package.json"))? {
            found.push((path.clone(), doubtful(format!("{name} may not be one of the packages"))));
        }
        if depth < MAX_DEPTH {
            add_projects(&path, depth + 1, found, plan)?;
        }
    }
    Ok(())
}
