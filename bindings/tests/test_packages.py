"""Each package gives the module and the command, and a hook that outlasts it."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import DIST

QUERY = ("query", "git push", "--branch", "main", "cd ../lib && git p")


def check_command(home, command, environment):
    assert home.run(command, *QUERY).stdout.startswith("yes git push (via alias git p)")
    assert home.run(command, "query", "git push", "-", stdin="ls", status=1).stdout == "no\n"
    home.run(command, "query", "git push", "git $(cat)", status=3)
    home.run(command, "install", "--user")
    home.run(command, "doctor")
    shutil.rmtree(environment)

    (copy,) = home.root.rglob("cmdscan/bin/cmdscan*")
    assert copy.read_bytes() == (DIST / copy.name).read_bytes(), "the hook is the native binary"
    report = home.run(copy, "doctor").stdout
    assert "The guard fires." in report and "warning" not in report


def test_the_wheel(home):
    programs, seconds = home.install_wheel()
    print(f"pip took {seconds:.1f} s")
    code = """import cmdscan
print(cmdscan.scan("cd ../lib && git p", cwd=".").find("git push", branch="main").answer)"""
    assert home.run(programs / "python", "-c", code).stdout == "yes\n"
    check_command(home, programs / "cmdscan", programs.parent)


def test_the_npm_packages(home):
    project, seconds = home.install_tarballs()
    print(f"npm took {seconds:.1f} s")
    query = 'scan("cd ../lib && git p", { cwd: "." }).find("git push", { branch: "main" })'
    for name, start in (
        ("a.mjs", 'import { scan } from "cmdscan";'),
        ("a.cjs", 'const { scan } = require("cmdscan");'),
    ):
        (project / name).write_text(f"{start} console.log({query}.answer);")
        assert home.run("node", project / name).stdout == "yes\n"
    check_command(home, project / "node_modules/.bin/cmdscan", project)


def test_npm_without_the_platforms_package_says_so(home):
    project, _ = home.install_tarballs()
    for package in list(project.rglob("node_modules/cmdscan-*")):
        shutil.rmtree(package)
    # Status 1 would be the answer no.
    failed = home.run(project / "node_modules/.bin/cmdscan", *QUERY, status=2)
    assert "cmdscan needs the package cmdscan-" in failed.stderr


@pytest.mark.parametrize(("command", "decision"), [("git pf", "deny"), ("ls", None)])
def test_the_plugin_runs_its_own_binary(home, command, decision):
    plugin = DIST / "claude-plugin"
    hooks = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
    handler = hooks["PreToolUse"][0]["hooks"][0]
    program = Path(handler["command"].replace("${CLAUDE_PLUGIN_ROOT}", str(plugin)))
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
    reply = json.loads(home.run(program, *handler["args"], stdin=payload).stdout or "{}")
    assert reply.get("hookSpecificOutput", {}).get("permissionDecision") == decision
