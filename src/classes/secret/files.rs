//! The secrets in credential files.

use std::path::Path;

use bstr::{ByteSlice, ByteVec};

use super::tables::{Files, may_be_listed};
use super::{Secret, Source};
use crate::answer::Truth;
use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::fs::{Doubt, Paths, Target, Version};
use crate::names::is_among;
use crate::programs::git::{self, Status};
use crate::scan::{Reach, Search};
use crate::secrets::{assignments, backed_up, is_secret_name, looks_generated, secret_in};
use crate::word::Word;

/// The secrets in the file that `call` reads at `target`.
pub(super) fn at(target: &Target, call: &Call) -> Vec<Secret> {
    let unseen = || Secret::unseen(source(&target.effect.path, call), "NAME=");
    if target.real.known().is_none() {
        return match is_listed(target, Files::Dedicated, call) {
            Truth::No => Vec::new(),
            Truth::Yes => vec![unseen()],
            Truth::Unknown(reason) => vec![unseen().doubted(Some(&reason))],
        };
    }
    let files = call.files();
    let version = || files.version(&target.effect.path);
    // A copy of a file is as secret as that file, whatever its own name.
    let origin = files.origin(&target.effect.path).and_then(|_| match version() {
        Ok(Version::OnDisk { path, .. }) => Some(Word::from(&*path)),
        _ => None,
    });
    let origin = origin.map(|path| Target::new(Effect::new(Access::Read, path), call.context()));
    let named = origin.as_ref().filter(|_| !files.is_link(&target.effect.path)).unwrap_or(target);
    if is_listed(named, Files::All, call) != Truth::Yes
        || files.is_directory(&target.real) == Some(true)
    {
        return Vec::new();
    }
    let is_dedicated = is_listed(named, Files::Dedicated, call) == Truth::Yes;
    let Some(text) = text_of(&target.effect.path, call) else {
        return Vec::from_iter(is_dedicated.then(unseen));
    };
    if is_public(&text) {
        return Vec::new();
    }
    let source = source(&named.effect.path, call);
    let mut secrets = in_text(&text, &source, is_dedicated);
    // If no value stands out, any of them may be the secret that the file is there for.
    // A tracked file is not there for one, though an earlier commit of it may have been.
    let is_shared = || {
        git::status(Path::new(named.real.marked()), call) == Ok(Some(Status::Tracked))
            && git::Git::of(call).is_none_or(|git| !git.may_show_history())
    };
    if secrets.is_empty() && is_dedicated && !is_shared() {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        let lines = lines.map(|line| Secret::new(source.clone(), line, last_value(line)));
        secrets.extend(lines.filter(|secret| !secret.value.is_empty()));
    }
    secrets
}

fn is_public(text: &str) -> bool {
    let is_kind = |kind| text.trim_start().starts_with(kind) && !text.contains("PRIVATE KEY");
    ["-----BEGIN CERTIFICATE", "-----BEGIN PUBLIC KEY"].into_iter().any(is_kind)
}

/// What the file at `path` holds when `call` runs, if that is known.
pub(super) fn text_of(path: &Word, call: &Call) -> Option<String> {
    match call.files().version(path).ok()? {
        Version::OnDisk { path, .. } => Some(call.context().read(&path).ok()??.into_string_lossy()),
        Version::Text(text) => text.known().map(Into::into),
        _ => None,
    }
}

/// The secrets in the file at the absolute `path`.
pub(super) fn in_file(path: &Word, call: &Call) -> Vec<Secret> {
    let targets = call.files().targets(&[Effect::new(Access::Read, path.clone())], call);
    targets.iter().flatten().flat_map(|target| at(target, call)).collect()
}

/// The values that stand out as secrets in the file at `path`, as the disk has it.
pub(super) fn values_on_disk(path: &Path, call: &Call) -> Vec<Secret> {
    let read = || call.context().read(path).ok().flatten().unwrap_or_default().into_string_lossy();
    values_in(path, read, call)
}

/// The same, if the file had another `text`.
fn values_in(path: &Path, text: impl FnOnce() -> String, call: &Call) -> Vec<Secret> {
    let target = Target::new(Effect::new(Access::Read, path.into()), call.context());
    let is_in = |files| is_listed(&target, files, call) == Truth::Yes;
    let text = is_in(Files::All).then(text).filter(|text| !is_public(text));
    let source = source(&path.into(), call);
    text.map_or_else(Vec::new, |text| in_text(&text, &source, is_in(Files::Dedicated)))
}

