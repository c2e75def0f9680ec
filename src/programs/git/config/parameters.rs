//! Settings that come from a command's options and environment, without reading the disk.

use super::super::argv::Invocation;
use super::{Config, Edit, Setting};
use crate::answer::Cause;
use crate::call::Earlier;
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
        const MAX_COUNT: usize = 1000;
        let number = count.require().map(|text| text.trim().parse().unwrap_or(0));
        let too_large = || Cause::Limit.because("GIT_CONFIG_COUNT is too large");
        let count = number.and_then(|it| (it <= MAX_COUNT).then_some(it).ok_or_else(too_large));
        settings.extend(count.clone().err().map(Setting::anything));
        settings.extend((0..count.unwrap_or(0)).map_while(|index| {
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
    let written = |earlier: &Earlier| {
        // Most earlier calls are passed over without being parsed.
        earlier.call.argv.iter().find(|word| word.marked().contains("config"))?;
        let git =
            Some(Invocation::acting(earlier.call)).filter(|it| it.name() == Some("config"))?;
        Edit::of(&git.action()?)?.setting().cloned()
    };
    let mut settings = match git.call.history.calls(git.call.context().limits()) {
        Ok(calls) => calls.iter().filter_map(written).collect(),
        Err(reason) => vec![Setting::anything(reason)],
    };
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
