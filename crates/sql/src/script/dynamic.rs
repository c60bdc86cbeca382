//! Runs SQL that stands in strings, and flags what is not known until run time.

use fieldline_model::{Code, Name, Severity, Statement, StatementType};

use super::Run;
use crate::{
    ast::{Expr, Into, Parsed, Problem, Query, Rows, Spanned, Stmt, With, Write},
    names, parse,
    resolve::{HOLE, Text, diagnostic},
};

/// Dynamic SQL inside dynamic SQL is followed this deep.
const MAX_DEPTH: usize = 4;
/// The confidence of what can be seen in SQL that is partly unknown.
const PARTLY_KNOWN: f32 = 0.5;

impl Run<'_> {
    /// Runs the SQL that a statement builds; false if it builds none.
    pub(super) fn run_dynamic(&mut self, parsed: &Parsed) -> bool {
        let Some((text, is_certain)) = dynamic_text(&parsed.stmt) else { return false };
        // Snowflake's cursor over a RESULTSET.
        if let (Expr::Name(path), Stmt::Cursor { .. }) = (&text.expr, &parsed.stmt)
            && self.variables.holds_rows(&path[0].name)
        {
            return false;
        }
        let mut texts = self.resolver(parsed).fold(&text.expr);
        if !is_certain {
            // A procedure may only log the SQL that it is given.
            texts.retain(|text| moves_data(&text.sql));
            texts.iter_mut().for_each(|text| text.exact = false);
            self.resolve(parsed);
        }
        // SQL that runs itself could otherwise cost any multiple of its script's length.
        let budget = (1 << 18) + 32 * self.script.text.len();
        self.dynamic_bytes += texts.iter().map(|text| text.sql.len()).sum::<usize>();
        if self.dynamic_depth >= MAX_DEPTH || self.dynamic_bytes > budget {
            return !is_certain;
        }
        self.dynamic_depth += 1;
        let is_single = texts.len() == 1;
        for folded in texts {
            let first = self.statements.len();
            self.run_text(parsed, text, &folded, is_single);
            let is_unread = self.statements[first..]
                .iter()
                .any(|it| it.statement_type == StatementType::Unknown);
            if !folded.exact || is_unread {
                self.flag(parsed, first);
            }
        }
        self.dynamic_depth -= 1;
        true
    }

    fn run_text(&mut self, outer: &Parsed, text: &Spanned, folded: &Text, is_single: bool) {
        let source = match text.expr {
            Expr::String(span) if is_single => outer.source.inside(span),
            _ => outer.source.derived(&folded.sql, text.span),
        };
        let mut statements = parse::statements(&source);
        let rows = match statements.last().map(|last| &last.stmt) {
            Some(Stmt::Data { with, writes }) => match &writes[..] {
                [Write::Query { query, into: None }] => {
                    Some(Query { with: with.clone(), ..query.clone() })
                }
                _ => None,
            },
            _ => None,
        };
        let is_read = rows.is_some();
        if let (Some(last), Some(stmt)) =
            (statements.last_mut(), rows.and_then(|it| receive(&outer.stmt, it)))
        {
            last.stmt = stmt;
        }
        statements.iter().for_each(|statement| self.run(statement));
        if !is_read && !matches!(outer.stmt, Stmt::Dynamic { .. } | Stmt::Call { .. }) {
            self.resolve(outer);
        }
    }

    /// Marks the entries from `first` on for review, and drops the names that are only guesses.
    fn flag(&mut self, parsed: &Parsed, first: usize) {
        if self.statements.len() == first {
            self.statements.push(self.blank(parsed));
        }
        let span = parsed.source.locate(parsed.span);
        let warning = diagnostic(
            Problem { code: Code::DynamicSql, span, arguments: Vec::new() },
            &self.lines,
        );
        for entry in &mut self.statements[first..] {
            forget_holes(entry);
            if matches!(entry.statement_type, StatementType::Unknown | StatementType::Other) {
                entry.statement_type = StatementType::DynamicSql;
                entry.confidence = PARTLY_KNOWN;
            }
            entry.confidence = entry.confidence.min(PARTLY_KNOWN);
            entry
                .column_lineages
                .iter_mut()
                .for_each(|it| it.confidence = it.confidence.min(PARTLY_KNOWN));
            entry
                .diagnostics
                .retain(|it| it.severity != Severity::Error && it.code == Code::LossyCast);
            entry.diagnostics.push(warning.clone());
        }
    }
}

