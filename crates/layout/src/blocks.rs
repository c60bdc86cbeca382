//! The things that stand side by side in layers: cards, and wires.
//!
//! A link that skips layers gets one wire through all of them, in place of a dummy node in each.
//! So long edges are straight, and the cost of one does not depend on its length.

use crate::index::Groups;
use crate::part::{DOWN, Part, UP};

/// Cards keep their indices, and wires follow them.
pub(crate) struct Blocks {
    pub cards: usize,
    pub layers: usize,
    /// Each block's first and last layer.
    pub spans: Vec<[usize; 2]>,
    /// The pairs of blocks that a link joins across the gap between two layers.
    pub hops: Vec<[usize; 2]>,
    /// Each link's first and last hop: the same one, unless it has a wire.
    pub link_hops: Vec<[usize; 2]>,
    /// What each block is joined to, on its `UP` and its `DOWN` face.
    pub neighbours: [Groups<Neighbour>; 2],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Neighbour {
    pub block: usize,
    pub hop: usize,
}

impl Blocks {
    pub fn new(part: &Part, layer: &[usize]) -> Self {
        let mut spans: Vec<[usize; 2]> = layer.iter().map(|&layer| [layer; 2]).collect();
        let mut hops = Vec::new();
        let mut link_hops = Vec::with_capacity(part.links.len());
        for link in &part.links {
            let ([up, down], first) = (link.cards, hops.len());
            if layer[down] - layer[up] > 1 {
                hops.extend([[up, spans.len()], [spans.len(), down]]);
                spans.push([layer[up] + 1, layer[down] - 1]);
            } else {
                hops.push(link.cards);
            }
            link_hops.push([first, hops.len() - 1]);
        }
        let neighbours = [UP, DOWN].map(|face| {
            let entry = |(hop, ends): (usize, &[usize; 2])| {
                (ends[1 - face], Neighbour { block: ends[face], hop })
            };
            Groups::new(spans.len(), hops.iter().enumerate().map(entry))
        });
        let layers = layer.iter().max().map_or(0, |last| last + 1);
        Self { cards: layer.len(), layers, spans, hops, link_hops, neighbours }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn is_wire(&self, block: usize) -> bool {
        block >= self.cards
    }

    pub fn wire(&self, link: usize) -> Option<usize> {
        let [first, last] = self.link_hops[link];
        (first != last).then(|| self.hops[first][DOWN])
    }

    /// The blocks in the order in which a walk that comes from `face` meets them.
    pub fn walk_from(&self, face: usize) -> Vec<usize> {
        let depth = |span: &[usize; 2]| [span[UP], self.layers - 1 - span[DOWN]][face];
        Groups::new(self.layers, self.spans.iter().map(depth).zip(0..)).values().to_vec()
    }
}
