//! The description of a program that runs another. Built-in rows and a policy's share it.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::options::{Spec, Takes};
use crate::text::printable;

/// A program that runs its arguments, such as a team's own runner: a policy's `[[wrapper]]` table.
///
/// ```
/// let mut wrapper = cmdscan::Wrapper::new("with-secrets");
/// wrapper.options = "-p,--profile= -C=@dir --list@norun".into();
/// wrapper.validate()?;
/// let context = cmdscan::Context::text_only().with_wrappers([wrapper]);
/// # Ok::<(), cmdscan::WrapperError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Wrapper {
    /// The program without its directory, then any subcommands: `with-secrets`, `vault exec`.
    pub name: String,
    /// Its options, separated by blanks: `-v,--verbose -p,--profile= -C=@dir`. `=` marks one that
    /// takes a value, `=?` one whose value is optional and attached, and `@role` its meaning.
    #[serde(default)]
    pub options: String,
    /// The operands before the command, separated by blanks: `host`, `path@dir`, `[on|off]`, `[NUM]`,
    /// `NAME=VALUE` for any assignments, or `--` for everything up to a `--`.
    #[serde(default)]
    pub operands: String,
    /// How the words after those are run.
    #[serde(default)]
    pub runs: Runs,
    /// What else sets it apart.
    #[serde(default)]
    pub traits: Vec<Trait>,
}

/// How a [`Wrapper`] runs the words that follow its options and operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Runs {
    /// As a program and its arguments, like `nice`.
    #[default]
    Argv,
    /// Joined by blanks and given to a shell, like `ssh`.
    Joined,
    /// Each word is a shell command, like `hyperfine`.
    Each,
    /// One word is a shell command and several are an argv, like `tmux new-session`.
    Either,
    /// As the arguments of a shell, like `su`.
    Shell,
    /// As keys typed at a shell, like `tmux send-keys`.
    Keys,
    /// Not at all: only its options or subcommands run something.
    Nothing,
}

/// A way in which a [`Wrapper`] differs from the plainest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Trait {
    /// A long option may be cut to a unique prefix, as with `getopt_long`.
    Abbreviates,
    /// Short options do not bundle, and `-name` is the same as `--name`.
    SingleDash,
    /// Options may also follow each operand, up to the command.
    Interleaves,
    /// Options may be anywhere before `--`, even among the command's words.
    Permutes,
    /// The first operand may be a subcommand that has a row of its own.
    Subcommands,
    /// The command's name may end in `@version`.
    Versioned,
    /// Given no command, it starts a shell that reads standard input.
    Shell,
    /// The command starts in a directory that is not known.
    Away,
    /// The command runs on another machine or in a container.
    Elsewhere,
    /// The command's output and exit status are not the wrapper's own.
    Detached,
}

/// Why a [`Wrapper`] is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("wrapper `{}`: {}", printable(.name), printable(.problem))]
pub struct WrapperError {
    name: String,
    problem: String,
}

impl Wrapper {
    /// The keys of a `[[wrapper]]` table.
    pub(crate) const KEYS: &[&str] = &["name", "options", "operands", "runs", "traits"];

    /// A wrapper whose command follows its options.
    pub fn new(name: impl Into<String>) -> Wrapper {
        Wrapper { name: name.into(), ..Wrapper::default() }
    }

    /// Sets the field `key` from one value or a list, for a reader that does not use serde.
    pub(crate) fn set(&mut self, key: &str, values: &[&str]) -> Result<(), String> {
        fn named<'a, T: Deserialize<'a>>(name: &str) -> Result<T, String> {
            T::deserialize(StrDeserializer::<Error>::new(name)).map_err(|error| error.to_string())
        }
        match (key, values) {
            ("name", [name]) => self.name = (*name).into(),
            ("runs", [name]) => self.runs = named(name)?,
            ("options", _) => self.options = values.join(" "),
            ("operands", _) => self.operands = values.join(" "),
            ("traits", _) => {
                self.traits = values.iter().map(|name| named(name)).collect::<Result<_, _>>()?;
            }
            ("name" | "runs", _) => return Err(format!("`{key}` takes one value")),
            _ => return Err(format!("a wrapper has no key `{key}`")),
        }
        Ok(())
    }

