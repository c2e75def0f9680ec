//! Runs the commands of a task, and the other tasks that it names.

use super::names::ANY_PACKAGE;
use super::{Runner, Scope, out_of_sight};
use crate::answer::{Known, Truth};
use crate::fs::paths::parent;
use crate::programs::Code;
use crate::programs::command_line::{single_quoted, split_strictly, split_words};
use crate::programs::document::items;
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::script::with_arguments;
use crate::programs::tasks::values::{data, doubtful, trimmed};
use crate::registry::Role;
use crate::registry::tasks::{KeyRole, KeyRoles};
use crate::word::{Word, WordBuilder};
use serde_json::Value;

impl Runner<'_, '_, '_> {
    /// Runs each command in `value`: a string, a table of further keys, or a list of those.
    pub(super) fn run_steps(
        &mut self,
        roles: KeyRoles,
        value: &Value,
        scope: &mut Scope,
    ) -> Known<()> {
        let has_words = roles.has(KeyRole::Words) || roles.has(KeyRole::Joined);
        let is_one_command = has_words && value[0].is_string();
        let steps = if is_one_command { std::slice::from_ref(value) } else { items(value) };
        for (index, step) in steps.iter().enumerate() {
            self.has_placed_args = false;
            let text = match step {
                Value::Object(_) => {
                    let inner = Scope { outer_vars: Some(scope.vars.len()), ..scope.clone() };
                    self.nested(|runner| runner.run_table(step, inner))?;
                    continue;
                }
                Value::Array(words) if has_words => self.joined(roles, words, scope)?,
                Value::Array(_) => {
                    self.nested(|runner| runner.run_steps(roles, step, scope))?;
                    continue;
                }
                _ => {
                    let line = step.as_str().unwrap_or_default().trim_start();
                    let mut prefixes = self.format.prefixes.iter().rev();
                    match prefixes.find_map(|(old, new)| Some((new, line.strip_prefix(old)?))) {
                        Some((new, rest)) if new == "@env" => {
                            self.assign(KeyRoles("env"), &rest.into(), scope)?;
                            continue;
                        }
                        Some((new, rest)) => self.text(&format!("{new}{rest}").into(), scope)?,
                        None => self.text(step, scope)?,
                    }
                }
            };
            let takes_args = roles.has(KeyRole::Args)
                || roles.has(KeyRole::LastArgs) && index + 1 == steps.len();
            let args = if takes_args && !self.has_placed_args { &scope.args[..] } else { &[] };
            let text = match &scope.pasted {
                pasted if pasted.is("") => text,
                pasted => trimmed(&text).then(" ").then(pasted),
            };
            for line in if roles.has(KeyRole::Lines) { text.split('\n') } else { vec![text] } {
                self.run_line(roles, &trimmed(&line), args, scope)?;
            }
        }
        Ok(())
    }

    /// A list of words as one line. The arguments and a table may each become several words, and
    /// a word for a shell is quoted only if it has a blank.
    fn joined(&mut self, roles: KeyRoles, words: &[Value], scope: &Scope) -> Known<Word> {
        let (mut line, mut has_placed_args) = (WordBuilder::default(), false);
        for word in words {
            let text = self.text(word, scope)?;
            let has_args = std::mem::take(&mut self.has_placed_args);
            let is_syntax = roles.has(KeyRole::Shell) && !text.marked().contains(' ');
            let is_bare = has_args || word.is_object() || is_syntax || roles.has(KeyRole::Joined);
            line.push(&if is_bare { text } else { single_quoted(&text) }.then(" "));
            has_placed_args |= has_args;
        }
        self.has_placed_args = has_placed_args;
        Ok(line.finish())
    }

    fn run_line(
        &mut self,
        roles: KeyRoles,
        line: &Word,
        args: &[Word],
        scope: &Scope,
    ) -> Known<()> {
        if roles.has(KeyRole::Output) {
            return self.plan.capture(line, &scope.site).map(drop);
        }
        for line in self.plan.variants(line)?.iter().filter(|line| !line.is("")) {
            // A command whose program is not known is not taken for a task.
            let may_name_task = roles.has(KeyRole::Task)
                && (roles.all().next() == Some(KeyRole::Task) || !line.prefix().is_empty());
            let mut is_task = Truth::No;
            if may_name_task {
                is_task = self.run_reference(roles, &self.plan.plain(line), args, scope)?;
            }
            let runs = (!is_task).and(|| (!self.invocation.has_role(Role::Dry)).into());
            self.run_if(runs, |runner| runner.run_command(roles, line, args, scope))?;
        }
        Ok(())
    }

    fn run_command(
        &mut self,
        roles: KeyRoles,
        line: &Word,
        args: &[Word],
        scope: &Scope,
    ) -> Known<()> {
        let mut site = scope.site.clone();
        let argv = match roles.all().next() {
            Some(KeyRole::Shell) if line.prefix().starts_with("#!") => {
                site.pass(args);
                return self.plan.run_script(line, &site);
            }
            Some(KeyRole::Shell) => return self.plan.run(&with_arguments(line, args), &site),
            Some(KeyRole::Argv) => {
                let text = without_shell(&self.plan.plain(line));
                return self.plan.run(&with_arguments(text, args), &site);
            }
            Some(KeyRole::File) if line.is_url() => return Err(out_of_sight("a remote task")),
            Some(KeyRole::File) => {
                let path = self.plan.plain(line).path_from(&scope.root);
                site.set("MISE_TASK_DIR", parent(&path));
                vec![path]
            }
            Some(KeyRole::Subcommand) => {
                [&self.plan.call.argv[..1], &split_words(&self.plan.plain(line))].concat()
            }
            _ => return Ok(()),
        };
        self.plan.launch(Code::Argv([&argv, args].concat()), &site);
        Ok(())
    }

    /// Runs the task that `line` starts with, and says whether there is one.
    fn run_reference(
        &mut self,
        roles: KeyRoles,
        line: &Word,
        args: &[Word],
        scope: &Scope,
    ) -> Known<Truth> {
        let is_whole = self.tasks.iter().any(|task| line.is(&task.name));
        let words = if is_whole { vec![line.clone()] } else { split_words(line) };
        let Some((name, own)) = words.split_first() else { return Ok(Truth::No) };
        let is_only_task = roles.all().next() == Some(KeyRole::Task);
        if is_only_task && name.prefix().contains('=') {
            return Err(out_of_sight("a dependency with variables"));
        }
        let mut caller = scope.clone();
        if roles.has(KeyRole::Pastes) {
            caller.pasted = line.split_once(' ').filter(|_| !is_whole).unwrap_or_default().1;
        } else {
            // poe fills in variables here, and then splits the words.
            let filled = |word: &Word| {
                let name = word.marked().strip_prefix('$').map(|it| it.trim_matches(['{', '}']));
                let value = name.and_then(|name| scope.site.variable(name, self.plan.call));
                let value =
                    value.filter(|it| !it.is("") && !it.marked().contains(char::is_whitespace));
                let is_plain = !word.marked().contains('$');
                value.unwrap_or_else(|| if is_plain { word.clone() } else { data(word.marked()) })
            };
            caller.args = own.iter().map(filled).chain([&scope.next_args, args].concat()).collect();
        }
        if roles.has(KeyRole::Inherits) {
            caller.inherited.get_or_insert_with(|| scope.site.clone());
        }
        if name.prefix().starts_with('.')
            && is_only_task
            && let Some((path, name)) = name.split_once(':')
        {
            self.run_elsewhere(&path.path_from(&scope.root), &name, &caller)?;
            return Ok(Truth::Yes);
        }
        // In a monorepo, `^build` is the task of the packages that this one depends on.
        if name.prefix().starts_with('^') || roles.has(KeyRole::Anywhere) {
            let name = name.strip_prefix("^").unwrap_or(name.clone());
            let doubt = doubtful("the packages that it depends on are not known");
            caller.group = Some(ANY_PACKAGE.into());
            self.run_if(doubt, |runner| runner.run_named(&name, &caller).map(drop))?;
            return Ok(Truth::Yes);
        }
        // In an included file, `:build` is a task of the file that includes it.
        let name = name
            .strip_prefix(":")
            .unwrap_or_else(|| Word::from(scope.namespace.as_str()).then(name));
        self.run_named(&name, &caller)
    }
}

