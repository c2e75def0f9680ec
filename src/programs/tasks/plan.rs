//! What every task runner shares: the launches found so far, the budget, and access to files.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::marks::{Mark, Marks, is_known, is_mark, shown};
use super::script::{self, split_words};
use crate::answer::{Cause, Known, Reason, Truth};
use crate::call::{Call, program_name};
use crate::programs::{self, Code, EnvChange, Launch, Route, Shell, Surroundings, Via};
use crate::word::Word;
use crate::world::{Entry, Limits};

pub(super) struct Plan<'a> {
    pub call: &'a Call,
    pub disk: &'a dyn Surroundings,
    pub marks: Marks,
    pub launches: Vec<Launch>,
    /// Why what is launched from now on may not be run.
    pub doubt: Option<Reason>,
    /// The commands whose output was asked for, each with its directory.
    captured: HashSet<(String, Word)>,
    steps: usize,
    depth: usize,
}

/// Where and how the lines of one task run.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub via: Via,
    pub directory: Word,
    pub env: Vec<EnvChange>,
    pub shell: Shell,
    /// The words before the text, when they start something other than a shell.
    pub interpreter: Vec<Word>,
}

impl Site {
    /// `name` is what a person would call the task: `make test`.
    pub fn new(name: &str, directory: Word) -> Site {
        let via = Via::new(Route::Task, shown(name));
        Site { via, directory, env: Vec::new(), shell: Shell::default(), interpreter: Vec::new() }
    }

    pub fn set(&mut self, name: &str, value: impl Into<Word>) {
        self.env.push(EnvChange::Set(name.into(), value.into()));
    }

    /// The value that the lines find under `name`.
    pub fn variable(&self, name: &str, call: &Call) -> Option<Word> {
        let set = self.env.iter().rev().find_map(|change| match change {
            EnvChange::Set(own, value) if own == name => Some(value.clone()),
            _ => None,
        });
        set.or_else(|| call.env.get(name))
    }

    /// Gives the shell `args` as `$1` and so on.
    pub fn pass(&mut self, args: &[Word]) {
        self.shell.args = std::iter::once("sh".into()).chain(args.iter().cloned()).collect();
    }

    /// Has `command` run the lines. One that is not known is taken to be a shell.
    pub fn interpret_with(&mut self, command: Vec<Word>) {
        let is_shell = |word: &Word| {
            let name = program_name(word);
            matches!(name, None | Some("sh" | "bash" | "dash" | "ash" | "ksh" | "zsh" | "fish"))
        };
        self.interpreter = if command.iter().any(is_shell) { Vec::new() } else { command };
    }
}

