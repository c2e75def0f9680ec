//! GNU `parallel`: a shell command that gets items of the input. Which items is not followed.

use super::Caller;
use crate::answer::Cause;
use crate::programs::command_line::single_quoted;
use crate::programs::invocation::Invocation;
use crate::programs::{Code, Launch, Route, Shell, Via};
use crate::registry::Role;
use crate::word::{Shape, Word, WordBuilder};

impl Caller<'_> {
    pub(super) fn parallel(&self, args: &Invocation, launches: &mut Vec<Launch>) {
        if args.has_role(Role::NoRun) {
            return;
        }
        let is_quoted = args.has("--quote");
        let words = args.operands.iter().take_while(|word| !word.prefix().starts_with(":::"));
        let words: Vec<_> =
            words.map(|&word| if is_quoted { single_quoted(word) } else { word.clone() }).collect();
        let placeholder = args.role_value(Role::Placeholder).map_or("{}", Word::marked);
        let command = Word::join(&words, " ").replace(placeholder, &"{}".into());
        let own = args.operands.first().map_or(args.words.len(), |first| args.index_of(first));
        let has_open_option = args.open.is_some_and(|open| args.index_of(open) < own);
        // Without a command, the items are the commands.
        if args.has_role(Role::Hidden) || has_open_option || command.is("") {
            let text = format!("what {} runs is not followed", self.name());
            launches.push(self.gap(Cause::Unlisted.because(text)));
        }
        // The items are quoted, so they are arguments and not code: they go in as a parameter.
        let items = if is_quoted { "'$1'" } else { "$1" };
        let (mut text, mut is_filled) = (WordBuilder::default(), false);
        for (index, piece) in command.split('{').iter().enumerate() {
            match piece.split_once('}').filter(|(inside, _)| index > 0 && is_placeholder(inside)) {
                Some((_, after)) => {
                    text.push(&Word::from(items).then(after));
                    is_filled = true;
                }
                None => text.push(&Word::from(if index > 0 { "{" } else { "" }).then(piece)),
            }
        }
        text.push_str(if is_filled || command.is("") { "" } else { " $1" });
        let item = Word::hole("an input of parallel", Shape::Words);
        let shell = Shell { args: vec!["sh".into(), item.clone()], ..Shell::default() };
        launches.push(Launch {
            directory: args.role_value(Role::Dir).cloned(),
            elsewhere: args.has_role(Role::Elsewhere),
            stdin: Some(item),
            ..Launch::new(Code::Text(text.finish(), shell), Via::new(Route::Wrapper, self.name()))
        });
    }
}

/// Whether `{inside}` is filled in, as `{}`, `{2/.}` and `{= s/a/b/ =}` are.
fn is_placeholder(inside: &Word) -> bool {
    let rest = inside.marked().trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    matches!(rest, "" | "#" | "%" | "." | "/" | "//" | "/.") || rest.starts_with('=')
}
