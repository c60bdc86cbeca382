//! Reads UPDATE, DELETE and MERGE, and the assignments and RETURNING clauses that they share.

use fieldline_model::{Span, StatementType};

use super::{
    insert::keys,
    reader::{Read, Reader},
};
use crate::{
    ast::{
        Action, Assignment, Change, Clause, Expr, Ident, Insert, Into, Item, Join, Operator, Query,
        Returning, Select, Spanned, Star, Write,
    },
    lex::{Keyword::*, Kind},
    types::Type,
};

impl Reader<'_, '_> {
    /// An INSERT, UPDATE, DELETE or MERGE.
    pub fn write(&mut self) -> Read<Write> {
        let change = match self.keyword() {
            UPDATE | UPD => self.update()?,
            DELETE | DEL => self.delete()?,
            MERGE => self.merge()?,
            _ => return Ok(Write::Insert(Box::new(self.insert()?))),
        };
        Ok(Write::Change(Box::new(change)))
    }

    /// The words between a verb and its table.
    pub fn change_modifiers(&mut self) -> Read<()> {
        loop {
            match self.keyword() {
                LOW_PRIORITY | HIGH_PRIORITY | DELAYED | QUICK | IGNORE
                    if self.peek(1).is_name() =>
                {
                    self.advance(1);
                }
                TOP if self.is_at(1, Kind::LParen) => {
                    self.advance(1);
                    self.skip()?;
                    self.eat(PERCENT);
                }
                _ => return Ok(()),
            }
        }
    }

    fn update(&mut self) -> Read<Change> {
        self.advance(if self.is_at(1, OR) { 3 } else { 1 });
        self.change_modifiers()?;
        let mut change = Change::new(StatementType::Update, self.joins()?);
        if self.eat(FROM) {
            change.from = self.joins()?;
        }
        self.expect(SET)?;
        change.actions.push(Action::Set { assignments: self.assignments()?, unmatched: false });
        self.change_clauses(&mut change)?;
        Ok(change)
    }

    fn delete(&mut self) -> Read<Change> {
        self.advance(1);
        self.change_modifiers()?;
        self.eat(Kind::Star);
        self.eat(FROM);
        let targets = self.list(|reader| {
            let target = reader.factor()?;
            reader.advance(if reader.is(Kind::Dot) { 2 } else { 0 });
            Ok(Join::cross(target))
        })?;
        let mut change = Change::new(StatementType::Delete, targets);
        if self.rules.teradata_forms {
            change.from = change.targets.split_off(1);
        }
        if self.eat_all(&[ON, CLUSTER]) {
            self.advance(1);
        }
        self.more_joins(&mut change.from)?;
        self.eat(ALL);
        self.change_clauses(&mut change)?;
        Ok(change)
    }

    /// What follows the SET of an UPDATE, or the target of a DELETE.
    pub fn change_clauses(&mut self, change: &mut Change) -> Read<()> {
        change.returning.extend(self.returning()?);
        if self.eat_any(&[FROM, USING]) {
            change.from.extend(self.joins()?);
        }
        let mut tail = Select::default();
        self.clauses(&mut tail)?;
        change.keys.append(&mut tail.keys);
        change.returning.extend(self.returning()?);
        self.eat(ALL);
        Ok(())
    }

    fn merge(&mut self) -> Read<Change> {
        self.advance(1);
        self.eat_all(&[WITH, SCHEMA, EVOLUTION]);
        self.change_modifiers()?;
        self.eat(INTO);
        let mut change = Change::new(StatementType::Merge, vec![Join::cross(self.factor()?)]);
        self.expect(USING)?;
        change.from = self.joins()?;
        if self.eat(USING) {
            self.skip()?;
        } else {
            self.expect(ON)?;
            change.keys.extend(keys(Clause::On, self.condition()?));
        }
        if self.eat_all(&[REMOVE, DUPLICATES]) {
            change.actions.push(whole_row(self.previous().span));
        } else if !self.is(WHEN) {
            self.expect(WHEN)?;
        }
        while self.is(WHEN) && matches!(self.peek(1).keyword, MATCHED | NOT) {
            self.merge_clause(&mut change)?;
        }
        self.change_clauses(&mut change)?;
        Ok(change)
    }

