//! The file system as a command finds it: the disk, plus what earlier commands of the text change.
//!
//! Nothing runs during a scan, so in `cp a.sh b.sh && sh b.sh` the disk has no `b.sh`. Each earlier
//! call is therefore described as a list of [`Change`]s, which go into an overlay that is indexed by
//! path. A [`View`] lays that overlay over the disk. Everything that wants to know what is at a path,
//! where a link leads or what a glob matches asks a view, which it gets from `Call::files`.
//!
//! The overlay is built only when a view is first needed, so a command that asks nothing of the disk
//! costs nothing here. What cannot be read is unknown, and never counts as missing.
//!
//! | File | Question |
//! |---|---|
//! | `links` | Where does this path lead? |
//! | `presence` | Is a file, a directory or nothing there? |
//! | `version` | Which contents does the file have? |
//! | `glob` | What is in this directory, and what does this glob match? |
//! | `target` | Where does an effect land? |
//! | `set` | Does an effect touch these paths, given in gitignore syntax? |

mod change;
pub(crate) mod effect;
mod glob;
mod links;
mod overlay;
pub(crate) mod paths;
mod presence;
mod set;
mod target;
mod version;
mod view;

pub(crate) use change::{Change, Kind, Transfer, Writer};
pub(crate) use glob::{Globbing, Pattern};
pub(crate) use set::{Doubt, Paths, SPECIAL};
pub use set::{escape_glob, literal_glob};
pub(crate) use target::{Disk, Target};
pub(crate) use version::Version;
pub(crate) use view::View;
