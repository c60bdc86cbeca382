//! Reads the clauses after a select list: conditions, grouping, order, windows and INTO.

use fieldline_model::Code;

use super::reader::{Read, Reader};
use crate::{
    ast::{Clause, Expr, Into, Key, Operator, Select, Spanned, TableName},
    lex::{Keyword::*, Kind},
    types::Type,
};

impl Reader<'_, '_> {
    /// The clauses after a select list, in any order.
    pub fn clauses(&mut self, select: &mut Select) -> Read<()> {
        loop {
            let (keyword, next) = (self.keyword(), self.peek(1));
            let mut add = |clause, values: Vec<Spanned>| {
                select.keys.extend(values.into_iter().map(|value| Key { clause, value }));
            };
            match keyword {
                NONE if self.is(Kind::Placeholder) => self.advance(1),
                NONE => return Ok(()),
                WHERE if next.keyword == CURRENT && self.is_at(2, OF) => self.advance(4),
                WHERE | PREWHERE | HAVING | QUALIFY => {
                    self.advance(1);
                    let is_early = matches!(keyword, WHERE | PREWHERE);
                    add(if is_early { Clause::Where } else { Clause::Having }, self.condition()?);
                }
                GROUP => {
                    self.advance(1);
                    self.expect(BY)?;
                    self.group_by(&mut select.keys)?;
                }
                ORDER | SORT | CLUSTER | DISTRIBUTE => {
                    self.advance(1);
                    self.eat(SIBLINGS);
                    self.expect(BY)?;
                    if self.is(ALL) {
                        self.advance(1);
                        self.sort_options()?;
                    } else {
                        add(Clause::OrderBy, self.sort_keys()?);
                    }
                }
                CONNECT | START if matches!(next.keyword, BY | WITH) => {
                    self.advance(2);
                    self.eat(NOCYCLE);
                    add(
                        if keyword == START { Clause::Where } else { Clause::On },
                        self.condition()?,
                    );
                    select.hierarchical = true;
                }
                FROM if select.from.is_empty() && !select.items.is_empty() => {
                    self.advance(1);
                    select.from = self.joins()?;
                }
                LIMIT | OFFSET => {
                    self.advance(1);
                    if !self.eat(ALL) {
                        self.list(|reader| reader.row_count(&mut select.keys))?;
                    }
                    while self.eat_any(&[ROW, ROWS, PERCENT]) || self.eat(Kind::Operator) {}
                    if self.eat(BY) {
                        self.list(Self::expr)?;
                    }
                }
                LATERAL if next.keyword == VIEW => self.more_joins(&mut select.from)?,
                WINDOW => {
                    self.advance(1);
                    select.windows = self.list(|reader| {
                        let name = reader.ident()?;
                        reader.expect(AS)?;
                        match reader.is(Kind::LParen) {
                            true => Ok((name, reader.parenthesised(Self::window)?)),
                            false => Ok((name, reader.window()?)),
                        }
                    })?;
                }
                BULK if next.keyword == COLLECT => self.into = Some(self.receivers()?),
                INTO if !select.items.is_empty() && self.into.is_none() => {
                    self.into = Some(self.receivers()?);
                }
                MODEL if !select.from.is_empty() => self.model(select)?,
                _ if self.idle_clause()? => {}
                _ => return Ok(()),
            }
        }
    }

    /// A condition, cut at its top-level ANDs and ORs so that facts can quote the part that matters.
    /// Placeholders that stand for further conditions are passed over.
    pub fn condition(&mut self) -> Read<Vec<Spanned>> {
        let mut parts = Vec::new();
        loop {
            parts.push(self.conjunct()?);
            while self.eat(Kind::Placeholder) {}
            if !self.eat_any(&[AND, OR]) {
                return Ok(parts);
            }
            if parts.len() > crate::MAX_OPERATORS {
                return Err(self.limit(Code::TooLong, crate::MAX_OPERATORS));
            }
        }
    }

    /// The number after LIMIT or TOP, which matters only where a subquery gives it.
    pub fn row_count(&mut self, keys: &mut Vec<Key>) -> Read<()> {
        if !self.starts_query(0) {
            return if self.previous().keyword == TOP {
                self.skip()
            } else {
                self.term().map(drop)
            };
        }
        keys.push(Key { clause: Clause::Where, value: self.parenthesised(Self::spanned)? });
        Ok(())
    }

