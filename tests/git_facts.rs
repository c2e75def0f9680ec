//! The typed facts about git commands, in repositories that real git has made.

mod support;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cmdscan::git::{Class, Force, Push, Repository};
use cmdscan::{Answer, Context, Entry, Query, World, scan};
use support::{Fixture, run};

fn push(text: &str, context: &Context) -> Push {
    scan(text, context)
        .commands()
        .iter()
        .rev()
        .find_map(|command| command.push().cloned())
        .expect(text)
}

fn prepare(fixture: &Fixture, script: &str) {
    let run = run(fixture.command("bash").args(["-ec", script]), "");
    assert_eq!(run.code, Some(0), "{}", run.stderr);
}

#[test]
fn a_push_shows_as_one_line() {
    let fixture = Fixture::with_repositories();
    for (text, line) in [
        ("git push origin +HEAD:main", "push feature -> github.com/acme/app main (forced)"),
        (
            "git push -n --no-verify fork",
            "push feature -> github.com/me/app feature (skips hooks, dry run)",
        ),
        (
            "git push --force-with-lease",
            "push feature -> github.com/acme/app feature (forced with lease)",
        ),
        (
            "git push origin :old v1.0.0",
            "push tag v1.0.0 -> github.com/acme/app delete old, tag v1.0.0",
        ),
        (
            "git push https://me:secret@example.com/a/b.git",
            "push feature -> example.com/a/b feature",
        ),
        ("git switch -c new && git push", "push nothing -> github.com/acme/app"),
        ("git push origin \"$B\"", "push ‹unknown refs› -> github.com/acme/app (maybe forced)"),
        (
            "git -C \"$D\" push origin HEAD:refs/heads/x",
            "push HEAD -> ‹unknown remote› x, maybe tag ‹…›",
        ),
    ] {
        assert_eq!(push(text, &fixture.context()).to_string(), line);
    }
}

#[test]
fn each_fact_is_unknown_by_itself() {
    let push = push("git push origin +HEAD:refs/heads/main", &Context::text_only());
    assert!(push.repository().is_err() && push.destinations().iter().all(Result::is_err));
    assert_eq!(push.updates()[0].as_ref().unwrap().name().known(), Some("refs/heads/main"));
    assert_eq!((push.force(), push.is_dry_run()), (Ok(Force::Plain), Ok(false)));
}

#[test]
fn commands_are_classed_by_their_options() {
    let fixture = Fixture::with_repositories();
    let classes = |text: &str| {
        let scan = scan(&format!("git {text}"), &fixture.context());
        scan.commands()[0].git().unwrap().class().ok()
    };
    for (class, texts) in [
        (
            Some(Class::Read),
            "status|branch|branch -l 'f*'|branch --contains HEAD|tag -n1 v1|stash list|config a.b|remote -v|clean -n|push -n|commit -h|ci|symbolic-ref HEAD|lfs ls-files",
        ),
        (
            Some(Class::ChangeLocal),
            "add .|branch x|branch -u origin/main|tag v1|stash|config a.b c|remote rm x|fetch|symbolic-ref HEAD x|hash-object -w f|apply --stat --apply p|bisect fixed",
        ),
        (
            Some(Class::ChangeRemote),
            "push|push -n --no-dry-run|send-pack a|subtree push -P a b c|svn dcommit|lfs push",
        ),
        (None, "\"$X\"|stash \"$X\"|nonesuch|push -n $X"),
    ] {
        texts.split('|').for_each(|text| assert_eq!(classes(text), class, "git {text}"));
    }
}

#[test]
fn a_repository_is_one_through_worktrees_and_links() {
    let fixture = Fixture::with_repositories();
    prepare(&fixture, " git -c protocol.file.allow=always submodule add -q \"$PWD/../lib\" vendor");
    let context = fixture.context();
    let at = |path: &str| Repository::containing(Path::new(path), &context).unwrap();
    assert_eq!(at("."), at("../app-wt"));
    assert_eq!(at("src/main.rs"), at("not/there/yet"));
    assert_eq!(at("../lib"), at("../link/.git/refs"));
    assert_ne!(at("vendor"), at("."));
    assert_eq!(at("vendor").unwrap().work_tree(), Some(&*fixture.app().join("vendor")));
    assert_eq!(at("../../remotes/acme/app.git").unwrap().work_tree(), None);
    assert_eq!(at(".."), None);

    let in_submodule = Query::git_push().repo("./vendor");
    assert_eq!(
        scan("git submodule foreach git push", &context).find(&in_submodule).answer(),
        Answer::Unknown
    );
    assert_eq!(scan("git push", &context).find(&in_submodule).answer(), Answer::No);
    let elsewhere = Query::git_push().repo("acme/other");
    assert_eq!(
        scan("git push --recurse-submodules=on-demand", &context).find(&elsewhere).answer(),
        Answer::Unknown
    );
}

