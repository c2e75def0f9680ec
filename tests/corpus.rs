//! Asks the cases in `corpus/`, whose README has the format.

mod support;

use std::fs;
use std::path::Path;

use cmdscan::{Answer, Context, Dialect, System};
use support::Fixture;
use support::corpus::{Entry, entries, query};

/// The faults in one file, and how many cases it has.
fn check(file: &Path) -> (Vec<String>, usize) {
    let fixture = Fixture::with_repositories();
    let mut context = fixture.context();
    let mut either = None;
    if file.ends_with("zsh.txt") {
        context = context.with_dialect(Dialect::Zsh);
        let variables = fixture.variables().into_iter().chain([("SHELL", "/bin/zsh".into())]);
        either = Some(Context::new(System::with_variables(variables)).in_directory(fixture.app()));
    }
    if file.parent().is_some_and(|directory| directory.ends_with("powershell")) {
        context = context.with_dialect(cmdscan::Dialect::PowerShell);
    }
    let (mut faults, mut count, mut question) = (Vec::new(), 0, None);
    for (line, entry) in entries(&fs::read_to_string(file).unwrap()) {
        match entry {
            Entry::File { path, text } => drop(fixture.write(path, text)),
            Entry::Question(text) => question = Some((query(&text), text)),
            Entry::Case { answers, command } => {
                let (query, text) = question.as_ref().expect("a question before the first case");
                let scan = cmdscan::scan(&command, &context);
                let finding = scan.find(query);
                if !answers.split('/').any(|answer| answer == finding.answer().to_string()) {
                    let name = file.file_name().unwrap().display();
                    faults.push(format!(
                        "{name}:{line}: {text}: want {answers}: {command:?}\n    got {finding}"
                    ));
                }
                // `$SHELL` alone leaves open whether the shell is bash, and must hide nothing.
                if let Some(either) = either.as_ref().filter(|_| answers != "no")
                    && cmdscan::scan(&command, either).find(query).answer() == Answer::No
                {
                    faults.push(format!("zsh.txt:{line}: {command:?} gives no by $SHELL alone"));
                }
                count += 1;
            }
        }
    }
    (faults, count)
}

#[test]
fn every_case_gets_its_answer() {
    let wanted = std::env::var("CORPUS").unwrap_or_default();
    let mut files = support::corpus::files();
    files.extend(support::corpus::files_in("corpus/powershell"));
    let name =
        |file: &Path| file.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap().with_extension("");
    files.retain(|file| {
        name(file).strip_prefix("corpus").unwrap().to_str().unwrap().contains(&wanted)
    });
    let (faults, counts): (Vec<_>, Vec<_>) = files.iter().map(|file| check(file)).unzip();
    let (faults, count) = (faults.concat(), counts.iter().sum::<usize>());
    assert!(
        faults.is_empty(),
        "{} of {count} cases are wrong:\n{}",
        faults.len(),
        faults.join("\n")
    );
    assert!(count > 0, "no corpus file has {wanted:?} in its name");
    println!("{count} cases");
}
