//! What a filter leaves of a line that holds a secret.
//!
//! The common uses of `grep`, `cut`, `sed` and `awk` are tried on the line itself. Whatever is not
//! understood here prints the line as it is.

use regex_lite::{Regex, RegexBuilder};

use super::{Secret, advice};
use crate::answer::Truth;
use crate::options::Parsed;
use crate::programs;
use crate::registry::{self, Handler};
use crate::scan::{Command, Search, Syntax};
use crate::word::Word;

/// What a filter prints for a line. `None` means that it does not select the line.
type Filter<'a> = Box<dyn Fn(&str) -> Option<String> + 'a>;

/// Those of `secrets` that are still there in what `command` prints of their lines.
pub(super) fn apply(command: &Command, mut secrets: Vec<Secret>) -> Vec<Secret> {
    let Some(program) = command.program().filter(|_| !secrets.is_empty()) else { return secrets };
    let Some(parsed) = programs::read(program, &command.call) else { return secrets };
    let args = &parsed.args;
    let is_git_grep = || command.subcommand().is_some_and(|name| name.is("grep"));
    let is_jq = matches!(programs::handler(&command.call), Some(Handler::Jq | Handler::Yq));
    let filter = match (programs::handler(&command.call), registry::main_name(program)) {
        (handler, _) if handler == Some(Handler::Search) || is_git_grep() => {
            let Some((search, args)) = Search::of(command) else { return Vec::new() };
            grep(search, &args, command)
        }
        (_, "cut") => cut(args),
        (_, "head") => {
            args.value("-c").and_then(|count| characters(&format!("-{}", count.known()?)))
        }
        (Some(Handler::Sed), _) => sed(args, false),
        (Some(Handler::Perl), _) if args.has("-p") => sed(args, true),
        (Some(Handler::Awk), _) => awk(args),
        _ if is_jq && lists_keys(args) => return Vec::new(),
        // These change the lines. A `tr` that only splits or trims them does not.
        (_, "tr") if args.operands.iter().all(|set| !set.marked().contains(['-', '='])) => None,
        (_, name) if is_jq || name == "tr" => {
            return secrets.into_iter().map(Secret::encoded).collect();
        }
        _ => None,
    };
    for secret in &mut secrets {
        secret.advice = secret.advice.take().or_else(|| advice::for_filtered(&secret.source));
    }
    let Some(filter) = filter else { return secrets };
    secrets.retain_mut(|secret| match filter(&secret.line) {
        // The real line may be selected, or have more fields, where its stand-in is or has not.
        None => !secret.is_exact,
        Some(line) if line.trim().is_empty() => !secret.is_exact,
        Some(line) => {
            // A value such as `postgres` may be a part of its own name.
            let shown = secret.name().map_or(line.clone(), |name| line.replacen(name, "", 1));
            secret.line = line;
            secret.is_in(&shown)
        }
    });
    secrets
}

fn regex(pattern: &str, syntax: Syntax, ignores_case: bool) -> Option<Regex> {
    RegexBuilder::new(&syntax.translate(pattern)).case_insensitive(ignores_case).build().ok()
}

fn grep<'a>(mut search: Search, args: &Parsed, command: &Command) -> Option<Filter<'a>> {
    let has = |options: &[&str]| options.iter().any(|option| args.has(option));
    if search.has_context || has(&["--passthru", "-f"]) {
        return None;
    }
    let is_inverted = has(&["--invert-match"]);
    if is_inverted {
        let first = args.operands.first().copied().filter(|_| !has(&["-e"]));
        search.patterns = args.values("-e").chain(first).cloned().collect();
    }
    if search.patterns.iter().any(|pattern| pattern.known().is_none()) {
        return None;
    }
    let prefix = grep_prefix(args, command);
    let is_partial = has(&["--only-matching"]) || command.argv().iter().any(|word| word.is("-o"));
    if let ([pattern], true, false) = (&search.patterns[..], is_partial, is_inverted) {
        let regex = regex(pattern.marked(), search.syntax, search.ignores_case)?;
        return Some(Box::new(move |line| {
            Some(prefix.clone() + &regex.find_iter(line).map(|it| it.as_str()).collect::<String>())
        }));
    }
    // A pattern that cannot be tried is taken to match, which proves nothing when it is inverted.
    let is_valid = |pattern: &Word| regex(pattern.marked(), search.syntax, false).is_some();
    (!is_inverted || search.patterns.iter().all(is_valid) && !has(&["-x"])).then_some(())?;
    Some(Box::new(move |line| {
        ((search.prints_from(line) == Truth::Yes) != is_inverted).then(|| prefix.clone() + line)
    }))
}

