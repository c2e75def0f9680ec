//! Finds the places where code starts a process.
//!
//! Imports are not resolved. While a module is only used as in `os.system(…)`, just those calls
//! count. Once it is renamed, destructured or passed as a value, it is treated as *aliased*: then
//! the names of its functions count wherever they stand.

use std::collections::{BTreeMap, BTreeSet};

use super::arguments;
use super::languages::{Family, Form, Language};
use super::lexer::{self, Token, Token::Name, Token::Sign, Token::Text};
use crate::programs::Code;
use crate::word::HOLE;

/// Functions that give the module that a string names.
pub(super) const LOADERS: &str = "require import __import__ import_module modules getBuiltinModule";

/// Names by which code gets at a function without spelling it.
const REFLECTION: &str = "getattr vars __dict__ __getattribute__ attrgetter methodcaller Reflect";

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
        starters: language.starters().collect(),
        aliased: BTreeSet::new(),
        imported: BTreeSet::new(),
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
    starters: Vec<(&'static str, &'static str, Form)>,
    imported: BTreeSet<&'static str>,
    aliased: BTreeSet<&'static str>,
    found: Processes,
    /// Code that is still to be read.
    inner: Vec<String>,
}

impl Finder<'_> {
    fn read(&mut self, code: &str) -> Option<()> {
        let lexed = lexer::lex(code, self.language.family)?;
        self.inner.extend(lexed.inner.into_iter().filter(|code| code.contains('(')));
        let tokens = lexed.tokens;
        let mut uses = BTreeMap::<&str, Vec<usize>>::new();
        for (at, token) in tokens.iter().enumerate() {
            if let Name(name) = token {
                uses.entry(name).or_default().push(at);
            }
        }
        self.found.may_move |= MOVES.split(' ').any(|name| uses.contains_key(name));
        let code = Tokens { tokens: &tokens, uses };
        let (mut import_end, mut imports) = (0, Vec::new());
        for at in 0..tokens.len() {
            if tokens[at].is_any("import") && !tokens[at + 1..].starts_with(&[Sign('(')]) {
                import_end = at + 1 + arguments::until(&tokens[at + 1..], ";\n")?.len();
            }
            let is_import =
                at < import_end && !tokens.get(at + 1).is_some_and(|it| it.is_any("as"));
            self.note_module(&tokens, at, at < import_end, is_import);
            imports.push(is_import);
        }
        for (at, is_import) in imports.into_iter().enumerate() {
            self.found.has_hidden |= self.note_process(&code, at, is_import).is_none();
        }
        Some(())
    }

    /// Notes what the token at `at` says about a module, if it names one.
    fn note_module(&mut self, tokens: &[Token], at: usize, in_import: bool, keeps_name: bool) {
        let (name, is_import) = match &tokens[..=at] {
            [.., keyword, Name(name)] if keyword.is_any("from") => (name.as_str(), true),
            [.., Name(name)] => (name.as_str(), in_import),
            [.., keyword, Text(name)] | [.., keyword, Sign('(' | '['), Text(name)]
                if keyword.is_any("from") || keyword.is_any(LOADERS) =>
            {
                (name.trim_start_matches("node:"), true)
            }
            _ => return,
        };
        let Some(&(module, ..)) = self.starters.iter().find(|it| it.0 == name && name.len() > 1)
        else {
            return;
        };
        // Until it is imported, a short name such as `git`, `os` or `vm` may as well be a variable.
        if is_import || name.starts_with(char::is_uppercase) || name.ends_with("process") {
            self.imported.insert(module);
        }
        let is_plain = tokens[at].name().is_some()
            && (keeps_name || tokens[at + 1..].starts_with(&[Sign('.')]));
        if !is_plain && self.imported.contains(module) {
            self.aliased.insert(module);
        }
    }

    /// Notes the process that the token at `at` starts, if any. `None` if its command is not known.
    fn note_process(&mut self, code: &Tokens, at: usize, is_import: bool) -> Option<()> {
        let (before, after) = (&code.tokens[..at], &code.tokens[at + 1..]);
        let receiver = arguments::receiver(before);
        let is_on_module =
            receiver.and_then(Token::name).is_some_and(|it| self.imported.contains(it));
        let name = match &code.tokens[at] {
            // An unknown value is taken to be data, unless it stands where a statement does.
            Sign(HOLE) if before.last().is_none_or(|last| last.is_in(";\n{")) => return None,
            // `print … | "command"` and `"command" | getline`.
            Sign('|') if self.language.family == Family::Awk => {
                return [before.last(), after.first()].contains(&Some(&Sign('|'))).then_some(());
            }
            Sign(']') if after.starts_with(&[Sign('(')]) && !self.aliased.is_empty() => {
                return None;
            }
            token if token.is_any(REFLECTION) && (is_on_module || !self.aliased.is_empty()) => {
                return None;
            }
            Name(name) => name.as_str(),
            // `module["exec"]`
            Text(name)
                if !self.aliased.is_empty()
                    && before.ends_with(&[Sign('[')])
                    && after.starts_with(&[Sign(']')]) =>
            {
                name
            }
            _ => return Some(()),
        };
        let is_meant = |&&(module, function, _): &&(&str, &str, Form)| {
            function.strip_suffix('*').map_or(function == name, |start| name.starts_with(start))
                && match module {
                    "" => receiver.is_none(),
                    "*" => receiver.is_some(),
                    _ => {
                        self.aliased.contains(module)
                            || is_on_module && receiver.is_some_and(|it| it.is_any(module))
                    }
                }
        };
        let Some(&(module, _, form)) = self.starters.iter().find(is_meant) else { return Some(()) };
        if before.last().is_some_and(|last| last.is_any("def function")) {
            return Some(());
        }
        let Some(tokens) = arguments::of_call(after) else {
            // `message.system` is any object's field, but `os.system` is the function handed on.
            let is_field = module == "*" && !after.starts_with(&[Sign('(')]);
            let is_key = matches!(after, [Sign('='), ..] | [Sign(':'), Text(_), ..]);
            // `{ exec, spawn } = …` binds them under their own names.
            let rest = &after[arguments::until(after, "").map_or(0, <[_]>::len)..];
            let is_bound = after.first().is_some_and(|next| next.is_in(",}\n"))
                && rest.starts_with(&[Sign('}'), Sign('=')]);
            return (is_field || is_key || (is_import || is_bound) && form != Form::Hidden)
                .then_some(());
        };
        let family = self.language.family;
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
}

/// Code, and where each name is used.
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
