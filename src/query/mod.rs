//! Questions about a [`Scan`](crate::Scan): a pattern, and filters that narrow it.

mod class;
mod error;
mod example;
mod filter;
mod finding;
mod form;
pub(crate) mod mentions;
mod pattern;
mod proof;
mod refs;
mod spelling;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use smol_str::SmolStr;

pub use error::PatternError;
pub(crate) use error::check_filter;
pub(crate) use filter::Filter;
pub use finding::{Finding, Hit};
pub(crate) use pattern::{Pattern, main_name};
pub use proof::{Counterexample, Proof};
pub(crate) use refs::{has_remote, in_repository, on_branch, on_tag};

use crate::answer::Truth;
use crate::fs::Paths;
use crate::fs::Target;
use crate::fs::effect::Effect;
use crate::scan::Command;
use crate::text::printable;
use crate::world::Context;

/// A question to put to a [`Scan`](crate::Scan): does any command match this pattern and these
/// filters?
///
/// ```
/// use cmdscan::{Answer, Context, Query};
///
/// let query = Query::parse("rm -r")?.writes("logs/**");
/// let ask = |text| cmdscan::scan(text, &Context::text_only()).find(&query).answer();
/// assert_eq!(ask("sudo rm -Rf logs/old"), Answer::Yes);
/// assert_eq!(ask("echo rm -rf logs"), Answer::No);
/// assert_eq!(ask(r#"rm -rf "$DIR""#), Answer::Unknown);
/// # Ok::<(), cmdscan::PatternError>(())
/// ```
///
/// A filter that is given several times holds when any of its values does. Different filters must
/// all hold, for one command.
#[derive(Clone, Debug)]
pub struct Query {
    pattern: Pattern,
    /// The values of each [`Filter`].
    filters: [Vec<SmolStr>; Filter::ALL.len()],
    base: Option<PathBuf>,
}

impl Query {
    /// Reads a pattern, which is written as the command that it looks for: `git push --force`.
    pub fn parse(pattern: &str) -> Result<Query, PatternError> {
        Pattern::parse(pattern).map(Query::from)
    }

    /// Any command: the pattern `*`.
    pub fn any() -> Query {
        Pattern::any().into()
    }

    /// Any push: the pattern `git push`.
    pub fn git_push() -> Query {
        Pattern::git_push().into()
    }

    /// A `gh` command that starts a run or publishes on GitHub: the pattern `gh @publish`.
    pub fn gh_publish() -> Query {
        Pattern::gh_publish().into()
    }

    /// Only git and gh commands that concern this repository.
    ///
    /// A path, which starts with `.`, `/` or `~`, holds when the command acts on that local
    /// repository or pushes to it. A URL or `owner/name` holds when the push or `gh` call goes there.
    #[must_use]
    pub fn repo(self, repository: impl AsRef<str>) -> Query {
        self.with(Filter::Repo, repository.as_ref())
    }

    /// Only pushes that change a matching remote branch, and other git commands that run on a
    /// matching local one.
    #[must_use]
    pub fn branch(self, glob: impl AsRef<str>) -> Query {
        self.with(Filter::Branch, glob.as_ref())
    }

    /// Only pushes that change a matching remote tag.
    #[must_use]
    pub fn tag(self, glob: impl AsRef<str>) -> Query {
        self.with(Filter::Tag, glob.as_ref())
    }

    /// Only commands that read a matching path.
    ///
    /// The glob is a line of gitignore syntax. A name without a slash matches anywhere, `~/x` is in
    /// the home directory, `//x` is absolute, `./x` starts at the [base](Query::relative_to), `/x`
    /// is either of those two, and `!x` takes back earlier globs.
    #[must_use]
    pub fn reads(self, glob: impl AsRef<str>) -> Query {
        self.with(Filter::Reads, glob.as_ref())
    }

    /// Only commands that create, change or remove a matching path. See [`Query::reads`].
    #[must_use]
    pub fn writes(self, glob: impl AsRef<str>) -> Query {
        self.with(Filter::Writes, glob.as_ref())
    }

    /// Only commands that remove, move away or empty a matching path itself, and not just remove
    /// something that is inside it. See [`Query::reads`].
    #[must_use]
    pub fn deletes(self, glob: impl AsRef<str>) -> Query {
        self.with(Filter::Deletes, glob.as_ref())
    }

