//! Says what a name in an expression refers to: a column of a table in scope, an alias, a
//! variable, or nothing of concern.

use fieldline_model::{Code, Name, STAR, TransformType};
use rustc_hash::FxHashMap;

use super::{
    CteValue, Resolver,
    graph::{Certainty, Found, Graph, Input, NodeId, Origin, Place, RelationId, Rest},
};
use crate::{
    MAX_DEPTH,
    ast::{Ident, Key, Spanned, Window},
    functions, names,
};

/// What one SELECT, or one writing statement, can see.
#[derive(Debug)]
pub struct Scope<'r> {
    /// The relation being built.
    pub relation: RelationId,
    pub bindings: Vec<Binding>,
    /// The columns of USING and NATURAL joins.
    pub merged: Vec<Merged>,
    pub aliases: FxHashMap<Name, Alias>,
    /// The aliased items still to be read, which ClickHouse lets the others use.
    pub later_items: FxHashMap<Name, &'r Spanned>,
    pub alias_rule: AliasRule,
    pub windows: &'r [(Ident, Window)],
    pub keys: &'r [Key],
    pub hierarchical: bool,
    pub in_select_list: bool,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub relation: RelationId,
    pub alias: Option<Name>,
    /// A table's or CTE's own name.
    pub name: Option<Name>,
    /// Columns that a join has merged, which only a qualified name still reaches.
    pub hidden: Vec<Name>,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Normal,
    /// A name that it may or may not have goes to the other tables first.
    Last,
    /// Only a qualified name reaches it, and `*` leaves it out.
    Qualified,
}

#[derive(Clone, Debug)]
pub struct Merged {
    pub name: Name,
    pub found: Found,
    /// In `*` it comes just before the columns of this binding.
    pub before: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub node: NodeId,
    pub aggregates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasRule {
    Hidden,
    /// After columns that are known to exist, and before those that only may.
    AfterKnown,
    /// The same, where an aggregate cannot stand.
    PlainAfterKnown,
}

impl Scope<'_> {
    pub fn new(relation: RelationId) -> Self {
        let (bindings, merged, aliases, later_items) = Default::default();
        Scope {
            relation,
            bindings,
            merged,
            aliases,
            later_items,
            alias_rule: AliasRule::Hidden,
            windows: &[],
            keys: &[],
            hierarchical: false,
            in_select_list: false,
        }
    }

    /// The binding that a qualifier names. An alias hides the table's own name, but engines that
    /// allow the name anyway can mean nothing else by it.
    pub fn binding(&self, qualifier: &[Ident], by_hidden_name: bool) -> Option<&Binding> {
        let written = match qualifier {
            [only] => only.name.clone(),
            _ => qualifier.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(".").into(),
        };
        let is_named = |binding: &&Binding| match (&binding.alias, &binding.name) {
            (Some(alias), _) if !by_hidden_name => names::same(alias, &written),
            (_, Some(name)) => names::ends_with(name, &written) || names::ends_with(&written, name),
            _ => false,
        };
        let is_exact = |it: &&Binding| it.alias.as_ref().or(it.name.as_ref()) == Some(&written);
        let mut named = self.bindings.iter().rev().filter(is_named);
        let last = named.next()?;
        Some(if is_exact(&last) { last } else { named.find(is_exact).unwrap_or(last) })
    }
}

impl Binding {
    pub fn new(relation: RelationId, alias: Option<Name>) -> Binding {
        Binding { relation, alias, name: None, hidden: Vec::new(), reach: Reach::Normal }
    }
}

