//! Command and process substitution.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::fields::Segment;
use crate::answer::Answer;
use crate::call::Port;
use crate::eval::Evaluator;
use crate::eval::state::{Flow, State};
use crate::eval::stream::Stream;
use crate::programs::{Route, Via};
use crate::syntax::{Substitution, SubstitutionKind as Kind};
use crate::word::{HOLE, Origin, Word};

/// bash counts down from here; counting up keeps each one's number its own.
const FIRST_PIPE: usize = 63;

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn substitution(
        &mut self,
        substitution: &Substitution,
        state: &mut State,
    ) -> Segment {
        let outer = self.streams.ports.output.clone();
        let segment = if let Kind::ProcessInput | Kind::ProcessOutput = substitution.kind {
            self.process_substitution(substitution, state)
        } else {
            let hash = FixedState::default().hash_one(self.written(substitution.span));
            self.streams.ports.output = Port::Expansion(Origin::Substitution(hash));
            let output = self.run_substitution(substitution, state);
            self.substituted(substitution, Origin::Substitution(hash), output, state)
        };
        self.streams.ports.output = outer;
        segment
    }

    #[inline(never)]
    fn process_substitution(&mut self, substitution: &Substitution, state: &mut State) -> Segment {
        let at = self.streams.pipes.len();
        let path = Word::from(format!("/dev/fd/{}", FIRST_PIPE + at));
        self.streams.pipes.push(Stream::Unknown);
        if substitution.kind == Kind::ProcessOutput {
            self.streams.ports.output = Port::File(path.clone());
            self.streams.pipes[at] = self.run_substitution(substitution, state);
        } else {
            self.run_substitution(substitution, state);
        }
        Segment::Quoted(path)
    }

    #[inline(never)]
    fn substituted(
        &mut self,
        substitution: &Substitution,
        origin: Origin,
        output: Stream,
        state: &mut State,
    ) -> Segment {
        let Substitution { span, kind, quoted, .. } = *substitution;
        let text = match kind {
            Kind::Reply => self.text("REPLY", state),
            _ => {
                let hole = Word::unknown(self.written(span)).with_origin(origin);
                without_final_newlines(&self.pick_text(&output, &hole))
            }
        };
        if quoted { Segment::Quoted(text) } else { Segment::Output(text) }
    }

    /// Runs the body, leaves its changes in `state`, and gives its output.
    fn run_substitution(&mut self, substitution: &Substitution, state: &mut State) -> Stream {
        let Substitution { span, kind, body, .. } = substitution;
        let mut inner = State { stdout: Stream::Empty, ..state.clone() };
        let name = match kind {
            Kind::Command => "$(…)",
            Kind::CurrentShell | Kind::Reply => "${ …; }",
            Kind::ProcessOutput => "<(…)",
            Kind::ProcessInput => ">(…)",
        };
        if *kind == Kind::ProcessInput {
            inner.stdin = Stream::Unknown;
        }
        let was_copied = std::mem::take(&mut self.streams.stdout_is_copied);
        let other_may_fail = self.streams.substitution_may_fail;
        let flow = self.through(Via::new(Route::Substitution, name), *span, |this| match kind {
            // In bash, `set -e` is off in a substitution.
            Kind::CurrentShell | Kind::Reply => {
                this.tested(|this| this.returnable(inner, |this, state| this.list(body, state)))
            }
            _ => this.subshell(inner, |this, mut state| {
                if state.shell.options.get("errexit") != Answer::No {
                    let stays = this.expects_zsh(&state);
                    let options = &mut state.shell_mut().options;
                    if stays { options.doubt("errexit") } else { options.set("errexit", false) }
                }
                this.list(body, state)
            }),
        });
        self.streams.stdout_is_copied = was_copied;
        self.streams.substitution_may_fail = other_may_fail
            || flow.as_ref().is_none_or(|flow| flow.failed.detours <= flow.ok.detours);
        let Some(after) = flow.map(Flow::merged) else { return Stream::Unknown };
        state.shell = after.shell;
        match kind {
            Kind::ProcessInput | Kind::ProcessOutput => state.history.join(&after.history),
            _ => (state.history, state.stdin) = (after.history, after.stdin),
        }
        after.stdout
    }

    /// The output behind the descriptor that a process substitution was given.
    pub(in crate::eval) fn pipe(&self, descriptor: &str) -> Option<&Stream> {
        self.streams.pipes.get(descriptor.parse::<usize>().ok()?.checked_sub(FIRST_PIPE)?)
    }
}

/// A hole at the end may be empty, so it takes in the newlines before it.
fn without_final_newlines(text: &Word) -> Word {
    let tail = text.slice(text.marked().trim_end_matches(['\n', HOLE]).len()..);
    if !tail.has_open_hole() {
        return text.slice(..text.marked().trim_end_matches('\n').len());
    }
    text.slice(..text.marked().len() - tail.marked().len())
        .then(tail.replace("\n", &Word::default()))
}
