//! What a text does apart from its commands: assignments, expansions and descriptors.
//!
//! `echo "${!x}"` starts no command that a scan can see, yet it runs one if `x` is `a[$(…)]`. So the
//! syntax of the text, and of all code that it runs, is held to the forms that evaluate nothing.

use foldhash::HashSet;

use crate::answer::Cause;
use crate::names::is_among;
use crate::programs::read_only::{Obstacle, Proven, check_assignment, has_forms};
use crate::scan::{CallChain, Command, Gap, Scan};
use crate::span::Span;
use crate::syntax::{self, Kind, Node, Operator, Parameter, Part, Redirect, RedirectOperator};
use crate::word::Word;
use crate::world::{Context, Dialect};

/// The functions that a shell calls by itself.
const HOOKS: &str = "command_not_found_handle command_not_found_handler chpwd precmd preexec \
    periodic zshexit zshaddhistory zsh_directory_name";

impl Scan {
    /// The first part of the text, other than a command, that may change something.
    pub(crate) fn unproven_syntax(&self) -> Option<Gap> {
        if let Some(gap) = self.gaps.first() {
            return Some(gap.clone());
        }
        if self.context.dialect() == Some(Dialect::PowerShell) {
            let reason = Cause::Unlisted.because("cmdscan cannot prove PowerShell read-only");
            return Some(Gap { span: Span::new(0, 0), reason, chain: CallChain::default() });
        }
        let unproven = self.unproven.clone().map(|(span, reason)| (span, reason.into()));
        let (span, obstacle) = unproven.or_else(|| self.first_unproven_node())?;
        let mut gap = Gap { span, reason: obstacle.reason, chain: CallChain::default() };
        gap.hide_values(&self.mask());
        Some(gap)
    }

    fn first_unproven_node(&self) -> Option<(Span, Obstacle)> {
        let reached: HashSet<_> = self.commands.iter().map(Command::span).collect();
        self.nodes().find_map(|(node, outer)| {
            let proof = match (node, outer) {
                // Nothing has looked at the body of a function that only a later text would call.
                (Node::Command(command), None)
                    if has_words(command) && !reached.contains(&command.span) =>
                {
                    refuse("this command is never reached, and so was not checked")
                }
                (Node::Command(syntax::Command { kind: Kind::Function { .. }, .. }), Some(_)) => {
                    refuse("it defines a function in nested code")
                }
                _ => check_node(node, &self.context),
            };
            Some((outer.unwrap_or(node.span()), proof.err()?))
        })
    }

    /// Each node of the text, and each of nested code with the place that leads there.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = (Node<'_>, Option<Span>)> {
        let nested = self.nested.iter().map(|(tree, span)| (tree, Some(*span)));
        let trees = std::iter::once((&self.tree, None)).chain(nested);
        trees.flat_map(|(tree, outer)| tree.nodes().map(move |node| (node, outer)))
    }

    /// A gap for `obstacle`, at the very word of `command` that is to blame if that is written out.
    pub(crate) fn gap_at(&self, command: &Command, obstacle: Obstacle) -> Gap {
        let mut gap = command.gap(obstacle.reason);
        let wanted = obstacle.word.as_ref().and_then(Word::known);
        let is_it = |node: &Node| matches!(node, Node::Word(word) if gap.span.contains(word.span) && word.unquoted().as_deref() == wanted);
        gap.span = wanted.and_then(|_| self.tree.nodes().find(is_it)).map_or(gap.span, Node::span);
        gap
    }
}

fn has_words(command: &syntax::Command) -> bool {
    matches!(&command.kind, Kind::Simple { words, .. } if !words.is_empty())
}

fn refuse(why: &str) -> Proven {
    Err(Cause::Code.because(why).into())
}

fn check_node(node: Node, context: &Context) -> Proven {
    match node {
        Node::Command(command) => check_command(&command.kind, context),
        Node::Redirect(redirect) => check_redirect(redirect),
        Node::Word(word) => check_word(word, context),
        Node::Statement(_) | Node::Pipeline(_) | Node::Substitution(_) => Ok(()),
    }
}

