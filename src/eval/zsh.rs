//! Which shell reads the text, and what zsh does on its own: hook functions and special variables.
//!
//! The evaluator follows bash, and asks [`Evaluator::as_zsh`] at each point where zsh would do
//! something else with the values at hand. If the shell may be either, the command is walked once
//! for each. A text on which the two agree costs nothing more.

use super::Evaluator;
use super::process::Trap;
use super::simple::Expanded;
use super::state::{Flow, Shell, State, list};
use super::variables::elements;
use crate::answer::{Answer, Cause};
use crate::call::{Choices, Value};
use crate::fs::paths::directories_of;
use crate::names::is_among;
use crate::span::Span;
use crate::word::{Shape, Word};
use crate::world::Dialect;

/// A way in which zsh differs from bash. Options switch some off, so each is chosen by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Difference {
    /// The value of a variable is neither split nor globbed.
    Splitting,
    /// An array counts from 1, and `$a` is all of it.
    Arrays,
    /// Modifiers, builtins, and the rest of zsh's language.
    Language,
    /// A difference that seldom matters, such as the scope of `readonly`. It is ignored if `$SHELL`
    /// is not set and no shell was chosen.
    Detail,
}

/// The arrays that zsh keeps equal to a list with colons.
const TIED: [(&str, &str); 2] = [("path", "PATH"), ("cdpath", "CDPATH")];

