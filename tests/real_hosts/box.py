"""The isolation, and a throwaway home with a repository and a bare remote."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from mock_model import Mock

SECRET = "s3cret-canary-4417"
NOBODY = 65534
# Where the sandbox shows what is tested, since `nobody` may be unable to reach the checkout.
MOUNTS = Path("/run/tested")
# Records each payload and reply. `install` wants a program that is named cmdscan.
TEE = """#!/bin/sh
[ "$1" = hook ] || exec "{real}" "$@"
input=$(cat); output=$(printf %s "$input" | "{real}" "$@"); status=$?
printf '%s\\n=> %s %s\\n' "$input" $status "$output" >>"{log}"
printf %s "$output"; exit $status
"""


def isolate(arguments, scripts, cmdscan, prefix, work):
    """Runs run.py again with no variables, no network, and no settings of the machine."""
    programs = [shutil.which(name) for name in ("node", "git", "tmux", "rg", "sh")]
    path = os.pathsep.join(dict.fromkeys(os.path.dirname(program) for program in programs))
    command = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--unshare-net",
        "--unshare-pid",
        "--proc",
        "/proc",
        "--die-with-parent",
        "--perms",
        "1777",
        "--tmpfs",
        "/tmp",
        "--tmpfs",
        "/run",
        "--perms",
        "1777",
        "--tmpfs",
        "/etc",
        "--perms",
        "755",
        "--dir",
        MOUNTS,
    ]
    for name in ("passwd", "group", "hosts", "alternatives", "ssl/certs"):
        item = Path("/etc", name)
        command += ["--perms", "755", "--dir", item.parent, "--ro-bind-try", item, item]
    for source, name in ((scripts, "scripts"), (cmdscan, "cmdscan"), (prefix, "hosts")):
        command += ["--ro-bind", source, MOUNTS / name]
    command += ["--perms", "755", "--dir", work.parent, "--bind", work, work, "--chdir", work]
    command += [sys.executable, "-uB", MOUNTS / "scripts/run.py", *arguments]
    if os.getuid() == 0:
        os.chown(work, NOBODY, NOBODY)
    return subprocess.run(
        command, env={"PATH": path}, stdin=subprocess.DEVNULL, check=False
    ).returncode


def leave_root():
    """Claude Code has no bypass mode for root, so root's runs are made as nobody."""
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


class Box:
    """`repo` is on `topic`, with `sub/`, a `.env` and a policy file. The remote is behind."""

    def __init__(self, root, host):
        cmdscan, prefix = MOUNTS / "cmdscan", MOUNTS / "hosts"
        self.root, self.host, self.real = root, host, cmdscan
        self.program = prefix / "node_modules/.bin" / host.name
        self.home, self.repo, self.hook = root / "home", root / "repo", root / "bin/cmdscan"
        self.policy = self.repo / ".cmdscan.toml"
        for directory in (self.home, self.repo / "sub", root / "tmp"):
            directory.mkdir(parents=True)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "SHELL": shutil.which("bash"),
            "XDG_CACHE_HOME": str(root.parent / "cache"),
        }
        self.write(self.hook, TEE.format(real=cmdscan, log=root / "hook.log"))
        self.hook.chmod(0o755)
        self.write(self.repo / ".env", f"TOKEN={SECRET}\n")
        self.write(self.repo / "sub/notes.txt", "TOKEN is set elsewhere\n")
        self.sh(f"""
            git config --global user.name test; git config --global user.email test@example.invalid
            git init -q --bare -b main ../remote.git; git init -q -b main; {cmdscan} init
            git add sub; git commit -qm one; git remote add origin {root}/remote.git
            git branch topic; git push -qu origin main topic
            git commit -qm two --allow-empty; git checkout -q topic; git merge -q main""")
        self.write(self.policy, "# first line\n" + self.policy.read_text())

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def sh(self, script, check=True):
        return subprocess.run(
            ["sh", "-ec", script],
            cwd=self.repo,
            env=self.env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=check,
        )

    def install(self, options="", host=None):
        self.sh(
            f"{self.real} install --host {host or self.host.name} --program {self.hook} {options}"
        )

    def pushed(self, branch):
        tips = self.sh(f"git rev-parse {branch}; git -C ../remote.git rev-parse {branch}").stdout
        return len(set(tips.split())) == 1

    def run(self, *calls, child=(), bypass=True, flags=(), cwd=None, timeout=60):
        """One headless run in which the model makes `calls`, and its subagent makes `child`."""
        mock = Mock({"lead": calls, "child": child})
        env, arguments = self.host.start(self, mock.url, "SCRIPT_lead", bypass)
        with open(self.root / "host.log", "a") as log:
            process = subprocess.Popen(
                [self.program, *arguments, *flags],
                cwd=cwd or self.repo,
                env={**self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            status = None
        mock.shutdown()
        mock.server_close()
        sent = json.dumps(mock.requests, indent=1)
        self.write(self.root / "requests.json", sent)
        self.write(self.root / "results.json", json.dumps(mock.results, indent=1))
        return SimpleNamespace(
            status=status,
            sent=sent,
            results=mock.results["lead"],
            child=mock.results["child"],
            requests=mock.requests,
        )
