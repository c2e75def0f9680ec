//! Whether a program's name leads to the installed program, and not to a file that borrows it.

use std::path::Path;

use super::{Obstacle, Proven};
use crate::call::Call;
use crate::names::is_among;
use crate::platform;
use crate::word::Word;
use crate::world::{Context, Entry};

/// Where only an administrator installs programs. What is there is taken at its name.
const SYSTEM: &str = "/usr/bin /bin /usr/sbin /sbin /usr/local/bin /usr/local/sbin /snap/bin \
    /opt/homebrew/bin /opt/homebrew/sbin /opt/local/bin /run/current-system/sw/bin";

/// Parts of the paths at which package and version managers keep scripts and launchers.
const MANAGED: &str = "/shims/ /Cellar/ /nix/store/ /.nvm/ /.volta/ /.sdkman/ /mise/installs/ \
    /lib/node_modules/ /google-cloud-sdk/ /pipx/venvs/ /uv/tools/";

pub(super) fn check(call: &Call) -> Proven {
    let program = &call.argv[0];
    match program.marked().rsplit_once('/') {
        None => search(call),
        Some((directory, name))
            if is_among(directory, SYSTEM) && !call.files().has_written(name) =>
        {
            Ok(())
        }
        Some(_) => Err(Obstacle::at(program, "is not one of the system's programs")),
    }
}

/// Looks for the program on `PATH`, up to the first directory that has it.
fn search(call: &Call) -> Proven {
    const ENDINGS: &[&str] = if cfg!(windows) { &["", ".exe", ".com"] } else { &[""] };
    // Without a `PATH`, the shell looks in the system's directories.
    let Some(list) = call.env.get("PATH") else { return Ok(()) };
    let (files, list) = (call.files(), list.require()?);
    for directory in list.split(if cfg!(windows) && list.contains(';') { ';' } else { ':' }) {
        let directory = &*platform::spelling(directory);
        let is_system = is_among(directory.trim_end_matches('/'), SYSTEM);
        // Each look is a system call, and these two have nearly every listed program.
        if is_system && !matches!(directory, "/usr/bin" | "/bin") {
            continue;
        }
        let directory = if directory.is_empty() { "." } else { directory };
        for ending in ENDINGS {
            let path = call.path(&[directory, "/", call.argv[0].marked(), ending].concat().into());
            match files.entry(&path)? {
                Some(Entry::Executable) if is_system => return Ok(()),
                None | Some(Entry::Directory) => {}
                Some(_) => return check_file(&path, directory.starts_with('/'), call),
            }
        }
    }
    Ok(())
}

/// Checks the file that `PATH` leads to, outside the system's directories. One that a relative
/// directory leads to is the project's.
fn check_file(path: &Word, is_absolute: bool, call: &Call) -> Proven {
    let (context, program) = (call.context(), &call.argv[0]);
    let found = Path::new(path.require()?);
    let real = context.real_path(found);
    let is_managed = |path: &Path| {
        MANAGED.split_ascii_whitespace().any(|part| path.to_string_lossy().contains(part))
    };
    // `python3` may be a link to `python3.13`, and `cargo` one to `rustup`.
    let has_its_name = real.file_name().and_then(|name| name.to_str()).is_some_and(|name| {
        name.starts_with(program.marked()) || is_among(name, "rustup coreutils busybox")
    });
    let is_binary = || {
        context
            .world()
            .read(&real, 0..256)
            .is_ok_and(|head| head.contains(&0) && !head.starts_with(b"#!"))
    };
    let is_installed = is_absolute
        && context.entry(found) == Ok(Some(Entry::Executable))
        && !call.files().has_written(program.marked())
        && ![found, &real].into_iter().any(|path| is_in_project(path, context))
        && (is_managed(found) || is_managed(&real) || has_its_name && is_binary());
    match is_installed {
        true => Ok(()),
        false => {
            Err(Obstacle::at(program, format_args!("is {path}, and not the installed program")))
        }
    }
}

/// Whether `path` is below the directory in which the text starts, or in its repository.
fn is_in_project(path: &Path, context: &Context) -> bool {
    let Some(start) = context.directory().map(|start| context.real_path(start)) else {
        return true;
    };
    let home = context.home().map(|home| context.real_path(&home));
    let mut tops =
        start.ancestors().take_while(|top| home.as_ref().is_none_or(|it| !it.starts_with(top)));
    let is_top = |top: &Path| top == start || context.entry(&top.join(".git")) != Ok(None);
    tops.any(|top| path.starts_with(top) && is_top(top))
}
