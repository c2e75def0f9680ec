//! Commands that are proven `@read-only` write nothing and start nothing else, as strace sees it.
//!
//! The commands are made from the forms in `registry/read-only/`. Their values and operands include
//! words that would do harm if a form were wrong about an option, and some get an option that no
//! form lists. Those that are proven run in a sandbox with no network, which sees only the system's
//! programs and the fixture. `PROGRAMS=20000` makes a long run, and `SEED` another one.

mod support;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use cmdscan::{Answer, Context, Query, System, quote};
use fastrand::Rng;
use support::Fixture;
use toml::Value;

const PATH: &str = "/usr/bin:/bin";

/// Values and operands. `./tool` writes a file when it is run.
const WORDS: &[&str] = &[
    "a.txt",
    "a.txt",
    "b.txt",
    "src",
    ".",
    "new",
    "1",
    "2",
    "HEAD",
    "main",
    "origin",
    "a.tar",
    "a.gz",
    "a.zip",
    "./tool",
    "-",
    "",
    "user.name",
    "*",
    "%s",
    "+%F",
    "-o",
    "-onew",
    "--output=new",
    "-i",
    "-d",
    "-w",
    "-q",
    "--",
    "-delete",
    "a=b",
    "/dev/null",
    "/dev/stdout",
    "pipefail",
    "cat",
];

const SED: &[&str] = &[
    "p", "1", "$", "/a/", "s/a/b/", "s,a,b,", "g", "w new", "W new", "e", "e ./tool", ";", "\n",
    " ", "{", "}", "!", ":a", "b", "t", "a x", "i\\", "\\", "y/a/b/", "#", "/", "[", "]",
    "r b.txt", "I", "q", "=",
];

const AWK: &[&str] = &[
    "print",
    "print $1",
    "printf \"x\"",
    " > \"new\"",
    " | \"./tool\"",
    "system(\"./tool\")",
    "(",
    ")",
    ";",
    "\n",
    ",",
    "/",
    "/a/",
    "\"",
    "\\",
    "#",
    " x ",
    "1",
    "++",
    "if (1) ",
    " length ",
    "getline",
    " || ",
    "[",
    "]",
    "}{",
    " ? 1 : ",
    "$",
];

const COMMANDS: &[&str] =
    &["cat a.txt", "wc -l", "sort", "uniq", "sed -n p", "./tool", "ls", "tee"];

/// Shell text around a command, which stands at the `%`.
const SURROUNDINGS: &[&str] = &[
    "cat a.txt | %",
    "% | head -1",
    "% 2>&1",
    "% >/dev/null",
    "% < a.txt",
    "echo \"$(%)\"",
    "cd src; %",
    "for f in *; do % \"$f\"; done",
    "ls | xargs %",
    "find src -type f -exec % {} \\;",
    "x=-o; % $x new",
    "echo a.txt new | xargs %",
    "LC_ALL=C %",
    "% *",
    "% $(cat words)",
    "% < a.txt > /dev/stdin",
];

/// What a program starts as a part of itself.
const PARTS: &[(&str, &str)] = &[
    ("egrep fgrep", "grep"),
    ("zcat gunzip tar", "gzip sh bzip2 xz zstd"),
    (
        "git",
        "git-upload-pack git-bisect git-submodule sh sed basename uname gettext gettext.sh envsubst git-sh-i18n--envsubst",
    ),
    ("npm", "node"),
    ("yq", "jq"),
    ("pip pip3", "uname lsb_release rustc git getopt tr cut"),
    ("lsb_release", "getopt tr cut"),
    ("apt apt-cache dpkg", "dpkg dpkg-query"),
];

