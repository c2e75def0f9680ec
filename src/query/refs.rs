//! The filters on repositories, branches and tags.

use std::path::Path;

use crate::answer::{Known, Truth};
use crate::programs::git::{Git, Repository, Url};
use crate::scan::Command;
use crate::word::Word;
use crate::world::Context;

/// Whether `command` concerns `repository`: a URL, `owner/name`, or a path from `base`.
pub(crate) fn in_repository(command: &Command, repository: &str, base: Option<&Path>) -> Truth {
    if crate::platform::is_written_as_path(repository) {
        return in_local_repository(command, repository, base).unwrap_or_else(Truth::Unknown);
    }
    match command.gh().map(|gh| gh.repository()) {
        Some(Ok(url)) => url.map_or(Truth::No, |url| url.is_named_by(repository)),
        Some(Err(reason)) => Truth::Unknown(reason),
        None => {
            of_git(command, |_| command.push().map_or(Truth::No, |push| push.goes_to(repository)))
        }
    }
}

fn in_local_repository(command: &Command, path: &str, base: Option<&Path>) -> Known<Truth> {
    let (context, gh) = (command.call.context(), command.gh());
    if gh.is_none() && command.git().is_none() {
        return Ok(Truth::No);
    }
    let base = Word::from(base.unwrap_or(Path::new("."))).path_from(context.start());
    let path = context.expand_home(path).path_from(&base);
    let path = Path::new(path.require()?);
    let Some(wanted) = Repository::containing(path, context)? else { return Ok(Truth::No) };
    if let Some(gh) = gh {
        let Some(url) = gh.repository()? else { return Ok(Truth::No) };
        return Ok(has_remote(&wanted, &url, context));
    }
    Ok(of_git(command, |git| {
        git.acts_on(&wanted)
            .or(|| command.push().map_or(Truth::No, |push| push.goes_to_repository(&wanted)))
    }))
}

/// Whether a remote of `repository` fetches from `url` or pushes to it.
pub(crate) fn has_remote(repository: &Repository, url: &Url, context: &Context) -> Truth {
    repository.remotes(context).map_or_else(Truth::Unknown, |remotes| {
        let urls = remotes.iter().flat_map(|remote| remote.push_urls.iter().chain([&remote.url]));
        Truth::any(urls.map(|own| own.is_same(url)))
    })
}

/// Whether `command` pushes to a remote branch that matches `glob`, or else runs on a local one.
pub(crate) fn on_branch(command: &Command, glob: &str) -> Truth {
    of_git(command, |git| match command.push() {
        Some(push) => push.touches_branch(glob),
        None => git.runs_on_branch(glob),
    })
}

/// Whether `command` pushes to a remote tag that matches `glob`.
pub(crate) fn on_tag(command: &Command, glob: &str) -> Truth {
    of_git(command, |_| command.push().map_or(Truth::No, |push| push.touches_tag(glob)))
}

/// Asks about a git command. One whose subcommand is not known may be any push.
fn of_git(command: &Command, holds: impl FnOnce(&Git) -> Truth) -> Truth {
    let Some(git) = command.git() else { return Truth::No };
    holds(&git).or(|| match git.subcommand() {
        Some(word) if word.has_open_hole() => Truth::Unknown(word.reason()),
        _ => Truth::No,
    })
}
