//! How paths are spelt, and when two spellings are the same.
//!
//! On Windows one file is `C:\app\a`, `c:/app/a`, `\\?\C:\app\a` and, in Git Bash, `/c/app/a`. Inside
//! a scan it is always `C:/app/a`, which Windows accepts too. Elsewhere these functions change nothing.

use std::borrow::Cow;
use std::path::Path;

use bstr::ByteSlice;

/// Whether disks usually ignore case, so that `.ENV` may name `.env`.
pub const FOLDS_CASE: bool = cfg!(any(target_os = "macos", windows));

/// `name` in lower case where disks ignore case, for comparing it.
#[inline]
pub fn folded(name: &str) -> Cow<'_, str> {
    let is_changed = FOLDS_CASE && name.contains(char::is_uppercase);
    if is_changed { name.to_lowercase().into() } else { name.into() }
}

/// `path` as a scan spells it.
#[inline]
pub fn spelling(path: &str) -> Cow<'_, str> {
    if cfg!(windows) { windows_spelling(path).into() } else { path.into() }
}

/// As [`spelling`], for a path that may have been joined with backslashes.
#[inline]
pub fn path_text(path: &Path) -> Cow<'_, str> {
    let text = path.as_os_str().as_encoded_bytes().to_str_lossy();
    if cfg!(windows) { windows_spelling(&text).into() } else { text }
}

/// The root that `path` starts with: `/`, and on Windows `C:/` or the `//` of a share. It may be empty.
#[inline]
pub fn root(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', b'/', ..] if cfg!(windows) => &path[..2],
        [b'/', ..] => &path[..1],
        [drive, b':', b'/', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => &path[..3],
        _ => "",
    }
}

/// Whether `name` is written as a path, and so is no URL or `owner/name`: `./a`, `~/a`, `/a` or `C:\a`.
pub fn is_written_as_path(name: &str) -> bool {
    name.starts_with(['.', '/', '~']) || split_drive(name).is_some()
}

/// Whether a path's first `segment` is a drive, such as `C:`.
#[inline]
pub fn is_drive(segment: &str) -> bool {
    cfg!(windows) && matches!(segment.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

/// The root of the drive that `path` starts with on Windows, and the rest: `C:/` and `/a` for `/c/a`.
pub fn split_drive(path: &str) -> Option<(String, &str)> {
    let posix = path.strip_prefix("/cygdrive/").or(path.strip_prefix('/'));
    let (letter, rest) = posix.unwrap_or(path).split_at_checked(1).filter(|_| cfg!(windows))?;
    let rest = rest.strip_prefix(':').or(posix.and(Some(rest)))?;
    (letter.as_bytes()[0].is_ascii_alphabetic()
        && (rest.is_empty() || rest.starts_with(['/', '\\'])))
    .then(|| (letter.to_ascii_uppercase() + ":/", rest))
}

fn windows_spelling(path: &str) -> String {
    let mut text = path.replace('\\', "/");
    if let Some(rest) = text.strip_prefix("//?/").or(text.strip_prefix("//./")) {
        text = rest.strip_prefix("UNC").map_or_else(|| rest.into(), |share| format!("/{share}"));
    }
    // `\a` is a directory on the present drive, though `/a` is a drive.
    if let Some((drive, rest)) = split_drive(&text).filter(|_| !is_on_present_drive(path)) {
        text = drive + rest.trim_start_matches('/');
    }
    // Windows opens `.env` when it is asked for `.env.` or `.env::$DATA`.
    let names = text.split('/').map(|name| {
        match name.trim_end_matches("::$DATA").trim_end_matches(['.', ' ']) {
            "" => name,
            trimmed => trimmed,
        }
    });
    names.collect::<Vec<_>>().join("/")
}

/// Whether `path` starts at the root of the present drive, as `\Users` does on Windows.
pub fn is_on_present_drive(path: &str) -> bool {
    cfg!(windows) && path.starts_with('\\') && !path.starts_with(r"\\")
}
