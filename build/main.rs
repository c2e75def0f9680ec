//! Checks the programs in `registry/` and compiles them into statics for `src/registry/mod.rs`.
//!
//! It also compiles the built-in rules and the list of credential files.
//!
//! It uses the library's own code for the registry, so a policy's entries are held to the same rules.
#![allow(dead_code, reason = "the build needs only a part of the files that it shares")]

mod credential_files;
#[path = "../src/registry/forms.rs"]
mod forms;
#[path = "../src/options/spec.rs"]
mod options;
mod read_only;
#[path = "../src/registry/read_only_vocabulary.rs"]
mod read_only_vocabulary;
mod rules;
#[path = "../src/registry/schema.rs"]
mod schema;
#[path = "../src/registry/table.rs"]
mod table;
#[path = "../src/registry/tasks.rs"]
mod tasks;
#[path = "../src/registry/vocabulary.rs"]
mod vocabulary;

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use self::schema::Program;
use self::table::{Name, Record, Table, hash};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    program: Vec<Program>,
}

fn main() {
    for input in ["registry", rules::FILE, credential_files::FILE] {
        println!("cargo::rerun-if-changed={input}");
    }
    if let Err(error) = write_all() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn write_all() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("registry.rs"), compile()?)?;
    fs::write(out.join("read_only.rs"), read_only::source()?)?;
    fs::write(out.join("rules.rs"), rules::source()?)?;
    Ok(fs::write(out.join("credential_files.rs"), credential_files::source()?)?)
}

fn compile() -> Result<String, Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("registry")? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let (mut programs, mut names) = (Vec::new(), HashSet::new());
    for path in paths {
        let found = read(&path, &mut names);
        programs.extend(found.map_err(|error| format!("{}: {error}", path.display()))?);
    }
    let table = Table::new(&programs, &|_| None);
    if let Some(problem) = table.problems.first() {
        return Err(format!("registry: {problem}").into());
    }
    source(&table)
}

/// The entries of one file. `names` holds the names of the programs so far.
fn read(path: &Path, names: &mut HashSet<String>) -> Result<Vec<Program>, Box<dyn Error>> {
    let file: File = toml::from_str(&fs::read_to_string(path)?)?;
    for program in &file.program {
        let fail = |problem: String| format!("program `{}`: {problem}", program.name());
        program.check().map_err(fail)?;
        if program.examples.is_empty() {
            return Err(fail("it needs at least one of `examples`".into()).into());
        }
        let mut own = program.spellings();
        if let Some((name, _)) = own.find(|&(name, _)| !names.insert(name.into())) {
            return Err(fail(format!("`{name}` has an entry already")).into());
        }
    }
    Ok(file.program)
}

fn source(table: &Table) -> Result<String, Box<dyn Error>> {
    let record = |record: &Record| {
        let handler =
            record.handler.map_or("None".into(), |handler| format!("Some(Handler::{handler:?})"));
        let Record { options, operands, settings, implies, types, runs, traits, depth, .. } =
            record;
        let language =
            record.language.map_or("None".into(), |it| format!("Some(Language::{it:?})"));
        let secret_use =
            record.secret_use.map_or("None".into(), |it| format!("Some(SecretUse::{it:?})"));
        let (forms, tasks) = (record.forms, record.tasks);
        format!(
            "Record {{ forms: {forms:?}, tasks: {tasks:?}, language: {language}, \
             options: {options:?}, operands: {operands:?}, settings: {settings:?}, \
             implies: {implies:?}, types: {types:?}, runs: Runs::{runs:?}, handler: {handler}, \
             traits: {traits}, depth: {depth}, secret_use: {secret_use} }},\n"
        )
    };
    // A binary search of these hashes takes half the instructions of a lookup with `phf`.
    let by_hash: BTreeMap<_, _> =
        table.names.iter().map(|name| (hash(&[name.key.of(&table.text)]), name)).collect();
    if by_hash.len() < table.names.len() {
        return Err("registry: two names have the same hash".into());
    }
    let (hashes, names): (Vec<_>, Vec<&Name>) = by_hash.into_iter().unzip();
    Ok(format!(
        "static TEXT: &str = {:?};\nstatic RECORDS: &[Record] = &[{}];\n\
         static NAMES: &[Name] = &{names:?};\nstatic HASHES: &[u64] = &{hashes:?};\n",
        table.text,
        table.records.iter().map(record).collect::<String>(),
    ))
}