    /// Checks the name and the notation of the options and operands.
    pub fn validate(&self) -> Result<(), WrapperError> {
        let is_word = |word: &str| {
            !word.is_empty()
                && !word.starts_with('-')
                && !word.contains(|c: char| c == '/' || c.is_whitespace() || c.is_control())
        };
        let checked = if self.name.split(' ').all(is_word) {
            self.row().check()
        } else {
            Err("`name` must be a program without its directory, then any subcommands, with one \
                 blank between words"
                .into())
        };
        checked.map_err(|problem| WrapperError { name: self.name.clone(), problem })
    }

    pub(crate) fn row(&self) -> Row<'_> {
        Row {
            options: &self.options,
            operands: &self.operands,
            runs: self.runs,
            traits: self.traits.iter().fold(0, |bits, &one| bits | 1 << one as u16),
        }
    }
}

/// A [`Wrapper`] that borrows its text, as the built-in table holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row<'a> {
    options: &'a str,
    operands: &'a str,
    pub runs: Runs,
    traits: u16,
}

impl<'a> Row<'a> {
    pub const fn new(options: &'a str) -> Self {
        Row { options, operands: "", runs: Runs::Argv, traits: 0 }
    }

    /// The command comes after these operands.
    pub const fn after(self, operands: &'a str) -> Self {
        Row { operands, ..self }
    }

    pub const fn runs(self, runs: Runs) -> Self {
        Row { runs, ..self }
    }

    pub const fn with(self, one: Trait) -> Self {
        Row { traits: self.traits | 1 << one as u16, ..self }
    }

    pub fn has(&self, one: Trait) -> bool {
        self.traits & 1 << one as u16 != 0
    }

    pub fn spec(&self) -> Spec<'a> {
        let spec = if self.has(Trait::SingleDash) {
            Spec::single_dash(self.options)
        } else if self.has(Trait::Abbreviates) {
            Spec::gnu(self.options)
        } else {
            Spec::pflag(self.options)
        };
        if self.has(Trait::Permutes) { spec } else { spec.stop_at_operand() }
    }

    /// Each operand's pattern and its roles.
    pub fn operands(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.operands
            .split_ascii_whitespace()
            .map(|entry| entry.split_once('@').unwrap_or((entry, "")))
    }

    pub fn check(&self) -> Result<(), String> {
        for (entry, option) in self.options.split_ascii_whitespace().zip(self.spec().definitions())
        {
            if !option.names().all(|name| name.len() > 1 && name.starts_with(['-', '+'])) {
                return Err(format!(
                    "`{entry}` is not an option; write its names with their dashes, as in `-p,--profile=`"
                ));
            }
            let marks = entry.split_once('=').map_or("", |(_, marks)| marks);
            if !marks.trim_start_matches(['=', '?']).starts_with(['@', '#', '>'])
                && !matches!(marks, "" | "=" | "?")
            {
                return Err(format!("in `{entry}`, only a role such as `@dir` may follow the `=`"));
            }
            Role::check(entry, option.role().unwrap_or(""), option.takes() != Takes::Nothing)?;
        }
        self.operands().try_for_each(|(pattern, roles)| {
            if pattern.is_empty() || pattern.starts_with('[') != pattern.ends_with(']') {
                return Err(format!("`{pattern}` is not an operand such as `host` or `[on|off]`"));
            }
            Role::check(pattern, roles, true)
        })
    }
}

