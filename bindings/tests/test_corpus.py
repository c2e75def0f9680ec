"""Asks every case of corpus/ through each module. Its README has the format."""

import json
import os
import shlex
import shutil
import subprocess

import cmdscan
import pytest
from conftest import ROOT

FILES = sorted((ROOT / "corpus").rglob("*.txt"))
# The cases in a file or a directory with one of these names are read by that shell.
SHELLS = ("zsh", "powershell")


def entries(file):
    """Each entry as its line's number, its first word, the rest, and the lines that continue it."""
    found = []
    for number, line in enumerate(file.read_bytes().decode().split("\n"), 1):
        head, _, rest = line.partition(" ")
        if head == "|":
            found[-1][3].append(rest)
        elif line and not line.startswith("#"):
            found.append((number, head, rest, []))
    return found


def parse_question(text):
    """The scan's method, the pattern and the filters."""
    words, method, patterns, filters = iter(shlex.split(text)), "find", [], {}
    for word in words:
        if word == "--all":
            method = "all"
        elif word.startswith("--"):
            filters.setdefault(word[2:], []).append(next(words))
        else:
            patterns.append(word)
    (pattern,) = patterns
    return method, pattern, filters


@pytest.fixture(scope="module")
def fresh_world(tmp_path_factory):
    """Gives a function that puts the world of fixture.sh back as it was built."""
    world = tmp_path_factory.mktemp("world").resolve()
    script, path = ROOT / "tests/support/fixture.sh", {"PATH": os.environ["PATH"]}
    subprocess.run(["bash", script, world], env=path, check=True)
    original = shutil.copytree(world, tmp_path_factory.mktemp("original") / "a", symlinks=True)

    def restore():
        shutil.rmtree(world)
        subprocess.run(["cp", "-a", original, world], check=True)
        return world

    return restore


@pytest.fixture(scope="module")
def ask_node(node_project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", node_project / "test/answer.js"], **pipes) as node:

        def ask(*arguments):
            print(json.dumps(arguments), file=node.stdin, flush=True)
            return node.stdout.readline().strip()

        yield ask


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_every_case_gets_its_answer(file, fresh_world, ask_node):
    world = fresh_world()
    app, home = world / "repos/app", world / "home"
    env = {
        "HOME": str(home),
        "PATH": f"{home}/bin:{os.environ['PATH']}",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    shell = next((name for name in SHELLS if name in (file.stem, file.parent.name)), None)
    options = {"cwd": str(app), "env": env, "shell": shell}
    wrong, count = [], 0
    for number, head, rest, more in entries(file):
        if head == "?":
            method, pattern, filters = parse_question(rest)
        elif head == "@":
            (app / rest).parent.mkdir(parents=True, exist_ok=True)
            (app / rest).write_bytes("".join(f"{line}\n" for line in more).encode())
            if more and more[0].startswith("#!"):
                (app / rest).chmod(0o755)
        else:
            text = "\n".join([rest, *more])
            answers = {
                "Python": getattr(cmdscan.scan(text, **options), method)(pattern, **filters).answer,
                "Node": ask_node(text, options, method, pattern, filters),
            }
            if not set(answers.values()) <= set(head.split("/")):
                wrong.append(f"{file.name}:{number}: want {head}, got {answers}: {text!r}")
            count += 1
    assert count > 0
    assert not wrong, "\n".join(wrong)
