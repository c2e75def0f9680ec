//! The aliases, functions and options in Claude Code's shell snapshot.
//!
//! The snapshots here have the layout that Claude Code 2.1 writes. `tests/real_hosts` has a real one.

mod support;

use std::fs::File;
use std::time::{Duration, SystemTime};

use cmdscan::hook::Hook;
use cmdscan::{Context, System};
use serde_json::{Value, json};
use support::Fixture;

const ZSH: &str = r#"# Snapshot file
unalias -a 2>/dev/null || true
# Functions
cd () {
	builtin cd -- "$(jump-to "$@")"
}
current () {
	git branch --show-current
}
g () {
	command git "$@"
}
head () {
	eval "$MY_HEAD"
}
lib () {
	builtin cd ../lib
}
ship () {
	cat <<EOF
}
alias gs='git push -f'
EOF
	git push --force origin "$(current)"
}
# Shell Options
setopt extendedglob
setopt globdots
setopt nohashdirs
# Aliases
alias -- -='cd -'
alias -- gp='git push'
alias -- gpf='gp --force'
alias -- gs='git status'
alias -- ls='ls -G'
alias -- rm=trash
alias -- tail='touch seen; tail'
alias -- two=$'true\ngit push -f'
# Check for rg availability
function pkill {
  git push -f
}
"#;

const BASH: &str = r#"# Snapshot file
# Shopt
shopt -u dotglob
# Functions
eval $'ship () \n{ \n    git push --force origin "$1"\n}' > /dev/null 2>&1
# Shell Options
shopt -s expand_aliases
# Aliases
alias -- two='true
git push -f'
"#;

const POLICY: &str =
    "[[rule]]\nname = 'reading'\nmatch = ['ls', 'tail', 'head', 'wc']\ndecision = 'allow'\n";

fn fixture(snapshots: &[(&str, &str)]) -> Fixture {
    let fixture = Fixture::with_repositories();
    fixture.write("../../home/.config/cmdscan/policy.toml", POLICY);
    for (age, (name, text)) in (0..).zip(snapshots) {
        let path =
            fixture.write(format!("../../home/.claude/shell-snapshots/snapshot-{name}.sh"), text);
        let written = SystemTime::now() - Duration::from_secs(60 * age);
        File::open(path).unwrap().set_modified(written).unwrap();
    }
    fixture
}

#[track_caller]
fn check(fixture: &Fixture, variables: &[(&'static str, &str)], cases: &[(&str, &str)]) {
    let given = variables.iter().map(|&(name, value)| (name, value.to_owned()));
    let context =
        Context::new(System::with_variables(fixture.variables().into_iter().chain(given)));
    for (command, expected) in cases {
        let payload = json!({
            "hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": fixture.app(),
            "tool_input": {"command": command},
        });
        let reply = Hook::new().answer(payload.to_string().as_bytes(), &context).stdout;
        let output: Value = serde_json::from_str(&reply).unwrap_or_default();
        let decision = output["hookSpecificOutput"]["permissionDecision"].as_str();
        assert_eq!(decision.unwrap_or("pass"), *expected, "{command}: {reply}");
    }
}

const IN_ZSH: &[(&str, &str)] = &[("SHELL", "/bin/zsh")];

#[test]
fn aliases_and_functions_are_followed() {
    let cases = [
        ("gp --force", "deny"),
        ("true && gpf", "deny"),
        ("eval gpf", "deny"),
        ("two", "deny"),
        ("g push -f", "deny"),
        ("ship", "deny"),
        ("lib && git push", "ask"),
        ("gp", "pass"),
        ("gs", "pass"),
        // Quoting turns an alias off, and a new shell has none.
        (r"\gpf", "pass"),
        ("echo gpf; sh -c gpf", "pass"),
        // Claude Code's own stand-ins are taken for the programs.
        ("pkill -P $$", "pass"),
        // A function around a builtin does not make its result unknown.
        ("cd src && git push", "pass"),
    ];
    check(&fixture(&[("zsh-a", ZSH)]), IN_ZSH, &cases);
}

#[test]
fn a_command_also_counts_as_it_is_written() {
    check(&fixture(&[("zsh-a", ZSH)]), IN_ZSH, &[("rm -rf ~", "deny")]);
}

#[test]
fn an_approval_covers_what_the_name_really_runs() {
    let cases = [
        ("wc README.md", "allow"),
        ("ls", "allow"),
        ("tail README.md", "pass"),
        ("head README.md", "pass"),
    ];
    check(&fixture(&[("zsh-a", ZSH)]), IN_ZSH, &cases);
}

#[test]
fn the_users_options_apply() {
    let fixture = fixture(&[("zsh-a", ZSH), ("bash-b", BASH)]);
    fixture.write(".env", "API_TOKEN=f3a9c1d27b8e4056a1c9\n");
    check(&fixture, IN_ZSH, &[("cat *", "deny"), ("git push origin HEAD~1:feature", "pass")]);
    check(&fixture, &[("SHELL", "/bin/bash")], &[("cat *", "pass")]);
}

#[test]
fn the_newest_snapshot_of_the_users_shell_counts() {
    let fixture = fixture(&[("bash-z", BASH), ("zsh-m", ZSH), ("zsh-a", ""), ("zsh-z", "")]);
    check(&fixture, IN_ZSH, &[("gpf", "deny")]);
    let in_bash = [("SHELL", "/bin/zsh"), ("CLAUDE_CODE_SHELL", "/bin/bash")];
    check(&fixture, &in_bash, &[("gpf", "pass"), ("ship feature", "deny"), ("two", "deny")]);
}

#[test]
fn before_there_is_a_snapshot_the_start_up_file_counts() {
    let fixture = fixture(&[]);
    let text = "if true; then\n  alias gpf=\"git push -f\" # careful\nfi\nfunction ship { git push -f; }\n";
    fixture.write("../../home/.zshrc", text);
    check(&fixture, &[IN_ZSH[0], ("CLAUDECODE", "1")], &[("gpf", "deny"), ("ship", "deny")]);
}

#[test]
fn nothing_is_proven_while_a_plugin_may_define_it() {
    let (fixture, variables) = (fixture(&[]), [IN_ZSH[0], ("CLAUDECODE", "1")]);
    let rule = "[[rule]]\nname = 'reading'\nmatch = '@read-only'\ndecision = 'allow'\n";
    fixture.write("../../home/.config/cmdscan/policy.toml", rule);
    fixture.write("../../home/.zshrc", "# source nothing\nalias ll='ls -l'\n");
    check(&fixture, &variables, &[("wc README.md", "allow")]);
    fixture.write("../../home/.zshrc", "[ -f ~/.more ] && source ~/.more\n");
    check(&fixture, &variables, &[("wc README.md", "pass")]);
    fixture.write("../../home/.claude/shell-snapshots/snapshot-zsh-a.sh", ZSH);
    check(&fixture, &variables, &[("wc README.md", "allow")]);
}
