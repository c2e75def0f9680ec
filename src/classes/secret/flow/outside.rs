//! What goes into a commit or to another machine.

use super::{Flow, reads};
use crate::call::Port;
use crate::classes::inputs::{self, Input};
use crate::classes::secret::{Secret, Sink, Source, files};
use crate::fs::Target;
use crate::fs::effect::{Access, Effect};
use crate::names::is_among;
use crate::programs;
use crate::registry::{Role, SecretUse as Use};
use crate::scan::Command;
use crate::word::{HoleKind, Shape, Word};

impl Flow<'_> {
    pub(super) fn has_sender(&self) -> bool {
        let sends = |command: &Command| {
            let what = programs::forms::secrets(&command.call).given;
            matches!(what, Some(Use::Sends | Use::Uploads | Use::Relays | Use::Posts | Use::Stages))
        };
        *self.has_sender.get_or_init(|| self.commands.iter().any(sends))
    }

    /// What `git add` brings into the repository.
    pub(super) fn staged(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let Some(parsed) = programs::read("git", call) else { return Vec::new() };
        // `git add -N` stages only a name, but a later diff or commit then takes the whole file.
        if parsed.args.has("--intent-to-add") && self.later.iter().all(|it| it.git().is_none()) {
            return Vec::new();
        }
        let (is_forced, mut secrets) = (parsed.args.has("--force"), files::in_changes(false, call));
        if parsed.args.has("--update") {
            return secrets;
        }
        let top = || Some(Word::from(command.git()?.repository().ok()??.work_tree()?));
        let all = (parsed.args.has("--all") && parsed.args.operands.is_empty()).then(top).flatten();
        for path in reads(command).map(|target| &target.real).chain(&all) {
            let found = files::in_file(path, call);
            if !found.is_empty() && files::is_added(path, is_forced, call) {
                secrets.extend(found);
            }
            secrets.extend(files::added_from(path, is_forced, call));
            for (port, held) in &self.held {
                if let Port::File(file) = port
                    && std::path::Path::new(file.marked()).starts_with(path.marked())
                    && (is_forced || !files::is_ignored(file, call))
                {
                    secrets.extend(held.clone());
                }
            }
        }
        secrets
    }

    /// What the text has written to tracked files, if `command` is a `git commit --all`.
    pub(super) fn in_tracked_files(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let takes_all = || programs::read("git", call).is_some_and(|it| it.args.has("--all"));
        let is_tracked =
            |port: &Port| matches!(port, Port::File(file) if !files::is_added(file, true, call));
        let held = self
            .held
            .iter()
            .filter(|(port, _)| command.git().is_some() && takes_all() && is_tracked(port));
        held.flat_map(|(_, secrets)| secrets.clone()).collect()
    }

    /// What `curl`, `wget` or `gh` sends as content. Headers, users and addresses are credentials.
    pub(super) fn posted(&self, command: &Command) -> Vec<Secret> {
        let (call, program) = (&*command.call, command.program().unwrap_or_default());
        let Some(parsed) = programs::read(program, call) else { return Vec::new() };
        let content = parsed.args.with_role(Role::Content);
        let content: Vec<_> = content.filter_map(|given| given.value.as_ref()).collect();
        let is_login = |url: &&Word| {
            let mut parts = url.marked().split(['/', '?']).skip(3);
            parts.any(|part| {
                is_among(
                    part,
                    "token tokens access_token oauth oauth2 auth login signin session sessions",
                )
            })
        };
        let is_gh = command.gh().is_some();
        let mut secrets = Vec::new();
        if !parsed.args.operands.iter().any(is_login) {
            secrets = self.in_arguments(content.iter().copied(), command);
        }
        // A program takes no encoded file or environment for a credential in an address.
        let in_address = self.in_holes(parsed.args.operands.iter().copied(), call).into_iter();
        secrets.extend(
            in_address.filter(|it| !it.is_exact && !matches!(it.source, Source::Command(_))),
        );
        // `@file`, `name=@file,other` and `name=<file;type=x` all name files.
        let parts = content.iter().flat_map(|word| word.split_where(|c| "=@<,;".contains(c)));
        let parts: Vec<_> = parts.collect();
        let is_sent = |path: &Word| is_gh || parts.iter().any(|part| call.path(part) == *path);
        let is_listed = |target: &Target, part: &Word| {
            target.effect.path.marked().contains(',')
                && target.effect.path.marked().contains(part.marked())
        };
        for target in reads(command) {
            if is_sent(&target.effect.path) {
                secrets.extend(self.at(target, false, call));
            }
            secrets.extend(
                parts
                    .iter()
                    .filter(|it| is_listed(target, it))
                    .flat_map(|it| files::in_file(&call.path(it), call)),
            );
        }
        secrets.extend(
            parts
                .iter()
                .filter(|it| it.prefix().starts_with("/dev/fd/"))
                .flat_map(|it| self.held_at(&Port::File(it.clone()))),
        );
        if parts.iter().any(|it| is_among(it.marked(), "- . /dev/stdin"))
            || command.subcommand().is_some_and(|it| it.is("gist"))
        {
            secrets.extend(self.on_input(call));
        }
        secrets
    }

    /// The headers that `curl -v` prints.
    pub(super) fn in_verbose_output(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let is_verbose = |word: &Word| match word.marked().strip_prefix('-') {
            Some(flags) if flags.chars().all(|flag| "sSkLfiIv".contains(flag)) => {
                flags.contains('v')
            }
            _ => word.is("--verbose"),
        };
        if command.program() != Some("curl") || !call.args().iter().any(is_verbose) {
            return Vec::new();
        }
        let Some(parsed) = programs::read("curl", call) else { return Vec::new() };
        self.in_words(&parsed.args.values("--header").cloned().collect::<Vec<_>>(), call)
    }

    /// The secrets in the files that the script of `sftp` or its like puts on the server.
    pub(super) fn uploaded(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let Some(parsed) = command.program().and_then(|name| programs::read(name, call)) else {
            return Vec::new();
        };
        let values = |role| parsed.args.with_role(role).filter_map(|given| given.value.clone());
        let files: Vec<_> = values(Role::StatementFile).collect();
        let given = inputs::of(command, &files, self.commands).parts.into_iter();
        let given =
            given.filter_map(|it| if let Input::Text(text) = it { Some(text) } else { None });
        let scripts = values(Role::Inline).chain(given);
        let (mut directory, mut effects) = (call.cwd.clone(), Vec::new());
        let wildcard = Word::hole_of(HoleKind::Wildcard, "*", Shape::Wildcard);
        for line in scripts.flat_map(|script| script.split_where(|c| c == '\n' || c == ';')) {
            let mut words = line.split_where(|c| c.is_whitespace() || c == '"' || c == '\'');
            words.retain(|word| !word.is(""));
            let Some((verb, rest)) = words.split_first() else { continue };
            let (flags, paths): (Vec<_>, Vec<_>) =
                rest.iter().partition(|word| word.prefix().starts_with('-'));
            let is_tree = flags.iter().any(|flag| flag.marked().contains(['r', 'R']));
            let paths = paths.iter().map(|it| it.replace("*", &wildcard).path_from(&directory));
            let mut paths: Vec<_> = paths.collect();
            match verb.marked().trim_start_matches(['-', '@']) {
                "mput" => {}
                "put" | "reput" => paths.truncate(1),
                "mirror" if is_tree => paths.truncate(1),
                "lcd" => directory = paths.pop().unwrap_or(directory),
                _ => continue,
            }
            let recursive = is_tree || parsed.args.has_role(Role::Recursive);
            let read = |path| Effect { recursive, ..Effect::new(Access::Read, path) };
            effects.extend(paths.into_iter().map(read));
        }
        let targets = call.files().targets(&effects, call);
        targets.iter().flatten().flat_map(|target| self.at(target, true, call)).collect()
    }

    /// Follows a program that copies files to another machine, or within this one.
    pub(super) fn send(&mut self, command: &Command) {
        let call = &*command.call;
        if command.effects().iter().any(|effect| effect.origin.is_some()) {
            return self.consume(command, true);
        }
        let parsed = programs::read(command.program().unwrap_or_default(), call);
        let options = parsed.iter().flat_map(|it| it.args.with_role(Role::Reads));
        let own: Vec<_> =
            options.filter_map(|given| Some(call.path(given.value.as_ref()?))).collect();
        let sent = reads(command).filter(|target| !own.contains(&target.effect.path));
        let mut secrets: Vec<_> = sent.flat_map(|target| self.at(target, true, call)).collect();
        if reads(command).next().is_none() {
            secrets.extend([self.on_input(call), self.in_unexplained(command)].concat());
        }
        self.report(command, secrets, Sink::OtherParty);
    }
}
