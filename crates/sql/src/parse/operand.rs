//! Reads the operands of an expression: names, literals, variables and subqueries.

use super::reader::{Read, Reader};
use crate::{
    ast::{Expr, Factor, Operator, Query, Star},
    functions::is_date_part,
    lex::{Keyword::*, Kind, Token},
    types::Type,
};

impl Reader<'_, '_> {
    /// The operand here; none where a bracket, a prefix operator or CASE is left to `sqlparser`.
    pub fn operand(&mut self) -> Read<Option<Expr>> {
        let (token, next) = (self.peek(0), self.peek(1));
        let expr = match token.kind {
            Kind::Word if token.keyword != NONE => return self.keyword_operand(),
            Kind::Placeholder if !matches!(next.kind, Kind::Dot | Kind::LParen) => {
                Expr::Placeholder(self.next().span)
            }
            // T-SQL's `geography::Point(...)`.
            Kind::Word
                if next.kind == Kind::DoubleColon
                    && self.is_at(3, Kind::LParen)
                    && !self.is_type_name(self.peek(2))
                    && (self.rules.transact
                        || self.text(token).eq_ignore_ascii_case("geography")) =>
            {
                self.advance(2);
                self.name_or_call()?
            }
            // PostgreSQL's `@ x`, `|/ x` and `||/ x`.
            Kind::Operator | Kind::Concat
                if self.text(token) == "@" || next.kind == Kind::Slash =>
            {
                self.advance(1 + usize::from(next.kind == Kind::Slash));
                Expr::Operator(Operator::Other, vec![self.nested(Self::term)?])
            }
            Kind::LParen if self.is_field_of_name() => {
                let mut path = self.parenthesised(Self::path)?;
                self.advance(1);
                path.push(self.ident()?);
                Expr::Field(path)
            }
            Kind::Word
                if next.kind == Kind::String
                    && (self.is_type_name(token) || self.is_character_set(token)) =>
            {
                self.typed_literal()
            }
            Kind::Word | Kind::Quoted | Kind::Placeholder => self.name_or_call()?,
            Kind::Number | Kind::String if self.is_duration() => {
                self.advance(2);
                Expr::Constant(Type::Unknown)
            }
            Kind::Number => Expr::Number(self.next().span),
            // Rows of VALUES then need no operator parser.
            Kind::Minus if next.kind == Kind::Number => {
                self.advance(2);
                Expr::Number(self.span_from(self.at - 2))
            }
            Kind::String if next.kind == Kind::Dot => self.name_or_call()?,
            Kind::String => self.strings(),
            Kind::Variable => self.variable()?,
            Kind::Colon if token.touches(next) => {
                self.advance(1);
                match next.kind {
                    Kind::Number => Expr::Number(self.next().span),
                    _ => self.variable()?,
                }
            }
            Kind::LParen if self.fills_parentheses_with_query() => self.subquery()?,
            Kind::LParen if self.is_named_value() => self.parenthesised(|reader| {
                let value = reader.spanned()?;
                reader.expect(AS)?;
                Ok(Expr::Named(reader.ident()?, Box::new(value)))
            })?,
            // ODBC's `{fn f(a)}` and `{d '2020-01-01'}`.
            Kind::LBrace if next.kind == Kind::Word && !self.is_at(2, Kind::Colon) => {
                self.advance(2);
                let inner = self.nested(Self::expr)?;
                self.expect(Kind::RBrace)?;
                inner
            }
            Kind::LBrace if next.kind == Kind::Star || self.is_at(3, Kind::Star) => {
                self.advance(1);
                let star = self.star()?.ok_or_else(|| self.unexpected())?;
                self.expect(Kind::RBrace)?;
                Expr::Operator(Operator::Other, vec![Expr::Star(star)])
            }
            Kind::LBracket if self.is_comprehension() => self.comprehension()?,
            Kind::Star if self.previous().kind == Kind::LBracket => {
                self.advance(1);
                Expr::Constant(Type::Unknown)
            }
            Kind::LParen if next.kind == Kind::RParen => {
                self.advance(2);
                Expr::Operator(Operator::Tuple, Vec::new())
            }
            Kind::LParen
            | Kind::LBracket
            | Kind::LBrace
            | Kind::Plus
            | Kind::Minus
            | Kind::Bang
            | Kind::Tilde => return Ok(None),
            _ => return Err(self.unexpected()),
        };
        Ok(Some(expr))
    }

