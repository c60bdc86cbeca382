//! The path of one edge.

use crate::Point;

/// A smooth path from the source card's border to the target card's border. It ends with a
/// straight piece that points into the target, so an SVG marker with `orient="auto"` fits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    points: Vec<Point>,
}

impl Route {
    /// The value for an SVG path's `d` attribute.
    pub fn svg_path(&self) -> String {
        let points: Vec<_> = self.points.iter().map(|p| format!("{} {}", p.x, p.y)).collect();
        format!("M{}", points.join("L"))
    }

    /// Points along the path, from start to end.
    pub fn polyline(&self) -> Vec<Point> {
        self.points.clone()
    }

    /// Where the edge leaves its source.
    pub fn start(&self) -> Point {
        self.points[0]
    }

    /// Where the edge meets its target: the arrow's tip.
    pub fn end(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    /// The point halfway along the path, for a badge or a label.
    pub fn midpoint(&self) -> Point {
        self.points[self.points.len() / 2]
    }

    pub(crate) fn new(start: Point) -> Self {
        Self { points: vec![start] }
    }

    pub(crate) fn line_to(&mut self, to: Point) {
        self.points.push(to);
    }
}
