//! One command, as it will really run.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{CallChain, Gap, Mask, Search};
use crate::answer::{Known, Reason};
use crate::call::{Call, Memo};
use crate::fs::Target;
use crate::fs::effect::Effect;
use crate::programs::gh::Gh;
use crate::programs::git::{Git, Push};
use crate::programs::{self, Via};
use crate::span::Span;
use crate::word::Word;
use crate::world::Context;

/// One command that a text may run, with its words expanded.
///
/// It displays as shell text that is safe on a terminal, with [values hidden](super::Scan::mask).
#[derive(Clone, Debug)]
pub struct Command {
    pub(crate) call: Arc<Call>,
    pub(crate) span: Span,
    pub(crate) chain: CallChain,
    pub(crate) role: Role,
    pub(crate) doubt: Option<Reason>,
    /// All the commands of its scan. The copies in there have none.
    pub(crate) siblings: Option<Arc<Siblings>>,
    /// Where the code that it runs is downloaded from.
    pub(crate) runs_download: Option<Arc<programs::Fetch>>,
    facts: OnceLock<Box<Facts>>,
}

/// The commands of one scan, for questions about what passes from one to another.
pub(crate) struct Siblings {
    pub commands: Vec<Command>,
    pub memo: Memo,
}

impl fmt::Debug for Siblings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Siblings").finish_non_exhaustive()
    }
}

/// What many rules would ask again. Each is worked out when it is first asked for.
#[derive(Clone, Debug, Default)]
struct Facts {
    subcommand: OnceLock<Option<Word>>,
    push: OnceLock<Option<Arc<Push>>>,
    effects: OnceLock<Vec<Effect>>,
    targets: OnceLock<Known<Vec<Target>>>,
    searches: OnceLock<Vec<Search>>,
}

/// What the shell does with a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It starts a program, or only opens files.
    Program,
    /// It runs a builtin, such as `cd` or `echo`.
    Builtin,
    /// It calls a function of the text's own, so its name says nothing about what it does.
    Function,
    /// It calls a cmdlet of PowerShell. The commands that follow stand for all that it does.
    Cmdlet,
    /// No shell has a part in it: it stands for a call of a host's own tool, such as `Read`.
    FileTool,
}

impl Command {
    pub(crate) fn new(
        call: Arc<Call>,
        span: Span,
        chain: CallChain,
        role: Role,
        doubt: Option<Reason>,
    ) -> Command {
        Command {
            call,
            span,
            chain,
            role,
            doubt,
            siblings: None,
            runs_download: None,
            facts: OnceLock::new(),
        }
    }

    /// A call of a host's file tool.
    pub(crate) fn of_file_tool(
        name: &str,
        effects: &[Effect],
        searches: &[Search],
        context: &Context,
    ) -> Command {
        let effects: Vec<_> = effects.iter().filter(|it| !it.is_on_stream()).cloned().collect();
        let call = Arc::new(Call::new(vec![name.into()], context));
        let facts = Box::new(Facts {
            effects: effects.into(),
            searches: searches.to_vec().into(),
            ..Facts::default()
        })
        .into();
        let command =
            Command::new(call, Span::new(0, 0), CallChain::default(), Role::FileTool, None);
        Command { facts, ..command }
    }

    /// The program and its arguments. It is empty for a command that only redirects.
    pub fn argv(&self) -> &[Word] {
        &self.call.argv
    }

    /// The program's name without its directory or `.exe`, if it is known.
    ///
    /// A call of a shell function has none: the commands of its body follow it.
    pub fn program(&self) -> Option<&str> {
        self.call
            .program()
            .filter(|_| matches!(self.role, Role::Program | Role::Builtin | Role::Cmdlet))
    }

    /// The directory that it runs in.
    pub fn cwd(&self) -> &Word {
        &self.call.cwd
    }

    /// The value of an environment variable as the command sees it. `None` means not set.
    pub fn variable(&self, name: &str) -> Option<Word> {
        self.call.env.get(name)
    }

