//! Reads the clauses that reshape a table: PIVOT, UNPIVOT, MATCH_RECOGNIZE and MODEL.

use std::mem;

use fieldline_model::Name;

use super::reader::{Read, Reader};
use crate::{
    ast::{
        Clause, Expr, Factor, FactorKind, Ident, Item, Join, Key, Match, Operator, Pivot, Select,
        Spanned, Unpivot,
    },
    dialect::PivotNames,
    lex::{Keyword::*, Kind},
};

impl Reader<'_, '_> {
    pub fn starts_reshaping(&self) -> bool {
        matches!(self.keyword(), PIVOT | UNPIVOT | MATCH_RECOGNIZE)
            && (self.is_at(1, Kind::LParen)
                || matches!(self.peek(1).keyword, INCLUDE | EXCLUDE | XML))
    }

    pub fn reshaped(&mut self, input: Vec<Join>) -> Read<Factor> {
        self.wrap()?;
        let first = self.at;
        let keyword = self.next().keyword;
        while self.eat_any(&[INCLUDE, EXCLUDE, NULLS, XML]) {}
        let kind = self.parenthesised(|reader| {
            Ok(match keyword {
                PIVOT => FactorKind::Pivot(input, Box::new(reader.pivot()?)),
                UNPIVOT => FactorKind::Unpivot(input, Box::new(reader.unpivot()?)),
                _ => FactorKind::Match(input, Box::new(reader.match_recognize()?)),
            })
        })?;
        let mut factor = Factor::new(kind, self.span_from(first));
        self.factor_alias(&mut factor)?;
        Ok(factor)
    }

    fn pivot(&mut self) -> Read<Pivot> {
        let mut pivot = Pivot { aggregates: self.list(Self::aliased)?, ..Pivot::default() };
        self.expect(FOR)?;
        while !self.is(Kind::RParen) && !self.at_end() {
            if self.eat_all(&[GROUP, BY]) {
                pivot.group_by = Some(self.list(Self::item)?);
            } else if self.is(DEFAULT) {
                self.skip_to(&[])?;
            } else {
                self.pivot_key(&mut pivot)?;
            }
        }
        Ok(pivot)
    }

    fn aliased(&mut self) -> Read<(Spanned, Option<Ident>)> {
        Ok((self.spanned()?, self.alias(false)?))
    }

    /// `key IN (values)`. Several keys give a column for each combination.
    fn pivot_key(&mut self, pivot: &mut Pivot) -> Read<()> {
        let first = self.at;
        pivot.keys.push(Spanned { expr: self.term()?, span: self.span_from(first) });
        if !self.eat(IN) {
            return Ok(());
        }
        if self.starts_query(0) {
            pivot.values_from = Some(self.spanned()?);
        } else if self.is_at(1, ANY) || !self.is(Kind::LParen) {
            self.skip()?;
        } else {
            let values = self.parenthesised_list(Self::pivot_value)?;
            let combine = |before: &Name| {
                values.iter().map(|it| format!("{before}_{it}").into()).collect::<Vec<_>>()
            };
            pivot.values = match pivot.values.is_empty() {
                true => values.clone(),
                false => pivot.values.iter().flat_map(combine).take(100_000).collect(),
            };
        }
        Ok(())
    }

    /// The spelling of a value in the name of its column.
    fn pivot_value(&mut self) -> Read<Name> {
        let first = self.at;
        self.expr()?;
        let tokens = &self.tokens[first..self.at];
        if let Some(alias) = self.alias(false)? {
            return Ok(alias.name);
        }
        let keeps_quotes = self.rules.pivot_names == PivotNames::QuotedValue;
        let parts = tokens
            .iter()
            .filter(|it| it.is_name() || matches!(it.kind, Kind::String | Kind::Number));
        let spell = |token| match self.text(token) {
            text if keeps_quotes && text.starts_with('\'') => Name::new(text),
            _ => self.ident_of(token).name,
        };
        Ok(parts.map(spell).collect::<Vec<_>>().join("_").into())
    }

    fn unpivot(&mut self) -> Read<Unpivot> {
        let values = self.one_or_list(Self::ident)?;
        self.expect(FOR)?;
        let names = self.one_or_list(Self::ident)?;
        self.expect(IN)?;
        Ok(Unpivot { values, names, groups: self.parenthesised_list(Self::unpivot_group)? })
    }

    fn unpivot_group(&mut self) -> Read<Vec<Spanned>> {
        let group = self.one_or_list(|reader| {
            let first = reader.at;
            match reader.star()? {
                Some(star) => Ok(Spanned { expr: Expr::Star(star), span: reader.span_from(first) }),
                None => reader.spanned(),
            }
        })?;
        if self.eat(AS)
            || !matches!(self.kind(), Kind::Comma | Kind::RParen)
                && !self.is(INTO)
                && !self.at_end()
        {
            self.eat(Kind::Minus);
            self.skip()?;
        }
        Ok(group)
    }

