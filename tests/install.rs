//! `cmdscan install` and `cmdscan uninstall`.
#![cfg(feature = "cli")]

mod hosts;
mod support;

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use hosts::{BINARY, HOSTS, outcome, read_json, settings_file, shell_call};
use serde_json::{Value, json};
use support::Fixture;

const CLAUDE: &str = ".claude/settings.json";
/// Where `install` copies a binary that may vanish, from the home.
const COPY: &str = ".local/share/cmdscan/bin/cmdscan";

fn succeed(fixture: &Fixture, args: &[&str]) -> String {
    let run = fixture.cmdscan(args, "");
    assert_eq!(run.code, Some(0), "{args:?}: {run:?}");
    run.stdout
}

fn text(fixture: &Fixture, path: &str) -> String {
    fs::read_to_string(fixture.app().join(path)).unwrap()
}

/// The entry and the handler that `host` runs before a shell command.
fn shell_hook(host: &str, settings: &Value) -> (Value, Value) {
    let event = match host {
        "gemini" => "BeforeTool",
        "cursor" => "beforeShellExecution",
        "copilot" => "preToolUse",
        _ => "PreToolUse",
    };
    let entry = settings["hooks"][event].as_array().unwrap().last().unwrap();
    (entry.clone(), entry.pointer("/hooks/0").unwrap_or(entry).clone())
}

#[test]
fn each_host_gets_a_hook_that_fires() {
    for (host, fields, tools) in [
        (
            "claude",
            json!({"timeout": 10, "onFailure": "block"}),
            "Bash Monitor PowerShell Read Edit Write NotebookEdit Grep ExitWorktree",
        ),
        ("codex", json!({"timeout": 10}), "Bash apply_patch"),
        ("gemini", json!({"timeout": 10_000}), "run_shell_command write_file replace read_file"),
        ("cursor", json!({"timeout": 10, "failClosed": true}), "Read Write Delete Grep"),
        ("copilot", json!({"timeoutSec": 10}), "bash powershell create edit apply_patch view"),
    ] {
        let fixture = Fixture::empty();
        succeed(&fixture, &["install", "--host", host]);
        let settings = read_json(fixture.app().join(settings_file(host)));
        let (entry, handler) = shell_hook(host, &settings);
        assert_eq!(hosts::with(handler.clone(), fields), handler, "{host}");
        assert!(handler["if"].is_null());
        let entry = if host == "cursor" { &settings["hooks"]["preToolUse"][0] } else { &entry };
        let matched: Vec<_> = entry["matcher"].as_str().unwrap().split(['|', '(', ')']).collect();
        assert!(tools.split(' ').all(|tool| matched.contains(&tool)), "{host}: {matched:?}");
        assert!(settings["hooks"].to_string().to_lowercase().contains("sessionstart"), "{host}");

        let command = handler["command"].as_str().or(handler["bash"].as_str()).unwrap();
        let payload = shell_call(host, &fixture, "git push --force").to_string();
        let run = support::run(fixture.command("sh").args(["-c", command]), payload);
        assert!(outcome(host, &run).for_agent.contains("git push --force"), "{host}: {run:?}");
    }
}

#[test]
fn install_then_uninstall_gives_the_same_bytes_back() {
    let busy = r#"{
  "z": [1.50, 12345678901234567890123, 1e999, "\u00e9 \ud83d", "é // no comment"],
  "version": 1,
  "hooks": {
    "Stop": [{"hooks": [{"type": "command", "command": "echo cmdscan hook"}]}],
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{"type": "command", "command": "lint && cmdscan hook"}] }
    ],
    "preToolUse": [{"command": "./audit.sh"}, {"command": "cmdscan log"}, {"command": "cmdscan --version"}]
  },
  "a": {"empty": {}}
}
"#;
    let forms = [
        busy.to_owned(),
        busy.replace("  ", "\t"),
        busy.replace("  ", "    ").trim_end().into(),
        format!("\u{feff}{}", busy.replace('\n', "\r\n")),
        busy.replace('\n', ""),
    ];
    for host in HOSTS {
        for before in &forms {
            let (fixture, file) = (Fixture::empty(), settings_file(host));
            fixture.write(file, before);
            succeed(&fixture, &["install", "--host", host]);
            let once = text(&fixture, file);
            assert!(once.contains(COPY), "{host}: {once}");
            assert_eq!(
                once.matches('\r').count(),
                if before.contains('\r') { once.matches('\n').count() } else { 0 }
            );
            assert!(succeed(&fixture, &["install", "--host", host]).contains("already"));
            assert_eq!(text(&fixture, file), once, "{host}");
            succeed(&fixture, &["uninstall", "--host", host]);
            assert_eq!(&text(&fixture, file), before, "{host}");
        }
    }
}

