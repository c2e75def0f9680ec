//! The names under which code knows the modules and functions that start a process.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use super::languages::{Family, Language};
use super::lexer::Token::{self, Name, Sign, Text};

/// Functions that give the module that a string names.
const LOADERS: &str = "require import __import__ import_module modules getBuiltinModule";

/// How a function that starts a process takes its command. See [`Language::starters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    First,
    All,
    Named,
    Code,
    Hidden,
}

pub(super) struct Imports {
    /// Each is a module (or `*`, or none), a function and its form.
    starters: Vec<(&'static str, &'static str, Form)>,
    modules: BTreeMap<SmolStr, &'static str>,
    functions: BTreeMap<SmolStr, Form>,
    /// Modules all of whose functions were imported.
    opened: Vec<&'static str>,
}

impl Imports {
    pub fn new(language: &Language) -> Imports {
        let starter = |entry: &'static str| {
            let (path, form) = entry.split_once('=')?;
            let (module, function) = path.split_once('.').unwrap_or(("", path));
            let form = match form {
                "first" => Form::First,
                "all" => Form::All,
                "named" => Form::Named,
                "code" => Form::Code,
                _ => Form::Hidden,
            };
            Some((module, function, form))
        };
        let starters: Vec<_> =
            language.starters.split_ascii_whitespace().filter_map(starter).collect();
        // Until it is imported, a short name such as `git`, `os` or `vm` may as well be a variable.
        let is_global =
            |module: &&str| module.starts_with(char::is_uppercase) || module.ends_with("process");
        let modules = starters.iter().map(|starter| starter.0).filter(is_global);
        let modules = modules.map(|module| (module.into(), module)).collect();
        Imports { starters, modules, functions: BTreeMap::new(), opened: vec![""] }
    }

    pub fn is_module(&self, name: &str) -> bool {
        self.modules.contains_key(name)
    }

    /// The form of the plain function `name`.
    pub fn function(&self, name: &str) -> Option<Form> {
        let opened = || self.opened.iter().find_map(|module| self.form(module, name));
        self.functions.get(name).copied().or_else(opened)
    }

    /// The form of `receiver.name`.
    pub fn method(&self, receiver: Option<&str>, name: &str) -> Option<Form> {
        let module = receiver.and_then(|receiver| self.modules.get(receiver));
        let reflects = module.is_some()
            && matches!(name, "__dict__" | "__getattribute__" | "default" | "then");
        let own = module.and_then(|module| self.form(module, name));
        own.or_else(|| self.form("*", name)).or(reflects.then_some(Form::Hidden))
    }

    fn form(&self, module: &str, name: &str) -> Option<Form> {
        let fits = |function: &str| {
            function.strip_suffix('*').map_or(function == name, |start| name.starts_with(start))
        };
        self.starters
            .iter()
            .find(|(own, function, _)| *own == module && fits(function))
            .map(|starter| starter.2)
    }

    fn listed(&self, name: &str) -> Option<&'static str> {
        let name = name.strip_prefix("node:").unwrap_or(name);
        self.starters
            .iter()
            .map(|starter| starter.0)
            .find(|&module| module == name && name.len() > 1)
    }

    /// Learns from the imports in `tokens`, and gives the tokens back without them.
    pub fn take_from(&mut self, tokens: &[Token], family: Family) -> Vec<Token> {
        let (mut kept, mut rest) = (Vec::with_capacity(tokens.len()), tokens);
        while let [token, after @ ..] = rest {
            rest = match (token, after) {
                (_, [Sign('(' | '['), Text(name), Sign(')' | ']'), after @ ..])
                    if token.is_any(LOADERS)
                        && let Some(module) = self.listed(name) =>
                {
                    while let [.., _, Sign('.')] = kept.as_slice() {
                        kept.truncate(kept.len() - 2);
                    }
                    kept.pop_if(|last| last.is_any("await"));
                    self.modules.insert(module.into(), module);
                    self.mention(module, Name(module.into()), after, &mut kept)
                }
                (_, [Text(name), after @ ..])
                    if token.is_any("from")
                        && let Some(module) = self.listed(name) =>
                {
                    let start =
                        binding_start(&kept, |token| token.is_any("import")).unwrap_or(kept.len());
                    let names = kept.split_off(start);
                    self.bind_pattern(module, names.get(1..).unwrap_or_default());
                    after
                }
                _ if family == Family::Python && token.is_any("import") => {
                    self.python(after, &mut kept)
                }
                (Name(name), _) if let Some(&module) = self.modules.get(name) => {
                    self.mention(module, token.clone(), after, &mut kept)
                }
                _ => {
                    kept.push(token.clone());
                    after
                }
            };
        }
        kept
    }

    /// Keeps the mention of a module, unless it only binds names: `cp = …` or `{ exec } = …`.
    fn mention<'t>(
        &mut self,
        module: &'static str,
        token: Token,
        after: &'t [Token],
        kept: &mut Vec<Token>,
    ) -> &'t [Token] {
        let start = match kept.as_slice() {
            _ if after.first().is_some_and(|next| !next.is_in(";,\n")) => None,
            [.., Sign('.'), _, _] => None,
            [.., Name(_), Sign('=')] => Some(kept.len() - 2),
            [.., Sign('}'), Sign('=')] => binding_start(kept, |token| token.is_in("{")),
            _ => None,
        };
        match start {
            Some(start) => {
                kept.pop();
                self.bind_pattern(module, &kept.split_off(start));
            }
            None => kept.push(token),
        }
        after
    }

    /// JavaScript's `cp`, `* as cp` and `{ exec, spawn: run, fork as split }`.
    fn bind_pattern(&mut self, module: &'static str, pattern: &[Token]) {
        let (whole, parts) = pattern
            .split_at(pattern.iter().position(|token| token.is_in("{")).unwrap_or(pattern.len()));
        let names = whole.iter().filter_map(Token::name).filter(|&name| name != "as");
        self.modules.extend(names.map(|name| (name.into(), module)));
        self.bind_functions(module, parts);
    }

    fn bind_functions(&mut self, module: &'static str, list: &[Token]) {
        for item in list.split(|token| token.is_in(",")) {
            let names = || item.iter().filter_map(Token::name);
            match (names().next(), names().next_back()) {
                (Some("default"), Some(alias)) => drop(self.modules.insert(alias.into(), module)),
                (Some(name), Some(alias)) => {
                    self.functions.extend(self.form(module, name).map(|form| (alias.into(), form)));
                }
                _ if item.iter().any(|token| token.is_in("*"))
                    && !self.opened.contains(&module) =>
                {
                    self.opened.push(module);
                }
                _ => {}
            }
        }
    }

    /// Reads what follows Python's `import`. A `from module` before it is the end of `kept`.
    fn python<'t>(&mut self, tokens: &'t [Token], kept: &mut Vec<Token>) -> &'t [Token] {
        let ends = if tokens.first().is_some_and(|token| token.is_in("(")) { ")" } else { ";\n" };
        let (list, after) = tokens
            .split_at(tokens.iter().position(|token| token.is_in(ends)).unwrap_or(tokens.len()));
        let path = kept
            .iter()
            .rev()
            .take_while(|token| !token.is_any("from") && !token.is_in(";\n:"))
            .count();
        let source = kept.split_off(kept.len() - path);
        if kept.pop_if(|token| token.is_any("from")).is_some() {
            if let Some(module) = source.first().and_then(|first| self.listed(first.name()?)) {
                self.bind_functions(module, list);
            }
            return after;
        }
        for item in list.split(|token| token.is_in(",")) {
            let (name, alias) = match item {
                [Name(name), keyword, Name(alias)] if keyword.is_any("as") => (name, alias),
                [Name(name), ..] => (name, name),
                _ => continue,
            };
            self.modules.extend(self.listed(name).map(|module| (alias.clone(), module)));
        }
        after
    }
}

/// Where the binding that `tokens` end with starts. It is looked for nearby, so the time stays linear.
fn binding_start(tokens: &[Token], starts: impl Fn(&Token) -> bool) -> Option<usize> {
    const MAX_BINDING_LENGTH: usize = 100;
    let near = tokens.iter().rev().take(MAX_BINDING_LENGTH);
    let back = near.take_while(|token| !token.is_in(";(")).position(starts)?;
    Some(tokens.len() - 1 - back)
}
