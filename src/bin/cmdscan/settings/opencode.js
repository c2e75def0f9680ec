// cmdscan's plugin for opencode. `cmdscan install --host opencode` writes it, and replaces any edit.
import { execFile } from "node:child_process";

const COMMAND = [];
const TIMEOUT_MS = 10_000;

/**
 * The hook's reply to `payload`. It rejects if there is none, which blocks the call.
 * @param {object} payload
 * @returns {Promise<{decision?: string, reason?: string, context?: string, notice?: string}>}
 */
function runHook(payload) {
  return new Promise((resolve, reject) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true };
    const hook = execFile(COMMAND[0], COMMAND.slice(1), options, (error, stdout) =>
      error ? reject(new Error(`cmdscan cannot check this: ${error.message}`)) : resolve(stdout),
    );
    hook.stdin?.on("error", () => {}); // The callback reports a hook that has ended.
    hook.stdin?.end(JSON.stringify(payload));
  }).then((stdout) => JSON.parse(stdout || "{}"));
}

export const Cmdscan = async ({ client, directory }) => {
  const [agents, contexts, warnings] = [new Map(), new Map(), new Map()];
  let previous = Promise.resolve();

  async function askNow(event, id, fields) {
    const { data: session } = await client.session.get({ path: { id }, throwOnError: true });
    const reply = await runHook({
      hook_event_name: event,
      session_id: id,
      cwd: directory,
      agent_id: session.parentID && id,
      agent_type: agents.get(id),
      ...fields,
    });
    if (reply.notice) {
      client.tui.showToast({ body: { message: reply.notice, variant: "warning" } }).catch(() => {});
    }
    return reply;
  }

  // The calls of one turn start together. In order, each is judged after those before it.
  function ask(event, id, fields) {
    const reply = previous.then(() => askNow(event, id, fields));
    previous = reply.catch(() => {});
    return reply;
  }

  return {
    "chat.params": async ({ sessionID, agent, message }) => {
      agents.set(sessionID, message?.agent ?? agent);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      if (!contexts.has(sessionID)) {
        contexts.set(sessionID, ask("SessionStart", sessionID).catch(() => ({})));
      }
      const { context } = await contexts.get(sessionID);
      if (context) system.push(context);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args };
      const { decision, reason, context } = await ask("tool.execute.before", sessionID, call);
      if (decision === "deny") throw new Error(reason);
      if (context) warnings.set(callID, context);
    },
    "tool.execute.after": async ({ callID }, result) => {
      const text = warnings.get(callID);
      if (!warnings.delete(callID) || !result) return;
      // An MCP tool's result is a list of parts.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    },
  };
};
