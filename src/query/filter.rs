//! The kinds of filter that queries and rules share.

use crate::answer::Truth;
use crate::fs::effect::Access;
use crate::fs::{Paths, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    Reads,
    Writes,
    Deletes,
    Repo,
    Branch,
    Tag,
}

impl Filter {
    pub const ALL: [Filter; 6] =
        [Filter::Reads, Filter::Writes, Filter::Deletes, Filter::Repo, Filter::Branch, Filter::Tag];
    pub const ON_PATHS: [Filter; 3] = [Filter::Reads, Filter::Writes, Filter::Deletes];

    pub fn name(self) -> &'static str {
        match self {
            Filter::Reads => "reads",
            Filter::Writes => "writes",
            Filter::Deletes => "deletes",
            Filter::Repo => "repo",
            Filter::Branch => "branch",
            Filter::Tag => "tag",
        }
    }

    pub fn is_on_paths(self) -> bool {
        Filter::ON_PATHS.contains(&self)
    }

    /// Whether this is a filter on paths, and about this kind of access.
    pub fn concerns(self, access: Access) -> bool {
        match self {
            Filter::Reads => access == Access::Read,
            Filter::Writes => access != Access::Read,
            Filter::Deletes => access == Access::Delete,
            Filter::Repo | Filter::Branch | Filter::Tag => false,
        }
    }

    /// Whether `target` matches `paths`. For `deletes`, it is not enough to be inside one of them.
    pub fn test(self, paths: &Paths, target: &Target) -> Truth {
        if self == Filter::Deletes { paths.hit_by(target) } else { paths.touched_by(target) }
    }
}
