"""Links the Linux binary again, with the functions that a hook call runs side by side.

A hook is a cold process, and much of its time goes to page faults in its own code. The functions
that one call needs are a tenth of the binary, but the compiler spreads them all over it.
"""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
APPROVAL = '[[rule]]\nname = "read-only"\nmatch = "@read-only"\ndecision = "allow"\n'


def rustc_flags(link_command: Path) -> tuple[str, ...]:
    """Makes rustc keep the linker's input, and write its command line to `link_command`."""
    return ("-Csave-temps", f"--print=link-args={link_command}")


def functions_run(binary: Path, command: str, home: Path) -> set[str]:
    """The symbols of the functions that the hook runs to judge `command` in this checkout."""
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "0",
        "cwd": str(HERE.parent),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    profile = home / "profile"
    options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    subprocess.run(
        [
            shutil.which("valgrind") or "valgrind",
            *options,
            f"--callgrind-out-file={profile}",
            binary,
            "hook",
        ],
        input=json.dumps(payload).encode(),
        env={"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin"},
        capture_output=True,
        check=True,
    )
    # A recursive call has its depth after a quote.
    return set(re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE))


def relink(binary: Path, link_command: Path, lld: Path, output: Path) -> None:
    """Writes `binary` to `output`, stripped, and with the functions that run most often first.

    `lld` is the directory of Rust's own `ld.lld`.
    """
    lines = (HERE / "typical-commands.txt").read_text().splitlines()
    uses: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory:
        home = Path(directory)
        (home / ".config/cmdscan").mkdir(parents=True)
        (home / ".config/cmdscan/policy.toml").write_text(APPROVAL)
        for command in (line for line in lines if not line.startswith("#")):
            uses.update(sorted(functions_run(binary, command, home)))
        order = home / "order"
        order.write_text("".join(f"{name}\n" for name, _ in uses.most_common()))
        # Before its arguments, the command line has variables and the linker's name.
        words = shlex.split(link_command.read_text())
        options = [f"-B{lld}", "-fuse-ld=lld", "-s", "-o", str(output)]
        options.append(f"-Wl,--symbol-ordering-file={order},--no-warn-symbol-ordering")
        arguments = words[words.index("-m64") :]
        subprocess.run(["cc", *arguments, *options], capture_output=True, check=True)
