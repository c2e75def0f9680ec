//! Compares cmdscan with real PowerShell, which runs only in a sandbox with no network.
//!
//! `PROGRAMS=2000 SEED=7 cargo test --test powershell_differential -- --nocapture` makes a long run.

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use cmdscan::syntax::{Kind, Node, parse_powershell};
use cmdscan::{Answer, Context, Dialect, Limits, Piece, Query, Scan, Word};
use fastrand::Rng;
use regex_lite::Regex;
use support::{Fixture, run};

/// `rec` is a stub that records its call. A word in capitals between `<` and `>` is drawn again.
const STATEMENTS: &[&str] = &[
    "<CALL>",
    "<CALL>",
    "<CALL>",
    "<CALL>; <CALL>",
    "<CALL> && <CALL>",
    "fail || <CALL>",
    "<CALL> 2>&1 | Out-Null",
    "<CALL> |\n  <CALL>",
    "<CALL>\n  | <CALL>",
    "<CALL> # rec no\n",
    "<# <CALL> #> <CALL>",
    "<VAR> = <VALUE>",
    "<VAR> = <VALUE>",
    "<VAR> = <LIST>",
    "<VAR> += <VALUE>",
    "<VAR> += <LIST>",
    "<VAR> = <CALL>",
    "$script:a = <VALUE>",
    "$env:V = <VALUE>",
    "$env:V += <VALUE>",
    "Remove-Item env:V -ea 0",
    "$a, $b = <LIST>",
    "$b = $a; $b[0] = <VALUE>",
    "[string]<VAR> = <VALUE>",
    "<VAR> = if (<TEST>) { <VALUE> } else { <LIST> }",
    "<VAR> = foreach ($c in <LIST>) { <VALUE> }",
    "Set-Variable a <VALUE>",
    "Write-Output <VALUE> -OutVariable b",
    "if (<TEST>) { <BODY> }",
    "if (<TEST>)\n{\n<BODY>\n}\nelseif (<TEST>) { <BODY> } else { <BODY> }",
    "foreach (<VAR> in <LIST>) { <BODY> }",
    "foreach ($c in <LIST>) { <BODY>; if (<TEST>) { <LEAVE> }; <BODY> }",
    "for ($i<N> = 0; $i<N> -lt 2; $i<N>++) { <BODY> }",
    "$i<N> = 2; while ($i<N>-- -gt 0) { <BODY> }",
    "do { <BODY> } until ($true)",
    "switch (<VALUE>) { x { <BODY>; break } { <TEST> } { <BODY> } default { <BODY> } }",
    "try { <BODY>; if (<TEST>) { throw 'e' }; <BODY> } catch { <BODY> }",
    "try { <BODY> } finally { <BODY> }",
    "<LIST> | ForEach-Object { <BODY> }",
    "<LIST> | % { <BODY>; $_ } | % { <BODY> }",
    "<LIST> | ? { <TEST> } | % { rec $_ }",
    "<LIST> | % -Begin { <BODY> } -Process { <BODY> } -End { <BODY> }",
    "(<LIST>).ForEach({ <BODY> })",
    "& { <BODY> }",
    ". { <BODY> }",
    "& { param($a, $b = <VALUE>) <BODY> } <ARG>",
    "$s<N> = { <BODY> }; <BODY>; & $s<N> <ARG>",
    "Invoke-Command { <BODY>; rec @args } -ArgumentList <LIST>",
    "function f<N> { <BODY> }; <BODY>; f<N> <ARG> <ARG>",
    "function f<N>($a, [switch]$Go, $b) { <BODY>; rec $a $go $b $args }; F<N> -b <ARG> <ARG> -g <ARG>",
    "function f<N> { <BODY>; if (<TEST>) { return <VALUE> }; <VALUE> }; <VAR> = f<N>",
    "function f<N> { process { <BODY> } }; <LIST> | f<N>",
    "Invoke-Expression <CODE>",
    "<CODE> | iex",
    "& ([scriptblock]::Create(<CODE>))",
    "Set-Content s<N>.ps1 <CODE>; ./s<N>.ps1 <ARG>",
    "<CODE> > s<N>.ps1; . .\\s<N>.ps1",
    "if (<TEST>) { exit 1 }",
    "Start-Process rec -ArgumentList 'p q', '\"r s\"' -Wait",
    "sh -c 'rec \"$V\" \"$@\"' sh <ARG>",
    "cd <DIR>",
    "Push-Location <DIR>; <BODY>; Pop-Location",
    "<FILES>",
    "<FILES>",
    "<FILES>",
];
const FILES: &[&str] = &[
    "Remove-Item <PATH>",
    "ri -r -fo <PATH>",
    "Remove-Item -Path <PATH>, <PATH> -Recurse",
    "del -LiteralPath <PATH> -Recurse:$true",
    "rm -rf d/e",
    "Remove-Item <PATH> -Recurse -WhatIf",
    "Remove-Item <PATH> -Recurse -Include *.log",
    "ri <PATH> -Exclude a* -Recurse",
    "$p = @{ Path = '<PATH>'; Recurse = $true }; Remove-Item @p",
    "'<PATH>', '<PATH>' | Remove-Item -Recurse",
    "<ITEMS> | Remove-Item -Recurse -Force",
    "<ITEMS> | % { ri $_.FullName -Recurse }",
    "<ITEMS> | ? { $_.Length -gt 0 } | ri -r",
    "foreach ($f in <ITEMS>) { Clear-Content $f }",
    "<ITEMS> | % Delete",
    "<ITEMS> | Move-Item -Destination d/e",
    "Move-Item <PATH> <PATH> -Force",
    "Copy-Item -Dest <PATH> <PATH> -Recurse",
    "Rename-Item <PATH> new",
    "Set-Content <PATH> <VALUE>",
    "Add-Content -Value <VALUE> -Path <PATH>",
    "<VALUE> | Out-File <PATH>",
    "<VALUE> >> <PATH>",
    "<CALL> | Tee-Object <PATH>",
    "New-Item <PATH> -Force",
    "ni d -Name b.log -Force -Value x",
    "[IO.File]::WriteAllText('<PATH>', 'x')",
    "[IO.File]::Delete(\"$PWD/<PATH>\")",
    "Remove-Item (Join-Path d <PATH>) -Recurse",
];
const ITEMS: &[&str] = &[
    "Get-ChildItem",
    "gci <PATH>",
    "gci <PATH> -Recurse",
    "gci -r -Filter *.log",
    "dir d *.txt",
    "gci -Recurse -Include *.txt, e",
    "gci -File",
    "gci -Directory -Force",
    "gci <PATH> -Exclude *.log",
    "Get-Item <PATH>",
    "Resolve-Path <PATH>",
];
const PATHS: &[&str] = &[
    "a.txt",
    "b.log",
    "d",
    "d/e",
    "d/a.txt",
    "d/*",
    "*.txt",
    "*",
    "d/e/*.log",
    "./d/b.log",
    "e",
    "../a.txt",
];
const TREE: [&str; 7] =
    ["a.txt", "b.log", ".hidden", "d/a.txt", "d/b.log", "d/e/c.log", "d/e/c.txt"];
