//! A command whose output is redirected to its own input, as in `sort notes > notes`.
//!
//! The shell empties the file before the command reads it, so the contents go as they do with `rm`.

use std::sync::Arc;

use crate::call::{Call, Mode, Port};
use crate::fs::effect::Access;
use crate::scan::Command;
use crate::word::Word;

/// An `rm` of the files that `command` empties before it, or an earlier stage of its pipeline, reads them.
pub(super) fn as_removal(command: &Command) -> Option<Call> {
    let call = &*command.call;
    let is_input = |path: &&Word| {
        let may_be_same = |read: &Word| read.file_name() == path.file_name();
        stages(command).flat_map(Command::effects).any(|effect| {
            effect.access == Access::Read
                && effect.doubt.is_none()
                && may_be_same(&effect.path)
                && call.files().real(&effect.path) == call.files().real(path)
        })
    };
    let replaced = call.redirections.iter().filter(|it| it.mode == Mode::Replace);
    let known = replaced.map(|it| &it.path).filter(|path| path.known().is_some());
    let emptied: Vec<_> = known.filter(is_input).cloned().collect();
    (!emptied.is_empty()).then(|| Call {
        cwd: call.cwd.clone(),
        history: call.history.clone(),
        ..Call::new([vec!["rm".into()], emptied].concat(), call.context())
    })
}

/// `command` and the stages before it in its pipeline. git is left out: it reads its own copies.
fn stages(command: &Command) -> impl Iterator<Item = &Command> {
    /// So that a long pipeline of redirections takes linear time.
    const MAX_STAGES: usize = 8;
    let mut input = &command.call.ports.input;
    let is_piped = matches!(input, Port::Pipe(_));
    let all = command.siblings.iter().filter(move |_| is_piped).flat_map(|all| &all.commands);
    let earlier = all.rev().skip_while(|it| !Arc::ptr_eq(&it.call, &command.call)).take(MAX_STAGES);
    let feeding = earlier.filter(move |stage| {
        let feeds = matches!(input, Port::Pipe(_)) && stage.call.ports.output == *input;
        if feeds {
            input = &stage.call.ports.input;
        }
        feeds
    });
    std::iter::once(command).chain(feeding).filter(|stage| stage.git().is_none())
}