impl<'r> Resolver<'r> {
    pub fn scope(&mut self) -> &mut Scope<'r> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// Adds what a name stands for to `inputs`.
    pub fn name(&mut self, path: &'r [Ident], inputs: &mut Vec<Input>) {
        let (Some(first), Some(last)) = (path.first(), path.last()) else { return };
        let place =
            self.place(fieldline_model::Span { start: first.span.start, end: last.span.end });
        if self.lambda_parameters.iter().any(|it| names::same(it, &first.name)) {
            return;
        }
        if path.len() > 1 && self.qualified_name(path, place, inputs) {
            return;
        }
        if let [qualifier, variable, ..] = path
            && self.qualifies_variable(&qualifier.name, &variable.name)
        {
            return self.variable(&path[1..], inputs);
        }
        let is_sequence =
            path.len() > 1 && ["nextval", "currval"].iter().any(|it| names::same(it, &last.name));
        if is_sequence || (path.len() == 1 && self.is_pseudo_column(first, place)) {
            return;
        }
        let in_query = self.scopes.iter().any(|scope| !scope.bindings.is_empty());
        let may_be_variable = !(self.rules.colon_variables && in_query);
        if may_be_variable
            && self.is_variable(first)
            && (self.rules.variables_first || !self.is_known_column(first, place))
        {
            return self.variable(path, inputs);
        }
        let column = self.column(first, place, path.len() == 1);
        let field = |input: Input| Input { transform: TransformType::Expression, ..input };
        match column {
            Some((input, _)) if path.len() == 1 => inputs.push(input),
            Some((input, true)) => inputs.push(field(input)),
            Some((input, false)) if self.rules.struct_fields => {
                self.report(Code::AssumedStruct, self.place(first.span), [first.name.clone()]);
                inputs.push(field(input).with(Certainty::Assumed));
            }
            // A constant or function of a package, or a variable declared elsewhere.
            _ if self.variables.in_block() && (path.len() > 1 || !in_query) => {}
            _ => {
                let code =
                    if path.len() == 1 { Code::UnknownColumn } else { Code::UnknownQualifier };
                self.report(code, place, [first.name.clone()]);
                inputs.push(Input::copy(self.one_of(Vec::new(), &last.name, place)));
            }
        }
    }

    /// `(x).field`, where `x` is a table or a column.
    pub fn field(&mut self, path: &'r [Ident], inputs: &mut Vec<Input>) {
        let (start, place) = (inputs.len(), self.place(path[0].span));
        if self.is_variable(&path[0]) {
            self.variable(path, inputs);
        } else if !self.qualified_name(path, place, inputs) {
            self.name(&path[..path.len() - 1], inputs);
            inputs[start..].iter_mut().for_each(|it| it.transform = TransformType::Expression);
        }
    }

    /// Resolves `table.column`, with any fields after it; false if no table has that name.
    fn qualified_name(&mut self, path: &[Ident], place: Place, inputs: &mut Vec<Input>) -> bool {
        let find = |by_hidden_name: bool| {
            self.scopes.iter().rev().find_map(|scope| {
                let mut lengths = (1..path.len().min(5)).rev();
                lengths.find_map(|length| {
                    Some((scope.binding(&path[..length], by_hidden_name)?.relation, length))
                })
            })
        };
        let found = find(false).or_else(|| find(true).filter(|_| !self.is_variable(&path[0])));
        let Some((relation, length)) = found else { return false };
        let column = &path[length];
        if self.is_row_locator(column) {
            return true;
        }
        let mut input = match self
            .lookup(relation, &column.name, place)
            .or_else(|| self.dotted(relation, &path[length..], place))
        {
            Some(found) => {
                self.attest(found.node);
                Input::copy(found.node)
            }
            // `items.name`, where the table `items` has a struct `items`.
            None if self.is_known_column(&path[0], place) => return false,
            None => self.undeclared(relation, column, place),
        };
        if path.len() > length + 1 {
            input.transform = TransformType::Expression;
        }
        inputs.push(input);
        true
    }

    /// A column with dots in its name, such as a field of ClickHouse's `Nested`.
    fn dotted(&mut self, relation: RelationId, path: &[Ident], place: Place) -> Option<Found> {
        let name = path.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(".");
        self.lookup(relation, &name.into(), place)
    }

