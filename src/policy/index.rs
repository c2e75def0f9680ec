//! Which rules a command can concern, so that the others cost nothing.

use smallvec::SmallVec;

use super::Decision;
use super::rule::Rule;
use crate::call::program_name;
use crate::names::quick_hash;
use crate::programs;
use crate::query::{Pattern, main_name};
use crate::scan::Command;
use crate::word::Word;

/// Rules are known by their places in the file.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// Sorted. Two names that share a hash only cost a test.
    named: Vec<Entry>,
    /// Rules for any command that comes to a path.
    on_paths: Vec<usize>,
    /// Rules for any command.
    general: Vec<usize>,
    /// Rules that ask only for the name of the tool.
    pub on_tool: Vec<usize>,
    /// Whether any rule allows.
    pub allows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    program: u32,
    /// [`ANY`], or the first word of a subcommand of git or gh.
    subcommand: u32,
    rule: usize,
}

const ANY: u32 = 0;

impl Index {
    pub fn of(rules: &[Rule]) -> Index {
        let mut index = Index { named: Vec::with_capacity(rules.len()), ..Index::default() };
        for (place, rule) in rules.iter().enumerate() {
            index.allows |= rule.decision == Decision::Allow;
            let patterns = rule.patterns.iter().map(|pattern| Entry::of(pattern, place));
            let texts = rule.text.iter().map(|glob| Entry::of_text(glob, place));
            let entries: Option<SmallVec<[Entry; 4]>> = patterns.chain(texts).collect();
            match entries.filter(|entries| !entries.is_empty()) {
                Some(entries) => index.named.extend(entries),
                None if rule.is_on_tool_alone() => index.on_tool.push(place),
                None if rule.has_paths() => index.on_paths.push(place),
                None => index.general.push(place),
            }
        }
        index.named.sort_unstable();
        index
    }

    /// Every rule that `command` can match, each once and in order.
    pub fn candidates(&self, command: &Command) -> SmallVec<[usize; 8]> {
        let mut found = SmallVec::from_slice(&self.general);
        // `git grep` and `pandoc .env` have no effect, and may still come to a rule's paths.
        let may_touch = || {
            !command.effects().is_empty()
                || command.git().is_some()
                || !command.unexplained_words().is_empty()
        };
        if !self.on_paths.is_empty() && may_touch() {
            found.extend_from_slice(&self.on_paths);
        }
        if let Some(program) = command.program() {
            // A user's entry may give a program other names, which the index does not know.
            let is_added = command.call.context().additions().find(program).is_some();
            let own = if is_added { &self.named } else { self.of_program(program) };
            let subcommand = own.last().filter(|entry| entry.subcommand != ANY && !is_added);
            match subcommand.and_then(|_| command.subcommand()).and_then(Word::known) {
                Some(name) => {
                    let parts =
                        [ANY, hash(name)].map(|key| with(own, |entry| entry.subcommand, key));
                    found.extend(parts.into_iter().flatten().map(|entry| entry.rule));
                }
                None => found.extend(own.iter().map(|entry| entry.rule)),
            }
            // A program that no table describes may run its arguments, and a shell runs its script.
            let may_run_argument = || {
                !programs::is_listed(program, command.call.context())
                    || programs::script_position(&command.call).is_some()
            };
            if !self.named.is_empty() && may_run_argument() {
                let names = command.call.args().iter().filter_map(program_name);
                found.extend(names.flat_map(|name| self.of_program(name)).map(|entry| entry.rule));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn of_program(&self, name: &str) -> &[Entry] {
        with(&self.named, |entry| entry.program, hash(main_name(name)))
    }
}

impl Entry {
    /// `None` if the program is a glob.
    fn of(pattern: &Pattern, rule: usize) -> Option<Entry> {
        let program = pattern.program()?;
        let subcommand = pattern.subcommand().map(Word::marked);
        let subcommand =
            subcommand.filter(|name| matches!(program, "git" | "gh") && is_plain(name));
        Some(Entry { program: hash(program), subcommand: subcommand.map_or(ANY, hash), rule })
    }

    fn of_text(glob: &str, rule: usize) -> Option<Entry> {
        let program = glob.split(' ').next().filter(|name| is_plain(name))?;
        Some(Entry { program: hash(main_name(program)), subcommand: ANY, rule })
    }
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The run of `sorted` that has this key.
fn with(sorted: &[Entry], key_of: impl Fn(&Entry) -> u32, key: u32) -> &[Entry] {
    let rest = &sorted[sorted.partition_point(|entry| key_of(entry) < key)..];
    match rest.first() {
        Some(first) if key_of(first) == key => {
            &rest[..rest.partition_point(|entry| key_of(entry) == key)]
        }
        _ => &[],
    }
}

/// It is never [`ANY`].
fn hash(name: &str) -> u32 {
    quick_hash(name) | 1
}
