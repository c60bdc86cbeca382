//! Schemas and variables that the caller gives.

use fieldline_model::Dialect;
use fieldline_sql::{Catalog, Options};

use crate::{last_edges, options, run_with};

fn edges_with(dialect: Dialect, schema: &str, sql: &str) -> Vec<String> {
    let mut catalog = Catalog::default();
    catalog.read(schema, &options(dialect)).unwrap();
    last_edges(&run_with(sql, &catalog, &options(dialect)))
}

#[test]
fn every_form_of_a_schema_gives_the_same_columns() {
    for schema in [
        r#"{"db.t": {"z": "int", "a": "string"}}"#,
        "\u{FEFF} {\"DB.T\": {\"Z\": null, \"A\": \"\"}}",
        r#"{"db": {"t": {"z": "int", "a": "string"}}}"#,
        r#"{"db.t": ["z", "a"]}"#,
        "USE db; VACUUM; CREATE TABLE t (z INT); ALTER TABLE t ADD COLUMN a STRING",
    ] {
        let edges = edges_with(Dialect::Hive, schema, "SELECT * FROM db.t");
        assert_eq!(edges, ["db.t.z -> z", "db.t.a -> a"], "{schema}");
    }
}

#[test]
fn a_json_name_of_mixed_case_is_a_quoted_name() {
    let schema = r#"{"t": {"createdAt": "date", "id": "int"}}"#;
    assert_eq!(
        edges_with(Dialect::Oracle, schema, "SELECT * FROM t"),
        ["T.createdAt -> createdAt", "T.ID -> ID"]
    );
}

#[test]
fn a_bare_name_takes_the_columns_of_its_only_namesake() {
    let sql = "SELECT * FROM t";
    assert_eq!(edges_with(Dialect::Hive, r#"{"a.t": ["x"]}"#, sql), ["t.x -> x"]);
    assert_eq!(edges_with(Dialect::Hive, r#"{"a.t": ["x"], "b.t": ["y"]}"#, sql), ["t.* -> *"]);
}

#[test]
fn a_bad_schema_is_an_error_with_its_place() {
    let error = |text| Catalog::default().read(text, &Options::default()).unwrap_err().to_string();
    assert_eq!(error("{\n\"t\": {\"a\" \"int\"}}"), "line 2, column 11: expected `:`");
    assert_eq!(
        error("CREATE TABLE t (\n  a INT\n  b INT)"),
        "line 3, column 3: expected `,` before `b`"
    );
    assert!(error(r#"{"a": "int"}"#).contains("`a` should list its columns"));
}

#[test]
fn given_variables_fill_every_kind_of_placeholder() {
    for (dialect, table) in [
        (Dialect::Hive, "${db}.s"),
        (Dialect::Hive, "${hivevar:db}.s"),
        (Dialect::Oracle, "&db..s"),
        (Dialect::Postgres, ":db.s"),
        (Dialect::Tsql, "$(db).s"),
        (Dialect::Spark, "{{ db }}.s"),
        (Dialect::Spark, "{{ params.db }}.s"),
        (Dialect::Spark, "{{ var('db', 'other') }}.s"),
    ] {
        let options =
            Options { variables: [("db".into(), "ods".into())].into(), ..options(dialect) };
        let edges =
            last_edges(&run_with(&format!("SELECT a FROM {table}"), &Catalog::default(), &options));
        assert_eq!(edges.concat().to_lowercase(), "ods.s.a -> a", "{table}");
    }
}
