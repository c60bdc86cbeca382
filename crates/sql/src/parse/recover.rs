//! Gets past a statement that cannot be read, and keeps the tables that can be seen in it.

use super::reader::Reader;
use crate::{
    ast::{Problem, Stmt, TableName},
    lex::{Keyword::*, Kind},
    names,
};

impl Reader<'_, '_> {
    /// Moves to the end of the statement that started at token `first`.
    pub fn recover(&mut self, first: usize, problem: Problem) -> Stmt {
        self.at = first;
        let is_past_fault = |reader: &Self| reader.peek(0).span.start >= problem.span.end;
        while !self.at_end() {
            // Without semicolons, the next statement is the next line that can only start one.
            let is_next = self.rules.transact
                && self.peek(0).starts_line
                && self.starts_statement()
                && !matches!(self.keyword(), SELECT | END | ELSE | SET | WITH);
            if is_next && self.at > first && is_past_fault(self) {
                break;
            }
            self.at = self.at.max(self.peek(0).close as usize) + 1;
        }
        let end = self.at;
        let (target, sources) = self.visible_tables(first, end);
        self.at = end;
        Stmt::Unknown { problem, target, sources }
    }

    fn visible_tables(&mut self, first: usize, end: usize) -> (Option<TableName>, Vec<TableName>) {
        let (mut target, mut sources) = (None, Vec::new());
        let mut ctes = rustc_hash::FxHashSet::default();
        // For each open bracket, whether a FROM there belongs to a query and not to EXTRACT.
        let mut in_query = vec![true];
        for at in first..end {
            self.at = at;
            let (before, token) = (self.previous(), self.peek(0));
            if token.opens() {
                in_query.push(
                    before.kind != Kind::Word
                        || before.keyword.is_reserved()
                        || self.starts_query(0),
                );
            } else if token.closes() && in_query.len() > 1 {
                in_query.pop();
            } else if token.is_name()
                && (before.keyword == WITH
                    || before.kind == Kind::Comma
                    || before.keyword == RECURSIVE)
            {
                let after =
                    if self.is_at(1, Kind::LParen) { self.after_group(1) } else { self.peek(1) };
                if after.keyword == AS {
                    ctes.insert(names::key(&self.ident_of(token).name));
                }
            }
            let writes = matches!(token.keyword, TABLE | VIEW | UPDATE)
                || matches!(token.keyword, INTO | OVERWRITE)
                    && matches!(before.keyword, INSERT | MERGE | REPLACE | IGNORE | COPY)
                || token.keyword == FROM && before.keyword == DELETE;
            let reads = matches!(token.keyword, FROM | JOIN | USING)
                && before.keyword != DISTINCT
                && in_query.last() == Some(&true);
            if !writes && !reads || self.is_at(1, TABLE) {
                continue;
            }
            self.advance(1);
            let _ = self.eat_all(&[IF, NOT, EXISTS]) || self.eat_all(&[IF, EXISTS]);
            if !self.peek(0).is_name() || self.keyword() == SET {
                continue;
            }
            match self.table_name() {
                Ok(name)
                    if writes
                        && target.is_none()
                        && in_query.len() == 1
                        && before.keyword != LATERAL =>
                {
                    target = Some(name)
                }
                Ok(name) if !writes && !self.is(Kind::LParen) => sources.push(name),
                _ => {}
            }
        }
        sources.retain(|name: &TableName| !ctes.contains(&names::key(&name.name)));
        (target, sources)
    }
}
