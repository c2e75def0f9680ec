//! The commands that git's own commands are told to run.

use super::argv::{GitAction, Invocation};
use super::config::from_command_line;
use super::table::{CONNECTS, Does, PARTIAL};
use super::view::{View, on_each_path};
use super::{alias, helpers, table};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::programs::command_line::single_quoted;
use crate::programs::{Code, EnvChange, Launch, Route, Shell, Via};
use crate::word::{Shape, Word};

pub(crate) fn launches(call: &Call, launches: &mut Vec<Launch>) {
    let git = Invocation::of(call);
    if git.only_helps() {
        return;
    }
    if let Some(word) = git.globals.open.filter(|word| word.may_split() || git.row().is_none()) {
        launches.push(Launch::new(Code::Hidden(word.reason()), Via::new(Route::Wrapper, "git")));
    }
    launches.extend(with_unlisted_values(&git));
    let Some(subcommand) = &git.subcommand else { return };
    let Some(row) = git.row() else { return alias::launches(&git, subcommand, launches) };
    helpers::launches(&git, launches);
    // The URL `ext::COMMAND` is reached through that command.
    for command in
        git.rest.iter().filter(|_| row.has(CONNECTS)).filter_map(|word| word.strip_prefix("ext::"))
    {
        launches.push(Launch::new(
            Code::Argv(command.split(' ')),
            Via::new(Route::Wrapper, "git's ext:: transport"),
        ));
    }
    // Most calls end here, without their options being parsed.
    let may_run = match subcommand.marked() {
        "submodule" | "bisect" | "for-each-repo" | "merge-index" => true,
        _ => git.rest.iter().any(may_be_run_option) && row.options.contains("@code"),
    };
    if let Some(action) = may_run
        .then(|| git.action())
        .flatten()
        .filter(|action| !action.only_helps() && runs_something(action))
    {
        add_new(
            launches,
            on_each_path(&git, |view| told_to_run(view, &action)).into_iter().flatten(),
        );
    }
}

/// The other ways to read `git`, if an option that the table lacks takes the next word as its value.
///
/// For `git push --new x origin main`, that is `git push --new=x origin main`. A command that only
/// reads is left out: each word counts as an operand already, which can only add to what it reads.
fn with_unlisted_values(git: &Invocation) -> Vec<Launch> {
    const MAX_UNLISTED: usize = 3;
    let (argv, via) = (&git.call.argv, Via::new(Route::Wrapper, "git"));
    let is_option = |word: &Word| word.starts_with('-') == Truth::Yes;
    let may_change = git.row().is_some_and(|row| row.does != Does::Read)
        || git.name().and_then(table::family).is_some();
    let action = (may_change && git.rest.iter().any(is_option)).then(|| git.action()).flatten();
    let action = action.filter(|action| !action.row.has(PARTIAL) && !action.only_helps());
    let own = action.iter().flat_map(|it| it.args.unlisted.iter().map(|&at| &it.words[at]));
    let unlisted = git.globals.unlisted.iter().copied().chain(own);
    let places = unlisted
        .filter(|word| !word.marked().contains('='))
        .filter_map(|word| argv.element_offset(word));
    let places: Vec<_> = places.filter(|at| at + 1 < argv.len()).collect();
    let doubt = |at: usize| {
        Cause::Unlisted.because(format!("it is not known whether {} takes a value", argv[at]))
    };
    if places.len() > MAX_UNLISTED {
        return vec![Launch::new(Code::Hidden(doubt(places[0])), via)];
    }
    let with_value = |at: usize| {
        // A short option's value is dropped, or its letters would be read as more options.
        let (option, value) = (&argv[at], &argv[at + 1]);
        let is_long = option.prefix().starts_with("--");
        let joined = if is_long { option.then("=").then(value) } else { option.then("=") };
        let argv = [&argv[..at], &[joined], &argv[at + 2..]].concat();
        Launch { doubt: Some(doubt(at)), ..Launch::new(Code::Argv(argv), via.clone()) }
    };
    places.into_iter().map(with_value).collect()
}

/// Adds those of `found` that are not there yet, since most paths through a text find the same.
pub(super) fn add_new(launches: &mut Vec<Launch>, found: impl IntoIterator<Item = Launch>) {
    for launch in found {
        if !launches.contains(&launch) {
            launches.push(launch);
        }
    }
}

/// A quick test that every spelling of an option with the role `@code` passes.
fn may_be_run_option(word: &Word) -> bool {
    match word.marked().as_bytes() {
        [b'-', b'-', ..] => true,
        [b'-', letters @ ..] => letters.iter().any(|letter| b"xuO".contains(letter)),
        _ => false,
    }
}

fn runs_something(action: &GitAction) -> bool {
    action.args.has_role("code")
        || matches!(
            (action.name, action.verb()),
            ("submodule", "foreach") | ("bisect", "run") | ("for-each-repo" | "merge-index", _)
        )
}

