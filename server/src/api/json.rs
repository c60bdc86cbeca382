//! A JSON request body, whose faults are reported as problems that name the field.

use std::time::Duration;

use axum::{
    body::{Bytes, HttpBody},
    extract::{FromRequest, Request},
    http::StatusCode,
};
use serde::de::DeserializeOwned;

use super::problem::Problem;

pub const MAX_BODY_BYTES: usize = 16 << 20;
const UPLOAD_TIME: Duration = Duration::from_secs(60);

pub struct JsonBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
            return Err(too_large());
        }
        match tokio::time::timeout(UPLOAD_TIME, Bytes::from_request(request, state)).await {
            Ok(Ok(bytes)) => decode(&bytes).map(JsonBody),
            Ok(Err(error)) if error.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
            Ok(Err(error)) => Err(Problem::new(error.status(), error.body_text())),
            Err(_) => Err(Problem::new(
                StatusCode::REQUEST_TIMEOUT,
                format!("the body did not arrive within {} seconds", UPLOAD_TIME.as_secs()),
            )),
        }
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let malformed =
        |error| Problem::new(StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}"));
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let field = error.path().iter().next().map(|_| error.path().to_string());
        match (error.into_inner(), field) {
            (error, _) if !error.is_data() => malformed(error),
            (error, Some(field)) => Problem::in_field(&field, error),
            (error, None) => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error.to_string()),
        }
    })?;
    reader.end().map_err(malformed)?;
    Ok(value)
}

fn too_large() -> Problem {
    let detail = format!("the body is larger than the limit of {} MB", MAX_BODY_BYTES >> 20);
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
}
