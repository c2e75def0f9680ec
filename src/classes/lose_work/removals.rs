//! What a command loses, after the copies and moves that come before it.
//!
//! Git says what its own commands discard. For any other command the file effects tell: `rm`,
//! `find -delete`, `rsync --delete`, or a copy over a tree.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{LostWork, Remedy};
use crate::answer::{Known, Truth};
use crate::call::{Call, Outcome, Port};
use crate::fs::Target;
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::paths::{hides, is_all_found};
use crate::names::is_among;
use crate::platform;
use crate::programs::find::fd;
use crate::programs::git::{self, Loss, SAVED, Unsaved, is_disposable_directory, is_precious};
use crate::programs::{self, Route, Via};
use crate::registry::{Handler, Trait};
use crate::scan::{Command, Role};
use crate::word::{Found, HoleKind, Shape, Word};
use crate::world::{Context, Dialect, Entry, Input};

pub(super) fn find(command: &Command) -> Vec<Known<LostWork>> {
    let call = &*command.call;
    let may_take = |effect: &Effect| {
        effect.access == Access::Delete && effect.makes != Makes::Edit
            || overwrites_tree(effect, call)
    };
    let subcommand = command.git().map(|git| git.subcommand().cloned().unwrap_or_default());
    // What other git commands remove depends on each file's status, and not on their effects.
    let has_removals = subcommand.as_ref().is_none_or(|name| name.is("worktree"))
        && command.effects().iter().any(may_take)
        && !programs::has_trait(call, Trait::KeepsContents);
    let targets = match has_removals.then(|| command.targets()) {
        Some(Ok(targets)) => targets,
        Some(Err(reason)) => return vec![Err(reason.clone())],
        None if subcommand.is_some() => &[],
        None => return Vec::new(),
    };
    let is_clean = subcommand.as_ref().is_some_and(|name| name.is("clean"));
    let (context, mut found) = (call.context(), Vec::new());
    let moved: HashSet<_> = targets.iter().filter_map(|it| it.effect.origin.as_ref()).collect();
    // Each root with its targets, by directory, so that `rm d/*` opens the repository once.
    let mut by_directory: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut by_root: HashMap<PathBuf, Vec<&Target>> = HashMap::default();
    for target in
        targets.iter().filter(|it| may_take(&it.effect) && !moved.contains(&it.effect.path))
    {
        match root(target) {
            Ok(Some(root)) => {
                let all = by_root.entry(root.clone()).or_default();
                all.push(target);
                if all.len() == 1 {
                    by_directory
                        .entry(root.parent().unwrap_or(&root).into())
                        .or_default()
                        .push(root);
                }
            }
            other => found.extend(other.err().map(Err)),
        }
    }
    let search = LazyCell::new(|| search_before(command));
    let takes = |file: &Path| {
        let is_found = |target: &&&Target| {
            let mut paths =
                file.ancestors().take(if target.effect.recursive { usize::MAX } else { 1 });
            !is_all_found(&target.real)
                || search.as_ref().is_none_or(|names| paths.any(|path| names.may_find(path)))
        };
        let targets = file.ancestors().filter_map(|above| by_root.get(above)).flatten();
        let targets = targets.filter(is_found);
        Truth::any(targets.map(|target| selects(target, file, context)))
            .or(|| Truth::from(is_clean).and(|| git::takes_new_file(call, file)))
    };
    let copies = LazyCell::new(|| Copy::all(call));
    let is_unique = |file: &Path| {
        // After `git add -A`, `git reset --hard` takes a copy too.
        let is_reset =
            |it: &Path| subcommand.is_some() && git::takes_new_file(call, it) != Truth::No;
        let stays = |place: PathBuf| takes(&place) == Truth::No && !is_reset(&place);
        let has_copy = |copy: &Copy| copy.place_of(file).is_some_and(stays);
        Truth::from(!copies.iter().any(has_copy))
    };
    let is_lost = |file: &Path| takes(file).and(|| is_unique(file));
    let mut losses =
        if subcommand.is_some() { git::discarded(call, &is_unique) } else { Vec::new() };
    let temporary = LazyCell::new(|| Temporary::new(context));
    for (directory, mut roots) in by_directory {
        roots.retain(|root| !temporary.holds(root) && context.entry(root) != Ok(None));
        // The search stops after a few losses, which must not all be of the mild kind.
        roots.sort_by_cached_key(|root| {
            context.entry(root) != Ok(Some(Entry::Directory)) && !is_precious(root)
        });
        if !roots.is_empty() {
            losses.extend(git::removed(call, &directory, &roots, &is_lost));
        }
    }
    // After `mv src old`, what `rm -r old` takes is still in `src` on disk.
    let earlier = if is_clean || !by_root.is_empty() { &copies[..] } else { &[] };
    for copy in earlier.iter().filter(|copy| copy.is_last && !temporary.holds(&copy.from)) {
        if is_clean
            || by_root.keys().any(|root| {
                copy.to.starts_with(root) || copy.to.has_root() && root.starts_with(&copy.to)
            })
        {
            let is_lost = |file: &Path| copy.place_of(file).map_or(Truth::No, |it| is_lost(&it));
            let directory = copy.from.parent().unwrap_or(&copy.from);
            losses.extend(git::removed(
                call,
                directory,
                std::slice::from_ref(&copy.from),
                &is_lost,
            ));
        }
    }
    let describe = |loss: Loss| {
        let is_by_name = match &loss.item {
            Unsaved::Untracked(path) if by_root.contains_key(path) && is_named(path, command) => {
                loss.repository.is_some()
                    || context.directory().is_some_and(|it| path.starts_with(it))
            }
            _ => false,
        };
        let takes_repository = command.git().is_none()
            && loss
                .repository
                .as_ref()
                .is_some_and(|top| takes(&top.join(".git/HEAD")) == Truth::Yes);
        let takes_home = context.home().is_some_and(|home| takes(&home.join(SAVED)) == Truth::Yes);
        let Loss { repository, item, can_stash } = loss;
        let is_project = context
            .directory()
            .zip(repository.as_ref())
            .is_some_and(|(start, top)| start.starts_with(top));
        let remedy = match item {
            _ if takes_home => Remedy::Other("Remove only what you made, by name."),
            _ if takes_repository && !is_project => Remedy::MoveRepository,
            Unsaved::Commits(_) | Unsaved::Stash(_) if takes_repository => {
                Remedy::Other("Push the work first, or ask the user.")
            }
            _ => Remedy::Save,
        };
        let unstashable = item.path().filter(|_| !can_stash || takes_repository);
        let unstashable = Vec::from_iter(unstashable.map(PathBuf::from));
        LostWork { repository, items: vec![item], is_by_name, remedy, unstashable }
    };
    found.extend(losses.into_iter().map(|loss| loss.map(describe)));
    found
}

