//! Claude Code's shell snapshot: the user's aliases, functions and options, which every command has.
//!
//! It is `shell-snapshots/snapshot-zsh-ID.sh` or `snapshot-bash-ID.sh` in the user's directory of
//! settings. A session writes it before its first command runs, and removes it when it ends. Nothing
//! tells a hook which file is its session's, so the newest is taken.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteVec;

use crate::world::{Context, Dialect, Startup};

/// `context` with the user's shell in it. `settings` is the directory, usually `~/.claude`.
pub(super) fn apply(settings: &Path, context: Context) -> Context {
    let world = context.world();
    let shell = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().find_map(|name| {
        let path = world.variable(name)?;
        [Dialect::Bash, Dialect::Zsh].into_iter().find(|shell| path.contains(shell.code()))
    });
    if let Some((file, dialect)) = newest(&settings.join("shell-snapshots"), shell, &context) {
        return with_file(file, context).with_dialect(dialect);
    }
    // The first command is judged before there is a snapshot. Its source has most of the same.
    let name = if shell == Some(Dialect::Bash) { ".bashrc" } else { ".zshrc" };
    match world.variable("CLAUDECODE").and_then(|_| context.home()) {
        Some(home) => with_file(home.join(name), context),
        None => context,
    }
}

fn newest(
    directory: &Path,
    shell: Option<Dialect>,
    context: &Context,
) -> Option<(PathBuf, Dialect)> {
    let children = context.children(directory).ok()??;
    let snapshots = children.iter().filter_map(|child| {
        let (dialect, _) =
            child.name.strip_prefix("snapshot-")?.strip_suffix(".sh")?.split_once('-')?;
        let dialect = dialect.parse().ok().filter(|&own| shell.is_none_or(|shell| shell == own))?;
        Some((directory.join(&child.name), dialect))
    });
    snapshots
        .max_by_key(|(file, _)| (children.len() > 1).then(|| context.world().modified(file).ok()))
}

fn with_file(file: PathBuf, context: Context) -> Context {
    const MAX_BYTES: usize = 64 << 20;
    let startup = context.cached(&file, || {
        let text = context.world().read(&file, 0..MAX_BYTES).ok()?.into_string_lossy();
        Some(Arc::new(Startup::new(file.clone(), text)))
    });
    startup.into_iter().fold(context, Context::with_startup)
}
