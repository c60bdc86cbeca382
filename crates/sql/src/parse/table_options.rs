//! Reads what may follow a table in FROM: hints, samples, partitions and time travel.

use super::reader::{Read, Reader};
use crate::{
    ast::{Factor, FactorKind},
    lex::{Keyword::*, Kind},
};

impl Reader<'_, '_> {
    /// Skips hints, samples, partitions and time travel, before or after the alias.
    pub fn table_options(&mut self, factor: &mut Factor) -> Read<()> {
        loop {
            let next = self.peek(1);
            let has_group = next.kind == Kind::LParen;
            match self.keyword() {
                NONE => {
                    let is_file = matches!(&factor.kind, FactorKind::Table(name) if name.is_file);
                    let has_options =
                        self.is(Kind::LParen) && is_file && self.is_at(2, Kind::FatArrow);
                    if !self.is_table_hint()
                        && !has_options
                        && !self.is(Kind::LBracket)
                        && !self.is(Kind::Star)
                    {
                        return Ok(());
                    }
                    self.skip()?;
                }
                WITH if matches!(next.keyword, ORDINALITY | OFFSET) => {
                    let mut name = self.ident_of(next);
                    self.advance(2);
                    if next.keyword == OFFSET {
                        name = self.alias(true)?.unwrap_or(name);
                    }
                    if let FactorKind::Function { counter, .. } = &mut factor.kind {
                        *counter = Some(name);
                    }
                }
                WITH if has_group => {
                    self.advance(1);
                    match &mut factor.kind {
                        FactorKind::Function { call, .. } => call.columns = self.column_list()?,
                        _ => self.skip()?,
                    }
                }
                PARTITION | SUBPARTITION | PARTITIONS | TABLET | AT | BEFORE | CHANGES | END
                | SEED | REPEATABLE
                    if has_group =>
                {
                    self.advance(1);
                    self.skip()?;
                }
                PARTITION if matches!(next.keyword, FOR | BY) && self.is_at(2, Kind::LParen) => {
                    self.advance(2);
                    self.skip()?;
                }
                TABLESAMPLE | SAMPLE
                    if has_group
                        || next.kind == Kind::Word
                            && self.is_at(2, Kind::LParen)
                            && !next.keyword.is_reserved() =>
                {
                    self.advance(1 + usize::from(!has_group));
                    self.skip()?;
                }
                TABLESAMPLE | SAMPLE if next.kind == Kind::Number => {
                    self.advance(2);
                    while self.eat(Kind::Slash)
                        || self.eat(Kind::Number)
                        || self.eat_any(&[PERCENT, ROWS])
                    {}
                    if self.text(self.peek(0)) == "%" {
                        self.advance(1);
                    }
                }
                USE | FORCE | IGNORE if matches!(next.keyword, INDEX | KEY) => {
                    while !self.is(Kind::LParen) && !self.at_end() {
                        self.advance(1);
                    }
                    self.skip()?;
                }
                AT if matches!(next.keyword, BRANCH | TAG | SNAPSHOT | COMMIT) => self.advance(3),
                INDEXED if next.keyword == BY => self.advance(3),
                NOT if next.keyword == INDEXED => self.advance(2),
                FINAL if self.rules.clickhouse_forms || factor.alias.is_some() => self.advance(1),
                FOR if matches!(
                    next.keyword,
                    SYSTEM_TIME | SYSTEM_VERSION | VERSION | TIMESTAMP | SYSTEM
                ) =>
                {
                    self.advance(2 + usize::from(next.keyword == SYSTEM));
                    self.point_in_time()?;
                }
                VERSION | TIMESTAMP if next.keyword == AS && self.is_at(2, OF) => {
                    self.advance(1);
                    self.point_in_time()?;
                }
                AS if next.keyword == OF && matches!(self.peek(2).keyword, SCN | TIMESTAMP) => {
                    self.advance(3);
                    self.term()?;
                }
                VERSIONS if next.keyword == BETWEEN => {
                    self.advance(3);
                    self.term()?;
                    self.point_in_time()?;
                }
                _ => return Ok(()),
            }
        }
    }

    /// `AS OF x`, `FROM x TO y`, `BETWEEN x AND y`, `CONTAINED IN (x, y)` or `ALL`.
    fn point_in_time(&mut self) -> Read<()> {
        self.eat(ALL);
        while self.eat_all(&[AS, OF])
            || self.eat_all(&[CONTAINED, IN])
            || self.eat_any(&[FROM, TO, BETWEEN, AND])
        {
            self.term()?;
        }
        Ok(())
    }

    /// T-SQL's `(NOLOCK)`.
    pub fn is_table_hint(&self) -> bool {
        self.is(Kind::LParen)
            && matches!(
                self.peek(1).keyword,
                NOLOCK
                    | READUNCOMMITTED
                    | READCOMMITTED
                    | READPAST
                    | HOLDLOCK
                    | UPDLOCK
                    | ROWLOCK
                    | TABLOCK
                    | TABLOCKX
                    | PAGLOCK
                    | XLOCK
                    | NOEXPAND
                    | FORCESEEK
            )
    }

    /// The `[broadcast]` of Impala, Doris and StarRocks; false if there is none.
    pub fn skip_plan_hint(&mut self) -> Read<bool> {
        let hints = ["[broadcast]", "[shuffle]", "[noshuffle]", "[bucket]", "[colocate]"];
        let text = self.text(self.peek(0));
        let is_hint =
            self.is(Kind::LBracket) || hints.iter().any(|it| it.eq_ignore_ascii_case(text));
        if is_hint { self.skip().map(|()| true) } else { Ok(false) }
    }
}
