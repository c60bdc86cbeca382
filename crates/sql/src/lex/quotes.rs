//! Reads quoted strings and names, and gives back their contents.

use std::{borrow::Cow, ops::Range};

use memchr::{memchr, memchr2};

use super::{Keyword, Kind, Lexer, REPLACEMENT, Token, is_name_byte};

impl Lexer<'_> {
    /// A string or name from its opening quote; `prefix` is the `N`, `E` or `r` before it.
    pub(super) fn quoted(&mut self, quote: u8, prefix: &[u8]) -> Kind {
        let has = |letter: u8| prefix.len() < 3 && prefix.iter().any(|it| it | 0x20 == letter);
        let is_string = quote == b'\'' || (quote == b'"' && self.rules.double_quoted_strings);
        let triple = self.rest().starts_with(&[quote; 3])
            && quote != b'`'
            && (self.rules.triple_quotes
                || (self.rules.any_vendor && (quote == b'"' || self.peek(3) == b'\n')));
        let end = if triple {
            self.find(self.at + 3, if quote == b'"' { b"\"\"\"" } else { b"'''" })
        } else if has(b'q') {
            let mark: &[u8] = match self.peek(1) {
                b'[' => b"]'",
                b'(' => b")'",
                b'{' => b"}'",
                b'<' => b">'",
                _ => b"",
            };
            match mark {
                b"" => memchr::memmem::find(
                    self.rest().get(2..).unwrap_or(b""),
                    &[self.peek(1), b'\''],
                )
                .map(|found| self.at + found + 4),
                _ => self.find(self.at + 2, mark),
            }
        } else {
            let escapes = is_string && (has(b'e') || (self.rules.backslash_escapes && !has(b'r')));
            self.closing_quote(quote, escapes)
        };
        self.close(end, if is_string || triple { Kind::String } else { Kind::Quoted })
    }

    /// Ends a quoted token. One left open takes the rest of its statement, so that the next
    /// statement is still read.
    fn close(&mut self, end: Option<usize>, kind: Kind) -> Kind {
        let start = self.at;
        let Some(end) = end.filter(|end| !self.is_runaway(*end)) else {
            let line_ends_statement = |at: &usize| {
                let mut after =
                    self.bytes[at + 1..].iter().filter(|it| !matches!(it, b' ' | b'\t'));
                matches!(after.next(), None | Some(b'\n' | b'\r'))
            };
            let mut semicolons = memchr::memchr_iter(b';', self.rest()).map(|it| start + it);
            self.at = semicolons.find(line_ends_statement).unwrap_or(self.bytes.len());
            return Kind::Unclosed;
        };
        self.at = end;
        let body = &self.text[start..end];
        if !body.is_ascii() && body.contains(REPLACEMENT) && !self.follows_comment_keyword() {
            return Kind::Undecodable;
        }
        kind
    }

    /// Whether the quote that seems to close this one really opens a string of a later statement:
    /// the text between them ends a statement, and a word touches the closing quote.
    fn is_runaway(&self, end: usize) -> bool {
        let body = &self.text[self.at..end];
        let touches_word = self.bytes.get(end).is_some_and(|it| is_name_byte(*it) || *it == b'$');
        touches_word
            && !body.starts_with('$')
            && (body.contains(";\n") || body.contains(";\r\n"))
            && !matches!(self.tokens.last().map(|it| it.keyword), Some(Keyword::AS | Keyword::DO))
    }

    fn follows_comment_keyword(&self) -> bool {
        self.tokens.iter().rev().take(2).any(|token| token.keyword == Keyword::COMMENT)
            || self.tokens.get(self.statement).is_some_and(|it| it.keyword == Keyword::COMMENT)
    }

    fn closing_quote(&self, quote: u8, mut escapes: bool) -> Option<usize> {
        let mut at = self.at + 1;
        let byte = |at: usize| self.bytes.get(at).copied().unwrap_or(b' ');
        loop {
            at += memchr2(quote, b'\\', self.bytes.get(at..)?)?;
            if byte(at) == quote {
                if byte(at + 1) != quote {
                    return Some(at + 1);
                }
                at += 2;
                continue;
            }
            if self.rules.any_vendor && !escapes && byte(at + 1) == quote {
                // `'it\'s'` and `'\''` escape a quote; `'C:\'` does not.
                let after = byte(at + 2);
                escapes =
                    is_name_byte(after) || (after == quote && b",) ;\n".contains(&byte(at + 3)));
            }
            let pair = self.rules.any_vendor && byte(at + 1) == b'\\';
            at += 1 + usize::from(escapes || pair);
        }
    }

    /// With no dialect to go by, `"a"` is a name unless no column is called so, or the script is
    /// Hive's or MySQL's and nowhere uses such quotes for a name.
    pub(super) fn settle_double_quotes(&mut self) {
        let bytes = self.bytes;
        if memchr(b'"', bytes).is_none() {
            return;
        }
        let starts_with = |token: &Token, mark| {
            token.kind == Kind::Quoted && bytes[token.span.start as usize] == mark
        };
        let is_vendors = |pair: &[Token]| {
            starts_with(&pair[0], b'`')
                || matches!(
                    (pair[0].keyword, pair[1].keyword),
                    (Keyword::OVERWRITE, Keyword::TABLE)
                        | (Keyword::LATERAL, Keyword::VIEW)
                        | (Keyword::STORED, Keyword::AS)
                )
        };
        let is_name = |three: &[Token]| {
            starts_with(&three[1], b'"')
                && (three[0].kind == Kind::Dot
                    || three[2].kind == Kind::Dot
                    || matches!(
                        three[0].keyword,
                        Keyword::FROM | Keyword::JOIN | Keyword::INTO | Keyword::TABLE
                    ))
        };
        let has_names = self.tokens.windows(3).any(|it| is_name(it) || starts_with(&it[1], b'['));
        let all_strings = !has_names && self.tokens.windows(2).any(is_vendors);
        for token in self.tokens.iter_mut().filter(|token| !has_names && starts_with(token, b'"')) {
            let text = &self.text[token.span.range()];
            let is_format =
                ["\"%", "\"$.", "\"yyyy-", "\"yyyyMM"].iter().any(|it| text.starts_with(it));
            if all_strings || is_format || !text.contains(char::is_alphanumeric) {
                token.kind = Kind::String;
            }
        }
    }

    /// `[name]`, or the bracket of an array or a subscript.
    pub(super) fn bracket(&mut self) -> Kind {
        if self.rules.bracket_names || (self.rules.any_vendor && self.looks_like_bracket_name()) {
            let mut end = self.find(self.at + 1, b"]");
            while let Some(doubled) = end.filter(|end| self.bytes.get(*end) == Some(&b']')) {
                end = self.find(doubled + 1, b"]");
            }
            return self.close(end, Kind::Quoted);
        }
        self.at += 1;
        Kind::LBracket
    }

    fn looks_like_bracket_name(&self) -> bool {
        let near = &self.rest()[1..self.rest().len().min(130)];
        let Some(body) = memchr(b']', near).map(|end| &near[..end]) else { return false };
        let keyword = self.tokens.last().map_or(Keyword::NONE, |token| token.keyword);
        let is_subscript = self.touches_operand() && !keyword.is_reserved();
        let after_type = self.at > 0 && self.bytes[self.at - 1] == b'>';
        !is_subscript
            && !after_type
            && keyword != Keyword::ARRAY
            && !body.is_empty()
            && !body.iter().any(|byte| b",'\"[(\n*+".contains(byte))
            && (!body.iter().all(u8::is_ascii_digit)
                || body.len() > 1
                || self.previous() == Kind::Dot)
    }

    /// `$tag$ ... $tag$`, or a variable such as `$1`.
    pub(super) fn dollar(&mut self) -> Kind {
        let rest = self.rest();
        let tag = 1 + rest[1..].iter().take_while(|it| is_name_byte(**it)).count();
        // Oracle's `$$PLSQL_UNIT`.
        let is_inquiry = self.rules.oracle_pseudo_columns || rest.starts_with(b"$$PLSQL_");
        if is_inquiry && self.peek(1) == b'$' {
            self.at += 1;
        } else if rest.get(tag) == Some(&b'$') && !self.peek(1).is_ascii_digit() {
            // The contents may be a routine, whose comments can hold any bytes.
            return match self.find(self.at + tag + 1, &rest[..=tag]) {
                Some(end) => {
                    self.at = end;
                    Kind::String
                }
                None => self.close(None, Kind::String),
            };
        }
        self.at += 1;
        if self.peek(0).is_ascii_digit()
            && self.peek(tag - 1) == b'.'
            && self.peek(tag).is_ascii_digit()
        {
            return self.number();
        }
        self.word();
        Kind::Variable
    }
}

