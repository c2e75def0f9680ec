//! Where a task runner keeps its tasks, and what the keys of its files mean: `[program.tasks]`.
//!
//! `docs/programs.md` has the notation. The table keeps it as JSON, which is read only by a call
//! that runs a task.

use std::collections::BTreeMap;

use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

use super::schema::with_roles;
use super::vocabulary::Role;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct TaskFormat {
    /// The files, of which the first wins. `pyproject.toml#tool.poe` is one table of a file.
    pub files: String,
    pub search: Search,
    /// The paths from the top of a file, with their roles: `tasks.*@tasks env@env`.
    pub top: String,
    /// The keys of a task, with their roles, in the order in which they take effect.
    pub keys: String,
    /// The key that a task stands for if it is only a string.
    pub string: String,
    /// The key that a task stands for if it is only a list.
    pub list: String,
    /// The task that runs if none is named.
    pub default: Option<String>,
    /// The tasks that run before and after a task, whose name is the `*`.
    pub hooks: Option<[String; 2]>,
    pub template: Template,
    /// What the names in a template stand for: `.CLI_ARGS@args envpython=python`.
    pub placeholders: String,
    /// The variables that the commands get, written as the placeholders are.
    pub exports: String,
    /// The runner's own variables, with the roles of options: `TOXENV@task`.
    pub variables: String,
    /// What the start of a line is replaced with. `@env` makes the rest an assignment.
    pub prefixes: BTreeMap<String, String>,
    /// What stands between a package's name and its task's, as in `web#build`.
    pub separator: Option<char>,
    pub traits: Vec<TaskTrait>,
}

/// Which of the files count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Search {
    /// The first that is found, from the current directory upward.
    #[default]
    First,
    /// All that are in the directory of that one.
    Nearest,
    /// All that are in or above the current directory.
    All,
    /// Those in the root of a monorepo and in each of its packages.
    Workspace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Template {
    #[default]
    #[serde(rename = "")]
    None,
    /// `{name}` or `{name:default}`. Braces around anything else are text.
    #[serde(rename = "{}")]
    Braces,
    /// The templates of Go and Jinja.
    #[serde(rename = "{{}}")]
    DoubleBraces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TaskTrait {
    /// Commands run where the runner was started, and not beside their file.
    InCurrentDirectory,
    /// Commands run in the root of the monorepo.
    InRoot,
    /// The shell stops at the first command that fails.
    Errexit,
    /// A `--` before a task's arguments is not passed on.
    DropsDashes,
    /// A glob selects tasks.
    Globs,
    /// Tasks are named in lists such as `py{38,39},lint`.
    Lists,
    /// A line may start with a condition on the parts of the task's name, as tox's do: `py39,!lint:`.
    Factors,
    /// Every definition of a name runs, and not only the first.
    Merges,
    /// It is not known which of several definitions of a name runs.
    Chooses,
}

/// What the value of a key is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum KeyRole {
    // Definitions
    Tasks,
    PackageScripts,
    Base,
    Default,
    Include,
    Flatten,
    Ini,
    Alias,
    // Commands
    Shell,
    Argv,
    Subcommand,
    File,
    Task,
    Output,
    Hidden,
    // How commands are written and run
    Args,
    LastArgs,
    Pastes,
    Words,
    Joined,
    Lines,
    Maybe,
    Inherits,
    Anywhere,
    // Surroundings
    Dir,
    Env,
    Fallback,
    Vars,
    Path,
    Interpreter,
    Parameters,
    Arguments,
    Loop,
}

/// What a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Placeholder {
    Args,
    Parameter,
    Root,
    Top,
    Dir,
    Cwd,
    Name,
    Var,
    Defined,
    Env,
    Key,
    Data,
}

/// The variant that `name` names.
pub(crate) fn named<'a, T: Deserialize<'a>>(name: &'a str) -> Result<T, Error> {
    let name: StrDeserializer<Error> = name.into_deserializer();
    T::deserialize(name)
}

/// The roles of one key, as they are written: `shell+args`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyRoles<'a>(pub &'a str);

impl KeyRoles<'_> {
    pub fn all(self) -> impl Iterator<Item = KeyRole> {
        self.0.split('+').filter_map(|name| named(name).ok())
    }

    pub fn has(self, role: KeyRole) -> bool {
        self.all().any(|own| own == role)
    }
}

impl TaskFormat {
    pub fn has(&self, one: TaskTrait) -> bool {
        self.traits.contains(&one)
    }

    pub fn top(&self) -> impl Iterator<Item = (&str, KeyRoles<'_>)> {
        with_roles(&self.top).map(|(path, roles)| (path, KeyRoles(roles)))
    }

    pub fn keys(&self) -> impl Iterator<Item = (&str, KeyRoles<'_>)> {
        with_roles(&self.keys).map(|(path, roles)| (path, KeyRoles(roles)))
    }

    pub fn check(&self) -> Result<(), String> {
        let problem = |entry: &str, error: Error| format!("in `tasks`, `{entry}` has an {error}");
        for (path, roles) in self.top().chain(self.keys()) {
            for name in roles.0.split_terminator('+') {
                named::<KeyRole>(name).map_err(|error| problem(path, error))?;
            }
        }
        for (name, role) in with_roles(&self.placeholders).chain(with_roles(&self.exports)) {
            if !name.contains('=') {
                named::<Placeholder>(role).map_err(|error| problem(name, error))?;
            }
        }
        let roles = [Role::Task, Role::Project, Role::Prefix, Role::Hidden, Role::OtherTasks]
            .map(Role::name);
        if let Some((name, _)) = with_roles(&self.variables).find(|it| !roles.contains(&it.1)) {
            return Err(format!("in `tasks`, `{name}` needs one of @{}", roles.join(" @")));
        }
        let is_key = |key: &&String| key.is_empty() || self.keys().any(|(own, _)| own == *key);
        if let Some(key) = [&self.string, &self.list].into_iter().find(|key| !is_key(key)) {
            return Err(format!("in `tasks`, `{key}` is not among the `keys`"));
        }
        if self.files.trim().is_empty() || !self.top().any(|it| it.1.has(KeyRole::Tasks)) {
            return Err("`tasks` needs `files`, and a path such as `tasks.*@tasks` in `top`".into());
        }
        Ok(())
    }
}
