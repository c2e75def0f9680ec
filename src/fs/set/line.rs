//! One line of gitignore syntax, and how far a path gets in it.
//!
//! A line is a list of parts, one for each segment. Matching keeps the set of positions in that list
//! that the segments so far can reach, as a nondeterministic automaton does. One pass then tells
//! whether the path matches, whether a directory above it does, and whether anything below it still
//! can. A segment with a hole simply reaches more positions.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use gix_glob::wildmatch;
use smallvec::{SmallVec, smallvec};

use crate::answer::Truth;
use crate::fs::paths::{joined, may_climb, name_after_slash, segments};
use crate::platform::{self, FOLDS_CASE};
use crate::word::{HOLE, Hole, HoleKind, Shape, Word};
use crate::world::{Context, Entry, below_home, is_missing};

/// The characters that mean something in a glob.
pub(crate) const SPECIAL: [char; 4] = ['*', '?', '[', '\\'];

/// A glob for [`Query::reads`](crate::Query::reads) and its like that matches just `path`.
///
/// ```
/// assert_eq!(cmdscan::literal_glob("/srv/[old]".as_ref()), r"//srv/\[old]");
/// ```
pub fn literal_glob(path: &Path) -> String {
    let text = platform::path_text(path);
    let start = match platform::root(&text) {
        "" => "./",
        "/" | "//" => "/",
        _ => "//",
    };
    String::from(start) + &escape_glob(&text)
}

/// The glob that matches only `text`.
pub fn escape_glob(text: &str) -> String {
    text.chars().flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

/// The directories that globs start from, each resolved at most once.
pub(super) struct Roots<'a> {
    pub context: &'a Context,
    base: Root,
    home: OnceCell<Root>,
}

struct Root {
    path: Word,
    written: Vec<Word>,
    real: OnceCell<Word>,
}

impl Root {
    fn new(path: Word) -> Root {
        Root { written: segments(&path), path, real: OnceCell::new() }
    }

    fn real(&self, context: &Context) -> &Word {
        self.real.get_or_init(|| match self.path.known() {
            Some(path) => Word::from(&*context.real_path(Path::new(path))),
            None => self.path.clone(),
        })
    }
}

impl<'a> Roots<'a> {
    pub fn new(base: Option<&Path>, context: &'a Context) -> Roots<'a> {
        let start = context.start();
        let base = base.map_or_else(|| start.clone(), |base| Word::from(base).path_from(start));
        Roots { context, base: Root::new(base), home: OnceCell::new() }
    }

    fn home(&self) -> &Root {
        self.home.get_or_init(|| {
            Root::new(self.context.home().as_deref().map_or(Word::unknown("$HOME"), Word::from))
        })
    }

    /// The part of `path` that is below the base, or all of it if it lies outside.
    fn below_base<'p>(&self, path: &'p [Word]) -> &'p [Word] {
        let real = || path.strip_prefix(&segments(self.base.real(self.context))[..]);
        path.strip_prefix(&self.base.written[..]).or_else(real).unwrap_or(path)
    }
}

/// A line that has been joined to the directory that it starts from.
#[derive(Clone, Debug)]
pub(super) struct Glob<'a> {
    parts: Parts<'a>,
    pub negated: bool,
    directories_only: bool,
    /// It ends in `/**`, and so matches what is below a match as well.
    pub is_deep: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part<'a> {
    /// It has holes only as the first part, for a base or a home that is not known.
    Name(Word),
    Wild(&'a str),
    /// `**`: any number of segments.
    Deep,
}

/// How far a path gets in a [`Glob`].
#[derive(Debug, Default)]
pub(super) struct Reach {
    /// The path itself matches.
    pub whole: bool,
    /// How many levels above it the nearest directory that matches is.
    pub above: Option<usize>,
    /// Each number of parts that the path can use up while leaving some for what is below it.
    open: Positions,
}

type Parts<'a> = SmallVec<[Part<'a>; 2]>;
type Positions = SmallVec<[usize; 4]>;

impl Reach {
    /// Whether something below the path may match.
    pub fn goes_on(&self) -> bool {
        !self.open.is_empty()
    }
}

