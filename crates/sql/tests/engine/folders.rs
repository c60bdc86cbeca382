//! Scripts that use each other's tables.

use std::sync::atomic::{AtomicUsize, Ordering};

use fieldline_model::{Dialect, Report};
use fieldline_sql::{Catalog, Script, analyze_all};

use crate::{last_edges, options};

/// The report of the first script, which must be the same in whatever order the scripts come.
fn first_of(texts: &[&str]) -> Report {
    first_in(Dialect::Hive, texts)
}

fn first_in(dialect: Dialect, texts: &[&str]) -> Report {
    let mut scripts: Vec<Script> = texts.iter().map(|text| Script { name: text, text }).collect();
    let mut reports = Vec::new();
    for _ in 0..2 {
        for _ in texts {
            let done = AtomicUsize::new(0);
            let count = || _ = done.fetch_add(1, Ordering::Relaxed);
            let mut all = analyze_all(&scripts, &Catalog::default(), &options(dialect), &count);
            assert_eq!(done.into_inner(), texts.len());
            reports
                .push(all.swap_remove(scripts.iter().position(|it| it.text == texts[0]).unwrap()));
            scripts.rotate_left(1);
        }
        scripts.reverse();
    }
    assert!(reports.iter().all(|report| *report == reports[0]));
    reports.swap_remove(0)
}

#[test]
fn stars_expand_through_other_scripts() {
    let report = first_of(&[
        "INSERT INTO ads.orders SELECT * FROM dwd.orders",
        "USE dwd; CREATE TABLE orders AS SELECT * FROM ods.orders",
        "CREATE TABLE ods.orders (id INT, amount INT)",
        "CREATE TABLE ads.orders (no INT, total INT)",
    ]);
    assert_eq!(last_edges(&report), ["dwd.orders.id -> no", "dwd.orders.amount -> total"]);
}

#[test]
fn scripts_that_need_each_other_settle() {
    let report = first_of(&[
        "CREATE TABLE a (x INT); CREATE TABLE c AS SELECT * FROM b; INSERT INTO out SELECT * FROM d",
        "CREATE TABLE b AS SELECT * FROM a; CREATE TABLE d AS SELECT * FROM c",
    ]);
    assert_eq!(last_edges(&report), ["d.x -> x"]);
}

#[test]
fn a_column_added_elsewhere_is_known() {
    let scripts = [
        "SELECT * FROM t",
        "ALTER TABLE t ADD COLUMNS (b INT)",
        "CREATE TABLE t (a INT) PARTITIONED BY (dt STRING)",
    ];
    assert_eq!(last_edges(&first_of(&scripts)), ["t.a -> a", "t.b -> b", "t.dt -> dt"]);
}

#[test]
fn a_table_that_scripts_disagree_on_is_not_guessed() {
    let scripts = ["SELECT * FROM t", "CREATE TABLE t (a INT)", "CREATE TABLE t (b INT)"];
    assert_eq!(last_edges(&first_of(&scripts)), ["t.* -> *"]);
}

#[test]
fn a_package_body_sees_the_specification_in_another_file() {
    let scripts = [
        "CREATE PACKAGE BODY k AS PROCEDURE p IS BEGIN
           FOR r IN c LOOP INSERT INTO t (a, b) SELECT r.x, rate FROM u; END LOOP;
         END; END;",
        "CREATE PACKAGE k AS rate CONSTANT NUMBER := 2; CURSOR c IS SELECT x FROM s; END;",
    ];
    assert_eq!(last_edges(&first_in(Dialect::Oracle, &scripts)), ["S.X -> A"]);
}

#[test]
fn temporary_tables_stay_in_their_script() {
    let scripts = ["SELECT * FROM t", "CREATE TEMPORARY TABLE t AS SELECT a FROM s"];
    assert_eq!(last_edges(&first_of(&scripts)), ["t.* -> *"]);
}