/// Stand-ins for the file's name and the line's number, where a search prints those before a line.
fn grep_prefix(args: &Parsed, command: &Command) -> String {
    let call = &command.call;
    let is_directory = |it: &Search| call.files().is_directory(&it.directory) == Some(true);
    let has_many = args.operands.len() > 1 + usize::from(!args.has("-e"))
        || command.searches().iter().any(is_directory);
    let has_name = !args.has("-h") && (has_many || args.has("-H") || command.git().is_some());
    // Other options add or move fields, and a hole may stand for one file or for many.
    let is_plain = !["-b", "--column", "--null", "--heading"].iter().any(|it| args.has(it))
        && args.unlisted.is_empty()
        && args.operands.iter().all(|it| it.known().is_some());
    let fields = [(has_name, "…:"), (args.has("--line-number"), "0:")].into_iter();
    fields.filter(|it| it.0 && is_plain).map(|it| it.1).collect()
}

/// Says whether a place, counted from 0, is in a list such as `1,3-5`.
fn list(text: &str) -> Option<impl Fn(usize) -> bool + use<>> {
    let bound = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range = |item: &str| {
        let (from, to) = item.split_once('-').unwrap_or((item, item));
        Some(bound(from, 1)?..=bound(to, usize::MAX)?)
    };
    let ranges: Vec<_> = text.split(',').map(range).collect::<Option<_>>()?;
    Some(move |at| ranges.iter().any(|range| range.contains(&(at + 1))))
}

fn characters<'a>(places: &str) -> Option<Filter<'a>> {
    let has = list(places)?;
    Some(Box::new(move |line| {
        Some(line.chars().enumerate().filter(|(at, _)| has(*at)).map(|(_, c)| c).collect())
    }))
}

fn cut<'a>(args: &'a Parsed) -> Option<Filter<'a>> {
    args.unlisted.is_empty().then_some(())?;
    let Some(fields) = args.value("-f") else {
        return characters(args.value("-c").or(args.value("-b"))?.known()?);
    };
    let (has, delimiter) =
        (list(fields.known()?)?, args.value("-d").map_or(Some("\t"), Word::known)?);
    Some(Box::new(move |line| {
        let is_kept = |(at, _): &(usize, &str)| has(*at) || !line.contains(delimiter);
        let kept: Vec<_> =
            line.split(delimiter).enumerate().filter(is_kept).map(|it| it.1).collect();
        Some(kept.join(delimiter))
    }))
}

