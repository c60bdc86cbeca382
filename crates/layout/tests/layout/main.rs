//! Tests of the layout through its public API.

mod rules;
mod shapes;

use fieldline_layout::{Direction, Edge, Graph, Layout, Node, Options, Point, layout};
use rules::{DIRECTIONS, assert_rules, checked, coincide, crossings, lay_out, straight_stretches};
use shapes::{Random, awkward, card, column, row, script, tables};

/// Cards of very different sizes; cycles, self-loops, parallel edges and every mix of ports.
fn tangle(seed: u64) -> Graph {
    let mut random = Random(seed);
    let count = 1 + random.below(24);
    let rows: Vec<usize> = (0..count).map(|_| [0, 0, 1, 3, 8, 50][random.below(6)]).collect();
    let nodes = rows.iter().map(|&n| Node { width: 40.0 + random.below(300) as f64, ..card(n) });
    let mut graph = Graph { nodes: nodes.collect(), edges: Vec::new() };
    for _ in 0..random.below(3 * count) {
        let (from, to) = (random.below(count), random.below(count));
        for _ in 0..[1, 1, 2, 5, 40][random.below(5)] {
            let mut port = |rows: usize| {
                (rows > 0 && random.below(5) > 0).then(|| row(random.below(rows))).flatten()
            };
            graph.edges.push(Edge {
                from,
                to,
                from_port: port(rows[from]),
                to_port: port(rows[to]),
            });
        }
    }
    graph
}

/// Each card's corner as (along the flow, across it).
fn flow(result: &Layout, direction: Direction) -> Vec<(f64, f64)> {
    let turn = |p: &Point| if direction == Direction::TopDown { (p.y, p.x) } else { (p.x, p.y) };
    result.nodes.iter().map(turn).collect()
}

fn reading_order(graph: &Graph, direction: Direction) -> Vec<usize> {
    let at = flow(&checked(graph, direction), direction);
    let mut cards: Vec<usize> = (0..at.len()).collect();
    cards.sort_by(|&a, &b| at[a].partial_cmp(&at[b]).unwrap());
    cards
}

fn layers(graph: &Graph) -> Vec<usize> {
    let xs: Vec<i64> =
        checked(graph, Direction::LeftToRight).nodes.iter().map(|p| p.x as i64).collect();
    let distinct: std::collections::BTreeSet<i64> = xs.iter().copied().collect();
    xs.iter().map(|x| distinct.range(..x).count()).collect()
}

#[test]
fn random_graphs_keep_the_rules_and_repeat_exactly() {
    for seed in 0..120 {
        println!("seed {seed}");
        let graph = tangle(seed);
        for direction in DIRECTIONS {
            assert_eq!(checked(&graph, direction), lay_out(&graph, direction));
        }
    }
}

#[test]
fn the_tightest_spacing_keeps_the_rules() {
    for (seed, direction) in (200..240).zip(DIRECTIONS.into_iter().cycle()) {
        let graph = tangle(seed);
        let options = Options {
            direction,
            node_gap: -1.0,
            layer_gap: f64::NAN,
            header_height: 0.0,
            aspect_ratio: 0.0,
        };
        assert_rules(&graph, direction, &layout(&graph, &options));
    }
}

#[test]
fn awkward_shapes_keep_the_rules() {
    for (name, graph) in awkward(300) {
        println!("{name}");
        DIRECTIONS.into_iter().for_each(|direction| drop(checked(&graph, direction)));
    }
}

#[test]
fn huge_shapes_need_little_stack_and_short_routes() {
    let run = || {
        for (name, graph) in awkward(10_000) {
            let result = lay_out(&graph, Direction::TopDown);
            assert!(result.routes.iter().all(|route| route.polyline().len() < 80), "{name}");
        }
    };
    std::thread::Builder::new().stack_size(128 * 1024).spawn(run).unwrap().join().unwrap();
}

#[test]
fn an_empty_graph_is_an_empty_picture() {
    assert_eq!(lay_out(&Graph::default(), Direction::TopDown), Layout::default());
}

