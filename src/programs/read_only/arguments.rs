//! Fits the words of a call to the harmless forms of its program.

use std::path::Path;

use super::{Extent, Harmless, Obstacle, Proven, Read, Start};
use super::{awk, builtins, find, sed, services, variables};
use crate::answer::Truth;
use crate::call::Call;
use crate::fs::paths::inside;
use crate::options::{Given, Parsed, Takes};
use crate::programs::git;
use crate::registry::read_only::{Check, Form, Property, Role, fits, forms};
use crate::word::{HOLE, Hole, HoleKind, Word};

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub call: &'a Call,
    pub start: Start<'a>,
}

/// What the words that have been read so far come to.
#[derive(Clone)]
pub(super) struct Progress {
    pub harmless: Harmless,
    /// Where relative paths start.
    directory: Word,
}

impl Reader<'_> {
    pub fn read(self, name: &str) -> Proven<Harmless> {
        let start = Progress { harmless: Harmless::default(), directory: self.call.cwd.clone() };
        let attempt = |form: Form| {
            let mut harmless = self.read_form(form, self.call.args(), start.clone())?;
            match form.check() {
                Some(Check::Git) => git::check_own_config(self.call, &mut harmless)?,
                Some(Check::Gh) => services::check_gh(self.call, &mut harmless)?,
                _ => {}
            }
            Ok(harmless)
        };
        first_proof(forms(name).map(attempt))
            .unwrap_or_else(|| Err(Obstacle::at(&self.call.argv[0], "is not listed as read-only")))
    }

    /// Reads `words`, which follow the name of `form`.
    fn read_form(self, form: Form, words: &[Word], mut progress: Progress) -> Proven<Harmless> {
        self.check_project_files(form)?;
        if form.has(Property::Private) {
            self.note_private(&self.call.argv[0], &mut progress);
        }
        match form.check() {
            Some(Check::Find) => find::check(self, form, words, &mut progress)?,
            Some(Check::Test) => builtins::check_test(words)?,
            Some(Check::Printf) => builtins::check_printf(words, self.call)?,
            _ if form.has(Property::AnyWords) => {}
            _ if form.has_subcommands() => return self.read_subcommand(form, words, progress),
            _ => self.read_arguments(form, words, &mut progress)?,
        }
        Ok(progress.harmless)
    }

    fn read_subcommand(
        self,
        form: Form,
        words: &[Word],
        mut progress: Progress,
    ) -> Proven<Harmless> {
        let leading = form.spec().stop_at_operand().parse(words);
        let (own, rest) = words.split_at(words.len() - leading.operands.len());
        let mut inner = progress.clone();
        self.read_options(form, own, &form.spec().parse(own), &mut inner)?;
        let attempt = |(form, rest)| self.read_form(form, rest, inner.clone());
        if leading.before_double_dash.is_none()
            && let Some(proof) = first_proof(form.subcommands(rest).map(attempt))
        {
            return proof;
        }
        if form.check() == Some(Check::Git) && git::is_alias(self.call) {
            return Ok(Harmless { runs: true, ..inner.harmless });
        }
        if !form.is_complete() {
            let verb = rest.get(1).filter(|it| form.has_group(&rest[0]) && !self.may_be_option(it));
            let word = verb.or(rest.first()).or(self.call.argv.last());
            return Err(self.unlisted(word.unwrap_or(&self.call.argv[0]), "subcommand"));
        }
        self.read_arguments(form, words, &mut progress)?;
        Ok(progress.harmless)
    }

    fn read_arguments(self, form: Form, words: &[Word], progress: &mut Progress) -> Proven {
        let parsed = form.spec().parse(words);
        self.read_options(form, words, &parsed, progress)?;
        let is_given = |name| parsed.options.iter().any(|given| given.definition.is(name));
        let needs = form.needs();
        if !needs.is_empty() && !needs.split_ascii_whitespace().any(is_given) {
            let first = needs.split_ascii_whitespace().next().unwrap_or(needs);
            // The word before these names the form.
            let word = &self.call.argv[self.call.args().len() - words.len()];
            return Err(Obstacle::at(
                word,
                format_args!("counts as read-only only with certain arguments, such as `{first}`"),
            ));
        }
        self.read_operands(form, words, &parsed, progress)
    }

    fn read_options(
        self,
        form: Form,
        words: &[Word],
        parsed: &Parsed,
        progress: &mut Progress,
    ) -> Proven {
        if let Some(&at) = parsed.unlisted.first() {
            return Err(self.unlisted(&words[at], "option"));
        }
        // The parser passes over an option whose name has a hole.
        if let Some(word) = parsed.open.filter(|it| !parsed.operands.contains(it)) {
            self.allow_hidden_options(form, word, progress)?;
        }
        parsed.options.iter().try_for_each(|given| self.read_option(form, words, given, progress))
    }

    fn read_option(
        self,
        form: Form,
        words: &[Word],
        given: &Given,
        progress: &mut Progress,
    ) -> Proven {
        let (word, option) = (&words[given.index], given.definition);
        let roles = Role::all(option.role().unwrap_or(""));
        let Some(value) = &given.value else {
            return self.apply(roles.filter(|it| is_of_flag(*it)), word, progress);
        };
        // `--dry-run=false` switches a flag off.
        if option.takes() == Takes::Nothing && !option.is("-NUM")
            || !form.allows_value(option, value)
        {
            return Err(Obstacle::at(word, "has a value that is not listed as read-only"));
        }
        // Another version of the program may take no value here, and so read it as an option.
        let is_literal = roles.clone().any(|role| role == Role::Text);
        let is_number = value.known().is_some_and(|text| text.parse::<i64>().is_ok());
        let own = &words[given.index..given.end(words)];
        let is_doubtful = own.len() > 1 && !is_literal && !is_number && self.may_be_option(value);
        if let Some(word) = own.iter().find(|it| !it.is_single()).or(is_doubtful.then_some(value)) {
            self.allow_hidden_options(form, word, progress)?;
        }
        self.apply(roles, value, progress)
    }

    fn read_operands(
        self,
        form: Form,
        words: &[Word],
        parsed: &Parsed,
        progress: &mut Progress,
    ) -> Proven {
        let mut rest = parsed.operands.iter().copied().enumerate().peekable();
        let given = parsed.with_role("given").next();
        for operand in form.operands() {
            let roles = Role::all(operand.roles);
            if let Some(given) = given.filter(|_| roles.clone().any(|role| role == Role::Given)) {
                // BSD's sed takes `w x` for its script in `sed 'w x' -e p`.
                let is_earlier =
                    |it: &&(usize, &Word)| words.element_offset(it.1) < Some(given.index);
                if let Some((_, first)) = rest.peek().filter(is_earlier) {
                    self.apply(roles, first, progress)?;
                }
                continue;
            }
            let is_taken =
                |it: &(usize, &Word)| operand.globs.is_none_or(|globs| fits(it.1, globs));
            while let Some((at, word)) = rest.next_if(is_taken) {
                let is_after_dashes = form.has(Property::DoubleDash)
                    && parsed.before_double_dash.is_some_and(|before| at >= before);
                if self.may_be_option(word) && !is_after_dashes {
                    self.allow_hidden_options(form, word, progress)?;
                }
                // It may be several operands, and so push another into a place that is written.
                if !word.is_single() && !operand.repeats {
                    self.allow_hidden_options(form, word, progress)?;
                }
                self.apply(roles.clone(), word, progress)?;
                if roles.clone().any(|role| role == Role::Command) {
                    return Ok(());
                } else if !operand.repeats {
                    break;
                }
            }
        }
        rest.next().map_or(Ok(()), |(_, word)| Err(self.unlisted(word, "argument")))
    }

    /// Checks and notes what each of `roles` makes of `word`.
    pub fn apply(
        self,
        roles: impl IntoIterator<Item = Role>,
        word: &Word,
        progress: &mut Progress,
    ) -> Proven {
        for role in roles {
            match role {
                Role::Text | Role::Given => {}
                Role::Names => progress.note_read(word, Extent::Names),
                Role::Reads => progress.note_read(word, Extent::Contents),
                Role::Tree => progress.note_read(word, Extent::Tree),
                Role::Dir => {
                    progress.note_read(word, Extent::Names);
                    progress.directory = word.path_from(&progress.directory);
                }
                Role::Sed => {
                    sed::check(word)?.iter().for_each(|it| progress.note_read(it, Extent::Contents))
                }
                Role::Awk if awk::check(word)? == awk::Sees::More => {
                    self.note_private(word, progress)
                }
                Role::Jq if services::jq_sees_more(word) => self.note_private(word, progress),
                Role::Awk | Role::Jq => {}
                Role::Command | Role::Code => {
                    word.require()?;
                    progress.harmless.runs = true;
                }
                Role::Variable => variables::check_declaration(word, false, self.call)?,
                Role::Export => variables::check_declaration(word, true, self.call)?,
                Role::FollowsLinks => progress.harmless.follows_links = true,
                Role::Private => self.note_private(word, progress),
            }
        }
        Ok(())
    }

    /// Whether `word` is an option, may be one, or may split into words of which one is.
    pub fn may_be_option(self, word: &Word) -> bool {
        let last_step = self.start.via.last().map_or("", |step| step.name());
        // A line of input may end inside a hole, and a listed file may be called `-o`. Only find
        // itself is sure to put its starting point before each name.
        let is_listed = |hole: &Hole| matches!(hole.kind(), HoleKind::Found(_));
        let may_start_anywhere = self.start.via.iter().any(|step| step.name() == "xargs")
            || word.holes().iter().any(is_listed) && !last_step.starts_with("find -exec");
        word.may_split()
            || word.starts_with('-') != Truth::No && !word.is("-")
            || word.has_open_hole() && may_start_anywhere
    }

    /// `word` may hold options that cannot be seen. That is harmless only if every option is.
    fn allow_hidden_options(self, form: Form, word: &Word, progress: &mut Progress) -> Proven {
        let obstacle = || Obstacle::at(word, "may be taken for an option");
        if !form.has(Property::AnyOption) {
            return Err(obstacle());
        }
        // An option such as `grep -f` may still name any file.
        if !word.holes().iter().all(Hole::is_found) {
            progress.harmless.caveat.get_or_insert_with(obstacle);
        }
        Ok(())
    }

    fn note_private(self, word: &Word, progress: &mut Progress) {
        let obstacle =
            || Obstacle::at(word, "may print secrets, or files that the command does not name");
        progress.harmless.caveat.get_or_insert_with(obstacle);
    }

    pub fn unlisted(self, word: &Word, what: &str) -> Obstacle {
        let program = self.call.program().unwrap_or_default();
        match word.marked().contains(HOLE) {
            true => Obstacle::at(word, format_args!("is not known, and may be any {what}")),
            false => Obstacle::at(word, format_args!("is not a read-only {what} of `{program}`")),
        }
    }

    /// Refuses a form that one of the project's files can turn into something else.
    fn check_project_files(self, form: Form) -> Proven {
        for name in form.unless_files() {
            let (files, home) = (self.call.files(), self.call.context().home());
            let start = files.real(&self.call.cwd);
            let directories = Path::new(start.require()?).ancestors();
            for directory in directories.filter(|it| Some(*it) != home.as_deref()) {
                let path = inside(&directory.into(), &name.into());
                if files.entry(&path)?.is_some() {
                    let program = &self.call.argv[0];
                    return Err(Obstacle::at(program, format_args!("takes settings from {path}")));
                }
            }
        }
        Ok(())
    }
}

impl Progress {
    fn note_read(&mut self, word: &Word, extent: Extent) {
        // What a wildcard matches is never an absolute path.
        let path = match word.starts_with_hole(HoleKind::Wildcard) {
            true => inside(&self.directory, word),
            false => word.path_from(&self.directory),
        };
        self.harmless.reads.push(Read { word: word.clone(), path, extent });
    }
}

/// Whether `role` has a meaning for an option without a value.
fn is_of_flag(role: Role) -> bool {
    matches!(role, Role::FollowsLinks | Role::Private)
}

/// The first proof, or else the obstacle to the first form, which is the usual one.
fn first_proof(mut attempts: impl Iterator<Item = Proven<Harmless>>) -> Option<Proven<Harmless>> {
    let first = attempts.next()?;
    Some(first.or_else(|obstacle| attempts.find_map(Result::ok).ok_or(obstacle)))
}
