//! What must hold for every layout.

use fieldline_layout::{Direction, Graph, Layout, Node, Options, Point, Route, layout};

const EPSILON: f64 = 1e-4;
pub const DIRECTIONS: [Direction; 2] = [Direction::LeftToRight, Direction::TopDown];

pub fn lay_out(graph: &Graph, direction: Direction) -> Layout {
    layout(graph, &Options { direction, ..Options::default() })
}

/// Lays `graph` out and checks every rule.
pub fn checked(graph: &Graph, direction: Direction) -> Layout {
    let result = lay_out(graph, direction);
    assert_rules(graph, direction, &result);
    result
}

pub fn assert_rules(graph: &Graph, direction: Direction, result: &Layout) {
    let cards: Vec<(Point, Node)> = result.nodes.iter().copied().zip(graph.nodes.clone()).collect();
    let in_picture = |p: Point| {
        (0.0..=result.width + EPSILON).contains(&p.x)
            && (0.0..=result.height + EPSILON).contains(&p.y)
    };
    for (index, &(corner, size)) in cards.iter().enumerate() {
        let far = corner + Point::new(size.width, size.height);
        assert!(in_picture(corner) && in_picture(far), "card {index} is outside");
        assert!(
            !cards[..index].iter().any(|&other| overlaps(corner, far, other, 8.0)),
            "card {index} overlaps"
        );
    }
    assert_eq!(result.routes.len(), graph.edges.len());
    for (edge, route) in graph.edges.iter().zip(&result.routes) {
        let points = route.polyline();
        assert!(points.iter().all(|&point| in_picture(point)), "{edge:?} is outside");
        for (a, b) in boxes(&route.svg_path()) {
            assert!(!cards.iter().any(|&card| overlaps(a, b, card, -0.11)), "{edge:?} hits a card");
        }
        let last = points.len() - 1;
        assert_eq!((points[0], points[last]), (route.start(), route.end()));
        let leaves = assert_end(points[0], points[1], cards[edge.from], edge.from_port);
        let enters = assert_end(points[last], points[last - 1], cards[edge.to], edge.to_port);
        if direction == Direction::LeftToRight && edge.from != edge.to {
            assert!(edge.from_port.is_none() || leaves == Side::Right, "{edge:?}");
            assert!(edge.to_port.is_none() || enters == Side::Left, "{edge:?}");
        }
    }
}

#[derive(PartialEq)]
enum Side {
    Left,
    Right,
    TopOrBottom,
}

/// `end` is on the border, at its port, and meets it squarely with room for an arrowhead.
fn assert_end(end: Point, next: Point, (corner, size): (Point, Node), port: Option<f64>) -> Side {
    let near = |a: f64, b: f64| (a - b).abs() < EPSILON;
    let (x, y) = (end.x - corner.x, end.y - corner.y);
    let (dx, dy) = (next.x - end.x, next.y - end.y);
    assert!(overlaps(end, end, (corner, size), EPSILON));
    assert!(port.is_none_or(|port| near(y, port) && near(dy, 0.0)), "{y} misses {port:?}");
    assert!((near(dx, 0.0) || near(dy, 0.0)) && dx.abs() + dy.abs() > 9.0, "tip {dx} {dy}");
    let (side, on_border) = match (near(dy, 0.0), dx + dy > 0.0) {
        (true, true) => (Side::Right, near(x, size.width)),
        (true, false) => (Side::Left, near(x, 0.0)),
        (false, down) => (Side::TopOrBottom, near(y, if down { size.height } else { 0.0 })),
    };
    assert!(on_border);
    side
}

/// For each piece of an SVG path, a box around its control points, and so around the exact curve.
fn boxes(path: &str) -> Vec<(Point, Point)> {
    let mut pen = None;
    let pieces = path.split(['M', 'L', 'C']).skip(1).map(|piece| {
        let numbers: Vec<f64> = piece.split(' ').map(|n| n.parse().unwrap()).collect();
        let points: Vec<Point> = numbers.chunks(2).map(|xy| Point::new(xy[0], xy[1])).collect();
        let start = pen.replace(points[points.len() - 1]).unwrap_or(points[0]);
        points.iter().fold((start, start), |(a, b), p| {
            (Point::new(a.x.min(p.x), a.y.min(p.y)), Point::new(b.x.max(p.x), b.y.max(p.y)))
        })
    });
    pieces.collect()
}

fn overlaps(min: Point, max: Point, (corner, size): (Point, Node), margin: f64) -> bool {
    max.x > corner.x - margin
        && max.y > corner.y - margin
        && min.x < corner.x + size.width + margin
        && min.y < corner.y + size.height + margin
}

/// How many pairs of routes cross.
pub fn crossings(result: &Layout) -> usize {
    let side = |s: &[Point], p: Point| {
        (s[1].x - s[0].x) * (p.y - s[0].y) - (s[1].y - s[0].y) * (p.x - s[0].x)
    };
    let parts = |s: &[Point], t: &[Point]| side(s, t[0]) * side(s, t[1]) < -1e-9;
    let lines: Vec<Vec<Point>> = result.routes.iter().map(|route| route.polyline()).collect();
    let cross = |a: &[Point], b: &[Point]| {
        a.windows(2).any(|s| b.windows(2).any(|t| parts(s, t) && parts(t, s)))
    };
    (0..lines.len())
        .map(|i| lines[..i].iter().filter(|other| cross(&lines[i], other)).count())
        .sum()
}

/// The boxes of a route's horizontal and vertical pieces.
pub fn straight_stretches(route: &Route) -> Vec<(Point, Point)> {
    boxes(&route.svg_path()).into_iter().filter(|(a, b)| a.x == b.x || a.y == b.y).collect()
}

/// Whether any two stretches run within a pixel of each other for some way.
pub fn coincide(first: &[(Point, Point)], second: &[(Point, Point)]) -> bool {
    first.iter().any(|(a, b)| {
        second.iter().any(|(c, d)| {
            let (x, y) = (b.x.min(d.x) - a.x.max(c.x), b.y.min(d.y) - a.y.max(c.y));
            x.min(y) > -1.0 && x.max(y) > 2.0
        })
    })
}
