//! Lists edges for reading: in the column table, and in the details.

use fieldline_graph::{Edge, Lineage};
use fieldline_model::Language;
use fieldline_picture::{Selection, View};
use fieldline_protocol::{Entry, Listing, Named, PAGE_ROWS};

/// A page of the column table. One past the end gives the last.
pub fn page(lineage: &Lineage, view: &View, filter: &str, page: usize) -> Listing {
    let filter = filter.to_lowercase();
    let words: Vec<_> = filter.split_whitespace().collect();
    let edges: Vec<_> = (lineage.edges.iter())
        .filter(|edge| view.indirect || edge.to_column.is_some())
        .filter(|edge| words.is_empty() || mentions(&entry(lineage, edge, view.language), &words))
        .collect();
    let skipped = page.min(edges.len().saturating_sub(1) / PAGE_ROWS) * PAGE_ROWS;
    part(lineage, &edges, skipped..skipped + PAGE_ROWS, view.language)
}

pub fn part(
    lineage: &Lineage,
    edges: &[&Edge],
    range: std::ops::Range<usize>,
    language: Language,
) -> Listing {
    let listed = edges.iter().take(range.end).skip(range.start);
    let entries = listed.map(|edge| entry(lineage, edge, language)).collect();
    Listing { entries, skipped: range.start, total: edges.len() }
}

pub fn named(lineage: &Lineage, table: usize, column: Option<usize>, language: Language) -> Named {
    let table = &lineage.tables[table];
    let column = column.map(|column| table.columns[column].name.clone());
    Named {
        table: table.label(language),
        selection: Selection { table: table.key.clone(), column },
    }
}

fn entry(lineage: &Lineage, edge: &Edge, language: Language) -> Entry {
    Entry {
        source: named(lineage, edge.from.table, Some(edge.from.column), language),
        target: named(lineage, edge.to, edge.to_column, language),
        kind: edge.kind,
        confidence: edge.confidence,
        steps: lineage.steps(edge).into_iter().cloned().collect(),
    }
}

fn mentions(entry: &Entry, words: &[&str]) -> bool {
    let ends = [&entry.source, &entry.target].map(|Named { table, selection }| {
        format!("{table}.{}", selection.column.as_deref().unwrap_or_default())
    });
    let expressions = entry.steps.iter().map(|step| step.expression.to_string());
    let text = ends.into_iter().chain(expressions).collect::<Vec<_>>().join("\n").to_lowercase();
    words.iter().all(|word| text.contains(word))
}
