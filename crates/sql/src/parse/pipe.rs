//! Reads the pipe syntax of BigQuery and Spark, each `|>` step as a SELECT from the one before.

use super::reader::{Read, Reader};
use crate::{
    ast::{Body, Branch, Clause, Expr, Factor, Item, Join, Key, Query, Select, Spanned, Star},
    lex::{Keyword::*, Kind},
    types::Type,
};

impl Reader<'_, '_> {
    pub fn pipes(&mut self, mut query: Query, first: usize) -> Read<Query> {
        while self.eat(Kind::Pipe) {
            self.wrap()?;
            query = self.pipe(query, first)?;
        }
        Ok(query)
    }

    fn pipe(&mut self, input: Query, first: usize) -> Read<Query> {
        let span = self.peek(0).span;
        if self.is_set_operator() {
            let body = Body::Nested(Box::new(input));
            let mut branches = vec![Branch { body, subtracts: false, by_name: false, span }];
            branches.push(self.branch(false)?);
            while self.eat(Kind::Comma) {
                let body = Body::Nested(Box::new(self.parenthesised(Self::query)?));
                let Branch { subtracts, by_name, .. } = branches[1];
                branches.push(Branch { body, subtracts, by_name, span });
            }
            return Ok(Query::of(Body::Set(branches), self.span_from(first)));
        }
        // Until a step changes the columns, the aliases of the tables stay in scope.
        let keeps_columns = |items: &[Item]| matches!(items, [Item::Star(star)] if star.except.is_empty() && star.replace.is_empty() && star.rename.is_empty() && star.qualifier.is_empty());
        let mut select = match input.body {
            Body::Select(select) if keeps_columns(&select.items) && !self.is(AS) => *select,
            body => Select {
                items: vec![Item::all(span)],
                from: vec![Join::cross(Factor::query(Query { body, ..input }))],
                ..Select::default()
            },
        };
        let mut star = Box::new(Star { span, ..Star::default() });
        match self.keyword() {
            SELECT => {
                select.items.clear();
                self.select_list(&mut select)?;
            }
            EXTEND | WINDOW => {
                self.advance(1);
                select.items.extend(self.list(Self::item)?);
            }
            keyword @ (SET | DROP | RENAME) => {
                self.advance(1);
                match keyword {
                    DROP => star.except = self.list(Self::ident)?,
                    RENAME => star.rename = self.list(Self::renaming)?,
                    _ => {
                        star.replace = self.list(|reader| {
                            let name = reader.ident()?;
                            reader.expect(Kind::Eq)?;
                            Ok((reader.spanned()?, name))
                        })?;
                    }
                }
                select.items = vec![Item::Star(star)];
            }
            AGGREGATE => self.pipe_aggregate(&mut select)?,
            AS => select.from[0].factor.alias = self.alias(true)?,
            DISTINCT => self.advance(1),
            TABLESAMPLE => self.table_options(&mut select.from[0].factor)?,
            _ => {
                let start = self.at;
                self.more_joins(&mut select.from)?;
                self.clauses(&mut select)?;
                if self.at == start {
                    return Err(self.unexpected());
                }
            }
        }
        Ok(Query::select(select, self.span_from(first)))
    }

    fn pipe_aggregate(&mut self, select: &mut Select) -> Read<()> {
        let sorted_item = |reader: &mut Self| {
            let item = reader.item()?;
            reader.eat_any(&[ASC, DESC]);
            Ok(item)
        };
        self.advance(1);
        let aggregates = if self.is(GROUP) { Vec::new() } else { self.list(sorted_item)? };
        select.items.clear();
        let first = self.at;
        if self.eat(GROUP) {
            self.eat_all(&[AND, ORDER]);
            self.expect(BY)?;
            select.items = self.list(sorted_item)?;
        }
        let value = Spanned { expr: Expr::Constant(Type::Unknown), span: self.span_from(first) };
        select.keys.push(Key { clause: Clause::GroupByAll, value });
        select.items.extend(aggregates);
        Ok(())
    }
}
