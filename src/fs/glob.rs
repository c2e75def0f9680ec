//! Listing directories, and expanding globs over them.

use std::sync::Arc;

use gix_glob::wildmatch;
use smol_str::SmolStr;

use super::paths::inside;
use super::view::{Moment, Relevant};
use super::{Kind, Transfer, Version, View};
use crate::answer::{Cause, Known};
use crate::word::{HOLE, Word};
use crate::world::{Child, Entry, check_name};

/// A pattern in `fnmatch` syntax, with its quoted characters escaped.
#[derive(Clone, Debug)]
pub(crate) struct Pattern(pub String);

/// What differs between the globs of the shell and those of other programs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Globbing {
    /// `*` also matches names that start with a dot.
    pub hidden: bool,
    /// `**/` matches any number of directories other than `node_modules`, as in a list of
    /// workspaces. Otherwise it is an error, since zsh and bash disagree about it.
    pub deep: bool,
}

impl Pattern {
    pub fn is_special(&self) -> bool {
        let last_closer = self.0.rfind(']');
        let mut chars = self.0.char_indices();
        while let Some((at, c)) = chars.next() {
            match c {
                '\\' => drop(chars.next()),
                '*' | '?' => return true,
                '[' if last_closer > Some(at + 1) => return true,
                _ => {}
            }
        }
        false
    }

    /// The text that a pattern without special characters matches.
    pub fn literal(&self) -> String {
        let mut chars = self.0.chars();
        std::iter::from_fn(|| {
            chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })
        })
        .collect()
    }

    /// Whether all of `text` matches a special pattern.
    ///
    /// `None` if that depends on the locale, as with `?` and `é`, or could take long to find out.
    pub fn matches(&self, text: &str) -> Option<bool> {
        const MAX_STARS: usize = 8;
        let counts_characters = !text.is_ascii() && self.0.contains(['?', '[']);
        let is_simple =
            !counts_characters && self.0.len() < 1024 && self.0.matches('*').count() <= MAX_STARS;
        is_simple.then(|| wildmatch(self.0.as_str().into(), text.into(), wildmatch::Mode::empty()))
    }
}

impl View<'_> {
    /// The names that may be in `directory` and are `wanted`, sorted.
    pub fn list(
        &self,
        directory: &Word,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Known<Option<Vec<String>>> {
        Ok(self.children(directory)?.map(|children| {
            let names = children.iter().map(|child| &child.name);
            let mut names: Vec<_> = names.filter(|name| wanted(name)).cloned().collect();
            names.sort_unstable();
            names
        }))
    }

    /// What may be in `directory`, in any order. A name that the text removes is still listed.
    pub fn children(&self, directory: &Word) -> Known<Option<Arc<Vec<Child>>>> {
        Moment::now(|now| self.children_at(directory, now))
    }

    fn children_at(&self, directory: &Word, moment: Moment) -> Known<Option<Arc<Vec<Child>>>> {
        let listed = match self.version_at(directory, moment)? {
            Version::OnDisk { path, .. } => self.context.children(&path)?,
            Version::Directory => Some(Arc::default()),
            Version::UnknownText(reason) if self.presence(directory, moment).may_be_directory() => {
                return Err(reason);
            }
            _ => None,
        };
        let (Some(overlay), Some(listed)) = (self.overlay()?, &listed) else { return Ok(listed) };
        let real = self.walk(directory, true, None);
        let key = SmolStr::from(real.folded().marked().trim_end_matches('/'));
        let made = overlay.names_made.range((key.clone(), SmolStr::default())..);
        let made = made.take_while(|(directory, _)| *directory == key).map(|(_, name)| name);
        let mut more: Vec<_> =
            made.filter(|name| !name.contains(HOLE)).map(|name| name.to_string()).collect();
        // A copy of a tree is merged with what was there.
        let records = self.records(directory, moment)?;
        let is_copy = |relevant: &&Relevant| matches!(relevant.record.kind, Kind::Mirrors(..));
        if let Some(Relevant { record, rest: Some(rest) }) = records.iter().rfind(is_copy)
            && let Kind::Mirrors(origin, transfer) = &record.kind
        {
            let before = moment.before(record);
            let since = if *transfer == Transfer::Link { moment.deeper() } else { before };
            for children in
                [self.children_at(&origin.then(rest), since)?, self.children_at(directory, before)?]
            {
                more.extend(
                    children.iter().flat_map(|all| all.iter()).map(|child| child.name.clone()),
                );
            }
        }
        if more.is_empty() {
            return Ok(Some(listed.clone()));
        }
        self.spend(more.len())?;
        // A name that the text has touched may have become something else, so it comes first.
        let mut all: Vec<_> =
            more.into_iter().map(Child::from).chain(listed.iter().cloned()).collect();
        all.sort_by(|one, another| one.name.cmp(&another.name));
        all.dedup_by(|one, another| one.name == another.name);
        Ok(Some(Arc::new(all)))
    }

    /// The paths that `pattern` matches from `directory`, spelt as the pattern is, and sorted.
    pub fn glob(&self, pattern: &Pattern, directory: &Word, how: Globbing) -> Known<Vec<String>> {
        /// More directories than this at one level would take longer than a hook may.
        const MAX_LISTINGS: usize = 500;
        const STEPS_PER_LISTING: usize = 100;
        let unknown = || Cause::Value.because(format!("what {} matches is not known", pattern.0));
        let place = |path: &str| match path {
            "" => directory.clone(),
            _ => Word::from(path).path_from(directory),
        };
        let (mut paths, mut is_listed) = (vec![String::new()], true);
        let mut components = pattern.0.split('/').map(|text| Pattern(text.to_owned())).peekable();
        while let Some(component) = components.next() {
            let slash = if components.peek().is_some() { "/" } else { "" };
            self.spend(paths.len() * (1 + component.0.len() / 16))?;
            is_listed = component.is_special();
            if !is_listed {
                let name = component.literal() + slash;
                paths.iter_mut().for_each(|path| path.push_str(&name));
                continue;
            }
            let is_deep = component.0 == "**" && !slash.is_empty();
            if !how.deep && (component.0 == "**" || paths.len() > MAX_LISTINGS) {
                return Err(unknown());
            }
            let is_shown =
                |name: &str| how.hidden || !name.starts_with('.') || component.0.starts_with('.');
            let mut pending = std::mem::take(&mut paths);
            while let Some(start) = pending.pop() {
                let children = self.children(&place(&start))?.unwrap_or_default();
                self.spend(STEPS_PER_LISTING + children.len())?;
                for Child { name, is_directory } in
                    children.iter().filter(|child| is_shown(&child.name))
                {
                    if !component.matches(name).ok_or_else(unknown)?
                        || !slash.is_empty() && *is_directory == Some(false)
                    {
                        continue;
                    }
                    check_name(name)?;
                    let path = format!("{start}{name}{slash}");
                    if !is_deep {
                        paths.push(path);
                    } else if name != "node_modules"
                        && !self.is_link(&inside(&place(&start), &name.as_str().into()))
                    {
                        pending.push(path);
                    }
                }
                paths.extend(is_deep.then_some(start));
            }
        }
        let mut existing = Vec::with_capacity(paths.len());
        for path in paths {
            let fits = |entry| {
                entry == Entry::Directory
                    || !path.ends_with('/')
                    || self.is_directory(&place(&path)).is_none()
            };
            if is_listed || self.entry(&place(&path))?.is_some_and(fits) {
                existing.push(path);
            }
        }
        existing.sort_unstable();
        Ok(existing)
    }
}
