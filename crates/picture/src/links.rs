//! Chooses the curves to draw: one for all the edges that start and end at the same places.

use fieldline_graph::{ColumnId, Flow, Lineage};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::cards::Drawn;
use crate::{End, Focus, Link, Rect, View};

/// The links, not yet routed. Their ends name cards by their table's index.
pub(crate) fn draw(
    lineage: &Lineage,
    cards: &[Drawn],
    view: &View,
    focus: Option<&Focus>,
) -> Vec<Link> {
    let whole = |card| End { card, row: None };
    let end = |ColumnId { table, column }| {
        let Drawn { card, rows } = &cards[table];
        End { card: table, row: rows[column].or(card.footer.as_ref().map(|_| card.rows.len())) }
    };
    let path = focus.map(|focus| &focus.path);
    let lit_edges: FxHashSet<_> =
        path.iter().flat_map(|path| path.upstream.iter().chain(&path.downstream)).collect();
    let is_lit = |flow: Flow| path.is_some_and(|path| path.flows.contains(&flow));
    let mut links = IndexMap::<(End, End), (bool, bool), FxBuildHasher>::default();
    let mut joined = FxHashSet::default();
    for (index, edge) in lineage.edges.iter().enumerate() {
        let indirect = edge.to_column.is_none();
        if indirect && !view.indirect {
            continue;
        }
        let flow = Flow { from: edge.from.table, to: edge.to };
        let ends = (end(edge.from), edge.target().map_or(whole(edge.to), end));
        let (all_indirect, lit) = links.entry(ends).or_insert((true, false));
        *all_indirect &= indirect;
        *lit |= lit_edges.contains(&index) || is_lit(flow);
        joined.insert(flow);
    }
    // A table may be read although no column that is shown says so.
    for &flow in lineage.flows.iter().filter(|it| it.from != it.to && !joined.contains(it)) {
        links.insert((whole(flow.from), whole(flow.to)), (false, is_lit(flow)));
    }
    let link = |((from, to), (indirect, lit))| Link {
        from,
        to,
        indirect,
        lit,
        path: String::new(),
        bounds: Rect::default(),
    };
    links.into_iter().map(link).collect()
}
