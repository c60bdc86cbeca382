//! Groups and sorts indices. Every pass sorts through here, which keeps the WASM small.

use std::ops::{Index, IndexMut};

/// Lists of values under the keys `0..len`, in one allocation.
#[derive(Clone)]
pub(crate) struct Groups<T = usize> {
    starts: Vec<usize>,
    values: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Groups `(key, value)` pairs, keeping their order within a key.
    pub fn new(len: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; len + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut values = vec![T::default(); starts[len + 1]];
        pairs.for_each(|(key, value)| {
            values[starts[key + 1]] = value;
            starts[key + 1] += 1;
        });
        starts.pop();
        Self { starts, values }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Every value, by key.
    pub fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    fn index(&self, key: usize) -> &[T] {
        &self.values[self.starts[key]..self.starts[key + 1]]
    }
}

impl<T> IndexMut<usize> for Groups<T> {
    fn index_mut(&mut self, key: usize) -> &mut [T] {
        &mut self.values[self.starts[key]..self.starts[key + 1]]
    }
}

/// An index under the key that it is sorted by.
pub(crate) type Keyed = ([i64; 2], usize);

/// Sorts by key, and equal keys by index.
pub(crate) fn sorted(items: impl Iterator<Item = Keyed>) -> Vec<Keyed> {
    let mut items: Vec<Keyed> = items.collect();
    items.sort_unstable();
    items
}

/// A length as a sort key.
pub(crate) fn key(length: f64) -> i64 {
    (length * 64.0) as i64
}