impl<'a> Plan<'a> {
    pub fn new(call: &'a Call, disk: &'a dyn Surroundings) -> Plan<'a> {
        let (marks, launches, captured) = Default::default();
        Plan { call, disk, marks, launches, doubt: None, captured, steps: 0, depth: 0 }
    }

    /// Counts one step that handles `bytes` of text.
    pub fn spend(&mut self, bytes: usize) -> Known<()> {
        let most = self.call.context().limits().steps;
        self.steps = self.steps.saturating_add(1 + bytes / 16);
        if self.steps > most { Err(Limits::exceeded("steps", most)) } else { Ok(()) }
    }

    /// Goes one level deeper, until [`Plan::leave`].
    pub fn enter(&mut self) -> Known<()> {
        let most = self.call.context().limits().nesting;
        self.spend(0)?;
        if self.depth >= most {
            return Err(Limits::exceeded("nesting", most));
        }
        self.depth += 1;
        Ok(())
    }

    pub fn leave<T>(&mut self, result: T) -> T {
        self.depth -= 1;
        result
    }

    pub fn launch(&mut self, code: Code, site: &Site) {
        self.launches.push(Launch {
            directory: Some(site.directory.clone()),
            env: site.env.clone(),
            doubt: self.doubt.clone(),
            ..Launch::new(code, site.via.clone())
        });
    }

    /// Leaves a gap for one line or task that could not be followed.
    pub fn hide(&mut self, reason: Reason, site: &Site) {
        let code = Code::Hidden(reason);
        if self.launches.last().is_none_or(|last| last.code != code) {
            self.launches.push(Launch::new(code, site.via.clone()));
        }
    }

    /// Follows `work` if `runs` may hold, with its doubt if it may not.
    pub fn given(&mut self, runs: Truth, work: impl FnOnce(&mut Self) -> Known<()>) -> Known<()> {
        match runs {
            Truth::No => Ok(()),
            Truth::Yes => work(self),
            Truth::Unknown(reason) => {
                let outer = self.doubt.replace(reason);
                let result = work(self);
                self.doubt = outer;
                result
            }
        }
    }

    /// Has a shell run each text that `text` may be.
    pub fn run(&mut self, text: &str, site: &Site) -> Known<()> {
        for text in self.variants(text)?.iter().filter(|text| !text.trim().is_empty()) {
            self.spend(text.len() + 16 * site.env.len())?;
            let mut site = site.clone();
            let code = if site.interpreter.is_empty() {
                Code::Text(script::code(text, &self.marks, &mut site.env), site.shell.clone())
            } else {
                Code::Argv([&site.interpreter[..], &[self.marks.word(text)]].concat())
            };
            self.launch(code, &site);
        }
        Ok(())
    }

    /// Runs `text` as a script, which may name its interpreter on a `#!` line.
    pub fn run_script(&mut self, text: &str, site: &Site) -> Known<()> {
        let Some((line, body)) = text.strip_prefix("#!").and_then(|text| text.split_once('\n'))
        else {
            return self.run(text, site);
        };
        let mut site = site.clone();
        site.interpret_with(split_words(&self.marks.word(line)));
        if site.interpreter.is_empty() {
            return self.run(body, &site);
        }
        self.launch(Code::Argv(site.interpreter.clone()), &site);
        let body = self.marks.word(body);
        self.launches.last_mut().into_iter().for_each(|launch| launch.stdin = Some(body.clone()));
        Ok(())
    }

    /// Runs `command` for its output, which is returned without the final newline.
    pub fn capture(&mut self, command: &str, site: &Site) -> Known<String> {
        if self.captured.insert((command.to_owned(), site.directory.clone())) {
            self.run(command, site)?;
        }
        let outputs: Vec<_> = (command.split("||"))
            .map(|command| self.output(command.trim(), site))
            .collect::<Option<_>>()
            .unwrap_or_else(|| vec![self.marks.data(&format!("$({})", command.trim()))]);
        Ok(self.marks.either(outputs))
    }

    /// What a simple command prints, where the tables know.
    fn output(&mut self, command: &str, site: &Site) -> Option<String> {
        let command = command.trim_end_matches("/dev/null").trim_end().trim_end_matches("2>");
        if command.contains(|c| ";&|<>()`*?\n".contains(c)) {
            return None;
        }
        let argv = split_words(&self.marks.word(command));
        let output = match argv.iter().map(Word::marked).collect::<Vec<_>>()[..] {
            ["pwd"] | ["pwd", "-P"] | ["echo", "$PWD"] => site.directory.clone(),
            _ if command.contains('$') => return None,
            ["which", _] | ["command", "-v", _] | ["type", "-p" | "-P", _] => argv.last()?.clone(),
            _ => {
                let call = Call { argv, cwd: site.directory.clone(), ..self.call.clone() };
                programs::output(&call, self.disk).filter(|output| !output.has_open_hole())?
            }
        };
        Some(self.marks.import(&output).trim_end_matches('\n').to_owned())
    }

    /// The texts that `text` may be. Past a few, the later choices stay as marks.
    pub fn variants(&mut self, text: &str) -> Known<Vec<String>> {
        const MOST: usize = 16;
        let (mut done, mut pending) =
            (Vec::new(), std::collections::VecDeque::from([text.to_owned()]));
        while let Some(text) = pending.pop_front() {
            self.spend(text.len())?;
            let choice =
                text.chars().filter(|&c| is_mark(c)).find_map(|c| match self.marks.get(c) {
                    Some(Mark::Either(texts)) => Some((c, texts.clone())),
                    _ => None,
                });
            match choice.filter(|(_, texts)| done.len() + pending.len() + texts.len() <= MOST) {
                Some((mark, texts)) => {
                    for choice in texts {
                        self.spend(text.matches(mark).count().saturating_mul(choice.len()))?;
                        pending.push_back(text.replace(mark, &choice));
                    }
                }
                None if done.contains(&text) => {}
                None => done.push(text),
            }
        }
        Ok(done)
    }

    /// Applies `function` to each text that `text` may be.
    pub fn map(
        &mut self,
        text: &str,
        mut function: impl FnMut(&mut Self, &str) -> Known<String>,
    ) -> Known<String> {
        if is_known(text) {
            return function(self, text);
        }
        let results: Known<Vec<_>> =
            self.variants(text)?.iter().map(|text| function(self, text)).collect();
        Ok(self.marks.either(results?))
    }

    /// The variable `name` of the runner's own environment.
    pub fn variable(&mut self, name: &str) -> Option<String> {
        self.call.env.get(name).map(|value| self.marks.import(&value))
    }

    /// The text of a task file, with line ends as `\n`.
    pub fn read(&mut self, path: &Word) -> Known<Option<String>> {
        let Some(text) = self.disk.read(path)? else { return Ok(None) };
        self.spend(text.marked().len())?;
        if text.has_open_hole() {
            return Err(text.reason());
        }
        Ok(Some(self.marks.import(&text).replace("\r\n", "\n")))
    }

    pub fn exists(&self, path: &Word) -> Known<bool> {
        Ok(self.disk.entry(path)?.is_some())
    }

    pub fn is_directory(&self, path: &Word) -> Known<bool> {
        Ok(self.disk.entry(path)? == Some(Entry::Directory))
    }

    /// The directory that the runner gets to by changing to each of `steps` in turn.
    pub fn directory<'w>(&self, steps: impl IntoIterator<Item = &'w Word>) -> Known<Word> {
        let directory =
            steps.into_iter().fold(self.call.cwd.clone(), |from, to| to.path_from(&from));
        let Some(path) = directory.known().filter(|_| !self.call.elsewhere) else {
            let text = "the directory in which the tasks are defined is not known";
            return Err(Cause::Directory.because(text));
        };
        Ok(self.call.context().real_path(Path::new(path)).as_path().into())
    }

    /// The existing paths that `pattern` matches from `directory`, spelt as the pattern is.
    pub fn glob(&mut self, pattern: &str, directory: &Word) -> Known<Vec<String>> {
        let mut found = vec![String::new()];
        let mut segments = pattern.split('/').peekable();
        while let Some(segment) = segments.next() {
            let slash = if segments.peek().is_some() { "/" } else { "" };
            let is_deep = segment == "**" && !slash.is_empty();
            let mut pending = std::mem::take(&mut found);
            while let Some(start) = pending.pop() {
                self.spend(start.len() + DISK_ACCESS)?;
                if !segment.contains(['*', '?', '[']) {
                    found.push(format!("{start}{segment}{slash}"));
                    continue;
                }
                let names = self.disk.list(&join(directory, &start))?.unwrap_or_default();
                let is_shown = |name: &&String| !name.starts_with('.') || segment.starts_with('.');
                for name in names.iter().filter(is_shown).filter(|name| matches(segment, name)) {
                    self.spend(name.len())?;
                    let path = shown(&format!("{start}{name}{slash}"));
                    if !is_deep {
                        found.push(path);
                    } else if name != "node_modules" {
                        pending.push(path);
                    }
                }
                found.extend(is_deep.then_some(start));
            }
        }
        if !pattern.rsplit('/').next().is_some_and(|last| last.contains(['*', '?', '['])) {
            found.retain(|path| self.exists(&join(directory, path)) != Ok(false));
        }
        found.sort_unstable();
        Ok(found)
    }
}

