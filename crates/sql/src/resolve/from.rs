//! Binds the tables, subqueries and table functions of a FROM clause, and resolves its joins.

use fieldline_model::{Code, IndirectKind, Name, RelationKind, STAR, TransformType};

use super::{
    Resolver,
    graph::{Certainty, Field, Found, Graph, Input, Place, RelationId, Rest, Role, Use},
    scope::{Binding, Merged, Reach},
    tables::Dataset,
};
use crate::{
    ast::{Call, Expr, Factor, FactorKind, Ident, Join, JoinKind, Spanned, TableName},
    functions, names,
    types::Type,
};

impl<'r> Resolver<'r> {
    /// Adds joined tables to the current scope.
    pub fn joins(&mut self, joins: &'r [Join]) {
        let mut group = self.scope().bindings.len();
        for join in joins {
            let right = self.scope().bindings.len();
            match &join.factor {
                Factor { kind: FactorKind::Nested(inner), alias: None, .. } => self.joins(inner),
                factor => {
                    let binding = self.factor(factor);
                    let reader = self.scope().relation;
                    self.graph.read(reader, binding.relation);
                    self.scope().bindings.push(binding);
                }
            }
            if join.kind == JoinKind::Comma {
                group = right;
            }
            let place = self.place(join.factor.span);
            if join.natural {
                for name in self.common_columns(group, right, place).into_iter().rev() {
                    self.merge(join.kind, group, right, &name, place);
                }
            }
            for name in join.using.iter().rev() {
                self.merge(join.kind, group, right, &name.name, self.place(name.span));
            }
            if let Some(alias) = &join.using_alias {
                let relation = self.graph.relation(place);
                for Merged { name, found, .. } in self.scope().merged.clone() {
                    self.graph.add_field(
                        relation,
                        Field { name, node: found.node, role: Role::Named, place },
                    );
                }
                let binding = Binding::new(relation, Some(alias.name.clone()));
                self.scope().bindings.push(Binding { reach: Reach::Qualified, ..binding });
            }
            join.on.iter().for_each(|condition| self.key(IndirectKind::Join, condition));
            let bindings = &mut self.scope().bindings;
            let filtering = match join.kind {
                JoinKind::LeftSemi => &mut bindings[right..],
                JoinKind::RightSemi => &mut bindings[group..right],
                _ => &mut [],
            };
            filtering.iter_mut().for_each(|binding| binding.reach = Reach::Qualified);
        }
    }

    /// The columns that both sides of a NATURAL join are known to have.
    fn common_columns(&mut self, group: usize, right: usize, place: Place) -> Vec<Name> {
        let depth = self.scopes.len() - 1;
        let mut common = Vec::new();
        for at in group..right {
            let relation = self.scope().bindings[at].relation;
            for field in self.fields(relation).into_iter().filter(|it| it.role != Role::Open) {
                let is_shared = self
                    .column_in(depth, right..usize::MAX, &field.name, place)
                    .is_some_and(|it| it.sure);
                if is_shared && !common.contains(&field.name) {
                    common.push(field.name);
                }
            }
        }
        common
    }

    /// Makes one column out of the two that a USING join compares.
    fn merge(&mut self, kind: JoinKind, group: usize, right: usize, name: &Name, place: Place) {
        let depth = self.scopes.len() - 1;
        let sides =
            [group..right, right..usize::MAX].map(|side| self.column_in(depth, side, name, place));
        let [Some(left), Some(other)] = sides else {
            return self.report(Code::UnknownColumn, place, [name.clone()]);
        };
        let relation = self.scope().relation;
        let uses =
            [left, other].map(|side| Use { node: side.node, kind: IndirectKind::Join, place });
        self.graph[relation].uses.extend(uses);
        let is_named = |it: &Merged| names::same(&it.name, name) && it.before >= group;
        // `column_in` vouches for a merged column; whether it is listed in `*` is another matter.
        let was_listed =
            self.scope().merged.iter().find(|it| is_named(it)).is_none_or(|it| it.found.sure);
        let found = match kind {
            JoinKind::LeftSemi | JoinKind::RightSemi => return,
            JoinKind::Right => other,
            JoinKind::Full => {
                let inputs = [left, other].map(|side| Input::copy(side.node)).into();
                let node = self.graph.node(Graph::NOWHERE, name.clone(), inputs, None);
                Found { node, sure: (left.sure && was_listed) || other.sure }
            }
            _ => Found { sure: left.sure && was_listed, ..left },
        };
        let scope = self.scope();
        scope.merged.retain(|it| !is_named(it));
        scope.merged.push(Merged { name: name.clone(), found, before: group });
        for binding in &mut scope.bindings[group..] {
            if !binding.hidden.contains(name) {
                binding.hidden.push(name.clone());
            }
        }
    }

