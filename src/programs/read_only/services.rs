//! What a call of `gh` sends and where, and what a `jq` filter can see.

use super::{Harmless, Obstacle, Proven};
use crate::answer::{Cause, Truth};
use crate::call::Call;
use crate::names::is_among;
use crate::programs::gh::{self, Gh};
use crate::word::{HOLE, Word};

/// Refuses a request that writes, and notes one that may go to another host than the user's own.
pub(super) fn check_gh(call: &Call, harmless: &mut Harmless) -> Proven {
    match Gh::of(call).map_or(Truth::No, |gh| gh.changes_remote()) {
        Truth::No => {}
        Truth::Unknown(reason) => return Err(reason.into()),
        Truth::Yes => {
            return Err(Cause::Unlisted.because("the request may change something").into());
        }
    }
    let parsed = gh::read(call);
    // With two documents, it depends on gh's version which is sent.
    let fields = ["--field", "--raw-field"].into_iter().flat_map(|name| parsed.args.values(name));
    let is_document = |field: &&Word| field.matches("query=*") != Truth::No;
    if let Some(second) = fields.filter(is_document).nth(1) {
        return Err(Obstacle::at(second, "may be a second GraphQL document"));
    }
    let is_about = |name| parsed.subcommand.first().is_some_and(|word| word.is(name));
    let repositories = parsed.args.operands.iter().copied().filter(|_| is_about("repo"));
    let mut repositories = repositories.chain(parsed.args.values("--repo"));
    let has_host = |word: &&Word| {
        let name = word.marked().trim_start_matches("https://");
        let name = name.strip_prefix("github.com/").unwrap_or(name);
        word.has_open_hole() || name.contains(':') || name.matches('/').count() > 1
    };
    let is_url = |word: &&Word| match word.prefix().split_once([':', '/']) {
        _ if word.prefix().starts_with("https://github.com/") => false,
        _ if word.prefix().starts_with("https://api.github.com/") => false,
        Some((scheme, _)) => {
            word.marked()[scheme.len()..].starts_with("://") || word.prefix().starts_with("//")
        }
        None => word.has_open_hole(),
    };
    let address = repositories.find(has_host).or(parsed.args.operands.iter().copied().find(is_url));
    if let Some(word) = address {
        harmless.caveat.get_or_insert_with(|| Obstacle::at(word, "may be any address"));
    }
    Ok(())
}

/// Whether a filter of jq or yq may read the environment, or a file that it names itself.
pub(super) fn jq_sees_more(filter: &Word) -> bool {
    const NAMES: &str = "env ENV strenv envsubst import include modulemeta eval system";
    let text = filter.marked();
    // `.env` is a field.
    let mut names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
    let reaches_out = |word: &str| {
        let name = word.split('.').next().unwrap_or(word);
        is_among(name, NAMES) || name.starts_with("load") || name == "strload"
    };
    text.contains(HOLE) && filter.has_open_hole() || names.any(reaches_out)
}