const CALLS: &[&str] = &[
    "rec <ARG>",
    "rec <ARG> <ARG>",
    "rec <ARG> `\n <ARG>",
    "& rec <ARG>",
    "& 'rec' $a $b",
    "& ('re' + 'c') <ARG>",
    "rec $_ $c",
    "rec $a",
];
const ARGS: &[&str] = &[
    "x",
    "-y",
    "--z=1",
    "-p:q",
    "-p.q",
    "x,y",
    "x, y",
    "a#b",
    "x'y z'",
    "\"x\"y",
    "x\"$a\"",
    "$a/z",
    "z$b",
    "--k=$a",
    "-k=$a",
    "x`;y",
    "x` y",
    "<VAR>",
    "<VAR>",
    "@b",
    "$env:V",
    "(<VALUE>)",
    "(<LIST>)",
    "<STRING>",
    "<STRING>",
    "$(<CALL>)",
    "-- -x",
    "*.txt",
    "'*.txt'",
    "1",
    "0x10",
    "$null",
    "$true",
    "~/x",
];
const STRINGS: &[&str] = &[
    "'x'",
    "'y z'",
    "''",
    "'it''s'",
    "'$a; rec no'",
    "\"$a\"",
    "\"<${b}>\"",
    "\"$(<VALUE>)-$env:V\"",
    "\"a`\"b\"\"c\"",
    "\"`$a`t#\"",
    "“x y”",
    "\"x`ny\"",
    "@'\nx ' \"\n$a\n'@",
    "@\"\n$a \" `$b\n\"@",
];
const VALUES: &[&str] = &[
    "<STRING>",
    "<STRING>",
    "<STRING>",
    "<VAR>",
    "$_",
    "3",
    "$null",
    "(<VALUE> + <VALUE>)",
    "(<LIST>)[1]",
    "((<LIST>) -join '-')",
    "\"$a\".Trim()",
    "('x' -replace 'x', 'y')",
    "('{0}!' -f <VALUE>)",
    "$(<VALUE>)",
    "(<CALL>)",
    "(<TEST> ? 'x' : 'y')",
    "($c ?? 'x')",
    "(Join-Path x y)",
    "([string]<VAR>)",
];
const LISTS: &[&str] = &[
    "'x', 'y'",
    "<VALUE>, <VALUE>",
    "@(<VALUE>)",
    "@()",
    "@(\n<VALUE>\n<VALUE>\n)",
    "@(<VAR>)",
    "1..2",
    "('x y' -split ' ')",
];
const TESTS: &[&str] = &[
    "$true",
    "$false",
    "$?",
    "($a -eq 'x')",
    "(-not <VAR>)",
    "(Test-Path d)",
    "($true -and (<CALL>))",
];
const CODE: &[&str] = &[
    "'rec x; rec $a $args'",
    "'$a = ''y''; $env:V = ''w'''",
    "'cd d'",
    "\"rec '$env:V'\"",
    "'rec 1', 'rec 2' -join \"`n\"",
];

