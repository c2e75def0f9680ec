//! What a host writes to the hook's standard input.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// The fields that the hook reads, of all hosts together.
#[derive(Debug, Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Payload<'a> {
    pub hook_event_name: Text<'a>,
    pub session_id: Text<'a>,
    pub transcript_path: Option<IgnoredAny>,
    pub cwd: Text<'a>,
    pub tool_name: Text<'a>,
    pub tool_input: Input<'a>,
    pub permission_mode: Text<'a>,
    pub agent_id: Text<'a>,
    pub agent_type: Text<'a>,
    pub timestamp: Option<IgnoredAny>,
    // Codex
    pub turn_id: Option<IgnoredAny>,
    // Cursor
    pub cursor_version: Option<IgnoredAny>,
    pub conversation_id: Text<'a>,
    pub workspace_roots: Text<'a>,
    pub parent_agent_id: Text<'a>,
    pub command: Text<'a>,
    pub file_path: Text<'a>,
    // Copilot
    #[serde(rename = "sessionId")]
    pub camel_session_id: Text<'a>,
    #[serde(rename = "agentId")]
    pub camel_agent_id: Text<'a>,
    #[serde(rename = "agentType")]
    pub camel_agent_type: Text<'a>,
    #[serde(rename = "agentName")]
    pub agent_name: Text<'a>,
    #[serde(rename = "toolName")]
    pub camel_tool_name: Text<'a>,
    #[serde(rename = "toolArgs")]
    pub camel_tool_input: Input<'a>,
    pub source: Text<'a>,
}

/// A tool's input. A tool that the hook does not know may take any shape.
#[derive(Debug, Default, Deserialize)]
#[serde(untagged, bound = "'de: 'a")]
pub(super) enum Input<'a> {
    #[default]
    Absent,
    Arguments(Box<Arguments<'a>>),
    /// JSON in a string, or a bare patch.
    Text(#[serde(borrow)] Cow<'a, str>),
    Other(IgnoredAny),
}

/// The arguments that say what a shell or file tool does.
#[derive(Debug, Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Arguments<'a> {
    pub command: Text<'a>,
    pub dir_path: Text<'a>,
    pub working_directory: Text<'a>,
    pub file_path: Text<'a>,
    pub notebook_path: Text<'a>,
    pub absolute_path: Text<'a>,
    pub path: Text<'a>,
    pub paths: Text<'a>,
    pub include: Text<'a>,
    pub pattern: Text<'a>,
    pub input: Text<'a>,
    pub patch: Text<'a>,
    pub ws: Option<IgnoredAny>,
    // opencode
    pub workdir: Text<'a>,
    #[serde(rename = "filePath")]
    pub camel_file_path: Text<'a>,
    #[serde(rename = "patchText")]
    pub patch_text: Text<'a>,
    // Worktrees
    pub action: Text<'a>,
    pub discard_changes: Value,
    // Searches
    pub glob: Text<'a>,
    pub include_pattern: Text<'a>,
    pub r#type: Text<'a>,
    pub output_mode: Text<'a>,
    #[serde(rename = "-i")]
    pub ignore_case: Value,
    #[serde(rename = "-A")]
    pub lines_after: Value,
    #[serde(rename = "-B")]
    pub lines_before: Value,
    #[serde(rename = "-C")]
    pub lines_around: Value,
    pub context: Value,
    pub multiline: Value,
    pub case_sensitive: Value,
    pub fixed_strings: Value,
    pub names_only: Value,
    pub no_ignore: Value,
}

/// A field that is of use only when it is a string, or a list of them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(untagged)]
pub(super) enum Text<'a> {
    One(#[serde(borrow)] Cow<'a, str>),
    List(Vec<Cow<'a, str>>),
    Other(IgnoredAny),
    #[default]
    Absent,
}

impl Payload<'_> {
    pub fn session(&self) -> Option<&str> {
        self.session_id.get().or(self.camel_session_id.get()).or(self.conversation_id.get())
    }

    pub fn is_from_subagent(&self) -> bool {
        self.agent_id.get().or(self.camel_agent_id.get()).or(self.parent_agent_id.get()).is_some()
    }
}

impl Text<'_> {
    /// The string, even an empty one.
    pub fn string(&self) -> Option<&str> {
        if let Text::One(text) = self { Some(text) } else { None }
    }

    /// The string, unless it is empty, which is how some hosts leave a field out.
    pub fn get(&self) -> Option<&str> {
        self.string().filter(|text| !text.is_empty())
    }

    /// Every string that is not empty.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        let texts = match self {
            Text::One(text) => std::slice::from_ref(text),
            Text::List(texts) => texts.as_slice(),
            Text::Other(_) | Text::Absent => &[],
        };
        texts.iter().map(|text| &**text).filter(|text| !text.is_empty())
    }
}

/// Whether a switch is given and not `false`. Some hosts take the string `"true"` too.
pub(super) fn may_be_on(switch: &Value) -> bool {
    !switch.is_null() && *switch != false
}

/// Reads one JSON object. The error quotes none of the text, which may hold secrets.
pub(super) fn parse(text: &str) -> Result<Payload<'_>, String> {
    let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
    match text.bytes().next() {
        None => Err("it is empty".into()),
        Some(b'{') => serde_json::from_str(text).map_err(|e| format!("it is not valid JSON: {e}")),
        Some(_) => Err("it is not a JSON object".into()),
    }
}
