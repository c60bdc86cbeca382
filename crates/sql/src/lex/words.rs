//! Reads names, placeholders and numbers.

use memchr::memchr;

use super::{Keyword, Kind, Lexer};

impl Lexer<'_> {
    pub(super) fn word_or_prefixed_string(&mut self) -> Kind {
        let start = self.at;
        let kind = self.word();
        let quote = self.peek(0);
        if quote == b'\'' || (quote == b'"' && self.rules.double_quoted_strings) {
            let prefix = &self.bytes[start..self.at];
            let known = ["n", "e", "x", "b", "r", "q", "u", "nq", "rb", "br"];
            if prefix[0] == b'_'
                || known.iter().any(|it| it.as_bytes().eq_ignore_ascii_case(prefix))
            {
                return self.quoted(quote, prefix);
            }
        }
        kind
    }

    /// A run of name characters and placeholders.
    pub(super) fn word(&mut self) -> Kind {
        let (mut plain, mut filled) = (false, false);
        loop {
            let length = self.rest().iter().take_while(|it| is_ascii_name_byte(**it)).count();
            self.at += length;
            plain |= length > 0;
            let byte = self.peek(0);
            if !matches!(byte, b'$' | b'{' | b'&' | b'#' | b'@' | 0x80..) || self.at_delimiter() {
                break;
            }
            if let Some(end) = self.placeholder_end() {
                (self.at, filled) = (end, true);
            } else if let Some(length) = self.name_character(byte) {
                (self.at, plain) = (self.at + length, true);
            } else {
                break;
            }
        }
        if filled && !plain { Kind::Placeholder } else { Kind::Word }
    }

    /// The length of the character here, if it may stand in a name.
    fn name_character(&self, byte: u8) -> Option<usize> {
        match byte {
            b'$' if self.peek(1) != b'$' => Some(1),
            b'#' if self.rules.hash_in_names => Some(1),
            0x80.. => {
                let character = self.text[self.at..].chars().next()?;
                let punctuation = matches!(character,
                    '\u{2000}'..='\u{206F}' | '\u{3000}'..='\u{3003}' | '\u{FEFF}' | '\u{FFFD}'
                    | '，' | '（' | '）' | '；' | '：');
                (!punctuation && !character.is_whitespace()).then(|| character.len_utf8())
            }
            _ => None,
        }
    }

    /// The end of the `${x}`, `#{x}`, `$(x)`, `{{ x }}`, `{x}`, `@x@` or `&x` that starts here.
    pub(super) fn placeholder_end(&mut self) -> Option<usize> {
        let rest = self.rest();
        let near = &rest[..rest.len().min(MAX_PLACEHOLDER_BYTES)];
        let name = |from: usize| near[from..].iter().take_while(|it| is_name_byte(**it)).count();
        let length = match near {
            [b'{', b'{', ..] => return self.find(self.at + 2, b"}}"),
            [b'$' | b'#', b'{', ..] => {
                let mut depth = 0;
                1 + near.iter().take_while(|it| **it != b'\n').position(|&byte| {
                    depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                    byte == b'}' && depth == 0
                })?
            }
            [b'$', b'(', ..] if near.get(2 + name(2)) == Some(&b')') => 3 + name(2),
            [b'{', ..] if name(1) > 0 && near.get(1 + name(1)) == Some(&b'}') => 2 + name(1),
            [b'{', ..] if self.rules.clickhouse_forms && near.get(1 + name(1)) == Some(&b':') => {
                1 + memchr(b'}', near)?
            }
            [b'@', ..]
                if name(1) > 0 && near.get(1 + name(1)) == Some(&b'@') && !self.rules.transact =>
            {
                2 + name(1)
            }
            [b'&', ..] if self.rules.sqlplus => {
                let marks = 1 + usize::from(near.get(1) == Some(&b'&'));
                let end = marks + name(marks);
                // Elsewhere, `a&b` and `a &b` are a bitwise AND.
                let is_operator = self.rules.any_vendor && self.follows_value();
                if end == marks || is_operator {
                    return None;
                }
                // A dot ends the name, and is dropped with it: `&schema..table`.
                end + usize::from(near[end..].starts_with(b".."))
            }
            _ => return None,
        };
        Some(self.at + length)
    }

    fn follows_value(&self) -> bool {
        match self.at.checked_sub(1).map(|before| self.bytes[before]) {
            Some(b'_') => false,
            Some(byte) if is_name_byte(byte) => true,
            _ => self.tokens.last().is_some_and(|token| {
                let plain_name = token.is_name() && token.keyword == Keyword::NONE;
                plain_name || token.closes() || token.kind == Kind::Number
            }),
        }
    }

    /// The length of `%s` or `%(name)s` where no operand comes before it.
    pub(super) fn format_mark_length(&self) -> usize {
        let after_operand = self.tokens.last().is_some_and(|token| {
            let plain_name = token.is_name() && !token.keyword.is_reserved();
            plain_name || token.closes() || matches!(token.kind, Kind::Number | Kind::Variable)
        });
        let name = match self.peek(1) {
            b'(' => 2 + self.rest()[2..].iter().take_while(|it| is_name_byte(**it)).count(),
            _ => 0,
        };
        let marked =
            matches!(self.peek(1 + name), b's' | b'd') && !is_ascii_name_byte(self.peek(2 + name));
        if marked && !after_operand { 2 + name } else { 0 }
    }

    pub(super) fn number(&mut self) -> Kind {
        let start = self.at;
        let digits = |lexer: &mut Self| {
            lexer.at += lexer.rest().iter().take_while(|it| it.is_ascii_digit()).count();
        };
        if self.previous() == Kind::Dot && self.bytes[start - 1] == b'.' {
            let is_range = start > 1 && self.bytes[start - 2] == b'.';
            if !is_range && self.peek(0) != b'.' {
                return self.word();
            }
        }
        digits(self);
        let whole = self.peek(0) != b'.' || self.peek(1) == b'.';
        if !whole {
            self.at += 1;
            digits(self);
        }
        let sign = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
            digits(self);
        }
        let end = self.at;
        if !is_name_byte(self.peek(0)) {
            return Kind::Number;
        }
        self.word();
        let suffix = self.bytes[end..self.at].to_ascii_lowercase();
        let is_number = matches!(&suffix[..], b"l" | b"s" | b"y" | b"d" | b"f" | b"bd")
            || suffix.iter().all(|it| it.is_ascii_digit() || *it == b'_')
            || (&self.bytes[start..end] == b"0" && matches!(suffix[0], b'x' | b'b'));
        if is_number {
            Kind::Number
        } else if whole && self.rules.digit_names {
            Kind::Word
        } else {
            self.at = end;
            Kind::Number
        }
    }

    pub(super) fn non_ascii(&mut self) -> Option<Kind> {
        if self.name_character(self.peek(0)).is_some() {
            return Some(self.word());
        }
        let character = self.text[self.at..].chars().next()?;
        self.at += character.len_utf8();
        match character {
            '\u{FFFD}' => Some(Kind::Undecodable),
            '\u{FEFF}' | '\u{200B}'..='\u{200F}' => None,
            _ => (!character.is_whitespace()).then_some(Kind::Invalid),
        }
    }
}

/// A one-line placeholder is never longer than this.
const MAX_PLACEHOLDER_BYTES: usize = 256;

fn is_ascii_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

pub fn is_name_byte(byte: u8) -> bool {
    is_ascii_name_byte(byte) || !byte.is_ascii()
}
