//! Binds a recipe's parameters, and runs its body.

use super::evaluate::Scope;
use super::file::Recipe;
use super::lexer::bracketed;
use crate::answer::Known;
use crate::programs::tasks::plan::Site;
use crate::word::Word;

impl Scope<'_, '_> {
    /// Gives the parameters their values, and sets the site up for the body.
    pub fn bind(&mut self, recipe: &Recipe, mut args: &[Word]) -> Known<()> {
        // `[arg("x", long)]` turns parameters into options, which are not matched up here.
        let has_options =
            recipe.attributes("arg").flatten().any(|token| token.is("long") || token.is("short"));
        let is_unclear = has_options && args.iter().any(|arg| arg.marked().starts_with('-'));
        let (given, mut positional) = (args, Vec::new());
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
                self.site.set(&parameter.name, self.plan.plain(&value));
            }
            self.parameters.insert(parameter.name.clone(), value);
        }
        if self.file.is_set("positional-arguments") || recipe.has("positional-arguments") {
            self.site.pass(&positional);
        }
        for pair in recipe.attributes("env") {
            if let [name, value] = &self.list(pair)?[..] {
                self.site.set(name.marked(), self.plan.plain(value));
            }
        }
        if recipe.has("no-cd") || self.file.is_set("no-cd") {
            self.site.directory = self.plan.call.cwd.clone();
        }
        for mut tokens in recipe.attributes("working-directory") {
            let directory = self.expression(&mut tokens)?;
            self.site.directory = self.plan.plain(&directory).path_from(&self.site.directory);
        }
        Ok(())
    }

    pub fn run_body(&mut self, recipe: &Recipe, site: Site) -> Known<()> {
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
