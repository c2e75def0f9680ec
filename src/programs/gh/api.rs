//! Whether `gh api` reads or writes.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::answer::{Cause, Known, Truth};
use crate::call::Call;
use crate::options::Parsed;
use crate::programs::contents::contents;
use crate::word::{HOLE, Word};

pub(super) fn method(args: &Parsed) -> Known<String> {
    // An endpoint is required, so a lone word that stays one word cannot be an option.
    let is_endpoint = |word: &Word| !word.may_split() && args.operands.as_slice() == [word];
    if let Some(word) = args.open.filter(|word| !is_endpoint(word)) {
        return Err(word.reason());
    }
    let has_body = ["--field", "--raw-field", "--input"].iter().any(|name| args.has(name));
    match args.value("--method") {
        Some(method) => Ok(method.require()?.to_ascii_uppercase()),
        None => Ok(if has_body { "POST" } else { "GET" }.into()),
    }
}

/// Whether the request may change something.
pub(super) fn writes(call: &Call, args: &Parsed) -> Truth {
    let method = match method(args) {
        Ok(method) => method,
        Err(reason) => return Truth::Unknown(reason),
    };
    let Some(endpoint) = endpoint(args) else { return Truth::No };
    match (method.as_str(), endpoint.marked()) {
        ("GET" | "HEAD" | "OPTIONS", _) | ("POST", "markdown" | "markdown/raw") => Truth::No,
        ("POST", "graphql") => document(call, args).map_or_else(Truth::Unknown, |document| {
            mutates(&document, field(args, "operationName").is_some())
        }),
        _ => Truth::Yes,
    }
}

/// The path of the request, without the host or a leading slash.
pub(super) fn endpoint(args: &Parsed) -> Option<Word> {
    let word = *args.operands.first()?;
    let path = match word.strip_prefix("https://").or_else(|| word.strip_prefix("http://")) {
        Some(url) => url.split_once('/').map_or(url, |(_, path)| path),
        None => word.clone(),
    };
    let bare = ["/", "api/v3/", "api/"].iter().find_map(|prefix| path.strip_prefix(prefix));
    Some(bare.unwrap_or(path))
}

/// A value of `-f` or `-F`.
enum Field {
    Text(Word),
    File(Word),
}

fn field(args: &Parsed, name: &str) -> Option<Field> {
    args.options.iter().rev().find_map(|given| {
        let is_typed = given.definition.is("--field");
        let pair = given.value.as_ref().filter(|_| is_typed || given.definition.is("--raw-field"));
        let value = pair?.strip_prefix(name)?.strip_prefix("=")?;
        Some(value.strip_prefix("@").filter(|_| is_typed).map_or(Field::Text(value), Field::File))
    })
}

/// The GraphQL document that is sent.
fn document(call: &Call, args: &Parsed) -> Known<Word> {
    let unseen = || Cause::Value.because("the GraphQL document is not known");
    let read = |path: &Word| {
        contents(call, (!path.is("-")).then(|| call.path(path)).as_ref()).ok_or_else(unseen)
    };
    match (args.value("--input"), field(args, "query")) {
        (Some(path), _) => {
            let body: serde_json::Value =
                serde_json::from_str(read(path)?.require()?).map_err(|_| unseen())?;
            body["query"].as_str().map(Word::from).ok_or_else(unseen)
        }
        (None, Some(Field::File(path))) => read(&path),
        (None, Some(Field::Text(text))) => Ok(text),
        (None, None) => Err(unseen()),
    }
}

/// Whether `document` defines a mutation.
///
/// A hole could add one, but beside a query it would run only if the request `names_operation`.
fn mutates(document: &Word, names_operation: bool) -> Truth {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let strings_and_comments = r#"(?s)"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\r\n]*"#;
        [strings_and_comments, r"(?:^|\})[\s,]*mutation\b", r"^[\s,]*(?:query\b|\{)"]
            .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
    });
    let [ignored, mutation, query] = &*PATTERNS;
    let text = ignored.replace_all(document.marked().trim_start_matches('\u{feff}'), " ");
    let may_hide = names_operation && document.has_open_hole()
        || text.contains(HOLE) && !query.is_match(&text);
    Truth::from(mutation.is_match(&text))
        .or(|| if may_hide { Truth::Unknown(document.reason()) } else { Truth::No })
}
