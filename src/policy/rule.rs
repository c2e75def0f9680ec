//! One `[[rule]]`: what it says, and whether something falls under it.

use std::path::Path;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::decide::is_run;
use super::document::{Checked, Field, Table, Text};
use super::layer::Layer;
use super::{Caller, Decision, Request};
use crate::answer::Truth;
use crate::programs::Via;
use crate::programs::effect::{Access, Effect};
use crate::query::{Pattern, Query, check_filter, in_repository, literal_glob, on_branch, on_tag};
use crate::scan::Command;
use crate::word::Word;
use crate::world::Context;

const KEYS: &str = "name match text unless tool caller agent_type repo branch tag reads writes deletes \
                    except_via when_file decision on_unknown reason instead notice matches skips";

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub name: SmolStr,
    /// Where it starts in its file.
    pub at: usize,
    pub decision: Decision,
    pub on_unknown: Option<OnUnknown>,
    pub caller: Option<Caller>,
    /// Empty when `match` is not given.
    pub patterns: Vec<Pattern>,
    pub unless: Vec<Pattern>,
    pub reason: SmolStr,
    pub instead: SmolStr,
    /// Whether a path of its own starts with `$PROJECT`.
    pub uses_project: bool,
    /// Most rules have few of these keys, and a policy is loaded for every tool call.
    lists: Vec<(Key, SmallVec<[SmolStr; 2]>)>,
}

/// The keys that hold texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Text,
    Tool,
    AgentType,
    Repo,
    Branch,
    Tag,
    Reads,
    Writes,
    Deletes,
    ExceptVia,
    WhenFile,
    Notice,
    Matches,
    Skips,
}

/// What to do when a rule only may apply, from least to most strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OnUnknown {
    Pass,
    Ask,
    Deny,
}

impl OnUnknown {
    pub fn read(field: &Field) -> Checked<OnUnknown> {
        field.choice("ask deny pass", &[OnUnknown::Ask, OnUnknown::Deny, OnUnknown::Pass])
    }

    pub fn decision(self) -> Option<Decision> {
        match self {
            OnUnknown::Pass => None,
            OnUnknown::Ask => Some(Decision::Ask),
            OnUnknown::Deny => Some(Decision::Deny),
        }
    }
}

impl Key {
    pub const PATHS: [Key; 3] = [Key::Reads, Key::Writes, Key::Deletes];

    pub fn concerns(self, effect: &Effect) -> bool {
        match self {
            Key::Reads => effect.access == Access::Read,
            Key::Writes => effect.access != Access::Read,
            _ => self == Key::Deletes && effect.access == Access::Delete,
        }
    }

    /// Adds a value of this key to `query`, if it is a filter.
    pub fn narrow(self, query: Query, value: &str) -> Query {
        match self {
            Key::Repo => query.repo(value),
            Key::Branch => query.branch(value),
            Key::Tag => query.tag(value),
            Key::Reads => query.reads(value),
            Key::Writes => query.writes(value),
            Key::Deletes => query.deletes(value),
            _ => query,
        }
    }
}

impl Rule {
    /// `$PROJECT` in a path stands for each of `projects`.
    pub fn read(table: &Table, projects: &[&Path]) -> Checked<Rule> {
        let mut decision = None;
        let mut rule = Rule {
            name: SmolStr::default(),
            at: table.name.at,
            decision: Decision::Deny,
            on_unknown: None,
            caller: None,
            patterns: Vec::new(),
            unless: Vec::new(),
            reason: SmolStr::default(),
            instead: SmolStr::default(),
            uses_project: false,
            lists: Vec::new(),
        };
        for field in &table.fields {
            let text = || field.one().map(|value| SmolStr::new(&value.text));
            match &*field.key.text {
                "name" => rule.name = text()?,
                "reason" => rule.reason = text()?,
                "instead" => rule.instead = text()?,
                "on_unknown" => rule.on_unknown = Some(OnUnknown::read(field)?),
                "decision" => {
                    let meanings = [Decision::Deny, Decision::Ask, Decision::Allow];
                    decision = Some(field.choice("deny ask allow", &meanings)?);
                }
                "caller" => {
                    let meanings = [None, Some(Caller::Main), Some(Caller::Subagent)];
                    rule.caller = field.choice("any main subagent", &meanings)?;
                }
                "match" => rule.patterns = patterns(field)?,
                "unless" => rule.unless = patterns(field)?,
                _ => {
                    rule.uses_project |=
                        field.values.iter().any(|value| value.text.starts_with("$PROJECT"));
                    rule.lists.push(list(field, projects)?);
                }
            }
        }
        rule.decision = decision.ok_or_else(|| table.lacks("decision", "\"deny\""))?;
        if rule.name.is_empty() {
            return Err(table.lacks("name", "\"no-force-push\""));
        }
        Ok(rule)
    }