const PATH_MAX: usize = 4096;

fn generate(kind: &str, depth: usize, rng: &mut Rng) -> String {
    let choices = match kind {
        "BODY" if depth > 2 => &STATEMENTS[..13],
        "BODY" => STATEMENTS,
        "VALUE" if depth > 4 => &STRINGS[..4],
        "ARG" if depth > 4 => &ARGS[..4],
        "CODE" => return format!("({})", CODE[rng.usize(..CODE.len())]),
        "VAR" => &["$a", "$b", "$A"],
        "DIR" => &["d", "d\\e", "./d", "missing"],
        "LEAVE" => &["break", "continue"],
        _ => {
            let kinds = [
                ("FILES", FILES),
                ("ITEMS", ITEMS),
                ("PATH", PATHS),
                ("CALL", CALLS),
                ("ARG", ARGS),
                ("STRING", STRINGS),
                ("VALUE", VALUES),
                ("LIST", LISTS),
                ("TEST", TESTS),
            ];
            kinds.iter().find(|(name, _)| *name == kind).expect(kind).1
        }
    };
    let form = choices[rng.usize(..choices.len())].replace("<N>", &rng.u32(..).to_string());
    let mut pieces = form.split('<');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        match piece.split_once('>').filter(|(kind, _)| kind.bytes().all(|c| c.is_ascii_uppercase()))
        {
            Some((kind, rest)) => text += &(generate(kind, depth + 1, rng) + rest),
            None => text += &format!("<{piece}"),
        }
    }
    text
}

fn programs() -> (Vec<String>, Rng) {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let mut rng = Rng::with_seed(number("SEED", 1));
    let mut program = |_| {
        let statements: Vec<_> =
            (0..rng.usize(2..5)).map(|_| generate("BODY", 0, &mut rng)).collect();
        format!("$a = 'x'; $b = 'y', 'z'; $c = 'w'\n{}\nrec $a $b", statements.join("\n"))
    };
    ((0..number("PROGRAMS", 40)).map(&mut program).collect(), rng)
}

