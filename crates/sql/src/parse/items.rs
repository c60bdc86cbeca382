//! Reads a select list: expressions, aliases, stars and script transforms.

use fieldline_model::{Name, STAR};

use super::reader::{Read, Reader};
use crate::{
    ast::{Clause, Expr, Ident, Into, Item, Key, Operator, Select, Spanned, Star, TableName},
    lex::{Keyword::*, Kind, name_text},
};

impl Reader<'_, '_> {
    /// From SELECT to the end of its items.
    pub fn select_list(&mut self, select: &mut Select) -> Read<()> {
        let verb = self.next().keyword;
        let is_script = matches!(verb, MAP | REDUCE);
        self.select_modifiers(select)?;
        if self.is(INTO) {
            self.into = Some(self.receivers()?);
        }
        if self.is(FROM) && (verb == PERFORM || self.rules.empty_select_lists) {
            self.advance(1);
            select.from = self.joins()?;
            return Ok(());
        }
        if is_script
            || self.is(TRANSFORM)
                && matches!(self.after_group(1).keyword, USING | ROW | RECORDWRITER)
        {
            select.items.push(self.script_transform()?);
            return Ok(());
        }
        loop {
            let item = self.assigning_item()?;
            select.items.push(item);
            if !self.eat(Kind::Comma) || self.is(FROM) || self.is(Kind::RParen) {
                return Ok(());
            }
        }
    }

    fn select_modifiers(&mut self, select: &mut Select) -> Read<()> {
        loop {
            let next = self.peek(1);
            let before_item = self.starts_operand(next) || next.kind == Kind::Star;
            match self.keyword() {
                DISTINCT if next.keyword == ON => {
                    self.advance(2);
                    let keys = self.parenthesised_list(Self::spanned)?.into_iter();
                    select.keys.extend(keys.map(|value| Key { clause: Clause::GroupBy, value }));
                }
                DISTINCT | ALL => self.advance(1),
                AS if matches!(next.keyword, STRUCT | VALUE) => self.advance(2),
                TOP if matches!(
                    next.kind,
                    Kind::Number | Kind::LParen | Kind::Variable | Kind::Placeholder
                ) =>
                {
                    self.advance(1);
                    self.row_count(&mut select.keys)?;
                    self.eat(PERCENT);
                    self.eat_all(&[WITH, TIES]);
                }
                FIRST | SKIP if next.kind == Kind::Number => self.advance(2),
                UNIQUE | DISTINCTROW | HIGH_PRIORITY | STRAIGHT_JOIN | SQL_CALC_FOUND_ROWS
                | SQL_NO_CACHE | SQL_CACHE | SQL_BIG_RESULT | SQL_SMALL_RESULT
                | SQL_BUFFER_RESULT
                    if before_item =>
                {
                    self.advance(1);
                }
                _ => return Ok(()),
            }
        }
    }

    /// An item, which in T-SQL and MySQL may assign to a variable: `@a = x`, `@a := x`.
    fn assigning_item(&mut self) -> Read<Item> {
        let assigns = self.is_at(1, Kind::Eq) && (self.rules.transact || self.rules.any_vendor);
        if self.is(Kind::Variable) && (assigns || self.is_compound_assignment(1)) {
            let variable = self.ident()?;
            let value = self.assigned_value(vec![variable.clone()])?;
            let into = Into { targets: Vec::new(), temporary: false, variables: true };
            self.into
                .get_or_insert(into)
                .targets
                .push(TableName::new(variable.name, variable.span));
            return Ok(Item::Expr { value, aliases: Vec::new() });
        }
        let is_named =
            self.peek(0).is_name() && !self.keyword().is_reserved() || self.is(Kind::String);
        if assigns && is_named && !matches!(self.peek(2).keyword, ANY | ALL | SOME) {
            let (first, name) = (self.at, self.ident()?);
            self.advance(1);
            let value = self.spanned()?;
            let span = self.span_from(first);
            let Some(alias) = self.alias(false)? else {
                return Ok(Item::Expr { value, aliases: vec![name] });
            };
            // With an alias of its own, it was a comparison.
            let left = (self.token(first).kind != Kind::String).then(|| Expr::Name(vec![name]));
            let expr =
                Expr::Operator(Operator::Predicate, left.into_iter().chain([value.expr]).collect());
            return Ok(Item::Expr { value: Spanned { expr, span }, aliases: vec![alias] });
        }
        self.item()
    }

    pub fn item(&mut self) -> Read<Item> {
        if let Some(mut star) = self.star()? {
            if self.is(AS) && self.is_at(1, Kind::LParen) {
                self.advance(1);
                star.aliases = self.column_list()?;
            }
            return Ok(Item::Star(star));
        }
        let (colon, after) = (self.peek(1), self.peek(2));
        if colon.kind == Kind::Colon && !colon.touches(after) && !self.rules.colon_paths {
            // DuckDB's `alias: value`.
            let alias = self.ident()?;
            self.advance(1);
            return Ok(Item::Expr { value: self.spanned()?, aliases: vec![alias] });
        }
        let value = self.spanned()?;
        let aliases = if self.is(Kind::Dot) && self.is_at(1, Kind::Star) {
            self.advance(2);
            if let Expr::Name(qualifier) = value.expr {
                return Ok(Item::Star(Box::new(Star {
                    qualifier,
                    span: value.span,
                    ..Star::default()
                })));
            }
            vec![Ident { name: Name::new_static(STAR), span: value.span, quoted: false }]
        } else if self.is(AS) && self.is_at(1, Kind::LParen) {
            self.advance(1);
            self.column_list()?
        } else {
            self.alias(false)?.into_iter().collect()
        };
        Ok(Item::Expr { value, aliases })
    }