    pub fn factor(&mut self, factor: &'r Factor) -> Binding {
        let alias = factor.alias.as_ref().map(|it| it.name.clone());
        let place = self.place(factor.alias.as_ref().map_or(factor.span, |it| it.span));
        let (relation, label) = match &factor.kind {
            FactorKind::Table(name) => return self.table(name, factor),
            FactorKind::Function { call, counter } => {
                return self.function(call, counter.as_ref(), factor);
            }
            FactorKind::Element(value) => return self.array_element(value, factor),
            FactorKind::Query { query, lateral: true } => (self.query(query), "subquery"),
            FactorKind::Query { query, .. } => {
                // It sees the enclosing queries, but not the tables beside it.
                let beside = self.scopes.pop();
                let relation = self.query(query);
                self.scopes.extend(beside);
                (relation, "subquery")
            }
            FactorKind::Nested(joins) => (self.joined(joins, place), "join"),
            FactorKind::Pivot(input, pivot) => (self.pivot(input, pivot, place), "pivot"),
            FactorKind::Unpivot(input, unpivot) => (self.unpivot(input, unpivot, place), "unpivot"),
            FactorKind::Match(input, found) => (self.matched(input, found, place), "match"),
        };
        let relation = self.renamed(relation, &factor.columns);
        self.graph.show(
            relation,
            RelationKind::Subquery,
            alias.clone().unwrap_or(label.into()),
            place,
        );
        // Without an alias of its own, a reshaped table goes by its input's.
        let name = match &factor.kind {
            FactorKind::Pivot(input, _)
            | FactorKind::Unpivot(input, _)
            | FactorKind::Match(input, _) => {
                input.last().and_then(|join| match (&join.factor.alias, &join.factor.kind) {
                    (Some(alias), _) => Some(alias.name.clone()),
                    (None, FactorKind::Table(table)) => Some(table.name.clone()),
                    _ => None,
                })
            }
            _ => None,
        };
        Binding { name, ..Binding::new(relation, alias) }
    }

    fn table(&mut self, name: &'r TableName, factor: &'r Factor) -> Binding {
        let alias = factor.alias.as_ref().map(|it| it.name.clone());
        let place = self.place(name.span);
        if let Some(binding) = self.unnested_column(name, alias.as_ref(), place) {
            return binding;
        }
        let is_plain = name.parts == 1 && !name.is_file;
        let known =
            is_plain.then(|| self.cte_named(&name.name).or_else(|| self.trigger_row(&name.name)));
        let (relation, full_name) = match known.flatten() {
            Some(relation) => (relation, name.name.clone()),
            None if ["dual", "sys.dual", "sysibm.sysdummy1"]
                .iter()
                .any(|it| names::same(it, &name.name)) =>
            {
                (self.graph.relation(place), name.name.clone())
            }
            None => {
                let dataset = self.find(name);
                // `t@link` answers to `t`.
                let local =
                    dataset.name.split('@').next().filter(|it| !it.is_empty()).map(Name::new);
                (self.dataset(&dataset, place), local.unwrap_or(dataset.name))
            }
        };
        Binding {
            name: Some(full_name),
            ..Binding::new(self.renamed(relation, &factor.columns), alias)
        }
    }

