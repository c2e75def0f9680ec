//! Finds the files that code opens, copies or removes by name.

use std::collections::BTreeMap;
use std::path::Path;

use super::arguments::{self, last_operand};
use super::languages::{Family, FileFunction, Language};
use super::lexer::{self, Token, Token::Name, Token::Sign, Token::Text};
use super::paths::{NamedPath, Paths};
use super::processes::LOADERS;
use crate::call::Call;
use crate::fs::effect::{Access, Effect, Makes};
use crate::word::{HOLE, HoleKind, Shape, Word};
use crate::world::Entry;

/// Past this many calls of file functions, any file may be touched.
const MAX_CALLS: usize = 256;

/// A function of any library whose name starts so is taken to read the files that it is given.
const READERS: [&str; 6] = ["read", "load", "parse", "open", "require", "config"];

/// What some code does to files.
#[derive(Default)]
pub(super) struct Files {
    /// The effects on paths that its literals spell.
    pub effects: Vec<Effect>,
    /// What it does to paths that it computes.
    pub computed: Vec<Access>,
    /// Its strings and its arguments, from which a computed path is most likely made.
    pub literals: Vec<String>,
}

impl Files {
    pub fn new(call: &Call) -> Files {
        let literals = call.args().iter().map(|word| word.marked().to_owned()).collect();
        Files { literals, ..Files::default() }
    }

    /// All the effects. A computed path counts if some literal that is like a path is left over.
    pub fn into_effects(self) -> Vec<Effect> {
        let Files { mut effects, computed, literals } = self;
        for access in [Access::Read, Access::Write, Access::Delete] {
            let is_used = |text: &str| {
                let mut same = effects.iter().filter(|own| own.access == access);
                same.any(|own| own.path.marked().contains(text.trim_start_matches("./")))
            };
            // `for name in os.listdir("."): os.remove(name)`
            let is_directory = |text: &str| access == Access::Delete && matches!(text, "." | "*");
            let is_left_over = |text: &String| is_like_path(text) && !is_used(text);
            if computed.contains(&access)
                && literals.iter().any(|it| is_left_over(it) || is_directory(it))
            {
                effects.push(on_computed_path(access));
            }
        }
        effects
    }
}

/// What `code`, which `call` runs, does to files. `None` if it names no file function.
pub(super) fn find(code: &str, language: &Language, call: &Call) -> Option<Files> {
    let mut names = language.file_functions().map(|function| function.name).chain(READERS);
    let family = language.family;
    let may_name_file = if family == Family::Awk {
        code.contains(['<', '>'])
    } else {
        names.any(|it| code.contains(it))
    };
    let functions = may_name_file.then(|| language.file_functions().collect())?;
    let mut finder =
        Finder { family, functions, call, files: Files::new(call), calls_left: MAX_CALLS };
    let mut pending = vec![code.to_owned()];
    for _ in 0..super::MAX_NESTING {
        for code in std::mem::take(&mut pending) {
            let lexed = lexer::lex(&code, family);
            let Some(lexed) = lexed.filter(|lexed| finder.read(&lexed.tokens).is_some()) else {
                finder.files.effects.extend([Access::Read, Access::Write].map(on_any_path));
                return Some(finder.files);
            };
            pending.extend(lexed.inner);
            let text = |token| if let Text(text) = token { Some(text) } else { None };
            finder.files.literals.extend(lexed.tokens.into_iter().filter_map(text));
        }
    }
    Some(finder.files)
}

pub(super) fn on_computed_path(access: Access) -> Effect {
    let path = Word::hole_of(HoleKind::Computed, "a path that the code works out", Shape::Text);
    Effect::new(access, path)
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
    family: Family,
    functions: Vec<FileFunction>,
    call: &'a Call,
    files: Files,
    calls_left: usize,
}

