//! Finds a good coarse order: barycentre sweeps over the layers, from several starts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::start;
use crate::blocks::{Blocks, Neighbour};
use crate::index::Groups;
use crate::part::{DOWN, UP};

/// Sweeps visit a wire in each of its layers. Past this many visits a block they are left out.
const MOST_VISITS_PER_BLOCK: usize = 24;
const MOST_SWEEPS: usize = 12;
/// A start is given up after this many sweeps in a row without gain.
const PATIENCE: usize = 2;

/// The best sequence found, and whether it is known to have no crossing.
pub(super) fn best_sequence(blocks: &Blocks) -> (Vec<usize>, bool) {
    let first = start::depth_first(blocks);
    let visits: usize = blocks.spans.iter().map(|span| span[DOWN] - span[UP] + 1).sum();
    if blocks.cards < 3 || visits / blocks.len() > MOST_VISITS_PER_BLOCK {
        return (first, blocks.cards < 3);
    }
    // In a small graph each crossing shows and more starts cost little. A huge one gets a single start.
    let starts = (6 + 600 / visits).min(60_000 / visits).clamp(1, 16);
    let mut sweeper = Sweeper::new(blocks, &first);
    let mut best = (usize::MAX, sweeper.rows.clone());
    for seed in 0..starts {
        if seed > 0 {
            sweeper = Sweeper::new(blocks, &start::clustered(blocks, seed as u64));
        }
        let (mut least, mut stale) = (usize::MAX, 0);

        for round in 0..MOST_SWEEPS {
            let crossings = sweeper.sweep((round + seed) % 2);
            if crossings < best.0 {
                best = (crossings, sweeper.rows.clone());
            }
            stale = if crossings < least { 0 } else { stale + 1 };
            least = least.min(crossings);
            if crossings == 0 || stale == PATIENCE {
                break;
            }
        }
        if best.0 == 0 {
            break;
        }
    }
    (merge_rows(blocks, &best.1), best.0 == 0)
}

struct Sweeper<'a> {
    blocks: &'a Blocks,
    /// Each layer's blocks, in order.
    rows: Groups,
    /// Each block's index in the layer that was sorted last.
    index: Vec<usize>,
    keys: Vec<u64>,
    before: Vec<usize>,
    /// A Fenwick tree over the fixed layer, counting the hops that end at each index.
    ends: Vec<usize>,
}

impl<'a> Sweeper<'a> {
    fn new(blocks: &'a Blocks, sequence: &[usize]) -> Self {
        let visits = sequence.iter().flat_map(|&block| {
            let [first, last] = blocks.spans[block];
            (first..last + 1).map(move |layer| (layer, block))
        });
        let rows = Groups::new(blocks.layers, visits);
        let index = vec![0; blocks.len()];
        Self { blocks, rows, index, keys: Vec::new(), before: Vec::new(), ends: Vec::new() }
    }

    /// Sorts each layer by the one on its `face`, and returns the crossings that remain.
    fn sweep(&mut self, face: usize) -> usize {
        let (mut crossings, mut fixed_len) = (0, 0);
        for step in 0..self.blocks.layers {
            let layer = if face == UP { step } else { self.blocks.layers - 1 - step };
            if step > 0 {
                self.sort(layer, face);
                crossings += self.count(layer, face, fixed_len);
            }
            fixed_len = self.rows[layer].len();
            for (index, &block) in self.rows[layer].iter().enumerate() {
                self.index[block] = index;
            }
        }
        crossings
    }

    /// A wire that comes from the fixed layer is its own neighbour there, so wires keep their order
    /// among themselves and the layers always agree on it.
    fn sort(&mut self, layer: usize, face: usize) {
        let Self { blocks, rows, index, keys, before, .. } = self;
        let row = &mut rows[layer];
        keys.clear();
        before.clear();
        before.extend_from_slice(row);
        for (place, &block) in row.iter().enumerate() {
            let neighbours = &blocks.neighbours[face][block];
            let centre = if blocks.spans[block][face] != layer {
                index[block] as u64 * 64
            } else if neighbours.is_empty() {
                continue;
            } else {
                let sum: u64 = neighbours.iter().map(|n| index[n.block] as u64).sum();
                sum * 64 / neighbours.len() as u64
            };
            keys.push(centre << 32 | place as u64);
        }
        keys.sort_unstable();
        // A card with no neighbour on this face keeps its place.
        let movable = row.iter_mut().filter(|block| !blocks.neighbours[face][**block].is_empty());
        for (block, &key) in movable.zip(keys.iter()) {
            *block = before[key as u32 as usize];
        }
    }

    fn count(&mut self, layer: usize, face: usize, fixed_len: usize) -> usize {
        let Self { blocks, rows, index, ends, .. } = self;
        ends.clear();
        ends.resize(fixed_len + 1, 0);
        let mut crossings = 0;
        for &block in &rows[layer] {
            let itself = [Neighbour { block, hop: 0 }];
            let passes = blocks.spans[block][face] != layer;
            let neighbours = if passes { &itself } else { &blocks.neighbours[face][block] };
            for neighbour in neighbours {
                let mut node = index[neighbour.block] + 1;
                while node < fixed_len {
                    crossings += ends[node];
                    node += node & node.wrapping_neg();
                }
            }
            for neighbour in neighbours {
                let mut node = index[neighbour.block];
                while node > 0 {
                    ends[node] += 1;
                    node &= node - 1;
                }
            }
        }
        crossings
    }
}

/// One sequence that agrees with every layer, and advances through all of them evenly.
fn merge_rows(blocks: &Blocks, rows: &Groups) -> Vec<usize> {
    let mut waiting: Vec<usize> = blocks.spans.iter().map(|s| s[DOWN] - s[UP] + 1).collect();
    let mut next = vec![0; rows.len()];
    let mut ready = BinaryHeap::new();
    let mut sequence = Vec::with_capacity(blocks.len());
    let mut layers = 0..rows.len();
    loop {
        for layer in layers {
            let Some(&block) = rows[layer].get(next[layer]) else { continue };
            next[layer] += 1;
            waiting[block] -= 1;
            if waiting[block] == 0 {
                let share = ((2 * next[layer] as i64 - 1) << 24) / rows[layer].len() as i64;
                ready.push(Reverse((share, block)));
            }
        }
        let Some(Reverse((_, block))) = ready.pop() else { return sequence };
        sequence.push(block);
        layers = blocks.spans[block][UP]..blocks.spans[block][DOWN] + 1;
    }
}
