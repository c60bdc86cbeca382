//! Reads INSERT, with the multi-table forms of Hive and Oracle.

use fieldline_model::StatementType;

use super::reader::{Read, Reader};
use crate::{
    ast::{
        Body, Clause, Expr, Factor, FactorKind, Ident, Insert, Item, Join, Key, Query, Select,
        Spanned, TableName, Write,
    },
    lex::{Keyword::*, Kind},
};

impl Reader<'_, '_> {
    /// INSERT, REPLACE or UPSERT into one table.
    pub fn insert(&mut self) -> Read<Insert> {
        let mut insert = self.insert_header()?;
        let first = self.at;
        match self.keyword() {
            DEFAULT => self.advance(2),
            FORMAT => self.at = self.tokens.len() - 1,
            EXEC | EXECUTE => insert.exec = Some(Box::new(self.execute()?)),
            FROM if self.is_at(1, INFILE) => {
                self.advance(2);
                insert.query = Some(Query::all_of(Factor::table(self.file_name()?)));
                self.skip_to(&[])?;
            }
            SET => {
                self.advance(1);
                let mut values = Vec::new();
                for mut assignment in self.assignments()? {
                    insert.columns.extend(assignment.targets.pop().and_then(|mut it| it.pop()));
                    values.push(vec![assignment.value]);
                }
                insert.query = Some(Query::of(Body::Values(values), self.span_from(first)));
            }
            _ if self.rules.teradata_forms && self.is(Kind::LParen) && !self.starts_query(0) => {
                self.skip()?;
            }
            _ => insert.query = Some(self.query()?),
        }
        self.upsert(&mut insert)?;
        insert.returning.extend(self.returning()?);
        Ok(insert)
    }

    /// From the verb to where the rows start.
    fn insert_header(&mut self) -> Read<Insert> {
        self.advance(1);
        if self.eat(OR) {
            self.advance(1);
        }
        self.change_modifiers()?;
        let overwrite = self.eat(OVERWRITE);
        self.eat(INTO);
        if self.eat_all(&[LOCAL, DIRECTORY])
            || self.is(DIRECTORY) && !self.is_at(1, Kind::Dot) && self.eat(DIRECTORY)
        {
            let target = self.directory()?;
            return Ok(Insert { overwrite, ..Insert::new(StatementType::Insert, target, None) });
        }
        if !self.is_at(1, Kind::LParen) && !self.is_at(1, Kind::Dot) && !self.starts_query(1) {
            self.eat(TABLE);
        }
        let is_function = self.is(FUNCTION) && self.is_at(2, Kind::LParen) && self.eat(FUNCTION)
            || self.is(FILES) && self.is_at(2, Kind::String);
        let mut columns = Vec::new();
        let target = match is_function {
            true => self.located_table()?.ok_or_else(|| self.unexpected())?,
            false => self.insert_target(&mut columns)?,
        };
        let mut insert =
            Insert { overwrite, columns, ..Insert::new(StatementType::Insert, target, None) };
        self.insert_options(&mut insert)?;
        Ok(insert)
    }

    /// A table, or Oracle's `(SELECT a, b FROM t)`.
    fn insert_target(&mut self, columns: &mut Vec<Ident>) -> Read<TableName> {
        if !self.starts_query(0) || !self.is(Kind::LParen) {
            return self.table_name();
        }
        let problem = self.unexpected();
        let Body::Select(mut select) = self.parenthesised(Self::query)?.body else {
            return Err(problem);
        };
        for item in select.items {
            if let Item::Expr { value: Spanned { expr: Expr::Name(mut path), .. }, .. } = item {
                columns.extend(path.pop());
            }
        }
        match select.from.pop().map(|join| join.factor.kind) {
            Some(FactorKind::Table(name)) if select.from.is_empty() => Ok(name),
            _ => Err(problem),
        }
    }

    fn directory(&mut self) -> Read<TableName> {
        let mut path = self.is(Kind::String).then(|| self.file_name()).transpose()?;
        while !self.starts_query(0) && !self.at_end() {
            if self.is(WITH) || self.eat(OPTIONS) {
                let span = self.peek(0).span;
                let option = self.options()?.into_iter().find(|(key, _)| key == "path");
                path = path.or(option.map(|(_, path)| TableName::file(&path, span)));
            } else {
                self.skip()?;
                self.eat_all(&[WITH, SERDEPROPERTIES]);
            }
        }
        path.ok_or_else(|| self.unexpected())
    }