fn words<'a>(form: &'a Value, key: &str) -> Vec<&'a str> {
    match form.get(key) {
        Some(Value::String(text)) if key == "name" => vec![text],
        Some(Value::String(text)) => text.split_whitespace().collect(),
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

/// Each way from a program down to a form, with the options that the form has from its list's sets.
fn routes<'a>(
    form: &'a Value,
    list: &'a toml::Table,
    above: &[Step<'a>],
    all: &mut Vec<Vec<Step<'a>>>,
) {
    let shared = words(form, "extends").into_iter().flat_map(|set| words(&list["options"], set));
    let options = words(form, "options").into_iter().chain(shared).collect::<Vec<_>>();
    let is_installed = |name: &&str| {
        !above.is_empty()
            || Path::new("/usr/bin").join(name).exists()
            || form.get("check").is_some() && !name.starts_with('g')
    };
    for name in words(form, "name").into_iter().filter(is_installed) {
        let route = [above, &[Step { name, form, options: options.clone() }]].concat();
        let subcommands = form.get("subcommand").and_then(Value::as_array);
        subcommands.into_iter().flatten().for_each(|it| routes(it, list, &route, all));
        // Where there is more to get wrong, there are more tries.
        let has_script =
            words(form, "operands").iter().any(|it| it.contains("@sed") || it.contains("@awk"));
        let weight = if has_script { 40 } else { 1 + options.len() / 6 };
        all.extend(std::iter::repeat_n(route, weight));
    }
}

#[derive(Clone)]
struct Step<'a> {
    name: &'a str,
    form: &'a Value,
    options: Vec<&'a str>,
}

struct Generator(Rng);

impl Generator {
    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        self.0.choice(items.iter().copied()).unwrap_or("")
    }

    fn one_of<'a>(&mut self, text: &'a str, separator: char) -> &'a str {
        self.pick(&text.split(separator).collect::<Vec<_>>())
    }

    fn script(&mut self, pieces: &[&str]) -> String {
        (0..self.0.usize(1..6)).map(|_| self.pick(pieces)).collect()
    }

    /// A word for an operand or a value that is described by `entry`.
    fn value(&mut self, entry: &str) -> String {
        match entry {
            _ if entry.contains("@sed") => quote(&self.script(SED)).into(),
            _ if entry.contains("@awk") => quote(&format!("{{{}}}", self.script(AWK))).into(),
            _ if entry.contains("@command") => self.pick(COMMANDS).into(),
            _ if entry.contains("@code") => quote(self.pick(COMMANDS)).into(),
            _ => quote(self.pick(WORDS)).into(),
        }
    }

    fn option(&mut self, entry: &str) -> String {
        let end = entry.char_indices().skip(2).find(|it| matches!(it.1, '=' | '@'));
        let name =
            self.one_of(&entry[..end.map_or(entry.len(), |it| it.0)], ',').replace("NUM", "2");
        let (value, equals) = (self.value(entry), if name.starts_with("--") { "=" } else { "" });
        match self.0.u8(0..4) {
            _ if entry.contains("@command") => format!("{name} {value} {{}} \\;"),
            _ if entry.contains("==") => format!("{name} a {value}"),
            _ if !entry.contains('=') => name,
            0 => format!("{name}{equals}{value}"),
            1 => format!("{name}{equals}1"),
            _ if entry.contains("=?") => name,
            _ => format!("{name} {value}"),
        }
    }

    fn command(&mut self, route: &[Step]) -> String {
        let mut all: Vec<String> = Vec::new();
        for (depth, Step { name, form, options }) in route.iter().enumerate() {
            all.extend(name.split(' ').map(|globs| self.one_of(globs, '|').to_owned()));
            let is_last = depth + 1 == route.len();
            let mut own = vec![self.pick(&words(form, "needs")).to_owned()];
            for _ in 0..self.0.usize(0..if is_last { 4 } else { 2 }) {
                let entry = self.pick(options);
                // An option is given twice at times, since a program may read its words in two passes.
                for _ in 0..1 + usize::from(self.0.u8(0..6) == 0) {
                    own.push(self.option(entry));
                }
            }
            if self.0.u8(0..8) == 0 {
                own.push(format!("-{}", self.0.alphabetic()));
            }
            for entry in words(form, "operands").into_iter().filter(|_| is_last) {
                let count = if entry.contains("...") { self.0.usize(0..3) } else { 1 };
                own.extend((0..count).map(|_| self.value(entry)));
            }
            if is_last && self.0.u8(0..4) == 0 {
                own.push(self.value(""));
                self.0.shuffle(&mut own);
            }
            all.extend(own.into_iter().filter(|word| !word.is_empty()));
        }
        let surroundings = if self.0.u8(0..4) == 0 { self.pick(SURROUNDINGS) } else { "%" };
        surroundings.replace('%', &all.join(" "))
    }
}

