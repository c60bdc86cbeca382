//! Reads queries: WITH, set operations, SELECT and its clauses.

use fieldline_model::Name;
use petgraph::{
    algo::kosaraju_scc,
    graph::{DiGraph, NodeIndex},
};

use super::reader::{Read, Reader};
use crate::{
    MAX_DEPTH,
    ast::{Body, Branch, Clause, Cte, CteBody, Expr, Factor, Item, Query, Select, Spanned, With},
    lex::{Keyword::*, Kind},
    names::NameIndex,
};

impl Reader<'_, '_> {
    /// Whether a query starts at the token `ahead`, behind any number of `(`.
    pub fn starts_query(&self, ahead: usize) -> bool {
        let parentheses = (ahead..ahead + MAX_DEPTH).take_while(|it| self.is_at(*it, Kind::LParen));
        let at = ahead + parentheses.count();
        let next = self.peek(at + 1);
        match self.peek(at).keyword {
            SELECT | WITH => true,
            LOCKING | LOCK => matches!(next.keyword, ROW | TABLE | VIEW | DATABASE),
            SEL => {
                let before = self.token((self.at + at).saturating_sub(2));
                let is_item = next.is_name() && !next.keyword.is_reserved()
                    || next.kind == Kind::Star && self.is_at(at + 2, FROM);
                is_item && before.keyword != CAST
                    || self.rules.teradata_forms && self.starts_operand(next)
            }
            FROM => {
                next.kind != Kind::Number
                    && self.token((self.at + at).saturating_sub(2)).keyword != TRIM
            }
            // Not MySQL's `VALUES(column)`.
            VALUES if matches!(next.kind, Kind::RParen | Kind::Comma) => false,
            VALUES => {
                at == 0 && self.previous().kind != Kind::LParen
                    || !(self.is_at(at + 2, Kind::Word) && self.is_at(at + 3, Kind::RParen))
            }
            TABLE | PIVOT | UNPIVOT => {
                next.is_name() && !next.keyword.is_reserved()
                    || !self.is_at(at, TABLE) && next.kind == Kind::LParen
            }
            _ => false,
        }
    }

    /// Teradata's `LOCKING ROW FOR ACCESS`.
    pub fn skip_locking(&mut self) -> Read<bool> {
        self.skip_to(&[SELECT, SEL, INSERT, INS, UPDATE, DELETE, MERGE, WITH])
    }

    pub fn query(&mut self) -> Read<Query> {
        if matches!(self.keyword(), LOCKING | LOCK) {
            self.skip_locking()?;
        }
        let first = self.at;
        let with = self.with()?;
        let mut query = self.query_body()?;
        if !with.ctes.is_empty() {
            (query.with, query.span) = (with, self.span_from(first));
        }
        Ok(query)
    }

    /// A query after its WITH.
    pub fn query_body(&mut self) -> Read<Query> {
        let first = self.at;
        let mut body = self.query_term()?;
        let mut keys = Vec::new();
        if self.is_set_operator() {
            let span = self.span_from(first);
            let mut branches = vec![Branch { body, subtracts: false, by_name: false, span }];
            while self.is_set_operator() {
                branches.push(self.branch(branches.last().is_some_and(|it| it.subtracts))?);
            }
            // An ORDER BY after the last branch orders the whole.
            if let Some(Body::Select(last)) = branches.last_mut().map(|it| &mut it.body) {
                keys.extend(last.keys.extract_if(.., |key| key.clause == Clause::OrderBy));
            }
            body = Body::Set(branches);
        }
        let mut tail = Select::default();
        self.clauses(&mut tail)?;
        keys.append(&mut tail.keys);
        let query = Query { with: With::default(), body, keys, span: self.span_from(first) };
        self.pipes(query, first)
    }

    pub fn is_set_operator(&self) -> bool {
        let ahead = match self.keyword() {
            LEFT | FULL | INNER | OUTER => 1 + usize::from(self.is_at(1, OUTER)),
            _ => 0,
        };
        matches!(self.peek(ahead).keyword, UNION | EXCEPT | INTERSECT | MINUS)
    }

    /// A set operator and its right side. INTERSECT binds tighter than the EXCEPT before it.
    pub fn branch(&mut self, after_subtracted: bool) -> Read<Branch> {
        while self.eat_any(&[LEFT, FULL, INNER, OUTER]) {}
        let operator = self.next().keyword;
        while self.eat_any(&[ALL, DISTINCT, STRICT]) {}
        let by_name = self.eat_all(&[BY, NAME]) || self.eat(CORRESPONDING);
        if by_name && self.eat_any(&[BY, ON]) {
            self.skip()?;
        }
        let subtracts = operator != UNION && (operator != INTERSECT || after_subtracted);
        let first = self.at;
        Ok(Branch { body: self.query_term()?, subtracts, by_name, span: self.span_from(first) })
    }

    fn query_term(&mut self) -> Read<Body> {
        let nested = |query| Body::Nested(Box::new(query));
        match self.keyword() {
            _ if self.is(Kind::LParen) => self.parenthesised(Self::query).map(nested),
            SELECT | SEL | FROM | MAP | REDUCE => Ok(Body::Select(Box::new(self.select()?))),
            VALUES | VALUE => self.values(),
            WITH => self.nested(Self::query).map(nested),
            TABLE => {
                self.advance(1);
                Ok(nested(Query::all_of(Factor::table(self.table_name()?))))
            }
            PIVOT | UNPIVOT => Ok(nested(Query::all_of(self.pivot_statement()?))),
            _ => Err(self.unexpected()),
        }
    }

