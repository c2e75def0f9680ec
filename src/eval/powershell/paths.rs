//! The paths that cmdlets are given: backslashes, drives, wildcards and filters.

use crate::answer::Truth;
use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::fs::paths::{
    each_found, found, found_by_name, inside, is_all_found, last_segment, parent, plain,
};
use crate::programs::wrappers::split_command_line;
use crate::registry::cmdlets::{Bound, Parameter};
use crate::word::{Shape, Word};

/// Whether `object` is a file. Those come down a pipeline as their absolute paths.
pub(super) fn is_file(object: &Word) -> bool {
    !crate::platform::root(object.prefix()).is_empty() || is_all_found(object)
}

fn is_wildcard(path: &Word) -> bool {
    path.marked().contains(['*', '?', '['])
}

/// The drive of `C:\a` or `env:PATH` in lower case, and the rest.
fn drive(path: &Word) -> Option<(String, Word)> {
    let (drive, rest) =
        path.split_once(':').filter(|(_, rest)| !rest.prefix().starts_with("//"))?;
    let drive =
        drive.known().filter(|it| !it.is_empty() && it.bytes().all(|c| c.is_ascii_alphabetic()))?;
    Some((drive.to_ascii_lowercase(), rest))
}

impl Evaluator<'_> {
    /// `path` with slashes, and with the home in place of `~`. A drive that is not here is a hole.
    pub(super) fn path(&self, path: &Word) -> Word {
        let path = self.with_home(path.replace("\\", &"/".into()));
        match drive(&path) {
            Some((drive, rest)) if !cfg!(windows) || drive.len() > 1 => inside(
                &Word::unknown(&format!("the drive {drive}:")),
                &rest.strip_prefix("/").unwrap_or(rest),
            ),
            // `\a` is on the present drive, and is not Git Bash's `/a`.
            None if cfg!(windows) && crate::platform::root(path.marked()) == "/" => {
                Word::from("\\").then(path.slice(1..)).path_from(self.context.start())
            }
            _ => path,
        }
    }

    pub(super) fn with_home(&self, path: Word) -> Word {
        let home = self.active.powershell.as_ref().map(|session| session.home.clone());
        crate::world::with_home(path, || home)
    }

    /// A program's argument, with slashes if it looks like a path of Windows and not like code.
    pub(super) fn argument_path(&self, word: &Word) -> Word {
        let text = word.marked();
        let is_in_path = |c: char| c.is_alphanumeric() || "\\/._-~*\0".contains(c);
        let is_path =
            text.chars().all(is_in_path) && !text.starts_with('\\') && !text.contains(r"\\");
        if is_path { word.replace("\\", &"/".into()) } else { word.clone() }
    }

    /// Replaces the values of each parameter as its roles say.
    pub(super) fn resolve_paths<'p>(
        &mut self,
        parameters: &[Parameter<'p>],
        bound: &mut Bound<'p>,
        state: &mut State,
    ) {
        let default = parameters
            .iter()
            .find(|it| it.has_role("children") || it.has_role("absolute") && bound.has("Name"));
        if let Some(path) = default.filter(|it| !bound.has(it.key) && !it.has_role("rest")) {
            bound.given.insert(0, (*path, vec![".".into()]));
        }
        let children = bound.given.iter().filter(|(it, _)| it.has_role("child"));
        let children: Vec<_> = children.flat_map(|(_, names)| names.clone()).collect();
        for at in 0..bound.given.len() {
            let (parameter, values) = bound.given[at].clone();
            let has = |role| parameter.has_role(role);
            if has("split") {
                bound.given[at].1 = split_command_line(&self.concat_fields(&values, " "));
            } else if ["path", "glob", "children", "absolute", "dotnet"].into_iter().any(has) {
                let mut paths = Vec::new();
                for value in &values {
                    if self.is_on_provider(value, bound) {
                        continue;
                    }
                    let join = |path: Word, child: &Word| {
                        let child = child.replace("\\", &"/".into());
                        inside(&path, &child.strip_prefix("/").unwrap_or(child))
                    };
                    let mut path = children.iter().fold(self.path(value), join);
                    if has("dotnet") {
                        path = path.path_from(&self.session().directory);
                    } else if has("absolute") || has("children") {
                        path = plain(&path.path_from(&self.cwd(state)));
                    }
                    match has("glob") || has("children") {
                        true => paths.extend(self.items(path, has("children"), bound, state)),
                        false => paths.push(path),
                    }
                }
                bound.given[at].1 = paths;
            }
        }
    }

    /// Notes in `bound` if `path` is one of PowerShell's own, such as `env:PATH`.
    fn is_on_provider(&self, path: &Word, bound: &mut Bound) -> bool {
        let is_own = |drive: &str| matches!(drive, "env" | "variable" | "function" | "alias");
        let Some((drive, name)) = drive(path).filter(|(drive, _)| is_own(drive)) else {
            return false;
        };
        bound.add("Provider=", Vec::new());
        let name = name.strip_prefix("\\").or_else(|| name.strip_prefix("/")).unwrap_or(name);
        if drive == "env" {
            let all = self
                .context
                .world()
                .variable_names()
                .filter(|_| is_wildcard(&name) && !name.is("*"));
            let matches = |own: &&String| {
                Word::from(own.to_uppercase()).matches(&name.marked().to_uppercase()) == Truth::Yes
            };
            let mut names: Vec<_> =
                all.iter().flatten().filter(matches).map(|it| it.as_str().into()).collect();
            names.push(if name.is("") { "*".into() } else { name.clone() });
            bound.add("Env=", names);
        }
        true
    }

    /// The files that `path` stands for, given the cmdlet's filters. One that `lists` goes into a directory.
    fn items(
        &mut self,
        mut path: Word,
        lists: bool,
        bound: &Bound,
        state: &mut State,
    ) -> Vec<Word> {
        let recurses = bound.has("Recurse") || bound.has("Depth");
        let mut names: Vec<_> = bound.values("Include").cloned().collect();
        if names.is_empty() {
            names.extend(bound.values("Filter").cloned());
        }
        if path.suffix().ends_with("/*.*") {
            path = path.slice(..path.marked().len() - ".*".len());
        }
        // `Get-ChildItem -Recurse src/*.rs` searches all of `src`, and so does `src/a.rs`.
        let call = self.here(state);
        let is_name = || {
            path.file_name().is_some_and(|name| is_wildcard(&name.into()))
                || !is_wildcard(&path)
                    && self.files(&call).is_directory(&call.path(&path)) == Some(false)
        };
        if lists && recurses && is_name() {
            names.extend(names.is_empty().then(|| last_segment(&path)));
            path = parent(&path);
        }
        names.retain(|name| !name.is("*"));
        // `Get-ChildItem *` lists the directories themselves, but with `-Exclude` what is in them.
        let excludes = bound.has("Exclude");
        let enters =
            lists && (recurses || excludes || !is_wildcard(&path)) || recurses && !names.is_empty();
        let narrows = ["Exclude", "Directory", "Hidden", "Attributes", "ReadOnly", "System"]
            .iter()
            .any(|it| bound.has(it));
        let (is_matched, hidden) = (is_wildcard(&path), bound.has("Force") || bound.has("Hidden"));
        let mut items = Vec::new();
        for item in self.matches(path, hidden, state) {
            let is_directory = enters.then(|| self.files(&call).is_directory(&call.path(&item)));
            let fits = |glob: &Word| glob.known().map(|glob| last_segment(&item).matches(glob));
            let is_wanted = (names.is_empty()
                || names.iter().any(|it| fits(it) != Some(Truth::No)))
                && bound.values("Exclude").all(|it| fits(it) != Some(Truth::Yes));
            let stays = matches!(is_directory, None | Some(Some(false)));
            items.extend(
                (is_wanted && (stays || is_matched && !names.is_empty())).then(|| item.clone()),
            );
            if stays {
                continue;
            } else if names.is_empty() && is_directory == Some(None) && item.known().is_some() {
                items.push(item.then(found()));
            } else if names.is_empty() {
                let is_all = !narrows && (recurses || !bound.has("File"));
                items.push(inside(&item, &if is_all { each_found() } else { found() }));
            }
            for name in &names {
                match name.known() {
                    Some(name) if recurses => items.push(inside(&item, &found_by_name(name))),
                    Some(_) => items.extend(self.matches(inside(&item, name), hidden, state)),
                    None => items.push(inside(&item, &found())),
                }
            }
        }
        items
            .into_iter()
            .map(|it| if it.may_split() { it.with_open_holes(Shape::Text) } else { it })
            .collect()
    }
}
