//! Entries in the form that is searched.
//!
//! A hook is a cold process, and each pointer in a static costs it a relocation at the start. So
//! all text is in one string, and the records hold offsets into it. The tree of subcommands is
//! flat: each way to write a command, such as `docker rm`, is a [`Name`] that leads to a [`Record`].

use std::collections::BTreeMap;

use super::forms::{Language, SecretUse};
use super::schema::{Program, with_roles};
use super::vocabulary::{Handler, Role, Runs, Trait};
use crate::options::Spec;

/// The start and the end of a part of the table's text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Text(pub u32, pub u32);

impl Text {
    pub fn of(self, text: &str) -> &str {
        &text[self.0 as usize..self.1 as usize]
    }
}

/// One program or subcommand, with what it inherits filled in.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub options: Text,
    pub operands: Text,
    pub settings: Text,
    /// One role to a line, as `role` or `role=value`. The classes are among them.
    pub implies: Text,
    /// One type to a line.
    pub types: Text,
    /// One form to a line, after its class and kind.
    pub forms: Text,
    /// A `TaskFormat` as JSON, or nothing.
    pub tasks: Text,
    pub language: Option<Language>,
    pub secret_use: Option<SecretUse>,
    pub runs: Runs,
    pub handler: Option<Handler>,
    pub traits: u32,
    /// How many of the next operands name subcommands.
    pub depth: u8,
}

/// One way to write a program or a subcommand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    /// What is looked up: `podman`, or the parent's `path` and one word, as in `docker rm`.
    pub key: Text,
    /// The main names that lead here, from the entry's first name on: `docker container rm`.
    pub path: Text,
    /// For a program, the name under which patterns know it: `podman`.
    pub program: Text,
    pub record: u16,
    /// The program, or any of its subcommands, has a way to run a command.
    pub may_run: bool,
    /// The program, or any of its subcommands, has a role or a handler that may change a file.
    pub may_write: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub text: String,
    pub records: Vec<Record>,
    pub names: Vec<Name>,
    /// Names that were given twice, where the first counts, and names that lead nowhere.
    pub problems: Vec<String>,
    places: BTreeMap<String, usize>,
    stored: BTreeMap<String, Text>,
}

/// Gives the options of a program or subcommand that is in another table.
type Outside<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

/// FNV-1a of the joined `parts`.
pub(crate) fn hash(parts: &[&str]) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    parts.iter().flat_map(|part| part.bytes()).fold(0xcbf2_9ce4_8422_2325, step)
}

/// Each entry, with the path of the one that holds it and a blank.
fn flatten<'a>(programs: &'a [Program], parent: &str, all: &mut Vec<(String, &'a Program)>) {
    for program in programs {
        all.push((parent.to_owned(), program));
        flatten(&program.subcommands, &format!("{parent}{} ", program.name()), all);
    }
}

impl Table {
    pub fn new(programs: &[Program], outside: Outside) -> Table {
        let (mut table, mut all) = (Table::default(), Vec::new());
        flatten(programs, "", &mut all);
        // Parents come before their subcommands, and then an entry before those that extend it.
        all.sort_by_key(|(parent, program)| {
            (parent.matches(' ').count() + program.name().matches(' ').count())
                + 100 * usize::from(program.extends.is_some() && program.subcommands.is_empty())
        });
        let (links, entries): (Vec<_>, Vec<_>) =
            all.iter().partition(|(_, program)| program.stands_for.is_some());
        entries.iter().for_each(|(parent, program)| table.add(parent, program, outside));
        entries.iter().for_each(|(parent, program)| table.add_aliases(parent, program));
        links.iter().for_each(|(_, program)| table.add_link(program));
        table.note_parents();
        table.add_short_names();
        table.note_abilities();
        table
    }

    /// The place in `names` of the name with this key.
    pub fn place(&self, key: &str) -> Option<usize> {
        self.places.get(key).copied()
    }

    fn find(&self, key: &str) -> Option<Name> {
        self.place(key).map(|place| self.names[place])
    }

