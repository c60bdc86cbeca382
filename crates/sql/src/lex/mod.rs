//! Cuts text into tokens with byte offsets. Whitespace and comments make no token.

mod client;
mod highlight;
mod keyword;
mod quotes;
mod token;
mod words;

use fieldline_model::Span;
pub use highlight::{Highlight, highlight};
pub use keyword::Keyword;
use memchr::memmem;
pub use quotes::{name_text, string_body, string_text};
pub use token::{Kind, Token};
pub use words::is_name_byte;

use crate::dialect::Rules;

/// The tokens of `text`, always closed by [`Kind::End`].
pub fn lex(text: &str, rules: &Rules) -> Vec<Token> {
    Lexer::new(text, rules, false).run().tokens
}

struct Lexer<'a> {
    text: &'a str,
    bytes: &'a [u8],
    rules: Rules,
    at: usize,
    tokens: Vec<Token>,
    /// Collected for highlighting alone.
    comments: Option<Vec<Span>>,
    starts_line: bool,
    in_versioned_comment: bool,
    open_brackets: Vec<u32>,
    /// The index of the current statement's first token.
    statement: usize,
    /// What `DELIMITER` has put in the place of `;`.
    delimiter: &'a [u8],
    /// Closing marks that the rest of the text lacks, so that each is searched for once.
    absent: Vec<&'a [u8]>,
}

const REPLACEMENT: &str = "\u{FFFD}";

impl<'a> Lexer<'a> {
    fn new(text: &'a str, rules: &Rules, keep_comments: bool) -> Self {
        Lexer {
            text,
            bytes: text.as_bytes(),
            rules: *rules,
            at: 0,
            tokens: Vec::with_capacity(text.len() / 3 + 1),
            comments: keep_comments.then(Vec::new),
            starts_line: true,
            in_versioned_comment: false,
            open_brackets: Vec::new(),
            statement: 0,
            delimiter: b"",
            absent: Vec::new(),
        }
    }

    pub(super) fn run(mut self) -> Self {
        while let Some(&byte) = self.bytes.get(self.at) {
            if byte <= b' ' {
                if matches!(byte, b'\n' | b'\r') && !self.starts_line {
                    self.end_exec_line();
                    self.starts_line = true;
                }
                self.at += 1 + self.rest()[1..].iter().take_while(|it| **it == b' ').count();
                continue;
            }
            let start = self.at;
            let command = match self.statement == self.tokens.len() {
                true => self.client_command(),
                false => None,
            };
            if let Some(kind) = command.or_else(|| self.token(byte)) {
                self.push(kind, start);
            }
        }
        self.push(Kind::End, self.at);
        if self.rules.any_vendor {
            self.settle_double_quotes();
        }
        self
    }

    fn push(&mut self, mut kind: Kind, start: usize) {
        let mut keyword = Keyword::NONE;
        if kind == Kind::Word && self.previous() != Kind::Dot {
            keyword = Keyword::find(&self.bytes[start..self.at]);
            if keyword == Keyword::GO && self.ends_batch() {
                (kind, keyword) = (Kind::Batch, Keyword::NONE);
            }
        }
        let index = self.tokens.len();
        let starts_line = std::mem::take(&mut self.starts_line);
        let token = Token { kind, keyword, starts_line, span: span(start, self.at), close: 0 };
        self.tokens.push(token);
        if token.opens() {
            self.open_brackets.push(index as u32);
        } else if token.closes() {
            if let Some(open) = self.open_brackets.pop() {
                self.tokens[open as usize].close = index as u32;
            }
        } else if token.ends_statement() || kind == Kind::Command {
            self.skip_copy_data();
            self.open_brackets.clear();
            self.statement = index + 1;
        }
    }

    pub(super) fn previous(&self) -> Kind {
        self.tokens.last().map_or(Kind::End, |token| token.kind)
    }

    /// Whether a name or a closing bracket ends exactly here.
    fn touches_operand(&self) -> bool {
        let is_operand = |token: &Token| token.is_name() || token.closes();
        self.tokens.last().is_some_and(|it| it.span.end as usize == self.at && is_operand(it))
    }

    pub(super) fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn line_end(&self) -> usize {
        memchr::memchr2(b'\n', b'\r', self.rest()).map_or(self.bytes.len(), |it| self.at + it)
    }

