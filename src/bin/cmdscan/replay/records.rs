//! The tool calls in a line of a Claude Code transcript, or of JSON Lines with a `command` field.

use cmdscan::Context;
use cmdscan::hook::ToolCall;
use cmdscan::policy::{Caller, Request};
use serde::Deserialize;
use serde_json::{Value, json};

/// A line of either format. A transcript's message is read apart, since only the agent's matter.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    r#type: Value,
    command: Value,
    cwd: Value,
    caller: Value,
    agent_id: Value,
    agent_type: Value,
    #[serde(rename = "isSidechain")]
    is_sidechain: Value,
}

#[derive(Deserialize)]
struct AssistantLine {
    message: Value,
}

/// Each call in `text` with the context that it started in, or why it cannot be read.
pub fn calls_in(text: &str, context: &Context) -> Vec<Result<(Request, Context), String>> {
    let read = |payload: &Value| {
        ToolCall::parse(&payload.to_string(), context).map(|call| (call.request, call.context))
    };
    let payloads = payloads_in(text.trim_start_matches('\u{feff}').trim_ascii());
    payloads.map_or_else(|cause| vec![Err(cause)], |all| all.iter().map(read).collect())
}

/// The payloads that Claude Code would send a hook for the calls in `text`.
fn payloads_in(text: &str) -> Result<Vec<Value>, String> {
    match text.bytes().next() {
        None => return Ok(Vec::new()),
        Some(b'{') => {}
        Some(_) => return Err("it is not a JSON object".into()),
    }
    let invalid = |error| format!("it is not valid JSON: {error}");
    let line: Line = serde_json::from_str(text).map_err(invalid)?;
    let is_subagent = line.is_sidechain == true || line.caller == Caller::Subagent.code();
    let agent_id = if is_subagent { &json!("subagent") } else { &line.agent_id };
    let payload = |tool: &Value, input: &Value| json!({"cwd": line.cwd, "agent_id": agent_id, "agent_type": line.agent_type, "tool_name": tool, "tool_input": input});
    match line.r#type.as_str() {
        _ if line.command.is_string() => {
            Ok(vec![payload(&json!("Bash"), &json!({"command": line.command}))])
        }
        None => Err("it has no `command` string".into()),
        Some("assistant") => {
            let AssistantLine { message } = serde_json::from_str(text).map_err(invalid)?;
            let blocks = message["content"].as_array().into_iter().flatten();
            let uses = blocks.filter(|block| block["type"] == "tool_use");
            Ok(uses.map(|block| payload(&block["name"], &block["input"])).collect())
        }
        Some(_) => Ok(Vec::new()),
    }
}