    /// Sets the base of the filters' relative paths. By default it is the scan's directory.
    #[must_use]
    pub fn relative_to(self, directory: impl Into<PathBuf>) -> Query {
        Query { base: Some(directory.into()), ..self }
    }

    /// Reports a filter value that can never match, such as an empty one or `[a`.
    pub fn check(&self) -> Result<(), PatternError> {
        self.given().try_for_each(|(filter, values)| {
            check_filter(filter.name(), filter.is_on_paths(), values)
        })
    }

    pub(crate) fn with(mut self, filter: Filter, value: &str) -> Query {
        self.filters[filter as usize].push(value.into());
        self
    }

    fn given(&self) -> impl Iterator<Item = (Filter, &[SmolStr])> {
        let values = self.filters.iter().map(Vec::as_slice);
        Filter::ALL.into_iter().zip(values).filter(|(_, values)| !values.is_empty())
    }

    /// Whether `command` matches. The gaps of its scan are the caller's business.
    #[inline]
    pub(crate) fn test(&self, command: &Command) -> Truth {
        let base = self.base.as_deref();
        let holds = |(filter, values): (Filter, &[SmolStr])| match filter {
            Filter::Repo => Truth::any(values.iter().map(|one| in_repository(command, one, base))),
            Filter::Branch => Truth::any(values.iter().map(|glob| on_branch(command, glob))),
            Filter::Tag => Truth::any(values.iter().map(|glob| on_tag(command, glob))),
            _ => self.test_effects(filter, command).or(|| {
                let paths = || self.paths(filter, command.call.context());
                mentions::test(command, filter, paths)
            }),
        };
        self.pattern.test(command).and(|| Truth::all(self.given().map(holds)))
    }

    fn test_effects(&self, filter: Filter, command: &Command) -> Truth {
        if !command.effects().iter().any(|effect| filter.concerns(effect)) {
            return Truth::No;
        }
        match command.targets() {
            Ok(targets) => self.test_paths(filter, targets, command.call.context()),
            Err(reason) => Truth::Unknown(reason.clone()),
        }
    }

    fn paths<'a>(&'a self, filter: Filter, context: &'a Context) -> Paths<'a> {
        Paths::new(&self.filters[filter as usize], self.base.as_deref(), context)
    }

    fn test_paths(&self, filter: Filter, targets: &[Target], context: &Context) -> Truth {
        let paths = &self.paths(filter, context);
        let concerned = targets.iter().filter(|target| filter.concerns(&target.effect));
        Truth::any(concerned.map(|target| filter.test(&paths, target, context)))
    }

    /// The first effect of `command` for which a filter on paths holds.
    fn matching_effect<'a>(&self, command: &'a Command) -> Option<&'a Effect> {
        let (filter, _) = self.given().find(|(filter, _)| filter.is_on_paths())?;
        let holds = |target: &&Target| {
            self.test_paths(filter, std::slice::from_ref(target), command.call.context())
                == Truth::Yes
        };
        command.targets().ok()?.iter().find(holds).map(|target| &target.effect)
    }

    /// Whether this is certain to match every command that `other` matches.
    pub(crate) fn covers(&self, other: &Query) -> bool {
        let includes = |(filter, values): (Filter, &[SmolStr])| {
            let others = &other.filters[filter as usize];
            let has_exceptions = values.iter().any(|value| value.starts_with('!'));
            (self.base == other.base || matches!(filter, Filter::Branch | Filter::Tag))
                && !others.is_empty()
                && (others == values
                    || !has_exceptions && others.iter().all(|value| values.contains(value)))
        };
        self.pattern.covers(&other.pattern) && self.given().all(includes)
    }
}

impl From<Pattern> for Query {
    fn from(pattern: Pattern) -> Query {
        Query { pattern, filters: Default::default(), base: None }
    }
}

impl FromStr for Query {
    type Err = PatternError;

    fn from_str(pattern: &str) -> Result<Query, PatternError> {
        Query::parse(pattern)
    }
}

/// Shows the pattern and the filters.
///
/// ```
/// let query = cmdscan::Query::git_push().branch("main").branch("v*");
/// assert_eq!(query.to_string(), "git push (branch main or v*)");
/// ```
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pattern.fmt(f)?;
        self.given().try_for_each(|(filter, values)| {
            write!(f, " ({} {})", filter.name(), printable(&values.join(" or ")))
        })
    }
}
