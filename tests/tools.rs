//! Runs real tools in a temporary directory, and compares what they do with what cmdscan says.

// The options are GNU's.
#![cfg(target_os = "linux")]

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, FileTimes};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cmdscan::{Answer, Query, literal_glob};
use support::Fixture;

/// The status with which bash says that a program is not installed.
const NOT_INSTALLED: i32 = 127;

const WORLD: &str = r#"
    mkdir d d/s e
    for f in a b c d/x d/y.md d/s/z; do echo "$f" > "$f"; done
    echo '"j"' > j; echo p > script; ln -s d link
    printf '%s\n' '--- a/d/x' '+++ b/d/x' '@@ -1 +1 @@' '-d/x' '+new' > p.diff
    tar cf t.tar d; gzip -c a > g.gz
"#;

const FILE_COMMANDS: &str = r#"
    cat -n a b
    head -n 1 -c 1 a
    tail -1 a
    nl -s b a
    cut -d a -f 1 b
    paste -d a b c
    join -t a b c
    comm a b
    od -A n -t c a
    wc -l a
    sort -k 1 -o b a
    shuf -e a b
    uniq -f 1 a b
    tac -s a b
    base64 -w 0 a
    sha256sum a
    cmp -n 1 a b
    diff -I a b c
    grep a b
    grep -e a -f b c
    grep -A 1 --include b a c
    sed -f script a
    sed -i.bak s/a/x/ a
    sed -n -e 'w e/out' -e 'r b' a
    sed 's/a/b/w c' a
    awk -v x=1 '{ print > "b" }' y=c a
    awk 'BEGIN { getline x < "a" }'
    perl -pi -e s/a/x/ a
    perl -ne print a b
    jq --arg a b --rawfile x c . j
    xxd -l 1 a b
    openssl base64 -in a -out b
    tee -a a b < c
    dd if=a of=b
    truncate -r a -s +1 b
    shred -u a
    touch -r a new
    chmod -R g+w d
    chmod -w a
    rm a link
    rm -r d
    cp a b
    cp a b e
    cp a link
    cp -t e a
    cp -r d new
    cp -r d e
    cp -r d/. e
    cp -rT d e
    cp --parents d/x e
    mkdir new && cp a new
    install -m 600 a e
    mv a b
    mv d e
    mv d new
    ln -s ../a e
    ln -sf a b
    ln -sfn e link
    ln -s d new && echo more >> new/x
    gzip a
    gzip -k a
    gzip -dc g.gz
    gunzip g.gz
    tar cf new.tar a d
    tar -C d -czf new.tgz x
    tar cf new.tar --exclude '*.md' d
    tar tf t.tar
    tar xf t.tar -C e d/x
    zip -q new a
    zip -qr new.zip d -x '*.md'
    find d -name '*.md' -delete
    find d -type f -delete
    find d -fprint b
    patch -p1 < p.diff
    patch -o c d/x p.diff
    curl -so b "file://$PWD/a"
    curl -sO --output-dir e "file://$PWD/a"
    sh -n a b
    ls -l a d; stat b; test -f c; du d
"#;

const PRINTING_COMMANDS: &str = r#"
    cat a - b <<< x
    cat d/x | tee new | rev
    cat a b c | head -n 2
    cat a b c | tail -2
    cat a b c | tail -n +3
    base64 -d <<< YWI+P2M=
    dirname a
    dirname /a
    dirname a//b/
    dirname //
    basename a/b.c/ .c
    basename .c .c
    realpath link/x
    readlink -f link/../a
    ls b a d/x
    ls -d d/*
    seq 3
    seq 2 3 9
    date +plain
"#;

fn world() -> Fixture {
    let fixture = Fixture::empty();
    assert_eq!(bash(&fixture, WORLD).code, Some(0));
    fixture
}

fn bash(fixture: &Fixture, text: &str) -> support::Run {
    support::run(fixture.command("bash").args(["--norc", "-c", text]), "")
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// Everything below `directory` that is not a directory.
fn files(directory: &Path) -> BTreeMap<PathBuf, fs::Metadata> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(directory).unwrap().map(Result::unwrap) {
        match entry.metadata().unwrap() {
            metadata if metadata.is_dir() => found.extend(files(&entry.path())),
            metadata => drop(found.insert(entry.path(), metadata)),
        }
    }
    found
}

#[test]
fn tools_touch_the_files_that_the_table_says() {
    let mut faults = Vec::new();
    for text in lines(FILE_COMMANDS) {
        // The scan's world stays as it was, since answers consult the disk.
        let (scanned, real) = (world(), world());
        let long_ago = FileTimes::new()
            .set_accessed(SystemTime::UNIX_EPOCH)
            .set_modified(SystemTime::UNIX_EPOCH);
        for (path, _) in files(&real.app()).iter().filter(|(_, metadata)| metadata.is_file()) {
            File::open(path).unwrap().set_times(long_ago).unwrap();
        }
        let before = files(&real.app());
        if bash(&real, text).code == Some(NOT_INSTALLED) {
            continue;
        }
        let after = files(&real.app());
        let scan = cmdscan::scan(text, &scanned.context());
        for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let name = path.strip_prefix(real.app()).unwrap();
            let state =
                |metadata: &fs::Metadata| (metadata.ino(), metadata.mtime(), metadata.mode());
            let (old, new) = (before.get(path), after.get(path));
            let is_written = old.map(state) != new.map(state);
            let is_read = !is_written && new.is_some_and(|new| new.is_file() && new.atime() != 0);
            let ask = |query: Query| scan.find(&query).answer();
            let writes = ask(Query::any().writes(literal_glob(name)));
            let reads = ask(Query::any().reads(literal_glob(name)));
            // A glob that names a link also stands for what the link leads to.
            let is_link = old.or(new).is_some_and(fs::Metadata::is_symlink);
            if writes != is_written.into() && (is_written || !is_link) {
                faults.push(format!("{text}: writes {name:?} is {writes}"));
            }
            // Only this way round, because a disk need not record reads.
            if is_read && reads != Answer::Yes {
                faults.push(format!("{text}: reads {name:?} is {reads}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn tools_print_what_the_table_says() {
    let fixture = world();
    for text in lines(PRINTING_COMMANDS) {
        let scan = cmdscan::scan(&format!("show \"$({text})\""), &fixture.context());
        let said = scan.commands().iter().find(|one| one.program() == Some("show")).unwrap().argv()
            [1]
        .known();
        let run = bash(&fixture, text);
        if run.code != Some(NOT_INSTALLED) {
            assert_eq!(said, Some(run.stdout.trim_end_matches('\n')), "{text}");
        }
    }
}
