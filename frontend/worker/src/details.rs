//! Gathers what there is to say about the selected column or table.

use fieldline_graph::{Flow, Lineage};
use fieldline_model::Language;
use fieldline_picture::Focus;
use fieldline_protocol::Details;

use crate::listing::{named, part};
use crate::problems::Problems;

/// The length of each list. The column table has the rest.
const MOST_LISTED: usize = 40;

pub fn of(lineage: &Lineage, focus: &Focus, problems: &Problems, language: Language) -> Details {
    let table = &lineage.tables[focus.table];
    let column = focus.column.map(|column| &table.columns[column]);
    let place = column.and_then(|column| column.place.as_ref());
    let place = if column.is_some() { place } else { table.place.as_ref() };
    let list = |edges: &[usize]| {
        let edges: Vec<_> = edges.iter().map(|&edge| &lineage.edges[edge]).collect();
        part(lineage, &edges, 0..MOST_LISTED, language)
    };
    let conditions =
        lineage.edges.iter().filter(|it| it.to == focus.table && it.to_column.is_none());
    let neighbours = |far_end: &dyn Fn(&Flow) -> Option<usize>| {
        let tables = lineage.flows.iter().filter(|_| column.is_none()).filter_map(far_end);
        tables.map(|table| named(lineage, table, None, language)).collect()
    };
    Details {
        subject: named(lineage, focus.table, focus.column, language),
        kind: table.kind,
        incomplete: table.incomplete,
        data_type: column.and_then(|column| column.data_type.clone()),
        comment: column.and_then(|column| column.comment.clone()),
        place: place.cloned(),
        problems: place.map(|place| problems.within(place)).unwrap_or_default(),
        upstream: list(&focus.path.upstream),
        downstream: list(&focus.path.downstream),
        conditions: part(lineage, &conditions.collect::<Vec<_>>(), 0..MOST_LISTED, language),
        sources: neighbours(&|flow| (flow.to == focus.table).then_some(flow.from)),
        targets: neighbours(&|flow| (flow.from == focus.table).then_some(flow.to)),
    }
}
