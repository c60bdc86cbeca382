//! What goes into a layout and what comes out. All lengths are pixels; `y` grows downwards.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::Route;

/// The cards and edges to lay out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// Where nothing else decides, cards keep this order.
    pub nodes: Vec<Node>,
    /// Cycles, self-loops and any number of edges between the same two cards are fine.
    pub edges: Vec<Edge>,
}

/// A card. A size that is negative or not finite counts as zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub width: f64,
    pub height: f64,
}

/// An edge between two cards, given by their indices in [`Graph::nodes`].
///
/// A port is the distance from the card's top to the middle of a column's row. In both directions
/// an edge meets a port horizontally, on the card's left or right side. An end without a port is
/// put on the card's border, apart from its neighbours. Left to right, it stays in the header of
/// a card that has rows: one with ports, or more than one and a half headers high.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub from_port: Option<f64>,
    pub to_port: Option<f64>,
}

impl Edge {
    /// An edge from card to card, without ports.
    pub fn new(from: usize, to: usize) -> Self {
        Self { from, to, from_port: None, to_port: None }
    }
}

/// The way that data flows across the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    LeftToRight,
    TopDown,
}

impl Direction {
    /// Converts between the picture and the frame in which `x` runs along the flow, either way.
    pub(crate) fn turn(self, point: Point) -> Point {
        match self {
            Self::LeftToRight => point,
            Self::TopDown => Point::new(point.y, point.x),
        }
    }
}

/// Direction and spacing. Gaps too small for an arrowhead or a loop are widened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub direction: Direction,
    /// The least distance between two cards of a layer.
    pub node_gap: f64,
    /// The least distance between two layers. A gap grows when its edges are steep.
    pub layer_gap: f64,
    /// The height of a card's header, where ends without a port stay on a card that has rows.
    pub header_height: f64,
    /// The width over height that unconnected parts are packed towards.
    pub aspect_ratio: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            direction: Direction::default(),
            node_gap: 32.0,
            layer_gap: 80.0,
            header_height: 36.0,
            aspect_ratio: 1.6,
        }
    }
}

impl Options {
    pub(crate) fn within_limits(&self) -> Self {
        Self {
            direction: self.direction,
            node_gap: length(self.node_gap).max(16.0),
            layer_gap: length(self.layer_gap).max(32.0),
            header_height: length(self.header_height),
            aspect_ratio: length(self.aspect_ratio).max(0.01),
        }
    }
}

/// A caller's length, made safe to compute with.
pub(crate) fn length(value: f64) -> f64 {
    if value.is_finite() { value.clamp(0.0, 1e9) } else { 0.0 }
}

/// A position in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        let (x, y) = (other.x - self.x, other.y - self.y);
        (x * x + y * y).sqrt()
    }

    /// The point that lies `share` of the way to `other`.
    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        Self::new(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

/// The finished picture. Cards and routes lie between `(0, 0)` and `(width, height)`, with no margin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// Each card's top left corner, in the order of [`Graph::nodes`].
    pub nodes: Vec<Point>,
    /// Each edge's route, in the order of [`Graph::edges`].
    pub routes: Vec<Route>,
    pub width: f64,
    pub height: f64,
}
