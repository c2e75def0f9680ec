//! The aliases, functions and options that the user's shell has before it reads the text.
//!
//! They come from a script, such as Claude Code's shell snapshot, which is often hundreds of
//! kilobytes. So only the start of each line is looked at, and a definition is parsed when it is used.

use std::ops::Range;
use std::path::PathBuf;

/// A script of definitions, indexed by name.
pub(crate) struct Startup {
    pub path: PathBuf,
    text: String,
    /// Each line that defines something: what it is, where its name is, and where it starts.
    lines: Vec<(Definition, Range<usize>, usize)>,
}

/// What a line defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    /// `alias -- gp='git push'`
    Alias,
    /// `ship () {`, `function ship {`, or bash's `eval $'ship () …'`
    Function,
    /// `setopt globdots`, `shopt -s dotglob` or `set -o noclobber`
    Option,
}

impl Startup {
    pub fn new(path: PathBuf, text: String) -> Startup {
        let (mut lines, mut start, mut is_past_functions) = (Vec::new(), 0, false);
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            let line = &text[start..end];
            // Most lines are in the body of a function.
            if !line.starts_with('\t') {
                // After the user's aliases come Claude Code's own stand-ins for `rg` and `pkill`.
                is_past_functions |= line == "# Aliases" && text.starts_with("# Snapshot");
                if let Some((kind, name, rest)) = definition(line)
                    && !(is_past_functions && kind == Definition::Function)
                {
                    lines.push((kind, end - rest..end - rest + name, start));
                }
            }
            start = end + 1;
        }
        Startup { path, text, lines }
    }

    /// The text from the last definition of `name` on.
    pub fn find(&self, kind: Definition, name: &str) -> Option<&str> {
        let bytes = self.text.as_bytes();
        let is_it = |line: &&(Definition, Range<usize>, usize)| {
            line.0 == kind && &bytes[line.1.clone()] == name.as_bytes()
        };
        self.lines.iter().rfind(is_it).map(|(.., start)| &self.text[*start..])
    }

    /// Whether it may take further definitions from elsewhere, as a `.zshrc` with plugins does.
    /// A snapshot has them all.
    pub fn loads_others(&self) -> bool {
        let loads = |line: &str| {
            let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
            words.any(|word| matches!(word, "source" | "." | "eval"))
        };
        !self.text.starts_with("# Snapshot") && self.text.lines().any(loads)
    }

    /// The options that are switched on. Claude Code switches the extended globs off again, and
    /// aliases are followed in any case.
    pub fn options(&self) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().filter(|(kind, ..)| *kind == Definition::Option);
        let names = lines.map(|(_, name, _)| &self.text[name.clone()]);
        names.filter(|name| !matches!(*name, "extendedglob" | "failglob" | "expand_aliases"))
    }
}

/// What `line` defines, the length of its name, and the length of the line from that name on.
fn definition(line: &str) -> Option<(Definition, usize, usize)> {
    if let Some(rest) = line.trim_start().strip_prefix("alias ") {
        let rest = rest.trim_start_matches("-- ").trim_start_matches('\'');
        return Some((Definition::Alias, rest.find(['=', '\''])?, rest.len()));
    }
    if let Some(rest) =
        ["setopt ", "shopt -s ", "set -o "].iter().find_map(|it| line.strip_prefix(it))
    {
        return Some((Definition::Option, rest.trim_end().len(), rest.len()));
    }
    let keyword = line.strip_prefix("function ");
    let rest = keyword.or(line.strip_prefix("eval $'")).unwrap_or(line);
    let length = rest.find([' ', '(']).filter(|&length| length > 0)?;
    (keyword.is_some() || rest[length..].trim_start().starts_with("()")).then_some((
        Definition::Function,
        length,
        rest.len(),
    ))
}

/// Leaves out the text, which may hold secrets.
impl std::fmt::Debug for Startup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Startup").field("path", &self.path).finish_non_exhaustive()
    }
}
