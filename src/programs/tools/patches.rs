//! The files that a patch changes.

use super::files::Files;
use crate::fs::effect::{Access, Effect};
use crate::fs::paths::inside;
use crate::programs::contents::contents;
use crate::programs::invocation::Invocation;
use crate::word::Word;

/// The effects of a patch in the format of `apply_patch`, applied in `directory`.
pub(crate) fn patch_effects(text: &str, directory: &Word) -> Vec<Effect> {
    let mut effects: Vec<Effect> = Vec::new();
    for line in text.lines().map(str::trim) {
        let Some((marker, path)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(':'))
        else {
            continue;
        };
        let access = match marker {
            "Add File" | "Update File" => Access::Write,
            "Delete File" => Access::Delete,
            "Move to" => {
                effects.last_mut().into_iter().for_each(|moved| moved.access = Access::Delete);
                Access::Write
            }
            _ => continue,
        };
        let effect = Effect::new(access, Word::from(path.trim()).path_from(directory));
        effects.push(if marker == "Update File" { effect.editing() } else { effect });
    }
    effects
}

/// The effects of a unified or context diff, applied in `directory`.
///
/// `strip` leading segments come off each name; with `None`, all but the last do.
pub(crate) fn diff_effects(text: &str, directory: &Word, strip: Option<usize>) -> Vec<Effect> {
    let mut effects = Vec::new();
    let mut add = |access, name: &str, strip: Option<usize>| {
        let name = name.split('\t').next().unwrap_or(name).trim().trim_matches('"');
        let stripped = strip.map_or_else(
            || name.rsplit('/').next(),
            |count| name.splitn(count.saturating_add(1), '/').last(),
        );
        if let Some(stripped) = stripped.filter(|_| name != "/dev/null") {
            let effect = Effect::new(access, Word::from(stripped).path_from(directory)).editing();
            effects.extend(Some(effect).filter(|effect| effects.last() != Some(effect)));
        }
    };
    // The names of git's own headers have no `a/` or `b/`.
    let bare = strip.map(|count| count.saturating_sub(1));
    for (line, next) in text.lines().zip(text.lines().skip(1).chain([""])) {
        let names = |old: &str, new: &str| line.strip_prefix(old).zip(next.strip_prefix(new));
        if let Some((old, new)) = names("--- ", "+++ ").or_else(|| names("*** ", "--- ")) {
            let is_removed = new.starts_with("/dev/null");
            add(if is_removed { Access::Delete } else { Access::Write }, old, strip);
            add(Access::Write, new, strip);
        } else if let Some((old, new)) = names("rename from ", "rename to ") {
            add(Access::Delete, old, bare);
            add(Access::Write, new, bare);
        } else if let Some((_, new)) = names("copy from ", "copy to ") {
            add(Access::Write, new, bare);
        } else if let Some((_, new)) =
            line.strip_prefix("diff --git ").and_then(|both| both.rsplit_once(" b/"))
        {
            add(Access::Write, new, bare);
        }
    }
    effects
}

/// The effect of a patch that cannot be read.
pub(crate) fn any_patched(directory: &Word) -> Effect {
    Effect::new(Access::Write, inside(directory, &any_name())).editing()
}

fn any_name() -> Word {
    Word::member("a name in the patch")
}

impl Files<'_> {
    pub(super) fn apply_patch(&mut self) {
        let call = self.call;
        let text = call.args().first().cloned().or_else(|| contents(self.call, None));
        let effects = text.as_ref().map(|text| patch_effects(text.marked(), &call.cwd));
        self.effects.extend(effects.unwrap_or_default());
        if text.is_none_or(|text| text.has_open_hole()) {
            self.add(Access::Write, &any_name());
        }
    }

    pub(super) fn patch(&mut self, args: &Invocation) {
        let directory = self.call.path(args.value("--directory").unwrap_or(&".".into()));
        let mut operands = args.operands.iter().map(|name| name.path_from(&directory));
        let (original, file) = (operands.next(), operands.next());
        self.each(Access::Read, original.iter().chain(&file));
        if args.has("--output") {
            return;
        } else if original.is_some() {
            return self.each(Access::Write, &original);
        }
        let file = args.value("--input").filter(|name| !name.is("-"));
        let file = file.map(|name| name.path_from(&directory));
        let strip = args.value("--strip").map(|count| count.marked().parse()).transpose();
        let effects = match (contents(self.call, file.as_ref()), strip) {
            (Some(text), Ok(strip)) if !text.has_open_hole() => {
                diff_effects(text.marked(), &directory, strip)
            }
            _ => Vec::new(),
        };
        self.effects.extend(if effects.is_empty() {
            vec![any_patched(&directory)]
        } else {
            effects
        });
    }
}
