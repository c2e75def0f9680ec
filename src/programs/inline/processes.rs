//! Finds the places where code starts a process.

use std::collections::BTreeMap;

use super::arguments;
use super::imports::{Form, Imports};
use super::languages::{Family, Language};
use super::lexer::{self, Token, Token::Name, Token::Sign, Token::Text};
use crate::programs::Code;
use crate::word::HOLE;

/// Names that show that a process may start in another directory, or be pointed at one.
const MOVES: &str = "chdir fchdir cwd cd env environ putenv";

/// The processes that some code starts.
#[derive(Debug, Default)]
pub(super) struct Processes {
    pub commands: Vec<Code>,
    /// It may also start one that its literals do not name.
    pub has_hidden: bool,
    pub may_move: bool,
}

pub(super) fn find(code: &str, language: &Language) -> Processes {
    let mut finder = Finder {
        language,
        imports: Imports::new(language),
        found: Processes::default(),
        inner: vec![code.into()],
    };
    for _ in 0..super::MAX_NESTING {
        for code in std::mem::take(&mut finder.inner) {
            finder.found.has_hidden |= finder.read(&code).is_none();
        }
    }
    finder.found.has_hidden |= !finder.inner.is_empty();
    finder.found
}

struct Finder<'a> {
    language: &'a Language,
    imports: Imports,
    found: Processes,
    /// Code that is still to be read.
    inner: Vec<String>,
}

impl Finder<'_> {
    fn read(&mut self, code: &str) -> Option<()> {
        let lexed = lexer::lex(code, self.language.family)?;
        self.inner.extend(
            lexed
                .inner
                .into_iter()
                .filter(|code| super::has_marker(code, self.language) || code.contains('(')),
        );
        let tokens = self.imports.take_from(&lexed.tokens, self.language.family);
        let mut uses = BTreeMap::<&str, Vec<usize>>::new();
        for (at, token) in tokens.iter().enumerate() {
            if let Name(name) = token {
                uses.entry(name).or_default().push(at);
            }
        }
        self.found.may_move |= MOVES.split(' ').any(|name| uses.contains_key(name));
        let code = Tokens { tokens: &tokens, uses };
        for at in 0..tokens.len() {
            self.found.has_hidden |= self.look_at(&code, at).is_none();
        }
        Some(())
    }

    /// Notes the process that the token at `at` starts, if any. `None` if its command is not known.
    fn look_at(&mut self, code: &Tokens, at: usize) -> Option<()> {
        let family = self.language.family;
        let (before, after) = (&code.tokens[..at], &code.tokens[at + 1..]);
        match &code.tokens[at] {
            // An unknown value is taken to be data, unless it stands where a statement does.
            Sign(HOLE) if before.last().is_none_or(|last| last.is_in(";\n{")) => None,
            Sign('|') if family == Family::Awk => self.awk_pipe(before, after),
            Name(name) => {
                let receiver = arguments::receiver(before);
                let (receiver, is_member) = (receiver.and_then(Token::name), receiver.is_some());
                let form = if is_member {
                    self.imports.method(receiver, name)
                } else {
                    self.imports.function(name)
                };
                match form {
                    Some(form) => {
                        // `message.system` is any object's field, but `os.system` is the function.
                        let is_certain =
                            !is_member || receiver.is_some_and(|name| self.imports.is_module(name));
                        self.call(code, at, form, is_certain)
                    }
                    // A module that is handed on, as in `getattr(os, name)`, can be used in any way.
                    None if !is_member && self.imports.is_module(name) => {
                        after.first().is_some_and(|next| next.is_in(".:=")).then_some(())
                    }
                    None => Some(()),
                }
            }
            _ => Some(()),
        }
    }

    fn call(&mut self, code: &Tokens, at: usize, form: Form, is_certain: bool) -> Option<()> {
        let family = self.language.family;
        let (before, after) = (&code.tokens[..at], &code.tokens[at + 1..]);
        let is_definition = before.last().is_some_and(|last| last.is_any("def function"));
        let is_key = matches!(after, [Sign('='), ..] | [Sign(':'), Name(_) | Text(_), ..]);
        if is_definition || is_key {
            return Some(());
        }
        let Some(tokens) = arguments::of_call(after, family) else {
            return (!is_certain && !after.first().is_some_and(|next| next.is_in("(")))
                .then_some(());
        };
        let mut arguments = arguments::split(tokens);
        match (form, arguments.first_mut()) {
            (Form::Hidden, _) => return None,
            (_, None) => return Some(()),
            (_, Some(first)) => *first = code.constant(first, at).unwrap_or(first),
        }
        if form == Form::Code {
            self.inner.push(arguments::text(arguments[0], family).known()?.into());
        } else {
            self.found.commands.push(arguments::command(&arguments, form, family)?);
        }
        Some(())
    }

    /// `print … | "command"` and `"command" | getline`.
    fn awk_pipe(&mut self, before: &[Token], after: &[Token]) -> Option<()> {
        if [before.last(), after.first()].contains(&Some(&Sign('|'))) {
            return Some(());
        }
        let after = after.strip_prefix(&[Sign('&')]).unwrap_or(after);
        let tokens = match after.first() {
            Some(next) if next.is_any("getline") => arguments::last_expression(before),
            _ => arguments::until(after, ";\n")?,
        };
        self.found.commands.push(arguments::command(&[tokens], Form::First, Family::Awk)?);
        Some(())
    }
}

/// Code without its imports, and where each name is used.
struct Tokens<'t> {
    tokens: &'t [Token],
    uses: BTreeMap<&'t str, Vec<usize>>,
}

impl<'t> Tokens<'t> {
    /// The value of `argument`, if it is a variable that is set once and used only by the call at `call`.
    fn constant(&self, argument: &[Token], call: usize) -> Option<&'t [Token]> {
        let [Name(name)] = argument else { return None };
        let &[set, _] = self.uses.get(name.as_str())?.as_slice() else { return None };
        let starts = |last: &Token| last.is_in(";\n") || last.is_any("const let var");
        let value = self.tokens[set + 1..].strip_prefix(&[Sign('=')])?;
        (set < call && self.tokens[..set].last().is_none_or(starts))
            .then(|| arguments::until(value, ";\n"))?
    }
}
