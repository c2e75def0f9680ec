"""The results that are plain data. They have the keys of `docs/json.md` as attributes."""

from __future__ import annotations

from . import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Literal, NoReturn

    Answer = Literal["yes", "no", "unknown"]
    Decision = Literal["deny", "ask", "warn", "allow"]


class AnswerText(str):
    """An answer. It is a string, but a plain "no" would be true in an `if`."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError('an answer is not a bool: compare it with "yes", "no" or "unknown"')


ANSWERS: Any = (AnswerText("yes"), AnswerText("no"), AnswerText("unknown"))


class Record:
    """Shows and compares by its attributes."""

    def __repr__(self) -> str:
        # `real_argv` may hold a secret.
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if name != "real_argv")
        return f"{type(self).__name__}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)


class Unknown(Record):
    """Stands in for a fact that only running the text would tell. It is neither true nor false."""

    unknown: str
    """The reason. Within a word, it is the text that the part comes from, such as `$NAME`."""

    def __bool__(self) -> NoReturn:
        raise TypeError(f"this is neither true nor false, but unknown: {self.unknown}")

    def __str__(self) -> str:
        return self.unknown


class UnknownWord(Record):
    """Stands in for a word of which only parts are known, such as `build/$NAME`."""

    parts: list[str | Unknown]
    may_split: bool
    """Whether it may turn out to be several words, or none."""

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


class Span(Record):
    """A part of the scanned text: `text[span.start : span.end]`."""

    start: int
    end: int

    def __contains__(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


class Via(Record):
    """One step on the way to a command, such as the wrapper `sudo`."""

    kind: str
    name: str


class FileEffect(Record):
    """What a command does to one path."""

    access: Literal["read", "write", "delete"]
    path: str | UnknownWord
    recursive: bool


class Evidence(Record):
    """What puts a command in a class, or else why it may be in it."""

    class_: str
    """The class, without its `@`."""
    kind: str | None = None
    evidence: str | None = None
    """A clause about the command: "would lose the changes in a.txt"."""
    advice: str | None = None
    unknown: str | None = None
    """The reason, if the command only may be in the class."""


class Update(Record):
    """One ref that a push changes."""

    source: str | None
    """`None` deletes the ref."""
    ref: str
    forced: bool
    doubt: str | None


class Push(Record):
    """Where a push goes, and what it changes there."""

    summary: str
    destinations: list[str | Unknown]
    updates: list[Update | Unknown]
    force: Literal["none", "lease", "plain"] | Unknown
    skips_hooks: bool | Unknown
    dry_run: bool | Unknown


class Repository(Record):
    """A local repository."""

    work_tree: str | None
    common_dir: str


class Git(Record):
    """What a git command does."""

    subcommand: str | UnknownWord | None
    class_: Literal["read", "change-local", "change-remote"] | Unknown
    repository: Repository | Unknown | None
    branch: str | Unknown | None
    push: Push | None


class Gh(Record):
    """What a gh command does."""

    subcommand: list[str | UnknownWord]
    repository: str | Unknown | None
    method: str | Unknown | None
    publishes: Answer


class Command(Record):
    """One command that the text may run, with its words expanded.

    Values that came from the environment or from files are hidden, except in `real_argv`.
    """

    text: str
    """The command and how it was reached, on one line. `str()` gives it too."""
    program: str | None
    argv: list[str | UnknownWord]
    real_argv: list[str | None]
    """The words with nothing hidden, and `None` for one that is not known. Do not show them."""
    cwd: str | UnknownWord
    via: list[Via]
    span: Span
    elsewhere: bool
    """Whether it runs on another machine or in a container."""
    doubt: str | None
    """Why it may not run at all."""
    files: list[FileEffect]
    classes: list[Evidence]
    git: Git | None
    push: Push | None
    gh: Gh | None

    def __str__(self) -> str:
        return self.text


class Gap(Record):
    """A place where something is unknown."""

    span: Span
    via: list[Via]
    cause: str
    reason: str
    advice: str

    def __str__(self) -> str:
        return self.reason


class Node(Record):
    """A part of the text as it was written, such as a `pipeline`."""

    kind: str
    span: Span
    children: list[Node]
    after: Literal["&&", "||"] | None = None
    background: bool | None = None
    negated: bool | None = None
    name: str | None = None
    text: str | None = None


class RuleHit(Record):
    """One rule that applies to a command, or may."""

    rule: str
    decision: Decision
    unknown: bool
    cause: str | None
    paused: bool
    program: str | None
    subcommand: str | None


class Verdict(Record):
    """What is to happen to a tool call, and why."""

    decision: Decision
    message: str
    """For the agent. `str()` gives it too."""
    rule: str
    unknown: bool
    """Whether the rule only may apply."""
    notice: str | None
    """For the person."""
    instead: str | None
    warning: str | None
    """For the agent, if the call runs: what the `warn` rules say."""
    hits: list[RuleHit]

    def __init__(
        self,
        decision: Decision,
        message: str,
        *,
        rule: str | None = None,
        notice: str | None = None,
    ) -> None:
        form = {"decision": decision, "message": message, "rule": rule, "notice": notice}
        self.__dict__ = vars(read("verdict", _native.verdict(form)))

    def __str__(self) -> str:
        return self.message


RECORD_AT: dict[str, type[Record]] = {
    "children": Node,
    "classes": Evidence,
    "command": Command,
    "commands": Command,
    "files": FileEffect,
    "gap": Gap,
    "gaps": Gap,
    "gh": Gh,
    "git": Git,
    "hits": RuleHit,
    "push": Push,
    "repository": Repository,
    "span": Span,
    "tree": Node,
    "updates": Update,
    "verdict": Verdict,
    "via": Via,
}


def read(key: str, value: object) -> Any:
    """Turns the JSON value that stands at `key` into records."""
    if isinstance(value, list):
        return [read(key, item) for item in value]
    if not isinstance(value, dict):
        return AnswerText(value) if key == "publishes" else value
    if "parts" in value:
        kind: type[Record] = UnknownWord
    else:
        kind = Unknown if value.keys() == {"unknown"} else RECORD_AT.get(key, Record)
    record = kind.__new__(kind)
    record.__dict__ = {name: read(name, item) for name, item in value.items()}
    if kind is Node:
        vars(record).setdefault("children", [])
    return record


def walk(nodes: list[Node]) -> Iterator[Node]:
    """Each of `nodes`, followed by all that is below it."""
    for node in nodes:
        yield node
        yield from walk(node.children)
