#!/usr/bin/env python3
"""A Claude Code hook that denies force pushes, by way of `cmdscan query`."""
import json
import subprocess
import sys

payload = json.load(sys.stdin)
command = payload["tool_input"].get("command", "")
try:
    query = ["cmdscan", "query", "git push --force", "--cwd", payload["cwd"], "-"]
    done = subprocess.run(query, input=command, capture_output=True, encoding="utf-8")
    answer, reason = done.returncode, done.stdout + done.stderr
except OSError as error:
    answer, reason = None, str(error)

# 0 is yes and 1 is no. Anything else is unknown or a failure, and must not pass.
if answer != 1:
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny" if answer == 0 else "ask",
        "permissionDecisionReason": f"Is this a force push? {reason}",
    }
    json.dump({"hookSpecificOutput": decision}, sys.stdout)
