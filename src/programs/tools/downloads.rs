//! The files that `curl` and `wget` send and save.

use super::files::Files;
use crate::fs::effect::Access;
use crate::fs::paths::{inside, last_segment};
use crate::programs::invocation::Invocation;
use crate::registry::Role;
use crate::word::Word;

impl Files<'_> {
    pub(super) fn curl(&mut self, args: &Invocation) {
        for given in args.with_role(Role::Data) {
            let file = given.value.as_ref().and_then(|value| sent(given.definition.name(), value));
            self.each(Access::Read, &file);
        }
        let urls = || args.operands.iter().copied().chain(args.values("--url"));
        // curl expands `{a,b}` and `[1-9]` in a URL, and `#1` in a file's name repeats the choice.
        let has_glob =
            !args.has("--globoff") && urls().any(|url| url.marked().contains(['{', '[']));
        let named = urls().filter(|_| args.has("-O")).map(name_in);
        let named = named.map(|name| if args.has("-J") { chosen_by_server() } else { name });
        let saved = args.with_role(Role::Save).filter_map(|given| given.value.clone());
        for name in saved.chain(named).filter(|name| !name.is("-")) {
            let name = if has_glob { with_any_choice(name) } else { name };
            let within = args.value("--output-dir").map(|directory| inside(directory, &name));
            self.add(Access::Write, &within.unwrap_or(name));
        }
        for path in urls().filter_map(|url| url.strip_prefix("file://")) {
            self.add(if args.has("-T") { Access::Write } else { Access::Read }, &path);
        }
    }

    pub(super) fn wget(&mut self, args: &Invocation) {
        let directory = args.value("-P").cloned().unwrap_or(".".into());
        for url in args.operands.iter().filter(|_| !args.has("-O")) {
            let name =
                if args.has_role(Role::Recursive) { chosen_by_server() } else { name_in(url) };
            self.add(Access::Write, &inside(&directory, &name));
        }
    }
}

/// `name` with a hole for all that a glob in the URL decides: `page#1.html` is `page*.html`.
fn with_any_choice(name: Word) -> Word {
    let text = name.marked();
    let Some(last) = text.rfind(['#', '}', ']']) else { return name };
    let first = text[..=last].find(['#', '{', '[']).unwrap_or(0);
    let rest = text[last + 1..].trim_start_matches(|c: char| c.is_ascii_digit());
    let choice = Word::member("a choice in the URL");
    name.slice(..first).then(choice).then(name.slice(text.len() - rest.len()..))
}

fn chosen_by_server() -> Word {
    Word::member("a name that the server gives")
}

/// The name under which `url` is saved.
fn name_in(url: &Word) -> Word {
    let url = url.slice(..url.marked().find(['?', '#']).unwrap_or(url.marked().len()));
    let has_path = url.marked().rsplit("://").next().is_some_and(|rest| rest.contains('/'));
    match url.has_open_hole() || has_path && !url.suffix().ends_with('/') {
        true => last_segment(&url),
        false => "index.html".into(),
    }
}

/// The file that the `value` of one of curl's options names: `@file`, or `field=@file;type=x`.
fn sent(option: &str, value: &Word) -> Option<Word> {
    match option {
        "--form" => {
            let (_, content) = value.split_once('=')?;
            let path = content.strip_prefix("@").or_else(|| content.strip_prefix("<"))?;
            path.split(';').into_iter().next()
        }
        "--cookie" => Some(value.clone()).filter(|value| !value.marked().contains('=')),
        "--data-urlencode" | "--url-query" | "--variable" => value
            .split_once('@')
            .filter(|(name, _)| !name.marked().contains('='))
            .map(|(_, path)| path),
        _ => value.strip_prefix("@"),
    }
}
