//! The commands that git's own commands are told to run.

use super::argv::{GitAction, Invocation, asks_for_help};
use super::config::from_command_line;
use super::view::{View, on_each_path};
use super::{alias, helpers, table};
use crate::answer::{Cause, Reason};
use crate::call::Call;
use crate::programs::command_line::single_quoted;
use crate::programs::readings::Unsure;
use crate::programs::{Code, EnvChange, Launch, Route, Shell, Via};
use crate::registry::{Role, Trait};
use crate::word::{Shape, Word};

pub(crate) fn launches(call: &Call, launches: &mut Vec<Launch>) {
    let git = Invocation::of(call);
    launches.extend(with_unlisted_values(&git));
    if git.only_helps() {
        return;
    }
    let open = git.globals.open.filter(|word| word.may_split() || git.entry().is_none());
    launches.extend(open.map(|word| hidden(word.reason())));
    let Some(subcommand) = &git.subcommand else { return };
    let Some(entry) = git.entry() else { return alias::launches(&git, subcommand, launches) };
    helpers::launches(&git, launches);
    let name = subcommand.marked();
    if matches!(name, "for-each-repo" | "merge-index")
        || git
            .rest
            .iter()
            .any(|word| word.prefix().starts_with("ext::") && entry.implies(Role::Connects))
    {
        let text = format!("cmdscan cannot follow the command given to `git {name}`");
        launches.push(hidden(Cause::Code.because(text)));
    }
    // Most calls end here, without their options being parsed.
    if (matches!(name, "submodule" | "bisect")
        || has_options(&git) && entry.options().contains("@code"))
        && let Some(action) = git.action().filter(|action| !action.only_helps())
        && (action.args.has_role(Role::Code) || matches!(action.verb(), "foreach" | "run"))
    {
        let found = on_each_path(&git, |view| told_to_run(view, &action));
        add_new(launches, found.into_iter().flatten());
    }
}

/// Git may run anything, for this reason.
pub(super) fn hidden(reason: Reason) -> Launch {
    Launch::new(Code::Hidden(reason), Via::new(Route::Wrapper, "git"))
}

fn has_options(git: &Invocation) -> bool {
    git.rest.iter().any(|word| word.prefix().starts_with('-'))
}

/// The commands that `git` may also be, if an option that its entry lacks takes a value.
///
/// For `git push --new x origin main`, that is `git push --new=x origin main`. A command that only
/// reads is left out: each word counts as an operand already, which can only add to what it reads.
fn with_unlisted_values(git: &Invocation) -> Vec<Launch> {
    const MAX_UNLISTED: usize = 3;
    let args = git.call.args();
    let mut unlisted = git.globals.unlisted.clone();
    let may_change = has_options(git) && git.entry().is_some_and(|it| !table::always_reads(it));
    if let Some(action) = may_change.then(|| git.action()).flatten() {
        // An entry that lists few options lacks everyday ones, so only one before the operands counts.
        let counts = |&&at: &&usize| {
            action.entry.has(Trait::AllOptions)
                || action.words.get(at + 1) == action.operand(0) && action.may_change()
        };
        unlisted.extend(action.args.unlisted.iter().filter(counts).map(|&at| &action.words[at]));
        unlisted.extend(&action.unlisted_before_verb);
    }
    unlisted.retain(|word| !word.marked().contains('=') && !asks_for_help(word));
    let places = unlisted.iter().filter_map(|word| args.element_offset(word));
    let places = places.filter(|at| at + 1 < args.len());
    let doubt = |at: usize| {
        Cause::Unlisted.because(format!("it is not known whether {} takes a value", args[at]))
    };
    if let Some(at) = places.clone().nth(MAX_UNLISTED) {
        return vec![hidden(doubt(at))];
    }
    let with_value = |at: usize| {
        let code = Code::Argv(Unsure::with_value(&git.call.argv, at + 1));
        Launch { doubt: Some(doubt(at)), ..Launch::new(code, Via::new(Route::Wrapper, "git")) }
    };
    places.map(with_value).collect()
}

/// Adds those of `found` that are not there yet, since most paths through a text find the same.
pub(super) fn add_new(launches: &mut Vec<Launch>, found: impl IntoIterator<Item = Launch>) {
    for launch in found {
        if !launches.contains(&launch) {
            launches.push(launch);
        }
    }
}

/// What `submodule foreach`, `bisect run` or an option such as `rebase --exec` runs.
fn told_to_run(view: &View, action: &GitAction) -> Vec<Launch> {
    let name = [action.name, action.verb()].join(" ");
    let via = Via::new(Route::Wrapper, format!("git {}", name.trim_end()));
    let operands: Vec<Word> = action.args.operands.iter().copied().cloned().collect();
    match (action.name, action.verb(), &operands[..]) {
        ("submodule", "foreach", [command, args @ ..]) => {
            let mut launch = in_shell(view, command, args, via);
            let unknown =
                |name: &str| EnvChange::Set(name.into(), Word::unknown(&format!("${name}")));
            launch.env.extend(["GIT_DIR", "GIT_WORK_TREE"].map(|it| EnvChange::Unset(it.into())));
            launch.env.extend(
                ["name", "path", "sm_path", "displaypath", "sha1", "toplevel"].map(unknown),
            );
            launch.directory = Some(view.top().then("/").then(Word::unknown("each submodule")));
            vec![launch]
        }
        ("bisect", "run", [program, ..]) => {
            vec![Launch { code: Code::Argv(operands.clone()), ..in_shell(view, program, &[], via) }]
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
