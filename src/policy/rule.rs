//! One `[[rule]]`, as it is written.

use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer};
use smol_str::SmolStr;

use super::document::{FromText, any_number, one, several};
use super::on_unknown::OnUnknown;
use super::{Caller, Decision};
use crate::classes::credential_files;
use crate::fs::literal_glob;
use crate::query::{Filter, Pattern, PatternError, check_filter};

/// `docs/policy.md` explains the keys. A list that is empty was not given.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    #[serde(deserialize_with = "one")]
    pub name: SmolStr,
    pub decision: Decision,
    #[serde(default, rename = "match", deserialize_with = "several")]
    pub patterns: Vec<Pattern>,
    #[serde(default, deserialize_with = "several")]
    pub text: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub unless: Vec<Pattern>,
    #[serde(default, deserialize_with = "several")]
    pub tool: Vec<SmolStr>,
    #[serde(default, deserialize_with = "caller")]
    pub caller: Option<Caller>,
    #[serde(default, deserialize_with = "several")]
    pub agent_type: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub repo: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub branch: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub tag: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub reads: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub writes: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub deletes: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub overwrites: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub except_via: Vec<SmolStr>,
    #[serde(default, deserialize_with = "several")]
    pub when_file: Vec<SmolStr>,
    #[serde(default)]
    pub on_unknown: OnUnknown,
    #[serde(default, deserialize_with = "one")]
    pub reason: SmolStr,
    #[serde(default, deserialize_with = "one")]
    pub instead: SmolStr,
    #[serde(default, deserialize_with = "one")]
    pub notice: SmolStr,
    #[serde(default, deserialize_with = "any_number")]
    pub matches: Vec<SmolStr>,
    #[serde(default, deserialize_with = "any_number")]
    pub skips: Vec<SmolStr>,
    /// The byte at which it starts in its file.
    #[serde(skip)]
    pub at: usize,
    /// Whether a path of its own starts with `$PROJECT`.
    #[serde(skip)]
    pub uses_project: bool,
    /// The lines of each of [`Filter::ON_PATHS`] with `@secrets` spelt out, once they are needed.
    #[serde(skip)]
    pub with_secrets: [OnceLock<Vec<SmolStr>>; Filter::ON_PATHS.len()],
}

impl Rule {
    /// Puts each of `projects` in place of `$PROJECT`.
    pub fn expand_project(&mut self, projects: &[&Path]) {
        let globs = [&mut self.reads, &mut self.writes, &mut self.deletes, &mut self.overwrites]
            .map(|it| (it, true));
        let paths = [&mut self.repo, &mut self.except_via, &mut self.when_file];
        for (lines, are_globs) in globs.into_iter().chain(paths.map(|it| (it, false))) {
            if lines.iter().any(|line| line.trim_start_matches('!').starts_with(PROJECT)) {
                let place = if are_globs { glob_in_project } else { in_project };
                let each = |line| projects.iter().map(move |project| place(line, project));
                *lines = lines.iter().map(SmolStr::as_str).flat_map(each).collect();
                lines.dedup();
                self.uses_project = true;
            }
        }
    }

    /// Rejects a glob that can never match.
    pub fn check(&self) -> Result<(), PatternError> {
        let others = [("text", &self.text), ("tool", &self.tool), ("agent_type", &self.agent_type)];
        others.into_iter().try_for_each(|(key, globs)| check_filter(key, false, globs))?;
        let check = |it: Filter| check_filter(it.name(), it.is_on_paths(), self.filter(it));
        Filter::ALL.into_iter().try_for_each(check)
    }

    /// The values of one of the keys that a query has too.
    pub fn filter(&self, filter: Filter) -> &[SmolStr] {
        match filter {
            Filter::Reads => &self.reads,
            Filter::Writes => &self.writes,
            Filter::Deletes => &self.deletes,
            Filter::Overwrites => &self.overwrites,
            Filter::Repo => &self.repo,
            Filter::Branch => &self.branch,
            Filter::Tag => &self.tag,
        }
    }

