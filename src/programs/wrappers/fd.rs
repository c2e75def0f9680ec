//! `fd --exec`: a command for each path that is found.

use crate::fs::paths::found;
use crate::options::Spec;
use crate::programs::find::fd::{VIA, found_path, split};
use crate::programs::find::in_batch;
use crate::programs::{Code, Launch, Route, Via};
use crate::registry::Role;
use crate::word::Word;

pub(super) fn launches(spec: Spec, args: &[Word], launches: &mut Vec<Launch>) {
    let (own, mut commands) = split(spec, args);
    let parsed = spec.parse(&own);
    let path = found_path(&parsed, &own);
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
        let via = Via::new(Route::Wrapper, VIA);
        launches.push(Launch { directory, ..Launch::new(Code::Argv(argv), via) });
    }
}
