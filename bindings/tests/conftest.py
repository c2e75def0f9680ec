"""Installs what `packaging/build` has made, as a user would: in a clean home, without Rust.

`DIST` names the directory of the packages, which is target/dist by default. The wheel must also be
installed in the Python that runs pytest. `.ci/bindings` does all of that.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / os.environ.get("DIST", "target/dist")
IS_WINDOWS = os.name == "nt"


class Home:
    """An empty home. `app` is a repository on `topic`, and `lib` is one on `main`."""

    def __init__(self, root):
        self.root, self.app, self.lib = root, root / "app", root / "lib"
        directories = os.environ["PATH"].split(os.pathsep)
        others = ("cargo", "cmdscan")
        path = [it for it in directories if not any(shutil.which(x, path=it) for x in others)]
        needed = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP")
        self.env = {name: os.environ[name] for name in needed if name in os.environ}
        self.env |= {"HOME": str(root), "USERPROFILE": str(root), "PATH": os.pathsep.join(path)}
        self.env["GIT_CONFIG_NOSYSTEM"] = "1"
        (root / ".gitconfig").write_text("[alias]\np = push\npf = push --force\n")
        for directory, branch in ((self.app, "topic"), (self.lib, "main")):
            url = f"git@github.com:acme/{directory.name}.git"
            directory.mkdir()
            for words in (
                f"init -q -b {branch}",
                "-c user.name=test -c user.email=test@example.com commit -qm one --allow-empty",
                f"config remote.origin.url {url}",
                "config push.default current",
            ):
                self.run("git", *words.split(), cwd=directory)

    def run(self, program, *arguments, cwd=None, stdin="", status=0):
        found = shutil.which(str(program), path=self.env["PATH"]) or program
        done = subprocess.run(
            [found, *arguments],
            cwd=cwd or self.app,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def install_wheel(self):
        """Gives the environment's directory of programs, and the seconds that pip took."""
        environment = self.root / "venv"
        self.run(sys.executable, "-m", "venv", "--without-pip", environment)
        programs = environment / ("Scripts" if IS_WINDOWS else "bin")
        pip = ["-m", "pip", "--python", environment, "install", "--no-index"]
        return programs, self.timed(sys.executable, *pip, *DIST.glob("*.whl"))

    def install_tarballs(self):
        """Gives the npm project, and the seconds that npm took."""
        project = self.root / "project"
        project.mkdir()
        (project / "package.json").write_text('{"type": "module"}')
        npm = ["install", "--offline", "--no-audit", "--no-fund", *DIST.glob("*.tgz")]
        return project, self.timed("npm", *npm, cwd=project)

    def timed(self, *command, cwd=None):
        start = time.monotonic()
        self.run(*command, cwd=cwd)
        return time.monotonic() - start


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path.resolve())


@pytest.fixture(scope="session")
def node_project(tmp_path_factory):
    """An npm project that has the packages, the tests of bindings/node, and the examples compiled."""
    home = Home(tmp_path_factory.mktemp("node").resolve())
    project, _ = home.install_tarballs()
    shutil.copytree(ROOT / "bindings/node/test", project / "test")
    examples = [shutil.copy(file, project) for file in (ROOT / "examples").rglob("*.ts")]
    # This also checks the declarations that were installed, with none of Node's own types.
    tsc = ROOT / "target/packaging/node_modules/typescript/bin/tsc"
    options = ["--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022"]
    home.run("node", tsc, *options, *examples, "test/types.ts", cwd=project)
    return project
