//! Reads the simple statements of procedural code: declarations, cursors, calls and dynamic SQL.

use fieldline_model::DatasetKind;

use super::{
    alter::data,
    reader::{Read, Reader},
};
use crate::{
    ast::{
        Assignment, Call, Expr, Ident, Item, Query, Rows, Select, Spanned, Stmt, TableName, Write,
    },
    lex::{Keyword::*, Kind, string_text},
    names,
};

impl Reader<'_, '_> {
    /// One declaration, after any DECLARE: variables, a cursor, a table variable or a type.
    pub fn declaration(&mut self) -> Read<Stmt> {
        let first = self.at.saturating_sub(1);
        let next = self.peek(1);
        match self.keyword() {
            CURSOR if next.is_name() => {
                self.advance(1);
                let name = self.ident()?;
                return self.cursor(name);
            }
            GLOBAL | LOCAL if next.keyword == TEMPORARY => {
                self.advance(2);
                let start = self.at - 1;
                self.expect(TABLE)?;
                return self.create_table(start, DatasetKind::Table);
            }
            TYPE | SUBTYPE | PRAGMA if next.is_name() && !self.peek(2).ends_statement() => {
                return self.skip_to(&[]).map(|_| Stmt::Other);
            }
            OR | VARIABLE if next.is_name() => while self.eat_any(&[OR, REPLACE, VARIABLE]) {},
            _ => {}
        }
        let is_table = next.keyword == TABLE || (next.keyword == AS && self.is_at(2, TABLE));
        if is_table && self.token(first).keyword == DECLARE {
            return self.create_table(first, DatasetKind::Table);
        }
        if !self.peek(0).is_name() && !self.is(Kind::Variable) {
            return Err(self.unexpected());
        }
        let names = self.list(Self::ident)?;
        while self.eat_any(&[CONSTANT, AS, NO, SCROLL, INSENSITIVE, BINARY]) {}
        if self.is(CURSOR) || self.is(RESULTSET) {
            return self.cursor(names[0].clone());
        } else if self.eat_any(&[CONDITION, ALIAS, EXCEPTION]) {
            self.skip_to(&[])?;
        }
        if self.peek(0).is_name() && !self.is(DEFAULT) && !self.starts_statement() {
            self.data_type()?;
        }
        while matches!(self.keyword(), NOT | COLLATE | CHARSET | CHARACTER) {
            self.advance(if self.is(CHARACTER) { 3 } else { 2 });
        }
        let has_value = self.eat(Kind::Assign) || self.eat(Kind::Eq) || self.eat(DEFAULT);
        let value = has_value.then(|| self.spanned()).transpose()?;
        Ok(Stmt::Declare { names, value })
    }

    /// A cursor's parameters and query, after its name.
    pub fn cursor(&mut self, name: Ident) -> Read<Stmt> {
        let mut parameters = Vec::new();
        while !self.at_end()
            && !self.interrupts()
            && !self.eat_any(&[FOR, IS, DEFAULT])
            && !self.eat(Kind::Assign)
        {
            match self.is(Kind::LParen) {
                true => parameters = self.parameters()?,
                false => self.advance(1),
            }
        }
        if !matches!(self.previous().keyword, FOR | IS | DEFAULT)
            && self.previous().kind != Kind::Assign
        {
            return Ok(Stmt::Declare { names: vec![name], value: None });
        }
        Ok(Stmt::Cursor { name, parameters, rows: self.rows()? })
    }

    /// What a cursor or a loop reads: a query, another cursor, or dynamic SQL.
    pub fn rows(&mut self) -> Read<Rows> {
        if self.starts_query(0) {
            return Ok(Rows::Query(Box::new(self.query()?)));
        }
        if self.is(Kind::LParen) && self.is_at(1, EXECUTE) {
            return self.parenthesised(Self::rows);
        }
        let is_dynamic = self.eat(EXECUTE) || self.previous().keyword == FOR;
        self.eat(IMMEDIATE);
        let text = self.spanned()?;
        self.bind_values()?;
        Ok(match text.expr {
            Expr::Name(mut path) if !is_dynamic => Rows::Cursor(path.remove(path.len() - 1)),
            Expr::Call(mut call) if !is_dynamic => {
                Rows::Cursor(call.path.remove(call.path.len() - 1))
            }
            _ => Rows::Dynamic(text),
        })
    }

    /// The names in a routine's or cursor's `(a IN NUMBER, OUT b INT)`.
    pub fn parameters(&mut self) -> Read<Vec<Ident>> {
        let names = self.parenthesised_list(|reader| {
            if reader.peek(1).is_name() {
                reader.eat_any(&[IN, OUT, INOUT, VARIADIC]);
                reader.eat(OUT);
            }
            let is_named = reader.is(Kind::Variable)
                || reader.peek(1).is_name()
                || reader.is_at(1, Kind::Comma) && !reader.is_type_name(reader.peek(0));
            let name = is_named.then(|| reader.ident()).transpose()?;
            if name.is_some() && reader.is_type_name(reader.peek(0)) {
                reader.data_type()?;
            }
            reader.skip_element().map(|()| name)
        })?;
        Ok(names.into_iter().flatten().collect())
    }