#[test]
fn new_lines_follow_the_files_indentation() {
    let fixture = Fixture::empty();
    fixture.write(CLAUDE, "{\n    \"model\": \"opus\"\n}\n");
    succeed(&fixture, &["install"]);
    let expected = format!("{:#}\n", read_json(fixture.app().join(CLAUDE))).replace("  ", "    ");
    assert_eq!(text(&fixture, CLAUDE), expected);
}

#[test]
fn an_earlier_registration_is_brought_up_to_date() {
    let fixture = Fixture::empty();
    fixture
        .write("team.toml", "[[rule]]\nname = 'a'\ntool = 'mcp__git.hub__*'\ndecision = 'ask'\n");
    let other = json!({"type": "command", "command": "./audit.sh"});
    let old =
        json!({"type": "command", "command": "cmdscan", "args": ["hook", "--policy", "team.toml"]});
    let groups = json!([
        {"matcher": "Bash", "hooks": [old, other]},
        {"matcher": "Edit", "hooks": [{"type": "command", "command": "\"$HOME\"/old/cmdscan hook", "if": "Edit(a)"}]},
        {"matcher": "Read", "hooks": [other]},
    ]);
    fixture.write(CLAUDE, format!("{:#}", json!({"hooks": {"PreToolUse": groups}})));
    succeed(&fixture, &["install"]);
    let after = &read_json(fixture.app().join(CLAUDE))["hooks"]["PreToolUse"];
    assert_eq!(
        [&after[0], &after[2], &after[3]],
        [&json!({"matcher": "Bash", "hooks": [other]}), &groups[2], &Value::Null]
    );
    assert_eq!(
        after[1]["hooks"][0]["command"],
        format!("{} hook --policy team.toml", fixture.home().join(COPY).display())
    );
    assert!(after[1]["hooks"][0]["if"].is_null());
    assert!(after[1]["matcher"].as_str().unwrap().ends_with(r"|mcp__git\.hub__.*)$"), "{after}");
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    for (before, cause) in [
        ("{\n  // mine\n  \"a\": 1\n}", "Comments are not allowed on line 2"),
        ("{\n  \"a\": [1,]\n}", "Trailing commas are not allowed on line 2"),
        ("{\"a\": \"b", "not valid JSON"),
        ("[]", "not a JSON object"),
        ("{\"hooks\": []}", "`hooks` is not an object"),
        ("{\"hooks\": {\"SessionStart\": {}}}", "`hooks.SessionStart` is not a list"),
    ] {
        let fixture = Fixture::empty();
        fixture.write(CLAUDE, before);
        let run = fixture.cmdscan(&["install"], "");
        assert!(
            run.code == Some(2) && run.stderr.contains(cause) && run.stderr.contains(CLAUDE),
            "{run:?}"
        );
        fixture.cmdscan(&["uninstall"], "");
        assert_eq!(text(&fixture, CLAUDE), before);
    }
}

#[test]
fn gemini_keeps_its_comments() {
    let (fixture, before) = (Fixture::empty(), "{\n  /* é */ \"a\": 1 // mine, {\n}\n");
    fixture.write(".gemini/settings.json", before);
    for action in ["install", "doctor", "uninstall"] {
        succeed(&fixture, &[action, "--host", "gemini"]);
    }
    assert_eq!(text(&fixture, ".gemini/settings.json"), before);
}

