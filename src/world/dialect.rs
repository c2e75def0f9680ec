//! The choice of shell.

use std::fmt;
use std::str::FromStr;

/// The shell that reads the scanned text. Give it to [`Context::with_dialect`](super::Context::with_dialect).
///
/// ```
/// assert_eq!("pwsh".parse(), Ok(cmdscan::Dialect::PowerShell));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// bash, or another POSIX shell.
    Bash,
    /// zsh.
    Zsh,
    /// PowerShell 7 or Windows PowerShell.
    PowerShell,
}

/// A name that is no [`Dialect`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown shell {0:?}: expected bash, zsh or powershell")]
pub struct DialectError(String);

impl Dialect {
    /// A stable name, for programs.
    pub fn code(self) -> &'static str {
        match self {
            Dialect::Bash => "bash",
            Dialect::Zsh => "zsh",
            Dialect::PowerShell => "powershell",
        }
    }
}

impl FromStr for Dialect {
    type Err = DialectError;

    fn from_str(name: &str) -> Result<Dialect, DialectError> {
        match name.to_ascii_lowercase().as_str() {
            "bash" => Ok(Dialect::Bash),
            "zsh" => Ok(Dialect::Zsh),
            "powershell" | "pwsh" => Ok(Dialect::PowerShell),
            _ => Err(DialectError(name.into())),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
