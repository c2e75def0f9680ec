//! A statement's tokens, written so that tree-sitter-bash cannot misread them.
//!
//! Each run of simple commands with one operator between each pair is one `c`: how such a run
//! groups is only precedence, which tree-sitter-bash gets wrong and is slowest at. What is left is
//! the nesting: `if c; then ( c ) && c; fi`.

use super::token::{Mark, Token, TokenKind};

#[derive(Debug, Default)]
pub(super) struct Skeleton {
    pub text: String,
    /// Where each [`Mark`] starts in `text`.
    pub marks: Vec<usize>,
}

impl Skeleton {
    pub fn new(tokens: &[Token]) -> Skeleton {
        let mut skeleton = Skeleton::default();
        let mut after_command = false;
        for token in tokens {
            match &token.kind {
                TokenKind::Command(_) => skeleton.command(),
                TokenKind::Connector(_) | TokenKind::Pipe => skeleton.text.push_str("&& "),
                TokenKind::Semicolon | TokenKind::Ampersand => skeleton.text.push_str("; "),
                TokenKind::Mark(mark) => skeleton.mark(mark, after_command),
                // These attach to a neighbour and leave the nesting as it is.
                TokenKind::Bang
                | TokenKind::Time
                | TokenKind::Coproc(_)
                | TokenKind::Function(_)
                | TokenKind::Redirects(_) => {}
            }
            after_command = token.kind.ends_command();
        }
        skeleton
    }

    fn command(&mut self) {
        match ["c && ", "c ; "].into_iter().find_map(|run| self.text.strip_suffix(run)) {
            Some(before) => self.text.truncate(before.len() + "c ".len()),
            None => self.text.push_str("c "),
        }
    }

    fn mark(&mut self, mark: &Mark, after_command: bool) {
        let text = match mark {
            // The tab keeps the last letter from being taken for a command.
            Mark::Keyword("esac") => "esac\t",
            Mark::Keyword(keyword) => keyword,
            Mark::For { .. } | Mark::ArithmeticFor(_) => "for x in x;",
            Mark::Case(_) => "case x in",
            Mark::Patterns(_) => "x)",
            Mark::ArmEnd(_) => ";;",
            Mark::Misplaced => "in",
        };
        // bash needs no separator between two closers, as in `fi done`; tree-sitter-bash does.
        if after_command
            && matches!(text, "then" | "elif" | "else" | "fi" | "do" | "done" | "}" | "esac\t")
        {
            self.text.push_str("; ");
        }
        self.marks.push(self.text.len());
        self.text.push_str(text);
        self.text.push(' ');
    }
}
