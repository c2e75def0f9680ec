//! Other ways to start scripts: `npm-run-all`, `node --run` and yarn's workspace commands.

use super::manifest::{Package, Workspace};
use super::run_script;
use crate::answer::{Cause, Known, Truth};
use crate::options::{Parsed, Spec};
use crate::programs::Code;
use crate::programs::command_line::split_words;
use crate::programs::tasks::disk::matches;
use crate::programs::tasks::plan::{Plan, Planner, Site};
use crate::registry::Role;
use crate::word::Word;

/// `npm-run-all`, `run-s` and `run-p`, whose operands are patterns with arguments: `"build:* -- -w"`.
pub(crate) fn run_all(plan: &mut Plan) -> Known<()> {
    let Some(program) = super::program(plan) else { return Ok(()) };
    let args = program.spec().parse(plan.call.args());
    if args.has_role(Role::NoRun) {
        return Ok(());
    }
    let Some(package) = Package::nearest(&plan.directory(None)?, plan)? else { return Ok(()) };
    let site = Site::new(plan.call.program().unwrap_or_default(), ".".into());
    let (tasks, extra) =
        args.operands.split_at(args.before_double_dash.unwrap_or(args.operands.len()));
    let fill = |word: Word| match word
        .marked()
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
    {
        Some("@" | "*" | "%") => extra.iter().copied().cloned().collect(),
        Some(place) => match place.parse::<usize>() {
            Ok(place) => extra.get(place.wrapping_sub(1)).copied().cloned().into_iter().collect(),
            Err(_) => vec![Word::unknown(word.marked())],
        },
        None => vec![word],
    };
    for task in tasks {
        let words: Vec<_> = split_words(task).into_iter().flat_map(fill).collect();
        let Some((pattern, rest)) = words.split_first() else { continue };
        for script in package.script_names() {
            plan.spend(script.len())?;
            let is_meant = match pattern.known() {
                Some(glob) if glob.contains('{') => Truth::Unknown(not_understood(glob)),
                Some(glob) => matches(&glob.replace(':', "/"), &script.replace(':', "/")).into(),
                None => pattern.equals(script),
            };
            plan.given(is_meant, |plan| {
                let start = ["npm", "run", script].map(Word::from);
                plan.launch(Code::Argv([&start, rest].concat()), &site);
                Ok(())
            })?;
        }
    }
    Ok(())
}

/// `node --run NAME -- ARGS`, which runs no `pre` or `post` script.
pub(crate) fn node_run(plan: &mut Plan) -> Known<()> {
    let args = Spec::new("--run=").stop_at_operand().parse(plan.call.args());
    let Some(name) = args.value("--run") else { return Ok(()) };
    let Some(package) = Package::nearest(&plan.directory(None)?, plan)? else { return Ok(()) };
    let extra: Vec<_> = args.operands.iter().copied().cloned().collect();
    package.script_names().try_for_each(|script| {
        plan.given(name.equals(script), |plan| run_script("node", script, &extra, &package, plan))
    })
}

/// `yarn workspace NAME …`, `yarn workspaces run …` and `yarn workspaces foreach …`.
pub(super) fn yarn_workspaces(args: &Parsed, plan: &mut Plan) -> Known<()> {
    const FOREACH: Spec =
        Spec::new("--from= --include= --exclude= -j,--jobs= --since=? -R,--recursive")
            .stop_at_operand();
    let words = plan.call.args();
    let [command, second, rest @ ..] = &words[words.len() - args.operands.len()..] else {
        return Ok(());
    };
    let each = FOREACH.parse(rest);
    let (is_single, is_foreach) = (command.is("workspace"), second.is("foreach"));
    let inner = match second.marked() {
        _ if is_single && rest.first().is_some_and(|word| word.is("exec")) => return Ok(()),
        _ if is_single => rest,
        "foreach" => &rest[rest.len() - each.operands.len()..],
        "run" => &words[words.len() - rest.len() - 1..],
        _ => return Ok(()),
    };
    let start = plan.directory(args.role_value(Role::Dir))?;
    let Some(workspace) = Workspace::around(&start, false, plan)? else { return Ok(()) };
    let mut packages = workspace.members(plan)?;
    if is_single || is_foreach {
        packages.extend(Package::at(workspace.root.clone(), plan)?);
    }
    let own_script = plan.call.env.set_by_text("npm_lifecycle_event");
    for package in packages {
        let is_in =
            |option| Truth::any(each.values(option).map(|glob| package.is_picked_by(glob, &start)));
        let picked = if is_single {
            second.equals(package.name.as_str().unwrap_or(""))
        } else if package.directory == start
            && own_script.as_ref().is_some_and(|own| inner.contains(own))
        {
            // yarn keeps a script from starting itself.
            Truth::No
        } else if ["--from", "--since", "--recursive"]
            .iter()
            .any(|name| is_foreach && each.has(name))
        {
            Truth::Unknown(Cause::Value.because("the workspaces that yarn selects are not known"))
        } else {
            Truth::from(!each.has("--include"))
                .or(|| is_in("--include"))
                .and(|| !is_in("--exclude"))
        };
        plan.given(picked, |plan| {
            let site = Site::new(&format!("yarn {command}"), package.directory.clone());
            plan.launch(Code::Argv([&["yarn".into()], inner].concat()), &site);
            Ok(())
        })?;
    }
    Ok(())
}

/// Whether pnpm's `/expression/` matches `script`.
pub(super) fn matches_expression(expression: &str, script: &str) -> Truth {
    let pattern = expression.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    match pattern.and_then(|pattern| regex_lite::Regex::new(pattern).ok()) {
        Some(regex) => regex.is_match(script).into(),
        None => Truth::Unknown(not_understood(expression)),
    }
}

fn not_understood(pattern: &str) -> crate::answer::Reason {
    Cause::Value.because(format!("the scripts that `{pattern}` selects are not known"))
}
