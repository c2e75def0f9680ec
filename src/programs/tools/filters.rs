//! Tools that search, filter or reformat text: `grep`, `sed`, `awk`, `jq` and formatters.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::files::{Files, skipped};
use crate::fs::effect::{Access, Makes};
use crate::names::expand_braces;
use crate::options::Given;
use crate::programs::inline::sed;
use crate::programs::invocation::Invocation;
use crate::registry::{Handler, Role};
use crate::word::Word;

type Words<'a> = SmallVec<[&'a Word; 4]>;

impl Files<'_> {
    pub(super) fn search(&mut self, paths: &[&Word], args: &Invocation) {
        let here = Word::from(".");
        let searches_here = paths.is_empty()
            && (args.has_role(Role::Recursive) || args.has_role(Role::Here) && !self.call.is_fed);
        for path in paths.iter().copied().chain(searches_here.then_some(&here)) {
            let Some(globs) = searched_names(args).filter(|_| !path.is("-")) else {
                self.each(Access::Read, [path]);
                continue;
            };
            for glob in globs {
                let effect = self.add(Access::Read, path);
                (effect.named, effect.skipped) = (Some(glob), skipped(args));
            }
        }
    }

    pub(super) fn filter(&mut self, language: Handler, args: &Invocation) {
        let (scripts, input) = scripts_and_files(language, args);
        let scripts = scripts.into_iter().filter(|_| language == Handler::Sed);
        for (access, path) in scripts.flat_map(sed_files) {
            self.add(access, &path);
        }
        let in_place = is_in_place(args);
        self.input(&input, args, in_place);
        // `sed $FLAGS script file` may have `-i` among its flags.
        let flags = args.open.filter(|word| word.may_split() && word.marked() == "\0");
        let is_early = |word: &&Word| args.operands.first() == Some(word);
        self.each(Access::Write, flags.filter(|word| language == Handler::Sed && is_early(word)));
    }

    /// Adds the files that a filter reads and may change in place.
    pub(super) fn input(&mut self, files: &[&Word], args: &Invocation, in_place: bool) {
        self.each(Access::Read, files.iter().copied());
        let suffix = args.role_value(Role::Edit).filter(|suffix| !suffix.is(""));
        for file in files.iter().filter(|file| in_place && !file.is("-")) {
            if let Some(suffix) = suffix {
                self.add(Access::Write, &file.then(suffix));
            }
            self.add(Access::Write, file).makes = Makes::Edit;
        }
    }

    pub(super) fn format(&mut self, args: &Invocation) {
        let names = args.role_value(Role::Only).map_or("*", Word::marked);
        let rewrites = args.has_role(Role::Edit) && !args.has_role(Role::Check);
        self.each(Access::Read, args.operands.iter().copied());
        let here = Word::from(".");
        let starts_here = args.operands.is_empty() && args.has_role(Role::Here);
        let paths = args.operands.iter().copied().chain(starts_here.then_some(&here));
        for path in paths.filter(|path| rewrites && !path.is("-")) {
            let (path, names) = below_glob(path).unwrap_or((path.clone(), names));
            if self.is_directory(&path) == Some(false) {
                self.add(Access::Write, &path).makes = Makes::Edit;
                continue;
            }
            for glob in names.split(' ') {
                let effect = self.add(Access::Write, &path);
                (effect.recursive, effect.named) = (true, Some(glob.into()));
                effect.makes = Makes::SameContents;
            }
        }
    }
}

/// The directory and the names of a glob that the tool expands itself, such as `src/**/*.ts`.
fn below_glob(glob: &Word) -> Option<(Word, &str)> {
    let text = glob.known()?;
    let directory = text[..text.find(['*', '{'])?].rsplit_once('/').map_or(".", |(above, _)| above);
    let names = text.rsplit('/').next().filter(|names| !names.contains(['{', '}']));
    Some((directory.into(), names.unwrap_or("*")))
}

/// The globs of the only names that a search looks in, if `args` give such globs.
pub(super) fn searched_names(args: &Invocation) -> Option<Vec<SmolStr>> {
    const MAX_GLOBS: usize = 16;
    let first = args.with_role(Role::Only).next()?;
    // With an `--exclude` first, grep also searches what no glob matches.
    if args.get("--exclude").is_some_and(|exclude| exclude.index < first.index) {
        return None;
    }
    let mut globs = Vec::new();
    for given in args.with_role(Role::Only) {
        let glob = given.value.as_ref()?.known()?;
        let name = glob.rsplit('/').next().filter(|name| !name.is_empty())?;
        if !glob.starts_with('!') {
            globs.extend(expand_braces(name).into_iter().map(SmolStr::from));
        }
    }
    let is_plain = |glob: &SmolStr| !glob.contains(['{', '}']);
    ((1..=MAX_GLOBS).contains(&globs.len()) && globs.iter().all(is_plain)).then_some(globs)
}

/// A filter's scripts, and its input files.
fn scripts_and_files<'a>(language: Handler, args: &'a Invocation) -> (Words<'a>, Words<'a>) {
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
    let given = args.with_role(Role::Given).filter(is_text);
    let mut scripts: Words = given.flat_map(|given| &given.value).collect();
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

fn is_in_place(args: &Invocation) -> bool {
    args.has_role(Role::Edit)
        || args.values("--include").any(|name| name.prefix().starts_with("inplace"))
}

/// Whether a filter may write a file. It is quick for the common scripts that do not.
pub(super) fn may_write(language: Handler, args: &Invocation) -> bool {
    let writes = |script: &&Word| {
        script.marked().contains(['w', 'W'])
            && sed_files(script).any(|(access, _)| access == Access::Write)
    };
    is_in_place(args)
        || language == Handler::Sed && scripts_and_files(language, args).0.iter().any(writes)
}

/// The files that a script of sed's names.
fn sed_files(script: &Word) -> impl Iterator<Item = (Access, Word)> {
    sed::commands(script).into_iter().filter_map(|command| match command {
        sed::Command::Read(path) => Some((Access::Read, path)),
        sed::Command::Write(path) => Some((Access::Write, path)),
        sed::Command::Run(_) | sed::Command::RunInput => None,
    })
}
