//! Resolves UPDATE, DELETE and MERGE, and what any write returns.

use std::mem;

use fieldline_model::{Code, Name, StatementType};

use super::{
    Resolver,
    graph::{Graph, Input, NodeId, Origin, Place, RelationId, Rest, Role},
    insert::Filled,
    scope::{Binding, Reach, Scope},
    tables::Dataset,
};
use crate::{
    ast::{
        Action, Assignment, Change, Expr, FactorKind, Ident, Join, Operator, Returning, Star,
        TableName,
    },
    names,
};

impl<'r> Resolver<'r> {
    pub fn change(&mut self, change: &'r Change) -> RelationId {
        let place = self.place(change.targets[0].factor.span);
        let rows = self.open_scope(place);
        let targets = self.change_bindings(change);
        change.keys.iter().for_each(|key| self.key(key.clause.kind(), &key.value));
        let first = self.outputs.len();
        if change.statement_type != StatementType::Update {
            for target in &targets {
                let relation = self.scope().bindings[*target].relation;
                self.changed_table(change, relation, None, rows);
            }
        }
        for action in &change.actions {
            self.action(change, action, &targets, rows);
        }
        let main = self.scope().bindings[targets[0]].relation;
        if self.outputs.len() == first {
            self.changed_table(change, main, None, rows);
        }
        // A table that is only changed is no source of itself.
        let changed: Vec<Name> = self.outputs[first..]
            .iter()
            .filter_map(|it| Some(it.target.as_ref()?.name.clone()))
            .collect();
        if let [only] = &changed[..]
            && let Some(table) = self.graph.tables.get(only).copied()
            && self.scope().bindings.iter().filter(|it| it.relation == table).count() == 1
        {
            self.graph[rows].reads.retain(|read| *read != table);
        }
        let bindings = self.scopes.pop().map(|scope| scope.bindings).unwrap_or_default();
        self.returning(&change.returning, bindings, main, place)
    }

    /// Binds every table of the statement, and gives the positions of those that it may change.
    fn change_bindings(&mut self, change: &'r Change) -> Vec<usize> {
        let names_source = |target: &Join| match &target.factor.kind {
            FactorKind::Table(name)
                if target.factor.alias.is_none()
                    && change.statement_type != StatementType::Merge =>
            {
                defines(
                    &change.from,
                    &name.name,
                    self.rules.transact || change.statement_type == StatementType::Delete,
                )
            }
            _ => false,
        };
        if !change.targets.iter().all(names_source) {
            // Only T-SQL changes a table through a CTE of its name.
            let hides_ctes =
                !self.rules.transact && !self.rules.any_vendor && change.targets.len() == 1;
            let is_table = matches!(change.targets[0].factor.kind, FactorKind::Table(_));
            let ctes = (hides_ctes && is_table).then(|| mem::take(&mut self.ctes));
            self.joins(&change.targets);
            if let Some(ctes) = ctes {
                self.ctes = ctes;
            }
            let count = self.scope().bindings.len();
            self.joins(&change.from);
            return (0..count).collect();
        }
        self.joins(&change.from);
        let scope = self.scope();
        let position = |target: &Join| {
            let FactorKind::Table(table) = &target.factor.kind else { return None };
            let name = [Ident { name: table.name.clone(), span: table.span, quoted: false }];
            let binding = scope.binding(&name, false).or_else(|| scope.binding(&name, true))?;
            scope.bindings.iter().position(|it| std::ptr::eq(it, binding))
        };
        change.targets.iter().map(|target| position(target).unwrap_or(0)).collect()
    }

    fn action(
        &mut self,
        change: &'r Change,
        action: &'r Action,
        targets: &[usize],
        rows: RelationId,
    ) {
        let main = self.scope().bindings[targets[0]].relation;
        // An INSERT sees the source alone, and NOT MATCHED BY SOURCE the target alone.
        let reaches: Vec<Reach> = self.scope().bindings.iter().map(|it| it.reach).collect();
        for (at, binding) in self.scope().bindings.iter_mut().enumerate() {
            let is_hidden = match action {
                Action::Set { unmatched, .. } => *unmatched && !targets.contains(&at),
                _ => targets.contains(&at),
            };
            binding.reach = if is_hidden { Reach::Qualified } else { binding.reach };
        }
        match action {
            Action::Set { assignments, .. } => {
                for assignment in assignments {
                    for (path, node) in self.assigned(assignment) {
                        self.set_column(change, path, node, assignment.keeps_old, targets, rows);
                    }
                }
            }
            Action::Insert { columns, values, span } => {
                let row = self.graph.relation(self.place(*span));
                self.items(row, values);
                self.scope().aliases.clear();
                if let Some((output, _)) = self.changed_table(change, main, None, rows) {
                    self.fill(output, row, Filled { columns, ..Filled::default() });
                }
            }
            Action::CopyAll(star) => self.copy_all(change, star, main, rows),
        }
        self.scope().bindings.iter_mut().zip(reaches).for_each(|(it, reach)| it.reach = reach);
    }

