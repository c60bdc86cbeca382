//! Reads the header of a procedure, function, package, trigger or macro, up to its body.

use fieldline_model::{DatasetKind, Name, Span};

use super::reader::{Read, Reader};
use crate::{
    ast::{Create, PackagePart, Routine, TableName},
    lex::{Keyword, Keyword::*, Kind},
    names,
};

/// What follows a routine's header.
pub enum RoutineBody {
    /// Only a declaration, or code in another language.
    Absent,
    /// SQL in a string.
    Quoted(Span),
    /// Declarations, then BEGIN.
    Declarations,
    /// One statement, which may be a block.
    Statement,
    /// Statements up to the end of the batch.
    Batch,
    /// Statements in parentheses, each with its `;`.
    Parenthesised,
    Expression,
}

impl Reader<'_, '_> {
    /// Reads up to the kind of routine, if a routine's header starts here.
    pub fn routine_kind(&mut self, in_declarations: bool) -> Option<Keyword> {
        self.attempt(|reader| {
            if in_declarations {
                while reader.eat_any(&[MEMBER, STATIC, CONSTRUCTOR, OVERRIDING]) {}
            }
            let is_nested = in_declarations && matches!(reader.keyword(), PROCEDURE | FUNCTION);
            let alters = reader.is(ALTER) && (reader.rules.transact || reader.is_at(1, PROC));
            // Oracle's `WITH FUNCTION f ... IS BEGIN ... END; SELECT ...`.
            let is_inline = reader.is(WITH)
                && reader.tokens[reader.at..].iter().take(64).any(|it| it.keyword == BEGIN);
            if !is_nested && !alters && !is_inline && !matches!(reader.keyword(), CREATE | REPLACE)
            {
                return Err(reader.unexpected());
            }
            reader.advance(usize::from(!is_nested));
            if reader.created_object()? == TABLE && reader.is_at(1, FUNCTION) {
                reader.advance(1);
            }
            match reader.next().keyword {
                kind @ (PROCEDURE | PROC | FUNCTION | TRIGGER | MACRO | RULE) => Ok(kind),
                PACKAGE => Ok(PACKAGE),
                TYPE if reader.is(BODY) => Ok(PACKAGE),
                _ => Err(reader.unexpected()),
            }
        })
    }

    pub fn routine(&mut self, kind: Keyword) -> Read<(Routine, RoutineBody)> {
        let is_body =
            self.peek(1).is_name() && !matches!(self.peek(1).keyword, IS | AS) && self.eat(BODY);
        let part = if is_body { PackagePart::Body } else { PackagePart::Specification };
        self.eat_all(&[IF, NOT, EXISTS]);
        let name = self.object_name()?;
        let mut routine = Routine {
            name,
            parameters: Vec::new(),
            package: (kind == PACKAGE).then_some(part),
            trigger: None,
            calls: None,
            result: None,
            foreign: None,
        };
        if self.is(Kind::LParen) {
            routine.parameters = self.parameters()?;
        }
        let language = self.language();
        let body = self.routine_body(kind, &mut routine)?;
        if let Some(language) =
            language.filter(|it| !matches!(it.as_str(), "sql" | "plpgsql" | "plsql" | "nzplsql"))
        {
            // Only a procedure, or a function that is a trigger's, can write on its own.
            routine.foreign = (kind != FUNCTION || language.starts_with("pl")).then_some(language);
            self.at = self.tokens.len() - 1;
            return Ok((routine, RoutineBody::Absent));
        }
        let mut header = self.tokens[self.grammar.first..self.at].iter();
        if kind == FUNCTION && header.any(|it| it.keyword == TRIGGER) {
            routine.trigger = self.trigger_of(&routine.name).map(|table| (table, row_names()));
        }
        Ok((routine, body))
    }

    /// The LANGUAGE of this statement, before or after its body.
    pub fn language(&self) -> Option<Name> {
        let header =
            self.tokens[self.at..].iter().take_while(|it| !matches!(it.keyword, BEGIN | SELECT));
        let at = header.clone().position(|token| token.keyword == LANGUAGE)?;
        let is_clause = self.peek(at + 1).is_name() || self.is_at(at + 1, Kind::String);
        (is_clause && !self.rules.transact && !self.is_type_name(self.peek(at + 1)))
            .then(|| names::key(&self.ident_of(self.peek(at + 1)).name))
    }

