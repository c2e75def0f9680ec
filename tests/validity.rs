//! Text that `bash -n` accepts has no syntax error here, and text that it rejects has one.
//!
//! It covers the corpus and the machine's own shell scripts, and with `COMMANDS` a JSON Lines file
//! too. `bash -n` only parses: nothing is run.

mod support;

use std::fs;
use std::process::Command;

use cmdscan::{Cause, Limits, syntax};

/// Forms that only zsh or a newer bash has, and extended globs, which `bash -n` has no way to switch on.
const FOREIGN: [&str; 13] =
    ["${ ", "${|", "=(", "&|", "*(", "?(", "@(", "+(", "!(", "(.)", "${(", "*.rs(", "(:"];

fn disagreement(text: &str) -> Option<String> {
    let bash = support::run(Command::new("bash").arg("-n"), text);
    // bash reports some errors in `[[ ]]` without failing.
    let is_accepted = bash.code == Some(0)
        && !bash.stderr.contains("conditional")
        && !bash.stderr.contains("syntax error");
    let tree = syntax::parse(text, &Limits::default());
    let error = tree.errors.iter().find(|error| error.reason.cause() == Cause::Syntax);
    match (is_accepted, error) {
        (true, Some(error)) => Some(format!(
            "bash accepts it, but {}: {:.200}",
            error.reason,
            &text[error.span.range()]
        )),
        (false, None) if !FOREIGN.iter().any(|form| text.contains(form)) => {
            Some(format!("{}{text:.200}", bash.stderr))
        }
        _ => None,
    }
}

fn assert_agreement(what: &str, texts: &[String]) {
    let failures: Vec<_> = texts.iter().filter_map(|text| disagreement(text)).collect();
    println!("{what}: {} texts, {} disagreements", texts.len(), failures.len());
    assert!(!texts.is_empty() && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn on_commands() {
    assert_agreement(
        "commands",
        &[support::corpus::commands(), support::corpus::named_commands().unwrap_or_default()]
            .concat(),
    );
}

#[test]
fn on_the_scripts_of_this_machine() {
    let directories = [
        "/usr/bin",
        "/usr/sbin",
        "/etc/profile.d",
        "/usr/lib/git-core",
        "/usr/libexec/git-core",
        "/var/lib/dpkg/info",
    ];
    let files =
        directories.iter().filter_map(|directory| fs::read_dir(directory).ok()).flatten().flatten();
    let texts = files
        .filter(|file| file.metadata().is_ok_and(|facts| facts.is_file() && facts.len() < 1 << 20))
        .filter_map(|file| fs::read_to_string(file.path()).ok());
    let is_shell = |text: &String| {
        text.lines().next().is_some_and(|line| {
            line.starts_with("#!")
                && line.split([' ', '/']).any(|word| word == "sh" || word == "bash")
        })
    };
    assert_agreement("scripts", &texts.filter(is_shell).collect::<Vec<_>>());
}

/// Every short sequence of tokens shows where the grammar is stricter or looser than bash's.
#[test]
fn on_random_sequences_of_tokens() {
    const TOKENS: &str = "a|a|a|b c|;|;|\n|&|&&|(|)|{|}|if a; then|else|elif a; then|fi|while a; do|for i in a; do|for i|do|done|\
        case a in|a)|;;|esac|f()|function f|!|time|>f|2>&1|x=1|x=(a)|[[ a ]]|((1))|$(|`|'|\"|${x|{ a; }|(a)|#|\\|coproc|<<E|E";
    let tokens: Vec<_> = TOKENS.split('|').chain(["|", "||"]).collect();
    let count = std::env::var("SEQUENCES").map_or(1000, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(0);
    let sequence = |_| {
        (0..random.usize(1..7))
            .map(|_| tokens[random.usize(..tokens.len())])
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_agreement("sequences", &(0..count).map(sequence).collect::<Vec<_>>());
}
