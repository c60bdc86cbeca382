//! Reads a schema that the user gives, as DDL or JSON, into a catalog.

use fieldline_model::{DatasetKind, Name, Severity};
use indexmap::IndexMap;
use serde::Deserialize;

use crate::{
    Catalog, Options, Script,
    catalog::{Table, TableColumn},
    dialect::Rules,
    script::Run,
};

#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct SchemaError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// A table's columns, or a database's tables.
#[derive(Deserialize)]
#[serde(untagged, expecting = r#"expected {"db.table": {"column": "type"}}"#)]
enum Entry {
    Type(Option<String>),
    Names(Vec<String>),
    Members(IndexMap<String, Entry>),
}

impl Catalog {
    /// Adds the tables of a schema: DDL, or JSON as `{"db.table": {"column": "type"}}`.
    pub fn read(&mut self, text: &str, options: &Options) -> Result<(), SchemaError> {
        let text = text.trim_start_matches('\u{FEFF}');
        let start = text.trim_start().as_bytes();
        let is_template = matches!(start.get(1), Some(b'{' | b'%' | b'#'));
        if matches!(start.first(), Some(b'{' | b'[')) && !is_template {
            self.read_json(text, options)
        } else {
            self.read_ddl(text, options)
        }
    }

    fn read_json(&mut self, text: &str, options: &Options) -> Result<(), SchemaError> {
        let tables: IndexMap<String, Entry> = serde_json::from_str(text).map_err(|error| {
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |it| it.0).to_owned();
            SchemaError { line: error.line() as u32, column: error.column() as u32, message }
        })?;
        tables.into_iter().try_for_each(|(name, entry)| self.add_entry(name, entry, options))
    }

    fn add_entry(
        &mut self,
        name: String,
        entry: Entry,
        options: &Options,
    ) -> Result<(), SchemaError> {
        let rules = Rules::of(options.dialect);
        let column = |name: &str, type_name: Option<String>| {
            // JSON has no quotes to go by, but only a quoted name can be of mixed case.
            let bare = name.trim_matches(['"', '`']);
            let is_mixed = bare.contains(char::is_lowercase) && bare.contains(char::is_uppercase);
            let name = rules.case.column(bare, is_mixed || bare != name);
            TableColumn::new(name, type_name.filter(|it| !it.is_empty()).map(Name::from), &rules)
        };
        let mut columns = Vec::new();
        match entry {
            Entry::Type(_) => {
                let message =
                    format!(r#"`{name}` should list its columns, as {{"column": "type"}}"#);
                return Err(SchemaError { line: 1, column: 1, message });
            }
            Entry::Names(names) => columns.extend(names.iter().map(|name| column(name, None))),
            Entry::Members(members) => {
                for (member, entry) in members {
                    match entry {
                        Entry::Type(type_name) => columns.push(column(&member, type_name)),
                        table => self.add_entry(format!("{name}.{member}"), table, options)?,
                    }
                }
            }
        }
        if !columns.is_empty() {
            let mut name = name.replace(['"', '`', '[', ']'], "");
            if let Some(schema) = options.default_schema.as_ref().filter(|_| !name.contains('.')) {
                name = format!("{schema}.{name}");
            }
            self.define(&name, Some(Table::new(DatasetKind::Table, false, columns)));
        }
        Ok(())
    }

    fn read_ddl(&mut self, text: &str, options: &Options) -> Result<(), SchemaError> {
        let (options, none) = (Options { detail: false, ..options.clone() }, Catalog::default());
        let mut run = Run::new(Script { name: "", text }, self, &none, &options);
        run.read_all();
        let (report, learned) = run.finish();
        // A dump may hold statements of no concern here; a table that was not read is a fault.
        let faults = report
            .statements
            .iter()
            .filter(|it| it.target_table.is_some() || learned.tables.is_empty());
        let mut errors =
            faults.flat_map(|it| &it.diagnostics).filter(|it| it.severity == Severity::Error);
        if let Some(error) = errors.next() {
            let (line, column, message) = (error.line, error.column, error.message.clone());
            return Err(SchemaError { line, column, message });
        }
        learned.tables.into_tables().for_each(|(name, table)| self.define(&name, Some(table)));
        Ok(())
    }
}
