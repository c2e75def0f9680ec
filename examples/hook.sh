#!/usr/bin/env bash
# A Claude Code hook that denies force pushes, by way of `cmdscan query`. It needs jq.
payload=$(cat)
reason=$(jq -j '.tool_input.command // ""' <<<"$payload" |
	cmdscan query 'git push --force' --cwd "$(jq -r .cwd <<<"$payload")" - 2>&1)

# 0 is yes and 1 is no. Anything else is unknown or a failure, and must not pass.
case $? in
0) decision=deny ;;
1) exit 0 ;;
*) decision=ask ;;
esac
jq -n --arg decision "$decision" --arg reason "Is this a force push? $reason" \
	'{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: $decision, permissionDecisionReason: $reason}}'
