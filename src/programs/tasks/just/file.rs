//! What a justfile defines, with what it imports.

use std::collections::BTreeMap;

use super::lexer::Token::{self, Group, Name, Sign, Text};
use super::lexer::{self, unreadable};
use crate::answer::Known;
use crate::fs::paths::parent;
use crate::names::is_among;
use crate::programs::tasks::plan::{Plan, Planner, not_followed};
use crate::word::Word;

/// The settings that are followed, and those that do not change what runs.
const SETTINGS: &str = "shell export positional-arguments ignore-comments dotenv-load \
    dotenv-filename dotenv-path dotenv-required dotenv-override quiet unstable tempdir \
    script-interpreter windows-shell windows-powershell";

#[derive(Debug, Default)]
pub(super) struct Justfile {
    /// In the order of the file. A name may have several, for different systems.
    pub recipes: Vec<Recipe>,
    pub variables: BTreeMap<String, Vec<Token>>,
    /// The parameters and the body of each function that it defines.
    pub functions: BTreeMap<String, [Vec<Token>; 2]>,
    pub exported: Vec<String>,
    pub aliases: BTreeMap<String, String>,
    /// The value of each setting that is on, which is empty for a bare `set name`.
    pub settings: BTreeMap<String, Vec<Token>>,
}

#[derive(Debug)]
pub(super) struct Recipe {
    pub name: String,
    /// Each attribute's arguments, by its name.
    pub attributes: BTreeMap<String, Vec<Token>>,
    /// `$a b="x" +c`
    pub parameters: Vec<Token>,
    /// `first (second a) && last`
    pub dependencies: Vec<Token>,
    pub body: String,
}

impl Recipe {
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.contains_key(attribute)
    }
}

impl Justfile {
    pub fn is_set(&self, setting: &str) -> bool {
        self.settings.contains_key(setting)
    }

    /// Takes in the file at `path`, and says whether it exists.
    pub fn import(&mut self, path: &Word, plan: &mut Plan) -> Known<bool> {
        let Some(text) = plan.read(path)? else { return Ok(false) };
        let (mut rest, mut attributes, mut imports) = (text.as_str(), BTreeMap::new(), Vec::new());
        while !rest.is_empty() {
            let tokens = lexer::tokens(&mut rest, "\n", plan)?;
            match tokens.strip_prefix(&[Sign("@")]).unwrap_or(&tokens) {
                [] => continue,
                [Group('[', list)] => {
                    for attribute in lexer::items(list) {
                        let ([Name(name), Sign(":"), args @ ..] | [Name(name), args @ ..]) =
                            attribute
                        else {
                            return Err(unreadable());
                        };
                        attributes.insert(name.clone(), args.to_vec());
                    }
                    continue;
                }
                [Name(name), Sign(":="), value @ ..] => {
                    self.variables.insert(name.clone(), value.to_vec());
                }
                [Name(name), Group('(', parameters), Sign(":="), body @ ..] => {
                    self.functions.insert(name.clone(), [parameters.clone(), body.to_vec()]);
                }
                [Name(keyword), Name(name), Sign(":="), value @ ..] => {
                    self.declare(keyword, name, value)?
                }
                [Name(keyword), Name(name)] => self.declare(keyword, name, &[])?,
                [Name(keyword), Text(name)] | [Name(keyword), Sign("?"), Text(name)]
                    if keyword == "import" =>
                {
                    imports.push(plan.call.expand_home(name.as_str()).path_from(&parent(path)))
                }
                [Name(name), header @ ..] => {
                    let colon = header.iter().position(|token| *token == Sign(":"));
                    let (parameters, dependencies) = header.split_at(colon.ok_or_else(unreadable)?);
                    let recipe = Recipe {
                        name: name.clone(),
                        attributes: attributes.clone(),
                        parameters: parameters.to_vec(),
                        dependencies: dependencies[1..].to_vec(),
                        body: body(&mut rest),
                    };
                    let is_for_unix = !recipe.has("windows")
                        || ["unix", "linux", "macos"].iter().any(|system| recipe.has(system));
                    self.recipes.extend(is_for_unix.then_some(recipe));
                }
                _ => return Err(unreadable()),
            }
            attributes.clear();
        }
        for import in &imports {
            if plan.is_first_visit(vec![import.clone()]) {
                plan.nested(|plan| self.import(import, plan))?;
            }
        }
        Ok(true)
    }

    /// Takes in `keyword name := value`.
    fn declare(&mut self, keyword: &str, name: &str, value: &[Token]) -> Known<()> {
        match (keyword, value) {
            ("set", [Name(off)]) if off == "false" => {}
            ("set", _) if is_among(name, SETTINGS) => {
                self.settings.insert(name.into(), value.to_vec());
            }
            ("alias", [Name(recipe)]) => _ = self.aliases.insert(name.into(), recipe.clone()),
            ("export", _) => {
                self.exported.push(name.into());
                self.variables.insert(name.into(), value.to_vec());
            }
            _ => return Err(not_followed(&format!("just's `{keyword} {name}`"))),
        }
        Ok(())
    }
}

/// Takes the indented lines off `rest`.
fn body(rest: &mut &str) -> String {
    let lines = rest.split_inclusive('\n').take_while(|line| line.starts_with([' ', '\t', '\n']));
    let body;
    (body, *rest) = rest.split_at(lines.map(str::len).sum());
    lexer::unindented(body)
}
