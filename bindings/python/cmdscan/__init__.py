"""Says what a shell command would really run.

>>> import cmdscan
>>> cmdscan.scan("x=push; sudo git $x").find("git push").answer
'yes'
"""

# A hook is a cold process, so no module here imports `typing`, `enum`, `dataclasses` or `json` at
# its top: each takes longer to load than the whole of this package.

from ._errors import Error, InternalError, PatternError, PolicyError
from ._hook import ToolCall, run_hook
from ._native import VERSION
from ._policy import Policy
from ._records import (
    Command,
    Evidence,
    FileEffect,
    Gap,
    Gh,
    Git,
    Node,
    Push,
    Repository,
    RuleHit,
    Span,
    Unknown,
    UnknownWord,
    Update,
    Verdict,
    Via,
)
from ._scan import Finding, Scan, scan

__version__: str = VERSION

__all__ = [
    "Command",
    "Error",
    "Evidence",
    "FileEffect",
    "Finding",
    "Gap",
    "Gh",
    "Git",
    "InternalError",
    "Node",
    "PatternError",
    "Policy",
    "PolicyError",
    "Push",
    "Repository",
    "RuleHit",
    "Scan",
    "Span",
    "ToolCall",
    "Unknown",
    "UnknownWord",
    "Update",
    "Verdict",
    "Via",
    "run_hook",
    "scan",
]
