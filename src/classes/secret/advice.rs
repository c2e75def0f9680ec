//! What to do instead of revealing a secret.

use super::{Sink, Source, files};
use crate::call::Call;
use crate::scan::Command;
use crate::secrets::backed_up;
use crate::text::quote;

pub(super) fn usual(source: &Source, sink: Sink, call: &Call) -> String {
    match (sink, source) {
        (Sink::Trace, _) => "Turn tracing off with `set +x` before the secret is used.".into(),
        (Sink::Commit, Source::File(_)) => "Keep the secret in a file that git ignores, and commit \
            an example without the values. If it is staged, unstage it with `git restore --staged`. \
            If this command also edits that file or .gitignore, do so in a separate call."
            .into(),
        (Sink::OtherParty, Source::File(_)) => {
            "Leave that file out of what is sent, or ask the user to send it.".into()
        }
        (Sink::Commit | Sink::OtherParty, _) => "Leave the secret out. If the text only quotes a \
            command or a variable, put it in single quotes."
            .into(),
        (Sink::Agent, Source::File(path)) if path.contains(".env") && !path.contains('‹') => {
            // `cut` prints the later lines of a value whole.
            let secrets = files::in_file(&call.path(&(**path).into()), call);
            let list = match secrets.iter().all(|it| it.name().is_some()) {
                true => "cut -d= -f1",
                false => "grep -oE '^(export )?[A-Z][A-Z0-9_]*='",
            };
            format!(
                "To see only the names, run `{list} {0}`. To use the values, run \
                 `set -a; source {0}; set +a; COMMAND`.",
                quote(path)
            )
        }
        (Sink::Agent, Source::File(_)) => "Pass the file's path to the program that needs it. \
            If this is a search, exclude the file. To check that it exists, use `test -s`."
            .into(),
        (Sink::Agent, Source::Variable(name)) => for_variable(name),
        (Sink::Agent, Source::Command(name)) if is_gits(name) => {
            "Add `| sed 's|//.*@|//|'` to leave the password out of a URL, or ask for one setting.".into()
        }
        (Sink::Agent, Source::Command(_)) => "Use a form of the command that prints no secret. Or \
            hand the output to the program that needs it, as in `TOKEN=$(…) program`."
            .into(),
    }
}

pub(super) fn for_variable(name: &str) -> String {
    format!(
        "To see whether it is set, run `[ -n \"${name}\" ] && echo set`. For the names of all \
         variables, run `env | cut -d= -f1`."
    )
}

/// For output that cmdscan cannot see, and so cannot try a filter on.
pub(super) fn for_filtered(source: &Source) -> Option<String> {
    let advice = "The filter may let the secret through. Use an option of the first command that \
        prints only what you need, or test for a line with `grep -q`.";
    matches!(source, Source::Command(name) if !is_gits(name)).then(|| advice.into())
}

/// For a file that the search or the diff `command` comes upon.
pub(super) fn to_leave_out(source: &Source, command: &Command) -> Option<String> {
    let Source::File(path) = source else { return None };
    let name = path.rsplit('/').next().filter(|_| exists(path, &command.call))?;
    // The `*` takes in backups, and files such as `.env.local`.
    let glob = if name.starts_with(".env") { ".env" } else { backed_up(name).unwrap_or(name) };
    let glob = &format!("{glob}*");
    let words = match command.program()? {
        _ if command.git().is_some() => format!("-- {}", quote(&format!(":/!*{glob}"))),
        "rg" => format!("-g {}", quote(&format!("!{glob}"))),
        name if name.ends_with("grep") => format!("--exclude={}", quote(glob)),
        _ => return None,
    };
    Some(format!("Add `{words}` to leave that file out, or name only the paths that you need."))
}

/// Whether there is a file at `path`, whose name is then no secret.
pub(super) fn exists(path: &str, call: &Call) -> bool {
    matches!(call.context().entry(call.path(&path.into()).marked().as_ref()), Ok(Some(_)))
}

fn is_gits(command: &str) -> bool {
    matches!(command, "git remote" | "git config")
}
