//! The statements that a database client is given, and whether one of them destroys data.
//!
//! They are judged by their tokens, which keeps strings and comments out. A full parse would reject
//! the clients' own commands, words that are not known and much of each dialect, and its tables
//! would slow the start of every hook call.

use std::cell::Cell;

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::answer::{Cause, Known};
use crate::call::Call;
use crate::names::is_among;
use crate::programs::forms::Reading;
use crate::registry::{Language, Role};
use crate::word::{HOLE, Word};

/// The name of a destructive statement, such as `TRUNCATE`, or why there may be one.
type Found = Option<Known<&'static str>>;

/// How many files of statements are read for one call. They may include one another.
const MAX_FILES: usize = 32;

pub(super) fn destructive(reading: &Reading, call: &Call) -> Found {
    let client = Client { language: reading.language()?, call, files: Cell::new(0) };
    let texts = reading.role_values(Role::Inline).map(|text| client.in_text(text));
    let files = reading.role_values(Role::StatementFile).filter(|path| !path.is("-"));
    let mut found: Vec<_> = texts.chain(files.map(|path| client.in_file(path))).collect();
    if reading.has_role(Role::StatementInput) && call.is_fed {
        found.push(match call.input.as_ref() {
            Some(text) => client.in_text(text),
            // Beside other statements, or a command of Redis, the input is their data.
            None if !found.is_empty() || client.language == Language::Redis => None,
            None => {
                Some(Err(Cause::OutOfSight.because("the statements that it reads are not known")))
            }
        });
    }
    worst(found)
}

fn worst(found: impl IntoIterator<Item = Found>) -> Found {
    found.into_iter().flatten().min_by_key(Result::is_err)
}

struct Client<'a> {
    language: Language,
    call: &'a Call,
    /// How many files have been read.
    files: Cell<usize>,
}

impl Client<'_> {
    fn in_file(&self, path: &Word) -> Found {
        let is_in_reach =
            !self.call.elsewhere && self.files.replace(self.files.get() + 1) < MAX_FILES;
        match is_in_reach.then(|| self.call.files().read(&self.call.path(path))) {
            Some(Ok(Some(text))) => self.in_text(&text),
            _ => Some(Err(Cause::OutOfSight.because(format!("{path} cannot be read from here")))),
        }
    }

    fn in_text(&self, text: &Word) -> Found {
        let (mut statements, mut found) = (String::new(), Vec::new());
        let mut lines = text.marked().lines().map(str::trim);
        while let Some(line) = lines.next() {
            if line.starts_with("COPY ") && line.ends_with(" FROM stdin;") {
                // The rows of a dump follow, up to a mark of their end.
                lines.find(|line| *line == r"\.");
            }
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            if is_among(first, r"\i \ir \include \. .read source SOURCE")
                && !rest.contains([',', ' '])
            {
                let path = rest.trim_matches([' ', ';', '\'', '"']).replace(HOLE, "?");
                found.push(self.in_file(&path.into()));
            }
            // The client's own commands and comments end with their line.
            let is_own = first.starts_with(['\\', '#']) || first.starts_with("//");
            let is_own = is_own || self.language == Language::Sql && first.starts_with('.');
            statements.extend([if is_own { ";" } else { line }, "\n"]);
            if self.language == Language::Redis {
                statements.push(';');
            }
        }
        let (tokens, is_whole) = tokens(&statements);
        let tokens: Vec<_> = tokens.iter().map(String::as_str).collect();
        for at in 0..tokens.len() {
            let (before, rest) = (at.checked_sub(1).map_or(";", |at| tokens[at]), &tokens[at..]);
            let name = match self.language {
                Language::Sql => sql(before, rest),
                Language::Mongo => mongo(rest),
                Language::Redis => {
                    (before == ";" && is_among(rest[0], "FLUSHALL FLUSHDB")).then_some("a flush")
                }
            };
            found.push(name.map(Ok));
            if before == ";" && rest[0].starts_with(HOLE) {
                found.push(Some(Err(text.reason())));
            }
        }
        let unclosed = || Err(Cause::Syntax.because("a quote in the statements is not closed"));
        worst(found.into_iter().chain([(!is_whole).then(unclosed)]))
    }
}

