//! The form of a row in the table of tools.

use super::scripts;
use crate::options::{Parsed, Spec};
use crate::word::Word;

/// A program without subcommands.
///
/// Its options may have these roles, besides those that single [`Operands`] give a meaning:
///
/// | Role | Meaning |
/// |---|---|
/// | `read`, `write` | The value is a file that is read, or written. |
/// | `keyed` | The value is a file that is read, after any `key=`. |
/// | `list` | The value is a file that names further operands. |
/// | `given` | It stands in for the script, pattern or mode that is otherwise the first operand. |
/// | `file` | Both `read` and `given`. |
/// | `edit` | The files are changed in place. The value is the suffix of a backup. |
/// | `recursive` | Directories are entered. |
/// | `skip` | The value is a glob of names that are left out. |
/// | `only` | The value is a glob of the names that are searched. |
/// | `dry` | The operands are left alone. |
/// | `help` | It only prints its help or its version. |
#[derive(Clone, Copy, Debug)]
pub(super) struct Tool {
    pub spec: Spec<'static>,
    pub operands: Operands,
    /// The spec has every option, and not just those that take a value or have a role.
    pub is_whole: bool,
    /// It has an option or an operand that makes it write, although it mostly does not.
    pub sometimes_writes: bool,
}

/// What a tool does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operands {
    /// They are not files, or only their names and attributes are looked at.
    Unopened,
    Read,
    Write,
    /// They are read and may be written, as by an editor.
    Edit,
    Delete,
    /// They are deleted with all below them.
    DeleteTree,
    Touch,
    MakeDirectory,
    MakeTemporary,
    /// The first is a mode or an owner, which the others are given.
    Attribute,
    /// The first is read and the second written.
    Convert,
    /// The first is read, and the others are statements.
    Database,
    /// The first is read, and the second or the role `prefix` starts the names of what is written.
    Split,
    /// The first is a pattern, and the others are searched.
    Search,
    /// As [`Operands::Search`], and without others the directory is.
    SearchHere,
    /// The first is a script, and the others are its input.
    Filter(Language),
    /// The first is a file of code. With the role `loop`, the others are its input.
    Interpret,
    /// They are read, and with the role `edit` rewritten. In a directory, names with these globs are.
    Format(&'static str),
    /// As [`Operands::Format`], but they are rewritten unless an option has the role `check`.
    Reformat(&'static str),
    Copy,
    Move,
    Link,
    /// As [`Operands::Copy`], but any of them may be on another host.
    Transfer,
    /// As [`Operands::Transfer`], and directories are always entered.
    TransferTree,
    /// Each is replaced by a file with this suffix, or with the role `unpack` by one without.
    Compress(&'static str),
    Decompress,
    Tar,
    Zip,
    Unzip,
    Dd,
    Find,
    Curl,
    Wget,
    Patch,
    ApplyPatch,
}

/// The language of a filter's script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Sed,
    Awk,
    Jq,
    Yq,
}

impl Operands {
    /// A row with `getopt_long` options.
    pub const fn gnu(self, options: &'static str) -> Tool {
        self.with(Spec::gnu(options))
    }

    /// A row whose long options are spelt out.
    pub const fn plain(self, options: &'static str) -> Tool {
        self.with(Spec::new(options))
    }

    pub const fn with(self, spec: Spec<'static>) -> Tool {
        Tool { spec, operands: self, is_whole: false, sometimes_writes: false }
    }

    /// Whether changing files is what the tool is for.
    pub fn always_changes(self) -> bool {
        use Operands::*;
        !matches!(
            self,
            Unopened
                | Read
                | MakeTemporary
                | Convert
                | Database
                | Search
                | SearchHere
                | Filter(_)
                | Interpret
                | Format(_)
                | Find
        )
    }

    /// Whether these arguments may make it write although no option with a role says so.
    pub fn may_write(self, args: &Parsed) -> bool {
        match self {
            Operands::Convert => args.operands.len() > 1,
            // It changes nothing that was there, but lets a later `cd` work.
            Operands::MakeTemporary => args.has("--directory"),
            Operands::Filter(language) => scripts::may_write(language, args),
            _ => false,
        }
    }
}

impl Tool {
    pub const fn whole(self) -> Tool {
        Tool { is_whole: true, ..self }
    }

    pub const fn sometimes_writes(self) -> Tool {
        Tool { sometimes_writes: true, ..self }
    }

    /// Whether `args`, which were parsed from `words`, only ask for help or the version.
    pub fn only_helps(&self, args: &Parsed, words: &[Word]) -> bool {
        let is_help = |&index: &usize| matches!(words[index].marked(), "--help" | "--version");
        // Where the tool's options are not listed at all, an earlier one may take it as its value.
        let is_described = self.operands != Operands::Unopened && self.operands != Operands::Find;
        args.has_role("help")
            || args.unlisted.iter().any(|index| is_help(index) && (is_described || *index == 0))
    }
}
