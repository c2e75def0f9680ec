//! Finds the files that code opens, copies or removes by name.

use std::path::Path;

use super::arguments::{self, last_operand};
use super::languages::{Family, FileFunction, Language};
use super::lexer::{self, Token, Token::Name, Token::Sign, Token::Text};
use super::paths::{Named, Paths};
use crate::call::Call;
use crate::programs::effect::{Access, Effect, Makes};
use crate::word::{HOLE, Word};
use crate::world::Entry;

/// Past this many calls of file functions, any file may be touched.
const MAX_CALLS: usize = 256;

/// A function of any library whose name starts so is taken to read the files that it is given.
pub(super) const READERS: [&str; 6] = ["read", "load", "parse", "open", "require", "config"];

/// The source of the hole for a path that is made from the code's literals and arguments.
pub(super) const WORKED_OUT: &str = "a path that the code works out";

/// The effects of `code`, which `call` runs, and its literals and arguments.
pub(super) fn find(code: &str, language: &Language, call: &Call) -> (Vec<Effect>, Vec<String>) {
    let (functions, effects, unnamed) =
        (language.file_functions().collect(), Vec::new(), Vec::new());
    let mut finder = Finder { language, functions, call, effects, unnamed, calls_left: MAX_CALLS };
    let mut literals: Vec<_> = call.args().iter().map(|word| word.marked().to_owned()).collect();
    let mut pending = vec![code.to_owned()];
    for _ in 0..super::DEEPEST {
        for code in std::mem::take(&mut pending) {
            let lexed = lexer::lex(&code, language);
            let Some(lexed) = lexed.filter(|lexed| finder.read(&lexed.tokens).is_some()) else {
                finder.effects.extend([Access::Read, Access::Write].map(on_any_path));
                return (finder.effects, literals);
            };
            pending.extend(lexed.inner);
            literals.extend(lexed.tokens.into_iter().filter_map(|token| match token {
                Text(text) => Some(text),
                _ => None,
            }));
        }
    }
    // A path that is worked out may come from any literal that no such effect accounts for.
    let Finder { mut effects, mut unnamed, .. } = finder;
    unnamed.retain(|&access| {
        let paths =
            || effects.iter().filter(|own| own.access == access).map(|own| own.path.marked());
        literals
            .iter()
            .filter(|text| is_like_path(text))
            .any(|text| !paths().any(|path| path.contains(text.trim_start_matches("./"))))
    });
    effects
        .extend(unnamed.into_iter().map(|access| Effect::new(access, Word::unknown(WORKED_OUT))));
    (effects, literals)
}

fn on_any_path(access: Access) -> Effect {
    Effect::new(access, Word::unknown("a path that the code chooses"))
}

pub(super) fn is_like_path(text: &str) -> bool {
    text == "\0"
        || text.contains(['.', '/'])
            && text.contains(char::is_alphabetic)
            && !text.contains(|c: char| c.is_whitespace() || "():".contains(c))
}

struct Finder<'a> {
    language: &'a Language,
    functions: Vec<FileFunction>,
    call: &'a Call,
    effects: Vec<Effect>,
    /// What is done to paths that the literals do not settle.
    unnamed: Vec<Access>,
    calls_left: usize,
}

