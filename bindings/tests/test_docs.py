"""The code in docs/python.md and docs/node.md runs."""

import re
import sys

import pytest
from conftest import ROOT
from test_hooks import payload_for, read_reply


@pytest.mark.parametrize(("page", "language"), [("python.md", "python"), ("node.md", "js")])
def test_each_block_runs(home, node_project, page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    program = sys.executable if language == "python" else "node"
    file, replies = node_project / f"block.{language}", []
    for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL):
        file.write_text(block)
        done = home.run(program, file, stdin=payload_for(home, "@Read .env"))
        replies.append(read_reply(done.stdout)[0])
    assert replies == ["pass", "deny", "pass", "pass"]
