//! Reads the operators that `sqlparser` lacks, or reads only for some vendors.

use sqlparser::dialect::Precedence;

use super::reader::{Read, Reader};
use crate::{
    ast::{Expr, Operator, Spanned},
    lex::{Keyword::*, Kind, Token},
    types::Type,
};

use super::{operators::Grammar, raise::chain};

impl Grammar {
    /// The precedence of an operator that `sqlparser` lacks or reads only for some vendors.
    pub fn own_precedence(&self, at: usize) -> Option<Precedence> {
        let rules = &self.source.rules;
        let (token, next) = (self.token(at), self.token(at + 1));
        let has_operand = || {
            !next.ends_statement()
                && !next.closes()
                && next.kind != Kind::Comma
                && !next.keyword.is_reserved()
        };
        Some(match (token.kind, token.keyword) {
            (Kind::DoubleColon, _) => Precedence::DoubleColon,
            (Kind::LParen, _) if next.keyword == NAMED => Precedence::Is,
            (Kind::LParen, _) if rules.teradata_forms || self.is_teradata_phrase(at) => {
                Precedence::DoubleColon
            }
            (Kind::Variable, _) if next.kind == Kind::DoubleColon => Precedence::DoubleColon,
            (Kind::Variable, _) if self.source.slice(token.span) == "?" && has_operand() => {
                Precedence::PgOther
            }
            // Oracle allows `! =`, `< >` and `> =`.
            (Kind::Bang | Kind::Compare, _) if matches!(next.kind, Kind::Eq | Kind::Compare) => {
                Precedence::Eq
            }
            // PostgreSQL's own operators, such as `&<` and `OPERATOR(s.+)`.
            (Kind::Operator | Kind::Pipe, _) if is_symbol(next) && token.touches(next) => {
                Precedence::PgOther
            }
            (Kind::Compare | Kind::Concat | Kind::Tilde, _)
                if is_symbol(next) && token.touches(next) =>
            {
                Precedence::PgOther
            }
            (_, OPERATOR) if next.kind == Kind::LParen => Precedence::PgOther,
            (_, DIV | MOD) if has_operand() => Precedence::MulDivModOp,
            (_, GLOB | MATCH | MATCH_ANY | MATCH_ALL | MATCH_PHRASE | CONTAINS)
                if has_operand() =>
            {
                Precedence::Like
            }
            (_, EQ | NE | LT | LE | GT | GE)
                if (rules.teradata_forms || rules.any_vendor)
                    && has_operand()
                    && !next.keyword.may_start_clause() =>
            {
                Precedence::Eq
            }
            (_, ISNULL) if next.kind != Kind::LParen => Precedence::Is,
            (_, SOUNDS) if next.keyword == LIKE => Precedence::Like,
            (_, MEMBER | SUBMULTISET) if next.keyword == OF => Precedence::Like,
            (_, NOT) if next.kind == Kind::Eq => Precedence::Eq,
            (_, NOT) if matches!(next.keyword, MEMBER | SUBMULTISET | GLOB | MATCH) => {
                Precedence::Like
            }
            (_, AT) if next.keyword == LOCAL => Precedence::AtTz,
            (_, MULTISET) if matches!(next.keyword, UNION | EXCEPT | INTERSECT) => {
                Precedence::PlusMinus
            }
            (_, YEAR | YEARS | MONTH | MONTHS | DAY | DAYS | HOUR | MINUTE)
                if next.keyword == TO
                    || (next.kind == Kind::LParen && self.token(at + 4).keyword == TO) =>
            {
                Precedence::DoubleColon
            }
            _ => return None,
        })
    }