    fn keyword_operand(&mut self) -> Read<Option<Expr>> {
        let (token, next) = (self.peek(0), self.peek(1));
        let is_qualifier = next.kind == Kind::Dot && token.touches(next);
        let constant = |reader: &mut Self, data_type| {
            reader.advance(1);
            Expr::Constant(data_type)
        };
        let expr = match token.keyword {
            _ if is_qualifier => self.name_or_call()?,
            CASE | NOT => return Ok(None),
            SELECT | SEL | WITH | VALUES | FROM | TABLE if self.fills_parentheses_with_query() => {
                self.subquery()?
            }
            NULL | DEFAULT if next.kind != Kind::LParen => constant(self, Type::Literal),
            TRUE | FALSE => constant(self, Type::Boolean),
            EXISTS if self.starts_query(1) => {
                self.advance(1);
                Expr::Exists(Box::new(self.parenthesised(Self::query)?))
            }
            INTERVAL if self.starts_operand(next) && !self.is_interval_call() => self.interval()?,
            ANY | SOME | ALL if next.kind == Kind::LParen && self.follows_comparison() => {
                self.advance(1);
                Expr::Operator(Operator::Other, vec![self.nested(Self::term)?])
            }
            SYMMETRIC | ASYMMETRIC | PRIOR | CONNECT_BY_ROOT | BINARY | APPROXIMATE
                if self.starts_operand(next) && !matches!(next.kind, Kind::Plus | Kind::Minus) =>
            {
                self.advance(1);
                Expr::Operator(Operator::Other, vec![self.nested(Self::term)?])
            }
            NEXT if next.keyword == VALUE && self.is_at(2, FOR) => {
                self.advance(3);
                self.object_name()?;
                Expr::Constant(Type::Unknown)
            }
            CURRENT if matches!(next.keyword, DATE | TIME | TIMESTAMP) => {
                self.advance(1);
                constant(self, Type::Unknown)
            }
            ARRAY | MAP | STRUCT | MULTISET | LIST if self.is_collection_literal() => {
                self.advance(1);
                if self.text(next).starts_with('<') {
                    self.skip_angles()?;
                }
                Expr::Operator(Operator::Other, vec![self.nested(Self::term)?])
            }
            TIME | TIMESTAMP if next.keyword == WITH || next.keyword == WITHOUT => {
                match self.attempt(|it| it.data_type().and_then(|_| it.expect(Kind::String))) {
                    Some(()) => Expr::Constant(Type::Timestamp),
                    None => self.name_or_call()?,
                }
            }
            _ if next.kind == Kind::String && self.is_type_name(token) => self.typed_literal(),
            DATE | TIMESTAMP if next.kind == Kind::Placeholder => self.typed_literal(),
            LEFT | RIGHT | VALUES | EXISTS | DEFAULT | TABLE | IS | LIKE
                if next.kind == Kind::LParen =>
            {
                self.name_or_call()?
            }
            keyword if keyword.is_reserved() && !self.is_reserved_name() => {
                return Err(self.unexpected());
            }
            _ => self.name_or_call()?,
        };
        Ok(Some(expr))
    }

    /// Whether a reserved word is used as a column, as lenient engines allow.
    fn is_reserved_name(&self) -> bool {
        let next = self.peek(1);
        !matches!(self.keyword(), FROM | SELECT | WHERE | AND | OR | AS | ON | WHEN | THEN | ELSE)
            && (matches!(next.kind, Kind::Comma | Kind::Eq | Kind::RParen | Kind::Compare)
                || matches!(next.keyword, AS | FROM))
    }

    pub fn starts_operand(&self, token: &Token) -> bool {
        match token.kind {
            Kind::Word => {
                !token.keyword.is_reserved() || matches!(token.keyword, CASE | NULL | NOT)
            }
            Kind::Quoted
            | Kind::String
            | Kind::Number
            | Kind::Variable
            | Kind::Placeholder
            | Kind::LParen
            | Kind::LBracket
            | Kind::Plus
            | Kind::Minus
            | Kind::Colon => true,
            _ => false,
        }
    }

    /// The `3 DAYS` of `d - 3 DAYS`.
    fn is_duration(&self) -> bool {
        let unit = self.text(self.peek(1));
        let is_alias =
            !unit.ends_with(['s', 'S']) && (self.is_at(2, Kind::Comma) || self.is_at(2, FROM));
        matches!(self.previous().kind, Kind::Plus | Kind::Minus)
            && self.is_at(1, Kind::Word)
            && is_date_part(unit)
            && !is_alias
    }