    /// A column that its table should have, and by the known schema has not.
    fn undeclared(&mut self, relation: RelationId, column: &Ident, place: Place) -> Input {
        if matches!(self.graph[relation].rest, Rest::Table(_)) {
            let table = self.graph[relation].name.clone();
            self.report(Code::UndeclaredColumn, place, [column.name.clone(), table]);
            return Input::copy(self.base(relation, &column.name, None)).with(Certainty::Assumed);
        }
        self.report(Code::UnknownColumn, place, [column.name.clone()]);
        Input::copy(self.one_of(Vec::new(), &column.name, place))
    }

    /// Notes that the table behind a node does have that column.
    pub fn attest(&mut self, node: NodeId) {
        if matches!(self.graph[node].origin, Origin::Base { declared: true, .. }) {
            return;
        }
        let root = self.graph.root(node);
        if let Origin::Base { attested, .. } = &mut self.graph[root].origin {
            *attested = true;
        }
    }

    /// An unqualified name, and whether it is known to exist.
    fn column(&mut self, name: &'r Ident, place: Place, is_whole: bool) -> Option<(Input, bool)> {
        if !self.scope().later_items.is_empty() {
            self.read_ahead(name);
        }
        for depth in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[depth];
            let alias = match scope.alias_rule {
                AliasRule::Hidden => None,
                rule => names::get(&scope.aliases, &name.name)
                    .copied()
                    .filter(|alias| !alias.aggregates || rule != AliasRule::PlainAfterKnown),
            };
            if let Some(alias) = alias.filter(|_| self.rules.clickhouse_forms) {
                return Some((Input::copy(alias.node), true));
            }
            let found = self.column_in(depth, 0..usize::MAX, &name.name, place);
            if let Some(Found { node, sure: true }) = found {
                return Some((Input::copy(node), true));
            }
            // With no dialect to go by: nobody needs an alias to say a plain column again.
            let is_renaming = |alias: &Alias| {
                let inputs = &self.graph[alias.node].inputs;
                matches!(inputs[..], [only] if only.transform == TransformType::Direct)
            };
            let in_select_list = self.rules.any_vendor && self.scopes[depth].in_select_list;
            let is_attested = |it: Found| {
                matches!(
                    self.graph[self.graph.root(it.node)].origin,
                    Origin::Base { attested: true, .. }
                )
            };
            let is_column = |alias: &Alias| {
                found.is_some_and(|it| is_attested(it) || in_select_list && is_renaming(alias))
            };
            if let Some(alias) = alias.filter(|it| !is_column(it)) {
                let certainty =
                    if found.is_some() { Certainty::Assumed } else { Certainty::Confirmed };
                return Some((Input::copy(alias.node).with(certainty), true));
            }
            let other = self.named_value(name).or_else(|| {
                let may_be_row = is_whole && (self.rules.row_values || found.is_none());
                may_be_row.then(|| self.row(depth, name, place)).flatten()
            });
            if let Some(node) = other {
                return Some((Input::copy(node), true));
            }
            if let Some(found) = found {
                // If its own tables lack the name, it is the column that an enclosing query is known to have.
                let mut enclosing = (1..depth)
                    .filter_map(|it| self.column_in(it, 0..usize::MAX, &name.name, place));
                let certainty = if enclosing.any(|it| it.sure) {
                    Certainty::Assumed
                } else {
                    Certainty::Confirmed
                };
                return Some((Input::copy(found.node).with(certainty), false));
            }
        }
        None
    }

    /// A column among some bindings of one scope. One that is known to exist beats those that may:
    /// were both there, the engine would refuse the name.
    pub fn column_in(
        &mut self,
        depth: usize,
        bindings: std::ops::Range<usize>,
        name: &Name,
        place: Place,
    ) -> Option<Found> {
        let scope = &self.scopes[depth];
        let is_merged = |it: &&Merged| names::same(&it.name, name) && bindings.contains(&it.before);
        if let Some(merged) = scope.merged.iter().rev().find(is_merged) {
            return Some(Found { sure: true, ..merged.found });
        }
        // Candidates of the best rank so far: known, possible, last resort.
        let (mut best, mut first, mut others) = (3, None, Vec::new());
        for at in bindings.start..bindings.end.min(scope.bindings.len()) {
            let binding = &self.scopes[depth].bindings[at];
            let (relation, reach) = (binding.relation, binding.reach);
            if reach == Reach::Qualified || binding.hidden.iter().any(|it| names::same(it, name)) {
                continue;
            }
            let Some(found) = self.lookup(relation, name, place) else { continue };
            let rank = if found.sure { 0 } else { 1 + u8::from(reach == Reach::Last) };
            if rank < best {
                (best, first) = (rank, Some(found.node));
                others.clear();
            } else if rank == best {
                others.push(found.node);
            }
        }
        let mut node = first?;
        if !others.is_empty() {
            others.insert(0, node);
            node = self.one_of(others, name, place);
        }
        Some(Found { node, sure: best == 0 })
    }

    fn is_known_column(&mut self, name: &Ident, place: Place) -> bool {
        let mut depths = (0..self.scopes.len()).rev();
        depths.any(|depth| {
            self.column_in(depth, 0..usize::MAX, &name.name, place).is_some_and(|it| it.sure)
        })
    }

    /// ClickHouse's `WITH expression AS name`.
    fn named_value(&mut self, name: &Ident) -> Option<NodeId> {
        let at = self.values.iter().rposition(|it| names::same(it.name, &name.name))?;
        // A value sees only those before it.
        let later = self.values.split_off(at);
        let CteValue { value, .. } = later[0];
        let node = self.inner_value(name, value);
        self.values.extend(later);
        node
    }

    /// Makes the alias of a later select item usable now.
    fn read_ahead(&mut self, name: &Ident) {
        let key = names::key(&name.name);
        let Some(value) = self.scope().later_items.remove(&key) else { return };
        if let Some(node) = self.inner_value(name, value) {
            let aggregates = self.aggregates;
            self.scope().aliases.insert(key, Alias { node, aggregates });
        }
    }

    /// A named expression, read while another is, within the limits.
    fn inner_value(&mut self, name: &Ident, value: &'r Spanned) -> Option<NodeId> {
        let place = self.place(name.span);
        if self.value_depth == MAX_DEPTH {
            self.refuse(Code::TooDeep, place, MAX_DEPTH);
        }
        self.check_size(place);
        self.refusal.is_none().then(|| {
            self.value_depth += 1;
            let node = self.computed(Graph::NOWHERE, name.name.clone(), value);
            self.value_depth -= 1;
            node
        })
    }

    /// A table's alias used as a value, as in `to_json(t)`.
    fn row(&mut self, depth: usize, name: &Ident, place: Place) -> Option<NodeId> {
        let binding = self.scopes[depth].binding(std::slice::from_ref(name), false)?;
        let relation = binding.relation;
        // `SELECT status FROM status` more likely means a column.
        if binding.alias.is_none() && self.lookup(relation, &name.name, place).is_some() {
            return None;
        }
        let inputs = self.outputs(relation).map(|it| Input::computed(it.node)).collect();
        Some(self.graph.node(Graph::NOWHERE, Name::new_static(STAR), inputs, None))
    }

    fn is_pseudo_column(&mut self, name: &Ident, place: Place) -> bool {
        if name.quoted {
            return false;
        }
        let key = names::key(&name.name);
        let is_pseudo = match key.as_str() {
            "level" => {
                self.rules.oracle_pseudo_columns || self.scopes.iter().any(|it| it.hierarchical)
            }
            "rownum" => self.rules.oracle_pseudo_columns || self.rules.any_vendor,
            "uid" => self.rules.oracle_pseudo_columns,
            "user" => self.rules.user_function,
            "date" | "time" => self.rules.teradata_forms,
            key => functions::is_system_value(key) || self.is_row_locator(name),
        };
        is_pseudo && !self.is_known_column(name, place) && !self.scope().aliases.contains_key(&key)
    }

    fn is_row_locator(&self, name: &Ident) -> bool {
        let has_rowid = self.rules.oracle_pseudo_columns || self.rules.any_vendor;
        !name.quoted
            && (has_rowid && names::same(&name.name, "rowid") || names::same(&name.name, "ctid"))
    }
}
