//! The result of a scan: every command that may run, and what could not be followed.

mod chain;
mod command;
mod gap;
mod mask;
mod search;

pub(crate) use chain::CallChain;
pub use command::Command;
pub(crate) use command::Role;
pub use gap::Gap;
pub use mask::Mask;
pub(crate) use search::{Reach, Search, Syntax};

use std::sync::Arc;

use self::command::Siblings;
use crate::answer::Reason;
use crate::call::Memo;
use crate::programs::Route;
use crate::span::Span;
use crate::syntax::Tree;
use crate::world::{Context, Input};

/// Everything that a text may run. Made by [`scan`](crate::scan()).
#[derive(Clone, Debug)]
pub struct Scan {
    pub(crate) tree: Tree,
    pub(crate) commands: Vec<Command>,
    pub(crate) gaps: Vec<Gap>,
    /// The code that `eval`, `sh -c` and scripts run, each with the place that leads there.
    pub(crate) nested: Vec<(Tree, Span)>,
    /// The first place that is too far-fetched for a gap, but that a proof cannot pass over.
    pub(crate) unproven: Option<(Span, Reason)>,
    pub(crate) context: Context,
}

impl Scan {
    /// Finishes the scan of `source`, which was made in the [context for it](Context::for_scan).
    pub(crate) fn finish(mut self, source: &str, own: &Context) -> Scan {
        own.note_input(Input::Text(source.into()));
        if self.commands.len() > 1 {
            let all = Arc::new(Siblings { commands: self.commands.clone(), memo: Memo::default() });
            self.commands.iter_mut().for_each(|command| command.siblings = Some(all.clone()));
        }
        if !self.gaps.is_empty() {
            let mask = Mask::of(own);
            self.gaps.iter_mut().for_each(|gap| gap.hide_values(&mask));
        }
        self
    }

    /// What hides the values that the scan took from the environment and from files.
    ///
    /// Commands, hits, gaps and verdicts hide them when they are displayed or serialized. A
    /// [`Word`](crate::Word) or an [`Effect`](crate::Effect) does not, so pass its text through this
    /// before you show it to an agent.
    pub fn mask(&self) -> Mask {
        self.commands.first().map(Command::mask).unwrap_or_default()
    }

    /// The text as it was written.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Every command that may run, wrappers and shell builtins included, in the order of evaluation.
    ///
    /// A command in a loop or a function appears once for each way in which it may run.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// The commands that a part of the text leads to, such as a node of the [tree](Scan::tree).
    /// That includes the bodies of the functions which it calls.
    ///
    /// ```
    /// let scan = cmdscan::scan("get() { sudo curl $1; }; get a | sh", &cmdscan::Context::text_only());
    /// let pipeline = scan.tree().pipelines().find(|it| it.stages.len() == 2).unwrap();
    /// let programs = |stage: usize| -> Vec<_> {
    ///     scan.commands_in(pipeline.stages[stage].span).filter_map(|it| it.program()).collect()
    /// };
    /// assert_eq!((programs(0), programs(1)), (vec!["sudo", "curl"], vec!["sh"]));
    /// ```
    pub fn commands_in(&self, span: Span) -> impl Iterator<Item = &Command> {
        // A function's commands have the spans of its definition, and come right after its call.
        let mut depth_of_last = None;
        self.commands.iter().filter(move |command| {
            let via = command.via();
            let step = depth_of_last.and_then(|depth: usize| via.get(depth));
            if step.is_none_or(|step| step.route() != Route::Function) {
                depth_of_last = span.contains(command.span()).then_some(via.len());
            }
            depth_of_last.is_some()
        })
    }

    /// The places where anything may run that [`Scan::commands`] does not show.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The context that the text was scanned in.
    pub fn context(&self) -> &Context {
        &self.context
    }
}
