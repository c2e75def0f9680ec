//! just's recipes.

mod evaluate;
mod file;
mod lexer;
mod recipe;

use std::collections::HashSet;

use self::evaluate::{Scope, Values};
use self::file::{Dependency, Justfile, Recipe};
use self::lexer::bracketed;

use super::disk::{ancestors, join};
use super::plan::{Plan, Planner, Site};
use crate::answer::Known;
use crate::options::{Parsed, Spec};
use crate::programs::Code;
use crate::programs::paths::parent;
use crate::word::Word;

pub(super) const OPTIONS: Spec = Spec::pflag(
    "-f,--justfile= -d,--working-directory= -g,--global-justfile --set== --no-deps -c,--command \
     --evaluate --choose --shell= --shell-arg= --color= --command-color= --chooser= --ceiling= \
     --cygpath= --alias-style= --dotenv-filename= -E,--dotenv-path= --dump-format= --group= \
     --list-heading= --list-prefix= --tempdir= --timestamp-format= -q,--quiet -v,--verbose --yes \
     -u,--unsorted --unstable --no-dotenv --check -n,--dry-run@idle -h,--help@idle -V,--version@idle \
     -l,--list@idle -s,--show@idle -e,--edit@idle --summary@idle --dump@idle --json@idle --fmt@idle \
     --init@idle --groups@idle --variables@idle --usage@idle --man@idle --changelog@idle \
     --completions@idle",
);

struct Just<'p, 'a> {
    plan: &'p mut Plan<'a>,
    root: Word,
    follows_dependencies: bool,
    /// Each recipe runs once for each list of arguments.
    reached: HashSet<(Word, usize, Vec<String>, bool)>,
}

/// A justfile whose variables are evaluated.
struct Module {
    file: Justfile,
    globals: std::cell::RefCell<Values>,
    site: Site,
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let words = plan.call.args();
    let args = OPTIONS.stop_at_operand().parse(words);
    if args.has_role("idle") {
        return Ok(());
    }
    let mut operands: Vec<_> = args.operands.iter().map(|word| plan.marks.import(word)).collect();
    let mut overrides = Values::new();
    for given in args.options.iter().filter(|given| given.definition.is("--set")) {
        let pair = words.get(given.index + 1).zip(given.value.as_ref());
        overrides
            .extend(pair.map(|(name, value)| (name.prefix().to_owned(), plan.marks.import(value))));
    }
    let count = operands.iter().take_while(|operand| operand.contains('=')).count();
    for assignment in operands.drain(..count) {
        overrides.extend(
            assignment.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    // `just path/to/recipe` searches from that directory.
    let mut start = None;
    if let Some(slash) =
        operands.first().and_then(|first| first.rfind('/')).filter(|_| !args.has("--command"))
    {
        start = Some(plan.marks.word(operands[0].drain(..=slash).as_str()));
        operands.drain(..usize::from(operands[0].is_empty()));
    }
    let mut start = plan.directory(&start)?;
    while let Some(file) = find(&args, &start, plan)? {
        let is_lacking = |name: &String| !file.defines(name.split("::").next().unwrap_or(name));
        let above = parent(&parent(&file.path));
        if file.is_set("fallback")
            && operands.first().is_some_and(is_lacking)
            && above != start
            && !args.has("--justfile")
        {
            start = above;
            continue;
        }
        let directory = match args.value("--working-directory") {
            Some(directory) => plan.call.path(directory),
            None if args.has("--global-justfile") => plan.call.cwd.clone(),
            None => parent(&file.path),
        };
        let follows_dependencies = !args.has("--no-deps");
        let mut just =
            Just { plan, root: file.path.clone(), follows_dependencies, reached: HashSet::new() };
        let module = just.open(file, directory, overrides)?;
        if args.has("--command") {
            just.plan
                .launch(Code::Argv(args.operands.iter().copied().cloned().collect()), &module.site);
        } else if args.has("--choose") {
            let choice = just.plan.marks.data("the recipe that is chosen");
            just.run_words(&module, &[choice])?;
        } else if !args.has("--evaluate") {
            just.run_words(&module, &operands)?;
        }
        break;
    }
    Ok(())
}

fn find(args: &Parsed, start: &Word, plan: &mut Plan) -> Known<Option<Justfile>> {
    let home = plan.call.env.get("HOME").filter(|_| args.has("--global-justfile"));
    let paths: Vec<_> =
        match (args.value("--justfile").cloned().or(plan.call.env.get("JUST_JUSTFILE")), home) {
            (Some(path), _) => vec![plan.call.path(&path)],
            (_, Some(home)) => [".config/just/justfile", "justfile", ".justfile"]
                .map(|name| join(&home, name))
                .into(),
            _ => ancestors(start)
                .flat_map(|directory| {
                    ["justfile", "Justfile", ".justfile", "JUSTFILE", ".Justfile"]
                        .map(|name| join(&directory, name))
                })
                .collect(),
        };
    paths.iter().find_map(|path| Justfile::load(path, plan).transpose()).transpose()
}

impl Justfile {
    fn defines(&self, name: &str) -> bool {
        self.aliases.contains_key(name)
            || self.modules.contains_key(name)
            || self.recipes.iter().any(|recipe| recipe.name == name)
    }
}

impl<'a> Planner<'a> for Just<'_, 'a> {
    fn plan(&mut self) -> &mut Plan<'a> {
        self.plan
    }
}

impl<'a> Just<'_, 'a> {
    /// Evaluates every variable, as just does before any recipe. Backticks run at that point.
    fn open(&mut self, file: Justfile, directory: Word, mut globals: Values) -> Known<Module> {
        let site = Site::new("just", directory);
        let mut scope = Scope {
            plan: self.plan,
            file: &file,
            source: &file.path,
            root: &self.root,
            site,
            globals: &mut globals,
            parameters: Values::new(),
        };
        if let Some(tokens) = file.settings.get("working-directory") {
            let directory = scope.expression(&mut &tokens[..])?;
            scope.site.directory =
                scope.plan.marks.word(&directory).path_from(&scope.site.directory);
        }
        if let Some((inside, _)) = file.settings.get("shell").and_then(|tokens| bracketed(tokens)) {
            let command =
                scope.list(inside)?.iter().map(|word| scope.plan.marks.word(word)).collect();
            scope.site.interpret_with(command);
        }
        for (name, variable) in &file.variables {
            let is_exported = variable.is_exported || file.is_set("export");
            if is_exported || !file.is_set("lazy") {
                let value = scope.variable(name)?;
                if is_exported {
                    scope.site.set(name, scope.plan.marks.word(&value));
                }
            }
        }
        let site = scope.site;
        Ok(Module { file, globals: globals.into(), site })
    }