fn check_command(kind: &Kind, context: &Context) -> Proven {
    match kind {
        // Assignments before a program are checked with its environment.
        Kind::Simple { assignments, words } if words.is_empty() => {
            assignments.iter().try_for_each(|it| {
                let value = it.value.unquoted().filter(|_| !it.append).map(Word::from);
                check_assignment(&it.name, value.as_ref(), context)
            })
        }
        Kind::For { name, select: false, .. } => {
            check_assignment(name.bare().unwrap_or(""), None, context)
        }
        // It would stand in for the program in a later call of the same shell.
        Kind::Function { name, .. }
            if has_forms(name)
                || is_among(name, HOOKS)
                || name.starts_with("TRAP")
                || !syntax::is_name(name) =>
        {
            Err(Obstacle::at(&name.clone().into(), "is a function that replaces a command"))
        }
        Kind::Simple { .. }
        | Kind::Subshell(_)
        | Kind::Group(_)
        | Kind::If { .. }
        | Kind::While(_)
        | Kind::Until(_)
        | Kind::ArithmeticFor { .. }
        | Kind::Case { .. }
        | Kind::Test(_)
        | Kind::Arithmetic(_)
        | Kind::Function { .. } => Ok(()),
        _ => refuse("this kind of command is not listed as read-only"),
    }
}

/// Keeps files off the descriptors that are written: `2<a tee /dev/stderr` empties `a`.
fn check_redirect(redirect: &Redirect) -> Proven {
    use RedirectOperator::*;
    let descriptor = redirect.descriptor.as_deref();
    let is_glob =
        |part: &Part| matches!(part, Part::Text(text) if text.contains(['*', '?', '[', '{']));
    let is_plain = match redirect.operator {
        _ if descriptor.is_some_and(|it| it.starts_with('{')) => false,
        Read => matches!(descriptor, None | Some("0")),
        DuplicateOutput => matches!(redirect.word().bare(), Some("1" | "2" | "-")),
        // Not every shell expands a glob here, so `/dev/nul?` may be a new file.
        Write | Append | WriteBoth | ReadWrite => !redirect.word().parts().iter().any(is_glob),
        Heredoc | HereString => true,
        // The bash of macOS reads `&>>` as `&` and `>>`.
        AppendBoth => false,
        DuplicateInput => redirect.word().bare() == Some("-"),
    };
    if is_plain { Ok(()) } else { refuse("cmdscan cannot follow where this redirection leads") }
}

fn check_word(word: &syntax::Word, context: &Context) -> Proven {
    let parts = word.parts();
    for (at, part) in parts.iter().enumerate() {
        match part {
            Part::Parameter(parameter) => check_parameter(parameter, parts.get(at + 1), context)?,
            Part::Text(text) | Part::Quoted(text)
                if has_zsh_expansion(text, matches!(part, Part::Text(_)))
                    && context.may_be_zsh() =>
            {
                refuse("zsh may expand this word in ways that run code")?;
            }
            Part::Array(elements) => {
                let has_subscript = |it: &syntax::Word| matches!(it.parts(), [Part::Text(text), ..] if text.starts_with('['));
                if elements.iter().any(has_subscript) {
                    refuse("the subscripts of this array are evaluated")?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// `$~x` and `$=x`, and outside quotes a glob's qualifiers, as in `*(e:…:)`.
fn has_zsh_expansion(text: &str, is_bare: bool) -> bool {
    let has_flag = |rest: &str| {
        let name = rest.trim_start_matches(['~', '=', '^', '+']);
        name.len() < rest.len()
            && name.starts_with(|c: char| c.is_alphanumeric() || "_@*".contains(c))
    };
    text.split('$').skip(1).any(has_flag) || is_bare && text.len() > 1 && text.contains('(')
}

fn check_parameter(parameter: &Parameter, next: Option<&Part>, context: &Context) -> Proven {
    // zsh reads `$x[i]` as a subscript, and `$x:s/a/b/` as a modifier.
    let goes_on = matches!(next, Some(Part::Text(text) | Part::Quoted(text))
        if text.starts_with('[') || text.strip_prefix(':').is_some_and(|it| it.starts_with(|c| "aAcefFghlPqQrsStuwWx&".contains(c))));
    match parameter.operator {
        _ if parameter.indirect || goes_on && !parameter.braced && context.may_be_zsh() => {}
        Some(Operator::Transform | Operator::Other) => {}
        Some(Operator::Assign { .. }) => return check_assignment(&parameter.name, None, context),
        _ => return Ok(()),
    }
    refuse("this expansion may run code in the variable's value")
}