    fn merge_clause(&mut self, change: &mut Change) -> Read<()> {
        self.advance(1);
        self.eat(NOT);
        self.expect(MATCHED)?;
        let unmatched = self.eat(BY) && self.next().keyword == SOURCE;
        if self.eat(AND) {
            change.keys.extend(keys(Clause::Where, self.condition()?));
        }
        self.expect(THEN)?;
        let first = self.at;
        let keyword = self.keyword();
        if !self.eat_any(&[UPDATE, UPD, INSERT, INS, DELETE]) && !self.eat_all(&[DO, NOTHING]) {
            return Err(self.unexpected());
        }
        if matches!(keyword, UPDATE | UPD | INSERT | INS) {
            let has_list = self.eat(SET) || self.is(Kind::LParen) || self.is(VALUES);
            let action = if let Some(star) = self.star()? {
                Action::CopyAll(star)
            } else if self.eat_all(&[DEFAULT, VALUES]) {
                Action::Insert {
                    columns: Vec::new(),
                    values: Vec::new(),
                    span: self.span_from(first),
                }
            } else if !has_list {
                while self.eat_any(&[ROW, ALL, BY, NAME, POSITION]) {}
                let span = self.span_from(first);
                match self.previous().keyword {
                    NAME => Action::CopyAll(Box::new(Star { span, ..Star::default() })),
                    _ => whole_row(span),
                }
            } else if matches!(keyword, UPDATE | UPD) {
                Action::Set { assignments: self.assignments()?, unmatched }
            } else {
                self.merge_insert(first)?
            };
            change.actions.push(action);
        }
        // Oracle's conditions come after the action.
        while self.eat(WHERE) || self.eat_all(&[DELETE, WHERE]) {
            change.keys.extend(keys(Clause::Where, self.condition()?));
        }
        Ok(())
    }

    fn merge_insert(&mut self, first: usize) -> Read<Action> {
        let has_columns = self.is(Kind::LParen)
            && matches!(self.after_group(0).keyword, VALUES | OVERRIDING | ROW);
        let columns = if has_columns { self.column_list()? } else { Vec::new() };
        if self.eat(OVERRIDING) {
            self.advance(2);
        }
        let values = match self.eat(ROW) {
            true => vec![Item::all(self.span_from(first))],
            false => {
                self.eat(VALUES);
                self.parenthesised_list(Self::item)?
            }
        };
        Ok(Action::Insert { columns, values, span: self.span_from(first) })
    }

    /// Databricks's `APPLY CHANGES INTO t FROM s KEYS (k) ... COLUMNS *`, a MERGE by name.
    pub fn apply_changes(&mut self) -> Read<Write> {
        let first = self.at;
        self.skip_to(&[INTO])?;
        self.expect(INTO)?;
        let target = self.table_name()?;
        self.expect(FROM)?;
        let from = vec![Join::cross(self.factor()?)];
        let items = match self.skip_to(&[COLUMNS])? && self.eat(COLUMNS) {
            true if self.is(Kind::LParen) => self.parenthesised_list(Self::item)?,
            true => self.list(Self::item)?,
            false => vec![Item::all(self.span_from(first))],
        };
        self.skip_to(&[])?;
        let query =
            Query::select(Select { items, from, ..Select::default() }, self.span_from(first));
        let insert = Insert::new(StatementType::Merge, target, Some(query));
        Ok(Write::Insert(Box::new(Insert { by_name: true, ..insert })))
    }

    pub fn assignments(&mut self) -> Read<Vec<Assignment>> {
        self.list(Self::assignment)
    }

