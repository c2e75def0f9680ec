//! just: finds the justfile, evaluates its variables, and follows recipes and their dependencies.

mod evaluate;
mod file;
mod lexer;
mod recipe;

use self::evaluate::{Scope, Values};
use self::file::{Dependency, Justfile, Recipe};
use self::lexer::bracketed;

use super::disk::{ancestors, file_argument, join};
use super::plan::{Plan, Planner, Site};
use super::values::data;
use crate::answer::{Cause, Known};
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
    if args.has("--choose") || args.has("--global-justfile") {
        return Err(Cause::Unlisted.because("which recipe just runs with this option is not known"));
    }
    let mut operands: Vec<Word> = args.operands.iter().copied().cloned().collect();
    let mut overrides = Values::new();
    for given in args.options.iter().filter(|given| given.definition.is("--set")) {
        let name = words.get(given.index + 1).map(|name| name.prefix().to_owned());
        overrides.extend(name.zip(given.value.clone()));
    }
    let count = operands.iter().take_while(|operand| operand.marked().contains('=')).count();
    for (name, value) in operands.drain(..count).filter_map(|operand| operand.split_once('=')) {
        overrides.insert(name.require()?.to_owned(), value);
    }
    // `just path/to/recipe` searches from that directory.
    let mut start = None;
    if let Some(first) = operands.first_mut().filter(|_| !args.has("--command"))
        && let Some(slash) = first.marked().rfind('/')
    {
        start = Some(first.slice(..=slash));
        *first = first.slice(slash + 1..);
    }
    let mut start = plan.directory(&start)?;
    let name = operands.first().and_then(|name| name.marked().split("::").next()).unwrap_or("");
    let file = loop {
        let Some(file) = find(&args, &start, plan)? else { return Ok(()) };
        let above = parent(&parent(&file.path));
        let falls_back = file.is_set("fallback") && !name.is_empty() && !file.defines(name);
        if !falls_back || above == start || args.has("--justfile") {
            break file;
        }
        start = above;
    };
    let directory = match setting(&args, "--working-directory", "JUST_WORKING_DIRECTORY", plan) {
        Some(directory) => plan.call.path(&directory),
        None if file.path.is("/dev/stdin") => plan.call.cwd.clone(),
        None => parent(&file.path),
    };
    let follows_dependencies = !args.has("--no-deps");
    let mut just = Just { plan, root: file.path.clone(), follows_dependencies };
    let mut module = just.open(file, directory, overrides)?;
    if let Some(shell) = args.value("--shell") {
        let command = std::iter::once(shell).chain(args.values("--shell-arg")).cloned();
        let option = (!args.has("--shell-arg")).then(|| "-c".into());
        module.site.interpret_with(command.chain(option).collect());
    }
    if args.has("--command") {
        just.plan.launch(Code::Argv(operands), &module.site);
    } else if !args.has("--evaluate") {
        just.run_words(&module, &operands)?;
        // An argument that splits may go on to name any recipe.
        if let Some(word) = words.iter().find(|word| word.may_split()) {
            just.run_words(&module, &[data(word.holes()[0].source())])?;
        }
    }
    Ok(())
}

/// The value of an option, or else of the environment variable that stands for it.
fn setting(args: &Parsed, option: &str, variable: &str, plan: &Plan) -> Option<Word> {
    args.value(option).cloned().or_else(|| plan.call.env.get(variable))
}