impl<'a> Glob<'a> {
    /// Adds what `line` stands for: a glob for each root, and another where links lead elsewhere.
    pub fn place(line: &'a str, roots: &Roots, globs: &mut Vec<Glob<'a>>) {
        let (negated, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let body = line.trim_end_matches('/');
        let directories_only = body.len() < line.len();
        let is_deep = body.ends_with("/**") && !directories_only;
        let mut add = |root: Option<&Root>, rest: &'a str| {
            let start = root.map_or(&[Part::Deep][..], |_| &[]).iter().cloned();
            let names = root.iter().flat_map(|root| &root.written).cloned().map(Part::Name);
            let glob =
                Glob { parts: parts(start.chain(names), rest), negated, directories_only, is_deep };
            let real = root.and_then(|root| glob.through_links(root, roots.context));
            globs.extend([glob].into_iter().chain(real));
        };
        if let Some(rest) = below_home(body) {
            add(Some(roots.home()), rest);
        } else if let Some((root, rest)) = from_root(line, body) {
            add(Some(&Root::new(root)), rest);
            if line.starts_with('/') && !line.starts_with("//") && !body.is_empty() {
                add(Some(&roots.base), body);
            }
        } else if body.starts_with("**/") || !(body.contains('/') || body == "." || body == "..") {
            add(None, body);
        } else {
            add(Some(&roots.base), body);
        }
    }