/// The destructive statement that starts with `tokens`, which follow the token `before`.
fn sql(before: &str, tokens: &[&str]) -> Option<&'static str> {
    if !is_among(before, "; ( ) BEGIN THEN ELSE LOOP ANALYZE GO") {
        return None;
    }
    let statement = || {
        let mut depth = 0_i32;
        let is_end = |token: &&str| {
            depth += i32::from(*token == "(") - i32::from(*token == ")");
            depth < 0 || *token == ";"
        };
        &tokens[..tokens.iter().position(is_end).unwrap_or(tokens.len())]
    };
    let drops_data = |pair: &[&str]| {
        let keeps_data =
            "CONSTRAINT DEFAULT NOT INDEX KEY PRIMARY FOREIGN CHECK IDENTITY EXPRESSION";
        is_among(pair[0], "DROP TRUNCATE") && !is_among(pair[1], keeps_data)
    };
    match tokens {
        [_, "(" | ")" | "," | "=" | "TEMPORARY" | "PREPARE" | "SET", ..] => None,
        ["DROP", _, ..] => Some("DROP"),
        ["TRUNCATE", _, ..] => Some("TRUNCATE"),
        ["ALTER", "TABLE", ..] if statement().windows(2).any(drops_data) => {
            Some("ALTER TABLE DROP")
        }
        ["DELETE", next, ..] if !is_among(next, "; WHEN") && !is_narrowed(statement()) => {
            Some("DELETE of every row")
        }
        ["UPDATE", _, ..] if !is_narrowed(statement()) => Some("UPDATE of every row"),
        _ => None,
    }
}

/// Whether a statement has a `WHERE` of its own, and each side of its `OR`s tests a column.
fn is_narrowed(statement: &[&str]) -> bool {
    let mut depth = 0_i32;
    let is_own_where = |token: &&str| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0 && *token == "WHERE"
    };
    let Some(start) = statement.iter().position(is_own_where) else { return false };
    let condition = statement[start + 1..].split(|token| *token == "RETURNING").next();
    let is_column = |token: &&str| {
        token.starts_with(|c| AnySql::starts_name(c) || c == '"')
            && !is_among(token, "TRUE NOT NULL IS AND")
    };
    let tests_column = |side: &[&str]| match side {
        [left, "=", right] if left == right && !left.contains(HOLE) => false,
        ["ID", ">" | ">=" | "<>", "0"] | ["ID", "IS", "NOT", "NULL"] => false,
        [.., "FALSE"] | ["0"] | ["1", "=", "0"] | ["0", "=", "1"] => true,
        _ => side.iter().any(is_column),
    };
    condition.unwrap_or_default().split(|token| *token == "OR").all(tests_column)
}

/// The destructive call of MongoDB's shell that starts with `tokens`.
fn mongo(tokens: &[&str]) -> Option<&'static str> {
    match tokens {
        [".", "DROP", "(", ..] | ["DROPDATABASE" | "DROPALLUSERS", "(" | ":", ..] => Some("a drop"),
        [".", name, "(", ")", ..] | [".", name, "(", "{", "}", ..]
            if is_among(name, "DELETEMANY REMOVE UPDATEMANY") =>
        {
            Some("a change to every document")
        }
        _ => None,
    }
}

/// The tokens in capitals, with `'` for each string, and whether the text could be read to its end.
fn tokens(text: &str) -> (Vec<String>, bool) {
    let mut all = Vec::new();
    let is_whole = [false, true].into_iter().any(|has_escapes| {
        all.clear();
        let dialect = AnySql { has_escapes };
        Tokenizer::new(&dialect, text).tokenize_with_location_into_buf(&mut all).is_ok()
    });
    let mut names: Vec<String> = Vec::new();
    for token in all {
        match token.token {
            Token::Whitespace(_) => {}
            Token::Word(word) if word.quote_style.is_some() => {
                names.push(format!("\"{}", word.value))
            }
            // The block of a `DO` runs at once, unlike the body of a function.
            Token::DollarQuotedString(block) if names.last().is_some_and(|last| last == "DO") => {
                names.extend(tokens(&block.value.replace('$', "")).0);
            }
            Token::SingleQuotedString(_) | Token::DollarQuotedString(_) => names.push("'".into()),
            other => names.push(other.to_string().to_ascii_uppercase()),
        }
    }
    (names, is_whole)
}

/// What the dialects have in common. A hole counts as a part of a name.
#[derive(Debug)]
struct AnySql {
    /// A backslash escapes a quote, as in MySQL.
    has_escapes: bool,
}

impl AnySql {
    fn starts_name(c: char) -> bool {
        c.is_alphabetic() || c == '_' || c == HOLE
    }
}

impl Dialect for AnySql {
    fn is_identifier_start(&self, c: char) -> bool {
        AnySql::starts_name(c)
    }

    fn is_identifier_part(&self, c: char) -> bool {
        AnySql::starts_name(c) || c.is_ascii_digit()
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.has_escapes
    }
}
