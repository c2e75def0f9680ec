#!/usr/bin/env python3
"""A hook that denies force pushes, under any host."""

import cmdscan


def check(call: cmdscan.ToolCall) -> cmdscan.Verdict | None:
    return call.find("git push --force").deny("Do not force-push. Push a new commit instead.")


cmdscan.run_hook(check)
