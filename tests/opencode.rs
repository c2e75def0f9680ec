//! opencode's plugin and payloads. `tests/real_hosts` runs the plugin under opencode itself.

#![cfg(feature = "cli")]

mod hosts;
mod support;

use std::fs;

use hosts::{run_hook, settings_file};
use serde_json::{Value, json};
use support::Fixture;

fn run(fixture: &Fixture, args: &[&str]) -> (i32, String) {
    let run = fixture.cmdscan(&[args, &["--host", "opencode"]].concat(), "");
    (run.code.unwrap(), run.stdout + &run.stderr)
}

#[test]
fn the_plugin_is_installed_checked_and_removed() {
    let fixture = Fixture::empty();
    let file = fixture.app().join(settings_file("opencode"));
    assert_eq!(run(&fixture, &["doctor"]).0, 1);
    fixture.write("it's \"mine\".toml", "");
    assert_eq!(run(&fixture, &["install", "--policy", "it's \"mine\".toml"]).0, 0);
    assert!(run(&fixture, &["install"]).1.contains("already registered"));
    let plugin = fs::read_to_string(&file).unwrap();
    assert!(plugin.contains(r#"/it's \"mine\".toml"];"#), "{plugin}");

    fixture.write(&file, format!("\u{feff}{}", plugin.replace('\n', "\r\n")));
    let (code, report) = run(&fixture, &["doctor"]);
    assert!(code == 0 && report.contains("cmdscan uninstall: deny"), "{report}");
    fixture.write(&file, plugin.replace("throw new", "new"));
    let (code, report) = run(&fixture, &["doctor"]);
    assert!(code == 1 && report.contains("has been edited"), "{report}");

    assert_eq!(run(&fixture, &["uninstall"]).0, 0);
    assert!(!fixture.app().join(".opencode").exists());
    assert_eq!(run(&fixture, &["install", "--user"]).0, 0);
    assert!(fixture.home().join(".config/opencode/plugins/cmdscan.js").is_file());

    fixture.write(&file, "// another plugin\n");
    assert_eq!((run(&fixture, &["install"]).0, run(&fixture, &["uninstall"]).0), (2, 0));
    assert_eq!(fs::read_to_string(&file).unwrap(), "// another plugin\n");
}

#[test]
fn its_tools_are_judged_by_their_own_arguments() {
    let fixture = Fixture::with_repositories();
    fixture.write("conf/.env", "TOKEN=x\n");
    fixture.write("conf/notes.txt", "");
    let patch = "*** Begin Patch\n*** Add File: .cmdscan.toml\n+x\n*** End Patch";
    let users_plugin = fixture.home().join(".config/opencode/plugins/cmdscan.js");
    for (is_denied, tool, input) in [
        (false, "bash", json!({"command": "git push"})),
        (true, "bash", json!({"command": "git push", "workdir": "../lib"})),
        (true, "bash", json!({"command": "rm -rf .git", "dir_path": "/tmp/x"})),
        (true, "read", json!({"filePath": "conf/.env"})),
        (false, "write", json!({"filePath": "new.txt"})),
        (true, "write", json!({"filePath": ".opencode/plugins/cmdscan.js"})),
        (true, "edit", json!({"filePath": users_plugin, "command": "view"})),
        (true, "apply_patch", json!({"patchText": patch})),
        (true, "grep", json!({"pattern": "TOKEN", "path": "conf/notes.txt"})),
        (false, "grep", json!({"pattern": "TOKEN", "path": "conf", "include": "*.txt"})),
        (false, "glob", json!({"pattern": "**/*.txt"})),
        (false, "todowrite", json!({"todos": []})),
    ] {
        let payload = json!({
            "hook_event_name": "tool.execute.before",
            "cwd": fixture.app(),
            "tool_name": tool,
            "tool_input": input,
        });
        let stdout = run_hook(&fixture, &[], payload.to_string()).stdout;
        let reply: Value = serde_json::from_str(&stdout).unwrap_or_default();
        let by_rule = reply["reason"].as_str().is_some_and(|it| it.starts_with("cmdscan: rule"));
        assert_eq!(
            (reply["decision"] == "deny", by_rule),
            (is_denied, is_denied),
            "{input} {reply}"
        );
    }
}