/// Shell code for a command that its runner splits into words itself. Such runners fill in
/// variables and some expand globs, so a word without other syntax is left to the shell.
fn without_shell(line: &Word) -> Word {
    const MAX_HASHES: usize = 8;
    let without_comment = |line: Word| {
        let starts = line.marked().match_indices('#').map(|(at, _)| line.slice(..at));
        let is_before_comment = |start: &Word| {
            start.marked().chars().last().is_none_or(char::is_whitespace)
                && split_strictly(start).is_some()
        };
        starts.take(MAX_HASHES).find(is_before_comment).unwrap_or(line.clone())
    };
    let lines: Vec<_> = line.split('\n').into_iter().map(without_comment).collect();
    let is_plain =
        |text: &str| text.chars().all(|c| c.is_alphanumeric() || "$_{}*?/.-=:".contains(c));
    let words = split_words(&Word::join(&lines, " "));
    // tox ignores the exit status after a `-`, and inverts it after a `!`.
    let words = words.iter().skip_while(|word| word.is("-") || word.is("!"));
    let words = words.enumerate().map(|(index, word)| match word.known() {
        Some(known) if is_plain(known) && index == 0 => known.trim_start_matches('-').into(),
        Some(known) if is_plain(known) && !known.is_empty() => word.clone(),
        _ => with_arguments("", std::slice::from_ref(word)),
    });
    Word::join(&words.collect::<Vec<_>>(), " ")
}
