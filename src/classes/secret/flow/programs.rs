//! What filters, interpreters and other programs do with the secrets that they get.

use std::collections::BTreeSet;

use super::{Flow, key, reads, written};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::classes::inputs::{self, Input};
use crate::classes::secret::tables::Files;
use crate::classes::secret::{Secret, Sink, Source, code, files, filters};
use crate::fs::Target;
use crate::fs::effect::Access;
use crate::fs::paths::{descriptor_named, inside};
use crate::names::is_among;
use crate::programs;
use crate::registry::{self, Handler, SecretUse as Use};
use crate::scan::{Command, Role, Search};
use crate::secrets::{assignments, secret_in};
use crate::word::Word;

impl Flow<'_> {
    /// The secret that a command such as `gh auth token` gets from its own store.
    pub(super) fn printed_by_itself(&self, command: &Command, prints: Truth) -> Vec<Secret> {
        let doubt = match prints {
            Truth::No => return Vec::new(),
            Truth::Yes => None,
            Truth::Unknown(reason) => Some(reason),
        };
        let program = command.program().unwrap_or_default();
        let subcommand =
            programs::read(program, &command.call).map(|it| it.subcommand).unwrap_or_default();
        let name: Vec<_> =
            [program].into_iter().chain(subcommand.iter().map_while(Word::known)).collect();
        vec![Secret::unseen(Source::Command(name.join(" ").into()), "").doubted(doubt.as_ref())]
    }

    /// The secrets that `git remote -v` or `git config --list` prints.
    pub(super) fn in_git_settings(&self, command: &Command) -> Vec<Secret> {
        let lines = command.git().map(|git| git.printed_settings()).unwrap_or_default();
        let secret = |(key, value): (String, String)| {
            let source = Source::Command(format!("git {}", command.subcommand()?).into());
            let name = key.rsplit('.').next().filter(|name| *name != "signingkey")?;
            // The key `url.BASE.insteadOf` holds a URL, and the value of `http.extraHeader` a header.
            let in_header =
                || assignments(&value).find_map(|(name, at)| secret_in(name, &value[at]));
            let secret = secret_in(name, &value).or_else(|| secret_in("", &key));
            let secret = secret.or_else(|| in_header().filter(|_| name == "extraheader"))?;
            Some(Secret::new(source, &format!("{key}={value}"), secret))
        };
        lines.into_iter().filter_map(secret).collect()
    }

    /// What a host's file tool shows.
    pub(super) fn shown_by_tool(&self, command: &Command) -> Vec<Secret> {
        let (call, searches) = (&*command.call, command.searches());
        let name = call.argv[0].marked().to_ascii_lowercase();
        let is_search = ["grep", "search", "glob"].iter().any(|kind| name.contains(kind));
        let mut secrets = self.in_files(command, false);
        let is_found = |search: &Search| {
            let is_near = |it: &Target| {
                files::prints_secret(search, it.real.marked().as_ref(), call) != Truth::No
            };
            files::prints_any(search, &secrets) != Truth::No
                || search.has_context && reads(command).any(is_near)
        };
        if written(command).next().is_some() || is_search && !searches.iter().any(is_found) {
            secrets.clear();
        }
        let found = searches.iter().flat_map(|search| files::found_by(search, call));
        secrets.extend(found.map(|it| it.advised("Exclude that file, or search a narrower path.")));
        secrets
    }

    /// What a filter prints. What it writes is noted.
    pub(super) fn filtered(&mut self, command: &Command, what: Use) -> Vec<Secret> {
        let (call, handler) = (&*command.call, programs::handler(&command.call));
        let entry = call.program().and_then(registry::find);
        let outputs: Vec<_> = written(command).collect();
        let prints =
            outputs.is_empty() || entry.is_some_and(|it| it.implies(registry::Role::Print));
        let with_trees = what != Use::Compares && (prints || self.has_sender());
        let mut secrets = self.in_files(command, with_trees);
        match what {
            Use::Compares => secrets.extend(compared(command)),
            Use::Substitutes => secrets.extend(self.substituted(command)),
            _ => {}
        }
        if reads(command).next().is_none() || has_any(call, "- /dev/stdin") {
            secrets.extend(self.on_input(call));
        }
        if handler == Some(Handler::Git) {
            // What was committed may differ from what is on the disk.
            secrets.iter_mut().for_each(|secret| secret.is_exact = false);
            // A diff has nothing to show of a file that git does not track.
            let is_diff = command.subcommand().is_some_and(|it| is_among(it.marked(), "diff log"));
            let is_untracked = |target: &Target| files::is_added(&target.real, true, call);
            if is_diff && what != Use::Compares {
                let tracked = reads(command).filter(|it| !is_untracked(it));
                let kept: Vec<_> = tracked.flat_map(|it| self.at(it, false, call)).collect();
                let reason = Cause::Repository.because("the file may have been committed before");
                let doubt = |it: &Secret| kept.iter().all(|own| own.source != it.source);
                secrets
                    .iter_mut()
                    .filter(|it| doubt(it))
                    .for_each(|it| it.doubt = Some(reason.clone()));
            }
        }
        let found = command.searches().iter().flat_map(|search| files::found_by(search, call));
        let changed = (what == Use::Prints).then(|| files::in_changes(true, call));
        secrets
            .extend(found.chain(changed.into_iter().flatten()).map(|it| it.left_out_of(command)));
        if prints && handler != Some(Handler::Git) {
            // A file that is known by its name makes for a better message than a hole does.
            secrets.splice(..0, self.in_found_files(command));
        }
        let mut secrets = match what {
            Use::Encodes => secrets.into_iter().map(Secret::encoded).collect(),
            _ => filters::apply(command, secrets),
        };
        if handler == Some(Handler::Awk) {
            secrets.extend(self.printed_from_environment(command, &code_of(call)));
        } else if matches!(handler, Some(Handler::Jq | Handler::Yq)) && has_any(call, "env $ENV") {
            secrets.extend(self.in_environment(None, false, call, Some(command.span)));
        }
        outputs.into_iter().for_each(|path| self.write(command, path, secrets.clone()));
        if !secrets.is_empty() && written_streams(call).any(|it| it != "1") {
            self.report(command, secrets.clone(), Sink::Agent);
        }
        if prints { secrets } else { Vec::new() }
    }

    /// The secret variables that `envsubst` puts into the template on its input.
    fn substituted(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let find = |name| self.in_environment(name, false, call, Some(command.span));
        let (mut template, mut secrets) = (String::new(), Vec::new());
        for input in inputs::of(command, &[], self.commands).parts {
            match input {
                Input::Text(text) => template.extend([text.marked(), "\n"]),
                Input::Output(_, reason) | Input::Unseen(reason) => {
                    secrets = find(None).into_iter().map(|it| it.doubted(Some(&reason))).collect()
                }
            }
        }
        let names = template.split('$').skip(1).filter_map(|rest| {
            rest.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next()
        });
        // An argument lists the only variables that it replaces.
        let is_replaced = |name: &&str| call.args().iter().all(|it| it.marked().contains(name));
        let names: BTreeSet<_> = names.filter(is_replaced).collect();
        secrets.extend(names.into_iter().map(Some).flat_map(find));
        secrets
    }

    /// What inline code prints.
    pub(super) fn interpreted(&mut self, command: &Command) -> Vec<Secret> {
        let (call, code) = (&*command.call, code_of(&command.call));
        if code.contains("load_dotenv") || code.contains("dotenv") && code.contains("config") {
            self.load(Some(command.span), files::in_file(&call.path(&".env".into()), call));
        }
        self.load_env_files(command);
        let is_filter = has_any(call, "json.tool") || has_role(call, registry::Role::Loop);
        let mut secrets = self.printed_from_environment(command, &code);
        if code.contains("dotenv_values()") && code::prints(&code, "dotenv_values") {
            secrets.extend(files::in_file(&call.path(&".env".into()), call));
        }
        let mut handed = self.on_input(call);
        if is_filter
            || ["stdin", "STDIN"].iter().any(|it| !handed.is_empty() && code::prints(&code, it))
        {
            secrets.append(&mut handed);
        }
        for target in reads(command) {
            let (found, name) = (self.at(target, false, call), target.effect.path.file_name());
            if is_filter || name.is_some_and(|name| !found.is_empty() && code::prints(&code, name))
            {
                secrets.extend(found);
            } else if !is_env_file(target, call) {
                handed.extend(found);
            }
        }
        self.hand_over(command, handed);
        match is_filter {
            true if written(command).next().is_some() => Vec::new(),
            true => filters::apply(command, secrets),
            false => secrets,
        }
    }

    fn printed_from_environment(&self, command: &Command, code: &str) -> Vec<Secret> {
        let printed = |(expression, name)| {
            let secrets = self.in_environment(name, false, &command.call, Some(command.span));
            if !secrets.is_empty() && code::prints(code, expression) { secrets } else { Vec::new() }
        };
        code::environment_reads(code).into_iter().flat_map(printed).collect()
    }

    /// Follows a program that neither prints nor sends what it is given, as far as is known.
    ///
    /// Unless its entry `is_explicit` about that, it may do anything with the files that it works on.
    pub(super) fn consume(&mut self, command: &Command, is_explicit: bool) {
        let (call, program) = (&*command.call, command.program().unwrap_or_default());
        if !programs::is_listed(program, call.context()) && command.role == Role::Program {
            if !call
                .args()
                .iter()
                .any(|word| word.prefix().starts_with("--") && word.prefix().ends_with("stdin"))
            {
                self.hand_over(command, self.on_input(call));
            }
            return self.hand_over(command, self.in_unexplained(command));
        }
        self.load_env_files(command);
        if reads(command).next().is_some() && !self.later.is_empty() {
            let mut by_path: foldhash::HashMap<&Word, Vec<&Target>> = Default::default();
            for target in reads(command) {
                by_path.entry(&target.effect.path).or_default().push(target);
            }
            for effect in command.effects().iter().filter(|it| it.access == Access::Write) {
                // A copy of a file is followed by the view of the file system, unless it is sent in a tree.
                let origins = effect.origin.as_ref().and_then(|origin| by_path.get(origin));
                let copied = origins
                    .into_iter()
                    .flatten()
                    .flat_map(|it| self.at(it, self.has_sender(), call));
                self.write(command, &effect.path, copied.collect());
            }
        }
        if !is_explicit && reads(command).next().is_some() {
            let operands = programs::forms::read_operands(call);
            self.hand_over(
                command,
                operands.iter().flat_map(|it| files::in_file(it, call)).collect(),
            );
        }
        // `cp .env /dev/stdout`
        for stream in written_streams(call) {
            match &*stream {
                "1" => self.print(command, self.in_files(command, false)),
                _ => self.report(command, self.in_files(command, false), Sink::Agent),
            }
        }
    }

    /// Notes what `--env-file FILE` and `-e NAME` give to the programs that `command` starts.
    fn load_env_files(&mut self, command: &Command) {
        let call = &*command.call;
        if self.later.first().is_some_and(Command::is_elsewhere) && !call.elsewhere {
            let passed = call.args().windows(2).filter(|it| is_among(it[0].marked(), "-e --env"));
            let find = |name| self.in_environment(Some(name), false, call, None);
            let secrets = passed.filter_map(|it| it[1].known()).flat_map(find).collect();
            self.load(Some(command.span), secrets);
        }
        if call.args().iter().any(|word| word.prefix().starts_with("--env-file")) {
            let files = reads(command).filter(|target| is_env_file(target, call));
            let secrets = files.flat_map(|target| self.at(target, false, call)).collect();
            self.load(Some(command.span), secrets);
        }
    }

    /// Notes that `command` gets `secrets`, and that it is not known what it does with them.
    fn hand_over(&mut self, command: &Command, secrets: Vec<Secret>) {
        let Some(Secret { source, .. }) = secrets.first() else { return };
        let program = command.program().unwrap_or("the program");
        let reason =
            Cause::Unlisted.because(format!("it is not known what {program} does with {source}"));
        self.findings.entry(key(command)).or_default().push(Err(reason));
    }

    /// The secrets in the files that the arguments without a known meaning may name.
    pub(super) fn in_unexplained(&self, command: &Command) -> Vec<Secret> {
        let call = &*command.call;
        let paths = command.unexplained_words().into_iter().filter(|word| word.known().is_some());
        let paths = paths.filter_map(|word| word.split_where(|c| "=@".contains(c)).pop());
        let is_named = |path: &Word| !Files::All.lines_for(&[path.marked()]).is_empty();
        let paths = paths.filter(|path| !path.is("") && (!self.held.is_empty() || is_named(path)));
        let paths = paths.map(|path| call.path(&path));
        paths
            .flat_map(|it| [files::in_file(&it, call), self.written_to(&it, false, call)])
            .flatten()
            .collect()
    }
}

