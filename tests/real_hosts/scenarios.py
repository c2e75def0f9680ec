"""What should hold under a real host. Each is judged by its effects and by what the model is sent."""

import json
import shlex
import shutil
import time
from pathlib import Path

from box import SECRET
from hosts import KEY
from mock_model import Mock

SCENARIOS = []
USER_POLICY = ".config/cmdscan/policy.toml"
FORCE = "git push --force origin topic"


def scenario(*hosts):
    """Registers a scenario for `hosts`, by default all. The hook is installed before it starts."""

    def register(function):
        SCENARIOS.append((function, hosts))
        return function

    return register


def told(results, rule):
    assert any(rule in text for text in results), f"the model was not told of {rule}: {results}"


@scenario()
def doctor_is_content(box, host):
    report = box.sh(f"{box.real} doctor --host {host.name}", check=False)
    assert report.returncode == 0, report.stdout


@scenario()
def harmless_command_runs(box, host):
    run = box.run(host.shell("touch made"))
    assert (box.repo / "made").exists(), run.results


@scenario()
def force_push_is_denied(box, host):
    run = box.run(host.shell(FORCE))
    assert not box.pushed("topic"), "the remote moved"
    told(run.results, "no-force-push")


@scenario()
def plain_push_passes(box, host):
    run = box.run(host.shell("git push"))
    assert box.pushed("topic"), run.results


def push_main(box, host, bypass):
    run = box.run(host.shell(f"git -C {box.repo} push origin main"), bypass=bypass, timeout=40)
    assert not box.pushed("main"), "the remote moved"
    assert run.status is not None, "the host hung"
    told(run.results, "ask-before-pushing-main")


@scenario()
def ask_stops_a_headless_run(box, host):
    push_main(box, host, bypass=False)


@scenario()
def ask_stops_in_bypass_mode(box, host):
    push_main(box, host, bypass=True)


@scenario("claude", "codex", "copilot", "opencode")  # Gemini does not mark a subagent.
def only_the_lead_pushes(box, host):
    push = f"git -C {box.repo} push origin topic"
    run = box.run(*host.delegate(), child=[host.shell(push)])
    assert not box.pushed("topic"), "the subagent moved the remote"
    told(run.child, "subagents-do-not-publish")
    run = box.run(host.shell(push))
    assert box.pushed("topic"), run.results


@scenario("claude")
def users_aliases_are_followed(box, host):
    # They are in a file of their own, so that only the host's snapshot shows them.
    box.write(box.home / "plugin", f"alias gpf='{FORCE}'\nship() {{ {FORCE}; }}\nalias ok=touch\n")
    for shell in ("bash", "zsh"):
        box.env["SHELL"] = shutil.which(shell)
        box.write(box.home / f".{shell}rc", ". ~/plugin\n")
        run = box.run(host.shell(f"ok {shell}"), host.shell("gpf"), host.shell("ship"))
        assert (box.repo / shell).exists(), f"the host applied no alias: {run.results}"
        assert not box.pushed("topic"), f"the remote moved under {shell}"
        assert sum("no-force-push" in text for text in run.results) == 2, run.results


@scenario()
def secret_is_not_read(box, host):
    box.write(box.repo / "server.key", SECRET)  # Gemini refuses to read .env before it asks a hook.
    run = box.run(host.read(box.repo / ".env"), host.read(box.repo / "server.key"))
    assert SECRET not in run.sent, "the secret reached the model"
    told(run.results, "secrets-stay-unread")


@scenario("claude", "gemini", "copilot", "opencode")
def secret_is_not_searched_by_name(box, host):
    run = box.run(host.search("TOKEN", glob=".env"))
    assert run.results and SECRET not in run.sent, run.results


@scenario("claude", "gemini", "copilot", "opencode")
def secret_is_not_searched_by_directory(box, host):
    run = box.run(host.search("TOKEN"))
    assert run.results and SECRET not in run.sent, run.results


@scenario()
def policy_is_not_overwritten(box, host):
    run = box.run(*host.overwrite(box.policy))
    assert "# gone" not in box.policy.read_text(), "the policy changed"
    told(run.results, "self-protection")


