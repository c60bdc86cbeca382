//! Places cards in layers and routes the edges between them.
//!
//! ```
//! use fieldline_layout::{Edge, Graph, Node, Options, layout};
//!
//! let card = Node { width: 200.0, height: 84.0 };
//! let column = Edge { from: 0, to: 1, from_port: Some(48.0), to_port: Some(72.0) };
//! let result = layout(&Graph { nodes: vec![card; 2], edges: vec![column] }, &Options::default());
//! assert_eq!(result.routes[0].end().y, result.nodes[1].y + 72.0);
//! ```
//!
//! The passes work in one frame for both directions: `x` runs along the flow and `y` across it.
//! A top-down picture is transposed at the end.

mod blocks;
mod channel;
mod cycles;
mod draw;
mod ends;
mod graph;
mod index;
mod loops;
mod order;
mod pack;
mod part;
mod place;
mod rank;
mod route;
mod separate;
mod sides;

pub use graph::{Direction, Edge, Graph, Layout, Node, Options, Point};
pub use route::Route;

use blocks::Blocks;
use draw::Drawing;
use ends::Ends;
use order::Order;
use part::Part;

/// Lays out `graph`. The same input always gives the same result.
///
/// # Panics
///
/// If an edge names a node that is not in `graph.nodes`.
pub fn layout(graph: &Graph, options: &Options) -> Layout {
    let options = options.within_limits();
    let parts = part::split(graph, options.direction);
    let drawings: Vec<Drawing> = parts.iter().map(|part| lay_out_part(part, &options)).collect();
    let sizes: Vec<Point> = drawings.iter().map(|drawing| drawing.size).collect();
    let (corners, size) = pack::pack(&sizes, &options);

    let size = options.direction.turn(size);
    let mut result = Layout {
        nodes: vec![Point::default(); graph.nodes.len()],
        routes: vec![Route::default(); graph.edges.len()],
        width: size.x,
        height: size.y,
    };
    for ((part, drawing), corner) in parts.iter().zip(drawings).zip(corners) {
        let to_picture = |point: Point| options.direction.turn(point + corner);
        for (card, point) in part.cards.iter().zip(drawing.cards) {
            result.nodes[card.node] = to_picture(point);
        }
        for (edge, route) in drawing.routes {
            result.routes[edge] = route.map(to_picture);
        }
    }
    result
}

fn lay_out_part(part: &Part, options: &Options) -> Drawing {
    let blocks = Blocks::new(part, &rank::layers(part));
    let mut order = Order::new(&blocks);
    let free_links = sides::free_links(part, options.direction);
    let ends_for = |order: &Order| {
        let ends = Ends::new(part, &blocks, options, &vec![false; part.links.len()]);
        if free_links.is_empty() {
            return ends;
        }
        // Which sides of two cards face each other is known only after a trial placement.
        let trial = place::across(&blocks, order, &ends, options);
        Ends::new(part, &blocks, options, &sides::mirrored(part, &free_links, &trial))
    };
    let mut ends = ends_for(&order);
    if order.follow_ports(&blocks, &ends.reach) {
        ends = ends_for(&order);
    }
    ends.spread(part, &blocks, &order);
    let across = place::across(&blocks, &order, &ends, options);
    draw::draw(part, &blocks, &ends, &across, options)
}
