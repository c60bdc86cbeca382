//! A cursor over the tokens of one statement, on which every part of the grammar is written.

use std::sync::Arc;

use fieldline_model::{Code, Name, Span};
use smol_str::ToSmolStr;
use sqlparser::parser::Parser;

use super::operators::Grammar;
use crate::{
    MAX_DEPTH,
    ast::{Into, Problem},
    dialect::Rules,
    lex::{Keyword, Kind, Token},
    source::Source,
};

pub type Read<T> = Result<T, Box<Problem>>;

pub struct Reader<'r, 'p> {
    pub grammar: &'r Grammar,
    pub operators: &'r mut Parser<'p>,
    pub source: &'r Arc<Source>,
    pub rules: &'r Rules,
    /// The source's tokens, up to the `;` that ends this statement.
    pub tokens: &'r [Token],
    pub at: usize,
    /// An INTO clause can stand at several places of a query; it is left here for the statement.
    pub into: Option<Into>,
}

/// A keyword or a kind of token.
pub trait Pattern: Copy {
    fn matches(self, token: &Token) -> bool;
    fn spelling(self) -> &'static str;
}

impl Pattern for Keyword {
    fn matches(self, token: &Token) -> bool {
        token.keyword == self
    }

    fn spelling(self) -> &'static str {
        self.name()
    }
}

impl Pattern for Kind {
    fn matches(self, token: &Token) -> bool {
        token.kind == self
    }

    fn spelling(self) -> &'static str {
        match self {
            Kind::LParen => "(",
            Kind::RParen => ")",
            Kind::Eq => "=",
            Kind::Comma => ",",
            _ => "",
        }
    }
}

impl<'r, 'p> Reader<'r, 'p> {
    pub fn new(grammar: &'r Grammar, operators: &'r mut Parser<'p>, at: usize) -> Self {
        let source = &grammar.source;
        let tokens = &source.tokens[..=grammar.last];
        Reader { grammar, operators, source, rules: &source.rules, tokens, at, into: None }
    }