/// Where the contents of a string token lie in its text, and the quote that may be escaped there.
pub fn string_body(token: &str) -> (Range<usize>, Option<char>) {
    let length = token.len();
    if let Some(rest) = token.strip_prefix('$') {
        let tag = rest.find('$').unwrap_or(0) + 2;
        return (tag..length - tag, None);
    }
    let open = token.find(['\'', '"']).unwrap_or(0);
    let quote = if token[open..].starts_with('"') { '"' } else { '\'' };
    let is_triple = |mark: &str| token[open..].starts_with(mark) && token.ends_with(mark);
    if open < 3 && token[..open].contains(['q', 'Q']) && token.is_char_boundary(open + 2) {
        (open + 2..(length - 2).max(open + 2), None)
    } else if length >= open + 6 && (is_triple("\"\"\"") || is_triple("'''")) {
        (open + 3..length - 3, Some(quote))
    } else {
        (open + 1..length - 1, Some(quote))
    }
}

/// The value of a string token.
pub fn string_text(token: &str, backslash_escapes: bool) -> Cow<'_, str> {
    let (range, quote) = string_body(token);
    let body = token.get(range).unwrap_or_default();
    let escapes = backslash_escapes || token.starts_with(['e', 'E']);
    let Some(quote) = quote.filter(|quote| body.contains([*quote, '\\'])) else {
        return Cow::Borrowed(body);
    };
    let mut text = String::with_capacity(body.len());
    let mut characters = body.chars().peekable();
    while let Some(character) = characters.next() {
        if character == quote {
            characters.next_if_eq(&quote);
        }
        text.push(match characters.next_if(|_| escapes && character == '\\') {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            escaped => escaped.unwrap_or(character),
        });
    }
    Cow::Owned(text)
}

/// The contents of a quoted name.
pub fn name_text(token: &str) -> Cow<'_, str> {
    let (body, close) = token[1..].split_at(token.len() - 2);
    match body.contains(close) {
        true => Cow::Owned(body.replace(&close.repeat(2), close)),
        false => Cow::Borrowed(body),
    }
}
