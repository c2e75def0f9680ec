//! `cd` and the directory stack.

use super::{Invocation, prints_something};
use crate::answer::{Answer, Truth};
use crate::call::{Choices, Value};
use crate::eval::Evaluator;
use crate::eval::program::Ran;
use crate::eval::state::{Flow, State, unknown_directory};
use crate::eval::stream::Stream;
use crate::options::Spec;
use crate::programs::Surroundings;
use crate::word::{Shape, Word};
use crate::world::Entry;

pub(super) fn cd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-L#links -P#links -e -q").stop_at_operand().parse(invocation.args);
    let target = match parsed.operands[..] {
        [] => this.text("HOME", &mut state),
        [back] if back.is("-") => {
            state.stdout.push_unknown();
            this.text("OLDPWD", &mut state)
        }
        [target] => target.clone(),
        // An error in bash. zsh puts the second word in place of the first in `$PWD`.
        [first, second, ..]
            if second.is_single()
                && first
                    .known()
                    .zip(invocation.call.cwd.known())
                    .is_some_and(|(first, cwd)| !cwd.contains(first)) =>
        {
            return Flow::fails(state);
        }
        _ => Word::unknown("the directory of a cd with several arguments"),
    };
    if target.is("") {
        Flow::either(state)
    } else {
        change(this, invocation, &target, parsed.has("-P"), state)
    }
}

fn change(
    this: &mut Evaluator,
    invocation: &Invocation,
    target: &Word,
    is_physical: bool,
    mut state: State,
) -> Flow {
    const MAX_PATH_LENGTH: usize = 4096;
    let call = invocation.call;
    let target = target.with_open_holes(Shape::Text);
    let path =
        searched_path(this, invocation, &target, &mut state).unwrap_or_else(|| call.path(&target));
    let path = if path.marked().len() > MAX_PATH_LENGTH { unknown_directory() } else { path };
    let follows_links =
        (is_physical || state.shell.options.get("physical") != Answer::No) && !call.elsewhere;
    let disk = this.disk(call);
    let mut directory = if follows_links { this.real(&path) } else { without_dots(&path) };
    let mut entry = disk.entry(&directory);
    // When `..` taken as text leads nowhere, bash tries it as the disk has it.
    if matches!(entry, Ok(None))
        && path.marked().contains("..")
        && matches!(disk.entry(&this.real(&path)), Ok(Some(Entry::Directory)))
    {
        (directory, entry) = (this.real(&path), Ok(Some(Entry::Directory)));
    }
    if matches!(entry, Ok(None)) && state.shell.options.get("cdable_vars") != Answer::No {
        directory = unknown_directory();
        entry = Err(directory.reason());
    }
    let is_there = matches!(entry, Ok(Some(Entry::Directory)));
    let may_be_gone = is_there && this.may_be_missing(&directory, &call.history);
    let mut ok = state.clone();
    let shell = ok.shell_mut();
    (shell.cwd, shell.previous_cwd) =
        (Choices::one(directory), Choices::one(Value::Text(call.cwd.clone())));
    ["PWD", "OLDPWD"].into_iter().for_each(|name| shell.env.remove(name));
    match entry {
        _ if may_be_gone => Flow { ok, failed: state },
        _ if is_there => Flow { ok, failed: state.impossible() },
        Ok(_) if this.ran == Ran::Nothing => Flow { ok: ok.impossible(), failed: state },
        _ => Flow { ok, failed: state },
    }
}

/// Where `CDPATH` leads for `target`, if it leads anywhere.
fn searched_path(
    this: &mut Evaluator,
    invocation: &Invocation,
    target: &Word,
    state: &mut State,
) -> Option<Word> {
    let env = &state.shell.env;
    let is_anchored = target.starts_with('/') != Truth::No
        || matches!(target.prefix().split('/').next(), Some("." | ".."));
    if is_anchored
        || env.variable("CDPATH").is_none()
            && env.inherited("CDPATH").is_none_or(|value| value.known().is_none())
    {
        return None;
    }
    let roots = this.text("CDPATH", state);
    let disk = this.disk(invocation.call);
    let found = roots.split(':').into_iter().find_map(|root| {
        let path =
            target.path_from(&invocation.call.path(&if root.is("") { ".".into() } else { root }));
        match disk.entry(&path) {
            Ok(entry) => (entry == Some(Entry::Directory)).then_some(path),
            Err(_) => Some(Word::unknown("a directory on CDPATH")),
        }
    });
    found.inspect(|_| state.stdout.push_unknown())
}

/// `path` as `cd` reads it, with `..` removing the name before it.
fn without_dots(path: &Word) -> Word {
    if !path.marked().contains("/.")
        && !path.marked().contains("//")
        && !path.marked().ends_with('/')
    {
        return path.clone();
    }
    let mut names: Vec<Word> = Vec::new();
    for (at, name) in path.split('/').into_iter().enumerate() {
        match name.known() {
            Some("" | ".") if at > 0 => {}
            Some("..") if names.last().is_some_and(|last| last.is("")) => {}
            Some("..")
                if names.last().is_some_and(|last| !last.has_open_hole() && !last.is("..")) =>
            {
                drop(names.pop())
            }
            _ => names.push(name),
        }
    }
    if matches!(&names[..], [root] if root.is("")) { "/".into() } else { Word::join(&names, "/") }
}

pub(super) fn pushd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    const DEEPEST_STACK: usize = 32;
    state.stdout.push_unknown();
    let mut stack = state.shell.directories.clone();
    let target = match invocation.args {
        [] => stack.as_mut().and_then(Vec::pop),
        [back] if back.is("-") => Some(this.text("OLDPWD", &mut state)),
        [target] if !target.prefix().starts_with(['-', '+']) => Some(target.clone()),
        _ => None,
    };
    let Some(target) = target else { return lose_stack(invocation, state) };
    stack.iter_mut().for_each(|stack| stack.push(invocation.call.cwd.clone()));
    let mut flow = change(this, invocation, &target, false, state);
    flow.ok.shell_mut().directories = stack.filter(|stack| stack.len() < DEEPEST_STACK);
    flow
}

pub(super) fn popd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    state.stdout.push_unknown();
    let Some(mut stack) = state.shell.directories.clone().filter(|_| invocation.args.is_empty())
    else {
        return lose_stack(invocation, state);
    };
    let Some(target) = stack.pop() else { return Flow::fails(state) };
    // The shell has been there, so it can go back even if the place is not known.
    let mut back = State {
        detours: state.detours,
        ..change(this, invocation, &target, false, state.clone()).ok
    };
    back.shell_mut().directories = Some(stack);
    Flow::succeeds(back)
}

/// After a form that is not followed. With `-n`, the directory stays.
fn lose_stack(invocation: &Invocation, mut state: State) -> Flow {
    let shell = state.shell_mut();
    shell.directories = None;
    if !invocation.args.first().is_some_and(|first| first.is("-n")) {
        (shell.cwd, shell.previous_cwd) =
            (Choices::one(unknown_directory()), Choices::one(Value::Unknown));
    }
    Flow::either(state)
}

pub(super) fn dirs(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    if invocation.args.iter().any(|arg| arg.is("-c")) {
        state.shell_mut().directories = Some(Vec::new());
    }
    prints_something(this, invocation, state)
}

pub(super) fn pwd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let cwd = &invocation.call.cwd;
    let is_physical = invocation.args.iter().any(|arg| arg.is("-P"));
    state
        .stdout
        .push(|| Stream::text(if is_physical { this.real(cwd) } else { cwd.clone() }.then("\n")));
    Flow::succeeds(state)
}