    /// This glob with its leading names resolved, if a link is among them.
    fn through_links(&self, root: &Root, context: &Context) -> Option<Glob<'a>> {
        let names: Vec<_> = self.parts.iter().map_while(Part::name).collect();
        let (mut path, below) = match names.get(..root.written.len()) {
            Some(start) if root.written.iter().zip(start).all(|(one, name)| one.is(name)) => {
                (PathBuf::from(root.real(context).known()?), &names[start.len()..])
            }
            _ => (PathBuf::from(platform::root(root.path.known()?)), &names[..]),
        };
        // One look at each name that exists is cheaper than resolving the whole path again.
        let mut exists = true;
        for name in below {
            path.push(name);
            match exists.then(|| context.world().read_link(&path)) {
                Some(Ok(_)) => path = context.real_path(&path),
                Some(Err(error)) => exists = !is_missing(&error),
                None => {}
            }
        }
        let real = segments(&Word::from(&*path)).into_iter().map(Part::Name);
        let parts: Parts = real.chain(self.parts[names.len()..].iter().cloned()).collect();
        (parts != self.parts).then_some(Glob { parts, ..*self })
    }

    fn floats(&self) -> bool {
        self.parts.first() == Some(&Part::Deep)
    }

    /// How far `path` gets, whatever its holes hold.
    pub fn reach(&self, path: &[Word], roots: &Roots, is_directory: &dyn Fn() -> bool) -> Reach {
        let run = |path: &[Word]| {
            // Most globs are one name anywhere, which takes no more than a look at each segment.
            if let [Part::Deep, name @ (Part::Name(_) | Part::Wild(_))] = &self.parts[..] {
                let mut upward = path.iter().rev();
                let whole = upward.next().is_some_and(|last| name.is(last));
                let above = upward.position(|segment| name.is(segment)).map(|at| at + 1);
                let whole = whole && (!self.directories_only || is_directory());
                return Reach { whole, above, open: Positions::from_slice(&[0, 1]) };
            }
            let (mut reach, mut at) = (Reach::default(), self.closed([0]));
            for (index, segment) in path.iter().enumerate() {
                if at.contains(&self.parts.len()) {
                    reach.above = Some(path.len() - index);
                }
                at = self.step(&at, |part| part.is(segment));
            }
            self.finish(reach, at, is_directory)
        };
        let reach = run(path);
        // The names of the base and of what is above it are not part of the match.
        if self.floats() && (reach.above.is_some() || reach.whole) {
            run(roots.below_base(path))
        } else {
            reach
        }
    }

    /// How far `path` can get, with the most fitting text in its holes.
    pub fn best_reach(&self, path: &[Word], roots: &Roots) -> Reach {
        let is_other_hole = |hole: &Hole| hole.kind() != HoleKind::Wildcard;
        let is_off_disk = path.iter().flat_map(Word::holes).any(is_other_hole);
        if let Some(Part::Name(root)) = self.parts.first().filter(|part| part.is_unknown()) {
            let mut rest = self.clone();
            if path.first() == Some(root) {
                rest.parts.remove(0);
                return rest.best_reach(&path[1..], roots);
            }
            rest.parts[0] = Part::Deep;
            return rest.best_reach(path, roots);
        }
        let path = if self.floats() { roots.below_base(path) } else { path };
        let mut at = self.closed([0]);
        let names_directories = OnceCell::new();
        let names_directories = || *names_directories.get_or_init(|| self.names_directories(roots));
        let (mut ends_in_hole, mut is_inside) = (false, false);
        for segment in path {
            // `$DIR/main.go` could be inside a directory named `.env`, but not unless there is one.
            is_inside |= at.contains(&self.parts.len()) && (!ends_in_hole || names_directories());
            ends_in_hole = segment.has_open_hole() || segment.is("..");
            let segment = segment.with_open_holes(Shape::Text);
            // Where the disk cannot tell, the wildcard of `*.go` is taken to match no hidden name.
            let is_outline = is_off_disk
                && segment.holes().last().is_some_and(|hole| hole.kind() == HoleKind::Wildcard)
                && segment.marked().contains(|c| c != HOLE);
            let fits = |part: &Part, name: &Word| {
                part.may_be(name) && !(is_outline && part.is_hidden() && name.prefix().is_empty())
            };
            let mut next = self.step(&at, |part| fits(part, &segment));
            // An empty hole between two slashes is no segment at all.
            if ends_in_hole && segment.marked() == "\0" {
                next.extend_from_slice(&at);
            }
            if ends_in_hole && let Some(from) = self.first_after_slash(&at, &segment) {
                is_inside |= names_directories();
                let inside = self.closed(from..=self.parts.len());
                let tail = name_after_slash(&segment);
                next.extend(match tail.marked() {
                    "\0" | "\0." | "\0.." | ".." if !is_outline => inside,
                    _ => self.step(&inside, |part| fits(part, &tail)),
                });
            }
            at = self.closed(next);
        }
        self.finish(Reach { above: is_inside.then_some(1), ..Reach::default() }, at, &|| true)
    }

    /// The first position at which the text after a slash in `segment`'s hole can stand.
    fn first_after_slash(&self, at: &Positions, segment: &Word) -> Option<usize> {
        if may_climb(segment) {
            return Some(0);
        }
        let head = Word::from(segment.prefix()).then(Word::unknown(""));
        self.step(at, |part| part.may_be(&head)).into_iter().min()
    }

    /// Whether the glob is meant for directories: it says so, or there is one that it matches.
    fn names_directories(&self, roots: &Roots) -> bool {
        let Some((last, before)) = self.parts.split_last() else { return true };
        let (start, before) = match before {
            [Part::Deep, rest @ ..] => (roots.base.path.known(), rest),
            _ => (Some("/"), before),
        };
        let names: Option<Vec<_>> = before.iter().map(|part| part.name().map(Word::from)).collect();
        let parent = start.zip(names).map(|(start, names)| match start {
            "/" => PathBuf::from(joined(start, &names).marked()),
            _ => Path::new(start).join(joined("", &names).marked()),
        });
        let is_directory = |path: PathBuf| roots.context.entry(&path) == Ok(Some(Entry::Directory));
        let exists = |parent: PathBuf| match last.name() {
            Some(name) => is_directory(parent.join(name)),
            None => (roots.context.list(&parent).ok().flatten().unwrap_or_default().iter())
                .any(|name| last.is(&name.as_str().into()) && is_directory(parent.join(name))),
        };
        self.directories_only || *last == Part::Wild("*") || parent.is_some_and(exists)
    }

    /// Whether the line names something below the path of `reach` without a wildcard on the way
    /// there, as `/config/*.pem` does for `config`.
    pub fn names_way_below(&self, reach: &Reach) -> bool {
        let is_name = |part: &Part| matches!(part, Part::Name(_));
        (reach.open.iter())
            .any(|&at| self.parts[..at].iter().all(is_name) && self.parts[at] != Part::Deep)
    }

    /// Whether a search filter such as `--include='.env*'` selects files that this line names.
    pub fn is_aim_of(&self, names: &str) -> bool {
        let spells = |glob, text| Word::from(text).matches(glob) == Truth::Yes;
        match self.parts.last() {
            _ if names.chars().all(|c| c == '*') => false,
            Some(Part::Name(name)) => spells(names, name.marked()),
            Some(Part::Wild(own)) => *own != "*" && (spells(names, own) || spells(own, names)),
            _ => false,
        }
    }

    /// Whether the glob matches everything in the directory of `reach`.
    pub fn matches_all_below(&self, reach: &Reach) -> bool {
        reach.open.iter().any(|&at| self.parts[at..] == [Part::Wild("*")])
    }

    /// Why the directory that the glob starts from is not known, if it is not.
    pub fn unknown_root(&self) -> Option<&Word> {
        match self.parts.first()? {
            Part::Name(root) if root.known().is_none() => Some(root),
            _ => None,
        }
    }

    fn finish(&self, reach: Reach, mut open: Positions, is_directory: &dyn Fn() -> bool) -> Reach {
        let whole = open.contains(&self.parts.len()) && (!self.directories_only || is_directory());
        open.retain(|at| *at < self.parts.len());
        Reach { whole, open, ..reach }
    }

    fn step(&self, at: &Positions, fits: impl Fn(&Part) -> bool) -> Positions {
        self.closed(at.iter().filter_map(|&at| match self.parts.get(at)? {
            Part::Deep => Some(at),
            part => fits(part).then_some(at + 1),
        }))
    }

    /// `positions`, each once, and those that follow by taking `**` as nothing.
    fn closed(&self, positions: impl IntoIterator<Item = usize>) -> Positions {
        let mut all = Positions::new();
        for mut at in positions {
            while !all.contains(&at) {
                all.push(at);
                at += usize::from(self.parts.get(at) == Some(&Part::Deep));
            }
        }
        all
    }
}

