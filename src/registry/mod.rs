//! What is known about programs, as data.
//!
//! The files in `registry/` describe each built-in program: its names, subcommands, options and
//! operands. The build checks them and compiles them into the statics below, so a cold process has
//! nothing to parse or index. A user's entries go through the same code into [`Additions`].
//! `programs` reads a call by its [`Entry`].

pub(crate) mod cmdlets;
mod forms;
pub(crate) mod read_only;
mod read_only_vocabulary;
mod schema;
mod table;
pub(crate) mod tasks;
mod vocabulary;

pub(crate) use forms::{DESTROY_KINDS, Language, PUBLISH_KINDS, SecretUse};
pub(crate) use schema::with_roles;
pub use schema::{Example, Program};
pub(crate) use vocabulary::{Handler, Role};
pub use vocabulary::{Runs, Trait};

pub(crate) use self::table::Text;
use self::table::{Name, Record, Table};
use crate::options::{Parsed, Spec};
use crate::text::printable;

include!(concat!(env!("OUT_DIR"), "/registry.rs"));

/// Why a [`Program`] is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("program `{}`: {}", printable(.name), printable(.problem))]
pub struct ProgramError {
    name: String,
    problem: String,
}

impl Program {
    /// Checks the names, the notation and the roles. `extends` and `stands-for` must name a
    /// built-in entry or a part of this one.
    pub fn validate(&self) -> Result<(), ProgramError> {
        let error = |problem| ProgramError { name: self.name().into(), problem };
        self.check().map_err(error)?;
        if self.has_handler() {
            return Err(error("only a built-in entry has a `handler`".into()));
        }
        let problem = Additions::new(vec![self.clone()]).table.problems.into_iter().next();
        problem.map_or(Ok(()), |problem| Err(error(problem)))
    }

    fn has_handler(&self) -> bool {
        self.handler.is_some() || self.subcommands.iter().any(Program::has_handler)
    }
}

/// The entries that a user adds. They are searched apart from the built-in ones, so that they can
/// add to what a call is found to do, and never take from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Additions {
    table: Table,
}

impl Additions {
    pub fn new(programs: Vec<Program>) -> Additions {
        let options = |path: &str| {
            let mut words = path.split(' ');
            let entry = words.next().and_then(find)?;
            Some(words.try_fold(entry, |entry, word| entry.subcommand(word))?.options())
        };
        Additions { table: Table::new(&programs, &options) }
    }

    pub fn find(&self, program: &str) -> Option<Entry<'_>> {
        let table = Some(&self.table).filter(|table| !table.names.is_empty())?;
        Entry::program(Some(table), program)
    }
}

/// The built-in entry of a program.
pub(crate) fn find(program: &str) -> Option<Entry<'static>> {
    Entry::program(None, program)
}

/// The name under which patterns know a program: `gsed` is `sed`, and `docker-compose` is `docker`.
pub(crate) fn main_name(program: &str) -> &str {
    find(program).map_or(program, Entry::program_name)
}

/// A program or one of its subcommands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    /// `None` is the built-in table.
    table: Option<&'a Table>,
    name: &'a Name,
    record: &'a Record,
}

impl<'a> Entry<'a> {
    fn program(table: Option<&'a Table>, name: &str) -> Option<Entry<'a>> {
        Entry::with_key(table, &[name]).filter(|_| !name.contains(' ')).or_else(|| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let stem = Some(stem).filter(|stem| stem.len() < name.len())?;
            Entry::with_key(table, &[stem.trim_end_matches('-')])
                .filter(|it| it.has(Trait::Numbered))
        })
    }

    fn with_key(table: Option<&'a Table>, parts: &[&str]) -> Option<Entry<'a>> {
        let (name, records) = match table {
            Some(table) => (&table.names[table.place(&parts.concat())?], &table.records[..]),
            None => (&NAMES[HASHES.binary_search(&table::hash(parts)).ok()?], RECORDS),
        };
        let entry = Entry { table, name, record: &records[usize::from(name.record)] };
        let rest = parts.iter().try_fold(entry.text(name.key), |key, part| key.strip_prefix(part));
        (rest == Some("")).then_some(entry)
    }

    fn text(self, text: Text) -> &'a str {
        text.of(self.table.map_or(TEXT, |table| &table.text))
    }