#[test]
fn packed_sha256_refs_are_read() {
    let fixture = Fixture::empty();
    prepare(
        &fixture,
        "git init -q -b main --object-format=sha256; git config user.name a; git config user.email a@example.com
         git commit -q --allow-empty -m a; git tag light; git tag -m a noted; git pack-refs --all",
    );
    let line = push("git push --follow-tags host:a/b main", &fixture.context()).to_string();
    assert_eq!(line, "push main, tag noted -> host/a/b main, tag noted");
}

/// Counts every look at the disk.
#[derive(Debug, Default)]
struct Watched(Arc<AtomicUsize>);

impl Watched {
    fn look<T>(&self) -> io::Result<T> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Err(io::ErrorKind::NotFound.into())
    }
}

impl World for Watched {
    fn entry(&self, _: &Path) -> io::Result<Entry> {
        self.look()
    }

    fn read(&self, _: &Path, _: std::ops::Range<usize>) -> io::Result<Vec<u8>> {
        self.look()
    }

    fn canonicalize(&self, _: &Path) -> io::Result<std::path::PathBuf> {
        self.look()
    }
}

#[test]
fn everyday_commands_do_not_touch_the_disk() {
    let looks = Arc::new(AtomicUsize::new(0));
    let context = Context::new(Watched(looks.clone())).in_directory("/project");
    let text = "git status; git -C src --no-pager log -3; git diff; git checkout -b x && git add . && git commit -m x && git push";
    let scan = scan(text, &context);
    assert_eq!(scan.find(&Query::git_push()).answer(), Answer::Yes);
    assert_eq!(looks.load(Ordering::Relaxed), 0);
    assert_eq!(scan.find(&Query::git_push().branch("main")).answer(), Answer::No);
    assert!(looks.load(Ordering::Relaxed) > 0);
}

#[test]
fn a_long_history_is_unknown_and_not_stale() {
    let fixture = Fixture::with_repositories();
    let query = Query::git_push().branch("main");
    let answer = |before: &str, count| {
        scan(&(before.repeat(count) + "git push"), &fixture.context()).find(&query).answer()
    };
    assert_eq!(answer("git commit -m x; ", 300), Answer::No);
    assert_eq!(answer("test -f x && git tag -f a; test -f y && git tag -d a; ", 20), Answer::No);
    assert_eq!(answer("git switch main; git switch feature; ", 200), Answer::Unknown);
}

#[test]
fn a_checkout_is_told_from_what_the_repository_tracks() {
    let fixture = Fixture::with_repositories();
    prepare(
        &fixture,
        "git add scripts Makefile; git commit -qm files; git branch same; rm Makefile",
    );
    let answer = |text: &str, query: Query| scan(text, &fixture.context()).find(&query).answer();
    for (before, expected) in [
        ("git checkout -b new", Answer::No),
        ("git switch same", Answer::No),
        ("git checkout Makefile", Answer::No),
        ("git checkout scripts/check.sh", Answer::Unknown),
        ("git switch main", Answer::Unknown),
        ("git pull", Answer::Unknown),
        ("gh pr view 3", Answer::No),
        ("(cd src && gh pr checkout 3)", Answer::Unknown),
    ] {
        assert_eq!(
            answer(&format!("{before} && sh scripts/check.sh"), Query::git_push()),
            expected,
            "{before}"
        );
    }
    let to_feature = || Query::git_push().branch("feature");
    assert_eq!(answer("git fetch && git checkout Makefile && git push", to_feature()), Answer::Yes);
    prepare(&fixture, "rm -r scripts");
    assert_eq!(answer("git checkout scripts && git push origin HEAD", to_feature()), Answer::Yes);
    // Local changes can stop a switch to another commit, but not to the same one.
    assert_eq!(answer("git switch main; git push", to_feature()), Answer::Yes);
    assert_eq!(answer("git switch same; git push", to_feature()), Answer::No);
}

#[test]
fn a_relative_include_starts_beside_a_linked_config() {
    let fixture = Fixture::with_repositories();
    let (link, target) =
        (fixture.home().join(".gitconfig"), fixture.write("dotfiles/gitconfig", ""));
    std::fs::rename(&link, &target).unwrap();
    std::os::unix::fs::symlink(target, link).unwrap();
    let scan = cmdscan::scan("git up", &fixture.context());
    assert_eq!(scan.find(&cmdscan::Query::git_push()).answer(), cmdscan::Answer::Yes);
}

#[test]
fn only_a_tracked_script_is_stale_after_a_checkout() {
    let fixture = Fixture::with_repositories();
    let answer = || {
        cmdscan::scan("git pull && scripts/check.sh", &fixture.context())
            .find(&cmdscan::Query::git_push())
            .answer()
    };
    assert_eq!(answer(), cmdscan::Answer::No);
    assert!(fixture.command("git").args(["add", "scripts/check.sh"]).status().unwrap().success());
    assert_eq!(answer(), cmdscan::Answer::Unknown);
}

#[test]
fn removing_many_files_leaves_a_later_push_known() {
    let fixture = Fixture::with_repositories();
    let names: Vec<_> = (0..12_000).map(|number| format!("build/{number}")).collect();
    let scan = scan(&format!("rm -f {} && git push", names.join(" ")), &fixture.context());
    assert_eq!(scan.find(&Query::git_push().branch("main")).answer(), Answer::No);
}
