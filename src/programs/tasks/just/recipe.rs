//! Runs one recipe: binds its parameters, and runs its dependencies and its body.

use super::evaluate::Scope;
use super::file::{Dependency, Recipe};
use super::lexer::bracketed;
use crate::answer::Known;
use crate::programs::tasks::plan::Site;
use crate::word::Word;

impl Scope<'_, '_> {
    pub fn run_recipe(&mut self, recipe: &Recipe, args: &[Word]) -> Known<()> {
        let key = [recipe.file.clone(), recipe.position.to_string().into()];
        if !self.plan.is_first_visit([&key, args].concat()) {
            return Ok(());
        }
        let site = self.bind(recipe, args)?;
        self.run_dependencies(&recipe.before)?;
        self.run_body(recipe, site)?;
        self.run_dependencies(&recipe.after)
    }

    fn run_dependencies(&mut self, dependencies: &[Dependency]) -> Known<()> {
        for dependency in if self.plan.skips_dependencies { &[] } else { dependencies } {
            let (mut tokens, mut args) = (&dependency.arguments[..], Vec::new());
            while !tokens.is_empty() {
                args.push(self.expression(&mut tokens)?);
            }
            self.module.run(&dependency.path, &args, self.plan)?;
        }
        Ok(())
    }

    /// Gives the parameters their values, and says where and how the body runs.
    fn bind(&mut self, recipe: &Recipe, mut args: &[Word]) -> Known<Site> {
        // `[arg("x", long)]` turns parameters into options, which are not matched up here.
        let has_options =
            recipe.attributes("arg").flatten().any(|token| token.is("long") || token.is("short"));
        let is_unclear = has_options && args.iter().any(|arg| arg.marked().starts_with('-'));
        let (given, mut positional, mut site) = (args, Vec::new(), self.site.clone());
        for parameter in &recipe.parameters {
            let taken;
            (taken, args) =
                args.split_at(if parameter.is_variadic { args.len() } else { args.len().min(1) });
            let values = match taken {
                _ if is_unclear || has_options && !taken.is_empty() => {
                    vec![self.plan.computed_from(&parameter.name, given)]
                }
                [] if !parameter.default.is_empty() => {
                    vec![self.expression(&mut &parameter.default[..])?]
                }
                _ => taken.to_vec(),
            };
            positional.extend(values.iter().map(|value| self.plan.plain(value)));
            let value = Word::join(&values, " ");
            if parameter.is_exported || self.file.is_set("export") {
                site.set(&parameter.name, self.plan.plain(&value));
            }
            self.parameters.insert(parameter.name.clone(), value);
        }
        if self.file.is_set("positional-arguments") || recipe.has("positional-arguments") {
            site.pass(&positional);
        }
        for pair in recipe.attributes("env") {
            if let [name, value] = &self.list(pair)?[..] {
                site.set(name.marked(), self.plan.plain(value));
            }
        }
        if recipe.has("no-cd") || self.file.is_set("no-cd") {
            site.directory = self.plan.call.cwd.clone();
        }
        for mut tokens in recipe.attributes("working-directory") {
            let directory = self.expression(&mut tokens)?;
            site.directory = self.plan.plain(&directory).path_from(&site.directory);
        }
        Ok(site)
    }

    fn run_body(&mut self, recipe: &Recipe, site: Site) -> Known<()> {
        if let Some(mut command) = recipe.attributes("script").next() {
            if command.is_empty() {
                let setting = self.file.settings.get("script-interpreter");
                command =
                    setting.and_then(|tokens| bracketed(tokens)).map_or(&[], |(inside, _)| inside);
            }
            let command = if command.is_empty() { vec!["sh".into()] } else { self.list(command)? };
            let body = self.interpolate(&recipe.body)?;
            let script = Word::from("#!").then(Word::join(&command, " ")).then("\n").then(body);
            return self.plan.run_script(&script, &site);
        }
        if recipe.body.starts_with("#!") {
            let script = self.interpolate(&recipe.body)?;
            return self.plan.run_script(&script, &site);
        }
        let mut lines = recipe.body.lines();
        while let Some(first) = lines.next() {
            if first.starts_with('#') && self.file.is_set("ignore-comments") {
                continue;
            }
            let mut line = first.trim_start_matches(['@', '-', '?']).to_owned();
            while line.ends_with('\\') {
                line.pop();
                line += lines.next().unwrap_or("").trim_start();
            }
            match self.interpolate(&line) {
                Ok(text) => self.plan.run(&text, &site)?,
                Err(reason) => self.plan.isolate(reason, &site)?,
            }
        }
        Ok(())
    }
}
