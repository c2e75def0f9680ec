//! Tools that pack and unpack files.

use std::path::Path;

use super::files::{Files, skipped};
use crate::fs::effect::Access;
use crate::fs::paths::inside;
use crate::programs::invocation::Invocation;
use crate::registry::Role;
use crate::word::{HoleKind, Word};

fn any_member() -> Word {
    Word::member("a name in the archive")
}

/// Whether `members` are the very paths that unpacking writes.
fn are_exact_names(members: &[&Word], args: &Invocation) -> bool {
    let is_glob = |name: &&Word| name.marked().contains(['*', '?', '[']);
    !members.is_empty() && !args.has_role(Role::Renames) && !members.iter().any(is_glob)
}

/// The directory, if it is known and `path` stands for whatever an archive puts there.
pub(crate) fn unpacked_into(path: &Word) -> Option<&Path> {
    let directory = path.prefix();
    (directory.ends_with('/') && path.slice(directory.len()..).is_hole(HoleKind::Member))
        .then(|| Path::new(directory))
}

impl Files<'_> {
    /// Replaces each file by one with the suffix, or when unpacking by one that has lost its own.
    pub(super) fn compress(&mut self, args: &Invocation) {
        let suffix = args.role_value(Role::Suffix).filter(|_| !args.has_role(Role::Unpack));
        let removes = args.has_role(Role::Remove) || !args.has_role(Role::Keep);
        for &file in args.operands.iter().filter(|file| !file.is("-")) {
            let recursive = args.has_role(Role::Recursive);
            self.add(Access::Read, file).recursive = recursive;
            if args.has_role(Role::Print) {
                continue;
            }
            let made = match (suffix, file.suffix().rsplit_once('.')) {
                _ if recursive => file.clone(),
                (Some(suffix), _) => file.then(suffix),
                (None, Some((_, ending))) => {
                    let stem = file.slice(..file.marked().len() - ending.len() - 1);
                    stem.then(if ending.starts_with('t') { ".tar" } else { "" })
                }
                (None, None) => file.clone(),
            };
            if !args.has_role(Role::Writes) {
                self.add(Access::Write, &made).recursive = recursive;
            }
            if removes && !recursive {
                self.add(Access::Delete, file);
            }
        }
    }

    pub(super) fn tar(&mut self, args: &Invocation) {
        let packs = args.has_role(Role::Pack);
        let access = if packs || args.has_role(Role::Edit) { Access::Write } else { Access::Read };
        self.each(access, args.value("--file"));
        let unpacks = args.has_role(Role::Unpack) && !args.has_role(Role::Print);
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
        let are_named = are_exact_names(&args.operands, args);
        for name in args.operands.iter().filter(|_| packs || unpacks && are_named) {
            let path = name.path_from(&directory_before(args.index_of(name)));
            if unpacks {
                self.add(Access::Write, &path).recursive = true;
            } else {
                self.pack(&path, args);
            }
        }
        if unpacks && args.has_role(Role::Anywhere) {
            self.add(Access::Write, &any_member());
        } else if unpacks && !are_named {
            self.add(Access::Write, &inside(&directory_before(usize::MAX), &any_member()));
        }
    }

    fn pack(&mut self, path: &Word, args: &Invocation) {
        let accesses =
            [Access::Read].into_iter().chain(args.has_role(Role::Remove).then_some(Access::Delete));
        let recursive = !self.is_file(path);
        for access in accesses {
            let effect = self.add(access, path);
            (effect.recursive, effect.skipped) = (recursive, skipped(args));
        }
    }

    pub(super) fn zip(&mut self, args: &Invocation) {
        let Some((&archive, names)) = args.operands.split_first() else { return };
        let has_suffix = archive.file_name().is_none_or(|name| name.contains('.') || name == "-");
        self.each(Access::Write, [&archive.then(if has_suffix { "" } else { ".zip" })]);
        // The words after `-x` and `-i` are globs, up to the next option.
        let option_before = |name: &Word| {
            let index = args.words.element_offset(name)?;
            let at = args.options.partition_point(|given| given.index < index).checked_sub(1)?;
            Some(args.options[at].definition.name())
        };
        let after = |option| names.iter().filter(move |name| option_before(name) == Some(option));
        let excluded: Vec<_> =
            after("--exclude").filter_map(|glob| glob.known()).map(Into::into).collect();
        let is_glob = |name: &Word| matches!(option_before(name), Some("--exclude" | "--include"));
        for name in names.iter().filter(|name| !is_glob(name)) {
            let effect = self.add(Access::Read, name);
            (effect.recursive, effect.skipped) = (args.has_role(Role::Recursive), excluded.clone());
            if args.has_role(Role::Remove) {
                self.add(Access::Delete, name).recursive = args.has_role(Role::Recursive);
            }
        }
    }

    pub(super) fn unzip(&mut self, args: &Invocation) {
        let Some((&archive, names)) = args.operands.split_first() else { return };
        self.add(Access::Read, archive);
        let directory = args.value("-d").cloned().unwrap_or(".".into());
        let are_named = are_exact_names(names, args) && !args.has("-x");
        let any = [&any_member()];
        let names = if are_named { names } else { &any };
        for name in names.iter().filter(|_| !args.has_role(Role::Print)) {
            self.add(Access::Write, &inside(&directory, name));
        }
    }
}
