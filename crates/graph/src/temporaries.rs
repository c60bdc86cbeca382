//! Follows each temporary table through its script, and tells its fills apart.

use fieldline_model::{Name, Statement, StatementType};
use rustc_hash::FxHashMap;

/// A temporary table from its creation or emptying to the next.
#[derive(Debug, Default)]
pub(crate) struct Life {
    pub file: Name,
    pub name: Name,
    pub ordinal: usize,
    filled: bool,
    read: bool,
    /// Some of its rows come from where the script does not show.
    opaque: bool,
}

impl Life {
    /// Whether its readers can be joined to its sources with nothing lost.
    pub fn can_fold(&self) -> bool {
        self.filled && self.read && !self.opaque
    }
}

#[derive(Debug, Default)]
pub(crate) struct Temporaries {
    pub lives: Vec<Life>,
    /// For each statement, the life that it writes.
    pub targets: Vec<Option<usize>>,
    /// The life that a name means, where a statement reads it.
    pub sources: FxHashMap<(usize, Name), usize>,
}

impl Temporaries {
    pub fn of(statements: &[Statement]) -> Self {
        let mut all = Self::default();
        let mut current = FxHashMap::<(&Name, &Name), usize>::default();
        let mut counts = FxHashMap::<(&Name, &Name), usize>::default();
        for (index, statement) in statements.iter().enumerate() {
            let reads: Vec<_> = (statement.source_tables.iter())
                .filter_map(|name| Some((name, *current.get(&(&statement.file, name))?)))
                .collect();
            let target = statement.target_table.as_ref().and_then(|name| {
                let key = (&statement.file, name);
                let before = current.remove(&key);
                let permanent = !statement.temporary && (before.is_none() || creates(statement));
                if permanent || statement.statement_type == StatementType::Drop {
                    return None;
                }
                let restarts = statement.replaces || creates(statement);
                let life = before.filter(|&life| !(restarts && all.lives[life].filled));
                let life = life.unwrap_or_else(|| {
                    let ordinal = *counts.entry(key).and_modify(|count| *count += 1).or_insert(1);
                    let (file, name) = (statement.file.clone(), name.clone());
                    let stored = before.is_some_and(|life| all.lives[life].opaque);
                    let opaque = stored && !creates(statement);
                    all.lives.push(Life { file, name, ordinal, opaque, ..Life::default() });
                    all.lives.len() - 1
                });
                current.insert(key, life);
                Some(life)
            });
            for (name, index_of_life) in reads {
                all.sources.insert((index, name.clone()), index_of_life);
                let life = &mut all.lives[index_of_life];
                life.opaque |= !life.filled;
                life.read |= target != Some(index_of_life);
            }
            if let Some(life) = target.map(|life| &mut all.lives[life]) {
                life.filled |= fills(statement);
                life.opaque |= statement.storage.is_some() || is_gap(statement);
            }
            all.targets.push(target);
        }
        all
    }
}

pub(crate) fn creates(statement: &Statement) -> bool {
    use StatementType::{CreateTable, CreateTableAs, CreateView, SelectInto};
    matches!(statement.statement_type, CreateTable | CreateTableAs | CreateView | SelectInto)
}

/// Whether the statement puts rows or values into its target.
pub(crate) fn fills(statement: &Statement) -> bool {
    use StatementType::{Alter, Call, CreateRoutine, CreateTable, Delete, Drop, Other, Truncate};
    let kind = statement.statement_type;
    !matches!(kind, Alter | Call | CreateRoutine | CreateTable | Delete | Drop | Other | Truncate)
}

/// Whether the statement may move data in ways that its lineage does not list.
pub(crate) fn is_gap(statement: &Statement) -> bool {
    matches!(statement.statement_type, StatementType::Unknown | StatementType::DynamicSql)
}