    /// `UPDATE SET *` and `INSERT *`: each column of the target takes the source's of its name.
    fn copy_all(&mut self, change: &Change, star: &'r Star, target: RelationId, rows: RelationId) {
        let place = self.place(star.span);
        let source = self.graph.relation(place);
        self.expand_star(source, star);
        let Some((output, _)) = self.changed_table(change, target, None, rows) else { return };
        let wanted = self.fields(target);
        if wanted.iter().any(|field| field.role == Role::Open) {
            self.fill(output, source, Filled { by_name: true, ..Filled::default() });
            return;
        }
        for field in wanted {
            if let Some(found) = self.lookup(source, &field.name, place) {
                self.put(output, &field.name, Input::copy(found.node), place);
            }
        }
    }

    /// Each target of an assignment, with the node of its value.
    pub fn assigned(&mut self, assignment: &'r Assignment) -> Vec<(&'r [Ident], NodeId)> {
        let Assignment { targets, value, .. } = assignment;
        let place = self.place(value.span);
        let name = |path: &[Ident]| path[path.len() - 1].name.clone();
        let parts = match &value.expr {
            _ if targets.len() == 1 => {
                return vec![(
                    &targets[0],
                    self.computed(Graph::NOWHERE, name(&targets[0]), value),
                )];
            }
            Expr::Operator(Operator::Tuple, parts) => parts,
            Expr::Call(call) if call.function == "row" => &call.arguments,
            Expr::Subquery(query) => {
                let rows = self.query(query);
                let reader = self.scope().relation;
                self.graph.read(reader, rows);
                let names: Vec<Ident> =
                    targets.iter().map(|path| path[path.len() - 1].clone()).collect();
                let row = self.renamed(rows, &names);
                return targets
                    .iter()
                    .map(Vec::as_slice)
                    .zip(self.outputs(row).map(|it| it.node))
                    .collect();
            }
            _ => {
                let node = self.computed(Graph::NOWHERE, Name::default(), value);
                return targets.iter().map(|path| (path.as_slice(), node)).collect();
            }
        };
        let part = |(path, expr): (&'r Vec<Ident>, &'r Expr)| {
            let mut inputs = Vec::new();
            self.mentions(expr, fieldline_model::TransformType::Direct, &mut inputs);
            (path.as_slice(), self.graph.node(Graph::NOWHERE, name(path), inputs, Some(place)))
        };
        targets.iter().zip(parts).map(part).collect()
    }

    fn set_column(
        &mut self,
        change: &Change,
        path: &[Ident],
        value: NodeId,
        keeps_old: bool,
        targets: &[usize],
        rows: RelationId,
    ) {
        if path[0].name.starts_with('@') {
            return;
        }
        let scope = self.scope();
        let qualified = (1..path.len()).rev().find_map(|length| {
            let binding = scope
                .binding(&path[..length], false)
                .or_else(|| scope.binding(&path[..length], true))?;
            Some((binding.relation, &path[length]))
        });
        let candidates: Vec<RelationId> =
            targets.iter().map(|at| scope.bindings[*at].relation).collect();
        let (relation, column) = qualified.unwrap_or((candidates[0], &path[0]));
        let place = self.graph[value].place.unwrap_or(self.place(column.span));
        let relation = match qualified.is_none() && candidates.len() > 1 {
            true => self.owner(candidates, column),
            false => relation,
        };
        if let Some(old) = self.lookup(relation, &column.name, place) {
            self.attest(old.node);
            if keeps_old {
                self.graph.feed(value, Input::computed(old.node));
            }
        }
        if let Some((output, name)) = self.changed_table(change, relation, Some(column), rows) {
            self.put(output, &name, Input::copy(value), place);
        }
    }