/// The names that an `fd` looks for, if that starts `command` or feeds it.
fn search_before(command: &Command) -> Option<fd::Names> {
    let (all, input) = (&command.siblings.as_ref()?.commands, &command.call.ports.input);
    let is_launched = command.via().last().is_some_and(|via| via.name() == fd::VIA);
    let mut earlier = all.iter().rev().skip_while(|it| !Arc::ptr_eq(&it.call, &command.call));
    let search = earlier.find(|it| programs::handler(&it.call) == Some(Handler::Fd))?;
    let is_fed = matches!(input, Port::Pipe(_)) && search.call.ports.output == *input;
    fd::Names::of(&search.call).filter(|_| is_launched || is_fed)
}

/// Whether the text or a script spells out the name of `file`, and that is no secret or database.
fn is_named(file: &Path, command: &Command) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let has_name = |input: &Input| matches!(input, Input::Text(text) if text.contains(&*name));
    // Each of PowerShell's cmdlets runs through a wrapper, which is no script.
    let is_typed = |via: &Via| {
        command.call.context().dialect() == Some(Dialect::PowerShell)
            && matches!(via.route(), Route::Wrapper | Route::Function)
    };
    !is_precious(file)
        && command.call.whole_globs.is_none()
        && (command.role == Role::FileTool
            || !command.via().into_iter().all(is_typed)
            || command.call.context().inputs().iter().any(has_name))
}

/// Whether `effect` copies a tree over another, and so overwrites files that it does not name.
fn overwrites_tree(effect: &Effect, call: &Call) -> bool {
    let spares = |word: &Word| {
        is_among(word.marked(), "-n -rn -Rn -an --no-clobber --ignore-existing --backup")
    };
    let is_directory =
        |path: &str| call.context().entry(Path::new(path)) == Ok(Some(Entry::Directory));
    effect.recursive
        && effect.makes == Makes::Contents
        && effect.origin.as_ref().and_then(Word::known).is_some_and(is_directory)
        && !call.args().iter().any(spares)
}

/// The real path at or below which `target` takes files. `None` if they cannot be work.
fn root(target: &Target) -> Known<Option<PathBuf>> {
    let path = &target.real;
    let root = path.known().or(path.prefix().rsplit_once('/').map(|(directory, _)| directory));
    let is_made_up = path.holes().iter().any(|hole| hole.kind() == HoleKind::Unique);
    let mut known_end = Path::new(path.suffix()).ancestors().filter(|it| it.has_root());
    let is_empty_directory = !target.effect.recursive && target.effect.path.suffix().ends_with('/');
    if is_made_up
        || is_empty_directory
        || path.known().is_none() && known_end.any(is_disposable_directory)
    {
        return Ok(None);
    }
    Ok(Some(root.filter(|root| !root.is_empty()).ok_or_else(|| path.reason())?.into()))
}

/// The directories for temporary files.
struct Temporary {
    places: Vec<PathBuf>,
    /// The home and the project, which hold work even if they lie in one of those.
    exceptions: Vec<PathBuf>,
}

