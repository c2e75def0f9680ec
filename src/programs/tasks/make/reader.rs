//! Reads a makefile line by line: directives, assignments, rules and their recipes.

use super::rules::RecipeId;
use super::variables::{Origin, Variable, Variables, escaped};
use super::{Make, syntax};
use crate::answer::{Cause, Known, Truth};
use crate::programs::tasks::marks::{is_known, is_mark};
use crate::programs::tasks::plan::Planner;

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
struct ParsedArguments {
    conditionals: Vec<Conditional>,
    /// The recipe that lines with a tab belong to.
    recipe: Option<RecipeId>,
}

impl Make<'_, '_> {
    pub fn read(&mut self, text: &str) -> Known<()> {
        self.nested(|make| {
            let (mut lines, mut reading) = (syntax::lines(text), ParsedArguments::default());
            while let Some(line) = lines.next() {
                let result = make.line(line, &mut lines, &mut reading);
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
        reading: &mut ParsedArguments,
    ) -> Known<()> {
        self.plan.spend(0)?;
        let is_active = reading.conditionals.last().is_none_or(|innermost| innermost.is_active);
        let prefix =
            self.variables.get(".RECIPEPREFIX").and_then(|prefix| prefix.text.chars().next());
        if let Some((recipe, command)) =
            reading.recipe.zip(line.strip_prefix(prefix.unwrap_or('\t')))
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
                reading.conditionals.push(opened);
                return self.next_arm(&plain, reading);
            }
            (("else", condition), _) => return self.next_arm(condition, reading),
            (("endif", _), _) => return self.end_conditional(reading),
            (_, ("define", head)) => {
                let value = definition(rest);
                let head =
                    syntax::assignment(head).or_else(|| syntax::assignment(&format!("{head}=")));
                let Some(head) = head.filter(|_| is_active) else { return Ok(()) };
                reading.recipe = None;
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
        reading.recipe = None;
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
                reading.recipe = self.rule_line(line, &plain)?;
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
                "undefine" => self.restore(&name, Some(Variable::default())),
                // Which variables `export $(shell …)` means is not known.
                "export" if !is_known(&name) => self.exports_all = true,
                _ => self.export(&name, word == "export"),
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
            if let Some((targets, rest)) = escaped(&text).split_once(':') {
                recipe =
                    self.rule(targets, rest, rest.split_once(';').map(|(_, recipe)| recipe))?;
            } else if text.chars().any(|c| is_mark(c) && self.plan.marks.may_be_code(c)) {
                return Err(self.plan.marks.reason(&text));
            }
        }
        Ok(recipe)
    }

    /// Starts an arm. An empty `condition` is a plain `else`.
    fn next_arm(&mut self, condition: &str, reading: &mut ParsedArguments) -> Known<()> {
        let Some(open) = reading.conditionals.last_mut() else { return Ok(()) };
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

    fn end_conditional(&mut self, reading: &mut ParsedArguments) -> Known<()> {
        // Where no arm is certain, an empty `else` stands for taking none.
        self.next_arm("", reading)?;
        let Some(Conditional { base: Some(base), mut ends, is_active, .. }) =
            reading.conditionals.pop()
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
                match self.variable(&name) {
                    Variable { origin: Origin::Undefined, .. } if is_known(&name) => {
                        let absent = self.absent(&name);
                        self.is_true(&absent)?
                    }
                    Variable { origin: Origin::Undefined, .. } => {
                        Truth::Unknown(self.plan.marks.reason(&name))
                    }
                    variable => self.is_true(&variable.text)?,
                }
            }
            "ifeq" | "ifneq" => {
                let unreadable =
                    || Cause::Syntax.because("a condition in the makefile is malformed");
                let (one, other) = syntax::comparison(rest.trim_end()).ok_or_else(unreadable)?;
                let both = format!("{}\u{1f}{}", self.expand(one)?, self.expand(other)?);
                self.decide(&both, |make, both| {
                    let (one, other) = both.split_once('\u{1f}').unwrap_or_default();
                    make.are_equal(one, other)
                })?
            }
            _ => Truth::Yes,
        };
        Ok(if word.starts_with("ifn") { !truth } else { truth })
    }

    pub fn include(&mut self, names: &str) -> Known<()> {
        for name in self.words(names)? {
            // A compiler's lists of headers hold no recipes.
            if [".d", ".dep", ".Po", ".Plo"].iter().any(|suffix| name.ends_with(suffix)) {
                continue;
            }
            let mut places = vec![name.clone()];
            places.extend(
                self.include_directories.iter().map(|directory| format!("{directory}/{name}")),
            );
            if name.contains(['*', '?', '[']) && is_known(&name) {
                for path in self.wildcard(&name)?.split_whitespace() {
                    self.read_file(path)?;
                }
            } else if places
                .iter()
                .map(|place| self.read_file(place))
                .find(|found| *found != Ok(false))
                .transpose()?
                .is_none()
            {
                self.rules.missing_includes.push(name);
            }
        }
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
