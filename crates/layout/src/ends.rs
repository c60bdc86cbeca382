//! Decides how each edge gets from its card to the gap between layers, and reserves the room.
//!
//! Everything here is relative to a block: `x` from where a card begins, `y` from its middle.

use crate::blocks::Blocks;
use crate::index::{Groups, Keyed, key, sorted};
use crate::order::Order;
use crate::part::{DOWN, Part, Strand, UP};
use crate::{Direction, Options, Point, Route, loops};

/// From a card to the nearest lane: an arrowhead and a bend.
pub(crate) const FIRST_LANE: f64 = 18.0;
pub(crate) const LANE_GAP: f64 = 7.0;
/// Rows beyond this many share lanes with the rows next to them.
const MOST_LANES: usize = 32;
/// The most that ends without a port are spread.
const BORDER_GAP: f64 = 16.0;

pub(crate) struct Ends {
    /// Both ends of each strand.
    pub ends: Vec<[End; 2]>,
    /// Where each strand runs within its link's wire.
    pub tracks: Vec<f64>,
    /// What each block takes up, with its lanes.
    pub rooms: Vec<Room>,
    /// Where the strands of each hop meet its two blocks.
    pub reach: Vec<[Reach; 2]>,
    /// Self-loops, as card, edge and route.
    pub loops: Vec<(usize, usize, Route)>,
    direction: Direction,
    /// Whether any strand of a hop comes from a lane or goes into one.
    pub in_lanes: Vec<bool>,
    /// The link of each strand.
    links: Vec<usize>,
    /// The strands on each card's `UP` and `DOWN` face.
    faces: [Groups; 2],
    /// For each card, the middle and the length of the border that ends without a port may use.
    borders: Vec<(f64, f64)>,
}

/// A right-angled way from the card. From its last point the edge runs straight along the flow.
#[derive(Clone, Copy, Default)]
pub(crate) struct End {
    points: [Point; 3],
    len: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub min: Point,
    pub max: Point,
}

/// A range across the flow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

impl Ends {
    /// `mirrored` marks the links that leave on the left and enter on the right, top-down.
    pub fn new(part: &Part, blocks: &Blocks, options: &Options, mirrored: &[bool]) -> Self {
        let links: Vec<usize> = part
            .links
            .iter()
            .zip(0..)
            .flat_map(|(l, i)| l.strands.clone().map(move |_| i))
            .collect();
        let faces = [UP, DOWN].map(|face| {
            Groups::new(blocks.cards, links.iter().map(|&l| part.links[l].cards[1 - face]).zip(0..))
        });
        let mut ends = Self {
            ends: vec![Default::default(); links.len()],
            tracks: vec![0.0; links.len()],
            rooms: Vec::with_capacity(blocks.len()),
            reach: vec![Default::default(); blocks.hops.len()],
            loops: Vec::new(),
            direction: options.direction,
            in_lanes: vec![false; blocks.hops.len()],
            links,
            faces,
            borders: Vec::with_capacity(blocks.cards),
        };
        let mut loops = &part.loops[..];
        for (card, size) in part.cards.iter().map(|card| card.size).enumerate() {
            let (own, rest) = loops.split_at(loops.partition_point(|entry| entry.0 == card));
            loops = rest;
            let half = size.y / 2.0;
            ends.rooms.push(Room { min: Point::new(0.0, -half), max: Point::new(size.x, half) });
            ends.add_border_and_loops(part, card, own, options);
            for face in [UP, DOWN] {
                ends.add_face(part, card, face, mirrored);
            }
        }
        for link in (0..part.links.len()).filter(|&link| blocks.wire(link).is_some()) {
            ends.add_wire(part, link);
        }
        ends.measure_reach(part, blocks);
        ends
    }

    /// Where a hop would like to meet its two blocks in a straight line.
    pub fn anchors(&self, blocks: &Blocks, hop: usize) -> [f64; 2] {
        // Lining up one card's right lanes with the next one's left would turn a chain into stairs.
        let between_cards = blocks.hops[hop].iter().all(|&block| !blocks.is_wire(block));

        let centred = self.direction == Direction::TopDown && between_cards && self.in_lanes[hop];
        self.reach[hop].map(|reach| if centred { 0.0 } else { reach.mean })
    }

