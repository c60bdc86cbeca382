//! Resolves PIVOT, UNPIVOT, MATCH_RECOGNIZE and MODEL.

use fieldline_model::{IndirectKind, Name, STAR, TransformType};
use smol_str::format_smolstr;

use super::{
    Resolver,
    graph::{Input, Place, RelationId, Role, Use},
    scope::{AliasRule, Binding, Reach, Scope},
};
use crate::{
    ast::{Expr, Ident, Join, Match, Pivot, Unpivot},
    dialect::PivotNames,
    names,
};

impl<'r> Resolver<'r> {
    /// Starts a relation and its scope, which the caller pops.
    pub fn open_scope(&mut self, place: Place) -> RelationId {
        let relation = self.graph.relation(place);
        self.scopes.push(Scope::new(relation));
        relation
    }

    /// Joined tables as one relation.
    pub fn joined(&mut self, joins: &'r [Join], place: Place) -> RelationId {
        let relation = self.open_scope(place);
        self.joins(joins);
        self.pass_all(relation, &[], place);
        self.scopes.pop();
        relation
    }

    pub fn pivot(&mut self, input: &'r [Join], pivot: &'r Pivot, place: Place) -> RelationId {
        let relation = self.open_scope(place);
        self.joins(input);
        match &pivot.group_by {
            Some(keys) => drop(self.items(relation, keys)),
            None => {
                let mut used = Vec::new();
                let aggregates = pivot.aggregates.iter().map(|(value, _)| value);
                aggregates.chain(&pivot.keys).for_each(|value| columns_in(&value.expr, &mut used));
                self.pass_all(relation, &used, place);
            }
        }
        self.scope().alias_rule = AliasRule::Hidden;
        pivot
            .keys
            .iter()
            .chain(&pivot.values_from)
            .for_each(|key| self.key(IndirectKind::Filter, key));
        let mut aggregates = Vec::new();
        for (value, alias) in &pivot.aggregates {
            let mut inputs = Vec::new();
            self.mentions(&value.expr, TransformType::Aggregate, &mut inputs);
            aggregates.push((inputs, alias.as_ref(), self.place(value.span)));
        }
        if pivot.values.is_empty() {
            let inputs = aggregates.iter().flat_map(|(inputs, ..)| inputs).copied().collect();
            self.spread(relation, None, inputs, place);
        }
        for value in &pivot.values {
            for (inputs, alias, place) in &aggregates {
                let name = match (alias, self.rules.pivot_names) {
                    (None, _) => value.clone(),
                    (_, PivotNames::ValueAlone) if aggregates.len() == 1 => value.clone(),
                    (Some(alias), PivotNames::AggregateFirst) => {
                        format_smolstr!("{}_{value}", alias.name)
                    }
                    (Some(alias), _) => format_smolstr!("{value}_{}", alias.name),
                };
                let node = self.graph.add_column(relation, name.clone(), inputs.clone(), *place);
                // Other spellings that some engine gives the column, so that none is taken for a
                // column of the input.
                let bare: Name = name.replace('\'', "").into();
                let mut others =
                    vec![format_smolstr!("'{bare}'"), format_smolstr!("_{bare}"), bare];
                others.extend(alias.iter().flat_map(|alias| {
                    [
                        format_smolstr!("{}_{value}", alias.name),
                        format_smolstr!("{value}_{}", alias.name),
                    ]
                }));
                others.extend((aggregates.len() == 1).then(|| value.clone()));
                for other in others.into_iter().filter(|other| *other != name) {
                    let other = self.rules.case.column(&other, other.contains('\''));
                    self.graph[relation]
                        .found
                        .insert(other, Some(super::graph::Found { node, sure: true }));
                }
            }
            self.check_size(place);
        }
        self.scopes.pop();
        relation
    }

    pub fn unpivot(&mut self, input: &'r [Join], unpivot: &'r Unpivot, place: Place) -> RelationId {
        let relation = self.open_scope(place);
        self.joins(input);
        let mut used = Vec::new();
        let mut values = vec![Vec::new(); unpivot.values.len()];
        for group in &unpivot.groups {
            for (column, inputs) in group.iter().zip(&mut values) {
                let start = inputs.len();
                self.mentions(&column.expr, TransformType::Expression, inputs);
                columns_in(&column.expr, &mut used);
                if matches!(column.expr, Expr::Star(_)) {
                    let name = |it: &Input| self.graph[it.node].name.clone();
                    let names = inputs[start..].iter().map(name).filter(|name| name != STAR);
                    used.extend(names.map(|name| Ident { name, span: column.span, quoted: true }));
                }
            }
        }
        self.pass_all(relation, &used, place);
        let names = unpivot.names.iter().map(|name| (name, values.concat()));
        let mut columns: Vec<_> = names.chain(unpivot.values.iter().zip(values.clone())).collect();
        if self.rules.transact || self.rules.pivot_names == PivotNames::AggregateFirst {
            columns.rotate_left(unpivot.names.len());
        }
        for (name, inputs) in columns {
            self.graph.add_column(relation, name.name.clone(), inputs, place);
        }
        self.scopes.pop();
        relation
    }

    pub fn matched(&mut self, input: &'r [Join], found: &'r Match, place: Place) -> RelationId {
        let rows = self.joined(input, place);
        let relation = self.open_scope(place);
        self.graph.read(relation, rows);
        let aliases = input.iter().filter_map(|join| join.factor.alias.as_ref());
        let qualified = |name: &Ident| Binding {
            reach: Reach::Qualified,
            ..Binding::new(rows, Some(name.name.clone()))
        };
        self.scope().bindings.extend(found.symbols.iter().chain(aliases).map(qualified));
        self.scope().bindings.push(Binding::new(rows, None));
        found.keys.iter().for_each(|key| self.key(key.clause.kind(), &key.value));
        self.items(relation, &found.groups);
        let groups = self.fields(relation).into_iter();
        let uses =
            groups.map(|it| Use { node: it.node, kind: IndirectKind::GroupBy, place: it.place });
        self.graph[relation].uses.extend(uses);
        self.items(relation, &found.items);
        if found.all_rows {
            let fields = self.fields(relation).into_iter().filter(|it| it.role == Role::Named);
            let own: Vec<_> =
                fields.map(|it| Ident { name: it.name, span: place.span, quoted: true }).collect();
            self.pass_all(relation, &own, place);
        }
        self.scope().bindings = vec![Binding::new(relation, None)];
        for (measure, value) in &found.rules {
            let ruled = self.computed(super::Graph::NOWHERE, measure.name.clone(), value);
            for node in self.fields_named(relation, &measure.name) {
                self.graph.feed(node, Input::copy(ruled));
            }
        }
        self.scopes.pop();
        relation
    }
}

/// The columns that an expression names outside its subqueries.
fn columns_in(expr: &Expr, columns: &mut Vec<Ident>) {
    let parts: [&[Expr]; 2] = match expr {
        Expr::Name(path) => {
            let is_new =
                |name: &&Ident| columns.last().is_none_or(|it| !names::same(&it.name, &name.name));
            return columns.extend(path.last().filter(is_new).cloned());
        }
        Expr::Cast(inner, _) => return columns_in(inner, columns),
        Expr::Operator(_, operands) => [operands, &[]],
        Expr::Case { conditions, results } => [conditions, results],
        Expr::Call(call) => [&call.arguments, &call.modifiers],
        _ => return,
    };
    parts.into_iter().flatten().for_each(|part| columns_in(part, columns));
}
