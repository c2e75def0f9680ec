//! The list of credential files.

use smol_str::SmolStr;

use crate::registry::Text;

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
    /// The first byte of `start`, and the last of `end`.
    first: Option<u8>,
    last: Option<u8>,
    /// Its longest part without a wildcard or a slash.
    plain: Text,
}

include!(concat!(env!("OUT_DIR"), "/credential_files.rs"));

impl Files {
    pub fn lines(self) -> Vec<SmolStr> {
        self.lines_where(|_| true)
    }

    /// The lines that may match one of `paths`. For most paths there are none, which is much
    /// quicker to find out than whether a line matches.
    pub fn lines_for(self, paths: &[&str]) -> Vec<SmolStr> {
        // On some disks, `.ENV` is `.env`.
        let lower = paths.iter().filter(|path| path.bytes().any(|it| it.is_ascii_uppercase()));
        let lower: Vec<_> = lower.map(|path| path.to_ascii_lowercase()).collect();
        let mut is_wanted = [false; LINES.len()];
        for path in paths.iter().copied().chain(lower.iter().map(String::as_str)) {
            let name = path.rsplit(['/']).next().unwrap_or(path);
            let (first, last) = (name.bytes().next(), name.bytes().next_back());
            for (line, is_wanted) in LINES.iter().zip(&mut is_wanted) {
                *is_wanted |= (line.first.is_none() || line.first == first)
                    && (line.last.is_none() || line.last == last)
                    && name.starts_with(line.start.of(TEXT))
                    && name.ends_with(line.end.of(TEXT))
                    && path.contains(line.plain.of(TEXT));
            }
        }
        if is_wanted.contains(&true) { self.lines_where(|at| is_wanted[at]) } else { Vec::new() }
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
