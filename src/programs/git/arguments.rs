//! A git command as patterns see it, and the options that it has by effect.
//!
//! The pattern `git push --force` also has to match `git push origin +main`, and `git commit
//! --no-verify` has to match `HUSKY=0 git commit`.

use smallvec::SmallVec;

use super::argv::{GitAction, Invocation};
use super::config::{Config, set_by_call, set_by_text};
use super::view::{View, on_disk, on_each_path};
use super::{Force, Push};
use crate::answer::{Cause, Truth};
use crate::call::{Call, Earlier};
use crate::names::is_among;
use crate::options::{Given, Spec};
use crate::programs::ParsedArguments;
use crate::registry::{Role, Trait};
use crate::word::Word;

const HOOKS_PATH: &str = "core.hookspath";

/// The variables by which hook managers skip hooks, each with a glob for the values that do it.
const HOOK_SWITCHES: [(&str, &str); 7] = [
    ("HUSKY", "0"),
    ("HUSKY_SKIP_HOOKS", "[1t]*"),
    ("LEFTHOOK", "[0f]*"),
    ("LEFTHOOK_EXCLUDE", "?*"),
    ("OVERCOMMIT_DISABLE", "1"),
    ("SKIP_SIMPLE_GIT_HOOKS", "1"),
    // pre-commit's list of hooks
    ("SKIP", "?*"),
];

/// The first word of [`read`]'s subcommand, without the cost of parsing what follows it.
pub(crate) fn main_subcommand(call: &Call) -> Option<Word> {
    let git = Invocation::of(call);
    let subtree = || git.action()?.verb.filter(|verb| verb.is("push") || verb.known().is_none());
    match git.name() {
        Some("subtree") => subtree().or(git.subcommand),
        Some("send-pack" | "http-push") => Some("push".into()),
        Some("stage") => Some("add".into()),
        Some("init-db") => Some("init".into()),
        Some("annotate" | "pickaxe") => Some("blame".into()),
        _ => git.subcommand.or_else(|| git.globals.open.cloned()),
    }
}

pub(crate) fn read(call: &Call) -> ParsedArguments<'_> {
    let git = Invocation::of(call);
    let mut subcommand: SmallVec<_> = main_subcommand(call).into_iter().collect();
    let mut parsed = match git.action() {
        None => ParsedArguments { subcommand, ..ParsedArguments::without_table(git.rest, false) },
        Some(action) => {
            subcommand.extend(match (action.name, action.verb()) {
                // These verbs are the main subcommand already.
                ("subtree", "push" | "") => None,
                ("remote", "rm") => Some("remove".into()),
                ("stash", "save") => Some("push".into()),
                _ => action.verb.clone(),
            });
            ParsedArguments {
                subcommand,
                implied_verb: action.verb_is_implied,
                only_helps: action.only_helps(),
                has_spec: action.entry.has(Trait::AllOptions),
                spec: Some(action.spec()),
                words: action.words,
                args: action.args,
            }
        }
    };
    parsed.only_helps |= git.only_helps();
    parsed.args.options.insert_many(0, git.globals.options.iter().map(under_own_name));
    parsed
}

/// The arguments whose meaning the entry does not give, as in `git interpret-trailers FILE`.
pub(crate) fn unexplained_words(call: &Call) -> Vec<&Word> {
    let git = Invocation::of(call);
    let Some(action) = git.action().filter(|it| !git.only_helps() && !it.only_helps()) else {
        return Vec::new();
    };
    // The operands of these are revisions and pathspecs, which `effects` follows.
    if action.entry.lists_values() || action.entry.implies(Role::Diffs) {
        let unlisted = action.args.unlisted.iter().map(|&at| &action.words[at]);
        return unlisted.filter(|word| word.marked().contains('=')).collect();
    }
    action.words.iter().collect()
}

/// Git's own short options get long names, since `git -C` is not `git branch -C`.
fn under_own_name<'a>(given: &Given<'a>) -> Given<'a> {
    const NAMES: Spec = Spec::new("--chdir= --set-config= --paginate --no-pager");
    let name = match given.definition.name() {
        "-C" => "--chdir",
        "-c" => "--set-config",
        name => name,
    };
    Given { definition: NAMES.find(name).unwrap_or(given.definition), ..given.clone() }
}

