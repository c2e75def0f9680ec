//! Sparse checkouts, which remove from the worktree every tracked file that their patterns leave out.

use std::path::Path;

use gix_ignore::Search;

use super::super::argv::GitAction;
use super::super::view::View;
use super::super::words::unknown;
use super::file::{File, Version};
use super::ignore::{add_patterns, verdicts};
use crate::answer::{Known, Truth};

/// What a worktree is narrowed to.
#[derive(Debug)]
pub enum Sparse {
    /// The patterns on disk, if sparse checkout is on. Every checkout applies them again.
    Configured,
    /// These lines, in the syntax of an ignore file.
    Patterns(Known<String>),
}

impl Sparse {
    /// What `git sparse-checkout` narrows to. `None` if it removes nothing.
    pub fn of(view: &View, action: &GitAction) -> Option<Sparse> {
        let patterns = match action.verb() {
            "disable" => return None,
            "reapply" => return Some(Sparse::Configured),
            "init" => stored(view).map(|stored| stored.unwrap_or(TOP_ONLY.into())),
            "set" => given(view, action, None),
            "add" => stored(view).and_then(|stored| given(view, action, stored)),
            _ => Err(unknown("it is not known what this `git sparse-checkout` removes")),
        };
        Some(Sparse::Patterns(patterns))
    }

    pub fn removes(&self, file: &File) -> Truth {
        let patterns = match self {
            Sparse::Patterns(patterns) => patterns.clone().map(Some),
            Sparse::Configured => match file.view.config().is_true("core.sparsecheckout") {
                Ok(false) => return Truth::No,
                is_on => is_on.and_then(|_| stored(file.view)),
            },
        };
        let is_left_out = patterns.map(|patterns| {
            let mut rules = Search::default();
            add_patterns(&mut rules, patterns.as_deref().unwrap_or("*"));
            verdicts(&rules, file.name, false).next() != Some(true)
        });
        // Git leaves a changed file in place. An ignored one goes with the directory that it is in.
        let is_clean = || !file.differs(&Version::Index, &Version::Worktree);
        let goes_with_directory = || {
            let above = file.name.ancestors().skip(1);
            let has_tracked =
                file.index_on_disk().map(|index| above.into_iter().any(|it| index.has_below(it)));
            Truth::from(matches!(self, Sparse::Patterns(_)))
                .and(|| !file.is_tracked())
                .and(|| has_tracked.into())
                .and(|| file.is_ignored())
        };
        Truth::from(is_left_out).and(|| is_clean().or(goes_with_directory))
    }
}

/// The files at the top, and no directory.
const TOP_ONLY: &str = "/*\n!/*/";

fn stored(view: &View) -> Known<Option<String>> {
    let file = view.repository()?.map(|here| here.git_dir().join("info/sparse-checkout"));
    file.map_or(Ok(None), |file| view.line(&file))
}

/// The patterns after `git sparse-checkout set`, or after `add` has extended the `earlier` ones.
fn given(view: &View, action: &GitAction, earlier: Option<String>) -> Known<String> {
    let (config, has) = (view.config(), |name| action.args.has(name));
    if has("--stdin") {
        return Err(unknown("the patterns of the sparse checkout come from standard input"));
    }
    let was_plain =
        config.is_true("core.sparsecheckout")? && !config.is_true("core.sparsecheckoutcone")?;
    let is_cone = has("--cone") || !action.negates("--cone") && !was_plain;
    let operands = &action.args.operands;
    let start = (is_cone || operands.is_empty()).then(|| TOP_ONLY.to_owned());
    let mut lines: Vec<_> = earlier.or(start).into_iter().collect();
    if !is_cone {
        for operand in operands {
            lines.push(operand.require()?.to_owned());
        }
        return Ok(lines.join("\n"));
    }
    // A cone is a whole directory, and the files that lie directly in each directory above it.
    let (top, mut cones) = (view.path(&view.top())?, Vec::new());
    for operand in operands {
        let path = view.path(operand)?;
        let cone = path.strip_prefix(&top).unwrap_or(&path);
        let above: Vec<_> = cone.ancestors().skip(1).filter(|it| *it != Path::new("")).collect();
        lines.extend(
            above.iter().map(|it| format!("/{0}/*\n!/{0}/*/", crate::platform::path_text(it))),
        );
        cones.push(format!("/{}/**", crate::platform::path_text(cone)));
    }
    Ok([lines, cones].concat().join("\n"))
}