/// What one look at the disk costs, in bytes of text.
pub(super) const DISK_ACCESS: usize = 256;

/// Whether `name` matches `glob`, in which only `**` matches a slash.
pub(super) fn matches(glob: &str, name: &str) -> bool {
    gix_glob::wildmatch(glob.into(), name.into(), gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL)
}

/// `path` as seen from `directory`.
pub(super) fn join(directory: &Word, path: &str) -> Word {
    if path.is_empty() { directory.clone() } else { Word::from(path).path_from(directory) }
}

/// A known `directory` and those above it, nearest first.
pub(super) fn ancestors(directory: &Word) -> impl Iterator<Item = Word> {
    Path::new(directory.prefix()).ancestors().map(Word::from)
}

pub(super) fn parent(path: &Word) -> Word {
    ancestors(path).nth(1).unwrap_or_else(|| path.clone())
}

/// `path` without `.` and `..`, by its spelling alone.
pub(super) fn normalized(path: &str) -> String {
    let mut result = PathBuf::new();
    for part in Path::new(path).components() {
        if part == Component::ParentDir { _ = result.pop() } else { result.push(part) }
    }
    result.to_string_lossy().into_owned()
}

pub(super) fn invalid(path: &Word) -> Reason {
    Cause::File.because(format!("{} cannot be understood", path.prefix()))
}