    /// Where it is in the scanned text. For a command in a script or a nested shell, that is the
    /// command that leads there.
    pub fn span(&self) -> Span {
        self.span
    }

    /// How it was reached, outermost step first.
    pub fn via(&self) -> Vec<&Via> {
        self.chain.steps()
    }

    /// Whether it runs on another machine or in a container.
    pub fn is_elsewhere(&self) -> bool {
        self.call.elsewhere
    }

    /// Why it is not certain that any path runs this command. A match on it is then unknown.
    pub fn doubt(&self) -> Option<&Reason> {
        self.doubt.as_ref()
    }

    /// What it does as a git command, if it is one.
    pub fn git(&self) -> Option<Git<'_>> {
        self.program().and_then(|_| Git::of(&self.call))
    }

    /// What it pushes, if it is a git push.
    pub fn push(&self) -> Option<&Push> {
        let git = self.git()?;
        self.facts().push.get_or_init(|| git.push()).as_deref()
    }

    /// What it does as a gh command, if it is one.
    pub fn gh(&self) -> Option<Gh<'_>> {
        self.program().and_then(|_| Gh::of(&self.call))
    }

    /// The files that it reads, writes or deletes, by its redirections or as a listed tool.
    ///
    /// `/dev/null` and the standard streams are left out.
    pub fn effects(&self) -> &[Effect] {
        self.facts().effects.get_or_init(|| {
            let mut effects = match self.role {
                Role::Program | Role::Builtin => programs::effects(&self.call),
                Role::Function | Role::Cmdlet | Role::FileTool => {
                    self.call.redirections.iter().flat_map(Effect::of_redirection).collect()
                }
            };
            effects.retain(|effect| !effect.is_on_stream());
            effects
        })
    }

    /// Where each of its effects lands.
    pub(crate) fn targets(&self) -> Result<&[Target], &Reason> {
        let resolve = || match self.effects() {
            [] => Ok(Vec::new()),
            effects => self.call.files().targets(effects, &self.call),
        };
        self.facts().targets.get_or_init(resolve).as_deref()
    }

    /// The directories of whose files it may print lines, as `grep -r` does.
    pub(crate) fn searches(&self) -> &[Search] {
        self.facts().searches.get_or_init(|| Search::all_of(self))
    }

    /// The arguments whose meaning no entry gives. The program may take any of them for a file.
    pub(crate) fn unexplained_words(&self) -> Vec<&Word> {
        if self.role == Role::Program {
            programs::unexplained_words(&self.call)
        } else {
            Vec::new()
        }
    }

    /// The first word of its subcommand, under its main name.
    pub(crate) fn subcommand(&self) -> Option<&Word> {
        let read = || programs::read(self.program()?, &self.call)?.subcommand.into_iter().next();
        self.facts().subcommand.get_or_init(read).as_ref()
    }

    fn facts(&self) -> &Facts {
        self.facts.get_or_init(Box::default)
    }

    /// A gap that stands at this command.
    pub(crate) fn gap(&self, reason: Reason) -> Gap {
        let mut gap = Gap { span: self.span, reason, chain: self.chain.clone() };
        gap.hide_values(&self.mask());
        gap
    }

    /// The [mask](super::Scan::mask) of its scan.
    pub(crate) fn mask(&self) -> Mask {
        Mask::of(self.call.context())
    }

    /// Its words as shell text, or else its redirections. No value is hidden.
    pub(crate) fn shell_words(&self) -> impl Iterator<Item = String> {
        let files = self.call.redirections.iter().filter(|_| self.argv().is_empty());
        let files = files.map(|file| format!("{} {}", file.mode.operator(), file.path));
        self.argv().iter().map(ToString::to_string).chain(files)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (words, mask) = (self.shell_words().collect::<Vec<_>>().join(" "), self.mask());
        write!(f, "{}{}", mask.hide(&words), self.chain.masked(&mask))
    }
}