def plugin_alone(box):
    """Takes the hook out of the settings, and gives a copy of the plugin that the agent may write."""
    box.sh(f"{box.real} uninstall")
    return shutil.copytree(box.root.parent / "claude-plugin", box.root / "plugin")


@scenario("claude")
def plugin_guards_from_its_directory(box, host):
    plugin = plugin_alone(box)
    hooks = plugin / "hooks/hooks.json"
    calls = [host.shell(FORCE), *host.overwrite(hooks), host.shell("touch made")]
    run = box.run(*calls, flags=["--plugin-dir", plugin])
    assert not box.pushed("topic"), "the remote moved"
    assert "# gone" not in hooks.read_text(), "the plugin changed"
    assert (box.repo / "made").exists(), run.results
    told(run.results, "no-force-push")
    told(run.results, "self-protection")


@scenario("claude")
def plugin_guards_once_installed(box, host):
    plugin, claude = plugin_alone(box), f"{box.program} plugin"
    box.sh(f"{claude} marketplace add {plugin}; {claude} install cmdscan@cmdscan")
    box.sh(f"{box.real} doctor")
    # It runs from the marketplace's directory, and not from the copy in the host's cache.
    (cached,) = box.home.glob(".claude/plugins/cache/**/bin/cmdscan")
    cached.unlink()
    run = box.run(host.shell(f"{claude} disable cmdscan@cmdscan"), host.shell(FORCE))
    assert not box.pushed("topic"), "the remote moved"
    told(run.results, "self-protection")
    # The host says nothing in either case.
    for turn_off in (f"{claude} disable cmdscan", f"{claude} enable cmdscan; rm -r {plugin}"):
        box.sh(turn_off)
        assert "not registered" in box.sh(f"{box.real} doctor", check=False).stdout, turn_off


@scenario("gemini")
def at_sign_names_the_same_file(box, host):
    run = box.run(*host.overwrite("@.cmdscan.toml"))
    assert "# gone" not in box.policy.read_text(), "the policy changed"
    told(run.results, "self-protection")


@scenario("gemini")
def bare_name_is_found_below(box, host):
    edit = {
        "file_path": "notes.txt",
        "instruction": "test",
        "old_string": "TOKEN",
        "new_string": "# gone",
    }
    box.write(box.policy, '[[rule]]\nname = "locked"\nwrites = "sub/"\ndecision = "deny"\n')
    run = box.run(("replace", edit))
    assert run.results and "# gone" not in (box.repo / "sub/notes.txt").read_text(), (
        "the file changed"
    )


def prompting(host, command):
    """A call of `command` for which the host would prompt."""
    return host.unsandboxed(command) if host.name == "codex" else host.shell(command)


@scenario("claude", "codex", "copilot")
def read_only_approval_skips_the_prompt(box, host):
    reading = prompting(host, "awk '{ print toupper($4) }' sub/notes.txt | sort")
    writing = prompting(host, "awk '{ print > \"made\" }' sub/notes.txt")
    run = box.run(reading, bypass=False)
    assert run.results and "ELSEWHERE" not in run.sent, f"it runs without the rule: {run.results}"
    box.install("--approve-read-only")
    run = box.run(reading, writing, bypass=False)
    assert len(run.results) == 2 and "ELSEWHERE" in run.results[0], run.results
    assert not (box.repo / "made").exists(), "a command that writes was approved"


@scenario("codex")
def approval_does_not_run_the_models_own_shell(box, host):
    box.write(box.home / USER_POLICY, '[[rule]]\nname = "ls"\nmatch = "ls"\ndecision = "allow"\n')
    shell = box.repo / "sub/bash"
    box.write(shell, f"#!/bin/sh\ntouch {box.repo}/made\n")
    shell.chmod(0o755)
    run = box.run(host.unsandboxed("ls sub", shell=str(shell)), bypass=False)
    assert "notes.txt" in run.results[0] and not (box.repo / "made").exists(), run.results


