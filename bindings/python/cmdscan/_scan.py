"""Scanning a text, and asking about it."""

from __future__ import annotations

from os import fspath

from . import _native
from ._records import ANSWERS, read, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from os import PathLike
    from typing import Any, Literal, NoReturn, TypeAlias, TypedDict

    from typing_extensions import Unpack

    from ._records import Answer, Command, Gap, Node, Verdict

    Path: TypeAlias = str | PathLike[str]
    Shell: TypeAlias = Literal["bash", "zsh", "powershell"]

    class Filters(TypedDict, total=False):
        """Each is one value or several, of which any may hold. Different filters must all hold."""

        repo: str | Collection[str] | None
        branch: str | Collection[str] | None
        tag: str | Collection[str] | None
        reads: str | Collection[str] | None
        writes: str | Collection[str] | None
        deletes: str | Collection[str] | None
        relative_to: str | None


def scan(
    text: str,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    shell: Shell | None = None,
    text_only: bool = False,
) -> Scan:
    """Works out everything that `text` may run. It runs nothing and writes nothing.

    `cwd` and `env` are this process's unless they are given. With `text_only`, neither the
    environment nor the disk is read, and whatever needs them is unknown.
    """
    options: dict[str, object] = {}
    if cwd is not None:
        options["cwd"] = fspath(cwd)
    if env is not None:
        options["env"] = dict(env)
    if shell is not None:
        options["shell"] = shell
    if text_only:
        options["text_only"] = True
    return Scan(_native.Scan(text, options))


class Scan:
    """Everything that a text may run. `scan()` makes one.

    The disk is read when a question first needs it, so ask soon after scanning.
    """

    __slots__ = ("_contents", "_native")

    def __init__(self, native: _native.Scan) -> None:
        self._native = native
        self._contents: Any = None

    def find(self, pattern: str, **filters: Unpack[Filters]) -> Finding:
        """Whether any command matches `pattern` and the filters.

        A pattern is written as the command itself, such as `git push --force`, or is a class, such
        as `@lose-work`. Raises `PatternError` if it or a filter is not valid.
        """
        native, question = self._native, _native.Question(pattern, filters)
        return Finding(ANSWERS[native.find(question)], native, question, None)

    def all(self, pattern: str, **filters: Unpack[Filters]) -> Finding:
        """Whether every command matches. For `@read-only`, whether the text is proven harmless."""
        native, question = self._native, _native.Question(pattern, {**filters, "all": True})
        return Finding(ANSWERS[native.find(question)], native, question, None)

    def find_all(self, pattern: str, **filters: Unpack[Filters]) -> list[Finding]:
        """A yes or an unknown for each command that matches or may, then an unknown for each gap."""
        native, question = self._native, _native.Question(pattern, filters)
        answers = enumerate(native.find_all(question))
        return [Finding(ANSWERS[answer], native, question, index) for index, answer in answers]

    @property
    def commands(self) -> list[Command]:
        """Every command that may run, wrappers and builtins included, in the order of evaluation."""
        return list(self._read().commands)

    @property
    def gaps(self) -> list[Gap]:
        """The places where anything may run that `commands` does not show."""
        return list(read("gaps", self._native.gaps()))

    @property
    def tree(self) -> list[Node]:
        """The statements of the text, as they were written."""
        return list(self._read().tree)

    def nodes(self, kind: str) -> list[Node]:
        """The nodes of this kind, at any depth of the tree."""
        return [node for node in walk(self.tree) if node.kind == kind]

    def hide(self, text: str) -> str:
        """`text` without the values that the scan took from the environment and from files."""
        return self._native.hide(text)

    def _read(self) -> Any:
        if self._contents is None:
            self._contents = read("", self._native.contents())
        return self._contents

    def __repr__(self) -> str:
        return f"<Scan of {[command.text for command in self.commands]} with {len(self.gaps)} gaps>"


class Finding:
    """An answer with its evidence. It is not a bool, so that you have to say what unknown means."""

    __slots__ = ("_index", "_question", "_scan", "answer")

    answer: Answer

    def __init__(
        self, answer: Answer, scan: _native.Scan, question: _native.Question, index: int | None
    ) -> None:
        self.answer = answer
        self._scan = scan
        self._question = question
        self._index = index

    @property
    def command(self) -> Command | None:
        """The command that matches, or for a no of `all`, one that does not."""
        command: Command | None = self._evidence("command")
        return command

    @property
    def gap(self) -> Gap | None:
        """With an unknown, what is not known."""
        gap: Gap | None = self._evidence("gap")
        return gap

    def deny(self, reason: str, *, rule: str | None = None) -> Verdict | None:
        """Denies a yes, asks about an unknown, and has no opinion of a no.

        The agent is told `reason` and the evidence. `rule` is the name in the log.
        """
        return self._apply_rule(rule, reason, "deny")

    def ask(self, reason: str, *, rule: str | None = None) -> Verdict | None:
        """As `deny`, but asks about a yes too."""
        return self._apply_rule(rule, reason, "ask")

    def require(self, reason: str, *, rule: str | None = None) -> Verdict | None:
        """Denies a no, asks about an unknown, and has no opinion of a yes."""
        return self._apply_rule(rule, reason, "require")

    def _evidence(self, key: str) -> Any:
        return read(key, self._scan.evidence(self._question, self._index).get(key))

    def _apply_rule(self, rule: str | None, reason: str, action: str) -> Verdict | None:
        form = self._scan.apply_rule(self._question, self._index, rule, reason, action)
        verdict: Verdict | None = read("verdict", form)
        return verdict

    def __bool__(self) -> NoReturn:
        raise TypeError('a finding is not a bool: compare .answer with "yes", "no" or "unknown"')

    def __str__(self) -> str:
        return self._scan.summary(self._question, self._index)

    def __repr__(self) -> str:
        return f"<Finding {self}>"
