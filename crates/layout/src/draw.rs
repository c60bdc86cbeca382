//! Spaces the layers and draws every edge.
//!
//! Within a layer an edge runs only through room that was reserved for it. It curves only in the
//! gap between two layers, where there is no card. That is why no edge can pass through one.

use crate::blocks::Blocks;
use crate::ends::{Ends, LANE_GAP, Room};
use crate::index::Groups;
use crate::part::{DOWN, Part, UP};
use crate::route::{TIP, TURN};
use crate::{Direction, Options, Point, Route, channel};

/// Steep curves widen a gap to at most this many usual gaps, and levels to twice that.
const WIDEST_GAP: f64 = 4.0;

/// One part, from its own top left corner.
pub(crate) struct Drawing {
    pub cards: Vec<Point>,
    /// Each with the index of its edge.
    pub routes: Vec<(usize, Route)>,
    pub size: Point,
}

/// A layer's extent along the flow.
#[derive(Clone, Copy, Default)]
struct Band {
    faces: [f64; 2],
    /// Where its cards begin.
    cards: f64,
}

struct Scene<'a> {
    blocks: &'a Blocks,
    ends: &'a Ends,
    across: &'a [f64],
    /// For each strand and each of its hops, where it travels sideways, from the middle of the gap.
    levels: Vec<[Option<f64>; 2]>,
    bands: Vec<Band>,
}

pub(crate) fn draw(
    part: &Part,
    blocks: &Blocks,
    ends: &Ends,
    across: &[f64],
    options: &Options,
) -> Drawing {
    let mut scene = Scene {
        blocks,
        ends,
        across,
        levels: vec![[None; 2]; part.strands.len()],
        bands: Vec::new(),
    };
    let gaps = scene.measure_gaps(part, options);
    scene.space_layers(&gaps);

    let mut routes = Vec::with_capacity(part.strands.len() + ends.loops.len());
    for (index, link) in part.links.iter().enumerate() {
        for strand in link.strands.clone() {
            let route = scene.route(index, strand);
            routes.push((
                part.strands[strand].edge,
                if link.reversed { route.reversed() } else { route },
            ));
        }
    }
    for (card, edge, route) in &ends.loops {
        routes.push((*edge, route.clone().map(|point| point + scene.origin(*card))));
    }
    let corner = |card: usize| scene.origin(card) + Point::new(0.0, -part.cards[card].size.y / 2.0);
    crop(part, (0..blocks.cards).map(corner).collect(), routes)
}

fn crop(part: &Part, cards: Vec<Point>, routes: Vec<(usize, Route)>) -> Drawing {
    let mut bounds = Room { min: cards[0], max: cards[0] };
    for (&corner, card) in cards.iter().zip(&part.cards) {
        bounds.include(corner);
        bounds.include(corner + card.size);
    }
    routes.iter().flat_map(|(_, route)| route.hull()).for_each(|point| bounds.include(point));
    let shift = |point: Point| Point::new(point.x - bounds.min.x, point.y - bounds.min.y);
    Drawing {
        cards: cards.into_iter().map(shift).collect(),
        routes: routes.into_iter().map(|(edge, route)| (edge, route.map(shift))).collect(),
        size: shift(bounds.max),
    }
}

