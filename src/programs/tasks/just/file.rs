//! What a justfile defines, with what it imports.

use std::collections::BTreeMap;

use super::lexer::{self, Token, bracketed, split};
use crate::answer::{Cause, Known};
use crate::programs::paths::parent;
use crate::programs::tasks::disk::{invalid, normalized};
use crate::programs::tasks::plan::{Plan, Planner};
use crate::word::Word;

#[derive(Debug, Default)]
pub(super) struct Justfile {
    pub path: Word,
    /// In the order of the file. A name may have several, for different systems.
    pub recipes: Vec<Recipe>,
    pub variables: BTreeMap<String, Variable>,
    pub aliases: BTreeMap<String, Word>,
    /// Each module's name, and the paths at which its file may be.
    pub modules: BTreeMap<String, Vec<Word>>,
    /// The tokens of each setting's value, which are none for a bare `set name`.
    pub settings: BTreeMap<String, Vec<Token>>,
    /// The parameters and the body of each function that it defines.
    pub functions: BTreeMap<String, (Vec<String>, Vec<Token>)>,
    /// The files that were imported, so that a cycle ends.
    read: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Variable {
    pub value: Vec<Token>,
    pub is_exported: bool,
    pub is_eager: bool,
}

#[derive(Debug, Default)]
pub(super) struct Recipe {
    pub name: String,
    pub file: Word,
    /// How many recipes come before it.
    pub position: usize,
    /// Each attribute's name, then its arguments.
    attributes: Vec<Vec<Token>>,
    pub parameters: Vec<Parameter>,
    pub before: Vec<Dependency>,
    pub after: Vec<Dependency>,
    pub body: String,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub default: Vec<Token>,
    pub is_variadic: bool,
    pub is_exported: bool,
}

#[derive(Debug)]
pub(super) struct Dependency {
    /// `recipe` or `module::recipe`.
    pub path: Word,
    /// One expression after another.
    pub arguments: Vec<Token>,
}

impl Recipe {
    /// The arguments of each use of the attribute `name`.
    pub fn attributes(&self, name: &str) -> impl Iterator<Item = &[Token]> {
        let uses = self.attributes.iter().filter(move |tokens| tokens[0].is(name));
        uses.map(|tokens| {
            bracketed(&tokens[1..])
                .map_or(tokens.get(2..).unwrap_or_default(), |(inside, _)| inside)
        })
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes(attribute).next().is_some()
    }

    pub fn is_for_unix(&self) -> bool {
        !self.has("windows") || ["unix", "linux", "macos"].iter().any(|system| self.has(system))
    }
}

impl Justfile {
    pub fn load(path: &Word, plan: &mut Plan) -> Known<Option<Justfile>> {
        let mut file = Justfile { path: path.clone(), ..Justfile::default() };
        Ok(file.import(path, plan)?.then_some(file))
    }

    pub fn is_set(&self, setting: &str) -> bool {
        self.settings
            .get(setting)
            .is_some_and(|value| !value.first().is_some_and(|token| token.is("false")))
    }

