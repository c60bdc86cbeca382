//! Gives each block its position across the flow, so that links are short and straight.

use crate::Options;
use crate::blocks::Blocks;
use crate::ends::Ends;
use crate::order::Order;
use crate::part::{DOWN, UP};
use crate::separate::Separation;

/// A hop pulls like a spring up to this slant and with constant force beyond it, so that one far
/// neighbour does not drag a card away from several near ones.
const SPRING_RANGE: f64 = 60.0;
/// The share of its last step that a block keeps, which carries a pull through many layers.
const MOMENTUM: f64 = 0.7;
/// Moves to share among all blocks: huge graphs get fewer rounds.
const STEPS: usize = 100_000;
/// A slant this small looks like a mistake.
const KINK: f64 = 12.0;

/// The middle of each block.
pub(crate) fn across(blocks: &Blocks, order: &Order, ends: &Ends, options: &Options) -> Vec<f64> {
    let mut positions = vec![0.0; blocks.len()];
    if blocks.hops.is_empty() {
        return positions;
    }
    // How far each hop's `DOWN` block lies from its `UP` block when the hop is straight.
    let leads: Vec<f64> = (0..blocks.hops.len())
        .map(|hop| ends.anchors(blocks, hop))
        .map(|anchors| anchors[UP] - anchors[DOWN])
        .collect();
    let mut separation = Separation::new(blocks, order, &ends.rooms, options);
    separation.enforce(&mut positions);
    pull_together(blocks, &leads, &mut separation, &mut positions);
    separation.enforce(&mut positions);
    for face in [DOWN, UP] {
        straighten(blocks, &leads, &separation, face, &mut positions);
    }
    positions
}

fn pull_together(
    blocks: &Blocks,
    leads: &[f64],
    separation: &mut Separation,
    positions: &mut [f64],
) {
    let mut previous = positions.to_vec();
    let (mut forces, mut weights) = (vec![0.0; blocks.len()], vec![0.0; blocks.len()]);
    for _ in 0..(STEPS / blocks.len()).clamp(8, 24) {
        for (position, previous) in positions.iter_mut().zip(&mut previous) {
            (*position, *previous) = (*position + MOMENTUM * (*position - *previous), *position);
        }
        forces.fill(0.0);
        weights.fill(0.0);
        for (&[up, down], lead) in blocks.hops.iter().zip(leads) {
            let slant = positions[down] - positions[up] - lead;
            let weight = 1.0 / slant.abs().max(SPRING_RANGE);
            forces[up] += weight * slant;
            forces[down] -= weight * slant;
            weights[up] += weight;
            weights[down] += weight;
        }
        for (block, position) in positions.iter_mut().enumerate() {
            // Both ends of a hop move, so each goes about half the way.
            *position += 0.6 * forces[block] / weights[block];
        }
        separation.relax(positions, &weights);
    }
}

/// Lines each block up with its nearest neighbour on `face`, where there is room and no symmetry to
/// lose: a card between its two consumers stays there.
fn straighten(
    blocks: &Blocks,
    leads: &[f64],
    separation: &Separation,
    face: usize,
    positions: &mut [f64],
) {
    for block in blocks.walk_from(face) {
        let neighbours = &blocks.neighbours[face][block];
        let (low, high) = separation.freedom(block, positions);
        let here = positions[block];
        let places = neighbours.iter().filter_map(|neighbour| {
            let lead = if face == UP { leads[neighbour.hop] } else { -leads[neighbour.hop] };
            let place = positions[neighbour.block] + lead;
            let chain = neighbours.len() == 1
                && blocks.neighbours[1 - face][neighbour.block].len() == 1
                && (face == UP || blocks.neighbours[UP][block].is_empty());
            let wanted = chain || blocks.is_wire(block) || (place - here).abs() < KINK;
            (wanted && low - 1e-6 <= place && place <= high + 1e-6).then_some(place)
        });
        let nearest = places.min_by(|a, b| (a - here).abs().total_cmp(&(b - here).abs()));
        positions[block] = nearest.unwrap_or(here);
    }
}