#[test]
fn senseless_sizes_and_ports_give_finite_results() {
    let values = [f64::NAN, f64::INFINITY, -5.0, 0.0, f64::MAX];
    let nodes = values.map(|size| Node { width: size, height: size }).to_vec();
    let edge =
        |i: usize| Edge { from: i / 5, to: i % 5, from_port: Some(values[i % 5]), to_port: None };
    let graph = Graph { nodes, edges: (0..25).map(edge).collect() };
    for direction in DIRECTIONS {
        let result = lay_out(&graph, direction);
        let mut points =
            result.routes.iter().flat_map(|route| route.polyline()).chain(result.nodes);
        assert!(points.all(|point| point.x.is_finite() && point.y.is_finite()));
    }
}

#[test]
fn a_source_sits_next_to_its_consumer() {
    assert_eq!(layers(&tables(5, [(0, 1), (1, 2), (2, 3), (4, 3)])), [0, 1, 2, 3, 2]);
}

#[test]
fn layers_make_edges_as_short_as_any_assignment_could() {
    for seed in 0..40 {
        let mut random = Random(seed);
        let mut pairs: Vec<_> =
            (1..6).flat_map(|to| [(); 2].map(|()| (random.below(to), to))).collect();
        pairs.dedup();
        let length = |layer: &dyn Fn(usize) -> usize| -> Option<usize> {
            pairs.iter().map(|&(from, to)| layer(to).checked_sub(layer(from) + 1)).sum()
        };
        let every = (0..6_usize.pow(6)).step_by(6);
        let best =
            every.filter_map(|code| length(&|card| code / 6_usize.pow(card as u32) % 6)).min();
        let found = layers(&tables(6, pairs.clone()));
        assert_eq!(length(&|card| found[card]), best, "seed {seed}");
    }
}

#[test]
fn only_an_edge_on_a_cycle_points_backwards() {
    let edges = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 3), (4, 5)];
    let layer = layers(&tables(6, edges));
    assert_eq!(edges.iter().filter(|&&(from, to)| layer[from] > layer[to]).count(), 2);
    assert!(layer[2] < layer[3] && layer[4] < layer[5]);
}

#[test]
fn trees_have_no_crossings() {
    for (seed, direction) in (0..20).zip(DIRECTIONS.into_iter().cycle()) {
        let mut random = Random(seed);
        let pairs = (1..40).map(|child| (random.below(child), child));
        let graph = tables(40, pairs.map(|(a, b)| if seed < 10 { (a, b) } else { (b, a) }));
        assert_eq!(crossings(&checked(&graph, direction)), 0, "seed {seed}");
    }
}

#[test]
fn a_chain_is_straight_and_a_fork_is_symmetric() {
    for direction in DIRECTIONS {
        let at = flow(&checked(&tables(5, [(0, 1), (1, 2), (2, 3), (2, 4)]), direction), direction);
        assert!((at[0].1 - at[2].1).abs() < 0.01 && (at[1].1 - at[2].1).abs() < 0.01, "{at:?}");
        assert!(at[3].1 < at[4].1 && ((at[3].1 + at[4].1) / 2.0 - at[2].1).abs() < 1.0, "{at:?}");
    }
}

#[test]
fn copied_columns_do_not_cross() {
    let edges = (0..3).flat_map(|from| (0..10).map(move |i| column((from, i), (from + 1, i))));
    let graph = Graph { nodes: vec![card(10); 4], edges: edges.collect() };
    for direction in DIRECTIONS {
        assert_eq!(crossings(&checked(&graph, direction)), 0, "{direction:?}");
    }
}

#[test]
fn ports_reorder_whole_branches() {
    let mut edges = vec![column((4, 0), (6, 1)), column((5, 0), (6, 0))];
    edges.extend((0..4).map(|from| column((from, 0), (from + 2, 0))));
    let result = checked(&Graph { nodes: vec![card(2); 7], edges }, Direction::LeftToRight);
    assert_eq!(crossings(&result), 0);
    assert!(result.nodes[1].y < result.nodes[0].y);
}

