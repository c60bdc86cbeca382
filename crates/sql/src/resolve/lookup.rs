//! Finds a column in one relation, through any stars, and lines up columns by position.

use fieldline_model::{Name, STAR};
use rustc_hash::FxHashSet;

use super::{
    Resolver,
    graph::{Certainty, Field, Found, Graph, Input, NodeId, Origin, Place, RelationId, Rest, Role},
};
use crate::{catalog::TableColumn, names};

/// Up to this many fields, a scan is quicker than an index.
const SCAN_UP_TO: usize = 24;
/// A browser's stack does not hold a search through a much longer chain of stars.
const RECURSE_UP_TO: usize = 64;

impl Resolver<'_> {
    /// The column `name` of a relation. `place` is where it is asked for.
    pub fn lookup(&mut self, relation: RelationId, name: &Name, place: Place) -> Option<Found> {
        if let Some(node) = self.by_position(relation, name) {
            return Some(Found { node, sure: true });
        }
        if let Rest::Table(Some(table)) = &self.graph[relation].rest {
            let position = table.position(name);
            if !table.is_open && position.is_none() {
                return None;
            }
            let table = table.clone();
            let column = position.map(|at| &table.columns[at]);
            let node = self.base(relation, column.map_or(name, |it| &it.name), column);
            return Some(Found { node, sure: column.is_some() });
        }
        match &self.graph[relation].rest {
            Rest::Table(_) => {
                return Some(Found { node: self.base(relation, name, None), sure: false });
            }
            _ if self.refusal.is_some() => return None,
            _ => {}
        }
        let named = self.fields_named(relation, name);
        if !named.is_empty() {
            return Some(Found { node: self.one_of(named, name, place), sure: true });
        }
        if let Some(found) = self.graph[relation].found.get(name) {
            return *found;
        }
        if matches!(self.graph[relation].rest, Rest::Closed) {
            return None;
        }
        if self.graph[relation].depth > RECURSE_UP_TO {
            for source in self.unasked_sources(relation, name) {
                self.lookup(source, name, place);
            }
        }
        // A recursive CTE that selects `*` from itself comes back here.
        self.graph[relation].found.insert(name.clone(), None);
        let found = self.lookup_rest(relation, name, place);
        self.graph[relation].found.insert(name.clone(), found);
        self.graph.size += 1;
        self.check_size(place);
        found
    }

    /// The relations that a search for `name` will pass below this one, lowest first. Asking in
    /// that order leaves each with only answered questions to put, so nothing recurses far.
    fn unasked_sources(&mut self, start: RelationId, name: &Name) -> Vec<RelationId> {
        let (mut stack, mut seen) = (vec![start], FxHashSet::default());
        while let Some(relation) = stack.pop() {
            let sources = match &self.graph[relation].rest {
                Rest::Stars(stars) => stars.iter().map(|(source, _)| *source).collect(),
                Rest::Branches(branches) => branches.clone(),
                _ => Vec::new(),
            };
            for source in sources {
                let is_lower = self.graph[source].depth < self.graph[start].depth;
                let is_open = is_lower && !self.graph[source].found.contains_key(name);
                if is_open && self.fields_named(source, name).is_empty() && seen.insert(source) {
                    stack.push(source);
                }
            }
        }
        let mut sources: Vec<_> = seen.into_iter().collect();
        sources.sort_unstable_by_key(|source| (self.graph[*source].depth, *source));
        sources
    }

    /// Snowflake's `$2`.
    fn by_position(&mut self, relation: RelationId, name: &str) -> Option<NodeId> {
        let position = name.strip_prefix('$')?.parse().ok()?;
        nth(&self.fields(relation), position)
    }

    fn lookup_rest(&mut self, relation: RelationId, name: &Name, place: Place) -> Option<Found> {
        let node = match self.graph[relation].rest.clone() {
            Rest::Stars(stars) => {
                let mut found = Vec::new();
                for (star, except) in stars {
                    if !except.iter().any(|it| names::same(it, name)) {
                        found.extend(self.lookup(star, name, place).map(|it| it.node));
                    }
                }
                let node = (!found.is_empty()).then(|| self.one_of(found, name, place))?;
                self.graph.pass(relation, name, node)
            }
            Rest::Branches(branches) => {
                let mut inputs = Vec::new();
                for (position, branch) in branches.into_iter().enumerate() {
                    // Branches pair their columns by position, and only the first names them.
                    let certainty =
                        if position == 0 { Certainty::Confirmed } else { Certainty::Assumed };
                    inputs.extend(
                        self.lookup(branch, name, place)
                            .map(|it| Input::copy(it.node).with(certainty)),
                    );
                }
                (!inputs.is_empty())
                    .then(|| self.graph.node(relation, name.clone(), inputs, None))?
            }
            Rest::Any(all) => {
                let (inputs, place) = (self.graph[all].inputs.clone(), self.graph[all].place);
                self.graph.node(relation, name.clone(), inputs, place)
            }
            Rest::Closed | Rest::Table(_) => return None,
        };
        Some(Found { node, sure: false })
    }

    /// The nodes of the fields spelled `name`, or else of those that differ in case or quotes.
    pub fn fields_named(&mut self, relation: RelationId, name: &str) -> Vec<NodeId> {
        let relation = &mut self.graph[relation];
        let (fields, index) = (&relation.fields, &mut relation.index);
        let mut similar: Vec<&Field> = if fields.len() <= SCAN_UP_TO {
            fields.iter().filter(|field| names::same(&field.name, name)).collect()
        } else {
            fields[index.len()..].iter().for_each(|field| index.push(&field.name));
            index.positions(name).map(|at| &fields[at]).collect()
        };
        let is_closed = matches!(relation.rest, Rest::Closed);
        if similar.iter().any(|it| it.name == name)
            || (self.rules.case.tells_columns_apart() && !is_closed)
        {
            similar.retain(|field| field.name == name);
        }
        similar.iter().map(|field| field.node).collect()
    }

    /// The one node that `candidates` all copy, or else a node that says it is undecided.
    pub fn one_of(&mut self, candidates: Vec<NodeId>, name: &Name, place: Place) -> NodeId {
        if let [first, others @ ..] = &candidates[..]
            && others.iter().all(|other| self.graph.root(*other) == self.graph.root(*first))
        {
            return *first;
        }
        let inputs = candidates.into_iter().map(Input::copy).collect();
        let node = self.graph.node(Graph::NOWHERE, name.clone(), inputs, Some(place));
        self.graph[node].origin = Origin::Undecided;
        node
    }

    /// The node of a table's column.
    pub fn base(&mut self, table: RelationId, name: &Name, column: Option<&TableColumn>) -> NodeId {
        if let Some(Some(found)) = self.graph[table].found.get(name) {
            return found.node;
        }
        let node = self.graph.node(table, name.clone(), Vec::new(), None);
        self.graph[node].origin = Origin::Base { declared: column.is_some(), attested: false };
        self.graph[node].data_type = column.map(|it| it.data_type).unwrap_or_default();
        self.graph[table].found.insert(name.clone(), Some(Found { node, sure: false }));
        node
    }

    /// Every column of a relation, in order.
    pub fn fields(&mut self, relation: RelationId) -> Vec<Field> {
        let place = self.graph[relation].place;
        let Rest::Table(table) = self.graph[relation].rest.clone() else {
            return self.graph[relation].fields.clone();
        };
        let mut field = |name: &Name, column: Option<&TableColumn>| {
            let role = if name == STAR { Role::Open } else { Role::Named };
            let node = self.base(relation, name, column.filter(|_| role == Role::Named));
            Field { name: name.clone(), node, role, place }
        };
        match table {
            Some(table) => table.columns.iter().map(|it| field(&it.name, Some(it))).collect(),
            None => vec![field(&Name::new_static(STAR), None)],
        }
    }
}

