//! The scripts of `sed`, `awk` and their like, and their input files.

use smallvec::SmallVec;

use crate::fs::effect::Access;
use crate::options::Given;
use crate::programs::inline::sed;
use crate::programs::invocation::Invocation;
use crate::registry::{Handler, Role};
use crate::word::Word;

type Words<'a> = SmallVec<[&'a Word; 4]>;

/// A filter's scripts, and its input files.
pub(super) fn sort<'a>(language: Handler, args: &'a Invocation) -> (Words<'a>, Words<'a>) {
    let mut operands = &args.operands[..];
    let first = operands.first().map_or("", |word| word.marked());
    let is_no_file = match language {
        // BSD's `-i` takes the suffix as the next word: `sed -i '' s/a/b/ file`.
        Handler::Sed => {
            let is_suffix =
                matches!(first, "" | ".bak" | ".orig" | ".old" | ".tmp" | ".backup" | "~");
            // GNU's `-l` takes a line length, and BSD's nothing.
            let is_length = first.parse::<u32>().is_ok() && args.has("-l");
            is_length
                || is_suffix
                    && operands.len() > 1
                    && args.with_role(Role::Edit).any(|given| given.value.is_none())
        }
        Handler::Yq => matches!(first, "e" | "eval" | "ea" | "eval-all"),
        _ => false,
    };
    operands = &operands[usize::from(is_no_file)..];
    let is_text = |given: &&Given| !given.definition.has_role(Role::Reads.name());
    let mut scripts: Words = args
        .with_role(Role::Given)
        .filter(is_text)
        .filter_map(|given| given.value.as_ref())
        .collect();
    let is_given = args.has_role(Role::Given);
    // With one operand, yq takes it for a file if there is one.
    if let Some((script, rest)) = operands.split_first().filter(|_| !is_given)
        && !(language == Handler::Yq && rest.is_empty())
    {
        scripts.push(script);
        operands = rest;
    }
    let is_assignment = |word: &Word| {
        word.prefix().split_once('=').is_some_and(|(name, _)| !name.contains(['/', '.']))
    };
    let files =
        operands.iter().copied().filter(|word| language != Handler::Awk || !is_assignment(word));
    (scripts, files.collect())
}

pub(super) fn is_in_place(args: &Invocation) -> bool {
    args.has_role(Role::Edit)
        || args.values("--include").any(|name| name.prefix().starts_with("inplace"))
}

/// Whether a filter may write a file. It is quick for the common scripts that do not.
pub(super) fn may_write(language: Handler, args: &Invocation) -> bool {
    let writes = |script: &&Word| {
        script.marked().contains(['w', 'W'])
            && sed_files(script).any(|(access, _)| access == Access::Write)
    };
    is_in_place(args) || language == Handler::Sed && sort(language, args).0.iter().any(writes)
}

/// The files that a script of sed's names.
pub(super) fn sed_files(script: &Word) -> impl Iterator<Item = (Access, Word)> {
    sed::commands(script).into_iter().filter_map(|command| match command {
        sed::Command::Read(path) => Some((Access::Read, path)),
        sed::Command::Write(path) => Some((Access::Write, path)),
        sed::Command::Run(_) | sed::Command::RunInput => None,
    })
}