    fn store(&mut self, text: &str) -> Text {
        *self.stored.entry(text.to_owned()).or_insert_with(|| {
            self.text.push_str(text);
            Text((self.text.len() - text.len()) as u32, self.text.len() as u32)
        })
    }

    fn add_name(&mut self, key: &str, name: Name) {
        if self.places.contains_key(key) {
            return self.problems.push(format!("`{key}` has two entries"));
        }
        self.places.insert(key.to_owned(), self.names.len());
        let key = self.store(key);
        self.names.push(Name { key, ..name });
    }

    /// The entry that holds the subcommand at `path`. An empty one is made if there is none.
    fn parent(&mut self, path: &str, outside: Outside) -> Option<Name> {
        let (path, _) = path.rsplit_once(' ')?;
        if self.place(path).is_none() {
            let options = outside(path).unwrap_or("").into();
            self.add(
                "",
                &Program { names: vec![path.into()], options, ..Program::default() },
                outside,
            );
        }
        self.find(path)
    }

    fn add(&mut self, prefix: &str, program: &Program, outside: Outside) {
        let first = format!("{prefix}{}", program.name());
        let own = self.record(program, outside);
        for (name, _) in program.spellings().filter(|(name, main)| name == main) {
            let key = format!("{prefix}{name}");
            // Programs that share an entry also share its record, and so its subcommands.
            if let Some(main) = self.find(&first).filter(|_| !key.contains(' ') && key != first) {
                let program = self.store(name);
                self.add_name(&key, Name { program, ..main });
                continue;
            }
            let parent = self.parent(&key, outside).map(|name| usize::from(name.record));
            if let Some(parent) = parent.map(|index| &mut self.records[index])
                && parent.depth == 0
                && own.runs != Runs::Nothing
            {
                parent.traits |= Trait::Subcommands.bit();
            }
            let parent = parent.map(|index| self.records[index].clone());
            let parent = parent.filter(|parent| parent.traits & Trait::GlobalOptions.bit() != 0);
            let record = parent.map_or(own.clone(), |parent| self.inheriting(&own, &parent));
            self.records.push(record);
            let record = self.records.len() as u16 - 1;
            let path = self.store(&key);
            let (program, may_run, may_write) = (self.store(name), false, false);
            self.add_name(&key, Name { key: path, path, program, record, may_run, may_write });
        }
    }

    fn record(&mut self, program: &Program, outside: Outside) -> Record {
        let extended = program.extends.as_deref().map_or(Some(""), |other| {
            let own = self.find(other).map(|name| &self.records[usize::from(name.record)]);
            own.map(|record| record.options.of(&self.text)).or_else(|| outside(other))
        });
        let options = [&program.options, extended.unwrap_or("")].map(str::split_ascii_whitespace);
        let options = options.into_iter().flatten().collect::<Vec<_>>().join(" ");
        if let (None, Some(other)) = (extended, &program.extends) {
            let name = program.name();
            self.problems.push(format!("`{name}` extends `{other}`, which has no entry"));
        }
        let implied = program.implies.iter().map(|role| role.trim_start_matches('@'));
        let implies: Vec<_> = implied.chain(program.classes.iter().map(String::as_str)).collect();
        let tasks = program.tasks.as_ref().and_then(|tasks| serde_json::to_string(tasks).ok());
        Record {
            options: self.store(&options),
            operands: self.store(&program.operands),
            settings: self.store(&program.settings),
            implies: self.store(&implies.join("\n")),
            types: self.store(&program.types.join("\n")),
            forms: self.store(&program.form_lines()),
            tasks: self.store(&tasks.unwrap_or_default()),
            language: program.language,
            secret_use: program.usual_secret_use(),
            runs: program.runs.unwrap_or(Runs::Nothing),
            handler: program.handler,
            traits: program.traits.iter().fold(0, |bits, one| bits | one.bit()),
            depth: program.depth.unwrap_or(program.traits.contains(&Trait::Subcommands).into()),
        }
    }

