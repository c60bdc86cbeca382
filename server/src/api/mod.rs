//! The HTTP API under `/api`, one module a resource.

mod json;
mod parse;
mod problem;
mod workers;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, OriginalUri},
    http::{Method, StatusCode},
    routing::post,
};

use self::{problem::Problem, workers::Workers};

pub fn router() -> anyhow::Result<Router> {
    Ok(Router::new()
        .route("/v1/parse", post(parse::parse))
        .method_not_allowed_fallback(wrong_method)
        .fallback(not_found)
        .layer(DefaultBodyLimit::max(json::MAX_BODY_BYTES))
        .with_state(Arc::new(Workers::new()?)))
}

pub async fn not_found(OriginalUri(uri): OriginalUri) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, format!("there is nothing at {}", uri.path()))
}

async fn wrong_method(method: Method, OriginalUri(uri): OriginalUri) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("{} does not take {method}", uri.path()))
}
