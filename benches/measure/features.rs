//! Each feature through each interface, in a small project and a large one, under the built-in rules.

use std::hint::black_box;
use std::path::{Path, PathBuf};

use cmdscan::policy::{Policy, Request};
use serde_json::json;

use crate::support::{self, BINARY, Fixture, median, seconds};

/// What is large about a feature's project, how large, and a script that makes it for `$n`.
struct Feature {
    name: &'static str,
    large: usize,
    /// Runs in a new repository, and prints the command to judge.
    setup: &'static str,
}

const SMALL: usize = 5;

pub const LOOP: &str =
    r#"files; echo 'for f in src/*/*.go; do echo "$f"; grep -c text "$f"; done'"#;
pub const ROUNDS: &str = r#""$cmdscan" init >&2; git add .; git commit -q -m policy
    each 'git switch -c b@; echo @ >file; git commit -am @; git push origin HEAD; git switch topic'"#;

const FEATURES: [Feature; 19] = [
    Feature {
        name: "lines of pipelines",
        large: 1000,
        setup: r#"each 'grep -n "item @" notes/@.txt 2>&1 | sort | head -3'"#,
    },
    Feature {
        name: "wrapped commands",
        large: 1000,
        setup: r#"each "sudo -u ci env A=@ timeout 5 bash -c 'go test ./pkg@'""#,
    },
    Feature {
        name: "functions in a script",
        large: 1000,
        setup: r#"each 'f@() { local d=${1:-src}; if [ -d "$d" ]; then ls "$d"; fi; }; f@ x' >run.sh
            echo bash run.sh"#,
    },
    Feature {
        name: "lines of inline Python",
        large: 5000,
        setup: r#"echo "python3 - <<'E'"; each 'total@ = sum(len(x) for x in ["a", "b"])'; echo E"#,
    },
    Feature {
        name: "make targets",
        large: 5000,
        setup: r#"each 'DIR@ := pkg@\ntask@:\n\tgo test ./$(DIR@)' >Makefile; echo make task3"#,
    },
    Feature {
        name: "npm workspaces",
        large: 300,
        setup: r#"echo '{"workspaces":["packages/*"]}' >package.json; mkdir -p $(each packages/p@)
            for p in packages/*; do
                echo "{\"name\":\"${p#*/}\",\"scripts\":{\"build\":\"tsc -b\"}}" >$p/package.json
            done
            echo npm run build --workspaces"#,
    },
    Feature {
        name: "just recipes",
        large: 1000,
        setup: r#"each 'task@ dir="pkg@":\n    go test ./{{dir}}' >justfile; echo just task3"#,
    },
    Feature {
        name: "mise tasks",
        large: 1000,
        setup: r#"each '[tasks.task@]\nrun = "go test ./pkg@"' >mise.toml; echo mise run task3"#,
    },
    Feature { name: "refs, for a push", large: 50_000, setup: "refs; echo git push origin topic" },
    Feature {
        name: "refs, for a push of tags",
        large: 50_000,
        setup: "refs; echo git push --tags",
    },
    Feature {
        name: "branches in git's config",
        large: 2000,
        setup: r#"each '[branch "b@"]\n\tremote = origin\n\tmerge = refs/heads/b@' >>.git/config
            echo 'git commit -am text && git p -u origin HEAD'"#,
    },
    Feature {
        name: "tracked files, for a script after a pull",
        large: 20_000,
        setup: "files; echo ls >run.sh; git add .; echo 'git pull && sh run.sh'",
    },
    Feature {
        name: "packed commits, for a switch beside a policy",
        large: 20_000,
        setup: r#""$cmdscan" init >&2; git add .; git commit -q -m policy
            { printf 'reset refs/heads/next\nfrom topic\n'
              each 'commit refs/heads/next\ncommitter a <a> @ +0000\ndata 0\nM 644 inline file\ndata <<E\n@\nE'
            } | git fast-import --quiet; git gc -q; echo git switch next"#,
    },
    Feature { name: "rounds of switch, commit and push", large: 25, setup: ROUNDS },
    Feature { name: "files, for a loop", large: 500, setup: LOOP },
    Feature { name: "files, for grep -r", large: 20_000, setup: "files; echo grep -rn text src" },
    Feature { name: "files, for rm -r", large: 20_000, setup: "files; echo rm -rf src" },
    Feature { name: "files, for a glob", large: 20_000, setup: "files; echo 'wc -l src/*/*0.go'" },
    Feature {
        name: "files, for find and xargs",
        large: 20_000,
        setup: r#"files; echo "find src -name '*.go' | xargs grep -l text""#,
    },
];

/// What each setup starts with. `each` prints its text `$n` times, with a number for each `@`.
const PRELUDE: &str = r#"set -e
    each() { awk -v n=$n -v text="$1" 'BEGIN { for (i = 1; i <= n; i++) { t = text; gsub("@", i, t); print t } }'; }
    files() { mkdir -p $(seq -f src/d%g 0 $((n / 20))); seq $n | awk '{ print "src/d" int($1 / 20) "/f" $1 ".go" }' | xargs touch; }
    refs() { each "$(git rev-parse HEAD) refs/tags/v@" | LC_ALL=C sort >.git/packed-refs; git pack-refs --all; }
    git init -q -b topic; git commit -q --allow-empty -m first; git remote add origin git@github.com:acme/big.git
"#;

pub fn report() -> bool {
    let fixture = Fixture::with_repositories();
    println!("| Milliseconds for | Library | `query` | `explain` | `hook` | `replay` | Decision |");
    println!("|---|--:|--:|--:|--:|--:|---|");
    for (number, feature) in FEATURES.iter().enumerate() {
        for size in [SMALL, feature.large] {
            let (project, text) =
                make_project(&format!("{number}-{size}"), feature.setup, size, &fixture);
            println!("| {size} {} | {} |", feature.name, cells(&text, &project, &fixture));
        }
    }
    true
}

/// Runs `setup` in a new repository. Gives its directory, and the command to judge there.
pub fn make_project(name: &str, setup: &str, size: usize, fixture: &Fixture) -> (PathBuf, String) {
    let project = fixture.root().join(format!("project-{name}"));
    std::fs::create_dir(&project).unwrap();
    let mut bash = fixture.command("bash");
    bash.current_dir(&project).env("n", size.to_string()).env("cmdscan", BINARY);
    let made = support::tests::run(&mut bash, format!("{PRELUDE}{setup}"));
    assert_eq!(made.code, Some(0), "{setup}: {}", made.stderr);
    (project, made.stdout)
}

fn cells(text: &str, project: &Path, fixture: &Fixture) -> String {
    let time = |work: &dyn Fn()| format!("{:.2}", median((0..9).map(|_| seconds(work))) * 1e3);
    let context = fixture.context().in_directory(project);
    let policy = Policy::starter(project, &context);
    let decide = || policy.decide(&Request::shell(text), &context);
    let process = |args: &[&str], stdin: &[u8]| {
        time(&|| drop(support::run(fixture.command(BINARY).current_dir(project).args(args), stdin)))
    };
    let past = fixture.write("../past.jsonl", json!({ "command": text }).to_string());
    let cells = [
        time(&|| drop(black_box(decide()))),
        process(&["query", "git push", "--branch", "main", "-"], text.as_bytes()),
        process(&["explain", "-"], text.as_bytes()),
        process(&["hook"], &support::payload(text, project)),
        process(&["replay", past.to_str().unwrap()], b""),
        decide().map_or("none".into(), |verdict| verdict.decision.to_string()),
    ];
    cells.join(" | ")
}
