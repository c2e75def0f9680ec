//! Text that is run as code: the scanned text, `eval`, `sh -c` and script files.

use std::rc::Rc;

use smol_str::SmolStr;

use super::Evaluator;
use super::jump::Jump;
use super::state::{Flow, State};
use crate::answer::Cause;
use crate::programs::Via;
use crate::span::Span;
use crate::syntax::{self, Statement, Tree, is_in_name};
use crate::word::{HOLE, Shape, Word};

/// Where the code being walked comes from. The default is the scanned text.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin(Option<Rc<Nested>>);

#[derive(Clone, Debug, Default)]
struct Nested {
    /// `None` is the scanned text.
    text: Option<SmolStr>,
    /// The command of the scanned text that leads here.
    span: Option<Span>,
    /// What the holes in the text can hold, if it has any.
    holes: Option<Shape>,
    /// `$BASH_SOURCE`
    script: Option<Word>,
}

impl Origin {
    /// The scanned text, in which a NUL byte is a hole.
    pub fn of_text(text: &str) -> Origin {
        let with_holes = || Rc::new(Nested { holes: Some(Shape::Text), ..Nested::default() });
        Origin(text.contains(HOLE).then(with_holes))
    }

    /// The part of the scanned text that stands for `span` of this code.
    pub fn locate(&self, span: Span) -> Span {
        self.0.as_ref().and_then(|nested| nested.span).unwrap_or(span)
    }

    pub fn script(&self) -> Option<&Word> {
        self.0.as_ref()?.script.as_ref()
    }

    pub fn is_same(&self, other: &Origin) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    /// A piece of this code's literal text, with its holes restored.
    #[inline]
    pub fn literal(&self, text: &SmolStr) -> Word {
        match self.0.as_ref().and_then(|nested| nested.holes) {
            None => Word::plain(text.clone()),
            Some(shape) => Word::from(text.clone()).with_open_holes(shape),
        }
    }

    fn changed(&self, change: impl FnOnce(&mut Nested)) -> Origin {
        let mut nested = self.0.as_deref().cloned().unwrap_or_default();
        change(&mut nested);
        Origin(Some(Rc::new(nested)))
    }
}

impl Evaluator<'_> {
    /// How `span` of the code being walked was written.
    pub(super) fn written(&self, span: Span) -> &str {
        let nested = self.place.origin.0.as_ref().and_then(|nested| nested.text.as_deref());
        nested.unwrap_or(self.source).get(span.range()).unwrap_or("")
    }

    pub(super) fn with_origin<T>(
        &mut self,
        origin: Origin,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.place.origin, origin);
        let result = walk(self);
        self.place.origin = outer;
        result
    }

    /// Runs `walk` with all that it reports placed at `span` of the scanned text.
    pub(super) fn located<T>(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.with_origin(self.place.origin.changed(|nested| nested.span = Some(span)), walk)
    }

    /// Runs `walk` with `$BASH_SOURCE` set to `script`.
    pub(super) fn in_script<T>(
        &mut self,
        script: Option<Word>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.with_origin(self.place.origin.changed(|nested| nested.script = script), walk)
    }

    /// Runs the `tree` of `text`, line by line.
    pub(super) fn tree(&mut self, tree: &Tree, text: &str, state: State) -> Flow {
        self.past.reads_last_argument |= !self.is_powershell()
            && memchr::memchr_iter(b'$', text.as_bytes()).any(|at| {
                let name = text[at + 1..].strip_prefix('{').unwrap_or(&text[at + 1..]);
                name.strip_prefix('_').is_some_and(|rest| !rest.starts_with(is_in_name))
            });
        for error in &tree.errors {
            self.gap(error.span, error.reason.clone());
        }
        self.landing(Jump::Abort, |this| {
            let mut flow = Flow::succeeds(state);
            for line in tree.list.statements.chunk_by(|one, next| share_line(one, next, text)) {
                flow = this.landing(Jump::NextLine, |this| this.statements(line, flow.merged()));
            }
            flow
        })
    }

    /// Runs `text` in the current shell, for the command at `span`.
    pub(super) fn run_text(&mut self, text: &Word, via: Via, span: Span, state: State) -> Flow {
        self.enter(via, span, state, |this, state| this.run_code(text, span, state))
    }

    /// Code for `sh` is read as bash's here, but to dash `[[ a > b ]]` writes the file `b`.
    fn check_portable(&mut self, code: &str, span: Span) {
        let has_own_syntax = || {
            ["[[", "&>", "$'", "$[", "+=", "]="].iter().any(|sign| code.contains(sign))
                || code.match_indices("((").any(|(at, _)| !code[..at].ends_with('$'))
        };
        if self.active.shell_name.is_some()
            && has_own_syntax()
            && self.place.chain.steps().last().is_none_or(|step| step.name() != "bash -c")
        {
            self.note_unproven(span, "sh may read this code in another way than bash does");
        }
    }

    /// As [`Evaluator::run_text`], when the step is already in the call chain.
    pub(super) fn run_code(&mut self, text: &Word, span: Span, mut state: State) -> Flow {
        self.spend(4 + text.marked().len() / 8);
        if self.is_spent(span) {
            return Flow::either(state);
        }
        // A hole can hold `; anything`, but what is visible around it is still reported.
        let open = text.holes().iter().filter(|hole| hole.shape() >= Shape::Text);
        if let Some(hole) = open.min_by_key(|hole| hole.is_found()) {
            self.note_code(text);
            let is_all = text.marked().trim().len() == 1;
            // The names of existing files, as in `find -exec sh -c 'cat {}'`, are seldom code.
            let cause = if hole.is_found() && !is_all { Cause::OutOfSight } else { Cause::Code };
            let source = crate::redact(hole.source());
            self.gap(span, cause.because(format!("{source} is not known, and is run as code")));
            state.stdout.push_unknown();
            if is_all {
                return Flow::either(state);
            }
        }
        let mut limits = *self.context.limits();
        limits.steps = limits.steps.min(self.budget.steps.get().saturating_mul(8));
        let tree =
            syntax::parse_nested(text.marked(), &limits, self.budget.depth, self.is_powershell());
        let located = self.place.origin.locate(span);
        let origin = self.place.origin.changed(|nested| {
            (nested.text, nested.span) = (Some(text.marked().into()), Some(located));
            nested.holes = text.holes().iter().map(|hole| hole.shape()).max();
        });
        let flow = self.with_origin(origin, |this| this.tree(&tree, text.marked(), state));
        self.check_portable(text.marked(), span);
        self.nested.push((tree, located));
        flow
    }
}

/// Whether only a separator, blanks and line continuations lie between two statements of `text`.
fn share_line(one: &Statement, next: &Statement, text: &str) -> bool {
    let between = text.get(one.span.end()..next.span.start()).unwrap_or("");
    !between.contains('#') && !between.split("\\\n").any(|piece| piece.contains('\n'))
}
