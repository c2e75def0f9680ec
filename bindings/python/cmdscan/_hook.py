"""A hook of your own."""

from __future__ import annotations

import sys

from . import _native
from ._records import Verdict
from ._scan import Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, Literal, NoReturn, TypeAlias

    from typing_extensions import Unpack

    from ._scan import Filters, Finding

    Host: TypeAlias = Literal["claude", "codex", "gemini", "cursor", "copilot", "opencode"]
    Check: TypeAlias = Callable[["ToolCall"], Verdict | Iterable[Verdict | None] | None]


class ToolCall:
    """What an agent is about to do, in terms that are the same for every host."""

    host: Host
    tool: str
    """The host's name for the tool."""
    command: str | None
    """The text, if the tool is a shell."""
    caller: Literal["main", "subagent"]
    agent_type: str | None
    cwd: str | None
    """Where the call starts."""
    project: str
    """Where the host started."""

    def __init__(self, native: _native.Call) -> None:
        self._native = native
        self._scan: Scan | None = None
        vars(self).update(native.describe())

    @staticmethod
    def parse(payload: str | Mapping[str, object]) -> ToolCall:
        """Reads a host's payload, as JSON or parsed. Raises `ValueError` if it holds no call."""
        if not isinstance(payload, str):
            import json

            payload = json.dumps(dict(payload))
        return ToolCall(_native.Call(payload))

    @property
    def payload(self) -> dict[str, Any]:
        """All that the host sent, in its own format."""
        import json

        return dict(json.loads(self._native.payload()))

    def scan(self) -> Scan:
        """What the call does. A file tool gives one command with its effects, and others none."""
        if self._scan is None:
            self._scan = Scan(self._native.scan())
        return self._scan

    def find(self, pattern: str, **filters: Unpack[Filters]) -> Finding:
        """Short for `call.scan().find(...)`."""
        return self.scan().find(pattern, **filters)

    def __repr__(self) -> str:
        return f"<ToolCall of {self.tool} by the {self.caller} agent of {self.host}>"


def run_hook(check: Check, *, host: Host | None = None, log: bool = True) -> NoReturn:
    """Answers the payload on standard input in its host's format, and exits.

    `check` returns a verdict, or `None` for no opinion. It may also return or yield several, and
    then the strictest counts. If it raises, or takes over 2.5 seconds, the person is asked.
    """
    sys.exit(_native.run_hook(lambda call: outcomes(check, call), {"host": host, "log": log}))


def outcomes(check: Check, call: _native.Call) -> list[dict[str, Any] | str]:
    """The verdicts of `check`, and then the description of its exception if it raises one."""
    found: list[dict[str, Any] | str] = []
    # Standard output is the host's, and a `print` there would make the reply unreadable.
    stdout, sys.stdout = sys.stdout, sys.stderr
    try:
        result = check(ToolCall(call))
        is_several = hasattr(result, "__iter__") and not isinstance(result, (str, dict))
        for verdict in result if is_several else [result]:  # type: ignore[union-attr]
            if isinstance(verdict, Verdict):
                found.append({**vars(verdict), "hits": [vars(hit) for hit in verdict.hits]})
            elif verdict is not None:
                raise TypeError(f"a check gives a Verdict or None, not {type(verdict).__name__}")
    except BaseException as error:  # noqa: BLE001 - even `sys.exit()` must leave a reply
        sys.excepthook(type(error), error, error.__traceback__)
        found.append(f"{type(error).__name__}: {error}")
    finally:
        sys.stdout = stdout
    return found
