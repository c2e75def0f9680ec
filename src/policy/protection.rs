//! The guard's guard: an agent cannot change the files that it depends on, nor uninstall it.
//!
//! Something that is wholly unknown, such as `rm "$tmp"` or `eval "$x"`, could change anything. It
//! counts here only when the text also names a protected file.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::decide::Deed;
use super::objection::{Ground, Objections, Part};
use super::{Decision, PROJECT_FILE, Policy};
use crate::answer::{Cause, Truth};
use crate::call::program_name;
use crate::options::Spec;
use crate::programs;
use crate::programs::effect::{Access, Effect, Makes};
use crate::query::may_climb;
use crate::scan::{Command, Disk, Gap, Role, Target};
use crate::word::{Shape, Word};
use crate::world::Context;

/// The protected files, for one request. They are listed only if the request needs them.
pub(super) struct Protection<'a> {
    policy: &'a Policy,
    text: &'a str,
    context: &'a Context,
    files: OnceCell<Vec<Guarded>>,
}

struct Guarded {
    path: PathBuf,
    real: OnceCell<PathBuf>,
}

impl<'a> Protection<'a> {
    pub fn new(policy: &'a Policy, text: &'a str, context: &'a Context) -> Protection<'a> {
        Protection { policy, text, context, files: OnceCell::new() }
    }

    pub fn check<'b>(&self, deed: Deed<'b>, objections: &mut Objections<'b>) {
        let mut raise = |truth, part| {
            if truth != Truth::No {
                objections.raise(truth, ground(), part, self.policy.on_unknown(true));
            }
        };
        let scan = match deed {
            Deed::Files(targets) => {
                return targets.iter().for_each(|target| {
                    raise(self.changed_by(target, None), Part::File(&target.effect))
                });
            }
            Deed::Shell(scan) | Deed::PowerShell(scan) => scan,
        };
        for command in scan.commands().iter().filter(|command| !command.is_elsewhere()) {
            let certain = || command.doubt().cloned().map_or(Truth::Yes, Truth::Unknown);
            let whole = Part::Command(command, None);
            raise(
                self.runs_cmdscan(command).or(|| self.is_handed_a_file(command)).and(certain),
                whole,
            );
            if command.effects().iter().all(|effect| effect.access == Access::Read) {
                continue;
            }
            match command.targets() {
                Err(why) => raise(Truth::Unknown(why.clone()), whole),
                Ok(targets) => targets.iter().for_each(|target| {
                    let truth = self.changed_by(target, Some(command)).and(certain);
                    raise(truth, Part::Command(command, Some(&target.effect)));
                }),
            }
        }
        let is_typed = |gap: &&Gap| gap.via().iter().all(|step| step.file().is_none());
        if let Some(gap) = scan.gaps().iter().find(is_typed)
            && (self.text.contains("cmdscan") && self.text.contains("install")
                || self.is_named_in(self.text))
        {
            let part = if let Deed::Shell(_) = deed { Part::Gap(gap) } else { Part::Tool };
            raise(Truth::Unknown(gap.reason().clone()), part);
        }
    }

    fn files(&self) -> &[Guarded] {
        self.files.get_or_init(|| {
            let paths = self.policy.protected_paths(self.context).into_iter();
            paths.map(|path| Guarded { path, real: OnceCell::new() }).collect()
        })
    }

    /// Whether `text` has the end of a protected path that tells it from others.
    fn is_named_in(&self, text: &str) -> bool {
        self.files().iter().any(|file| text.contains(&*telling_end(&file.path)))
    }

    fn runs_cmdscan(&self, command: &Command) -> Truth {
        const OPTIONS: Spec = Spec::pflag(
            "--cwd= --host= --policy= --read= --write-local= --write-push= --dry-run,--print -h,--help",
        );
        let is_cmdscan = |word: &Word| {
            word.marked().contains("cmdscan") && program_name(word) == Some("cmdscan")
        };
        let Some(at) = command.argv().iter().position(is_cmdscan) else { return Truth::No };
        let args = OPTIONS.parse(&command.argv()[at + 1..]);
        let creates_in = |directory: &Word| {
            let start =
                args.value("--cwd").map_or(command.cwd().clone(), |cwd| command.call.path(cwd));
            let file = directory.path_from(&start).then("/").then(PROJECT_FILE);
            self.changed_by(&Target::new(Effect::new(Access::Write, file), self.context), None)
        };
        let changes = match args.operands[..] {
            _ if args.has("--help") || args.has("--dry-run") => Truth::No,
            [action, ..] if action.is("init") => creates_in(&".".into()),
            [action, _, directory, ..] if action.is("scope") => creates_in(directory),
            [action, ..] => action.equals("uninstall").or(|| action.equals("install")),
            [] => Truth::No,
        };
        changes.and(|| match command.program() {
            _ if at == 0 => Truth::Yes,
            Some(name) if is_opaque(command) => Truth::Unknown(
                Cause::Unlisted.because(format!("no table says whether {name} runs its arguments")),
            ),
            _ => Truth::No,
        })
    }

