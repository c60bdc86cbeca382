//! The CTEs in scope.

use fieldline_model::Name;
use rustc_hash::FxHashMap;

use super::graph::RelationId;
use crate::{dialect::Case, names};

#[derive(Default)]
pub struct Ctes {
    /// `"A"` and `a` are two names.
    exact: bool,
    /// For each name, its definitions from the outermost query in.
    by_name: FxHashMap<Name, Vec<RelationId>>,
    order: Vec<Name>,
}

impl Ctes {
    pub fn new(case: Case) -> Ctes {
        Ctes { exact: case.tells_columns_apart(), ..Ctes::default() }
    }

    fn key(&self, name: &str) -> Name {
        if self.exact { names::new(name) } else { names::key(name) }
    }

    pub fn push(&mut self, name: &str, relation: RelationId) {
        self.order.push(self.key(name));
        self.by_name.entry(self.key(name)).or_default().push(relation);
    }

    pub fn get(&self, name: &str) -> Option<RelationId> {
        self.by_name.get(&self.key(name))?.last().copied()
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