#[test]
fn ends_without_a_port_are_apart_and_stay_in_the_header() {
    let mut graph = tables(4, [(0, 3), (1, 3), (2, 3)]);
    graph.nodes[3] = card(9);
    let result = checked(&graph, Direction::LeftToRight);
    let ys: Vec<f64> =
        result.routes.iter().map(|route| route.end().y - result.nodes[3].y).collect();
    assert!(
        ys.iter().zip([9.0, 18.0, 27.0]).all(|(y, wanted)| (y - wanted).abs() < 0.01),
        "{ys:?}"
    );
}

#[test]
fn resizing_cards_and_reordering_edges_keep_the_order() {
    for (seed, direction) in (0..20).zip(DIRECTIONS.into_iter().cycle()) {
        let mut random = Random(seed);
        let pairs = (1..30).flat_map(|to| [(); 2].map(|()| (random.below(to), to)));
        let before = tables(30, pairs);
        let mut after = before.clone();
        after.edges.reverse();
        after.nodes.iter_mut().for_each(|node| *node = card(random.below(20)));
        assert_eq!(
            reading_order(&before, direction),
            reading_order(&after, direction),
            "seed {seed}"
        );
    }
}

#[test]
fn ports_that_add_no_crossing_keep_the_order() {
    for seed in 0..20 {
        let mut graph = script(30, 3, seed);
        let order = |graph: &Graph| reading_order(graph, Direction::LeftToRight);
        graph.edges.iter_mut().for_each(|edge| *edge = Edge::new(edge.from, edge.to));
        let collapsed = order(&graph);
        graph.edges.iter_mut().for_each(|edge| *edge = column((edge.from, 2), (edge.to, 0)));
        assert_eq!(order(&graph), collapsed, "seed {seed}");
    }
}

/// Two edges on one line would show a flow that does not exist.
#[test]
fn only_edges_of_one_column_share_a_straight_stretch() {
    for (seed, direction) in (0..8).zip(DIRECTIONS.into_iter().cycle()) {
        let graph = script(20, 10, seed);
        let result = checked(&graph, direction);
        let lines: Vec<_> = result.routes.iter().map(straight_stretches).collect();
        for (i, a) in graph.edges.iter().enumerate() {
            for (j, b) in graph.edges[..i].iter().enumerate() {
                let related = (a.from, a.from_port) == (b.from, b.from_port)
                    || (a.to, a.to_port) == (b.to, b.to_port);
                assert!(related || !coincide(&lines[i], &lines[j]), "seed {seed}: {a:?} and {b:?}");
            }
        }
    }
}

#[test]
fn top_down_sources_use_the_sides_that_face_their_target() {
    let edges = vec![column((0, 0), (2, 0)), column((1, 0), (2, 1))];
    let result = checked(&Graph { nodes: vec![card(2); 3], edges }, Direction::TopDown);
    let starts = [0, 1].map(|i| (result.routes[i].start().x - result.nodes[i].x).round());
    let ends = [0, 1].map(|i| (result.routes[i].end().x - result.nodes[2].x).round());
    assert_eq!((starts, ends), ([200.0, 0.0], [0.0, 200.0]));
}

#[test]
fn a_cycle_starts_where_data_enters_it() {
    assert_eq!(layers(&tables(4, [(0, 1), (1, 2), (2, 0), (3, 1)])), [3, 1, 2, 0]);
}

#[test]
fn unconnected_cards_fill_the_window() {
    for direction in DIRECTIONS {
        let result = checked(&tables(200, []), direction);
        let ratio = result.width / result.height;
        assert!((1.3..2.0).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_route_gives_its_path_and_midpoint() {
    let edges = vec![column((0, 0), (1, 0)), column((0, 1), (1, 1))];
    let result = checked(&Graph { nodes: vec![card(2); 2], edges }, Direction::LeftToRight);
    assert_eq!(result.routes[0].svg_path(), "M200 48L210 48L280 48");
    assert_eq!(result.routes[0].midpoint(), Point::new(240.0, 48.0));
}
