//! What an agent is told when it starts or resumes.

use std::path::PathBuf;

use super::layer::Layer;
use super::scope::ScopeSet;
use super::{Action, Decision, Policy, Request};
use crate::fs::effect::{Access, Effect};
use crate::text::printable;
use crate::world::Context;

/// Claude Code shows only a preview of anything over 10,000 characters.
const MAX_BYTES: usize = 9_000;

impl Policy {
    /// What to tell an agent when it starts or resumes: its scope, and the `context_files`.
    pub fn session_context(&self, context: &Context) -> Option<String> {
        let scoped = self.layers.iter().filter(|layer| !layer.scopes.is_empty());
        let mut parts: Vec<_> =
            scoped.map(|layer| ScopeSet::new(layer, context).statement()).collect();
        let mut files = Vec::new();
        for layer in &self.layers {
            files.extend(
                layer.context_files.iter().flat_map(|it| self.context_file(layer, it, context)),
            );
        }
        for (done, file) in files.iter().enumerate() {
            let used: usize = parts.iter().map(String::len).sum();
            let share = MAX_BYTES.saturating_sub(used) / (files.len() - done);
            let Ok(bytes) = context.world().read(file, 0..share + 1) else { continue };
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(share)]);
            let text = text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n");
            let extent = if bytes.len() > share { "The start of" } else { "The contents of" };
            parts.push(format!("{extent} {}:\n\n{text}\n", printable(&file.to_string_lossy())));
        }
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    /// Where the context file `name` is, or why it is not given to the agent.
    pub(super) fn context_file(
        &self,
        layer: &Layer,
        name: &str,
        context: &Context,
    ) -> Result<PathBuf, &'static str> {
        let written = layer.locate(name, context);
        let file = context.real_path(&written);
        if !layer.is_projects() {
            return Ok(file);
        }
        let inside = file.strip_prefix(context.real_path(&layer.base));
        if inside.map_err(|_| "it is outside the project")?.iter().any(|name| name == ".git") {
            return Err("it is inside .git");
        }
        let read =
            Request::new("Read", Action::Files(vec![Effect::new(Access::Read, (*written).into())]));
        let starter = Policy::starter(&self.project, context);
        let stops = |policy: &Policy| {
            let hits = policy.decide(&read, context).map_or_else(Vec::new, |verdict| verdict.hits);
            hits.iter().any(|hit| hit.decision > Decision::Warn || hit.paused)
        };
        if stops(self) || stops(&starter) { Err("agents may not read it") } else { Ok(file) }
    }
}
