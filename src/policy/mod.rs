//! Rules and scopes, and the decisions that they come to. Nothing here knows a host.
//!
//! ```
//! use cmdscan::Context;
//! use cmdscan::policy::{Decision, Policy, Request};
//!
//! let context = Context::text_only().in_directory("/work/app");
//! let policy = Policy::starter("/work/app".as_ref(), &context);
//! let verdict = policy.decide(&Request::shell("sh -c 'git push -f'"), &context).unwrap();
//! assert_eq!((verdict.decision, &*verdict.rule), (Decision::Deny, "no-force-push"));
//! assert_eq!(policy.decide(&Request::shell("echo git push -f"), &context), None);
//! ```

mod allow;
mod built_in;
mod checkout;
mod decide;
mod document;
mod error;
mod exceptions;
mod include;
mod index;
mod judge;
mod layer;
mod lint;
mod listing;
mod message;
mod notation;
mod on_unknown;
mod protected_files;
mod protection;
mod read_check;
mod request;
mod review;
mod rule;
mod scope;
mod scope_check;
mod scope_remotes;
mod session_context;
mod unmatchable;
mod verdict;
mod violation;
mod workspace;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use crate::scan::{Reach, Search, Syntax};
pub use allow::Unapproved;
pub use error::PolicyError;
pub use exceptions::{Pause, Trust};
pub use listing::{ListedRule, RuleStatus};
pub use request::{Action, Caller, Request};
pub use review::{Remark, Review};
#[doc(hidden)]
pub use scope::Level;
pub use verdict::{Decision, RuleHit, Verdict};
#[doc(hidden)]
pub use workspace::{Workspace, WorkspaceError};

use self::include::Loaded;
use self::layer::{Layer, Origin};
use self::rule::Rule;
use crate::world::Context;

/// The name of a project's policy file.
pub const PROJECT_FILE: &str = ".cmdscan.toml";

/// The built-in rules, as the text of a policy file.
pub const STARTER: &str = include_str!("built_in.toml");

/// The text of a new policy file: comments that show what can go in it.
pub const TEMPLATE: &str = include_str!("template.toml");

/// Where the user's policy is, or would be. `None` when the user has no home.
pub fn user_file(context: &Context) -> Option<PathBuf> {
    let named = context.directory_in("XDG_CONFIG_HOME");
    Some(named.or_else(|| Some(context.home()?.join(".config")))?.join("cmdscan/policy.toml"))
}

/// The rules, scopes and wrappers in force for one project.
///
/// Every constructor takes `project`, the absolute path of the directory in which the host started.
/// The default has no rules.
#[derive(Clone, Default)]
pub struct Policy {
    project: PathBuf,
    /// The user's files, the project's and the built-in rules, in this order.
    layers: Vec<Layer>,
    trust: Trust,
    /// The built-in rules that are disabled or replaced.
    switched_off: Vec<(Rule, RuleStatus)>,
    protected: Vec<Arc<dyn Fn() -> Vec<PathBuf> + Send + Sync>>,
    /// A broken file, which an agent may fix.
    broken: Option<PathBuf>,
}

impl Policy {
    /// The built-in rules, with the user's file and the project's if they exist.
    ///
    /// The project's files are in `project`, and above it within the same repository.
    pub fn discover(project: &Path, context: &Context) -> Result<Policy, PolicyError> {
        let mut loaded = Loaded::default();
        let users = user_file(context)
            .and_then(|file| Layer::load(&file, Origin::User, project, context).transpose());
        users.into_iter().for_each(|file| loaded.add(file, project, context));
        for directory in project_directories(project, context) {
            let file = directory.join(PROJECT_FILE);
            let layer = Layer::load(&file, Origin::Project, directory, context).transpose();
            layer.into_iter().for_each(|layer| loaded.add(layer, directory, context));
        }
        let mut policy = Policy::of(project, loaded.layers);
        policy.trust = policy.look_up_trust(context);
        policy.with_built_in_rules(context).or_error(loaded.error)
    }

    /// The one `file`, in place of the built-in rules and the other files. A missing file is an error.
    pub fn load(file: &Path, project: &Path, context: &Context) -> Result<Policy, PolicyError> {
        let file = absolute(file, context);
        let missing = || PolicyError::new(&file, None, "there is no such file");
        let layer = Layer::load(&file, Origin::User, project, context);
        Policy::alone(layer.and_then(|layer| layer.ok_or_else(missing)), project, context)
    }

    /// As [`Policy::load`], if `file` held `text`.
    pub fn parse(
        text: &str,
        file: &Path,
        project: &Path,
        context: &Context,
    ) -> Result<Policy, PolicyError> {
        let layer = Layer::parse(text, &absolute(file, context), Origin::User, project);
        Policy::alone(layer, project, context)
    }

    /// The built-in rules alone.
    pub fn starter(project: &Path, context: &Context) -> Policy {
        Policy::of(project, Vec::new()).with_built_in_rules(context)
    }

    fn of(project: &Path, layers: Vec<Layer>) -> Policy {
        Policy { project: project.into(), layers, ..Policy::default() }
    }

