//! Builtins that run something else, or leave what is running.

use super::{Invocation, find, zsh};
use crate::answer::Cause;
use crate::call::{Choices, Inheritance, Value, program_name};
use crate::eval::Evaluator;
use crate::eval::idioms;
use crate::eval::jump::Jump;
use crate::eval::loops::Round;
use crate::eval::simple::Expanded;
use crate::eval::state::{Flow, State, list};
use crate::eval::stream::Stream;
use crate::eval::variables::hides_command;
use crate::eval::zsh::Difference;
use crate::options::Spec;
use crate::programs::{self, Route, Via};
use crate::word::Word;

fn after_double_dash(args: &[Word]) -> &[Word] {
    if args.first().is_some_and(|first| first.is("--")) { &args[1..] } else { args }
}

pub(super) fn eval(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let text = this.concat(after_double_dash(invocation.args), " ");
    if idioms::only_sets_parameters(&text) {
        state.shell_mut().parameters = Choices::one(Value::Unknown);
        return Flow::succeeds(state);
    }
    let flow = this.run_text(&text, Via::new(Route::Shell, "eval"), invocation.span, state);
    if text.has_open_hole() { flow.each(|state| this.forget_own_variables(state)) } else { flow }
}

pub(super) fn source(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    let Some((file, args)) = after_double_dash(invocation.args).split_first() else {
        return Flow::fails(state);
    };
    if args.is_empty() {
        return this.source(file, invocation.span, state);
    }
    let given = Choices::one(list(args));
    let outer = std::mem::replace(&mut state.shell_mut().parameters, given.clone());
    this.source(file, invocation.span, state).each_shell(|shell| {
        // What the file gave to `set --` may outlast it.
        if shell.parameters == given {
            shell.parameters = outer.clone()
        } else {
            shell.parameters.join(&outer, || Value::Unknown)
        }
    })
}

/// `command`, `builtin`, `exec`, and zsh's `noglob`, `nocorrect` and `repeat`.
pub(super) fn run_arguments(
    this: &mut Evaluator,
    invocation: &Invocation,
    mut state: State,
) -> Flow {
    let name = invocation.name();
    let parsed = Spec::new(if name == "exec" { "-c -l -a=" } else { "-p -v -V" })
        .stop_at_operand()
        .parse(invocation.args);
    let operands = parsed.operands.iter().skip(usize::from(name == "repeat"));
    let mut argv: Vec<Word> = operands.copied().cloned().collect();
    if parsed.has("-v") || parsed.has("-V") {
        let description =
            if parsed.has("-v") { describe(this, &argv, invocation, &state) } else { None };
        state.stdout.push(|| {
            description.map_or(Stream::Unknown, |location| Stream::text(location.then("\n")))
        });
        return Flow::either(state);
    }
    // These two act by the name that they are started under.
    if let (Some(alias), Some(first)) = (parsed.value("-a"), argv.first_mut())
        && matches!(program_name(first), Some("git" | "busybox"))
        && program_name(alias).is_none_or(|alias| programs::is_listed(alias, this.context))
    {
        *first = alias.clone();
    }
    let Some(first) = argv.first() else { return Flow::succeeds(state) };
    let is_builtin =
        |name| find(name).or(zsh::find(name).filter(|_| this.may_be_zsh(&state))).is_some();
    if name == "builtin" && first.known().is_some_and(|first| !is_builtin(first)) {
        return Flow::fails(state);
    }
    // zsh's `exec` also runs functions and builtins.
    let is_own = first
        .known()
        .is_some_and(|name| is_builtin(name) || state.shell.functions.contains_key(name));
    let only_programs = name == "exec" && !(is_own && this.as_zsh(Difference::Language, &state));
    this.spend(argv.len());
    if parsed.has("-c") {
        state.shell_mut().env.reset(Inheritance::Nothing);
    }
    let expanded = Expanded { argv, span: invocation.span, ..Expanded::default() };
    let via = Via::new(Route::Wrapper, name);
    let flow = this.enter(via, invocation.span, state, |this, mut state| match name {
        _ if this.is_spent(expanded.span) => Flow::either(state),
        "command" | "builtin" => this.builtin_or_program(expanded, state),
        "repeat" => {
            let round = |this: &mut Evaluator, state: State| Round {
                again: this.unaliased(expanded.clone(), state.clone()).merged(),
                leaves: state,
            };
            Flow::either(this.repeat(state, round))
        }
        _ if only_programs => {
            let call = this.call(expanded.argv, Vec::new(), &mut state);
            this.program(call, expanded.span, state)
        }
        _ => this.unaliased(expanded, state),
    });
    if name != "exec" {
        return flow;
    }
    this.jump(Jump::Exit, flow.clone());
    Flow::either(flow.merged().left_behind())
}