    /// Which table of MySQL's `UPDATE a JOIN b SET x = ...` has `x`. Only a table can be changed,
    /// and the one that comes first nearly always is.
    fn owner(&mut self, candidates: Vec<RelationId>, column: &Ident) -> RelationId {
        let (first, place) = (candidates[0], self.place(column.span));
        let mut possible = Vec::new();
        for relation in candidates {
            if matches!(self.graph[relation].rest, Rest::Table(_)) {
                match self.lookup(relation, &column.name, place) {
                    Some(found) if found.sure => return relation,
                    Some(_) if !possible.contains(&relation) => possible.push(relation),
                    _ => {}
                }
            }
        }
        if possible.len() > 1 {
            let tables: Vec<&str> =
                possible.iter().map(|it| self.graph[*it].name.as_str()).collect();
            self.report(Code::AmbiguousTarget, place, [column.name.clone(), tables[0].into()]);
        }
        possible.first().copied().unwrap_or(first)
    }

    /// The output for the table behind a relation, which may be a CTE or a subquery over it, and
    /// the name that `column` has there.
    fn changed_table(
        &mut self,
        change: &Change,
        mut relation: RelationId,
        column: Option<&Ident>,
        rows: RelationId,
    ) -> Option<(usize, Name)> {
        let place = self.place(change.targets[0].factor.span);
        let mut name = column.map(|it| it.name.clone()).unwrap_or_default();
        if !matches!(self.graph[relation].rest, Rest::Table(_)) {
            let found = column.and_then(|it| self.lookup(relation, &it.name, place));
            let root = found.map(|it| &self.graph[self.graph.root(it.node)]);
            match root.filter(|it| matches!(it.origin, Origin::Base { .. })) {
                Some(root) => (relation, name) = (root.relation, root.name.clone()),
                None => {
                    while !matches!(self.graph[relation].rest, Rest::Table(_)) {
                        let depth = self.graph[relation].depth;
                        relation = *self.graph[relation]
                            .reads
                            .first()
                            .filter(|it| self.graph[**it].depth < depth)?;
                    }
                }
            }
        }
        let table = TableName {
            name: self.graph[relation].name.clone(),
            span: place.span,
            parts: 2,
            is_file: false,
        };
        let dataset = Dataset { name: table.name.clone(), ..self.find(&table) };
        let output = self.output(change.statement_type, Some(dataset), place);
        let reader = self.outputs[output].relation;
        self.graph.read(reader, rows);
        Some((output, name))
    }

    /// Resolves RETURNING and OUTPUT over the changed `table`, and gives the rows returned.
    pub fn returning(
        &mut self,
        clauses: &'r [Returning],
        bindings: Vec<Binding>,
        table: RelationId,
        place: Place,
    ) -> RelationId {
        let mut returned = self.graph.relation(place);
        for clause in clauses {
            let rows = self.graph.relation(place);
            let mut scope = Scope::new(rows);
            let row = |name: &str| Binding {
                reach: Reach::Qualified,
                ..Binding::new(table, Some(name.into()))
            };
            scope.bindings.extend(["inserted", "deleted", "old", "new"].map(row));
            // An unqualified name is more likely the target's than a joined table's.
            let ranked = |it: &Binding| Binding {
                reach: if it.relation == table { it.reach } else { Reach::Last },
                ..it.clone()
            };
            scope.bindings.extend(bindings.iter().map(ranked));
            self.scopes.push(scope);
            self.graph.read(rows, table);
            self.items(rows, &clause.items);
            self.scopes.pop();
            match &clause.into {
                Some(into) if into.variables => self.assign_row(rows, &into.targets, place),
                Some(into) => {
                    let (dataset, place) =
                        (self.find(&into.targets[0]), self.place(into.targets[0].span));
                    let output = self.output(StatementType::Insert, Some(dataset), place);
                    self.fill(
                        output,
                        rows,
                        Filled { columns: &clause.columns, ..Filled::default() },
                    );
                }
                None => returned = rows,
            }
        }
        returned
    }
}

/// Whether a FROM clause has a table or alias called `name`. With `by_table`, an aliased table
/// also answers to its own name.
fn defines(joins: &[Join], name: &str, by_table: bool) -> bool {
    joins.iter().any(|join| match (&join.factor.alias, &join.factor.kind) {
        (Some(alias), _) if names::same(&alias.name, name) => true,
        (None, FactorKind::Nested(inner)) => defines(inner, name, by_table),
        (alias, FactorKind::Table(table)) if alias.is_none() || by_table => {
            names::same(&table.name, name)
                || (!name.contains('.') && names::ends_with(&table.name, name))
        }
        _ => false,
    })
}
