//! Reads function calls, with the words that vendors put between and after their arguments.

use super::reader::{Read, Reader};
use crate::{
    ast::{Call, Expr, Factor, Ident, Window},
    functions::{self, DatePartAt},
    lex::{Keyword::*, Kind},
    names,
    types::Type,
};

impl Reader<'_, '_> {
    /// A call, from the `(` after its name; the name started at token `first`.
    pub fn call(&mut self, path: Vec<Ident>, first: usize) -> Read<Expr> {
        let function = path.last().map(|it| names::key(&it.name)).unwrap_or_default();
        match function.as_str() {
            "cast" | "try_cast" | "safe_cast" | "trycast" | "treat" | "xmlcast" => {
                return self.parenthesised(Self::cast);
            }
            "identifier" if self.is_at(1, Kind::String) && self.is_at(2, Kind::RParen) => {
                let (span, name) = (self.peek(1).span, self.parenthesised(Self::string)?);
                let part = |part: &str| {
                    let (bare, quoted) = (part.trim_matches(['"', '`']), part.starts_with('"'));
                    Ident { name: self.rules.case.column(bare, quoted), span, quoted }
                };
                return Ok(Expr::Name(name.split('.').map(part).collect()));
            }
            "xmlnamespaces" => return self.skip().map(|()| Expr::Constant(Type::Unknown)),
            "convert" | "try_convert" => return self.parenthesised(Self::convert),
            _ => {}
        }
        let mut call = Box::new(Call { function, path, ..Call::default() });
        self.parenthesised(|reader| reader.arguments(&mut call))?;
        // ClickHouse's `quantile(0.9)(x)`, and PL/SQL's `list(i)(j)`.
        if self.is(Kind::LParen)
            && self.previous().touches(self.peek(0))
            && !self.rules.teradata_forms
        {
            self.parenthesised(|reader| reader.arguments(&mut call))?;
        }
        self.call_suffixes(&mut call)?;
        if self.is(Kind::Dot) && self.peek(1).is_name() {
            call.field = Some(self.ident_of(self.peek(1)));
        }
        call.span = self.span_from(first);
        Ok(Expr::Call(call))
    }

    fn cast(&mut self) -> Read<Expr> {
        let value = self.expr()?;
        let mut target = Type::Unknown;
        if self.eat(AS) {
            let data_type = self.data_type()?;
            target = Type::parse(self.source.slice(data_type), self.rules);
        } else if !self.is(Kind::Comma) {
            self.expect(AS)?;
        }
        self.skip_to(&[])?;
        Ok(Expr::Cast(Box::new(value), target))
    }

    fn convert(&mut self) -> Read<Expr> {
        let type_first = self.rules.convert_type_first
            || (self.rules.any_vendor && self.is_type_name(self.peek(0)));
        let mut target = Type::Unknown;
        if type_first {
            let data_type = self.data_type()?;
            target = Type::parse(self.source.slice(data_type), self.rules);
            self.expect(Kind::Comma)?;
        }
        let value = self.expr()?;
        self.skip_to(&[])?;
        Ok(Expr::Cast(Box::new(value), target))
    }

