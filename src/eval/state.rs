//! What is known at one point of the text, and how two paths are joined.
//!
//! Each command takes a [`State`] and gives a [`Flow`]: one state for success and one for failure.
//! `a && b` runs `b` from the first, and `a; b` from the join of both. A join keeps every value that
//! either side may have, so it can lose precision but never a possibility.

use std::rc::Rc;
use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;
use smol_str::SmolStr;

use super::function::{Alias, Function};
use super::stream::Stream;
use crate::answer::Answer;
use crate::call::{Choices, Environment, History, Value, Variable};
use crate::word::{Shape, Word};
use crate::world::{Context, Dialect, Startup};

/// Cloning it copies pointers only, so every command can have one for success and one for failure.
#[derive(Clone, Debug)]
pub(super) struct State {
    pub shell: Rc<Shell>,
    pub history: History,
    /// What is left to read.
    pub stdin: Stream,
    /// What has been printed, when somebody may read it.
    pub stdout: Stream,
    /// How many impossible turns lead here, such as going on after `exit`. The code here is still
    /// reported, but at a join the state with fewer of them wins.
    pub detours: u64,
}

/// What a subshell copies and cannot change for its parent.
#[derive(Clone, Debug)]
pub(super) struct Shell {
    pub env: Environment,
    pub cwd: Choices<Word>,
    /// Where `cd -` goes.
    pub previous_cwd: Choices<Value>,
    /// `pushd`'s stack, newest last, without the current directory. `None` means unknown.
    pub directories: Option<Vec<Word>>,
    /// `$1` and on, as a [`Value::List`], or unknown.
    pub parameters: Choices<Value>,
    pub functions: Definitions<Function>,
    pub aliases: Definitions<Alias>,
    /// What the running function's `local`s hide.
    pub hidden: OrdMap<SmolStr, Hidden>,
    pub options: Options,
    /// See [`Call::found_missing`](crate::call::Call::found_missing).
    pub found_missing: Option<Word>,
}

/// Names, each with its possible definitions. `None` among them means that it may have none.
pub(super) type Definitions<T> = OrdMap<SmolStr, Vec<Option<T>>>;

/// A variable as it was before `local`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Hidden {
    pub variable: Variable,
    /// Every path made it local.
    pub always: bool,
}

/// The states after a command that succeeded, and after one that failed.
#[derive(Clone, Debug)]
pub(super) struct Flow {
    pub ok: State,
    pub failed: State,
}

impl Shell {
    pub fn new(env: Environment, cwd: Word, parameters: Value) -> Shell {
        Shell {
            env,
            cwd: Choices::one(cwd),
            previous_cwd: Choices::one(Value::Unknown),
            directories: Some(Vec::new()),
            parameters: Choices::one(parameters),
            functions: OrdMap::new(),
            aliases: OrdMap::new(),
            hidden: OrdMap::new(),
            options: Options::default(),
            found_missing: None,
        }
    }

    pub fn join(&mut self, other: &Shell) {
        self.env.join(&other.env);
        self.cwd.join(&other.cwd, unknown_directory);
        self.previous_cwd.join(&other.previous_cwd, || Value::Unknown);
        self.directories.take_if(|own| Some(&*own) != other.directories.as_ref());
        self.parameters.join(&other.parameters, || Value::Unknown);
        join_definitions(&mut self.functions, &other.functions);
        join_definitions(&mut self.aliases, &other.aliases);
        join_maps(&mut self.hidden, &other.hidden, |one, another| match (one, another) {
            (Some(one), Some(another)) => {
                let mut variable = one.variable.clone();
                variable.join(&another.variable);
                Some(Hidden { variable, always: one.always && another.always })
            }
            _ => one.or(another).map(|only| Hidden { always: false, ..only.clone() }),
        });
        self.options.join(other.options);
        self.found_missing.take_if(|own| Some(&*own) != other.found_missing.as_ref());
    }

    pub fn is_same(&self, other: &Shell) -> bool {
        self.env.inheritance() == other.env.inheritance()
            && self.env.differences(&other.env).next().is_none()
            && (&self.cwd, &self.previous_cwd, &self.directories)
                == (&other.cwd, &other.previous_cwd, &other.directories)
            && self.parameters == other.parameters
            && (&self.functions, &self.aliases, self.options)
                == (&other.functions, &other.aliases, other.options)
    }

