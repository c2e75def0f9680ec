//! Commands and their facts as JSON.

use std::borrow::Cow;
use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::fact;
use crate::answer::Known;
use crate::classes::{Class, Evidence};
use crate::fs::effect::{Access, Effect};
use crate::programs::gh::Gh;
use crate::programs::git::{Destination, Force, Git, Push, Repository, Update};
use crate::scan::{Command, Mask};

/// The commands of one scan, with its mask.
pub(super) struct Commands<'a>(pub &'a [Command], pub Mask);

impl Serialize for Commands<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|it| command(it, &self.1)))
    }
}

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        command(self, &self.mask()).serialize(serializer)
    }
}

fn command(command: &Command, mask: &Mask) -> Value {
    let words = |value| hidden(value, &|text| mask.hide(text));
    let place = |value| hidden(value, &|text| mask.hide_secrets(text));
    json!({
        "argv": words(json!(command.argv())),
        "program": words(json!(command.program())),
        "cwd": words(json!(command.cwd())),
        "via": command.chain.masked(mask).steps(),
        "span": command.span(),
        "elsewhere": command.is_elsewhere(),
        "doubt": command.doubt().map(|doubt| mask.hide_in_reason(doubt).to_string()),
        "git": place(json!(command.git().map(|facts| git(&facts, command.push())))),
        "gh": place(json!(command.gh().map(|facts| gh(&facts)))),
        "classes": Value::from_iter(Class::ALL.iter().flat_map(|class| classes(command, *class))),
        "files": words(command.effects().iter().map(effect).collect()),
    })
}

/// `value` with `hide` applied to each string, other than the fixed names that programs compare.
fn hidden(value: Value, hide: &dyn Fn(&str) -> Cow<str>) -> Value {
    let entry = |(key, value): (String, Value)| match &*key {
        "access" | "class" | "force" | "kind" | "publishes" if value.is_string() => (key, value),
        _ => (key, hidden(value, hide)),
    };
    match value {
        Value::String(text) => hide(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| hidden(item, hide)).collect(),
        Value::Object(entries) => entries.into_iter().map(entry).collect(),
        other => other,
    }
}

fn classes(command: &Command, class: Class) -> Vec<Value> {
    let one = |evidence: &Known<Evidence>| match evidence {
        Ok(evidence) => json!({
            "class": class.name(),
            "kind": evidence.kind(),
            "evidence": evidence.to_string(),
            "advice": evidence.advice(),
        }),
        Err(why) => {
            json!({ "class": class.name(), "unknown": command.gap(why.clone()).reason().to_string() })
        }
    };
    command.evidence(class).iter().map(one).collect()
}

fn git(git: &Git, push: Option<&Push>) -> Value {
    json!({
        "subcommand": git.subcommand(),
        "class": fact(git.class(), |class| json!(class.code())),
        "repository": fact(git.repository(), |found| json!(found.as_ref().map(repository))),
        "branch": fact(git.branch(), |branch| json!(branch)),
        "push": push.map(self::push),
    })
}

fn repository(repository: &Repository) -> Value {
    json!({
        "work_tree": repository.work_tree().map(Path::to_string_lossy),
        "common_dir": repository.common_dir().to_string_lossy(),
    })
}

fn push(push: &Push) -> Value {
    let force = |force| match force {
        Force::None => json!("none"),
        Force::Lease => json!("lease"),
        Force::Plain => json!("plain"),
    };
    let place = |place: &Known<Destination>| fact(place.clone(), |it| json!(it.url().to_string()));
    json!({
        "summary": push.to_string(),
        "destinations": Value::from_iter(push.destinations().iter().map(place)),
        "updates": Value::from_iter(push.updates().iter().map(|one| fact(one.clone(), update))),
        "force": fact(push.force(), force),
        "skips_hooks": fact(push.skips_hooks(), Value::Bool),
        "dry_run": fact(push.is_dry_run(), Value::Bool),
    })
}

fn update(update: Update) -> Value {
    json!({
        "source": update.source(),
        "ref": update.name(),
        "forced": update.is_forced(),
        "doubt": update.doubt().map(ToString::to_string),
    })
}

fn gh(gh: &Gh) -> Value {
    json!({
        "subcommand": gh.subcommand(),
        "repository": fact(gh.repository(), |url| json!(url.map(|url| url.to_string()))),
        "method": fact(gh.method(), |method| json!(method)),
        "publishes": gh.is_publishing().to_string(),
    })
}

fn effect(effect: &Effect) -> Value {
    let access = match effect.access() {
        Access::Read => "read",
        Access::Write => "write",
        Access::Delete => "delete",
    };
    json!({ "access": access, "path": effect.path(), "recursive": effect.is_recursive() })
}
