//! The panel about the selected column or table.

use fieldline_graph::TableKind;
use fieldline_picture::kind_name;
use fieldline_protocol::{Details, Entry, Listing, Named};
use leptos::prelude::*;

use super::entry::{confidence, kind, link, steps};
use super::problems::problem;
use super::state::Preview;
use crate::controls::{Icon, icon_button};
use crate::language::{say, say_with, use_language};
use crate::words::Word;

pub fn details(preview: Preview) -> AnyView {
    // Only a new selection selects SQL: the caret must not jump while its place changes with typing.
    Effect::new(move |located: Option<Option<_>>| {
        let (located, details) = (located.flatten(), preview.details.read());
        let selection = preview.selection.get();
        match details.as_ref().filter(|it| Some(&it.subject.selection) == selection.as_ref()) {
            _ if selection == located => return located,
            Some(Details { place: Some(place), .. }) => preview.locate(place, false),
            None if selection.is_some() => return None,
            _ => preview.reveal.set(None),
        }
        selection
    });
    let spoken = move || preview.details.read().as_ref().map(|it| full_name(&it.subject));
    view! {
        <p class="unseen" aria-live="polite">{spoken}</p>
        {move || preview.details.get().map(|details| panel(preview, details))}
    }
    .into_any()
}

fn full_name(Named { table, selection }: &Named) -> String {
    selection.column.as_ref().map_or(table.clone(), |column| format!("{table}.{column}"))
}

fn panel(preview: Preview, details: Details) -> AnyView {
    let Named { table, selection } = &details.subject;
    let (title, owner) = match &selection.column {
        Some(column) => (column.to_string(), table.clone()),
        None => (table.clone(), kind_name(details.kind, use_language().get()).to_owned()),
    };
    let facts = [Some(owner.as_str()), details.data_type.as_deref(), details.comment.as_deref()];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let remark = match details.kind {
        TableKind::Undecided => Some(Word::Undecided),
        _ if details.incomplete => Some(Word::Incomplete),
        _ if selection.column.is_some() && details.upstream.total == 0 => Some(Word::NoUpstream),
        _ => None,
    };
    let problems = details.problems.into_iter().map(|it| problem(preview, it)).collect();
    let sections = vec![
        view! { <p class="remark">{remark.map(say)}</p> }.into_any(),
        list(problems),
        edges(preview, Word::Upstream, details.upstream),
        tables(preview, Word::Upstream, details.sources),
        edges(preview, Word::Downstream, details.downstream),
        tables(preview, Word::Downstream, details.targets),
        edges(preview, Word::Conditions, details.conditions),
    ];
    view! {
        <section class="details" aria-label=say(Word::Details)>
            <header>
                <h2>{title}</h2>
                <p title=facts.clone()>{facts.clone()}</p>
                {icon_button(Icon::Close, Word::CloseDetails, move || preview.selection.set(None))}
            </header>
            <div tabindex="0">{sections}</div>
        </section>
    }
    .into_any()
}

fn edges(preview: Preview, title: Word, Listing { entries, total, .. }: Listing) -> AnyView {
    let more = total - entries.len();
    let alike = |a: &Entry, b: &Entry| {
        (&a.target, a.kind, a.confidence, &a.steps) == (&b.target, b.kind, b.confidence, &b.steps)
    };
    let mut items: Vec<_> = entries.chunk_by(alike).map(|alike| edge(preview, alike)).collect();
    if more > 0 {
        items.push(view! { <li class="more">{say_with(Word::More, &[&more])}</li> }.into_any());
    }
    section(title, total, items)
}

/// Edges that differ only in their source.
fn edge(preview: Preview, alike: &[Entry]) -> AnyView {
    let entry = alike[0].clone();
    let sources = alike.iter().map(|entry| link(preview, entry.source.clone())).collect_view();
    let target = entry.target.selection.column.is_some().then(|| link(preview, entry.target));
    view! {
        <li class="edge">
            <div class="ends">{sources} {target.map(|it| view! { <span>"→ " {it}</span> })}</div>
            {kind(entry.kind)}
            {confidence(entry.confidence)}
            {steps(preview, entry.steps)}
        </li>
    }
    .into_any()
}

fn tables(preview: Preview, title: Word, tables: Vec<Named>) -> AnyView {
    let item = |table| view! { <li>{link(preview, table)}</li> }.into_any();
    section(title, tables.len(), tables.into_iter().map(item).collect())
}

fn section(title: Word, total: usize, items: Vec<AnyView>) -> AnyView {
    (total > 0)
        .then(|| view! { <h3>{say(title)} <span>{total}</span></h3> {list(items)} })
        .into_any()
}

fn list(items: Vec<AnyView>) -> AnyView {
    (!items.is_empty()).then(|| view! { <ul>{items}</ul> }).into_any()
}
