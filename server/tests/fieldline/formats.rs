//! What `fieldline parse` prints: text, JSON, Mermaid and diagnostics.

use crate::process::{Folder, edges, finish, parse};

const LOAD: &str = "SET tez.queue.name=etl;
INSERT INTO dwd.sale
SELECT o.id, o.price * o.qty AS 销售金额, 1 AS one FROM ods.orders o WHERE o.dt = '1';
DROP TABLE old;";

fn many_loads(count: usize) -> String {
    (0..count).map(|index| format!("INSERT INTO t{index} SELECT a + b AS c FROM s;\n")).collect()
}

#[test]
fn text_is_aligned_and_leaves_out_what_moves_no_data() {
    let run = parse("--dialect hive", LOAD);
    let expected = "\
<stdin>:2  INSERT dwd.sale ← ods.orders
  id       ← ods.orders.id
  销售金额 ← ods.orders.price  o.price * o.qty
           ← ods.orders.qty
  one        (no source column)
  FILTER ods.orders.dt
";
    assert_eq!(run.stdout, expected);
    assert_eq!(run.stderr, "3 statements in 1 file: 3 column edges\n");
    let run = parse("--dialect hive --level table --quiet", LOAD);
    assert_eq!(run.stdout, "<stdin>:2  INSERT dwd.sale ← ods.orders\n");
    assert_eq!(run.stderr, "");
}

#[test]
fn detail_adds_the_steps_between() {
    let sql = "CREATE VIEW v AS WITH c AS (SELECT a * 2 AS b FROM s) SELECT b + 1 AS d FROM c";
    assert!(parse("--detail", sql).stdout.contains("via c.b = a * 2"));
    assert!(!parse("", sql).stdout.contains("via"));
    assert!(parse("--format json --detail", sql).json()["statements"][0]["detail"].is_object());
    assert!(parse("--format json", sql).json()["statements"][0]["detail"].is_null());
}

#[test]
fn mermaid_has_columns_only_at_column_level() {
    let columns = parse("--dialect hive --format mermaid", LOAD).stdout;
    let tables = parse("--dialect hive --format mermaid --level table", LOAD).stdout;
    for chart in [&columns, &tables] {
        assert!(chart.starts_with("flowchart") && chart.contains("ods.orders"), "{chart}");
    }
    assert!(columns.contains("price") && !tables.contains("price"));
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let sql = many_loads(700);
    for format in ["json", "text"] {
        let on = |jobs| parse(&format!("--format {format} --jobs {jobs}"), &sql).stdout;
        assert!(on(1) == on(3), "{format}");
    }
    let targets: Vec<_> = (0..700).map(|index| format!("t{index}")).collect();
    assert_eq!(parse("--format json --jobs 3", &sql).each("target_table"), targets);
}

#[test]
fn a_bad_statement_is_shown_in_place_and_the_rest_resolves() {
    let run = parse("--format json", "INSERT INTO t SELECT a FROM s;\nSELEC 金额 FROM s;");
    assert_eq!(edges(&run.json()), ["s.a > t.a"]);
    for text in ["<stdin>:2:1", "2 | SELEC 金额 FROM s;\n  | ^^^^^", "1 not understood, 1 error"]
    {
        run.says(1, text);
    }
}

#[test]
fn warnings_do_not_change_the_exit_code() {
    let run = parse("", "INSERT INTO t SELECT a FROM s1, s2");
    run.says(0, "warning[ambiguous_column]");
    assert!(run.stdout.contains("a ← ?.a (s1 or s2)"), "{}", run.stdout);
}

#[test]
fn errors_on_one_long_line_stay_short_and_keep_their_columns() {
    let statement = "SELEC '汉字' FROM s; ";
    let run = parse("", &statement.repeat(2000));
    for index in [10, 1999] {
        run.says(1, &format!("<stdin>:1:{}", index * statement.chars().count() + 1));
    }
    assert!(run.stderr.lines().all(|line| line.len() < 300));
    assert!(run.stderr.lines().count() < 2200);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sql =
        "INSERT INTO \"t\x07\" SELECT \"a\u{9b}\" || '\u{202e}' AS \"b\nc\" FROM s;\n\x07 \u{9b} x";
    let run = parse("", sql);
    assert!(
        run.stdout.contains("INSERT t\u{fffd}") && run.stdout.contains("b c"),
        "{}",
        run.stdout
    );
    assert_eq!(run.code, 1);
    for text in [run.stdout, run.stderr] {
        assert!(!text.contains(['\x07', '\u{9b}', '\u{202e}']), "{text:?}");
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let folder = Folder::new().with("a.sql", many_loads(2000));
    for format in ["text", "json", "mermaid"] {
        let mut child = folder.start(&format!("parse a.sql --quiet --format {format}"));
        drop(child.stdout.take());
        let run = finish(child);
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{format}");
    }
}