    /// Spreads the ends without a port over their borders, in the order of where they lead.
    pub fn spread(&mut self, part: &Part, blocks: &Blocks, order: &Order) {
        for (card, &(middle, length)) in self.borders.iter().enumerate() {
            for (face, end) in [(UP, DOWN), (DOWN, UP)] {
                let loose = self.faces[face][card]
                    .iter()
                    .filter(|&&s| part.strands[s].ports[end].is_none());
                let loose = sorted(loose.map(|&strand| {
                    let link = self.links[strand];
                    let (next, offset) = match blocks.wire(link) {
                        Some(wire) => (wire, self.tracks[strand]),
                        None => (part.links[link].cards[face], self.ends[strand][face].across()),
                    };
                    ([order.position[next] as i64, key(offset)], strand)
                }));
                let gap = BORDER_GAP.min(length / (loose.len() + 1) as f64);
                for (index, &(_, strand)) in loose.iter().enumerate() {
                    self.ends[strand][end].points[0].y = middle + centred(index, loose.len()) * gap;
                }
            }
        }
        self.measure_reach(part, blocks);
    }

    fn add_border_and_loops(
        &mut self,
        part: &Part,
        card: usize,
        own_loops: &[(usize, Strand)],
        options: &Options,
    ) {
        let (size, direction) = (part.cards[card].size, self.direction);
        let Point { x: width, y: height } = direction.turn(size);
        let ports = |face: usize| {
            self.faces[face][card].iter().map(move |&s| part.strands[s].ports[1 - face])
        };
        let loop_ports = own_loops.iter().flat_map(|(_, strand)| strand.ports);
        let header = match ports(UP).chain(ports(DOWN)).chain(loop_ports).flatten().reduce(f64::min)
        {
            Some(first_row) => options.header_height.min(first_row),
            None if height > 1.5 * options.header_height => options.header_height,
            None => height,
        };
        self.borders.push(match direction {
            Direction::LeftToRight => ((header - height) / 2.0, header),
            Direction::TopDown => (0.0, width),
        });

        let (routes, reach) = loops::route(own_loops, header);
        let corner = direction.turn(Point::new(width, 0.0)) + Point::new(0.0, -size.y / 2.0);
        for (edge, route) in routes {
            self.loops.push((card, edge, route.map(|point| direction.turn(point) + corner)));
        }
        let room = &mut self.rooms[card];
        room.max = room.max + direction.turn(Point::new(reach, 0.0));
    }

    /// Leads the strands on one face of a card out of it.
    fn add_face(&mut self, part: &Part, card: usize, face: usize, mirrored: &[bool]) {
        let (size, end) = (part.cards[card].size, 1 - face);
        let (border, half) = ([0.0, size.x][face], size.y / 2.0);
        // Rows are keyed so that the one with the shortest way gets the innermost lane.
        let mut laned: [Vec<Keyed>; 2] = Default::default();
        for &strand in &self.faces[face][card] {
            let link = self.links[strand];
            let reversed = part.links[link].reversed;
            let direct = |y: f64| End::new(&[Point::new(border, y)]);
            match (part.strands[strand].ports[end], self.direction) {
                (None, _) => self.ends[strand][end] = direct(self.borders[card].0),
                (Some(port), Direction::LeftToRight) if !reversed => {
                    self.ends[strand][end] = direct(port - half)
                }
                (Some(port), Direction::LeftToRight) => laned[1].push(([-key(port), 0], strand)),
                (Some(port), Direction::TopDown) => {
                    let row = if face == UP { key(port) } else { -key(port) };
                    let on_right = (face == DOWN) ^ reversed ^ mirrored[link];
                    laned[usize::from(on_right)].push(([row, i64::from(reversed)], strand));
                }
            }
        }
        for (strands, sign) in laned.into_iter().zip([-1.0, 1.0]) {
            let before = self.rooms[card];
            let taken = if sign < 0.0 { -before.min.y } else { before.max.y };
            let first = (half + FIRST_LANE).max(taken + LANE_GAP);
            for (strand, lane) in lanes(&sorted(strands.into_iter())) {
                let port = part.strands[strand].ports[end].unwrap_or_default();
                let out = lane as f64 * LANE_GAP;
                let y = sign * (first + out);
                let way = if self.direction == Direction::TopDown {
                    End::new(&[Point::new(port, sign * half), Point::new(port, y)])
                } else {
                    // An edge against the flow still leaves on the right and enters on the left, so
                    // it starts on the far face and passes below the card.
                    let x = [before.max.x + FIRST_LANE + out, -FIRST_LANE - out][face];
                    let row = port - half;
                    End::new(&[
                        Point::new(size.x - border, row),
                        Point::new(x, row),
                        Point::new(x, y),
                    ])
                };
                self.rooms[card].include(way.points[way.len - 1]);
                self.ends[strand][end] = way;
            }
        }
    }