/// The secrets in the uncommitted changes to credential files that a git command takes.
///
/// A commit gets those that are new. A diff `shows_old` ones too, as removed lines or as context.
pub(super) fn in_changes(shows_old: bool, call: &Call) -> Vec<Secret> {
    let all = git::Git::of(call).map(|git| git.changes(may_be_listed)).unwrap_or_default();
    let unread = |why| Secret::unseen(source(&call.cwd, call), "").doubted(Some(why));
    let mut secrets: Vec<_> = all.iter().filter_map(|it| it.as_ref().err()).map(unread).collect();
    let changes = || all.iter().flatten();
    let is_renamed =
        |text: &String| changes().any(|it| it.old == *text) && changes().any(|it| it.new == *text);
    for git::FileChange { path, old, new, doubt } in changes() {
        let sides = [('+', new, old), ('-', old, new)].into_iter().take(1 + usize::from(shows_old));
        for (mark, text, other) in sides.filter(|(_, text, _)| !is_renamed(text)) {
            for secret in values_in(path, || text.clone(), call) {
                let is_kept = other.lines().any(|line| line == secret.line);
                let line = format!("{}{}", if is_kept { ' ' } else { mark }, secret.line);
                let is_taken = shows_old || !is_kept;
                secrets.extend(is_taken.then(|| Secret { line, ..secret }.doubted(doubt.as_ref())));
            }
        }
    }
    secrets
}

/// The secrets in the first credential file that `search` comes to, and prints a secret from.
pub(super) fn found_by(search: &Search, call: &Call) -> Vec<Secret> {
    first(search, call, |file| prints_secret(search, file, call))
}

/// Whether `search` prints a secret if it comes to `file`.
pub(super) fn prints_secret(search: &Search, file: &Path, call: &Call) -> Truth {
    let secrets = in_file(&file.into(), call);
    let whole = || call.context().read(file).ok().flatten().unwrap_or_default();
    Truth::from(!secrets.is_empty()).and(|| match search.has_context {
        true => search.prints_from(&whole().to_str_lossy()),
        false => prints_any(search, &secrets),
    })
}

/// Whether `search` finds one of the lines of `secrets`.
pub(super) fn prints_any(search: &Search, secrets: &[Secret]) -> Truth {
    let lines: Vec<_> = secrets.iter().map(|secret| &*secret.line).collect();
    Truth::from(secrets.iter().any(|it| !it.is_exact)).or(|| search.prints_from(&lines.join("\n")))
}

/// The secrets in the first credential file that `effect` takes from a directory, of those whose
/// path from there `is_wanted`.
pub(super) fn in_tree(
    effect: &Effect,
    call: &Call,
    is_wanted: impl Fn(&Path) -> bool,
) -> Vec<Secret> {
    /// Their keys are other people's test data.
    const DEPENDENCIES: [&str; 3] = ["!node_modules/", "!site-packages/", "!.git/"];
    let globs = DEPENDENCIES.map(Word::from).into();
    let top = call.files().real(&effect.path);
    let top = Path::new(top.marked());
    first(&Search { directory: effect.path.clone(), globs, ..Search::default() }, call, |file| {
        let is_skipped = |path: &Path| {
            effect.skips(path, &Path::new(path.file_name().unwrap_or_default()).into(), top)
        };
        let is_taken = !file.ancestors().take_while(|path| *path != top).any(is_skipped);
        (is_taken
            && is_wanted(file.strip_prefix(top).unwrap_or(file))
            && !in_file(&file.into(), call).is_empty())
        .into()
    })
}

/// Whether `git add` would bring the file at `path` into its repository.
pub(super) fn is_added(path: &Word, is_forced: bool, call: &Call) -> bool {
    match git::status(Path::new(path.marked()), call) {
        Ok(Some(Status::Tracked)) => false,
        Ok(Some(Status::Ignored)) => is_forced,
        _ => true,
    }
}

pub(super) fn is_ignored(path: &Word, call: &Call) -> bool {
    git::status(Path::new(path.marked()), call) == Ok(Some(Status::Ignored))
}

/// The secrets in the first credential file that `git add` would bring in from `directory`.
pub(super) fn added_from(directory: &Word, is_forced: bool, call: &Call) -> Vec<Secret> {
    let reach = if is_forced { Reach::All } else { Reach::NotIgnored };
    first(&Search { directory: directory.clone(), reach, ..Search::default() }, call, |file| {
        (!values_on_disk(file, call).is_empty() && is_added(&file.into(), is_forced, call)).into()
    })
}

