//! Expands `*` as far as the columns are known, and leaves a way to find the others by name.

use std::mem;

use fieldline_model::{Code, Name, STAR, TransformType};
use regex_lite::Regex;

use super::{
    Resolver,
    graph::{Field, Input, NodeId, Place, RelationId, Rest, Role},
    scope::{Binding, Merged, Reach},
};
use crate::{
    ast::{Ident, Star},
    names::{self, NameIndex},
};

impl<'r> Resolver<'r> {
    /// Adds every column in scope to a relation, but those named.
    pub fn pass_all(&mut self, relation: RelationId, except: &[Ident], place: Place) {
        let star = Star { except: except.to_vec(), span: place.span, ..Star::default() };
        let (bindings, merged) = (self.scope().bindings.clone(), self.scope().merged.clone());
        self.pass_columns(relation, &star, &bindings, &merged);
    }

    /// Passes on the columns that a star covers; true if some of them are not known.
    fn pass_columns(
        &mut self,
        relation: RelationId,
        star: &Star,
        bindings: &[Binding],
        merged: &[Merged],
    ) -> bool {
        let place = self.place(star.span);
        let pattern =
            star.pattern.as_ref().and_then(|it| Regex::new(&format!("(?i)^(?:{it})$")).ok());
        let left_out: NameIndex = star.except.iter().map(|it| &it.name).collect();
        let is_wanted = |name: &str| {
            left_out.positions(name).next().is_none()
                && (name == STAR || pattern.as_ref().is_none_or(|it| it.is_match(name)))
        };
        let mut is_open = false;
        for (at, binding) in bindings.iter().enumerate() {
            for merged in merged.iter().rev().filter(|it| it.before == at && is_wanted(&it.name)) {
                let node = self.graph.pass(relation, &merged.name, merged.found.node);
                let role = if merged.found.sure { Role::Named } else { Role::Implied };
                self.graph
                    .add_field(relation, Field { name: merged.name.clone(), node, role, place });
            }
            if binding.reach == Reach::Qualified {
                continue;
            }
            let is_own = |path: &&Vec<Ident>| {
                let owner = self
                    .scopes
                    .iter()
                    .rev()
                    .find_map(|it| it.binding(&path[..path.len() - 1], false));
                owner.is_some_and(|it| {
                    (it.relation, &it.alias) == (binding.relation, &binding.alias)
                })
            };
            let own = star.except_qualified.iter().filter(is_own).filter_map(|path| path.last());
            let hidden: Vec<Name> =
                own.map(|it| &it.name).chain(&binding.hidden).cloned().collect();
            let is_shown =
                |name: &str| is_wanted(name) && !hidden.iter().any(|it| names::same(it, name));
            let mut has_rest = false;
            for field in self.fields(binding.relation).into_iter().filter(|it| is_shown(&it.name)) {
                has_rest |= field.role == Role::Open;
                let node = self.graph.pass(relation, &field.name, field.node);
                self.graph.add_field(relation, Field { node, place, ..field });
            }
            if has_rest {
                let left_out = star.except.iter().chain(star.rename.iter().map(|(old, _)| old));
                let except = left_out.map(|it| it.name.clone()).chain(hidden);
                self.add_star_source(relation, binding.relation, except.collect());
            }
            is_open |= has_rest;
        }
        is_open
    }

    /// Adds the columns of a `*` to a relation.
    pub fn expand_star(&mut self, relation: RelationId, star: &'r Star) {
        let (first, place) = (self.graph[relation].fields.len(), self.place(star.span));
        let Some((bindings, merged)) = self.star_sources(star) else {
            return self.struct_star(relation, star);
        };
        let is_open = self.pass_columns(relation, star, &bindings, &merged);
        for (value, name) in &star.replace {
            let node = self.computed(relation, name.name.clone(), value);
            self.replace_field(
                relation,
                first,
                name,
                Field {
                    name: name.name.clone(),
                    node,
                    role: Role::Loose,
                    place: self.place(value.span),
                },
                is_open,
            );
        }
        for (old, new) in &star.rename {
            let depth = self.scopes.len() - 1;
            let found = match &bindings[..] {
                [only] => self.lookup(only.relation, &old.name, place),
                _ => self.column_in(depth, 0..usize::MAX, &old.name, place),
            };
            let own = self.graph[relation].fields[first..]
                .iter()
                .find(|it| names::same(&it.name, &old.name));
            let inputs = own
                .map(|it| it.node)
                .or(found.map(|it| it.node))
                .map(Input::copy)
                .into_iter()
                .collect();
            let node =
                self.graph.node(relation, new.name.clone(), inputs, Some(self.place(old.span)));
            self.replace_field(
                relation,
                first,
                old,
                Field { name: new.name.clone(), node, role: Role::Loose, place },
                is_open,
            );
        }
    }

