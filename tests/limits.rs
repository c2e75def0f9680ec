//! Past a limit the answer is unknown and names the limit. Nothing overflows a stack or blocks.

mod support;

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use cmdscan::{
    Answer, Cause, Child, Context, Entry, Finding, Limits, Query, Scan, System, World, scan,
};
use support::Fixture;
use support::shapes::SHAPES;

/// Runs `work` on the smallest stack that Rust gives a thread by default.
fn on_small_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    });
}

fn answer(text: &str, context: &Context) -> Answer {
    scan(text, context).find(&Query::git_push()).answer()
}

#[track_caller]
fn assert_limit(text: &str, context: &Context, name: &str) {
    match scan(text, context).find(&Query::git_push()) {
        Finding::Unknown(gap) => {
            assert_eq!(gap.reason().cause(), Cause::Limit, "{gap}");
            assert!(gap.reason().to_string().contains(name), "{gap}");
        }
        other => panic!("{other} for {}", &text[..text.len().min(60)]),
    }
}

const NESTINGS: [(&str, &str); 11] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("echo \"$(", ")\""),
    ("x=$(", ")"),
    ("cat < <(", ")"),
    ("if true; then ", "; fi"),
    ("for i in 1; do ", "; done"),
    ("case a in a) ", ";; esac"),
    ("nice ", ""),
    ("command ", ""),
    ("eval ", ""),
];

fn nested((open, close): (&str, &str), levels: usize) -> String {
    format!("{}git push{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn nesting_is_followed_to_the_limit_and_no_further() {
    on_small_stack(|| {
        let context = Context::text_only();
        for form in NESTINGS {
            assert_eq!(answer(&nested(form, 200), &context), Answer::Yes, "{form:?}");
            assert_limit(&nested(form, 201), &context, "nesting");
            assert_eq!(
                answer(&format!("git push\n{}", nested(form, 20_000)), &context),
                Answer::Yes
            );
        }
        for (open, close) in [("${x:-", "}"), ("\"${x#", "}\""), ("$((1+", "))"), ("${a[", "]}")] {
            let word =
                |levels| format!("echo {}$(git push){}", open.repeat(levels), close.repeat(levels));
            assert_eq!(answer(&word(199), &context), Answer::Yes, "{open}");
            assert_limit(&word(201), &context, "nesting");
        }
    });
}

#[test]
fn chains_of_calls_and_scripts_count_as_nesting() {
    let fixture = Fixture::empty();
    (0..300).for_each(|at| {
        drop(fixture.write(format!("s{at}"), format!("#!/bin/sh\nx=$(./s{})\n", at + 1)))
    });
    (0..300).for_each(|at| {
        drop(fixture.write(format!("t{at}"), format!("#!/bin/sh\n./t{} >log\n", at + 1)))
    });
    let functions: String =
        (0..300).map(|at| format!("f{at}() {{ A=1 f{} >log; }}\n", at + 1)).collect();
    on_small_stack(|| {
        for text in ["./s0", "./t0", &(functions + "f0")] {
            assert_limit(text, &fixture.context(), "nesting");
        }
    });
}

#[test]
fn a_flat_chain_is_not_nesting() {
    on_small_stack(|| {
        for link in ["true && ", "false || ", "cat | ", "touch x; ", "(true) && ", "v=$(date); "] {
            assert_eq!(
                answer(&format!("{}git push", link.repeat(10_000)), &Context::text_only()),
                Answer::Yes,
                "{link}"
            );
        }
    });
}

#[test]
fn a_yes_before_any_large_input_stands_and_one_after_it_is_not_lost() {
    let fixture = Fixture::with_repositories();
    on_small_stack(|| {
        for shape in SHAPES {
            let text = (shape.make)(30_000);
            assert_eq!(
                answer(&format!("git push\n{text}"), &fixture.context()),
                Answer::Yes,
                "{}",
                shape.name
            );
            assert_ne!(
                answer(&format!("{text}\ngit push"), &fixture.context()),
                Answer::No,
                "{}",
                shape.name
            );
        }
    });
}

#[test]
fn each_limit_can_be_set() {
    let fixture = Fixture::with_repositories();
    let with = |change: fn(&mut Limits)| {
        let mut limits = Limits::default();
        change(&mut limits);
        fixture.context().with_limits(limits)
    };
    assert_limit("git push", &with(|limits| limits.text_bytes = 7), "text_bytes");
    assert_limit("( (git push) )", &with(|limits| limits.nesting = 1), "nesting");
    assert_limit("scripts/release.sh", &with(|limits| limits.file_bytes = 30), "file_bytes");
    assert_limit(
        "for i in {0..9}; do for j in {0..9}; do true; done; done; git push",
        &with(|limits| limits.steps = 500),
        "steps",
    );
    assert_limit(
        "touch a; touch b; scripts/release.sh",
        &with(|limits| limits.history = 1),
        "history",
    );
}

#[test]
fn text_and_files_past_the_default_limits_are_refused() {
    let fixture = Fixture::empty();
    let padded = |bytes: usize| format!("{}\ngit push", "#".repeat(bytes - "\ngit push".len()));
    assert_eq!(answer(&padded(8 << 20), &fixture.context()), Answer::Yes);
    assert_limit(&padded((8 << 20) + 1), &fixture.context(), "text_bytes");
    fixture.write("fits.sh", padded(1 << 20));
    fixture.write("large.sh", padded((1 << 20) + 1));
    assert_eq!(answer("sh fits.sh", &fixture.context()), Answer::Yes);
    assert_limit("sh large.sh", &fixture.context(), "file_bytes");
}

#[test]
fn only_regular_files_are_read() {
    let fixture = Fixture::empty();
    let names = ["fifo", "Makefile", "package.json", "../../home/.gitconfig"];
    assert!(
        Command::new("mkfifo").args(names).current_dir(fixture.app()).status().unwrap().success()
    );
    symlink("loop", fixture.app().join("loop")).unwrap();
    for text in [
        "sh fifo",
        ". ./fifo",
        "$(cat fifo)",
        "sh < fifo",
        "make",
        "npm test",
        "git p",
        "sh /dev/zero",
        "sh loop",
        "./loop/x.sh",
    ] {
        assert_eq!(answer(text, &fixture.context()), Answer::Unknown, "{text}");
    }
}

#[test]
fn many_threads_share_a_context_and_a_scan() {
    let fixture = Fixture::with_repositories();
    let (context, query) = (fixture.context(), Query::git_push().branch("main"));
    let shared: Scan = scan("if true; then (cd ../lib && git p); fi", &context);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                assert_eq!(shared.find(&query).answer(), Answer::Yes);
                assert_eq!(
                    scan("for i in 1; do git p; done", &context).find(&query).answer(),
                    Answer::No
                );
            });
        }
    });
}