    /// `(a).b` or `(t.a).b`.
    fn is_field_of_name(&self) -> bool {
        let close = (self.peek(0).close as usize).saturating_sub(self.at);
        (close == 2 || close == 4 && self.is_at(2, Kind::Dot))
            && self.is_at(close + 1, Kind::Dot)
            && self.peek(1).is_name()
            && self.peek(close + 2).is_name()
            && !self.is_at(close + 3, Kind::LParen)
    }

    /// ClickHouse's `(a + b AS total)`.
    fn is_named_value(&self) -> bool {
        let before_name = (self.peek(0).close as usize).saturating_sub(2);
        before_name > self.at + 1
            && self.token(before_name).keyword == AS
            && (self.rules.clickhouse_forms || self.rules.any_vendor)
            && (!self.starts_query(0)
                || self.after_group(1).keyword == AS && self.is_at(1, Kind::LParen))
    }

    fn follows_comparison(&self) -> bool {
        let before = self.previous();
        matches!(before.kind, Kind::Eq | Kind::Compare | Kind::Tilde)
            || matches!(before.keyword, LIKE | ILIKE | RLIKE)
    }

    fn is_collection_literal(&self) -> bool {
        let next = self.peek(1);
        let is_typed = self.text(next) == "<"
            && self.peek(0).touches(next)
            && self.peek(2).is_name()
            && !self.is(LIST);
        let is_list =
            self.is(ARRAY) || self.is_at(3, Kind::Comma) || !self.is_at(3, Kind::RBracket);
        is_typed || next.kind == Kind::LBrace || (next.kind == Kind::LBracket && is_list)
    }

    pub fn is_type_name(&self, token: &Token) -> bool {
        Type::parse(self.text(token), self.rules) != Type::Unknown
            || matches!(token.keyword, JSON | JSONB | UUID | XML | INET | ARRAY | MAP | STRUCT)
    }

    /// The `_binary` of MySQL's `_binary 'a'`.
    fn is_character_set(&self, token: &Token) -> bool {
        ["_binary", "_utf", "_latin", "_gb", "_ascii"]
            .iter()
            .any(|it| self.text(token).starts_with(it))
    }

    fn typed_literal(&mut self) -> Expr {
        let data_type = Type::parse(self.text(self.peek(0)), self.rules);
        self.advance(2);
        Expr::Constant(data_type)
    }

    /// A string, with those that continue it.
    fn strings(&mut self) -> Expr {
        let mut pieces = vec![Expr::String(self.next().span)];
        let is_alias = |it: &Self| it.is_at(1, Kind::Comma) || it.is_at(1, FROM);
        while self.is(Kind::String) && (self.peek(0).starts_line || !is_alias(self)) {
            pieces.push(Expr::String(self.next().span));
        }
        // Teradata's `'00'XC`.
        if self.is(Kind::Word) && self.previous().touches(self.peek(0)) && self.rules.teradata_forms
        {
            self.advance(1);
        }
        if pieces.len() == 1 { pieces.remove(0) } else { Expr::Operator(Operator::Concat, pieces) }
    }

    fn variable(&mut self) -> Read<Expr> {
        let first = self.at;
        let path = self.path()?;
        if self.is(Kind::LParen) && path.len() > 1 {
            return self.call(path, first);
        }
        Ok(Expr::Variable(path))
    }

    fn name_or_call(&mut self) -> Read<Expr> {
        let first = self.at;
        let path = self.path()?;
        if self.is(Kind::LParen) {
            if self.is_at(1, Kind::Plus) && self.is_at(2, Kind::RParen) {
                self.advance(3);
            } else if !self.is_teradata_conversion() {
                return self.call(path, first);
            }
        } else if self.is(Kind::Dot) && self.is_at(1, Kind::Star) {
            self.advance(2);
            let star = Star { qualifier: path, span: self.span_from(first), ..Star::default() };
            return Ok(Expr::Star(Box::new(star)));
        } else if self.is(Kind::Operator) && self.is_cursor_attribute() {
            self.advance(2);
            return Ok(Expr::Constant(Type::Unknown));
        } else if self.rules.clickhouse_forms && self.token(first.saturating_sub(1)).keyword == IN {
            self.at = first;
            let table = Factor::table(self.table_name()?);
            return Ok(Expr::Exists(Box::new(Query::all_of(table))));
        }
        Ok(Expr::Name(path))
    }

