//! Writes a statement's tokens as a *skeleton*: shell text with all its structure and no content.
//!
//! tree-sitter-bash misreads quotes, redirections and heredoc bodies in raw text, often without an
//! error. A skeleton has none of them, and many statements have the same one:
//!
//! ```text
//! cd app && git tag "v$(cat VERSION)" 2>&1 | tail -1      c && c $( c ) | c
//! if [ -f x ]; then rm x; fi                              if c ; then c ; fi
//! ```

use super::Kind;
use super::token::{Token, TokenKind, has_heredoc};

/// The skeleton of a lone simple command.
pub(super) const COMMAND: &str = "c ";

/// Stands for `|` once a skeleton has [`MAX_PIPES`] of them. A real `&` is written as `;`.
pub(super) const FOLDED_PIPE: &str = "&";

/// tree-sitter-bash takes quadratic time on `c | c | c && c | c | c && ...`.
const MAX_PIPES: usize = 32;

/// `None` means that the statement is invalid in a way that tree-sitter-bash would not notice.
pub(super) fn write(tokens: &[Token]) -> Option<String> {
    let mut skeleton = Skeleton { text: String::with_capacity(64), pipes: 0 };
    skeleton.tokens(tokens)?;
    Some(skeleton.text)
}

struct Skeleton {
    text: String,
    pipes: usize,
}

impl Skeleton {
    fn push(&mut self, word: &str) {
        self.text.push_str(word);
        self.text.push(' ');
    }

    fn tokens(&mut self, tokens: &[Token]) -> Option<()> {
        for (index, Token { kind, .. }) in tokens.iter().enumerate() {
            let next = tokens.get(index + 1).map(|next| &next.kind);
            if !may_precede(kind, next) {
                return None;
            }
            // `a` and `a;` share a skeleton.
            if next.is_some() || index == 0 || !kind.ends_statement() {
                self.token(kind)?;
            }
            // bash needs no separator in `(a) fi` or `fi done`, but tree-sitter-bash does.
            if kind.ends_command() && next.is_some_and(needs_separator) {
                self.push(";");
            }
        }
        Some(())
    }

    fn token(&mut self, token: &TokenKind) -> Option<()> {
        match token {
            TokenKind::Command(_, substitutions) => {
                self.text.push_str(COMMAND);
                for tokens in substitutions.iter().filter(|tokens| !tokens.is_empty()) {
                    self.push("$(");
                    self.tokens(tokens)?;
                    self.push(")");
                }
            }
            TokenKind::Connector(_) => self.push("&&"),
            TokenKind::Pipe => {
                self.pipes += 1;
                self.push(if self.pipes > MAX_PIPES { FOLDED_PIPE } else { "|" });
            }
            TokenKind::Semicolon | TokenKind::Ampersand => self.push(";"),
            TokenKind::Redirects(redirects) if has_heredoc(redirects) => self.push("<<E\nE"),
            TokenKind::Redirects(_) => self.push(">f"),
            TokenKind::Keyword(keyword) => self.push(keyword),
            TokenKind::Header(Kind::Case { .. }) => self.push("case x in"),
            TokenKind::Header(_) => self.push("for x;"),
            TokenKind::Patterns(_) => self.push("x)"),
            TokenKind::ArmEnd(_) => self.push(";;"),
            // tree-sitter-bash lacks `time` and `coproc`, and allows `!` and `f()` only before
            // some commands. These prefixes change no grouping, so lowering adds them.
            TokenKind::Bang | TokenKind::Time | TokenKind::Coproc(_) | TokenKind::Function(_) => {}
            TokenKind::Misplaced => return None,
        }
        Some(())
    }
}

fn needs_separator(token: &TokenKind) -> bool {
    matches!(
        token,
        TokenKind::Keyword("then" | "elif" | "else" | "fi" | "do" | "done" | "}" | "esac")
    )
}

/// Checks what the skeleton cannot show or the grammar is lax about: a prefix needs the right kind
/// of command after it, and a body such as `then fi` cannot be empty.
fn may_precede(token: &TokenKind, next: Option<&TokenKind>) -> bool {
    use TokenKind::*;
    let is_compound = match next {
        Some(Command(command, _)) => !matches!(command.kind, Kind::Simple { .. }),
        _ => matches!(next, Some(Header(_) | Keyword("(" | "{" | "if" | "while" | "until"))),
    };
    let is_command = is_compound || matches!(next, Some(Command(..)));
    match token {
        Function(_) => is_compound,
        Coproc(_) => is_command,
        Bang | Time | Keyword("then" | "else" | "do" | "{") => {
            is_command || matches!(next, Some(Coproc(_) | Function(_) | Bang | Time))
        }
        _ => true,
    }
}
