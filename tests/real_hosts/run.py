#!/usr/bin/env python3
"""Runs cmdscan under real coding agents, against a mock model, with no network.

With no arguments, it builds cmdscan, installs the pinned hosts under target/ if they are missing,
and runs every scenario on all of them. It needs Linux, bwrap, git, tmux, rg, and node 20 with npm.
"""

import argparse
import json
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True

from box import Box, isolate, leave_root
from hosts import HOSTS
from scenarios import SCENARIOS

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def build():
    command = [
        "cargo",
        "build",
        "--locked",
        "--bin",
        "cmdscan",
        "--message-format=json-render-diagnostics",
    ]
    lines = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, check=True
    ).stdout.splitlines()
    return next(Path(path) for line in lines if (path := json.loads(line).get("executable")))


def assemble_plugin(cmdscan, work):
    """Makes work/claude-plugin around `cmdscan`, as packaging/build does for a release."""
    sys.path.append(str(ROOT / "packaging"))
    packaging = runpy.run_path(str(ROOT / "packaging/build"))
    packaging["assemble_plugin"](Path(shutil.copy(cmdscan, work / "cmdscan")))


def install(hosts, prefix):
    """Installs those of `hosts` that are not in `prefix` at their pinned versions."""

    def version(host):
        manifest = prefix / "node_modules" / host.package / "package.json"
        return manifest.exists() and json.loads(manifest.read_text())["version"]

    if missing := [
        f"{host.package}@{host.version}" for host in hosts if version(host) != host.version
    ]:
        prefix.mkdir(parents=True, exist_ok=True)
        options = ["--prefix", prefix, "--save-exact", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *options, *missing], check=True)


def run_scenarios(host, only, work):
    """Runs inside the sandbox, and gives the exit status."""
    leave_root()
    held = []
    for function, hosts in SCENARIOS:
        name = function.__name__
        if (hosts and host not in hosts) or not re.search(only, name):
            continue
        box = Box(work / name, HOSTS[host]())
        try:
            box.install()
            function(box, box.host)
            error = None
        except AssertionError as failure:
            error = str(failure)
        except subprocess.CalledProcessError as failure:
            error = failure.stdout
        held.append(error is None)
        outcome = (
            f"ok    {name}" if error is None else f"FAIL  {name}: {' '.join(error.split())[:500]}"
        )
        print(f"{host:9}{outcome}")
    print(f"{host:9}{sum(held)}/{len(held)} hold")
    return 0 if held and all(held) else 1


def main():
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--host", action="append", choices=HOSTS, help="run only this host")
    parser.add_argument("--only", default="", help="run the scenarios whose names match this regex")
    parser.add_argument("--cmdscan", type=path, help="test this binary, and build none")
    parser.add_argument(
        "--prefix", type=path, default=ROOT / "target/hosts", help="where the hosts go"
    )
    parser.add_argument("--keep", action="store_true", help="keep the payloads, requests and logs")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        return run_scenarios(options.host[0], options.only, options.inside)

    if missing := [
        tool for tool in ("bwrap", "git", "tmux", "rg", "node", "npm") if not shutil.which(tool)
    ]:
        parser.error(f"not installed: {', '.join(missing)}")
    names = options.host or list(HOSTS)
    install([HOSTS[name] for name in names], options.prefix)
    cmdscan = options.cmdscan or build()

    def run_host(name):
        work = Path(tempfile.mkdtemp(prefix=f"cmdscan-{name}-"))
        try:
            if name == "claude":
                assemble_plugin(cmdscan, work)
            arguments = ["--host", name, "--only", options.only, "--inside", work]
            return isolate(arguments, HERE, cmdscan, options.prefix, work)
        finally:
            if options.keep:
                print(f"kept {work}")
            else:
                shutil.rmtree(work, ignore_errors=True)

    with ThreadPoolExecutor(2) as pool:
        return 1 if any(list(pool.map(run_host, names))) else 0


if __name__ == "__main__":
    sys.exit(main())
