//! Resolves the scripts of a folder in dependency order, so that each sees the tables that the
//! others define, whatever their names.

use std::{collections::BTreeMap, mem, sync::Arc};

use fieldline_model::{Name, Report};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Catalog, Options, Script,
    ast::{Alteration, Parsed, Problem, Stmt},
    catalog::Table,
    dialect::Rules,
    names,
    resolve::Tables,
    script::{self, Learned, Packages, Run},
    threads,
};

/// Scripts that need each other's tables are resolved again until these settle, at most this often.
const MAX_ROUNDS: usize = 8;

struct File {
    statements: Vec<Parsed>,
    problem: Option<Problem>,
    packages: Packages,
    defines: FxHashSet<Name>,
    uses: FxHashSet<Name>,
}

pub fn analyze(
    scripts: &[Script<'_>],
    given: &Catalog,
    options: &Options,
    done: &(dyn Fn() + Sync),
) -> Vec<Report> {
    let mut files: Vec<_> =
        threads::map(scripts, |script| Some(File::read(*script, given, options)));
    let mut reports = vec![Report::default(); scripts.len()];
    let mut shared = Shared::default();
    let mut packages = Packages::default();
    files.iter_mut().flatten().for_each(|file| packages.extend(mem::take(&mut file.packages)));
    for level in levels(&files) {
        let mut pending: Vec<_> = level
            .into_iter()
            .filter_map(|(at, cyclic)| Some((at, cyclic, files[at].take()?)))
            .collect();
        for round in 1..=MAX_ROUNDS {
            let results = threads::consume(pending, |(at, cyclic, file)| {
                let mut run =
                    Run::new(scripts[at], given, &shared.catalog, options).with_packages(&packages);
                run.note(file.problem.clone());
                run.run_all(&file.statements);
                if round == 1 {
                    done();
                }
                (at, run.finish(), cyclic.then_some(file))
            });
            let mut changed = false;
            pending = Vec::new();
            for (at, (report, learned), file) in results {
                reports[at] = report;
                changed |=
                    shared.publish(at, learned, &Rules::of(options.dialect)) && file.is_some();
                pending.extend(file.map(|file| (at, true, file)));
            }
            if !changed {
                break;
            }
        }
    }
    reports
}

impl File {
    fn read(script: Script<'_>, given: &Catalog, options: &Options) -> File {
        let (source, problem) = script::source_of(script.text, options);
        let statements = crate::parse::statements(&source);
        let mut tables = Tables::new(given, given, options);
        let [mut defines, mut uses, mut own] = <[FxHashSet<Name>; 3]>::default();
        let mut packages = Packages::default();
        for parsed in &statements {
            packages.observe(parsed);
            let link = |name: &str| link_key(&tables.qualify(name), &source.rules);
            match &parsed.stmt {
                Stmt::Create(create) if create.temporary && !create.global => {
                    own.insert(link(&create.name.name));
                }
                Stmt::Create(create) => {
                    own.insert(link(&create.name.name));
                    defines.insert(link(&create.name.name));
                }
                Stmt::Move { pairs, renames: true } => {
                    defines.extend(pairs.iter().map(|(_, new)| link(&new.name)));
                }
                Stmt::Alter(name, alterations) if !alterations.is_empty() => {
                    defines.insert(link(&name.name));
                }
                Stmt::Data { writes, .. } => {
                    defines.extend(
                        writes.iter().filter_map(|it| it.selected_into()).map(|it| link(&it.name)),
                    );
                }
                _ => {}
            }
            uses.extend(parsed.tables.iter().map(|name| link(name)).filter(|it| !own.contains(it)));
            if let Stmt::Use(choice) = &parsed.stmt {
                tables.choose(choice);
            }
        }
        File { statements, problem, packages, defines, uses }
    }
}

/// A name reduced to what all spellings of one table share: its schema, unless that is the usual
/// one, and its last part.
fn link_key(name: &str, rules: &Rules) -> Name {
    let last = names::last_part(name);
    let schema = names::last_part(&name[..(name.len() - last.len()).saturating_sub(1)]);
    let is_usual = schema.is_empty() || names::same(schema, rules.usual_schema);
    names::key(if is_usual { last } else { &name[name.len() - last.len() - schema.len() - 1..] })
}

/// The files in groups that need only earlier groups, each file with whether it is in a cycle.
fn levels(files: &[Option<File>]) -> Vec<Vec<(usize, bool)>> {
    // A node for each table keeps the edges linear where many files define and many use it.
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = files.iter().map(|_| graph.add_node(())).collect();
    let mut tables = FxHashMap::default();
    for (file, node) in files.iter().flatten().zip(&nodes) {
        for name in &file.defines {
            let table = *tables.entry(name).or_insert_with(|| graph.add_node(()));
            graph.add_edge(table, *node, ());
        }
    }
    for (file, node) in files.iter().flatten().zip(&nodes) {
        for table in file.uses.iter().filter_map(|name| tables.get(name)) {
            graph.add_edge(*node, *table, ());
        }
    }
    let mut depths = vec![0; graph.node_count()];
    let mut levels = BTreeMap::<usize, Vec<_>>::new();
    // Components come with what they need before them.
    for component in kosaraju_scc(&graph) {
        let needed = component.iter().flat_map(|node| graph.neighbors(*node));
        let depth = 1 + needed.map(|node| depths[node.index()]).max().unwrap_or(0);
        component.iter().for_each(|node| depths[node.index()] = depth);
        let members: Vec<_> =
            component.iter().map(|it| it.index()).filter(|it| *it < files.len()).collect();
        levels.entry(depth).or_default().extend(members.iter().map(|at| (*at, members.len() > 1)));
    }
    levels.into_values().collect()
}

/// What the files say of each table, and the catalog that follows from it.
#[derive(Default)]
struct Shared {
    catalog: Catalog,
    claims: FxHashMap<Name, Claims>,
}

#[derive(Default)]
struct Claims {
    /// Each distinct definition, with the first file that gave it.
    created: Vec<(usize, Arc<Table>)>,
    altered: BTreeMap<usize, Vec<Alteration>>,
}

impl Shared {
    /// Takes in what one file defined; true if the catalog changed.
    fn publish(&mut self, file: usize, learned: Learned, rules: &Rules) -> bool {
        let mut touched = Vec::new();
        for (name, table) in
            learned.tables.into_tables().filter(|it| learned.created.contains(&it.0))
        {
            let created = &mut self.claims.entry(name.clone()).or_default().created;
            created.retain(|(by, _)| *by != file);
            if created.len() < 2 && !created.iter().any(|(_, other)| same_names(other, &table)) {
                created.push((file, table));
            }
            touched.push(name);
        }
        for (name, alterations) in learned.altered {
            self.claims.entry(name.clone()).or_default().altered.insert(file, alterations);
            touched.push(name);
        }
        let mut changed = false;
        for name in touched {
            let claims = &self.claims[&name];
            // Where files disagree, their order would decide; that would be a guess.
            let table = match &claims.created[..] {
                [(_, table)] => Some(
                    claims
                        .altered
                        .values()
                        .fold(table.clone(), |table, it| table.altered(it, rules)),
                ),
                [] => continue,
                _ => None,
            };
            let before = self.catalog.get(&name).and_then(Option::as_ref);
            changed |= before.map(|it| &it.columns) != table.as_ref().map(|it| &it.columns);
            self.catalog.define(&name, table);
        }
        changed
    }
}

fn same_names(a: &Table, b: &Table) -> bool {
    a.columns.iter().map(|it| &it.name).eq(b.columns.iter().map(|it| &it.name))
}
