//! Asking whether every command of a scan matches.

use std::fmt;

use super::Query;
use crate::answer::{Answer, Reason, Truth};
use crate::scan::{Command, Gap, Role, Scan};

/// The answer to [`Scan::all`], with its evidence.
#[derive(Clone, Debug)]
#[must_use]
pub enum Proof<'a> {
    /// Every command matches, and nothing else can run.
    Yes,
    /// No command is known not to match, but this may be or hide one.
    Unknown(Gap),
    /// This command does not match.
    No(Counterexample<'a>),
}

/// A command that does not match a [`Query`]. It displays as one line that is safe on a terminal.
#[derive(Clone, Debug)]
pub struct Counterexample<'a> {
    command: &'a Command,
    reason: Option<Reason>,
}

impl Proof<'_> {
    /// The answer without its evidence.
    pub fn answer(&self) -> Answer {
        match self {
            Proof::Yes => Answer::Yes,
            Proof::Unknown(_) => Answer::Unknown,
            Proof::No(_) => Answer::No,
        }
    }
}

impl<'a> Counterexample<'a> {
    /// The command.
    pub fn command(&self) -> &'a Command {
        self.command
    }

    /// For `@read-only`, the word that keeps the command out of the class.
    pub fn reason(&self) -> Option<&Reason> {
        self.reason.as_ref()
    }
}

impl Scan {
    /// Whether every command matches `query`. A text without commands gives yes.
    ///
    /// For `@read-only`, a yes is about the whole text: its assignments and expansions too.
    ///
    /// ```
    /// use cmdscan::{Answer, Context, Query};
    ///
    /// let query = Query::parse("@read-only")?;
    /// let ask = |text| cmdscan::scan(text, &Context::text_only()).all(&query).answer();
    /// assert_eq!(ask("grep -c TODO a.rs | sort -n"), Answer::Yes);
    /// assert_eq!(ask("grep -c TODO a.rs | sort -o a.rs"), Answer::No);
    /// assert_eq!(ask("echo $((x))"), Answer::Unknown);
    /// # Ok::<(), cmdscan::PatternError>(())
    /// ```
    pub fn all(&self, query: &Query) -> Proof<'_> {
        let is_proof = query.pattern.is_read_only();
        let mut first_unknown = None;
        // The commands of a function's body follow its call.
        for command in self.commands.iter().filter(|it| is_proof || it.role != Role::Function) {
            let obstacle = || is_proof.then(|| command.prove_alone().err()).flatten();
            // What a wrapper starts has its own turn, and is the better example.
            match query.test(command) {
                Truth::Yes => {}
                _ if is_proof && command.prove_alone().is_ok() && query.is_only_class() => {}
                Truth::No => {
                    let reason = obstacle().map(|it| command.gap(it.reason).reason);
                    return Proof::No(Counterexample { command, reason });
                }
                Truth::Unknown(reason) => {
                    first_unknown
                        .get_or_insert_with(|| (command, obstacle().unwrap_or(reason.into())));
                }
            }
        }
        let gap = first_unknown.map(|(command, obstacle)| self.gap_at(command, obstacle));
        let rest = || if is_proof { self.unproven_syntax() } else { self.gaps.first().cloned() };
        gap.or_else(rest).map_or(Proof::Yes, Proof::Unknown)
    }
}

impl Query {
    fn is_only_class(&self) -> bool {
        self.pattern.is_any() && self.given().next().is_none()
    }
}

impl fmt::Display for Counterexample<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.command.fmt(f)?;
        self.reason.iter().try_for_each(|reason| write!(f, ": {reason}"))
    }
}

/// Shows the answer, and then the evidence.
impl fmt::Display for Proof<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Proof::Yes => f.write_str("yes"),
            Proof::Unknown(gap) => write!(f, "unknown because {gap}"),
            Proof::No(example) => write!(f, "no {example}"),
        }
    }
}
