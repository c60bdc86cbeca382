//! The pane with the lineage, or with the reason why there is none.

use fieldline_protocol::Mode;
use leptos::prelude::*;

use super::examples::{EXAMPLES, Example};
use super::state::{Preview, Status};
use super::table::table;
use crate::controls::text_button;
use crate::graph::Graph;
use crate::language::say;
use crate::words::Word;

#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Blank,
    NoLineage,
    Failed(Word),
}

pub fn output(preview: Preview) -> AnyView {
    let Preview { scene, view, selection, status, summary, .. } = preview;
    let is_table = Memo::new(move |_| *preview.mode.read() != Mode::Graph);
    let gap = Memo::new(move |last: Option<&Option<Gap>>| match status.get() {
        Status::Failed(reason) => Some(Gap::Failed(reason)),
        _ if preview.draft.read().is_blank() => Some(Gap::Blank),
        _ if summary.read().tables > 0 => None,
        Status::Ready => Some(Gap::NoLineage),
        _ => last.copied().flatten().filter(|gap| *gap == Gap::NoLineage),
    });
    let progress = move || match status.get() {
        Status::Loading => Some(say(Word::Loading)),
        Status::Working => Some(say(Word::Working)),
        Status::Ready | Status::Failed(_) => None,
    };
    view! {
        <section class="output" aria-label=say(Word::Lineage)>
            <div class="layer" class:away=move || is_table.get() || gap.read().is_some()>
                <Graph scene view selection />
            </div>
            <div class="layer" class:away=move || !is_table.get() || gap.read().is_some()>
                {move || is_table.get().then(|| table(preview))}
            </div>
            {move || gap.get().map(|gap| message(preview, gap))}
            {move || progress().map(|word| view! { <p class="progress">{word}</p> })}
        </section>
    }
    .into_any()
}

fn message(preview: Preview, gap: Gap) -> AnyView {
    let example = |it: &'static Example| text_button(it.title, move || it.show(preview));
    let (title, hint, buttons) = match gap {
        Gap::Blank => (Word::Empty, Some(Word::EmptyHint), EXAMPLES.iter().map(example).collect()),
        Gap::NoLineage => (Word::NoLineage, Some(Word::NoLineageHint), Vec::new()),
        Gap::Failed(reason) => {
            (reason, None, vec![text_button(Word::Retry, move || preview.retry.notify())])
        }
    };
    view! {
        <div class="layer message" role=matches!(gap, Gap::Failed(_)).then_some("alert")>
            <h2>{say(title)}</h2>
            <p>{hint.map(say)}</p>
            <div class="buttons">{buttons}</div>
        </div>
    }
    .into_any()
}