    /// OPEN, FETCH, RETURN and the other statements that only procedural code has.
    pub fn procedural(&mut self, in_block: bool) -> Read<Option<Stmt>> {
        let next = self.peek(1);
        let assigns = matches!(next.kind, Kind::Assign);
        Ok(Some(match self.keyword() {
            // A package or procedure may be named like a command: `audit.note(...)`.
            keyword
                if in_block
                    && keyword != RETURN
                    && !self.rules.transact
                    && self.peek(0).touches(next)
                    && (next.kind == Kind::Dot
                        || next.kind == Kind::LParen && keyword.is_harmless())
                    && !self.is_assignment() =>
            {
                return Ok(self.attempt(Self::bare_call));
            }
            _ if assigns => self.variable_assignment()?,
            OPEN => {
                self.advance(1);
                self.eat(Kind::Colon);
                let name = self.column_name()?;
                while self.eat_any(&[NO, SCROLL]) {}
                match self.eat(FOR) {
                    true => Stmt::Cursor { name, parameters: Vec::new(), rows: self.rows()? },
                    false => self.harmless()?,
                }
            }
            FETCH => self.fetch()?,
            RETURN => self.return_statement()?,
            NULL => self.harmless()?,
            ASYNC => return Ok(None),
            keyword
                if keyword.starts_statement() || keyword.is_harmless() && !self.is_assignment() =>
            {
                return Ok(None);
            }
            _ if self.is_assignment() && (in_block || self.is(Kind::Colon)) => {
                self.variable_assignment()?
            }
            _ if in_block && self.peek(0).is_name() => match self.attempt(Self::bare_call) {
                Some(call) => call,
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    /// An expression, which PL/pgSQL reads as a query without its SELECT.
    pub fn procedural_value(&mut self) -> Read<Spanned> {
        let value = self.spanned()?;
        self.with_query_clauses(value)
    }

    fn with_query_clauses(&mut self, value: Spanned) -> Read<Spanned> {
        if !self.is(FROM) {
            return Ok(value);
        }
        let span = value.span;
        let mut select =
            Select { items: vec![Item::Expr { value, aliases: Vec::new() }], ..Select::default() };
        self.clauses(&mut select)?;
        Ok(Spanned { expr: Expr::Subquery(Box::new(Query::select(select, span))), span })
    }

    fn variable_assignment(&mut self) -> Read<Stmt> {
        let assignment = self.assignment()?;
        let value = self.with_query_clauses(assignment.value)?;
        Ok(Stmt::Assign(vec![Assignment { value, ..assignment }]))
    }

    /// Whether `a.b(1).c :=` starts here.
    fn is_assignment(&self) -> bool {
        let mut at = self.at + usize::from(self.is(Kind::Colon));
        while self.token(at).is_name() {
            at += 1;
            while self.token(at).close != 0 {
                at = self.token(at).close as usize + 1;
            }
            match self.token(at).kind {
                Kind::Dot => at += 1,
                kind => return matches!(kind, Kind::Assign | Kind::Eq),
            }
        }
        false
    }

    fn fetch(&mut self) -> Read<Stmt> {
        let start = self.at;
        self.advance(1);
        while !self.at_end() && !self.interrupts() && !matches!(self.keyword(), INTO | BULK) {
            self.skip()?;
        }
        if !matches!(self.keyword(), INTO | BULK) || self.at == start + 1 {
            return Ok(Stmt::Other);
        }
        let rows = Rows::Cursor(self.ident_of(self.previous()));
        let into = self.receivers()?.targets;
        if self.eat(LIMIT) {
            self.expr()?;
        }
        Ok(Stmt::Fetch { rows, into, declares: false })
    }

    fn return_statement(&mut self) -> Read<Stmt> {
        self.advance(1);
        if self.at_end() || self.starts_statement() && !matches!(self.keyword(), SELECT | WITH) {
            return Ok(Stmt::Other);
        }
        let returns_rows = self.eat(QUERY);
        if self.is(EXECUTE) {
            return self.execute();
        } else if returns_rows
            || self.starts_query(0) && !self.is(Kind::LParen)
            || self.starts_query(0) && self.after_group(0).ends_statement()
        {
            return Ok(data(Write::Query { query: self.query()?, into: None }));
        }
        self.eat(NEXT);
        Ok(if self.at_end() { Stmt::Other } else { Stmt::Evaluate(vec![self.procedural_value()?]) })
    }

    /// PL/SQL's `package.procedure(a, b);`.
    fn bare_call(&mut self) -> Read<Stmt> {
        let call = self.procedure_call()?;
        if self.at_end() { Ok(call) } else { Err(self.unexpected()) }
    }

    /// CALL, EXEC, EXECUTE, PERFORM and PREPARE.
    pub fn execute(&mut self) -> Read<Stmt> {
        let first = self.at;
        let keyword = self.next().keyword;
        let next = self.peek(1);
        match keyword {
            PERFORM => {
                self.at = first;
                let mut select = Select::default();
                self.select_list(&mut select)?;
                self.clauses(&mut select)?;
                if let (true, [Item::Expr { value, .. }]) =
                    (select.from.is_empty(), &select.items[..])
                    && matches!(value.expr, Expr::Call(_))
                {
                    self.at = first + 1;
                    if let Some(call) = self.attempt(Self::bare_call) {
                        return Ok(call);
                    }
                    self.at = self.tokens.len() - 1;
                }
                Ok(data(Write::Query {
                    query: Query::select(select, self.span_from(first)),
                    into: None,
                }))
            }
            PREPARE if next.keyword == FROM => {
                self.advance(2);
                self.dynamic()
            }
            PREPARE => self.harmless(),
            CALL => self.procedure_call(),
            _ if self.eat(IMMEDIATE) => self.dynamic(),
            _ if matches!(self.keyword(), AS | TASK) => self.harmless(),
            _ if self.is(Kind::Variable) && next.kind == Kind::Eq
                || self.is(Kind::Colon) && self.is_at(2, Kind::Assign) =>
            {
                if self.is(Kind::Colon) {
                    return self.variable_assignment();
                }
                self.advance(2);
                self.procedure_call()
            }
            _ if matches!(self.kind(), Kind::LParen | Kind::String) => self.dynamic(),
            EXECUTE if self.rules.execute_takes_text => self.dynamic(),
            EXECUTE if self.rules.variables_first => self.harmless(),
            EXECUTE
                if self.rules.any_vendor
                    && !self.rules.transact
                    && (next.ends_statement() || matches!(next.keyword, USING | INTO)) =>
            {
                self.dynamic()
            }
            _ if self.is(FORMAT) || next.kind == Kind::Concat => self.dynamic(),
            _ => self.procedure_call(),
        }
    }

    fn dynamic(&mut self) -> Read<Stmt> {
        if self.eat(FROM) {
            return self.harmless();
        }
        let text = self.spanned()?;
        let mut into = Vec::new();
        self.bind_values()?;
        if self.eat_any(&[RETURNING, RETURN]) || self.is(INTO) || self.is(BULK) {
            into = self.receivers()?.targets;
        }
        self.bind_values()?;
        if self.eat(AT) {
            self.object_name()?;
        }
        Ok(Stmt::Dynamic { text, into })
    }

    fn bind_values(&mut self) -> Read<()> {
        if self.eat(USING) {
            self.list(|reader| {
                while reader.eat_any(&[IN, OUT]) {}
                reader.expr()?;
                reader.advance(if reader.is(AS) { 2 } else { 0 });
                Ok(())
            })?;
        }
        Ok(())
    }

    fn procedure_call(&mut self) -> Read<Stmt> {
        let name = self.object_name()?;
        let first = self.at;
        let mut call = Call::default();
        if self.is(Kind::LParen) {
            self.parenthesised(|reader| reader.arguments(&mut call))?;
        } else if self.starts_operand(self.peek(0))
            && !self.interrupts()
            && (self.rules.transact || !self.is(Kind::Word))
        {
            call.arguments = self.list(|reader| {
                if reader.is(Kind::Variable) && reader.is_at(1, Kind::Eq) {
                    reader.advance(2);
                }
                let value = reader.expr()?;
                reader.eat_any(&[OUTPUT, OUT]);
                Ok(value)
            })?;
        }
        let span = self.span_from(first);
        if self.eat(INTO) || self.is(WITH) && !self.starts_cte() {
            self.harmless()?;
        }
        let mut arguments: Vec<_> =
            call.arguments.into_iter().map(|expr| Spanned { expr, span }).collect();
        let procedure = names::key(&name.name);
        let text_at = match names::last_part(&procedure) {
            "sp_executesql" | "exec_ddl_statement" | "sysexecsql" => Some(0),
            "parse" if procedure.contains("dbms_sql") => Some(1),
            "sp_rename" => return Ok(self.stored_rename(&arguments)),
            _ => None,
        };
        Ok(match text_at.filter(|at| *at < arguments.len()) {
            Some(at) => Stmt::Dynamic { text: arguments.swap_remove(at), into: Vec::new() },
            None => Stmt::Call { name, arguments },
        })
    }

    /// T-SQL's `sp_rename 'old', 'new'`.
    fn stored_rename(&self, arguments: &[Spanned]) -> Stmt {
        let name = |argument: &Spanned| -> Option<TableName> {
            let Expr::String(span) = argument.expr else { return None };
            let text = string_text(self.source.slice(span), false).replace(['[', ']'], "");
            Some(TableName::new(self.rules.case.table(&text, false), span))
        };
        let is_table =
            arguments.get(2).and_then(name).is_none_or(|it| names::same(&it.name, "object"));
        match (arguments.first().and_then(name), arguments.get(1).and_then(name)) {
            (Some(old), Some(new)) if is_table && old.parts < 3 => {
                Stmt::Move { pairs: vec![self.renamed(old, new)], renames: true }
            }
            _ => Stmt::Other,
        }
    }
}