    pub fn with(&mut self) -> Read<With> {
        let mut with = With::default();
        if !self.eat(WITH) {
            return Ok(with);
        }
        let mut reads = Vec::new();
        loop {
            with.recursive |= !self.is_at(1, AS) && self.eat(RECURSIVE);
            if self.eat(XMLNAMESPACES) {
                self.skip()?;
            } else if self.is(FUNCTION) && self.is_at(2, Kind::LParen) {
                self.skip_to(&[RETURN])?;
                self.expect(RETURN)?;
                self.expr()?;
            } else {
                let known = self.grammar.tables.borrow().len();
                with.ctes.push(self.cte()?);
                if with.recursive {
                    reads.push(self.grammar.tables.borrow()[known..].to_vec());
                }
            }
            if !self.eat(Kind::Comma) || self.is(SELECT) || self.is(INSERT) {
                if reads.len() == with.ctes.len() {
                    with.ctes = in_dependency_order(with.ctes, &reads);
                }
                return Ok(with);
            }
        }
    }

    fn cte(&mut self) -> Read<Cte> {
        let after_name =
            if self.is_at(1, Kind::LParen) { self.peek(1).close as usize + 1 } else { self.at + 1 };
        let opens = self.token(after_name + 1);
        let is_table = self.peek(0).is_name()
            && (self.token(after_name).keyword == AS
                && (opens.kind == Kind::LParen || matches!(opens.keyword, MATERIALIZED | NOT))
                || self.is_at(1, Kind::LParen) && self.starts_query(1)
                || self.token(after_name).keyword == USING);
        if !is_table && (self.rules.clickhouse_forms || self.rules.any_vendor) {
            let value = self.spanned()?;
            self.expect(AS)?;
            return Ok(Cte {
                name: self.ident()?,
                columns: Vec::new(),
                body: CteBody::Value(value),
            });
        }
        let name = self.ident()?;
        let has_columns = self.is(Kind::LParen) && !self.starts_query(0);
        let columns = if has_columns { self.column_list()? } else { Vec::new() };
        if self.eat_all(&[USING, KEY]) {
            self.skip()?;
        }
        while self.eat_any(&[AS, NOT, MATERIALIZED]) {}
        let body = self.parenthesised(|reader| match reader.keyword() {
            INSERT | UPDATE | DELETE | MERGE => Ok(CteBody::Write(Box::new(reader.write()?))),
            _ => Ok(CteBody::Query(Box::new(reader.query()?))),
        })?;
        while self.eat_any(&[SEARCH, CYCLE]) {
            self.skip_to(&[SET])?;
            self.advance(2);
            while self.eat_any(&[TO, DEFAULT, USING]) {
                self.advance(1);
            }
        }
        Ok(Cte { name, columns, body })
    }

    pub fn values(&mut self) -> Read<Body> {
        self.advance(1);
        let mut columns: Vec<Vec<Spanned>> = Vec::new();
        self.list(|reader| {
            if reader.is(ROW) && reader.is_at(1, Kind::LParen) {
                reader.advance(1);
            }
            let mut position = 0;
            reader
                .one_or_list(|reader| {
                    let value = reader.spanned()?;
                    let is_constant =
                        matches!(value.expr, Expr::String(_) | Expr::Number(_) | Expr::Constant(_));
                    match columns.get_mut(position) {
                        Some(_) if is_constant => {}
                        Some(column) => column.push(value),
                        None => columns.push(vec![value]),
                    }
                    position += 1;
                    if reader.is(AS) && reader.is_at(2, Kind::Comma)
                        || reader.is(AS) && reader.is_at(2, Kind::RParen) && position > 1
                    {
                        reader.advance(2);
                    }
                    Ok(())
                })
                .map(drop)
        })?;
        Ok(Body::Values(columns))
    }

    pub fn select(&mut self) -> Read<Select> {
        let mut select = Select::default();
        let first = self.at;
        if self.eat(FROM) {
            select.from = self.joins()?;
        }
        match self.keyword() {
            SELECT | SEL | MAP | REDUCE => self.select_list(&mut select)?,
            _ => select.items.push(Item::all(self.span_from(first))),
        }
        self.clauses(&mut select)?;
        Ok(select)
    }
}

/// Under RECURSIVE, a CTE may read one that is written after it.
fn in_dependency_order(ctes: Vec<Cte>, reads: &[Vec<Name>]) -> Vec<Cte> {
    let index: NameIndex = ctes.iter().map(|cte| &cte.name.name).collect();
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = ctes.iter().map(|_| graph.add_node(())).collect();
    for (reader, names) in nodes.iter().zip(reads) {
        for read in names.iter().flat_map(|name| index.positions(name)) {
            graph.add_edge(*reader, nodes[read], ());
        }
    }
    let mut ctes: Vec<_> = ctes.into_iter().map(Some).collect();
    kosaraju_scc(&graph).concat().into_iter().filter_map(|node| ctes[node.index()].take()).collect()
}
