//! Reads expressions with `sqlparser`, which supplies the grammar of operators, predicates, CASE,
//! subscripts and collection literals.
//!
//! Its dialect hooks hand each operand back to our own readers, where vendors differ and where
//! exact spans are needed. An operand travels through its tree as a handle, and its tokens carry
//! their index in the place of a line number and no text, so that making them allocates nothing.

use std::{
    any::TypeId,
    cell::{Cell, RefCell},
    mem,
    ops::Range,
    sync::Arc,
};

use fieldline_model::{Code, Name};
use sqlparser::{
    ast::{self as sql},
    dialect::{Dialect, GenericDialect, Precedence},
    keywords::Keyword as SqlKeyword,
    parser::{Parser, ParserError},
    tokenizer::{Location, Span as SqlSpan, Token as SqlToken, TokenWithSpan, Word},
};

use super::{
    raise::left_operand,
    reader::{Read, Reader},
};
use crate::{
    MAX_DEPTH, MAX_OPERATORS,
    ast::{Expr, Operator, Problem, Spanned},
    lex::{Keyword::*, Kind, Token},
    source::Source,
};

/// sqlparser nests a chain of operators to the left, and dropping that tree recurses. At this
/// depth the chain is folded into one operand.
const FOLD_AT: usize = 32;

impl Reader<'_, '_> {
    pub fn spanned(&mut self) -> Read<Spanned> {
        let first = self.at;
        Ok(Spanned { expr: self.expr()?, span: self.span_from(first) })
    }

    pub fn expr(&mut self) -> Read<Expr> {
        self.expr_above(0)
    }

    /// An expression up to its first AND or OR outside brackets.
    pub fn conjunct(&mut self) -> Read<Spanned> {
        let first = self.at;
        let expr = self.expr_above(self.grammar.prec_value(Precedence::And))?;
        Ok(Spanned { expr, span: self.span_from(first) })
    }

    /// An expression without comparisons and logic, such as the amount of an INTERVAL.
    pub fn term(&mut self) -> Read<Expr> {
        self.expr_above(self.grammar.prec_value(Precedence::Eq))
    }

    pub fn expr_above(&mut self, precedence: u8) -> Read<Expr> {
        let (grammar, first) = (self.grammar, self.at);
        if let Some(operand) = self.operand()? {
            if self.ends_expr(self.at, precedence) {
                return Ok(operand);
            }
            if let Some(other) = self.compared_operand(precedence)? {
                return Ok(Expr::Operator(Operator::Predicate, vec![operand, other]));
            }
            grammar.ready.set(Some((self.at, grammar.keep(operand))));
        }
        if !grammar.loaded.replace(true) {
            let empty = mem::replace(self.operators, Parser::new(&GenericDialect));
            *self.operators = empty.with_tokens_with_locations(grammar.lowered());
        }
        grammar.seek(self.operators, first);
        match self.operators.parse_subexpr(precedence) {
            Ok(tree) => {
                self.at = grammar.position(self.operators).min(grammar.last);
                let expr = grammar.raise(&tree);
                match &expr {
                    Expr::Operator(_, operands) if operands.len() > MAX_OPERATORS => {
                        self.at = first;
                        Err(self.limit(Code::TooLong, MAX_OPERATORS))
                    }
                    _ => Ok(expr),
                }
            }
            Err(error) => Err(self.explain(&error)),
        }
    }

    /// Whether the token at `at` plainly cannot go on with an expression read above `precedence`.
    fn ends_expr(&self, at: usize, precedence: u8) -> bool {
        let token = self.token(at);
        match token.keyword {
            NONE => matches!(token.kind, Kind::Comma | Kind::RParen | Kind::Semicolon | Kind::Word),
            AND | OR => precedence >= self.grammar.prec_value(Precedence::And),
            keyword => matches!(
                keyword,
                AS | FROM | WHERE | GROUP | ORDER | UNION | LIMIT | ASC | DESC | JOIN
            ),
        }
    }

    /// The rest of `a = b`, where `b` is a plain name or literal that ends the expression. Most
    /// conditions are no more than this, and then need no tree of `sqlparser`'s.
    fn compared_operand(&mut self, precedence: u8) -> Read<Option<Expr>> {
        let (operator, other) = (self.peek(0), self.peek(1));
        let length = if self.is_at(2, Kind::Dot) && self.is_at(3, Kind::Word) { 3 } else { 1 };
        let end = self.at + 1 + length;
        let is_plain = matches!(operator.kind, Kind::Eq | Kind::Compare)
            && matches!(other.kind, Kind::Word | Kind::Number | Kind::String)
            && other.keyword == NONE
            && precedence < self.grammar.prec_value(Precedence::Eq)
            && (self.token(end).keyword != NONE || !self.token(end).is_name())
            && self.ends_expr(end, precedence);
        if !is_plain {
            return Ok(None);
        }
        self.advance(1);
        self.operand()
    }

