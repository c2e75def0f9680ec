//! Shell functions and aliases.

use std::rc::Rc;
use std::sync::Arc;

use imbl::OrdMap;
use smol_str::SmolStr;

use super::Evaluator;
use super::code::Origin;
use super::jump::Jump;
use super::locate::Wanted;
use super::simple::Expanded;
use super::state::{Flow, Hidden, Shell, State, list};
use super::zsh::Difference;
use crate::answer::{Answer, Cause};
use crate::call::{Call, Choices, Value};
use crate::programs::{Route, Via};
use crate::scan::Role;
use crate::span::Span;
use crate::syntax::{self, Command};
use crate::text::quote;
use crate::word::{Piece, Shape, Word};

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub body: Arc<Command>,
    pub origin: Origin,
    pub exported: bool,
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        Arc::ptr_eq(&self.body, &other.body) && self.exported == other.exported
    }
}

#[derive(Clone, Debug)]
pub(super) struct Alias {
    pub name: SmolStr,
    pub text: Word,
    /// Where it was defined: bash has parsed the rest of that line without it.
    pub origin: Origin,
    pub span: Span,
}

impl PartialEq for Alias {
    fn eq(&self, other: &Alias) -> bool {
        (&self.text, self.span) == (&other.text, other.span)
    }
}

/// A function that is running.
#[derive(Debug)]
pub(super) struct Frame {
    body: Arc<Command>,
    /// The shell as the body found it.
    entry: Rc<Shell>,
    /// What the caller's `local`s hide.
    pub callers_locals: OrdMap<SmolStr, Hidden>,
}

/// The recursion below one outermost call.
#[derive(Debug, Default)]
pub(super) struct Recursion {
    calls: usize,
    /// The bodies that have been walked with every value unknown, which covers any further call.
    walked_blind: Vec<Arc<Command>>,
}

