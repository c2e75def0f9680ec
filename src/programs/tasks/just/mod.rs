//! just: finds the justfile, evaluates its variables, and follows recipes and their dependencies.

mod evaluate;
mod file;
mod lexer;
mod recipe;

use std::cell::RefCell;

use self::evaluate::{Scope, Values};
use self::file::Justfile;
use self::lexer::bracketed;

use super::disk::{ancestors, file_argument, join};
use super::plan::{Plan, Planner, Site};
use super::values::data;
use crate::answer::{Cause, Known, Truth};
use crate::options::Parsed;
use crate::programs::Code;
use crate::programs::paths::parent;
use crate::registry::Role;
use crate::word::Word;

/// A justfile whose variables are evaluated.
struct Module {
    file: Justfile,
    /// The justfile that the command started from.
    root: Word,
    /// The variables, as far as they are evaluated or overridden.
    globals: RefCell<Values>,
    site: Site,
}

pub(super) fn plan(plan: &mut Plan) -> Known<()> {
    let words = plan.call.args();
    let args = plan.entry()?.spec().stop_at_operand().parse(words);
    if args.has_role(Role::NoRun) {
        return Ok(());
    }
    if ["--choose", "--global-justfile", "--shell"].iter().any(|option| args.has(option)) {
        return Err(Cause::Unlisted.because("what just runs with this option is not known"));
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
    let Some(file) = find(&args, &plan.directory(&start)?, plan)? else { return Ok(()) };
    let directory = match setting(&args, "--working-directory", "JUST_WORKING_DIRECTORY", plan) {
        Some(directory) => plan.call.path(&directory),
        None if file.path.is("/dev/stdin") => plan.call.cwd.clone(),
        None => parent(&file.path),
    };
    plan.skips_dependencies = args.has("--no-deps");
    let module = Module::open(file.path.clone(), file, directory, overrides, plan)?;
    let doubt = Cause::File.because("some versions of just evaluate the variables of every module");
    plan.given(Truth::Unknown(doubt), |plan| module.open_submodules(plan))?;
    if args.has("--command") {
        plan.launch(Code::Argv(operands), &module.site);
    } else if !args.has("--evaluate") {
        // Recipes, each followed by its arguments.
        let mut rest = &operands[..];
        loop {
            let name = rest.split_off_first().cloned().unwrap_or_default();
            rest = &rest[module.run(&name, rest, plan)?..];
            if rest.is_empty() {
                break;
            }
        }
        // An argument that splits may go on to name any recipe.
        if let Some(word) = words.iter().find(|word| word.may_split()) {
            module.run(&data(word.holes()[0].source()), &[], plan)?;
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

impl Module {
    /// Evaluates every variable, as just does before any recipe. Backticks run at that point.
    fn open(
        root: Word,
        file: Justfile,
        directory: Word,
        overrides: Values,
        plan: &mut Plan,
    ) -> Known<Module> {
        let site = Site::new("just", directory);
        let module = Module { file, root, globals: overrides.into(), site };
        let file = &module.file;
        let mut scope = Scope::new(&module, &file.path, "just", plan);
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
        Ok(Module { site, ..module })
    }

    fn submodule(&self, name: &str, plan: &mut Plan) -> Known<Option<Module>> {
        let Some(file) = self.file.module(name, plan)? else { return Ok(None) };
        let directory = parent(&file.path);
        Module::open(self.root.clone(), file, directory, Values::new(), plan).map(Some)
    }

    fn open_submodules(&self, plan: &mut Plan) -> Known<()> {
        self.file.modules.keys().try_for_each(|name| match self.submodule(name, plan)? {
            Some(module) => plan.nested(|plan| module.open_submodules(plan)),
            None => Ok(()),
        })
    }

    /// Runs `module::recipe`, or for no name the default one, and says how many `args` it took.
    fn run(&self, path: &Word, args: &[Word], plan: &mut Plan) -> Known<usize> {
        plan.nested(|plan| self.resolve(path, args, plan))
    }

    fn resolve(&self, path: &Word, args: &[Word], plan: &mut Plan) -> Known<usize> {
        let file = &self.file;
        let (name, inner) = match path.marked().find("::") {
            Some(at) => (path.slice(..at), Some(path.slice(at + 2..))),
            None => (path.clone(), None),
        };
        if let Some(target) = file.aliases.get(name.marked()) {
            return self.run(target, args, plan);
        }
        if let Some(found) = self.submodule(name.marked(), plan)? {
            return match (inner, args) {
                (None, [inner, args @ ..]) => Ok(1 + found.run(inner, args, plan)?),
                (inner, _) => found.run(&inner.unwrap_or_default(), args, plan),
            };
        }
        plan.spend(file.recipes.len())?;
        // A name that is not known may lead into any module.
        for other in file.modules.keys().filter(|_| name.known().is_none()) {
            let path = Word::from(format!("{other}::")).then(data("a recipe of the module"));
            plan.given(name.equals(other), |plan| self.run(&path, args, plan).map(drop))?;
        }
        let recipes = || file.recipes.iter().filter(|recipe| recipe.is_for_unix());
        let default = || recipes().find(|recipe| recipe.has("default")).or(recipes().next());
        let wanted = match name.is("") {
            true => default().map(|recipe| recipe.name.as_str().into()).unwrap_or_default(),
            false => plan.plain(&name),
        };
        if file.is_set("fallback") && !recipes().any(|recipe| wanted.is(&recipe.name)) {
            return Err(Cause::File.because("just falls back to a justfile in a parent directory"));
        }
        let mut used = 0;
        for recipe in recipes() {
            let takes_all =
                recipe.has("arg") || recipe.parameters.iter().any(|own| own.is_variadic);
            let count =
                if takes_all { args.len() } else { args.len().min(recipe.parameters.len()) };
            plan.given(wanted.equals(&recipe.name), |plan| {
                let name = format!("just {}", recipe.name);
                Scope::new(self, &recipe.file, &name, plan).run_recipe(recipe, &args[..count])
            })?;
            if wanted.is(&recipe.name) {
                used = count;
            }
        }
        Ok(used)
    }
}
