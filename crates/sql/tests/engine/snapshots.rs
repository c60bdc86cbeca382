//! Everything that the engine says of each script in `tests/scripts`, as a snapshot.
//!
//! A script starts with a line `-- DIALECT: what it shows`. Review a change with `cargo insta review`.

use std::fmt::Write;

use fieldline_model::{Statement, StatementType};

use crate::{edges, run};

fn check(topic: &str, text: &str) {
    let mut snapshot = String::new();
    for script in text.split("\n\n-- ").map(|it| it.trim_start_matches("-- ")) {
        let (title, sql) = script.split_once('\n').unwrap();
        writeln!(snapshot, "## {title}").unwrap();
        let report = run(title.split(':').next().unwrap().parse().unwrap(), sql);
        let is_shown = |it: &&Statement| {
            it.statement_type != StatementType::Other || !it.diagnostics.is_empty()
        };
        report
            .statements
            .iter()
            .filter(is_shown)
            .for_each(|it| describe(it, &mut snapshot).unwrap());
        snapshot.push('\n');
    }
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false, snapshot_path => "../scripts" }, {
        insta::assert_snapshot!(topic, snapshot);
    });
}

fn describe(statement: &Statement, out: &mut String) -> std::fmt::Result {
    let target = statement.target_table.as_deref().unwrap_or("-");
    write!(
        out,
        "{} {target} <- [{}] {}",
        statement.statement_type.name(),
        statement.source_tables.join(", "),
        statement.confidence
    )?;
    let flags = [(statement.temporary, " temporary"), (statement.replaces, " replaces")];
    out.extend(flags.iter().filter(|it| it.0).map(|it| it.1));
    out.extend(statement.routine.iter().map(|it| format!(" in {it}")));
    out.extend(statement.calls.iter().map(|it| format!(" calls {it}")));
    out.push('\n');
    if let Some(storage) = &statement.storage {
        writeln!(
            out,
            "  stored in {} {:?} {:?} {:?}",
            storage.connector, storage.kind, storage.name, storage.options
        )?;
    }
    let typed = statement
        .target_columns
        .iter()
        .filter_map(|it| Some(format!("{} {}", it.name, it.data_type.as_ref()?)));
    if let Some(columns) = typed.reduce(|all, column| all + ", " + &column) {
        writeln!(out, "  types: {columns}")?;
    }
    for (edge, ends) in statement.column_lineages.iter().zip(edges(statement)) {
        write!(
            out,
            "  {ends} {} `{}` {}",
            edge.transform_type.name(),
            edge.expression,
            edge.confidence
        )?;
        out.extend(
            edge.via
                .iter()
                .map(|it| format!(" via {}.{} `{}`", it.relation, it.column, it.expression)),
        );
        out.extend(edge.candidates.iter().map(|it| format!(" or {it}")));
        out.push('\n');
    }
    for edge in &statement.indirect_lineages {
        let table = edge.source_table.as_deref().unwrap_or("?");
        writeln!(
            out,
            "  {table}.{} {} `{}`",
            edge.source_column,
            edge.kind.name(),
            edge.expression
        )?;
    }
    statement.diagnostics.iter().try_for_each(|it| {
        writeln!(out, "  {:?} {}:{} {}", it.severity, it.line, it.column, it.message)
    })
}

macro_rules! topics {
    ($($topic:ident)*) => {
        $(#[test]
        fn $topic() {
            check(stringify!($topic), include_str!(concat!("../scripts/", stringify!($topic), ".sql")));
        })*
    };
}

topics!(edges_and_keys names mistakes routines types storage);