    /// The entry of the subcommand that `word` names.
    pub fn subcommand(self, word: &str) -> Option<Entry<'a>> {
        Entry::with_key(self.table, &[self.path(), " ", word]).filter(|_| !word.contains(' '))
    }

    /// The main names of the program and the subcommands that lead here: `docker container rm`.
    pub fn path(self) -> &'a str {
        self.text(self.name.path)
    }

    /// The words of [`Entry::path`] after the program.
    pub fn subcommand_names(self) -> impl Iterator<Item = &'a str> {
        self.path().split([' ']).skip(1)
    }

    /// The main name of a program.
    pub fn program_name(self) -> &'a str {
        self.text(self.name.program)
    }

    pub fn has(self, one: Trait) -> bool {
        self.record.traits & one.bit() != 0
    }

    pub fn runs(self) -> Runs {
        self.record.runs
    }

    pub fn handler(self) -> Option<Handler> {
        self.record.handler
    }

    /// How many of the next operands name subcommands, whether or not those have entries.
    pub fn depth(self) -> u8 {
        self.record.depth
    }

    /// Whether the program, with any subcommand, has a role or a `runs` that runs a command.
    pub fn may_run(self) -> bool {
        self.name.may_run
    }

    /// Whether the program, with any subcommand, has a role or a handler that changes a file.
    pub fn may_write(self) -> bool {
        self.name.may_write
    }

    /// Whether an option that is not listed is known to take no value.
    pub fn lists_values(self) -> bool {
        self.has(Trait::AllValues) || self.has(Trait::AllOptions) || self.has(Trait::NoFiles)
    }

    /// Whether its options end at the first operand.
    pub fn stops(self) -> bool {
        self.depth() > 0
            || self.has(Trait::Stops)
            || self.runs() != Runs::Nothing && !self.has(Trait::Permutes)
    }

    pub fn options(self) -> &'a str {
        self.text(self.record.options)
    }

    /// Its options, where they may stand anywhere among the operands.
    pub fn spec(self) -> Spec<'a> {
        let spec = match self.options() {
            options if self.has(Trait::SingleDash) => Spec::single_dash(options),
            options if self.has(Trait::Abbreviates) => Spec::gnu(options),
            options => Spec::pflag(options),
        };
        if self.has(Trait::Negates) { spec.negatable().with_boolean_words() } else { spec }
    }

    /// The pattern and the roles of each operand.
    pub fn operands(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        schema::with_roles(self.text(self.record.operands))
    }

    /// The name and the roles of each setting that an option with [`Role::Setting`] may give.
    pub fn settings(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        schema::with_roles(self.text(self.record.settings))
    }

    /// All the names of the type that is called `name`, joined by commas, and its globs.
    pub fn type_named(self, name: &str) -> Option<(&'a str, &'a str)> {
        let types = self.text(self.record.types).lines();
        let mut types = types.map(|line| line.split_once(' ').unwrap_or((line, "")));
        types.find(|(names, _)| names.split(',').any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// The record of the program itself, which `docker-compose` shares with `docker`.
    fn top(self) -> &'a Record {
        let program =
            self.path().split_once([' ']).map(|(name, _)| Entry::with_key(self.table, &[name]));
        program.flatten().unwrap_or(self).record
    }

    /// Whether the program has forms or a language, which may put a call of it in a class.
    pub fn has_forms(self) -> bool {
        !self.text(self.top().forms).is_empty() || self.language().is_some()
    }

    /// The program's forms for a class such as `destroy` or `except`, each after its kind.
    pub fn forms(self, class: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let lines = self.text(self.top().forms).lines();
        lines.filter_map(move |line| line.strip_prefix(class)?.strip_prefix(':')?.split_once([' ']))
    }

    /// Where the program keeps its tasks, if the entry says.
    pub fn task_format(self) -> Option<tasks::TaskFormat> {
        serde_json::from_str(self.text(self.top().tasks)).ok()
    }

    pub fn has_task_format(self) -> bool {
        !self.text(self.top().tasks).is_empty()
    }

    /// What the program does with a secret, unless one of its forms says otherwise.
    pub fn usual_secret_use(self) -> Option<SecretUse> {
        self.top().secret_use
    }

    pub fn language(self) -> Option<Language> {
        self.top().language
    }

    /// The roles that are in effect without any option, with their values.
    pub fn implied(self) -> impl Iterator<Item = (Role, Option<&'a str>)> {
        self.text(self.record.implies).lines().filter_map(|line| match line.split_once(['=']) {
            Some((role, value)) => Some((Role::named(role)?, Some(value))),
            None => Some((Role::named(line)?, None)),
        })
    }

    pub fn implies(self, role: Role) -> bool {
        self.implied().any(|(own, _)| own == role)
    }

    /// Whether a call with these options is in `class`.
    ///
    /// The entry or an option puts it there, and a later `@no-CLASS` or `@read-only` takes it out.
    pub fn is_in(self, class: Role, args: &Parsed) -> bool {
        let options = args.options.iter().filter(|given| !given.negated);
        let roles =
            options.filter_map(|given| given.definition.role()).flat_map(|it| it.split('+'));
        roles.fold(self.implies(class), |is_in, role| {
            let is_off =
                role == Role::ReadOnly.name() || role.strip_prefix("no-") == Some(class.name());
            role == class.name() || is_in && !is_off
        })
    }

    pub fn implied_value(self, role: Role) -> Option<&'a str> {
        self.implied().find(|(own, _)| *own == role)?.1
    }
}
