//! The editors, pagers and other helper programs that the text itself gives to git.
//!
//! Those that only the configuration on disk names are the user's own. Like hooks, they are not
//! looked into.

use super::argv::{GitAction, Invocation};
use super::config::{Config, boolean, set_by_text};
use super::launches::{add_new, in_shell};
use super::table::{CONNECTS, DIFFS, EDITS, PAGES};
use super::view::on_disk;
use super::words::unknown;
use crate::answer::{Cause, Known, Truth};
use crate::programs::{Code, Launch, Route, Via};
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

/// Each helper's sources, strongest first: variables in capitals, and configuration keys.
///
/// A key that starts with `!` names a command only if its value starts with one.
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
    for (trigger, helpers) in
        HELPERS.into_iter().filter(|(trigger, _)| arises(*trigger, git, &action))
    {
        for sources in helpers.split(';') {
            let set =
                sources.split_whitespace().map(|source| (source, commands(source, git, &config)));
            let Some((source, commands)) =
                set.into_iter().find(|(_, commands)| !commands.is_empty())
            else {
                continue;
            };
            let via = Via::new(Route::Wrapper, format!("git's {}", source.trim_start_matches('!')));
            let launch = |command: Known<Word>| match command {
                Ok(command) => helper(git, trigger, &command, via.clone()),
                Err(reason) => Launch::new(Code::Hidden(reason), Via::new(Route::Wrapper, "git")),
            };
            add_new(launches, commands.into_iter().map(launch));
        }
    }
}

/// Whether `action` starts the helpers of `trigger`.
fn arises(trigger: Trigger, git: &Invocation, action: &GitAction) -> bool {
    let (args, row) = (&action.args, action.row);
    let lists_commits =
        action.name == "rebase" && (args.has("--interactive") || args.has("--edit-todo"));
    match trigger {
        Trigger::Message if args.has("--edit") || args.has("--edit-description") => true,
        Trigger::Message
            if action.name == "tag"
                && !action.has_any(&["--annotate", "--sign", "--local-user"]) =>
        {
            false
        }
        Trigger::Message => {
            row.has(EDITS)
                && !action.has_role("message")
                && !args.has("--file")
                && !action.negates("--edit")
        }
        Trigger::TodoList => lists_commits,
        Trigger::Pager => {
            git.globals.has("--paginate")
                || row.has(PAGES) && !git.globals.has("--no-pager") && !action.may_change()
        }
        Trigger::Connection => row.has(CONNECTS),
        Trigger::Diff => row.has(DIFFS) && !args.has("--no-ext-diff"),
        Trigger::Always | Trigger::Perhaps => true,
    }
}

/// The commands that the text puts in one source.
fn commands(source: &str, git: &Invocation, config: &Config) -> Vec<Known<Word>> {
    let needs_bang = source.starts_with('!');
    let values: Vec<Known<Word>> = if source.starts_with(|c: char| c.is_ascii_uppercase()) {
        git.call.env.set_by_text(source).map(Ok).into_iter().collect()
    } else if source == "pager.*" {
        config
            .all(format!("pager.{}", git.name().unwrap_or("")))
            .map(Known::<&Word>::cloned)
            .collect()
    } else {
        config.matching(source.trim_start_matches('!')).map(|found| Ok(found?.1.clone())).collect()
    };
    let command = |value: Known<Word>| match value {
        Ok(value) if needs_bang && value.starts_with('!') != Truth::No => {
            Some(Ok(value.strip_prefix("!").unwrap_or(value)))
        }
        Ok(value) if needs_bang && !value.prefix().starts_with('/') => None,
        // These switch the helper off, or on without naming it.
        Ok(value)
            if value
                .known()
                .is_some_and(|text| matches!(text, ":" | "cat") || boolean(text).is_some()) =>
        {
            None
        }
        other => Some(other),
    };
    values.into_iter().filter_map(command).collect()
}

fn helper(git: &Invocation, trigger: Trigger, command: &Word, via: Via) -> Launch {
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
        .then(|| unknown(format!("the repository decides whether {via} runs")));
    Launch { stdin: Some(stdin), doubt, ..on_disk(git, |view| in_shell(view, command, &args, via)) }
}
