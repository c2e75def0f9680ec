//! Commands that an option makes a program run besides its own work, as with `tar --to-command`.

use crate::fs::paths::found;
use crate::programs::command_line::split_known_text;
use crate::programs::invocation::Invocation;
use crate::programs::{Code, Launch, Route, Shell, Via};
use crate::registry::Role;
use crate::word::Word;

pub(super) fn launches(name: &str, invocation: &Invocation) -> Vec<Launch> {
    let (mut launches, only_helps) = (Vec::new(), invocation.only_helps());
    for given in invocation.options.iter().filter(|_| !only_helps) {
        let (Some(value), Some(roles)) = (&given.value, given.definition.role()) else { continue };
        let setting =
            given.definition.has_role(Role::Setting.name()).then(|| setting(invocation, value));
        let (roles, value) = setting.flatten().unwrap_or((roles, value.clone()));
        for role in Role::all(roles).filter(|_| !value.is("") && !value.is("none")) {
            let code = match role {
                Role::Pipe | Role::Remote => Code::Text(value.clone(), Shell::default()),
                Role::Helper => Code::Argv(split_known_text(&value)),
                Role::Preprocessor => Code::Argv(vec![value.clone(), found()]),
                _ => continue,
            };
            let input = (role == Role::Pipe).then(|| Word::unknown(&format!("what {name} sends")));
            let via = Via::new(Route::Wrapper, format!("{name} {}", given.definition.name()));
            launches.push(Launch {
                stdin: Some(input.unwrap_or_default()),
                elsewhere: role == Role::Remote,
                ..Launch::new(code, via)
            });
        }
    }
    launches
}

/// The roles and the value of a setting such as `ProxyCommand=nc host 22`, if the entry lists it.
fn setting<'a>(invocation: &Invocation<'a>, text: &Word) -> Option<(&'a str, Word)> {
    const SEPARATORS: [char; 3] = ['=', ' ', '\t'];
    let (key, rest) = text.prefix().trim_start().split_once(SEPARATORS)?;
    let (_, roles) = invocation.entry.settings().find(|(own, _)| own.eq_ignore_ascii_case(key))?;
    Some((roles, text.slice(text.prefix().len() - rest.trim_start_matches(SEPARATORS).len()..)))
}
