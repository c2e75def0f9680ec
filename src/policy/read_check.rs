//! What an `allow` of `@read-only` lets an agent look at.
//!
//! A command that changes nothing may still show the agent a private file or a secret. So it is
//! approved only if all that it reads lies in the project, its worktrees, a scope, a temporary
//! directory or the rule's own `reads`, and none of it is a secret.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::judge::Judge;
use super::repository_top;
use super::rule::Rule;
use super::scope::ScopeSet;
use crate::answer::{Cause, Reason, Truth};
use crate::call::Mode;
use crate::classes::{Class, holds_secret, seems_secret};
use crate::fs::effect::{Access, Effect};
use crate::fs::paths::{plain, start_of};
use crate::names::is_among;
use crate::programs::read_only::{Extent, Harmless, Obstacle, Proven, Read, has_forms};
use crate::programs::{Route, forms};
use crate::scan::{Command, Gap, Role, Scan};
use crate::secrets::secret_in;
use crate::syntax::{Node, Part};
use crate::text::redact;
use crate::word::{Shape, Word};
use crate::world::{Context, Entry};

/// Past this many names below one directory, a command is not approved.
const MAX_NAMES: usize = 50_000;

/// The places that may be read, for one request.
pub(super) struct ReadCheck<'a> {
    /// One for each file that may allow.
    judges: &'a [Judge<'a>],
    scan: &'a Scan,
    project: &'a Path,
    /// The project and the top of its repository, without links.
    tops: [OnceCell<Option<PathBuf>>; 2],
}

/// An `allow` of `@read-only`, with the judge of its file.
pub(super) type AllowRule<'a> = (Judge<'a>, &'a Rule);

