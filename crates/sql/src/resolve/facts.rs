//! Follows the graph from each output back to base columns, and writes down the facts.

use std::mem;

use fieldline_model::{
    Code, Column, ColumnLineage, IndirectKind, IndirectLineage, Name, RelationKind, STAR,
    Statement, TransformType, Via,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Output, Resolver,
    graph::{Certainty, Field, Input, NodeId, Origin, Place, RelationId, Rest, Use},
};

/// An edge lists at most this many hops, those nearest its target.
const MAX_VIA: usize = 100;

/// One way from an output to a node.
#[derive(Clone, Copy)]
struct Path {
    node: NodeId,
    transform: TransformType,
    certainty: Certainty,
    /// The relation that users see this part of the way in.
    within: RelationId,
    /// The expression to quote, and whether it does more than copy.
    expression: Option<(Place, bool)>,
    /// The latest hop of the way in [`Walk::hops`], and the number of hops.
    hop: (u32, u32),
}

/// Room that the walks of one statement share.
#[derive(Default)]
pub struct Walk {
    stack: Vec<Path>,
    ends: Vec<Path>,
    /// A node, the relation that it is seen in, and the hop before.
    hops: Vec<(NodeId, RelationId, u32)>,
    texts: FxHashMap<(u32, u32, u32), Name>,
    reported: FxHashSet<NodeId>,
}

