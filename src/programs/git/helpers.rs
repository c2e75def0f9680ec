//! The editors, pagers and other helper programs that the text itself gives to git.
//!
//! Those that only the configuration on disk names are the user's own, and leaves like hooks.

use super::argv::{Action, Invocation};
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
enum Occasion {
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
const HELPERS: [(Occasion, &str); 7] = [
    (Occasion::Message, "GIT_EDITOR core.editor VISUAL EDITOR"),
    (Occasion::TodoList, "GIT_SEQUENCE_EDITOR sequence.editor"),
    (Occasion::Pager, "GIT_PAGER pager.* core.pager PAGER"),
    (
        Occasion::Connection,
        "GIT_SSH_COMMAND core.sshcommand GIT_SSH; GIT_ASKPASS core.askpass SSH_ASKPASS; \
         GIT_PROXY_COMMAND core.gitproxy; !credential.*helper; remote.*.uploadpack; remote.*.receivepack",
    ),
    (Occasion::Diff, "GIT_EXTERNAL_DIFF diff.external; difftool.*.cmd"),
    (Occasion::Always, "core.fsmonitor"),
    (
        Occasion::Perhaps,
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
    for (occasion, helpers) in
        HELPERS.into_iter().filter(|(occasion, _)| arises(*occasion, git, &action))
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
                Ok(command) => helper(git, occasion, &command, via.clone()),
                Err(reason) => Launch::new(Code::Hidden(reason), Via::new(Route::Wrapper, "git")),
            };
            add_new(launches, commands.into_iter().map(launch));
        }
    }
}

fn arises(occasion: Occasion, git: &Invocation, action: &Action) -> bool {
    let (args, row) = (&action.args, action.row);
    let lists_commits =
        action.name == "rebase" && (args.has("--interactive") || args.has("--edit-todo"));
    match occasion {
        Occasion::Message if args.has("--edit") || args.has("--edit-description") => true,
        Occasion::Message
            if action.name == "tag"
                && !["--annotate", "--sign", "--local-user"].iter().any(|name| args.has(name)) =>
        {
            false
        }
        Occasion::Message => {
            row.has(EDITS)
                && !action.has_role("message")
                && !args.has("--file")
                && !action.negates("--edit")
        }
        Occasion::TodoList => lists_commits,
        Occasion::Pager => {
            git.globals.has("--paginate")
                || row.has(PAGES) && !git.globals.has("--no-pager") && !action.may_change()
        }
        Occasion::Connection => row.has(CONNECTS),
        Occasion::Diff => row.has(DIFFS) && !args.has("--no-ext-diff"),
        Occasion::Always | Occasion::Perhaps => true,
    }
}

/// The commands that the text puts in one source.
fn commands(source: &str, git: &Invocation, config: &Config) -> Vec<Known<Word>> {
    let needs_mark = source.starts_with('!');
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
        Ok(value) if needs_mark && value.starts_with('!') != Truth::No => {
            Some(Ok(value.strip_prefix("!").unwrap_or(value)))
        }
        Ok(value) if needs_mark && !value.prefix().starts_with('/') => None,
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

fn helper(git: &Invocation, occasion: Occasion, command: &Word, via: Via) -> Launch {
    let text = command.marked();
    if occasion == Occasion::TodoList && (text.contains("exec") || text.contains("x ")) {
        let reason = Cause::Code.because("the sequence editor may add commands to the rebase");
        return Launch::new(Code::Hidden(reason), via);
    }
    let args = match occasion {
        Occasion::Message => vec![".git/COMMIT_EDITMSG".into()],
        Occasion::TodoList => vec![".git/rebase-merge/git-rebase-todo".into()],
        Occasion::Connection | Occasion::Diff => vec![Word::hole("git's argument", Shape::Name)],
        Occasion::Pager | Occasion::Always | Occasion::Perhaps => Vec::new(),
    };
    let stdin =
        if occasion == Occasion::Pager { Word::unknown("git's output") } else { Word::default() };
    let doubt = (occasion == Occasion::Perhaps)
        .then(|| unknown(format!("the repository decides whether {via} runs")));
    Launch { stdin: Some(stdin), doubt, ..on_disk(git, |view| in_shell(view, command, &args, via)) }
}
