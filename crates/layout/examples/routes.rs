//! Lays out a table graph top-down and prints the corners and routes as JSON.
//!
//! The input is `{"nodes": [{"id", "width", "height"}], "edges": [[from, to]]}`.

use std::collections::HashMap;
use std::error::Error;
use std::io::Write;

use fieldline_layout::{Direction, Edge, Graph, Node, Options, layout};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Input {
    nodes: Vec<Table>,
    edges: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Table {
    id: String,
    width: f64,
    height: f64,
}

#[derive(Serialize)]
struct Output<'a> {
    nodes: Vec<Corner<'a>>,
    routes: Vec<Vec<[f64; 2]>>,
}

#[derive(Serialize)]
struct Corner<'a> {
    id: &'a str,
    x: f64,
    y: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: routes GRAPH.json")?;
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    let input: Input = serde_json::from_str(&text)?;

    let indices: HashMap<&str, usize> =
        input.nodes.iter().map(|t| t.id.as_str()).zip(0..).collect();
    let index =
        |id: &str| indices.get(id).copied().ok_or_else(|| format!("no node has the id {id}"));
    let edges = input.edges.iter().map(|(from, to)| Ok(Edge::new(index(from)?, index(to)?)));
    let graph = Graph {
        nodes: input.nodes.iter().map(|t| Node { width: t.width, height: t.height }).collect(),
        edges: edges.collect::<Result<_, String>>()?,
    };
    let result = layout(&graph, &Options { direction: Direction::TopDown, ..Options::default() });

    let corners = input.nodes.iter().zip(&result.nodes);
    let polylines = result.routes.iter().map(|route| route.polyline());
    let output = Output {
        nodes: corners.map(|(table, at)| Corner { id: &table.id, x: at.x, y: at.y }).collect(),
        routes: polylines.map(|points| points.iter().map(|p| [p.x, p.y]).collect()).collect(),
    };
    let mut json = serde_json::to_vec(&output)?;
    json.push(b'\n');
    Ok(std::io::stdout().write_all(&json)?)
}