    fn explain(&mut self, error: &ParserError) -> Box<Problem> {
        self.at = self.grammar.position(self.operators).min(self.grammar.last);
        if let Some(problem) = self.grammar.problem.take() {
            return problem;
        }
        let ParserError::ParserError(message) = error else {
            return self.limit(Code::TooDeep, MAX_DEPTH);
        };
        let line = message.rsplit_once("Line: ").and_then(|(_, rest)| rest.split(',').next());
        if let Some(line) = line.and_then(|line| line.parse::<usize>().ok()) {
            self.at = line.saturating_sub(1).min(self.grammar.last);
        }
        self.unexpected()
    }
}

/// The `sqlparser` dialect for one statement, and the state that its hooks share.
#[derive(Debug)]
pub struct Grammar {
    pub source: Arc<Source>,
    pub first: usize,
    /// The index of the token that ends the statement.
    pub last: usize,
    pub depth: Cell<usize>,
    /// The pipe steps, pivots and their like so far, each of which wraps all that came before it.
    pub wraps: Cell<usize>,
    /// The tables named so far.
    pub tables: RefCell<Vec<Name>>,
    loaded: Cell<bool>,
    pub operands: RefCell<Vec<Expr>>,
    /// The end and handle of an operand that was read before `sqlparser` asked for it.
    ready: Cell<Option<(usize, usize)>>,
    problem: RefCell<Option<Box<Problem>>>,
}

impl Grammar {
    /// Runs `read` on the tokens of `range`, whose end is the index of a statement's terminator.
    pub fn with_reader<T>(
        source: &Arc<Source>,
        range: Range<usize>,
        read: impl FnOnce(&mut Reader<'_, '_>) -> T,
    ) -> T {
        let grammar = Grammar {
            source: source.clone(),
            first: range.start,
            last: range.end,
            depth: Cell::new(0),
            wraps: Cell::new(0),
            tables: RefCell::default(),
            loaded: Cell::new(false),
            operands: RefCell::default(),
            ready: Cell::new(None),
            problem: RefCell::default(),
        };
        let mut operators = Parser::new(&grammar).with_recursion_limit(MAX_DEPTH);
        read(&mut Reader::new(&grammar, &mut operators, range.start))
    }

    fn position(&self, parser: &Parser) -> usize {
        self.first + parser.index()
    }

    fn seek(&self, parser: &mut Parser, index: usize) {
        let position = self.position(parser);
        (position..index).for_each(|_| parser.advance_token());
        (index..position).for_each(|_| parser.prev_token());
    }

    pub fn token(&self, index: usize) -> &Token {
        &self.source.tokens[index.min(self.last)]
    }

    fn lowered(&self) -> Vec<TokenWithSpan> {
        let tokens = self.source.tokens[self.first..=self.last].iter().zip(self.first as u64 + 1..);
        let located = |(token, line): (&Token, u64)| {
            let location = Location { line, column: 1 };
            TokenWithSpan::new(lower(token), SqlSpan::new(location, location))
        };
        let mut lowered: Vec<_> = tokens.map(located).collect();
        // Flink's `CASE a WHEN 1, 2 THEN ...` lists alternatives.
        for when in (self.first..self.last).filter(|at| self.token(*at).keyword == WHEN) {
            let mut at = when + 1;
            while self.token(at + 1).kind == Kind::Comma
                && !self.token(at).ends_statement()
                && at < self.last
            {
                lowered[at + 1 - self.first].token = SqlToken::Arrow;
                at += 2;
            }
        }
        lowered
    }

    fn keep(&self, operand: Expr) -> usize {
        let mut operands = self.operands.borrow_mut();
        operands.push(operand);
        operands.len() - 1
    }

    /// Runs one of our readers at `sqlparser`'s position, and hands back what it read.
    fn hook(
        &self,
        parser: &mut Parser,
        read: impl FnOnce(&mut Reader<'_, '_>) -> Read<Option<Expr>>,
    ) -> Option<Result<sql::Expr, ParserError>> {
        let start = self.position(parser).min(self.last);
        let mut reader = Reader::new(self, parser, start);
        let outcome = read(&mut reader);
        let end = reader.at;
        match outcome {
            Ok(operand) => {
                let operand = operand?;
                self.seek(parser, end);
                Some(Ok(handle(self.keep(operand))))
            }
            Err(problem) => {
                self.problem.replace(Some(problem));
                // The one error after which sqlparser tries no other reading.
                Some(Err(ParserError::RecursionLimitExceeded))
            }
        }
    }
}

