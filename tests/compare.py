#!/usr/bin/env python3
"""Lists every answer that differs between two builds of cmdscan. It runs none of the commands.

The commands are those of the corpus, of any JSON Lines files with a `command` field, and the
make, just, mise and npm tasks of any project checkouts. Each is replayed under the built-in rules
and under one policy for each question below.

    tests/compare.py old/cmdscan target/release/cmdscan --commands real.jsonl --project ../app
"""

import argparse
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
QUESTIONS = {
    "built-in": None,
    "push": 'match = "git push"',
    "push-main": 'match = "git push"\nbranch = "main"',
    "reads-env": 'reads = ".env"',
    "writes-readme": 'writes = "$PROJECT/README.md"',
    "deletes-src": 'deletes = "$PROJECT/src"',
}
TASKS = {
    "Makefile": ("make", r"^([A-Za-z][\w./-]*):(?!=)"),
    "justfile": ("just", r"^@?([a-z][\w-]*)[^:\n]*:(?!=)"),
    "mise.toml": ("mise run", r"""^\[tasks\.["']?([\w:-]+)"""),
}


def corpus_commands():
    for file in sorted(ROOT.glob("corpus/*.txt")):
        for case in re.findall(
            r"^(?:yes|no|unknown)\S* (.*(?:\n\|.*)*)", file.read_text(), re.MULTILINE
        ):
            yield re.sub(r"\n\| ?", "\n", case)


def task_commands(project):
    for name, (runner, pattern) in TASKS.items():
        if (project / name).exists():
            for task in sorted(
                set(re.findall(pattern, (project / name).read_text(), re.MULTILINE))
            ):
                yield f"{runner} {shlex.quote(task)}"
    if (project / "package.json").exists():
        for script in json.loads((project / "package.json").read_text()).get("scripts", {}):
            yield f"npm run {shlex.quote(script)}"


def answers(binary, question, commands, directory, work):
    """The answer and the message for each command that is stopped, by its index."""
    options = []
    if QUESTIONS[question]:
        policy = work / "policy.toml"
        policy.write_text(f'[[rule]]\nname = "q"\ndecision = "deny"\n{QUESTIONS[question]}\n')
        options = ["--policy", policy]
    done = subprocess.run(
        [binary, "replay", "--json", *options, "-"],
        input="".join(json.dumps({"command": command}) + "\n" for command in commands),
        cwd=directory,
        env={"HOME": str(work / "home"), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    rows = [json.loads(line) for line in done.stdout.split("\n")[:-2]]
    return {
        row["line"] - 1: ("unknown" if row["unknown"] else row["decision"], row["message"])
        for row in rows
    }


def compare(options, commands, directory, work):
    """Prints the differences, and counts them by kind."""
    counts = Counter()
    for question in options.question or QUESTIONS:
        old = answers(options.old, question, commands, directory, work)
        new = answers(options.new, question, commands, directory, work)
        for index in sorted(old.keys() | new.keys()):
            before, why_before = old.get(index, ("pass", ""))
            after, why_after = new.get(index, ("pass", ""))
            if before != after:
                kind = f"{question}: {before} -> {after}"
                counts[kind] += 1
                print(f"{kind} in {directory.name}: {commands[index][:200]!r}")
                print("   ", (why_after or why_before).split("\n")[0][:400])
    return counts


def main():
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("old", type=path)
    parser.add_argument("new", type=path)
    parser.add_argument("--commands", type=path, action="append", default=[], metavar="FILE")
    parser.add_argument("--project", type=path, nargs="+", default=[], metavar="DIR")
    parser.add_argument("--question", choices=QUESTIONS, action="append", help="default: all")
    parser.add_argument("--sample", type=int, help="take only this many of the commands")
    parser.add_argument("--no-corpus", action="store_true")
    options = parser.parse_args()

    commands = [] if options.no_corpus else list(corpus_commands())
    for file in options.commands:
        rows = [json.loads(line) for line in file.read_text().split("\n") if line]
        commands += [row["command"] for row in rows if "command" in row]
    if options.sample is not None:
        commands = random.sample(commands, min(options.sample, len(commands)))
    with tempfile.TemporaryDirectory() as folder:
        work = path(folder)
        subprocess.run(["bash", ROOT / "tests/support/fixture.sh", work], check=True)
        batches = [(commands, work / "repos/app")]
        batches += [(list(task_commands(project)), project) for project in options.project]
        counts = sum((compare(options, *batch, work) for batch in batches if batch[0]), Counter())
    print(f"{sum(len(batch[0]) for batch in batches)} commands, {counts.total()} differences")
    for kind, count in sorted(counts.items()):
        print(f"{count:6} {kind}")
    return bool(counts)


if __name__ == "__main__":
    sys.exit(main())
