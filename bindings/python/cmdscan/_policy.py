"""Deciding by rules in TOML."""

from __future__ import annotations

from os import fspath

from . import _native
from ._hook import ToolCall
from ._records import read
from ._scan import Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._records import Verdict
    from ._scan import Path, Shell


class Policy:
    """The rules in force for one project, as they were when it was made.

    `project` and `env` are this process's directory and environment unless they are given. A
    policy that cannot be read or is not valid raises `PolicyError`.
    """

    __slots__ = ("_native",)

    def __init__(self, native: _native.Policy) -> None:
        self._native = native

    @staticmethod
    def discover(project: Path | None = None, *, env: Mapping[str, str] | None = None) -> Policy:
        """What `cmdscan hook` follows: the built-in rules, the user's file and the project's."""
        return load("discover", "", project, env)

    @staticmethod
    def built_in(project: Path | None = None, *, env: Mapping[str, str] | None = None) -> Policy:
        """The built-in rules alone."""
        return load("built-in", "", project, env)

    @staticmethod
    def load(
        file: Path, project: Path | None = None, *, env: Mapping[str, str] | None = None
    ) -> Policy:
        """The rules of `file` alone."""
        return load("file", fspath(file), project, env)

    @staticmethod
    def parse(
        toml: str, project: Path | None = None, *, env: Mapping[str, str] | None = None
    ) -> Policy:
        """The rules of `toml` alone. Its relative paths start at the project."""
        return load("text", toml, project, env)

    @property
    def rule_names(self) -> list[str]:
        """The name of each rule."""
        return self._native.rule_names()

    def decide(
        self,
        text: str,
        *,
        cwd: Path | None = None,
        shell: Shell | None = None,
        subagent: bool = False,
        agent_type: str | None = None,
    ) -> Verdict | None:
        """The verdict on a command, or `None` for no opinion. `cwd` is the project by default."""
        options = {"cwd": path(cwd), "shell": shell, "subagent": subagent, "agent_type": agent_type}
        verdict: Verdict | None = read("verdict", self._native.decide(text, options))
        return verdict

    def judge(self, call: ToolCall) -> Verdict | None:
        """The verdict on a host's call of any tool, or `None` for no opinion."""
        if not isinstance(call, ToolCall):
            raise TypeError(f"expected a ToolCall, not {type(call).__name__}")
        verdict: Verdict | None = read("verdict", self._native.judge(call._native))
        return verdict

    def scan(self, text: str, *, cwd: Path | None = None, shell: Shell | None = None) -> Scan:
        """As `cmdscan.scan`, with the programs that the policy describes."""
        return Scan(self._native.scan(text, {"cwd": path(cwd), "shell": shell}))


def load(source: str, argument: str, project: Path | None, env: Mapping[str, str] | None) -> Policy:
    options = {"project": path(project), "env": None if env is None else dict(env)}
    return Policy(_native.Policy(source, argument, options))


def path(given: Path | None) -> str | None:
    return None if given is None else fspath(given)