    pub fn get(&self, key: Key) -> &[SmolStr] {
        self.lists.iter().find(|(own, _)| *own == key).map_or(&[], |(_, values)| values)
    }

    pub fn without(&self, keys: &[Key]) -> Rule {
        let mut rule = self.clone();
        rule.lists.retain(|(key, _)| !keys.contains(key));
        rule
    }

    /// Whether `other` stops the same calls in the same way, whatever its messages and examples.
    pub fn decides_like(&self, other: &Rule) -> bool {
        let conditions = |rule: &Rule| {
            let [patterns, unless] = [&rule.patterns, &rule.unless]
                .map(|list| list.iter().map(Pattern::to_string).collect::<Vec<_>>());
            let lists = rule.without(&[Key::Notice, Key::Matches, Key::Skips]).lists;
            (rule.decision, rule.on_unknown, rule.caller, patterns, unless, lists)
        };
        conditions(self) == conditions(other)
    }

    pub fn has(&self, keys: &[Key]) -> bool {
        self.lists.iter().any(|(key, _)| keys.contains(key))
    }

    pub fn names_commands(&self) -> bool {
        !self.patterns.is_empty() || self.has(&[Key::Text])
    }

    /// Whether it asks anything that only a command can be.
    pub fn needs_command(&self) -> bool {
        self.has(&[Key::Text, Key::Repo, Key::Branch, Key::Tag])
            || !self.patterns.is_empty() && !self.patterns.iter().any(is_any)
    }

    /// Whether the name of the tool is all that it asks about a call.
    pub fn is_on_tool_alone(&self) -> bool {
        self.has(&[Key::Tool]) && !self.needs_command() && !self.has(&Key::PATHS)
    }

    /// Whether it is for this tool and this caller.
    pub fn is_for(&self, request: &Request) -> bool {
        let fits = |key, name: Option<&str>| match self.get(key) {
            [] => true,
            globs => name.is_some_and(|name| matches_any(globs, &name.into()) == Truth::Yes),
        };
        self.caller.is_none_or(|caller| caller == request.caller)
            && fits(Key::Tool, Some(&request.tool))
            && fits(Key::AgentType, request.agent_type.as_deref())
    }

    /// Whether its `when_file` is there. One that cannot be looked at counts for a rule that stops.
    pub fn is_switched_on(&self, layer: &Layer, context: &Context) -> bool {
        let is_there = |file: &SmolStr| {
            let entry = context.entry(&layer.locate(file, context));
            entry.map_or(self.decision != Decision::Allow, |entry| entry.is_some())
        };
        !self.has(&[Key::WhenFile]) || self.get(Key::WhenFile).iter().any(is_there)
    }

    /// Whether `unless` takes `command` out of the rule. A doubt goes the stricter way.
    pub fn leaves_out(&self, command: &Command) -> bool {
        match Truth::any(self.unless.iter().map(|pattern| pattern.test(command))) {
            Truth::Unknown(_) => self.decision == Decision::Allow,
            truth => truth == Truth::Yes,
        }
    }

    /// Whether `via` leads through one of its `except_via` scripts.
    pub fn excepts(&self, via: &[&Via], layer: &Layer, context: &Context) -> bool {
        via.iter().filter_map(|step| step.file()).any(|file| {
            self.get(Key::ExceptVia).iter().any(|script| {
                context.real_path(&layer.locate(script, context)) == context.real_path(file)
            })
        })
    }

    /// Whether `command`, from the text `source`, is one that it names and passes its git filters.
    pub fn test_command(&self, command: &Command, source: &str, layer: &Layer) -> Truth {
        let certain = || is_run(command);
        let named = match self.names_commands() {
            true => Truth::any(self.patterns.iter().map(|pattern| pattern.test(command)))
                .or(|| self.test_text(command, source).and(certain)),
            false => certain(),
        };
        named.and(|| self.test_repository(command, layer)).and(|| self.test_refs(command))
    }

    fn test_text(&self, command: &Command, source: &str) -> Truth {
        let globs = self.get(Key::Text);
        let Some(program) = command.program().filter(|_| !globs.is_empty()) else {
            return Truth::No;
        };
        let by_name = Word::join([&program.into()].into_iter().chain(command.call.args()), " ");
        let spellings = [by_name, Word::join(command.argv(), " ")];
        // The hole of one argument cannot change the known words before it.
        let spellings = spellings.map(|text| text.with_open_holes(crate::Shape::Text));
        Truth::any(spellings.iter().map(|text| matches_any(globs, text)))
            .or(|| typed(command, source).map_or(Truth::No, |text| matches_any(globs, &text)))
    }

