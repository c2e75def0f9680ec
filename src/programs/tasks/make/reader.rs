//! Reads a makefile line by line: directives, assignments, rules and their recipes.

use super::expand::are_equal;
use super::functions::SEPARATOR;
use super::rules::RecipeId;
use super::variables::{Origin, Variable, Variables, unset};
use super::{Make, syntax};
use crate::answer::{Cause, Known, Truth};
use crate::programs::tasks::plan::Planner;
use crate::word::{HOLE, Word};

/// An `if…` whose `endif` has not come yet.
struct Conditional {
    /// Whether the lines of the present arm count.
    is_active: bool,
    /// Some arm is certain to have been taken, so later ones are not.
    is_settled: bool,
    /// The variables before the first arm that was not decided.
    base: Option<Variables>,
    /// The variables after each finished arm.
    ends: Vec<Variables>,
}

/// The state of reading one text.
#[derive(Default)]
struct ReaderState {
    conditionals: Vec<Conditional>,
    /// The recipe that lines with a tab belong to.
    recipe: Option<RecipeId>,
}

impl Make<'_, '_> {
    pub fn read(&mut self, text: &str) -> Known<()> {
        self.nested(|make| {
            let (mut lines, mut state) = (syntax::lines(text), ReaderState::default());
            while let Some(line) = lines.next() {
                let result = make.line(line, &mut lines, &mut state);
                if let Err(reason) = result {
                    make.plan.isolate(reason, &make.site(""))?;
                }
            }
            Ok(())
        })
    }