impl Scene<'_> {
    /// Hands out levels, and returns the length that the curves after each layer need.
    fn measure_gaps(&mut self, part: &Part, options: &Options) -> Vec<f64> {
        let top_down = options.direction == Direction::TopDown;
        let room_per_slant = if top_down { 0.16 } else { 0.4 };
        let most = WIDEST_GAP * options.layer_gap;
        let mut gaps = vec![options.layer_gap - 2.0 * TIP; self.blocks.layers];
        let mut on_levels = Vec::new();
        for (link, &[first, last]) in part.links.iter().zip(&self.blocks.link_hops) {
            for hop in first..=last {
                let layer = self.layer_before(hop);
                let crowded = top_down && (self.ends.in_lanes[hop] || link.strands.len() > 1);
                for strand in link.strands.clone() {
                    let run = self.crossing(hop, strand);
                    let slant = (run[DOWN] - run[UP]).abs();
                    if crowded && slant >= 2.0 * TURN {
                        on_levels.push((layer, (run, strand, hop - first)));
                    } else {
                        gaps[layer] = gaps[layer].max((slant * room_per_slant).min(most).round());
                    }
                }
            }
        }
        let on_levels = Groups::new(gaps.len(), on_levels.iter().copied());
        for (layer, gap) in gaps.iter_mut().enumerate() {
            let runs: Vec<[f64; 2]> = on_levels[layer].iter().map(|entry| entry.0).collect();
            let (levels, depth) = channel::levels(&runs);
            let spacing = LANE_GAP.min(2.0 * most / depth.max(1.0));
            if !runs.is_empty() {
                *gap = gap.max(depth * spacing + 2.0 * TURN);
            }
            for (&(_, strand, nth), level) in on_levels[layer].iter().zip(levels) {
                self.levels[strand][nth] = Some(level * spacing);
            }
        }
        gaps
    }

    fn space_layers(&mut self, gaps: &[f64]) {
        self.bands = vec![Band::default(); self.blocks.layers];
        for (room, span) in self.ends.rooms.iter().zip(&self.blocks.spans) {
            let faces = &mut self.bands[span[UP]].faces;
            *faces = [faces[UP].min(room.min.x), faces[DOWN].max(room.max.x)];
        }
        let mut start = 0.0;
        for (band, gap) in self.bands.iter_mut().zip(gaps) {
            band.cards = start + TIP - band.faces[UP];
            band.faces = [start, band.cards + band.faces[DOWN] + TIP];
            start = band.faces[DOWN] + gap;
        }
    }

    /// A strand's route from its `UP` end to its `DOWN` end.
    fn route(&self, link: usize, strand: usize) -> Route {
        let [first, last] = self.blocks.link_hops[link];
        let way = |hop: usize, end: usize| {
            let origin = self.origin(self.blocks.hops[hop][end]);
            self.ends.ends[strand][end].points().iter().map(move |&point| point + origin)
        };
        let mut corners: Vec<Point> = Vec::with_capacity(4);
        corners.extend(way(first, UP));
        let mut route = Route::new(corners.remove(0));
        for hop in first..=last {
            let [from, to] = self.bend(hop, strand);
            corners.push(from);
            route.follow(&corners);
            corners.clear();
            match self.levels[strand][hop - first] {
                Some(level) => route.step_to(to, (from.x + to.x) / 2.0 + level),
                None => route.bend_to(to),
            }
        }
        corners.extend(way(last, DOWN).rev());
        route.follow(&corners);
        route
    }

    /// Where a strand's curve starts and ends.
    fn bend(&self, hop: usize, strand: usize) -> [Point; 2] {
        let layer = self.layer_before(hop);
        let (start, end) = (self.bands[layer].faces[DOWN], self.bands[layer + 1].faces[UP]);
        let [from, to] = self.crossing(hop, strand);
        [Point::new(start, from), Point::new(end, to)]
    }

    /// Where a strand enters and leaves the gap of one of its hops, across the flow.
    fn crossing(&self, hop: usize, strand: usize) -> [f64; 2] {
        [UP, DOWN].map(|end| {
            let block = self.blocks.hops[hop][end];
            let on_wire = self.blocks.is_wire(block);
            self.across[block]
                + if on_wire {
                    self.ends.tracks[strand]
                } else {
                    self.ends.ends[strand][end].across()
                }
        })
    }

    fn layer_before(&self, hop: usize) -> usize {
        self.blocks.spans[self.blocks.hops[hop][UP]][DOWN]
    }

    fn origin(&self, card: usize) -> Point {
        Point::new(self.bands[self.blocks.spans[card][UP]].cards, self.across[card])
    }
}
