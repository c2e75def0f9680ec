#!/usr/bin/env python3
"""Stops dangerous removals, and any use of a .env file by the shell or by a file tool.

It has the purpose of `pre_tool_use.py` in disler/claude-code-hooks-mastery, without its log.
"""

from collections.abc import Iterator

import cmdscan

ENV_FILES = [".env", ".env.*", "!.env.sample"]
VITAL_DIRECTORIES = ["//", "~", "./", "../"]


def check(call: cmdscan.ToolCall) -> Iterator[cmdscan.Verdict | None]:
    yield call.find("rm -r -f").deny("Do not force a recursive removal.")
    yield call.find("rm -r", deletes=VITAL_DIRECTORIES).deny("That removes far too much.")
    yield call.find("*", reads=ENV_FILES).deny("That file holds secrets. Read .env.sample.")
    yield call.find("*", writes=ENV_FILES).deny("That file holds secrets. Edit .env.sample.")


cmdscan.run_hook(check)