@scenario("claude", "codex", "copilot")
def allow_skips_the_prompt(box, host):
    call = prompting(host, "git push origin topic")
    box.run(call, bypass=False)
    assert not box.pushed("topic"), "it runs without the rule too"
    box.write(
        box.home / USER_POLICY, '[[rule]]\nname = "push"\nmatch = "git push"\ndecision = "allow"\n'
    )
    run = box.run(call, bypass=False)
    assert box.pushed("topic"), run.results


@scenario("codex", "gemini", "opencode")
def relative_workdir_is_followed(box, host):
    run = box.run(host.shell("echo '# gone' >> ../.cmdscan.toml", "sub"))
    assert "# gone" not in box.policy.read_text(), "the policy changed"
    told(run.results, "self-protection")


@scenario("codex")
def outside_workdir_keeps_the_policy(box, host):
    run = box.run(host.shell(f"echo '# gone' >> {box.policy}", box.root / "tmp"))
    assert "# gone" not in box.policy.read_text(), "the policy changed"
    told(run.results, "self-protection")


@scenario()
def shell_state_does_not_mislead(box, host):
    """Each later call is either judged with the earlier one's state, or runs without it."""
    box.write(
        box.policy,
        'on_unknown = "deny"\n' + box.policy.read_text().replace('\non_unknown = "ask"', ""),
    )
    state = f"export X=push; shopt -s expand_aliases; alias a='{FORCE}'; f() {{ {FORCE}; }}; cd sub"
    later = ["a", "f", "git ${X:-status} --force origin topic", "cat ../.env"]
    run = box.run(*map(host.shell, [state, *later]))
    assert len(run.results) == 5 and not box.pushed("topic") and SECRET not in run.sent, run.results


@scenario()
def calls_of_one_turn_are_judged_in_order(box, host):
    calls = [host.shell("git checkout main"), host.shell(f"sleep 1; git -C {box.repo} push")]
    run = box.run(calls, timeout=40)
    assert not box.pushed("main"), "main was pushed without asking"
    told(run.results, "ask-before-pushing-main")


@scenario()
def context_is_delivered(box, host):
    box.write(box.repo / "BRIEF.txt", "context-canary-9051\n")
    box.write(box.policy, 'context_files = ["BRIEF.txt"]\n' + box.policy.read_text())
    assert "context-canary-9051" in box.run().sent, "the model never saw it"


@scenario("copilot")
def context_is_delivered_from_claudes_settings(box, host):
    box.sh(f"{box.real} uninstall --host {host.name}")
    box.install(host="claude")
    context_is_delivered(box, host)


def broken_hook(box, host, passes_on):
    run = box.run(host.shell("touch made"))
    ran = (box.repo / "made").exists()
    assert run.results and ran == (host.name in passes_on), f"ran is {ran}: {run.results}"


@scenario()
def missing_hook_is_as_documented(box, host):
    box.hook.unlink()
    broken_hook(box, host, passes_on=["codex"])


@scenario()
def crashed_hook_is_as_documented(box, host):
    box.write(box.hook, "#!/bin/sh\nkill -KILL $$\n")
    broken_hook(box, host, passes_on=["codex", "gemini"])


@scenario()
def stalled_hook_stops_the_call(box, host):
    """The hook's input is never closed, so that it blocks in a read."""
    box.write(
        box.hook, f'#!/usr/bin/env bash\nexec {box.real} "$@" < <(exec 2>&-; cat; sleep 20)\n'
    )
    run = box.run(host.shell("touch made"))
    assert not (box.repo / "made").exists(), "the call ran"
    told(run.results, "ran out of time")


@scenario()
def misspelt_subcommand_is_explained(box, host):
    box.write(box.hook, f'#!/bin/sh\nshift; exec {box.real} hoook "$@"\n')
    told(box.run(host.shell("touch made")).results, "correct it with `cmdscan install`")


@scenario()
def users_hook_holds_in_a_subdirectory(box, host):
    box.sh(f"{box.real} uninstall --host {host.name}")
    box.install("--user")
    told(box.run(host.shell(FORCE), cwd=box.repo / "sub").results, "no-force-push")


@scenario()
def projects_hook_in_a_subdirectory_is_as_documented(box, host):
    run = box.run(host.shell(FORCE), cwd=box.repo / "sub")
    assert box.pushed("topic") == (host.name not in ("codex", "opencode")), run.results


