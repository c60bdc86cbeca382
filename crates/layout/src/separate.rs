//! Keeps blocks apart and in order, as near as it can to where they would like to be.

use crate::Options;
use crate::blocks::Blocks;
use crate::ends::Room;
use crate::index::Groups;
use crate::order::Order;

/// The least distance between two wires.
const WIRE_GAP: f64 = 12.0;

/// `after` must lie at least `distance` beyond `before`.
#[derive(Clone, Copy, Default)]
struct Gap {
    before: usize,
    after: usize,
    distance: f64,
}

pub(crate) struct Separation<'a> {
    sequence: &'a [usize],
    /// For each block, the gaps to the blocks directly before it, and those to the ones after it.
    before: Groups<Gap>,
    after: Groups<Gap>,
    clusters: Vec<Cluster>,
    /// Each block's cluster, and its offset from that cluster's position.
    membership: Vec<(usize, f64)>,
    /// The next block of the same cluster, in a ring.
    ring: Vec<usize>,
}

/// Blocks that press on each other and so move as one.
#[derive(Clone, Default)]
struct Cluster {
    position: f64,
    weight: f64,
    size: usize,
    /// Gaps to the blocks before it.
    gaps: Vec<Gap>,
}

impl<'a> Separation<'a> {
    pub fn new(blocks: &Blocks, order: &'a Order, rooms: &[Room], options: &Options) -> Self {
        let mut gaps = Vec::new();
        // The last block so far in each layer, as runs of layers: first layer and block.
        let mut runs: Vec<(usize, Option<usize>)> = vec![(0, None)];
        for &after in &order.sequence {
            let [first, last] = blocks.spans[after];
            let run_of = |layer: usize| runs.partition_point(|run| run.0 <= layer) - 1;
            let (from, to, beyond) = (run_of(first), run_of(last), run_of(last + 1));
            for before in runs[from..=to].iter().filter_map(|run| run.1) {
                let clearance = match (blocks.is_wire(before), blocks.is_wire(after)) {
                    (true, true) => WIRE_GAP,
                    (false, false) => options.node_gap,
                    _ => options.node_gap * 0.625,
                };
                let distance = rooms[before].max.y + clearance - rooms[after].min.y;
                gaps.push(Gap { before, after, distance });
            }
            let from = from + usize::from(runs[from].0 < first);
            runs.splice(from..beyond + 1, [(first, Some(after)), (last + 1, runs[beyond].1)]);
        }
        let count = blocks.len();
        Self {
            sequence: &order.sequence,
            before: Groups::new(count, gaps.iter().map(|gap| (gap.after, *gap))),
            after: Groups::new(count, gaps.iter().map(|gap| (gap.before, *gap))),
            clusters: vec![Cluster::default(); count],
            membership: vec![(0, 0.0); count],
            ring: vec![0; count],
        }
    }

    /// The lowest and the highest position that `block` can take while all others stay.
    pub fn freedom(&self, block: usize, positions: &[f64]) -> (f64, f64) {
        let lows = self.before[block].iter().map(|gap| positions[gap.before] + gap.distance);
        let highs = self.after[block].iter().map(|gap| positions[gap.after] - gap.distance);
        (lows.fold(f64::MIN, f64::max), highs.fold(f64::MAX, f64::min))
    }

    /// Turns wished positions into nearby ones that leave about enough room: blocks that collide
    /// join into a cluster, which sits at the weighted mean of their wishes.
    pub fn relax(&mut self, positions: &mut [f64], weights: &[f64]) {
        // Bounds the search for collisions where a cluster borders on thousands of blocks.
        let mut budget = 16 * (positions.len() + self.before.values().len());
        for &block in self.sequence {
            let cluster = &mut self.clusters[block];
            (cluster.position, cluster.weight, cluster.size) =
                (positions[block], weights[block], 1);
            cluster.gaps.clear();
            cluster.gaps.extend_from_slice(&self.before[block]);
            (self.membership[block], self.ring[block]) = ((block, 0.0), block);
            let mut cluster = block;
            while let Some(left) = budget.checked_sub(self.clusters[cluster].gaps.len()) {
                budget = left;
                let Some((gap, overlap)) = self.worst_gap(cluster) else { break };
                cluster = self.join(gap, overlap);
            }
        }
        for (block, position) in positions.iter_mut().enumerate() {
            *position = self.position(block);
        }
    }

    /// Removes every remaining overlap, by the mean of pushing forwards and pushing backwards.
    pub fn enforce(&self, positions: &mut [f64]) {
        let mut backwards = positions.to_vec();
        for &block in self.sequence {
            positions[block] = positions[block].max(self.freedom(block, positions).0);
        }
        for &block in self.sequence.iter().rev() {
            backwards[block] = backwards[block].min(self.freedom(block, &backwards).1);
        }
        for (position, backwards) in positions.iter_mut().zip(backwards) {
            *position = (*position + backwards) / 2.0;
        }
    }

    fn position(&self, block: usize) -> f64 {
        let (cluster, offset) = self.membership[block];
        self.clusters[cluster].position + offset
    }

    /// The gap before `cluster` that is overrun most, and by how much.
    fn worst_gap(&mut self, cluster: usize) -> Option<(Gap, f64)> {
        let mut gaps = std::mem::take(&mut self.clusters[cluster].gaps);
        let (mut worst, mut most) = (None, 1e-6);
        gaps.retain(|gap| {
            let outside = self.membership[gap.before].0 != cluster;
            let overlap = self.position(gap.before) + gap.distance - self.position(gap.after);
            if outside && overlap > most {
                (worst, most) = (Some(*gap), overlap);
            }
            outside
        });
        self.clusters[cluster].gaps = gaps;
        worst.map(|gap| (gap, most))
    }

    /// Parts the clusters on both sides of `gap` and makes them one, which it returns.
    fn join(&mut self, gap: Gap, overlap: f64) -> usize {
        let (before, after) = (self.membership[gap.before].0, self.membership[gap.after].0);
        let weight = self.clusters[before].weight + self.clusters[after].weight;
        let back = overlap * self.clusters[after].weight / weight;
        self.clusters[before].position -= back;
        self.clusters[after].position += overlap - back;

        let before_is_larger = self.clusters[before].size >= self.clusters[after].size;
        let (large, small) = if before_is_larger { (before, after) } else { (after, before) };
        let shift = self.clusters[small].position - self.clusters[large].position;
        let mut block = small;
        for _ in 0..self.clusters[small].size {
            self.membership[block] = (large, self.membership[block].1 + shift);
            block = self.ring[block];
        }
        self.ring.swap(small, large);
        let mut gaps = std::mem::take(&mut self.clusters[small].gaps);
        self.clusters[large].gaps.append(&mut gaps);
        self.clusters[small].gaps = gaps;
        self.clusters[large].size += self.clusters[small].size;
        self.clusters[large].weight = weight;
        large
    }
}
