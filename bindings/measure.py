#!/usr/bin/env python3
"""Times the modules that `packaging/build` has made against the library, and fails on a miss.

The argument names JSON Lines with a `command` field. They are scanned in the test fixture, and never run.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_RATIO, MAX_IMPORT_MILLISECONDS = 2, 5

PYTHON_LOOP = """
import cmdscan, json, sys, timeit
texts = json.load(sys.stdin)
def once():
    for text in texts:
        cmdscan.scan(text).find("git push").answer
print(min(timeit.repeat(once, "import gc; gc.enable()", number=1, repeat=5)))
"""
NODE_LOOP = """
import { json } from "node:stream/consumers";
import { scan } from "cmdscan";
const texts = await json(process.stdin);
function once() {
  const start = performance.now();
  for (const text of texts) scan(text).find("git push").answer;
  return (performance.now() - start) / 1000;
}
console.log(Math.min(...Array.from({ length: 5 }, once)));
"""
PYTHON_IMPORT = """
import time
start = time.perf_counter()
import cmdscan
print(time.perf_counter() - start)
"""
NODE_IMPORT = """
const start = performance.now();
await import("cmdscan");
const end = performance.now();
console.log((end - start) / 1000);
"""


def main(commands: Path, work: Path) -> int:
    lines = commands.read_text(encoding="utf-8").split("\n")
    texts = [json.loads(line)["command"] for line in lines if line]
    dist = ROOT / "target/dist"
    for step in (
        f"cargo build -q --manifest-path {ROOT}/Cargo.toml --profile module -p cmdscan-bindings --examples",
        f"bash {ROOT}/tests/support/fixture.sh .",
        f"{sys.executable} -m venv venv && venv/bin/pip install -q --no-index {dist}/*.whl",
        f"npm install --prefix . --offline --silent {dist}/*.tgz",
    ):
        subprocess.run(step, shell=True, cwd=work, check=True)

    def python(name: str, code: str) -> list[str | Path]:
        (work / f"{name}.py").write_text(code)
        return [work / "venv/bin/python", work / f"{name}.py"]

    def node(name: str, code: str) -> list[str | Path]:
        (work / f"{name}.mjs").write_text(code)
        return ["node", work / f"{name}.mjs"]

    def seconds(command: list[str | Path], stdin: str = "") -> float:
        env = {"PATH": os.environ["PATH"], "HOME": str(work / "home")}
        app = work / "repos/app"
        return float(subprocess.check_output(command, cwd=app, env=env, input=stdin.encode()))

    loops = [
        [ROOT / "target/module/examples/scan_loop"],
        python("a", PYTHON_LOOP),
        node("a", NODE_LOOP),
    ]
    rounds = [[seconds([*loop], json.dumps(texts)) for loop in loops] for _ in range(3)]
    rust, *modules = (min(times) / len(texts) * 1e6 for times in zip(*rounds))
    imports = {"Python": python("b", PYTHON_IMPORT), "Node": node("b", NODE_IMPORT)}
    print(f"Rust: {rust:.1f} µs for a scan and a query")
    misses = 0
    for (name, command), micros in zip(imports.items(), modules):
        millis = statistics.median(seconds(command) for _ in range(21)) * 1e3
        print(f"{name}: {micros:.1f} µs, which is {micros / rust:.2f}x; {millis:.1f} ms to import")
        misses += micros / rust > MAX_RATIO or millis > MAX_IMPORT_MILLISECONDS
    return int(misses > 0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: bindings/measure.py COMMANDS\n\n{__doc__}")
    with tempfile.TemporaryDirectory() as directory:
        sys.exit(main(Path(sys.argv[1]), Path(directory).resolve()))
