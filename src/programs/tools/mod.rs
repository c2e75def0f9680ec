//! The files that a program touches, and what it prints.

mod archives;
mod copies;
mod downloads;
mod files;
mod filters;
pub(super) mod kubectl;
mod listings;
mod output;
mod patches;

pub(crate) use archives::unpacked_into;
pub(super) use files::Files;
pub(crate) use output::{from_base64, output};
pub(crate) use patches::{any_patched, diff_effects, patch_effects};

use std::collections::HashSet;

use super::invocation::Invocation;
use super::{find, readings, shorthands};
use crate::call::Call;
use crate::fs::effect::{Effect, Needs};
use crate::registry::{self, Entry, Handler, Role};
use crate::word::Word;

/// Whether `call` is a `mv` or a `git mv`.
pub(crate) fn is_move(call: &Call) -> bool {
    match call.program().and_then(registry::find).and_then(Entry::handler) {
        Some(Handler::Git) => call.args().iter().any(|word| word.is("mv")),
        handler => handler == Some(Handler::Move),
    }
}

/// Whether `call` may write or delete a file, apart from its redirections.
pub(super) fn may_change_files(program: Entry, call: &Call) -> bool {
    match program.handler() {
        _ if !program.may_write() => return false,
        Some(Handler::Find) => return find::may_change_files(call.args()),
        Some(handler) if handler.always_changes_files() => return true,
        _ => {}
    }
    let changes = |args: &Invocation| {
        args.uses.iter().any(|one| one.role.changes_files())
            || args.lists_values() && args.open.is_some_and(Word::may_split)
            || args.handler().is_some_and(|handler| match handler {
                // It changes nothing that was there, but lets a later `cd` work.
                Handler::Mktemp => args.has("--directory"),
                Handler::Sed | Handler::Awk => filters::may_write(handler, args),
                _ => handler.always_changes_files(),
            })
    };
    let plain = Invocation::read(program, call.args());
    let mut may_change = changes(&plain);
    readings::each_other(call.args(), plain.unsure_of_subcommand(), |reading| {
        let other = Invocation::read(program, &reading.args);
        may_change |= changes(&other);
        other.unsure_of_subcommand()
    });
    may_change
}

/// What it takes for `call` to make the directories, or remove the paths, that it names.
pub(super) fn needs(program: Entry, call: &Call) -> Needs {
    let args = Invocation::read(program, call.args());
    let is_refused = |path: &&Word| {
        matches!(path.marked().trim_end_matches('/').rsplit('/').next(), Some("" | "." | ".."))
    };
    let is_plain = |name| matches!(name, "--force" | "--recursive" | "--verbose");
    let is_forced = args.has("--force")
        && args.unlisted.is_empty()
        && args.options.iter().all(|given| is_plain(given.definition.name()))
        && !args.operands.iter().any(is_refused);
    match program.handler() {
        Some(Handler::Mktemp) => Needs::Parent,
        _ if args.has_role(Role::Directories) => Needs::Nothing,
        _ if args.has_role(Role::MakesDirectory) && args.has("--parents") => Needs::Nothing,
        _ if args.has_role(Role::MakesDirectory) => Needs::Parent,
        _ if !args.has_role(Role::Deletes) || !is_forced => Needs::More,
        _ if args.has_role(Role::Recursive) => Needs::Nothing,
        _ => Needs::NoDirectory,
    }
}

/// The files that any reading of `call` touches, apart from its redirections.
///
/// What only some readings touch is in doubt. An entry that lists its values is trusted, though:
/// there the other readings only add.
pub(super) fn effects(program: Entry, call: &Call) -> Vec<Effect> {
    let of_reading = |words: &[Word]| {
        let mut args = Invocation::read(program, words);
        let (mut files, unsure) = (Files { call, effects: Vec::new() }, args.unsure_of_files());
        files.of_reading(&mut args);
        files.effects.dedup();
        (files.effects, unsure, args.lists_values())
    };
    let words = shorthands::spell_out(program, call);
    let (mut all, unsure, is_trusted) = of_reading(&words);
    if unsure.is_empty() {
        return all;
    }
    let (mut seen, count): (HashSet<_>, _) = (all.iter().cloned().collect(), all.len());
    readings::each_other(&words, unsure, |reading| {
        let (found, unsure, _) = of_reading(&reading.args);
        let doubt = Some(reading.reason.clone());
        let same: HashSet<_> = found.iter().collect();
        for effect in all[..count].iter_mut().filter(|it| !is_trusted && !same.contains(&**it)) {
            effect.doubt.clone_from(&doubt);
        }
        let new = found.iter().filter(|&it| seen.insert(it.clone()));
        all.extend(new.map(|effect| Effect { doubt: doubt.clone(), ..effect.clone() }));
        unsure
    });
    all
}

#[cfg(test)]
mod tests {
    use crate::fs::effect::Access;
    use crate::programs::{self, testing};
    use crate::world::Context;

    #[test]
    fn only_calls_that_write_may_change_files() {
        let writing = "sed -ni p a; sed w\ta; awk {print>\"a\"}; perl -pi -ex a; yq -i . a; sort -oa; uniq a b; \
            xxd a b; find -delete; gofmt -w a; base64 -oa; openssl enc -out a; tree -o a; rm a; npm pkg set a=b";
        let reading = "sed -n /w/p a; awk $1>2 a; perl -pe x a; grep -o a; sort a; uniq -c a; find -name a; \
            gofmt -l a; cat a; ls; npm install a; mytool a";
        let context = Context::text_only();
        for (lines, writes) in [(writing, true), (reading, false)] {
            for line in lines.split("; ") {
                let argv: Vec<_> = line.split(' ').collect();
                let call = testing::call(&argv, &context);
                let found = programs::effects(&call);
                let changes = found.iter().any(|effect| effect.access != Access::Read);
                assert_eq!(changes, writes, "{line}");
                assert_eq!(programs::may_change_state(&call), writes, "{line}");
            }
        }
    }
}
