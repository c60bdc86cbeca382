//! Breaks cycles by turning a few links around.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::part::{DOWN, Part, UP};

/// Follows the data from its sources, and reverses each link that leads back to where it came from.
/// So a cycle starts where data enters it, and a link that is on no cycle keeps its direction.
///
/// Returns the cards in an order in which every link now points forwards.
pub(crate) fn break_cycles(part: &mut Part) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::with_capacity(part.cards.len(), part.links.len());
    for _ in &part.cards {
        graph.add_node(());
    }
    for link in &part.links {
        graph.add_edge(NodeIndex::new(link.cards[UP]), NodeIndex::new(link.cards[DOWN]), ());
    }
    // This walk keeps its own stack, unlike petgraph's `depth_first_search`.
    let mut walk = DfsPostOrder::empty(&graph);
    let mut finished = Vec::with_capacity(part.cards.len());
    let mut turn = vec![0; part.cards.len()];
    for root in graph.externals(Incoming).chain(graph.node_indices()) {
        walk.move_to(root);
        while let Some(card) = walk.next(&graph) {
            turn[card.index()] = finished.len();
            finished.push(card.index());
        }
    }
    for link in part.links.iter_mut().filter(|link| turn[link.cards[UP]] < turn[link.cards[DOWN]]) {
        link.reversed = true;
        link.cards.reverse();
        part.strands[link.strands.clone()].iter_mut().for_each(|strand| strand.ports.reverse());
    }
    finished.reverse();
    finished
}
