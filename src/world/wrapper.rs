//! A policy's `[[wrapper]]` table: a shorter way to write a `[[program]]` that runs a command.

use serde::Deserialize;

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
    /// A wrapper whose command follows its options.
    pub fn new(name: impl Into<String>) -> Wrapper {
        Wrapper { name: name.into(), ..Wrapper::default() }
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