/// The root that `line` starts at, if any, and the rest of its `body`. On Windows it may be a drive:
/// `C:/a`, `//C:/a` or `//c/a`.
fn from_root<'a>(line: &str, body: &'a str) -> Option<(Word, &'a str)> {
    let path = body.strip_prefix('/').filter(|rest| rest.starts_with('/')).unwrap_or(body);
    match platform::split_drive(path) {
        Some((drive, rest)) => Some((drive.into(), rest)),
        None => line.starts_with('/').then(|| ("/".into(), body)),
    }
}

fn parts<'a>(start: impl Iterator<Item = Part<'a>>, text: &'a str) -> Parts<'a> {
    let mut parts: Parts = start.collect();
    // After a drive, as in `C:\keys\*.pem`, a backslash is no escape.
    let is_native = cfg!(windows) && text.starts_with('\\') && parts.first() != Some(&Part::Deep);
    for name in text.split(|c| c == '/' || is_native && c == '\\') {
        match name {
            "" | "." => {}
            ".." if parts.last().is_some_and(Part::is_unknown) => {
                parts = smallvec![Part::Name(Word::unknown("a directory above"))];
            }
            ".." => drop(parts.pop()),
            "**" => parts.push(Part::Deep),
            _ if name.contains(SPECIAL) => parts.push(Part::Wild(name)),
            _ => parts.push(Part::Name(name.into())),
        }
    }
    // `a/**` does not match `a` itself. What is deeper than `a/*` is left to `is_deep`.
    if let Some(last @ Part::Deep) = parts.last_mut() {
        *last = Part::Wild("*");
    }
    parts
}

impl Part<'_> {
    fn name(&self) -> Option<&str> {
        if let Part::Name(name) = self { name.known() } else { None }
    }

    fn is_hidden(&self) -> bool {
        matches!(self, Part::Wild(glob) if glob.starts_with('.'))
            || self.name().is_some_and(|name| name.starts_with('.'))
    }

    fn is_unknown(&self) -> bool {
        matches!(self, Part::Name(name) if name.known().is_none())
    }

    fn is(&self, segment: &Word) -> bool {
        match self {
            Part::Name(name) => name.folded() == segment.folded(),
            Part::Wild(glob) if FOLDS_CASE => {
                wildmatch((*glob).into(), segment.marked().into(), wildmatch::Mode::IGNORE_CASE)
            }
            Part::Wild(glob) => {
                // A plain first or last character rules out nearly every name at once.
                let (wanted, text) = (glob.as_bytes(), segment.marked().as_bytes());
                let agree = |own: Option<&u8>, other| {
                    own == other || matches!(own, Some(b'*' | b'?' | b'[' | b']' | b'\\'))
                };
                agree(wanted.first(), text.first())
                    && agree(wanted.last(), text.last())
                    && wildmatch(wanted.into(), text.into(), wildmatch::Mode::empty())
            }
            Part::Deep => true,
        }
    }

    fn may_be(&self, segment: &Word) -> bool {
        // A number or a made-up name is no `.pem`, but it may be the `2024` of `log-2024*`.
        let may_fill = |glob: &str| {
            segment.has_open_hole() || glob.contains(|c: char| c.is_ascii_digit() || c == '?')
        };
        match self {
            Part::Name(name) => segment.folded().equals(name.folded().marked()) != Truth::No,
            Part::Wild(glob) if may_fill(glob) => {
                segment.folded().matches(&platform::folded(glob)) != Truth::No
            }
            _ => self.is(segment),
        }
    }
}