impl Finder<'_> {
    /// `None` if there are too many calls to follow.
    fn read(&mut self, tokens: &[Token]) -> Option<()> {
        let code = Paths::new(tokens, self.family, self.call);
        let has_pathlib = tokens.iter().any(|token| token.is_any("Path pathlib"));
        let imports = imports(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let Name(name) = token else { continue };
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            if self.family == Family::Awk {
                self.awk_redirection(name, at, &code)?;
                continue;
            }
            // Without pathlib, `.open` is a method of something else. A string's `.replace` has
            // two arguments.
            let is_on_path = || has_pathlib && (name != "replace" || has_one_argument(after));
            let function = self.function(name, before, &imports);
            let function = function.filter(|own| !own.is_on_path() || is_on_path());
            if function.is_none() && !READERS.iter().any(|start| name.starts_with(start))
                || before.last().is_some_and(|last| last.is_any("def function"))
            {
                continue;
            }
            // Where the data makes a call too long to read, the path still comes first.
            let first = || {
                let inside = after.strip_prefix(&[Sign('(')])?;
                Some(arguments::until(inside, ",").unwrap_or_default())
            };
            let Some(inside) = arguments::of_call(after).or_else(first) else { continue };
            self.calls_left = self.calls_left.checked_sub(1)?;
            let Some(function) = function else {
                self.existing_files(inside, at, &code);
                continue;
            };
            let path = function.is_on_path().then(|| last_operand(&before[..at - 1]));
            let mut arguments: Vec<_> = path.into_iter().chain(arguments::split(inside)).collect();
            arguments.sort_by_key(|argument| arguments::keyword(argument).map(position_of_keyword));
            self.call_of(function, &arguments, at, &code);
        }
        Some(())
    }

    /// The file function that `name` is, where it follows `before`.
    fn function(&self, name: &str, before: &[Token], imports: &Imports) -> Option<FileFunction> {
        let is_member = arguments::receiver(before).is_some();
        let (owner, name) = match before {
            [.., load, Sign('('), Text(module), Sign(')'), Sign('.')] if load.is_any(LOADERS) => {
                (module.trim_start_matches("node:"), name)
            }
            [.., Name(owner), Sign('.')] => {
                (imports.get(&**owner).map_or(&**owner, |it| it.1), name)
            }
            _ => imports.get(name).copied().filter(|_| !is_member).unwrap_or(("", name)),
        };
        let fits = |function: &FileFunction| match function.owner {
            None => !is_member,
            Some("") => is_member,
            Some(own) => own == "*" || own == owner,
        };
        self.functions.iter().copied().find(|function| function.name == name && fits(function))
    }

    fn call_of(&mut self, function: FileFunction, arguments: &[&[Token]], at: usize, code: &Paths) {
        for (index, (letter, argument)) in function.uses.chars().zip(arguments).enumerate() {
            let (mut path, others) = (code.path(argument, at), &arguments[index + 1..]);
            if letter == 'i'
                && self.call.files().is_directory(&code.absolute(&path.text)) == Some(true)
            {
                let source = code.path(arguments[0], at).text;
                path.text.extend(["/", source.rsplit('/').next().unwrap_or("")]);
            }
            let accesses = match letter {
                '-' => continue,
                'o' => by_mode(others),
                'r' | 'R' => &[Access::Read],
                'w' | 'i' | 'm' => &[Access::Write],
                _ => &[Access::Delete],
            };
            let keeps =
                |it: &&[Token]| matches!(it, [.., Text(mode)] if mode.starts_with(['a', 'r']));
            let appends =
                function.name.contains("append") || letter == 'o' && others.iter().any(keeps);
            for &access in accesses {
                let Some(effect) = self.add(access, &path, code) else { continue };
                effect.recursive = letter.is_uppercase();
                effect.makes = match letter {
                    'm' => Makes::Directory,
                    _ if appends && access == Access::Write => Makes::Edit,
                    _ => Makes::Contents,
                };
            }
        }
    }

    /// Adds a read of each file on the disk that the arguments of one of the [`READERS`] name.
    fn existing_files(&mut self, arguments: &[Token], at: usize, code: &Paths) {
        let entry = |path: &str| self.call.context().entry(Path::new(path));
        let is_file = |path: &str| matches!(entry(path), Ok(Some(Entry::File | Entry::Executable)));
        // In `{ path: "a" }`, the value is what counts.
        let parts = arguments::split(arguments).into_iter().flat_map(|part| match part {
            [Sign('{'), fields @ .., _] => arguments::split_at(fields, ",:"),
            _ => vec![part],
        });
        let texts = parts.map(|part| code.path(part, at).text).filter(|text| is_like_path(text));
        let paths =
            texts.map(|text| code.absolute(&text)).filter(|path| path.known().is_some_and(is_file));
        self.files.effects.extend(paths.map(|path| Effect::new(Access::Read, path)));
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
            self.files.effects.extend(self.files.computed.drain(..).map(on_any_path));
        }
        Some(())
    }

    fn add(&mut self, access: Access, path: &NamedPath, code: &Paths) -> Option<&mut Effect> {
        let is_named = path.text.contains(|c| c != HOLE && c != '/') || path.text == "/";
        if !is_named || path.has_alternatives {
            self.files.computed.push(access);
        }
        is_named
            .then(|| self.files.effects.push_mut(Effect::new(access, code.absolute(&path.text))))
    }
}

/// The module and the original name of each name that Python's imports bind.
type Imports<'t> = BTreeMap<&'t str, (&'t str, &'t str)>;

/// `from os import remove as rm` gives `rm` the meaning `("os", "remove")`.
fn imports(tokens: &[Token]) -> Imports<'_> {
    let mut imports = Imports::new();
    for at in (0..tokens.len()).filter(|&at| tokens[at].is_any("import")) {
        let module = match &tokens[..at] {
            [.., from, Name(module)] if from.is_any("from") => module,
            _ => "",
        };
        let after = &tokens[at + 1..];
        let list = arguments::of_call(after).or_else(|| arguments::until(after, ";\n"));
        for item in arguments::split(list.unwrap_or_default()) {
            if let [Name(name)] | [Name(name), Name(_), Name(_)] = item {
                imports.extend(item.last().and_then(Token::name).map(|it| (it, (module, &**name))));
            }
        }
    }
    imports
}

/// Whether the call that `after` starts has exactly one argument, and that is a plain one.
fn has_one_argument(after: &[Token]) -> bool {
    let all = arguments::split(arguments::of_call(after).unwrap_or_default());
    matches!(all[..], [only] if arguments::keyword(only).is_none() && !only[0].is_in("*"))
}

/// Orders keyword arguments as the file functions order their parameters: source, destination, rest.
fn position_of_keyword(keyword: &str) -> u8 {
    match keyword {
        "dst" | "target" => 1,
        _ if ["file", "path", "name", "src"].iter().any(|part| keyword.contains(part)) => 0,
        _ => 2,
    }
}

/// What `open` does, given the arguments after the path.
fn by_mode(others: &[&[Token]]) -> &'static [Access] {
    let mode = others.iter().find_map(|argument| match argument {
        [Name(key), Sign('=' | ':'), value @ ..] => (key == "mode").then_some(value),
        _ => Some(argument),
    });
    match mode {
        Some([Text(mode)]) if mode.trim_start_matches(['b', 't']).starts_with(['w', 'a', 'x']) => {
            &[Access::Write]
        }
        Some([Text(mode)]) if !mode.contains('+') => &[Access::Read],
        Some([.., flag]) if flag.is_any("O_RDONLY") => &[Access::Read],
        Some(_) => &[Access::Read, Access::Write],
        None => &[Access::Read],
    }
}