fn find(args: &Parsed, start: &Word, plan: &mut Plan) -> Known<Option<Justfile>> {
    const NAMES: [&str; 6] =
        ["justfile", "Justfile", ".justfile", "JUSTFILE", ".Justfile", "JustFile"];
    if let Some(path) = setting(args, "--justfile", "JUST_JUSTFILE", plan) {
        return Justfile::load(&plan.call.path(&file_argument(&path)), plan);
    }
    let mut paths = ancestors(start).flat_map(|directory| NAMES.map(|name| join(&directory, name)));
    paths.find_map(|path| Justfile::load(&path, plan).transpose()).transpose()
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
            calling: Vec::new(),
        };
        if let Some(tokens) = file.settings.get("working-directory") {
            let directory = scope.expression(&mut &tokens[..])?;
            scope.site.directory = scope.plan.plain(&directory).path_from(&scope.site.directory);
        }
        if let Some((inside, _)) = file.settings.get("shell").and_then(|tokens| bracketed(tokens)) {
            let command = scope.list(inside)?.iter().map(|word| scope.plan.plain(word)).collect();
            scope.site.interpret_with(command);
        }
        for (name, variable) in &file.variables {
            let is_exported = variable.is_exported || file.is_set("export");
            if is_exported || variable.is_eager || !file.is_set("lazy") {
                let value = scope.variable(name)?;
                if is_exported {
                    scope.site.set(name, scope.plan.plain(&value));
                }
            }
        }
        let site = scope.site;
        Ok(Module { file, globals: globals.into(), site })
    }

    /// Runs what the command line names: recipes, each followed by its arguments.
    fn run_words(&mut self, module: &Module, mut words: &[Word]) -> Known<()> {
        loop {
            let name = words.split_off_first().cloned().unwrap_or_default();
            words = &words[self.run_path(module, &name, words)?..];
            if words.is_empty() {
                return Ok(());
            }
        }
    }

    /// Runs `module::recipe`, or for no name the default one, and says how many `args` it took.
    fn run_path(&mut self, module: &Module, path: &Word, args: &[Word]) -> Known<usize> {
        self.nested(|just| just.resolve(module, path, args))
    }

    fn resolve(&mut self, module: &Module, path: &Word, args: &[Word]) -> Known<usize> {
        let file = &module.file;
        let (name, inner) = match path.marked().find("::") {
            Some(at) => (path.slice(..at), Some(path.slice(at + 2..))),
            None => (path.clone(), None),
        };
        if let Some(target) = file.aliases.get(name.marked()) {
            return self.run_path(module, target, args);
        }
        if let Some(found) = file.module(name.marked(), self.plan)? {
            let directory = parent(&found.path);
            let found = self.open(found, directory, Values::new())?;
            return match (inner, args) {
                (None, [inner, args @ ..]) => Ok(1 + self.run_path(&found, inner, args)?),
                (inner, _) => self.run_path(&found, &inner.unwrap_or_default(), args),
            };
        }
        self.plan.spend(file.recipes.len())?;
        // A name that is not known may lead into any module.
        for other in file.modules.keys().filter(|_| name.known().is_none()) {
            let path = Word::from(format!("{other}::")).then(data("a recipe of the module"));
            self.given(name.equals(other), |just| just.run_path(module, &path, args).map(drop))?;
        }
        let recipes = || file.recipes.iter().filter(|recipe| recipe.is_for_unix());
        let default = || recipes().find(|recipe| recipe.has("default")).or(recipes().next());
        let wanted = match name.is("") {
            true => default().map(|recipe| recipe.name.as_str().into()).unwrap_or_default(),
            false => self.plan.plain(&name),
        };
        let mut used = 0;
        for recipe in recipes() {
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

    fn run_recipe(&mut self, module: &Module, recipe: &Recipe, args: &[Word]) -> Known<()> {
        let key = [recipe.file.clone(), recipe.position.to_string().into()];
        if !self.plan.is_first_visit([&key, args].concat()) {
            return Ok(());
        }
        let (parameters, site) = self.in_scope(module, recipe, Values::new(), |scope| {
            scope.bind(recipe, args)?;
            Ok((scope.parameters.clone(), scope.site.clone()))
        })?;
        let dependencies = |just: &mut Self, list: &[Dependency]| {
            for dependency in if just.follows_dependencies { list } else { &[] } {
                let args = just.in_scope(module, recipe, parameters.clone(), |scope| {
                    let mut tokens = &dependency.arguments[..];
                    std::iter::from_fn(|| {
                        (!tokens.is_empty()).then(|| scope.expression(&mut tokens))
                    })
                    .collect::<Known<Vec<_>>>()
                })?;
                just.run_path(module, &dependency.path, &args)?;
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
            calling: Vec::new(),
        })
    }
}