impl Dialect for Grammar {
    fn dialect(&self) -> TypeId {
        TypeId::of::<GenericDialect>()
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<sql::Expr, ParserError>> {
        if let Some((end, operand)) = self.ready.take() {
            self.seek(parser, end);
            return Some(Ok(handle(operand)));
        }
        self.hook(parser, |reader| reader.operand())
    }

    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &sql::Expr,
        precedence: u8,
    ) -> Option<Result<sql::Expr, ParserError>> {
        let at = self.position(parser);
        let depth = std::iter::successors(Some(left), |it| left_operand(it)).count();
        let folded = || self.raise(left);
        if self.own_precedence(at).is_some() || self.token(at).keyword == IS {
            return self.hook(parser, |reader| reader.own_operator(folded(), precedence).map(Some));
        }
        if depth < FOLD_AT {
            return None;
        }
        Some(parser.parse_infix(handle(self.keep(folded())), precedence))
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        let at = self.position(parser);
        let (before, token, next) = (self.token(at - 1), self.token(at), self.token(at + 1));
        let precedence = match token.kind {
            Kind::Comma => return None,
            Kind::RParen | Kind::Dot => 0,
            // The end of `LIMIT 10%`.
            Kind::Operator if next.ends_statement() || next.closes() => 0,
            Kind::Bang if next.kind != Kind::Eq => 0,
            Kind::Colon => {
                let is_path = before.touches(token) && token.touches(next);
                return (!is_path && !self.source.rules.colon_paths).then_some(Ok(0));
            }
            // These are operators only before what they need; alone, they are aliases.
            Kind::Word if token.keyword == SIMILAR && next.keyword != TO => 0,

            _ => self.prec_value(self.own_precedence(at)?),
        };
        Some(Ok(precedence))
    }

    fn is_identifier_start(&self, _: char) -> bool {
        unreachable!("sqlparser's tokenizer is not used")
    }

    fn is_identifier_part(&self, _: char) -> bool {
        unreachable!("sqlparser's tokenizer is not used")
    }

    fn is_reserved_for_identifier(&self, _: SqlKeyword) -> bool {
        true
    }

    fn supports_in_empty_list(&self) -> bool {
        true
    }

    fn supports_in_unparenthesized_expr(&self) -> bool {
        true
    }

    fn supports_global_in(&self) -> bool {
        true
    }

    fn supports_notnull_operator(&self) -> bool {
        true
    }

    fn supports_bang_not_operator(&self) -> bool {
        true
    }

    fn supports_dictionary_syntax(&self) -> bool {
        true
    }

    fn support_map_literal_syntax(&self) -> bool {
        true
    }
}

fn handle(index: usize) -> sql::Expr {
    let location = Location { line: index as u64, column: 0 };
    sql::Expr::Value(sql::Value::Null.with_span(SqlSpan::new(location, location)))
}

fn lower(token: &Token) -> SqlToken {
    macro_rules! keywords {
        ($($name:ident)*) => {
            match token.keyword {
                $($name => SqlKeyword::$name,)*
                _ => SqlKeyword::NoKeyword,
            }
        };
    }
    match token.kind {
        Kind::Word | Kind::Quoted | Kind::Placeholder | Kind::Variable => {
            let keyword = keywords!(
                AND OR XOR NOT IS NULL NOTNULL IN GLOBAL BETWEEN LIKE ILIKE RLIKE REGEXP SIMILAR TO
                ESCAPE OVERLAPS AT TIME ZONE COLLATE CASE WHEN THEN ELSE END
            );
            SqlToken::Word(Word { value: String::new(), quote_style: None, keyword })
        }
        Kind::String => SqlToken::SingleQuotedString(String::new()),
        Kind::Number => SqlToken::Number(String::new(), false),
        Kind::LParen => SqlToken::LParen,
        Kind::RParen => SqlToken::RParen,
        Kind::LBracket => SqlToken::LBracket,
        Kind::RBracket => SqlToken::RBracket,
        Kind::LBrace => SqlToken::LBrace,
        Kind::RBrace => SqlToken::RBrace,
        Kind::Comma => SqlToken::Comma,
        Kind::Dot => SqlToken::Period,
        Kind::Colon => SqlToken::Colon,
        Kind::Eq | Kind::Assign => SqlToken::Eq,
        Kind::Compare => SqlToken::Lt,
        Kind::Plus => SqlToken::Plus,
        Kind::Minus => SqlToken::Minus,
        Kind::Star => SqlToken::Mul,
        Kind::Slash => SqlToken::Div,
        Kind::Concat => SqlToken::StringConcat,
        Kind::Bang => SqlToken::ExclamationMark,
        Kind::Tilde => SqlToken::Tilde,
        Kind::Arrow | Kind::Operator => SqlToken::Arrow,
        _ => SqlToken::SemiColon,
    }
}
