//! `fd --exec`: a command for each path that is found.

use crate::fs::paths::{found, found_among};
use crate::options::Spec;
use crate::programs::find::in_batch;
use crate::programs::{Code, Launch, Route, Via};
use crate::registry::Role;
use crate::word::{Shape, Word};

pub(super) fn launches(spec: Spec, args: &[Word], launches: &mut Vec<Launch>) {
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
    let parsed = spec.parse(&own);
    let starts: Vec<_> =
        parsed.operands.iter().copied().skip(1).chain(parsed.values("--search-path")).collect();
    let mut rest = found_among(parsed.has_role(Role::Dotfiles) || parsed.open.is_some());
    if let [extension] = parsed.values("--extension").collect::<Vec<_>>()[..] {
        rest = rest.then(".").then(extension.strip_prefix(".").as_ref().unwrap_or(extension));
    }
    let path = match starts.as_slice() {
        [] if parsed.has("--strip-cwd-prefix") => rest,
        [] => Word::from("./").then(rest),
        [start] if parsed.unlisted.iter().all(|&at| !own[at].prefix().starts_with("--")) => {
            start.with_open_holes(Shape::Text).then("/").then(rest)
        }
        _ => found(),
    };
    commands.retain(|(command, _)| !command.is_empty() && !parsed.has_role(Role::NoRun));
    for (command, is_batch) in &commands {
        let path = in_batch(super::affordable(&path, command), *is_batch);
        let fill = |word: &Word| {
            let parts = ["{/}", "{//}", "{.}", "{/.}"];
            parts.iter().fold(word.replace("{}", &path), |word, part| word.replace(part, &found()))
        };
        let mut argv: Vec<_> = command.iter().map(fill).collect();
        if argv == *command {
            argv.push(path.clone());
        }
        let directory = parsed.value("--base-directory").cloned();
        let via = Via::new(Route::Wrapper, "fd --exec");
        launches.push(Launch { directory, ..Launch::new(Code::Argv(argv), via) });
    }
}