/// The expression that gives a statement's SQL, and whether the statement surely runs it.
fn dynamic_text(stmt: &Stmt) -> Option<(&Spanned, bool)> {
    match stmt {
        Stmt::Dynamic { text, .. }
        | Stmt::Cursor { rows: Rows::Dynamic(text), .. }
        | Stmt::Fetch { rows: Rows::Dynamic(text), .. } => Some((text, true)),
        Stmt::Data { writes, .. } => match &writes[..] {
            [Write::Insert(insert)] => dynamic_text(insert.exec.as_deref()?).filter(|it| it.1),
            _ => None,
        },
        Stmt::Call { name, arguments } => {
            let name = names::key(name.last());
            let runs_sql = ["exec", "sql", "run", "ddl"].iter().any(|word| name.contains(word));
            let is_text = |it: &&Spanned| !matches!(it.expr, Expr::Number(_) | Expr::Constant(_));
            arguments.iter().find(is_text).filter(|_| runs_sql).map(|text| (text, false))
        }
        _ => None,
    }
}

fn moves_data(sql: &str) -> bool {
    let first = sql.split_whitespace().next().unwrap_or_default();
    ["insert", "create", "merge", "update", "delete", "with"]
        .iter()
        .any(|it| names::same(it, first))
}

/// The statement `outer`, with the query that its text turned out to be.
fn receive(outer: &Stmt, query: Query) -> Option<Stmt> {
    let rows = |query| Rows::Query(Box::new(query));
    let write = match outer {
        Stmt::Cursor { name, .. } => {
            return Some(Stmt::Cursor {
                name: name.clone(),
                parameters: Vec::new(),
                rows: rows(query),
            });
        }
        Stmt::Fetch { into, declares, .. } => {
            return Some(Stmt::Fetch {
                rows: rows(query),
                into: into.clone(),
                declares: *declares,
            });
        }
        Stmt::Dynamic { into, .. } if !into.is_empty() => Write::Query {
            query,
            into: Some(Into { targets: into.clone(), temporary: false, variables: true }),
        },
        Stmt::Data { writes, .. } => {
            let Some(Write::Insert(mut insert)) = writes.first().cloned() else { return None };
            (insert.query, insert.exec) = (Some(query), None);
            Write::Insert(insert)
        }
        _ => return None,
    };
    Some(Stmt::Data { with: With::default(), writes: vec![write] })
}

/// Removes the tables and columns whose whole name is decided at run time.
fn forget_holes(entry: &mut Statement) {
    let is_hole = |name: &Name| {
        let last = names::last_part(name);
        last.starts_with(HOLE) && last.find('}') == Some(last.len() - 1)
    };
    let lost_target = entry.target_table.take_if(|name| is_hole(name)).is_some();
    let is_seen =
        |table: &Option<Name>, column: &Name| !table.iter().any(is_hole) && !column.contains(HOLE);
    entry.source_tables.retain(|name| !is_hole(name));
    entry.column_lineages.retain(|it| {
        !lost_target && is_seen(&it.source_table, &it.source_column) && !is_hole(&it.target_column)
    });
    entry.indirect_lineages.retain(|it| is_seen(&it.source_table, &it.source_column));
    entry.target_columns.retain(|column| !lost_target && !is_hole(&column.name));
    entry.detail = None;
    if lost_target {
        (entry.statement_type, entry.target_kind) = (StatementType::DynamicSql, None);
    }
}