    /// Whether the `(` at `at` opens Teradata's `(FORMAT 'x')`, `(DATE, TITLE 'x')` or their like.
    pub fn is_teradata_phrase(&self, at: usize) -> bool {
        let is_phrase = |at: usize| match (self.token(at).keyword, self.token(at + 1)) {
            (FORMAT | TITLE, next) => next.kind == Kind::String,
            (NAMED, next) => next.is_name() && !next.keyword.is_reserved(),
            (NOT, next) => next.keyword == CASESPECIFIC,
            (keyword, _) => keyword == CASESPECIFIC,
        };
        is_phrase(at + 1) || (self.token(at + 2).kind == Kind::Comma && is_phrase(at + 3))
    }
}

impl Reader<'_, '_> {
    /// An operator of [`Grammar::own_precedence`], or IS.
    pub fn own_operator(&mut self, left: Expr, precedence: u8) -> Read<Expr> {
        let token = self.peek(0);
        if token.kind == Kind::LParen {
            let name = self.is_at(1, NAMED).then(|| self.ident_of(self.peek(2)));
            self.skip()?;
            let ends_item =
                matches!(self.kind(), Kind::Comma | Kind::RParen) || self.is(FROM) || self.at_end();
            if let Some(name) = name.filter(|_| ends_item) {
                let span = name.span;
                return Ok(Expr::Named(name, Box::new(Spanned { expr: left, span })));
            }
            return Ok(cast(left, Type::Unknown));
        }
        self.advance(1);
        let mut operands = Vec::new();
        match token.keyword {
            _ if token.kind == Kind::DoubleColon || self.eat(Kind::DoubleColon) => {
                let data_type = self.data_type()?;
                return Ok(cast(left, Type::parse(self.source.slice(data_type), self.rules)));
            }
            IS => {
                self.eat(NOT);
                if self.eat(OF) {
                    self.eat(TYPE);
                    self.skip()?;
                } else if self.eat(JSON) {
                    while self.eat_any(&[VALUE, SCALAR, ARRAY, OBJECT, STRICT]) {}
                } else if !self.eat_any(&[NULL, UNKNOWN, EMPTY, NAN, INFINITE, NORMALIZED]) {
                    self.eat_all(&[DISTINCT, FROM]);
                    operands.push(self.term()?);
                }
            }
            ISNULL => {}
            AT => self.advance(1),
            YEAR | YEARS | MONTH | MONTHS | DAY | DAYS | HOUR | MINUTE => {
                self.skip_parentheses()?;
                self.advance(2);
                self.skip_parentheses()?;
                return Ok(cast(left, Type::Unknown));
            }
            // ClickHouse's `a ? b : c`, or PostgreSQL's `json ? key`.
            _ if token.kind == Kind::Variable && self.rules.ternary => {
                operands.push(self.nested(Self::expr)?);
                if self.eat(Kind::Colon) {
                    operands.push(self.nested(Self::expr)?);
                }
            }
            _ => {
                while self.eat_any(&[
                    MEMBER,
                    SUBMULTISET,
                    OF,
                    GLOB,
                    MATCH,
                    LIKE,
                    UNION,
                    EXCEPT,
                    INTERSECT,
                    ALL,
                    DISTINCT,
                ]) {}
                while is_symbol(self.peek(0))
                    && (self.text(self.peek(0)) != "@" || self.previous().touches(self.peek(0)))
                {
                    self.advance(1);
                }
                if token.keyword == OPERATOR {
                    self.skip()?;
                }
                operands.push(self.expr_above(precedence)?);
            }
        }
        let operator = if token.keyword == IS { Operator::Predicate } else { Operator::Other };
        Ok(chain(left, operator, operands.into_iter()))
    }
}

fn is_symbol(token: &Token) -> bool {
    matches!(token.kind, Kind::Eq | Kind::Compare | Kind::Operator | Kind::Concat | Kind::Pipe)
}

/// A cast of a cast replaces it, so that a chain of them adds no depth.
fn cast(value: Expr, target: Type) -> Expr {
    match value {
        Expr::Cast(inner, _) => Expr::Cast(inner, target),
        value => Expr::Cast(Box::new(value), target),
    }
}
