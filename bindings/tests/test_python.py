"""The Python module."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import cmdscan
import pytest
from cmdscan import PatternError, Policy, PolicyError, ToolCall, Verdict, scan


@pytest.fixture(autouse=True)
def in_app(home, monkeypatch):
    monkeypatch.chdir(home.app)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)


def answer(text, pattern, **filters):
    return scan(text).find(pattern, **filters).answer


def test_a_finding_has_its_evidence():
    yes = scan("cd ../lib && git p").find("git push", branch="main", repo="acme/lib")
    assert str(yes) == "yes git push (via alias git p): push main -> github.com/acme/lib main"
    assert (yes.command.argv, yes.gap) == (["git", "push"], None)
    unknown = scan('eval "$(cat)"').find("git push")
    assert (unknown.answer, unknown.command, unknown.gap.cause) == ("unknown", None, "code")
    assert json.dumps(answer("ls", "rm")) == '"no"'


def test_nothing_that_may_be_unknown_passes_for_a_bool():
    finding = scan("git push $(cat)").find("git push")
    publishes = scan("gh pr view").commands[0].gh.publishes
    for value in (finding, finding.answer, finding.command.push.dry_run, publishes):
        with pytest.raises(TypeError):
            bool(value)


@pytest.mark.parametrize(
    ("text", "name", "matching", "other"),
    [
        ("git push origin topic", "repo", "acme/app", "acme/lib"),
        ("git push origin topic", "branch", "top*", "main"),
        ("git push origin HEAD:refs/tags/v1", "tag", "v*", "w*"),
        ("cat .env", "reads", ".env", "*.pem"),
        ("echo > a.txt", "writes", "*.txt", "*.md"),
        ("rm a.txt", "deletes", "a.txt", "b.txt"),
    ],
)
def test_each_filter_narrows(text, name, matching, other):
    values = (matching, other, [other, matching], {other, matching})
    assert [answer(text, "*", **{name: value}) for value in values] == ["yes", "no", "yes", "yes"]


def test_all_asks_about_every_command():
    findings = [scan(text).all("@read-only") for text in ("ls | wc", "ls; rm a", "ls; $(cat)")]
    assert [it.answer for it in findings] == ["yes", "no", "unknown"]
    assert findings[1].command.program == "rm" and findings[2].gap is not None
    verdicts = [it.require("Only read.") for it in findings]
    assert [it and it.decision for it in verdicts] == [None, "deny", "ask"]
    assert verdicts[1].message.startswith("Only read.\nFound: rm a")


def test_find_all_gives_each_match():
    found = scan('rm a; ls; rm "$(cat)"; rm b').find_all("rm", deletes=("a", "b"))
    assert [it.answer for it in found] == ["yes", "unknown", "yes"]
    assert [str(it.command) for it in found] == ["rm a", "None", "rm b"]


def test_commands_have_their_effects_and_pushes():
    text = "echo '😀é' > out.txt; sudo git push -f origin HEAD:main; rm build/$(cat)"
    echo, _, git, _, rm = scan(text).commands
    assert [(it.access, it.path.endswith("/app/out.txt")) for it in echo.files] == [("write", True)]
    assert text[git.span.start : git.span.end] == "sudo git push -f origin HEAD:main"
    assert [(it.kind, it.name) for it in git.via] == [("wrapper", "sudo")]
    assert (git.push.force, git.git.branch, git.git.class_) == ("plain", "topic", "change-remote")
    assert git.push.updates[0].ref == "refs/heads/main"
    assert (rm.argv[1].parts[0], rm.real_argv) == ("build/", ["rm", None])


def test_the_annotations_list_every_attribute():
    seen = set()

    def check(value):
        if isinstance(value, list):
            for item in value:
                check(item)
        elif hasattr(value, "__dict__"):
            kind = type(value)
            seen.add(kind.__name__)
            assert vars(value).keys() <= kind.__annotations__.keys(), kind
            check([getattr(value, name) for name in kind.__annotations__])

    text = "f() { ! git push $(cat) | tee a & }; f && git push; gh pr create; eval $(cat)"
    check([scan(text).commands, scan(text).gaps, scan(text).tree, Policy.built_in().decide(text)])
    exported = {name: getattr(cmdscan, name) for name in cmdscan.__all__}
    assert seen == {name for name, it in exported.items() if it.__module__.endswith("_records")}


def test_the_options_set_the_world(home):
    assert scan("git p", cwd=home.lib).find("git push", branch="main").answer == "yes"
    assert scan("git $V", env={"V": "push"}).find("git push").answer == "yes"
    assert scan("ri a", shell="powershell").find("*", deletes="a").answer == "yes"
    assert scan("git p", text_only=True).find("git push").answer == "unknown"
    assert answer("rm ../lib/a", "*", deletes="./a", relative_to="../lib") == "yes"


def test_a_secret_is_shown_only_on_request():
    secret = "sk-live-93kfj20dkq"
    scanned = scan("curl -u me:$API_KEY example.com", env={"API_KEY": secret})
    finding = scanned.find("curl")
    assert secret not in repr([scanned, scanned.commands, finding, finding.deny("No.")])
    assert finding.command.real_argv[2] == f"me:{secret}"
    assert scanned.hide(f"me:{secret}") == "me:$API_KEY"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: scan(b"ls"), TypeError, "bytes"),
        (lambda: scan("ls", cwd="gone"), ValueError, "no such directory: gone"),
        (lambda: scan("ls", shell="fish"), ValueError, "fish"),
        (lambda: scan("ls", env={"A": 1}), TypeError, "not int"),
        (lambda: scan("ls", env={}, text_only=True), ValueError, "takes no `env`"),
        (lambda: answer("ls", "*", brnach="main"), TypeError, "unknown option `brnach`"),
        (lambda: answer("ls", "*", branch=True), TypeError, "branch: expected a string"),
        (lambda: answer("ls", "*", branch=[]), PatternError, "empty list"),
        (lambda: answer("ls", "*", reads="[a"), PatternError, r"\[a"),
        (lambda: answer("ls", "git push --froce"), PatternError, "--force"),
        (lambda: Verdict("block", "No."), ValueError, "not a decision"),
        (lambda: ToolCall.parse("{"), ValueError, "payload cannot be read"),
        (lambda: Policy.parse("\n[["), PolicyError, ":2: "),
        (lambda: Policy.load("gone.toml"), PolicyError, "no such file"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_any_text_has_an_answer_on_any_thread():
    def look(text):
        scanned = scan(text)
        return scanned.find("git push").answer, len(scanned.nodes("subshell")) > 0

    def nested(depth):
        return "( " * depth + "git push" + " )" * depth

    texts = ["echo \udcff\0; git push", "x" * 50_000_000, nested(60), nested(5000)]
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(look, texts))
    assert found[:3] == [("yes", False), ("unknown", False), ("yes", True)] and found[3][0] != "no"


def test_a_policy_decides(home):
    verdict = Policy.built_in().decide("git pf")
    assert (verdict.decision, verdict.rule) == ("deny", "no-force-push")
    assert Policy.discover().decide("git push") is None
    assert Policy.discover().decide("git push", cwd=home.lib).decision == "ask"
    assert Policy.discover().decide("git push", subagent=True).decision == "deny"

    file = home.app / ".cmdscan.toml"
    file.write_text('\ufeff[[rule]]\r\nname="a"\nmatch="*"\nreads=["x"]\ndecision="ask"', "utf-8")
    own = Policy.load(file)
    call = ToolCall.parse({"tool_name": "Read", "tool_input": {"file_path": "x"}, "agent_id": "b"})
    assert (own.rule_names, own.judge(call).rule, own.decide("git pf")) == (["a"], "a", None)
    assert (call.caller, call.command, call.payload["agent_id"]) == ("subagent", None, "b")
    assert Policy.discover(home.app).decide("cat x").rule == "a"
    assert own.scan("git p").find("git push").answer == "yes"


@pytest.mark.skipif(
    not hasattr(cmdscan._native, "panic"), reason="only the dev profile panics on request"
)
def test_a_panic_is_an_exception():
    with pytest.raises(cmdscan.InternalError, match="on request"):
        cmdscan._native.panic()
    assert answer("ls", "ls") == "yes"


def test_importing_loads_nothing_slow(home):
    code = "import sys; old = {*sys.modules}; import cmdscan; print(*{*sys.modules} - old)"
    loaded = home.run(sys.executable, "-c", code).stdout.split()
    assert {name.partition(".")[0] for name in loaded} <= {"cmdscan", "__future__"}


def test_the_version_is_the_wheels():
    assert cmdscan.__version__ == version("cmdscan")
