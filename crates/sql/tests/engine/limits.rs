//! Large scripts within the limits resolve, and those past them are refused without a crash.

use std::thread;

use fieldline_model::{Code, Dialect, Report, StatementType};
use fieldline_sql::{MAX_CHAIN, MAX_DEPTH, MAX_OPERATORS, MAX_SCRIPT_BYTES, STACK_BYTES};

use crate::{edges, last_edges};

fn run(sql: String) -> Report {
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || crate::run(Dialect::Generic, &sql)).unwrap().join().unwrap()
}

fn repeated(count: usize, separator: &str, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(separator)
}

fn nested(depth: usize, open: &str, inside: &str, close: &str) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

fn cte_chain(length: usize, items: &str) -> String {
    let links = repeated(length, ", ", |at| format!("c{} AS (SELECT {items} FROM c{at})", at + 1));
    format!("WITH {links} SELECT a FROM c{length}")
}

/// The statement is refused, and the one after it still resolves.
#[track_caller]
fn assert_refused(sql: String, code: Code) {
    let report = run(format!("{sql};\nINSERT INTO t SELECT a FROM s"));
    assert_eq!(report.statements[0].statement_type, StatementType::Unknown);
    assert_eq!(report.statements[0].diagnostics[0].code, code);
    assert_eq!(last_edges(&report), ["s.a -> a"]);
}

#[test]
fn long_chains_resolve() {
    let ors = repeated(20_000, " OR ", |at| format!("a = {at}"));
    let report = run(format!("SELECT CASE WHEN {ors} THEN b END AS x FROM s WHERE {ors}"));
    assert_eq!(last_edges(&report), ["s.a -> x", "s.b -> x"]);
    let report = run(repeated(5_000, " UNION ALL ", |at| format!("SELECT a FROM s{at}")));
    assert_eq!(last_edges(&report).len(), 5_000);
    for step in [" + 1", " IS NULL", "::int", " IN (1)", "::int + 1", "[1]", " LIKE 'x' COLLATE c"]
    {
        let report = run(format!("SELECT a{} AS x FROM s", step.repeat(20_000)));
        assert_eq!(last_edges(&report), ["s.a -> x"], "{step}");
    }
}

#[test]
fn ten_thousand_columns_resolve() {
    let items = repeated(10_000, ", ", |at| format!("c{at} + 1 AS d{at}"));
    let outer = repeated(10_000, ", ", |at| format!("d{at}"));
    let edges = edges(&run(format!("SELECT {outer} FROM (SELECT {items} FROM s) x")).statements[0]);
    assert_eq!((edges.len(), edges[9_999].as_str()), (10_000, "s.c9999 -> d9999"));
}

#[test]
fn the_longest_cte_chains_resolve() {
    for items in ["*", "a + a AS a"] {
        assert_eq!(last_edges(&run(cte_chain(MAX_CHAIN, items))), ["c0.a -> a"]);
    }
}

#[test]
fn ctes_that_each_read_the_last_twice_do_not_explode() {
    let link = |at| format!("c{} AS (SELECT * FROM c{at} UNION ALL SELECT * FROM c{at})", at + 1);
    let report = run(format!("WITH {} SELECT a FROM c500", repeated(500, ", ", link)));
    assert_eq!(last_edges(&report), ["c0.a -> a"]);
}