    /// Puts `field` in the place of the column `name` of the star that starts at `first`.
    fn replace_field(
        &mut self,
        relation: RelationId,
        first: usize,
        name: &Ident,
        field: Field,
        is_open: bool,
    ) {
        let relation = &mut self.graph[relation];
        relation.index = Default::default();
        match relation.fields[first..].iter_mut().find(|it| names::same(&it.name, &name.name)) {
            Some(old) => {
                let role = if old.role == Role::Named { Role::Named } else { Role::Loose };
                let replaced = mem::replace(old, Field { role, ..field }).node;
                relation.nodes.retain(|node| *node != replaced);
            }
            None if is_open => relation.fields.push(field),
            None => self.report(Code::UnknownColumn, self.place(name.span), [name.name.clone()]),
        }
    }

    /// The bindings and merged columns that a star covers; none if its qualifier is no table.
    fn star_sources(&mut self, star: &Star) -> Option<(Vec<Binding>, Vec<Merged>)> {
        if star.qualifier.is_empty() {
            let scope = self.scope();
            return Some((scope.bindings.clone(), scope.merged.clone()));
        }
        let find =
            |hidden| self.scopes.iter().rev().find_map(|it| it.binding(&star.qualifier, hidden));
        let Some(binding) = find(false).or_else(|| find(true)).cloned() else {
            return Some((vec![Binding::new(self.record(&star.qualifier)?, None)], Vec::new()));
        };
        let mut whole = Binding { hidden: Vec::new(), reach: Reach::Normal, ..binding };
        let mut keys = Vec::new();
        if self.rules.using_keys_first {
            let place = self.place(star.span);
            for name in &binding.hidden {
                let found = self.lookup(whole.relation, name, place).filter(|it| it.sure);
                keys.extend(found.map(|found| Merged { name: name.clone(), found, before: 0 }));
            }
            whole.hidden = keys.iter().map(|key| key.name.clone()).collect();
        }
        Some((vec![whole], keys))
    }

    /// `column.*`: the fields of a struct, which all count as that column.
    fn struct_star(&mut self, relation: RelationId, star: &'r Star) {
        let (place, mut inputs) = (self.place(star.span), Vec::new());
        let is_parenthesised = self.source.slice(star.span).starts_with('(');
        if self.rules.struct_fields || star.qualifier.len() > 1 || is_parenthesised {
            self.name(&star.qualifier, &mut inputs);
        } else {
            self.report(Code::UnknownQualifier, place, [star.qualifier[0].name.clone()]);
        }
        let fields = match inputs[..] {
            [only] if only.transform == TransformType::Direct => self.struct_fields(only.node),
            _ => None,
        };
        let is_wanted = |name: &Name| !star.except.iter().any(|it| names::same(&it.name, name));
        let columns = fields
            .map(|it| it.into_iter().filter(is_wanted).map(|name| (name, Role::Named)).collect());
        self.spread(
            relation,
            columns,
            inputs.iter().map(|it| Input::computed(it.node).with(it.certainty)).collect(),
            place,
        );
    }

    /// Adds columns that all come from the same inputs; with no names, an unknown number of them.
    pub fn spread(
        &mut self,
        relation: RelationId,
        columns: Option<Vec<(Name, Role)>>,
        inputs: Vec<Input>,
        place: Place,
    ) {
        let Some(columns) = columns else {
            let node = self.graph.add_column(relation, Name::new_static(STAR), inputs, place);
            return self.open_from(relation, node);
        };
        for (name, role) in columns {
            let node = self.graph.node(relation, name.clone(), inputs.clone(), Some(place));
            self.graph.add_field(relation, Field { name, node, role, place });
        }
    }

    /// Lets any unknown name of `relation` come from `node`, as after `(f(x)).*`.
    pub fn open_from(&mut self, relation: RelationId, node: NodeId) {
        let any = self.graph.relation(self.graph[relation].place);
        self.graph[any].rest = Rest::Any(node);
        self.add_star_source(relation, any, Vec::new());
    }

    fn add_star_source(&mut self, relation: RelationId, source: RelationId, except: Vec<Name>) {
        match &mut self.graph[relation].rest {
            Rest::Stars(stars) => stars.push((source, except)),
            rest => *rest = Rest::Stars(vec![(source, except)]),
        }
    }
}
