//! Ordinary tools: their options, the files that they touch, and what they print.

mod archives;
mod commands;
mod copies;
mod downloads;
mod files;
pub(super) mod find;
mod globals;
mod kubectl;
mod listings;
mod output;
mod patches;
mod scripts;
mod table;
mod tool;

pub(crate) use archives::unpacked_into;
pub(crate) use globals::global_options;
pub(crate) use output::output;
pub(crate) use patches::{any_patched, diff_effects, patch_effects};

use self::files::Files;
use self::tool::Operands;
use super::effect::{Access, Effect, Needs};
use super::{ParsedArguments, inline};
use crate::call::Call;
use crate::options::Spec;
use crate::word::Word;

pub(crate) fn is_listed(name: &str) -> bool {
    let name = main_name(name);
    table::tool(name).is_some() || commands::is_listed(name)
}

/// Whether the table of tools says what `name` does to files.
pub(crate) fn describes_files(name: &str) -> bool {
    table::tool(main_name(name)).is_some()
}

/// The name under which the tables and patterns know a program: `gsed` is `sed`.
#[inline]
pub(crate) fn main_name(program: &str) -> &str {
    match program {
        "gawk" | "mawk" | "nawk" => "awk",
        "egrep" | "fgrep" | "ggrep" => "grep",
        "bsdtar" | "gtar" => "tar",
        // Homebrew's names for GNU's tools.
        "gcat" | "gchmod" | "gchown" | "gcp" | "gcut" | "gdate" | "gdd" | "gfind" | "ghead"
        | "ginstall" | "gln" | "gmkdir" | "gmktemp" | "gmv" | "gpatch" | "greadlink"
        | "grealpath" | "grm" | "grmdir" | "gsed" | "gshred" | "gsort" | "gtail" | "gtee"
        | "gtouch" | "gtruncate" => &program[1..],
        "batcat" => "bat",
        _ if is_version_of(program, "python3") => "python",
        _ if is_version_of(program, "pip3") => "pip",
        _ => program,
    }
}

/// Whether `call` is a `mv` or a `git mv`.
pub(crate) fn is_move(call: &Call) -> bool {
    match call.program().map(main_name) {
        Some("git") => call.args().iter().any(|word| word.is("mv")),
        name => name == Some("mv"),
    }
}

fn is_version_of(program: &str, name: &str) -> bool {
    let is_version = |rest: &str| rest.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    program.strip_prefix(name).is_some_and(is_version)
}

/// Whether `call` may write or delete a file, apart from its redirections.
pub(crate) fn may_change_files(name: &str, call: &Call) -> bool {
    if inline::may_change_files(name, call) {
        return true;
    }
    let Some(tool) = table::tool(main_name(name)) else {
        return commands::rewritten_task_file(name, call.args()).is_some()
            || commands::may_copy(name, call.args());
    };
    match tool.operands {
        Operands::Find => find::may_change_files(call.args()),
        operands if operands.always_changes() => true,
        _ if !tool.sometimes_writes => false,
        operands => {
            let args = tool.spec.parse(call.args());
            args.has_role("write")
                || args.has_role("edit")
                || args.open.is_some_and(|word| word.may_split())
                || operands.may_write(&args)
        }
    }
}

/// What it takes for `call` to make the directories, or remove the paths, that it names.
pub(crate) fn needs(name: &str, call: &Call) -> Needs {
    let Some(tool) = table::tool(main_name(name)) else { return Needs::More };
    match tool.operands {
        Operands::MakeDirectory if tool.spec.parse(call.args()).has("--parents") => Needs::Nothing,
        Operands::MakeDirectory | Operands::MakeTemporary => Needs::Parent,
        Operands::Copy if name.ends_with("install") => Needs::Nothing,
        _ if name == "rm" => {
            let args = Spec::gnu("-f,--force -r,-R,--recursive -v,--verbose").parse(call.args());
            let is_refused = |path: &&Word| {
                let name = path.marked().trim_end_matches('/').rsplit('/').next();
                matches!(name, Some("" | "." | ".."))
            };
            match args.has("-f")
                && args.unlisted.is_empty()
                && !args.operands.iter().any(is_refused)
            {
                true if args.has("-r") => Needs::Nothing,
                true => Needs::NoDirectory,
                false => Needs::More,
            }
        }
        _ => Needs::More,
    }
}

/// Adds the files that `call` reads, writes or deletes, apart from its redirections.
pub(crate) fn effects(name: &str, call: &Call, effects: &mut Vec<Effect>) {
    effects.extend(inline::effects(name, call));
    let name = main_name(name);
    let mut files = Files::new(call, effects);
    if commands::takes_env_file(name) {
        files.env_files();
    }
    if let Some(file) = commands::rewritten_task_file(name, call.args()) {
        files.add(Access::Write, &file.into());
    }
    if let Some(tool) = table::tool(name) {
        files.of_tool(&tool);
    } else if let Some((operands, reading)) = commands::files(name, call.args()) {
        files.of_arguments(operands, &reading.args, reading.words);
    }
    files.follow_moves();
}

/// The subcommand, options and operands of `call`, if a table describes its program.
pub(crate) fn read<'a>(name: &str, call: &'a Call) -> Option<ParsedArguments<'a>> {
    let (name, words) = (main_name(name), call.args());
    let Some(tool) = table::tool(name) else { return commands::read(name, words) };
    let (args, spec) = (tool.spec.parse(words), Some(tool.spec));
    let mut reading = ParsedArguments {
        args,
        words,
        spec,
        has_spec: tool.is_whole,
        ..ParsedArguments::default()
    };
    reading.only_helps = tool.only_helps(&reading.args, words);
    Some(reading)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::testing;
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
                let (call, mut found) = (testing::call(&argv, &context), Vec::new());
                effects(argv[0], &call, &mut found);
                assert_eq!(
                    found.iter().any(|effect| effect.access != Access::Read),
                    writes,
                    "{line}"
                );
                assert_eq!(may_change_files(argv[0], &call), writes, "{line}");
            }
        }
    }
}
