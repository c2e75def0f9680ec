//! Redirections: which files are opened, what is read, and what is written.

use std::rc::Rc;

use super::Evaluator;
use super::state::{Flow, State};
use super::stream::{Source, Stream};
use crate::answer::{Answer, Cause, Truth};
use crate::call::{Mode, Port, Ports, Redirection, Value};
use crate::fs::View;
use crate::fs::paths::{descriptor_named, parent};
use crate::scan::Role;
use crate::span::Span;
use crate::syntax::{Command, Part, Redirect, RedirectOperator as Operator};
use crate::word::{Shape, Word};

/// The redirections of one command, expanded.
#[derive(Debug, Default)]
pub(super) struct Opened {
    pub files: Vec<Redirection>,
    stdin: Option<Stream>,
    /// Where `stdin` comes from.
    input: Option<Port>,
    stdout: Option<Sink>,
    /// Another descriptor is made a copy of standard output, as by `2>&1`.
    copies_stdout: bool,
}

/// Where standard output is sent.
#[derive(Clone, Copy, Debug)]
enum Sink {
    Nowhere,
    /// Another descriptor, which may lead back to whoever reads the output.
    Descriptor,
    /// The file at this place in [`Opened::files`].
    File(usize),
}

impl Opened {
    /// For `exec` without a command, which redirects the shell itself.
    pub fn make_permanent(&mut self, state: &mut State) {
        if let Some(stdin) = self.stdin.take() {
            state.stdin = stdin;
        }
        if self.stdout.take().is_some() || self.copies_stdout {
            state.stdout.push_unknown();
        }
    }

    pub fn has_input(&self) -> bool {
        self.stdin.is_some()
    }

    /// Puts `first`, which comes from `port`, before the standard input.
    fn read_first(&mut self, mut first: Stream, port: Option<Port>) {
        first.push(|| self.stdin.take().unwrap_or_default());
        (self.stdin, self.input) = (Some(first), port);
    }

    /// The ports of the command, given those of the code around it.
    fn ports(&self, outer: &Ports) -> Ports {
        let output = match self.stdout {
            None => outer.output.clone(),
            Some(Sink::Nowhere) => Port::Nothing,
            Some(Sink::Descriptor) => Port::Caller,
            Some(Sink::File(at)) if self.files[at].path.is("/dev/tty") => Port::Caller,
            Some(Sink::File(at)) => Port::File(self.files[at].path.clone()),
        };
        Ports { input: self.input.as_ref().unwrap_or(&outer.input).clone(), output }
    }