impl Finder<'_> {
    /// `None` if there are too many calls to follow.
    fn read(&mut self, tokens: &[Token]) -> Option<()> {
        let code = Paths::new(tokens, self.language, self.call);
        let has_pathlib = tokens.iter().any(|token| token.is_any("Path pathlib"));
        for (at, token) in tokens.iter().enumerate() {
            let Name(name) = token else { continue };
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            if self.language.family == Family::Awk {
                self.awk_redirection(name, at, &code)?;
                continue;
            }
            // Without pathlib, `.open` and `.rename` are the methods of something else.
            let function =
                self.function(name, before).filter(|own| has_pathlib || !own.is_on_path());
            if function.is_none() && !READERS.iter().any(|start| name.starts_with(start))
                || before.last().is_some_and(|last| last.is_any("def function sub"))
            {
                continue;
            }
            // Where the data makes a call too long to read, the path still comes first.
            let first = || {
                let inside = after.strip_prefix(&[Sign('(')])?;
                Some(arguments::until(inside, ",").unwrap_or_default())
            };
            let Some(inside) = arguments::of_call(after, self.language.family).or_else(first)
            else {
                continue;
            };
            self.calls_left = self.calls_left.checked_sub(1)?;
            match function {
                Some(function) => {
                    let path = function.is_on_path().then(|| last_operand(&before[..at - 1]));
                    let arguments: Vec<_> =
                        path.into_iter().chain(arguments::split(inside)).collect();
                    self.call_of(function, &arguments, at, &code);
                }
                None => self.existing_files(inside, at, &code),
            }
        }
        Some(())
    }

    fn function(&self, name: &str, before: &[Token]) -> Option<FileFunction> {
        let fits = |function: &FileFunction| match (
            function.owner,
            arguments::receiver(before, self.language),
        ) {
            (Some("*"), _) | (None, None) => true,
            (Some(""), Some(_)) => before.last() == Some(&Sign('.')),
            (Some(owner), Some(receiver)) => receiver.is_any(owner),
            _ => false,
        };
        self.functions.iter().copied().find(|function| function.name == name && fits(function))
    }

    fn call_of(&mut self, function: FileFunction, arguments: &[&[Token]], at: usize, code: &Paths) {
        for (index, (letter, argument)) in function.uses.chars().zip(arguments).enumerate() {
            let (path, others) = (code.path(argument, at), &arguments[index + 1..]);
            let (accesses, path) = match letter {
                'o' => (by_mode(others), path),
                'p' => by_prefix(path, others.first().map(|path| code.path(path, at))),
                'r' | 'R' => (&[Access::Read][..], path),
                'w' | 'm' => (&[Access::Write][..], path),
                'd' | 'D' => (&[Access::Delete][..], path),
                _ => continue,
            };
            for &access in accesses {
                let Some(effect) = self.add(access, &path, code) else { continue };
                effect.recursive = letter.is_uppercase();
                effect.makes = if letter == 'm' { Makes::Directory } else { Makes::Contents };
            }
        }
    }

    /// Adds a read of each file on the disk that the arguments of one of the [`READERS`] name.
    fn existing_files(&mut self, arguments: &[Token], at: usize, code: &Paths) {
        let is_file =
            |path: &str| self.call.context().entry(Path::new(path)) == Ok(Some(Entry::File));
        // In `{ path: "a" }`, the value is what counts.
        let parts = arguments::split(arguments).into_iter().flat_map(|part| match part {
            [Sign('{'), fields @ .., _] => arguments::split_at(fields, ",:"),
            _ => vec![part],
        });
        let texts = parts.map(|part| code.path(part, at).text).filter(|text| is_like_path(text));
        let paths =
            texts.map(|text| code.absolute(&text)).filter(|path| path.known().is_some_and(is_file));
        self.effects.extend(paths.map(|path| Effect::new(Access::Read, path)));
    }

    /// `print > "file"` and `getline < "file"`, where the token at `at` is the word `name`.
    fn awk_redirection(&mut self, name: &str, at: usize, code: &Paths) -> Option<()> {
        let (sign, access) = match name {
            "print" | "printf" => (">", Access::Write),
            "getline" => ("<", Access::Read),
            _ => return Some(()),
        };
        self.calls_left = self.calls_left.checked_sub(1)?;
        let statement = arguments::until(&code.tokens[at + 1..], ";\n&")?;
        if let Some((place, _)) =
            arguments::outermost(statement).find(|(_, token)| token.is_in(sign))
        {
            let mut targets = statement[place..].split(|token| token.is_in("<>"));
            let path = code.path(targets.find(|target| !target.is_empty())?, at);
            self.add(access, &path, code);
            // The name may come from the input.
            self.effects.extend(self.unnamed.drain(..).map(on_any_path));
        }
        Some(())
    }

    fn add(&mut self, access: Access, path: &Named, code: &Paths) -> Option<&mut Effect> {
        let is_named = path.text.contains(|c| c != HOLE && c != '/') || path.text == "/";
        if (!is_named || path.has_alternatives) && !self.unnamed.contains(&access) {
            self.unnamed.push(access);
        }
        is_named.then(|| self.effects.push_mut(Effect::new(access, code.absolute(&path.text))))
    }
}

/// What `open` does, given the arguments after the path.
fn by_mode(others: &[&[Token]]) -> &'static [Access] {
    let mode = others.iter().find_map(|argument| match argument {
        [Name(key), Sign('=' | ':'), value @ ..] => (key == "mode").then_some(value),
        _ => Some(argument),
    });
    match mode {
        Some([Text(mode)]) if mode.starts_with(['w', 'a', 'x']) => &[Access::Write],
        Some([Text(mode)]) if !mode.contains('+') => &[Access::Read],
        Some([.., flag]) if flag.is_any("O_RDONLY") => &[Access::Read],
        Some(_) => &[Access::Read, Access::Write],
        None => &[Access::Read],
    }
}

/// Perl's `open`, whose mode is an argument before the path or else the start of it.
fn by_prefix(first: Named, second: Option<Named>) -> (&'static [Access], Named) {
    let mode = first.text.trim();
    let accesses: &[_] = match mode.as_bytes() {
        [b'|', ..] | [.., b'|'] => &[],
        [b'+', ..] => &[Access::Read, Access::Write],
        [b'>', ..] => &[Access::Write],
        _ => &[Access::Read],
    };
    let text = mode.trim_start_matches(['+', '<', '>', ' ']).to_owned();
    (accesses, second.unwrap_or(Named { text, ..first }))
}
