//! Follows the block structure of procedural code across statements.
//!
//! The structure comes out as [`Flow`] marks in a flat list, kept on a stack and not by recursion,
//! so that a statement that cannot be read costs nothing but itself.

use fieldline_model::Code;

use super::{
    reader::{Read, Reader},
    routine::RoutineBody,
};
use crate::{
    ast::{Flow, Parsed, Rows, Stmt, TableName},
    lex::{Keyword::*, Kind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Frame {
    /// Declarations, which BEGIN turns into a block. A routine's cannot end otherwise.
    Declarations {
        of_routine: bool,
    },
    Block,
    /// An IF or a CASE statement.
    Choice,
    Loop,
    /// Closes after one statement or block: a T-SQL IF, a handler, a routine without BEGIN.
    Single,
    /// Closes with the batch.
    Batch,
    Parenthesised,
}

/// Routine bodies in strings nest no deeper than this.
const MAX_QUOTED_DEPTH: usize = 8;

#[derive(Default)]
pub struct Blocks {
    frames: Vec<Frame>,
    quoted_depth: usize,
    pub parsed: Vec<Parsed>,
}

impl Blocks {
    /// Whether a plain statement here changes nothing of the structure.
    pub fn is_settled(&self) -> bool {
        !matches!(self.frames.last(), Some(Frame::Declarations { .. } | Frame::Single))
    }

    /// Reads every statement and mark up to the reader's `;`.
    pub fn read(&mut self, reader: &mut Reader<'_, '_>) {
        while !reader.at_end() {
            let first = reader.at;
            match self.step(reader) {
                Ok(None) => {}
                Ok(Some(stmt)) => self.complete(reader.parsed(first, stmt), reader),
                Err(problem) => {
                    let unknown = reader.recover(first, *problem);
                    self.complete(reader.parsed(first, unknown), reader);
                    match (reader.token(first).keyword, reader.previous().keyword) {
                        (IF, THEN) => self.open(reader, Frame::Choice, Flow::Branch),
                        (WHILE | FOR, LOOP | DO) => self.open(reader, Frame::Loop, Flow::Branch),
                        _ => {}
                    }
                }
            }
            if reader.at == first {
                reader.advance(1);
            }
        }
        // MySQL's DELIMITER and T-SQL's GO both end whatever is open.
        if matches!(reader.kind(), Kind::Batch | Kind::End) {
            while !self.frames.is_empty() {
                self.close(reader);
            }
        }
    }

    fn complete(&mut self, parsed: Parsed, reader: &Reader<'_, '_>) {
        self.parsed.push(parsed);
        self.close_singles(reader);
    }

    fn mark(&mut self, reader: &Reader<'_, '_>, flow: Flow) {
        self.parsed.push(reader.parsed(reader.at, Stmt::Flow(flow)));
    }

    fn open(&mut self, reader: &Reader<'_, '_>, frame: Frame, flow: Flow) {
        self.frames.push(frame);
        self.mark(reader, flow);
    }

    fn close(&mut self, reader: &Reader<'_, '_>) {
        match self.frames.pop() {
            Some(Frame::Declarations { of_routine: false }) => self.mark(reader, Flow::Dissolve),
            Some(_) => self.mark(reader, Flow::Close),
            None => {}
        }
    }

    fn close_singles(&mut self, reader: &Reader<'_, '_>) {
        while self.frames.last() == Some(&Frame::Single) {
            self.close(reader);
        }
    }

    /// Reads one statement, or else one piece of structure.
    fn step(&mut self, reader: &mut Reader<'_, '_>) -> Read<Option<Stmt>> {
        let (token, next) = (reader.peek(0), reader.peek(1));
        if token.kind == Kind::Command {
            reader.advance(1);
            return Ok(Some(Stmt::Other));
        }
        let declaring = match self.frames.last() {
            Some(Frame::Declarations { of_routine }) => Some(*of_routine),
            _ => None,
        };
        let first = reader.at;
        if let Some(kind) = reader.routine_kind(declaring.is_some()) {
            return self.routine(reader, kind, first).map(|()| None);
        }
        if reader.text(token) == "<<" {
            reader.advance(3);
            return Ok(None);
        } else if token.is_name()
            && next.kind == Kind::Colon
            && token.touches(next)
            && !token.keyword.starts_statement()
        {
            reader.advance(2);
            return Ok(None);
        }
        if declaring.is_some() && !matches!(token.keyword, BEGIN | END | DECLARE) {
            let is_verb = token.keyword.starts_statement()
                || matches!(token.keyword, REPLACE | ROLLBACK)
                || next.keyword == TRANSACTION;
            let is_statement = is_verb && next.kind != Kind::Assign && !reader.is_type_name(next);
            if matches!(token.keyword, BEFORE | AFTER) && matches!(next.keyword, EACH | STATEMENT) {
                // A section of Oracle's compound trigger.
                reader.skip_to(&[IS])?;
                reader.advance(1);
                self.open(reader, Frame::Declarations { of_routine: true }, Flow::Block);
                return Ok(None);
            } else if !is_statement {
                let declaration = reader.declaration()?;
                return reader.finish().map(|()| Some(declaration));
            }
            self.close(reader);
        }
        if next.kind != Kind::Assign && self.structure(reader)? {
            return Ok(None);
        }
        let stmt = match reader.procedural(!self.frames.is_empty())? {
            Some(stmt) => stmt,
            None => reader.statement()?,
        };
        if !(reader.is(Kind::RParen) && self.frames.last() == Some(&Frame::Parenthesised)) {
            reader.finish()?;
        }
        Ok(Some(stmt))
    }

    /// Reads a piece of control structure; false if none starts here.
    fn structure(&mut self, reader: &mut Reader<'_, '_>) -> Read<bool> {
        let (keyword, next) = (reader.keyword(), reader.peek(1));
        let top = self.frames.last().copied();
        match keyword {
            BEGIN => return self.begin(reader),
            END if next.keyword == CONVERSATION => {
                reader.advance(1);
                reader.harmless()?;
            }
            END => self.end(reader)?,
            DECLARE => self.declare(reader)?,
            EXECUTE if reader.is_all(&[EXECUTE, STATEMENT, SET]) => reader.advance(3),
            DO if next.kind == Kind::String || next.keyword == LANGUAGE => {
                let is_sql = reader.language().is_none_or(|it| it == "plpgsql");
                let body = reader.tokens[reader.at..]
                    .iter()
                    .find(|it| it.kind == Kind::String && it.span.end - it.span.start > 9);
                match body.filter(|_| is_sql) {
                    Some(body) => self.quoted(reader, body.span)?,
                    None => return Err(reader.problem(Code::UnknownStatement, reader.peek(0))),
                }
                reader.at = reader.tokens.len() - 1;
            }
            IF | WHILE => {
                let condition = self.condition(reader)?;
                self.parsed.push(condition);
                let frame = match () {
                    () if reader.eat(THEN) => Frame::Choice,
                    () if reader.eat_any(&[LOOP, DO]) => Frame::Loop,
                    () if reader.rules.transact || reader.rules.any_vendor => Frame::Single,
                    () => return reader.expect(THEN).map(|()| true),
                };
                self.open(reader, frame, Flow::Branch);
            }
            CASE => {
                match next.keyword {
                    WHEN => reader.advance(1),
                    _ => {
                        let subject = self.condition(reader)?;
                        self.parsed.push(subject);
                    }
                }
                self.open(reader, Frame::Choice, Flow::Branch);
            }
            ELSIF | ELSEIF => {
                let condition = self.condition(reader)?;
                self.parsed.push(condition);
                reader.expect(THEN)?;
                self.mark(reader, Flow::Arm);
            }
            WHEN if top.is_some() => {
                reader.skip_to(&[THEN])?;
                reader.expect(THEN)?;
                self.mark(
                    reader,
                    if top == Some(Frame::Choice) { Flow::Arm } else { Flow::Handlers },
                );
            }
            ELSE => {
                reader.advance(1);
                match top {
                    Some(Frame::Choice) => self.mark(reader, Flow::Arm),
                    _ => self.open(reader, Frame::Single, Flow::Branch),
                }
            }
            EXCEPTION if top.is_some() => {
                reader.advance(1);
                self.mark(reader, Flow::Handlers);
            }
            LOOP | REPEAT => {
                reader.advance(1);
                self.open(reader, Frame::Loop, Flow::Branch);
            }
            UNTIL => {
                let condition = self.condition(reader)?;
                self.parsed.push(condition);
            }
            FOR | FOREACH | FORALL => self.for_loop(reader)?,
            _ if reader.is(Kind::RParen) && top == Some(Frame::Parenthesised) => {
                reader.advance(1);
                self.close(reader);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The expression after IF, WHILE or their like.
    fn condition(&self, reader: &mut Reader<'_, '_>) -> Read<Parsed> {
        let first = reader.at;
        reader.advance(1);
        let value = reader.procedural_value()?;
        Ok(reader.parsed(first, Stmt::Evaluate(vec![value])))
    }

    fn begin(&mut self, reader: &mut Reader<'_, '_>) -> Read<bool> {
        let next = reader.peek(1);
        let is_transaction = next.ends_statement()
            || matches!(
                next.keyword,
                TRAN | TRANSACTION
                    | WORK
                    | ISOLATION
                    | DEFERRED
                    | IMMEDIATE
                    | EXCLUSIVE
                    | DISTRIBUTED
                    | READ
                    | NAME
                    | DIALOG
                    | CONVERSATION
            ) && !reader.is_at(2, Kind::Assign)
            || reader.is_all(&[BEGIN, STATEMENT, SET]);
        let is_block = next.ends_statement() && reader.rules.transact;
        if is_transaction && !is_block {
            return Ok(false);
        }
        reader.advance(1);
        let _ = reader.eat_all(&[NOT, ATOMIC]) || reader.eat_any(&[ATOMIC, TRY, CATCH]);
        if reader.is(WITH) && reader.is_at(1, Kind::LParen) {
            reader.advance(1);
            reader.skip()?;
        }
        match self.frames.last_mut() {
            Some(frame @ Frame::Declarations { .. }) => *frame = Frame::Block,
            _ if next.keyword == CATCH => self.open(reader, Frame::Block, Flow::Branch),
            _ => self.open(reader, Frame::Block, Flow::Block),
        }
        Ok(true)
    }

    fn end(&mut self, reader: &mut Reader<'_, '_>) -> Read<()> {
        reader.advance(1);
        let is_batch = reader.rules.transact || reader.interrupts();
        let closes_branch =
            !is_batch && matches!(reader.keyword(), IF | LOOP | CASE | WHILE | FOR | REPEAT);
        if !reader.eat_any(&[TRY, CATCH]) && !is_batch {
            // `END IF`, `END LOOP label`, `END name`.
            while reader.peek(0).is_name()
                && !reader.interrupts()
                && !matches!(reader.keyword(), END | ELSE)
            {
                reader.advance(1);
            }
        }
        while matches!(
            self.frames.last(),
            Some(Frame::Single | Frame::Declarations { of_routine: false })
        ) {
            self.close(reader);
        }
        match self.frames.last() {
            Some(Frame::Choice | Frame::Loop) => self.close(reader),
            Some(Frame::Batch) => {}
            _ if closes_branch => {}
            _ => self.close(reader),
        }
        self.close_singles(reader);
        Ok(())
    }

    fn declare(&mut self, reader: &mut Reader<'_, '_>) -> Read<()> {
        reader.advance(1);
        if reader.is_at(1, HANDLER) {
            reader.advance(3);
            reader.list(|reader| {
                while reader.eat_any(&[NOT, SQLSTATE, VALUE]) {}
                reader.skip()
            })?;
            self.open(reader, Frame::Single, Flow::Branch);
            return Ok(());
        }
        let is_cursor = (1..4).any(|ahead| reader.is_at(ahead, CURSOR)) && self.frames.is_empty();
        if reader.rules.declare_sections
            && !reader.is(Kind::Variable)
            && !(is_cursor && self.quoted_depth == 0 && !reader.rules.colon_variables)
        {
            if !matches!(self.frames.last(), Some(Frame::Declarations { .. })) {
                self.open(reader, Frame::Declarations { of_routine: false }, Flow::Block);
            }
            return Ok(());
        }
        loop {
            let first = reader.at;
            let declaration = reader.declaration()?;
            self.parsed.push(reader.parsed(first, declaration));
            if !reader.eat(Kind::Comma) {
                self.close_singles(reader);
                return reader.finish();
            }
        }
    }

    fn for_loop(&mut self, reader: &mut Reader<'_, '_>) -> Read<()> {
        let first = reader.at;
        let keyword = reader.next().keyword;
        let names = reader.list(Reader::ident)?;
        if reader.eat(SLICE) {
            reader.advance(1);
        }
        if !reader.eat(AS) {
            reader.expect(IN)?;
        }
        if reader.is_at(1, CURSOR) {
            reader.advance(3);
        }
        let start = reader.at;
        let reads_rows = |reader: &mut Reader<'_, '_>| {
            let rows = reader.rows()?;
            let is_range =
                matches!(&rows, Rows::Dynamic(_)) && reader.token(start).keyword != EXECUTE;
            if matches!(reader.keyword(), LOOP | DO) && !is_range {
                Ok(rows)
            } else {
                Err(reader.unexpected())
            }
        };
        let stmt = if keyword == FOREACH {
            reader.eat(ARRAY);
            Stmt::Declare { names, value: Some(reader.spanned()?) }
        } else if let Some(rows) = match reader.starts_query(0) && keyword == FOR {
            true => Some(reads_rows(reader)?),
            false => reader.attempt(reads_rows),
        } {
            let into = names.into_iter().map(|it| TableName::new(it.name, it.span)).collect();
            Stmt::Fetch { rows, into, declares: true }
        } else {
            reader.skip_to(&[LOOP, DO, INSERT, UPDATE, DELETE, MERGE, EXECUTE])?;
            Stmt::Declare { names, value: None }
        };
        let parsed = reader.parsed(first, stmt);
        let frame = if reader.eat_any(&[LOOP, DO]) { Frame::Loop } else { Frame::Single };
        self.open(reader, frame, Flow::Branch);
        self.parsed.push(parsed);
        Ok(())
    }

    fn routine(
        &mut self,
        reader: &mut Reader<'_, '_>,
        kind: crate::lex::Keyword,
        first: usize,
    ) -> Read<()> {
        let is_nested = !matches!(reader.token(first).keyword, CREATE | REPLACE | ALTER);
        let (mut routine, body) = reader.routine(kind)?;
        let result = routine.result.take().map(|table| Stmt::Create(Box::new(table)));
        if !is_nested && self.frames.first() == Some(&Frame::Batch) {
            while !self.frames.is_empty() {
                self.close(reader);
            }
        }
        self.parsed.push(reader.parsed(first, Stmt::Flow(Flow::Routine(Box::new(routine)))));
        self.parsed.extend(result.map(|table| reader.parsed(first, table)));
        self.frames.push(match body {
            RoutineBody::Declarations => Frame::Declarations { of_routine: true },
            RoutineBody::Batch => Frame::Batch,
            RoutineBody::Parenthesised => Frame::Parenthesised,
            _ => Frame::Single,
        });
        match body {
            RoutineBody::Absent => self.close(reader),
            RoutineBody::Quoted(string) => {
                let outcome = self.quoted(reader, string);
                self.close(reader);
                outcome?;
            }
            RoutineBody::Expression => {
                let first = reader.at;
                let stmt = Stmt::Evaluate(vec![reader.spanned()?]);
                reader.skip_to(&[])?;
                self.complete(reader.parsed(first, stmt), reader);
            }
            _ => {}
        }
        Ok(())
    }

    /// The statements of a body that stands in a string.
    fn quoted(&mut self, reader: &Reader<'_, '_>, string: fieldline_model::Span) -> Read<()> {
        if self.quoted_depth >= MAX_QUOTED_DEPTH {
            return Err(reader.limit(Code::TooDeep, MAX_QUOTED_DEPTH));
        }
        let source = reader.source.inside(string);
        // A function's body may be one expression.
        if let Some(expression) = super::lone_expression(&source) {
            self.parsed.push(expression);
            return Ok(());
        }
        let mut inner = Blocks { quoted_depth: self.quoted_depth + 1, ..Blocks::default() };
        super::pieces(&source).for_each(|piece| super::read_piece(&source, piece, &mut inner));
        self.parsed.append(&mut inner.parsed);
        Ok(())
    }
}
