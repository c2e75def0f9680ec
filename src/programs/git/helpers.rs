//! The editors, pagers and other helper programs that the text itself gives to git.
//!
//! Those that only the configuration on disk names are the user's own. Like hooks, they are not
//! looked into.

use super::argv::{GitAction, Invocation};
use super::config::{Config, boolean, set_by_text};
use super::launches::{add_new, hidden, in_shell};
use super::view::on_disk;
use super::words::unknown;
use crate::answer::{Cause, Known, Truth};
use crate::programs::{Code, Launch, Route, Via};
use crate::registry::Role;
use crate::word::{Shape, Word};

/// When git starts a helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trigger {
    Message,
    TodoList,
    Pager,
    Connection,
    Diff,
    Always,
    /// The repository's attributes, or a prompt, decide.
    Perhaps,
}

/// The variables, in capitals, and the configuration keys that name helpers.
///
/// A `;` separates two helpers. Each one's sources come strongest first. A key that starts with `!`
/// names a command only if its value starts with one.
const HELPERS: [(Trigger, &str); 7] = [
    (Trigger::Message, "GIT_EDITOR core.editor VISUAL EDITOR"),
    (Trigger::TodoList, "GIT_SEQUENCE_EDITOR sequence.editor"),
    (Trigger::Pager, "GIT_PAGER pager.* core.pager PAGER"),
    (
        Trigger::Connection,
        "GIT_SSH_COMMAND core.sshcommand GIT_SSH; GIT_ASKPASS core.askpass SSH_ASKPASS; \
         GIT_PROXY_COMMAND core.gitproxy; !credential.*helper; remote.*.uploadpack; remote.*.receivepack",
    ),
    (Trigger::Diff, "GIT_EXTERNAL_DIFF diff.external; difftool.*.cmd"),
    (Trigger::Always, "core.fsmonitor"),
    (
        Trigger::Perhaps,
        "diff.*.command; diff.*.textconv; filter.*.clean; filter.*.smudge; filter.*.process; merge.*.driver; \
         mergetool.*.cmd; gpg.*program; interactive.difffilter; trailer.*.cmd; trailer.*.command; \
         hook.*.command; core.alternaterefscommand; !submodule.*.update",
    ),
];

/// The keys, as globs, that name a helper which a command may start even if it only reads.
pub(super) fn keys_for_reading(connects: bool) -> impl Iterator<Item = &'static str> {
    let arises = move |(trigger, _): &(Trigger, &str)| match trigger {
        Trigger::Message | Trigger::TodoList => false,
        Trigger::Connection => connects,
        _ => true,
    };
    // These choose the program that a connection is made with, or where it goes.
    let transports = connects.then_some("remote.*.vcs protocol.*allow url.*.insteadof http.*proxy");
    let sources = HELPERS.into_iter().filter(arises).map(|it| it.1).chain(transports);
    let sources =
        sources.chain(["gpg.*command tar.*.command"]).flat_map(|it| it.split([' ', ';', '!']));
    // Only `git difftool` and `git mergetool` start those tools.
    sources.filter(|source| source.contains('.') && !source.ends_with("tool.*.cmd"))
}

pub(super) fn launches(git: &Invocation, launches: &mut Vec<Launch>) {
    let sets_variable = git.call.env.variables().any(|(name, _)| {
        name.starts_with("GIT_")
            || matches!(name.as_str(), "EDITOR" | "VISUAL" | "PAGER" | "SSH_ASKPASS")
    });
    let has_settings = !git.globals.options.is_empty() || git.name() == Some("clone");
    if !sets_variable && !has_settings && git.call.history.is_empty() {
        return;
    }
    let config = set_by_text(git);
    if !sets_variable && config.0.is_empty() {
        return;
    }
    let Some(action) = git.action().filter(|action| !action.only_helps()) else { return };
    for (trigger, helpers) in HELPERS.into_iter().filter(|it| arises(it.0, git, &action)) {
        for sources in helpers.split(';') {
            let mut all = sources.split_whitespace().map(|it| (it, commands(it, git, &config)));
            let Some((source, commands)) = all.find(|(_, it)| !it.is_empty()) else { continue };
            let launch =
                |it: Known<Word>| it.map_or_else(hidden, |it| helper(git, trigger, source, &it));
            add_new(launches, commands.into_iter().map(launch));
        }
    }
}

