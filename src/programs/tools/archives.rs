//! Tools that pack and unpack files.

use std::borrow::Cow;
use std::path::Path;

use super::files::{Files, skipped};
use crate::options::{Parsed, Spec, Takes};
use crate::programs::effect::Access;
use crate::programs::paths::inside;
use crate::word::Word;

/// Rewrites tar's old style, `cf out.tar a`, as `-c -f out.tar a`.
pub(super) fn with_dashes<'a>(words: &'a [Word], spec: &Spec) -> Cow<'a, [Word]> {
    let Some(letters) = words.first().and_then(Word::known).filter(|first| !first.starts_with('-'))
    else {
        return words.into();
    };
    let (mut rewritten, mut rest) = (Vec::new(), words[1..].iter().cloned());
    for option in letters.chars().map(|letter| format!("-{letter}")) {
        let takes_value = spec.find(&option).is_some_and(|found| found.takes() == Takes::Value);
        rewritten.push(Word::from(option));
        rewritten.extend(takes_value.then(|| rest.next()).flatten());
    }
    rewritten.extend(rest);
    rewritten.into()
}

fn any_member() -> Word {
    Word::unknown("a name in the archive")
}

/// The directory, if it is known and `path` stands for whatever an archive puts there.
pub(crate) fn unpacked_into(path: &Word) -> Option<&Path> {
    let directory = path.prefix();
    (directory.ends_with('/') && path.slice(directory.len()..) == any_member())
        .then(|| Path::new(directory))
}

impl Files<'_> {
    /// Replaces each file by one with `suffix`, or without a suffix by one that has lost its own.
    pub(super) fn compress(&mut self, suffix: Option<&str>, args: &Parsed) {
        let keeps_by_default = self.call.program().is_some_and(|name| name.ends_with("zstd"));
        let removes = args.has_role("remove") || !(keeps_by_default || args.has_role("keep"));
        for &file in args.operands.iter().filter(|file| !file.is("-")) {
            let recursive = args.has_role("recursive");
            self.add(Access::Read, file).recursive = recursive;
            if args.has_role("print") {
                continue;
            }
            let made = match (suffix, file.suffix().rsplit_once('.')) {
                _ if recursive => file.clone(),
                (Some(suffix), _) => file.then(args.role_value("suffix").unwrap_or(&suffix.into())),
                (None, Some((_, ending))) => {
                    let stem = file.slice(..file.marked().len() - ending.len() - 1);
                    stem.then(if ending.starts_with('t') { ".tar" } else { "" })
                }
                (None, None) => file.clone(),
            };
            if !args.has_role("write") {
                self.add(Access::Write, &made).recursive = recursive;
            }
            if removes && !recursive {
                self.add(Access::Delete, file);
            }
        }
    }

    /// `args` were parsed from `words`.
    pub(super) fn tar(&mut self, args: &Parsed, words: &[Word]) {
        let packs = args.has_role("pack");
        let access = if packs || args.has_role("edit") { Access::Write } else { Access::Read };
        self.each(access, args.value("--file"));
        let unpacks = args.has_role("unpack") && !args.has_role("print");
        // Each `-C` applies to the names after it.
        let mut changes = args.options.iter().filter(|given| given.definition.is("-C")).peekable();
        let mut directory = self.call.cwd.clone();
        let mut directory_before = |index: usize| {
            while let Some(given) = changes.next_if(|given| given.index < index) {
                directory =
                    given.value.as_ref().map_or(directory.clone(), |to| to.path_from(&directory));
            }
            directory.clone()
        };
        let are_named = !args.operands.is_empty()
            && !args.has_role("renames")
            && !args.operands.iter().any(|name| name.marked().contains(['*', '?', '[']));
        for name in args.operands.iter().filter(|_| packs || unpacks && are_named) {
            let path =
                name.path_from(&directory_before(words.element_offset(name).unwrap_or(usize::MAX)));
            if unpacks {
                self.add(Access::Write, &path).recursive = true;
            } else {
                self.pack(&path, args);
            }
        }
        if unpacks && args.has_role("anywhere") {
            self.add(Access::Write, &any_member());
        } else if unpacks && !are_named {
            self.add(Access::Write, &inside(&directory_before(usize::MAX), &any_member()));
        }
    }

    fn pack(&mut self, path: &Word, args: &Parsed) {
        let accesses =
            [Access::Read].into_iter().chain(args.has_role("remove").then_some(Access::Delete));
        let recursive = !self.is_file(path);
        for access in accesses {
            let effect = self.add(access, path);
            (effect.recursive, effect.skipped) = (recursive, skipped(args));
        }
    }

    /// `args` were parsed from `words`.
    pub(super) fn zip(&mut self, args: &Parsed, words: &[Word]) {
        let Some((&archive, names)) = args.operands.split_first() else { return };
        let has_suffix = archive.file_name().is_none_or(|name| name.contains('.') || name == "-");
        self.each(Access::Write, [&archive.then(if has_suffix { "" } else { ".zip" })]);
        // The words after `-x` and `-i` are globs, up to the next option.
        let option_before = |name: &Word| {
            let index = words.element_offset(name)?;
            let at = args.options.partition_point(|given| given.index < index).checked_sub(1)?;
            Some(args.options[at].definition.name())
        };
        let after = |option| names.iter().filter(move |name| option_before(name) == Some(option));
        let excluded: Vec<_> =
            after("--exclude").filter_map(|glob| glob.known()).map(Into::into).collect();
        for name in names
            .iter()
            .filter(|name| !matches!(option_before(name), Some("--exclude" | "--include")))
        {
            let effect = self.add(Access::Read, name);
            (effect.recursive, effect.skipped) = (args.has_role("recursive"), excluded.clone());
            if args.has_role("remove") {
                self.add(Access::Delete, name).recursive = args.has_role("recursive");
            }
        }
    }

    pub(super) fn unzip(&mut self, args: &Parsed) {
        let Some((&archive, names)) = args.operands.split_first() else { return };
        self.add(Access::Read, archive);
        let directory = args.value("-d").cloned().unwrap_or(".".into());
        let are_named = !names.is_empty()
            && !args.has("-x")
            && !args.has_role("renames")
            && !names.iter().any(|name| name.marked().contains(['*', '?', '[']));
        let any = [&any_member()];
        let names = if are_named { names } else { &any };
        for name in names.iter().filter(|_| !args.has_role("print")) {
            self.add(Access::Write, &inside(&directory, name));
        }
    }
}