    pub fn test_repository(&self, command: &Command, layer: &Layer) -> Truth {
        let holds = |name: &SmolStr| in_repository(command, name, Some(&layer.base));
        Truth::from(!self.has(&[Key::Repo]))
            .or(|| Truth::any(self.get(Key::Repo).iter().map(holds)))
    }

    pub fn test_refs(&self, command: &Command) -> Truth {
        Truth::from(!self.has(&[Key::Branch, Key::Tag]))
            .or(|| Truth::any(self.get(Key::Branch).iter().map(|glob| on_branch(command, glob))))
            .or(|| Truth::any(self.get(Key::Tag).iter().map(|glob| on_tag(command, glob))))
    }
}

/// A no-break space or its like, as text that was pasted from a web page has.
pub(super) fn is_odd_blank(c: char) -> bool {
    !c.is_ascii() && c.is_whitespace() || c == '\u{200b}'
}

pub(super) fn is_any(pattern: &Pattern) -> bool {
    pattern.program().is_none() && pattern.to_string() == "*"
}

pub(super) fn matches_any(globs: &[SmolStr], text: &Word) -> Truth {
    Truth::any(globs.iter().map(|glob| text.matches(glob)))
}

/// `command` as it was typed, if it is a command of `source` itself.
pub(super) fn typed(command: &Command, source: &str) -> Option<Word> {
    source.get(command.span().range()).filter(|_| command.via().is_empty()).map(Word::from)
}

fn patterns(field: &Field) -> Checked<Vec<Pattern>> {
    let mut patterns = Vec::with_capacity(field.values.len());
    for value in field.several()? {
        if !value.text.is_ascii() && value.text.contains(is_odd_blank) {
            let problem = "this has a blank that is not a plain space, so it would never match";
            return Err(value.error(problem));
        }
        patterns.push(Pattern::parse(&value.text).map_err(|error| value.error(error))?);
    }
    Ok(patterns)
}

fn list(field: &Field, projects: &[&Path]) -> Checked<(Key, SmallVec<[SmolStr; 2]>)> {
    let key = match &*field.key.text {
        "text" => Key::Text,
        "tool" => Key::Tool,
        "agent_type" => Key::AgentType,
        "repo" => Key::Repo,
        "branch" => Key::Branch,
        "tag" => Key::Tag,
        "reads" => Key::Reads,
        "writes" => Key::Writes,
        "deletes" => Key::Deletes,
        "except_via" => Key::ExceptVia,
        "when_file" => Key::WhenFile,
        "notice" => Key::Notice,
        "matches" => Key::Matches,
        "skips" => Key::Skips,
        name @ ("context_files" | "disable") => {
            return Err(field.key.error(format!("`{name}` goes above the first table")));
        }
        _ => return Err(field.key.unknown("key", KEYS)),
    };
    let values = match key {
        Key::Notice => std::slice::from_ref(field.one()?),
        Key::Matches | Key::Skips => field.list()?,
        _ => field.several()?,
    };
    let text = |value: &Text, project| match key {
        Key::Reads | Key::Writes | Key::Deletes => glob_in_project(&value.text, project),
        Key::Repo | Key::ExceptVia | Key::WhenFile => in_project(&value.text, project),
        _ => SmolStr::new(&value.text),
    };
    let each = values.iter().flat_map(|value| projects.iter().map(|project| text(value, project)));
    let mut texts: SmallVec<[SmolStr; 2]> = each.collect();
    texts.dedup();
    if !matches!(key, Key::ExceptVia | Key::WhenFile | Key::Notice | Key::Matches | Key::Skips) {
        check_filter(&field.key.text, Key::PATHS.contains(&key), &texts)
            .map_err(|error| field.key.error(error))?;
    }
    Ok((key, texts))
}

/// `path` with the project's directory in place of a leading `$PROJECT`.
pub(super) fn in_project(path: &str, project: &Path) -> SmolStr {
    let placed = |rest| [&*project.to_string_lossy(), rest].concat().into();
    path.strip_prefix("$PROJECT").map_or_else(|| path.into(), placed)
}

fn glob_in_project(glob: &str, project: &Path) -> SmolStr {
    let (not, path) = glob.split_at(usize::from(glob.starts_with('!')));
    let placed = |rest| [not, &literal_glob(project), rest].concat().into();
    path.strip_prefix("$PROJECT").map_or_else(|| glob.into(), placed)
}