    /// The relation of a table or file.
    pub fn dataset(&mut self, dataset: &Dataset, place: Place) -> RelationId {
        if let Some(relation) = self.graph.tables.get(&dataset.name) {
            return *relation;
        }
        let relation = self.graph.relation(place);
        self.graph.show(relation, RelationKind::Dataset(dataset.kind), dataset.name.clone(), place);
        self.graph[relation].rest = Rest::Table(dataset.schema.clone());
        self.graph[relation].reads_tables = true;
        self.graph.tables.insert(dataset.name.clone(), relation);
        relation
    }

    /// The `t.items` of `FROM t, t.items AS item`.
    fn unnested_column(
        &mut self,
        name: &TableName,
        alias: Option<&Name>,
        place: Place,
    ) -> Option<Binding> {
        if !self.rules.implicit_unnest
            || name.parts < 2
            || self.scopes.iter().all(|it| it.bindings.is_empty())
        {
            return None;
        }
        let mut parts = name.name.split('.');
        let (qualifier, column) = (parts.next()?, self.rules.case.column(parts.next()?, false));
        let is_owner = |it: &&Binding| match (&it.alias, &it.name) {
            // In `FROM ods.a ods, ods.b`, only BigQuery's rule makes `ods.b` a column.
            (Some(alias), Some(table)) if table.starts_with(&format!("{qualifier}.")) => {
                names::same(alias, qualifier) && !self.rules.any_vendor
            }
            (Some(alias), _) => names::same(alias, qualifier),
            (None, table) => table.as_ref().is_some_and(|it| names::same(it, qualifier)),
        };
        let owner =
            self.scopes.iter().rev().find_map(|scope| scope.bindings.iter().find(is_owner))?;
        let node = self.lookup(owner.relation, &column, place)?.node;
        let input = Input::computed(node);
        Some(self.elements(
            alias.cloned().unwrap_or_else(|| name.last().into()),
            vec![input],
            place,
        ))
    }

    fn array_element(&mut self, value: &'r Spanned, factor: &Factor) -> Binding {
        let mut inputs = Vec::new();
        self.mentions(&value.expr, TransformType::Expression, &mut inputs);
        let Some(alias) = &factor.alias else {
            // The column keeps its name and its lineage.
            return Binding::new(self.graph.relation(self.place(value.span)), None);
        };
        let binding = self.elements(alias.name.clone(), inputs, self.place(value.span));
        self.scope().bindings.iter_mut().for_each(|it| it.hidden.push(alias.name.clone()));
        binding
    }

    /// The elements of a collection: `name` is each, and `name.x` a field of it.
    fn elements(&mut self, name: Name, inputs: Vec<Input>, place: Place) -> Binding {
        let relation = self.graph.relation(place);
        self.graph.show(relation, RelationKind::Subquery, name.clone(), place);
        let node = self.graph.add_column(relation, name.clone(), inputs, place);
        self.graph[relation].rest = Rest::Any(node);
        Binding { reach: Reach::Last, ..Binding::new(relation, Some(name)) }
    }