    /// DuckDB's `PIVOT t ON k USING sum(v)` and `UNPIVOT t ON a, b INTO NAME n VALUE v`.
    pub fn pivot_statement(&mut self) -> Read<Factor> {
        let first = self.at;
        let keyword = self.next().keyword;
        let input = vec![Join::cross(self.nested(Self::factor)?)];
        if keyword == UNPIVOT {
            self.expect(ON)?;
            let groups = self.list(Self::unpivot_group)?;
            let span = self.span_from(first);
            let named = |name: &str| vec![Ident { name: name.into(), span, quoted: false }];
            let mut unpivot = Unpivot { values: named("value"), names: named("name"), groups };
            if self.eat_all(&[INTO, NAME]) {
                unpivot.names = vec![self.ident()?];
                self.eat_any(&[VALUE, VALUES]);
                unpivot.values = self.list(Self::ident)?;
            }
            return Ok(Factor::new(FactorKind::Unpivot(input, Box::new(unpivot)), span));
        }
        let mut pivot = Box::<Pivot>::default();
        if self.eat(ON) {
            self.list(|reader| reader.pivot_key(&mut pivot))?;
        }
        if self.eat(USING) {
            pivot.aggregates = self.list(Self::aliased)?;
        }
        if self.eat_all(&[GROUP, BY]) {
            pivot.group_by = Some(self.list(Self::item)?);
        }
        Ok(Factor::new(FactorKind::Pivot(input, pivot), self.span_from(first)))
    }

    fn match_recognize(&mut self) -> Read<Match> {
        let mut found = Match::default();
        loop {
            match self.keyword() {
                PARTITION => {
                    self.advance(2);
                    found.groups = self.match_keys()?;
                }
                ORDER => {
                    self.advance(2);
                    let keys = self.sort_keys()?.into_iter();
                    found.keys.extend(keys.map(|value| Key { clause: Clause::OrderBy, value }));
                }
                MEASURES => {
                    self.advance(1);
                    found.items.extend(self.list(|reader| {
                        reader.eat_any(&[RUNNING, FINAL]);
                        reader.item()
                    })?);
                }
                PATTERN | SUBSET => {
                    let start = self.at + 1;
                    self.advance(1);
                    self.skip_to(&[DEFINE])?;
                    let symbols = self.tokens[start..self.at].iter().filter(|it| it.is_name());
                    found.symbols.extend(symbols.map(|token| self.ident_of(token)));
                }
                DEFINE => {
                    self.advance(1);
                    found.keys.extend(self.list(|reader| {
                        reader.ident()?;
                        reader.expect(AS)?;
                        Ok(Key { clause: Clause::Where, value: reader.spanned()? })
                    })?);
                }
                ONE | ALL | AFTER => {
                    found.all_rows |= self.is(ALL);
                    self.skip_to(&[PATTERN])?;
                }
                _ => return Ok(found),
            }
        }
    }

    /// Keys that group the rows and also come out as columns.
    fn match_keys(&mut self) -> Read<Vec<Item>> {
        self.list(|reader| {
            let value = reader.spanned()?;
            let is_alias = reader.is(AS) || reader.keyword() == NONE;
            let aliases =
                if is_alias { reader.alias(false)?.into_iter().collect() } else { Vec::new() };
            Ok(Item::Expr { value, aliases })
        })
    }

    /// Oracle's MODEL clause, which turns the query read so far into its input.
    pub fn model(&mut self, select: &mut Select) -> Read<()> {
        self.wrap()?;
        let first = self.at;
        let mut model = Box::new(Match { keys: mem::take(&mut select.keys), ..Match::default() });
        self.advance(1);
        self.skip_to(&[PARTITION, DIMENSION])?;
        while self.eat_any(&[PARTITION, DIMENSION]) {
            self.expect(BY)?;
            model.groups.extend(self.parenthesised(Self::match_keys)?);
        }
        self.expect(MEASURES)?;
        model.items.extend(self.parenthesised_list(Self::item)?);
        while !self.at_end()
            && (!self.is(Kind::LParen) || matches!(self.previous().keyword, ITERATE | UNTIL))
        {
            self.skip()?;
        }
        let close = self.peek(0).close as usize;
        self.parenthesised_list(|reader| {
            while reader.eat_any(&[UPSERT, UPDATE, ALL]) {}
            let measure = reader.ident()?;
            while !reader.eat(Kind::Eq) && reader.at < close {
                reader.skip()?;
            }
            // Inside `measure[...]` only the measure feeds the value.
            let (start, mut mentioned) = (reader.at, Vec::new());
            while !reader.is(Kind::Comma) && reader.at < close {
                if reader.peek(0).is_name() && reader.is_at(1, Kind::LBracket) {
                    mentioned.push(Expr::Name(vec![reader.ident()?]));
                    reader.skip()?;
                } else {
                    reader.advance(1);
                }
            }
            let expr = Expr::Operator(Operator::Other, mentioned);
            model.rules.push((measure, Spanned { expr, span: reader.span_from(start) }));
            Ok(())
        })?;
        let kind = FactorKind::Match(mem::take(&mut select.from), model);
        select.from.push(Join::cross(Factor::new(kind, self.span_from(first))));
        Ok(())
    }
}
