//! Resolves one SELECT: its items, its stars, and the keys that pick and order its rows.

use fieldline_model::{Code, IndirectKind, Name, STAR, TransformType};
use rustc_hash::FxHashSet;
use smol_str::format_smolstr;

use super::{
    Resolver,
    graph::{Field, NodeId, Place, RelationId, Role, Use},
    lookup::nth,
    scope::{Alias, AliasRule, Scope},
};
use crate::{
    ast::{Clause, Expr, Ident, Item, Key, Operator, Select, Spanned},
    functions, names,
};

impl<'r> Resolver<'r> {
    pub fn select(&mut self, select: &'r Select, place: Place) -> RelationId {
        let relation = self.graph.relation(place);
        let (windows, keys, hierarchical) =
            (&select.windows[..], &select.keys[..], select.hierarchical);
        self.scopes.push(Scope { windows, keys, hierarchical, ..Scope::new(relation) });
        self.joins(&select.from);
        let aggregating = self.items(relation, &select.items);
        for key in keys {
            match key.clause {
                Clause::GroupByAll => {
                    let place = self.place(key.value.span);
                    let fields = self
                        .fields(relation)
                        .into_iter()
                        .filter(|it| !aggregating.contains(&it.node));
                    let uses =
                        fields.map(|it| Use { node: it.node, kind: IndirectKind::GroupBy, place });
                    self.graph[relation].uses.extend(uses);
                }
                _ => self.output_key(key),
            }
        }
        self.last_bindings = self.scopes.pop().map(|scope| scope.bindings).unwrap_or_default();
        relation
    }

    /// Adds a select list to the current relation, and gives the columns that aggregate.
    pub fn items(&mut self, relation: RelationId, items: &'r [Item]) -> FxHashSet<NodeId> {
        let mut aggregating = FxHashSet::default();
        if self.rules.lateral_aliases {
            self.scope().alias_rule = AliasRule::AfterKnown;
        }
        self.scope().in_select_list = true;
        if self.rules.clickhouse_forms {
            self.scope().later_items = items.iter().filter_map(aliased).collect();
        }
        for item in items {
            match item {
                Item::Star(star) if !star.aliases.is_empty() => {
                    let columns = self.graph.relation(self.place(star.span));
                    self.expand_star(columns, star);
                    let renamed = self.renamed(columns, &star.aliases);
                    self.fields(renamed)
                        .into_iter()
                        .for_each(|it| self.graph.add_field(relation, it));
                }
                Item::Star(star) => self.expand_star(relation, star),
                Item::Expr { value, aliases } => {
                    self.aggregates = false;
                    if !self.scope().later_items.is_empty()
                        && let Some((name, _)) = aliased(item)
                    {
                        self.scope().later_items.remove(&name);
                    }
                    let first = self.graph[relation].fields.len();
                    self.item(relation, value, aliases);
                    let aggregates = self.aggregates;
                    for at in first..self.graph[relation].fields.len() {
                        let Field { name, node, .. } = self.graph[relation].fields[at].clone();
                        aggregating.extend(aggregates.then_some(node));
                        if !aliases.is_empty() {
                            self.scope()
                                .aliases
                                .insert(names::key(&name), Alias { node, aggregates });
                        }
                    }
                }
            }
            self.check_size(self.graph[relation].place);
            if self.refusal.is_some() {
                break;
            }
        }
        self.scope().in_select_list = false;
        aggregating
    }

    fn item(&mut self, relation: RelationId, value: &'r Spanned, aliases: &[Ident]) {
        let (place, position) = (self.place(value.span), self.graph[relation].fields.len());
        if aliases.is_empty() && matches!(value.expr, Expr::Placeholder(_)) {
            // It may stand for a list of columns, so later positions are not known.
            self.report(Code::UnknownPlaceholder, place, [self.graph.text(place)]);
            return self.spread(relation, None, Vec::new(), place);
        }
        if let (Expr::Call(call), []) = (&value.expr, aliases)
            && functions::is_generator(&call.function)
        {
            let mut inputs = Vec::new();
            self.mentions(&value.expr, TransformType::Direct, &mut inputs);
            let columns = self.generated_columns(call, &inputs);
            return self.spread(relation, columns, inputs, place);
        }
        let name = aliases
            .first()
            .map_or_else(|| self.output_name(&value.expr, position), |it| it.name.clone());
        let node = self.computed(relation, name.clone(), value);
        let role = if name == STAR { Role::Open } else { Role::Named };
        self.graph.add_field(relation, Field { name, node, role, place });
        if role == Role::Open {
            self.open_from(relation, node);
        }
        for alias in aliases.iter().skip(1) {
            let inputs = self.graph[node].inputs.clone();
            self.graph.add_column(relation, alias.name.clone(), inputs, place);
        }
    }

    /// The name of an output without an alias.
    pub fn output_name(&self, mut expr: &Expr, position: usize) -> Name {
        loop {
            expr = match expr {
                Expr::Named(name, _) => return name.name.clone(),
                Expr::Name(path) | Expr::Field(path) => return path[path.len() - 1].name.clone(),
                Expr::Variable(path) if path.len() > 1 || !path[0].name.starts_with(['?', '@']) => {
                    return path[path.len() - 1].name.clone();
                }
                Expr::Cast(inner, _) => inner,

                Expr::Call(call) if self.rules.calls_name_columns => return call.function.clone(),
                Expr::Operator(Operator::Access, operands) => match operands.first() {
                    Some(Expr::Call(call)) if call.field.is_some() => {
                        return call.field.as_ref().map(|it| it.name.clone()).unwrap_or_default();
                    }
                    _ => break,
                },
                _ => break,
            }
        }
        format_smolstr!("_c{position}")
    }

    /// A key that may also name an output, by its alias or its position.
    pub fn output_key(&mut self, key: &'r Key) {
        let relation = self.scope().relation;
        let (kind, place) = (key.clause.kind(), self.place(key.value.span));
        let output = match (&key.value.expr, key.clause) {
            (Expr::Number(span), Clause::GroupBy | Clause::OrderBy) => {
                let position = self.source.slice(*span).parse::<usize>().unwrap_or(0);
                nth(&self.graph[relation].fields, position)
            }
            (Expr::Name(path), Clause::OrderBy) if path.len() == 1 => {
                self.fields_named(relation, &path[0].name).first().copied()
            }
            _ => None,
        };
        if let Some(node) = output {
            return self.graph[relation].uses.push(Use { node, kind, place });
        }
        self.scope().alias_rule = match key.clause {
            Clause::On | Clause::Where if !self.rules.aliases_in_where => AliasRule::Hidden,
            Clause::On | Clause::Where | Clause::GroupBy => AliasRule::PlainAfterKnown,
            _ => AliasRule::AfterKnown,
        };
        self.key(kind, &key.value);
    }
}

fn aliased(item: &Item) -> Option<(Name, &Spanned)> {
    let Item::Expr { value, aliases } = item else { return None };
    Some((names::key(&aliases.first()?.name), value))
}
