//! Spreads work over the current rayon pool, where the `parallel` feature and a pool exist.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Only a caller's own pool has stacks of [`crate::STACK_BYTES`], so no other is ever used.
#[cfg(feature = "parallel")]
fn is_parallel() -> bool {
    rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1
}

/// How many statements to read before resolving them. Alone, one at a time keeps the cache warm.
pub fn batch_size() -> usize {
    #[cfg(feature = "parallel")]
    if is_parallel() {
        return 128 * rayon::current_num_threads();
    }
    1
}

pub fn map<T: Sync, U: Send>(items: &[T], each: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if items.len() > 1 && is_parallel() {
        return items.par_iter().map(each).collect();
    }
    items.iter().map(each).collect()
}

/// Like [`map`], but each item is also dropped on the thread that used it.
pub fn consume<T: Send, U: Send>(items: Vec<T>, each: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if items.len() > 1 && is_parallel() {
        return items.into_par_iter().map(each).collect();
    }
    items.into_iter().map(each).collect()
}
