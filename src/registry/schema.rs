//! An entry as it is written in TOML, and the checks on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use super::forms::{Language, SecretUse};
use super::tasks::TaskFormat;
use super::vocabulary::{Handler, Role, Runs, Trait};
use crate::options::{Spec, Takes};

/// What cmdscan knows about a program: a `[[program]]` table. `docs/programs.md` has the keys.
///
/// ```
/// let program: cmdscan::Program = toml::from_str(r#"
///     name = "render"
///     options = "-o,--output=@writes"
///     operands = "templates...@reads"
/// "#)?;
/// program.validate()?;
/// let context = cmdscan::Context::text_only().with_programs([program]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Program {
    #[serde(rename = "name", deserialize_with = "one_or_more")]
    pub(crate) names: Vec<String>,
    pub(crate) stands_for: Option<String>,
    pub(crate) extends: Option<String>,
    #[serde(default)]
    pub(crate) options: String,
    #[serde(default)]
    pub(crate) operands: String,
    #[serde(default)]
    pub(crate) settings: String,
    #[serde(default)]
    pub(crate) implies: Vec<String>,
    #[serde(default)]
    pub(crate) types: Vec<String>,
    #[serde(default)]
    pub(crate) classes: Vec<String>,
    #[serde(default)]
    pub(crate) destroys: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(crate) publishes: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(crate) pushes: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) may_push: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) prints_secret: Vec<String>,
    #[serde(default)]
    pub(crate) on_secret: BTreeMap<SecretUse, Vec<String>>,
    #[serde(default)]
    pub(crate) finds_processes: Vec<String>,
    #[serde(default)]
    pub(crate) except: Vec<String>,
    pub(crate) language: Option<Language>,
    pub(crate) tasks: Option<Box<TaskFormat>>,
    pub(crate) runs: Option<Runs>,
    #[serde(default)]
    pub(crate) traits: Vec<Trait>,
    pub(crate) handler: Option<Handler>,
    pub(crate) depth: Option<u8>,
    #[serde(default)]
    pub(crate) ignores: Vec<String>,
    #[serde(default, rename = "subcommand")]
    pub(crate) subcommands: Vec<Program>,
    #[serde(default)]
    pub(crate) examples: Vec<Example>,
}

/// A command, a query about it, and the right answer.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Example {
    /// The shell text.
    pub command: String,
    /// The query's pattern. Without one, any command counts.
    pub matches: Option<String>,
    /// A glob of the paths that are to be read.
    pub reads: Option<String>,
    /// A glob of the paths that are to be written.
    pub writes: Option<String>,
    /// A glob of the paths that are to be deleted.
    pub deletes: Option<String>,
    /// `yes`, `no` or `unknown`. Without one it is `yes`.
    pub answer: Option<String>,
}

pub(crate) fn one_or_more<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a name or a list of names")]
    enum Names {
        One(String),
        More(Vec<String>),
    }
    Ok(match Names::deserialize(deserializer)? {
        Names::One(name) => vec![name],
        Names::More(names) => names,
    })
}

/// Each word of a text such as `host path@dir`, and its roles.
pub(crate) fn with_roles(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_ascii_whitespace().map(|entry| entry.split_once(['@']).unwrap_or((entry, "")))
}

impl Program {
    /// The first of its names.
    pub fn name(&self) -> &str {
        self.spellings().next().map_or("", |(name, _)| name)
    }