/// The column at a position that counts from 1, unless a `*` hides it.
pub fn nth(fields: &[Field], position: usize) -> Option<NodeId> {
    let placed = fields.iter().filter(|field| matches!(field.role, Role::Named | Role::Open));
    let mut known = placed.take_while(|field| field.role == Role::Named);
    known.nth(position.checked_sub(1)?).map(|field| field.node)
}

/// For each field, the slot at its position. Positions count from the start up to the first `*`
/// on either side, and from the end back to the last.
pub fn align(slots: &[Role], fields: &[Field]) -> Vec<Option<usize>> {
    let is_placed = |role: Role| matches!(role, Role::Named | Role::Open);
    let placed_slots = (0..slots.len()).filter(|at| is_placed(slots[*at]));
    let placed_fields = (0..fields.len()).filter(|at| is_placed(fields[*at].role));
    let both_named = |(slot, field): &(usize, usize)| {
        slots[*slot] == Role::Named && fields[*field].role == Role::Named
    };
    let mut aligned = vec![None; fields.len()];
    let mut front = 0;
    for (slot, field) in placed_slots.clone().zip(placed_fields.clone()).take_while(both_named) {
        (aligned[field], front) = (Some(slot), slot + 1);
    }
    if slots.contains(&Role::Open) || fields.iter().any(|field| field.role == Role::Open) {
        for (slot, field) in placed_slots.rev().zip(placed_fields.rev()).take_while(both_named) {
            if slot >= front && aligned[field].is_none() {
                aligned[field] = Some(slot);
            }
        }
    }
    aligned
}
