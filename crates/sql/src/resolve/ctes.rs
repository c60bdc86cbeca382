//! The CTEs in scope.

use fieldline_model::Name;
use rustc_hash::FxHashMap;

use super::graph::RelationId;
use crate::names;

#[derive(Default)]
pub struct Ctes {
    /// For each name, its definitions from the outermost query in.
    by_name: FxHashMap<Name, Vec<RelationId>>,
    order: Vec<Name>,
}

impl Ctes {
    pub fn push(&mut self, name: &str, relation: RelationId) {
        self.order.push(names::key(name));
        self.by_name.entry(names::key(name)).or_default().push(relation);
    }

    pub fn get(&self, name: &str) -> Option<RelationId> {
        names::get(&self.by_name, name)?.last().copied()
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Forgets all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        for name in self.order.drain(count..) {
            self.by_name.get_mut(&name).and_then(Vec::pop);
        }
    }
}
