//! Keeping values from the environment and from files out of what is shown.
//!
//! A scan expands `$API_KEY` and `$(cat .env)`, because their values may decide what runs. Those
//! values must not reach a message. They pass through slicing, make's functions and nested shells
//! on their way into a word, so no flag on the word would survive. Instead the scan notes where it
//! took text from, and a [`Mask`] looks for that text in whatever is about to be shown.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use smol_str::SmolStr;

use crate::answer::Reason;
use crate::fs::effect::Effect;
use crate::secrets::{self, assignments, is_secret_name, looks_generated, names_place};
use crate::text::printable;
use crate::world::{Context, Input};

/// A shorter run of letters and digits is part of too many words to say anything.
const MIN_FRAGMENT_LENGTH: usize = 4;

/// Hides the values that one scan took from the environment and from files. See [`Scan::mask`].
///
/// What the scanned text or its scripts spell out is never hidden, nor is a path that exists.
///
/// ```
/// use cmdscan::{Context, System};
///
/// let context = Context::new(System::with_variables([("API_KEY", "sk-live-1234")]));
/// let scan = cmdscan::scan("curl -u me:$API_KEY", &context);
/// let word = scan.commands()[0].argv()[2].to_string();
/// assert_eq!((&*word, &*scan.mask().hide(&word)), ("me:sk-live-1234", "me:$API_KEY"));
/// ```
///
/// [`Scan::mask`]: super::Scan::mask
#[derive(Clone, Default)]
pub struct Mask {
    typed: SmolStr,
    /// The starting directory and the home.
    places: String,
    sources: Vec<Arc<Source>>,
}

/// What one variable or file holds.
#[derive(Default)]
struct Source {
    values: Vec<Value>,
    /// The lines of a script or a task file that hold no secret.
    code: String,
}

struct Value {
    /// In lower case, so that `${KEY^^}` is found too.
    text: String,
    /// What is shown in its place.
    label: String,
    kind: Kind,
}

/// How likely a value is to be a secret, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A file's text, which may be prose.
    Contents,
    Variable,
    /// Its name, its file or its shape says so.
    Secret,
}

impl Mask {
    /// The mask for the scan that `context` belongs to.
    pub(crate) fn of(context: &Context) -> Mask {
        let home = context.home().unwrap_or_default();
        let places = format!("{} {}", context.start().marked(), home.display());
        let mut mask = Mask { places, ..Mask::default() };
        for input in context.inputs() {
            match input {
                Input::Text(text) => mask.typed = text,
                Input::Variable(name) => {
                    let value = context.world().variable(&name).unwrap_or_default();
                    let values = Value::named(&name, &value, false, context).into_iter().collect();
                    mask.sources.push(Arc::new(Source { values, code: String::new() }));
                }
                Input::File(path) => {
                    let read = || Arc::new(Source::of_file(&path, context));
                    mask.sources.push(context.cached(&path, read));
                }
            }
        }
        mask
    }

    /// `text` with each value replaced by where it came from: `$API_KEY`, or `‹from .env›`.
    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, Kind::Contents)
    }

    /// As [`Mask::hide`], but only for values that look like secrets. It is for where a push goes,
    /// since a branch or a remote may well come from a variable.
    pub fn hide_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, Kind::Secret)
    }

    /// `effect` as it displays, with the values in its path hidden.
    pub fn hide_in_effect(&self, effect: &Effect) -> String {
        effect.describe(&|text| self.hide(text).into())
    }

    pub(crate) fn hide_in_reason(&self, reason: &Reason) -> Reason {
        reason.cause().because(self.hide_in_sentence(&reason.to_string()))
    }

    /// As [`Mask::hide`], for a sentence of ours, whose words any document may have too.
    pub(crate) fn hide_in_sentence<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, Kind::Variable)
    }

    /// Whether all of `text` was typed, is a place, or is a value that [`Mask::hide`] replaces.
    /// Any other text comes from a script, an alias or a task.
    pub(crate) fn is_typed(&self, text: &str) -> bool {
        runs(text).all(|(_, run)| {
            [&*self.typed, &self.places].iter().any(|text| find_run(text, run).is_some())
                || self.value_with(run, Kind::Contents).is_some()
        })
    }

    fn replace<'a>(&self, text: &'a str, least: Kind) -> Cow<'a, str> {
        let (mut shown, mut copied) = (String::new(), 0);
        for (start, run) in runs(text) {
            let end = start + run.len();
            let Some((value, at)) = self.value_with(run, least).filter(|_| end > copied) else {
                continue;
            };
            // What agrees with the value on either side of the run is a part of it too.
            let is_same = |(own, other): &(char, char)| own.to_ascii_lowercase() == *other;
            let length = |(own, _): (char, char)| own.len_utf8();
            let before = text[copied.min(start)..start].chars().rev();
            let before = before.zip(value.text[..at].chars().rev()).take_while(is_same);
            let after = text[end..].chars().zip(value.text[at + run.len()..].chars());
            let from = start - before.map(length).sum::<usize>();
            let from = start - text[from..start].trim_start().len();
            shown.push_str(&text[copied.min(from)..from]);
            // The password of a URL is `***` by now, between two parts of the same value.
            match shown.trim_end_matches('*') {
                start if start.ends_with(&value.label) => shown.truncate(start.len()),
                _ => shown.push_str(&value.label),
            }
            let to = end + after.take_while(is_same).map(length).sum::<usize>();
            copied = text[..to].trim_end().len();
        }
        if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
    }

    /// The value that holds `run`, and where, unless `run` is safe to show.
    fn value_with(&self, run: &str, least: Kind) -> Option<(&Value, usize)> {
        let values = self.sources.iter().flat_map(|source| &source.values);
        let mut values = values.filter(|value| value.kind >= least).peekable();
        let wanted = values.peek().map(|_| run.to_ascii_lowercase())?;
        let found = values.find_map(|value| Some((value, find_run(&value.text, &wanted)?)))?;
        let code = self.sources.iter().map(|source| source.code.as_str());
        let mut public = [self.typed.as_str(), &self.places].into_iter().chain(code);
        (!public.any(|text| find_run(text, run).is_some())).then_some(found)
    }
}

