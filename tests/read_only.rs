//! `@read-only`: the examples of its lists, and what the disk and the shell can do to a proof.

mod support;

use std::fs;
use std::os::unix::fs::symlink;

use cmdscan::{Answer, Context, Dialect, Proof, Query, System};
use support::Fixture;

fn prove(text: &str, context: &Context) -> (Answer, String) {
    let scan = cmdscan::scan(text, context);
    let proof = scan.all(&Query::parse("@read-only").unwrap());
    (proof.answer(), proof.to_string())
}

fn mistakes<'a>(
    texts: impl IntoIterator<Item = &'a str>,
    is_proven: bool,
    context: &Context,
) -> Vec<String> {
    let mistake = |text| {
        let (answer, shown) = prove(text, context);
        ((answer == Answer::Yes) != is_proven).then(|| format!("{text}\n    {shown}"))
    };
    texts.into_iter().filter_map(mistake).collect()
}

#[track_caller]
fn check(context: &Context, yes: &[&str], not: &[&str]) {
    let all = [
        mistakes(yes.iter().copied(), true, context),
        mistakes(not.iter().copied(), false, context),
    ];
    assert!(all.concat().is_empty(), "{}", all.concat().join("\n"));
}

/// The fixture's context with only the system's programs, after `before` on `PATH`.
fn context(fixture: &Fixture, before: &str) -> Context {
    let mut variables = fixture.variables();
    variables.retain(|(name, _)| *name != "PATH");
    variables.extend([("PATH", format!("{before}/usr/bin:/bin")), ("SHELL", "/bin/bash".into())]);
    Context::new(System::with_variables(variables)).in_directory(fixture.app())
}

fn git(fixture: &Fixture, args: &[&str]) {
    assert!(fixture.command("git").args(args).status().unwrap().success());
}

#[test]
fn every_example_in_the_lists_gets_its_answer() {
    let programs = support::read_only_lists();
    let programs = programs.iter().flat_map(|list| list["program"].as_array().unwrap());
    let texts = |key: &'static str| -> Vec<_> {
        let all = programs.clone().flat_map(|program| program[key].as_array().unwrap());
        all.map(|text| text.as_str().unwrap()).collect()
    };
    check(&context(&Fixture::with_repositories(), ""), &texts("yes"), &texts("not"));
}

#[test]
fn the_proof_covers_what_is_no_command() {
    let yes = [
        "for f in *.md; do echo \"== $f\"; head -2 \"$f\"; done",
        "while IFS= read -r line; do echo \"${line%%:*}\"; done < a",
        "n=$(wc -l < a); echo $((n * 2)); [[ $n -gt 1 ]] && echo many",
        "for ((i = 0; i < 3; i++)); do echo $i; done",
        "show() { cat \"$1\"; }; show a 2>&1 >/dev/null",
        "a=(x y); echo \"${a[1]}\" \"${#a[@]}\" >&2",
        "case $X in a) ls ;; *) (cd src && pwd) ;; esac",
        "ls & wait",
    ];
    let not = [
        "x=$(cat \"$X\"); echo $((x))",
        "[[ $X -eq 1 ]]",
        "echo \"${X:Y}\"",
        "echo \"${a[X]}\"",
        "x='a[${y@P}]'; echo $((x))",
        "echo \"${!X}\"",
        "echo \"${X@P}\"",
        "a=([X]=1)",
        "a[X]=1",
        "RANDOM=$X",
        "OPTIND=$X true",
        "PS4=$X; set -x; ls",
        "for PATH in .; do ls; done",
        "for path in .; do ls; done",
        "echo ${GIT_PAGER:=a}",
        "HOME=.",
        "IFS=a",
        "((PATH = 1))",
        "f() { rm a; }",
        "f() { f | f; }; f",
        "command_not_found_handle() { ls; }; command_not_found_handle",
        "alias ls=rm",
        "trap 'ls' EXIT",
        "hash -p /bin/rm ls",
        "exec > a",
        "exec 3< a",
        "coproc ls",
        "> a",
        "ls > /dev/nul?",
        "COLUMNS=$X",
        "{ ls; } > a",
        "ls >&a",
        "ls >& \"$X\"",
        "x=/dev/stdin; echo < a > $x",
        "ls {fd}>&1",
        "cat <<E\n$(rm a)\nE",
        "echo \"${X:-$(rm a)}\"",
        "case $(rm a) in *) ;; esac",
        "ls; )",
        "source a",
        "sudo ls",
        "ssh a ls",
        "nohup ls",
        "$X",
        "for w in a$X; do sort \"$w\"; done",
        "git ls-files | while read -r f; do sort \"$f\"; done",
    ];
    check(&context(&Fixture::with_repositories(), ""), &yes, &not);
}

