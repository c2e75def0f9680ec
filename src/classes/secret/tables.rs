//! The two lists that the class rests on: credential files, and what programs do with a secret.

use smol_str::SmolStr;

use crate::registry::{self, Text};
use crate::scan::Command;

/// What a program does with a secret. `programs.txt` says which programs do what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    /// It takes the secret as a credential, counts or hashes it, or keeps it in files.
    Consumes,
    ListsEnvironment,
    PrintsEnvFile,
    /// It turns the lines of a file into variables.
    Loads,
    /// It puts its input into variables.
    Assigns,
    /// It prints its arguments.
    Echoes,
    Stages,
    /// It puts its message into a repository.
    Commits,
    /// It prints the lines of its input, or some part of them.
    Copies,
    /// It prints its input in another form.
    Encodes,
    /// It runs code in another language.
    Interprets,
    /// It sends the values of some options as content, and others as credentials.
    Posts,
    /// It sends its input and its files to another machine.
    Sends,
    /// It gives its input to a command on another machine.
    Relays,
}

impl Use {
    pub fn of(command: &Command) -> Use {
        const LIST: &str = include_str!("programs.txt");
        let Some(name) = command.program().map(registry::main_name) else { return Use::Consumes };
        let has = |word: &str| command.call.args().iter().any(|arg| arg.is(word));
        let holds = |word: &str| word.strip_prefix('!').map_or_else(|| has(word), |it| !has(it));
        let use_at = |at: usize| {
            let (before, rest) = LIST.split_at_checked(at)?;
            if !before.ends_with('\n') && !before.ends_with(", ") {
                return None;
            }
            let mut words = rest.split([',', '\n']).next()?.split([' ']);
            let fits = words.next() == Some(name) && words.all(holds);
            let heading = memchr::memrchr(b':', before.as_bytes()).filter(|_| fits)?;
            before[heading + 1..].split(['\n']).next().map(Use::named)
        };
        memchr::memmem::find_iter(LIST.as_bytes(), name).find_map(use_at).unwrap_or(Use::Consumes)
    }

    fn named(name: &str) -> Use {
        match name {
            "lists-environment" => Use::ListsEnvironment,
            "prints-env-file" => Use::PrintsEnvFile,
            "loads" => Use::Loads,
            "assigns" => Use::Assigns,
            "echoes" => Use::Echoes,
            "stages" => Use::Stages,
            "commits" => Use::Commits,
            "copies" => Use::Copies,
            "encodes" => Use::Encodes,
            "interprets" => Use::Interprets,
            "posts" => Use::Posts,
            "relays" => Use::Relays,
            "sends" => Use::Sends,
            _ => Use::Consumes,
        }
    }
}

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
