//! `POST /api/v1/parse`: the lineage of a script. Nothing is stored.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use fieldline_model::{Dialect, Report};
use fieldline_sql::{Catalog, Options, Script};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{json::JsonBody, problem::Problem, workers::Workers};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `sql` and `dialect`")]
pub struct ParseRequest {
    /// Required. It is optional here so that the problem can name it as a field.
    sql: Option<String>,
    dialect: Option<Dialect>,
    /// Kept as written, because the order of a table's columns matters.
    schema: Option<Box<RawValue>>,
    default_schema: Option<String>,
    variables: Option<BTreeMap<String, String>>,
    detail: Option<bool>,
}

pub async fn parse(
    State(workers): State<Arc<Workers>>,
    JsonBody(request): JsonBody<ParseRequest>,
) -> Result<Response, Problem> {
    workers.run(|| Ok(Json(analyze(request)?).into_response())).await
}

fn analyze(request: ParseRequest) -> Result<Report, Problem> {
    let sql = request.sql.ok_or_else(|| Problem::in_field("sql", "this field is required"))?;
    let options = Options {
        dialect: request.dialect.unwrap_or_default(),
        default_schema: request.default_schema.filter(|name| !name.is_empty()),
        variables: request.variables.unwrap_or_default(),
        detail: request.detail.unwrap_or_default(),
    };
    let mut catalog = Catalog::default();
    if let Some(schema) = request.schema {
        let text = schema_text(schema.get())?;
        catalog.read(&text, &options).map_err(|error| Problem::in_field("schema", error))?;
    }
    Ok(fieldline_sql::analyze(Script { name: "request", text: &sql }, &catalog, &options))
}

fn schema_text(json: &str) -> Result<String, Problem> {
    if json.starts_with('{') {
        return Ok(json.to_owned());
    }
    serde_json::from_str(json).map_err(|_| {
        let forms =
            r#"expected DDL in a string, or an object like {"db.table": {"column": "type"}}"#;
        Problem::in_field("schema", forms)
    })
}