/// Whether `call` acts as if it had the option `wanted`. `None` leaves that to the spelling.
pub(crate) fn has_effect_of(wanted: &Given, call: &Call) -> Option<Truth> {
    let git = Invocation::of(call);
    let action = git.action()?;
    let (name, args) = (wanted.definition.name(), &action.args);
    if wanted.negated {
        // `git tag --verify` is a mode, which git does not let `--no-verify` take back.
        return (name == "--verify").then_some(Truth::No);
    }
    let by_push =
        |holds: fn(&Push) -> Truth| Push::of(&git, &action).as_deref().map_or(Truth::No, holds);
    Some(match (name, action.name) {
        ("--no-verify", _) => skips_hooks(&git, &action),
        ("--force", _) if action.is_push() => {
            let is_visible = args.has("--force") || args.has("--mirror");
            Truth::from(is_visible)
                .or(|| by_push(|push| push.force().map(|force| force == Force::Plain).into()))
        }
        ("--delete", _) if action.is_push() => {
            let is_visible = args.has("--delete") || args.has("--prune");
            Truth::from(is_visible).or(|| by_push(|push| push.deletes()))
        }
        ("--force", "clean") => args.truth(name).or(|| {
            let needs_force = set_by_text(&git)
                .text("clean.requireforce")
                .map(|value| value.and_then(super::config::boolean));
            needs_force.map(|needs| needs == Some(false) && !args.has("--dry-run")).into()
        }),
        // Each of these is the older spelling of the verb with the same name.
        (
            "--get" | "--list" | "--unset" | "--edit" | "--rename-section" | "--remove-section",
            "config",
        ) => (action.verb() == &name[2..]).into(),
        _ => return None,
    })
}

/// Whether `--no-verify` is given, or the text switches the hooks off or points git at others.
pub(super) fn skips_hooks(git: &Invocation, action: &GitAction) -> Truth {
    let runs_none = matches!(action.name, "send-pack" | "http-push");
    Truth::from(runs_none)
        .or(|| action.args.truth("--no-verify"))
        .or(|| Truth::any(HOOK_SWITCHES.iter().map(|switch| is_switched_off(git, switch))))
        .or(|| sets_hooks_path(&set_by_call(git)))
        .or(|| git.globals.open.map_or(Truth::No, |word| Truth::Unknown(word.reason())))
        .or(|| moves_hooks_by_file(git))
}

fn sets_hooks_path(config: &Config) -> Truth {
    Truth::any(config.all(HOOKS_PATH).map(|value| value.map(|_| true).into()))
}

/// Whether an earlier command may have set `core.hooksPath`. The everyday git commands cannot.
fn may_have_configured(call: &Call) -> bool {
    const EVERYDAY: &str = "add commit push fetch pull switch checkout branch tag stash";
    let is_everyday = |Earlier { call, .. }: &Earlier| {
        call.program() == Some("git")
            && call.redirections.is_empty()
            && call.args().first().is_some_and(|name| is_among(name.marked(), EVERYDAY))
    };
    !call.history.calls(call.context().limits()).is_ok_and(|calls| calls.iter().all(is_everyday))
}

fn is_switched_off(git: &Invocation, (name, off): &(&str, &str)) -> Truth {
    git.call.env.set_by_text(name).map_or(Truth::No, |value| value.matches(off))
}

/// The variable or setting by which `call` skips its hooks without saying `--no-verify`.
pub(crate) fn hook_switch(call: &Call) -> Option<&'static str> {
    let git = Invocation::of(call);
    let action = git.action().filter(|action| action.spec().find("--no-verify").is_some())?;
    let variable = HOOK_SWITCHES.iter().find(|switch| is_switched_off(&git, switch) == Truth::Yes);
    (!action.args.has("--no-verify") && skips_hooks(&git, &action) == Truth::Yes)
        .then(|| variable.map_or("core.hooksPath", |(name, _)| name))
}

/// Whether a configuration file that the text names or writes gives other hooks than the usual ones.
///
/// Where the files cannot be read, any earlier `git config core.hooksPath` counts.
fn moves_hooks_by_file(git: &Invocation) -> Truth {
    const FILE_VARIABLES: [&str; 4] =
        ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "XDG_CONFIG_HOME", "HOME"];
    let config = set_by_text(git);
    let names_file = config.matching("include*.path").next().is_some()
        || FILE_VARIABLES.iter().any(|name| git.call.env.set_by_text(name).is_some());
    if !names_file && !may_have_configured(git.call) {
        return Truth::No;
    }
    let sets_path = sets_hooks_path(&config);
    let hooks = |view: &View| view.config().get(HOOKS_PATH).map(|path| path.cloned());
    let usual = || {
        let call = Call { cwd: git.directory(), ..Call::new(Vec::new(), git.call.context()) };
        on_disk(&Invocation::plain(&call), hooks)
    };
    Truth::any(on_each_path(git, |view| match hooks(view) {
        Ok(Some(path)) => (usual() != Ok(Some(path))).into(),
        Err(_) if sets_path != Truth::No => sets_path.clone(),
        Err(reason) if reason.cause() == Cause::File && view.repository().is_ok() => {
            Truth::Unknown(reason)
        }
        _ => Truth::No,
    }))
}
