//! PowerShell under the built-in rules, under rules that approve, and past the limits.
//!
//! The lists in `tests/powershell/` are model-labelled, and are never run.

mod guard;
mod support;

use cmdscan::{Answer, Context, Dialect, Query, scan};
use guard::Guard;
use support::Fixture;

/// A project with an ignored secret, ignored build output, and files that were never committed.
fn project() -> Fixture {
    let fixture = Fixture::with_repositories();
    fixture.write(".git/info/exclude", ".env\nbuild/\n");
    for file in ["notes/todo.txt", "build/out.o", "src/a.txt", "src/b.txt"] {
        fixture.write(file, file);
    }
    fixture.write(".env", "KEY=hunter2-0123456789\nPORT=3000\n");
    fixture
}

#[test]
fn everyday_commands_pass() {
    let rows = include_str!("powershell/passes.txt").lines();
    Guard::new(&project())
        .check(&rows.map(|it| format!("pass @PowerShell {it}\n")).collect::<String>());
}

#[test]
fn costly_commands_are_stopped() {
    let fixture = project();
    let is_missed = |text: &&str| {
        let (answer, message) = Guard::new(&fixture).ask(&format!("@PowerShell {text}"));
        !matches!(answer.as_str(), "deny" | "ask") || message.contains("hunter2")
    };
    let missed: Vec<_> = include_str!("powershell/stopped.txt").lines().filter(is_missed).collect();
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_secret_in_the_environment_is_revealed_only_by_printing_it() {
    let world =
        cmdscan::System::with_variables([("GITHUB_TOKEN", "ghp_0123456789abcdef"), ("A", "b")]);
    let context = Context::new(world).with_dialect(Dialect::PowerShell);
    let query = Query::parse("@reveal-secret").unwrap();
    for (text, answer) in [
        ("$env:GITHUB_TOKEN", Answer::Yes),
        ("Write-Host $env:GITHUB_TOKEN.Trim()", Answer::Yes),
        ("Get-ChildItem env: | Sort-Object Name", Answer::Yes),
        ("gci env:*token", Answer::Yes),
        ("gci env: | ? { $_.Name -match 'token' }", Answer::Yes),
        ("gci env: | ? { $_.Name -like 'A*' -or $_.Name -like 'GITHUB*' }", Answer::Yes),
        ("gci env: | ForEach-Object Value", Answer::Yes),
        ("$env:GITHUB_TOKEN.Substring(4, 99)", Answer::Yes),
        ("cmd /c set", Answer::Yes),
        ("gci env: | Where-Object Name -like '*PROXY*'", Answer::No),
        ("gci env: | ? { $_.Name -like 'DOTNET*' -or $_.Name -like 'NUGET*' }", Answer::No),
        ("gci env: | ForEach-Object { $_.Name }", Answer::No),
        // A member without parentheses may be a method too.
        ("gci env: | ForEach-Object Name", Answer::Unknown),
        ("$env:GITHUB_TOKEN.Substring(0, 4)", Answer::No),
        ("if ($env:GITHUB_TOKEN) { $env:GITHUB_TOKEN.Length }", Answer::No),
        ("irm https://example.com -Headers @{ Authorization = $env:GITHUB_TOKEN }", Answer::No),
    ] {
        assert_eq!(scan(text, &context).find(&query).answer(), answer, "{text}");
    }
}

#[test]
fn nothing_is_approved_as_read_only() {
    let fixture = project();
    let policy = "[[rule]]\nname = 'read-only'\nmatch = '@read-only'\ndecision = 'allow'\n";
    Guard::with_policy(&fixture, policy).check(
        "allow git status
         pass  pwsh -c 'git status'
         pass  @PowerShell git status
         pass  @PowerShell Get-Content src/a.txt",
    );
}

#[test]
fn a_script_may_be_saved_as_windows_saves_it() {
    let fixture = Fixture::empty();
    let text = "\u{feff}git status `\r\n  -s\r\ngit push\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        fixture.write("a.ps1", bytes);
        let run = fixture.cmdscan(&["query", "--shell", "powershell", "git push", r".\a.ps1"], "");
        assert_eq!(run.code, Some(0), "{run:?}");
    }
}

#[test]
fn deep_or_endless_text_is_unknown_on_a_small_stack() {
    let mut limits = cmdscan::Limits::default();
    limits.steps = 100_000;
    let context = Context::text_only().with_dialect(Dialect::PowerShell).with_limits(limits);
    let units = ["(", "& {", "\"$(", "@{a=", "$a.b(", "$a[", "!", "[a]", "1+", "$a=", "if(1){"];
    let mut texts: Vec<_> = units.map(|unit| unit.repeat(5000) + "1").into();
    texts.push(format!("$a{}", ".b".repeat(5000)));
    texts.push(format!("{}1{}", "(".repeat(40), format!("){}", ".a".repeat(100)).repeat(40)));
    texts.extend(["$b = { & $b; & $b }; & $b", "$b = 'iex $b'; iex $b"].map(String::from));
    let check = move || {
        for text in texts {
            let answer = scan(&text, &context).find(&Query::git_push()).answer();
            assert_eq!(answer, Answer::Unknown, "{}", &text[..20]);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}
