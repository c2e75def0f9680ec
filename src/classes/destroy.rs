//! Data or resources that would be destroyed.
//!
//! There are three sources: the forms in the program's registry entry, the statements that a
//! database client is given, and effects on a disk or on one of the system's own directories.

use std::fmt;

use foldhash::HashSet;

use super::{Details, statements};
use crate::answer::Known;
use crate::call::{Call, Port};
use crate::fs::Target;
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::paths::{parent, plain};
use crate::names::is_among;
use crate::platform;
use crate::programs::{self, forms};
use crate::registry::Trait;
use crate::scan::Command;
use crate::word::{Hole, Shape, Word};

pub(super) const KINDS: &[&str] = crate::registry::DESTROY_KINDS;

/// Data or resources that would be destroyed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destruction {
    kind: &'static str,
    /// What is done, where more is known than the kind: "remove /etc".
    action: Option<String>,
}

pub(super) fn find(command: &Command) -> Vec<Known<Destruction>> {
    let (call, mut found) = (&command.call, Vec::new());
    if command.program().is_some() {
        let readings = forms::readings(call);
        let mut kinds = forms::kinds(&readings, "destroy", KINDS);
        // An unknown word is the id of one process, unless a search by name has found it.
        if kinds.iter().any(Result::is_err) && programs::has_trait(call, Trait::Kills) {
            kinds = kills_search_results(command).then_some(Ok("process")).into_iter().collect();
        }
        found.extend(kinds.into_iter().map(|kind| Ok(Destruction { kind: kind?, action: None })));
        for statement in readings.iter().filter_map(|it| statements::destructive(it, call)) {
            let action = statement.map(|statement| format!("run {statement} on a database"));
            found.push(action.map(|it| Destruction { kind: "database", action: Some(it) }));
        }
    }
    if command.effects().iter().any(|effect| effect.access != Access::Read) {
        let harm = |target: &Target| {
            let action = Some(harm_to_system(target, command)?);
            Some(
                target.effect.doubt.clone().map_or(Ok(Destruction { kind: "system", action }), Err),
            )
        };
        match command.targets() {
            Ok(targets) => found.extend(targets.iter().filter_map(harm)),
            // The text is too long to follow, so the disk as it is now has to do.
            Err(_) => {
                let on_disk = |effect: &Effect| Target::new(effect.clone(), call.context());
                found.extend(command.effects().iter().filter_map(|it| harm(&on_disk(it))));
            }
        }
    }
    found
}

/// Whether `kill` gets its ids from a search among all processes, as in `pgrep node | xargs kill`.
fn kills_search_results(kill: &Command) -> bool {
    let mut results = HashSet::default();
    for Command { call, .. } in kill.siblings.iter().flat_map(|all| &all.commands) {
        let is_kept = matches!(call.ports.output, Port::Pipe(_) | Port::Expansion(_));
        if is_kept && (takes_from(call, &results) || forms::finds_processes(call)) {
            results.insert(&call.ports.output);
        }
    }
    // The variable of a loop does not tell which substitution gave its values.
    let has_variable = || {
        let mut holes = kill.call.args().iter().flat_map(Word::holes);
        holes.any(|hole| hole.shape() != Shape::Number && hole.variable().is_some())
    };
    takes_from(&kill.call, &results)
        || results.iter().any(|port| matches!(port, Port::Expansion(_))) && has_variable()
}

/// Whether the input or an argument of `call` comes from one of `ports`.
fn takes_from(call: &Call, ports: &HashSet<&Port>) -> bool {
    let mut origins = call.args().iter().flat_map(Word::holes).filter_map(Hole::origin);
    ports.contains(&call.ports.input)
        || origins.any(|origin| ports.contains(&Port::Expansion(origin.clone())))
}

