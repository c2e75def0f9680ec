//! The kinds of filter that queries and rules share.

use std::ops::Deref;

use crate::answer::Truth;
use crate::fs::effect::{Access, Effect};
use crate::fs::{Paths, Target};
use crate::world::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    Reads,
    Writes,
    Deletes,
    /// Only rules have it.
    Overwrites,
    Repo,
    Branch,
    Tag,
}

impl Filter {
    pub const ALL: [Filter; 7] = {
        use Filter::*;
        [Reads, Writes, Deletes, Overwrites, Repo, Branch, Tag]
    };
    pub const ON_PATHS: [Filter; 4] =
        [Filter::Reads, Filter::Writes, Filter::Deletes, Filter::Overwrites];

    pub fn name(self) -> &'static str {
        match self {
            Filter::Reads => "reads",
            Filter::Writes => "writes",
            Filter::Deletes => "deletes",
            Filter::Overwrites => "overwrites",
            Filter::Repo => "repo",
            Filter::Branch => "branch",
            Filter::Tag => "tag",
        }
    }

    pub fn is_on_paths(self) -> bool {
        Filter::ON_PATHS.contains(&self)
    }

    /// Whether this is a filter on paths, and about this kind of effect.
    pub fn concerns(self, effect: &Effect) -> bool {
        match self {
            Filter::Reads => effect.access == Access::Read,
            Filter::Writes => effect.access != Access::Read,
            Filter::Deletes => effect.access == Access::Delete,
            Filter::Overwrites => effect.replaces(),
            Filter::Repo | Filter::Branch | Filter::Tag => false,
        }
    }

    /// Whether `target` matches `paths`. For `deletes`, it is not enough to be inside one of them,
    /// and for `overwrites` a file must be there.
    ///
    /// `paths` may be lazy, since making the set looks at the disk.
    pub fn test<'a>(
        self,
        paths: &impl Deref<Target = Paths<'a>>,
        target: &Target,
        context: &Context,
    ) -> Truth {
        match self {
            Filter::Deletes => paths.hit_by(target),
            Filter::Overwrites => {
                let files = target.files(context);
                let is_file = || (files.is_directory(&target.real) != Some(true)).into();
                files.exists(&target.real).and(is_file).and(|| paths.touched_by(target))
            }
            _ => paths.touched_by(target),
        }
    }
}
