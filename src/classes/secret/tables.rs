//! The two lists that the class rests on: credential files, and what programs do with a secret.

use std::sync::LazyLock;

use smol_str::SmolStr;

use crate::registry;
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
        type Form = (&'static str, &'static str, Use);
        static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
            let (mut forms, mut current) = (Vec::with_capacity(160), Use::Consumes);
            for line in entries(include_str!("programs.txt")) {
                match line.strip_prefix(':') {
                    Some(name) => current = Use::named(name),
                    None => forms.extend(line.split(',').map(str::trim_ascii).map(|form| {
                        let (program, words) = form.split_once(' ').unwrap_or((form, ""));
                        (program, words, current)
                    })),
                }
            }
            forms
        });
        let Some(name) = command.program().map(registry::main_name) else { return Use::Consumes };
        let has = |word: &str| command.call.args().iter().any(|arg| arg.is(word));
        let holds = |word: &str| word.strip_prefix('!').map_or_else(|| has(word), |it| !has(it));
        let fits = |form: &&Form| form.0 == name && form.1.split_whitespace().all(holds);
        FORMS.iter().find(fits).map_or(Use::Consumes, |form| form.2)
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
    glob: &'static str,
    /// The first of the [`Files`] that it is in.
    files: Files,
    /// What a matching file's name starts with, and ends with.
    ends: (&'static str, &'static str),
    /// Its longest part without a wildcard or a slash.
    plain: &'static str,
}

static LINES: LazyLock<Vec<Line>> = LazyLock::new(|| {
    let (mut lines, mut files) = (Vec::with_capacity(160), Files::Dedicated);
    for glob in entries(include_str!("files.txt")) {
        let name = glob.trim_matches(['!', '/']).rsplit('/').next().unwrap_or(glob);
        let ends = (name.split('*').next().unwrap_or(""), name.rsplit('*').next().unwrap_or(""));
        let plain = glob.split(['*', '/', '!']).max_by_key(|part| part.len()).unwrap_or("");
        match glob {
            "[if they hold a secret]" => files = Files::All,
            "[except]" => files = Files::Dedicated,
            _ => lines.push(Line { glob, files, ends, plain }),
        }
    }
    lines
});

impl Files {
    pub fn lines(self) -> Vec<SmolStr> {
        self.lines_where(|_| true)
    }

    /// The lines that may match one of `paths`. For most paths there are none, which is much
    /// quicker to find out than whether a line matches.
    pub fn lines_for(self, paths: &[&str]) -> Vec<SmolStr> {
        // On some disks, `.ENV` is `.env`.
        let lower = paths.iter().filter(|path| path.contains(|c: char| c.is_ascii_uppercase()));
        let lower: Vec<_> = lower.map(|path| path.to_ascii_lowercase()).collect();
        let paths = paths.iter().copied().chain(lower.iter().map(String::as_str));
        let named: Vec<_> = paths.map(|it| (it, it.rsplit('/').next().unwrap_or(it))).collect();
        self.lines_where(|Line { ends: (start, end), plain, .. }| {
            named.iter().any(|(path, name)| {
                name.starts_with(start) && name.ends_with(end) && path.contains(plain)
            })
        })
    }

    fn lines_where(self, is_wanted: impl Fn(&Line) -> bool) -> Vec<SmolStr> {
        let own = LINES.iter().filter(|line| self == Files::All || line.files == self);
        let lines = own.filter(|line| is_wanted(line)).map(|line| SmolStr::new_static(line.glob));
        lines.skip_while(|line| line.starts_with('!')).collect()
    }
}

fn entries(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