/// Scripts of `s`, `p` and `d` commands, each with at most a `/pattern/` as its address.
/// `perl -pe` reads an `s` command in much the same way.
fn sed<'a>(args: &'a Parsed, is_perl: bool) -> Option<Filter<'a>> {
    enum Action {
        Substitute { from: Regex, to: String, flags: String },
        Print,
        Delete,
    }
    let syntax = if is_perl || args.has("-E") { Syntax::Extended } else { Syntax::Basic };
    let first = args.operands.first().copied().filter(|_| !args.has("-e"));
    let script = Word::join(args.values("-e").chain(first), "\n");
    let (mut rest, mut steps) = (script.known().filter(|_| !args.has("-f"))?, Vec::new());
    let group = Regex::new(if is_perl { r"[\\$](\d)" } else { r"\\(\d)" }).ok()?;
    while let Some(mut text) =
        Some(rest.trim_start_matches([' ', ';', '\n'])).filter(|it| !it.is_empty())
    {
        let mut address = None;
        if let Some(after) = text.strip_prefix('/') {
            text = after;
            address = Some(regex(take_until('/', &mut text)?, syntax, false)?);
        }
        let mut letters = text.trim_start().chars();
        let action = match letters.next()? {
            'p' => Action::Print,
            'd' => Action::Delete,
            's' => {
                let delimiter = letters.next()?;
                let mut text = letters.as_str();
                let (from, to) =
                    (take_until(delimiter, &mut text)?, take_until(delimiter, &mut text)?);
                letters = text.trim_start_matches(['g', 'p', 'i', 'I']).chars();
                let flags = text[..text.len() - letters.as_str().len()].to_lowercase();
                let to = group
                    .replace_all(&to.replace('$', if is_perl { "$" } else { "$$" }), "$${$1}")
                    .replace('&', "${0}");
                Action::Substitute { from: regex(from, syntax, flags.contains('i'))?, to, flags }
            }
            _ => return None,
        };
        steps.push((address, action));
        rest = letters.as_str();
    }
    Some(Box::new(move |line| {
        let (mut line, mut printed) = (line.to_owned(), String::new());
        for (address, action) in &steps {
            match action {
                _ if address.as_ref().is_some_and(|address| !address.is_match(&line)) => {}
                Action::Print => printed += &line,
                Action::Delete => return Some(printed),
                Action::Substitute { from, to, flags } if from.is_match(&line) => {
                    line = from.replacen(&line, usize::from(!flags.contains('g')), to).into();
                    printed += if flags.contains('p') { &line } else { "" };
                }
                Action::Substitute { .. } => {}
            }
        }
        Some(if args.has("-n") { printed } else { printed + &line })
    }))
}

/// Takes from `text` what precedes the first `delimiter` that has no backslash, and the delimiter.
fn take_until<'a>(delimiter: char, text: &mut &'a str) -> Option<&'a str> {
    let (at, _) = text.match_indices(delimiter).find(|(at, _)| !text[..*at].ends_with('\\'))?;
    let taken = &text[..at];
    *text = &text[at + delimiter.len_utf8()..];
    Some(taken)
}

/// Programs of one rule that prints fields by their numbers: `/KEY/ {print $1, length($2)}`.
fn awk<'a>(args: &'a Parsed) -> Option<Filter<'a>> {
    let rule =
        Regex::new(r"^\s*(?:/([^/]*)/|[^{};]*)\s*\{\s*(?:if[^;{}]*)?printf?\b([^{}]+)\}\s*$")
            .ok()?;
    let rule = rule.captures(args.operands.first()?.known()?)?;
    let address = rule.get(1).and_then(|it| regex(it.as_str(), Syntax::Extended, false));
    // A field that is only measured or compared is not printed.
    let tested = Regex::new(r#""[^"]*"|length\(\$\d\)|\$\d\s*(?:[=!]=|\?)"#).ok()?;
    let printed = tested.replace_all(&rule[2], "\"\"");
    let number = |after: &str| after.chars().next()?.to_digit(10).filter(|number| *number > 0);
    let fields: Vec<_> = printed.split('$').skip(1).map(number).collect::<Option<_>>()?;
    (!fields.is_empty()).then_some(())?;
    let separator = match args.value("-F").map_or(Some(" "), Word::known)? {
        " " => regex(r"\s+", Syntax::Extended, false),
        one if one.len() == 1 => regex(one, Syntax::Fixed, false),
        pattern => regex(pattern, Syntax::Extended, false),
    }?;
    Some(Box::new(move |line| {
        address.as_ref().is_none_or(|address| address.is_match(line)).then_some(())?;
        let field = |number: &u32| separator.split(line.trim_start()).nth(*number as usize - 1);
        Some(fields.iter().filter_map(field).collect::<Vec<_>>().join(" "))
    }))
}

/// Whether the last step of a `jq` filter gives only names or a count: `.auths | keys`.
fn lists_keys(args: &Parsed) -> bool {
    let filter = args.operands.first().and_then(|filter| filter.known()).unwrap_or("");
    let last = filter.rsplit('|').next().unwrap_or("").trim().trim_end_matches("[]");
    matches!(last, "keys" | "keys_unsorted" | "length" | "type" | "empty")
        || last.starts_with("has(") && !last.contains(',')
}
