//! Settings that come from a command's options and environment, without reading the disk.

use super::super::argv::Invocation;
use super::{Config, Edit, Setting};
use crate::answer::Cause;
use crate::call::Call;
use crate::programs::command_line::split_strictly;
use crate::word::Word;

/// Which of a call's variables count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variables {
    All,
    SetByText,
}

/// What `GIT_CONFIG_COUNT`, `GIT_CONFIG_PARAMETERS`, `-c` and `--config-env` set, weakest first.
pub fn of_call(git: &Invocation, variables: Variables) -> Vec<Setting> {
    let env = &git.call.env;
    let get = |name: &str| match variables {
        Variables::All => env.get(name),
        Variables::SetByText => env.set_by_text(name),
    };
    let mut settings = Vec::new();
    if let Some(count) = get("GIT_CONFIG_COUNT") {
        if let Err(reason) = count.require() {
            settings.push(Setting::anything(reason));
        }
        const MAX: usize = 1000;
        let count = count.known().and_then(|count| count.trim().parse().ok()).unwrap_or(0);
        if count > MAX {
            settings.push(Setting::anything(Cause::Limit.because("GIT_CONFIG_COUNT is too large")));
        }
        settings.extend((0..count.min(MAX)).map_while(|index| {
            let key = env.get(&format!("GIT_CONFIG_KEY_{index}"))?;
            Some(Setting::new(&key, env.get(&format!("GIT_CONFIG_VALUE_{index}"))?))
        }));
    }
    if let Some(list) = get("GIT_CONFIG_PARAMETERS") {
        settings.extend(split_strictly(&list).iter().flatten().map(Setting::assignment));
    }
    settings.extend(from_command_line(git));
    settings
}

/// What `-c` and `--config-env` set.
pub fn from_command_line<'a>(git: &'a Invocation) -> impl Iterator<Item = Setting> + 'a {
    git.globals.options.iter().filter_map(|given| {
        let text = given.value.as_ref()?;
        if given.definition.is("-c") {
            return Some(Setting::assignment(text));
        }
        given.definition.is("--config-env").then_some(())?;
        let Setting { key, value } = Setting::assignment(text);
        let variable = value.ok()?;
        let value = variable.known().and_then(|name| git.call.env.get(name));
        Some(Setting::new(&key, value.unwrap_or_else(|| Word::unknown(&format!("${variable}")))))
    })
}

/// Everything that the text itself configures for `git`, by an earlier `git config` too.
pub fn set_by_text(git: &Invocation) -> Config {
    let mut settings = Vec::new();
    match git.call.history.calls(git.call.context().limits()) {
        Err(reason) => settings.push(Setting::anything(reason)),
        Ok(calls) => {
            let may_be_config = |call: &Call| {
                call.argv
                    .iter()
                    .any(|word| word.marked().trim_end_matches(".exe").ends_with("config"))
            };
            for earlier in calls.iter().filter(|earlier| may_be_config(earlier.call)) {
                let earlier = Invocation::acting(earlier.call);
                let action = (earlier.name() == Some("config")).then(|| earlier.action()).flatten();
                settings.extend(action.and_then(|action| Edit::of(&action)?.setting().cloned()));
            }
        }
    }
    settings.extend(set_by_call(git).0);
    Config(settings)
}

/// What the text configures for this one call of `git`.
pub fn set_by_call(git: &Invocation) -> Config {
    let mut settings = of_call(git, Variables::SetByText);
    if let Some(clone) = (git.name() == Some("clone")).then(|| git.action()).flatten() {
        settings.extend(clone.args.values("--config").map(Setting::assignment));
    }
    Config(settings)
}
