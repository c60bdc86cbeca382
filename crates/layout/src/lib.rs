//! Places cards in layers and routes the edges between them.

mod graph;
mod route;

pub use graph::{Direction, Edge, Graph, Layout, Node, Options, Point};
pub use route::Route;

/// Lays out `graph`. The same input always gives the same result.
///
/// # Panics
///
/// If an edge names a node that is not in `graph.nodes`.
pub fn layout(graph: &Graph, options: &Options) -> Layout {
    let mut result = Layout::default();
    for node in &graph.nodes {
        result.nodes.push(Point { x: result.width, y: 0.0 });
        result.width += node.width + options.layer_gap;
        result.height = result.height.max(node.height);
    }
    for edge in &graph.edges {
        let (from, to) = (result.nodes[edge.from], result.nodes[edge.to]);
        let x = from.x + graph.nodes[edge.from].width;
        let mut route = Route::new(Point { x, y: edge.from_port.unwrap_or(0.0) });
        route.line_to(Point { x: to.x, y: edge.to_port.unwrap_or(0.0) });
        result.routes.push(route);
    }
    result
}