    /// `own` with the global options of `parent` after its own, read in the parent's way.
    fn inheriting(&mut self, own: &Record, parent: &Record) -> Record {
        let style = [Trait::GlobalOptions, Trait::Abbreviates, Trait::SingleDash, Trait::Negates];
        let options = match own.options.of(&self.text) {
            "" => parent.options,
            options => self.store(&format!("{options} {}", parent.options.of(&self.text))),
        };
        let style = style.iter().map(|one| parent.traits & one.bit()).sum::<u32>();
        Record { options, traits: own.traits | style, ..own.clone() }
    }

    fn add_aliases(&mut self, prefix: &str, program: &Program) {
        for (name, main) in program.spellings() {
            let Some(found) = self.find(&format!("{prefix}{main}")) else { continue };
            if name != main {
                self.add_name(&format!("{prefix}{name}"), found);
            } else {
                let keys = program.ignores.iter().map(|word| format!("{prefix}{main} {word}"));
                keys.for_each(|key| self.add_name(&key, found));
            }
        }
    }

    /// Adds a program that is another's subcommand, as `docker-compose` is.
    fn add_link(&mut self, program: &Program) {
        let target = program.stands_for.as_deref().unwrap_or("");
        let found = target.split_once(' ').and_then(|(first, rest)| {
            let root = self.find(first)?;
            let name = self.find(&format!("{} {rest}", root.path.of(&self.text)))?;
            Some(Name { program: root.program, ..name })
        });
        match found {
            Some(name) => program.spellings().for_each(|(key, _)| self.add_name(key, name)),
            None => self.problems.push(format!("`{target}` is not a subcommand that has an entry")),
        }
    }

    /// Gives a depth to each entry that has subcommands.
    fn note_parents(&mut self) {
        let parent = |name: &Name| self.find(name.key.of(&self.text).rsplit_once(' ')?.0);
        for parent in self.names.iter().filter_map(parent).collect::<Vec<_>>() {
            let depth = &mut self.records[usize::from(parent.record)].depth;
            *depth = (*depth).max(1);
        }
    }

    /// Adds the beginnings of subcommands, where their program takes those. The first one wins.
    fn add_short_names(&mut self) {
        for name in self.names.clone() {
            let path = name.key.of(&self.text).to_owned();
            let Some((parent, _)) = path.rsplit_once(' ') else { continue };
            let traits =
                self.find(parent).map_or(0, |it| self.records[usize::from(it.record)].traits);
            let ends = (parent.len() + 3..path.len())
                .filter(|_| traits & Trait::ShortSubcommands.bit() != 0);
            for key in ends.filter_map(|end| path.get(..end)) {
                if self.place(key).is_none() {
                    self.add_name(key, name);
                }
            }
        }
    }

    /// Fills in `may_run` and `may_write`, which spare most calls the reading of their arguments.
    fn note_abilities(&mut self) {
        let Table { text, records, names, .. } = self;
        let root = |name: &Name| name.path.of(text).split(' ').next().unwrap_or("");
        let mut abilities: BTreeMap<&str, (bool, bool)> = BTreeMap::new();
        for name in names.iter() {
            let record = &records[usize::from(name.record)];
            let options =
                Spec::new(record.options.of(text)).definitions().filter_map(|it| it.role());
            let operands = with_roles(record.operands.of(text)).map(|(_, roles)| roles);
            let implied = record.implies.of(text).lines().filter_map(|it| it.split('=').next());
            let roles: Vec<_> =
                options.chain(operands).chain(implied).flat_map(Role::all).collect();
            let (may_run, may_write) = abilities.entry(root(name)).or_default();
            *may_run |= record.runs != Runs::Nothing
                || !record.tasks.of(text).is_empty()
                || record.traits & (Trait::Shell.bit() | Trait::Subcommands.bit()) != 0
                || roles.iter().any(|role| role.runs());
            *may_write |= record.handler.is_some_and(Handler::may_change_files)
                || roles.iter().any(|role| role.changes_files());
        }
        for name in names.iter_mut() {
            (name.may_run, name.may_write) = abilities[root(name)];
        }
    }
}
