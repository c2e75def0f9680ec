//! Finding a name or a byte in a table that needs no setting up.

/// Whether `name` is one of the blank-separated `names`.
pub(crate) fn is_among(name: &str, names: &str) -> bool {
    let (Some(&first), bytes) = (name.as_bytes().first(), names.as_bytes()) else { return false };
    let is_edge = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    let is_at = |at: usize| {
        is_edge(at.wrapping_sub(1))
            && is_edge(at + name.len())
            && bytes[at..].starts_with(name.as_bytes())
    };
    memchr::memchr_iter(first, bytes).any(is_at) && !name.contains(' ')
}

/// For each byte, whether it is one of `bytes`.
pub(crate) const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}

/// FNV-1a of the start of `name`.
pub(crate) const fn quick_hash(name: &str) -> u32 {
    let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
    while at < name.len() && at < 32 {
        hash = (hash ^ name.as_bytes()[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

/// The globs that `*.{js,ts}` stands for. Past a few dozen, the rest of the braces is a `*`.
pub(crate) fn expand_braces(glob: &str) -> Vec<String> {
    const MAX_ALTERNATIVES: usize = 64;
    let (mut globs, mut rest) = (vec![String::new()], glob);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((choices, after)) = after.split_once('}')
    {
        let is_many = globs.len() * choices.split(',').count() > MAX_ALTERNATIVES;
        let choices = if is_many { "*" } else { choices }.split(',');
        let longer = |start: &String| {
            choices.clone().map(|choice| [start, before, choice].concat()).collect::<Vec<_>>()
        };
        (globs, rest) = (globs.iter().flat_map(longer).collect(), after);
    }
    globs.into_iter().map(|start| start + rest).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_names_are_among_others() {
        let found = |name| super::is_among(name, "rm rmdir mkdir");
        assert!(["rm", "rmdir", "mkdir"].into_iter().all(found));
        assert!(!["", "r", "dir", "mkdirs", "rm rmdir", " "].into_iter().any(found));
    }
}