#[test]
fn zsh_evaluates_more_than_bash() {
    let not = [
        "ls *(e:'rm a':)",
        "ls a*(+f)",
        "x='*(e:rm:)'; ls $~x",
        "x='a -ob'; sort \"$=x\"",
        "echo ${(e)X}",
        "x=a; sort $x:s/a/-ob/",
        "echo $a[X]",
        "printf %d \"$X\"",
        "x='p ;w b'; sed $x a",
        "ls >! a",
    ];
    let context = context(&Fixture::empty(), "").with_dialect(Dialect::Zsh);
    check(&context, &["grep -n 'a(b)$' *.rs | head -$((1 + 2))"], &not);
}

#[test]
fn a_file_that_is_named_like_an_option_is_one() {
    let fixture = Fixture::empty();
    fixture.write("a", "");
    check(&context(&fixture, ""), &["sed -n p *"], &[]);
    fixture.write("-i", "");
    fixture.write("sub/-delete", "");
    let not =
        ["sed -n p *", "sed -n p $(ls)", "cd sub; find . *", "for f in *; do sed p \"$f\" a; done"];
    check(&context(&fixture, ""), &["sed -n p ./*", "sed -n p -- *"], &not);
}

#[test]
fn a_program_must_be_the_installed_one() {
    let fixture = Fixture::with_repositories();
    let (app, bin) = (fixture.app().display().to_string(), fixture.home().join("bin"));
    fixture.write("tools/ls", "#!/bin/sh\n");
    fixture.write("ls", "#!/bin/sh\n");
    fixture.write(bin.join("cat"), "#!/bin/sh\n");
    fs::copy("/bin/ls", fixture.app().join("tools/wc")).unwrap();
    fs::copy("/bin/ls", bin.join("rg")).unwrap();
    symlink("/bin/rm", bin.join("head")).unwrap();
    for before in ["tools:", ".:", ":", &format!("{app}/tools:")] {
        check(
            &context(&fixture, before),
            &["cat a", "/bin/ls"],
            &["ls", "env ls", "echo | xargs ls"],
        );
    }
    check(&context(&fixture, &format!("{app}/tools:")), &[], &["wc a"]);
    check(
        &context(&fixture, "/usr/bin:/bin:tools:"),
        &["ls"],
        &["tools/ls", "/usr/bin/../../a/ls"],
    );
    check(&context(&fixture, &format!("{}:", bin.display())), &["rg a"], &["cat a", "head a"]);
}