/// What `script` prints. It can write only in the fixture. `None` means that the test is skipped.
fn pwsh(fixture: &Fixture, script: &str) -> Option<String> {
    let path = std::env::var_os("PATH").unwrap();
    let has = |program: &str| std::env::split_paths(&path).any(|it| it.join(program).is_file());
    if let Some(missing) = ["pwsh", "bwrap"].into_iter().find(|it| !has(it)) {
        assert!(std::env::var_os("CI").is_none(), "{missing} is not installed");
        // Unlike `eprintln!`, this is shown although the test passes.
        std::io::stderr()
            .write_all(format!("skipped: {missing} is not installed\n").as_bytes())
            .unwrap();
        return None;
    }
    let (root, script) = (fixture.root(), fixture.write("driver.ps1", script));
    let mut sandbox = fixture.command("bwrap");
    sandbox.args("--unshare-net --unshare-pid --die-with-parent --ro-bind / / --dev /dev --proc /proc --bind".split(' '));
    sandbox.args([root, root]).env("TMPDIR", root).env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    // These make it cheaper for .NET to compile code.
    sandbox.envs([("DOTNET_EnableWriteXorExecute", "0"), ("DOTNET_TieredPGO", "0")]);
    let done =
        run(sandbox.args(["pwsh", "-NoProfile", "-NonInteractive", "-File"]).arg(script), "");
    assert_eq!(done.code, Some(0), "{done:?}");
    Some(done.stdout)
}

fn scan(text: &str, context: Context) -> Scan {
    cmdscan::scan(text, &context.with_dialect(Dialect::PowerShell))
}

/// A pattern for the texts that `word` may be, with a separator before each.
fn pattern(word: &Word) -> String {
    let piece = |piece| match piece {
        Piece::Text(text) => regex_lite::escape(text),
        Piece::Hole(_) => "[^\x1f]*".into(),
    };
    let one = format!("\x1f{}", word.pieces().map(piece).collect::<String>());
    match word {
        _ if word.may_split() => ".*".into(),
        // A value that is not known may be `$null`, which is no argument.
        _ if word.is_single()
            && matches!(word.pieces().collect::<Vec<_>>()[..], [Piece::Hole(_)]) =>
        {
            format!("(?:{one})?")
        }
        _ if word.is_single() => one,
        _ => format!("(?:{one})*"),
    }
}

/// A pattern for each call of the stub that `scan` has found.
fn patterns(scan: &Scan) -> BTreeSet<String> {
    let stubs = scan.commands().iter().filter(|command| command.program() == Some("rec"));
    stubs.map(|it| [it.cwd()].into_iter().chain(&it.argv()[1..]).map(pattern).collect()).collect()
}

