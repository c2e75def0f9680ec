#!/usr/bin/env python3
"""Blocks a list of risky commands, and steers the agent from grep and find to ripgrep.

It has the purpose of `bash_command_validator_example.py` in anthropics/claude-code.
"""

from collections.abc import Iterator

import cmdscan

CREDENTIALS = [".ssh/", ".gnupg/", "**/.aws/credentials"]


def check(call: cmdscan.ToolCall) -> Iterator[cmdscan.Verdict | None]:
    for builtin in ("source", "."):
        yield call.find(builtin, reads="*.env").deny("Keep secrets out of the shell's variables.")
    yield call.find("rm -r", deletes="//").deny("That removes the whole system.")
    yield call.find("chmod 777").deny("Give only the permissions that are needed.")
    yield call.find("@run-download").deny("Save the script and read it before you run it.")
    for force in ("git push --force", "git push --force-with-lease"):
        yield call.find(force, branch=["main", "master"]).deny("Others share that history.")
    yield call.find("git reset --hard").deny("Stash the changes instead.")
    yield call.find("git clean -f").deny("Untracked files cannot be brought back.")
    yield call.find("*", reads=CREDENTIALS).deny("Those are the user's credentials.")

    # These are only preferences, so nobody is asked about an unknown.
    scan = call.scan()
    pipelines = [node.span for node in scan.nodes("pipeline")]
    for command in scan.commands:
        if command.program == "grep" and not any(command.span in span for span in pipelines):
            yield cmdscan.Verdict("deny", "Search with rg, which is faster.")
        if command.program == "find" and "-name" in command.argv:
            yield cmdscan.Verdict("deny", "List files with `rg --files -g GLOB`, which is faster.")


cmdscan.run_hook(check)