impl<'a> ReadCheck<'a> {
    pub fn new(judges: &'a [Judge<'a>], scan: &'a Scan, project: &'a Path) -> ReadCheck<'a> {
        ReadCheck { judges, scan, project, tops: Default::default() }
    }

    /// Checks all that `command`, which is proven `harmless`, gets to see.
    pub fn check(&self, command: &Command, harmless: &Harmless, by: AllowRule) -> Proven {
        harmless.caveat.clone().map_or(Ok(()), Err)?;
        let is_listed = |name: &str| has_forms(name.split(' ').next().unwrap_or(""));
        for step in command.via().into_iter().filter(|step| step.route() == Route::Wrapper) {
            if !is_listed(step.name()) {
                let why = "may give access to files that the agent cannot read";
                return Err(Obstacle::at(&step.name().into(), why));
            }
        }
        self.check_secrets(command)?;
        let read = |path: &Word, extent| Read { word: path.clone(), path: path.clone(), extent };
        let redirected = command.call.redirections.iter();
        let redirected =
            redirected.filter(|file| !matches!(file.mode, Mode::Replace | Mode::Append));
        // Many programs read their directory without naming it.
        let is_program = command.role == Role::Program && !command.argv().is_empty();
        let here = is_program.then(|| read(command.cwd(), Extent::Names));
        let unnamed = redirected.map(|file| read(&file.path, Extent::Contents));
        let reader = Reader { check: self, command, by };
        for read in harmless.reads.iter().cloned().chain(unnamed) {
            reader.check_read(&read, harmless.follows_links)?;
        }
        let follows_here = harmless.follows_links
            && harmless.reads.iter().all(|it| it.word.is("-") || !self.is_directory(&it.path));
        here.map_or(Ok(()), |here| reader.check_read(&here, follows_here))
    }

    fn context(&self) -> &Context {
        self.scan.commands().first().map_or(self.scan.context(), |it| it.call.context())
    }

    fn is_directory(&self, path: &Word) -> bool {
        path.known()
            .is_some_and(|it| self.context().entry(Path::new(it)) == Ok(Some(Entry::Directory)))
    }

    /// Whether `path`, which has no links, may be read under any `allow` of `@read-only`.
    fn is_open(&self, path: &Path) -> bool {
        let context = self.context();
        let is_below = |at: usize, top: &dyn Fn() -> &'a Path| {
            // The home is no project, even if the agent starts there or git tracks it.
            let home = || context.home().map(|home| context.real_path(&home));
            let real = || {
                Some(context.real_path(top())).filter(|it| {
                    it.parent().is_some() && home().is_none_or(|home| !home.starts_with(it))
                })
            };
            self.tops[at].get_or_init(real).as_ref().is_some_and(|top| path.starts_with(top))
        };
        let is_elsewhere_open = |judge: &Judge| {
            let scopes = ScopeSet::new(judge.layer, context);
            let own = || scopes.repository_of(self.project).ok().flatten();
            scopes.is_temporary(path)
                || scopes.scopes().iter().any(|(top, _)| path.starts_with(top))
                || scopes.repository_of(path).is_ok_and(|it| it.is_some() && it == own())
        };
        is_below(0, &|| self.project)
            || is_below(1, &|| repository_top(self.project, context))
            || self.judges.iter().any(is_elsewhere_open)
    }

    fn check_secrets(&self, command: &Command) -> Proven {
        // The files that a search comes upon are looked at one by one instead.
        let is_about_found = |reason: &Reason| {
            let words = self.scan.commands().iter().flat_map(Command::argv);
            let mut holes = words.flat_map(Word::holes).filter(|hole| hole.is_found());
            holes.any(|hole| Word::from(hole.clone()).reason() == *reason)
        };
        for found in command.evidence(Class::RevealSecret).iter() {
            match found {
                Ok(evidence) => return Err(Cause::Value.because(format!("it {evidence}")).into()),
                Err(reason) if !is_about_found(reason) => return Err(reason.clone().into()),
                Err(_) => {}
            }
        }
        // `env | xargs ls` shows the values in an error, which `@reveal-secret` does not follow.
        let is_filter = |name| is_among(name, "grep cut sort head tail wc echo cd true");
        let is_followed =
            |it: &'a Command| std::ptr::eq(it, command) || it.program().is_some_and(is_filter);
        match self.prints_secrets(command) && !self.scan.commands().iter().all(is_followed) {
            true => Err(Obstacle::at(&command.argv()[0], "may print secrets")),
            false => Ok(()),
        }
    }

    fn prints_secrets(&self, command: &Command) -> bool {
        let args = command.call.args();
        let is_option = |word: &Word| word.prefix().starts_with('-');
        match command.program() {
            Some("env") => {
                args.last().is_none_or(|it| is_option(it) || it.marked().contains('='))
                    || args.iter().any(is_option)
                        && command.prove_program().is_ok_and(|it| !it.runs)
            }
            Some("set" | "export" | "declare" | "typeset" | "local") => {
                args.iter().all(|it| it.is("--"))
            }
            Some("printenv") => {
                args.iter().all(is_option)
                    || args.iter().any(|it| it.known().is_none_or(|name| self.is_secret(name)))
            }
            _ => forms::secrets(&command.call).prints_own != Truth::No,
        }
    }

    fn is_secret(&self, variable: &str) -> bool {
        let value = self.context().world().variable(variable);
        value.is_some_and(|value| secret_in(variable, &value).is_some())
    }

    /// A place where the text expands a secret variable. Even an error message may show its value.
    pub fn secret_expansion(&self) -> Option<Gap> {
        self.scan.nodes().find_map(|(node, outer)| {
            let Node::Word(word) = node else { return None };
            let name = word.parts().iter().find_map(|part| match part {
                Part::Parameter(it) if self.is_secret(&it.name) => Some(&it.name),
                _ => None,
            })?;
            let reason = Cause::Value.because(format!("`${name}` holds a secret"));
            Some(Gap { span: outer.unwrap_or(word.span), reason, chain: Default::default() })
        })
    }
}

/// One command's reads, under one rule.
struct Reader<'a> {
    check: &'a ReadCheck<'a>,
    command: &'a Command,
    by: AllowRule<'a>,
}

