//! Joins the lineage of statements into one graph of tables and columns.

use fieldline_model::Statement;

/// How much of the lineage a drawing shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Table,
    Column,
}

/// The lineage of `statements` as a Mermaid flowchart.
pub fn mermaid(_statements: &[Statement], _level: Level) -> String {
    "flowchart LR\n".to_owned()
}
