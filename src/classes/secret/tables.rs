//! The list of credential files.

use smol_str::SmolStr;

use crate::registry::Text;
use crate::secrets::backed_up;

/// Which part of `files.txt` is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Files {
    /// Those that are there to hold credentials, such as `.env`.
    Dedicated,
    /// Also those that may hold one among other settings, such as `.npmrc`.
    All,
}

/// One line of `files.txt`, with the parts that rule out most paths at a glance.
struct Line {
    glob: Text,
    /// The first of the [`Files`] that it is in.
    files: Files,
    /// What a matching file's name starts with, and ends with.
    start: Text,
    end: Text,
    /// Its longest part without a wildcard or a slash.
    plain: Text,
}

include!(concat!(env!("OUT_DIR"), "/credential_files.rs"));

/// Whether a line may match `path`. It is quick enough to ask of every file in a repository.
pub(super) fn may_be_listed(path: &[u8]) -> bool {
    let is_upper = path.last().is_some_and(u8::is_ascii_uppercase);
    let is_backup = || str::from_utf8(path).is_ok_and(|path| backed_up(path).is_some());
    (is_upper || path.split(|byte| *byte == b'/').any(has_outline) || is_backup())
        && !Files::All.lines_for(&[&String::from_utf8_lossy(path)]).is_empty()
}

impl Files {
    pub fn lines(self) -> Vec<SmolStr> {
        self.lines_where(|_| true)
    }

    /// The lines that may match one of `paths`, or the file that it is a backup of. For most paths
    /// there are none, which is much quicker to find out than whether a line matches.
    pub fn lines_for(self, paths: &[&str]) -> Vec<SmolStr> {
        // On some disks, `.ENV` is `.env`.
        let lower = paths.iter().filter(|path| path.bytes().any(|it| it.is_ascii_uppercase()));
        let lower: Vec<_> = lower.map(|path| path.to_ascii_lowercase()).collect();
        let mut wanted = Vec::new();
        let paths = paths.iter().copied().chain(lower.iter().map(String::as_str));
        for path in paths.flat_map(|path| [path].into_iter().chain(backed_up(path))) {
            let name = path.rsplit(['/']).next().unwrap_or(path);
            let last = name.bytes().next_back().unwrap_or(b'*');
            wanted.extend(memchr::memchr2_iter(last, b'*', LAST_BYTES.as_bytes()).filter(|&at| {
                let Line { start, end, plain, .. } = LINES[at];
                name.ends_with(end.of(TEXT))
                    && name.starts_with(start.of(TEXT))
                    && path.contains(plain.of(TEXT))
            }));
        }
        if wanted.is_empty() { Vec::new() } else { self.lines_where(|at| wanted.contains(&at)) }
    }

    fn lines_where(self, is_wanted: impl Fn(usize) -> bool) -> Vec<SmolStr> {
        let own = LINES
            .iter()
            .enumerate()
            .filter(|(at, line)| is_wanted(*at) && (self == Files::All || line.files == self));
        let lines = own.map(|(_, line)| SmolStr::new_static(line.glob.of(TEXT)));
        lines.skip_while(|line| line.starts_with('!')).collect()
    }
}
