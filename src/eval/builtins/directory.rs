//! `cd` and the directory stack.

use super::Invocation;
use crate::answer::{Answer, Truth};
use crate::call::{Choices, Value};
use crate::eval::Evaluator;
use crate::eval::program::Ran;
use crate::eval::state::{Flow, State, unknown_directory};
use crate::eval::stream::Stream;
use crate::eval::zsh::Difference;
use crate::fs::paths::{directories_of, plain};
use crate::options::Spec;
use crate::word::{Shape, Word};

pub(super) fn cd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let parsed = Spec::new("-L#links -P#links -e -q").stop_at_operand().parse(invocation.args);
    let target = match parsed.operands[..] {
        [back] if back.is("-") => {
            state.stdout.push_unknown();
            this.text("OLDPWD", &mut state)
        }
        // To zsh, `+1` and `-1` are places in the directory stack.
        _ if invocation.args.last().is_some_and(is_place_in_stack) && this.may_be_zsh(&state) => {
            return lose_stack(this, invocation, state);
        }
        [] => this.text("HOME", &mut state),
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

fn is_place_in_stack(word: &Word) -> bool {
    word.marked().strip_prefix(['+', '-']).is_some_and(|place| place.parse::<u32>().is_ok())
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
    let files = this.files(call);
    let mut directory = if follows_links { files.real(&path) } else { plain(&path) };
    let mut is_there = files.is_directory(&directory);
    // When `..` taken as text leads nowhere, bash tries it as the disk has it.
    if is_there == Some(false)
        && path.marked().contains("..")
        && files.is_directory(&files.real(&path)) != Some(false)
    {
        directory = files.real(&path);
        is_there = files.is_directory(&directory);
    }
    if is_there != Some(true) && state.shell.options.get("cdable_vars") != Answer::No {
        (directory, is_there) = (unknown_directory(), None);
    }
    let mut ok = state.clone();
    let shell = ok.shell_mut();
    (shell.cwd, shell.previous_cwd) =
        (Choices::one(directory), Choices::one(Value::Text(call.cwd.clone())));
    ["PWD", "OLDPWD"].into_iter().for_each(|name| shell.env.remove(name));
    if shell.options.get("autopushd") != Answer::No {
        shell.directories = None;
    }
    this.after_directory_change(invocation.span, &mut ok);
    match is_there {
        Some(true) => Flow { ok, failed: state.impossible() },
        Some(false) if this.past.ran == Ran::Nothing => Flow { ok: ok.impossible(), failed: state },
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
        || target.is_absolute()
        || matches!(target.prefix().split('/').next(), Some("." | ".."));
    if is_anchored
        || env.variable("CDPATH").or(env.variable("cdpath")).is_none()
            && env.inherited("CDPATH").is_none_or(|value| value.known().is_none())
    {
        return None;
    }
    // After `emulate sh`, zsh may keep its `cdpath` and search it as bash would.
    if state.shell.options.get("zsh") == Answer::Unknown && env.variable("cdpath").is_some() {
        state.stdout.push_unknown();
        return Some(Word::unknown("a directory on cdpath"));
    }
    // zsh tries the present directory first, unless the list has it.
    let is_set = env.variable("CDPATH").is_some() || env.inherited("CDPATH").is_some();
    let mut roots =
        this.tied_list("CDPATH", state).or_else(|| is_set.then(|| this.text("CDPATH", state)))?;
    if !roots.split(':').iter().any(|root| root.is(".") || root.is(""))
        && this.as_zsh(Difference::Language, state)
    {
        roots = Word::from(".:").then(roots);
    }
    let files = this.files(invocation.call);
    let found = directories_of(&roots).into_iter().find_map(|root| {
        let path =
            target.path_from(&invocation.call.path(&if root.is("") { ".".into() } else { root }));
        match files.is_directory(&path) {
            Some(is_directory) => is_directory.then_some(path),
            None => Some(Word::unknown("a directory on CDPATH")),
        }
    });
    found.inspect(|_| state.stdout.push_unknown())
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
    let Some(target) = target else { return lose_stack(this, invocation, state) };
    stack.iter_mut().for_each(|stack| stack.push(invocation.call.cwd.clone()));
    let mut flow = change(this, invocation, &target, false, state);
    flow.ok.shell_mut().directories = stack.filter(|stack| stack.len() < DEEPEST_STACK);
    flow
}

pub(super) fn popd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    state.stdout.push_unknown();
    let Some(mut stack) = state.shell.directories.clone().filter(|_| invocation.args.is_empty())
    else {
        return lose_stack(this, invocation, state);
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
fn lose_stack(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let shell = state.shell_mut();
    shell.directories = None;
    if !invocation.args.first().is_some_and(|first| first.is("-n")) {
        (shell.cwd, shell.previous_cwd) =
            (Choices::one(unknown_directory()), Choices::one(Value::Unknown));
        this.after_directory_change(invocation.span, &mut state);
    }
    Flow::either(state)
}

pub(super) fn dirs(_: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    if invocation.args.iter().any(|arg| arg.is("-c")) {
        state.shell_mut().directories = Some(Vec::new());
    }
    Flow::prints_anything(state)
}

pub(super) fn pwd(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let cwd = &invocation.call.cwd;
    let is_physical = invocation.args.iter().any(|arg| arg.is("-P")) && !invocation.call.elsewhere;
    state.stdout.push(|| {
        Stream::text(
            if is_physical { this.files(invocation.call).real(cwd) } else { cwd.clone() }
                .then("\n"),
        )
    });
    Flow::succeeds(state)
}