/// Each of these takes minutes if a question about one path goes through every change.
#[test]
fn changes_to_very_many_files_are_followed() {
    let fixture = Fixture::with_repositories();
    (0..10_000).for_each(|at| drop(fixture.write(format!("build/d/f{at}"), "")));
    let secret = "*".parse::<Query>().unwrap().reads("/build/d/f9999");
    for change in ["rm -rf build/d/*", "touch build/d/*", "chmod +x build/d/*", "mv build/d/* src"]
    {
        let scan =
            scan(&format!("{change} && scripts/release.sh && cat src/*"), &fixture.context());
        assert_eq!(scan.find(&Query::git_push()).answer(), Answer::Yes, "{change}");
        assert_eq!(scan.find(&secret).answer(), change.starts_with("mv").into(), "{change}");
    }
}

#[test]
fn a_name_that_is_not_utf8_is_unknown() {
    let fixture = Fixture::with_repositories();
    let name = OsStr::from_bytes(b"caf\xe9");
    // Some file systems refuse such a name, and then there is nothing to get wrong.
    if std::fs::create_dir_all(fixture.app().join("pack").join(name)).is_err() {
        return;
    }
    fixture.write(Path::new("pack").join(name).join("key.pem"), "");
    fixture.write(Path::new("pack").join(name).join("s.sh"), "git push");
    for text in ["for s in pack/*/s.sh; do sh $s; done", "for d in pack/*; do sh $d/s.sh; done"] {
        assert_eq!(answer(text, &fixture.context()), Answer::Unknown, "{text}");
    }
    let query = "*".parse::<Query>().unwrap().deletes("*.pem");
    assert_eq!(scan("rm -r pack", &fixture.context()).find(&query).answer(), Answer::Unknown);
}

/// The real disk, in which nothing at or below a directory called `locked` can be looked at.
#[derive(Debug)]
struct Locked(System);

fn unless_locked(path: &Path) -> io::Result<&Path> {
    let is_locked = path.iter().any(|name| name == "locked");
    if is_locked { Err(io::ErrorKind::PermissionDenied.into()) } else { Ok(path) }
}

impl World for Locked {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.0.entry(unless_locked(path)?)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<Child>> {
        self.0.list(unless_locked(directory)?)
    }
}

#[test]
fn what_cannot_be_read_is_unknown() {
    let fixture = Fixture::empty();
    fixture.write("pack/locked/key.pem", "");
    fixture.write("pack/open/deep/a.key", "");
    fixture.write("tool", "#!/bin/sh\ngit push");
    let context = Context::new(Locked(System::new())).in_directory(fixture.app());
    for (text, glob, expected) in [
        ("rm -r pack", "*.pem", Answer::Unknown),
        ("rm pack/locked/*", "*.pem", Answer::Unknown),
        ("rm pack/*/*", "*.pem", Answer::Unknown),
        ("rm -r pack", "*.key", Answer::Yes),
        ("rm -r pack/open", "*.pem", Answer::No),
    ] {
        let query = "*".parse::<Query>().unwrap().deletes(glob);
        assert_eq!(scan(text, &context).find(&query).answer(), expected, "{text}");
    }
    assert_eq!(answer("./tool", &context), Answer::Unknown);
}
