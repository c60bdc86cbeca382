//! Refines an order by moving one block at a time to the place where it crosses least.

use super::Order;
use crate::blocks::Blocks;
use crate::part::{DOWN, UP};

const COMPARISONS_PER_BLOCK: i64 = 4_000;
const MOST_COMPARISONS: i64 = 8_000_000;
const MOST_ROUNDS: usize = 8;
/// The search for a place ends once it is this many crossings a hop worse than the best so far.
const MARGIN: i64 = 3;

pub(super) struct Sifter<'a> {
    blocks: &'a Blocks,
    order: &'a mut Order,
    /// For each end of each hop, its rank among the rows that hops meet on that face of the block.
    slots: Vec<[usize; 2]>,
    /// Where the hops of the block being sifted lead, on each face.
    own: [Vec<i64>; 2],
    /// Comparisons left. Counting them, not time, keeps the result deterministic.
    budget: i64,
}

impl<'a> Sifter<'a> {
    pub fn new(blocks: &'a Blocks, order: &'a mut Order, slots: Vec<[usize; 2]>) -> Self {
        let budget = (COMPARISONS_PER_BLOCK * blocks.len() as i64).min(MOST_COMPARISONS);
        Self { blocks, order, slots, own: Default::default(), budget }
    }

    /// Sifts every block, down the layers and up again, until little is gained.
    pub fn settle(&mut self) {
        let walks = [UP, DOWN].map(|face| self.blocks.walk_from(face));
        let mut idle = 0;
        for face in [UP, DOWN].into_iter().cycle().take(MOST_ROUNDS) {
            let gain: i64 = walks[face].iter().map(|&block| self.sift(block, face)).sum();
            idle = if gain == 0 { idle + 1 } else { 0 };
            if idle == 2 {
                break;
            }
        }
    }

    /// Tries to move each of `suspects`, a block and the face on which it meets a card's rows.
    /// Tells whether any moved.
    pub fn untwist(&mut self, suspects: &[(usize, usize)]) -> bool {
        let mut moved = false;
        for _ in 0..MOST_ROUNDS {
            let kept = suspects.iter().filter(|&&(block, face)| self.drag(block, face)).count();
            if kept == 0 {
                break;
            }
            moved = true;
        }
        moved
    }

    /// Sifts `block` and lets what hangs on its far face follow. Undoes it all unless a crossing is
    /// gone in the end.
    fn drag(&mut self, block: usize, face: usize) -> bool {
        let (mut pending, mut moves, mut gain) = (vec![block], Vec::new(), 0);
        while let Some(block) = pending.pop() {
            let from = self.order.position[block];
            gain += self.sift(block, face);
            if self.order.position[block] != from {
                moves.push((block, from));
                pending.extend(self.blocks.neighbours[1 - face][block].iter().map(|n| n.block));
            }
        }
        if gain == 0 {
            moves.iter().rev().for_each(|&(block, from)| self.move_to(block, from));
        }
        gain > 0
    }

    /// Moves `block` to its best place, and returns how many crossings that removed. Among equal
    /// places it takes the one with fewest crossings on `face`. That hands a crossing on to the next
    /// layer, and so on until it drops off the end of a branch.
    fn sift(&mut self, block: usize, face: usize) -> i64 {
        if self.budget < 0 {
            return 0;
        }
        for side in [UP, DOWN] {
            let mut own = std::mem::take(&mut self.own[side]);
            own.clear();
            own.extend(self.ends(block, side));
            self.own[side] = own;
        }
        let from = self.order.position[block];
        let [first, last] = self.blocks.spans[block];
        let margin = MARGIN * (self.own[UP].len() + self.own[DOWN].len()) as i64;
        let mut best = ((0, 0), from);
        for step in [-1, 1] {
            let (mut place, mut change, mut least) = (from, [0, 0], 0);
            while self.budget >= 0 {
                place = place.wrapping_add_signed(step);
                let Some(&other) = self.order.sequence.get(place) else { break };
                self.budget -= 1;
                let span = self.blocks.spans[other];
                if span[UP] > last || span[DOWN] < first {
                    continue;
                }
                change[UP] +=
                    step as i64 * self.pass(other, UP, first >= span[UP], span[UP] >= first);
                change[DOWN] +=
                    step as i64 * self.pass(other, DOWN, last <= span[DOWN], span[DOWN] <= last);
                let cost = (change[UP] + change[DOWN], change[face]);
                if cost < best.0 {
                    best = (cost, place);
                }
                least = cost.0.min(least);
                if cost.0 > least + margin {
                    break;
                }
            }
        }
        self.move_to(block, best.1);
        -best.0.0
    }

    /// The crossings added on `face` when the sifted block goes from just before `other` to just
    /// after it. Of the two, one that does not end on that face runs straight on.
    #[inline(always)]
    fn pass(&mut self, other: usize, face: usize, own_ends: bool, other_ends: bool) -> i64 {
        let straight = [(self.order.position[other] as i64) << 32];
        let own = if own_ends { &self.own[face][..] } else { &straight };
        let against = |end: i64| own.iter().map(|own| (end - own).signum()).sum::<i64>();
        let (count, change) = if other_ends {
            (self.blocks.neighbours[face][other].len(), self.ends(other, face).map(against).sum())
        } else {
            (1, against(straight[0]))
        };
        self.budget -= count as i64 * own.len().max(1) as i64;
        change
    }

    /// Where the hops on a block's face lead, as numbers that compare like places.
    fn ends(&self, block: usize, face: usize) -> impl Iterator<Item = i64> {
        self.blocks.neighbours[face][block].iter().map(move |neighbour| {
            (self.order.position[neighbour.block] as i64) << 32
                | self.slots[neighbour.hop][face] as i64
        })
    }

    fn move_to(&mut self, block: usize, to: usize) {
        let Order { sequence, position } = self.order;
        let mut place = position[block];
        while place != to {
            let next = if to > place { place + 1 } else { place - 1 };
            sequence[place] = sequence[next];
            position[sequence[place]] = place;
            place = next;
        }
        (sequence[to], position[block]) = (block, to);
    }
}
