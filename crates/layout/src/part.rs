//! Splits a graph into connected parts, and bundles the edges between two cards into one link.

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use crate::graph::length;
use crate::index::{Groups, sorted};
use crate::{Direction, Graph, Point, cycles};

/// Indexes a pair: the end in the earlier layer, or the face of a card that looks that way.
pub(crate) const UP: usize = 0;
/// The opposite of [`UP`].
pub(crate) const DOWN: usize = 1;

/// A connected part of the graph, without cycles. Indices are its own.
#[derive(Default)]
pub(crate) struct Part {
    pub cards: Vec<Card>,
    /// The cards, each before all that it has a link to.
    pub topological: Vec<usize>,
    pub links: Vec<Link>,
    pub strands: Vec<Strand>,
    /// Self-loops, each with its card, sorted by card. Their ports are source, then target.
    pub loops: Vec<(usize, Strand)>,
}

pub(crate) struct Card {
    /// The index in the caller's graph.
    pub node: usize,
    /// Along and across the flow.
    pub size: Point,
}

/// All edges from one card to another.
pub(crate) struct Link {
    pub cards: [usize; 2],
    /// The edges point from `DOWN` to `UP`, because they close a cycle.
    pub reversed: bool,
    pub strands: Range<usize>,
}

/// One of the caller's edges.
pub(crate) struct Strand {
    pub edge: usize,
    pub ports: [Option<f64>; 2],
}

/// The parts, those with most cards first. Their order and that of their links depend on neither
/// sizes, ports nor the order of edges, so expanding a card leaves the later passes' input alone.
pub(crate) fn split(graph: &Graph, direction: Direction) -> Vec<Part> {
    let count = graph.nodes.len();
    let mut sets = UnionFind::<usize>::new(count);
    for edge in &graph.edges {
        sets.union(edge.from, edge.to);
    }
    let members = Groups::new(count, sets.into_labeling().iter().copied().zip(0..));
    let mut local = vec![0; count];
    for set in 0..count {
        members[set].iter().enumerate().for_each(|(card, &node)| local[node] = card);
    }
    let by_target = Groups::new(count, graph.edges.iter().map(|edge| edge.to).zip(0..));
    let leaving = Groups::new(count, by_target.values().iter().map(|&e| (graph.edges[e].from, e)));

    let sets = (0..count).filter_map(|set| {
        Some(([-(members[set].len() as i64), *members[set].first()? as i64], set))
    });
    let build = |nodes: &[usize]| {
        let mut part = Part::default();
        for &node in nodes {
            let size = &graph.nodes[node];
            let size = direction.turn(Point::new(length(size.width), length(size.height)));
            part.cards.push(Card { node, size });
            for &edge in &leaving[node] {
                part.add([local[node], local[graph.edges[edge].to]], Strand::new(graph, edge));
            }
        }
        part.topological = cycles::break_cycles(&mut part);
        part
    };
    sorted(sets).iter().map(|&(_, set)| build(&members[set])).collect()
}

impl Part {
    fn add(&mut self, cards: [usize; 2], strand: Strand) {
        if cards[UP] == cards[DOWN] {
            return self.loops.push((cards[UP], strand));
        }
        let next = self.strands.len();
        self.strands.push(strand);
        match self.links.last_mut() {
            Some(link) if link.cards == cards => link.strands.end += 1,
            _ => self.links.push(Link { cards, reversed: false, strands: next..next + 1 }),
        }
    }
}

impl Strand {
    fn new(graph: &Graph, index: usize) -> Self {
        let edge = &graph.edges[index];
        let on_card = |port: Option<f64>, node: usize| {
            port.map(|port| length(port).min(length(graph.nodes[node].height)))
        };
        let ports = [on_card(edge.from_port, edge.from), on_card(edge.to_port, edge.to)];
        Self { edge: index, ports }
    }
}