#[test]
fn the_file_is_replaced_whole_and_keeps_its_mode_and_link() {
    let fixture = Fixture::empty();
    let real = fixture.write("dotfiles/claude.json", "");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(fixture.app().join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", fixture.app().join(CLAUDE)).unwrap();
    let before = real.metadata().unwrap();
    succeed(&fixture, &["install"]);
    assert!(fixture.app().join(CLAUDE).is_symlink() && read_json(&real)["hooks"].is_object());
    assert_eq!(real.metadata().unwrap().mode(), before.mode());
    assert_ne!(real.metadata().unwrap().ino(), before.ino());
    assert_eq!(fs::read_dir(real.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_dry_run_shows_the_change_and_makes_none() {
    let fixture = Fixture::empty();
    let shown = succeed(&fixture, &["install", "--user", "--dry-run"]);
    assert!(shown.lines().any(|line| line.starts_with('+') && line.contains(COPY)), "{shown}");
    assert_eq!(fs::read_dir(fixture.home()).unwrap().count(), 0);
    let others = json!([{"hooks": [{"type": "command", "command": "./audit.sh"}]}]);
    fixture
        .write(CLAUDE, format!("{:#}", json!({"hooks": {"PreToolUse": others, "Stop": others}})));
    succeed(&fixture, &["install"]);
    let shown = succeed(&fixture, &["uninstall", "--dry-run"]);
    assert!(shown.contains("\n     \"Stop\": [\n"), "an unchanged line has no sign: {shown}");
    assert!(shown.lines().any(|line| line.starts_with('-') && line.contains(COPY)), "{shown}");
    assert!(text(&fixture, CLAUDE).contains(COPY));
}

#[test]
fn a_users_install_brings_a_policy_file_once() {
    let fixture = Fixture::empty();
    let policy = fixture.home().join(".config/cmdscan/policy.toml");
    succeed(&fixture, &["install", "--user"]);
    assert_eq!(fs::read_to_string(&policy).unwrap(), cmdscan::policy::TEMPLATE);
    fs::write(&policy, "# mine").unwrap();
    for host in HOSTS {
        let file = settings_file(host).replace(".github", ".copilot");
        succeed(&fixture, &["install", "--user", "--host", host]);
        assert!(fs::read_to_string(fixture.home().join(&file)).unwrap().contains(COPY), "{host}");
        let advice = succeed(&fixture, &["uninstall", "--host", host]);
        assert!(advice.contains("still registered") && advice.contains(" --user`"), "{advice}");
        succeed(&fixture, &["uninstall", "--user", "--host", host]);
    }
    assert_eq!(fs::read_to_string(&policy).unwrap(), "# mine");
    assert_eq!(fs::read_dir(fixture.app()).unwrap().count(), 0);
    assert_eq!(fs::read_dir(fixture.home()).unwrap().count(), 2, "the policy and the copy stay");

    let moved = fixture.root().join("moved");
    support::run(
        fixture.command(BINARY).args(["install", "--user"]).env("CLAUDE_CONFIG_DIR", &moved),
        "",
    );
    assert!(moved.join("settings.json").exists());
}

#[test]
fn hosts_that_read_the_repositorys_settings_are_registered_there() {
    let fixture = Fixture::with_repositories();
    for (host, directory) in [("copilot", "."), ("codex", "."), ("claude", "src")] {
        succeed(&fixture, &["install", "--host", host, "--cwd", "src"]);
        assert!(fixture.app().join(directory).join(settings_file(host)).exists(), "{host}");
        succeed(&fixture, &["doctor", "--host", host, "--cwd", "src"]);
    }
}

#[test]
fn a_missing_policy_is_refused_and_a_broken_one_reported() {
    let fixture = Fixture::empty();
    assert_eq!(fixture.cmdscan(&["install", "--policy", "gone.toml"], "").code, Some(2));
    assert!(!fixture.app().join(CLAUDE).exists());
    fixture.write(".cmdscan.toml", "[[");
    let run = fixture.cmdscan(&["install"], "");
    assert!(run.code == Some(0) && run.stderr.contains(".cmdscan.toml:1"), "{run:?}");
}

#[test]
fn a_program_with_an_awkward_path_stays_one_word() {
    let fixture = Fixture::empty();
    let program = fixture.root().join("it's $here/cmdscan");
    fs::create_dir(program.parent().unwrap()).unwrap();
    symlink(BINARY, &program).unwrap();
    succeed(&fixture, &["install", "--program", program.to_str().unwrap()]);
    succeed(&fixture, &["doctor"]);
    succeed(&fixture, &["uninstall"]);
    assert!(!fixture.app().join(CLAUDE).exists());
}

#[test]
fn a_program_that_could_not_be_found_again_is_refused() {
    let fixture = Fixture::empty();
    let run = fixture.cmdscan(&["install", "--program", "./guard"], "");
    assert!(run.code == Some(2) && run.stderr.contains("must be named cmdscan"), "{run:?}");
    let run = fixture.cmdscan(&["install", "--program", "./cmdscan"], "");
    assert!(run.code == Some(2) && run.stderr.contains("no such file"), "{run:?}");
    assert!(!fixture.app().join(CLAUDE).exists());
}

#[test]
fn install_says_what_it_replaces_and_which_rules_no_longer_apply() {
    let fixture = Fixture::empty();
    let hook = r#"{"type": "command", "command": "CMDSCAN_LOG=off cmdscan hook"}"#;
    fixture.write(CLAUDE, format!(r#"{{"hooks": {{"PreToolUse": [{{"hooks": [{hook}]}}]}}}}"#));
    let policy = fixture.write("own.toml", "");
    let said = fixture.cmdscan(&["install", "--policy", "own.toml"], "").stdout;
    assert!(said.contains("That replaces `CMDSCAN_LOG=off cmdscan hook`"), "{said}");
    assert!(said.contains("without the built-in rules"), "{said}");
    fs::remove_file(policy).unwrap();
    let run = fixture.cmdscan(&["install"], "");
    assert!(run.code == Some(2) && run.stderr.contains("`cmdscan uninstall`"), "{run:?}");
}

#[test]
fn uninstall_removes_what_install_made_and_nothing_else() {
    for host in HOSTS {
        let fixture = Fixture::empty();
        let file = fixture.app().join(settings_file(host));
        let round_trip = |between: &dyn Fn()| {
            succeed(&fixture, &["install", "--host", host]);
            between();
            succeed(&fixture, &["uninstall", "--host", host]);
        };
        round_trip(&|| {});
        assert_eq!(fs::read_dir(fixture.app()).unwrap().count(), 0, "{host}");

        let neighbour = file.with_file_name("mine.txt");
        round_trip(&|| fs::write(&neighbour, "").unwrap());
        assert!(neighbour.exists() && !file.exists(), "{host}");

        let add_a_key = |text: String| text.replacen('{', "{\"mine\": 1,", 1);
        round_trip(&|| fs::write(&file, add_a_key(fs::read_to_string(&file).unwrap())).unwrap());
        assert_eq!(read_json(&file)["mine"], 1, "{host}");

        fs::write(&file, "{}\n").unwrap();
        succeed(&fixture, &["uninstall", "--host", host]);
        assert!(file.exists(), "{host}: a file without the hook is not ours");

        fs::rename(&file, &neighbour).unwrap();
        symlink(&neighbour, &file).unwrap();
        round_trip(&|| {});
        assert!(file.is_symlink() && read_json(&file).is_object(), "{host}");
    }
}

#[test]
fn a_projects_install_says_when_it_is_skipped() {
    for host in HOSTS {
        let says_so =
            |args: &[&str]| succeed(&Fixture::empty(), args).contains("skips a project's hook");
        assert!(says_so(&["install", "--host", host]), "{host}");
        assert!(!says_so(&["install", "--host", host, "--user"]), "{host}");
    }
}

#[test]
fn a_misspelt_subcommand_is_corrected() {
    let fixture = Fixture::empty();
    succeed(&fixture, &["install"]);
    let right = text(&fixture, CLAUDE);
    fixture.write(CLAUDE, right.replace(" hook", " hoook"));
    succeed(&fixture, &["install"]);
    assert_eq!(text(&fixture, CLAUDE), right);
}

/// Puts the binary at `path` from the home, and runs it there.
fn run_from(fixture: &Fixture, path: &str, args: &[&str]) -> support::Run {
    let binary = fixture.home().join(path);
    if !binary.exists() {
        fs::create_dir_all(binary.parent().unwrap()).unwrap();
        // In a process of its own, or another test's child could inherit it open for writing.
        assert!(fixture.command("cp").arg(BINARY).arg(&binary).status().unwrap().success());
    }
    support::run(fixture.command(binary).args(args), "")
}

#[test]
fn the_hook_outlasts_the_place_that_it_was_installed_from() {
    let fixture = Fixture::empty();
    let from_cache = |args| run_from(&fixture, ".npm/_npx/1a/node_modules/x/cmdscan", args);
    assert!(from_cache(&["install", "--user"]).stdout.contains("Copied this binary"));
    assert!(!from_cache(&["install", "--user"]).stdout.contains("Copied"), "it is up to date");
    fs::set_permissions(fixture.home().join(COPY), fs::Permissions::from_mode(0o644)).unwrap();
    assert!(from_cache(&["install", "--user"]).stdout.contains("Copied"), "it cannot be run");
    fs::remove_dir_all(fixture.home().join(".npm")).unwrap();
    let report = run_from(&fixture, COPY, &["doctor"]);
    assert!(report.code == Some(0) && !report.stdout.contains("warning"), "{report:?}");
}

#[test]
fn an_installed_binary_is_registered_where_it_is() {
    let fixture = Fixture::empty();
    assert_eq!(run_from(&fixture, ".cargo/bin/cmdscan", &["install"]).code, Some(0));
    assert!(text(&fixture, CLAUDE).contains("/.cargo/bin/cmdscan hook"));
    assert!(!fixture.home().join(COPY).exists());

    // pipx and `uv tool` put a link there, to an environment that goes with its Python.
    fs::create_dir_all(fixture.home().join(".local/bin")).unwrap();
    symlink(BINARY, fixture.home().join(".local/bin/cmdscan")).unwrap();
    assert_eq!(run_from(&fixture, ".local/bin/cmdscan", &["install"]).code, Some(0));
    assert!(text(&fixture, CLAUDE).contains(COPY));
}

#[test]
fn nothing_is_registered_if_the_copy_cannot_be_made() {
    let fixture = Fixture::empty();
    fixture.write("../../home/.local/share", "a file");
    let run = fixture.cmdscan(&["install"], "");
    assert!(run.code == Some(2) && run.stderr.contains("cannot copy this binary"), "{run:?}");
    assert!(!fixture.app().join(CLAUDE).exists());
}

#[test]
fn doctor_notices_an_outdated_copy() {
    let fixture = Fixture::empty();
    succeed(&fixture, &["install"]);
    for (version, warning) in [
        ("0.1.0", Some("outdated: it is version 0.1.0")),
        (env!("CARGO_PKG_VERSION"), Some("outdated: it is a different build")),
        ("99.0.0", None),
    ] {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo cmdscan {version} || exec '{BINARY}' \"$@\"\n"
        );
        fixture.write(fixture.home().join(COPY), script);
        let report = succeed(&fixture, &["doctor"]);
        assert_eq!(report.contains(warning.unwrap_or("outdated")), warning.is_some(), "{report}");
    }
    succeed(&fixture, &["install"]);
    assert!(fs::read(fixture.home().join(COPY)).unwrap() == fs::read(BINARY).unwrap());
}

#[test]
fn the_plugin_registers_what_install_does() {
    let fixture = Fixture::empty();
    succeed(&fixture, &["install"]);
    let mut expected = read_json(fixture.app().join(CLAUDE));
    for entries in expected["hooks"].as_object_mut().unwrap().values_mut() {
        // A plugin cannot know which tools a policy names, so it takes them all.
        entries[0].as_object_mut().unwrap().remove("matcher");
        let handler = &mut entries[0]["hooks"][0];
        *handler = hosts::with(handler.take(), json!({"command": "cmdscan", "args": ["hook"]}));
    }
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/claude-plugin/hooks/hooks.json");
    assert_eq!(read_json(plugin), expected);
}

#[test]
fn approving_read_only_adds_one_rule_and_keeps_the_rest() {
    let fixture = Fixture::empty();
    let file = fixture.home().join(".config/cmdscan/policy.toml");
    let install =
        |more: &[&str]| fixture.cmdscan(&[&["install", "--approve-read-only"], more].concat(), "");
    let decision =
        || hosts::send("claude", &fixture, &hosts::shell_call("claude", &fixture, "ls")).decision;
    assert!(install(&["--dry-run"]).stdout.contains("+match = \"@read-only\"") && !file.exists());
    assert_eq!(decision(), "pass");
    assert_eq!((install(&[]).code, decision().as_str()), (Some(0), "allow"));

    let mine =
        "\u{feff}# Mine\r\n[[rule]]\r\nname = 'c'\r\nmatch = 'curl'\r\ndecision = 'deny' # why";
    fixture.write(&file, mine);
    assert_eq!((install(&[]).code, decision().as_str()), (Some(0), "allow"));
    let text = std::fs::read_to_string(&file).unwrap();
    assert!(text.starts_with(mine) && !text.replace("\r\n", "").contains('\n'), "{text:?}");
    let again = install(&["--host", "gemini"]);
    assert!(again.stdout.contains("already approved") && again.stderr.contains("still prompts"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);

    for unfit in ["[[rule", "rule = []"] {
        fixture.write(&file, unfit);
        let run = install(&[]);
        assert!(run.code == Some(2) && run.stderr.contains("was left alone"), "{run:?}");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), unfit);
    }
}