    /// `*`, `t.*` or a pattern of columns, with its modifiers.
    pub fn star(&mut self) -> Read<Option<Box<Star>>> {
        let first = self.at;
        let mut ahead = 0;
        while self.is_at(ahead + 1, Kind::Dot) && self.at + ahead < self.tokens.len() {
            ahead += 2;
        }
        let token = self.peek(ahead);
        let is_pattern = token.kind == Kind::Quoted
            && self.rules.column_patterns
            && [".+", ".*"].iter().any(|mark| self.text(token).contains(mark));
        let is_columns = token.keyword == COLUMNS
            && self.is_at(1, Kind::LParen)
            && matches!(self.peek(2).kind, Kind::String | Kind::Star);
        if token.kind != Kind::Star && !is_pattern && !is_columns {
            return Ok(None);
        }
        let mut star = Box::<Star>::default();
        while self.at < first + ahead {
            star.qualifier.push(self.ident()?);
            self.advance(1);
        }
        self.advance(1);
        if is_pattern {
            let pattern = name_text(self.text(token));
            // Hive's way to leave columns out.
            match pattern.strip_prefix('(').and_then(|it| it.strip_suffix(")?+.+")) {
                Some(names) => star.except.extend(names.split('|').map(|name| Ident {
                    name: self.rules.case.column(name, true),
                    span: token.span,
                    quoted: true,
                })),
                None => star.pattern = Some(pattern.into_owned()),
            }
        } else if is_columns {
            self.parenthesised(|reader| {
                match reader.star()? {
                    Some(inner) => star = inner,
                    None => star.pattern = Some(format!(".*({}).*", reader.string()?)),
                }
                Ok(())
            })?;
        }
        self.star_modifiers(&mut star)?;
        star.span = self.span_from(first);
        Ok(Some(star))
    }

    fn star_modifiers(&mut self, star: &mut Star) -> Read<()> {
        loop {
            let keyword = self.keyword();
            let is_modifier =
                matches!(keyword, EXCEPT | EXCLUDE | REPLACE | RENAME | ILIKE | APPLY);
            if !is_modifier
                || self.starts_query(1)
                || matches!(self.peek(1).keyword, ALL | DISTINCT)
            {
                return Ok(());
            }
            self.advance(1);
            self.eat(STRICT);
            match keyword {
                EXCEPT | EXCLUDE => {
                    let (plain, qualified): (Vec<_>, Vec<_>) =
                        self.one_or_list(Self::path)?.into_iter().partition(|it| it.len() == 1);
                    star.except.extend(plain.concat());
                    star.except_qualified.extend(qualified);
                }
                REPLACE => star.replace.extend(self.one_or_list(|reader| {
                    let value = reader.spanned()?;
                    reader.eat(AS);
                    Ok((value, reader.ident()?))
                })?),
                RENAME => star.rename.extend(self.one_or_list(Self::renaming)?),
                ILIKE => {
                    let like = self.string()?;
                    let translate = |character: char| match character {
                        '%' => ".*".to_owned(),
                        '_' => ".".to_owned(),
                        _ => regex_lite::escape(&character.to_string()),
                    };
                    star.pattern = Some(like.chars().map(translate).collect());
                }
                _ => self.skip()?,
            }
        }
    }

    /// `old AS new`.
    pub fn renaming(&mut self) -> Read<(Ident, Ident)> {
        let old = self.column_name()?;
        self.eat(AS);
        Ok((old, self.ident()?))
    }

    /// Hive's `TRANSFORM(a, b) USING 'script' AS (x, y)`: any input may feed any output.
    fn script_transform(&mut self) -> Read<Item> {
        let first = self.at;
        let input = |reader: &mut Self| match reader.star()? {
            Some(star) => Ok(Expr::Star(star)),
            None => reader.expr(),
        };
        let inputs =
            if self.eat(TRANSFORM) { self.parenthesised_list(input)? } else { self.list(input)? };
        self.skip_to(&[USING])?;
        self.expect(USING)?;
        self.string()?;
        let span = self.span_from(first);
        let aliases = match (self.eat(AS), self.is(Kind::LParen)) {
            (true, true) => self.column_list()?,
            (true, false) => self.list(|reader| {
                let name = reader.ident()?;
                if reader.is_type_name(reader.peek(0)) {
                    reader.data_type()?;
                }
                Ok(name)
            })?,
            _ => ["key", "value"].map(|it| Ident { name: it.into(), span, quoted: false }).into(),
        };
        if matches!(self.keyword(), ROW | RECORDREADER) {
            self.skip_to(&[FROM, WHERE, CLUSTER, DISTRIBUTE, INSERT])?;
        }
        Ok(Item::Expr {
            value: Spanned { expr: Expr::Operator(Operator::Other, inputs), span },
            aliases,
        })
    }
}
