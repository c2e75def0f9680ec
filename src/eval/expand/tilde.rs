//! Tilde expansion.

use super::fields::Segment;
use super::{Place, is_assignment};
use crate::eval::Evaluator;
use crate::eval::state::State;
use crate::eval::zsh::Difference;
use crate::syntax::Part;
use crate::word::{HOLE, Word};

impl Evaluator<'_> {
    /// Adds the unquoted text `parts[at]`, with its tildes expanded.
    #[inline(never)]
    pub(super) fn unquoted_text(
        &mut self,
        parts: &[Part],
        at: usize,
        place: Place,
        segments: &mut Vec<Segment>,
        state: &mut State,
    ) {
        let Part::Text(text) = &parts[at] else { return };
        let unquoted = if place == Place::Operand { Segment::Operand } else { Segment::Literal };
        let whole = self.place.origin.literal(text);
        if !text.contains('~') || whole.known().is_none() {
            return segments.push(unquoted(whole));
        }
        // bash treats any argument that looks like an assignment as one.
        let equals = match &parts[0] {
            Part::Text(first) if place == Place::Argument && is_assignment(first) => {
                first.find('=')
            }
            _ => None,
        };
        let in_value = place == Place::Value || equals.is_some();
        // zsh looks for a tilde after the other expansions, so `$empty~` and `~$user` have one too.
        let is_empty = |segment: &Segment| {
            segment.word().is_some_and(|word| word.marked().trim_matches(HOLE).is_empty())
        };
        let may_be_revision = text.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        if text.starts_with('~')
            && (at > 0 && !may_be_revision || at + 1 < parts.len() && !text.contains('/'))
            && segments.iter().all(is_empty)
            && self.as_zsh(Difference::Detail, state)
        {
            self.may_abort(state);
            let rest = whole.slice(text.find('/').unwrap_or(text.len())..);
            return segments.extend([Segment::Quoted(Word::unknown("~")), unquoted(rest)]);
        }
        let mut copied = 0;
        for (tilde, _) in text.match_indices('~') {
            let starts = at == 0 && tilde == equals.map_or(0, |equals| equals + 1)
                || in_value && text[..tilde].ends_with(':');
            if !starts || tilde < copied {
                continue;
            }
            let end = text[tilde..]
                .find(|c| c == '/' || in_value && c == ':')
                .map(|length| tilde + length);
            // A quoted character in the user's name switches the expansion off.
            let Some(end) = end.or((at + 1 == parts.len()).then_some(text.len())) else { break };
            let directory = match &text[tilde + 1..end] {
                "" => self.text("HOME", state),
                "+" => self.cwd(state),
                "-" => self.text("OLDPWD", state),
                // For a user who does not exist, bash keeps the text, and zsh gives up.
                _ => {
                    self.may_abort(state);
                    Word::unknown(&text[tilde..end])
                }
            };
            segments.extend([unquoted(whole.slice(copied..tilde)), Segment::Quoted(directory)]);
            copied = end;
        }
        segments.push(unquoted(whole.slice(copied..)));
    }
}
