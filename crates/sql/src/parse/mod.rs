//! Turns tokens into statements: splits at `;`, follows blocks, and reads each statement.

mod alter;
mod block;
mod call;
mod change;
mod create;
mod files;
mod from;
mod insert;
mod items;
mod names;
mod operand;
mod operators;
mod pipe;
mod procedural;
mod query;
mod reader;
mod recover;
mod reshape;
mod routine;
mod statement;

use std::{mem, ops::Range, sync::Arc};

use block::Blocks;
use fieldline_model::Name;
use operators::Grammar;
use reader::Reader;

use crate::{
    ast::{Flow, Parsed, Stmt, TableName},
    lex::{Keyword::*, Kind},
    source::Source,
    threads,
};

/// The statements of a text, a batch at a time, so that a long script is never in memory whole.
pub fn batches(source: &Arc<Source>) -> impl Iterator<Item = Vec<Parsed>> {
    let mut pieces = pieces(source);
    let mut blocks = Blocks::default();
    std::iter::from_fn(move || {
        let batch: Vec<_> = pieces.by_ref().take(threads::batch_size()).collect();
        let is_done = batch.is_empty();
        // Queries and writes read the same in any block, so they can be read ahead, in parallel.
        let ahead = threads::map(&batch, |piece| plain_statement(source, piece.clone()));
        for (piece, plain) in batch.into_iter().zip(ahead) {
            match plain {
                Some(parsed) if blocks.is_settled() => {
                    blocks.parsed.push(parsed);
                    read_piece(source, piece.end..piece.end, &mut blocks);
                }
                _ => read_piece(source, piece, &mut blocks),
            }
        }
        (!is_done).then(|| mem::take(&mut blocks.parsed))
    })
}

/// The token ranges between terminators. Each ends at the index of its terminator.
fn pieces(source: &Source) -> impl Iterator<Item = Range<usize>> {
    let ends = source.tokens.iter().enumerate().filter(|(_, token)| token.ends_statement());
    ends.scan(0, |start, (end, _)| Some(mem::replace(start, end + 1)..end))
}

fn read_piece(source: &Arc<Source>, piece: Range<usize>, blocks: &mut Blocks) {
    if !piece.is_empty() || source.tokens[piece.end].kind != Kind::Semicolon {
        Grammar::with_reader(source, piece, |reader| blocks.read(reader));
    }
}

/// The piece as one query or write, if that is all it holds.
fn plain_statement(source: &Arc<Source>, piece: Range<usize>) -> Option<Parsed> {
    let first = piece.start;
    if !matches!(source.tokens[first].keyword, SELECT | WITH | INSERT | MERGE | FROM | CREATE) {
        return None;
    }
    Grammar::with_reader(source, piece, |reader| {
        if reader.routine_kind(false).is_some() {
            return None;
        }
        let stmt = reader.statement().ok().filter(|_| reader.at_end())?;
        Some(reader.parsed(first, stmt))
    })
}

/// The whole text as one expression, unless it starts like a statement.
fn lone_expression(source: &Arc<Source>) -> Option<Parsed> {
    let piece = pieces(source).next().filter(|it| it.end + 1 == source.tokens.len())?;
    Grammar::with_reader(source, piece, |reader| {
        let is_statement = reader.keyword().starts_statement() || reader.starts_query(0);
        let value = (!is_statement).then(|| reader.spanned().ok()).flatten()?;
        reader.at_end().then(|| reader.parsed(0, Stmt::Evaluate(vec![value])))
    })
}

/// Each function that a trigger runs, with the trigger's table.
fn trigger_functions(source: &Arc<Source>) -> Vec<(Name, TableName)> {
    let read = |reader: &mut Reader<'_, '_>| {
        let kind = reader.routine_kind(false).filter(|kind| *kind == TRIGGER)?;
        let (routine, _) = reader.routine(kind).ok()?;
        Some((Name::new(routine.calls?.last()), routine.trigger?.0))
    };
    pieces(source).filter_map(|piece| Grammar::with_reader(source, piece, read)).collect()
}

impl Reader<'_, '_> {
    /// The statement that ran from token `first` to here.
    fn parsed(&self, first: usize, mut stmt: Stmt) -> Parsed {
        let tokens = &self.tokens[first.min(self.at)..self.at];
        // What was skipped unread must still be whole text.
        let broken =
            tokens.iter().position(|it| matches!(it.kind, Kind::Unclosed | Kind::Undecodable));
        if let Some(at) = broken.filter(|_| !matches!(stmt, Stmt::Flow(Flow::Routine(_)))) {
            let problem = *self.unexpected_at(first + at);
            stmt = match stmt {
                Stmt::Unknown { target, sources, .. } => Stmt::Unknown { problem, target, sources },
                _ => Stmt::Unknown { problem, target: None, sources: Vec::new() },
            };
        }
        Parsed {
            stmt,
            source: self.source.clone(),
            span: self.span_from(first),
            hash: self.source.hash(tokens),
            tables: self.grammar.tables.take(),
        }
    }
}
