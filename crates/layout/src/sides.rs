//! Chooses, top-down, on which sides of its two cards a link has its lanes.
//!
//! Edges leave rows on the right and enter them on the left. That keeps arrivals and departures
//! apart, and rows of the same order do not cross. The mirror image does the same, so a link from a
//! card that only gives to one that only takes may use it when that is the shorter way.

use crate::Direction;
use crate::ends::FIRST_LANE;
use crate::part::{DOWN, Part, UP};

/// The links that may be mirrored.
pub(crate) fn free_links(part: &Part, direction: Direction) -> Vec<usize> {
    if direction == Direction::LeftToRight {
        return Vec::new();
    }
    let has_port = |link: usize, end: usize| {
        part.strands[part.links[link].strands.clone()].iter().any(|s| s.ports[end].is_some())
    };
    // Whether edges leave a card's rows, and whether edges enter them.
    let mut traffic = vec![[false; 2]; part.cards.len()];
    for (index, link) in part.links.iter().enumerate() {
        for end in [UP, DOWN].into_iter().filter(|&end| has_port(index, end)) {
            traffic[link.cards[end]][end ^ usize::from(link.reversed)] = true;
        }
    }
    let is_free = |&link: &usize| {
        let mut ends = [UP, DOWN].into_iter().filter(|&end| has_port(link, end)).peekable();
        ends.peek().is_some() && ends.all(|end| traffic[part.links[link].cards[end]] != [true; 2])
    };
    (0..part.links.len()).filter(is_free).collect()
}

/// For each link, whether it is mirrored: free to be, and with its target left of its source.
pub(crate) fn mirrored(part: &Part, free_links: &[usize], across: &[f64]) -> Vec<bool> {
    let mut mirrored = vec![false; part.links.len()];
    for &index in free_links {
        let link = &part.links[index];
        let lead = across[link.cards[DOWN]] - across[link.cards[UP]];
        let to_the_left = if link.reversed { lead } else { -lead };
        mirrored[index] = to_the_left > FIRST_LANE;
    }
    mirrored
}