impl Resolver<'_> {
    /// Fills in the lineage of one output.
    pub fn facts(&mut self, output: &Output, statement: &mut Statement) {
        let relations = self.reachable(output.relation);
        let mut sources: Vec<Name> = (relations.iter().map(|it| &self.graph[*it]))
            .filter(|relation| matches!(relation.rest, Rest::Table(_)))
            .map(|relation| relation.name.clone())
            .collect();
        let fields = self.fields(output.relation);
        statement.column_lineages.reserve(fields.len());
        for field in &fields {
            self.edges(output.relation, field, &mut statement.column_lineages);
            self.check_size(field.place);
            if self.refusal.is_some() {
                return;
            }
        }
        statement.indirect_lineages = self.indirect(&relations);
        let mut feeding =
            statement.column_lineages.iter().filter_map(|it| it.source_table.as_ref()).peekable();
        while let Some(table) = feeding.next() {
            sources.extend((feeding.peek() != Some(&table)).then(|| table.clone()));
        }
        sources.sort_unstable();
        sources.dedup();
        statement.source_tables = sources;
        statement.target_columns = self.target_columns(output, &fields);
        if self.graph.detailed {
            statement.detail = Some(Box::new(self.detail(output, statement)));
        }
    }

    /// The relations that `start` reads, at any distance, in the order written.
    pub fn reachable(&mut self, start: RelationId) -> Vec<RelationId> {
        let (walk, mut stack, mut found) = (self.graph.next_walk(), vec![start], Vec::new());
        while let Some(relation) = stack.pop() {
            if mem::replace(&mut self.graph[relation].visit, walk) != walk {
                found.push(relation);
                stack.extend(self.graph[relation].reads.iter().rev());
            }
        }
        found
    }

    /// Gives `to` the tables and keys behind `from`, and returns the base columns behind `node`.
    pub fn summarise(&mut self, node: NodeId, from: RelationId, to: RelationId) -> Vec<Input> {
        let relations = self.reachable(from);
        for relation in &relations {
            if matches!(self.graph[*relation].rest, Rest::Table(_)) {
                self.graph.read(to, *relation);
            }
        }
        self.graph[to].uses = self.base_uses(&relations);
        let walk = self.graph.next_walk();
        self.trace(node, to, walk);
        self.walk
            .ends
            .iter()
            .map(|it| Input { node: it.node, transform: it.transform, certainty: it.certainty })
            .collect()
    }

    fn target_columns(&mut self, output: &Output, fields: &[Field]) -> Vec<Column> {
        let schema = output.target.as_ref().and_then(|it| it.schema.as_ref());
        let declared = |name: &str| schema.and_then(|it| Some(&it.columns[it.position(name)?]));
        let mut columns: Vec<Column> = (fields.iter())
            .map(|field| Column {
                name: field.name.clone(),
                data_type: declared(&field.name)
                    .map_or_else(|| self.type_name(field.node), |it| it.type_name.clone()),
                comment: declared(&field.name).and_then(|it| it.comment.clone()),
                span: Some(self.graph.locate(field.place)),
            })
            .collect();
        if let Some(schema) = schema.filter(|_| output.lists_schema) {
            let mut spans: FxHashMap<Name, _> =
                columns.into_iter().map(|it| (it.name, it.span)).collect();
            let listed = schema.columns.iter().filter_map(|column| {
                let span = spans.remove(&column.name);
                let (name, data_type, comment) =
                    (column.name.clone(), column.type_name.clone(), column.comment.clone());
                (name != STAR || span.is_some()).then_some(Column {
                    name,
                    data_type,
                    comment,
                    span: span.flatten(),
                })
            });
            columns = listed.collect();
        }
        columns
    }

    /// A copied column keeps its type as its table spells it.
    pub fn type_name(&self, node: NodeId) -> Option<Name> {
        let mut inner = node;
        // An output is made before the column that feeds it.
        if let [only] = self.graph[node].inputs[..] {
            inner = if only.transform == TransformType::Direct { only.node } else { node };
        }
        let root = &self.graph[self.graph.root(inner)];
        match &self.graph[root.relation].rest {
            Rest::Table(Some(table)) => {
                table.columns[table.position(&root.name)?].type_name.clone()
            }
            _ => self.graph[node].data_type.name(),
        }
    }

    fn edges(&mut self, output: RelationId, field: &Field, edges: &mut Vec<ColumnLineage>) {
        let walk = self.graph.next_walk();
        self.walk.hops.clear();
        self.trace(field.node, output, walk);
        let ends = mem::take(&mut self.walk.ends);
        // Two nodes can be one column: one that is undecided, or was read by an earlier statement.
        let mut positions = FxHashMap::default();
        for path in &ends {
            let (source_table, source_column, candidates) = self.source(path.node, field.place);
            let place = path.expression.map_or(field.place, |it| it.0);
            let span = self.graph.locate(place);
            let edge = ColumnLineage {
                source_table,
                source_column,
                target_column: field.name.clone(),
                transform_type: path.transform,
                expression: path.expression.map_or(Name::new_static(STAR), |_| self.quote(place)),
                line: self.lines.line(span.start),
                span,
                confidence: path.certainty.min(self.certainty(path.node)).confidence(),
                candidates,
                via: self.via(path.hop.0),
            };
            self.graph.size += 1 + edge.via.len();
            let position = match ends.len() {
                1 => edges.len(),
                _ => *positions
                    .entry((edge.source_table.clone(), edge.source_column.clone()))
                    .or_insert(edges.len()),
            };
            match edges.get_mut(position) {
                Some(known) if known.transform_type < edge.transform_type => *known = edge,
                Some(_) => {}
                None => edges.push(edge),
            }
        }
        self.walk.ends = ends;
    }

    /// Puts in `walk.ends` each base or undecided column behind a node. A node is passed again only
    /// with a stronger transform, so each is passed at most five times a walk.
    fn trace(&mut self, start: NodeId, within: RelationId, walk: u32) {
        self.walk.ends.clear();
        let (transform, certainty) = (TransformType::Direct, Certainty::Confirmed);
        self.walk.stack.push(Path {
            node: start,
            transform,
            certainty,
            within,
            expression: None,
            hop: (0, 0),
        });
        while let Some(mut path) = self.walk.stack.pop() {
            let visit = &mut self.graph[path.node].visit;
            if visit.0 == walk && visit.1 >= path.transform {
                continue;
            }
            *visit = (walk, path.transform);
            if self.graph[path.node].origin == Origin::Undecided
                && let Some(node) = self.deduced(path.node)
            {
                self.walk.stack.push(Path {
                    node,
                    certainty: path.certainty.min(Certainty::Assumed),
                    ..path
                });
                continue;
            }
            let node = &self.graph[path.node];
            if !matches!(node.origin, Origin::Derived | Origin::Passed) {
                self.walk.ends.push(path);
                continue;
            }
            if node.origin == Origin::Derived && self.graph[node.relation].kind.is_some() {
                path.within = node.relation;
            }
            for Input { node: next, transform, certainty } in node.inputs.iter().rev().copied() {
                let mut onward = Path {
                    node: next,
                    transform: transform.max(path.transform),
                    certainty: certainty.min(path.certainty),
                    ..path
                };
                if let Some(place) = node.place {
                    let computes = transform != TransformType::Direct;
                    let is_inner = path.expression.is_some();
                    if path.expression.is_none_or(|(_, computed)| computes && !computed) {
                        onward.expression = Some((place, computes));
                    }
                    let is_inner =
                        is_inner || self.graph[path.within].kind != Some(RelationKind::Output);
                    if is_inner
                        && (computes || node.name != self.graph[next].name)
                        && (path.hop.1 as usize) < MAX_VIA
                    {
                        self.walk.hops.push((path.node, path.within, path.hop.0));
                        onward.hop = (self.walk.hops.len() as u32, path.hop.1 + 1);
                    }
                }
                self.walk.stack.push(onward);
            }
        }
    }

    fn via(&mut self, mut hop: u32) -> Vec<Via> {
        let mut via = Vec::new();
        while let Some((node, within, before)) =
            hop.checked_sub(1).map(|at| self.walk.hops[at as usize])
        {
            let place = self.graph[node].place.unwrap_or_default();
            let relation = self.graph[within].name.clone();
            let is_scalar = self.graph[within].fields.is_empty();
            let column = if is_scalar { relation.clone() } else { self.graph[node].name.clone() };
            via.push(Via {
                relation,
                column,
                expression: self.quote(place),
                span: self.graph.locate(place),
            });
            hop = before;
        }
        via
    }

    /// The text at a place. Every edge of a long expression shares one copy.
    pub fn quote(&mut self, place: Place) -> Name {
        if place.span.range().len() < 256 {
            return self.graph.text(place);
        }
        let key = (place.source, place.span.start, place.span.end);
        self.walk.texts.entry(key).or_insert_with(|| self.graph.text(place)).clone()
    }

    /// The candidates of an undecided column, without the stars that they pass through.
    fn candidates(&self, node: NodeId) -> Vec<NodeId> {
        let (mut found, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![node]);
        while let Some(node) = stack.pop() {
            match self.graph[node].origin {
                _ if !seen.insert(node) => {}
                Origin::Undecided => stack.extend(
                    self.graph[node].inputs.iter().rev().map(|it| self.graph.root(it.node)),
                ),
                _ => found.push(node),
            }
        }
        found
    }

    /// The only candidate that the statement shows to exist. Were the column in another as well,
    /// the engine would refuse the unqualified name.
    pub fn deduced(&self, node: NodeId) -> Option<NodeId> {
        let candidates = self.candidates(node);
        let exists = |it: &&NodeId| {
            !matches!(self.graph[**it].origin, Origin::Base { attested: false, declared: false })
        };
        let mut existing = candidates.iter().filter(exists);
        let only = existing.next().filter(|_| existing.next().is_none())?;
        matches!(self.graph[*only].origin, Origin::Base { .. }).then_some(*only)
    }

    fn certainty(&self, end: NodeId) -> Certainty {
        match self.graph[end].origin {
            Origin::Base { declared: true, .. } => Certainty::Confirmed,
            Origin::Base { .. } if self.graph[end].name == STAR => Certainty::Assumed,
            Origin::Base { .. } => Certainty::Stated,
            _ => Certainty::Doubtful,
        }
    }

    /// The table, column and candidate tables of the end of a path. What is not known of it is
    /// reported, once.
    fn source(&mut self, end: NodeId, place: Place) -> (Option<Name>, Name, Vec<Name>) {
        let node = &self.graph[end];
        let (name, own_place) = (node.name.clone(), node.place);
        if node.origin != Origin::Undecided {
            let table = &self.graph[node.relation];
            let is_file =
                table.kind == Some(RelationKind::Dataset(fieldline_model::DatasetKind::File));
            let table = table.name.clone();
            if name == STAR && !is_file && self.walk.reported.insert(end) {
                self.report(Code::UnexpandedStar, place, [table.clone()]);
            }
            return (Some(table), name, Vec::new());
        }
        let relations = self
            .candidates(end)
            .into_iter()
            .map(|it| self.graph[self.graph[it].relation].name.clone());
        let mut tables: Vec<Name> = relations.filter(|name| !name.is_empty()).collect();
        tables.sort_unstable();
        tables.dedup();
        if !self.graph[end].inputs.is_empty() && self.walk.reported.insert(end) {
            self.report(
                Code::AmbiguousColumn,
                own_place.unwrap_or(place),
                [name.clone(), tables.join(", ").into()],
            );
        }
        (None, name, tables)
    }

    /// The keys of some relations, each followed back to its base columns.
    fn base_uses(&mut self, relations: &[RelationId]) -> Vec<Use> {
        let uses: Vec<Use> =
            relations.iter().flat_map(|it| &self.graph[*it].uses).copied().collect();
        let mut found = Vec::with_capacity(uses.len());
        for kind in
            [IndirectKind::Join, IndirectKind::Filter, IndirectKind::GroupBy, IndirectKind::Sort]
        {
            let walk = self.graph.next_walk();
            for used in uses.iter().filter(|it| it.kind == kind) {
                self.trace(used.node, super::Graph::NOWHERE, walk);
                found.extend(self.walk.ends.iter().map(|end| Use { node: end.node, ..*used }));
            }
        }
        found
    }

    fn indirect(&mut self, relations: &[RelationId]) -> Vec<IndirectLineage> {
        let uses = self.base_uses(relations);
        let mut edges = Vec::with_capacity(uses.len());
        let mut seen = FxHashSet::with_capacity_and_hasher(uses.len(), Default::default());
        for Use { node, kind, place } in uses {
            let (source_table, source_column, _) = self.source(node, place);
            // Each mention of an undecided name has a node of its own.
            let column = if source_table.is_some() { Ok(node) } else { Err(source_column.clone()) };
            if seen.insert((column, kind)) {
                let (expression, span) = (self.quote(place), self.graph.locate(place));
                edges.push(IndirectLineage { source_table, source_column, kind, expression, span });
            }
        }
        edges
    }
}