/// The secrets in the first credential file that `search` comes to, and for which `test` holds.
pub(super) fn first(search: &Search, call: &Call, test: impl Fn(&Path) -> Truth) -> Vec<Secret> {
    let (files, context) = (call.files(), call.context());
    if call.elsewhere || files.is_directory(&search.directory) == Some(false) {
        return Vec::new();
    }
    // To match every name against the whole list would take ten times as long.
    let lines = ["*".into()];
    let test = |file: &Path| {
        Truth::from(!Files::All.lines_for(&[&crate::platform::path_text(file)]).is_empty())
            .and(|| test(file))
    };
    let found = search.first_where(&Paths::new(&lines, None, context), call, test);
    match found {
        Ok(file) => file.map_or_else(Vec::new, |file| in_file(&file.as_path().into(), call)),
        Err(reason) => {
            vec![Secret::unseen(source(&search.directory, call), "").doubted(Some(&reason))]
        }
    }
}

fn is_listed(target: &Target, files: Files, call: &Call) -> Truth {
    let paths: Vec<_> = target.spellings.iter().map(|path| Word::join(path, "/")).collect();
    let lines = match target.real.known() {
        Some(_) => files.lines_for(&paths.iter().map(Word::marked).collect::<Vec<_>>()),
        None => files.lines(),
    };
    if lines.is_empty() {
        return Truth::No;
    }
    let mut paths = Paths::new(&lines, None, call.context());
    paths.doubt = Doubt::Passes;
    let mut file = target.clone();
    (file.effect.recursive, file.effect.named, file.effect.doubt) = (false, None, None);
    paths.hit_by(&file).or(|| match target.real.known().and_then(backed_up) {
        Some(it) => {
            paths.hit_by(&Target::new(Effect::new(Access::Read, it.into()), call.context()))
        }
        None => Truth::No,
    })
}

/// The file at `path`, named from the call's directory if it is in there.
fn source(path: &Word, call: &Call) -> Source {
    let short = path.strip_prefix(call.cwd.marked()).and_then(|rest| rest.strip_prefix("/"));
    let short = short.as_ref().unwrap_or(path);
    Source::File(short.known().map_or_else(|| short.to_string().into(), Into::into))
}

/// The secrets in the lines of `text`. In a file that `is_dedicated` to them, that is every value
/// but plain settings such as `PORT=3000`.
fn in_text(text: &str, source: &Source, is_dedicated: bool) -> Vec<Secret> {
    let is_setting = |name: &str, value: &str| {
        let address = value.split_once("://").map(|(_, rest)| rest.replace(':', ""));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./@, {[".contains(c);
        address.as_deref().unwrap_or(value).chars().all(is_plain)
            && !looks_generated(value)
            && (value.len() > 3 || !is_secret_name(name))
            || name.to_ascii_lowercase().contains("public")
            || is_reference(value)
    };
    let mut secrets = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with("-----")) {
        let is_comment = line.trim_start().starts_with(['#', ';', '[']);
        let values = || assignments(line).map(|(name, at)| (name, &line[at]));
        let mut found: Vec<_> = values().filter_map(|(name, it)| secret_in(name, it)).collect();
        if found.is_empty() && is_dedicated && !is_comment {
            let is_bare = values().next().is_none()
                && (looks_generated(line) || !line.trim_end().ends_with(['=', ':', '"']));
            let other = values().take(1).find(|(name, value)| !is_setting(name, value));
            found.extend((is_bare || other.is_some()).then(|| last_value(line)));
        }
        let is_xml_secret = |tag: &str| is_among(tag, "password passphrase");
        if let [_, tag, value, ..] = line.split(['<', '>']).collect::<Vec<_>>()[..] {
            found.extend(is_xml_secret(tag).then_some(value));
        }
        // sops and dotenvx encrypt values so that they can be committed.
        let is_encrypted =
            |value: &str| value.starts_with("ENC[") || value.starts_with("encrypted:");
        found.retain(|value| value.contains(char::is_alphanumeric) && !is_encrypted(value));
        secrets.extend(found.into_iter().map(|value| Secret::new(source.clone(), line, value)));
    }
    secrets
}

/// Whether `value` is taken from elsewhere, as `${A}` and `$A` are. `$uperS3cret` and `$2b$10$…` are not.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
    value.strip_prefix('$').is_some_and(|rest| {
        rest.starts_with(['{', '(']) || rest.split(['_', '/', ':']).next().is_some_and(is_name)
    })
}

/// What follows `NAME=`, or else the last field, as in `.netrc` and `.pgpass`.
fn last_value(line: &str) -> &str {
    let assigned = line.split_once('=').filter(|(name, _)| !looks_generated(name));
    let value = assigned.map_or_else(|| line.trim_end().rsplit([' ', ':']).next(), |it| Some(it.1));
    value.unwrap_or(line).trim_matches([' ', '"', '\'', ','])
}
