//! The programs that a project provides, which runners such as `npx` prefer to those on `PATH`.

use super::manifest::Package;
use crate::call::Call;
use crate::programs::tasks::disk::{ancestors, join};
use crate::programs::tasks::plan::Plan;
use crate::programs::{Code, EnvChange, Launch, Surroundings};
use crate::word::Word;

/// Makes `launch` find the programs of the project's own `package.json`, and of its dependencies.
pub(crate) fn prefer_local_programs(launch: &mut Launch, call: &Call, disk: &dyn Surroundings) {
    let mut plan = Plan::new(call, disk);
    let Ok(start) = plan.directory(&launch.directory) else { return };
    launch.env.extend(path_with_dependencies(&start, &plan));
    let (program, rest) = match &launch.code {
        Code::Argv(argv) if !argv.is_empty() => (&argv[0], &argv[1..]),
        Code::Text(text, _) => (text, &[][..]),
        _ => return,
    };
    if let Some(path) = own_binary(program.marked(), &start, &mut plan) {
        launch.code = Code::Argv([&[path], rest].concat());
    }
}

/// `PATH` with each `node_modules/.bin` in or above `start` put first, if there is any.
pub(crate) fn path_with_dependencies(start: &Word, plan: &Plan) -> Option<EnvChange> {
    let folders = ancestors(start).map(|directory| join(&directory, "node_modules/.bin"));
    let mut path: Vec<_> = folders.filter(|folder| plan.exists(folder) == Ok(true)).collect();
    path.first()?;
    path.extend(plan.call.env.get("PATH"));
    Some(EnvChange::Set("PATH".into(), Word::join(&path, ":")))
}

/// The file that the `bin` of a `package.json` gives for `name`: the name of a program or of the
/// nearest package, or the directory of a package.
pub(super) fn own_binary(name: &str, start: &Word, plan: &mut Plan) -> Option<Word> {
    let is_path = name.starts_with(['.', '/']);
    let package = match is_path {
        true => Package::at(join(start, name), plan),
        false => Package::nearest(start, plan),
    };
    let package = package.ok()??;
    let own_name = package.name().rsplit('/').next().unwrap_or("");
    let bin = &package.bin;
    let first = || bin.as_object()?.values().next()?.as_str();
    let main = || bin.as_str().or(bin[own_name].as_str()).or_else(first);
    let file = bin[name].as_str().or_else(|| main().filter(|_| is_path || name == own_name))?;
    Some(join(&package.directory, file))
}
