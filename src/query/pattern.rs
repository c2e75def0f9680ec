//! A pattern: a command, written as the thing to look for.

use std::fmt;
use std::sync::OnceLock;

use smol_str::SmolStr;

use super::PatternError;
use super::class::ClassPattern;
use super::form::{Form, NOWHERE, has_users_entry};
use crate::answer::{Cause, Truth};
use crate::call::{Call, program_name};
use crate::fs::SPECIAL;
use crate::programs::{self, gh, git};
use crate::registry::{self, Entry};
use crate::scan::{Command, Role};
use crate::word::Word;
use crate::world::Context;

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    text: SmolStr,
    /// Under its main name.
    program: SmolStr,
    reach: Reach,
    arguments: Arguments,
    /// The class that the pattern ends in, which narrows what comes before it.
    class: Option<ClassPattern>,
}

/// Which commands have to be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    /// Those of the program. Where it is an argument, the scan has made a command of it.
    Listed,
    /// Those of the program, and those that have it among their arguments.
    Unlisted,
    /// Those whose program matches a glob.
    Glob,
}

#[derive(Clone, Debug)]
enum Arguments {
    Any,
    /// `gh @publish`.
    Publishes,
    /// `gh @write`.
    ChangesRemote,
    Like {
        /// The first word of the subcommand, under its main name, if there is one way to read it.
        subcommand: Option<Word>,
        /// Each way to read them. Without a table there may be several, and any of them counts.
        /// Those of a built-in pattern are worked out when a command first has its subcommand.
        forms: OnceLock<Vec<Form>>,
    },
}