    /// Whether a program that no table describes, or an interpreter, is told of a protected file.
    fn is_handed_a_file(&self, command: &Command) -> Truth {
        // Only settings are looked for, so that most commands need no list of the protected files.
        let names_settings = |text: &str| {
            (text.contains(".toml") || text.contains(".json")) && self.is_named_in(text)
        };
        let args = command.call.args();
        let reads_code = || args.iter().all(|word| word.is("-")) && self.text.contains("<<");
        let Some(name) = command.program().filter(|_| command.role == Role::Program) else {
            return Truth::No;
        };
        let is_told = if programs::inline::is_listed(name) {
            // What `sed` or `awk` does to a file that it is given is among its effects.
            let is_operand = |word| {
                command.effects().iter().any(|effect| effect.path == command.call.path(word))
            };
            args.iter().any(|word| names_settings(word.marked()) && !is_operand(word))
                || reads_code() && names_settings(self.text)
        } else {
            is_opaque(command) && command.argv().iter().any(|word| names_settings(word.marked()))
        };
        let why = || format!("{name} is given a file that the guard depends on, and may change it");
        if is_told { Truth::Unknown(Cause::Unlisted.because(why())) } else { Truth::No }
    }

    fn changed_by(&self, target: &Target, command: Option<&Command>) -> Truth {
        let effect = &target.effect;
        if effect.access == Access::Read || target.disk == Disk::Foreign {
            return Truth::No;
        }
        if target.real.known().is_none() {
            return Truth::any(
                self.files().iter().map(|file| self.may_name(target, file, command)),
            );
        }
        let names: Vec<_> = target
            .spellings
            .iter()
            .map(|segments| {
                ["/"].into_iter().chain(segments.iter().map(Word::marked)).collect::<PathBuf>()
            })
            .collect();
        let by_git = command.is_some_and(|command| command.git().is_some());
        let is_one_file =
            !effect.recursive && effect.makes == Makes::Contents && effect.access == Access::Write;
        Truth::any(self.files().iter().map(|file| {
            // A file can be `file` by another path only under the same name, or if `file` is a link.
            let may_be_linked = !is_one_file
                || names.iter().any(|name| name.file_name() == file.path.file_name())
                || self.context.world().read_link(&file.path).is_ok();
            let paths = [Some(&*file.path), may_be_linked.then(|| self.real(file))];
            let pairs = paths
                .into_iter()
                .flatten()
                .flat_map(|path| names.iter().map(move |name| (path, name)));
            Truth::any(pairs.map(|(path, name)| match below(path, name) {
                _ if below(name, path).is_some() => Truth::Yes,
                Some(rest) if !is_one_file => self.reaches_down(target, name, rest, by_git),
                _ => Truth::No,
            }))
        }))
        .or(|| match effect.origin.as_ref().filter(|_| effect.makes == Makes::Link) {
            // A hard link would be a name for the file that nothing here can recognise later.
            Some(origin) => {
                let through = Effect::new(Access::Write, origin.clone());
                self.changed_by(&Target::new(through, self.context), None)
            }
            None => Truth::No,
        })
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
        let maybe = |possible: bool| {
            let why = || Cause::File.because(format!("it may change {}", file.display()));
            if possible { Truth::Unknown(why()) } else { Truth::No }
        };
        let is_near = !self.is_outer(directory);
        match (effect.access, effect.makes, &effect.origin) {
            (Access::Delete, ..) if by_git && !is_near => maybe(self.exists(&file)),
            (Access::Delete, ..) => self.exists(&file).into(),
            (_, Makes::Link, _) => is_near.into(),
            (_, Makes::SameContents, _) => (is_near && self.exists(&file)).into(),
            _ if !effect.recursive => Truth::No,
            (.., Some(origin)) => match origin.known() {
                Some(origin) if self.exists(&Path::new(origin).join(rest)) => Truth::Yes,
                Some(_) if target.disk == Disk::Current => Truth::No,
                _ => maybe(is_near || self.text.contains(&*telling_end(&file))),
            },
            _ if effect.named.is_some() && self.exists(&file) => maybe(true),
            _ if is_near => maybe(rest.iter().count() == 1 || self.exists(&file)),
            _ => maybe(self.text.contains(&*telling_end(&file))),
        }
    }