impl Evaluator<'_> {
    /// Whether `shell` is zsh. A host gives the scanned text to bash or to the user's shell.
    pub(super) fn is_zsh(&self, shell: &Shell) -> Answer {
        match shell.options.get("zsh") {
            Answer::No if self.active.shell_name.is_none() && self.context.dialect().is_none() => {
                if self.users_shell() == Some(Dialect::Bash) {
                    Answer::No
                } else {
                    Answer::Unknown
                }
            }
            answer => answer,
        }
    }

    /// What `$SHELL` says. For any shell but bash, a host may fall back to zsh.
    fn users_shell(&self) -> Option<Dialect> {
        *self.users_shell.get_or_init(|| {
            let path = self.context.world().variable("SHELL")?;
            let is_bash = path.trim_end_matches(".exe").ends_with("bash");
            Some(if is_bash { Dialect::Bash } else { Dialect::Zsh })
        })
    }

    pub(super) fn may_be_zsh(&self, state: &State) -> bool {
        self.is_zsh(&state.shell) != Answer::No
    }

    /// Whether the shell may be zsh, and something says so. See [`Difference::Detail`].
    pub(super) fn expects_zsh(&self, state: &State) -> bool {
        state.shell.options.get("zsh") != Answer::No
            || self.may_be_zsh(state) && self.users_shell().is_some()
    }

    /// Whether this [round](super::choice) goes zsh's way. `None` means that there are too many rounds.
    pub(super) fn choose_zsh(&mut self, difference: Difference, state: &State) -> Option<bool> {
        match self.is_zsh(&state.shell) {
            Answer::Unknown if difference != Difference::Detail || self.expects_zsh(state) => {
                self.combinations.choose_once(difference as u8)
            }
            answer => Some(answer == Answer::Yes),
        }
    }

    /// Whether this round goes zsh's way. With too many rounds, that way is a gap.
    pub(super) fn as_zsh(&mut self, difference: Difference, state: &State) -> bool {
        let choice = self.choose_zsh(difference, state);
        if choice.is_none() && !self.combinations.is_locked() {
            let reason = Cause::Limit
                .because("bash and zsh may interpret a command in too many different ways");
            self.gap(Span::new(0, self.source.len()), reason);
        }
        choice == Some(true)
    }

    /// Notes a gap for a `feature` of zsh that is not followed.
    pub(super) fn zsh_gap(&mut self, span: Span, feature: impl std::fmt::Display) {
        self.gap(span, Cause::Unlisted.because(format!("cmdscan cannot follow zsh's {feature}")));
    }

    /// zsh calls the functions `TRAPINT`, `TRAPEXIT`, `zshexit` and so on as it runs traps.
    pub(super) fn note_hook_function(&mut self, name: &str, span: Span, state: &State) {
        let signal = match name {
            "zshexit" => Some(name),
            "zsh_directory_name" => Some("DEBUG"),
            _ => name.strip_prefix("TRAP"),
        };
        if let Some(signal) = signal.filter(|_| self.may_be_zsh(state)) {
            // Its argument is a number, such as the signal's.
            let call = if name == "zshexit" { name.into() } else { format!("{name} $RANDOM") };
            self.set_trap(&call.into(), &[&signal.into()], true, span, state);
        }
    }

    /// Runs the traps that were set in a function, as zsh does when the function returns.
    pub(super) fn run_function_traps(&mut self, mut flow: Flow) -> Flow {
        let traps = self.process.traps.iter().filter(|trap| trap.ends_function);
        for trap in traps.cloned().collect::<Vec<Trap>>() {
            flow = Flow::either(self.run_trap(&trap, flow.merged()));
        }
        flow
    }

    /// Calls `chpwd` and each of `chpwd_functions`, as zsh does after a change of directory.
    pub(super) fn after_directory_change(&mut self, span: Span, state: &mut State) {
        let has_hooks = !state.shell.functions.is_empty() || self.context.startup().is_some();
        if !has_hooks || self.active.in_directory_hook || !self.may_be_zsh(state) {
            return;
        }
        let mut names = vec![Word::from("chpwd")];
        if state.shell.env.variable("chpwd_functions").is_some() {
            names.extend(elements(&self.value("chpwd_functions", state), "chpwd_functions"));
        }
        for name in names {
            let call = Expanded { argv: vec![name.clone()], span, ..Expanded::default() };
            self.active.in_directory_hook = true;
            match name.known().map(|name| state.shell.functions.contains_key(name)) {
                Some(true) if self.as_zsh(Difference::Language, state) => {
                    // A hook that changes the directory is called again.
                    let before = state.shell.cwd.clone();
                    *state = self.unaliased(call, state.clone()).merged();
                    if state.shell.cwd != before {
                        self.zsh_gap(span, "change of directory in `chpwd`");
                    }
                }
                Some(_) => drop(self.as_user_defined(&call, None, state)),
                None => self.zsh_gap(span, "`chpwd_functions` with this value"),
            }
            self.active.in_directory_hook = false;
        }
    }

    /// Acts on an assignment to a variable that means something to zsh.
    pub(super) fn note_special_variable(
        &mut self,
        name: &str,
        value: &Value,
        span: Span,
        state: &mut State,
    ) {
        const TABLES: &str = "functions aliases galiases saliases commands mapfile";
        let is_list = matches!(value, Value::List(_));
        match name {
            _ if !is_list && !matches!(name, "NULLCMD" | "READNULLCMD" | "ARGV0" | "argv") => {}
            _ if !self.may_be_zsh(state) => {}
            "argv" => {
                state.shell_mut().parameters.join(&Choices::one(Value::Unknown), || Value::Unknown)
            }
            "dirstack" => state.shell_mut().directories = None,
            "options" | "path" | "cdpath" if *value == Value::unknown_list() => {
                self.zsh_gap(span, format!("`{name}` with this value"))
            }
            "zshexit_functions" => {
                for function in elements(value, name) {
                    self.set_trap(&function, &[&"zshexit".into()], true, span, state);
                }
            }
            _ if !is_list || is_among(name, TABLES) => self.zsh_gap(span, format!("`{name}`")),
            _ => {}
        }
    }

    /// `PATH` or `CDPATH` in this round, if the text has changed it through zsh's `path` or `cdpath`.
    pub(super) fn tied_list(&mut self, name: &str, state: &mut State) -> Option<Word> {
        let (array, _) = TIED.iter().find(|(_, joined)| *joined == name)?;
        let values = state.shell.env.variable(array)?.values.all();
        // `for path in …` is everyday bash, and `path=(…)` is meant for zsh.
        let is_list = values.iter().any(|value| matches!(value, Value::List(_)));
        if !self.as_zsh(if is_list { Difference::Language } else { Difference::Detail }, state) {
            return None;
        }
        let mut directories = elements(&self.stored(array, state), array);
        let mut before = match self.stored(name, state) {
            Value::Text(before) => directories_of(&before),
            _ => Vec::new(),
        };
        if directories.iter().all(|directory| before.contains(directory)) {
            return None;
        }
        // What was there stays, since the array may be the older of the two.
        before.retain(|directory| !directories.contains(directory));
        directories.append(&mut before);
        Some(self.concat(&directories, ":").with_open_holes(Shape::Text))
    }

    /// zsh's `$path` or `$cdpath` in this round, before the text sets it.
    pub(super) fn tied_array(&mut self, name: &str, state: &mut State) -> Option<Value> {
        let (_, joined) = TIED.iter().find(|(array, _)| *array == name)?;
        self.as_zsh(Difference::Detail, state).then(|| match self.stored(joined, state) {
            Value::Text(text) if text.known().is_some() => list(directories_of(&text)),
            _ => Value::unknown_list(),
        })
    }
}