    fn is_teradata_conversion(&self) -> bool {
        let (inside, after) = (self.peek(1), self.peek(2));
        let is_type = || {
            self.is_type_name(inside)
                && !self.previous().touches(self.peek(0))
                && matches!(after.kind, Kind::LParen | Kind::RParen | Kind::Comma)
        };
        self.grammar.is_teradata_phrase(self.at) || (self.rules.teradata_forms && is_type())
    }

    /// `cursor%NOTFOUND`, `SQL%ROWCOUNT`.
    fn is_cursor_attribute(&self) -> bool {
        matches!(self.peek(1).keyword, FOUND | NOTFOUND | ROWCOUNT | ISOPEN | BULK_ROWCOUNT)
    }

    /// Whether a query runs from here to the bracket that closes the one just before. Asking here,
    /// not at that bracket, serves `(query)`, `IN (query)` and `ANY (query)` alike.
    fn fills_parentheses_with_query(&self) -> bool {
        let continues_query = || {
            let after = self.after_group(0).keyword;
            matches!(after, UNION | EXCEPT | INTERSECT | MINUS | ORDER | LIMIT)
        };
        self.at > 0
            && self.previous().kind == Kind::LParen
            && (!self.is(Kind::LParen) || continues_query())
            && self.starts_query(0)
    }

    fn subquery(&mut self) -> Read<Expr> {
        Ok(Expr::Subquery(Box::new(self.nested(Self::query)?)))
    }

    /// MySQL's function `INTERVAL(n, a, b)`, as against `INTERVAL (a + b) DAY`.
    fn is_interval_call(&self) -> bool {
        self.is_at(1, Kind::LParen) && !is_date_part(self.text(self.after_group(1)))
    }

    fn interval(&mut self) -> Read<Expr> {
        let first = self.at;
        self.advance(1);
        let mut amounts = Vec::new();
        loop {
            let is_signed = matches!(self.kind(), Kind::Plus | Kind::Minus);
            amounts.push(match self.kind() {
                Kind::String => Expr::String(self.next().span),
                Kind::Number if self.is_at(1, Kind::Word) => Expr::Number(self.next().span),
                Kind::Minus | Kind::Plus
                    if matches!(self.peek(1).kind, Kind::Number | Kind::String)
                        && is_date_part(self.text(self.peek(2))) =>
                {
                    self.advance(2);
                    Expr::Constant(Type::Literal)
                }
                _ => self.nested(Self::term)?,
            });
            if !self.is(Kind::Word) || !is_date_part(self.text(self.peek(0))) {
                if is_signed && amounts.len() == 1 {
                    // A column named `interval`, in a sum.
                    amounts.push(Expr::Name(vec![self.ident_of(self.token(first))]));
                }
                break;
            }
            self.advance(1);
            self.skip_parentheses()?;
            if self.eat(TO) {
                self.advance(1);
                self.skip_parentheses()?;
            }
            let is_amount = matches!(self.kind(), Kind::Number | Kind::String);
            if !is_amount || !is_date_part(self.text(self.peek(1))) {
                break;
            }
        }
        Ok(Expr::Operator(Operator::Other, amounts))
    }

    /// DuckDB's `[f(x) FOR x IN list IF condition]`.
    fn is_comprehension(&self) -> bool {
        let mut at = self.at + 1;
        while at < self.peek(0).close as usize && self.token(at).kind != Kind::Comma {
            if self.token(at).keyword == FOR {
                return true;
            }
            at = at.max(self.token(at).close as usize) + 1;
        }
        false
    }

    fn comprehension(&mut self) -> Read<Expr> {
        self.nested(|reader| {
            reader.advance(1);
            let mut body = vec![reader.expr()?];
            reader.expect(FOR)?;
            let parameters = reader.list(Self::ident)?;
            reader.expect(IN)?;
            let list = reader.expr()?;
            if reader.eat(IF) {
                body.push(reader.expr()?);
            }
            reader.expect(Kind::RBracket)?;
            let body = Box::new(Expr::Operator(Operator::Other, body));
            Ok(Expr::Operator(Operator::Other, vec![list, Expr::Lambda(parameters, body)]))
        })
    }
}
