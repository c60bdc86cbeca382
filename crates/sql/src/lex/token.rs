//! The token: a kind and a range of bytes, with no text of its own.

use fieldline_model::Span;

use super::Keyword;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Set for an unquoted word that does not follow a dot.
    pub keyword: Keyword,
    pub starts_line: bool,
    pub span: Span,
    /// For an opening bracket, the index of the closing one; 0 if there is none.
    pub close: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Quoted,
    String,
    Number,
    /// `@name`, `$1`, `?` and other values that arrive at run time.
    Variable,
    /// A whole word that a template fills in, such as `${name}`.
    Placeholder,
    /// A line for the client, or a setting with a free-text value.
    Command,
    LParen,
    RParen,
    LBracket,
    RBracket,
    LBrace,
    RBrace,
    Comma,
    Dot,
    Colon,
    DoubleColon,
    /// `:=`
    Assign,
    /// `->`
    Arrow,
    /// `=>`
    FatArrow,
    /// `|>`
    Pipe,
    Eq,
    /// Any comparison but `=`.
    Compare,
    Plus,
    Minus,
    Star,
    Slash,
    Concat,
    Bang,
    Tilde,
    /// Any other operator.
    Operator,
    /// A quote or comment that is never closed.
    Unclosed,
    Undecodable,
    Invalid,
    Semicolon,
    /// `GO`, a lone `/`, or the text that `DELIMITER` named.
    Batch,
    End,
}

impl Token {
    pub fn ends_statement(&self) -> bool {
        matches!(self.kind, Kind::Semicolon | Kind::Batch | Kind::End)
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, Kind::LParen | Kind::LBracket | Kind::LBrace)
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, Kind::RParen | Kind::RBracket | Kind::RBrace)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted | Kind::Placeholder)
    }

    /// Whether no space separates this token from the next.
    pub fn touches(&self, next: &Token) -> bool {
        self.span.end == next.span.start
    }
}