    /// Skips a clause that has no bearing on lineage; false if there is none.
    fn idle_clause(&mut self) -> Read<bool> {
        let next = self.peek(1);
        match self.keyword() {
            FETCH if matches!(next.keyword, FIRST | NEXT) && !self.is_at(2, FROM) => {
                self.skip_to(&[ROW, ROWS])?;
                self.advance(1);
                self.eat(ONLY);
            }
            FOR if matches!(next.keyword, XML | JSON) => {
                self.advance(2);
                self.list(|reader| {
                    reader.advance(1);
                    reader.skip_parentheses()?;
                    while reader.eat_any(&[XSINIL, ABSENT, BASE64]) {}
                    Ok(())
                })?;
            }
            FOR if matches!(next.keyword, UPDATE | SHARE | NO | KEY | READ | BROWSE) => {
                self.advance(2);
                while self.eat_any(&[KEY, UPDATE, SHARE, ONLY]) {}
                if self.eat(OF) {
                    self.list(Self::path)?;
                }
                while self.eat_any(&[NOWAIT, SKIP, LOCKED, WAIT]) || self.eat(Kind::Number) {}
            }
            WITH => match next.keyword {
                ROLLUP | CUBE | TOTALS | TIES | UR | CS if !self.is_at(2, AS) => self.advance(2),
                CHECK | READ if matches!(self.peek(2).keyword, OPTION | ONLY) => {
                    self.advance(3);
                    self.advance(if self.is(CONSTRAINT) { 2 } else { 0 });
                }
                _ => return Ok(false),
            },
            LOCK if next.keyword == IN => self.advance(4),
            OPTION if next.kind == Kind::LParen => {
                self.advance(1);
                self.skip()?;
            }
            SETTINGS if self.is_at(2, Kind::Eq) => {
                self.advance(1);
                self.list(Self::expr)?;
            }
            FORMAT if next.kind == Kind::Word && self.peek(2).ends_statement() => self.advance(2),
            SAMPLE | USING if matches!(next.kind, Kind::Number) || next.keyword == SAMPLE => {
                self.advance(2);
                while !self.at_end() && !self.peek(0).closes() && !self.keyword().is_reserved() {
                    self.skip()?;
                }
            }
            EMIT if next.keyword == CHANGES => self.advance(2),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn group_by(&mut self, keys: &mut Vec<Key>) -> Read<()> {
        if self.is(ALL) && !self.starts_operand(self.peek(1))
            || self.is_all(&[ALL, LIMIT])
            || self.is_all(&[ALL, QUALIFY])
        {
            let value = Spanned { expr: Expr::Constant(Type::Unknown), span: self.next().span };
            keys.push(Key { clause: Clause::GroupByAll, value });
            return Ok(());
        }
        self.eat_any(&[ALL, DISTINCT]);
        loop {
            self.eat_all(&[GROUPING, SETS]);
            let first = self.at;
            let mut values = Vec::new();
            self.grouping_element(&mut values, first)?;
            keys.extend(values.into_iter().map(|value| Key { clause: Clause::GroupBy, value }));
            self.sort_options()?;
            if !self.eat(Kind::Comma) && !self.is_all(&[GROUPING, SETS]) {
                return Ok(());
            }
        }
    }

    /// One key, or the keys inside ROLLUP, CUBE or GROUPING SETS.
    fn grouping_element(&mut self, values: &mut Vec<Spanned>, first: usize) -> Read<()> {
        let is_named = matches!(self.keyword(), ROLLUP | CUBE) && self.is_at(1, Kind::LParen);
        let is_set = self.eat_all(&[GROUPING, SETS])
            || (self.at == first && self.previous().keyword == SETS);
        if is_named || is_set {
            self.advance(usize::from(is_named));
            return self.parenthesised_list(|it| it.grouping_element(values, usize::MAX)).map(drop);
        }
        let Spanned { expr, span } = self.spanned()?;
        match expr {
            Expr::Operator(Operator::Tuple, keys) => {
                values.extend(keys.into_iter().map(|expr| Spanned { expr, span }));
            }
            expr => values.push(Spanned { expr, span }),
        }
        Ok(())
    }

    pub fn sort_keys(&mut self) -> Read<Vec<Spanned>> {
        self.list(|reader| {
            let key = reader.spanned()?;
            reader.sort_options().map(|()| key)
        })
    }

    fn sort_options(&mut self) -> Read<()> {
        loop {
            match self.keyword() {
                ASC | DESC => self.advance(1),
                NULLS if matches!(self.peek(1).keyword, FIRST | LAST) => self.advance(2),
                USING if self.is_at(1, Kind::Compare) => self.advance(2),
                WITH if self.is_at(1, FILL) => {
                    self.advance(2);
                    while self.eat_any(&[FROM, TO, STEP]) {
                        self.term()?;
                    }
                }
                INTERPOLATE => {
                    self.advance(1);
                    self.skip_parentheses()?;
                }
                _ => return Ok(()),
            }
        }
    }

    /// `[BULK COLLECT] INTO` a table, variables or a file.
    pub fn receivers(&mut self) -> Read<Into> {
        let mut variables = self.eat_all(&[BULK, COLLECT]);
        self.expect(INTO)?;
        if self.eat_any(&[OUTFILE, DUMPFILE]) {
            let targets = vec![self.file_name()?];
            self.skip_to(&[FROM])?;
            return Ok(Into { targets, temporary: false, variables: false });
        }
        let mut temporary = false;
        while matches!(
            self.keyword(),
            STRICT | TEMP | TEMPORARY | LOCAL | GLOBAL | UNLOGGED | TABLE
        ) && self.peek(1).is_name()
            && (!self.peek(1).keyword.is_reserved() || self.is_at(1, TABLE))
        {
            let keyword = self.next().keyword;
            variables |= keyword == STRICT;
            temporary |= matches!(keyword, TEMP | TEMPORARY);
        }
        let targets = self.list(Self::receiver)?;
        Ok(Into { targets, temporary, variables })
    }

    /// A table, a variable, or an element of a collection.
    pub fn receiver(&mut self) -> Read<TableName> {
        let name = self.object_name()?;
        if self.is(Kind::LParen) && self.previous().touches(self.peek(0)) && !self.rules.transact {
            self.skip()?;
        }
        Ok(name)
    }
}