    pub fn arguments(&mut self, call: &mut Call) -> Read<()> {
        if self.starts_query(0) && !self.is(Kind::LParen) && !self.is(TABLE) {
            call.arguments.push(Expr::Subquery(Box::new(self.query()?)));
            return Ok(());
        }
        for position in 0.. {
            if self.is(Kind::RParen) {
                break;
            }
            self.argument(call, position)?;
            self.argument_suffixes(call)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(())
    }

    fn argument(&mut self, call: &mut Call, position: usize) -> Read<()> {
        if self.is_word_argument(call, position) {
            return self.skip().and_then(|()| self.skip_parentheses());
        }
        if self.is(DISTINCT) || self.is(ALL) {
            call.distinct |= self.next().keyword == DISTINCT;
        }
        let next = self.peek(1);
        let is_marked = next.keyword == FROM
            || (self.starts_operand(next)
                && !matches!(next.kind, Kind::Plus | Kind::Minus | Kind::LBracket | Kind::Colon));
        match self.keyword() {
            BOTH | LEADING | TRAILING if is_marked => self.advance(1),
            UNIQUE | KEY | VARIADIC | DOCUMENT | CONTENT | RUNNING | FINAL | BULK
                if is_marked && next.keyword != FROM && next.kind != Kind::LParen =>
            {
                self.advance(1);
            }
            _ => {}
        }
        if matches!(self.peek(1).kind, Kind::FatArrow | Kind::Assign) && !self.is(Kind::Variable) {
            call.labels.push((call.arguments.len(), self.ident()?));
            self.advance(1);
        }
        let argument = match self.keyword() {
            FROM | ORDER | PARTITION
                if !self.is_at(1, Kind::Comma) && !self.is_at(1, Kind::RParen) =>
            {
                return Ok(());
            }
            MODEL | CONNECTION if self.peek(1).is_name() && !self.peek(1).keyword.is_reserved() => {
                self.advance(1);
                return self.object_name().map(drop);
            }
            TABLE
                if self.is_at(1, Kind::LParen) && !self.is_at(2, Kind::Word)
                    || self.starts_query(2) && self.is(TABLE) =>
            {
                self.advance(1);
                self.expr()?
            }
            TABLE => {
                self.advance(1);
                let name = self.one_or_list(Self::table_name)?.pop();
                Expr::Table(Box::new(Factor::table(name.ok_or_else(|| self.unexpected())?)))
            }
            _ => match (self.star()?, self.lambda_parameters()?) {
                (Some(star), _) => Expr::Star(star),
                (_, Some(parameters)) => Expr::Lambda(parameters, Box::new(self.expr()?)),
                _ => self.expr()?,
            },
        };
        call.arguments.push(argument);
        Ok(())
    }

    /// Whether the argument here is a date part or another bare word that names no column.
    fn is_word_argument(&mut self, call: &Call, position: usize) -> bool {
        let (token, next) = (self.peek(0), self.peek(1));
        if !token.is_name() {
            return false;
        }
        match (call.function.as_str(), position) {
            ("extract", 0) if next.keyword == FROM || self.after_group(1).keyword == FROM => {
                return true;
            }
            ("xmlelement" | "xmlpi", 0) => {
                self.advance(usize::from(token.keyword == NAME && next.is_name()));
                return true;
            }
            ("get_format", 0) | ("normalize", 1) | ("identity", 0) => return true,
            _ => {}
        }
        let Some(place) = functions::date_part_at(&call.function) else { return false };
        let (word, is_last) = (self.text(token), next.kind == Kind::RParen);
        let is_alone = is_last || next.kind == Kind::Comma;
        let is_part = functions::is_date_part(word);
        let is_any_part =
            is_part || self.rules.short_date_parts && functions::is_short_date_part(word);
        match (place, position) {
            (DatePartAt::First, 0) => is_alone && (is_any_part || self.rules.transact),
            (DatePartAt::FirstOfThree, 0) => {
                is_alone && (is_any_part || self.rules.transact) && self.count_arguments() >= 3
            }
            (DatePartAt::FirstOrLast, 0) => {
                let last = self.token(self.previous().close.saturating_sub(1) as usize);
                let ends_with_part =
                    functions::is_date_part(self.text(last)) || self.is_at(2, WEEK);
                let is_first = !(self.rules.date_part_last && ends_with_part);
                is_alone && !is_last && is_any_part && is_first
            }
            (DatePartAt::FirstOrLast, _)
                if !self.rules.date_part_last && !self.rules.colon_paths =>
            {
                false
            }
            (DatePartAt::FirstOrLast, _) if call.arguments.len() < position => false,
            (DatePartAt::FirstOrLast | DatePartAt::Last, 1..) => {
                let follows_string = matches!(call.arguments.first(), Some(Expr::String(_)));
                let is_in_place = position == 1 + usize::from(call.function.ends_with("diff"));
                is_part
                    && is_in_place
                    && (is_alone || token.keyword == WEEK)
                    && !(follows_string && position == 1)
            }
            _ => false,
        }
    }

    fn count_arguments(&self) -> usize {
        let (mut at, mut count) = (self.at, 1);
        while at < self.tokens.len() && !self.token(at).closes() && count < 3 {
            count += usize::from(self.token(at).kind == Kind::Comma);
            at = at.max(self.token(at).close as usize) + 1;
        }
        count
    }

    /// The `x ->`, `(x, y) ->` or `LAMBDA x:` that starts a lambda.
    pub fn lambda_parameters(&mut self) -> Read<Option<Vec<Ident>>> {
        if !self.rules.lambdas {
            return Ok(None);
        }
        if self.is(LAMBDA) && self.peek(1).is_name() && !self.peek(1).keyword.is_reserved() {
            self.advance(1);
            let parameters = self.list(Self::ident)?;
            return self.expect(Kind::Colon).map(|()| Some(parameters));
        }
        let arrow = match self.kind() {
            Kind::LParen => self.peek(0).close as usize + 1,
            Kind::Word | Kind::Quoted if self.is_at(1, Kind::Word) => self.at + 2,
            Kind::Word | Kind::Quoted => self.at + 1,
            _ => return Ok(None),
        };
        let reads_json = self.rules.json_arrows
            && matches!(self.token(arrow + 1).kind, Kind::String | Kind::Number)
            && !self.is(Kind::LParen)
            && !matches!(
                self.token(arrow + 2).kind,
                Kind::Concat | Kind::Star | Kind::Plus | Kind::Minus | Kind::Slash
            );
        if self.token(arrow).kind != Kind::Arrow || reads_json || arrow <= self.at {
            return Ok(None);
        }
        let parameters = match self.is(Kind::LParen) {
            true => self.attempt(Self::column_list),
            false => (arrow == self.at + 1 || self.is_type_name(self.peek(1)))
                .then(|| vec![self.ident_of(self.peek(0))]),
        };
        self.at = if parameters.is_some() { arrow + 1 } else { self.at };
        Ok(parameters)
    }

    fn argument_suffixes(&mut self, call: &mut Call) -> Read<()> {
        loop {
            match self.keyword() {
                _ if self.eat(Kind::Colon) => call.arguments.push(self.expr()?),
                AS => {
                    self.advance(1);
                    let label = self.peek(0);
                    match label.kind {
                        Kind::String => self.advance(1),
                        _ => self.data_type().map(drop)?,
                    }
                    call.labels
                        .push((call.arguments.len().saturating_sub(1), self.ident_of(label)));
                }
                PASSING => {
                    self.advance(if self.is_at(1, BY) { 3 } else { 1 });
                    call.arguments.push(self.expr()?);
                }
                FROM | FOR | PLACING | VALUE | SEPARATOR | DEFAULT | LIMIT | OFFSET | SIMILAR
                | ESCAPE => {
                    self.advance(1);
                    call.arguments.push(self.expr()?);
                }
                ORDER | PARTITION | GROUP if self.is_at(1, BY) => {
                    call.aggregates = true;
                    self.advance(2);
                    call.modifiers.extend(self.sort_keys()?.into_iter().map(|key| key.expr));
                }
                WHERE | HAVING => {
                    self.advance(1);
                    self.eat_any(&[MAX, MIN]);
                    call.modifiers.push(self.expr()?);
                }
                COLUMNS => self.declared_columns(&mut call.columns)?,
                IGNORE | RESPECT | ON | NULL | ABSENT | RETURNING | WITH | WITHOUT | OMIT
                | KEEP | ERROR | EMPTY | TRUE | FALSE | FORMAT | PRETTY | ASC | DESC | USING
                | INDENT | NO | WELLFORMED | PRESERVE | STRIP | ENCODING | VERSION | IN
                | EXCLUDE | STRICT | UNKNOWN | TRUNCATE | TO => {
                    self.advance(1);
                    while !self.at_end() && !self.is(Kind::Comma) && !self.peek(0).closes() {
                        if matches!(self.keyword(), ORDER | COLUMNS | PASSING | LIMIT | HAVING) {
                            break;
                        }
                        self.skip()?;
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    /// The `COLUMNS (...)` of JSON_TABLE and XMLTABLE, nested ones included.
    fn declared_columns(&mut self, columns: &mut Vec<Ident>) -> Read<()> {
        self.expect(COLUMNS)?;
        let mut column = |reader: &mut Self| {
            if reader.is(NESTED) && reader.skip_to(&[COLUMNS])? {
                return reader.declared_columns(columns);
            }
            columns.push(reader.ident()?);
            reader.skip_element()
        };
        match self.is(Kind::LParen) {
            true => self.parenthesised_list(&mut column).map(drop),
            false => self.list(&mut column).map(drop),
        }
    }

    fn call_suffixes(&mut self, call: &mut Call) -> Read<()> {
        loop {
            let has_group = self.is_at(1, Kind::LParen);
            match self.keyword() {
                WITHIN if self.is_at(1, GROUP) || self.is_at(1, DISTINCT) => {
                    self.advance(2);
                    call.aggregates = true;
                    call.modifiers.extend(self.parenthesised(Self::window)?.keys);
                }
                KEEP if has_group => {
                    self.advance(1);
                    call.aggregates = true;
                    call.modifiers.extend(self.parenthesised(|reader| {
                        reader.skip_to(&[ORDER])?;
                        reader.window().map(|window| window.keys)
                    })?);
                }
                FILTER | AGAINST if has_group => {
                    call.aggregates |= self.next().keyword == FILTER;
                    call.modifiers.push(self.parenthesised(|reader| {
                        reader.eat(WHERE);
                        let condition = if call.aggregates { reader.expr() } else { reader.term() };
                        reader.skip_to(&[]).and(condition)
                    })?);
                }
                IGNORE | RESPECT if self.is_at(1, NULLS) => self.advance(2),
                FROM if matches!(self.peek(1).keyword, FIRST | LAST)
                    && matches!(self.peek(2).keyword, OVER | IGNORE | RESPECT) =>
                {
                    self.advance(2);
                }
                OVER if has_group => {
                    self.advance(1);
                    call.window = Some(self.parenthesised(Self::window)?);
                }
                OVER if self.peek(1).is_name() && !self.peek(1).keyword.is_reserved() => {
                    self.advance(1);
                    call.window = Some(Window { base: Some(self.ident()?), keys: Vec::new() });
                }
                _ => return Ok(()),
            }
        }
    }

    /// The inside of `OVER (...)`.
    pub fn window(&mut self) -> Read<Window> {
        let mut window = Window::default();
        let is_frame = |reader: &Self| matches!(reader.keyword(), ROWS | RANGE | GROUPS);
        if self.peek(0).is_name() && !self.is_at(1, BY) && !is_frame(self) {
            window.base = Some(self.ident()?);
        }
        while matches!(self.keyword(), PARTITION | ORDER | DISTRIBUTE | SORT | CLUSTER) {
            self.advance(1);
            self.expect(BY)?;
            window.keys.extend(self.sort_keys()?.into_iter().map(|key| key.expr));
        }
        if self.eat_all(&[RESET, WHEN]) {
            window.keys.push(self.expr()?);
        }
        if is_frame(self) {
            self.skip_to(&[])?;
        }
        Ok(window)
    }
}