/// Defines [`Role`] along with the name of each in a row.
macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident = $name:literal,)*) => {
        /// What an option or an operand means. `+` joins several: `@away+shell`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Role { $($(#[$doc])* $role,)* }

        impl Role {
            const NAMES: &str = concat!($(" @", $name),*);

            fn named(name: &str) -> Option<Role> {
                match name { $($name => Some(Role::$role),)* _ => None }
            }
        }
    };
}

roles! {
    /// The value is the command's directory.
    Dir = "dir",
    /// The value is a shell command.
    Code = "code",
    /// The value is a shell script.
    Script = "script",
    /// The value is the program, and the command's words are its arguments.
    Program = "program",
    /// The value is split into more arguments, as by `env -S`.
    Split = "split",
    /// The value is `NAME=VALUE` for the command's environment.
    Env = "env",
    /// The value is a variable to remove.
    Unset = "unset",
    /// The value is a file that the wrapper reads.
    Reads = "reads",
    /// The value is a file that the wrapper writes.
    Writes = "writes",
    /// The value is a container image, whose entry point may get the command as its arguments.
    Image = "image",
    /// All the words after this option are the command, as an argv.
    Rest = "rest",
    /// The environment is emptied.
    Clear = "clear",
    /// Nothing is run.
    NoRun = "norun",
    /// What is run cannot be told.
    Hidden = "hidden",
    /// The command is an argv, and no operands come before it.
    Argv = "argv",
    /// The command's words are joined and given to a shell.
    Joined = "joined",
    /// As [`Trait::Shell`].
    Shell = "shell",
    /// The command's standard input is empty.
    NoInput = "noinput",
    /// As [`Trait::Away`].
    Away = "away",
    /// Cancels [`Trait::Away`].
    Here = "here",
    /// As [`Trait::Elsewhere`].
    Elsewhere = "elsewhere",
    /// As [`Trait::Detached`].
    Detached = "detached",
}

impl Role {
    pub fn all(names: &str) -> impl Iterator<Item = Role> {
        names.split('+').filter_map(Role::named)
    }

    fn check(entry: &str, names: &str, has_value: bool) -> Result<(), String> {
        use Role::{Code, Dir, Env, Image, Program, Reads, Script, Split, Unset, Writes};
        names.split_terminator('+').try_for_each(|name| match Role::named(name) {
            None => {
                Err(format!("`{entry}` has the role `@{name}`, which is none of{}", Role::NAMES))
            }
            Some(Dir | Image | Code | Script | Program | Split | Env | Unset | Reads | Writes)
                if !has_value =>
            {
                Err(format!("`{entry}` needs a value for its role; write `=@{name}`"))
            }
            Some(_) => Ok(()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Wrapper;

    fn problem(table: &str) -> String {
        match toml::from_str::<Wrapper>(table) {
            Ok(wrapper) => wrapper.validate().err().map(|e| e.to_string()).unwrap_or_default(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(problem("name = 'with-secrets'"), "");
        assert_eq!(problem("name = 'a b'\noptions = '-C=@dir -x=?'\ntraits = ['elsewhere']"), "");
        for (table, expected) in [
            ("options = '-v'", "missing field `name`"),
            ("name = 'a'\nflags = '-v'", "unknown field `flags`"),
            ("name = ''", "`name` must be"),
            ("name = 'bin/a'", "without its directory"),
            ("name = 'a'\nruns = 'text'", "unknown variant `text`"),
            ("name = 'a'\noptions = 'é'", "`é` is not an option"),
            ("name = 'a'\noptions = '-p, --profile'", "`-p,` is not an option"),
            ("name = 'a'\noptions = '--profile=NAME'", "may follow the `=`"),
            ("name = 'a'\noptions = '-C=@cwd'", "none of @dir"),
            ("name = 'a'\noptions = '-C@dir'", "write `=@dir`"),
            ("name = 'a'\noperands = '[host'", "is not an operand"),
        ] {
            assert!(problem(table).contains(expected), "{table}: {}", problem(table));
        }
    }
}
