//! Facts and diagnostics point at the user's own text, through every rewriting of it.

use fieldline_model::{Dialect, HopKind};
use fieldline_sql::{Highlight, Options, highlight};

use crate::{options, run, run_with};

fn edge_texts(dialect: Dialect, sql: &str) -> Vec<&str> {
    let edges = run(dialect, sql).statements.into_iter().flat_map(|it| it.column_lineages);
    edges.map(|edge| &sql[edge.span.range()]).collect()
}

#[test]
fn an_edge_points_at_its_expression() {
    assert_eq!(edge_texts(Dialect::Hive, "-- 注释\nSELECT 金额 * 2 AS x FROM s"), ["金额 * 2"]);
    let sql = "SET hivevar:n=1000000;\nSELECT a * ${n} AS x, f(b) AS y FROM s";
    assert_eq!(edge_texts(Dialect::Hive, sql), ["a * ${n}", "f(b)"]);
    let sql = "{% set k = 100 %}SELECT {% for c in [1, 2] %}a + {{ k }} + 1 AS x{{ c }}, {% endfor %}b FROM s";
    assert_eq!(edge_texts(Dialect::Spark, sql), ["a + {{ k }} + 1", "a + {{ k }} + 1", "b"]);
    let sql = "BEGIN EXECUTE IMMEDIATE 'INSERT INTO t SELECT ''x'' AS k, a + 1 AS b FROM s'; END;";
    assert_eq!(edge_texts(Dialect::Oracle, sql), ["a + 1"]);
    assert_eq!(
        edge_texts(Dialect::Postgres, "DO $$ BEGIN INSERT INTO t SELECT -a FROM s; END $$"),
        ["-a"]
    );
}

#[test]
fn lines_and_columns_count_characters_with_any_line_ending() {
    for newline in ["\n", "\r\n", "\r"] {
        let sql = format!("\u{FEFF}SELECT 1; -- 一{newline}{newline}SELECT 金额,, b FROM s");
        let report = run(Dialect::Hive, &sql);
        let error = report.diagnostics().next().unwrap();
        assert_eq!((error.line, error.column, report.statements[1].line), (3, 11, 3));
    }
}

#[test]
fn detail_has_a_hop_for_each_step() {
    let sql = "WITH c AS (SELECT * FROM s WHERE d > 0)
               INSERT INTO t SELECT sum(x) AS total FROM (SELECT a * 2 AS x FROM c UNION ALL SELECT b FROM u) y";
    let report =
        run_with(sql, &Default::default(), &Options { detail: true, ..options(Dialect::Hive) });
    let detail = report.statements[0].detail.as_ref().unwrap();
    let name = |at: u32| &detail.relations[at as usize].name;
    let mut hops: Vec<String> = (detail.hops.iter())
        .map(|hop| {
            let kind = match hop.kind {
                HopKind::Direct(transform) => transform.name(),
                HopKind::Indirect(kind) => kind.name(),
            };
            let to = hop.to_column.as_deref().unwrap_or_default();
            format!(
                "{}.{} -> {}.{to} {kind} {}",
                name(hop.from),
                hop.from_column,
                name(hop.to),
                &sql[hop.span.range()]
            )
        })
        .collect();
    hops.sort();
    let expected = [
        "c.a -> y.x EXPRESSION a * 2",
        "s.* -> c.* DIRECT *",
        "s.a -> c.a DIRECT *",
        "s.d -> c. FILTER d > 0",
        "u.b -> y.x DIRECT b",
        "y.x -> t.total AGGREGATE sum(x)",
    ];
    assert_eq!(hops, expected);
}

#[test]
fn highlighting_follows_the_dialect() {
    let sql = "SELECT max(\"a\"), 1 -- c\nFROM ${t}";
    let pieces = |dialect| {
        highlight(sql, dialect).into_iter().map(|(span, class)| (&sql[span.range()], class))
    };
    let expected = [
        ("SELECT", Highlight::Keyword),
        ("max", Highlight::Function),
        ("\"a\"", Highlight::String),
        ("1", Highlight::Number),
        ("-- c", Highlight::Comment),
        ("FROM", Highlight::Keyword),
        ("${t}", Highlight::Placeholder),
    ];
    assert_eq!(pieces(Dialect::Hive).collect::<Vec<_>>(), expected);
    assert_eq!(pieces(Dialect::Oracle).nth(2), Some(("\"a\"", Highlight::QuotedName)));
}
