//! The policy for each past call, which depends on the project that it was made in.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use cmdscan::Context;
use cmdscan::git::Repository;
use cmdscan::policy::Policy;

use super::Args;
use crate::project::{load_policy, project};

pub struct Policies {
    pub policy: Policy,
    /// That of `--against`.
    pub baseline: Option<Policy>,
}

pub struct Projects {
    pub here: Policies,
    top: Option<PathBuf>,
    /// The absolute paths of `--policy` and `--against`.
    files: [Option<PathBuf>; 2],
    /// By the top of their worktree.
    others: HashMap<PathBuf, Result<Policies, String>>,
}

impl Projects {
    pub fn new(args: &Args, context: &Context) -> Result<Projects, Box<dyn Error>> {
        let directory = project(context)?;
        let files = [&args.policy, &args.against].map(|it| Some(directory.join(it.as_ref()?)));
        Ok(Projects {
            here: load(&files, context)?,
            top: top(context),
            files,
            others: HashMap::new(),
        })
    }

    /// The policies for a call that started in `context`: those of its worktree, or if it is in
    /// none, those of the current directory.
    pub fn policies_for(&mut self, context: &Context) -> Result<&Policies, String> {
        let Some(top) = top(context).filter(|top| Some(top) != self.top.as_ref()) else {
            return Ok(&self.here);
        };
        let found = self.others.entry(top).or_insert_with_key(|top| {
            let loaded = load(&self.files, &context.clone().in_directory(top));
            loaded.map_err(|error| format!("its project's policy is broken: {error}"))
        });
        found.as_ref().map_err(String::clone)
    }
}

fn load(
    [policy, baseline]: &[Option<PathBuf>; 2],
    context: &Context,
) -> Result<Policies, Box<dyn Error>> {
    Ok(Policies {
        policy: load_policy(policy.as_deref(), context)?,
        baseline: baseline.as_ref().map(|file| load_policy(Some(file), context)).transpose()?,
    })
}

fn top(context: &Context) -> Option<PathBuf> {
    Some(Repository::containing(Path::new("."), context).ok()??.work_tree()?.to_owned())
}
