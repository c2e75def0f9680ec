//! make's functions that decide, call, run or look at the disk.

use super::{Make, syntax, text};
use crate::answer::{Cause, Known, Truth};
use crate::names::is_among;
use crate::programs::tasks::disk::normalized;
use crate::programs::tasks::plan::{Planner, not_followed};
use crate::programs::tasks::values::{data, has_no_known_text, trimmed, without_unset, words};
use crate::word::{HoleKind, Shape, Word};

/// The functions that are not in [`text`].
const BUILT_IN: &str = "if or and foreach call shell eval origin flavor wildcard realpath abspath \
    let value intcmp file guile";

impl Make<'_, '_> {
    /// The result of `$(name arguments)`, if `name` is a function.
    pub fn function(&mut self, name: &str, arguments: &str) -> Option<Known<Word>> {
        let split = |count| syntax::arguments(arguments, count);
        Some(match name {
            "if" => self.condition(&split(3)),
            "or" | "and" => self.short_circuit(&split(usize::MAX), name == "or"),
            "foreach" => self.foreach(&split(3)),
            "call" => self.expand_all(&split(usize::MAX)).and_then(|args| self.call(args)),
            "shell" => self.expand(arguments).and_then(|command| self.shell(&command)),
            "info" | "warning" | "error" => self.expand(arguments).map(|_| Word::default()),
            "origin" | "flavor" => Ok(data(&format!("$({name} …)"))),
            "eval" | "wildcard" | "realpath" | "abspath" => self
                .expand(arguments)
                .and_then(|text| self.map_variants(&text, |make, text| make.unary(name, text))),
            "let" | "value" | "intcmp" | "file" | "guile" => {
                Err(not_followed(&format!("make's $({name} …)")))
            }
            _ => {
                self.expand_all(&split(text::arity(name)?)).and_then(|args| self.apply(name, &args))
            }
        })
    }

    fn expand_all(&mut self, texts: &[&str]) -> Known<Vec<Word>> {
        texts.iter().map(|text| self.expand(text)).collect()
    }

    fn condition(&mut self, args: &[&str]) -> Known<Word> {
        let condition = self.expand(args[0].trim())?;
        let condition = self.is_true(&condition)?;
        let values = self.branch(condition, |make, is_first, counts| {
            let arm = args.get(if is_first { 1 } else { 2 }).unwrap_or(&"");
            counts.then(|| make.expand(arm)).transpose()
        })?;
        Ok(self.plan.either(values.into_iter().flatten()))
    }

