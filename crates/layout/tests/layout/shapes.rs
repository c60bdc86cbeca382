//! Seeded graphs for the tests and the benchmark.

use fieldline_layout::{Edge, Graph, Node};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

pub fn card(rows: usize) -> Node {
    Node { width: 200.0, height: 36.0 + 24.0 * rows as f64 }
}

pub fn row(index: usize) -> Option<f64> {
    Some(48.0 + 24.0 * index as f64)
}

pub fn column(from: (usize, usize), to: (usize, usize)) -> Edge {
    Edge { from: from.0, to: to.0, from_port: row(from.1), to_port: row(to.1) }
}

pub fn tables(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    let edges = edges.into_iter().map(|(from, to)| Edge::new(from, to)).collect();
    Graph { nodes: vec![card(0); count], edges }
}

/// Cards of `rows` columns, each fed by up to three of the cards shortly before it.
pub fn script(cards: usize, rows: usize, seed: u64) -> Graph {
    let mut random = Random(seed);
    let mut edges = Vec::new();
    for to in cards / 6..cards {
        let parents: Vec<usize> =
            (0..=random.below(3)).map(|_| to - 1 - random.below(to.min(12))).collect();
        for index in 0..rows {
            let from = parents[index * parents.len() / rows];
            edges.push(column((from, random.below(rows)), (to, index)));
        }
    }
    Graph { nodes: vec![card(rows); cards], edges }
}

/// Shapes on which a careless pass is quadratic or overflows the stack, with about `n` edges each.
pub fn awkward(n: usize) -> Vec<(&'static str, Graph)> {
    let mut random = Random(7);
    let chain = |count: usize| (1..count).map(|to| (to - 1, to));
    let wide = (0..n).map(|index| column((0, index), (1 + index % 2, random.below(n))));
    let wide = Graph { nodes: vec![card(n); 3], edges: wide.chain([Edge::new(1, 2)]).collect() };
    let side = n.isqrt();
    vec![
        ("hub", tables(n + 1, (1..=n).map(|to| (0, to)))),
        ("chain", tables(n + 1, chain(n + 1))),
        ("ring", tables(n, chain(n).chain([(n - 1, 0)]))),
        ("chain fed by one table", tables(n / 2, chain(n / 2).chain((2..n / 2).map(|to| (0, to))))),
        ("cards with a row an edge", wide),
        ("every pair, both ways", tables(side, (0..side * side).map(|i| (i / side, i % side)))),
        (
            "random cycles",
            tables(n / 5, (0..n).map(|_| (random.below(n / 5), random.below(n / 5)))),
        ),
        ("unconnected pairs", tables(2 * n, (0..n).map(|i| (2 * i, 2 * i + 1)))),
    ]
}