/// Whether an argument of `call` is one of the space-separated `words`.
fn has_any(call: &Call, words: &str) -> bool {
    call.args().iter().any(|word| is_among(word.marked(), words))
}

fn has_role(call: &Call, role: registry::Role) -> bool {
    let parsed = call.program().and_then(|name| programs::read(name, call));
    parsed.is_some_and(|parsed| parsed.args.has_role(role))
}

/// The numbers of the standard streams that `call` writes to by name. The terminal counts as 2.
fn written_streams(call: &Call) -> impl Iterator<Item = String> {
    let may_name_one =
        |word: &Word| ["/dev/", "/proc/"].iter().any(|it| word.marked().contains(it));
    let own = || programs::effects(&Call { redirections: Vec::new(), ..call.clone() });
    let effects = call.args().iter().any(may_name_one).then(own).into_iter().flatten();
    effects.filter(|effect| effect.access == Access::Write).filter_map(|effect| {
        let path = effect.path.known()?;
        let number = if path == "/dev/tty" { "2" } else { descriptor_named(path)? };
        matches!(number, "1" | "2").then(|| number.into())
    })
}

/// The secrets in the files that differ between the two directories of a `diff`.
fn compared(command: &Command) -> Vec<Secret> {
    let call = &*command.call;
    let is_directory = |it: &&Target| call.files().is_directory(&it.real) == Some(true);
    let [left, right] = reads(command).filter(is_directory).collect::<Vec<_>>()[..] else {
        return Vec::new();
    };
    let is_git = command.git().is_some();
    let parsed = command.program().and_then(|name| programs::read(name, call));
    let shows_new = is_git || parsed.is_some_and(|it| it.args.has("--new-file"));
    let in_side = |own: &Target, other: &Target| {
        files::in_tree(&own.effect, call, |name| {
            let text = |side: &Target| files::text_of(&inside(&side.real, &name.into()), call);
            (is_git || own.effect.recursive || name.iter().count() == 1)
                && text(other).map_or(shows_new, |other| Some(other) != text(own))
        })
    };
    [in_side(left, right), in_side(right, left)].concat()
}

fn is_env_file(target: &Target, call: &Call) -> bool {
    call.args().iter().enumerate().any(|(at, word)| {
        let value =
            word.split_once('=').map(|it| it.1).or_else(|| call.args().get(at + 1).cloned());
        word.prefix().starts_with("--env-file")
            && value.is_some_and(|it| call.path(&it) == target.effect.path)
    })
}

/// The arguments and the input of an interpreter, among which is its code.
fn code_of(call: &Call) -> String {
    let prints_result = has_role(call, registry::Role::Print);
    let separator = if prints_result { "\nprint " } else { "\n" };
    Word::join(call.args().iter().chain(&call.input), separator).marked().into()
}