    /// Each name, with the main name that it stands for: `"awk, gawk"` gives both with `awk`.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.names.iter().flat_map(|names| {
            let names = names.split(',').map(str::trim);
            names.clone().zip(names.take(1).cycle())
        })
    }

    /// Its own examples, and those of its subcommands.
    pub fn examples(&self) -> Vec<&Example> {
        self.examples.iter().chain(self.subcommands.iter().flat_map(Program::examples)).collect()
    }

    /// The first mistake in the entry, or in one of its subcommands.
    pub(crate) fn check(&self) -> Result<(), String> {
        let is_word = |word: &str| {
            !word.is_empty()
                && !word.starts_with('-')
                && !word.contains(|c: char| c == '/' || c.is_whitespace() || c.is_control())
        };
        let mut names =
            self.spellings().map(|(name, _)| name).chain(self.ignores.iter().map(String::as_str));
        if self.names.is_empty() || !names.all(|name| name.split(' ').all(is_word)) {
            return Err("`name` must be a program without its directory, then any subcommands, \
                        with one space between words"
                .into());
        }
        self.options.split_ascii_whitespace().try_for_each(check_option)?;
        for (pattern, roles) in with_roles(&self.operands).chain(with_roles(&self.settings)) {
            if pattern.is_empty() || pattern.starts_with('[') != pattern.ends_with(']') {
                return Err(format!("`{pattern}` is not an operand such as `host` or `[on|off]`"));
            }
            check_roles(pattern, roles, true)?;
        }
        for text in &self.implies {
            let Some(role) = text.strip_prefix('@').filter(|role| !role.contains(['\n', '\0']))
            else {
                return Err(format!("`{text}` is not a role such as `@dry` or `@writes=out.txt`"));
            };
            check_roles(text, role.split('=').next().unwrap_or(role), role.contains('='))?;
        }
        if let Some(class) = self.classes.iter().find(|class| !is_class(class)) {
            let classes = Role::CLASSES.map(Role::name).join(", ");
            return Err(format!("`{class}` is not a class; the classes are {classes}"));
        }
        self.check_forms()?;
        self.tasks.as_deref().map_or(Ok(()), TaskFormat::check)?;
        self.examples.iter().try_for_each(Example::check)?;
        self.subcommands.iter().try_for_each(|subcommand| {
            subcommand.check().map_err(|problem| format!("`{}`: {problem}", subcommand.name()))
        })
    }
}

impl Example {
    fn check(&self) -> Result<(), String> {
        let parts = [&self.matches, &self.reads, &self.writes, &self.deletes];
        let problem = match self.answer.as_deref() {
            _ if parts.iter().all(|part| part.is_none()) => {
                "needs `matches`, `reads`, `writes` or `deletes`"
            }
            None | Some("yes" | "no" | "unknown") => return Ok(()),
            Some(_) => "needs `yes`, `no` or `unknown` as its `answer`",
        };
        Err(format!("the example `{}` {problem}", self.command))
    }
}

fn is_class(name: &str) -> bool {
    Role::CLASSES.iter().any(|class| class.name() == name)
}

fn check_option(entry: &str) -> Result<(), String> {
    let Some(option) = Spec::new(entry).definitions().next() else { return Ok(()) };
    if !option.names().all(|name| name.len() > 1 && name.starts_with(['-', '+'])) {
        return Err(format!(
            "`{entry}` is not an option; write its names with their dashes, as in `-p,--profile=`"
        ));
    }
    let after = entry.split_once('=').map_or("", |(_, after)| after);
    if !after.trim_start_matches(['=', '?']).starts_with(['@', '#', '>'])
        && !matches!(after, "" | "=" | "?")
    {
        return Err(format!("in `{entry}`, only a role such as `@dir` may follow the `=`"));
    }
    check_roles(entry, option.role().unwrap_or(""), option.takes() != Takes::Nothing)
}

fn check_roles(entry: &str, names: &str, has_value: bool) -> Result<(), String> {
    names.split_terminator('+').try_for_each(|name| match Role::named(name) {
        None if name.strip_prefix("no-").is_some_and(is_class) || name.starts_with("verb-") => {
            Ok(())
        }
        None => {
            Err(format!("`{entry}` has the unknown role `@{name}`; the roles are:{}", Role::NAMES))
        }
        Some(role) if role.needs_value() && !has_value => {
            Err(format!("`{entry}` needs a value for its role; write `=@{name}`"))
        }
        Some(_) => Ok(()),
    })
}
