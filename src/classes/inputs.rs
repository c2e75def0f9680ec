//! Where the text comes from that a command reads.
//!
//! `envsubst` and `git apply` do what their input tells them, however it reaches them. So this walks
//! back through pipes, substitutions and the files that the text writes. A filter on the way is
//! taken to let everything through.

use crate::answer::{Cause, Reason};
use crate::call::{Call, Port, Value};
use crate::fs::effect::Access;
use crate::programs::forms;
use crate::registry::SecretUse;
use crate::scan::{Command, Role};
use crate::word::{Hole, Shape, Word};

/// How many pipes, substitutions and files are followed for one command.
const MAX_PORTS: usize = 64;

/// A part of what a command reads.
pub(super) enum Input<'a> {
    /// Text that is written out, or that a file holds.
    Text(Word),
    /// What a command other than a filter prints, and why that is not known.
    Output(&'a Command, Reason),
    Unseen(Reason),
}

#[derive(Default)]
pub(super) struct Inputs<'a> {
    pub parts: Vec<Input<'a>>,
    /// The files in which earlier commands leave it on the way, as `tee` does.
    pub copies: Vec<Word>,
    ports: usize,
}

/// What `command` reads from `files`, or without any from its standard input. `all` is its scan.
pub(super) fn of<'a>(command: &Command, files: &[Word], all: &'a [Command]) -> Inputs<'a> {
    let (call, mut inputs) = (&*command.call, Inputs::default());
    let at = all.iter().position(|other| std::ptr::eq(&*other.call, call)).unwrap_or(0);
    inputs.read(call, files, &all[..at]);
    inputs
}

impl<'a> Inputs<'a> {
    fn read(&mut self, call: &Call, files: &[Word], earlier: &'a [Command]) {
        let is_stdin = |file: &&Word| file.is("-") || file.is("/dev/stdin");
        if files.is_empty() || files.iter().any(|file| is_stdin(&file)) {
            self.port(&call.ports.input, call, earlier);
        }
        for file in files.iter().filter(|file| !is_stdin(file)) {
            self.port(&Port::File(call.path(file)), call, earlier);
        }
    }

    fn port(&mut self, port: &Port, call: &Call, earlier: &'a [Command]) {
        self.ports += 1;
        match port {
            Port::Caller | Port::Nothing => {}
            _ if self.ports > MAX_PORTS => {
                self.parts.push(Input::Unseen(Cause::Limit.because("its input has too many parts")))
            }
            Port::Text(text) => self.text(text, call, earlier),
            Port::File(path) if !path.prefix().starts_with("/dev/fd/") => {
                let text = call.files().read(path);
                if let Ok(Some(text)) = &text {
                    self.parts.push(Input::Text(text.clone()));
                }
                let Some(reason) = text.map_or_else(Some, |text| text?.require().err()) else {
                    return;
                };
                let real = call.files().real(path);
                let is_it = |file: &Word, by: &Call| by.files().real(file) == real;
                if !self.writers(earlier, |it| files_written(it).any(|file| is_it(file, &it.call)))
                {
                    self.parts.push(Input::Unseen(reason));
                }
            }
            _ => _ = self.writers(earlier, |it| it.call.ports.output == *port),
        }
    }

    fn text(&mut self, text: &Word, call: &Call, earlier: &'a [Command]) {
        self.parts.push(Input::Text(text.clone()));
        for hole in text.holes().iter().filter(|hole| hole.shape() >= Shape::Text) {
            let variable = hole.variable().and_then(|name| call.env.variable(name));
            let values = variable.into_iter().flat_map(|variable| variable.values.all());
            let assigned =
                values.flat_map(|it| if let Value::Text(it) = it { it.holes() } else { &[] });
            let origins = [hole].into_iter().chain(assigned).filter_map(Hole::origin);
            let ports: Vec<_> = origins.cloned().map(Port::Expansion).collect();
            ports.iter().for_each(|port| self.port(port, call, earlier));
            if self.ports > MAX_PORTS {
                return;
            }
            if !earlier.iter().any(|it| ports.contains(&it.call.ports.output)) {
                self.parts.push(Input::Unseen(text.reason()));
            }
        }
    }

    /// Follows those of the `earlier` commands for which `writes` holds, and says if there are any.
    fn writers(&mut self, earlier: &'a [Command], writes: impl Fn(&Command) -> bool) -> bool {
        let all =
            earlier.iter().enumerate().filter(|(_, it)| it.role != Role::Function && writes(it));
        all.map(|(at, command)| self.output(command, &earlier[..at])).count() > 0
    }

    fn output(&mut self, command: &'a Command, earlier: &'a [Command]) {
        let call = &*command.call;
        self.copies.extend(files_written(command).map(|file| call.files().real(file)));
        let reads = command.effects().iter().filter(|effect| effect.access == Access::Read);
        let is_copy = command.effects().iter().any(|effect| effect.origin.is_some());
        match forms::secrets(call).given.filter(|_| command.git().is_none()) {
            Some(SecretUse::Echoes) => self.text(&Word::join(call.args(), " "), call, earlier),
            what if is_copy || call.argv.is_empty() || what.is_some_and(is_filter) => {
                let is_stream = |it: &&Word| it.is("-") || it.prefix().starts_with("/dev/fd/");
                let streams = call.args().iter().filter(is_stream);
                let files: Vec<_> = reads.map(|it| &it.path).chain(streams).cloned().collect();
                self.read(call, &files, earlier);
            }
            _ => {
                let name = command.program().unwrap_or("a command");
                let reason = Cause::Value.because(format!("it depends on what {name} prints"));
                self.parts.push(Input::Output(command, reason));
                self.read(call, &[], earlier);
            }
        }
    }
}

fn is_filter(what: SecretUse) -> bool {
    use SecretUse::{Compares, Encodes, Prints, Substitutes};
    matches!(what, Prints | Compares | Substitutes | Encodes)
}

/// The files that get what `command` prints or copies.
fn files_written(command: &Command) -> impl Iterator<Item = &Word> {
    let call = &command.call;
    let output = if let Port::File(path) = &call.ports.output { Some(path) } else { None };
    let is_own = |path: &&Word| call.redirections.iter().all(|file| file.path != **path);
    let writes = command.effects().iter().filter(|effect| effect.access == Access::Write);
    let all = writes.map(|effect| &effect.path).filter(is_own).chain(output);
    all.filter(|path| !path.prefix().starts_with("/dev/fd/"))
}
