//! make's functions that decide, call, run or look at the disk.

use std::path::Path;

use super::variables::Origin;
use super::{Make, syntax, text};
use crate::answer::{Known, Truth};
use crate::programs::tasks::disk::normalized;
use crate::programs::tasks::marks::{is_known, is_mark};
use crate::programs::tasks::plan::Planner;
use crate::programs::tasks::script::single_quoted;

impl Make<'_, '_> {
    /// The result of `$(name arguments)`, if `name` is a function.
    pub fn function(&mut self, name: &str, arguments: &str) -> Option<Known<String>> {
        let split = |most| syntax::arguments(arguments, most);
        Some(match name {
            "if" => self.condition(&split(3)),
            "or" | "and" => self.short_circuit(&split(usize::MAX), name == "or"),
            "foreach" => self.foreach(&split(3)),
            "let" => self.with_names(&split(3)),
            "call" => self.expand_all(&split(usize::MAX)).and_then(|args| self.call(args)),
            "intcmp" => self.expand_all(&split(5)).map(|args| {
                self.plan.marks.either(args.into_iter().skip(2).chain([String::new()]))
            }),
            "file" => self.expand_all(&split(2)).and_then(|args| self.file(&args)),
            "shell" => self.expand(arguments).and_then(|command| self.shell(&command)),
            "info" | "warning" | "error" => self.expand(arguments).map(|_| String::new()),
            "eval" | "value" | "origin" | "flavor" | "wildcard" | "realpath" | "abspath"
            | "guile" => {
                let argument = self.expand(arguments);
                argument.and_then(|text| self.each(&text, |make, text| make.unary(name, text)))
            }
            _ => {
                self.expand_all(&split(text::arity(name)?)).and_then(|args| self.apply(name, &args))
            }
        })
    }

    fn expand_all(&mut self, texts: &[&str]) -> Known<Vec<String>> {
        texts.iter().map(|text| self.expand(text)).collect()
    }

    fn condition(&mut self, args: &[&str]) -> Known<String> {
        let condition = self.expand(args[0].trim())?;
        let condition = self.is_true(&condition)?;
        self.branch(condition, |make, holds| {
            make.expand(args.get(if holds { 1 } else { 2 }).unwrap_or(&""))
        })
    }