#[test]
fn nothing_that_runs_or_changes_is_missed() {
    let (fixture, (programs, _)) = (Fixture::empty(), programs());
    // One write, since the stages of a pipeline run at the same time.
    let record = "cd -P .; line=\x1f$PWD; for word; do line=$line\x1f$word; done
        printf '%s\x1e' \"$line\" >>\"$LOG\"; echo out";
    fixture.write("../../home/bin/rec", format!("#!/bin/sh\n{record}\n"));
    fixture.write("../../home/bin/fail", "#!/bin/sh\nexit 1\n");
    let directory = |number: usize| {
        let mut path = fixture.app().join(format!("{number}/out"));
        // `Copy-Item` copies a directory into itself until a path is too long, which takes minutes
        // unless the paths start near that limit.
        while programs[number].contains("Copy-Item") && path.as_os_str().len() < PATH_MAX - 100 {
            path.push("x".repeat((PATH_MAX - 100 - path.as_os_str().len()).min(255)));
        }
        path.join("in")
    };
    // The scan is not to look into the stub, so it has a home without one.
    let context = |number| {
        let home = [("HOME", fixture.home().display().to_string())];
        Context::new(cmdscan::System::with_variables(home)).in_directory(directory(number))
    };
    let mut predictions = Vec::new();
    for (number, program) in programs.iter().enumerate() {
        TREE.iter().for_each(|file| drop(fixture.write(directory(number).join(file), "old")));
        let scan = scan(program, context(number));
        // With a gap no answer is `no`, so there is nothing to miss.
        if scan.gaps().is_empty() {
            fixture.write(format!("{number}/program.ps1"), program);
            let change = |file| scan.find(&Query::any().writes(format!("/{file}"))).answer();
            predictions.push((number, patterns(&scan), TREE.map(change)));
        }
    }
    let driver = r#"$root = $PWD.Path
        $env:PATH = "$HOME/bin:/bin"
        foreach ($run in Get-Content runs.txt) {
            $number, $directory = $run -split ' ', 2
            $env:V = $null; $env:LOG = "$root/$number/log"
            Set-Location $directory; [Environment]::CurrentDirectory = $directory
            try { do { & "$root/$number/program.ps1" *> $null } while ($false) } catch { }
        }
        exit 0"#;
    let runs = predictions.iter().map(|it| format!("{} {}\n", it.0, directory(it.0).display()));
    fixture.write("runs.txt", runs.collect::<String>());
    let Some(_) = pwsh(&fixture, driver) else { return };
    let with_gaps = programs.len() - predictions.len();
    let (mut misses, mut calls, mut exact, mut changed) = (Vec::new(), 0, 0, 0);
    for (number, patterns, changes) in predictions {
        let log =
            fs::read_to_string(fixture.app().join(format!("{number}/log"))).unwrap_or_default();
        for call in log.split_terminator('\x1e') {
            let is_exact = patterns.contains(&regex_lite::escape(call));
            let fits =
                |pattern: &String| Regex::new(&format!("(?s)^{pattern}$")).unwrap().is_match(call);
            (calls, exact) = (calls + 1, exact + usize::from(is_exact));
            if !is_exact && !patterns.iter().any(fits) {
                misses.push(format!(
                    "{:?} in\n{}",
                    call.split('\x1f').skip(1).collect::<Vec<_>>(),
                    programs[number]
                ));
                break;
            }
        }
        for (file, answer) in TREE.iter().zip(changes) {
            let is_changed = fs::read(directory(number).join(file)).ok().as_deref() != Some(b"old");
            changed += usize::from(is_changed);
            if is_changed && answer == Answer::No {
                misses.push(format!("the change of {file} in\n{}", programs[number]));
                break;
            }
        }
    }
    println!(
        "{} programs, {with_gaps} with a gap; in the rest, {calls} calls ({exact} with every word known) and {changed} changed files",
        programs.len()
    );
    misses.sort_by_key(String::len);
    assert!(
        misses.is_empty(),
        "{} misses:\n\n{}",
        misses.len(),
        misses[..misses.len().min(12)].join("\n\n")
    );
    assert!(4 * with_gaps < programs.len() && 2 * exact > calls, "too little is known");
}

