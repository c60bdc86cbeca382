//! Runs analyses away from the async threads, and refuses more than a set number at a time.

use std::sync::Arc;

use axum::http::StatusCode;
use rayon::ThreadPool;
use tokio::sync::{Semaphore, oneshot};

use super::problem::Problem;
use crate::analysis;

/// The analyses that may be running or waiting.
const MAX_JOBS: usize = 128;

pub struct Workers {
    pool: ThreadPool,
    places: Arc<Semaphore>,
}

impl Workers {
    pub fn new() -> anyhow::Result<Self> {
        // Without a handler, rayon ends the process on a panic. The panic hook has logged it.
        let pool = analysis::threads(None).panic_handler(drop).build()?;
        Ok(Workers { pool, places: Arc::new(Semaphore::new(MAX_JOBS)) })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let place = self.places.clone().try_acquire_owned().map_err(|_| {
            let detail = format!("{MAX_JOBS} analyses are under way; try again shortly");
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail)
        })?;
        let (sender, receiver) = oneshot::channel();
        self.pool.spawn_fifo(move || {
            // The job holds the place, since it goes on after a client hangs up.
            let _place = place;
            if !sender.is_closed() {
                let _ = sender.send(job());
            }
        });
        receiver.await.unwrap_or_else(|_| {
            let detail = "the analysis failed; the server's log has the cause";
            Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR, detail))
        })
    }
}

#[cfg(test)]
mod tests {
    use axum::response::IntoResponse;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_is_refused_until_a_place_is_free() {
        let workers = Workers::new().unwrap();
        let taken = workers.places.acquire_many(MAX_JOBS as u32).await.unwrap();
        let refusal = workers.run(|| Ok(1)).await.unwrap_err().into_response();
        assert_eq!(refusal.status(), 503);
        assert_eq!(refusal.headers()["retry-after"], "1");
        drop(taken);
        assert_eq!(workers.run(|| Ok(2)).await.unwrap(), 2);
    }

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let workers = Workers::new().unwrap();
        let failure = workers.run::<()>(|| panic!("on purpose")).await.unwrap_err();
        assert_eq!(failure.into_response().status(), 500);
        assert_eq!(workers.run(|| Ok(2)).await.unwrap(), 2);
    }
}
