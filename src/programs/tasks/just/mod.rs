//! just: finds the justfile, evaluates its variables, and follows recipes and their dependencies.
//!
//! Only the core of the language is read. Any other statement or setting, such as `mod`, makes the
//! whole file a gap, and any other attribute its recipe.

mod evaluate;
mod file;
mod lexer;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use self::file::{Justfile, Recipe};
use self::lexer::Token::{Group, Name, Sign};
use self::lexer::unreadable;
use super::disk::{ancestors, file_argument, join};
use super::plan::{Plan, Planner, Site, not_followed};
use super::values::data;
use crate::answer::Known;
use crate::fs::paths::parent;
use crate::names::is_among;
use crate::registry::Role;
use crate::word::Word;

const FILE_NAMES: [&str; 6] =
    ["justfile", "Justfile", ".justfile", "JUSTFILE", ".Justfile", "JustFile"];

/// The options that are followed, and those that do not change what runs.
const OPTIONS: &str = "--justfile --working-directory --quiet --verbose --yes --color --unstable";

/// Likewise for the attributes of a recipe.
const ATTRIBUTES: &str = "default no-cd working-directory positional-arguments private group doc \
    confirm unix linux macos windows no-exit-message no-quiet parallel";

struct Just<'p, 'a> {
    plan: &'p mut Plan<'a>,
    path: &'p Word,
    file: &'p Justfile,
    site: Site,
    /// The variables, as far as they are evaluated or overridden.
    globals: BTreeMap<String, Word>,
    /// Those of the recipe in hand.
    parameters: BTreeMap<String, Word>,
    /// The functions that are being evaluated.
    calling: BTreeSet<String>,
}

impl<'a> Planner<'a> for Just<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let (call, words) = (plan.call, plan.call.args());
    let args = plan.entry()?.spec().stop_at_operand().parse(words);
    if args.has_role(Role::NoRun) {
        return Ok(());
    }
    if let Some(other) = args.options.iter().find(|it| !is_among(it.definition.name(), OPTIONS)) {
        return Err(not_followed(&format!("the option {}", other.definition.name())));
    }
    let mut operands = &words[words.len() - args.operands.len()..];
    let mut globals = BTreeMap::new();
    while let Some((name, value)) = operands.first().and_then(|word| word.split_once('=')) {
        globals.insert(name.require()?.to_owned(), value);
        operands = &operands[1..];
    }
    if operands.first().is_some_and(|first| first.marked().contains('/')) {
        return Err(not_followed("a recipe in another directory"));
    }
    let setting = |option, variable| args.value(option).cloned().or(call.env.get(variable));
    let start = plan.directory(None)?;
    let paths: Vec<_> = match setting("--justfile", "JUST_JUSTFILE") {
        Some(path) => vec![call.path(&file_argument(&path))],
        None => ancestors(&start).flat_map(|at| FILE_NAMES.map(|name| join(&at, name))).collect(),
    };
    for path in &paths {
        let mut file = Justfile::default();
        if file.import(path, plan)? {
            let directory = match setting("--working-directory", "JUST_WORKING_DIRECTORY") {
                Some(directory) => call.path(&directory),
                None if path.is("/dev/stdin") => start,
                None => parent(path),
            };
            let (site, (parameters, calling)) = (Site::new("just", directory), Default::default());
            let mut just = Just { plan, path, file: &file, site, globals, parameters, calling };
            return just.run_all(operands);
        }
    }
    Ok(())
}

impl Just<'_, '_> {
    /// Runs the recipes that `operands` name, each of which is followed by its arguments.
    fn run_all(&mut self, mut operands: &[Word]) -> Known<()> {
        let file = self.file;
        if let Some([Group(_, command)]) = file.settings.get("shell").map(Vec::as_slice) {
            let command = self.list(command)?.iter().map(|word| self.plan.plain(word)).collect();
            self.site.interpret_with(command);
        }
        // just evaluates every variable before any recipe. Backticks run at that point.
        for name in file.variables.keys() {
            let value = self.variable(name)?;
            if file.exported.contains(name) || file.is_set("export") {
                self.site.set(name, self.plan.plain(&value));
            }
        }
        let default = file.recipes.iter().find(|it| it.has("default")).or(file.recipes.first());
        if let Some(recipe) = default.filter(|_| operands.is_empty()) {
            self.run(&recipe.name.as_str().into(), &[])?;
        }
        while let Some((name, args)) = operands.split_first() {
            operands = self.run(name, args)?;
        }
        // An argument that splits may go on to name any recipe.
        let split = self.plan.call.args().iter().find(|word| word.may_split());
        split.map_or(Ok(()), |word| self.run(&data(word.holes()[0].source()), &[]).map(drop))
    }

