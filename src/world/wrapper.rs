//! A policy's `[[wrapper]]` table: a shorter way to write a `[[program]]` that runs a command.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::registry::{Program, Runs, Trait};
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
        let checked = Program::from(self.clone()).check();
        checked.map_err(|problem| WrapperError { name: self.name.clone(), problem })
    }
}

impl From<Wrapper> for Program {
    fn from(Wrapper { name, options, operands, runs, mut traits }: Wrapper) -> Program {
        if !traits.contains(&Trait::Permutes) {
            traits.push(Trait::Stops);
        }
        let names = vec![name];
        Program { names, options, operands, runs: Some(runs), traits, ..Program::default() }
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
