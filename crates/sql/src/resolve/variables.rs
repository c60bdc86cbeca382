//! The variables of procedural code, and which of their assignments can reach a statement.

use fieldline_model::Name;
use rustc_hash::FxHashMap;

use super::{
    dynamic::Text,
    graph::{NodeId, RelationId},
};
use crate::{
    ast::{Flow, Routine},
    names,
};

#[derive(Clone, Debug, Default)]
pub struct Value {
    /// None where no table has any part in it.
    pub held: Option<Held>,
    /// The SQL that it may spell.
    pub texts: Vec<Text>,
}

#[derive(Clone, Copy, Debug)]
pub enum Held {
    Scalar(NodeId),
    /// A record, a cursor's rows, or a collection.
    Row(RelationId),
}

#[derive(Default)]
pub struct Variables {
    /// For each name, its declarations from the outermost block in.
    declared: FxHashMap<Name, Vec<Variable>>,
    blocks: Vec<Block>,
    /// The number of branches opened so far.
    branches: u32,
    /// Whether a value points into the graph, which must then be kept.
    pub holds_nodes: bool,
}

#[derive(Default)]
struct Variable {
    /// Each assignment that can still be read, with the branch that it was made in.
    values: Vec<(u32, Value)>,
}

struct Block {
    routine: Option<Box<Routine>>,
    names: Vec<Name>,
    /// The block's first branch and its current one. Earlier arms of an IF lie between them.
    first: u32,
    branch: u32,
}

/// A variable with more live assignments than this keeps the latest ones.
const MAX_VALUES: usize = 256;

impl Variables {
    pub fn in_block(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// The routines around this point, from the outermost in.
    pub fn routines(&self) -> impl DoubleEndedIterator<Item = &Routine> {
        self.blocks.iter().filter_map(|block| block.routine.as_deref())
    }

    fn branch(&self) -> u32 {
        self.blocks.last().map_or(0, |block| block.branch)
    }

    pub fn follow(&mut self, flow: &Flow) {
        self.branches += 1;
        let (current, next) = (self.branch(), self.branches);
        let block = |branch, routine| Block { routine, names: Vec::new(), first: branch, branch };
        match flow {
            Flow::Routine(routine) => {
                self.blocks.push(block(next, Some(routine.clone())));
                routine.parameters.iter().for_each(|it| self.declare_in_block(key(&it.name)));
            }
            Flow::Block => self.blocks.push(block(current, None)),
            Flow::Branch => self.blocks.push(block(next, None)),
            Flow::Arm | Flow::Handlers => {
                if let Some(block) = self.blocks.last_mut() {
                    block.first = if matches!(flow, Flow::Arm) { block.first } else { next };
                    block.branch = next;
                }
            }
            Flow::Dissolve => {
                let names = self.blocks.pop().map(|block| block.names).unwrap_or_default();
                if let Some(outer) = self.blocks.last_mut() {
                    outer.names.extend(names);
                }
            }
            Flow::Close => {
                for name in self.blocks.pop().map(|block| block.names).unwrap_or_default() {
                    self.declared.get_mut(&name).and_then(Vec::pop);
                }
                if self.blocks.is_empty() {
                    self.declared.retain(|_, variables| !variables.is_empty());
                    let mut values = self.declared.values().flatten().flat_map(|it| &it.values);
                    self.holds_nodes = values.any(|(_, value)| value.held.is_some());
                }
            }
        }
    }

    pub fn declare(&mut self, name: &str) {
        let name = key(name);
        // `@name` lasts as long as its routine or batch, whichever block declares it.
        if name.starts_with('@') {
            let variables = self.declared.entry(name.clone()).or_default();
            match self.blocks.iter_mut().rev().find(|block| block.routine.is_some()) {
                Some(block) => block.names.push(name),
                None => variables.clear(),
            }
            return variables.push(Variable::default());
        }
        self.declare_in_block(name);
    }

    fn declare_in_block(&mut self, name: Name) {
        self.declared.entry(name.clone()).or_default().push(Variable::default());
        if let Some(block) = self.blocks.last_mut() {
            block.names.push(name);
        }
    }

    pub fn is_declared(&self, name: &str) -> bool {
        !self.declared.is_empty() && self.declared.get(&key(name)).is_some_and(|it| !it.is_empty())
    }

    /// An assignment replaces those made in this branch; earlier ones may survive it.
    pub fn assign(&mut self, name: &str, value: Value) {
        if !self.is_declared(name) {
            // A session's or package's variable outlives the block that first sets it.
            let outermost = self.blocks.first_mut().filter(|_| !name.starts_with('@'));
            outermost.into_iter().for_each(|block| block.names.push(key(name)));
            self.declared.entry(key(name)).or_default().push(Variable::default());
        }
        self.holds_nodes |= value.held.is_some();
        let branch = self.branch();
        if let Some(variable) = self.declared.get_mut(&key(name)).and_then(|it| it.last_mut()) {
            variable.values.retain(|(made_in, _)| *made_in < branch);
            variable.values.drain(..variable.values.len().saturating_sub(MAX_VALUES));
            variable.values.push((branch, value));
        }
    }

    pub fn holds_rows(&self, name: &str) -> bool {
        self.values(name).iter().any(|value| matches!(value.held, Some(Held::Row(_))))
    }

    /// The values that a variable can have here, latest first.
    pub fn values(&self, name: &str) -> Vec<&Value> {
        let variable = self.declared.get(&key(name)).and_then(|it| it.last());
        let mut values = Vec::new();
        for (made_in, value) in variable.iter().flat_map(|it| it.values.iter().rev()) {
            if !self.blocks.iter().any(|block| (block.first..block.branch).contains(made_in)) {
                values.push(value);
                if self.blocks.iter().any(|block| block.branch == *made_in) {
                    break;
                }
            }
        }
        values
    }
}

/// `:name` and `$name` refer to `name`.
fn key(name: &str) -> Name {
    names::key(name.trim_start_matches([':', '$']))
}
