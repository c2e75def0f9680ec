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

impl Files {
    /// The lines that bear on the given paths, or without any on every path. It is empty for most
    /// paths, which is much quicker to find out than whether a line matches.
    pub fn lines(self, paths: &[&str]) -> Vec<SmolStr> {
        /// Each line with its longest plain part, and the first of the `Files` that it is in.
        type Line = (&'static str, &'static str, Files);
        static LINES: LazyLock<Vec<Line>> = LazyLock::new(|| {
            let (mut lines, mut files) = (Vec::with_capacity(160), Files::Dedicated);
            for line in entries(include_str!("files.txt")) {
                let plain = || line.split(['*', '/', '!']).max_by_key(|part| part.len());
                match line {
                    "[if they hold a secret]" => files = Files::All,
                    "[except]" => files = Files::Dedicated,
                    _ => lines.push((line, plain().unwrap_or(line), files)),
                }
            }
            lines
        });
        let paths = paths.join("\n");
        let lower = paths.to_ascii_lowercase();
        let bears = |(_, plain, files): &&Line| {
            (self == Files::All || *files == self)
                && (paths.is_empty() || lower.contains(plain) || paths.contains(plain))
        };
        let lines = LINES.iter().filter(bears).map(|line| SmolStr::new_static(line.0));
        lines.skip_while(|line| line.starts_with('!')).collect()
    }
}

fn entries(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
