//! Where an effect lands, once `..` and links are followed.

use std::cell::LazyCell;
use std::path::Path;

use foldhash::HashSet;
use smallvec::SmallVec;

use crate::answer::{Cause, Known};
use crate::call::{Call, Earlier};
use crate::programs;
use crate::programs::effect::{Access, Effect, Makes};
use crate::programs::paths::segments;
use crate::programs::tools::{is_move, main_name};
use crate::word::Word;
use crate::world::{Context, Limits};

/// How many links and moves of the text's own are followed for one path.
const MAX_LINKS: usize = 64;

/// An [`Effect`] with every name that its path goes by.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub effect: Effect,
    /// The path without links or `..`, as far as it is known.
    pub real: Word,
    /// The segments of the path as it was written, and of each path that links make of it.
    pub spellings: SmallVec<[Vec<Word>; 2]>,
    pub disk: Disk,
    /// It is removed, and so is all else that a glob such as `*` matched beside it.
    pub ends_whole_glob: bool,
}

/// How far our disk shows what a command will find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Disk {
    Current,
    /// Earlier commands in the text may have changed it.
    Changed,
    /// The command runs on another machine or in a container.
    Foreign,
}

impl Target {
    /// Where `effect` lands on the disk as it is now.
    pub fn new(effect: Effect, context: &Context) -> Target {
        let mut target = Target::as_written(effect, Disk::Current);
        target.follow(&target.effect.path.clone(), context);
        target
    }

    /// Where the `effects` of `call` land, after the links and moves that come before it.
    pub fn all(effects: &[Effect], call: &Call) -> Known<Vec<Target>> {
        let (all, effects) = (effects, effects.iter().cloned());
        if call.elsewhere || effects.len() == 0 {
            return Ok(effects.map(|effect| Target::as_written(effect, Disk::Foreign)).collect());
        }
        let mut history = call.history.calls(call.context().limits())?;
        let disk = if history.is_empty() { Disk::Current } else { Disk::Changed };
        let last_matches = last_of_removed_globs(all, call, &history);
        history.retain(|earlier| !earlier.call.elsewhere && may_link_or_move(earlier.call));
        let (limits, words) =
            (call.context().limits(), history.iter().map(|earlier| earlier.call.argv.len()));
        if effects.len().saturating_mul(words.sum()) > limits.steps {
            return Err(Limits::exceeded("steps", limits.steps));
        }
        let resolve = |effect| {
            let mut target = Target { disk, ..Target::new(effect, call.context()) };
            target.ends_whole_glob = last_matches.contains(&target.spellings[0]);
            let mut followed = 0;
            for earlier in history.iter().rev() {
                followed += usize::from(target.follow_earlier(earlier.call));
                if followed.max(target.spellings.len()) > MAX_LINKS {
                    return Err(Cause::Limit.because("too many links and moves come before it"));
                }
            }
            Ok(target)
        };
        effects.map(resolve).collect()
    }

    fn as_written(effect: Effect, disk: Disk) -> Target {
        let segments = segments(&effect.path);
        let real = join(&effect.path, &segments);
        Target {
            effect,
            real,
            spellings: SmallVec::from_iter([segments]),
            disk,
            ends_whole_glob: false,
        }
    }

    /// Removing a link, or replacing it with another, leaves what it points to alone.
    fn follows_last_link(&self) -> bool {
        (self.effect.access != Access::Delete && self.effect.makes != Makes::Link)
            || self.effect.path.suffix().ends_with('/')
    }

    /// Adds `path` and what the disk's links make of it.
    fn follow(&mut self, path: &Word, context: &Context) {
        let head = match path.known() {
            Some(whole) if self.follows_last_link() || whole.ends_with("/..") => whole,
            _ => path.prefix().rsplit_once('/').map_or("", |(directory, _)| directory),
        };
        let real = match head {
            "" => path.clone(),
            _ => Word::from(&*context.real_path(Path::new(head))).then(path.slice(head.len()..)),
        };
        for spelling in [path, &real].map(segments) {
            self.real = join(&real, &spelling);
            if !self.spellings.contains(&spelling) {
                self.spellings.push(spelling);
            }
        }
    }

    /// Follows a link that `earlier` made. A read also follows a move, to the contents' old name.
    ///
    /// Returns whether `earlier` had to be read.
    fn follow_earlier(&mut self, earlier: &Call) -> bool {
        let is_on_the_way = |word: &Word| {
            let name = word.marked().trim_end_matches('/').rsplit('/').next().unwrap_or("");
            self.spellings.iter().flatten().any(|segment| segment.is(name))
        };
        let moves = is_move(earlier);
        if moves && self.effect.access != Access::Read || !earlier.args().iter().any(is_on_the_way)
        {
            return false;
        }
        for made in programs::effects(earlier) {
            let Some(origin) = made.origin.filter(|_| moves || made.makes == Makes::Link) else {
                continue;
            };
            let link = segments(&made.path);
            for index in 0..self.spellings.len().min(MAX_LINKS) {
                if let Some(rest) = self.spellings[index].strip_prefix(&link[..])
                    && (!rest.is_empty() || self.follows_last_link())
                {
                    let path = Word::join([&origin].into_iter().chain(rest), "/");
                    self.follow(&path, earlier.context());
                }
            }
        }
        true
    }
}

/// The last match of each whole glob of which `effects`, with the same program's calls in the
/// `history`, remove every match.
fn last_of_removed_globs(effects: &[Effect], call: &Call, history: &[Earlier]) -> Vec<Vec<Word>> {
    let Some(globs) = &call.whole_globs else { return Vec::new() };
    let removed = |effects: &[Effect]| -> HashSet<_> {
        let trees = effects.iter().filter(|one| one.access == Access::Delete && one.is_sweeping());
        trees.map(|effect| segments(&effect.path)).collect()
    };
    let now = removed(effects);
    let before = LazyCell::new(|| {
        let same = history.iter().filter(|earlier| earlier.call.program() == call.program());
        removed(&same.flat_map(|earlier| programs::effects(earlier.call)).collect::<Vec<_>>())
    });
    let is_removed = |path: Vec<Word>| now.contains(&path) || before.contains(&path);
    let last_match = |paths: &[Word]| {
        let last = Some(segments(paths.last()?)).filter(|last| now.contains(last))?;
        paths.iter().map(segments).all(is_removed).then_some(last)
    };
    globs.iter().filter(|_| !now.is_empty()).filter_map(|paths| last_match(paths)).collect()
}

fn may_link_or_move(call: &Call) -> bool {
    let may_link =
        |word: &Word| word.prefix().starts_with('-') && word.prefix().contains(['l', 's']);
    match call.program().map(main_name) {
        Some("cp") => call.args().iter().any(may_link),
        name => matches!(name, Some("ln" | "link")) || is_move(call),
    }
}

/// `segments` as a path, absolute if `like` is.
fn join(like: &Word, segments: &[Word]) -> Word {
    Word::from(if like.prefix().starts_with('/') { "/" } else { "" })
        .then(Word::join(segments, "/"))
}
