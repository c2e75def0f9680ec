//! The aliases and functions of the user's own shell, by which `gp` may be a push.
//!
//! The definitions may be another session's, or out of date. So they only add to a scan: each command
//! is also walked as it is written, and an approval has to cover both readings.

use super::function::Alias;
use super::simple::Expanded;
use super::state::{Flow, State};
use super::{Evaluator, builtins};
use crate::answer::Cause;
use crate::programs;
use crate::span::Span;
use crate::syntax;
use crate::word::Word;
use crate::world::{Definition, Input};

impl Evaluator<'_> {
    /// Walks what the user has defined the command's name as. `written` is that name before expansion.
    ///
    /// It gives no flow if the name is a builtin or a listed program: `alias cp='cp -i'` or a
    /// function around `cd` leaves things much as the command itself does.
    #[inline]
    pub(super) fn as_user_defined(
        &mut self,
        command: &Expanded,
        written: Option<&syntax::Word>,
        state: &State,
    ) -> Option<Flow> {
        let startup = self.context.startup().filter(|_| self.active.shell_name.is_none())?;
        let name = command.argv[0].known()?;
        // The bodies of the user's functions have been through their aliases already.
        let may_be_alias = written.and_then(syntax::Word::bare) == Some(name)
            && self.active.user_functions.is_empty()
            && !self.active.aliases.iter().any(|active| active == name);
        let alias = startup.find(Definition::Alias, name).filter(|_| may_be_alias);
        let function = startup.find(Definition::Function, name).filter(|_| {
            state.shell.functions.get(name).is_none_or(|own| own.contains(&None))
                && !self.active.user_functions.iter().any(|active| active == name)
        });
        alias.or(function)?;
        self.context.note_input(Input::File(startup.path.clone()));
        let mut flow = None;
        match alias.map(|definition| alias_text(name, definition)) {
            Some(Some(text)) => {
                let (origin, span) = (self.place.origin.clone(), command.span);
                let alias = Alias { name: name.into(), text, origin, span };
                flow = Some(self.run_alias(&alias, command.clone(), true, state.clone()));
            }
            Some(None) => self.out_of_sight(name, command.span),
            None => {}
        }
        match function.map(short_definition) {
            Some(Some(text)) => self.user_function(name, text, command, state).add_to(&mut flow),
            Some(None) => self.out_of_sight(name, command.span),
            None => {}
        }
        flow.filter(|_| builtins::find(name).is_none() && !programs::is_listed(name, self.context))
    }

    fn user_function(
        &mut self,
        name: &str,
        definition: &str,
        command: &Expanded,
        state: &State,
    ) -> Flow {
        let (commands, gaps, span) = (self.commands.len(), self.gaps.len(), command.span);
        self.active.user_functions.push(name.into());
        let flow = self.process(state.clone(), |this, state| {
            let state = this.run_code(&definition.into(), span, state).merged();
            // bash's snapshot defines it through `eval`, which is not the agent's command.
            this.commands.truncate(commands);
            this.unaliased(command.clone(), state)
        });
        self.active.user_functions.pop();
        // It may use variables and programs of the user's that no scan can know.
        if self.gaps.len() > gaps && !self.budget.is_spent {
            self.gaps.truncate(gaps);
            self.out_of_sight(name, span);
            let inner = self.commands.split_off(commands);
            self.commands.extend(
                inner.into_iter().filter(|it| it.argv().is_empty() || it.program().is_some()),
            );
        }
        flow.each(|after| {
            let cwd = after.shell.cwd.clone();
            after.shell = state.shell.clone();
            after.shell_mut().cwd = cwd;
        })
    }

    fn out_of_sight(&mut self, name: &str, span: Span) {
        let reason =
            format!("cmdscan cannot fully follow the definition of {name} in the user's shell");
        self.gap(span, Cause::OutOfSight.because(reason));
    }
}

/// The value of the alias `name`, whose definition starts `text`.
fn alias_text(name: &str, text: &str) -> Option<Word> {
    let definition = syntax::first_statement(text)?.trim_end_matches(['\n', '\r', ';']);
    let words = syntax::split_words(definition)?;
    words.iter().find_map(|word| Some(word.strip_prefix(name)?.strip_prefix('=')?.into()))
}

/// The function definition that starts `text`, unless it is a tool of its own, as `nvm` is.
fn short_definition(text: &str) -> Option<&str> {
    const MAX_LENGTH: usize = 2000;
    let head = &text[..text.floor_char_boundary(MAX_LENGTH)];
    syntax::first_statement(head).filter(|it| it.len() < head.len() || head == text)
}
