//! The project that a subcommand acts in: its directory, its policy and its host.

use std::error::Error;
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use cmdscan::Context;
use cmdscan::hook::{Hook, Host};
use cmdscan::policy::Policy;

pub fn project(context: &Context) -> Result<&Path, &'static str> {
    context.directory().ok_or("the current directory's name is not UTF-8")
}

/// The `named` policy, or else the one in force here, as the hook would have it.
pub fn load_policy(named: Option<&Path>, context: &Context) -> Result<Policy, Box<dyn Error>> {
    let project = project(context)?;
    let mut policy = match named {
        Some(file) => Policy::load(&project.join(file), project, context),
        None => Policy::discover(project, context),
    }?;
    policy.protect(Hook::own_files(project, context));
    Ok(policy)
}

/// Reads `--host`, and lists its values for help and completions.
pub fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.parse::<Host>())
}
