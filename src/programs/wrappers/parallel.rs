//! GNU `parallel`: a shell command that gets items of the input. Which items is not followed.

use super::Caller;
use crate::programs::invocation::Invocation;
use crate::programs::launch::not_followed;
use crate::programs::{Code, Launch, Route, Shell, Via};
use crate::registry::Role;
use crate::word::{Shape, Word};

impl Caller<'_> {
    pub(super) fn parallel(&self, args: &Invocation, launches: &mut Vec<Launch>) {
        if args.has_role(Role::NoRun) {
            return;
        }
        let words = args.operands.iter().take_while(|word| !word.prefix().starts_with(":::"));
        let command = Word::join(words.copied(), " ");
        // The items are quoted, so they are arguments and not code: they go in as a parameter.
        let placeholders = ["{}", "{.}", "{/}", "{//}", "{/.}"];
        let text =
            placeholders.iter().fold(command.clone(), |text, it| text.replace(it, &"$1".into()));
        let is_rare =
            text.marked().contains('{') || args.has("--quote") || args.has_role(Role::Placeholder);
        let own = args.operands.first().map_or(args.words.len(), |first| args.index_of(first));
        let has_open_option = args.open.is_some_and(|open| args.index_of(open) < own);
        // Without a command, the items are the commands.
        if args.has_role(Role::Hidden) || has_open_option || is_rare || command.is("") {
            return launches.push(self.gap(not_followed(&format!("this use of {}", self.name()))));
        }
        let text = if text == command { text.then(" $1") } else { text };
        let item = Word::hole("an input of parallel", Shape::Words);
        let shell = Shell { args: vec!["sh".into(), item.clone()], ..Shell::default() };
        launches.push(Launch {
            directory: args.role_value(Role::Dir).cloned(),
            elsewhere: args.has_role(Role::Elsewhere),
            stdin: Some(item),
            ..Launch::new(Code::Text(text, shell), Via::new(Route::Wrapper, self.name()))
        });
    }
}
