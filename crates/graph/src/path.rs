//! Finds everything upstream and downstream of a column or a table.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ColumnId, Edge, Flow, Lineage};

/// The ancestors and descendants of one column or table; never its siblings.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// Indexes into [`Lineage::edges`], the nearest first. Empty for a table.
    pub upstream: Vec<usize>,
    /// The same. An indirect edge ends the way: it carries no value on.
    pub downstream: Vec<usize>,
    /// Empty for a column.
    pub flows: FxHashSet<Flow>,
    pub columns: FxHashSet<ColumnId>,
    pub tables: FxHashSet<usize>,
}

impl Lineage {
    pub fn column_path(&self, start: ColumnId) -> Path {
        let into = group(self.edges.iter().map(Edge::target));
        let out_of = group(self.edges.iter().map(|edge| Some(edge.from)));
        let star = |id: ColumnId| Some(ColumnId { column: self.tables[id.table].star()?, ..id });
        // A column that no statement writes by name is among those that the `*` stands for.
        let unwritten = |id: &ColumnId| !self.tables[id.table].columns[id.column].written;
        let feeding =
            |id| into.get(&id).or_else(|| into.get(&star(Some(id).filter(unwritten)?)?)).cloned();
        let fed = |id| {
            let mut edges = out_of.get(&id).cloned().unwrap_or_default();
            let named: FxHashSet<_> = (edges.iter().map(|&edge| &self.edges[edge]))
                .filter(|edge| edge.target().is_some_and(|to| self.same_name(to, id)))
                .map(|edge| edge.to)
                .collect();
            let starred = star(id).and_then(|star| out_of.get(&star)).into_iter().flatten();
            edges.extend(starred.filter(|&&edge| !named.contains(&self.edges[edge].to)));
            Some(edges)
        };
        let mut path = Path {
            upstream: walk(start, feeding, |edge| Some(self.edges[edge].from)),
            downstream: walk(start, fed, |edge| self.edges[edge].target()),
            ..Path::default()
        };
        path.columns.insert(start);
        for edge in path.upstream.iter().chain(&path.downstream).map(|&edge| &self.edges[edge]) {
            path.columns.extend(edge.target().into_iter().chain([edge.from]));
        }
        path.tables.extend(path.columns.iter().map(|id| id.table));
        path
    }

    pub fn table_path(&self, start: usize) -> Path {
        // No flow leaves an undecided source, but its columns feed others all the same.
        let fed = self.edges.iter().map(|edge| Flow { from: edge.from.table, to: edge.to });
        let flows: FxHashSet<_> = self.flows.iter().copied().chain(fed).collect();
        let flows: Vec<_> = flows.into_iter().collect();
        let into = group(flows.iter().map(|flow| Some(flow.to)));
        let out_of = group(flows.iter().map(|flow| Some(flow.from)));
        let up = walk(start, |table| into.get(&table).cloned(), |flow| Some(flows[flow].from));
        let down = walk(start, |table| out_of.get(&table).cloned(), |flow| Some(flows[flow].to));
        let flows: FxHashSet<_> = up.into_iter().chain(down).map(|flow| flows[flow]).collect();
        let tables = flows.iter().flat_map(|flow| [flow.from, flow.to]).chain([start]).collect();
        Path { flows, tables, ..Path::default() }
    }

    fn same_name(&self, one: ColumnId, other: ColumnId) -> bool {
        self.column_name(one) == self.column_name(other)
    }
}

/// The positions at which each key occurs.
fn group<K: Eq + Hash>(keys: impl Iterator<Item = Option<K>>) -> FxHashMap<K, Vec<usize>> {
    let mut groups = FxHashMap::<K, Vec<usize>>::default();
    for (index, key) in keys.enumerate() {
        if let Some(key) = key {
            groups.entry(key).or_default().push(index);
        }
    }
    groups
}

/// The edges that a breadth-first walk from `start` takes.
fn walk<N: Copy + Eq + Hash>(
    start: N,
    edges_at: impl Fn(N) -> Option<Vec<usize>>,
    far_end: impl Fn(usize) -> Option<N>,
) -> Vec<usize> {
    let mut taken = indexmap::IndexSet::with_hasher(rustc_hash::FxBuildHasher);
    let mut seen = FxHashSet::from_iter([start]);
    let mut waiting = VecDeque::from([start]);
    while let Some(node) = waiting.pop_front() {
        for edge in edges_at(node).unwrap_or_default() {
            taken.insert(edge);
            waiting.extend(far_end(edge).filter(|&next| seen.insert(next)));
        }
    }
    taken.into_iter().collect()
}
