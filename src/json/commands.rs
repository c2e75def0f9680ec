//! Commands and their facts as JSON.

use std::path::Path;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::fact;
use crate::answer::Known;
use crate::programs::effect::{Access, Effect};
use crate::programs::gh::Gh;
use crate::programs::git::{Destination, Force, Git, Push, Repository, Update};
use crate::scan::Command;

impl Serialize for Command {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("argv", self.argv())?;
        map.serialize_entry("program", &self.program())?;
        map.serialize_entry("cwd", self.cwd())?;
        map.serialize_entry("via", &self.via())?;
        map.serialize_entry("span", &self.span())?;
        map.serialize_entry("elsewhere", &self.is_elsewhere())?;
        map.serialize_entry("doubt", &self.doubt().map(ToString::to_string))?;
        map.serialize_entry("git", &self.git().map(|facts| git(&facts, self.push())))?;
        map.serialize_entry("gh", &self.gh().map(|facts| gh(&facts)))?;
        map.serialize_entry("files", &self.effects().iter().map(effect).collect::<Vec<_>>())?;
        map.end()
    }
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
