//! The paths that `fd` finds.

use std::path::Path;

use regex_lite::{Regex, RegexBuilder};

use crate::call::Call;
use crate::fs::paths::{found, found_among};
use crate::options::{Parsed, Spec};
use crate::registry::{self, Role};
use crate::word::{Shape, Word};

pub(crate) const VIA: &str = "fd --exec";

/// The arguments for fd itself, and each command with whether it gets all the paths at once.
pub(crate) fn split(spec: Spec, args: &[Word]) -> (Vec<Word>, Vec<(Vec<Word>, bool)>) {
    let (mut own, mut commands) = (Vec::new(), Vec::new());
    for piece in args.split(|word| word.is(";")) {
        let parsed = spec.parse(piece);
        let exec = parsed.with_role(Role::Rest).next();
        own.extend_from_slice(&piece[..exec.map_or(piece.len(), |exec| exec.index)]);
        commands.extend(exec.map(|exec| {
            let command = [exec.value.as_slice(), &piece[exec.end(piece)..]].concat();
            (command, exec.definition.is("--exec-batch"))
        }));
    }
    (own, commands)
}

/// A word that stands for each path that is found with the arguments `own`.
pub(crate) fn found_path(parsed: &Parsed, own: &[Word]) -> Word {
    let starts: Vec<_> =
        parsed.operands.iter().copied().skip(1).chain(parsed.values("--search-path")).collect();
    let mut rest = found_among(parsed.has_role(Role::Dotfiles) || parsed.open.is_some());
    if let [extension] = parsed.values("--extension").collect::<Vec<_>>()[..] {
        rest = rest.then(".").then(extension.strip_prefix(".").as_ref().unwrap_or(extension));
    }
    match starts.as_slice() {
        [] if parsed.has("--strip-cwd-prefix") => rest,
        [] => Word::from("./").then(rest),
        [start] if parsed.unlisted.iter().all(|&at| !own[at].prefix().starts_with("--")) => {
            start.with_open_holes(Shape::Text).then("/").then(rest)
        }
        _ => found(),
    }
}

/// The pattern that the name of each path matches, in some case.
pub(crate) struct Names(Regex);

impl Names {
    pub fn of(call: &Call) -> Option<Names> {
        let spec = registry::find(call.program()?)?.spec();
        let own = split(spec, call.args()).0;
        let parsed = spec.parse(&own);
        // `{.}` and `{//}` make other paths of those that are found.
        let is_changed =
            call.args().iter().any(|it| it.marked().contains("{.") || it.marked().contains("{/"));
        let pattern = parsed.operands.first()?.known().filter(|it| it.is_ascii())?;
        let pattern = match () {
            () if is_changed || parsed.open.is_some() || parsed.has("--full-path") => return None,
            () if parsed.has("--fixed-strings") => regex_lite::escape(pattern),
            () if parsed.has("--glob") && pattern.contains(['[', '{', '/', '\\']) => return None,
            () if parsed.has("--glob") => {
                format!(
                    "^{}$",
                    regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
                )
            }
            // Without case, a negated class would match less.
            () if pattern.contains("[^") => return None,
            () => pattern.into(),
        };
        RegexBuilder::new(&pattern).case_insensitive(true).build().ok().map(Names)
    }

    pub fn may_find(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.is_ascii() || self.0.is_match(&name)
    }
}