    /// Runs the recipes that `name` may stand for, and gives the `args` that are left over.
    fn run<'w>(&mut self, name: &Word, args: &'w [Word]) -> Known<&'w [Word]> {
        let (file, mut left) = (self.file, args);
        let name = file.aliases.get(name.marked()).map_or(name.clone(), |own| own.as_str().into());
        self.plan.spend(file.recipes.len())?;
        for (index, recipe) in file.recipes.iter().enumerate() {
            let (outer, mut rest) = (take(&mut self.parameters), args);
            self.run_if(name.equals(&recipe.name), |just| {
                just.nested(|just| just.run_recipe(index, recipe, &mut rest))
            })?;
            self.parameters = outer;
            if name.is(&recipe.name) {
                left = rest;
            }
        }
        Ok(left)
    }

    fn run_recipe(&mut self, index: usize, recipe: &Recipe, args: &mut &[Word]) -> Known<()> {
        if let Some(name) = recipe.attributes.keys().find(|name| !is_among(name, ATTRIBUTES)) {
            return Err(not_followed(&format!("just's attribute [{name}]")));
        }
        let site = self.bind(recipe, args)?;
        let key = self.parameters.values().cloned().chain([index.to_string().into()]);
        if !self.plan.is_first_visit(key.collect()) {
            return Ok(());
        }
        let mut halves = recipe.dependencies.split(|token| *token == Sign("&&"));
        halves.next().into_iter().flatten().try_for_each(|call| self.run_dependency(call))?;
        self.run_body(&recipe.body, &site)?;
        halves.flatten().try_for_each(|call| self.run_dependency(call))
    }

    /// Runs `name` or `(name arguments)`.
    fn run_dependency(&mut self, call: &lexer::Token) -> Known<()> {
        let call = if let Group(_, inside) = call { inside } else { std::slice::from_ref(call) };
        let [Name(name), tokens @ ..] = call else { return Err(unreadable()) };
        let (mut tokens, mut args) = (tokens, Vec::new());
        while !tokens.is_empty() {
            args.push(self.expression(&mut tokens)?);
        }
        self.run(&name.as_str().into(), &args).map(drop)
    }

    fn run_body(&mut self, body: &str, site: &Site) -> Known<()> {
        if body.starts_with("#!") {
            let script = self.interpolate(body)?;
            return self.plan.run_script(&script, site);
        }
        let mut lines = body.lines();
        while let Some(first) = lines.next() {
            if first.starts_with('#') && self.file.is_set("ignore-comments") {
                continue;
            }
            let mut line = first.trim_start_matches(['@', '-']).to_owned();
            while line.ends_with('\\') {
                line.pop();
                line += lines.next().unwrap_or("").trim_start();
            }
            match self.interpolate(&line) {
                Ok(text) => self.plan.run(&text, site)?,
                Err(reason) => self.plan.recover(reason, site)?,
            }
        }
        Ok(())
    }

    /// Takes the values of the parameters off `args`, and says how the body runs.
    fn bind(&mut self, recipe: &Recipe, args: &mut &[Word]) -> Known<Site> {
        let (mut signs, mut positional) = (String::new(), Vec::new());
        let mut site = self.site.renamed(&format!("just {}", recipe.name));
        let mut parameters = &recipe.parameters[..];
        while let Some(token) = parameters.split_off_first() {
            let Name(name) = token else {
                signs += if let Sign(sign) = token { sign } else { return Err(unreadable()) };
                continue;
            };
            let count = if signs.contains(['+', '*']) { args.len() } else { args.len().min(1) };
            let mut values = args.split_off(..count).unwrap_or_default().to_vec();
            if let [Sign("="), rest @ ..] = parameters {
                let is_call = matches!(rest, [Name(_), Group('(', _), ..]);
                let default = rest.split_at_checked(1 + usize::from(is_call));
                let (default, rest) = default.ok_or_else(unreadable)?;
                parameters = rest;
                values.extend(values.is_empty().then(|| self.evaluate(default)).transpose()?);
            }
            positional.extend(values.iter().map(|value| self.plan.plain(value)));
            let value = Word::join(&values, " ");
            if std::mem::take(&mut signs).contains('$') || self.file.is_set("export") {
                site.set(name, self.plan.plain(&value));
            }
            self.parameters.insert(name.clone(), value);
        }
        if self.file.is_set("positional-arguments") || recipe.has("positional-arguments") {
            site.pass(&positional);
        }
        if recipe.has("no-cd") {
            site.directory = self.plan.call.cwd.clone();
        }
        if let Some(tokens) = recipe.attributes.get("working-directory") {
            let directory = self.evaluate(tokens)?;
            site.directory = self.plan.plain(&directory).path_from(&site.directory);
        }
        Ok(site)
    }
}
