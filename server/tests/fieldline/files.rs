//! What `fieldline parse` reads: files, folders, encodings, schemas and variables.

use crate::process::{Folder, edges, parse};

const COPY: &str = "INSERT INTO t SELECT a FROM s;";
const CHINESE: &str = "-- 每日汇总\r\nINSERT INTO 汇总 SELECT 金额 FROM 订单;\r\n";

#[test]
fn a_folder_yields_its_sql_files_in_order_and_counts_the_rest() {
    let names = ["etl/z.sql", "etl/b/A.HQL", "etl/a.Pkb", "etl/notes.md", "etl/._z.sql"];
    let folder = names.iter().fold(Folder::new(), |folder, name| folder.with(name, COPY));
    let run = folder.with("etl/.git/x.sql", COPY).run("parse etl etl/z.sql --format json");
    assert_eq!(run.each("file"), ["etl/a.Pkb", "etl/b/A.HQL", "etl/z.sql"]);
    run.says(0, "3 statements in 3 files: 3 column edges; skipped 2 other files");
}

#[test]
fn a_named_file_is_read_whatever_its_name() {
    let run = Folder::new().with(".query.txt", COPY).run("parse .query.txt --format json");
    assert_eq!(edges(&run.json()), ["s.a > t.a"]);
}

#[cfg(unix)]
#[test]
fn links_to_files_are_read_and_a_circle_of_links_is_harmless() {
    let folder = Folder::new().with("real.txt", COPY).with("etl/notes.md", "");
    for (target, link) in [("../real.txt", "etl/link.sql"), (".", "etl/again")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
    }
    assert_eq!(folder.run("parse etl --format json").each("file"), ["etl/link.sql"]);
    std::fs::remove_file(folder.0.path().join("real.txt")).unwrap();
    folder.run("parse etl").says(2, "cannot read etl/link.sql");
}

#[test]
fn a_table_declared_in_a_later_file_expands_a_star() {
    let folder = Folder::new()
        .with("a.sql", "CREATE VIEW v AS SELECT * FROM s;")
        .with("b.sql", "CREATE TABLE s (x INT, y INT);");
    assert_eq!(edges(&folder.run("parse . --format json").json()), ["s.x > v.x", "s.y > v.y"]);
}

#[test]
fn every_encoding_gives_the_same_lineage() {
    let marked = format!("\u{feff}{CHINESE}");
    let folder = Folder::new()
        .with("bom.sql", &marked)
        .with("le.sql", marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .with("be.sql", marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>())
        .with("gbk.sql", encoding_rs::GBK.encode(CHINESE).0);
    for input in ["bom.sql", "le.sql", "be.sql", "gbk.sql --encoding GBK", "le.sql --encoding gbk"]
    {
        let run = folder.run(&format!("parse {input} --format json"));
        assert_eq!(edges(&run.json()), ["订单.金额 > 汇总.金额"], "{input}");
        assert_eq!(run.code, 0, "{input}");
    }
}

#[test]
fn undecodable_bytes_matter_only_outside_comments() {
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let folder = Folder::new()
        .with("comment.sql", gbk(&format!("-- 每日汇总\n{COPY}")))
        .with("names.sql", gbk(CHINESE));
    folder.run("parse comment.sql").says(0, "1 column edge");
    let run = folder.run("parse names.sql");
    run.says(1, "--encoding");
    run.says(1, "names.sql:2:");
}

#[test]
fn schemas_variables_and_the_default_schema_apply() {
    let folder = Folder::new()
        .with("load.sql", "INSERT INTO ${layer}.t SELECT * FROM s;")
        .with("source.sql", "CREATE TABLE ods.s (x INT, y INT);")
        .with("target.json", r#"{"dwd.t": {"q": "int", "p": "int"}}"#);
    let run = folder.run(
        "parse load.sql --dialect hive --schema source.sql --schema target.json \
         --default-schema ods --var layer=dwd --format json",
    );
    assert_eq!(edges(&run.json()), ["ods.s.x > dwd.t.q", "ods.s.y > dwd.t.p"]);
}

#[test]
fn empty_input_is_an_empty_report() {
    let run = parse("--format json", "");
    assert_eq!((run.code, run.json()), (0, serde_json::json!({"statements": []})));
}

#[test]
fn a_file_past_the_limit_is_refused_and_the_others_are_read() {
    let folder = Folder::new().with("small.sql", COPY);
    let huge = std::fs::File::create(folder.0.path().join("huge.sql")).unwrap();
    huge.set_len(1 << 30).unwrap();
    let run = folder.run("parse . --format json");
    run.says(1, "too_large");
    assert_eq!(edges(&run.json()), ["s.a > t.a"]);
}

#[test]
fn what_cannot_run_exits_with_2_and_says_why() {
    let folder = Folder::new().with("a.sql", COPY).with("docs/a.md", "").with("bad.json", "{\"t\"");
    for (arguments, reason) in [
        ("parse a.sql missing.sql", "cannot read missing.sql"),
        ("parse docs", "found no SQL files"),
        ("parse a.sql --schema bad.json", "cannot use the schema bad.json: line 1"),
        ("parse a.sql --dialect db9", "choose one of generic, ansi"),
        ("parse a.sql --encoding klingon", "unknown encoding"),
        ("parse a.sql --var dt", "expected KEY=VALUE"),
        ("parse a.sql --jobs 0", "--jobs"),
        ("parse - --schema -", "standard input can be read only once"),
    ] {
        let run = folder.run(arguments);
        run.says(2, reason);
        assert_eq!(run.stdout, "");
    }
}
