//! Carries columns through the variables, records and cursors of procedural code.

use fieldline_model::{Name, RelationKind, STAR, StatementType};

use super::{
    Effect, Resolver,
    graph::{Field, Graph, Input, NodeId, Place, RelationId, Rest, Role},
    variables::{Held, Value},
};
use crate::{
    ast::{Assignment, Call, Expr, Ident, Into, Rows, Spanned, TableName},
    names,
};

/// A variable that is built up in more steps than this keeps only its base columns, so that each
/// later statement need not walk the whole routine.
const MAX_HISTORY: usize = 40;

impl<'r> Resolver<'r> {
    pub fn is_variable(&self, name: &Ident) -> bool {
        self.variables.is_declared(&name.name) || self.trigger_table(&name.name).is_some()
    }

    /// Whether `qualifier.name` is a variable, under the name of its package, routine or session.
    pub fn qualifies_variable(&self, qualifier: &str, name: &str) -> bool {
        let mut owners = self.variables.routines().map(|it| it.name.last()).chain(["session"]);
        self.variables.is_declared(name)
            && !self.variables.is_declared(qualifier)
            && owners.any(|owner| names::same(owner, qualifier))
    }

    pub fn holds_values(&self, name: &Ident) -> bool {
        self.variables.values(&name.name).iter().any(|value| value.held.is_some())
    }

    /// Whether the targets of a SELECT INTO are variables, and not a new table.
    pub fn is_variable_target(&self, into: &Into) -> bool {
        let first = into.targets[0].name.split('.').next().unwrap_or_default();
        into.variables
            || into.targets.len() > 1
            || first.starts_with(['@', ':']) && into.targets[0].parts == 1
            || self.variables.is_declared(first)
            || self.qualifies_variable(first, into.targets[0].last())
            || self.trigger_table(first.trim_start_matches(':')).is_some()
            || (self.variables.in_block() && !self.rules.select_into_table)
    }

    /// Adds what a variable, or a field of it, holds.
    pub fn variable(&mut self, path: &[Ident], inputs: &mut Vec<Input>) {
        let is_position = path[0].name.starts_with('$') && path[0].name[1..].parse::<u32>().is_ok();
        if is_position && self.rules.colon_variables {
            // A column of a staged file.
            let (depth, place) = (self.scopes.len() - 1, self.place(path[0].span));
            return inputs.extend(
                self.column_in(depth, 0..usize::MAX, &path[0].name, place)
                    .map(|it| Input::copy(it.node)),
            );
        }
        self.element(&path[0], path.get(1), inputs);
    }

    /// The same for a name and a field that are not written side by side, as in `rows(i).price`.
    pub fn element(&mut self, name: &Ident, field: Option<&Ident>, inputs: &mut Vec<Input>) {
        let reader = self.scope().relation;
        for held in self.held(&name.name) {
            match (held, field) {
                (Held::Scalar(node), _) => {
                    self.graph.read(reader, self.graph[node].relation);
                    inputs.push(Input::copy(node));
                }
                (Held::Row(row), Some(field))
                    if is_collection_method(&field.name)
                        && self.fields_named(row, &field.name).is_empty() => {}
                (Held::Row(row), Some(field)) => {
                    self.graph.read(reader, row);
                    inputs.extend(
                        self.lookup(row, &field.name, self.place(field.span))
                            .map(|it| Input::copy(it.node)),
                    );
                }
                (Held::Row(row), None) => {
                    self.graph.read(reader, row);
                    inputs.extend(self.outputs(row));
                }
            }
        }
    }

    fn held(&mut self, name: &str) -> Vec<Held> {
        let mut held: Vec<Held> =
            self.variables.values(name).iter().filter_map(|it| it.held).collect();
        if held.is_empty() {
            held.extend(self.trigger_row(name).map(Held::Row));
        }
        held
    }