    /// The offset just past the next `mark` at or after `from`.
    pub(super) fn find(&mut self, from: usize, mark: &'a [u8]) -> Option<usize> {
        if self.absent.len() > 64 || self.absent.contains(&mark) {
            return None;
        }
        let found = memmem::find(self.bytes.get(from..)?, mark);
        if found.is_none() {
            self.absent.push(mark);
        }
        Some(from + found? + mark.len())
    }

    fn take(&mut self, length: usize, kind: Kind) -> Option<Kind> {
        self.at += length;
        Some(kind)
    }

    pub(super) fn at_delimiter(&self) -> bool {
        !self.delimiter.is_empty() && self.rest().starts_with(self.delimiter)
    }

    /// Reads one token, or skips a comment or space and returns none.
    pub(super) fn token(&mut self, byte: u8) -> Option<Kind> {
        if self.at_delimiter() {
            return self.take(self.delimiter.len(), Kind::Batch);
        }
        let next = self.peek(1);
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Some(self.word_or_prefixed_string()),
            b',' => self.take(1, Kind::Comma),
            b'(' => self.take(1, Kind::LParen),
            b')' => self.take(1, Kind::RParen),
            b';' => self.take(1, Kind::Semicolon),
            b'0'..=b'9' => Some(self.number()),
            b'.' if next.is_ascii_digit() && !self.touches_operand() => Some(self.number()),
            b'.' => self.take(1, Kind::Dot),
            b'\'' | b'"' | b'`' => Some(self.quoted(byte, b"")),
            // The end of a cell in a Databricks notebook.
            b'-' if self.starts_line && self.rest().starts_with(b"-- COMMAND --") => {
                self.take(self.line_end() - self.at, Kind::Batch)
            }
            b'-' if next == b'-' && !self.is_double_minus() => self.comment(self.line_end()),
            b'/' if next == b'/' && self.is_slash_comment() => self.comment(self.line_end()),
            b'/' if next == b'*' && self.peek(2) == b'!' && self.rules.versioned_comments => {
                self.at += 3 + self.rest()[3..].iter().take_while(|it| it.is_ascii_digit()).count();
                self.in_versioned_comment = true;
                None
            }
            b'*' if next == b'/' && self.in_versioned_comment => {
                (self.at, self.in_versioned_comment) = (self.at + 2, false);
                None
            }
            b'/' if next == b'*' => self.block_comment(),
            b'/' if self.is_lone_slash() => self.take(1, Kind::Batch),
            b'$' | b'{' | b'&' | b'#' | b'@' if self.placeholder_end().is_some() => {
                Some(self.word())
            }
            b'{' if next == b'#' || next == b'%' => self.template_tag(next),
            b'#' if self.is_hash_comment() => self.comment(self.line_end()),
            b'#' if self.rules.hash_in_names && (is_name_byte(next) || next == b'#') => {
                Some(self.word())
            }
            b'[' => Some(self.bracket()),
            b']' => self.take(1, Kind::RBracket),
            b'{' => self.take(1, Kind::LBrace),
            b'}' => self.take(1, Kind::RBrace),
            b'$' if self.rules.sqlplus
                && let Some(end) = self.directive_end() =>
            {
                self.comment(end)
            }
            b'$' => Some(self.dollar()),
            b'@' if self.is_at_variable() => {
                self.at += 1 + usize::from(matches!(next, b'@' | b'~' | b'%'));
                self.word();
                Some(Kind::Variable)
            }
            b'?' if !matches!(next, b'|' | b'&') => {
                let digits = self.rest()[1..].iter().take_while(|it| it.is_ascii_digit()).count();
                self.take(1 + digits, Kind::Variable)
            }
            b'%' if self.format_mark_length() > 0 => {
                self.take(self.format_mark_length(), Kind::Placeholder)
            }
            b'\\' if self.starts_line || matches!(next, b'g' | b'G') => self.psql_command(),
            0x80.. => self.non_ascii(),
            _ => Some(self.operator()),
        }
    }

    fn comment(&mut self, end: usize) -> Option<Kind> {
        if let Some(comments) = &mut self.comments {
            comments.push(span(self.at, end));
        }
        self.at = end;
        None
    }

    fn block_comment(&mut self) -> Option<Kind> {
        let Some(first) = self.find(self.at + 2, b"*/") else {
            return self.take(self.rest().len(), Kind::Unclosed);
        };
        let (mut from, mut end) = (self.at + 2, first);
        let mut depth = 1;
        while self.rules.nested_comments && depth > 0 {
            depth += memmem::find_iter(&self.bytes[from..end - 2], b"/*").count();
            depth -= 1;
            if depth > 0 {
                from = end;
                // A path such as `/data/*` inside a comment opens nothing that is ever closed.
                let Some(next) = self.find(end, b"*/") else {
                    self.absent.retain(|mark| *mark != b"*/");
                    self.rules.nested_comments = false;
                    return self.comment(first);
                };
                end = next;
            }
        }
        self.comment(end)
    }

    /// MySQL's `a--b`.
    fn is_double_minus(&self) -> bool {
        self.rules.spaced_comments && self.touches_operand() && self.peek(2).is_ascii_alphanumeric()
    }

    /// Elsewhere `//` divides, or is part of a path.
    fn is_slash_comment(&self) -> bool {
        let is_loose = self.starts_line || matches!(self.previous(), Kind::Comma | Kind::Semicolon);
        self.rules.slash_comments || (self.rules.any_vendor && is_loose)
    }

    fn is_hash_comment(&self) -> bool {
        let next = self.peek(1);
        let starts_statement = self.statement == self.tokens.len() && self.rules.any_vendor;
        let loose = next <= b' '
            || starts_statement
            || self.rest().starts_with(b"###")
            || (self.starts_line && !next.is_ascii());
        self.rules.hash_comments || (loose && (self.rules.any_vendor || self.starts_line))
    }

    fn is_at_variable(&self) -> bool {
        let is_spaced = self.text[self.at + 1..].starts_with(char::is_whitespace);
        let is_start = |byte| !is_spaced && (is_name_byte(byte) || byte == b'$');
        is_start(self.peek(1))
            || matches!(self.peek(1), b'~' | b'"')
            || (matches!(self.peek(1), b'@' | b'%') && is_start(self.peek(2)))
    }

    /// `{% ... %}` or `{# ... #}` in a template that was not rendered.
    fn template_tag(&mut self, mark: u8) -> Option<Kind> {
        match self.find(self.at + 2, if mark == b'#' { b"#}" } else { b"%}" }) {
            Some(end) => self.comment(end),
            None => self.take(2, Kind::Unclosed),
        }
    }

    fn operator(&mut self) -> Kind {
        let (length, kind) = match self.rest() {
            [b':', b':', ..] => (2, Kind::DoubleColon),
            [b':', b'=', ..] => (2, Kind::Assign),
            [b':', ..] => (1, Kind::Colon),
            [b'-', b'>', b'>', ..]
            | [b'#', b'>', b'>', ..]
            | [b'<', b'-' | b'#', b'>', ..]
            | [b'<', b'<', b'=', ..]
            | [b'>', b'>', b'=' | b'>', ..]
            | [b'-', b'|', b'-', ..] => (3, Kind::Operator),
            [b'-', b'>', ..] => (2, Kind::Arrow),
            [b'=', b'>', ..] => (2, Kind::FatArrow),
            [b'|', b'>', ..] => (2, Kind::Pipe),
            [b'|', b'|', ..] => (2, Kind::Concat),
            [b'<', b'=', b'>', ..] => (3, Kind::Compare),
            [b'!', b'~', ..] | [b'~', b'~' | b'*', ..] => {
                let marks = self.rest().iter().take(4).take_while(|it| b"!~*".contains(it));
                (marks.count(), Kind::Compare)
            }
            [b'<' | b'>' | b'!' | b'=' | b'^' | b'~', b'=', ..]
            | [b'<' | b'!' | b'@', b'>', ..]
            | [b'!', b'<', ..]
            | [b'<' | b'@' | b'^', b'@', ..] => (2, Kind::Compare),
            [b'<', b'<', ..]
            | [b'>' | b'#', b'>', ..]
            | [b'&' | b'?', b'&', ..]
            | [b'?', b'|', ..]
            | [b'#', b'-', ..]
            | [b'@', b'?', ..]
            | [b'/', b'/', ..]
            | [b'*', b'*', ..] => (2, Kind::Operator),
            [b'=', ..] => (1, Kind::Eq),
            [b'<' | b'>', ..] => (1, Kind::Compare),
            [b'+', ..] => (1, Kind::Plus),
            [b'-', ..] => (1, Kind::Minus),
            [b'*', ..] => (1, Kind::Star),
            [b'/', ..] => (1, Kind::Slash),
            [b'!', ..] => (1, Kind::Bang),
            [b'~', ..] => (1, Kind::Tilde),
            [b'%' | b'&' | b'|' | b'^' | b'#' | b'@', ..] => (1, Kind::Operator),
            _ => (1, Kind::Invalid),
        };
        self.at += length;
        kind
    }
}

fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}
