//! What a gh command does, and to which repository.

mod alias;
mod api;
mod files;
mod repository;

use std::fmt;

use super::git::Url;
use super::{Code, Launch, ParsedArguments, Route, Surroundings, Via};
use crate::answer::{Answer, Cause, Known, Truth};
use crate::call::Call;
use crate::options::{Given, Parsed, Spec};
use crate::registry::{self, Entry, Role};
use crate::word::Word;

pub(crate) use files::{effects, may_change_state};

/// A call of GitHub's `gh`.
///
/// It displays as one line: `gh pr merge -> github.com/acme/app (publishes)`. The call of an alias
/// or an extension does nothing by itself: what it stands for follows it as another command.
#[derive(Clone, Debug)]
pub struct Gh<'a> {
    call: &'a Call,
    parsed: ParsedArguments<'a>,
    kind: Kind,
}

/// How far the words lead in gh's tree of commands.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Listed(Entry<'static>),
    /// They stop at a group, whose help is printed.
    Group,
    /// The last is an alias, an extension, a newer command, or has holes.
    Other,
}

impl<'a> Gh<'a> {
    pub(crate) fn of(call: &'a Call) -> Option<Gh<'a>> {
        call.program().is_some_and(is_listed).then(|| Gh::new(call))
    }

    fn new(call: &'a Call) -> Gh<'a> {
        let words = call.args();
        let mut parsed = ParsedArguments { words, ..ParsedArguments::default() };
        let kind = descend(words, |name| parsed.subcommand.push(name));
        let shared = || registry::find("gh").map(Entry::spec);
        parsed.has_spec = !matches!(kind, Kind::Other);
        parsed.spec = if let Kind::Listed(entry) = kind { Some(entry.spec()) } else { None };
        parsed.args = parsed.spec.or_else(shared).unwrap_or(Spec::new("")).parse(words);
        let operands = &mut parsed.args.operands;
        let before = operands.len();
        for (_, word) in command_words(words).take(parsed.subcommand.len()) {
            operands.retain(|operand| !std::ptr::eq(*operand, word));
        }
        let removed = before - operands.len();
        parsed.args.before_double_dash.iter_mut().for_each(|count| *count -= removed);
        let is_read_well = parsed.has_spec && removed == parsed.subcommand.len();
        parsed.only_helps = is_read_well && parsed.args.has("--help");
        Gh { call, parsed, kind }
    }

    /// The words that name the command, under their main names: `gh pr new` gives `pr`, `create`.
    pub fn subcommand(&self) -> &[Word] {
        &self.parsed.subcommand
    }

    /// The repository on GitHub that it addresses. `None` means that it has none.
    pub fn repository(&self) -> Known<Option<Url>> {
        match self.kind {
            _ if self.parsed.only_helps => Ok(None),
            Kind::Listed(_) if self.is(&["api"]) => repository::of_request(self.call, self.args()),
            Kind::Listed(entry) => repository::find(Some(entry), self.call, self.args()),
            Kind::Other if self.has_hidden_command() => Err(self.last_word().reason()),
            Kind::Group | Kind::Other => repository::find(None, self.call, self.args()),
        }
    }

    /// The HTTP method of `gh api`, in capitals. `None` means that it is another command.
    pub fn method(&self) -> Known<Option<String>> {
        self.is(&["api"]).then(|| api::method(self.args())).transpose()
    }

    /// Whether it starts a run or publishes: `pr create`, `pr merge`, `workflow run`, `run rerun`,
    /// `release create` and their like, and any `gh api` that is not a read.
    pub fn is_publishing(&self) -> Answer {
        self.publishes().answer()
    }

    /// Whether it changes anything on GitHub.
    pub fn is_changing_remote(&self) -> Answer {
        self.changes_remote().answer()
    }

    pub(crate) fn publishes(&self) -> Truth {
        self.is_in(Role::Publish)
    }

    pub(crate) fn changes_remote(&self) -> Truth {
        self.is_in(Role::Write)
    }

    fn is_in(&self, class: Role) -> Truth {
        match self.kind {
            _ if self.parsed.only_helps => Truth::No,
            Kind::Listed(_) if self.is(&["api"]) => api::writes(self.call, self.args()),
            Kind::Listed(entry) if self.is(&["release", "edit"]) => {
                self.ends_draft().or(|| entry.is_in(class, self.args()).into())
            }
            Kind::Listed(_) if self.is(&["repo", "sync"]) && self.args().operands.is_empty() => {
                Truth::No
            }
            Kind::Listed(entry) => entry.is_in(class, self.args()).into(),
            Kind::Other if self.has_hidden_command() => Truth::Unknown(self.last_word().reason()),
            Kind::Other if class == Role::Write && self.subcommand().len() > 1 => {
                let name = Word::join(self.subcommand(), " ");
                let text = format!("cmdscan does not know the command `gh {}`", name.prefix());
                Truth::Unknown(Cause::Unlisted.because(text))
            }
            Kind::Group | Kind::Other => Truth::No,
        }
    }

    /// Whether it has `--draft=false`, in any of Go's spellings.
    fn ends_draft(&self) -> Truth {
        let Some(value) = self.args().values("--draft").last() else { return Truth::No };
        Truth::any(["false", "False", "FALSE", "f", "F", "0"].map(|off| value.equals(off)))
    }

    fn args(&self) -> &Parsed<'a> {
        &self.parsed.args
    }

    fn is(&self, names: &[&str]) -> bool {
        self.subcommand().iter().map(Word::marked).eq(names.iter().copied())
    }

    fn last_word(&self) -> Word {
        self.subcommand().last().cloned().unwrap_or_default()
    }

    fn has_hidden_command(&self) -> bool {
        self.last_word().has_open_hole()
    }
}

impl fmt::Display for Gh<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("gh")?;
        self.subcommand().iter().try_for_each(|word| write!(f, " {word}"))?;
        match self.method() {
            Ok(Some(method)) => write!(f, " {}", crate::quote(&method))?,
            Ok(None) => {}
            Err(_) => f.write_str(" ‹unknown method›")?,
        }
        match self.repository() {
            Ok(Some(url)) => write!(f, " -> {url}")?,
            Ok(None) => {}
            Err(_) => f.write_str(" -> ‹unknown repository›")?,
        }
        f.write_str(match (self.is_publishing(), self.is_changing_remote()) {
            (Answer::Yes, _) => " (publishes)",
            (_, Answer::Yes) => " (writes)",
            (_, Answer::Unknown) => " (may write)",
            (_, Answer::No) => "",
        })
    }
}