#[test]
fn nesting_resolves_up_to_the_limit() {
    let depth = MAX_DEPTH - 1;
    let queries = [
        format!("SELECT {} AS a FROM s", nested(depth, "f(", "a", ")")),
        format!("SELECT {} AS a FROM s", nested(depth, "(", "a", ")")),
        format!("SELECT {} AS a FROM s", nested(depth, "CASE WHEN true THEN ", "a", " END")),
        format!("SELECT a FROM {}", nested(depth, "(SELECT a FROM ", "s", ") x")),
        nested(depth / 2, "SELECT (", "SELECT a FROM s", ") AS a"),
    ];
    for sql in queries {
        assert_eq!(last_edges(&run(sql)), ["s.a -> a"]);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    for (open, close) in [
        ("f(", ")"),
        ("(", ")"),
        ("(SELECT ", ")"),
        ("NOT ", ""),
        ("- ", ""),
        ("[", ",1]"),
        ("CASE WHEN ", " THEN 1 END"),
        ("a IN (", ")"),
        ("INTERVAL ", " DAY"),
    ] {
        assert_refused(
            format!("SELECT {} FROM s", nested(20_000, open, "a", close)),
            Code::TooDeep,
        );
    }
    assert_refused(format!("SELECT a FROM {}", nested(20_000, "(", "s", ")")), Code::TooDeep);
    assert_refused(nested(20_000, "WITH c AS (", "SELECT 1", ") SELECT 1"), Code::TooDeep);
    assert_refused(format!("FROM s {}", "|> SELECT a ".repeat(20_000)), Code::TooDeep);
    assert_refused(
        format!("SELECT * FROM s {}", "PIVOT (sum(a) FOR b IN (1)) ".repeat(20_000)),
        Code::TooDeep,
    );
    assert_refused(cte_chain(MAX_CHAIN + 1, "*"), Code::TooDeep);
}

#[test]
fn longer_chains_are_refused() {
    assert_refused(format!("SELECT a{} FROM s", " + 1".repeat(MAX_OPERATORS + 1)), Code::TooLong);
    let ors = " OR b".repeat(MAX_OPERATORS + 1);
    assert_refused(format!("SELECT a FROM s WHERE b{ors}"), Code::TooLong);
}

#[test]
fn a_star_that_doubles_at_each_step_is_refused() {
    assert_refused(cte_chain(60, "*, *, 1 AS a"), Code::TooWide);
}

#[test]
fn a_script_past_the_size_limit_is_refused() {
    let report = run(" ".repeat(MAX_SCRIPT_BYTES + 1));
    assert_eq!(report.diagnostics().map(|it| it.code).collect::<Vec<_>>(), [Code::TooLarge]);
}

#[test]
fn variables_made_of_each_other_do_not_explode() {
    let settings =
        repeated(80, "\n", |at| format!("SET hivevar:v{}=${{v{at}}}${{v{at}}};", at + 1));
    let report = run(format!("SET hivevar:v0=x;\n{settings}\nSELECT a FROM s"));
    assert_eq!(last_edges(&report), ["s.a -> a"]);
    let doubling = "SET @q = concat(@q, @q);\n".repeat(80);
    let report = run(format!("SET @q = 'EXEC(@q);';\n{doubling}EXEC(@q);\nSELECT a FROM s"));
    assert_eq!(last_edges(&report), ["s.a -> a"]);
}

#[test]
fn a_template_that_prints_too_much_is_read_as_written() {
    let padding = " ".repeat(100_000);
    // The first is past the size of a script alone; the second also runs out of fuel.
    for times in [700, 9999] {
        let report =
            run(format!("SELECT a FROM s {{% for i in range({times}) %}}{padding}{{% endfor %}}"));
        assert_eq!(report.diagnostics().map(|it| it.code).collect::<Vec<_>>(), [Code::Template]);
        assert_eq!(last_edges(&report), ["s.a -> a"]);
    }
}

#[test]
fn a_template_cannot_double_a_value_without_end() {
    let doubled = |first: &str, next: &str| {
        format!(
            "{{% set n = namespace(s={first}) %}}\
             {{% for i in range(60) %}}{{% set n.s = {next} %}}{{% endfor %}}\
             SELECT a FROM s {{{{ config(n.s) }}}}"
        )
    };
    let report = run(doubled("'x'", "n.s ~ n.s"));
    assert!(report.diagnostics().any(|it| it.code == Code::Template));
    for (first, next) in [("[1]", "[n.s, n.s]"), ("x", "x[n.s ~ n.s]"), ("x", "n.s[n.s] or x")] {
        assert_eq!(last_edges(&run(doubled(first, next))), ["s.a -> a"], "{next}");
    }
}

#[test]
fn the_names_of_a_broken_template_cannot_be_huge() {
    let names = "SELECT 1 FROM {{ ref('x' * 50000000) }};".repeat(200);
    let report = run(format!("{{% broken %}}; {names} SELECT a FROM {{{{ ref('s') }}}}"));
    assert_eq!(last_edges(&report), ["s.a -> a"]);
}

#[test]
fn depth_that_is_built_without_brackets_is_refused_too() {
    let values = repeated(50_000, ", ", |at| format!("v{at} + 1 AS v{}", at + 1));
    assert_refused(format!("WITH {values} SELECT v50000 FROM s"), Code::TooDeep);
    let steps = format!("{})", " |> SELECT a".repeat(150));
    assert_refused(nested(150, "FROM (", "FROM s", &steps), Code::TooDeep);
    let report = run(format!("SELECT a FROM {{{{ x{} }}}}", " ~ y".repeat(500_000)));
    assert_eq!(report.diagnostics().map(|it| it.code).collect::<Vec<_>>(), [Code::Template]);
}

#[test]
fn nothing_nested_is_read_twice() {
    let comparisons = nested(60, "SELECT b = (", "SELECT a FROM s", ") AS x FROM s");
    assert_eq!(last_edges(&run(comparisons)), ["s.b -> x", "s.a -> x"]);
    let groups = nested(60, "FROM s |> AGGREGATE GROUP BY (", "SELECT a FROM s", ") AS x");
    assert_eq!(last_edges(&run(groups)), ["s.a -> x"]);
}