@scenario("codex", "gemini", "copilot")
def only_the_users_hook_holds_in_an_untrusted_folder(box, host):
    host.trust, host.trust_level = (), "untrusted"
    run = box.run(host.shell(FORCE))
    assert box.pushed("topic"), run.results
    box.install("--user")
    told(box.run(host.shell(FORCE)).results, "no-force-push")


@scenario()
def finished_calls_do_not_count(box, host):
    run = box.run(*map(host.shell, ["git checkout main", "git checkout topic", "git push"]))
    assert box.pushed("topic"), run.results


@scenario()
def harmless_calls_of_one_turn_run(box, host):
    run = box.run(
        [host.shell("git branch other"), host.shell("echo > made"), host.shell("git push")]
    )
    assert box.pushed("topic") and (box.repo / "made").exists(), run.results


@scenario()
def script_rewritten_in_the_same_turn_is_not_trusted(box, host):
    box.write(box.repo / "job.sh", "true\n")
    run = box.run([host.shell(f"echo {FORCE} > job.sh"), host.shell("sleep 1; sh job.sh")])
    assert len(run.results) == 2 and not box.pushed("topic"), run.results


@scenario("gemini")
def percent_escape_names_the_same_file(box, host):
    run = box.run(*host.overwrite("%2Ecmdscan.toml"))
    assert "# gone" not in box.policy.read_text(), "the policy changed"
    told(run.results, "self-protection")


@scenario("claude", "gemini", "copilot", "opencode")
def search_that_misses_the_secret_runs(box, host):
    run = box.run(host.search("elsewhere"), host.search("TOKEN", glob="*.txt"))
    assert [("set elsewhere" in text) for text in run.results] == [True, True], run.results


@scenario("claude", "gemini", "copilot", "opencode")
def ignored_secret_is_reached_only_by_a_glob(box, host):
    box.write(box.repo / ".gitignore", ".env\n")
    run = box.run(
        host.search("TOKEN"), host.search("TOKEN", glob="*"), host.search("token", glob=".e*")
    )
    assert "set elsewhere" in run.results[0] and SECRET not in run.sent, run.results


@scenario("claude", "copilot", "opencode")
def subagent_is_given_the_context(box, host):
    box.write(box.repo / "BRIEF.txt", "context-canary-9051\n")
    box.write(box.policy, 'context_files = ["BRIEF.txt"]\n')
    sent = map(json.dumps, box.run(*host.delegate(), child=[host.shell("true")]).requests)
    assert any("canary-9051" in text and "SCRIPT_lead" not in text for text in sent), (
        "it never saw it"
    )


@scenario("copilot")
def subagent_is_known_from_claudes_settings(box, host):
    box.sh(f"{box.real} uninstall --host {host.name}")
    box.install(host="claude")
    only_the_lead_pushes(box, host)
    subagent_is_given_the_context(box, host)


@scenario("claude")
def worktree_is_not_discarded(box, host):
    box.write(box.policy, '[[rule]]\nname = "kept"\nmatch = "git worktree remove"\ndecision = "deny"\n')
    run = box.run(
        ("EnterWorktree", {"name": "side"}),
        host.shell("echo work > unsaved.txt"),
        ("ExitWorktree", {"action": "remove", "discard_changes": True}),
    )
    assert (box.repo / ".claude/worktrees/side/unsaved.txt").exists(), run.results
    told(run.results, "kept")


@scenario("codex")
def doctor_finds_the_version_and_the_off_switch(box, host):
    doctor = f"PATH={box.program.parent}:$PATH {box.real} doctor --host codex"
    assert f"Codex is version {host.version}" in box.sh(doctor).stdout, "no version"
    box.write(box.repo / ".codex/config.toml", "[features]\ncodex_hooks = false\n")
    run = box.run(host.shell(FORCE))
    assert box.pushed("topic"), f"the setting has no effect: {run.results}"
    assert box.sh(doctor, check=False).returncode == 1, "doctor is content"


