//! Reserved words, and the headers of compound commands.

use super::Scanner;
use super::statement::{Opener, Pending};
use super::word::Mode;
use crate::names::is_among;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::{Command, Kind, List, Part, Word};

impl Scanner<'_> {
    /// Acts on `word`, which began at `start` where a command may begin, if it is reserved.
    pub(super) fn reserved_word(
        &mut self,
        pending: &mut Pending,
        start: usize,
        word: &str,
    ) -> bool {
        let after_loop_header = matches!(
            pending.last(),
            Some(TokenKind::Header(Kind::For { .. } | Kind::ArithmeticFor { .. }))
        );
        match word {
            "{" if after_loop_header => self.open_compound(pending, start, "do", Opener::LoopBrace),
            "do" if after_loop_header => self.open_compound(pending, start, "do", Opener::Loop),
            "{" => self.open_compound(pending, start, "{", Opener::Brace),
            "if" => self.open_compound(pending, start, "if", Opener::If),
            "while" => self.open_compound(pending, start, "while", Opener::Loop),
            "until" => self.open_compound(pending, start, "until", Opener::Loop),
            "then" => self.keyword(pending, start, "then"),
            "elif" => self.keyword(pending, start, "elif"),
            "else" => self.keyword(pending, start, "else"),
            "do" => self.keyword(pending, start, "do"),
            "in" | "]]" => self.push(pending, start, TokenKind::Misplaced),
            "}" if pending.open.last() == Some(&Opener::LoopBrace) => {
                self.close_compound(pending, start, "done", Opener::LoopBrace)
            }
            "}" => self.close_compound(pending, start, "}", Opener::Brace),
            "fi" => self.close_compound(pending, start, "fi", Opener::If),
            "done" => self.close_compound(pending, start, "done", Opener::Loop),
            "esac" => self.close_compound(pending, start, "esac", Opener::Case),
            "for" | "select" => self.loop_header(pending, start, word == "select"),
            "case" => self.case_header(pending, start),
            "[[" => self.test(pending, start),
            "function" => self.function_header(pending, start),
            "coproc" => self.coproc(pending, start),
            "!" => self.push(pending, start, TokenKind::Bang),
            "time" if !matches!(pending.last(), Some(TokenKind::Pipe | TokenKind::Coproc(_))) => {
                for option in ["-p", "--"] {
                    self.skip_blanks();
                    self.eat_keyword(option);
                }
                self.push(pending, start, TokenKind::Time);
            }
            _ => return false,
        }
        true
    }

    fn keyword(&mut self, pending: &mut Pending, start: usize, keyword: &'static str) {
        self.push(pending, start, TokenKind::Keyword(keyword));
    }

    fn open_compound(
        &mut self,
        pending: &mut Pending,
        start: usize,
        keyword: &'static str,
        opener: Opener,
    ) {
        self.keyword(pending, start, keyword);
        pending.open.push(opener);
        self.descend();
    }

    pub(super) fn close_compound(
        &mut self,
        pending: &mut Pending,
        start: usize,
        keyword: &'static str,
        opener: Opener,
    ) {
        self.keyword(pending, start, keyword);
        if pending.open.last() == Some(&opener) {
            pending.open.pop();
            self.shared.depth -= 1;
        }
        self.trailing_redirects(pending);
    }

    fn trailing_redirects(&mut self, pending: &mut Pending) {
        let mut redirects = Vec::new();
        while self.skip_blanks().is_some() && self.redirect(&mut redirects) {}
        if let (Some(first), Some(last)) = (redirects.first(), redirects.last()) {
            let span = first.span.to(last.span);
            pending.tokens.push(Token { span, kind: TokenKind::Redirects(redirects) });
        }
    }

    fn whole_command(&mut self, pending: &mut Pending, start: usize, kind: Kind) {
        let command = Command { span: self.span_from(start), kind, redirects: Vec::new() };
        self.push(pending, start, TokenKind::Command(command, Vec::new()));
        self.trailing_redirects(pending);
    }

    pub(super) fn parenthesis(&mut self, pending: &mut Pending) {
        let start = self.at;
        if let Some(expression) = self.arithmetic() {
            return self.whole_command(pending, start, Kind::Arithmetic(Box::new(expression)));
        }
        self.eat("(");
        self.open_compound(pending, start, "(", Opener::Parenthesis);
    }

    fn loop_header(&mut self, pending: &mut Pending, start: usize, select: bool) {
        self.skip_blanks();
        let body = List::default();
        let header = match self.arithmetic() {
            Some(header) => Kind::ArithmeticFor { header: Box::new(header), body },
            None => {
                let name = Box::new(self.required_word(start));
                if self.skip_blanks() == Some(b'{') {
                    self.error(self.span_from(start), "`for` needs `;` before `{`");
                }
                let has_words = self.skip_blanks() != Some(b';')
                    && self.skip_lines().is_some()
                    && self.eat_keyword("in");
                let words = has_words.then(|| std::iter::from_fn(|| self.next_word()).collect());
                Kind::For { name, words, body, select }
            }
        };
        self.push(pending, start, TokenKind::Header(header));
        self.skip_blanks();
        self.eat(";");
    }

    fn case_header(&mut self, pending: &mut Pending, start: usize) {
        let subject = Box::new(self.required_word(start));
        self.skip_lines();
        if !self.eat_keyword("in") {
            self.error(self.span_from(start), "`case` needs `in`");
        }
        self.push(pending, start, TokenKind::Header(Kind::Case { subject, arms: Vec::new() }));
        pending.open.push(Opener::Case);
        self.descend();
        self.patterns(pending);
    }

    /// Scans the patterns of the next arm, or the `esac` that stands in their place.
    pub(super) fn patterns(&mut self, pending: &mut Pending) {
        self.skip_lines();
        let start = self.at;
        if self.eat_keyword("esac") {
            return self.close_compound(pending, start, "esac", Opener::Case);
        }
        self.eat("(");
        let mut patterns = vec![self.required_word(start)];
        while self.skip_blanks().is_some() && self.eat("|") {
            patterns.push(self.required_word(start));
        }
        self.close(")", start);
        self.push(pending, start, TokenKind::Patterns(patterns));
    }

    fn function_header(&mut self, pending: &mut Pending, start: usize) {
        let name = self.required_word(start).unquoted().unwrap_or_default();
        self.eat_empty_parentheses();
        self.push(pending, start, TokenKind::Function(name));
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        let start = self.at;
        let found = self.skip_blanks() == Some(b'(')
            && self.eat("(")
            && self.skip_blanks().is_some()
            && self.eat(")");
        if !found {
            self.at = start;
        }
        found
    }

    /// The next word is the coprocess's name only if a compound command follows it.
    fn coproc(&mut self, pending: &mut Pending, start: usize) {
        const OPENERS: [&str; 8] = ["{", "[[", "if", "while", "until", "for", "select", "case"];
        const RESERVED: &str =
            "if then elif else fi while until for select in do done case esac function coproc";
        let before_name = self.at;
        self.skip_blanks();
        let name = self.eat_name();
        let (after_name, next) = (self.at, self.skip_blanks());
        let opens = next == Some(b'(')
            || self.at > after_name && OPENERS.iter().any(|opener| self.eat_keyword(opener));
        let is_named = opens && !name.is_empty() && !is_among(&name, RESERVED);
        if next.is_none_or(|next| next == b'\n') && name.is_empty()
            || !opens
                && RESERVED.split(' ').chain(["}", "!", "]]"]).any(|word| self.eat_keyword(word))
        {
            self.error(self.span_from(start), "`coproc` needs a command");
        }
        self.at = if is_named { after_name } else { before_name };
        self.push(pending, start, TokenKind::Coproc(is_named.then_some(name)));
    }

    fn test(&mut self, pending: &mut Pending, start: usize) {
        let mut words: Vec<Word> = Vec::new();
        let is_closed = loop {
            self.skip_lines();
            let at = self.at;
            if self.eat_keyword("]]") {
                break true;
            }
            let is_regex = words.last().and_then(Word::bare) == Some("=~");
            let word = if is_regex { self.word(Mode::Regex) } else { self.next_word() };
            let operator =
                || ["&&", "||", "(", ")", "<", ">"].into_iter().find(|operator| self.eat(operator));
            match word.ok_or_else(operator) {
                Ok(word) => words.push(word),
                Err(Some(operator)) => {
                    words.push(Word::of(self.span_from(at), Part::Text(operator.into())))
                }
                Err(None) => break false,
            }
            self.spend(1);
        };
        if !is_closed || !is_condition(&words) {
            self.error(self.span_from(start), "this [[ ]] is not valid");
        }
        self.whole_command(pending, start, Kind::Test(words));
    }
}

/// Whether each stretch between `&&` and `||` is one test, and the parentheses pair up.
fn is_condition(words: &[Word]) -> bool {
    const BINARY: [&str; 15] = [
        "=", "==", "!=", "=~", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot",
        "-ef",
    ];
    let is_unary = |text: &str| matches!(text.as_bytes(), [b'-', letter] if b"abcdefghknoprstuvwxzGLNORS".contains(letter));
    let texts: Vec<_> = words.iter().map(|word| word.bare().unwrap_or("")).collect();
    let count = |bracket| texts.iter().filter(|&&text| text == bracket).count();
    let is_test = |mut test: &[&str]| {
        while let ["!" | "(", rest @ ..] | [rest @ .., ")"] = test {
            test = rest;
        }
        match test {
            [operand] => !is_unary(operand),
            [operator, _] => is_unary(operator),
            [_, operator, _] => BINARY.contains(operator),
            _ => false,
        }
    };
    count("(") == count(")") && texts.split(|&text| text == "&&" || text == "||").all(is_test)
}
