//! Which repository a gh command addresses.

use super::{api, variable};
use crate::answer::{Cause, Known};
use crate::call::Call;
use crate::options::Parsed;
use crate::programs::git::{self, Remote, Url};
use crate::registry::{Entry, Role};
use crate::word::{HOLE, Word};

/// The repository of a command with this `entry`. Without one, only `--repo` names a repository.
pub(super) fn find(entry: Option<Entry>, call: &Call, args: &Parsed) -> Known<Option<Url>> {
    let implies = |role| entry.is_some_and(|entry| entry.implies(role));
    let first = entry.and_then(|entry| entry.operands().next());
    let is_operand = first.is_some_and(|(_, role)| role == Role::Repository.name());
    match args.operands.first() {
        _ if implies(Role::Account) || args.has_role(Role::Account) => return Ok(None),
        Some(item) if implies(Role::Item) && is_url(item) => return named(item, call),
        Some(item) if implies(Role::Item) && may_be_url(item) => return Err(item.reason()),
        Some(name) if is_operand => return named(name, call),
        None if is_operand => return of_directory(call),
        _ => {}
    }
    let option = args.get("--repo").filter(|given| given.value.as_ref().is_some_and(|v| !v.is("")));
    // A hole may hide a later `--repo`.
    let later = &call.args()[option.map_or(0, |given| given.index)..];
    let may_be_option = |word: &&Word| {
        word.may_split()
            || word.prefix().is_empty()
                && word.has_open_hole()
                && args.operands.iter().skip(1).any(|own| own == word)
    };
    if let Some(word) = later.iter().find(may_be_option) {
        return Err(word.reason());
    }
    match option.and_then(|given| given.value.as_ref()) {
        Some(name) => named(name, call),
        None if !implies(Role::Repository) => Ok(None),
        None => base(call),
    }
}

fn is_url(word: &Word) -> bool {
    word.prefix().contains("://") || word.prefix().starts_with("git@")
}

fn may_be_url(word: &Word) -> bool {
    word.has_open_hole() && ["https://", "http://"].iter().any(|url| url.starts_with(word.prefix()))
}

fn default_host(call: &Call) -> Word {
    variable(call, "GH_HOST").unwrap_or_else(|| "github.com".into())
}

/// The repository in `OWNER/NAME`, `HOST/OWNER/NAME`, or the URL of it or of anything in it.
fn named(name: &Word, call: &Call) -> Known<Option<Url>> {
    let host = default_host(call);
    let (authority, path) = match name.marked().split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None if is_url(name) => name.marked().split_once(':').unwrap_or_default(),
        None => match name.require()?.split_once('/') {
            Some((host, path)) if path.contains('/') => (host, path),
            Some(_) => (host.require()?, name.marked()),
            None => {
                return Err(Cause::Repository.because("the owner is whoever is logged in to gh"));
            }
        },
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
    from_segments(host.unwrap_or(authority), path, name)
}

/// The repository in the first two segments of `path`, which is a marked part of `word`.
fn from_segments(host: &str, path: &str, word: &Word) -> Known<Option<Url>> {
    let segments: Vec<_> = path.split(['/', '?', '#']).take(2).collect();
    if host.contains(HOLE) || segments.iter().any(|segment| segment.contains(HOLE)) {
        return Err(word.reason());
    }
    let host = host.strip_prefix("www.").or(host.strip_prefix("api.")).unwrap_or(host);
    Ok((segments.len() == 2).then(|| Url::from_parts(host, &segments.join("/"))))
}

fn base(call: &Call) -> Known<Option<Url>> {
    variable(call, "GH_REPO").map_or_else(|| of_directory(call), |name| named(&name, call))
}

/// The remote that `gh repo set-default` chose, or else the first in gh's order.
fn of_directory(call: &Call) -> Known<Option<Url>> {
    let mut remotes = git::remotes_at(call)?;
    remotes.retain(|remote| remote.url.host().is_some());
    let is_on = |remote: &Remote, name: &str| remote.url.host().is_some_and(|h| h.contains(name));
    if let Some(host) = variable(call, "GH_HOST") {
        let host = host.require()?.to_ascii_lowercase();
        remotes.retain(|remote| is_on(remote, &host));
    } else if remotes.iter().any(|remote| is_on(remote, "github")) {
        remotes.retain(|remote| is_on(remote, "github"));
    }
    remotes.sort_by_cached_key(|Remote { name, .. }| {
        let rank =
            ["upstream", "github", "origin"].iter().position(|n| n.eq_ignore_ascii_case(name));
        (rank.unwrap_or(usize::MAX), name.clone())
    });
    let chosen = remotes.iter().find(|remote| remote.gh_resolved.is_some()).or(remotes.first());
    Ok(chosen.map(|remote| match (remote.gh_resolved.as_deref(), remote.url.host()) {
        (Some(name), Some(host)) if name != "base" => Url::from_parts(host, name),
        _ => remote.url.clone(),
    }))
}

pub(super) fn of_request(call: &Call, args: &Parsed) -> Known<Option<Url>> {
    const PLACEHOLDERS: [&str; 4] = ["{owner}", ":owner", "{repo}", ":repo"];
    let (Some(word), Some(mut path)) = (args.operands.first(), api::endpoint(args)) else {
        return Ok(None);
    };
    if path.is("graphql") || path.prefix().starts_with("repositories/") {
        return Err(Cause::Repository.because("the request's path names no repository"));
    }
    if !path.prefix().starts_with("repos/") {
        let may_be = path.has_open_hole() && "repos/".starts_with(path.prefix());
        return if may_be { Err(path.reason()) } else { Ok(None) };
    }
    if PLACEHOLDERS.iter().any(|place| path.marked().contains(place)) {
        let Some(base) = base(call)? else { return Ok(None) };
        let (owner, name) = base.path().split_once('/').unwrap_or_default();
        for (place, text) in PLACEHOLDERS.into_iter().zip([owner, owner, name, name]) {
            path = path.replace(place, &text.into());
        }
    }
    let host = match word.prefix().split_once("://") {
        Some((_, rest)) => rest.split('/').next().unwrap_or(rest).into(),
        None => args.value("--hostname").cloned().unwrap_or_else(|| default_host(call)),
    };
    from_segments(host.require()?, &path.marked()["repos/".len()..], &path)
}
