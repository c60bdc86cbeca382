//! What goes into a layout and what comes out. All lengths are pixels; `y` grows downwards.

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
/// put on the card's border, apart from its neighbours. Left to right, on a card that also has
/// ports, it stays in the header: above the first row.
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

/// Direction and spacing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub direction: Direction,
    /// The least distance between two cards of a layer.
    pub node_gap: f64,
    /// The least distance between two layers. A gap grows when its edges are steep.
    pub layer_gap: f64,
    /// The height of a card's header, where ends without a port stay on a card that has ports.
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

/// A position in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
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
