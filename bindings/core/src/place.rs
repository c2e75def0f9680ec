//! Where a command starts: the options that make a [`Context`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cmdscan::{Context, System, printable};
use serde::Deserialize;

use crate::{ErrorKind, Result};

/// Environment variables. One without a value is not set, as in Node's `process.env`.
pub type Variables = BTreeMap<String, Option<String>>;

/// The options of `scan`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of options")]
pub struct Place {
    cwd: Option<PathBuf>,
    env: Option<Variables>,
    shell: Option<String>,
    #[serde(default, alias = "textOnly")]
    text_only: bool,
}

impl Place {
    pub fn context(self) -> Result<Context> {
        let context = match (self.text_only, self.cwd) {
            (true, _) if self.env.is_some() => {
                return Err(ErrorKind::Value.because("a scan of the text only takes no `env`"));
            }
            (true, cwd) => cwd.into_iter().fold(Context::text_only(), Context::in_directory),
            (false, cwd) => in_directory(on_disk(self.env), cwd.as_deref())?,
        };
        with_shell(context, self.shell.as_deref())
    }
}

/// The real disk, with `variables` or else this process's.
pub fn on_disk(variables: Option<Variables>) -> Context {
    let set = |(name, value): (String, Option<String>)| Some((name, value?));
    let given =
        |variables: Variables| System::with_variables(variables.into_iter().filter_map(set));
    Context::new(variables.map_or_else(System::new, given))
}

/// `context` in `directory`, which starts at this process's and must exist.
pub fn in_directory(context: Context, directory: Option<&Path>) -> Result<Context> {
    let directory = directory.filter(|path| path.as_os_str() != ".");
    if let Some(missing) = directory.filter(|path| !path.is_dir()) {
        let name = missing.to_string_lossy();
        return Err(ErrorKind::Value.because(format!("no such directory: {}", printable(&name))));
    }
    let absolute = directory.map_or_else(std::env::current_dir, std::path::absolute);
    let absolute = absolute.map_err(|error| {
        ErrorKind::Value.because(format!("cannot find the current directory: {error}"))
    })?;
    Ok(context.in_directory(absolute))
}

pub fn with_shell(context: Context, shell: Option<&str>) -> Result<Context> {
    let dialect = shell.map(str::parse).transpose().map_err(|it| ErrorKind::Value.because(it))?;
    Ok(dialect.into_iter().fold(context, Context::with_dialect))
}
