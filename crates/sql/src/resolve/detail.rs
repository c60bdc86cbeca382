//! Describes the inside of a statement: the relations that users see, and the hops between them.

use std::mem;

use fieldline_model::{
    Column, Detail, Hop, HopKind, Name, Relation, RelationKind, Statement, TransformType,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    Output, Resolver,
    graph::{NodeId, Origin, Place, RelationId, Rest, Role},
};

/// The relations found so far. Each is described in turn, which may find more.
type Seen = IndexSet<RelationId, FxBuildHasher>;

impl Resolver<'_> {
    pub fn detail(&mut self, output: &Output, statement: &Statement) -> Detail {
        let mut seen = Seen::default();
        seen.insert(output.relation);
        let mut detail = Detail::default();
        while let Some(id) = seen.get_index(detail.relations.len()).copied() {
            let to = detail.relations.len() as u32;
            let (reads, parts) = self.inside(id, &mut seen);
            let mut hops = Vec::new();
            let places: FxHashMap<_, _> =
                self.graph[id].fields.iter().map(|it| (it.node, it.place)).collect();
            // A column found through a `*` is written where that `*` is.
            let star =
                self.graph[id].fields.iter().find(|it| it.role == Role::Open).map(|it| it.place);
            for node in self.graph[id].nodes.clone() {
                let place = places.get(&node).copied().or(star);
                let name = self.graph[node].name.clone();
                for (from, transform, own) in self.neighbours(node, id) {
                    let place = own.or(place).unwrap_or(self.graph[id].place);
                    hops.push((from, Some(name.clone()), HopKind::Direct(transform), place));
                }
            }
            for used in
                parts.iter().flat_map(|part| self.graph[*part].uses.clone()).collect::<Vec<_>>()
            {
                let sources = self.neighbours(used.node, id).into_iter();
                hops.extend(
                    sources
                        .map(|(from, ..)| (from, None, HopKind::Indirect(used.kind), used.place)),
                );
            }
            let mut distinct = FxHashSet::default();
            for (node, to_column, kind, place) in hops {
                let from = seen.insert_full(self.graph[node].relation).0 as u32;
                let from_column = self.graph[node].name.clone();
                if distinct.insert((from, from_column.clone(), to_column.clone(), kind)) {
                    let (expression, span) = (self.quote(place), self.graph.locate(place));
                    detail.hops.push(Hop {
                        from,
                        from_column,
                        to,
                        to_column,
                        kind,
                        expression,
                        span,
                    });
                }
            }
            let relation = &self.graph[id];
            let (name, kind) =
                (relation.name.clone(), relation.kind.unwrap_or(RelationKind::Subquery));
            let span = self.graph.locate(relation.place);
            let columns = if to == 0 { statement.target_columns.clone() } else { self.columns(id) };
            detail.relations.push(Relation { name, kind, span, columns, reads });
        }
        self.prune(&mut detail, &seen);
        // Sources were found last, and are listed first.
        let last = detail.relations.len() as u32 - 1;
        detail.relations.reverse();
        detail
            .relations
            .iter_mut()
            .flat_map(|it| &mut it.reads)
            .for_each(|read| *read = last - *read);
        detail
            .hops
            .iter_mut()
            .for_each(|hop| (hop.from, hop.to) = (last - hop.from, last - hop.to));
        detail
    }

    /// The visible relations that one reads, and the unseen ones that are part of it.
    fn inside(&mut self, id: RelationId, seen: &mut Seen) -> (Vec<u32>, Vec<RelationId>) {
        let (walk, mut stack) = (self.graph.next_walk(), vec![id]);
        let (mut reads, mut parts) = (Vec::new(), Vec::new());
        while let Some(part) = stack.pop() {
            if mem::replace(&mut self.graph[part].visit, walk) == walk {
                continue;
            } else if part != id && self.graph[part].kind.is_some() {
                reads.push(seen.insert_full(part).0 as u32);
            } else {
                parts.push(part);
                stack.extend(self.graph[part].reads.iter().rev());
            }
        }
        (reads, parts)
    }

    /// The nearest columns of other visible relations behind a node of `own`, each with the
    /// transform and the expression on the way.
    fn neighbours(
        &mut self,
        start: NodeId,
        own: RelationId,
    ) -> Vec<(NodeId, TransformType, Option<Place>)> {
        let (walk, mut found) = (self.graph.next_walk(), Vec::new());
        let mut stack = vec![(start, TransformType::Direct, None)];
        while let Some((id, transform, place)) = stack.pop() {
            let visit = &mut self.graph[id].visit;
            if visit.0 == walk && visit.1 >= transform {
                continue;
            }
            *visit = (walk, transform);
            let node = &self.graph[id];
            if node.origin == Origin::Undecided {
                stack.extend(self.deduced(id).map(|node| (node, transform, place)));
            } else if node.relation != own && self.graph[node.relation].kind.is_some() {
                found.push((id, transform, place));
            } else {
                let inputs = node.inputs.iter().rev();
                stack.extend(
                    inputs.map(|it| (it.node, it.transform.max(transform), place.or(node.place))),
                );
            }
        }
        // Where one column arrives in several ways, the strongest transform names the hop.
        found.reverse();
        let mut distinct = FxHashSet::default();
        found.retain(|(node, ..)| distinct.insert(*node));
        found.reverse();
        found
    }

    fn columns(&self, id: RelationId) -> Vec<Column> {
        let relation = &self.graph[id];
        let mut names = FxHashSet::<Name>::default();
        let mut columns = Vec::new();
        if let Rest::Table(Some(table)) = &relation.rest {
            columns.extend(table.columns.iter().map(|it| Column {
                name: it.name.clone(),
                data_type: it.type_name.clone(),
                comment: it.comment.clone(),
                span: None,
            }));
        }
        let fields = relation.fields.iter().filter(|it| self.graph[it.node].relation == id);
        let nodes = relation.nodes.iter().map(|node| (*node, self.graph[*node].place));
        columns.extend(fields.map(|it| (it.node, Some(it.place))).chain(nodes).map(
            |(node, place)| Column {
                name: self.graph[node].name.clone(),
                data_type: self.graph[node].data_type.name(),
                comment: None,
                span: place.map(|it| self.graph.locate(it)),
            },
        ));
        columns.retain(|column| names.insert(column.name.clone()));
        columns
    }

    /// Whether a relation is known to have a column, as against having been asked for it.
    fn has(&self, id: RelationId, name: &str, listed: &FxHashSet<&str>) -> bool {
        match &self.graph[id].rest {
            Rest::Table(table) => table.as_ref().is_some_and(|it| it.position(name).is_some()),
            _ => listed.contains(name),
        }
    }

    /// Drops the columns that were only candidates for an undecided name, with their hops.
    fn prune(&self, detail: &mut Detail, seen: &Seen) {
        let mut used = FxHashSet::<(u32, Name)>::default();
        let listed: Vec<FxHashSet<&str>> = (seen.iter())
            .map(|id| self.graph[*id].fields.iter().map(|it| it.name.as_str()).collect())
            .collect();
        let exists = |at: u32, name: &Name| {
            at == 0 || self.has(seen[at as usize], name, &listed[at as usize])
        };
        let mut feeding = FxHashMap::<(u32, Name), Vec<(u32, Name)>>::default();
        let mut stack = Vec::new();
        for hop in &detail.hops {
            let from = (hop.from, hop.from_column.clone());
            match hop.to_column.clone().filter(|name| !exists(hop.to, name)) {
                Some(name) => feeding.entry((hop.to, name)).or_default().push(from),
                None => stack.push(from),
            }
        }
        while let Some(column) = stack.pop() {
            stack.extend(feeding.remove(&column).unwrap_or_default());
            used.insert(column);
        }
        let is_kept = |at: u32, name: &Name| exists(at, name) || used.contains(&(at, name.clone()));
        detail.hops.retain(|hop| hop.to_column.as_ref().is_none_or(|name| is_kept(hop.to, name)));
        for (at, relation) in detail.relations.iter_mut().enumerate() {
            relation.columns.retain(|column| is_kept(at as u32, &column.name));
        }
    }
}
