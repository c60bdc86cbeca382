//! Times the layout on a script-sized graph and on awkward shapes of two sizes.

#[path = "../tests/layout/shapes.rs"]
mod shapes;

use std::hint::black_box;
use std::time::Instant;

use fieldline_layout::{Direction, Graph, Options, layout};

fn main() {
    println!(
        "{:<26} {:>6} {:>7} {:>14} {:>10}",
        "shape", "cards", "edges", "left to right", "top-down"
    );
    report("script", &shapes::script(60, 30, 1));
    for size in [1_000, 10_000, 100_000] {
        shapes::awkward(size).iter().for_each(|(name, graph)| report(name, graph));
    }
}

fn report(name: &str, graph: &Graph) {
    let [across, down] = [Direction::LeftToRight, Direction::TopDown].map(|d| median_ms(graph, d));
    let (cards, edges) = (graph.nodes.len(), graph.edges.len());
    println!("{name:<26} {cards:>6} {edges:>7} {across:>11.2} ms {down:>7.2} ms");
}

fn median_ms(graph: &Graph, direction: Direction) -> f64 {
    let options = Options { direction, ..Options::default() };
    let mut times = [(); 5].map(|()| {
        let start = Instant::now();
        black_box(layout(black_box(graph), &options));
        start.elapsed()
    });
    times.sort();
    times[2].as_secs_f64() * 1000.0
}