    /// Whether a path with holes may be `file`, and something in the text points that way.
    fn may_name(&self, target: &Target, file: &Guarded, command: Option<&Command>) -> Truth {
        let (effect, word) = (&target.effect, target.real.with_open_holes(Shape::Text));
        let takes_tree = effect.recursive && effect.access == Access::Delete;
        let fits = |path: &Path| word.equals(&path.to_string_lossy()) != Truth::No;
        let may_be = |path: &Path| {
            let mut above = path.ancestors().skip(1).filter(|_| takes_tree);
            fits(path)
                || above.any(|above| fits(above) && !self.is_outer(above) && self.exists(path))
        };
        let is_possible =
            may_be(&file.path) || !word.prefix().is_empty() && may_be(self.real(file));
        // `find` comes to each file that is there, but an archive holds what it holds.
        let is_each_file = || {
            let is_argument = |hole| {
                command.iter().flat_map(|own| own.argv()).any(|word| word.holes().contains(hole))
            };
            !word.prefix().is_empty()
                && !word
                    .split('/')
                    .iter()
                    .any(|segment| segment.has_open_hole() && may_climb(segment))
                && (effect.access == Access::Delete || effect.path.holes().iter().any(is_argument))
        };
        let points_there = || match is_each_file() {
            true => self.exists(&file.path),
            false => !word.suffix().is_empty() || !self.is_outer(Path::new(word.prefix())),
        };
        let is_named =
            || self.text.contains(&*telling_end(&file.path)) || self.is_globbed(&file.path);
        if is_possible && points_there() || (is_possible || effect.path.may_split()) && is_named() {
            Truth::Unknown(effect.path.reason())
        } else {
            Truth::No
        }
    }

    /// Whether the text has a glob for `file`, as in `find . -name '*.toml' | xargs rm`.
    fn is_globbed(&self, file: &Path) -> bool {
        let name = Word::from(Path::new(file.file_name().unwrap_or_default()));
        let mut globs =
            self.text.split([' ', '\'', '"']).filter(|word| word.len() > 1 && word.contains('*'));
        globs.any(|glob| name.matches(glob) == Truth::Yes) && self.exists(file)
    }

    fn real<'f>(&self, file: &'f Guarded) -> &'f Path {
        file.real.get_or_init(|| self.context.real_path(&file.path))
    }

    fn exists(&self, path: &Path) -> bool {
        self.context.entry(path) != Ok(None)
    }

    /// Whether `directory` is the project, the home or above them, where most files are not ours.
    fn is_outer(&self, directory: &Path) -> bool {
        let roots = [Some(self.policy.project.clone()), self.context.home()];
        roots.iter().flatten().any(|root| {
            root.starts_with(directory) || self.context.real_path(root).starts_with(directory)
        })
    }
}

fn ground() -> Ground<'static> {
    Ground {
        name: "self-protection",
        decision: Decision::Deny,
        reason: "The guard depends on this, so an agent cannot change it.".into(),
        instead: "Tell the user what you would like changed.",
        notice: None,
    }
}

fn is_opaque(command: &Command) -> bool {
    let is_listed = |name| programs::is_listed(name, command.call.context());
    command.role == Role::Program && !command.program().is_some_and(is_listed)
}

/// The rest of `path` after `directory`. Case is ignored, as some file systems do.
fn below<'p>(path: &'p Path, directory: &Path) -> Option<&'p Path> {
    let mut rest = path.components();
    let is_next = |part: std::path::Component| {
        rest.next().is_some_and(|own| own.as_os_str().eq_ignore_ascii_case(part))
    };
    directory.components().all(is_next).then_some(rest.as_path())
}

/// `.cmdscan.toml` or `.claude/settings.json`: a hidden name, or else a name with its directory.
fn telling_end(path: &Path) -> std::borrow::Cow<'_, str> {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let above = path.ancestors().nth(if is_hidden { 1 } else { 2 });
    above.and_then(|above| path.strip_prefix(above).ok()).unwrap_or(path).to_string_lossy()
}
