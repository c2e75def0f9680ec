//! Programs that push without being git, such as `jj git push` and `mkdocs gh-deploy`.
//!
//! An entry's `pushes` give the `git push` that each form of the command amounts to. That is
//! launched like a wrapper's command, so patterns, filters, classes and scopes all see it.

use super::forms::Reading;
use super::invocation::Invocation;
use super::{Code, Launch, Route, Via};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::registry::{Entry, Role};
use crate::word::{HoleKind, Shape, Word};

pub(super) fn launches(program: Entry, call: &Call, launches: &mut Vec<Launch>) {
    let certain = program.forms("push").map(|push| (push, true));
    let mut pushes = certain.chain(program.forms("may-push").map(|push| (push, false))).peekable();
    if pushes.peek().is_none() {
        return;
    }
    let reading = Reading(Invocation::read(program, call.args()), call);
    let name = Word::from(call.program().unwrap_or_default());
    let name = Word::join([&name].into_iter().chain(&reading.0.subcommand), " ").to_string();
    for ((args, form), is_certain) in pushes.filter(|_| !reading.is_harmless()) {
        let doubt = match reading.has_form(form) {
            Truth::No => continue,
            Truth::Unknown(reason) => Some(reason),
            Truth::Yes if is_certain => None,
            Truth::Yes => {
                Some(Cause::Settings.because(format!("{name} itself decides what it pushes")))
            }
        };
        let args = args.split_whitespace().flat_map(|arg| fill(arg, &reading));
        let argv = ["git".into(), "push".into()].into_iter().chain(args).collect();
        let launch = Launch::new(Code::Argv(argv), Via::new(Route::Push, name.as_str()));
        let directory = reading.0.role_value(Role::Dir).cloned();
        launches.push(Launch { directory, doubt, ..launch });
    }
}

/// The words that `arg` stands for: `[--force]` if the call has that option, and `a{--branch|main}`
/// once for each value of the option, or else with the default.
fn fill(arg: &str, reading: &Reading) -> Vec<Word> {
    if let Some(option) = arg.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return (reading.has_option(option) == Truth::Yes)
            .then(|| option.into())
            .into_iter()
            .collect();
    }
    let Some((before, (choices, after))) =
        arg.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![arg.into()];
    };
    let unknown = || Word::unknown("the name that the program chooses");
    // jj takes patterns, such as `glob:fix-*`.
    let name = |value: &Word| match value.marked().contains(['*', '|', '~', '=']) {
        false if before.is_empty() || !value.marked().contains(':') => value.clone(),
        _ => unknown(),
    };
    let values = choices.split('|').map(|choice| match choice {
        "REMOTE" => vec![Word::hole_of(HoleKind::Remote, "the remote that is set up", Shape::Name)],
        "COMMIT" => vec![Word::hole("a commit", Shape::Name)],
        "" => vec![unknown()],
        _ if choice.starts_with('-') => reading.0.values(choice).map(name).collect(),
        _ => vec![choice.into()],
    });
    let values = values.into_iter().find(|values| !values.is_empty());
    let values = values.unwrap_or_else(|| vec![unknown()]);
    let ends = fill(after, reading);
    let starts = values.iter().map(|value| Word::from(before).then(value));
    starts
        .flat_map(|start| ends.iter().map(move |end| start.then(end)).collect::<Vec<_>>())
        .collect()
}
