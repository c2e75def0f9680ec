//! What a call finds when it starts: its input, and the file system, paid for from the scan's budget.

use super::Evaluator;
use super::stream::Stream;
use crate::answer::Known;
use crate::call::Call;
use crate::fs::View;
use crate::fs::paths::descriptor_named;
use crate::programs::Surroundings;
use crate::word::Word;
use crate::world::Entry;

pub(super) struct Inputs<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub call: &'a Call,
    pub stdin: &'a Stream,
    /// See [`View::before_checkouts`].
    pub before_checkouts: bool,
}

impl Inputs<'_> {
    fn files(&self) -> View<'_> {
        let files = self.evaluator.files(self.call);
        if self.before_checkouts { files.before_checkouts() } else { files }
    }
}

impl Surroundings for Inputs<'_> {
    fn stdin(&self) -> Word {
        self.evaluator.text_of(self.stdin, "standard input")
    }

    fn spend(&self, steps: usize) -> bool {
        self.evaluator.spend(steps);
        self.evaluator.has_steps()
    }

    fn has_input(&self) -> bool {
        *self.stdin != Stream::Unfed
    }

    fn entry(&self, path: &Word) -> Known<Option<Entry>> {
        self.files().entry(path)
    }

    fn read(&self, path: &Word) -> Known<Option<Word>> {
        match path.known().and_then(descriptor_named) {
            Some("0") => Ok(Some(self.stdin())),
            Some(other) => {
                let text = |pipe: &Stream| self.evaluator.text_of(pipe, "the output of <(…)");
                Ok(Some(self.evaluator.with_pipe(other, text)))
            }
            None if path.is("/dev/null") => Ok(Some(Word::default())),
            None => self.files().read(path),
        }
    }

    fn list_where(
        &self,
        directory: &Word,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Known<Option<Vec<String>>> {
        self.files().list(directory, wanted)
    }
}

impl Evaluator<'_> {
    /// The file system as `call` finds it.
    pub(super) fn files<'a>(&'a self, call: &'a Call) -> View<'a> {
        self.spend(4 + call.history.len().min(self.context.limits().history) / 8);
        call.files().paid_from(&self.budget.steps)
    }

    /// Has `read` look at the process substitution behind `descriptor`. One may read itself, as
    /// `<(cat /dev/fd/63)` does, so past a small depth it is unknown.
    pub(super) fn with_pipe<T>(&self, descriptor: &str, read: impl FnOnce(&Stream) -> T) -> T {
        const MAX_DEPTH: usize = 4;
        let depth = self.streams.pipes_open.get();
        let pipe = self.pipe(descriptor).filter(|_| depth < MAX_DEPTH && self.has_steps());
        self.streams.pipes_open.set(depth + 1);
        let result = read(pipe.unwrap_or(&Stream::Unknown));
        self.streams.pipes_open.set(depth);
        result
    }

    pub(super) fn inputs<'a>(&'a self, call: &'a Call, stdin: &'a Stream) -> Inputs<'a> {
        Inputs { evaluator: self, call, stdin, before_checkouts: false }
    }
}