impl Temporary {
    fn new(context: &Context) -> Temporary {
        const PLACES: &str = "/tmp /var/tmp /private/tmp /private/var/folders /dev /run /proc";
        let own = context.world().variable(if cfg!(windows) { "TEMP" } else { "TMPDIR" });
        let own = own.filter(|it| it.len() > 1).map(|it| context.real_path(Path::new(&it)));
        let places: Vec<_> = PLACES.split(' ').map(PathBuf::from).chain(own).collect();
        let is_top = |above: &&Path| context.entry(&above.join(".git")) != Ok(None);
        let project =
            context.directory().map(|start| start.ancestors().find(is_top).unwrap_or(start));
        let ours = [context.home(), project.map(PathBuf::from)].into_iter().flatten();
        let is_inside = |path: &PathBuf| places.iter().any(|it| path.starts_with(it) && path != it);
        Temporary {
            exceptions: ours.map(|it| context.real_path(&it)).filter(is_inside).collect(),
            places,
        }
    }

    fn holds(&self, path: &Path) -> bool {
        self.places.iter().any(|place| path.starts_with(place))
            && !self.exceptions.iter().any(|ours| path.starts_with(ours) || ours.starts_with(path))
    }
}

/// Whether `target` removes or overwrites the file at the real path `file`.
fn selects(target: &Target, file: &Path, context: &Context) -> Truth {
    let (effect, path) = (&target.effect, &target.real);
    let happens = || effect.doubt.clone().map_or(Truth::Yes, Truth::Unknown);
    let Some(root) = path.known().map(Path::new) else {
        let pattern = path.with_open_holes(Shape::Text);
        let fits = |it: &Path| pattern.may_be_path(it);
        let reached =
            file.ancestors().take(if effect.recursive { usize::MAX } else { 1 }).any(fits);
        // A search by name takes all that fit. One by age or contents, or a variable, may take any.
        let picks_some = |kind| matches!(kind, HoleKind::Found(Found::Some | Found::Visible));
        let is_by_name =
            !path.suffix().is_empty() || !path.holes().iter().any(|it| picks_some(it.kind()));
        let is_certain = || {
            if is_all_found(path) && is_by_name { happens() } else { Truth::Unknown(path.reason()) }
        };
        return Truth::from(reached && !hides(path, &platform::path_text(file))).and(is_certain);
    };
    let Ok(rest) = file.strip_prefix(root) else { return Truth::No };
    let name = |path: &Path| Word::from(Path::new(path.file_name().unwrap_or_default()));
    let mut below = file.ancestors().take(rest.iter().count());
    let is_overwritten = || {
        let origin = effect.origin.as_ref().map(|origin| Path::new(origin.marked()).join(rest));
        origin.is_none_or(|it| {
            context.entry(&it) != Ok(None) && context.read(&it) != context.read(file)
        })
    };
    let is_reached = (effect.recursive || rest == "")
        && effect.named.as_ref().is_none_or(|glob| name(file).matches(glob) == Truth::Yes)
        && !below.any(|path| effect.skips(path, &name(path), root))
        && is_overwritten();
    Truth::from(is_reached).and(happens)
}

/// A copy, a move or an archive that an earlier command has made, and that is still there.
struct Copy {
    from: PathBuf,
    /// Empty if it is not known.
    to: PathBuf,
    /// The original is gone.
    is_last: bool,
}

impl Copy {
    fn all(call: &Call) -> Vec<Copy> {
        let (files, mut copies) = (call.files(), Vec::new());
        let real = |path: &Word| files.real(path).known().map(PathBuf::from);
        for earlier in call.history.calls(call.context().limits()).unwrap_or_default() {
            let is_archiver = programs::has_trait(earlier.call, Trait::KeepsContents);
            let effects = if earlier.outcome == Outcome::MaybeRan {
                Vec::new()
            } else {
                programs::effects(earlier.call)
            };
            let is_whole = |it: &&Effect| {
                it.access == Access::Write
                    && it.makes == Makes::Contents
                    && it.skipped.is_empty()
                    && it.doubt.is_none()
            };
            for written in
                effects.iter().filter(is_whole).filter(|it| files.exists(&it.path) != Truth::No)
            {
                let packed = effects
                    .iter()
                    .filter(|it| is_archiver && it.access == Access::Read && it.skipped.is_empty());
                let origins = written.origin.iter().chain(packed.map(|it| &it.path));
                // The copy of a link may be only another link.
                for from in origins.filter(|it| !files.is_link(it)) {
                    let to = real(&written.path).unwrap_or_default();
                    let is_last = !is_archiver && files.exists(from) != Truth::Yes;
                    copies.extend(real(from).map(|from| Copy { from, to, is_last }));
                }
            }
        }
        copies
    }

    /// Where it has put the file at `path`.
    fn place_of(&self, path: &Path) -> Option<PathBuf> {
        let rest = path.strip_prefix(&self.from).ok()?;
        Some(self.to.iter().chain(rest).collect())
    }
}
