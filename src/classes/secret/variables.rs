//! The secrets in variables.

use super::{Secret, Source, files};
use crate::answer::Cause;
use crate::call::{Call, Inheritance};
use crate::secrets::{is_secret_name, secret_in};
use crate::world::Input;

/// The secrets in the variable `name` of the process that runs the text, one for each line.
pub(super) fn of_process(name: &str, call: &Call) -> Vec<Secret> {
    let value = call.context().world().variable(name).unwrap_or_default();
    let Some(secret) = secret_in(name, &value) else { return Vec::new() };
    let source = Source::Variable(name.into());
    let text = format!("{name}={value}");
    let lines = text.lines().zip(secret.lines()).filter(|(_, value)| !value.starts_with("-----"));
    lines.map(|(line, value)| Secret::new(source.clone(), line, value)).collect()
}

/// The secrets in the variable `name`, or without one in all variables, that `call` inherits.
pub(super) fn inherited(name: Option<&str>, call: &Call) -> Vec<Secret> {
    let is_inherited = |name: &&str| call.env.variable(name).is_none();
    let all = call.context().world().variable_names().filter(|_| !call.elsewhere);
    match (all, name) {
        _ if call.env.inheritance() == Inheritance::Nothing => Vec::new(),
        (Some(all), _) => {
            let names = all.iter().map(String::as_str).filter(|it| name.is_none_or(|n| n == *it));
            names.filter(is_inherited).flat_map(|name| of_process(name, call)).collect()
        }
        (None, Some(name)) if !is_secret_name(name) || !is_inherited(&name) => Vec::new(),
        (None, _) => {
            let reason = Cause::Value.because("it is not known which variables are set there");
            let secret = Secret::unseen(Source::Variable(name.unwrap_or("NAME").into()), "NAME=");
            vec![secret.doubted(Some(&reason))]
        }
    }
}

/// The secrets whose values the scan has read, and so may have put into words.
///
/// A value that the text or one of its scripts spells out is left out: a word may hold it by chance.
pub(super) fn read_by_scan(call: &Call) -> Vec<Secret> {
    let (mut secrets, mut typed, mut scripts) = (Vec::new(), Default::default(), Vec::new());
    for input in call.context().inputs() {
        match input {
            Input::Text(text) => typed = text,
            Input::Variable(name) => secrets.extend(of_process(&name, call)),
            Input::File(path) => match files::values_on_disk(&path, call) {
                values if values.is_empty() => scripts.push(path),
                values => secrets.extend(values),
            },
        }
    }
    secrets.retain(|secret| secret.value.len() > 3 && !typed.contains(&secret.value));
    for path in scripts {
        if let Some(Ok(Some(text))) = (!secrets.is_empty()).then(|| call.context().read(&path)) {
            secrets.retain(|it| memchr::memmem::find(&text, it.value.as_bytes()).is_none());
        }
    }
    secrets
}

/// Those of `secrets`, which are lines such as `KEY=value`, that the variable `name` gets.
pub(super) fn named<'a>(secrets: &'a [Secret], name: &'a str) -> impl Iterator<Item = Secret> {
    let is_its = move |secret: &&Secret| match secret.line.split_once('=') {
        Some((own, _)) if secret.is_exact => own.split_whitespace().next_back() == Some(name),
        _ => is_secret_name(name),
    };
    secrets.iter().filter(is_its).cloned()
}
