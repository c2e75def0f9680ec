//! Finding the Claude Code plugin, which registers the hook in a file of its own.

use std::path::Path;

use serde_json::Value;

use super::hosts::set_in;
use super::{Doctor, Settings};
use crate::settings::read_text;

impl Doctor<'_> {
    /// The hooks of the plugin, if it is installed and `settings` enable it.
    pub(super) fn plugin_hooks(&self, settings: &[Settings]) -> Option<Settings> {
        let user = self.host.user_settings_file(self.context)?;
        let is_enabled = |name: &str| {
            name.starts_with("cmdscan@")
                && set_in(settings, &format!("enabledPlugins.{name}"), true).is_some()
        };
        let read = |name| self.parse(&user.with_file_name("plugins").join(name)).ok().flatten();
        let (installed, markets) =
            (read("installed_plugins.json")?, read("known_marketplaces.json")?);
        let (name, copies) =
            installed["plugins"].as_object()?.iter().find(|it| is_enabled(it.0))?;
        // A plugin from a local directory runs from there, and is skipped once that has gone.
        let source = &markets[name.split_once('@')?.1]["source"];
        let local = source["path"].as_str().filter(|_| source["source"] == "directory");
        let root = local.or(copies[0]["installPath"].as_str())?;
        let path = Path::new(root).join("hooks/hooks.json");
        let quoted = Value::from(root).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let text = read_text(&path).ok()??.replace("${CLAUDE_PLUGIN_ROOT}", escaped);
        Some(Settings { content: serde_json::from_str(&text).ok()?, path })
    }
}
