//! Routes edges from a card to itself, in lanes on the card's right side.

use crate::Point;
use crate::ends::{FIRST_LANE, LANE_GAP};
use crate::index::{key, sorted};
use crate::part::Strand;
use crate::route::{Route, TIP};

const MOST_LANES: usize = 8;
/// How far the loop from a row to itself reaches out, and the radius of its turn.
const KNOT_REACH: f64 = 32.0;
const KNOT_RADIUS: f64 = 6.0;

/// The routes of one card's loops, from the card's top right corner in the picture, and how far they
/// reach out. `header` is the height that ends without a port may use.
pub(crate) fn route(loops: &[(usize, Strand)], header: f64) -> (Vec<(usize, Route)>, f64) {
    let rows = |index: usize| {
        let [from, to] = loops[index].1.ports;
        (from.unwrap_or(header * 0.25), to.unwrap_or(header * 0.75))
    };
    // By lower end, so a loop that lies within another comes first and takes the inner lane.
    let by_span = sorted((0..loops.len()).map(|index| {
        let (from, to) = rows(index);
        ([key(from.max(to)), -key(from.min(to))], index)
    }));
    let mut taken_until = [i64::MIN; MOST_LANES];
    let (mut routes, mut reach) = (Vec::new(), 0.0_f64);
    for (span, index) in by_span {
        let (from, to) = rows(index);
        let (route, out) = if (from - to).abs() < 1.0 {
            (knot(from, to), KNOT_REACH)
        } else {
            let free = taken_until.iter().position(|&until| until < -span[1]);
            let lane = free.unwrap_or(MOST_LANES - 1);
            taken_until[lane] = span[0];
            let out = FIRST_LANE + LANE_GAP * (lane + 1) as f64;
            let mut route = Route::new(Point::new(0.0, from));
            route.follow(&[Point::new(out, from), Point::new(out, to), Point::new(0.0, to)]);
            (route, out)
        };
        reach = reach.max(out);
        routes.push((loops[index].1.edge, route));
    }
    (routes, reach)
}

fn knot(from: f64, to: f64) -> Route {
    let mut route = Route::new(Point::new(0.0, from));
    let turn = KNOT_REACH - KNOT_RADIUS;
    let (top, bottom) = (Point::new(turn, from - KNOT_RADIUS), Point::new(turn, to + KNOT_RADIUS));
    let bulge = Point::new(KNOT_RADIUS * 4.0 / 3.0, 0.0);
    route.line_to(Point::new(TIP, from));
    route.bend_to(top);
    route.curve_to(top + bulge, bottom + bulge, bottom);
    route.bend_to(Point::new(TIP, to));
    route.line_to(Point::new(0.0, to));
    route
}
