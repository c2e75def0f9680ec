//! The files that the guard depends on, and whether an effect changes one.
//!
//! A rule's path set answers unknown for `rm "$tmp"`, and the rule decides what to do about that.
//! Self-protection always applies, so it must not stop such everyday commands. A path with holes
//! counts here only when something else points to a protected file: the text names it, the known
//! part of the path is its directory, or a search would come upon it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::Policy;
use crate::answer::{Cause, Truth};
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::paths::{hides, joined};
use crate::fs::{Disk, Target};
use crate::platform::{self, path_text};
use crate::scan::Command;
use crate::word::{Shape, Word};
use crate::world::{Context, is_missing};

/// The protected files, for one request. Nothing is listed or looked at until it is needed.
pub(super) struct ProtectedFiles<'a> {
    policy: &'a Policy,
    text: &'a str,
    context: &'a Context,
    files: OnceCell<Vec<File>>,
    /// The project and the home, as they are written and without links.
    roots: OnceCell<Vec<PathBuf>>,
}

#[derive(Default)]
struct File {
    path: PathBuf,
    /// The path as text, which is quicker to compare.
    text: String,
    real: OnceCell<PathBuf>,
    presence: OnceCell<Presence>,
    is_named: OnceCell<bool>,
    is_globbed: OnceCell<bool>,
}

enum Presence {
    Missing,
    Link,
    There,
}

