//! Reads a makefile line by line: directives, assignments, rules and their recipes.

use super::expand::are_equal;
use super::functions::SEPARATOR;
use super::rules::RecipeId;
use super::syntax::Assignment;
use super::variables::{Origin, unset};
use super::{Make, syntax};
use crate::answer::{Cause, Known, Truth};
use crate::programs::tasks::plan::{Planner, not_followed};
use crate::programs::tasks::values::has_no_known_text;
use crate::word::{HOLE, Word};

/// The state of reading one text.
struct Reader<'t> {
    lines: std::vec::IntoIter<&'t str>,
    /// The recipe that lines with a tab belong to.
    recipe: Option<RecipeId>,
}

impl Make<'_, '_> {
    pub fn read(&mut self, text: &str) -> Known<()> {
        let mut reader =
            Reader { lines: syntax::lines(text).collect::<Vec<_>>().into_iter(), recipe: None };
        self.nested(|make| make.block(&mut reader, true)).map(drop)
    }

    /// Reads up to an `else` or an `endif`, and gives that line. Unless `counts`, it only skips.
    fn block(&mut self, reader: &mut Reader, counts: bool) -> Known<String> {
        while let Some(line) = reader.lines.next() {
            self.plan.spend(0)?;
            if let Some((recipe, command)) = reader.recipe.zip(line.strip_prefix('\t')) {
                self.rules.recipes[recipe]
                    .extend(counts.then(|| command.replace("\\\n\t", "\\\n")));
                continue;
            }
            let plain = syntax::plain(line);
            let (modified, unmodified) = syntax::modifiers(&plain);
            let result = match (syntax::assignment(&plain), syntax::keyword(unmodified)) {
                (None, ("", "")) => continue,
                (None, ("else" | "endif", _)) => return Ok(plain),
                (None, ("ifeq" | "ifneq" | "ifdef" | "ifndef", _)) => {
                    self.conditional(&plain, reader, counts)
                }
                (None, ("define", head)) => {
                    let value = definition(&mut reader.lines);
                    let head = syntax::assignment(head)
                        .or_else(|| syntax::assignment(&format!("{head}=")));
                    let Some(Assignment { name, operator, .. }) = head.filter(|_| counts) else {
                        continue;
                    };
                    reader.recipe = None;
                    self.assign(&Assignment { name, operator, value, ..modified }, Origin::File)
                }
                _ if !counts => continue,
                (assignment, _) => {
                    reader.recipe = None;
                    self.statement(assignment, line, &plain, reader)
                }
            };
            result.or_else(|reason| self.plan.recover(reason, &self.site("")))?;
        }
        Ok(String::new())
    }

    /// Reads from after the line with `condition` through its `endif`.
    fn conditional(&mut self, condition: &str, reader: &mut Reader, counts: bool) -> Known<()> {
        let truth = if counts { self.holds(condition) } else { Ok(Truth::No) };
        let mut end = String::new();
        let arm = |make: &mut Self, is_first, is_taken| {
            make.nested(|make| match syntax::keyword(end.clone().trim_end()) {
                _ if is_first => make.block(reader, counts && is_taken).map(|line| end = line),
                ("else", "") => make.block(reader, counts && is_taken).map(drop),
                ("else", other) => make.conditional(other, reader, counts && is_taken),
                _ => Ok(()),
            })
        };
        self.branch(truth.unwrap_or_else(Truth::Unknown), arm).map(drop)
    }

    fn statement(
        &mut self,
        assignment: Option<Assignment>,
        line: &str,
        plain: &str,
        reader: &mut Reader,
    ) -> Known<()> {
        match (assignment, syntax::keyword(plain)) {
            (Some(assignment), _) => self.assign(&assignment, Origin::File),
            (_, ("include" | "-include" | "sinclude", names)) => self.include(names),
            (_, (word @ ("export" | "unexport"), names)) => self.declare(word, names),
            (_, (word @ ("vpath" | "private"), _)) if !plain.contains(&format!("{word}:")) => {
                Err(not_followed(&format!("make's {word}")))
            }
            _ if let Some((targets, rest)) = syntax::split(plain, b':') => {
                let first = syntax::find(line, b"#;").and_then(|at| line[at..].strip_prefix(';'));
                self.rule(targets, rest, first).map(|recipe| reader.recipe = recipe)
            }
            // Any other line must expand to nothing, as a call of `eval` or `info` does.
            _ => {
                let text = self.expand(plain)?;
                let is_blank = self.words(&text)?.iter().all(|word| {
                    has_no_known_text(word)
                        && !word.holes().iter().any(|it| self.plan.may_be_code(it))
                });
                if is_blank { Ok(()) } else { Err(not_followed("a line of the makefile")) }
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
                // Which variables `export $(shell …)` means is not known.
                "export" if name.known().is_none() => self.exports_all = true,
                _ => self.export(name.marked(), word == "export"),
            }
        }
        Ok(())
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
                    // The text of a recursive variable is not expanded, but may be an internal one.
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

    fn include(&mut self, names: &str) -> Known<()> {
        const MAX_DEPENDENCY_FILES: usize = 8;
        let names = self.expand(names)?;
        let names = self.words(&names)?;
        let is_many = names.len() > MAX_DEPENDENCY_FILES;
        for name in names {
            // A compiler's lists of headers hold no recipes, and a project may have hundreds.
            let lists_headers =
                [".d", ".dep", ".Po", ".Plo"].iter().any(|it| name.suffix().ends_with(it));
            let is_missing = || self.exists(&name) == Truth::No || name.known().is_none();
            if lists_headers && (is_many || is_missing()) {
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
        if !self.read_file(name)? {
            self.rules.missing_includes.push(name.clone());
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
