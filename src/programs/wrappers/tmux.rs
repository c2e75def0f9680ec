//! tmux: several commands in one call, of which some are rows and some hide what they run.

use super::interpreter;
use crate::answer::Cause;
use crate::call::Call;
use crate::names::is_among;
use crate::programs::{Code, Launch, Route, Via};
use crate::word::Word;

/// The commands that have a row.
const ROWS: &str = "new-session new-window split-window send-keys run-shell if-shell pipe-pane \
    respawn-pane respawn-window display-popup new-pane detach-client";

/// The commands that take more of tmux's own language, or type text that is not among their words.
const HIDING: &str = "set-hook source-file paste-buffer bind-key confirm-before command-prompt \
    display-menu";

/// How the names of the options start whose value is run. Hooks are options too.
const RUN_OPTIONS: &str = "default-command default-shell lock-command copy-command command-alias \
    editor after- alert- client- session-c session-r session-w pane-died pane-exited pane-focus \
    window-linked window-unlinked window-renamed";

pub(super) fn launches(call: &Call, launches: &mut Vec<Launch>) {
    let ends = |word: &Word| word.marked().ends_with(';') && !word.marked().ends_with(r"\;");
    for command in call.args().split_inclusive(ends) {
        let mut words = command.to_vec();
        if let Some(last) = words.pop_if(|last| ends(last)).filter(|last| !last.is(";")) {
            words.push(last.slice(..last.marked().len() - 1));
        }
        let at = name_position(&words);
        if let Some(name) = words.get(at).and_then(Word::known).and_then(full_name) {
            words[at] = name.into();
        }
        if let Some(what) = hiding(&words[..at], &words[at..]) {
            let reason =
                Cause::Unlisted.because(format!("what tmux runs for {what} is not followed"));
            launches.push(Launch::new(Code::Hidden(reason), Via::new(Route::Wrapper, "tmux")));
        }
        interpreter::launches("tmux", &words, call, launches);
    }
}

/// Where the command's name is, after tmux's own options.
fn name_position(words: &[Word]) -> usize {
    let is_option = |word: &Word| word.prefix().starts_with('-');
    let takes_value =
        |word: &Word| is_option(word) && word.marked().ends_with(['c', 'f', 'L', 'S', 'T']);
    let is_name =
        |&at: &usize| !is_option(&words[at]) && !words[..at].last().is_some_and(takes_value);
    (0..words.len()).find(is_name).unwrap_or(words.len())
}

/// A name may be cut short, but an alias comes first.
fn full_name(short: &str) -> Option<&'static str> {
    match short {
        "set" | "setw" => Some("set-option"),
        "pasteb" => Some("paste-buffer"),
        "menu" => Some("display-menu"),
        "display" => None,
        _ => [ROWS, HIDING, "set-option set-window-option"]
            .into_iter()
            .flat_map(str::split_ascii_whitespace)
            .find(|name| short.len() > 1 && name.starts_with(short)),
    }
}

/// The word that makes tmux run something that no row can show.
fn hiding<'a>(options: &'a [Word], command: &'a [Word]) -> Option<&'a Word> {
    let is_configuration = |pair: &&[Word]| pair[0].is("-f") && !pair[1].is("/dev/null");
    let configuration = options.windows(2).find(is_configuration).map(|pair| &pair[1]);
    let is_run =
        |word: &&Word| RUN_OPTIONS.split(' ').any(|start| word.prefix().starts_with(start));
    let by_name = command.first().and_then(|name| match name.marked() {
        "set-option" | "set-window-option" => command.iter().find(is_run),
        text => is_among(text, HIDING).then_some(name),
    });
    // A format runs the shell command in `#(…)`.
    configuration.or(by_name).or_else(|| command.iter().find(|word| word.marked().contains("#(")))
}