impl<'a> ProtectedFiles<'a> {
    pub fn new(policy: &'a Policy, text: &'a str, context: &'a Context) -> ProtectedFiles<'a> {
        ProtectedFiles { policy, text, context, files: OnceCell::new(), roots: OnceCell::new() }
    }

    fn files(&self) -> &[File] {
        self.files.get_or_init(|| {
            let paths = self.policy.protected_paths(self.context).into_iter();
            paths.map(|path| File { text: plain(&path), path, ..File::default() }).collect()
        })
    }

    /// Those that exist, in their real directories, and where each leads if it is a link.
    pub fn existing(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for file in self.files().iter().filter(|file| self.exists(&file.path)) {
            let place = file.path.parent().zip(file.path.file_name());
            paths.extend(place.map(|(above, name)| self.context.real_path(above).join(name)));
            paths.push(self.real(file).into());
        }
        paths.dedup();
        paths
    }

    /// Whether `text` names one of the files.
    pub fn is_any_named_in(&self, text: &str) -> bool {
        self.files().iter().any(|file| text.contains(&*distinctive_suffix(&file.path)))
    }

    /// Whether the request's text does.
    pub fn is_any_named(&self) -> bool {
        self.files().iter().any(|file| self.is_named(file))
    }

    /// `command` is what has the effect, unless that is a file tool.
    pub fn changed_by(&self, target: &Target, command: Option<&Command>) -> Truth {
        self.would_change(target, command).and(|| target.effect.happens())
    }

    fn would_change(&self, target: &Target, command: Option<&Command>) -> Truth {
        let effect = &target.effect;
        if effect.access == Access::Read || target.disk == Disk::Foreign {
            return Truth::No;
        }
        if target.real.known().is_none() {
            return Truth::any(self.files().iter().map(|it| self.may_name(target, it, command)));
        }
        let by_git = command.is_some_and(|command| command.git().is_some());
        let by_name = |segments: &Vec<Word>| {
            let name = joined(platform::root(target.real.marked()), segments);
            let reaches = |file| self.reaches(target, name.marked(), file, by_git);
            Truth::any(self.files().iter().map(reaches))
        };
        Truth::any(target.spellings.iter().map(by_name)).or(|| {
            // A hard link would be a name for the file that nothing here can recognise later.
            let linked = effect.origin.as_ref().filter(|_| effect.makes == Makes::Link);
            linked.map_or(Truth::No, |origin| self.changed_by_writing(origin.clone()))
        })
    }

    pub fn changed_by_writing(&self, path: Word) -> Truth {
        self.changed_by(&Target::new(Effect::new(Access::Write, path), self.context), None)
    }

    /// Whether `target`, under one `name` of its own, changes `file`.
    fn reaches(&self, target: &Target, name: &str, file: &File, by_git: bool) -> Truth {
        let effect = &target.effect;
        let look = || match self.context.world().read_link(&file.path) {
            Ok(_) => Presence::Link,
            Err(error) if is_missing(&error) => Presence::Missing,
            Err(_) => Presence::There,
        };
        // Resolving every protected path is slow, and seldom can it change the answer.
        let may_be_linked = last_name(name).eq_ignore_ascii_case(last_name(&file.text))
            || match file.presence.get_or_init(look) {
                Presence::Link => true,
                Presence::There => effect.recursive || effect.makes == Makes::SameContents,
                Presence::Missing => {
                    effect.origin.is_some() && effect.recursive || effect.makes == Makes::Link
                }
            };
        let real = may_be_linked.then(|| path_text(self.real(file)));
        let paths = [Some(&*file.text), real.as_deref()];
        Truth::any(paths.into_iter().flatten().map(|path| match below(path, name) {
            _ if below(name, path).is_some() => Truth::Yes,
            Some(rest) => self.reaches_down(target, name.as_ref(), rest.as_ref(), by_git),
            None => Truth::No,
        }))
    }

    /// Whether an effect on `directory` changes the protected file at `rest` below it.
    /// `by_git` says that git picks which of the files there are touched.
    fn reaches_down(&self, target: &Target, directory: &Path, rest: &Path, by_git: bool) -> Truth {
        let effect = &target.effect;
        let is_chosen = |glob: &str| {
            rest.iter().any(|name| Word::from(Path::new(name)).matches(glob) == Truth::Yes)
        };
        if effect.named.as_ref().is_some_and(|glob| !is_chosen(glob)) {
            return Truth::No;
        }
        let file = directory.join(rest);
        let why = || format!("the files that it picks may include {}", file.display());
        let maybe =
            |may: bool| Truth::from(may).and(|| Truth::Unknown(Cause::Value.because(why())));
        let is_near = !self.is_root_or_above(directory);
        match (effect.access, effect.makes, &effect.origin) {
            (Access::Delete, ..) if by_git && !is_near => maybe(self.exists(&file)),
            (Access::Delete, ..) => self.exists(&file).into(),
            (_, Makes::Link, _) => is_near.into(),
            (_, Makes::SameContents, _) => (is_near && self.exists(&file)).into(),
            _ if !effect.recursive => Truth::No,
            (.., Some(origin)) => match origin.known().map(|origin| Path::new(origin).join(rest)) {
                Some(source)
                    if target.files(self.context).exists(&(*source).into()) == Truth::Yes =>
                {
                    Truth::Yes
                }
                Some(source) if self.exists(&source) => maybe(true),
                Some(_) if target.disk == Disk::Current => Truth::No,
                _ => maybe(is_near || self.text.contains(&*distinctive_suffix(&file))),
            },
            // What `git restore .` takes depends on each file's status, which `git::replacements` reads.
            _ if effect.named.as_ref().is_some_and(|glob| !by_git || glob != "*") => {
                maybe(self.exists(&file))
            }
            _ if is_near => maybe(rest.iter().count() == 1 || self.exists(&file)),
            _ => maybe(self.text.contains(&*distinctive_suffix(&file))),
        }
    }

    /// Whether a path with holes may be `file`, and something in the text points that way.
    fn may_name(&self, target: &Target, file: &File, command: Option<&Command>) -> Truth {
        let (effect, word) = (&target.effect, target.real.with_open_holes(Shape::Text));
        let takes_tree = effect.recursive && effect.access == Access::Delete;
        let names_directory = effect.path.suffix().ends_with('/')
            || command.is_some_and(|command| command.program() == Some("rmdir"));
        // Only an empty directory can go that way.
        let removes_one =
            effect.access == Access::Delete && !takes_tree && !effect.path.may_split();
        if removes_one && names_directory {
            return Truth::No;
        }
        // A formatter changes no setting, and is seldom meant for one.
        if effect.makes == Makes::SameContents && effect.named.is_some() && !self.is_named(file) {
            return Truth::No;
        }
        let fits = |path: &Path| word.may_be_path(path);
        let may_be = |path: &Path| {
            let mut above = path.ancestors().skip(1).filter(|_| takes_tree);
            fits(path)
                || above
                    .any(|above| fits(above) && !self.is_root_or_above(above) && self.exists(path))
        };
        let is_possible =
            may_be(&file.path) || !word.prefix().is_empty() && may_be(self.real(file));
        // `find` comes to each file that is there, but an archive holds what it holds.
        let is_each_file = || {
            let is_argument = |hole| {
                command.iter().flat_map(|own| own.argv()).any(|word| word.holes().contains(hole))
            };
            !word.prefix().is_empty()
                && !target.may_climb()
                && (effect.access == Access::Delete || effect.path.holes().iter().any(is_argument))
        };
        let points_there = || match is_each_file() {
            true => {
                self.exists(&file.path)
                    && !hides(&word, &path_text(self.real(file)))
                    && !hides(&word, &file.text)
            }
            false => !word.suffix().is_empty() || !self.is_root_or_above(Path::new(word.prefix())),
        };
        let is_named = || {
            self.is_named(file)
                || self.is_globbed(file)
                || effect.access == Access::Write && self.has_settings_for(file)
        };
        if is_possible && points_there() || (is_possible || effect.path.may_split()) && is_named() {
            Truth::Unknown(effect.path.reason())
        } else {
            Truth::No
        }
    }

    fn is_named(&self, file: &File) -> bool {
        *file.is_named.get_or_init(|| self.text.contains(&*distinctive_suffix(&file.path)))
    }

    /// Whether the text holds what only a policy, a host's settings or the exceptions would.
    fn has_settings_for(&self, file: &File) -> bool {
        let signs: &[&str] = match file.text.rsplit('.').next() {
            Some("toml") => &["[[rule]]", "[[scope]]", "on_unknown"],
            Some("json") => &["disableAllHooks", "trusted_projects", "paused_rules"],
            _ => &[],
        };
        signs.iter().any(|sign| self.text.contains(sign))
    }

    /// Whether the text has a glob for `file`, as in `git ls-files '*.toml' | xargs rm`.
    fn is_globbed(&self, file: &File) -> bool {
        *file.is_globbed.get_or_init(|| {
            let name = Word::from(Path::new(file.path.file_name().unwrap_or_default()));
            let words = self.text.split([' ', '\'', '"']);
            let mut globs = words.filter(|word| word.len() > 1 && word.contains('*'));
            self.exists(&file.path) && globs.any(|glob| name.matches(glob) == Truth::Yes)
        })
    }

    fn real<'f>(&self, file: &'f File) -> &'f Path {
        file.real.get_or_init(|| self.context.real_path(&file.path))
    }

    fn exists(&self, path: &Path) -> bool {
        self.context.entry(path) != Ok(None)
    }

    /// Whether `directory` is the project, the home or above them, where most files are not ours.
    fn is_root_or_above(&self, directory: &Path) -> bool {
        let roots = self.roots.get_or_init(|| {
            let roots = [self.policy.project.clone()].into_iter().chain(self.context.home());
            roots.flat_map(|root| [self.context.real_path(&root), root]).collect()
        });
        roots.iter().any(|root| root.starts_with(directory))
    }
}

/// `path` without a doubled or final slash, or a `.`.
fn plain(path: &Path) -> String {
    let text = path_text(path);
    if text.contains("//") || text.contains("/./") || text.ends_with('/') {
        path_text(&path.components().collect::<PathBuf>()).into()
    } else {
        text.into()
    }
}

fn last_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// The rest of `path` after `directory`. Case is ignored, as some file systems do.
fn below<'p>(path: &'p str, directory: &str) -> Option<&'p str> {
    let (start, rest) = path.split_at_checked(directory.trim_end_matches('/').len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    start.eq_ignore_ascii_case(&directory[..start.len()]).then_some(rest)
}

/// `.cmdscan.toml` or `.claude/settings.json`: a hidden name, or else a name with its directory.
fn distinctive_suffix(path: &Path) -> Cow<'_, str> {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let above = path.ancestors().nth(if is_hidden { 1 } else { 2 });
    path_text(above.and_then(|above| path.strip_prefix(above).ok()).unwrap_or(path))
}