/// Leaves out the values.
impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mask").finish_non_exhaustive()
    }
}

impl Value {
    /// The value of the variable `name`, unless it is a path.
    fn named(name: &str, text: &str, in_secret_file: bool, context: &Context) -> Option<Value> {
        let is_secret =
            is_secret_name(name) || (in_secret_file || looks_generated(text)) && !names_place(name);
        let kind = if is_secret { Kind::Secret } else { Kind::Variable };
        let is_visible =
            if is_secret { exists(text.as_ref(), context) } else { is_path(text, context) };
        (!is_visible).then(|| Value::new(text, format!("${name}"), kind))
    }

    fn new(text: &str, label: String, kind: Kind) -> Value {
        Value { text: text.to_ascii_lowercase(), label: printable(&label).into(), kind }
    }
}

impl Source {
    /// Of a script or a task file, only the secrets that it assigns are values. Of any other file,
    /// everything is.
    fn of_file(path: &Path, context: &Context) -> Source {
        let bytes = context.read(path).ok().flatten().unwrap_or_default();
        let text = bytes.to_str_lossy();
        let (is_secret, is_code) = (secrets::is_credential_file(path), is_code(path, &text));
        let (mut source, mut contents) = (Source::default(), String::new());
        let label = format!("‹from {}›", path.file_name().unwrap_or_default().display());
        for line in text.lines() {
            let mut rest = 0;
            for (name, at) in assignments(line) {
                let value = &line[at.clone()];
                let is_literal_secret =
                    || !value.starts_with('$') && (is_secret_name(name) || looks_generated(value));
                if at.start >= rest && (is_secret || is_literal_secret()) {
                    source.values.extend(Value::named(name, value, is_secret, context));
                    let before = &line[rest..at.start];
                    // The name of a variable is no secret, and is often a word of our own messages.
                    let is_variable = name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
                        && before.trim_start_matches("export ").starts_with(&format!("{name}="));
                    let before = if is_variable && !is_code { "" } else { before };
                    if is_code { &mut source.code } else { &mut contents }.extend([before, " "]);
                    rest = at.end;
                }
            }
            if is_code {
                source.code.extend([&line[rest..], "\n"]);
            } else if is_secret && is_prose(line) {
                source.values.push(Value::new(line, label.clone(), Kind::Contents));
            } else if !is_path(line.trim(), context) {
                contents.extend([&line[rest..], "\n"]);
            }
        }
        let kind = if is_secret { Kind::Secret } else { Kind::Contents };
        source.values.extend((!is_code).then(|| Value::new(&contents, label, kind)));
        source
    }
}

/// Whether `line` is a comment of plain words, none of which announces a secret.
fn is_prose(line: &str) -> bool {
    let is_plain = |text: &str| text.chars().all(|c| c.is_alphabetic() || " ,.".contains(c));
    line.strip_prefix("# ")
        .is_some_and(|text| is_plain(text) && !text.split(' ').any(is_secret_name))
}

/// Whether the file is a script or a task file, going by its name and its first line.
fn is_code(path: &Path, text: &str) -> bool {
    const ENDINGS: &str = "sh bash zsh ps1 psm1 mk make makefile gnumakefile just justfile toml \
                           package.json deno.json deno.jsonc config gitconfig config.yml \
                           tox.ini setup.cfg pipfile composer.json devbox.json project.json nx.json \
                           turbo.json turbo.jsonc lerna.json package.yaml pnpm-workspace.yaml \
                           py js mjs cjs ts rb pl php";
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let has_ending = |ending: &str| {
        name.strip_suffix(ending).is_some_and(|stem| stem.is_empty() || stem.ends_with('.'))
    };
    text.starts_with("#!")
        || name.starts_with("makefile.")
        || ["taskfile", "tasks.y", "tasks.j", "lefthook"].iter().any(|part| name.contains(part))
        || ENDINGS.split_ascii_whitespace().any(has_ending)
}

/// Whether `text` names something that exists, or a new file in a directory that does. The first
/// entry stands for a list such as `PATH`.
fn is_path(text: &str, context: &Context) -> bool {
    let path = Path::new(text.split(':').next().unwrap_or(text));
    let directory = path.parent().filter(|directory| directory.parent().is_some());
    exists(path, context) || directory.is_some_and(|directory| exists(directory, context))
}

fn exists(path: &Path, context: &Context) -> bool {
    let full = context.directory().unwrap_or(Path::new("")).join(path);
    path != "" && matches!(context.entry(&full), Ok(Some(_)))
}

/// Where `text` has `run`. A short one counts only as a whole word.
fn find_run(text: &str, run: &str) -> Option<usize> {
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + run.len()..].starts_with(char::is_alphanumeric)
    };
    let mut places = text.match_indices(run).map(|(at, _)| at);
    places.find(|at| run.len() >= MIN_FRAGMENT_LENGTH || is_whole(at))
}

/// Each run of letters and digits in `text`, with its offset. The `n` of `\n` is part of none.
fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let runs = text.split(|c: char| !c.is_alphanumeric()).map(move |run| {
        let at = run.as_ptr().addr() - text.as_ptr().addr();
        let escape = usize::from(text[..at].ends_with('\\') && run.starts_with(['n', 'r', 't']));
        (at + escape, &run[escape..])
    });
    runs.filter(|(_, run)| !run.is_empty())
}
