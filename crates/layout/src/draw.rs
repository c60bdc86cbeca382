//! Spaces the layers and draws every edge.
//!
//! Within a layer an edge runs only through room that was reserved for it. It curves only in the
//! gap between two layers, where there is no card. That is why no edge can pass through one.

use crate::blocks::Blocks;
use crate::ends::{Ends, Reach, Room};
use crate::part::{DOWN, Part, UP};
use crate::route::TIP;
use crate::{Options, Point, Route};

/// A gap is at least this share of the furthest that an edge moves sideways in it...
const GAP_PER_SLANT: f64 = 0.2;
/// ...but for that reason no more than this many usual gaps.
const WIDEST_GAP: f64 = 4.0;
/// How far along the flow a strand's bend is moved for each unit that it lies off its bundle's middle.
const STAGGER: f64 = 0.6;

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

/// How the strands of one hop cross their gap.
#[derive(Clone, Copy)]
struct Bundle {
    /// Where they are when halfway.
    middle: Reach,
    /// How far they move sideways on average.
    slant: f64,
}

struct Scene<'a> {
    blocks: &'a Blocks,
    ends: &'a Ends,
    across: &'a [f64],
    bundles: Vec<Bundle>,
    bands: Vec<Band>,
}

pub(crate) fn draw(
    part: &Part,
    blocks: &Blocks,
    ends: &Ends,
    across: &[f64],
    options: &Options,
) -> Drawing {
    let mut scene = Scene { blocks, ends, across, bundles: Vec::new(), bands: Vec::new() };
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
    /// Finds the bundles, and returns the length that the curves after each layer need.
    fn measure_gaps(&mut self, part: &Part, options: &Options) -> Vec<f64> {
        let mut gaps = vec![options.layer_gap - 2.0 * TIP; self.blocks.layers];
        for (link, &[first, last]) in part.links.iter().zip(&self.blocks.link_hops) {
            for hop in first..=last {
                let crossings = link.strands.clone().map(|strand| self.crossing(hop, strand));
                let middle = Reach::of(crossings.clone().map(|[from, to]| (from + to) / 2.0));
                let slants = Reach::of(crossings.map(|[from, to]| to - from));
                self.bundles.push(Bundle { middle, slant: slants.mean });
                let thickness = (middle.max - middle.min).min(slants.mean.abs());
                let wanted = slants.max.max(-slants.min) * GAP_PER_SLANT + thickness * STAGGER;
                let gap = &mut gaps[self.layer_before(hop)];
                *gap = gap.max(wanted.min(WIDEST_GAP * options.layer_gap).round());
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
            route.bend_to(to);
        }
        corners.extend(way(last, DOWN).rev());
        route.follow(&corners);
        route
    }

    /// Where a strand's curve starts and ends. Curves that are copies of each other, side by side,
    /// would merge where they are steep; so the strand on the inside of the turn bends first.
    fn bend(&self, hop: usize, strand: usize) -> [Point; 2] {
        let layer = self.layer_before(hop);
        let (start, end) = (self.bands[layer].faces[DOWN], self.bands[layer + 1].faces[UP]);
        let [from, to] = self.crossing(hop, strand);
        let Bundle { middle, slant } = self.bundles[hop];
        let thickness = middle.max - middle.min;
        let spare = (thickness.min(slant.abs()) * STAGGER).min((end - start) / 2.0);
        let place = ((from + to) / 2.0 - middle.min) / thickness.max(1.0);
        let delay = spare * if slant > 0.0 { 1.0 - place } else { place };
        [Point::new(start + delay, from), Point::new(end - spare + delay, to)]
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
