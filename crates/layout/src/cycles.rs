//! Breaks cycles by turning a few links around.

use petgraph::algo::{greedy_feedback_arc_set, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::part::{DOWN, Part, UP};

/// Reverses links until none closes a cycle. A link that is on no cycle keeps its direction.
pub(crate) fn reverse_back_links(part: &mut Part) {
    if part.links.len() < part.cards.len() {
        return;
    }
    // Kosaraju's, because petgraph's Tarjan recurses.
    let mut component = vec![0; part.cards.len()];
    for (index, cards) in kosaraju_scc(&digraph(part, |_| true)).iter().enumerate() {
        cards.iter().for_each(|card| component[card.index()] = index);
    }
    let cyclic = digraph(part, |cards| component[cards[UP]] == component[cards[DOWN]]);
    for edge in greedy_feedback_arc_set(&cyclic) {
        let link = &mut part.links[*edge.weight()];
        link.reversed = true;
        link.cards.reverse();
        part.strands[link.strands.clone()].iter_mut().for_each(|strand| strand.ports.reverse());
    }
}

/// The cards, and the links that `keep` accepts. An edge's weight is its link's index.
pub(crate) fn digraph(part: &Part, keep: impl Fn([usize; 2]) -> bool) -> DiGraph<(), usize> {
    let mut graph = DiGraph::with_capacity(part.cards.len(), part.links.len());
    for _ in &part.cards {
        graph.add_node(());
    }
    for (index, link) in part.links.iter().enumerate().filter(|(_, link)| keep(link.cards)) {
        graph.add_edge(NodeIndex::new(link.cards[UP]), NodeIndex::new(link.cards[DOWN]), index);
    }
    graph
}