impl Evaluator<'_> {
    pub(super) fn define_function(
        &mut self,
        name: &SmolStr,
        body: &Arc<Command>,
        mut state: State,
    ) -> Flow {
        let shell = state.shell_mut();
        let definitions = shell.functions.entry(name.clone()).or_default();
        let exported = definitions.iter().flatten().any(|earlier| earlier.exported)
            || shell.options.get("allexport") != Answer::No;
        let origin = self.place.origin.clone();
        let function = Some(Function { body: body.clone(), origin, exported });
        // zsh may put back an earlier `TRAPEXIT` or the like when the running function returns.
        definitions.retain(|earlier| name.starts_with("TRAP") && *earlier != function);
        definitions.push(function);
        Flow::succeeds(state)
    }

    /// Picks one of the things that a name may be defined as.
    fn definition<T: Clone>(&mut self, definitions: &[Option<T>], span: Span) -> Option<T> {
        let choice = self.combinations.choose(definitions.len());
        if choice.is_none() {
            self.hidden_code(span, "this command's name has too many possible definitions");
        }
        definitions.get(choice?)?.clone()
    }

    pub(super) fn function(&mut self, name: &Word, span: Span, state: &State) -> Option<Function> {
        self.definition(state.shell.functions.get(name.known()?)?, span)
    }

    #[inline(never)]
    pub(super) fn call_function(
        &mut self,
        function: &Function,
        name: &Word,
        args: &[Word],
        span: Span,
        mut state: State,
    ) -> Flow {
        let caller = state.clone();
        let shell = state.shell_mut();
        shell.parameters = Choices::one(list(args));
        let callers_locals = std::mem::take(&mut shell.hidden);
        if self.adds_nothing(function, &mut state) {
            // The calls before this one report the same commands. Only its result is missing.
            let mut after = caller;
            self.forget_own_variables(&mut after);
            return Flow::prints_anything(after);
        }
        self.active.functions.push(Frame {
            body: function.body.clone(),
            entry: state.shell.clone(),
            callers_locals,
        });
        let loops = std::mem::take(&mut self.process.exits.loops);
        let innermost = self.active.innermost.replace(name.clone());
        let walk = |this: &mut Self| {
            this.with_origin(function.origin.clone(), |this| {
                this.returnable(state, |this, state| this.command(&function.body, state))
            })
        };
        let flow = self.through(Via::new(Route::Function, name.marked()), span, |this| {
            this.scoped(walk, |shell| leave_function(shell, &caller.shell))
        });
        (self.process.exits.loops, self.active.innermost) = (loops, innermost);
        self.active.functions.pop();
        if self.active.functions.is_empty() {
            self.recursion = Recursion::default();
        }
        self.run_function_traps(flow.unwrap_or_else(|| Flow::either(caller)))
    }

    /// Calls the function that the shell runs for a program that it cannot find, if there is one.
    #[inline(never)]
    pub(super) fn handle_if_missing(&mut self, call: &Call, span: Span, state: &mut State) {
        const ZSH_HANDLER: &str = "command_not_found_handler";
        let in_zsh = state.shell.functions.contains_key(ZSH_HANDLER)
            && self.as_zsh(Difference::Language, state);
        let name = Word::from(if in_zsh { ZSH_HANDLER } else { "command_not_found_handle" });
        let Some(handler) =
            self.function(&name, span, state).filter(|_| !call.argv[0].marked().contains('/'))
        else {
            return;
        };
        if self.search_path(&call.argv[0], call, Wanted::Executable).is_none() {
            let handled = self.subshell(state.clone(), |this, state| {
                this.call_function(&handler, &name, &call.argv, span, state)
            });
            state.join(handled.merged());
        }
    }

    /// Whether a recursive call would report nothing new. If it would, the values in `state` that
    /// change from call to call may be made unknown, so that the next call can be left out.
    fn adds_nothing(&mut self, function: &Function, state: &mut State) -> bool {
        /// How often a function is entered within itself before what changes is made unknown.
        const EXACT_DEPTH: usize = 2;
        /// Functions that call each other in several places would multiply beyond any budget.
        const MAX_RECURSIVE_CALLS: usize = 24;
        self.spend(self.active.functions.len() / 4);
        let is_it = |body: &Arc<Command>| Arc::ptr_eq(body, &function.body);
        let frames = self.active.functions.iter().filter(|frame| is_it(&frame.body));
        let entries: Vec<_> = frames.map(|frame| frame.entry.clone()).collect();
        let Some(last) = entries.last() else { return false };
        // Recursion that uses up its arguments ends by itself.
        let count = |shell: &Shell| match shell.parameters.only()? {
            Value::List(words) => Some(words.len()),
            _ => None,
        };
        let uses_up_arguments =
            count(&state.shell).zip(count(last)).is_some_and(|(now, before)| now < before);
        self.recursion.calls += 1;
        if self.recursion.calls > MAX_RECURSIVE_CALLS {
            if self.recursion.walked_blind.iter().any(is_it) {
                return true;
            }
            self.recursion.walked_blind.push(function.body.clone());
            self.forget_values(state);
            state.shell_mut().widen(last);
            return false;
        }
        if entries.len() < EXACT_DEPTH || uses_up_arguments {
            return false;
        }
        state.shell_mut().widen(last);
        state.shell.is_same(last)
    }

    /// Runs `walk` as something that `return` can leave.
    pub(super) fn returnable(
        &mut self,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let outer = std::mem::replace(&mut self.process.exits.can_return, true);
        let flow = self.landing(Jump::Return, |this| walk(this, state));
        self.process.exits.can_return = outer;
        flow
    }

    /// The alias that the word `written` stands for in this round.
    #[inline(never)]
    pub(super) fn alias(&mut self, written: &syntax::Word, state: &State) -> Option<Alias> {
        let name = written
            .bare()
            .filter(|name| !self.active.aliases.iter().any(|active| active == name))?;
        let alias = self.definition(state.shell.aliases.get(name)?, written.span)?;
        let between = Span::new(alias.span.end(), written.span.start());
        // A substitution is parsed again when it runs, so it sees the aliases of its own line.
        if alias.origin.is_same(&self.place.origin)
            && !self.written(between).contains('\n')
            && !self.place.chain.steps().iter().any(|step| step.route() == Route::Substitution)
        {
            return None;
        }
        (self.expands_aliases(state) || self.combinations.choose(2) != Some(1)).then_some(alias)
    }

    /// bash expands aliases only when told to, and zsh only in what it reads line by line.
    fn expands_aliases(&self, state: &State) -> bool {
        state.shell.options.get("expand_aliases") == Answer::Yes
            && (state.shell.options.get("zsh") == Answer::No
                || self.place.origin.script().is_some())
    }

    #[inline(never)]
    pub(super) fn run_alias(
        &mut self,
        alias: &Alias,
        expanded: Expanded,
        is_users: bool,
        mut state: State,
    ) -> Flow {
        let mut words = vec![alias.text.clone()];
        // An alias that ends in a blank lets the next word be an alias too.
        if alias.text.marked().ends_with(' ')
            && let Some(next) = expanded.argv.get(1).and_then(Word::known)
            && let Some(definitions) = state.shell.aliases.get(next)
        {
            words.extend(definitions.iter().flatten().next_back().map(|it| it.text.clone()));
        }
        words.extend(expanded.argv.iter().skip(words.len()).map(as_code).collect::<Vec<_>>());
        let call = self.call(expanded.argv, expanded.redirections, &mut state);
        self.record(call, expanded.span, Role::Function);
        let doubt = (!is_users && !self.expands_aliases(&state))
            .then(|| Cause::Code.because("whether the shell expands aliases is not known"));
        self.active.aliases.push(alias.name.clone());
        let text = self.concat(&words, " ");
        let flow = self.doubting(doubt, |this| {
            this.run_text(&text, Via::new(Route::Alias, alias.name.clone()), expanded.span, state)
        });
        self.active.aliases.pop();
        flow
    }
}

/// Puts back the variables that `local` hid, and the parameters of the `caller`.
fn leave_function(shell: &mut Shell, caller: &Shell) {
    for (name, mut hidden) in std::mem::replace(&mut shell.hidden, caller.hidden.clone()) {
        if !hidden.always {
            hidden.variable.join(&shell.variable(&name));
        }
        shell.restore(&name, &hidden.variable);
    }
    shell.parameters = caller.parameters.clone();
    match shell.options.get("localoptions") {
        Answer::Yes => shell.options = caller.options,
        Answer::Unknown => shell.options.join(caller.options),
        Answer::No => {}
    }
}

/// Shell text that expands to `word`. `$BASH_COMMAND` stands for its holes, since it is never known.
pub(super) fn as_code(word: &Word) -> Word {
    let piece = |piece| match piece {
        Piece::Text(text) => quote(text),
        Piece::Hole(hole) if hole.shape() >= Shape::Wildcard => "${BASH_COMMAND}".into(),
        Piece::Hole(_) => "\"${BASH_COMMAND}\"".into(),
    };
    if word.is("") { "''".into() } else { word.pieces().map(piece).collect::<String>().into() }
}