    fn short_circuit(&mut self, args: &[&str], stops_at: bool) -> Known<String> {
        let mut results = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let value = self.expand(arg.trim())?;
            let truth = self.is_true(&value)?;
            let is_unset = self.plan.marks.settled(&value).is_empty();
            if index + 1 == args.len() || truth == stops_at.into() {
                results.push(value);
                break;
            } else if matches!(truth, Truth::Unknown(_)) && !(stops_at && is_unset) {
                results.push(if stops_at { value } else { String::new() });
            }
        }
        Ok(self.plan.marks.either(results))
    }

    fn foreach(&mut self, args: &[&str]) -> Known<String> {
        let [name, list, body] = args else { return Ok(String::new()) };
        let (name, list) = (self.expand(name.trim())?, self.expand(list)?);
        let outer = self.variables.get(name.as_str()).cloned();
        let results = self
            .words(&list)?
            .iter()
            .map(|word| {
                self.set(&name, word, Origin::Automatic);
                self.expand(body)
            })
            .collect::<Known<Vec<_>>>();
        self.restore(&name, outer);
        results.map(|results| results.join(" "))
    }

    fn with_names(&mut self, args: &[&str]) -> Known<String> {
        let [names, list, body] = args else { return Ok(String::new()) };
        let (names, list) = (self.expand(names)?, self.expand(list)?);
        let (names, mut words): (Vec<_>, _) =
            (names.split_whitespace().collect(), list.split_whitespace());
        let mut outer = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let count = if index + 1 == names.len() { usize::MAX } else { 1 };
            outer.push((
                name,
                self.set(name, &text::joined(words.by_ref().take(count)), Origin::Automatic),
            ));
        }
        let result = self.expand(body);
        outer.into_iter().rev().for_each(|(name, variable)| self.restore(name, variable));
        result
    }

    fn call(&mut self, args: Vec<String>) -> Known<String> {
        let name = args[0].trim().to_owned();
        if text::arity(&name).is_some() {
            return self.apply(&name, &args[1..]);
        }
        let outer = std::mem::replace(&mut self.arguments, args);
        let result = self.function(&name, "$1").unwrap_or_else(|| self.each(&name, Self::value));
        self.arguments = outer;
        result
    }

    /// Runs `command`, and gives its output as one line.
    pub fn shell(&mut self, command: &str) -> Known<String> {
        let mut site = self.site("$(shell)");
        site.interpret_with(self.interpreter()?);
        Ok(self.plan.capture(command, &site)?.replace('\n', " "))
    }

    /// `$(file <name)` gives the file's text, and `$(file >name,text)` is a write like any other.
    fn file(&mut self, args: &[String]) -> Known<String> {
        let target = args[0].trim();
        let name = target.trim_start_matches(['<', '>']);
        let (operator, name) = (&target[..target.len() - name.len()], name.trim());
        if operator == "<" {
            return Ok(self.plan.read(&self.path(name))?.unwrap_or_default().trim_end().to_owned());
        }
        let text = single_quoted(args.get(1).map_or("", String::as_str));
        let command = format!(r"printf '%s\n' {text} {operator} {}", single_quoted(name));
        self.plan.run(&command, &self.site("$(file)")).map(|()| String::new())
    }

    fn unary(&mut self, name: &str, argument: &str) -> Known<String> {
        let settled = self.plan.marks.settled(argument);
        let variable = self.variable(settled.trim());
        Ok(match name {
            "eval" if !is_known(&settled) && settled.trim().chars().all(is_mark) => {
                return Err(self.plan.marks.reason(&settled));
            }
            "eval" => self.read(argument).map(|()| String::new())?,
            "guile" => return Err(crate::Cause::InlineCode.because("the makefile runs Guile code")),
            "abspath" | "realpath" => text::each_word(&settled, |word| {
                let path = self.path(word);
                match path.known().filter(|_| name == "realpath") {
                    Some(_) if self.plan.exists(&path) == Ok(false) => String::new(),
                    Some(path) => {
                        self.plan.call.context().real_path(Path::new(path)).display().to_string()
                    }
                    None => normalized(&self.plan.marks.import(&path)),
                }
            }),
            _ if !is_known(&settled) => self.plan.marks.data(&format!("$({name} …)")),
            "wildcard" => match self.wildcard(&settled) {
                Ok(paths) => paths,
                Err(_) => self.plan.marks.data(&format!("$(wildcard {settled})")),
            },
            "value" if variable.is_simple => self.expand(&variable.text)?,
            "value" => variable.text.into(),
            _ if variable.origin == Origin::Undefined => "undefined".into(),
            "flavor" => if variable.is_simple { "simple" } else { "recursive" }.into(),
            _ => match variable.origin {
                Origin::Default => "default",
                Origin::Environment => "environment",
                Origin::EnvironmentOverride => "environment override",
                Origin::CommandLine => "command line",
                Origin::Override => "override",
                Origin::Automatic => "automatic",
                Origin::File | Origin::Undefined => "file",
            }
            .into(),
        })
    }

    pub fn wildcard(&mut self, patterns: &str) -> Known<String> {
        let mut paths = Vec::new();
        for pattern in patterns.split_whitespace() {
            let pattern = if pattern.starts_with("~/") {
                self.path(pattern).require()?.to_owned()
            } else {
                pattern.replace("**", "*")
            };
            paths.extend(self.plan.glob(&pattern, &self.directory)?);
        }
        Ok(paths.join(" "))
    }

    /// Applies a function of [`text`] to each combination that `args` may be.
    pub fn apply(&mut self, name: &str, args: &[String]) -> Known<String> {
        const SEPARATOR: &str = "\u{1f}";
        self.each(&args.join(SEPARATOR), |make, joined| {
            let settled = make.plan.marks.settled(joined);
            let mut args: Vec<_> = settled.split(SEPARATOR).collect();
            // In `$(SOURCES:.c=.o)`, the files that a command lists are taken to fit the pattern.
            let fitted;
            if let ("patsubst", [from, _, words]) = (name, &mut args[..])
                && !is_known(words)
            {
                make.plan.spend(text::cost("addprefix", &[from, words]))?;
                fitted = text::each_word(words, |word| {
                    match word.chars().all(|c| make.plan.marks.lists_files(c)) {
                        true => from.replacen('%', word, 1),
                        false => word.to_owned(),
                    }
                });
                *words = &fitted;
            }
            make.plan.spend(text::cost(name, &args))?;
            let result = text::apply(name, &args);
            // What was left out for being unknown might have been picked, so the result is unknown too.
            let picks = matches!(name, "filter" | "findstring" | "word" | "wordlist");
            Ok(match joined.chars().find(|&c| is_mark(c)) {
                Some(_) if name == "words" && !is_known(&settled) => {
                    make.plan.marks.data("$(words …)")
                }
                Some(mark) if result.is_empty() && (picks || make.plan.marks.is_absent(mark)) => {
                    mark.into()
                }
                _ => result,
            })
        })
    }
}