    fn duplicate(&mut self, descriptor: &str, source: &str) {
        match (descriptor, source) {
            ("0", "0") | ("1", "1") => {}
            ("0", _) => self.stdin = Some(Stream::Unknown),
            ("1", _) => self.stdout = Some(Sink::Descriptor),
            (_, "1") => self.copies_stdout = true,
            _ => {}
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn open(&mut self, redirects: &[Redirect], state: &mut State) -> Opened {
        let mut opened = Opened::default();
        for redirect in redirects {
            let (stdout, stdin, input) =
                (opened.stdout.take(), opened.stdin.take(), opened.input.take());
            self.check_zsh_redirect(redirect, state);
            self.open_one(redirect, &mut opened, state);
            if opened.stdout.is_none() || stdout.is_some() && self.takes_other_stream(state) {
                opened.stdout = stdout;
            }
            if opened.stdin.is_none() {
                (opened.stdin, opened.input) = (stdin, input);
            } else if let Some(stdin) = stdin.filter(|_| self.takes_other_stream(state)) {
                opened.read_first(stdin, input);
            }
        }
        if redirects.first().is_some_and(|first| Some(first.span) == self.streams.stage_redirect) {
            let Ports { input, output } = &self.streams.ports;
            let (reads, writes) = (matches!(input, Port::Pipe(_)), matches!(output, Port::Pipe(_)));
            opened.stdout.take_if(|_| writes && self.takes_other_stream(state));
            if reads && opened.stdin.is_some() && self.takes_other_stream(state) {
                opened.read_first(state.stdin.clone(), None);
            }
        }
        opened
    }

    /// zsh writes to both places of `a > f | b`, and reads both of `a | b < f`. Each gets a round.
    fn takes_other_stream(&mut self, state: &State) -> bool {
        self.expects_zsh(state) && self.combinations.choose(2) == Some(1)
    }

    /// Notes a gap for what zsh reads as something else: `>! file`, and the glob `<1-9>`.
    fn check_zsh_redirect(&mut self, redirect: &Redirect, state: &State) {
        let Some(Part::Text(target)) = redirect.word().parts().first() else { return };
        let is_own = match redirect.operator {
            Operator::Read => {
                target.contains('-') && target.bytes().all(|it| it == b'-' || it.is_ascii_digit())
            }
            Operator::Heredoc | Operator::HereString => false,
            _ => target.starts_with('!'),
        };
        if is_own && self.may_be_zsh(state) {
            self.zsh_gap(redirect.span, "handling of this redirection");
        }
    }

    fn open_one(&mut self, redirect: &Redirect, opened: &mut Opened, state: &mut State) {
        let (default, mode) = match redirect.operator {
            Operator::Read
            | Operator::DuplicateInput
            | Operator::Heredoc
            | Operator::HereString => ("0", Mode::Read),
            Operator::ReadWrite => ("0", Mode::ReadWrite),
            Operator::Write | Operator::WriteBoth | Operator::DuplicateOutput => {
                ("1", Mode::Replace)
            }
            Operator::Append | Operator::AppendBoth => ("1", Mode::Append),
        };
        let descriptor = redirect.descriptor.as_deref().unwrap_or(default);
        opened.copies_stdout |=
            matches!(redirect.operator, Operator::WriteBoth | Operator::AppendBoth);
        if let Some(name) = descriptor.strip_prefix('{') {
            self.assign(
                name.trim_end_matches('}'),
                Value::Text(Word::hole(descriptor, Shape::Number)),
                state,
            );
        }
        if let Operator::Heredoc | Operator::HereString = redirect.operator {
            let text = self.expand_text(redirect.word(), state);
            let text =
                if redirect.operator == Operator::HereString { text.then("\n") } else { text };
            if descriptor == "0" {
                opened.input = Some(Port::Text(text.clone()));
                opened.stdin = Some(Stream::text(text));
            }
            return;
        }
        let duplicates =
            matches!(redirect.operator, Operator::DuplicateInput | Operator::DuplicateOutput);
        let is_descriptor = |text: &str| {
            duplicates && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
        };
        match redirect.word().bare().filter(|text| is_descriptor(text)) {
            Some(source) => opened.duplicate(descriptor, source),
            // More than one word is an error in bash, and more than one file in zsh.
            None => {
                for target in self.expand_words(std::slice::from_ref(redirect.word()), state) {
                    match target.known().filter(|text| is_descriptor(text)) {
                        Some(source) => opened.duplicate(descriptor, source),
                        None if duplicates
                            && target.marked() == "\0"
                            && !target.has_open_hole() =>
                        {
                            opened.duplicate(descriptor, "some other")
                        }
                        None => {
                            self.check_reopening(&target, mode, redirect.span);
                            self.open_file(&target, descriptor, mode, opened, state)
                        }
                    }
                }
            }
        }
    }

    /// On Linux, `>/dev/stdin` opens the file behind that descriptor again, and empties it.
    fn check_reopening(&mut self, target: &Word, mode: Mode, span: Span) {
        let source = target.known().and_then(descriptor_named).filter(|_| mode != Mode::Read);
        if source.is_some_and(|it| !matches!(it, "1" | "2") && self.pipe(it).is_none()) {
            self.note_unproven(span, "this redirection may write the file behind a descriptor");
        }
    }

    fn open_file(
        &mut self,
        target: &Word,
        descriptor: &str,
        mode: Mode,
        opened: &mut Opened,
        state: &mut State,
    ) {
        if target.is("/dev/null") {
            match descriptor {
                "0" => (opened.stdin, opened.input) = (Some(Stream::Empty), Some(Port::Nothing)),
                "1" => opened.stdout = Some(Sink::Nowhere),
                _ => {}
            }
            return;
        }
        if let Some(source) = target.known().and_then(descriptor_named) {
            opened.duplicate(descriptor, source);
            if let ("0", Some(pipe)) = (descriptor, self.pipe(source)) {
                opened.stdin = Some(pipe.clone());
                opened.input = Some(Port::File(target.clone()));
            }
            return;
        }
        let path = target.with_open_holes(Shape::Text).path_from(&self.cwd(state));
        let file = Redirection { path, mode, written: None };
        if descriptor == "0" {
            opened.stdin = Some(Stream::new(Source::File(self.here(state), file.path.clone())));
            opened.input = Some(Port::File(file.path.clone()));
        }
        if mode != Mode::Read && descriptor == "1" {
            opened.stdout = Some(Sink::File(opened.files.len()));
        }
        opened.files.push(file);
    }

    /// Runs `walk` with its input and output as `opened` has them.
    pub(super) fn redirected(
        &mut self,
        opened: Opened,
        mut state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let (mut skipped, was_copied) = (state.clone(), self.streams.stdout_is_copied);
        self.streams.stdout_is_copied |= opened.copies_stdout;
        let ports = opened.ports(&self.streams.ports);
        let outer_ports = std::mem::replace(&mut self.streams.ports, ports);
        let outer_stdin = opened.stdin.map(|stdin| std::mem::replace(&mut state.stdin, stdin));
        let outer_stdout = opened.stdout.map(|sink| {
            let inner = if matches!(sink, Sink::File(_)) { Stream::Empty } else { Stream::Ignored };
            let mut outer = std::mem::replace(&mut state.stdout, inner);
            if matches!(sink, Sink::Descriptor) && self.streams.stdout_is_copied {
                outer.push_unknown();
            }
            outer
        });
        let writes = opened.files.iter().any(|file| file.mode != Mode::Read);
        let first_script = self.past.scripts.len();
        let mut flow = self.finally(
            |this| walk(this, state),
            |this, _, flow| {
                let flow = if writes {
                    this.check_overlap(&opened.files, first_script);
                    this.note_writes(&opened.files, opened.stdout, flow)
                } else {
                    flow
                };
                flow.each(|state| {
                    outer_stdin.iter().for_each(|stdin| state.stdin = stdin.clone());
                    outer_stdout.iter().for_each(|stdout| state.stdout = stdout.clone());
                })
            },
        );
        (self.streams.stdout_is_copied, self.streams.ports) = (was_copied, outer_ports);
        // If a file cannot be opened, the command fails and leaves the shell as it was.
        let is_covered =
            Rc::ptr_eq(&skipped.shell, &flow.ok.shell) && flow.failed.detours <= skipped.detours;
        if !is_covered && !self.opens(&opened.files, &mut skipped) {
            flow.failed.join(State { history: flow.failed.history.clone(), ..skipped });
        }
        flow
    }

    /// Whether the disk shows each file that is read, and the directory of each that is written.
    #[inline(never)]
    fn opens(&mut self, files: &[Redirection], state: &mut State) -> bool {
        let call = self.without_choices(|this| this.here(state));
        let view = self.files(&call);
        files.iter().all(|Redirection { path, mode, .. }| match mode {
            Mode::Read => view.exists(path) == Truth::Yes,
            _ => view.is_directory(&parent(path)) == Some(true),
        })
    }

    /// Notes a gap if one of `files` is a script that may run while it is written: one from
    /// `first_script` on, or a background job's.
    fn check_overlap(&mut self, files: &[Redirection], first_script: usize) {
        let scripts = self.past.scripts[first_script..].iter().chain(&self.past.background_scripts);
        self.spend(scripts.clone().count() / 4);
        let disk = View::of_disk(self.context);
        let is_written = |(path, _): &&(Word, Span)| {
            let is_it = |other: &Word| {
                other.file_name() == path.file_name() && disk.real(other) == disk.real(path)
            };
            files.iter().any(|file| file.mode != Mode::Read && is_it(&file.path))
        };
        if let Some((path, span)) = scripts.clone().find(is_written).cloned() {
            self.gap(
                span,
                Cause::File.because(format!("{path} is written while it may be running")),
            );
        }
    }

    /// Adds the written ones of `files` to the history, with their new text where that is known.
    #[inline(never)]
    fn note_writes(&mut self, files: &[Redirection], sink: Option<Sink>, flow: Flow) -> Flow {
        let (mut state, mut written) = (flow.clone().merged(), files.to_vec());
        if let Some(Sink::File(at)) =
            sink.filter(|_| state.shell.options.get("noclobber") == Answer::No)
        {
            written[at].written = Some(self.text_of(&state.stdout, "what the command writes"));
        }
        written.retain(|file| file.mode != Mode::Read);
        let call = self.without_choices(|this| this.call(Vec::new(), written, &mut state));
        let history = self.history_with(&call);
        flow.each(|state| state.history = history.clone())
    }

    pub(super) fn redirected_compound(&mut self, command: &Command, mut state: State) -> Flow {
        let opened = self.open(&command.redirects, &mut state);
        if !opened.files.is_empty() {
            let call = self.call(Vec::new(), opened.files.clone(), &mut state);
            self.record(call, command.span, Role::Program);
        }
        self.redirected(opened, state, |this, state| this.compound(command, state))
    }
}
