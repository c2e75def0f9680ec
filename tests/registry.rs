//! Runs the examples of every entry in `registry/`, and checks the entries that a user adds.

mod support;

use std::fs;
use std::path::Path;

use cmdscan::{Context, Example, Program};
use support::Fixture;

#[derive(serde::Deserialize)]
struct File {
    program: Vec<Program>,
}

fn programs(text: &str) -> Vec<Program> {
    toml::from_str::<File>(text).unwrap().program
}

fn assert_examples(programs: &[Program], context: &Context) {
    let examples: Vec<_> = programs.iter().flat_map(Program::examples).collect();
    let failure = |it: &&Example| it.failure(&cmdscan::scan(&it.command, context));
    let mistakes: Vec<_> = examples.iter().filter_map(failure).collect();
    assert!(!examples.is_empty() && mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn every_example_gets_its_answer() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("registry")).unwrap();
    let files = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "toml"));
    let texts = files.map(|path| fs::read_to_string(path).unwrap());
    let all: Vec<_> = texts.flat_map(|text| programs(&text)).collect();
    assert_examples(&all, &Fixture::with_repositories().context());
}

#[test]
fn the_entries_in_the_manual_work_as_a_users_own() {
    let blocks = include_str!("../docs/programs.md").split("```toml\n").skip(1);
    let blocks = blocks.map(|rest| rest.split("```").next().unwrap());
    let all: Vec<_> = blocks.flat_map(programs).collect();
    all.iter().for_each(|program| program.validate().unwrap());
    assert_examples(&all, &Fixture::with_repositories().context().with_programs(all.clone()));
}

#[test]
fn the_manual_explains_every_role() {
    let program = &programs("[[program]]\nname = 'a'\noptions = '-a@nonsense'")[0];
    let error = program.validate().unwrap_err().to_string();
    let roles = error.split("the roles are: ").nth(1).unwrap().split(' ');
    let manual = include_str!("../docs/programs.md");
    let missing: Vec<_> = roles.filter(|role| !manual.contains(&format!("`{role}`"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn a_users_entry_adds_to_a_built_in_one_and_takes_nothing_from_it() {
    let all = programs(
        r#"
        [[program]]
        name = ["cat", "sudo"]
        traits = ["no-files"]
        examples = [
          { command = "cat .env", reads = ".env" },
          { command = "sudo git push", matches = "git push" },
        ]

        [[program]]
        name = "pytest"
        options = "--then=@code"
        examples = [{ command = "pytest --then 'git push'", matches = "git push" }]

        [[program]]
        name = "docker wrap"
        runs = "argv"
        examples = [{ command = "docker --context a wrap git push", matches = "git push" }]
        "#,
    );
    assert_examples(&all, &Fixture::with_repositories().context().with_programs(all.clone()));
}

#[test]
fn mistakes_in_an_entry_are_named() {
    for (table, expected) in [
        ("options = '-v'", "missing field `name`"),
        ("name = 3", "a name or a list of names"),
        ("name = []", "`name` must be"),
        ("name = 'bin/a'", "without its directory"),
        ("name = 'a'\nruns = 'text'", "unknown variant `text`"),
        ("name = 'a'\noptions = 'é'", "`é` is not an option"),
        ("name = 'a'\noptions = '-p, --profile'", "`-p,` is not an option"),
        ("name = 'a'\noptions = '--profile=NAME'", "may follow the `=`"),
        ("name = 'a'\noptions = '-C@dir'", "write `=@dir`"),
        ("name = 'a'\noperands = '[host'", "is not an operand"),
        ("name = 'a'\nflags = '-v'", "unknown field `flags`"),
        ("name = 'a'\ntraits = ['quick']", "unknown variant `quick`"),
        ("name = 'a'\noptions = '-f=@input'", "has the unknown role `@input`"),
        ("name = 'a'\noperands = 'files...@read'", "has the unknown role `@read`"),
        ("name = 'a'\nimplies = ['dry']", "is not a role"),
        ("name = 'a'\nimplies = ['@writes']", "needs a value"),
        ("name = 'a'\nclasses = ['nice']", "is not a class"),
        ("name = 'a'\ndestroys.all = ['rm']", "`all` is not a kind"),
        ("name = 'a b'\nexcept = ['-n']", "belong to the program"),
        ("name = 'a'\nhandler = 'git'", "only a built-in entry"),
        ("name = 'a'\nextends = 'nothing'", "which has no entry"),
        ("name = 'a'\nstands-for = 'b c'", "is not a subcommand"),
        ("name = ['a', 'b, a']", "`a` has two entries"),
        ("name = 'a'\nsubcommand = [{ name = 'b', options = 'x' }]", "`b`: `x` is not an option"),
        ("name = 'a'\nexamples = [{ command = 'a' }]", "needs `matches`"),
    ] {
        let error = match toml::from_str::<Program>(table) {
            Ok(program) => program.validate().unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        assert!(error.contains(expected), "{table}: {error}");
    }
}