    /// Makes unknown whatever differs from `before`, so that a loop or a recursion stops changing it.
    pub fn widen(&mut self, before: &Shell) {
        for name in self.env.differences(&before.env).cloned().collect::<Vec<_>>() {
            self.env.forget(&name);
        }
        if self.cwd != before.cwd {
            self.cwd = Choices::one(unknown_directory());
        }
        if self.previous_cwd != before.previous_cwd {
            self.previous_cwd = Choices::one(Value::Unknown);
        }
        self.directories.take_if(|own| Some(&*own) != before.directories.as_ref());
        if self.parameters != before.parameters {
            self.parameters = Choices::one(Value::Unknown);
        }
    }
}

pub(super) fn unknown_directory() -> Word {
    Word::unknown("$PWD")
}

/// Any number of words, for arguments that are not known.
pub(super) fn unknown_words(source: &str) -> Word {
    Word::hole(source, Shape::Words)
}

pub(super) fn list(words: impl Into<Vec<Word>>) -> Value {
    Value::List(Arc::new(words.into()))
}

/// Adds to the definitions of `name` that it may have none.
pub(super) fn may_be_undefined<T: Clone + PartialEq>(definitions: &mut Definitions<T>, name: &str) {
    if let Some(all) = definitions.get_mut(name).filter(|all| !all.contains(&None)) {
        all.push(None);
    }
}

pub(super) fn join_definitions<T: Clone + PartialEq>(
    own: &mut Definitions<T>,
    other: &Definitions<T>,
) {
    join_maps(own, other, |one, another| {
        let mut all = one.cloned().unwrap_or_else(|| vec![None]);
        for definition in another.map_or(&[None][..], Vec::as_slice) {
            if !all.contains(definition) {
                all.push(definition.clone());
            }
        }
        Some(all)
    });
}

fn join_maps<T: Clone + PartialEq>(
    own: &mut OrdMap<SmolStr, T>,
    other: &OrdMap<SmolStr, T>,
    join: impl Fn(Option<&T>, Option<&T>) -> Option<T>,
) {
    if own.ptr_eq(other) {
        return;
    }
    let joined = own.diff(other).filter_map(|difference| {
        let (DiffItem::Add(name, _)
        | DiffItem::Remove(name, _)
        | DiffItem::Update { old: (name, _), .. }) = difference;
        Some((name.clone(), join(own.get(name), other.get(name))?))
    });
    let joined: Vec<_> = joined.collect();
    own.extend(joined);
}

impl State {
    pub fn new(context: &Context) -> State {
        let mut shell =
            Shell::new(Environment::new(context), context.start().clone(), Value::Unknown);
        let is_zsh = context.dialect() == Some(Dialect::Zsh);
        if is_zsh {
            ["zsh", "expand_aliases"].into_iter().for_each(|name| shell.options.set(name, true));
        }
        for name in context.startup().into_iter().flat_map(Startup::options) {
            if is_zsh {
                shell.options.set_for_zsh(name, true);
            } else {
                shell.options.set(name, true);
            }
        }
        State {
            shell: Rc::new(shell),
            history: History::default(),
            stdin: Stream::Unfed,
            stdout: Stream::Ignored,
            detours: 0,
        }
    }

    pub fn shell_mut(&mut self) -> &mut Shell {
        Rc::make_mut(&mut self.shell)
    }

    /// The same state, on a path that cannot be taken.
    pub fn impossible(mut self) -> State {
        self.detours += 1;
        self
    }

    /// The same state, past an `exit` or another jump. That outweighs any number of other detours,
    /// which may rest on a disk that has changed.
    pub fn left_behind(mut self) -> State {
        self.detours += 1 << 32;
        self
    }

    pub fn join(&mut self, other: State) {
        if other.detours < self.detours {
            *self = other;
        } else if other.detours == self.detours {
            if !Rc::ptr_eq(&self.shell, &other.shell) {
                self.shell_mut().join(&other.shell);
            }
            self.history.join(&other.history);
            if self.stdin != other.stdin {
                self.stdin = Stream::Unknown;
            }
            self.stdout.or(other.stdout);
        }
    }
}