/// The editor that the text gives to an interactive rebase for its list of commits.
pub(super) fn todo_editor(git: &Invocation, action: &GitAction) -> Option<Known<Word>> {
    let config = arises(Trigger::TodoList, git, action).then(|| set_by_text(git))?;
    let mut sources = [HELPERS[1].1, HELPERS[0].1].into_iter().flat_map(|it| it.split(' '));
    sources.find_map(|source| match source.contains('.') {
        true => config.get(source).map(Option::<&Word>::cloned).transpose(),
        false => git.call.env.set_by_text(source).map(Ok),
    })
}

/// Whether `action` starts the helpers of `trigger`.
fn arises(trigger: Trigger, git: &Invocation, action: &GitAction) -> bool {
    let (args, entry) = (&action.args, action.entry);
    match trigger {
        Trigger::Message if action.has_any(&["--edit", "--edit-description"]) => true,
        Trigger::Message => {
            let has_message = action.has_role("message") || args.has("--file");
            let needs_one = action.name != "tag" || action.has_any(&["-a", "-s", "-u"]);
            entry.implies(Role::Editor) && needs_one && !has_message && !args.negates("--edit")
        }
        Trigger::TodoList => action.name == "rebase" && action.has_any(&["-i", "--edit-todo"]),
        Trigger::Pager if git.globals.has("--paginate") => true,
        Trigger::Pager => {
            entry.implies(Role::Pager) && !git.globals.has("-P") && !action.may_change()
        }
        Trigger::Connection => entry.implies(Role::Connects),
        Trigger::Diff => entry.implies(Role::Diffs) && !args.has("--no-ext-diff"),
        Trigger::Always | Trigger::Perhaps => true,
    }
}

/// The commands that the text puts in one source.
fn commands(source: &str, git: &Invocation, config: &Config) -> Vec<Known<Word>> {
    let needs_bang = source.starts_with('!');
    let key = source.replace("pager.*", &format!("pager.{}", git.name().unwrap_or("")));
    let values: Vec<Known<Word>> = match source.contains('.') {
        true => config.matching(key.trim_start_matches('!')).map(|it| Ok(it?.1.clone())).collect(),
        false => git.call.env.set_by_text(source).map(Ok).into_iter().collect(),
    };
    // These switch the helper off, or on without naming it.
    let is_switch = |text: &str| matches!(text, ":" | "cat") || boolean(text).is_some();
    let command = |value: Word| match needs_bang {
        true if value.starts_with('!') != Truth::No => value.strip_prefix("!").or(Some(value)),
        true if !value.prefix().starts_with('/') => None,
        _ => Some(value).filter(|value| !value.known().is_some_and(is_switch)),
    };
    values.into_iter().filter_map(|value| value.map(command).transpose()).collect()
}

/// The helper `command`, which `source` names, with the arguments that git gives it.
fn helper(git: &Invocation, trigger: Trigger, source: &str, command: &Word) -> Launch {
    let via = Via::new(Route::Wrapper, format!("git's {}", source.trim_start_matches('!')));
    let text = command.marked();
    if trigger == Trigger::TodoList && (text.contains("exec") || text.contains("x ")) {
        let reason = Cause::Code.because("the sequence editor may add commands to the rebase");
        return Launch::new(Code::Hidden(reason), via);
    }
    let args = match trigger {
        Trigger::Message => vec![".git/COMMIT_EDITMSG".into()],
        Trigger::TodoList => vec![".git/rebase-merge/git-rebase-todo".into()],
        Trigger::Connection | Trigger::Diff => vec![Word::hole("git's argument", Shape::Name)],
        Trigger::Pager | Trigger::Always | Trigger::Perhaps => Vec::new(),
    };
    let stdin =
        if trigger == Trigger::Pager { Word::unknown("git's output") } else { Word::default() };
    let doubt = (trigger == Trigger::Perhaps)
        .then(|| unknown(format!("whether {via} runs depends on the repository")));
    Launch { stdin: Some(stdin), doubt, ..on_disk(git, |view| in_shell(view, command, &args, via)) }
}
