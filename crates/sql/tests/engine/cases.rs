//! Runs `tests/cases`; its README gives the format and the rules of comparison.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use fieldline_model::{Dialect, Report};
use fieldline_sql::{Catalog, Options};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{options, run_with};

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub dialect: Dialect,
    pub sql: String,
    schema: Option<Box<RawValue>>,
    default_schema: Option<String>,
    sources: Option<Vec<String>>,
    targets: Option<Vec<String>>,
    columns: Option<Vec<(String, String)>>,
}

/// A table, which is empty for the result of a bare query, and a column.
type Column = (String, String);

#[derive(Debug, Default, PartialEq)]
pub struct Lineage {
    sources: BTreeSet<String>,
    targets: BTreeSet<String>,
    edges: BTreeSet<(Column, Column)>,
}

pub fn all() -> Vec<Case> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let paths: BTreeSet<_> = folder.map(|entry| entry.unwrap().path()).collect();
    let files = paths.iter().filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
    let text: String = files.map(|path| fs::read_to_string(path).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Case {
    pub fn run(&self, sql: &str, detail: bool) -> Report {
        let default_schema = self.default_schema.clone();
        let options = Options { default_schema, detail, ..options(self.dialect) };
        let mut catalog = Catalog::default();
        if let Some(schema) = &self.schema {
            catalog.read(schema.get(), &options).unwrap();
        }
        run_with(sql, &catalog, &options)
    }

    fn table(&self, name: &str) -> String {
        match &self.default_schema {
            Some(schema) if !name.is_empty() && !name.contains('.') => {
                fold(&format!("{schema}.{name}"))
            }
            _ => fold(name),
        }
    }

    /// The lineage from end to end, through the tables that the script both fills and reads.
    pub fn composed(&self, report: &Report) -> Lineage {
        let mut total = Lineage::default();
        let [mut filled, mut passed] = <[BTreeSet<String>; 2]>::default();
        let mut origins = BTreeMap::<Column, BTreeSet<Column>>::new();
        for entries in
            report.statements.chunk_by(|a, b| (a.span, &a.sql_hash) == (b.span, &b.sql_hash))
        {
            let targets = entries.iter().flat_map(|it| &it.target_table);
            let targets: BTreeSet<_> = targets.map(|it| self.table(it)).collect();
            let reads = entries.iter().flat_map(|it| &it.source_tables).map(|it| self.table(it));
            let reads: BTreeSet<_> = reads.filter(|it| !targets.contains(it)).collect();
            passed.extend(reads.intersection(&filled).cloned());
            let mut edges = Vec::new();
            for entry in entries {
                let target = self.table(entry.target_table.as_deref().unwrap_or_default());
                for edge in &entry.column_lineages {
                    let Some(table) = edge.source_table.as_ref().map(|it| self.table(it)) else {
                        continue;
                    };
                    let (source, to) = (
                        (table.clone(), fold(&edge.source_column)),
                        (target.clone(), fold(&edge.target_column)),
                    );
                    let through_star = || {
                        let stars =
                            origins.get(&(table.clone(), "*".to_owned())).into_iter().flatten();
                        stars.map(|(base, _)| (base.clone(), source.1.clone())).collect()
                    };
                    let starts = match passed.contains(&table) {
                        true => origins.get(&source).cloned().unwrap_or_else(through_star),
                        false => BTreeSet::from([source.clone()]),
                    };
                    edges.extend(starts.into_iter().map(|start| (start, to.clone())));
                }
            }
            for (source, target) in &edges {
                origins.entry(target.clone()).or_default().insert(source.clone());
            }
            filled.extend(targets.iter().filter(|_| !reads.is_empty()).cloned());
            total.sources.extend(reads);
            total.targets.extend(targets);
            total.edges.extend(edges);
        }
        total.sources.retain(|it| !passed.contains(it));
        total.targets.retain(|it| !passed.contains(it));
        total.edges.retain(|(_, target)| !passed.contains(&target.0));
        total
    }

    /// What is expected and what was found, for each key of the case on which they differ.
    fn differences(&self) -> Vec<String> {
        let found = self.composed(&self.run(&self.sql, false));
        let tables = |names: &Option<Vec<String>>| -> BTreeSet<String> {
            names.iter().flatten().map(|it| self.table(it)).collect()
        };
        let column = |name: &String| {
            let (table, column) = name.rsplit_once('.').unwrap_or(("", name));
            (self.table(table), fold(column))
        };
        let targets = tables(&self.targets);
        let wanted: BTreeSet<_> =
            self.columns.iter().flatten().map(|(a, b)| (column(a), column(b))).collect();
        let is_listed = |name: &str| wanted.iter().any(|(_, target)| target.1 == name);
        let is_bare = wanted.iter().all(|(_, target)| target.0.is_empty());
        let edges = found.edges.into_iter().map(|(source, (table, name))| {
            let name = if is_listed("?") && !is_listed(&name) { "?".to_owned() } else { name };
            (source, (if is_bare { String::new() } else { table }, name))
        });
        let spell =
            |edges: BTreeSet<_>| edges.iter().map(|it| format!("{it:?}")).collect::<BTreeSet<_>>();
        let pairs = [
            (self.sources.is_some(), &tables(&self.sources) - &targets, &found.sources - &targets),
            (self.targets.is_some(), targets.clone(), found.targets),
            (self.columns.is_some(), spell(wanted.clone()), spell(edges.collect())),
        ];
        let wrong =
            pairs.into_iter().filter(|(is_judged, wanted, found)| *is_judged && wanted != found);
        wrong
            .map(|(_, wanted, found)| {
                format!("{}: missing {:?}, extra {:?}", self.id, &wanted - &found, &found - &wanted)
            })
            .collect()
    }
}

fn fold(name: &str) -> String {
    name.replace(['"', '`', '[', ']'], "").to_lowercase()
}

#[test]
fn every_case_is_exact() {
    let cases = all();
    assert!(Dialect::ALL.iter().all(|dialect| cases.iter().any(|case| case.dialect == *dialect)));
    let differences: Vec<String> = cases.iter().flat_map(Case::differences).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn asking_for_detail_changes_no_fact() {
    for case in all() {
        let mut detailed = case.run(&case.sql, true);
        for detail in detailed.statements.iter_mut().filter_map(|it| it.detail.take()) {
            let has = |relation: u32, name: &str| {
                detail.relations[relation as usize].columns.iter().any(|it| it.name == name)
            };
            for hop in &detail.hops {
                assert!(has(hop.from, &hop.from_column), "{}: {hop:?}", case.id);
                assert!(hop.to_column.iter().all(|it| has(hop.to, it)), "{}: {hop:?}", case.id);
            }
        }
        assert_eq!(detailed, case.run(&case.sql, false), "{}", case.id);
    }
}