    fn trigger_table(&self, row: &str) -> Option<&'r TableName> {
        let (table, rows) = self.variables.routines().rev().find_map(|it| it.trigger.as_ref())?;
        rows.iter().any(|it| names::same(it, row)).then_some(table)
    }

    /// The table behind a trigger's `NEW`, `OLD`, `inserted` or `deleted`.
    pub fn trigger_row(&mut self, row: &str) -> Option<RelationId> {
        let dataset = self.find(self.trigger_table(row)?);
        Some(self.dataset(&dataset, self.graph[self.scopes.last()?.relation].place))
    }

    /// The rows that a variable holds, if it holds rows.
    pub fn record(&mut self, path: &[Ident]) -> Option<RelationId> {
        let [name] = path else { return None };
        let place = self.place(name.span);
        let held = self.held(&name.name).into_iter();
        let rows: Vec<_> =
            held.filter_map(|it| if let Held::Row(row) = it { Some(row) } else { None }).collect();
        let mut row = *rows.first()?;
        if rows.len() > 1 {
            row = self.start_set(row, place);
            rows[1..]
                .iter()
                .for_each(|other| self.unite(row, *other, self.is_assembled(*other), place));
        }
        let reader = self.scope().relation;
        self.graph.read(reader, row);
        Some(row)
    }

    /// The rows of the record or collection that a whole expression names.
    fn rows_in(&mut self, expr: &Expr) -> Option<RelationId> {
        match expr {
            Expr::Name(path) | Expr::Variable(path) => self.record(path),
            Expr::Call(call) => self.record(&call.path),
            _ => None,
        }
    }

    /// `TABLE(collection)`.
    pub fn collection(&mut self, call: &Call) -> Option<RelationId> {
        let [argument] = &call.arguments[..] else { return None };
        matches!(call.function.as_str(), "table" | "unnest").then(|| self.rows_in(argument))?
    }

    /// Adds the fields of a record, as `INSERT ... VALUES record` does; false for any other value.
    pub fn add_record(&mut self, relation: RelationId, value: &Spanned) -> bool {
        let row = match &value.expr {
            Expr::Star(star) => self.record(&star.qualifier),
            expr => self.rows_in(expr),
        };
        let Some(row) = row else { return false };
        let place = self.place(value.span);
        self.fields(row)
            .into_iter()
            .for_each(|it| self.graph.add_field(relation, Field { place, ..it }));
        true
    }

    /// Whether rows were put together field by field, so that only their names place them.
    pub fn is_assembled(&self, rows: RelationId) -> bool {
        let fields = &self.graph[rows].fields;
        !fields.is_empty() && fields.iter().all(|field| field.role == Role::Loose)
    }

    /// Gives the columns of `rows` to variables by position, or all of them to one record.
    pub fn assign_row(&mut self, rows: RelationId, targets: &[TableName], place: Place) {
        self.reads_only(rows, place);
        let fields = self.fields(rows);
        let is_scalar = fields.iter().filter(|it| it.role != Role::Implied).count() == 1
            && fields[0].role == Role::Named;
        if let ([target], false) = (targets, is_scalar) {
            return self.assign_rows(&target.name, rows, place);
        }
        let names =
            targets.iter().map(|it| Ident { name: it.name.clone(), span: it.span, quoted: false });
        let row = self.renamed(rows, &names.collect::<Vec<_>>());
        for (target, field) in targets.iter().zip(self.fields(row)) {
            let path: Vec<Name> =
                target.name.split('.').map(|it| self.rules.case.column(it, true)).collect();
            self.assign(&path, field.node, rows, Vec::new(), place);
        }
    }

    pub fn assign_rows(&mut self, name: &Name, rows: RelationId, place: Place) {
        let mut row = rows;
        if self.graph[rows].kind.is_none() {
            self.graph.show(row, RelationKind::Variable, name.clone(), place);
        } else if matches!(self.graph[rows].rest, Rest::Table(_)) {
            row = self.start_set(rows, place);
        }
        let value = Value { held: Some(Held::Row(row)), texts: Vec::new() };
        self.effects.push(Effect::Assign(name.clone(), value));
    }

    /// Stores `node`, which was computed in the relation `from`, in a variable or a field of one.
    fn assign(
        &mut self,
        path: &[Name],
        node: NodeId,
        from: RelationId,
        texts: Vec<super::dynamic::Text>,
        place: Place,
    ) {
        let path = match path {
            [qualifier, name, ..] if self.qualifies_variable(qualifier, name) => &path[1..],
            _ => path,
        };
        let name = Name::new(path[0].trim_start_matches(':'));
        let reads_tables = self.graph[from].reads_tables;
        if let (Some(table), Some(column), true) =
            (self.trigger_table(&name), path.get(1), reads_tables)
        {
            // `NEW.total := ...` writes the trigger's own table.
            let output = self.output(StatementType::Update, Some(self.find(table)), place);
            self.graph.read(self.outputs[output].relation, from);
            return self.put(output, column, Input::copy(node), place);
        } else if self.trigger_table(&name).is_some() {
            return;
        }
        if !reads_tables && path.len() == 1 {
            return self.effects.push(Effect::Assign(name, Value { held: None, texts }));
        }
        let relation = self.graph.relation(place);
        self.graph.show(relation, RelationKind::Variable, name.clone(), place);
        let inputs = if self.graph[from].depth > MAX_HISTORY {
            self.summarise(node, from, relation)
        } else {
            self.graph.read(relation, from);
            vec![Input::copy(node)]
        };
        let field = path.get(1).unwrap_or(&name).clone();
        let node = self.graph.node(relation, field.clone(), inputs, None);
        let held = match path.len() {
            1 => Held::Scalar(node),
            _ => Held::Row(self.with_field(
                relation,
                &name,
                Field { name: field, node, role: Role::Loose, place },
            )),
        };
        self.effects.push(Effect::Assign(name, Value { held: Some(held), texts }));
    }

    /// Fills `relation` with the record `name`, one field of it replaced.
    fn with_field(&mut self, relation: RelationId, name: &Name, mut field: Field) -> RelationId {
        let pending = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Assign(other, Value { held: Some(Held::Row(row)), .. }) if other == name => {
                Some(*row)
            }
            _ => None,
        });
        let variable = [Ident { name: name.clone(), span: field.place.span, quoted: false }];
        let old = pending
            .or_else(|| self.record(&variable))
            .filter(|it| self.graph[*it].depth < crate::MAX_CHAIN);
        let mut fields = old.map(|old| self.fields(old)).unwrap_or_default();
        if let Some(old) = old {
            self.graph.read(relation, old);
            self.graph[relation].rest = Rest::Stars(vec![(old, Vec::new())]);
        }
        match fields.iter_mut().find(|it| names::same(&it.name, &field.name)) {
            Some(replaced) => {
                field.role = replaced.role;
                *replaced = field;
            }
            None => fields.push(field),
        }
        fields.into_iter().for_each(|field| self.graph.add_field(relation, field));
        relation
    }

    pub fn assignment(&mut self, assignment: &'r Assignment) {
        let place = self.place(assignment.value.span);
        let from = self.open_scope(place);
        if let [target] = &assignment.targets[..]
            && let [name] = &target[..]
            && let Some(rows) = self.rows_in(&assignment.value.expr)
        {
            self.assign_rows(&name.name, rows, place);
        } else {
            let texts = self.fold(&assignment.value.expr);
            // A word that is no variable is a setting's value, as in `SET mode = strict`.
            let problems = self.problems.len();
            for (path, node) in self.assigned(assignment) {
                let is_setting = !self.variables.in_block()
                    && !self.is_variable(&path[0])
                    && !path[0].name.starts_with('@');
                let is_setting =
                    is_setting && !self.rules.colon_variables && self.graph[from].reads.is_empty();
                if !is_setting {
                    let path: Vec<Name> = path.iter().map(|it| it.name.clone()).collect();
                    self.assign(&path, node, from, texts.clone(), place);
                }
            }
            if self.graph[from].reads.is_empty() {
                self.problems.truncate(problems);
            }
        }
        self.scopes.pop();
        self.reads_only(from, place);
    }

    pub fn declare(&mut self, names: &[Ident], value: Option<&'r Spanned>) {
        self.effects.extend(names.iter().map(|name| Effect::Declare(name.name.clone())));
        let Some(value) = value else { return };
        let place = self.place(value.span);
        let from = self.open_scope(place);
        let (node, texts) =
            (self.computed(Graph::NOWHERE, Name::new_static(STAR), value), self.fold(&value.expr));
        for name in names {
            self.graph[node].name = name.name.clone();
            self.assign(std::slice::from_ref(&name.name), node, from, texts.clone(), place);
        }
        self.scopes.pop();
        self.reads_only(from, place);
    }

    /// The relation that a cursor or loop reads; an empty one where that is not known.
    pub fn rows(&mut self, rows: &'r Rows, place: Place) -> RelationId {
        let reader = self.open_scope(place);
        let relation = match rows {
            Rows::Query(query) => Some(self.query(query)),
            Rows::Cursor(name) => self.record(std::slice::from_ref(name)),
            Rows::Dynamic(text) => self.rows_in(&text.expr),
        };
        self.scopes.pop();
        relation.unwrap_or(reader)
    }

    /// Evaluates expressions for the tables that they read.
    pub fn evaluate(&mut self, values: &'r [Spanned], place: Place) -> RelationId {
        let relation = self.open_scope(place);
        let problems = self.problems.len();
        values.iter().for_each(|value| self.key(fieldline_model::IndirectKind::Filter, value));
        if self.graph[relation].reads.is_empty() {
            self.problems.truncate(problems);
        }
        self.scopes.pop();
        relation
    }

    /// Reports the tables that a statement names without writing any.
    pub fn reads_only(&mut self, rows: RelationId, place: Place) {
        if self.names_tables && self.outputs.is_empty() && self.graph[rows].reads_tables {
            let output = self.output(StatementType::Select, None, place);
            self.graph.read(self.outputs[output].relation, rows);
        }
    }
}

fn is_collection_method(name: &str) -> bool {
    ["count", "first", "last", "limit", "next", "prior", "exists"]
        .iter()
        .any(|it| names::same(it, name))
}
