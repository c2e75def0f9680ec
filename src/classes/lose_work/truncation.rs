//! Commands that throw away the contents of a file and leave its name, so that they go as with `rm`.
//!
//! `> notes` and `truncate -s0 notes` do that on purpose. In `sort notes > notes` the shell empties the
//! file before it is read. `git show HEAD:notes > notes` is `git restore` by another name.

use std::sync::Arc;

use crate::call::{Call, Mode, Port};
use crate::fs::effect::{Access, Effect};
use crate::programs;
use crate::scan::Command;
use crate::word::Word;

/// An `rm` of the files that `command` empties, or fills from git's own copy.
pub(super) fn discarded(command: &Command) -> Option<Call> {
    let call = &*command.call;
    let is_emptied = |effect: &&Effect| {
        effect.replaces()
            && (effect.origin.as_ref().is_some_and(|origin| origin.is("/dev/null"))
                || truncates(call) && call.redirections.iter().all(|it| it.path != effect.path)
                || prints_nothing(call) && is_only_writer(command, &effect.path))
    };
    let emptied = command.effects().iter().filter(is_emptied).map(|effect| &effect.path);
    removal(call, emptied.chain(own_inputs(command, true)))
}

/// An `rm` of the files that `command` empties before it, or an earlier stage of its pipeline, reads them.
pub(super) fn emptied_before_read(command: &Command) -> Option<Call> {
    removal(&command.call, own_inputs(command, false))
}

fn removal<'a>(call: &Call, paths: impl Iterator<Item = &'a Word>) -> Option<Call> {
    // A write goes through a link, which `rm` does not.
    let paths: Vec<_> =
        paths.filter(|it| it.known().is_some()).map(|it| call.files().real(it)).collect();
    (!paths.is_empty()).then(|| Call {
        whole_globs: call.whole_globs.clone(),
        ..call.instead([vec!["rm".into()], paths].concat(), call.cwd.clone())
    })
}

fn truncates(call: &Call) -> bool {
    let name = call.program().filter(|name| name.ends_with("truncate"));
    let parsed = name.and_then(|name| programs::read(name, call));
    parsed.is_some_and(|it| it.args.value("--size").is_some_and(|size| size.is("0")))
}

fn prints_nothing(call: &Call) -> bool {
    let words: Vec<_> = call.argv.iter().take(4).map(Word::marked).collect();
    matches!(
        words[..],
        [] | [":" | "true" | "echo"]
            | ["echo" | "printf", ""]
            | ["echo", "-n"]
            | ["echo", "-n", ""]
            | ["cat", "/dev/null"]
    )
}

/// Whether the output of `command` goes to the file at `path`, and no later command adds to that.
fn is_only_writer(command: &Command, path: &Word) -> bool {
    let writes = |it: &Command| matches!(&it.call.ports.output, Port::File(file) if file == path);
    let all = command.siblings.iter().flat_map(|all| &all.commands);
    let mut later = all.rev().take_while(|it| !Arc::ptr_eq(&it.call, &command.call));
    // The search comes last, since most such files are new.
    writes(command)
        && command.call.context().entry(path.marked().as_ref()) != Ok(None)
        && !later.any(|it| writes(it) && !prints_nothing(&it.call))
}

/// The files that `command` replaces and its pipeline reads: either `by_git`, or by other programs.
fn own_inputs(command: &Command, by_git: bool) -> impl Iterator<Item = &Word> {
    let call = &*command.call;
    let is_input = move |path: &&Word| {
        let may_be_same = |read: &Word| read.file_name() == path.file_name();
        let readers = stages(command).filter(|stage| stage.git().is_some() == by_git);
        readers.flat_map(Command::effects).any(|effect| {
            effect.access == Access::Read
                && effect.doubt.is_none()
                && may_be_same(&effect.path)
                && call.files().real(&effect.path) == call.files().real(path)
        })
    };
    let replaced = call.redirections.iter().filter(|it| it.mode == Mode::Replace);
    replaced.map(|it| &it.path).filter(is_input)
}

/// `command` and the stages before it in its pipeline.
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
    std::iter::once(command).chain(feeding)
}