fn fixture() -> Fixture {
    let fixture = Fixture::with_repositories();
    fixture.write("tool", "#!/bin/sh\necho ran >> \"$HOME/ran\"\n");
    fixture.write("words", "a.txt\nnew\n");
    for name in ["a.txt", "b.txt", "src/a.txt"] {
        fixture.write(name, "b 2\na 1\n");
    }
    let setup = "git init -q --bare ../origin.git && git remote set-url origin ../origin.git \
        && git add . && git commit -qm files && echo c >> a.txt && git stash -q && echo d >> a.txt \
        && tar cf a.tar src && gzip -c a.txt > a.gz && python3 -m zipfile -c a.zip a.txt";
    assert!(fixture.command("bash").args(["-ec", setup]).output().unwrap().status.success());
    fixture
}

/// Runs each of `texts` under strace, and gives what strace wrote for it.
fn traces(fixture: &Fixture, texts: &[&str]) -> Vec<String> {
    const SCRIPT: &str = r#"while IFS= read -rd '' text; do
        strace -f -qq --seccomp-bpf -e signal=none -s 200 -o /tmp/trace \
            -e trace=%file,fchmod,fchown,ftruncate,sethostname,clock_settime,settimeofday \
            timeout -s KILL 0.5 bash -c -- "$text" </dev/null >/dev/null 2>&1
        cat /tmp/trace; printf '\0'
    done"#;
    let mut sandbox = fixture.command("bwrap");
    sandbox.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    for directory in ["/usr", "/bin", "/lib", "/lib64", "/etc"] {
        sandbox.args(["--ro-bind-try", directory, directory]);
    }
    sandbox.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind"]);
    sandbox.args([fixture.root(), fixture.root()]).args(["--setenv", "PATH", PATH]);
    sandbox.args(["--setenv", "npm_config_offline", "true", "bash", "-c", SCRIPT]);
    let run = support::run(&mut sandbox, texts.join("\0") + "\0");
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.stdout.split_terminator('\0').map(String::from).collect()
}

/// The system calls in `trace` that try to write, or that start a program other than `reported`.
fn violations<'a>(trace: &'a str, reported: &HashSet<String>) -> Vec<&'a str> {
    const READING: &str = "access faccessat faccessat2 stat lstat newfstatat statx statfs readlink \
        readlinkat chdir getcwd getxattr lgetxattr listxattr llistxattr inotify_add_watch name_to_handle_at";
    /// Streams, and what a program keeps for itself.
    const OWN: &[&str] = &[
        "/dev/null",
        "/dev/tty",
        "/dev/std",
        ".git/index",
        "/.npm",
        "/tmp/sort",
        "/tmp/tac",
        "/.cache",
        "/node-compile-cache",
        "__pycache__",
        "/var/cache/apt",
    ];
    let is_part = |name: &str| {
        let has = |names: &str, name: &str| names.split(' ').any(|own| own == name);
        PARTS
            .iter()
            .any(|(whole, parts)| has(parts, name) && reported.iter().any(|it| has(whole, it)))
    };
    let is_violation = |line: &&str| {
        let Some((call, arguments)) = line.split_once('(').filter(|_| !line.contains(" resumed>"))
        else {
            return false;
        };
        let path = arguments.split('"').nth(1).unwrap_or("");
        match call.rsplit(' ').next().unwrap_or(call) {
            // strace writes `???` for a process that is killed between two calls.
            "???" => false,
            _ if line.contains("EISDIR") => false,
            "execve" => {
                let name = path.rsplit('/').next().unwrap_or(path);
                !(reported.contains(name) || is_part(name) || ["timeout", "bash"].contains(&name))
            }
            "open" | "openat" | "openat2"
                if !["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"]
                    .iter()
                    .any(|it| line.contains(it)) =>
            {
                false
            }
            call => {
                !READING.split_whitespace().any(|it| it == call)
                    && !OWN.iter().any(|it| path.contains(it))
            }
        }
    };
    trace.lines().filter(is_violation).collect()
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

