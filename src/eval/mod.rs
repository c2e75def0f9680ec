//! Walks the tree as the shell would, with a state and one budget.
//!
//! No condition is decided: every branch is walked, and the states are joined where branches meet.
//! Each file adds its own part of the shell to [`Evaluator`].

mod builtins;
mod choice;
mod code;
mod control;
mod disk;
mod download;
mod expand;
mod file_tests;
mod function;
mod idioms;
mod jump;
mod locate;
mod loops;
mod new_shell;
mod pipeline;
mod powershell;
mod process;
mod program;
mod redirect;
mod script;
mod sight;
mod simple;
mod startup;
mod state;
mod stream;
mod variables;
mod zsh;

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use smol_str::SmolStr;

use self::choice::Combinations;
use self::code::Origin;
use self::function::{Frame, Recursion};
use self::process::Process;
use self::program::{Ran, Running};
use self::state::{Flow, State};
use self::stream::Stream;
use crate::answer::{Cause, Reason};
use crate::call::{Call, Choices, History, Ports};
use crate::programs::Via;
use crate::scan::{CallChain, Command, Gap, Role, Scan};
use crate::span::Span;
use crate::word::{HOLE, Word};
use crate::world::{Context, Dialect, Limits};
use crate::{stack, syntax};

/// Finds everything that `source` may run when it is started in `context`.
///
/// It cannot fail, runs nothing and writes nothing. What it cannot follow is a [`Gap`].
///
/// ```
/// let scan = cmdscan::scan("x=push; sudo git $x", &cmdscan::Context::text_only());
/// assert_eq!(scan.commands().last().unwrap().to_string(), "git push (via sudo)");
/// ```
pub fn scan(source: &str, context: &Context) -> Scan {
    let is_powershell = context.dialect() == Some(Dialect::PowerShell);
    let tree = syntax::parse_nested(source, context.limits(), 0, is_powershell);
    let remembering = context.for_scan();
    let mut evaluator = Evaluator::new(source, &remembering);
    if let Some(at) = memchr::memchr(HOLE as u8, source.as_bytes()) {
        evaluator.gap(Span::new(at, at + 1), Cause::Syntax.because("the text has a NUL byte"));
    }
    let mut state = State { history: evaluator.history_before(), ..State::new(&remembering) };
    if is_powershell {
        evaluator.start_powershell(&[], &mut state);
    }
    evaluator.process(state, |evaluator, state| evaluator.tree(&tree, source, state));
    let Evaluator { commands, gaps, nested, unproven, .. } = evaluator;
    Scan { tree, commands, gaps, nested, unproven, context: context.clone() }
        .finish(source, &remembering)
}

struct Evaluator<'a> {
    source: &'a str,
    context: &'a Context,
    commands: Vec<Command>,
    gaps: Vec<Gap>,
    nested: Vec<(syntax::Tree, Span)>,
    unproven: Option<(Span, Reason)>,
    place: Place,
    /// The shell process being walked.
    process: Process,
    active: Active,
    /// The programs that have started others and not yet ended.
    running: Vec<Running>,
    recursion: Recursion,
    combinations: Combinations,
    streams: Streams,
    past: Past,
    budget: Budget,
    /// What `$SHELL` names, once that has mattered.
    users_shell: OnceCell<Option<Dialect>>,
}

/// Where the walk is. Each reported command carries this.
#[derive(Default)]
struct Place {
    /// The text being walked.
    origin: Origin,
    /// The wrappers, scripts and functions that lead here.
    chain: CallChain,
    /// Why the code being walked may not run at all.
    doubt: Option<Reason>,
    /// It runs on another machine or in a container.
    elsewhere: bool,
}

/// What has started in the current shell and not yet ended. A new shell starts with none of it.
#[derive(Default)]
struct Active {
    /// `$0`, unless it is the scanned text's.
    shell_name: Option<Word>,
    functions: Vec<Frame>,
    aliases: Vec<SmolStr>,
    /// The texts of the scripts.
    scripts: Vec<Word>,
    /// The status of the code being walked is tested, so `set -e` does not apply.
    in_condition: bool,
    /// The innermost function or sourced file, which is zsh's `$0`.
    innermost: Option<Word>,
    /// zsh's `chpwd` is running.
    in_directory_hook: bool,
    /// The functions from the user's start-up files that are running.
    user_functions: Vec<SmolStr>,
    powershell: Option<Box<powershell::Session>>,
}

/// What is known about descriptors and substitutions.
#[derive(Default)]
struct Streams {
    /// Another descriptor leads to standard output.
    stdout_is_copied: bool,
    /// A command substitution in the assignments being made may fail.
    substitution_may_fail: bool,
    /// The outputs of process substitutions, by the number in their `/dev/fd` path.
    pipes: Vec<Stream>,
    /// How many of them are being read, each for the one before.
    pipes_open: Cell<usize>,
    /// Those of the code being walked.
    ports: Ports,
    /// How many pipes of pipelines have been given a number.
    numbered_pipes: u32,
    /// The first redirection of the pipeline stage being walked, if it has one.
    stage_redirect: Option<Span>,
}