/// `type`, which with `-p` or `-P` prints what `which` does.
pub(super) fn locate(this: &mut Evaluator, invocation: &Invocation, mut state: State) -> Flow {
    state.stdout.push(|| match invocation.args {
        [flag, name] if flag.is("-p") || flag.is("-P") => this
            .location(name, invocation.call)
            .map_or(Stream::Unknown, |path| Stream::text(path.then("\n"))),
        _ => Stream::Unknown,
    });
    Flow::either(state)
}

/// What `command -v` prints, if anything reads it.
fn describe(
    this: &Evaluator,
    names: &[Word],
    invocation: &Invocation,
    state: &State,
) -> Option<Word> {
    let ([name], false) = (names, state.stdout == Stream::Ignored) else { return None };
    let is_own = name
        .known()
        .is_some_and(|name| find(name).is_some() || state.shell.functions.contains_key(name));
    if is_own { Some(name.clone()) } else { this.location(name, invocation.call) }
}

/// `exit` and `return`.
pub(super) fn leave(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let (name, status) = (invocation.name(), invocation.args.first());
    let left = match status.and_then(|status| status.known()?.parse::<u8>().ok()) {
        Some(0) => Flow::succeeds(state.clone()),
        Some(_) => Flow::fails(state.clone()),
        None => Flow::either(state.clone()),
    };
    let returns = name == "return" && this.process.exits.can_return;
    this.jump(if returns { Jump::Return } else { Jump::Exit }, left);
    // Outside a function, bash goes on after `return`; and `logout` ends only a login shell.
    if name == "logout" || name == "return" && !returns && this.active.functions.is_empty() {
        return Flow::either(state);
    }
    Flow::either(state.left_behind())
}

/// `break` and `continue`.
pub(super) fn jump(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let loops = this.process.exits.loops;
    if loops == 0 {
        if !this.active.functions.is_empty() && this.expects_zsh(&state) {
            this.zsh_gap(invocation.span, "jump from a function to its caller's loop");
        }
        // In a pipeline or a substitution within a loop, it ends that subshell.
        this.jump(Jump::Exit, Flow::either(state.clone()));
        this.may_abort(&state);
        return Flow::either(state);
    }
    let levels = invocation.args.first().map_or(Some(1), |levels| {
        levels.known()?.parse::<usize>().ok().filter(|&levels| levels > 0)
    });
    let target = levels.map(|levels| loops.saturating_sub(levels));
    let jump = if invocation.name() == "break" { Jump::Break } else { Jump::Continue };
    for depth in target.map_or(0..loops, |target| target..target + 1) {
        this.jump(jump(depth), Flow::either(state.clone()));
    }
    Flow::either(state.left_behind())
}

/// Builtins that, with some options, run code or change what a name stands for.
pub(super) fn may_run_code(this: &mut Evaluator, invocation: &Invocation, state: State) -> Flow {
    let options = match invocation.name() {
        "hash" => "-p",
        "enable" => "-f -n",
        "fc" => "-e -s",
        "compgen" => "-C -F",
        _ => "-x",
    };
    if !Spec::new(options).parse(invocation.args).options.is_empty()
        || invocation.args.iter().any(hides_command)
    {
        this.gap(
            invocation.span,
            Cause::Unlisted
                .because(format!("cmdscan cannot follow this use of `{}`", invocation.name())),
        );
    }
    Flow::prints_anything(state)
}