/// Past this size, each move of a flow is a call to `memcpy`.
const _: () = assert!(size_of::<Flow>() <= 128);

impl Flow {
    /// After a command whose status says nothing about the state.
    pub fn either(state: State) -> Flow {
        Flow { ok: state.clone(), failed: state }
    }

    /// As [`Flow::either`], after output that is not known.
    pub fn prints_anything(mut state: State) -> Flow {
        state.stdout.push_unknown();
        Flow::either(state)
    }

    pub fn succeeds(state: State) -> Flow {
        Flow { ok: state.clone(), failed: state.impossible() }
    }

    pub fn fails(state: State) -> Flow {
        Flow::succeeds(state).negated()
    }

    pub fn negated(self) -> Flow {
        Flow { ok: self.failed, failed: self.ok }
    }

    /// The state whatever the status.
    pub fn merged(mut self) -> State {
        self.ok.join(self.failed);
        self.ok
    }

    pub fn join(&mut self, other: Flow) {
        self.ok.join(other.ok);
        self.failed.join(other.failed);
    }

    pub fn join_any(&mut self, other: Option<Flow>) {
        if let Some(other) = other {
            self.join(other);
        }
    }

    /// Joins this flow into `others`, of which there may be none yet.
    pub fn add_to(self, others: &mut Option<Flow>) {
        match others {
            Some(others) => others.join(self),
            None => *others = Some(self),
        }
    }

    /// Changes both states in the same way.
    pub fn each(mut self, mut change: impl FnMut(&mut State)) -> Flow {
        change(&mut self.ok);
        change(&mut self.failed);
        self
    }

    /// Changes both shells in the same way, and only once if they are the same.
    pub fn each_shell(mut self, change: impl Fn(&mut Shell)) -> Flow {
        let shared = Rc::ptr_eq(&self.ok.shell, &self.failed.shell);
        change(self.ok.shell_mut());
        if shared {
            self.failed.shell = self.ok.shell.clone()
        } else {
            change(self.failed.shell_mut())
        }
        self
    }
}

/// The options of `set` and `shopt` that change what runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Options {
    on: u32,
    unknown: u32,
}

impl Options {
    const NAMES: [&str; 21] = [
        "errexit",
        "allexport",
        "noglob",
        "physical",
        "expand_aliases",
        "lastpipe",
        "nullglob",
        "dotglob",
        "nocaseglob",
        "nocasematch",
        "xpg_echo",
        "noclobber",
        "cdable_vars",
        "nounset",
        "failglob",
        "xtrace",
        "extendedglob",
        "localoptions",
        "autopushd",
        // These two are no options: they say which shell it is.
        "zsh",
        "ksh",
    ];

    #[inline]
    fn bit(name: &str) -> u32 {
        Self::NAMES.iter().position(|&known| known == name).map_or(0, |at| 1 << at)
    }

    #[inline]
    pub fn get(self, name: &str) -> Answer {
        if self == Options::default() {
            return Answer::No;
        }
        let bit = Self::bit(name);
        if self.unknown & bit != 0 { Answer::Unknown } else { (self.on & bit != 0).into() }
    }

    pub fn set(&mut self, name: &str, on: bool) {
        let bit = Self::bit(name);
        self.unknown &= !bit;
        self.on = if on { self.on | bit } else { self.on & !bit };
    }

    pub fn doubt(&mut self, name: &str) {
        self.unknown |= Self::bit(name);
    }

    /// After an option whose name is not known. That cannot change the shell's kind.
    pub fn forget(&mut self) {
        self.unknown |= !(Self::bit("zsh") | Self::bit("ksh"));
    }

    /// After zsh's `emulate`, which puts most options back as they were at the start.
    pub fn reset(&mut self) {
        let kept =
            ["zsh", "expand_aliases", "xtrace", "physical"].map(Self::bit).iter().sum::<u32>();
        (self.on, self.unknown) = (self.on & kept, self.unknown & kept);
    }

    pub fn join(&mut self, other: Options) {
        self.unknown |= other.unknown | (self.on ^ other.on);
        self.on &= !self.unknown;
    }
}