/// What the walk has met so far, on any path through the text.
#[derive(Default)]
struct Past {
    ran: Ran,
    /// How many calls have joined a history.
    calls: u32,
    /// Some command may have made a file with the name of a listed program.
    program_name_written: bool,
    /// Some text mentions `$_`, so each command has to set it.
    reads_last_argument: bool,
    /// See [`Call::whole_globs`].
    whole_globs: Option<Arc<Vec<Arc<[Word]>>>>,
    /// The path and place of each script that has been run in the foreground.
    scripts: Vec<(Word, Span)>,
    background_scripts: Vec<(Word, Span)>,
    downloads: download::Downloads,
}

/// How much of the [`Limits`] is used.
#[derive(Default)]
struct Budget {
    depth: usize,
    /// How many are left.
    steps: Cell<usize>,
    /// The steps ran out, and that has been reported.
    is_spent: bool,
}

impl<'a> Evaluator<'a> {
    fn new(source: &'a str, context: &'a Context) -> Evaluator<'a> {
        Evaluator {
            source,
            context,
            commands: Vec::new(),
            gaps: Vec::new(),
            nested: Vec::new(),
            unproven: None,
            place: Place { origin: Origin::of_text(source), ..Place::default() },
            process: Process::default(),
            active: Active::default(),
            running: Vec::new(),
            recursion: Recursion::default(),
            combinations: Combinations::default(),
            streams: Streams::default(),
            past: Past::default(),
            budget: Budget { steps: Cell::new(context.limits().steps), ..Budget::default() },
            users_shell: OnceCell::new(),
        }
    }

    /// What the texts that may have run before the scanned one may have changed.
    fn history_before(&mut self) -> History {
        let mut history = History::default();
        for (text, directory) in self.context.earlier() {
            let tree = syntax::parse(text, self.context.limits());
            let mut earlier = Evaluator::new(text, self.context);
            earlier.past = std::mem::take(&mut self.past);
            let mut state = State { history: history.clone(), ..State::new(self.context) };
            state.shell_mut().cwd = Choices::one(directory.clone());
            let flow = earlier.process(state, |this, state| this.tree(&tree, text, state));
            history.join(&flow.merged().history);
            self.past = earlier.past;
        }
        history
    }

    fn record(&mut self, call: Arc<Call>, span: Span, role: Role) {
        self.commands.push(Command::new(
            call,
            self.place.origin.locate(span),
            self.place.chain.clone(),
            role,
            self.place.doubt.clone(),
        ));
    }

    /// Notes that anything may run at `span` of the text being walked.
    #[cold]
    fn gap(&mut self, span: Span, reason: Reason) {
        const MAX_GAPS: usize = 100;
        let gap =
            Gap { span: self.place.origin.locate(span), reason, chain: self.place.chain.clone() };
        if (self.gaps.len() < MAX_GAPS || self.budget.is_spent) && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// Notes what keeps the text from being proven read-only, though it is no gap.
    #[cold]
    fn note_unproven(&mut self, span: Span, why: &'static str) {
        let reason = Cause::Value.because(SmolStr::new_static(why));
        self.unproven.get_or_insert((self.place.origin.locate(span), reason));
    }

    /// Notes a gap where code runs that exists only at run time.
    fn hidden_code(&mut self, span: Span, why: impl Into<SmolStr>) {
        self.gap(span, Cause::Code.because(why));
    }

    /// Runs `walk` as code that, given a `doubt`, may not run at all.
    fn doubting<T>(&mut self, doubt: Option<Reason>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place.doubt.clone();
        // A policy sets aside a doubt about what is out of sight, so that one must hide no other.
        let doubts = outer.clone().into_iter().chain(doubt);
        self.place.doubt =
            doubts.min_by_key(|doubt| matches!(doubt.cause(), Cause::OutOfSight | Cause::Settings));
        let result = walk(self);
        self.place.doubt = outer;
        result
    }

    fn spend(&self, steps: usize) {
        self.budget.steps.set(self.budget.steps.get().saturating_sub(steps));
    }

    fn has_steps(&self) -> bool {
        self.budget.steps.get() > 0
    }

    /// Whether the budget is gone, so that the walk must stop at `span`.
    fn is_spent(&mut self, span: Span) -> bool {
        if self.budget.steps.get() == 0 && !std::mem::replace(&mut self.budget.is_spent, true) {
            self.gap(span, Limits::exceeded("steps", self.context.limits().steps));
        }
        self.budget.is_spent
    }

    /// Runs `walk` one level deeper, unless that is past the limit.
    fn deeper<T>(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let most = self.context.limits().nesting;
        if self.budget.depth >= most {
            self.gap(span, Limits::exceeded("nesting", most));
            return None;
        }
        self.budget.depth += 1;
        let result = stack::with_room(self.budget.depth, || walk(self));
        self.budget.depth -= 1;
        Some(result)
    }

    /// Runs `walk` one level deeper and one step further along the call chain.
    fn through<T>(&mut self, via: Via, span: Span, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let longer = self.place.chain.then(via);
        let outer = std::mem::replace(&mut self.place.chain, longer);
        let result = self.deeper(span, walk);
        self.place.chain = outer;
        result
    }

    /// As [`Evaluator::through`], for a command. Past the limit, it leaves `state` as it is.
    fn enter(
        &mut self,
        via: Via,
        span: Span,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        self.through(via, span, |this| walk(this, state.clone()))
            .unwrap_or_else(|| Flow::either(state))
    }
}
