//! What a test of one file, such as `[ -f .env ]`, tells about the commands after it.

use super::Evaluator;
use super::state::{Flow, State};
use crate::answer::Truth;
use crate::fs::paths::plain;
use crate::word::Word;

impl Evaluator<'_> {
    /// `test FLAG PATH`. Both outcomes are followed, since the disk may change before it runs.
    pub(super) fn test_file(&mut self, flag: &str, path: &Word, mut state: State) -> Flow {
        match flag {
            "-L" | "-h" => self.test_link(path, state),
            "-e" | "-f" | "-s" => {
                let path = self.without_choices(|this| this.here(&mut state)).path(path);
                let mut flow = Flow::either(state);
                flow.failed.shell_mut().found_missing = Some(plain(&path));
                flow
            }
            _ => Flow::either(state),
        }
    }

    /// `test -L PATH`, by which a script looks for its own directory. The disk decides it for the
    /// script's own file, so that what `readlink` prints is not taken for its place.
    fn test_link(&mut self, path: &Word, mut state: State) -> Flow {
        let mut scripts = self.place.origin.script().into_iter().chain(&self.active.shell_name);
        if scripts.any(|script| script.file_name() == path.file_name()) {
            let call = self.without_choices(|this| this.here(&mut state));
            let path = call.path(path);
            let files = self.files(&call);
            if files.exists(&path) == Truth::Yes && !files.is_link(&path) {
                return Flow::fails(state);
            }
        }
        Flow::either(state)
    }
}