impl Reader<'_> {
    fn check_read(&self, read: &Read, follows_links: bool) -> Proven {
        let Read { word, path, extent } = read;
        if word.is("-")
            || path.known().is_some() && Effect::new(Access::Read, path.clone()).is_on_stream()
        {
            return Ok(());
        }
        let unknown_part = &path.marked()[path.prefix().len()..];
        if path.holes().iter().any(|hole| hole.shape() >= Shape::Text && !hole.is_found())
            || unknown_part.contains("..")
            || !Path::new(path.prefix()).has_root()
        {
            return Err(Obstacle::at(word, "may be any path"));
        }
        let start = start_of(path)
            .filter(|start| self.check.context().entry(Path::new(start.marked())) != Ok(None));
        let top = match path.known() {
            Some(_) => path.clone(),
            None => start.unwrap_or_else(|| path.slice(..=path.prefix().rfind('/').unwrap_or(0))),
        };
        self.check_file(&top, *extent).map_err(|why| Obstacle::at(word, why))?;
        if *extent != Extent::Names && seems_secret(&top, &self.command.call) {
            return Err(Obstacle::at(word, "is ignored by git, and its name suggests a secret"));
        }
        self.check_below(&top, read, follows_links).map_err(|why| Obstacle::at(word, why))
    }

    /// Checks one known path. The error completes a sentence that starts with its name.
    fn check_file(&self, path: &Word, extent: Extent) -> Result<(), &'static str> {
        const OUTSIDE: &str = "is outside the project and not in the rule's `reads`";
        let target = self.command.call.files().target(Effect::new(Access::Read, path.clone()));
        let target = target.map_err(|_| "may be any path")?;
        let is_open =
            |place: &Word| place.known().is_some_and(|it| self.check.is_open(Path::new(it)));
        // The links in `/proc/self` lead elsewhere for the command than they do for cmdscan.
        let is_sure = !plain(path).prefix().starts_with("/proc/");
        let is_inside = is_sure && target.places().all(is_open);
        if !is_inside && !self.by.0.holds(self.by.1, &target) {
            return Err(OUTSIDE);
        }
        let has_password = |config: &str| {
            let text =
                self.check.context().read(Path::new(config)).ok().flatten().unwrap_or_default();
            let is_sensitive = |line: &str| {
                line.contains("extraheader") || line.contains("http") && redact(line) != line
            };
            String::from_utf8_lossy(&text).lines().any(is_sensitive)
        };
        let is_secret = |name: &Word| {
            holds_secret(name.marked(), &self.command.call)
                || name.marked().ends_with("/.git/config") && has_password(name.marked())
        };
        let mut names = std::iter::once(path).chain(target.places());
        match extent != Extent::Names && names.any(is_secret) {
            true => Err("holds a secret"),
            false => Ok(()),
        }
    }

    /// Checks the files below `top` that `read` comes to without naming them.
    fn check_below(&self, top: &Word, read: &Read, follows_links: bool) -> Result<(), String> {
        // Whether it may print any of those files. If not, only where links lead is in question.
        let opens_all = read.extent == Extent::Tree
            || read.extent == Extent::Contents && read.path.has_open_hole();
        if !opens_all && !follows_links {
            return Ok(());
        }
        let (context, wanted) = (self.check.context(), read.path.with_open_holes(Shape::Text));
        // In `*/a`, a link leads to the file without being it.
        let passes_links = follows_links || wanted.marked()[wanted.prefix().len()..].contains('/');
        let fits = |path: &Path| wanted.may_be_path(path);
        let is_secret = |path: &Path| holds_secret(&path.to_string_lossy(), &self.command.call);
        let top = PathBuf::from(top.marked());
        let mut pending = vec![(fits(&top), top)];
        let mut count = 0;
        while let Some((is_wanted, directory)) = pending.pop() {
            if context.entry(&directory) != Ok(Some(Entry::Directory)) {
                continue;
            }
            let children =
                context.children(&directory).map_err(|why| format!("is not known, as {why}"))?;
            for child in children.iter().flat_map(|all| all.iter()) {
                count += 1;
                if count > MAX_NAMES {
                    return Err(format!("leads to more than {MAX_NAMES} files"));
                }
                let path = directory.join(&child.name);
                let is_wanted = is_wanted || fits(&path);
                let is_directory = context.is_directory(&path, child);
                let needs_look = match child.is_directory {
                    None => is_wanted || is_directory && passes_links,
                    Some(_) => is_wanted && opens_all && is_secret(&path),
                };
                if needs_look {
                    let file = Word::from(&*path);
                    let checked = self.check_file(&file, read.extent);
                    checked.map_err(|why| format!("may lead to {file}, which {why}"))?;
                }
                if is_directory
                    && (child.is_directory.is_some() || needs_look)
                    && !path.ends_with(".git/objects")
                {
                    pending.push((is_wanted, path));
                }
            }
        }
        Ok(())
    }
}
