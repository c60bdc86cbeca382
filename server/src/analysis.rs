//! The threads that the SQL engine runs on.

use rayon::ThreadPoolBuilder;

/// Threads whose stacks fit any script within the engine's limits; by default one a core.
pub fn threads(count: Option<u16>) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new()
        .num_threads(count.map_or(0, usize::from))
        .stack_size(fieldline_sql::STACK_BYTES)
        .thread_name(|index| format!("analysis-{index}"))
}
