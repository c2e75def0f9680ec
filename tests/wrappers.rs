//! Checks the wrapper table against the programs that are installed, and a policy's own rows.

mod support;

use std::collections::BTreeSet;
use std::fs;

use cmdscan::{Context, Runs, Trait, Wrapper};
use support::{Fixture, run};

/// Each line is run for real. `stub` only records its directory and arguments.
const LINES: &str = r#"
env -u A -C sub B=1 stub a
env - PATH="$PATH" HOME="$HOME" stub a
env -S 'A=1 stub "a b" c' j
env -vS'-C sub stub' -i
env --help stub
nice -n 1 stub -n 2
nice -1 stub
nohup stub a
timeout -k 5 --sig TERM 5 stub -s a
stdbuf -o L -e0 stub a
time -o t -f %e stub a
flock -w 5 lock stub -c a
flock lock -c 'stub a; stub b'
script -qc 'stub a' /dev/null
script /dev/null -q --command 'stub a'
setsid -w stub a
ionice -c 3 -t stub a
chrt -o 0 stub a
taskset -c 0-1023 stub a
prlimit --nofile=99 -c stub a
setpriv --nnp stub a
unshare -w sub stub a
setarch "$(uname -m)" -3 stub a
linux64 stub a
choom -n 500 -- stub -a
strace -f -e trace=none -o t stub a
valgrind -q --tool=none stub a
perf stat -e task-clock -o t stub a
hyperfine -r 1 -p 'stub a' 'stub b' 'stub c' -n d
ssh-agent -t 5 stub a
busybox env -u A stub a
ifne stub a
pee 'stub a' 'stub b'
sshpass -p a stub b
dumb-init -c stub a
tini -s -- stub a
direnv exec sub stub a
uv --directory sub run --offline --no-project stub -p a
mise -C sub exec -- stub a
npx --offline -c 'stub a'
xargs stub a
xargs -r stub a
xargs stub <<< "a 'b c' \"d'e\" ''"
xargs -n 2 stub <<< 'a b c'
xargs -L 1 stub <<< $'a b\n\nc\nd'
xargs -I{} stub x{}y {} <<< $'  a b\nc\n'
xargs -i stub {} <<< 'a b'
xargs -d , stub <<< 'a b,,"c"'
xargs -d '\n' -n1 stub <<< $'a b\nc'
xargs -0 stub <<< 'a b'
xargs -a list stub
find sub list -maxdepth 0 -exec stub + x{} a \;
find sub -maxdepth 0 -exec stub a {} +
bash -euo pipefail -c 'stub "$0" "$@"' a b
bash -norc +c 'stub a'
bash -n +n -c - 'stub a'
bash -o noexec -c 'stub a'
bash -s a b <<< 'stub "$@"'
dash -ec 'stub "$1"' a b
zsh -fc 'stub "$1"' a b
"#;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the lines are written for the GNU programs")]
fn installed_wrappers_run_what_is_reported() {
    let fixture = Fixture::empty();
    let log = fixture.home().join("log");
    let stub = r#"perl -e 'print join("|", @ARGV) =~ s/\n/\\n/gr, "\n"' -- "$(pwd -P)" "$@""#;
    fixture.write("../../home/bin/stub", format!("#!/bin/sh\n{stub} >>'{}'\n", log.display()));
    fixture.write("list", "a b\nc\n");
    fixture.write("sub/file", "");
    let (mut compared, mut faults) = (0, Vec::new());
    for line in LINES.trim().lines() {
        // The backslash keeps `time` from being the shell's keyword.
        let line = format!("\\{line}{}", if line.contains("<<<") { "" } else { " <<< ''" });
        fs::write(&log, "").unwrap();
        if run(fixture.command("bash").args(["-c", &line]), "").code != Some(0) {
            eprintln!("not installed, or not allowed here: {line}");
            continue;
        }
        let ran: BTreeSet<_> =
            fs::read_to_string(&log).unwrap().lines().map(String::from).collect();
        let scan = cmdscan::scan(&line, &fixture.context());
        let stubs =
            scan.commands().iter().filter(|c| c.program() == Some("stub") && c.doubt().is_none());
        let reported: BTreeSet<_> = stubs
            .map(|command| {
                let words = [command.cwd()].into_iter().chain(&command.argv()[1..]);
                let words: Vec<_> = words.map(|word| word.known().unwrap_or("?")).collect();
                words.join("|").replace('\n', r"\n")
            })
            .collect();
        compared += 1;
        if ran != reported {
            faults.push(format!("{line}\n  ran      {ran:?}\n  reported {reported:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared >= 10, "only {compared} lines could be run");
}

/// The last command that `text` is certain to run.
fn innermost(text: &str, wrappers: &[Wrapper]) -> String {
    let context = Context::text_only().in_directory("/a").with_wrappers(wrappers.to_vec());
    let scan = cmdscan::scan(text, &context);
    let command = scan.commands().iter().rfind(|command| command.doubt().is_none()).unwrap();
    let place = if command.is_elsewhere() { "elsewhere".into() } else { command.cwd().to_string() };
    format!("{place}: {command}")
}

#[test]
fn a_policy_adds_wrappers() {
    let plain = Wrapper::new("with-secrets");
    let mut vault = Wrapper::new("vault exec");
    vault.options = "-C=@dir --list@norun".into();
    vault.operands = "profile".into();
    let mut hop = Wrapper::new("hop");
    (hop.runs, hop.traits) = (Runs::Joined, vec![Trait::Elsewhere]);
    let wrappers = [plain, vault, hop];
    for (text, expected) in [
        ("with-secrets git push", "/a: git push (via with-secrets)"),
        ("vault exec -C /b prod git push", "/b: git push (via vault exec)"),
        ("vault exec --list prod git push", "/a: vault exec --list prod git push"),
        ("vault status", "/a: vault status"),
        ("hop 'git push'", "elsewhere: git push (via hop)"),
    ] {
        assert_eq!(innermost(text, &wrappers), expected);
    }
}

#[test]
fn a_policy_replaces_no_built_in_row() {
    let wrappers = ["sudo", "sudo git", "rtk git", "docker exec"].map(|name| {
        let mut wrapper = Wrapper::new(name);
        wrapper.runs = Runs::Nothing;
        wrapper
    });
    for text in ["sudo git push", "rtk git push", "docker exec box git push"] {
        assert!(innermost(text, &wrappers).contains(": git push"), "{text}");
    }
}