    fn line<'t>(
        &mut self,
        line: &str,
        rest: &mut impl Iterator<Item = &'t str>,
        state: &mut ReaderState,
    ) -> Known<()> {
        self.plan.spend(0)?;
        let is_active = state.conditionals.last().is_none_or(|innermost| innermost.is_active);
        let prefix =
            self.variables.get(".RECIPEPREFIX").and_then(|prefix| prefix.text.chars().next());
        if let Some((recipe, command)) = state.recipe.zip(line.strip_prefix(prefix.unwrap_or('\t')))
        {
            if is_active {
                self.rules.add_line(recipe, command);
            }
            return Ok(());
        }
        let plain = syntax::plain(line);
        let assignment = syntax::assignment(&plain);
        let (modified, unmodified) = syntax::modifiers(&plain);
        match (syntax::keyword(&plain), syntax::keyword(unmodified)) {
            _ if assignment.is_some() => {}
            (("", ""), _) => return Ok(()),
            (("ifeq" | "ifneq" | "ifdef" | "ifndef", _), _) => {
                let opened = Conditional {
                    is_active: false,
                    is_settled: !is_active,
                    base: None,
                    ends: Vec::new(),
                };
                state.conditionals.push(opened);
                return self.next_arm(&plain, state);
            }
            (("else", condition), _) => return self.next_arm(condition, state),
            (("endif", _), _) => return self.end_conditional(state),
            (_, ("define", head)) => {
                let value = definition(rest);
                let head =
                    syntax::assignment(head).or_else(|| syntax::assignment(&format!("{head}=")));
                let Some(head) = head.filter(|_| is_active) else { return Ok(()) };
                state.recipe = None;
                let assignment = syntax::Assignment {
                    name: head.name,
                    operator: head.operator,
                    value,
                    ..modified
                };
                return self.assign(&assignment, Origin::File);
            }
            _ => {}
        }
        if !is_active {
            return Ok(());
        }
        state.recipe = None;
        match (assignment, syntax::keyword(&plain)) {
            (Some(assignment), _) => self.assign(&assignment, Origin::File),
            (_, ("include" | "-include" | "sinclude", names)) => {
                let names = self.expand(names)?;
                self.include(&names)
            }
            (_, (word @ ("export" | "unexport" | "undefine"), names)) => self.declare(word, names),
            (_, ("vpath", _)) => {
                self.rules.searches_elsewhere = true;
                Ok(())
            }
            (_, ("load" | "-load", _)) if !plain.contains(':') => {
                Err(Cause::Code.because("the makefile loads an extension"))
            }
            _ => {
                state.recipe = self.rule_line(line, &plain)?;
                Ok(())
            }
        }
    }

    fn declare(&mut self, word: &str, names: &str) -> Known<()> {
        if names.is_empty() {
            self.exports_all = word == "export";
        }
        let names = self.expand(names)?;
        for name in self.words(&names)? {
            match word {
                "undefine" => self.restore(name.marked(), Some(Variable::default())),
                // Which variables `export $(shell …)` means is not known.
                "export" if name.known().is_none() => self.exports_all = true,
                _ => self.export(name.marked(), word == "export"),
            }
        }
        Ok(())
    }

    /// A line that is nothing else is a rule, or expands to one, or to nothing.
    fn rule_line(&mut self, line: &str, plain: &str) -> Known<Option<RecipeId>> {
        if let Some((targets, rest)) = syntax::split(plain, b':') {
            let recipe = syntax::find(line, b"#;").and_then(|at| line[at..].strip_prefix(';'));
            return self.rule(targets, rest, recipe);
        }
        let expanded = self.expand(plain)?;
        let mut recipe = None;
        for text in self.plan.variants(&expanded)? {
            if let Some((targets, rest)) = self.escaped(&text).split_once(':') {
                recipe =
                    self.rule(targets, rest, rest.split_once(';').map(|(_, recipe)| recipe))?;
            } else if text.holes().iter().any(|hole| self.plan.may_be_code(hole)) {
                return Err(text.reason());
            }
        }
        Ok(recipe)
    }

    /// Starts an arm. An empty `condition` is a plain `else`.
    fn next_arm(&mut self, condition: &str, state: &mut ReaderState) -> Known<()> {
        let Some(open) = state.conditionals.last_mut() else { return Ok(()) };
        if let Some(base) = open.base.clone().filter(|_| open.is_active) {
            open.ends.push(std::mem::replace(&mut self.variables, base));
        }
        let truth = if open.is_settled {
            Truth::No
        } else {
            self.holds(condition).unwrap_or_else(Truth::Unknown)
        };
        if let Truth::Unknown(reason) = &truth {
            if reason.cause() == Cause::Limit {
                return Err(reason.clone());
            }
            self.undecided += usize::from(open.base.is_none());
            open.base.get_or_insert_with(|| self.variables.clone());
        }
        open.is_active = truth != Truth::No;
        open.is_settled |= truth == Truth::Yes;
        Ok(())
    }

    fn end_conditional(&mut self, state: &mut ReaderState) -> Known<()> {
        // Where no arm is certain, an empty `else` stands for taking none.
        self.next_arm("", state)?;
        let Some(Conditional { base: Some(base), mut ends, is_active, .. }) =
            state.conditionals.pop()
        else {
            return Ok(());
        };
        self.undecided -= 1;
        if !is_active && let Some(last) = ends.pop() {
            self.variables = last;
        }
        ends.iter().try_for_each(|end| self.join(&base, end))
    }

    fn holds(&mut self, condition: &str) -> Known<Truth> {
        let (word, rest) = syntax::keyword(condition);
        let truth = match word {
            "ifdef" | "ifndef" => {
                let name = self.expand(rest.trim())?;
                let variable = self.variable(name.marked());
                match variable.origin {
                    _ if name.known().is_none() => Truth::Unknown(name.reason()),
                    Origin::Undefined => self.is_true(&unset(name.marked()))?,
                    _ if variable.is_simple => {
                        let value = self.expand(&variable.text)?;
                        self.is_true(&value)?
                    }
                    // The text of a recursive variable is not expanded, but may be a hidden value.
                    _ if variable.text.starts_with(&format!("$({HOLE}")) => {
                        Truth::Unknown(Word::unknown(&format!("$({name})")).reason())
                    }
                    _ => (!variable.text.is_empty()).into(),
                }
            }
            "ifeq" | "ifneq" => {
                let unreadable =
                    || Cause::Syntax.because("a condition in the makefile is malformed");
                let (one, other) = syntax::comparison(rest.trim_end()).ok_or_else(unreadable)?;
                let both = self.expand(one)?.then(SEPARATOR).then(self.expand(other)?);
                self.decide(&both, |both| match &both.split_where(|c| SEPARATOR.contains(c))[..] {
                    [one, other] => are_equal(one, other),
                    _ => Truth::Unknown(unreadable()),
                })?
            }
            _ => Truth::Yes,
        };
        Ok(if word.starts_with("ifn") { !truth } else { truth })
    }

    pub fn include(&mut self, names: &Word) -> Known<()> {
        const MAX_DEPENDENCY_FILES: usize = 8;
        let names = self.words(names)?;
        let is_many = names.len() > MAX_DEPENDENCY_FILES;
        for name in names {
            // A compiler's lists of headers hold no recipes, and a project may have hundreds.
            let lists_headers =
                [".d", ".dep", ".Po", ".Plo"].iter().any(|end| name.suffix().ends_with(end));
            if lists_headers
                && (is_many || self.exists(&name) == Truth::No || name.known().is_none())
            {
                continue;
            }
            if name.marked().contains(['*', '?', '[']) {
                let paths = self.wildcard(&name)?;
                self.words(&paths)?.iter().try_for_each(|path| self.include_file(path))?;
            } else {
                self.include_file(&name)?;
            }
        }
        Ok(())
    }

    pub fn include_file(&mut self, name: &Word) -> Known<()> {
        self.check_unwritten(name.marked())?;
        let elsewhere = self.include_directories.iter().map(|directory| name.path_from(directory));
        for place in [name.clone()].into_iter().chain(elsewhere).collect::<Vec<_>>() {
            if self.read_file(&place)? {
                return Ok(());
            }
        }
        self.rules.missing_includes.push(name.clone());
        Ok(())
    }
}

/// The lines up to the `endef` that matches.
fn definition<'t>(lines: &mut impl Iterator<Item = &'t str>) -> String {
    let mut depth = 1;
    let body = lines.take_while(|line| {
        match syntax::keyword(line.split('#').next().unwrap_or(line)).0 {
            _ if line.starts_with('\t') => {}
            "define" => depth += 1,
            "endef" => depth -= 1,
            _ => {}
        }
        depth > 0
    });
    body.map(syntax::joined).collect::<Vec<_>>().join("\n")
}