/// The words that may name a command, with their positions. Until it has found its command, gh
/// takes a bare option to be followed by a value.
fn command_words(args: &[Word]) -> impl Iterator<Item = (usize, &Word)> {
    let mut is_value = false;
    args.iter().enumerate().take_while(|(_, word)| !word.is("--")).filter(move |(_, word)| {
        let text = word.marked();
        let skipped = std::mem::take(&mut is_value);
        is_value = !skipped
            && (text.starts_with("--") || text.starts_with('-') && text.len() == 2)
            && !text.contains('=')
            && !matches!(text, "--help" | "--version");
        !skipped && !text.is_empty() && !text.starts_with('-')
    })
}

/// Follows `args` down the tree of commands, and reports the main name of each step.
fn descend(args: &[Word], mut step: impl FnMut(Word)) -> Kind {
    let mut group = registry::find("gh");
    for (_, word) in command_words(args) {
        group = group.and_then(|group| group.subcommand(word.marked()));
        let main_name = group.and_then(|entry| entry.subcommand_names().last());
        step(main_name.map_or(word.clone(), Word::from));
        match group {
            None => return Kind::Other,
            Some(entry) if entry.depth() == 0 => return Kind::Listed(entry),
            Some(_) => {}
        }
    }
    Kind::Group
}

/// gh takes an empty variable for one that is not set.
fn variable(call: &Call, name: &str) -> Option<Word> {
    call.env.get(name).filter(|value| !value.is(""))
}

pub(crate) fn is_listed(name: &str) -> bool {
    name == "gh"
}

pub(crate) fn launches(call: &Call, surroundings: &dyn Surroundings, launches: &mut Vec<Launch>) {
    let mut may_launch = false;
    let kind = descend(call.args(), |name| {
        may_launch |= matches!(name.marked(), "repo" | "codespace" | "extension")
    });
    if !may_launch && !matches!(kind, Kind::Other) {
        return;
    }
    let gh = Gh::new(call);
    let (args, via) = (gh.args(), |name| Via::new(Route::Wrapper, name));
    if matches!(kind, Kind::Other) {
        alias::launches(&gh, surroundings, launches);
    } else if gh.is(&["extension", "exec"]) {
        launches.extend(alias::extension(call, &call.args()[2..], surroundings));
    } else if gh.parsed.only_helps {
    } else if gh.is(&["repo", "create"]) && args.has("--push") {
        let remote = Word::unknown("the new repository");
        let argv = vec!["git".into(), "push".into(), "--".into(), remote, "HEAD".into()];
        let directory = args.value("--source").cloned();
        launches.push(Launch { directory, ..Launch::new(Code::Argv(argv), via("gh repo create")) });
    } else if gh.is(&["codespace", "ssh"]) && !args.operands.is_empty() {
        let start = ["ssh", "codespace"].map(Word::from);
        let argv = start.into_iter().chain(args.operands.iter().copied().cloned()).collect();
        launches.push(Launch::new(Code::Argv(argv), via("gh codespace ssh")));
    }
}

pub(crate) fn read(call: &Call) -> ParsedArguments<'_> {
    Gh::new(call).parsed
}

pub(crate) fn has_effect_of(
    wanted: &Given,
    call: &Call,
    parsed: &ParsedArguments,
) -> Option<Truth> {
    let value = wanted.value.as_ref()?.known()?;
    match wanted.definition.name() {
        "--method" => Some(match api::method(&parsed.args) {
            Ok(method) => Word::from(method).matches(&value.to_ascii_uppercase()),
            Err(reason) => Truth::Unknown(reason),
        }),
        "--repo" if !value.contains(['*', '?', '[']) => Some(match Gh::new(call).repository() {
            Ok(found) => found.map_or(Truth::No, |url| url.is_named_by(value)),
            Err(reason) => Truth::Unknown(reason),
        }),
        _ => None,
    }
}