impl Arguments {
    fn like(forms: Vec<Form>) -> Arguments {
        let subcommand = forms[0].subcommand.first().filter(|_| forms.len() == 1).cloned();
        Arguments::Like { subcommand, forms: forms.into() }
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Pattern, PatternError> {
        let words = crate::syntax::split_words(text);
        let Some(words) = words.filter(|_| !text.contains('\0')) else {
            let advice = match text.contains(" | ") {
                true => "name one command of the pipeline, or a class such as `@run-download`",
                false if text.starts_with("Bash(") => "write only the command, as in `git commit`",
                false => "close its quotes, and quote any operator",
            };
            return Err(PatternError::new(format!("`{text}` is not one plain command: {advice}")));
        };
        let mut words: Vec<Word> = words.into_iter().map(Word::plain).collect();
        let is_gh_publish =
            matches!(&words[..], [gh, class] if gh.is("gh") && class.is("@publish"));
        let class = words.last().filter(|_| !is_gh_publish);
        let class = class.and_then(|word| ClassPattern::parse(word.marked())).transpose()?;
        match &mut words[..] {
            [only] if class.is_some() => *only = "*".into(),
            [first, ..] if first.prefix().starts_with('@') => {
                return Err(ClassPattern::misspelt(first.marked()));
            }
            _ => drop(words.pop_if(|_| class.is_some())),
        }
        // Further arguments never stop a match, so `git push *` is `git push`.
        while matches!(&words[..], [.., before, last] if last.is("*") && !before.is("--")) {
            words.pop();
        }
        let Some(program) = words.first().and_then(program_name).filter(|name| !name.is_empty())
        else {
            return Err(PatternError::new("the pattern is empty: write a command, or `*` for any"));
        };
        let is_subcommand = registry::find(program).is_some_and(|it| it.path().contains(' '));
        let program = SmolStr::new(main_name(program));
        let arguments = match &words[1..] {
            [] if !is_subcommand => Arguments::Any,
            [class, rest @ ..] if program == "gh" && class.prefix().starts_with('@') => {
                gh_class(class.marked(), rest)?
            }
            _ => Arguments::like(Form::all(Call::new(words, &NOWHERE))?),
        };
        Ok(Pattern { class, ..Pattern::new(text.trim(), program, arguments) })
    }

    fn new(text: &str, program: SmolStr, arguments: Arguments) -> Pattern {
        let reach = if program.contains(SPECIAL) && program != "[" {
            Reach::Glob
        } else if programs::is_listed(&program, &NOWHERE) {
            Reach::Listed
        } else {
            Reach::Unlisted
        };
        Pattern { text: text.into(), program, reach, arguments, class: None }
    }

    pub fn any() -> Pattern {
        Pattern::new("*", "*".into(), Arguments::Any)
    }

    pub fn git_push() -> Pattern {
        Pattern::built_in("git push")
    }

    /// A valid pattern without quotes: a class alone, or a listed program and its subcommand under
    /// their main names, with any arguments. Most of the reading is left until it is needed.
    pub fn built_in(text: &'static str) -> Pattern {
        let mut words = text.split_ascii_whitespace();
        let first = words.next().unwrap_or_default();
        let class = ClassPattern::parse(first).and_then(Result::ok);
        let (program, reach, arguments) = match words.next().map(Word::from) {
            None => ("*", Reach::Glob, Arguments::Any),
            subcommand => {
                (first, Reach::Listed, Arguments::Like { subcommand, forms: OnceLock::new() })
            }
        };
        let [text, program] = [text, program].map(SmolStr::new_static);
        Pattern { text, program, reach, arguments, class }
    }

    /// Each way to read the arguments.
    fn forms(&self) -> &[Form] {
        let Arguments::Like { forms, .. } = &self.arguments else { return &[] };
        forms.get_or_init(|| {
            let words = self.text.split([' ']).map(Word::from).collect();
            Form::all(Call::new(words, &NOWHERE)).expect("a built-in pattern is valid")
        })
    }

    pub fn gh_publish() -> Pattern {
        Pattern::new("gh @publish", "gh".into(), Arguments::Publishes)
    }

    /// The program under its main name, or `None` for a glob such as `*`.
    pub fn program(&self) -> Option<&str> {
        (self.reach != Reach::Glob).then_some(&self.program)
    }

    /// The first word of the subcommand, under its main name. It may be a glob.
    pub fn subcommand(&self) -> Option<&Word> {
        match &self.arguments {
            Arguments::Like { subcommand, .. } if self.reach != Reach::Unlisted => {
                subcommand.as_ref()
            }
            _ => None,
        }
    }

    /// Whether it ends in `@read-only`.
    pub fn is_read_only(&self) -> bool {
        self.class.is_some_and(ClassPattern::is_read_only)
    }

    /// Whether it is for any program, with or without a class.
    pub fn is_any(&self) -> bool {
        self.reach == Reach::Glob && self.program == "*" && matches!(self.arguments, Arguments::Any)
    }

    /// Whether `command` matches. It is at most unknown for a command that is in doubt.
    #[inline]
    pub fn test(&self, command: &Command) -> Truth {
        self.test_words(command)
            .and(|| self.class.map_or(Truth::Yes, |class| class.test(command)))
            .and(|| command.doubt.clone().map_or(Truth::Yes, Truth::Unknown))
    }

    /// Whether `command` matches what comes before the class.
    #[inline]
    pub fn test_words(&self, command: &Command) -> Truth {
        match command.program() {
            _ if self.is_any() => Truth::Yes,
            Some(name)
                if self.names_in(name, command.call.context())
                    && self.may_have_subcommand_of(command) =>
            {
                self.test_arguments(&command.call)
            }
            Some(_) if let Some(script) = self.as_named_script(&command.call) => {
                self.test_arguments(&script)
            }
            Some(name) if self.reach != Reach::Listed && command.role == Role::Program => {
                self.test_among_arguments(name, &command.call)
            }
            _ => Truth::No,
        }
    }

    pub fn class(&self) -> Option<ClassPattern> {
        self.class
    }

    #[inline]
    fn names(&self, program: &str) -> bool {
        match self.reach {
            Reach::Glob => Word::from(program).matches(&self.program) == Truth::Yes,
            Reach::Listed if self.program == "git" => git::is_listed(program),
            Reach::Listed | Reach::Unlisted => main_name(program) == self.program,
        }
    }

    /// As [`Pattern::names`], with the other spellings that a user's entry gives a program.
    fn names_in(&self, program: &str, context: &Context) -> bool {
        let main = |name| context.additions().find(name).map(Entry::program_name);
        self.names(program) || main(program).is_some_and(|own| main(&self.program) == Some(own))
    }

    /// `bash deploy.sh prod` as `deploy.sh prod`, if that is the program of this pattern.
    fn as_named_script(&self, call: &Call) -> Option<Call> {
        (!matches!(self.program.as_str(), "*" | "git" | "gh")).then_some(())?;
        let argv = &call.argv[programs::script_position(call)?..];
        let is_named = self.names_in(program_name(&argv[0])?, call.context());
        is_named.then(|| Call { argv: argv.to_vec(), ..call.clone() })
    }

    /// A quick way out for the many rules about git and gh, which need not each read the command.
    fn may_have_subcommand_of(&self, command: &Command) -> bool {
        let Some(wanted) = self.subcommand() else { return true };
        let fits = |word: &Word| word.matches(wanted.marked()) != Truth::No;
        match self.program.as_str() {
            "git" => git::main_subcommand(&command.call).as_ref().is_some_and(fits),
            "gh" => command.subcommand().is_some_and(fits),
            _ => true,
        }
    }

    fn test_arguments(&self, call: &Call) -> Truth {
        match &self.arguments {
            Arguments::Any => (!super::form::read(call, false).only_helps).into(),
            Arguments::Publishes => gh::Gh::of(call).map_or(Truth::No, |gh| gh.publishes()),
            Arguments::ChangesRemote => {
                gh::Gh::of(call).map_or(Truth::No, |gh| gh.changes_remote())
            }
            Arguments::Like { .. } => {
                let forms = self.forms();
                // The pattern was first read without the entries that a user adds.
                let own = has_users_entry(call).then(|| Form::all(forms[0].call_like(call)).ok());
                let own = own.flatten();
                Truth::any(own.as_deref().unwrap_or(forms).iter().map(|form| form.test(call)))
            }
        }
    }

    /// Whether the program `name`, if no table describes it, may run a match: `runner -- tool x`.
    fn test_among_arguments(&self, name: &str, call: &Call) -> Truth {
        const MAX_STARTS: usize = 16;
        let is_start = |(_, word): &(usize, &Word)| {
            program_name(word).is_some_and(|program| self.program != "*" && self.names(program))
        };
        let mut starts = call.argv.iter().enumerate().skip(1).filter(is_start).peekable();
        if starts.peek().is_none() || programs::is_listed(name, call.context()) {
            return Truth::No;
        }
        let may_match = starts.enumerate().any(|(count, (at, _))| {
            let inner = Call { argv: call.argv[at..].to_vec(), ..call.clone() };
            count == MAX_STARTS || self.test_arguments(&inner) != Truth::No
        });
        let text = || format!("cmdscan does not know whether {name} runs its arguments");
        if may_match { Truth::Unknown(Cause::Unlisted.because(text())) } else { Truth::No }
    }

    /// Whether this is certain to match every command that `other` matches.
    pub fn covers(&self, other: &Pattern) -> bool {
        let has_class = |own: ClassPattern| other.class.is_some_and(|class| own.covers(class));
        self.class.is_none_or(has_class) && self.covers_commands(other)
    }

    fn covers_commands(&self, other: &Pattern) -> bool {
        self.is_any()
            || self.names(&other.program)
                && match (&self.arguments, &other.arguments) {
                    (Arguments::Any, _)
                    | (Arguments::Publishes | Arguments::ChangesRemote, Arguments::Publishes)
                    | (Arguments::ChangesRemote, Arguments::ChangesRemote) => true,
                    (Arguments::Like { .. }, Arguments::Like { .. }) => {
                        let is_covered = |other| self.forms().iter().any(|it| it.covers(other));
                        other.forms().iter().all(is_covered)
                    }
                    _ => false,
                }
    }
}

/// The name under which patterns know a program: `gsed` is `sed`, and `pip3` is `pip`.
#[inline]
pub(crate) fn main_name(program: &str) -> &str {
    if git::is_listed(program) { "git" } else { registry::main_name(program) }
}

fn gh_class(name: &str, rest: &[Word]) -> Result<Arguments, PatternError> {
    match name {
        _ if !rest.is_empty() => Err(PatternError::new(format!("nothing may follow `gh {name}`"))),
        "@publish" => Ok(Arguments::Publishes),
        "@write" => Ok(Arguments::ChangesRemote),
        _ => Err(PatternError::new(format!("`{name}` is not a class of gh commands"))
            .suggesting(name, ["@publish", "@write"])),
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::printable(&self.text))
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn a_pattern_covers_only_what_is_certainly_narrower() {
        for (broad, narrow, covers) in [
            ("*", "rm -r", true),
            ("git", "git push", true),
            ("git push", "git push -f origin", true),
            ("rm -r", "rm -Rf build", true),
            ("rm b*", "rm build", true),
            ("gh @write", "gh @publish", true),
            ("git push", "git", false),
            ("git push", "git * -f", false),
            ("git push -f", "git push", false),
            ("git stash push", "git stash", false),
            ("rm build", "rm b*", false),
            ("rm", "*", false),
        ] {
            let [one, other] = [broad, narrow].map(|text| Pattern::parse(text).unwrap());
            assert_eq!(one.covers(&other), covers, "{broad} over {narrow}");
        }
    }
}