    fn measure_reach(&mut self, part: &Part, blocks: &Blocks) {
        for (link, hops) in part.links.iter().zip(&blocks.link_hops) {
            for end in [UP, DOWN] {
                let mut ends = self.ends[link.strands.clone()].iter().map(|ends| &ends[end]);
                self.reach[hops[end]][end] = Reach::of(ends.clone().map(End::across));
                self.in_lanes[hops[end]] |= ends.any(|end| end.len > 1);
            }
        }
    }

    fn add_wire(&mut self, part: &Part, link: usize) {
        let strands = part.links[link].strands.clone();
        // Strands from one row share a track until they part at the far end.
        let keyed = sorted(strands.map(|strand| {
            let [up, down] = self.ends[strand].map(|end| key(end.across()));
            ([up, if part.strands[strand].ports[UP].is_some() { 0 } else { down }], strand)
        }));
        let count = lanes(&keyed).last().map_or(1, |(_, lane)| lane + 1);
        for (strand, lane) in lanes(&keyed) {
            self.tracks[strand] = centred(lane, count) * LANE_GAP;
        }
        let half = centred(count - 1, count) * LANE_GAP;
        self.rooms.push(Room { min: Point::new(0.0, -half), max: Point::new(0.0, half) });
    }
}

/// Each strand with its lane. Equal keys share one, and so do neighbours when lanes run out.
fn lanes(sorted: &[Keyed]) -> impl Iterator<Item = (usize, usize)> {
    let rows = sorted.chunk_by(|a, b| a.0 == b.0);
    let count = rows.clone().count();
    rows.enumerate().flat_map(move |(row, strands)| {
        strands.iter().map(move |&(_, strand)| (strand, row * count.min(MOST_LANES) / count))
    })
}

/// How many steps `index` lies from the middle of `0..count`.
fn centred(index: usize, count: usize) -> f64 {
    index as f64 - (count - 1) as f64 / 2.0
}

impl End {
    fn new(way: &[Point]) -> Self {
        let mut points = [Point::default(); 3];
        points[..way.len()].copy_from_slice(way);
        Self { points, len: way.len() }
    }

    pub fn points(&self) -> &[Point] {
        &self.points[..self.len]
    }

    /// Where the edge crosses the layer's boundary.
    pub fn across(&self) -> f64 {
        self.points[self.len - 1].y
    }
}

impl Room {
    pub fn include(&mut self, point: Point) {
        self.min = Point::new(self.min.x.min(point.x), self.min.y.min(point.y));
        self.max = Point::new(self.max.x.max(point.x), self.max.y.max(point.y));
    }
}

impl Reach {
    fn of(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let count = values.len() as f64;
        let (min, max, sum) = values.fold((f64::MAX, f64::MIN, 0.0), |(min, max, sum), value| {
            (min.min(value), max.max(value), sum + value)
        });
        Self { min, mean: sum / count, max }
    }

    /// Whether this lies clearly before `other`. Ranges that mingle cross in either order.
    pub fn precedes(&self, other: &Self) -> bool {
        self.mean + 0.5 < other.min && self.max + 0.5 < other.mean
    }
}