    /// Runs what the command line names: recipes, each followed by its arguments.
    fn run_words(&mut self, module: &Module, mut words: &[String]) -> Known<()> {
        loop {
            let (name, args) = words.split_first().map_or(("", words), |(name, args)| (name, args));
            let used = self.run_path(module, name, args)?;
            words = &args[used..];
            if words.is_empty() {
                return Ok(());
            }
        }
    }

    /// Runs `module::recipe`, or for no name the default one, and says how many `args` it took.
    fn run_path(&mut self, module: &Module, path: &str, args: &[String]) -> Known<usize> {
        self.nested(|just| just.resolve(module, path, args))
    }

    fn resolve(&mut self, module: &Module, path: &str, args: &[String]) -> Known<usize> {
        let file = &module.file;
        let (name, inner) =
            path.split_once("::").map_or((path, None), |(name, inner)| (name, Some(inner)));
        if let Some(target) = file.aliases.get(name) {
            return self.run_path(module, &target.join("::"), args);
        }
        if let Some(found) = file.module(name, self.plan)? {
            let directory = parent(&found.path);
            let found = self.open(found, directory, Values::new())?;
            return match (inner, args) {
                (None, [inner, args @ ..]) => Ok(1 + self.run_path(&found, inner, args)?),
                _ => self.run_path(&found, inner.unwrap_or(""), args),
            };
        }
        self.plan.spend(file.recipes.len())?;
        let default =
            || file.recipes.iter().find(|recipe| recipe.has("default")).or(file.recipes.first());
        let wanted =
            if name.is_empty() { default().map_or("", |recipe| &recipe.name) } else { name };
        let (wanted, mut used) = (self.plan.marks.word(wanted), 0);
        let is_for_us = |recipe: &&Recipe| {
            !recipe.has("windows")
                || ["unix", "linux", "macos"].iter().any(|system| recipe.has(system))
        };
        for recipe in file.recipes.iter().filter(is_for_us) {
            let takes_all = recipe.has("arg")
                || recipe.parameters.iter().any(|parameter| parameter.is_variadic);
            let count =
                if takes_all { args.len() } else { args.len().min(recipe.parameters.len()) };
            self.given(wanted.equals(&recipe.name), |just| {
                just.run_recipe(module, recipe, &args[..count])
            })?;
            if wanted.is(&recipe.name) {
                used = count;
            }
        }
        Ok(used)
    }

    fn run_recipe(&mut self, module: &Module, recipe: &Recipe, args: &[String]) -> Known<()> {
        let key = (recipe.file.clone(), recipe.position, args.to_vec(), self.plan.is_in_doubt());
        if !self.reached.insert(key) {
            return Ok(());
        }
        let (parameters, site) = self.in_scope(module, recipe, Values::new(), |scope| {
            scope.bind(recipe, args)?;
            Ok((scope.parameters.clone(), scope.site.clone()))
        })?;
        let dependencies = |just: &mut Self, list: &[Dependency]| {
            for dependency in list.iter().filter(|_| just.follows_dependencies).collect::<Vec<_>>()
            {
                let args = just.in_scope(module, recipe, parameters.clone(), |scope| {
                    let mut tokens = &dependency.arguments[..];
                    std::iter::from_fn(|| {
                        (!tokens.is_empty()).then(|| scope.expression(&mut tokens))
                    })
                    .collect::<Known<Vec<_>>>()
                })?;
                just.run_path(module, &dependency.path.join("::"), &args)?;
            }
            Known::Ok(())
        };
        dependencies(self, &recipe.before)?;
        self.in_scope(module, recipe, parameters.clone(), |scope| scope.run_body(recipe, site))?;
        dependencies(self, &recipe.after)
    }

    fn in_scope<T>(
        &mut self,
        module: &Module,
        recipe: &Recipe,
        parameters: Values,
        work: impl FnOnce(&mut Scope<'_, 'a>) -> Known<T>,
    ) -> Known<T> {
        let via = Site::new(&format!("just {}", recipe.name), Word::default()).via;
        let site = Site { via, ..module.site.clone() };
        let globals = &mut module.globals.borrow_mut();
        work(&mut Scope {
            plan: self.plan,
            file: &module.file,
            source: &recipe.file,
            root: &self.root,
            site,
            globals,
            parameters,
        })
    }
}