    /// Takes in the file at `path`, and says whether it exists.
    fn import(&mut self, path: &Word, plan: &mut Plan) -> Known<bool> {
        let Some(text) = plan.read(path)? else { return Ok(false) };
        let key = normalized(path.prefix());
        if self.read.contains(&key) {
            return Ok(true);
        }
        self.read.push(key);
        let (mut rest, mut attributes, mut imports) = (text.as_str(), Vec::new(), Vec::new());
        while !rest.is_empty() {
            let tokens = lexer::tokens(&mut rest, "\n").ok_or_else(|| invalid(path))?;
            let line: Vec<_> =
                tokens.iter().filter(|token| !token.is("?")).take(4).cloned().collect();
            let place = |name: &str| plan.call.expand_home(name).path_from(&parent(path));
            let assigned = tokens.iter().position(|token| token.is(":="));
            match (&line[..], assigned) {
                ([], _) => continue,
                ([Token::Sign("["), ..], _) => {
                    let (inside, _) = bracketed(&tokens).ok_or_else(|| invalid(path))?;
                    attributes.extend(split(inside, ",").map(<[Token]>::to_vec));
                    continue;
                }
                ([word, Token::Name(name), ..], Some(2) | None)
                    if word.is("set") && (assigned.is_some() || line.len() == 2) =>
                {
                    self.settings
                        .insert(name.clone(), tokens.get(3..).unwrap_or_default().to_vec());
                }
                ([word, Token::Name(name), ..], Some(2)) if word.is("alias") => {
                    self.aliases.insert(name.clone(), recipe_path(&tokens[3..]));
                }
                ([Token::Name(name), Token::Sign("("), ..], Some(at)) => {
                    let parameters = tokens[1..at].iter().filter_map(Token::name).map(String::from);
                    self.functions
                        .insert(name.clone(), (parameters.collect(), tokens[at + 1..].to_vec()));
                }
                (_, Some(at)) => {
                    let [is_exported, is_eager] =
                        ["export", "eager"].map(|word| at > 1 && tokens[0].is(word));
                    let name = tokens[..at].last().and_then(Token::name);
                    let variable =
                        Variable { value: tokens[at + 1..].to_vec(), is_exported, is_eager };
                    self.variables.extend(name.map(|name| (name.to_owned(), variable)));
                }
                ([word, Token::Text(name) | Token::Expanded(name)], _)
                    if word.is("import") && !name.contains('$') =>
                {
                    imports.push(place(name))
                }
                ([word, Token::Name(name), source @ ..], _)
                    if word.is("mod") && !tokens.iter().any(|token| token.is(":")) =>
                {
                    let (file, directory) = match source {
                        [Token::Text(source) | Token::Expanded(source)] => (source.clone(), source),
                        _ => (format!("{name}.just"), name),
                    };
                    let inside = ["mod.just", "justfile", "Justfile", ".justfile"]
                        .map(|file| format!("{directory}/{file}"));
                    self.modules.insert(
                        name.clone(),
                        std::iter::once(file).chain(inside).map(|file| place(&file)).collect(),
                    );
                }
                ([word, _], _) if word.is("unexport") => {}
                _ => {
                    let recipe = header(&tokens).ok_or_else(|| invalid(path))?;
                    let attributes = std::mem::take(&mut attributes);
                    let position = self.recipes.len();
                    self.recipes.push(Recipe {
                        file: path.clone(),
                        position,
                        attributes,
                        body: body(&mut rest),
                        ..recipe
                    });
                }
            }
            attributes.clear();
        }
        // What the importing file defines wins.
        let own = std::mem::take(&mut self.variables);
        plan.nested(|plan| {
            imports.iter().try_for_each(|import| self.import(import, plan).map(drop))
        })?;
        self.variables.extend(own);
        Ok(true)
    }

    /// The file of the module `name`.
    pub fn module(&self, name: &str, plan: &mut Plan) -> Known<Option<Justfile>> {
        for path in self.modules.get(name).into_iter().flatten() {
            if path.marked().contains('$') {
                return Err(
                    Cause::File.because(format!("the path of the module {name} is not known"))
                );
            }
            if !plan.is_directory(path)?
                && let Some(file) = Justfile::load(path, plan)?
            {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}

fn recipe_path(tokens: &[Token]) -> Word {
    tokens.iter().filter_map(Token::name).collect::<Vec<_>>().join("::").into()
}

/// `@name $a b="x" +c: first (second a) && last`
fn header(tokens: &[Token]) -> Option<Recipe> {
    let (name, mut rest) =
        tokens.strip_prefix(&[Token::Sign("@")]).unwrap_or(tokens).split_first()?;
    let mut recipe = Recipe { name: name.name()?.to_owned(), ..Recipe::default() };
    while !rest.first()?.is(":") {
        let (signs, after) = rest.split_at(rest.iter().position(|token| token.name().is_some())?);
        let length = match &after[1..] {
            [Token::Sign("="), Token::Name(_), Token::Sign("("), ..] => {
                after.len() - bracketed(&after[3..])?.1.len()
            }
            [Token::Sign("="), Token::Sign("(" | "["), ..] => {
                after.len() - bracketed(&after[2..])?.1.len()
            }
            [Token::Sign("="), _, ..] => 3,
            _ => 1,
        };
        recipe.parameters.push(Parameter {
            name: after[0].name()?.to_owned(),
            default: after.get(2..length).unwrap_or_default().to_vec(),
            is_variadic: signs.iter().any(|sign| sign.is("+") || sign.is("*")),
            is_exported: signs.iter().any(|sign| sign.is("$")),
        });
        rest = &after[length..];
    }
    rest = &rest[1..];
    let mut list = &mut recipe.before;
    while let Some(first) = rest.first() {
        let path_length = |tokens: &[Token]| {
            1 + 2 * tokens.iter().skip(1).step_by(2).take_while(|token| token.is("::")).count()
        };
        let call;
        (call, rest) = match first {
            Token::Sign("(") => bracketed(rest)?,
            _ => rest.split_at_checked(path_length(rest))?,
        };
        if first.is("&&") {
            list = &mut recipe.after;
        } else {
            let (path, arguments) = call.split_at_checked(path_length(call))?;
            list.push(Dependency { path: recipe_path(path), arguments: arguments.to_vec() });
        }
    }
    Some(recipe)
}

/// Takes the indented lines off `rest`.
fn body(rest: &mut &str) -> String {
    let lines = rest.split_inclusive('\n').take_while(|line| line.starts_with([' ', '\t', '\n']));
    let body;
    (body, *rest) = rest.split_at(lines.map(str::len).sum());
    lexer::unindented(body.trim_start_matches('\n'))
}