    /// The lines of one of the filters on paths, with the credential files in place of `@secrets`.
    pub fn path_lines(&self, filter: Filter) -> &[SmolStr] {
        let lines = self.filter(filter);
        let Some(at) = lines.iter().position(|line| line == SECRETS) else { return lines };
        let spell_out = || [&lines[..at], &credential_files(), &lines[at + 1..]].concat();
        self.with_secrets[filter as usize].get_or_init(spell_out)
    }

    /// The filters on paths that it has.
    pub fn path_filters(&self) -> impl Iterator<Item = Filter> {
        Filter::ON_PATHS.into_iter().filter(|filter| !self.filter(*filter).is_empty())
    }

    pub fn has_paths(&self) -> bool {
        self.path_filters().next().is_some()
    }

    pub fn has_refs(&self) -> bool {
        !self.branch.is_empty() || !self.tag.is_empty()
    }

    pub fn names_commands(&self) -> bool {
        !self.patterns.is_empty() || !self.text.is_empty()
    }

    pub fn has_class(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.class().is_some())
    }

    /// Whether it has a `repo`, a `branch` or a `tag`.
    pub fn has_git_filters(&self) -> bool {
        !self.repo.is_empty() || self.has_refs()
    }

    /// Whether it asks anything that only a command can be. With paths, `repo` and `branch` are
    /// about the file.
    pub fn needs_command(&self) -> bool {
        let is_narrow = !self.patterns.is_empty() && !self.patterns.iter().any(is_any);
        is_narrow || !self.text.is_empty() || self.has_git_filters() && !self.has_paths()
    }

    /// Whether the name of the tool is all that it asks about a call.
    pub fn is_on_tool_alone(&self) -> bool {
        !self.tool.is_empty() && !self.needs_command() && !self.has_paths()
    }

    /// All that decides which calls it stops and how, without its messages and examples.
    pub fn conditions(&self) -> impl PartialEq {
        let patterns = [&self.patterns, &self.unless]
            .map(|list| list.iter().map(Pattern::to_string).collect::<Vec<_>>());
        let lists = [&self.text, &self.tool, &self.agent_type, &self.except_via, &self.when_file];
        let filters = Filter::ALL.map(|filter| self.filter(filter).to_vec());
        (self.decision, self.on_unknown, self.caller, patterns, lists.map(Vec::clone), filters)
    }
}

impl FromText for Pattern {
    fn from_text(text: &str) -> Result<Pattern, impl Display> {
        // Text that was pasted from a web page may have a no-break space or its like.
        if text.contains(|c: char| !c.is_ascii() && c.is_whitespace() || c == '\u{200b}') {
            let why = "the value has whitespace other than a plain space, so it would never match";
            return Err(why.into());
        }
        Pattern::parse(text).map_err(|error| error.to_string())
    }
}

fn caller<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Caller>, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Choice {
        Any,
        Main,
        Subagent,
    }
    Ok(match Choice::deserialize(input)? {
        Choice::Any => None,
        Choice::Main => Some(Caller::Main),
        Choice::Subagent => Some(Caller::Subagent),
    })
}

pub(super) fn is_any(pattern: &Pattern) -> bool {
    pattern.program().is_none() && pattern.to_string() == "*"
}

const PROJECT: &str = "$PROJECT";
const SECRETS: &str = "@secrets";

/// `path` with the project's directory in place of a leading `$PROJECT`.
pub(super) fn in_project(path: &str, project: &Path) -> SmolStr {
    let placed = |rest| [&*crate::platform::path_text(project), rest].concat().into();
    path.strip_prefix(PROJECT).map_or_else(|| path.into(), placed)
}

fn glob_in_project(glob: &str, project: &Path) -> SmolStr {
    let (not, path) = glob.split_at(usize::from(glob.starts_with('!')));
    let placed = |rest| [not, &literal_glob(project), rest].concat().into();
    path.strip_prefix(PROJECT).map_or_else(|| glob.into(), placed)
}