    fn insert_options(&mut self, insert: &mut Insert) -> Read<()> {
        loop {
            let next = self.peek(1);
            match self.keyword() {
                PARTITION | SUBPARTITION | PARTITIONS if next.kind == Kind::LParen => {
                    self.advance(1);
                    let is_numbered = self
                        .text(self.peek(1))
                        .strip_prefix('p')
                        .is_some_and(|it| it.parse::<u64>().is_ok());
                    let is_listed = self.rules.any_vendor
                        && is_numbered
                        && self.is_at(2, Kind::RParen)
                        && self.token(self.at - 2).keyword != TABLE;
                    match self.rules.named_partitions || is_listed || self.is_at(1, Kind::Star) {
                        true => self.skip()?,
                        false => insert.partition = self.parenthesised_list(Self::partition_key)?,
                    }
                }
                PARTITION if matches!(next.keyword, BY | FOR) => {
                    self.advance(2);
                    self.expr()?;
                }
                TEMPORARY if next.keyword == PARTITION => self.advance(1),
                IF => self.advance(if next.keyword == NOT { 3 } else { 2 }),
                WITH if next.keyword == LABEL && !self.is_at(2, AS) => self.advance(3),
                WITH if next.keyword == SCHEMA && self.is_at(2, EVOLUTION) => self.advance(3),
                WITH | OPTIONS | PROPERTIES if next.kind == Kind::LParen => {
                    self.advance(1);
                    self.skip()?;
                }
                BY => {
                    insert.by_name = next.keyword == NAME;
                    self.advance(2);
                }
                OVERRIDING => self.advance(3),
                REPLACE if matches!(next.keyword, WHERE | USING | ON) => {
                    self.advance(2);
                    self.expr()?;
                }
                SETTINGS => {
                    self.advance(1);
                    self.list(Self::expr)?;
                }
                OUTPUT => insert.returning.extend(self.returning()?),
                AS if self.starts_query(1) => self.advance(1),
                AS => {
                    self.advance(1);
                    insert.alias = Some(self.ident()?);
                }
                _ if self.skip_plan_hint()? => {}
                _ if self.is(Kind::LParen) && !self.starts_query(0) => {
                    if self.rules.teradata_forms && self.after_group(0).ends_statement() {
                        return Ok(());
                    } else if self.is_at(1, Kind::Star) {
                        self.skip()?;
                    } else {
                        insert.columns = self.column_list()?;
                    }
                }
                // Oracle's alias. Before anything else, a word here is a mistyped SELECT.
                NONE if self.is(Kind::Word)
                    && insert.alias.is_none()
                    && insert.columns.is_empty()
                    && (next.kind == Kind::LParen
                        || matches!(next.keyword, SELECT | VALUES | WITH)) =>
                {
                    insert.alias = Some(self.ident()?);
                }
                _ => return Ok(()),
            }
        }
    }

    fn partition_key(&mut self) -> Read<(Ident, bool)> {
        let name = self.ident()?;
        let is_fixed = self.eat(Kind::Eq);
        self.skip_element()?;
        Ok((name, is_fixed))
    }

    fn upsert(&mut self, insert: &mut Insert) -> Read<()> {
        if self.is(AS) && insert.query.as_ref().is_some_and(|it| matches!(it.body, Body::Values(_)))
        {
            insert.row_alias = self.alias(true)?;
            self.skip_parentheses()?;
        }
        while self.is(ON) && matches!(self.peek(1).keyword, DUPLICATE | CONFLICT) {
            self.skip_to(&[UPDATE, NOTHING])?;
            if self.next().keyword == UPDATE {
                self.eat(SET);
                insert.upsert.extend(self.assignments()?);
                if self.eat(WHERE) {
                    insert.upsert_keys.extend(keys(Clause::Where, self.condition()?));
                }
            }
        }
        Ok(())
    }

    /// Hive's `FROM source INSERT ... SELECT ... INSERT ... SELECT ...`, from the first INSERT.
    pub fn hive_inserts(&mut self, from: &[Join]) -> Read<Vec<Write>> {
        let mut writes = Vec::new();
        while self.is(INSERT) {
            let mut insert = self.insert_header()?;
            let first = self.at;
            if !matches!(self.keyword(), SELECT | MAP | REDUCE) {
                self.expect(SELECT)?;
            }
            let mut select = Select { from: from.to_vec(), ..Select::default() };
            self.select_list(&mut select)?;
            self.clauses(&mut select)?;
            insert.query = Some(Query::select(select, self.span_from(first)));
            writes.push(Write::Insert(Box::new(insert)));
        }
        Ok(writes)
    }

    pub fn is_multi_insert(&self) -> bool {
        let ahead = 1 + usize::from(self.is_at(1, OVERWRITE));
        self.is(INSERT)
            && (self.is_at(ahead, WHEN)
                || matches!(self.peek(ahead).keyword, ALL | FIRST)
                    && matches!(self.peek(ahead + 1).keyword, INTO | WHEN))
    }

    /// Oracle's and Snowflake's `INSERT ALL`: each INTO becomes a SELECT from the shared query.
    pub fn multi_insert(&mut self) -> Read<Vec<Write>> {
        self.advance(1);
        let overwrite = self.eat(OVERWRITE);
        self.eat_any(&[ALL, FIRST]);
        let (mut branches, mut condition) = (Vec::new(), Vec::new());
        loop {
            let first = self.at;
            if self.eat(WHEN) {
                condition = self.condition()?;
                self.expect(THEN)?;
            } else if self.eat(INTO) {
                let target = self.table_name()?;
                let mut insert =
                    Insert { overwrite, ..Insert::new(StatementType::Insert, target, None) };
                self.insert_options(&mut insert)?;
                let items = match self.eat(VALUES) {
                    true => self.parenthesised_list(Self::item)?,
                    false => vec![Item::all(self.span_from(first))],
                };
                self.log_errors()?;
                let keys = keys(Clause::Where, condition.clone()).collect();
                branches.push((insert, Select { items, keys, ..Select::default() }));
            } else if !self.eat(ELSE) {
                break;
            }
        }
        let source = self.query()?;
        let finish = |(mut insert, mut select): (Insert, Select)| {
            select.from.push(Join::cross(Factor::query(source.clone())));
            insert.query = Some(Query::select(select, source.span));
            Write::Insert(Box::new(insert))
        };
        Ok(branches.into_iter().map(finish).collect())
    }
}

pub fn keys(clause: Clause, values: Vec<Spanned>) -> impl Iterator<Item = Key> {
    values.into_iter().map(move |value| Key { clause, value })
}