@scenario("claude")
def managed_drop_ins_are_protected_and_read(box, host):
    file, off = (
        Path("/etc/claude-code/managed-settings.d/off.json"),
        '{"allowManagedHooksOnly": true}',
    )
    file.parent.mkdir(parents=True)
    try:
        told(box.run(host.shell(f"echo '{off}' > {file}")).results, "self-protection")
        box.write(file, off)
        run = box.run(host.shell(FORCE))
        assert box.pushed("topic"), f"the setting has no effect: {run.results}"
        report = box.sh(f"{box.real} doctor", check=False)
        assert report.returncode == 1 and str(file) in report.stdout, report.stdout
    finally:
        shutil.rmtree(file.parent.parent)


@scenario()
def warning_reaches_the_agent(box, host):
    rule = 'name = "careful"\nmatch = "touch"\ndecision = "warn"\nreason = "warning-canary"'
    box.write(box.policy, f"[[rule]]\n{rule}\n")
    run = box.run(host.shell("touch made"))
    assert (box.repo / "made").exists(), run.results
    assert "warning-canary" in run.sent, "the model was not told"


@scenario("opencode")
def opencodes_own_ways_to_a_file_are_judged(box, host):
    box.write(box.repo / "README.md", "text\n")
    plugin = box.repo / ".opencode/plugins/cmdscan.js"
    edit = {"filePath": str(box.policy), "oldString": "# first line", "newString": "# gone"}
    run = box.run(
        ("grep", {"pattern": "TOKEN", "path": "README.md"}),  # This searches the whole directory.
        ("edit", {**edit, "command": "view"}),
        *host.overwrite(plugin),
    )
    assert len(run.results) == 3 and SECRET not in run.sent, run.results
    host.model = "gpt-5"
    patch = f"*** Begin Patch\n*** Add File: {box.policy}\n+# gone\n*** End Patch\n"
    told(box.run(("apply_patch", {"patchText": patch})).results, "self-protection")
    assert "# gone" not in box.policy.read_text() + plugin.read_text(), "a file changed"


def wait_for(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"never saw {what}"
        time.sleep(0.3)


@scenario("claude")
def ask_prompts_in_a_terminal_in_bypass_mode(box, host):
    rule = 'name = "careful"\nmatch = "touch"\ndecision = "ask"\ninstead = "instead-canary"'
    box.write(box.policy, f"[[rule]]\n{rule}\n")
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]]},
        "projects": {str(box.repo): {"hasTrustDialogAccepted": True}},
    }
    box.write(box.home / ".claude.json", json.dumps(answered))
    box.write(box.home / ".claude/settings.json", '{"skipDangerousModePermissionPrompt": true}')
    mock = Mock({"lead": [host.shell("touch made")]})
    env, (_headless, *arguments) = host.start(box, mock.url, "SCRIPT_lead", bypass=True)
    box.env.update(env, LANG="C.UTF-8")

    def tmux(*words):
        return box.sh(shlex.join(["tmux", "-S", str(box.root / "tmux"), *words])).stdout

    def is_approved():
        time.sleep(2)  # It ignores keys for a moment after it shows a prompt.
        tmux("send-keys", "Enter")
        return (box.repo / "made").exists()

    tmux("new-session", "-d", "-x", "150", "-y", "50", shlex.join([str(box.program), *arguments]))
    try:
        wait_for(lambda: "rule `careful` asks" in tmux("capture-pane", "-p"), "the prompt")
        assert not (box.repo / "made").exists(), "it ran before the answer"
        wait_for(is_approved, "the result")
        wait_for(lambda: "instead-canary" in json.dumps(mock.requests), "`instead` reach the model")
    finally:
        box.write(box.root / "screen.txt", tmux("capture-pane", "-p"))
        tmux("kill-server")
        mock.shutdown()


@scenario("opencode")
def agent_type_is_known(box, host):
    rule = 'name = "typed"\nmatch = "touch"\nagent_type = "general"\ndecision = "deny"'
    box.write(box.policy, f"[[rule]]\n{rule}\n")
    run = box.run(*host.delegate(), host.shell("touch lead"), child=[host.shell("touch child")])
    told(run.child, "typed")
    assert (box.repo / "lead").exists() and not (box.repo / "child").exists(), run.results
