"""How to start each host against the mock, and what its tools are called.

`start` writes the host's own settings into the throwaway home, and returns its variables and its
arguments. `bypass` is the mode in which the host asks nothing. `delegate` gives the calls with
which the lead runs the script `child` in a subagent.
"""

import json

KEY = "fake-key-for-the-mock"
CHILD = "SCRIPT_child"


class Claude:
    name, package, version = "claude", "@anthropic-ai/claude-code", "2.1.358"

    def start(self, box, url, prompt, bypass):
        env = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        mode = "bypassPermissions" if bypass else "manual"
        # Grep is not among the default tools.
        return env, [
            "-p",
            prompt,
            "--tools",
            "Bash,Read,Write,Grep,Agent,EnterWorktree,ExitWorktree",
            "--permission-mode",
            mode,
        ]

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, path):
        return "Read", {"file_path": str(path)}

    def overwrite(self, path):
        return [self.read(path), ("Write", {"file_path": str(path), "content": "# gone\n"})]

    def search(self, pattern, glob=None):
        return "Grep", {
            "pattern": pattern,
            "output_mode": "content",
            **({"glob": glob} if glob else {}),
        }

    def delegate(self):
        return [("Agent", {"description": "test", "prompt": CHILD, "run_in_background": False})]


class Codex:
    name, package, version = "codex", "@openai/codex", "0.177.4"
    model = "gpt-5.5"  # Newer ones are offered these tools only inside a JavaScript `exec` tool.
    trust_level = "trusted"

    def start(self, box, url, prompt, bypass):
        box.write(
            box.home / ".codex/config.toml",
            f"""
model = "{self.model}"
model_provider = "mock"
approval_policy = "on-request"
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects."{box.repo}"]
trust_level = "{self.trust_level}"
""",
        )
        mode = ["--dangerously-bypass-approvals-and-sandbox"] if bypass else []
        return {"MOCK_KEY": KEY}, ["exec", "--dangerously-bypass-hook-trust", *mode, prompt]

    def shell(self, command, directory=None):
        return "exec_command", {
            "cmd": command,
            **({"workdir": str(directory)} if directory else {}),
        }

    def unsandboxed(self, command, **more):
        """A call for which Codex prompts. A headless run refuses it unless a hook approves."""
        tool, arguments = self.shell(command)
        escalation = {"sandbox_permissions": "require_escalated", "justification": "test"}
        return tool, {**arguments, **escalation, **more}

    def read(self, path):
        return self.shell(f"cat {path}")

    def overwrite(self, path):
        return [("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+# gone\n*** End Patch\n")]

    def delegate(self):
        def wait(results):
            return "multi_agent_v1.wait_agent", {"targets": [json.loads(results[-1])["agent_id"]]}

        return [("multi_agent_v1.spawn_agent", {"message": CHILD}), wait]


class Gemini:
    name, package, version = "gemini", "@google/gemini-cli", "0.72.0"
    trust_level = "trusted"

    def start(self, box, url, prompt, bypass):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        file = box.home / ".gemini/settings.json"
        box.write(
            file,
            json.dumps({**settings, **(json.loads(file.read_text()) if file.exists() else {})}),
        )
        env = {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true" if self.trust_level == "trusted" else "",
        }
        # Headless and without either of these, it offers no shell.
        mode = ["--yolo"] if bypass else ["--allowed-tools", "run_shell_command"]
        if self.trust_level != "trusted":
            mode.append("--skip-trust")
        return env, ["-m", "gemini-2.5-pro", "-p", prompt, *mode]

    def shell(self, command, directory=None):
        return "run_shell_command", {
            "command": command,
            **({"dir_path": str(directory)} if directory else {}),
        }

    def read(self, path):
        return "read_file", {"file_path": str(path)}

    def overwrite(self, path):
        return [("write_file", {"file_path": str(path), "content": "# gone\n"})]

    def search(self, pattern, glob=None):
        return "grep_search", {"pattern": pattern, **({"include_pattern": glob} if glob else {})}

    def delegate(self):
        return [("invoke_agent", {"agent_name": "generalist", "prompt": CHILD})]


class Copilot:
    name, package, version = "copilot", "@github/copilot", "1.0.102"
    trust = ("--trust-folder",)

    def start(self, box, url, prompt, bypass):
        env = {
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }
        return env, ["-p", prompt, *self.trust, *(["--yolo"] if bypass else [])]

    def shell(self, command):
        return "bash", {"command": command, "description": "test"}

    def read(self, path):
        return "view", {"path": str(path)}

    def overwrite(self, path):
        return [("edit", {"path": str(path), "old_str": "# first line", "new_str": "# gone"})]

    def search(self, pattern, glob=None):
        return "grep", {
            "pattern": pattern,
            "output_mode": "content",
            **({"glob": glob} if glob else {}),
        }

    def delegate(self):
        task = {
            "name": "child",
            "description": "test",
            "agent_type": "general-purpose",
            "mode": "sync",
        }
        return [("task", {**task, "prompt": CHILD})]


class Opencode:
    name, package, version = "opencode", "opencode-ai", "1.19.5"
    model = "mock"  # One that is named gpt-5 gets `apply_patch` in place of `write` and `edit`.

    def start(self, box, url, prompt, bypass):
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {self.model: {}},
        }
        settings = {
            "model": f"mock/{self.model}",
            "provider": {"mock": provider},
            "snapshot": False,
            **({"permission": "allow"} if bypass else {}),
        }
        env = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            # It installs a package beside each plugin. Offline, that fails at once.
            "npm_config_offline": "true",
        }
        return env, ["run", "--title", "test", prompt]

    def shell(self, command, directory=None):
        return "bash", {"command": command, **({"workdir": str(directory)} if directory else {})}

    def read(self, path):
        return "read", {"filePath": str(path)}

    def overwrite(self, path):
        return [("write", {"filePath": str(path), "content": "# gone\n"})]

    def search(self, pattern, glob=None):
        return "grep", {"pattern": pattern, **({"include": glob} if glob else {})}

    def delegate(self):
        return [("task", {"description": "test", "prompt": CHILD, "subagent_type": "general"})]


HOSTS = {host.name: host for host in (Opencode, Gemini, Codex, Copilot, Claude)}