    /// `a = x`, `(a, b) = x`, `a[1] := x` or `a += x`.
    pub fn assignment(&mut self) -> Read<Assignment> {
        // T-SQL's `SET @total = total = x` also sets the column.
        if self.is(Kind::Variable) && self.is_at(1, Kind::Eq) && self.rules.transact {
            self.attempt(|reader| {
                reader.advance(2);
                let column = reader.at;
                reader.path()?;
                reader.expect(Kind::Eq).map(|()| reader.at = column)
            });
        }
        let targets = self.one_or_list(|reader| {
            reader.eat(Kind::Colon);
            let mut path = reader.path()?;
            while reader.peek(0).opens() {
                reader.skip()?;
                if reader.eat(Kind::Dot) {
                    path.extend(reader.path()?);
                }
            }
            Ok(path)
        })?;
        let keeps_old = self.is_compound_assignment(0);
        let value = self.assigned_value(targets.first().cloned().unwrap_or_default())?;
        Ok(Assignment { targets, value, keeps_old })
    }

    /// Whether `+=` or its like stands at the token `ahead`.
    pub fn is_compound_assignment(&self, ahead: usize) -> bool {
        let (operator, equals) = (self.peek(ahead), self.peek(ahead + 1));
        matches!(
            operator.kind,
            Kind::Plus | Kind::Minus | Kind::Star | Kind::Slash | Kind::Operator
        ) && equals.kind == Kind::Eq
            && operator.touches(equals)
    }

    /// The sign and value of an assignment to `target`.
    pub fn assigned_value(&mut self, target: Vec<Ident>) -> Read<Spanned> {
        if !self.is_compound_assignment(0) {
            if !self.eat(Kind::Assign) {
                self.expect(Kind::Eq)?;
            }
            return self.spanned();
        }
        let first = self.at - 1;
        let operator = if self.is(Kind::Plus) { Operator::Plus } else { Operator::Other };
        self.advance(2);
        let is_variable = target.first().is_some_and(|it| it.name.starts_with('@'));
        let old = if is_variable { Expr::Variable(target) } else { Expr::Constant(Type::Literal) };
        let expr = Expr::Operator(operator, vec![old, self.expr()?]);
        Ok(Spanned { expr, span: self.span_from(first) })
    }

    /// RETURNING, OUTPUT and BigQuery's THEN RETURN.
    pub fn returning(&mut self) -> Read<Vec<Returning>> {
        let mut clauses = Vec::new();
        loop {
            let is_oracle = self.is(RETURN) && self.rules.oracle_pseudo_columns;
            if !(self.eat_any(&[RETURNING, OUTPUT])
                || self.eat_all(&[THEN, RETURN])
                || is_oracle && self.eat(RETURN))
            {
                self.log_errors()?;
                return Ok(clauses);
            }
            let is_output = self.previous().keyword == OUTPUT;
            let mut clause =
                Returning { items: self.list(Self::item)?, into: None, columns: Vec::new() };
            if is_output && self.eat(INTO) {
                let targets = vec![self.table_name()?];
                clause.into = Some(Into { targets, temporary: false, variables: false });
                if self.is(Kind::LParen) && !self.starts_query(0) {
                    clause.columns = self.column_list()?;
                }
            } else if self.is(INTO) || self.is(BULK) {
                clause.into = Some(Into { variables: true, ..self.receivers()? });
            }
            clauses.push(clause);
        }
    }

    /// Oracle's `LOG ERRORS INTO t ('tag') REJECT LIMIT n`.
    pub fn log_errors(&mut self) -> Read<()> {
        if self.eat_all(&[LOG, ERRORS]) {
            if self.eat(INTO) {
                self.object_name()?;
            }
            self.skip_parentheses()?;
            if self.eat_all(&[REJECT, LIMIT]) {
                self.advance(1);
            }
        }
        Ok(())
    }
}

/// `INSERT ROW`: the source's columns, by position.
fn whole_row(span: Span) -> Action {
    Action::Insert { columns: Vec::new(), values: vec![Item::all(span)], span }
}

impl Change {
    pub fn new(statement_type: StatementType, targets: Vec<Join>) -> Change {
        let (from, keys, actions, returning) = Default::default();
        Change { statement_type, targets, from, keys, actions, returning }
    }
}