fn told_to_run(view: &View, action: &GitAction) -> Vec<Launch> {
    let name = [action.name, action.verb()].join(" ");
    let via = Via::new(Route::Wrapper, format!("git {}", name.trim_end()));
    let operands: Vec<Word> = action.args.operands.iter().copied().cloned().collect();
    let directly = |argv| Launch {
        code: Code::Argv(argv),
        ..in_shell(view, &Word::default(), &[], via.clone())
    };
    match (action.name, action.verb(), &operands[..]) {
        ("submodule", "foreach", [command, args @ ..]) => {
            let in_submodule = |path: Word| {
                let mut launch = in_shell(view, command, args, via.clone());
                let set = |name: &str, value| EnvChange::Set(name.into(), value);
                launch
                    .env
                    .extend(["GIT_DIR", "GIT_WORK_TREE"].map(|name| EnvChange::Unset(name.into())));
                launch
                    .env
                    .extend(["sm_path", "path", "displaypath"].map(|name| set(name, path.clone())));
                launch.env.extend(
                    ["name", "sha1"].map(|name| set(name, Word::unknown(&format!("${name}")))),
                );
                launch.env.push(set("toplevel", view.top()));
                Launch { directory: Some(view.top().then("/").then(path)), ..launch }
            };
            let mut paths = view.submodules().unwrap_or_default();
            if paths.is_empty() || action.args.has("--recursive") {
                paths.push(Word::unknown("each submodule"));
            }
            paths.into_iter().map(in_submodule).collect()
        }
        ("bisect", "run", [_, ..]) => vec![directly(operands)],
        ("merge-index", _, [program, ..]) => {
            vec![directly(vec![program.clone(), Word::hole("the file", Shape::Name)])]
        }
        ("for-each-repo", _, [_, ..]) => {
            let start = ["git".into(), "-C".into(), Word::unknown("each repository")];
            vec![Launch { env: view.git.passed_on(), ..directly([&start[..], &operands].concat()) }]
        }
        _ => {
            let takes_file = !matches!(action.name, "rebase" | "filter-branch");
            let args: Vec<_> =
                takes_file.then(|| Word::hole("a path", Shape::Name)).into_iter().collect();
            let commands = action.args.with_role("code").filter_map(|given| given.value.as_ref());
            commands.map(|command| in_shell(view, command, &args, via.clone())).collect()
        }
    }
}

/// `command` as git hands it to the shell: at the top of the worktree, with `args` after it.
pub(super) fn in_shell(view: &View, command: &Word, args: &[Word], via: Via) -> Launch {
    let text = if args.is_empty() { command.clone() } else { command.then(" \"$@\"") };
    let shell =
        Shell { args: [command].into_iter().chain(args).cloned().collect(), ..Shell::default() };
    let (top, start) = (view.top(), view.path(&".".into()));
    let prefix = match (top.known(), &start) {
        (Some(top), Ok(start)) => match start.strip_prefix(top) {
            Ok(below) if !below.as_os_str().is_empty() => Word::from(below).then("/"),
            _ => Word::default(),
        },
        _ => Word::unknown("$GIT_PREFIX"),
    };
    let mut env = view.git.passed_on();
    env.extend(pinned_repository(view));
    env.push(EnvChange::Set("GIT_PREFIX".into(), prefix));
    Launch { directory: Some(top), env, ..Launch::new(Code::Text(text, shell), via) }
}

/// From a linked worktree or a submodule, git exports `GIT_DIR`, so that a `cd` does not leave it.
fn pinned_repository(view: &View) -> Option<EnvChange> {
    let here = view.repository().ok()??;
    let is_usual = here.work_tree().is_none_or(|top| top.join(".git") == here.git_dir());
    (!is_usual).then(|| EnvChange::Set("GIT_DIR".into(), here.git_dir().into()))
}

impl Invocation<'_> {
    /// How git's own options reach the programs that it starts.
    pub(super) fn passed_on(&self) -> Vec<EnvChange> {
        let mut env = Vec::new();
        for (option, variable) in [("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")] {
            let path = self
                .option_or_variable(option, variable)
                .map(|path| path.path_from(&self.directory()));
            env.extend(path.map(|path| EnvChange::Set(variable.into(), path)));
        }
        let quoted = from_command_line(self).map(|setting| {
            let assignment = setting
                .value
                .map_or_else(|_| setting.key.clone(), |value| setting.key.then("=").then(value));
            single_quoted(&assignment)
        });
        let mut settings: Vec<_> = quoted.collect();
        if !settings.is_empty() {
            settings.splice(..0, self.call.env.get("GIT_CONFIG_PARAMETERS"));
            env.push(EnvChange::Set("GIT_CONFIG_PARAMETERS".into(), Word::join(&settings, " ")));
        }
        env
    }
}
