//! Runs seeded random programs that copy, move, link, write and remove files in real bash, and
//! requires that the scan misses neither a script that ran nor a file that was changed.
//!
//! Each script prints a word of its own, so the output shows which versions ran.
//! `PROGRAMS` sets how many are run, and `SEED` the first seed.

mod support;

use std::fs;
use std::os::unix::fs::symlink;

use cmdscan::{Answer, Query, scan};
use support::Fixture;

const FILES: [&str; 4] = ["a", "b", "d/a", "d/e/b"];
/// Each link, and where it points.
const LINKS: [(&str, &str); 2] = [("l", "a"), ("k", "d")];
/// A program keeps to one group of paths, so that its commands bear on one another.
const PATHS: &str = "a b n;a l n b;a n m;d k d/a k/a b;d m d/a m/a;k m d/a m/a k/a;d d/e m m/b d/e/b m/e/b;\
    m m/a m/l l a;m k m/../a k/e/../a d/e a";
const COMMANDS: &str = "cp @ @;cp -r @ @;cp -r @/. @;mv @ @;ln -s @ @;ln -sfn @ @;ln @ @;rm @;rm -f @;\
    rm -rf @;mkdir @;mkdir -p @;touch @;echo echo # > @;echo echo # >> @;cat @ > @;cd @;sh @";
const ENDINGS: &str = "sh @;sh @;sh @;for s in @/*\ndo sh $s\ndone";

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a>(&mut self, list: &'a str, separator: char) -> &'a str {
        let items: Vec<_> = list.split(separator).collect();
        items[self.below(items.len())]
    }

    /// One of `forms`, with one of `paths` for each `@`.
    fn command(&mut self, forms: &str, paths: &str) -> String {
        let form = self.pick(forms, ';').chars();
        form.map(|c| if c == '@' { self.pick(paths, ' ').into() } else { c.to_string() }).collect()
    }

    fn program(&mut self) -> String {
        let (mut text, paths) = (String::new(), self.pick(PATHS, ';'));
        for count in 0..2 + self.below(3) {
            text += &self.command(COMMANDS, paths).replace('#', &format!("new{count}"));
            text += self.pick("; ,; , && , && , || ", ',');
        }
        text + &self.command(ENDINGS, paths)
    }
}

/// What the scan of `text` misses, and whether it has a gap.
fn misses(text: &str) -> (Vec<String>, bool) {
    let fixture = Fixture::empty();
    let contents = |file: &str| format!("echo {file}\n");
    FILES.iter().for_each(|file| drop(fixture.write(file, contents(file))));
    LINKS.iter().for_each(|(link, to)| symlink(to, fixture.app().join(link)).unwrap());
    let scan = scan(text, &fixture.context());
    let any = || "*".parse::<Query>().unwrap();
    let denies = |query: Query| scan.find(&query).answer() == Answer::No;
    // Queries look at the disk, so they are asked before bash changes it.
    let untouched = FILES.map(|file| {
        denies(any().writes(format!("./{file}"))) && denies(any().deletes(format!("./{file}")))
    });
    let output = support::run(fixture.command("bash").args(["-c", text]), "").stdout;
    let unseen = output.lines().filter(|word| denies(format!("echo {word}").parse().unwrap()));
    let changed = FILES.iter().zip(untouched).filter(|(file, is_untouched)| {
        *is_untouched && fs::read_to_string(fixture.app().join(file)).ok() != Some(contents(file))
    });
    let misses = unseen.map(|word| format!("runs {word}"));
    (
        misses.chain(changed.map(|(file, _)| format!("changes {file}"))).collect(),
        !scan.gaps().is_empty(),
    )
}

#[test]
fn a_link_that_is_copied_or_moved_is_still_a_link() {
    for text in [
        "cp -r l b; echo x >> b",
        "cp -P l n && echo x > n",
        "cp -a k m && echo x > m/a",
        "ln -s a n; cp -r n m; echo x >> m",
        "mkdir ../copy && cp -r . ../copy && echo x > ../copy/l && sh ../copy/a",
    ] {
        assert_eq!(misses(text).0, [""; 0], "{text}");
    }
    let fixture = Fixture::empty();
    fixture.write("a", "a");
    fixture.write("d/b", "b");
    symlink("../a", fixture.app().join("d/l")).unwrap();
    let query = "*".parse::<Query>().unwrap().writes("./a");
    for (text, is_written) in [
        ("cp -r d m && echo x > m/l", true),
        ("mv d m && echo x > m/l", true),
        ("cp -r d m && echo x > m/b", false),
        ("cp d/l m && echo x > m", false),
    ] {
        let answer = scan(text, &fixture.context()).find(&query).answer();
        assert_eq!(answer != Answer::No, is_written, "{text}");
    }
}

#[test]
fn mkdir_makes_the_directories_on_its_way() {
    let text = "mkdir -p m/../a; cp -r a m; for s in m/*; do sh $s; done";
    assert_eq!(misses(text).0, [""; 0]);
}

#[test]
fn no_script_that_ran_and_no_changed_file_is_missed() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count): (u64, u64) = (setting("SEED", 0), setting("PROGRAMS", 300));
    let (mut failures, mut with_gaps) = (Vec::new(), 0);
    for seed in first..first + count {
        let text = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)).program();
        let (misses, has_gap) = misses(&text);
        with_gaps += u64::from(has_gap);
        if !misses.is_empty() {
            failures.push(format!("{seed}: {text:?} {}", misses.join(", ")));
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} missed:\n{}", failures.len(), failures.join("\n"));
    // A gap covers everything, so a scan that always gave up would pass the test above.
    assert!(with_gaps < count / 2, "{with_gaps} of {count} have a gap");
}
