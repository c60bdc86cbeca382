//! The path of one edge.

use crate::Point;

/// The straight piece at each end of a route, which an arrowhead sits on.
pub(crate) const TIP: f64 = 10.0;
/// How far sideways an edge goes while it turns onto a level, or off it.
pub(crate) const TURN: f64 = 20.0;
const CORNER_RADIUS: f64 = 8.0;
/// Odd, so that two curves that cross in their middles do not do so at a vertex of both.
const CURVE_STEPS: usize = 9;

/// A smooth path from the source card's border to the target card's border. It ends with a
/// straight piece that points into the target, so an SVG marker with `orient="auto"` fits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// Points on the path. Two handles between two of them make a cubic curve; none, a line.
    knots: Vec<Knot>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Knot {
    point: Point,
    handle: bool,
}

impl Route {
    /// The value for an SVG path's `d` attribute, to a tenth of a pixel.
    pub fn svg_path(&self) -> String {
        let mut path = String::with_capacity(self.knots.len() * 14);
        let mut in_curve = false;
        for knot in &self.knots {
            path.push(match (in_curve, knot.handle) {
                _ if path.is_empty() => 'M',
                (true, _) => ' ',
                (false, true) => 'C',
                (false, false) => 'L',
            });
            in_curve = knot.handle;
            push_tenths(&mut path, knot.point.x);
            path.push(' ');
            push_tenths(&mut path, knot.point.y);
        }
        path
    }

    /// Points along the path, from start to end.
    pub fn polyline(&self) -> Vec<Point> {
        let mut points = Vec::with_capacity(self.knots.len() * 3);
        for (index, knot) in self.knots.iter().enumerate().filter(|(_, knot)| !knot.handle) {
            if let [.., a, b, c] = self.knots[..index]
                && c.handle
            {
                points.extend((1..CURVE_STEPS).map(|step| {
                    let mix = |p: Point, q: Point| p.towards(q, step as f64 / CURVE_STEPS as f64);
                    let middle = mix(b.point, c.point);
                    mix(mix(mix(a.point, b.point), middle), mix(middle, mix(c.point, knot.point)))
                }));
            }
            points.push(knot.point);
        }
        points
    }

    /// Where the edge leaves its source.
    pub fn start(&self) -> Point {
        self.hull().next().unwrap_or_default()
    }

    /// Where the edge meets its target: the arrow's tip.
    pub fn end(&self) -> Point {
        self.hull().next_back().unwrap_or_default()
    }

    /// The point halfway along the path, for a badge or a label.
    pub fn midpoint(&self) -> Point {
        let points = self.polyline();
        let pieces = points.windows(2).map(|pair| (pair[0], pair[1], pair[0].distance(pair[1])));
        let mut left = pieces.clone().map(|piece| piece.2).sum::<f64>() / 2.0;
        for (from, to, length) in pieces {
            if left < length {
                return from.towards(to, left / length);
            }
            left -= length;
        }
        self.end()
    }

    pub(crate) fn new(start: Point) -> Self {
        let mut knots = Vec::with_capacity(8);
        knots.push(Knot { point: start, handle: false });
        Self { knots }
    }

    pub(crate) fn line_to(&mut self, point: Point) {
        self.knots.push(Knot { point, handle: false });
    }

    pub(crate) fn curve_to(&mut self, first: Point, second: Point, end: Point) {
        self.knots.extend([first, second].map(|point| Knot { point, handle: true }));
        self.line_to(end);
    }

    /// An S-curve that starts and ends along `x`. Where it would be straight, it is left to the
    /// next line.
    pub(crate) fn bend_to(&mut self, end: Point) {
        let start = self.end();
        let handle = (end.x - start.x) * 0.45;
        if (end.y - start.y).abs() > 1e-6 {
            self.curve_to(start + Point::new(handle, 0.0), end + Point::new(-handle, 0.0), end);
        }
    }

    /// Like [`Self::bend_to`], but with all the sideways travel at `x = level`. The turns begin at
    /// once, so two edges that use the same `y` at opposite ends do not run on top of each other.
    pub(crate) fn step_to(&mut self, end: Point, level: f64) {
        let start = self.end();
        let turn = Point::new(0.0, TURN.copysign(end.y - start.y));
        let corners = [Point::new(level, start.y), Point::new(level, end.y)];
        self.round(corners[0], corners[0] + turn);
        self.line_to(Point::new(level, end.y - turn.y));
        self.round(corners[1], end);
    }

    /// Straight lines through `points`, with the corners between them rounded.
    pub(crate) fn follow(&mut self, points: &[Point]) {
        let mut before = self.end();
        for pair in points.windows(2) {
            let (corner, after) = (pair[0], pair[1]);
            let lengths = [corner.distance(before), corner.distance(after)];
            let radius = CORNER_RADIUS.min(lengths[0].min(lengths[1]) / 2.0);
            let from = corner.towards(before, radius / lengths[0]);
            let to = corner.towards(after, radius / lengths[1]);
            self.line_to(from);
            self.round(corner, to);
            before = corner;
        }
        points.last().into_iter().for_each(|&end| self.line_to(end));
    }

    /// The usual cubic stand-in for a quarter of an ellipse.
    fn round(&mut self, corner: Point, end: Point) {
        self.curve_to(self.end().towards(corner, 0.55), end.towards(corner, 0.55), end);
    }

    /// Points whose convex hull holds the path.
    pub(crate) fn hull(&self) -> impl DoubleEndedIterator<Item = Point> {
        self.knots.iter().map(|knot| knot.point)
    }

    pub(crate) fn map(mut self, transform: impl Fn(Point) -> Point) -> Self {
        self.knots.iter_mut().for_each(|knot| knot.point = transform(knot.point));
        self
    }

    pub(crate) fn reversed(mut self) -> Self {
        self.knots.reverse();
        self
    }
}

/// Coordinates are never negative. Going through integers keeps float printing out of the WASM.
fn push_tenths(text: &mut String, value: f64) {
    use std::fmt::Write;

    let tenths = (value * 10.0 + 0.5) as u64;
    // Writing to a `String` cannot fail.
    let _ = write!(text, "{}", tenths / 10);
    if !tenths.is_multiple_of(10) {
        text.extend(['.', char::from(b'0' + (tenths % 10) as u8)]);
    }
}
