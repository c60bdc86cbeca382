//! Assigns cards to layers with the network simplex method, which makes links shortest in sum.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::index::Groups;
use crate::part::{DOWN, Link, Part, UP};

/// Steps allowed for each card and link. Every pivot leaves valid layers, so stopping early only
/// leaves some links longer than they might be.
const WORK_PER_ITEM: usize = 400;

/// Each card's layer, from 0.
pub(crate) fn layers(part: &Part) -> Vec<usize> {
    let mut tree = Tree::tight(part);
    tree.optimize();
    let first = tree.rank.iter().copied().min().unwrap_or(0);
    tree.rank.iter().map(|rank| (rank - first) as usize).collect()
}

/// A spanning tree of links that are one layer long, rooted at card 0.
struct Tree<'a> {
    links: &'a [Link],
    incident: Groups,
    rank: Vec<i64>,
    /// The link towards the root.
    parent: Vec<Option<usize>>,
    subtree: Vec<Subtree>,
    work: usize,
}

#[derive(Clone, Copy)]
struct Subtree {
    cards: i64,
    /// Links that leave it less links that enter it: what moving it one layer down would save.
    pull: i64,
}

impl Subtree {
    fn add(&mut self, other: Self, sign: i64) {
        self.cards += sign * other.cards;
        self.pull += sign * other.pull;
    }
}

impl<'a> Tree<'a> {
    fn tight(part: &'a Part) -> Self {
        let count = part.cards.len();
        let ends = part.links.iter().zip(0..).flat_map(|(link, i)| link.cards.map(|c| (c, i)));
        let incident = Groups::new(count, ends);
        let mut tree = Self {
            links: &part.links,
            rank: longest_paths(part, &incident),
            incident,
            parent: vec![None; count],
            subtree: vec![Subtree { cards: 1, pull: 0 }; count],
            work: 0,
        };
        for link in &part.links {
            tree.subtree[link.cards[UP]].pull += 1;
            tree.subtree[link.cards[DOWN]].pull -= 1;
        }
        for card in tree.grow().into_iter().rev() {
            if let Some(parent) = tree.above(card) {
                let child = tree.subtree[card];
                tree.subtree[parent].add(child, 1);
            }
        }
        tree
    }

    /// Adds the nearest card again and again, moving the whole tree up to it. Ranks inside the tree
    /// are kept relative to `shift`, which makes that move free. Returns the cards as they joined.
    fn grow(&mut self) -> Vec<usize> {
        let mut joined = vec![false; self.rank.len()];
        let mut cards = Vec::with_capacity(joined.len());
        // The links that leave the tree, by the end that is outside it.
        let mut frontier = [BinaryHeap::new(), BinaryHeap::new()];
        let (mut card, mut shift) = (0, 0);
        loop {
            joined[card] = true;
            cards.push(card);
            self.rank[card] -= shift;
            for &link in &self.incident[card] {
                let outer = if self.links[link].cards[UP] == card { DOWN } else { UP };
                if !joined[self.links[link].cards[outer]] {
                    frontier[outer].push(Reverse((self.slack(link), link)));
                }
            }
            let nearest = [(UP, 1), (DOWN, -1)].into_iter().filter_map(|(outer, sign)| {
                while let Some(&Reverse((slack, link))) = frontier[outer].peek() {
                    if !joined[self.links[link].cards[outer]] {
                        return Some((slack + sign * shift, link, outer, sign));
                    }
                    frontier[outer].pop();
                }
                None
            });
            let Some((slack, link, outer, sign)) = nearest.min() else { return cards };
            shift -= sign * slack;
            card = self.links[link].cards[outer];
            self.parent[card] = Some(link);
        }
    }