    fn function(&mut self, call: &'r Call, counter: Option<&Ident>, factor: &'r Factor) -> Binding {
        let alias = factor.alias.as_ref().map(|it| it.name.clone());
        let (function, place) = (call.function.as_str(), self.place(call.span));
        if let Some(relation) = self.windowed(call, place).or_else(|| self.collection(call)) {
            return Binding::new(self.renamed(relation, &factor.columns), alias);
        }
        if functions::runs_remote_sql(function) {
            self.report(Code::DynamicSql, place, []);
        }
        let mut arguments: Vec<Vec<Input>> = vec![Vec::new(); call.arguments.len()];
        for (argument, inputs) in call.arguments.iter().zip(&mut arguments) {
            // A linked server's name is no column.
            if !functions::runs_remote_sql(function) {
                self.mentions(argument, TransformType::Expression, inputs);
            }
        }
        let mut all = arguments.concat();
        self.receiver(call, TransformType::Expression, &mut all);
        let declared = if factor.columns.is_empty() { &call.columns } else { &factor.columns };
        let generated = functions::generated_columns(function).filter(|_| declared.is_empty());
        let is_collection =
            functions::returns_elements(function) && declared.is_empty() && generated.is_none();
        let spreads =
            function == "unnest" && self.rules.unnest_spreads_fields || function == "table";
        let element =
            alias.clone().or_else(|| (!spreads).then(|| self.rules.case.column(function, false)));
        let mut binding = match element.filter(|_| is_collection) {
            Some(name) => self.elements(name, all.clone(), place),
            None => Binding::new(self.graph.relation(place), alias.clone()),
        };
        let relation = binding.relation;
        self.graph.show(
            relation,
            RelationKind::Subquery,
            alias.clone().unwrap_or(call.function.clone()),
            place,
        );
        binding.name = Some(call.function.clone());
        // UNNEST pairs its arrays with its columns; any other function may mix its arguments.
        let counted = usize::from(counter.is_some() && declared.len() > arguments.len());
        let is_paired = function == "unnest" && declared.len() - counted == arguments.len();
        for (position, column) in declared.iter().enumerate() {
            let inputs = arguments.get(position).filter(|_| is_paired).unwrap_or(&all);
            self.graph.add_column(relation, column.name.clone(), inputs.clone(), place);
        }
        let mut add = |name: Name, role: Role| {
            let node = self.graph.node(relation, name.clone(), all.clone(), Some(place));
            self.graph.add_field(relation, Field { name, node, role, place });
            node
        };
        for name in generated.unwrap_or_default() {
            // Whether `explode` was given a map is not known.
            let is_possible = function.contains("explode") && matches!(*name, "key" | "value");
            add(
                self.rules.case.column(name, false),
                if is_possible { Role::Implied } else { Role::Named },
            );
        }
        if function == "table" {
            add(self.rules.case.column("column_value", false), Role::Implied);
        }
        if let Some(counter) = counter.filter(|_| counted == 0) {
            add(counter.name.clone(), Role::Named);
        }
        if let Some(alias) =
            alias.filter(|_| !is_collection && declared.is_empty() && self.rules.row_values)
        {
            add(alias, Role::Implied);
        }
        if declared.is_empty()
            && generated.is_none()
            && self.graph[relation].fields.iter().all(|it| {
                it.role != Role::Named || counter.is_some_and(|counter| counter.name == it.name)
            })
        {
            let inputs = all.iter().map(|input| input.with(Certainty::Assumed)).collect();
            let node = self.graph.add_column(relation, Name::new_static(STAR), inputs, place);
            self.graph[relation].rest = Rest::Any(node);
        }
        binding
    }

    /// Flink's `TUMBLE(TABLE t, DESCRIPTOR(ts), ...)`: the rows of `t`, each with its window.
    fn windowed(&mut self, call: &'r Call, place: Place) -> Option<RelationId> {
        if !functions::is_windowing(&call.function) {
            return None;
        }
        let input =
            call.arguments.iter().find(|it| matches!(it, Expr::Table(_) | Expr::Subquery(_)))?;
        let relation = self.open_scope(place);
        let binding = match input {
            Expr::Table(factor) => self.factor(factor),
            Expr::Subquery(query) => Binding::new(self.query(query), None),
            _ => return None,
        };
        self.graph.read(relation, binding.relation);
        self.scope().bindings.push(binding);
        self.pass_all(relation, &[], place);
        let mut times = Vec::new();
        for argument in &call.arguments {
            match argument {
                Expr::Call(descriptor)
                    if descriptor.function == "descriptor" && times.is_empty() =>
                {
                    self.all_mentions(&descriptor.arguments, TransformType::Expression, &mut times);
                }
                _ => {}
            }
        }
        for name in ["window_start", "window_end", "window_time"] {
            let node = self.graph.add_column(
                relation,
                self.rules.case.column(name, false),
                times.clone(),
                place,
            );
            self.graph[node].data_type = Type::Timestamp;
        }
        self.scopes.pop();
        self.graph.show(relation, RelationKind::Subquery, call.function.clone(), place);
        Some(relation)
    }
}
