//! Orders blocks across the flow so that few links cross.
//!
//! One sequence holds all blocks, and a layer's order is read from it. It is first chosen from the
//! links alone, without sizes or ports; ports then change it only where that removes a crossing.

mod sift;
mod start;
mod sweep;

use crate::blocks::Blocks;
use crate::ends::Reach;
use crate::index::{key, sorted};
use crate::part::{DOWN, UP};
use sift::Sifter;

pub(crate) struct Order {
    pub sequence: Vec<usize>,
    /// Each block's index in `sequence`.
    pub position: Vec<usize>,
}

impl Order {
    pub fn new(blocks: &Blocks) -> Self {
        let (sequence, untangled) = sweep::best_sequence(blocks);
        let mut order = Self::from_sequence(sequence);
        if !untangled {
            Sifter::new(blocks, &mut order, vec![[0; 2]; blocks.hops.len()]).settle();
        }
        if order.opposes_input(blocks) {
            order.sequence.reverse();
            order = Self::from_sequence(order.sequence);
        }
        order
    }

    /// Moves blocks whose links cross because of the rows they meet. Tells whether any moved.
    pub fn follow_ports(&mut self, blocks: &Blocks, reach: &[[Reach; 2]]) -> bool {
        let mut slots = vec![[0; 2]; blocks.hops.len()];
        let mut suspects = Vec::new();
        for (card, face) in (0..blocks.cards).flat_map(|card| [(card, UP), (card, DOWN)]) {
            let (neighbours, end) = (&blocks.neighbours[face][card], 1 - face);
            let hops = sorted(neighbours.iter().map(|n| ([key(reach[n.hop][end].mean), 0], n.hop)));
            let mut slot = 0;
            for pair in hops.windows(2) {
                let (before, hop) = (pair[0].1, pair[1].1);
                slot += usize::from(reach[before][end].precedes(&reach[hop][end]));
                slots[hop][end] = slot;
            }
            if slot > 0 {
                suspects.extend(hops.iter().map(|&(_, hop)| (blocks.hops[hop][face], end)));
            }
        }
        !suspects.is_empty() && Sifter::new(blocks, self, slots).untwist(&suspects)
    }

    fn from_sequence(sequence: Vec<usize>) -> Self {
        let mut position = vec![0; sequence.len()];
        sequence.iter().enumerate().for_each(|(index, &block)| position[block] = index);
        Self { sequence, position }
    }

    /// A mirror image has the same crossings. Keeping the one nearer to the caller's order stops the
    /// picture from flipping when the graph changes a little.
    fn opposes_input(&self, blocks: &Blocks) -> bool {
        // For each layer, how many cards came so far and the sum of their indices.
        let mut seen = vec![(0, 0); blocks.layers];
        let mut agreement = 0;
        for &card in self.sequence.iter().filter(|&&block| !blocks.is_wire(block)) {
            let (count, sum) = &mut seen[blocks.spans[card][UP]];
            agreement += card as i64 * *count - *sum;
            *count += 1;
            *sum += card as i64;
        }
        agreement < 0
    }
}
