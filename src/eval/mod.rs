//! Walks the tree as the shell would, with a state and one budget.
//!
//! No condition is decided: every branch is walked, and the states are joined where branches meet.
//! Each file adds its own part of the shell to [`Evaluator`].

mod builtins;
mod changes;
mod choice;
mod code;
mod control;
mod disk;
mod expand;
mod function;
mod idioms;
mod jump;
mod locate;
mod loops;
mod new_shell;
mod pipeline;
mod process;
mod program;
mod redirect;
mod script;
mod simple;
mod state;
mod stream;
mod success;
mod variables;
mod version;

use std::cell::Cell;
use std::sync::Arc;

use smol_str::SmolStr;

use self::changes::Changes;
use self::choice::Odometer;
use self::code::Origin;
use self::function::{Frame, Recursion};
use self::process::Process;
use self::program::{Ran, Running};
use self::state::State;
use self::stream::Stream;
use crate::answer::{Cause, Reason};
use crate::call::Call;
use crate::programs::Via;
use crate::scan::{CallChain, Command, Gap, Role, Scan};
use crate::span::Span;
use crate::word::{HOLE, Word};
use crate::world::{Context, Limits};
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
    let tree = syntax::parse(source, context.limits());
    let remembering = context.for_scan();
    let mut evaluator = Evaluator::new(source, &remembering);
    if let Some(at) = memchr::memchr(HOLE as u8, source.as_bytes()) {
        evaluator.origin = Origin::scanned_text_with_nul();
        evaluator.gap(Span::new(at, at + 1), Cause::Syntax.because("the text has a NUL byte"));
    }
    evaluator
        .process(State::new(&remembering), |evaluator, state| evaluator.tree(&tree, source, state));
    Scan { tree, commands: evaluator.commands, gaps: evaluator.gaps, context: context.clone() }
        .finish(source, &remembering)
}

struct Evaluator<'a> {
    source: &'a str,
    context: &'a Context,
    commands: Vec<Command>,
    gaps: Vec<Gap>,

    /// The text being walked.
    origin: Origin,
    /// How the walk got here.
    chain: CallChain,
    /// Why the code being walked may not run at all.
    doubt: Option<Reason>,
    /// It runs on another machine or in a container.
    elsewhere: bool,
    /// The status of the code being walked is tested, so `set -e` does not apply.
    in_condition: bool,
    /// Another descriptor leads to standard output.
    stdout_is_copied: bool,
    /// A command substitution in the assignments being made may fail.
    substitution_may_fail: bool,
    /// `$0`, unless it is the scanned text's.
    shell_name: Option<Word>,
    /// The shell process being walked.
    process: Process,
    /// The functions, programs, aliases and scripts that have started and not yet ended.
    frames: Vec<Frame>,
    running: Vec<Running>,
    aliases: Vec<SmolStr>,
    scripts: Vec<Word>,
    /// The path and place of each script that has been run, by a background job or otherwise.
    background_scripts: Vec<(Word, Span)>,
    scripts_run: Vec<(Word, Span)>,
    recursion: Recursion,
    odometer: Odometer,
    /// The outputs of process substitutions, by the number in their `/dev/fd` path.
    pipes: Vec<Stream>,
    changes: Changes,
    /// See [`Call::whole_globs`].
    whole_globs: Option<Arc<Vec<Arc<[Word]>>>>,
    ran: Ran,
    /// Some command may have made a file with the name of a listed program.
    program_name_written: bool,
    calls_in_history: u32,

    depth: usize,
    steps: Cell<usize>,
    out_of_steps: bool,
}

impl<'a> Evaluator<'a> {
    fn new(source: &'a str, context: &'a Context) -> Evaluator<'a> {
        Evaluator {
            source,
            context,
            commands: Vec::new(),
            gaps: Vec::new(),
            origin: Origin::default(),
            chain: CallChain::default(),
            doubt: None,
            elsewhere: false,
            in_condition: false,
            stdout_is_copied: false,
            substitution_may_fail: false,
            shell_name: None,
            process: Process::default(),
            frames: Vec::new(),
            running: Vec::new(),
            aliases: Vec::new(),
            scripts: Vec::new(),
            background_scripts: Vec::new(),
            scripts_run: Vec::new(),
            recursion: Recursion::default(),
            odometer: Odometer::default(),
            pipes: Vec::new(),
            changes: Changes::default(),
            whole_globs: None,
            ran: Ran::Nothing,
            program_name_written: false,
            calls_in_history: 0,
            depth: 0,
            steps: Cell::new(context.limits().steps),
            out_of_steps: false,
        }
    }

    fn record(&mut self, call: Arc<Call>, span: Span, role: Role) {
        self.commands.push(Command::new(
            call,
            self.origin.locate(span),
            self.chain.clone(),
            role,
            self.doubt.clone(),
        ));
    }

    /// Notes that anything may run at `span` of the text being walked.
    #[cold]
    fn gap(&mut self, span: Span, reason: Reason) {
        const MAX_GAPS: usize = 100;
        let gap = Gap { span: self.origin.locate(span), reason, chain: self.chain.clone() };
        if (self.gaps.len() < MAX_GAPS || self.out_of_steps) && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// Runs `walk` as code that, given a `doubt`, may not run at all.
    fn doubting<T>(&mut self, doubt: Option<Reason>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.doubt.clone();
        self.doubt = outer.clone().or(doubt);
        let result = walk(self);
        self.doubt = outer;
        result
    }

    fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_sub(steps));
    }

    /// Whether the budget is gone, so that the walk must stop at `span`.
    fn is_spent(&mut self, span: Span) -> bool {
        if self.steps.get() == 0 && !std::mem::replace(&mut self.out_of_steps, true) {
            self.gap(span, Limits::exceeded("steps", self.context.limits().steps));
        }
        self.out_of_steps
    }

    /// Runs `walk` one level deeper, unless that is past the limit.
    fn deeper<T>(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let most = self.context.limits().nesting;
        if self.depth >= most {
            self.gap(span, Limits::exceeded("nesting", most));
            return None;
        }
        self.depth += 1;
        let result = stack::with_room(self.depth, || walk(self));
        self.depth -= 1;
        Some(result)
    }

    /// Runs `walk` one level deeper and one step further along the trail.
    fn through<T>(&mut self, via: Via, span: Span, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let longer = self.chain.then(via);
        let outer = std::mem::replace(&mut self.chain, longer);
        let result = self.deeper(span, walk);
        self.chain = outer;
        result
    }
}