    pub fn token(&self, index: usize) -> &'r Token {
        &self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub fn peek(&self, ahead: usize) -> &'r Token {
        self.token(self.at + ahead)
    }

    pub fn previous(&self) -> &'r Token {
        self.token(self.at.saturating_sub(1))
    }

    pub fn keyword(&self) -> Keyword {
        self.peek(0).keyword
    }

    pub fn kind(&self) -> Kind {
        self.peek(0).kind
    }

    pub fn text(&self, token: &Token) -> &'r str {
        self.source.slice(token.span)
    }

    pub fn at_end(&self) -> bool {
        self.at + 1 >= self.tokens.len()
    }

    pub fn is(&self, pattern: impl Pattern) -> bool {
        pattern.matches(self.peek(0))
    }

    pub fn is_at(&self, ahead: usize, pattern: impl Pattern) -> bool {
        pattern.matches(self.peek(ahead))
    }

    pub fn is_all(&self, keywords: &[Keyword]) -> bool {
        keywords.iter().enumerate().all(|(ahead, keyword)| self.is_at(ahead, *keyword))
    }

    pub fn next(&mut self) -> &'r Token {
        let token = self.peek(0);
        self.advance(1);
        token
    }

    pub fn advance(&mut self, count: usize) {
        self.at = (self.at + count).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, pattern: impl Pattern) -> bool {
        let found = self.is(pattern);
        self.advance(usize::from(found));
        found
    }

    pub fn eat_all(&mut self, keywords: &[Keyword]) -> bool {
        let found = self.is_all(keywords);
        self.advance(if found { keywords.len() } else { 0 });
        found
    }

    pub fn eat_any(&mut self, keywords: &[Keyword]) -> bool {
        let found = keywords.contains(&self.keyword());
        self.advance(usize::from(found));
        found
    }

    pub fn expect(&mut self, pattern: impl Pattern) -> Read<()> {
        if self.eat(pattern) {
            return Ok(());
        }
        let mut problem = self.unexpected();
        if problem.code == Code::UnexpectedToken && !pattern.spelling().is_empty() {
            problem.code = Code::MissingToken;
            problem.arguments.insert(0, Name::new_static(pattern.spelling()));
        }
        Err(problem)
    }

    /// From the start of the token at `first` to the end of the last one read.
    pub fn span_from(&self, first: usize) -> Span {
        let start = self.token(first).span.start;
        Span { start, end: self.previous().span.end.max(start) }
    }

    /// The token after the bracket that closes the one `ahead`.
    pub fn after_group(&self, ahead: usize) -> &'r Token {
        match self.peek(ahead).close {
            0 => self.token(usize::MAX),
            close => self.token(close as usize + 1),
        }
    }

    /// Skips one token, or a whole bracketed group.
    pub fn skip(&mut self) -> Read<()> {
        let token = self.peek(0);
        match token.close {
            0 if token.opens() => return Err(self.problem(Code::Unclosed, token)),
            0 => self.advance(1),
            close => self.at = close as usize + 1,
        }
        Ok(())
    }

    /// Skips a parenthesised group if one starts here.
    pub fn skip_parentheses(&mut self) -> Read<()> {
        if self.is(Kind::LParen) { self.skip() } else { Ok(()) }
    }

    /// Skips to the comma or bracket that ends this element of a list.
    pub fn skip_element(&mut self) -> Read<()> {
        while !self.at_end() && !self.is(Kind::Comma) && !self.peek(0).closes() {
            self.skip()?;
        }
        Ok(())
    }

    /// Skips to one of `keywords`, outside brackets; false if there is none.
    pub fn skip_to(&mut self, keywords: &[Keyword]) -> Read<bool> {
        while !keywords.contains(&self.keyword()) {
            if self.at_end() || self.peek(0).closes() {
                return Ok(false);
            }
            self.skip()?;
        }
        Ok(true)
    }

    pub fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(Kind::Comma) && !self.is(Kind::RParen) {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    pub fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let open = self.peek(0);
        self.expect(Kind::LParen)?;
        let value = self.nested(inside)?;
        if self.at_end() {
            return Err(self.problem(Code::Unclosed, open));
        }
        if self.eat(Kind::RParen) { Ok(value) } else { Err(self.unexpected()) }
    }

    /// `(a, b)`, or `()`.
    pub fn parenthesised_list<T>(
        &mut self,
        element: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        self.parenthesised(|it| if it.is(Kind::RParen) { Ok(Vec::new()) } else { it.list(element) })
    }

    /// `(a, b)`, or a lone `a`.
    pub fn one_or_list<T>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        if self.is(Kind::LParen) {
            self.parenthesised_list(element)
        } else {
            Ok(vec![element(self)?])
        }
    }

    /// Reads something that recurses, within the limit on depth.
    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let depth = self.grammar.depth.get();
        if depth >= MAX_DEPTH {
            return Err(self.limit(Code::TooDeep, MAX_DEPTH));
        }
        self.grammar.depth.set(depth + 1);
        let value = inside(self);
        self.grammar.depth.set(depth);
        value
    }

    /// Counts a step that deepens the tree without recursing here.
    pub fn wrap(&self) -> Read<()> {
        match self.grammar.wraps.replace(self.grammar.wraps.get() + 1) {
            MAX_DEPTH.. => Err(self.limit(Code::TooDeep, MAX_DEPTH)),
            _ => Ok(()),
        }
    }

    /// Reads something that may not be there, and goes back if it is not.
    pub fn attempt<T>(&mut self, inside: impl FnOnce(&mut Self) -> Read<T>) -> Option<T> {
        let start = self.at;
        let value = inside(self).ok();
        if value.is_none() {
            self.at = start;
        }
        value
    }

    pub fn unexpected(&self) -> Box<Problem> {
        self.unexpected_at(self.at)
    }

    pub fn unexpected_at(&self, index: usize) -> Box<Problem> {
        let token = self.token(index);
        match token.kind {
            Kind::Unclosed => {
                let text = self.text(token);
                let mark = text.find(['\'', '"', '`', '[', '$', '*', '#', '%']).unwrap_or(0);
                let end = token.span.start + text.ceil_char_boundary(mark + 1) as u32;
                self.problem(Code::Unclosed, &Token { span: Span { end, ..token.span }, ..*token })
            }
            Kind::Undecodable => {
                Box::new(Problem { code: Code::Undecodable, span: token.span, arguments: vec![] })
            }
            _ if token.ends_statement() => self.problem(Code::UnexpectedEnd, self.previous()),
            _ => self.problem(Code::UnexpectedToken, token),
        }
    }

    /// A problem whose message quotes a token.
    pub fn problem(&self, code: Code, token: &Token) -> Box<Problem> {
        let quoted = self.text(token).chars().take_while(|it| *it != '\n').take(60).collect();
        Box::new(Problem { code, span: token.span, arguments: vec![quoted] })
    }

    pub fn limit(&self, code: Code, limit: usize) -> Box<Problem> {
        Box::new(Problem { code, span: self.peek(0).span, arguments: vec![limit.to_smolstr()] })
    }
}