    /// `$(or …)`, which `stops_at` a true value, or `$(and …)`, which stops at a false one.
    fn short_circuit(&mut self, args: &[&str], stops_at: bool) -> Known<Word> {
        let mut results = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let value = self.expand(arg.trim())?;
            let truth = self.is_true(&value)?;
            let is_unset = without_unset(&value).is("");
            if index + 1 == args.len() || truth == stops_at.into() {
                results.push(value);
                break;
            } else if matches!(truth, Truth::Unknown(_)) && !(stops_at && is_unset) {
                results.push(if stops_at { value } else { Word::default() });
            }
        }
        Ok(self.plan.either(results))
    }

    fn foreach(&mut self, args: &[&str]) -> Known<Word> {
        let [name, list, body] = args else { return Ok(Word::default()) };
        let (name, list) = (self.expand(name.trim())?, self.expand(list)?);
        let (list, outer) = (self.words(&list)?, self.locals.clone());
        let results = list.iter().map(|word| {
            self.locals.insert(name.marked().into(), word.clone());
            self.expand(body)
        });
        let results: Known<Vec<_>> = results.collect();
        self.locals = outer;
        Ok(Word::join(&results?, " "))
    }

    fn call(&mut self, args: Vec<Word>) -> Known<Word> {
        let (name, outer) = (trimmed(&args[0]), self.locals.clone());
        if text::arity(name.marked()).is_some() || is_among(name.marked(), BUILT_IN) {
            return Err(not_followed(&format!("make's $(call {name})")));
        }
        self.locals.retain(|name, _| name.parse::<usize>().is_err());
        self.locals.extend(args.into_iter().enumerate().map(|(at, arg)| (at.to_string(), arg)));
        let result = self.map_variants(&name, Self::value);
        self.locals = outer;
        result
    }

    /// Runs `command`, and gives its output as one line.
    pub fn shell(&mut self, command: &Word) -> Known<Word> {
        let mut site = self.site("$(shell)");
        site.interpret_with(self.interpreter()?);
        Ok(self.plan.capture(command, &site)?.replace("\n", &" ".into()))
    }

    fn unary(&mut self, name: &str, argument: &Word) -> Known<Word> {
        let text = without_unset(argument);
        Ok(match name {
            "eval" if text.known().is_none() && has_no_known_text(&text) => {
                return Err(text.reason());
            }
            "eval" => {
                let source = self.source(argument);
                self.read(&source).map(|()| Word::default())?
            }
            "wildcard" => self.wildcard(&text).unwrap_or_else(|_| {
                Word::hole_of(HoleKind::FileList, "what $(wildcard …) finds", Shape::Text)
            }),
            _ => text::joined(words(&text).iter().map(|it| self.absolute(it, name == "realpath"))),
        })
    }

    fn absolute(&self, name: &Word, follows_links: bool) -> Word {
        let path = self.path(name);
        match path.known() {
            None => path,
            Some(known) if !follows_links => normalized(known).into(),
            Some(_) => match self.plan.call.files().exists(&path) {
                Truth::Yes => self.plan.call.files().real(&path),
                Truth::No => Word::default(),
                Truth::Unknown(_) => data("what $(realpath …) finds"),
            },
        }
    }

    /// The files that `patterns` match, after the changes made earlier in the command.
    pub fn wildcard(&mut self, patterns: &Word) -> Known<Word> {
        let mut paths = Vec::new();
        for pattern in words(patterns) {
            let pattern = self.plan.call.expand_home(pattern).require()?.replace("**", "*");
            self.check_unwritten(&pattern)?;
            for path in self.plan.glob(&pattern, &self.directory)?.into_iter().map(Word::from) {
                paths.push(match self.exists(&path) {
                    Truth::Yes => path,
                    Truth::No => continue,
                    Truth::Unknown(_) => self.plan.either([path, Word::default()]),
                });
            }
        }
        Ok(Word::join(&paths, " "))
    }

    /// Fails if a `$(shell …)` of this makefile may have written `name`, which the disk cannot show.
    pub fn check_unwritten(&self, name: &str) -> Known<()> {
        self.plan.spend(16 * self.plan.captured.len())?;
        let reason = || Cause::File.because(format!("make writes {name}, and then reads it"));
        if self.plan.may_have_written(name) { Err(reason()) } else { Ok(()) }
    }

    /// Applies a function of [`text`] to each combination that `args` may be.
    pub fn apply(&mut self, name: &str, args: &[Word]) -> Known<Word> {
        self.map_variants(&Word::join(args, SEPARATOR), |make, joined| {
            let args = without_unset(joined).split_where(|c| SEPARATOR.contains(c));
            make.plan.spend(text::cost(name, &args))?;
            let unset = joined.holes().iter().find(|hole| hole.kind() == HoleKind::Unset);
            Ok(match (text::apply(name, &args), unset) {
                // The result is empty only if the environment really lacks that variable.
                (Some(result), Some(unset)) if result.is("") => unset.clone().into(),
                (Some(result), _) => result,
                (None, _) if name == "filter-out" => {
                    make.plan.either(args.last().cloned().into_iter().chain([Word::default()]))
                }
                (None, _) => make.plan.computed_from(&format!("$({name} …)"), &args),
            })
        })
    }
}

/// Joins texts so that a choice is made in the same way in all of them.
pub(super) const SEPARATOR: &str = "\u{1f}";
