//! Sequences for crossing reduction to start from.

use crate::blocks::Blocks;
use crate::index::sorted;
use crate::part::{DOWN, UP};

const AVERAGING_ROUNDS: usize = 40;

/// Depth first from the sources, in the caller's order. A tree comes out without crossings.
pub(super) fn depth_first(blocks: &Blocks) -> Vec<usize> {
    let sources = (0..blocks.cards).filter(|&card| blocks.neighbours[UP][card].is_empty());
    let mut stack: Vec<usize> = sources.rev().collect();
    let mut seen = vec![false; blocks.len()];
    let mut sequence = Vec::with_capacity(blocks.len());
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut seen[block], true) {
            sequence.push(block);
            stack.extend(blocks.neighbours[DOWN][block].iter().rev().map(|next| next.block));
        }
    }
    sequence
}

/// Gathers blocks that are closely linked: each gets an arbitrary value drawn from `seed`, which is
/// then averaged with its neighbours' again and again.
pub(super) fn clustered(blocks: &Blocks, seed: u64) -> Vec<usize> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut values: Vec<f64> = (0..blocks.len())
        .map(|_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 32) as f64
        })
        .collect();
    let degree =
        |block: usize| blocks.neighbours.iter().map(|face| face[block].len()).sum::<usize>();
    // A hub's links say little about where its neighbours belong.
    let weights: Vec<f64> = blocks
        .hops
        .iter()
        .map(|hop| 1.0 / degree(hop[UP]).max(degree(hop[DOWN])).max(4) as f64)
        .collect();
    for _ in 0..AVERAGING_ROUNDS {
        for (&[up, down], weight) in blocks.hops.iter().zip(&weights) {
            let step = (values[down] - values[up]) * weight * 2.0;
            values[up] += step;
            values[down] -= step;
        }
    }
    let keyed = values.iter().zip(0..).map(|(&value, block)| ([value as i64, 0], block));
    sorted(keyed).iter().map(|&(_, block)| block).collect()
}