    /// Adds those of the built-in rules that no file disables or replaces.
    fn with_built_in_rules(mut self, context: &Context) -> Policy {
        let project = absolute(&self.project, context);
        let mut layer = Layer::built_in(&project, repository_top(&project, context));
        if !self.layers.is_empty() {
            let status = |rule: &Rule| self.status_of_built_in(&rule.name);
            let off = layer.take_rules(|rule| status(rule) != RuleStatus::InForce);
            self.switched_off = off.into_iter().map(|rule| (rule.clone(), status(&rule))).collect();
        }
        self.layers.push(layer);
        self
    }

    fn has_built_in_rules(&self) -> bool {
        self.layers.iter().any(|layer| layer.origin == Origin::BuiltIn)
    }

    fn status_of_built_in(&self, name: &str) -> RuleStatus {
        let mut users = self.layers.iter().filter(|layer| layer.origin == Origin::User);
        let mut loosening = self.layers.iter().filter(|layer| self.may_loosen(layer));
        match loosening.find(|layer| layer.disabled.iter().any(|own| own == name)) {
            _ if users.any(|layer| layer.rules.iter().any(|own| own.name == name)) => {
                RuleStatus::Replaced
            }
            Some(layer) if layer.is_projects() => RuleStatus::DisabledByProject,
            Some(_) => RuleStatus::Disabled,
            None => RuleStatus::InForce,
        }
    }

    /// Whether the `allow` rules and the `disable` of `layer` count.
    fn may_loosen(&self, layer: &Layer) -> bool {
        !layer.is_projects() || self.trust == Trust::Given
    }

    fn alone(
        file: Result<Layer, PolicyError>,
        project: &Path,
        context: &Context,
    ) -> Result<Policy, PolicyError> {
        let mut loaded = Loaded::default();
        loaded.add(file, project, context);
        Policy::of(project, loaded.layers).or_error(loaded.error)
    }

    /// This policy, or else `error` with this policy as what remains in force.
    fn or_error(self, error: Option<PolicyError>) -> Result<Policy, PolicyError> {
        let Some(error) = error else { return Ok(self) };
        let broken = error.repairable_file().map(PathBuf::from);
        Err(error.leaving(Policy { broken, ..self }))
    }

    /// Keeps agents from changing these absolute paths too, whether or not they exist.
    ///
    /// The policy's own files, and those that its rules depend on, are protected already.
    pub fn protect(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let paths: Vec<_> = paths.into_iter().collect();
        self.protect_with(move || paths.clone());
    }

    /// As [`Policy::protect`], for paths that take work to find: `paths` is called only for a
    /// request that may change one of them.
    pub fn protect_with(&mut self, paths: impl Fn() -> Vec<PathBuf> + Send + Sync + 'static) {
        self.protected.push(Arc::new(paths));
    }

    fn protected_paths(&self, context: &Context) -> Vec<PathBuf> {
        let places =
            project_directories(&self.project, context).map(|place| place.join(PROJECT_FILE));
        let mut paths: Vec<_> = user_file(context).into_iter().chain(places).collect();
        paths.extend(exceptions::file(context));
        for layer in &self.layers {
            // An included file is named by its `include`, which protects it even while it is broken.
            paths.extend((!layer.is_included).then(|| layer.file.clone()));
            let files = layer.rules.iter().flat_map(|it| it.when_file.iter().chain(&it.except_via));
            paths.extend(files.chain(&layer.includes).map(|file| layer.locate(file, context)));
        }
        paths.dedup();
        paths.extend(self.protected.iter().flat_map(|paths| paths()));
        paths.retain(|path| self.broken.as_ref() != Some(path));
        paths
    }

    /// The files that it was read from. The built-in rules have none.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.layers.iter().filter(|layer| layer.origin != Origin::BuiltIn).map(|layer| &*layer.file)
    }

    /// The name of every rule that is loaded. [`Policy::rules`] says more about each.
    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().flat_map(|layer| &layer.rules).map(|rule| rule.name.as_str())
    }

    /// The `tool` globs of every rule. A host must send the hook the tools that they match.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let rules = self.layers.iter().flat_map(|layer| &layer.rules);
        rules.flat_map(|rule| &rule.tool).map(|glob| glob.as_str())
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = Vec::from_iter(self.rule_names());
        f.debug_struct("Policy").field("project", &self.project).field("rules", &rules).finish()
    }
}

fn absolute(path: &Path, context: &Context) -> PathBuf {
    context.directory().unwrap_or(Path::new("")).join(path).components().collect()
}

/// `project`, and then the directories above it up to the top of its repository.
fn project_directories<'a>(
    project: &'a Path,
    context: &'a Context,
) -> impl Iterator<Item = &'a Path> {
    let top = repository_top(project, context);
    project.ancestors().take_while(move |directory| directory.starts_with(top))
}

/// The top of the repository that `directory` is in, or else `directory`.
pub(crate) fn repository_top<'a>(directory: &'a Path, context: &Context) -> &'a Path {
    let is_top = |place: &&Path| matches!(context.entry(&place.join(".git")), Ok(Some(_)));
    directory.ancestors().find(is_top).unwrap_or(directory)
}
