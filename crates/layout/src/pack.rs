//! Arranges unconnected parts on shelves, in their order, to suit the shape of the window.

use crate::{Options, Point};

/// The corner of each part, and the size of the whole.
pub(crate) fn pack(sizes: &[Point], options: &Options) -> (Vec<Point>, Point) {
    let gap = 1.5 * options.node_gap;
    let window = options.direction.turn(Point::new(options.aspect_ratio, 1.0));
    let area: f64 = sizes.iter().map(|size| (size.x + gap) * (size.y + gap)).sum();
    let widest = sizes.iter().map(|size| size.y).fold(0.0, f64::max);
    let ideal = (area * window.y / window.x).sqrt();
    // The best packing is the one that must be shrunk least to fit the window.
    let zoom = |size: Point| (size.x / window.x).max(size.y / window.y);
    // Longest shelves first: parts that stand side by side read as parallel flows, not as one.
    let packings = [4.0, 2.0, 1.6, 1.3, 1.15, 1.0, 0.8].into_iter();
    let packings = packings.map(|scale| shelve(sizes, widest.max(ideal * scale), gap));
    packings.min_by(|a, b| zoom(a.1).total_cmp(&zoom(b.1))).unwrap_or_default()
}

/// Shelves run across the flow, up to `limit`. Short parts queue up within a shelf's depth.
fn shelve(sizes: &[Point], limit: f64, gap: f64) -> (Vec<Point>, Point) {
    let mut corners = Vec::with_capacity(sizes.len());
    let (mut whole, mut next) = (Point::default(), Point::default());
    let (mut shelf_start, mut queue_end) = (0.0, -gap);
    for &size in sizes {
        if next.x + size.x > whole.x || next.y + size.y > limit {
            next = Point::new(shelf_start, queue_end + gap);
        }
        if next.y + size.y > limit {
            shelf_start = whole.x + gap;
            (next, queue_end) = (Point::new(shelf_start, 0.0), 0.0);
        }
        corners.push(next);
        let end = next + size;
        whole = Point::new(whole.x.max(end.x), whole.y.max(end.y));
        queue_end = end.y.max(queue_end);
        next.x = end.x + gap;
    }
    (corners, whole)
}
