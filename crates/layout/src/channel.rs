//! Gives edges that travel sideways between two layers a level each.
//!
//! Top-down, lanes lie close together, and plain curves from them would merge into one stroke.
//! On levels they stay apart, and cross each other at a clear angle.

use crate::index::{key, sorted};

/// Two runs on one level keep at least this far apart.
const CLEARANCE: f64 = 12.0;

/// Takes where each edge enters and leaves the gap. Returns each one's level, counted from the
/// middle of the gap, and the distance in levels from the highest to the lowest.
pub(crate) fn levels(runs: &[[f64; 2]]) -> (Vec<f64>, f64) {
    let low = |run: usize| key(runs[run][0].min(runs[run][1]));
    let high = |run: usize| key(runs[run][0].max(runs[run][1]) + CLEARANCE);
    let by_low = sorted((0..runs.len()).map(|run| ([low(run), 0], run)));
    let (mut levels, mut depth) = (vec![0.0; runs.len()], 0.0_f64);
    // Runs that overlap, directly or through others, are stacked together.
    let (mut first, mut reach) = (0, i64::MIN);
    for (index, &(_, run)) in by_low.iter().enumerate() {
        reach = reach.max(high(run));
        if by_low.get(index + 1).is_some_and(|&(_, next)| low(next) <= reach) {
            continue;
        }
        let group = by_low[first..=index].iter().map(|&(_, run)| run);
        let leftwards = stack(runs, group.clone(), 1.0, 0.0, &mut levels);
        let last = stack(runs, group.clone(), -1.0, leftwards, &mut levels) - 1.0;
        group.for_each(|run| levels[run] -= last / 2.0);
        depth = depth.max(last);
        first = index + 1;
    }
    (levels, depth)
}

/// Stacks the runs that go left (right, when `sign` is -1) from level `base` on, and returns the
/// next free level. The run on the inside of the turn is the highest, so a ribbon does not twist.
fn stack(
    runs: &[[f64; 2]],
    group: impl Iterator<Item = usize>,
    sign: f64,
    base: f64,
    levels: &mut [f64],
) -> f64 {
    let oriented = group.map(|run| (runs[run].map(|at| key(at * sign)), run));
    let oriented = sorted(oriented.filter(|([from, to], _)| to < from));
    // Starts so far, each with its level, leaving out those under a later one's level or on it.
    let mut skyline: Vec<(i64, f64)> = Vec::new();
    // Edges from one lane travel together, and the first of them goes furthest.
    for fork in oriented.chunk_by(|a, b| a.0[0] == b.0[0]) {
        let [from, to] = fork[0].0;
        let passed = skyline.partition_point(|&(start, _)| start < to - key(CLEARANCE));
        let level = skyline.get(passed).map_or(base, |&(_, level)| level + 1.0);
        while skyline.pop_if(|last| last.1 <= level).is_some() {}
        skyline.push((from, level));
        fork.iter().for_each(|&(_, run)| levels[run] = level);
    }
    skyline.first().map_or(base, |&(_, level)| level + 1.0)
}
