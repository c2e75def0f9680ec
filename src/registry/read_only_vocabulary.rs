//! The words that the lists in `registry/read-only/` are written in. `docs/read-only.md` has them all.

use serde::Deserialize;

/// One of a form's `traits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Property {
    /// Options end at the first operand.
    Stops,
    /// Short options do not bundle.
    SingleDash,
    /// Its subcommands have its options too.
    GlobalOptions,
    /// Nothing after `--` is taken for an option.
    DoubleDash,
    /// No option of the program is harmful, so a word that is not known may be one.
    AnyOption,
    /// No argument is harmful or names a file, so they are not read at all.
    AnyWords,
    /// It may print secrets, or the contents of files that it does not name.
    Private,
}

impl Property {
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Code for what a list cannot say about a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Check {
    Find,
    Gh,
    Git,
    Printf,
    Test,
}

/// What an operand or the value of an option is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Text that is no path. As an option's value it may start with a dash.
    Text,
    /// A file whose contents are read.
    Reads,
    /// A file, or a directory whose files are all read.
    Tree,
    /// A path of which only names, sizes or times are read.
    Names,
    /// The directory that the other paths start from.
    Dir,
    /// The option stands in for the operand that also has this role, as `grep -e` does.
    Given,
    Sed,
    Awk,
    Jq,
    /// The rest of the words are a command that it runs.
    Command,
    /// Shell text that it runs.
    Code,
    /// A shell variable that it sets or unsets.
    Variable,
    /// A variable that it exports.
    Export,
    /// The option makes it follow symbolic links below a directory.
    FollowsLinks,
    /// The option gives it [`Property::Private`].
    Private,
}

impl Role {
    pub fn named(name: &str) -> Option<Role> {
        Some(match name {
            "text" => Role::Text,
            "reads" => Role::Reads,
            "tree" => Role::Tree,
            "names" => Role::Names,
            "dir" => Role::Dir,
            "given" => Role::Given,
            "sed" => Role::Sed,
            "awk" => Role::Awk,
            "jq" => Role::Jq,
            "command" => Role::Command,
            "code" => Role::Code,
            "variable" => Role::Variable,
            "export" => Role::Export,
            "follows-links" => Role::FollowsLinks,
            "private" => Role::Private,
            _ => return None,
        })
    }

    /// The roles in a text such as `reads+given`.
    pub fn all(names: &str) -> impl Iterator<Item = Role> + Clone {
        names.split(['+']).filter_map(Role::named)
    }
}

/// One entry of `operands`: `script@sed`, `files...@reads` or `[origin|upstream]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand<'a> {
    /// What a word must match, between `|`.
    pub globs: Option<&'a str>,
    pub repeats: bool,
    pub roles: &'a str,
}

pub(crate) fn operands(text: &str) -> impl Iterator<Item = Operand<'_>> {
    text.split_ascii_whitespace().map(|entry| {
        let bracketed = entry.strip_prefix('[').and_then(|rest| rest.rsplit_once(']'));
        let rest = bracketed.map_or(entry, |(_, rest)| rest);
        let (name, roles) = rest.split_once('@').unwrap_or((rest, ""));
        Operand { globs: bracketed.map(|(globs, _)| globs), repeats: name.ends_with("..."), roles }
    })
}