    fn optimize(&mut self) {
        let count = self.rank.len();
        let budget = WORK_PER_ITEM * (count + self.links.len());
        let mut inside = vec![false; count];
        let (mut card, mut idle) = (0, 0);
        while idle < count && self.work < budget {
            idle += 1;
            self.work += 1;
            if let Some(link) = self.parent[card] {
                let pull = self.subtree[card].pull;
                let away = if self.links[link].cards[DOWN] == card { pull } else { -pull };
                if away > 0 {
                    self.pivot(card, link, &mut inside);
                    idle = 0;
                }
            }
            card = (card + 1) % count;
        }
    }

    /// Cuts the tree at `cut`, above `top`, and moves the halves apart until another link is tight.
    fn pivot(&mut self, top: usize, cut: usize, inside: &mut [bool]) {
        let move_subtree = 2 * self.subtree[top].cards <= self.rank.len() as i64;
        let start = if move_subtree { top } else { self.other(cut, top) };
        let half = self.half(start, cut, inside);
        let near = if self.links[cut].cards[DOWN] == start { UP } else { DOWN };
        let tightest = (half.iter().flat_map(|&card| &self.incident[card]))
            .filter(|&&link| !inside[self.links[link].cards[1 - near]])
            .map(|&link| (self.slack(link), link))
            .min();
        half.iter().for_each(|&card| inside[card] = false);
        let Some((slack, link)) = tightest else { return };
        for &card in &half {
            self.rank[card] += if near == UP { slack } else { -slack };
        }
        let new_top = self.links[link].cards[if move_subtree { near } else { 1 - near }];
        self.regraft(top, new_top, link);
    }

    /// Marks and returns the cards that `start` reaches in the tree without passing `cut`.
    fn half(&mut self, start: usize, cut: usize, inside: &mut [bool]) -> Vec<usize> {
        let mut cards = vec![start];
        inside[start] = true;
        let mut next = 0;
        while let Some(&card) = cards.get(next) {
            next += 1;
            self.work += self.incident[card].len();
            for &link in &self.incident[card] {
                let other = self.other(link, card);
                let in_tree = self.parent[card] == Some(link) || self.parent[other] == Some(link);
                if in_tree && link != cut && !inside[other] {
                    inside[other] = true;
                    cards.push(other);
                }
            }
        }
        cards
    }

    /// Hangs the subtree of `top` from `link`, with `new_top` as its root.
    fn regraft(&mut self, top: usize, new_top: usize, link: usize) {
        let whole = self.subtree[top];
        self.add_to_ancestors(top, whole, -1);
        self.parent[top] = None;
        let (mut card, mut link, mut subtree) = (new_top, link, whole);
        loop {
            self.work += 1;
            let old_subtree = std::mem::replace(&mut self.subtree[card], subtree);
            let Some(old_link) = self.parent[card].replace(link) else { break };
            subtree = whole;
            subtree.add(old_subtree, -1);
            (card, link) = (self.other(old_link, card), old_link);
        }
        self.add_to_ancestors(new_top, whole, 1);
    }

    fn add_to_ancestors(&mut self, mut card: usize, subtree: Subtree, sign: i64) {
        while let Some(parent) = self.above(card) {
            self.work += 1;
            self.subtree[parent].add(subtree, sign);
            card = parent;
        }
    }

    fn above(&self, card: usize) -> Option<usize> {
        self.parent[card].map(|link| self.other(link, card))
    }

    fn other(&self, link: usize, card: usize) -> usize {
        let [up, down] = self.links[link].cards;
        if up == card { down } else { up }
    }

    fn slack(&self, link: usize) -> i64 {
        let [up, down] = self.links[link].cards;
        self.rank[down] - self.rank[up] - 1
    }
}

fn longest_paths(part: &Part, incident: &Groups) -> Vec<i64> {
    let mut rank = vec![0; part.cards.len()];
    for &card in &part.topological {
        for &link in &incident[card] {
            let [up, down] = part.links[link].cards;
            rank[down] = rank[down].max(rank[up] + 1);
        }
    }
    rank
}
