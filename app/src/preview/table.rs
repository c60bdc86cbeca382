//! The lineage as a table with a row for each edge, a page at a time.

use fieldline_protocol::{Entry, Mode, PAGE_ROWS};
use leptos::prelude::*;

use super::entry::{confidence, kind, link, steps};
use super::state::Preview;
use crate::controls::{Icon, icon_button};
use crate::language::{say, say_with};
use crate::words::Word;

pub fn table(preview: Preview) -> AnyView {
    let Preview { listing, mode, .. } = preview;
    let turn = move |pages: isize| {
        if let Mode::Table { page, .. } = &mut *mode.write() {
            *page = (listing.read_untracked().skipped / PAGE_ROWS).saturating_add_signed(pages);
        }
    };
    let filter = move |event| mode.set(Mode::Table { filter: event_target_value(&event), page: 0 });
    let position = move || {
        listing.with(|it| match it.total {
            0 => say_with(Word::NoMatch, &[]),
            total => {
                say_with(Word::Rows, &[&(it.skipped + 1), &(it.skipped + it.entries.len()), &total])
            }
        })
    };
    let is_one_page = move || listing.read().total <= PAGE_ROWS;
    let headings =
        [Word::Source, Word::Target, Word::Transform, Word::Expression, Word::Confidence];
    let headings = headings.map(|word| view! { <th scope="col">{say(word)}</th> });
    let rows = move || listing.get().entries.into_iter().map(|it| row(preview, it)).collect_view();
    view! {
        <div class="listing">
            <header>
                <input type="search" aria-label=say(Word::Filter) placeholder=say(Word::Filter) on:input=filter />
                <p>{position}</p>
                <div hidden=is_one_page>
                    {icon_button(Icon::Previous, Word::PreviousPage, move || turn(-1))}
                    {icon_button(Icon::Next, Word::NextPage, move || turn(1))}
                </div>
            </header>
            <div class="rows">
                <table>
                    <thead><tr>{headings}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </div>
    }
    .into_any()
}

fn row(preview: Preview, entry: Entry) -> AnyView {
    let ends = [&entry.source, &entry.target].map(|end| Some(end.selection.clone()));
    let is_selected = move || ends.contains(&preview.selection.read());
    let cells = [
        link(preview, entry.source),
        link(preview, entry.target),
        kind(entry.kind),
        steps(preview, entry.steps),
        confidence(entry.confidence),
    ];
    view! { <tr class:selected=is_selected>{cells.map(|cell| view! { <td>{cell}</td> })}</tr> }
        .into_any()
}