/// What the effect does to a disk or to the system's own files, if anything.
fn harm_to_system(target: &Target, command: &Command) -> Option<String> {
    let effect = &target.effect;
    let is_whole = effect.named.is_none();
    let (verb, is_vital): (_, fn(&[&str]) -> bool) = match (effect.access, effect.makes) {
        (Access::Delete, _) if is_whole => ("remove", is_system_tree),
        (Access::Write, Makes::SameContents) if is_whole && effect.recursive => {
            ("change the mode or owner of everything in", is_system_tree)
        }
        (Access::Write, Makes::Contents | Makes::SameContents) => {
            ("change", is_disk_or_account_file)
        }
        _ => return None,
    };
    // `/var/*` is as good as `/var`.
    let is_star = |path: &Word| {
        path.marked().ends_with("/\0")
            && matches!(path.holes(), [it] if it.shape() == Shape::Wildcard)
    };
    let above = (target.ends_whole_glob || is_star(&target.real)).then(|| parent(&target.real));
    let holds_home = |path: &Word| match command.is_elsewhere() {
        true => command.variable("HOME").is_some_and(|home| plain(&home) == *path),
        false => command.call.context().home().is_some_and(|home| home.starts_with(path.marked())),
    };
    let is_hit = |path: &&Word| {
        let names: Vec<_> = path.marked().split('/').filter(|name| !name.is_empty()).collect();
        let names = names.strip_prefix(&["private"]).unwrap_or(&names);
        path.is_absolute() && is_vital(names) || verb != "change" && holds_home(path)
    };
    let path = target.places().chain(&above).find(is_hit)?.to_string();
    Some(format!("{verb} {}", command.mask().hide_secrets(&path)))
}

/// Whether the system needs the path with these `names`, or keeps everyone's data in it.
fn is_system_tree(names: &[&str]) -> bool {
    const PROGRAMS: &str = "bin sbin lib lib32 lib64 libexec boot System";
    const TOPS: &str = "etc usr var opt srv home root dev mnt media nix snap Users Library \
                        Applications Volumes";
    const STORES: &str = "docker containerd postgresql mysql mongodb redis etcd kubelet dpkg rpm";
    match names {
        [drive, below @ ..] if platform::is_drive(drive) => match below {
            [] => true,
            [top, rest @ ..] => match &*platform::folded(top) {
                "windows" => !rest.first().is_some_and(|name| name.eq_ignore_ascii_case("temp")),
                "users" | "program files" | "program files (x86)" | "programdata" => rest.len() < 2,
                _ => false,
            },
        },
        [] | ["etc" | "home" | "Users" | "Volumes" | "usr", _] | ["var", "lib", _] => true,
        [top, ..] | ["usr", top, ..] if is_among(top, PROGRAMS) => true,
        [top] => is_among(top, TOPS),
        ["var", name] => !is_among(name, "tmp cache folders"),
        ["var", "lib", name, ..] => is_among(name, STORES),
        ["usr", "local", name] => is_among(name, "bin sbin lib etc include share var Cellar"),
        _ => names == ["opt", "homebrew"] || names == ["nix", "store"],
    }
}

fn is_disk_or_account_file(names: &[&str]) -> bool {
    const DISKS: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper nbd ada da0 root";
    match names {
        ["dev", name, ..] => DISKS.split(' ').any(|start| name.starts_with(start)),
        ["etc", name] => is_among(name, "passwd shadow group sudoers"),
        _ => names == ["proc", "sysrq-trigger"],
    }
}

impl Details for Destruction {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn advice(&self) -> Option<String> {
        let advice = "Stop only the process that you started, by its id: `kill PID`.";
        (self.kind == "process").then(|| advice.into())
    }
}

impl fmt::Display for Destruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.action.as_deref().unwrap_or(match self.kind {
            "database" => "destroy data in a database",
            "resource" => "destroy infrastructure or stored data",
            "repository" => "delete, expose or unprotect something on a code host or in a registry",
            "process" => "kill processes that someone else may have started",
            _ => "stop the machine, or erase a disk or a system setting such as a crontab",
        });
        write!(f, "would {action}")
    }
}
