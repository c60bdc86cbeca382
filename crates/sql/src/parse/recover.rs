//! Gets past a statement that cannot be read, and keeps the tables that can be seen in it.

use fieldline_model::{Code, Span};

use super::reader::Reader;
use crate::{
    ast::{Problem, Stmt, TableName, Unread},
    lex::{Keyword, Keyword::*, Kind, Token},
    names,
};

const OFTEN_MISTYPED: &[Keyword] = &[
    SELECT, FROM, WHERE, JOIN, GROUP, ORDER, HAVING, UNION, INSERT, INTO, OVERWRITE, UPDATE,
    DELETE, MERGE, CREATE, TABLE, VALUES, PARTITION, LATERAL, INNER, LEFT, LIMIT, WHEN, THEN,
    DISTINCT, VIEW, PROCEDURE,
];

impl Reader<'_, '_> {
    /// Moves to the end of the statement that started at token `first`.
    pub fn recover(&mut self, first: usize, problem: Problem) -> Stmt {
        self.at = first;
        let is_past_fault = |reader: &Self| reader.peek(0).span.start >= problem.span.end;
        let is_header = matches!(self.keyword(), IF | ELSIF | ELSEIF | WHILE | FOR);
        let mut open_cases = 0;
        while !self.at_end() {
            // A bad condition ends at its THEN or LOOP, and the statement under it is still read.
            open_cases += i32::from(self.is(CASE)) - i32::from(self.is(END));
            if is_header && open_cases <= 0 && self.eat_any(&[THEN, LOOP, DO]) {
                break;
            }
            // Without semicolons, the next statement is the next word that can only start one.
            let is_clause = match self.keyword() {
                SELECT | END | ELSE | WITH => true,
                SET => self.is_at(2, Kind::Eq) || self.is_at(2, Kind::Dot),
                INSERT | UPDATE | DELETE | MERGE => {
                    matches!(self.token(first).keyword, WITH | MERGE)
                }
                _ => false,
            };
            let is_next = self.rules.transact && self.starts_statement() && !is_clause;
            if is_next && self.at > first && is_past_fault(self) {
                break;
            }
            self.at = self.at.max(self.peek(0).close as usize) + 1;
        }
        let end = self.at;
        let problem = self.misspelling(first, end, &problem).unwrap_or(problem);
        let (target, sources) = self.visible_tables(first, end, problem.span);
        self.at = end;
        let mut header = self.tokens[first..end].iter().take(5);
        let is_temporary = header.any(|it| matches!(it.keyword, TEMP | TEMPORARY | VOLATILE));
        let creates = (self.token(first).keyword == CREATE).then_some(is_temporary);
        Stmt::Unknown(Box::new(Unread { problem, target, sources, creates }))
    }

    /// A mistyped keyword is often read as an alias, so that the fault shows one word later.
    fn misspelling(&self, first: usize, end: usize, problem: &Problem) -> Option<Problem> {
        if !matches!(
            problem.code,
            Code::UnexpectedToken | Code::MissingToken | Code::UnknownStatement
        ) {
            return None;
        }
        let fault = first
            + self.tokens[first..end].partition_point(|it| it.span.start < problem.span.start);
        let nearby = [fault, fault.saturating_sub(1), fault + 1];
        nearby.into_iter().filter(|at| (first..end).contains(at)).find_map(|at| {
            let token = self.token(at);
            let arguments =
                vec![self.text(token).into(), self.intended_keyword(token)?.name().into()];
            Some(Problem { code: Code::MisspelledKeyword, span: token.span, arguments })
        })
    }

    /// The keyword that a word is one slip away from.
    pub fn intended_keyword(&self, token: &Token) -> Option<Keyword> {
        let word = self.text(token);
        if token.kind != Kind::Word || token.keyword != NONE || !(4..12).contains(&word.len()) {
            return None;
        }
        let word = word.to_ascii_uppercase();
        OFTEN_MISTYPED.iter().copied().find(|it| strsim::osa_distance(&word, it.name()) == 1)
    }

    fn visible_tables(
        &mut self,
        first: usize,
        end: usize,
        fault: Span,
    ) -> (Option<TableName>, Vec<TableName>) {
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
                || token.keyword == INSERT && self.peek(1).keyword == NONE && self.is_at(2, SELECT)
                || matches!(token.keyword, INTO | OVERWRITE)
                    && matches!(before.keyword, INSERT | MERGE | REPLACE | IGNORE | COPY)
                || token.keyword == FROM && before.keyword == DELETE;
            let meant = if token.span == fault { self.intended_keyword(token) } else { None };
            let reads = matches!(meant.unwrap_or(token.keyword), FROM | JOIN | USING)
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
                Ok(name) if !writes && !self.is(Kind::LParen) => {
                    sources.push(name);
                    while self.alias(true).is_ok()
                        && self.eat(Kind::Comma)
                        && self.peek(0).is_name()
                    {
                        sources.extend(self.table_name().ok().filter(|_| !self.is(Kind::LParen)));
                    }
                }
                _ => {}
            }
        }
        sources.retain(|name: &TableName| !ctes.contains(&names::key(&name.name)));
        (target, sources)
    }
}
