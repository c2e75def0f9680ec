//! Loading a policy, and asking it about a command.

use std::path::{Path, PathBuf};

use cmdscan::Context;
use cmdscan::hook::Hook;
use cmdscan::policy::{self, Caller, PROJECT_FILE, Request};
use serde::Deserialize;
use serde_json::Value;

use crate::place::{self, Variables};
use crate::{Call, ErrorKind, Result, Scan, read_options, verdict};

/// A policy, with the project and the environment that it was loaded for.
pub struct Policy {
    policy: policy::Policy,
    context: Context,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of options")]
struct Project {
    project: Option<PathBuf>,
    env: Option<Variables>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of options")]
struct Circumstances {
    cwd: Option<PathBuf>,
    shell: Option<String>,
    #[serde(default)]
    subagent: bool,
    #[serde(alias = "agentType")]
    agent_type: Option<String>,
}

impl Policy {
    /// Loads a policy. The options are `project` and `env`.
    ///
    /// | `source` | Gives |
    /// |---|---|
    /// | `discover` | The built-in rules, the user's file and the project's |
    /// | `built-in` | The built-in rules alone |
    /// | `file` | The file that `argument` names, alone |
    /// | `text` | `argument` alone, as if it were in the project's file |
    pub fn new(source: &str, argument: &str, options: &Value) -> Result<Policy> {
        let Project { project, env } = read_options(options)?;
        let context = place::in_directory(place::on_disk(env), project.as_deref())?;
        let unnamed = || ErrorKind::Value.because("the project's directory is not UTF-8");
        let project = context.directory().ok_or_else(unnamed)?;
        let loaded = match source {
            "discover" => policy::Policy::discover(project, &context),
            "built-in" => Ok(policy::Policy::starter(project, &context)),
            "text" => policy::Policy::parse(argument, Path::new(PROJECT_FILE), project, &context),
            _ => {
                let file = std::path::absolute(argument).unwrap_or_else(|_| argument.into());
                policy::Policy::load(&file, project, &context)
            }
        };
        let mut policy = loaded.map_err(|error| ErrorKind::Policy.because(error))?;
        policy.protect(Hook::own_files(project, &context));
        Ok(Policy { policy, context })
    }

    /// The verdict on `text`, or null. The options are `cwd`, `shell`, `subagent` and `agent_type`.
    pub fn decide(&self, text: String, options: &Value) -> Result<Value> {
        let options: Circumstances = read_options(options)?;
        let context = self.context_for(&options)?;
        let caller = if options.subagent { Caller::Subagent } else { Caller::Main };
        let mut request = Request::shell(text).by(caller);
        request.agent_type = options.agent_type;
        Ok(verdict::to_json(self.policy.decide(&request, &context)))
    }

    /// The verdict on a host's call, or null.
    pub fn judge(&self, call: &Call) -> Value {
        verdict::to_json(call.call.judge(&self.policy))
    }

    /// Scans `text` with the programs that the policy describes. The options are `cwd` and `shell`.
    pub fn scan(&self, text: String, options: &Value) -> Result<Scan> {
        let context = self.context_for(&read_options(options)?)?;
        Ok(Scan { scan: self.policy.scan(&text, &context), text })
    }

    /// The name of each rule.
    pub fn rule_names(&self) -> Vec<String> {
        self.policy.rule_names().map(String::from).collect()
    }

    fn context_for(&self, options: &Circumstances) -> Result<Context> {
        let context = match options.cwd.as_deref() {
            None => self.context.clone(),
            cwd => place::in_directory(self.context.clone(), cwd)?,
        };
        place::with_shell(context, options.shell.as_deref())
    }
}