    fn routine_body(&mut self, kind: Keyword, routine: &mut Routine) -> Read<RoutineBody> {
        let mut after_row = false;
        loop {
            let (token, next) = (self.peek(0), self.peek(1));
            match token.keyword {
                _ if self.at_end() => return Ok(RoutineBody::Absent),
                _ if token.kind == Kind::Variable && next.keyword == TABLE => {
                    let name = self.table_name()?;
                    self.advance(1);
                    let mut create = Create::new(name, DatasetKind::Table);
                    self.table_elements(&mut create)?;
                    routine.result = Some(Create { temporary: true, ..create });
                }
                _ if token.kind == Kind::Variable => {
                    routine.parameters.push(self.ident()?);
                    self.eat(AS);
                }
                ON if kind == TRIGGER && routine.trigger.is_none() => {
                    self.advance(1);
                    routine.trigger = Some((self.table_name()?, row_names()));
                }
                NEW | OLD if kind == TRIGGER && !matches!(next.kind, Kind::Dot) => {
                    self.advance(1);
                    while self.eat_any(&[TABLE, ROW, AS]) {}
                    let name = names::key(&self.ident()?.name);
                    routine.trigger.iter_mut().for_each(|(_, rows)| rows.push(name.clone()));
                }
                EXECUTE if matches!(next.keyword, FUNCTION | PROCEDURE) => {
                    self.advance(2);
                    routine.calls = Some(self.object_name()?);
                    self.skip_to(&[])?;
                }
                EXECUTE if next.keyword == AS => self.advance(3),
                EACH => {
                    self.advance(2);
                    after_row = true;
                }
                SELF if next.keyword == AS => self.advance(3),
                TO if kind == RULE => {
                    self.advance(1);
                    routine.trigger = Some((self.table_name()?, row_names()));
                    self.skip_to(&[DO])?;
                    while self.eat_any(&[DO, ALSO, INSTEAD]) {}
                    return Ok(match self.keyword() {
                        NOTHING if self.eat(NOTHING) => RoutineBody::Absent,
                        _ if self.eat(Kind::LParen) => RoutineBody::Parenthesised,
                        _ => RoutineBody::Statement,
                    });
                }
                _ if kind == RULE => self.advance(1),
                AS | IS => {
                    self.advance(1);
                    return self.body_after_as(kind, routine);
                }
                DECLARE | COMPOUND => {
                    self.advance(if token.keyword == COMPOUND { 2 } else { 1 });
                    return Ok(RoutineBody::Declarations);
                }
                BEGIN => return Ok(RoutineBody::Statement),
                RETURN if self.returns_value() => return Ok(RoutineBody::Statement),
                SET if kind != TRIGGER
                    && next.kind != Kind::Variable
                    && !self.rules.variables_first =>
                {
                    self.advance(1)
                }
                INSERT | UPDATE | DELETE if kind == TRIGGER && !after_row => self.advance(1),
                SELECT | INSERT | UPDATE | DELETE | SET | CALL | REPLACE | IF | TRUNCATE => {
                    return Ok(RoutineBody::Statement);
                }
                _ if token.is_name() && next.kind == Kind::Colon => {
                    return Ok(RoutineBody::Statement);
                }
                _ => self.skip()?,
            }
        }
    }

    /// Whether this RETURN is the body, and not Oracle's `RETURN type IS`.
    fn returns_value(&self) -> bool {
        let mut header = self.tokens[self.grammar.first..self.at].iter();
        header.any(|token| token.keyword == RETURNS) || self.rules.free_text_settings
    }

    fn body_after_as(&mut self, kind: Keyword, routine: &Routine) -> Read<RoutineBody> {
        let has_sigils = routine.parameters.iter().any(|it| it.name.starts_with('@'));
        Ok(match self.keyword() {
            _ if self.is(Kind::String) => {
                let is_class = !self.text(self.peek(0)).contains([' ', '\n', '$']);
                let body = self.peek(0).span;
                self.at = self.tokens.len() - 1;
                if is_class { RoutineBody::Absent } else { RoutineBody::Quoted(body) }
            }
            EXTERNAL | LANGUAGE => {
                self.harmless()?;
                RoutineBody::Absent
            }
            _ if self.rules.transact || has_sigils => RoutineBody::Batch,
            _ if self.is(Kind::LParen) && self.peek(0).close == 0 => {
                self.advance(1);
                RoutineBody::Parenthesised
            }
            TABLE => {
                self.advance(1);
                RoutineBody::Statement
            }
            SELECT | WITH | INSERT | UPDATE | DELETE | MERGE | RETURN => RoutineBody::Statement,
            SET => RoutineBody::Batch,
            _ if self.is(Kind::LParen) && self.starts_query(0) => RoutineBody::Statement,
            _ if self.is(Kind::LParen) || kind == MACRO || self.rules.clickhouse_forms => {
                RoutineBody::Expression
            }
            _ => RoutineBody::Declarations,
        })
    }

    /// The table of the trigger that runs a PostgreSQL function, if the script has just one.
    fn trigger_of(&mut self, function: &TableName) -> Option<TableName> {
        let triggers = self.source.triggers.get_or_init(|| super::trigger_functions(self.source));
        let mut tables = triggers.iter().filter(|(name, _)| names::same(name, function.last()));
        let (_, table) = tables.next()?;
        tables.all(|(_, other)| other.name == table.name).then(|| table.clone())
    }
}

fn row_names() -> Vec<Name> {
    ["new", "old", "inserted", "deleted"].map(Name::new_static).into()
}
