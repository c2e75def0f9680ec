//! The files of a workspace in which an agent works across repositories.

use std::path::{Path, PathBuf};

use super::scope::{Coverage, Level, ScopeSet};
use super::{PROJECT_FILE, Policy};
use crate::fs::literal_glob;
use crate::world::{Context, Entry};

const STATEMENT: &str = "CLAUDE.md";
const SNAPSHOT: &str = "SNAPSHOT.md";
const LOG: &str = "TASK_LOG.md";

/// A plan for a workspace. Nothing here writes to the disk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Workspace {
    /// Where it goes, without links.
    pub directory: PathBuf,
    /// Each file's name and text: the policy, the statement of the scope, the snapshot and the log.
    pub files: Vec<(&'static str, String)>,
    /// The listed paths, without links.
    pub scopes: Vec<(PathBuf, Level)>,
}

/// Why a [`Workspace`] cannot be made.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WorkspaceError(String);

impl Workspace {
    /// Plans a workspace in `directory` with these scopes. Relative paths start where `context` does.
    pub fn plan(
        directory: &Path,
        scopes: impl IntoIterator<Item = (PathBuf, Level)>,
        context: &Context,
    ) -> Result<Workspace, WorkspaceError> {
        let place = |path: &Path| context.real_path(&super::absolute(path, context));
        let directory = place(directory);
        let mut scopes: Vec<_> =
            scopes.into_iter().map(|(path, level)| (place(&path), level)).collect();
        scopes.sort();
        scopes.dedup();
        for (index, (path, level)) in scopes.iter().enumerate() {
            let problem = match scopes.get(index + 1) {
                _ if path.to_str().is_none() => "is not UTF-8, so a policy cannot name it".into(),
                _ if context.entry(path) == Ok(None) => "does not exist".into(),
                Some((next, other)) if next == path => {
                    format!("is given as both {} and {}", level.code(), other.code())
                }
                _ => continue,
            };
            return Err(WorkspaceError(format!("{} {problem}", path.display())));
        }

        let text = policy_text(&scopes);
        let policy = Policy::parse(&text, &directory.join(PROJECT_FILE), &directory, context);
        let policy = policy.map_err(|error| WorkspaceError(error.to_string()))?;
        let scope_set = ScopeSet::new(&policy.layers[0], context);
        if let Ok(Coverage::Listed((tree, scope))) = scope_set.coverage(&directory)
            && scope.level == Level::Read
        {
            return Err(WorkspaceError(format!(
                "{} is inside {}, which is to be read-only, so the agent could not write its \
                 snapshot and log there; choose a directory outside it",
                directory.display(),
                tree.display()
            )));
        }
        if matches!(context.entry(&directory), Ok(Some(entry)) if entry != Entry::Directory) {
            return Err(WorkspaceError(format!("{} is not a directory", directory.display())));
        }
        let statement = format!(
            "# Scope\n\n{}\nOverwrite {SNAPSHOT} whenever the state of the work changes: it is shown again \
             at each start.\nAppend to {LOG} what was done and decided. Only the user can change the scope.\n",
            scope_set.statement()
        );
        let snapshot = "# Snapshot\n\n## Task\n\n## Branches\n\n## Files touched\n\n## Next step\n\n## Open decisions\n";
        let files = vec![
            (PROJECT_FILE, text),
            (STATEMENT, statement),
            (SNAPSHOT, snapshot.into()),
            (LOG, "# Task log\n".into()),
        ];
        Ok(Workspace { directory, files, scopes })
    }

    /// Absolute globs for what the host's own rules can keep from being edited.
    ///
    /// A read-only tree with a writable scope inside is left to the hook: a host's denial has no
    /// exceptions.
    pub fn read_only(&self) -> Vec<String> {
        let holds_writable = |tree: &Path| {
            self.scopes.iter().any(|(path, level)| *level > Level::Read && path.starts_with(tree))
        };
        let trees = self.scopes.iter().filter(|(tree, _)| !holds_writable(tree));
        let trees = trees.map(|(tree, _)| literal_glob(tree) + "/**");
        trees
            .chain([PROJECT_FILE, STATEMENT].map(|name| literal_glob(&self.directory.join(name))))
            .collect()
    }
}

fn policy_text(scopes: &[(PathBuf, Level)]) -> String {
    let mut text = String::from("# cmdscan's built-in rules apply here too.\n");
    let line = |key: &str, value: &str| format!("{key} = {}\n", toml::Value::from(value));
    text += &line("context_files", SNAPSHOT);
    text += "\n# With any scope, what is not listed is closed. The deepest listed path decides.\n";
    let own = [SNAPSHOT, LOG].map(|name| (PathBuf::from(name), Level::WriteLocal));
    for (path, level) in scopes.iter().chain(&own) {
        let (path, access) = (line("path", &path.to_string_lossy()), line("access", level.code()));
        text += &format!("[[scope]]\n{path}{access}\n");
    }
    text += "[[rule]]\nname = \"the-scope-is-the-users\"\n";
    text += &line("writes", &format!("./{STATEMENT}"));
    text += "decision = \"deny\"\non_unknown = \"pass\"\nreason = \"It states the scope that the user gave this work.\"\n";
    text + &line("instead", &format!("Keep your notes in {SNAPSHOT} and {LOG}."))
}