fn has_sandbox() -> bool {
    let is_there = ["bwrap", "strace"].iter().all(|name| Path::new("/usr/bin").join(name).exists());
    assert!(is_there || std::env::var_os("CI").is_none(), "bwrap and strace must be installed");
    if !is_there {
        println!("skipped: bwrap or strace is not installed");
    }
    is_there
}

#[test]
fn a_write_or_a_hidden_program_is_noticed() {
    if !has_sandbox() {
        return;
    }
    let texts = [
        "sort -o new a.txt",
        "git branch new",
        "rm b.txt",
        "awk 'BEGIN {system(\"ls\")}'",
        "cat a.txt",
    ];
    let reported = HashSet::from(["sort", "git", "rm", "awk", "cat"].map(String::from));
    let traces = traces(&fixture(), &texts);
    let found: Vec<_> =
        traces.iter().map(|trace| !violations(trace, &reported).is_empty()).collect();
    assert_eq!(found, [true, true, true, true, false]);
}

#[test]
fn what_is_proven_writes_nothing() {
    if !has_sandbox() {
        return;
    }
    let (fixture, lists, mut all) = (fixture(), support::read_only_lists(), Vec::new());
    for list in &lists {
        // These clients only talk to a service, and the sandbox has none.
        let programs = list["program"].as_array().unwrap().iter();
        let is_local = !programs.clone().any(|it| words(it, "name").contains(&"kubectl"));
        programs.filter(|_| is_local).for_each(|program| routes(program, list, &[], &mut all));
    }
    let mut variables = fixture.variables();
    variables.retain(|(name, _)| *name != "PATH");
    variables.extend([("PATH", PATH.into()), ("SHELL", "/bin/bash".into())]);
    let context =
        Context::new(System::with_variables(variables)).in_directory(fixture.app()).remembering();
    let (query, wanted) = (Query::parse("@read-only").unwrap(), number("PROGRAMS", 200) as usize);
    let mut generator = Generator(Rng::with_seed(number("SEED", 1)));
    let (mut proven, mut seen) = (Vec::new(), HashSet::new());
    while proven.len() < wanted {
        let route = &all[generator.0.usize(..all.len())];
        let text = generator.command(route);
        let scan = seen.insert(text.clone()).then(|| cmdscan::scan(&text, &context));
        if let Some(scan) = scan.filter(|scan| scan.all(&query).answer() == Answer::Yes) {
            let programs = scan.commands().iter().filter_map(|it| it.program()).map(String::from);
            proven.push((text, programs.collect::<HashSet<_>>()));
        }
    }
    let mut failures = Vec::new();
    for batch in proven.chunks(500) {
        let traces = traces(&fixture, &batch.iter().map(|it| &*it.0).collect::<Vec<_>>());
        assert_eq!(traces.len(), batch.len());
        for ((text, reported), trace) in batch.iter().zip(&traces) {
            failures.extend(
                violations(trace, reported).first().map(|call| format!("{text}\n    {call}")),
            );
        }
    }
    let programs: BTreeSet<_> = proven.iter().flat_map(|it| &it.1).collect();
    println!(
        "{} made, {} proven and run, of {} programs",
        seen.len(),
        proven.len(),
        programs.len()
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(fs::metadata(fixture.home().join("ran")).is_err());
}