#[test]
fn a_repository_that_makes_git_run_something_has_no_proof() {
    let fixture = Fixture::with_repositories();
    for key in [
        "core.fsmonitor",
        "core.pager",
        "pager.status",
        "diff.external",
        "diff.a.textconv",
        "diff.a.command",
        "filter.a.clean",
        "filter.a.process",
        "gpg.program",
    ] {
        git(&fixture, &["config", "--global", key, "./tool"]);
        check(&context(&fixture, ""), &["git status"], &[]);
        git(&fixture, &["config", key, "./tool"]);
        check(
            &context(&fixture, ""),
            &["git --version"],
            &["git status", "cd .. && git -C app diff"],
        );
        git(&fixture, &["config", "--unset", key]);
    }
    git(&fixture, &["config", "core.sshCommand", "./tool"]);
    git(&fixture, &["config", "core.editor", "./tool"]);
    check(
        &context(&fixture, ""),
        &["git status"],
        &["git ls-remote origin", "git remote show origin"],
    );
    git(&fixture, &["config", "include.path", "../more"]);
    for (file, text) in [
        ("more", "[core]\nfsmonitor = ./tool\n"),
        ("more", "[remote \"origin\"]\npromisor = true\n"),
        (".git/hooks/post-index-change", "#!/bin/sh\n"),
        (".git/modules/lib/a/config", "[core]\nfsmonitor = ./tool\n"),
    ] {
        fixture.write(".git/modules/lib/a/HEAD", "");
        check(&context(&fixture, ""), &["git status"], &[]);
        let path = fixture.write(file, text);
        check(&context(&fixture, ""), &[], &["git status"]);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn an_alias_is_as_harmless_as_its_expansion() {
    let fixture = Fixture::with_repositories();
    for (name, text) in [
        ("look", "log --oneline"),
        ("count", "!git log | wc -l"),
        ("wipe", "!rm a"),
        ("paged", "-p log"),
    ] {
        git(&fixture, &["config", "--global", &format!("alias.{name}"), text]);
    }
    let not = [
        "git wipe",
        "git look --output=a",
        "git paged",
        "git count a --files0-from=b",
        "git nothing",
    ];
    check(&context(&fixture, ""), &["git look -3", "git count"], &not);
}

#[test]
fn a_project_file_that_steers_a_tool_takes_its_proof() {
    let fixture = Fixture::empty();
    check(&context(&fixture, ""), &["cargo --version", "npm ls"], &[]);
    fixture.write("../rust-toolchain.toml", "");
    fixture.write(".npmrc", "");
    check(&context(&fixture, ""), &[], &["cargo --version", "npm ls"]);
}

#[test]
fn a_users_entry_can_vouch_for_a_program() {
    let entry = r#"
        name = "depot"
        subcommand = [{ name = "show", options = "-v -o=@writes", operands = "id", classes = ["read-only"] }]"#;
    let context = Context::text_only().with_programs([toml::from_str(entry).unwrap()]);
    let not = [
        "depot",
        "depot drop",
        "depot show -o a",
        "depot show -x",
        "depot show a b",
        "depot show $X",
    ];
    check(&context, &["depot show -v a"], &not);
}

#[test]
fn the_answer_names_what_stands_in_the_way() {
    let context = Context::text_only().in_directory("/app");
    assert_eq!(
        prove("ls | env rm a", &context).1,
        "no rm a (via env): `rm` counts as read-only only with certain arguments, such as `--help`"
    );
    let (text, query) = ("ls; rg -n --frob x", Query::parse("@read-only").unwrap());
    let scan = cmdscan::scan(text, &context);
    let Proof::Unknown(gap) = scan.all(&query) else { panic!() };
    assert_eq!(&text[gap.span().range()], "--frob");
    // A wrapper is in the class only if what it runs is.
    assert_eq!(cmdscan::scan("env rm a", &context).find(&query).answer(), Answer::No);
    let scan = cmdscan::scan("nice env ls", &context);
    assert!(scan.commands()[0].evidence(cmdscan::Class::ReadOnly)[0].is_ok());
}

#[test]
fn all_works_with_any_pattern() {
    let query = Query::parse("git").unwrap();
    let all = |text| cmdscan::scan(text, &Context::text_only()).all(&query).answer();
    let answers =
        ["git add . && git commit", "f() { git log; }; f", "git log | wc", "git log; eval \"$X\""]
            .map(all);
    assert_eq!(answers, [Answer::Yes, Answer::Yes, Answer::No, Answer::No]);
    assert_eq!(all("git log; )"), Answer::Unknown);
}

/// With `COMMANDS`, a JSON Lines file, this prints the answer for each command and the share proven.
#[test]
fn most_real_commands_are_proven() {
    let Ok(file) = std::env::var("COMMANDS") else {
        return println!("skipped: COMMANDS is not set");
    };
    let (fixture, lines) = (Fixture::with_repositories(), fs::read_to_string(file).unwrap());
    let context = context(&fixture, "").remembering();
    let is_proven = |line: &&str| {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        let (answer, shown) = prove(line["command"].as_str().unwrap(), &context);
        println!("{}\t{shown}", line["command"]);
        answer == Answer::Yes
    };
    let (proven, all) = (lines.lines().filter(is_proven).count(), lines.lines().count());
    println!("{proven} of {all} are proven");
    assert!(2 * proven > all);
}
