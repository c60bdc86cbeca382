//! One statement's lineage as aligned text for people.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::{self, Write},
};

use fieldline_model::{ColumnLineage, Name, Statement, StatementType, TransformType};
use unicode_width::UnicodeWidthStr;

use super::Level;
use crate::terminal::{FAINT, KIND, STRONG, WARNING, printable};

/// A longer name pushes its own row out of line, rather than widening every row.
const MAX_ALIGNED_WIDTH: usize = 48;
const MAX_EXPRESSION_CHARS: usize = 72;
/// Below this, a statement's confidence is printed.
const DOUBTFUL: f32 = 0.7;

/// Whether the statement moves data, or says where a table's data lies.
pub fn is_shown(statement: &Statement) -> bool {
    use StatementType::*;
    !statement.source_tables.is_empty()
        || !statement.calls.is_empty()
        || storage(statement).is_some()
        || match statement.statement_type {
            Insert | Update | Delete | Merge | CreateTableAs | CreateView | Load | Unload => true,
            DynamicSql => true,
            SelectInto | Unknown => statement.target_table.is_some(),
            _ => false,
        }
}

pub fn write(
    out: &mut Vec<u8>,
    statement: &Statement,
    level: Level,
    steps: bool,
) -> io::Result<()> {
    heading(out, statement)?;
    if level == Level::Column {
        columns(out, statement, steps)?;
        indirect(out, statement)?;
    }
    Ok(())
}

fn heading(out: &mut Vec<u8>, statement: &Statement) -> io::Result<()> {
    let (file, kind) = (printable(&statement.file), statement.statement_type.name());
    write!(out, "{FAINT}{file}:{}{FAINT:#}  {KIND}{kind}{KIND:#}", statement.line)?;
    if let Some(target) = &statement.target_table {
        write!(out, " {STRONG}{}{STRONG:#}", printable(target))?;
    }
    if !statement.source_tables.is_empty() {
        write!(out, " ← {}", printable(&statement.source_tables.join(", ")))?;
    }
    let notes = [
        statement.temporary.then(|| "temporary".to_owned()),
        storage(statement),
        (!statement.calls.is_empty()).then(|| format!("calls {}", statement.calls.join(", "))),
        statement.routine.as_ref().map(|routine| format!("in {routine}")),
        (statement.confidence < DOUBTFUL)
            .then(|| format!("confidence {:.2}", statement.confidence)),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if !notes.is_empty() {
        write!(out, "  {FAINT}({}){FAINT:#}", printable(&notes.join("; ")))?;
    }
    writeln!(out)
}

fn storage(statement: &Statement) -> Option<String> {
    let storage = statement.storage.as_ref()?;
    let place = format!("{} {}", storage.connector, storage.name.as_ref()?);
    Some(format!("stored in {}", place.trim_start()))
}

/// A row for each edge, and for each column that no edge feeds, in the target's order.
fn columns(out: &mut Vec<u8>, statement: &Statement, steps: bool) -> io::Result<()> {
    if statement.column_lineages.is_empty() {
        return Ok(());
    }
    let mut edges: HashMap<&Name, Vec<_>> = HashMap::new();
    for edge in &statement.column_lineages {
        edges.entry(&edge.target_column).or_default().push((source(edge), edge));
    }
    let mut seen = HashSet::new();
    let declared = statement.target_columns.iter().map(|column| &column.name);
    let fed = statement.column_lineages.iter().map(|edge| &edge.target_column);
    let targets: Vec<_> = declared.chain(fed).filter(|name| seen.insert(*name)).collect();
    let target_width = widest(targets.iter().map(|name| name.as_str()));
    let source_width = widest(edges.values().flatten().map(|(source, _)| source.as_str()));

    for target in targets {
        let name = padded(target, target_width);
        let Some(edges) = edges.get(target) else {
            writeln!(out, "  {name}   {FAINT}(no source column){FAINT:#}")?;
            continue;
        };
        let mut above = None;
        for (source, edge) in edges {
            let name = if above.is_none() { &name } else { &padded("", target_width) };
            let style = if edge.source_table.is_none() { WARNING } else { Default::default() };
            write!(out, "  {name} ← {style}")?;
            let how = (edge.transform_type, &edge.expression);
            if above.replace(how) == Some(how) || edge.transform_type == TransformType::Direct {
                writeln!(out, "{}{style:#}", printable(source))?;
            } else {
                let (source, expression) = (padded(source, source_width), brief(&edge.expression));
                writeln!(out, "{source}{style:#}  {FAINT}{expression}{FAINT:#}")?;
            }
            for via in edge.via.iter().filter(|_| steps) {
                let step =
                    format!("via {}.{} = {}", via.relation, via.column, brief(&via.expression));
                writeln!(out, "  {:target_width$}     {FAINT}{}{FAINT:#}", "", printable(&step))?;
            }
        }
    }
    Ok(())
}

fn indirect(out: &mut Vec<u8>, statement: &Statement) -> io::Result<()> {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for edge in &statement.indirect_lineages {
        let column = qualified(edge.source_table.as_ref(), &edge.source_column);
        kinds.entry(edge.kind).or_default().push(column);
    }
    kinds.into_iter().try_for_each(|(kind, columns)| {
        let (kind, columns) = (kind.name(), columns.join(", "));
        writeln!(out, "  {KIND}{kind}{KIND:#} {FAINT}{}{FAINT:#}", printable(&columns))
    })
}

fn source(edge: &ColumnLineage) -> String {
    let column = qualified(edge.source_table.as_ref(), &edge.source_column);
    if edge.candidates.is_empty() {
        return column;
    }
    format!("{column} ({})", edge.candidates.join(" or "))
}

fn qualified(table: Option<&Name>, column: &Name) -> String {
    format!("{}.{column}", table.map_or("?", Name::as_str))
}

/// An expression on one short line.
fn brief(expression: &str) -> String {
    let words =
        expression.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut characters = words.skip(1);
    let mut line: String = characters.by_ref().take(MAX_EXPRESSION_CHARS).collect();
    line.extend(characters.next().map(|_| '…'));
    printable(&line).into_owned()
}

fn widest<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let widths = names.map(|name| printable(name).width());
    widths.filter(|width| *width <= MAX_ALIGNED_WIDTH).max().unwrap_or_default()
}

/// Pads by the cells that the text takes on a terminal: two for a Chinese character.
fn padded(text: &str, width: usize) -> String {
    let text = printable(text);
    format!("{text}{:1$}", "", width.saturating_sub(text.width()))
}