/// Each program, and each with a few characters changed, is only parsed.
#[test]
fn every_command_that_its_parser_finds_is_in_the_tree() {
    const INSERTED: &[&str] = &[
        "'", "\"", "`", "#", "<#", "#>", "$", "@", "(", ")", "{", "}", "[", "]", ";", "|", "&",
        ",", ".", ":", "-", "=", " ", "\n", "\r", "\t", ">", "‘", "–", "\u{a0}", " rec ",
    ];
    let (fixture, (mut texts, mut rng)) = (Fixture::empty(), programs());
    let generated = texts.len();
    for number in 0..10 * generated {
        let mut text = texts[number % generated].clone();
        for _ in 0..rng.usize(1..3) {
            let at = text.floor_char_boundary(rng.usize(..text.len()));
            text.replace_range(
                at..text.ceil_char_boundary(at + rng.usize(..2)),
                INSERTED[rng.usize(..INSERTED.len())],
            );
        }
        texts.push(text);
    }
    fixture.write("texts.json", serde_json::to_string(&texts).unwrap());
    // A script block as the test of `FindAll` would be compiled anew for each text.
    let script = r#"$isCommand = [Delegate]::CreateDelegate(
        [Func[object, bool]], [Management.Automation.Language.CommandAst], 'IsInstanceOfType')
    foreach ($text in Get-Content texts.json -Raw | ConvertFrom-Json) {
        $errors = $null
        $tree = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$errors)
        if ($errors) { 'invalid' } else {
            $commands = $tree.FindAll($isCommand, $true)
            "$(foreach ($it in $commands) { [Text.Encoding]::UTF8.GetByteCount($text.Substring(0, $it.Extent.StartOffset)) })"
        }
    }"#;
    let Some(printed) = pwsh(&fixture, script) else { return };
    assert_eq!(printed.lines().count(), texts.len());
    let (mut faults, mut valid, mut refused) = (Vec::new(), 0, 0);
    for (number, (text, starts)) in texts.iter().zip(printed.lines()).enumerate() {
        if starts == "invalid" {
            continue;
        }
        let tree = parse_powershell(text, &Limits::default());
        valid += 1;
        let is_command_at = |start: usize| {
            tree.nodes().any(|node| matches!(node, Node::Command(it) if it.span.start() == start && matches!(it.kind, Kind::Simple { .. })))
        };
        if let Some(error) = tree.errors.first() {
            refused += 1;
            faults.extend((number < generated).then(|| {
                format!("{} at {:?} in\n{text}", error.reason, &text[error.span.range()])
            }));
        } else if let Some(start) =
            starts.split_whitespace().map(|it| it.parse().unwrap()).find(|&it| !is_command_at(it))
        {
            faults.push(format!(
                "no command at {:?} in\n{text}",
                text[start..].lines().next().unwrap()
            ));
        }
    }
    println!(
        "{} texts, {valid} valid, {refused} of those with a gap for their syntax",
        texts.len()
    );
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults:\n\n{}",
        faults.len(),
        faults[..faults.len().min(12)].join("\n\n")
    );
    assert!(valid > generated && 10 * refused < valid, "too little is compared");
}

/// A switch that is taken to have a value, or the reverse, would shift the operands.
#[test]
fn the_file_cmdlets_have_their_real_parameters_and_aliases() {
    let fixture = Fixture::empty();
    let script = r#"foreach ($name in 'Remove-Item', 'Move-Item', 'Copy-Item', 'Rename-Item', 'Get-Content',
            'Set-Content', 'Add-Content', 'Clear-Content', 'Tee-Object', 'Export-Csv', 'Import-Csv') {
        (Get-Alias -Definition $name -ErrorAction Ignore).Name | Where-Object { $_ } | ForEach-Object { "$_ file" }
        foreach ($it in (Get-Command $name).Parameters.Values) {
            if ($it.Name -match 'Path$|^(WhatIf|Filter|Include)$') { continue }
            foreach ($spelling in @($it.Name) + $it.Aliases) { "$name -$spelling $(if (-not $it.SwitchParameter) { 'x' }) file" }
        }
    }"#;
    let Some(printed) = pwsh(&fixture, script) else { return };
    let file = fixture.write("file", "old");
    let touches = |line: &&str| {
        let scan = scan(line, fixture.context());
        let mut effects = scan.commands().iter().flat_map(|command| command.effects());
        scan.gaps().is_empty() && effects.any(|it| it.path().known().map(Path::new) == Some(&file))
    };
    let lines =
        printed.lines().filter(|line| !line.starts_with("Rename-Item") || line.contains("NewName"));
    let lines = lines.filter(|line| !line.starts_with("ren ") && !line.starts_with("rni "));
    assert!(lines.clone().count() > 300);
    assert_eq!(lines.filter(|line| !touches(line)).collect::<Vec<_>>(), [""; 0]);
}
