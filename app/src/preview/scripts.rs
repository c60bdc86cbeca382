//! The tabs, the editor under them, and notices about the text.

use fieldline_model::Name;
use fieldline_protocol::SCHEMA_FILE;
use leptos::ev::ClipboardEvent;
use leptos::prelude::*;

use super::draft::{Document, Draft, Origin};
use super::files::{Files, MOST_EDITABLE_BYTES, MOST_MEGABYTES};
use super::state::{Notice, Preview};
use crate::controls::{Icon, icon, icon_button, text_button};
use crate::editor::{Editor, Reveal, Sheet};
use crate::language::{say, say_with, use_language};
use crate::words::Word;

/// How much is shown of a file that is too large to edit.
const SHOWN_BYTES: usize = 64 << 10;

pub fn scripts(preview: Preview, files: Files) -> AnyView {
    let Preview { draft, problems, reveal, .. } = preview;
    let language = use_language();
    let sheet = Memo::new(move |_| sheet(&draft.read(), language.get()));
    let open = Memo::new(move |_| draft.read().open.clone());
    let underlines = Memo::new(move |_| {
        let (open, problems) = (open.get(), problems.read());
        let own = problems.iter().filter(|problem| problem.place.file == open);
        own.map(|problem| (problem.place.span, problem.severity)).collect::<Vec<_>>()
    });
    let on_input = Callback::new(move |text| draft.write().edit(text));
    let paste = move |event: ClipboardEvent| {
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        let is_script = open.get_untracked() != SCHEMA_FILE;
        if let Some(text) = text.filter(|text| is_script && text.len() > MOST_EDITABLE_BYTES) {
            event.prevent_default();
            files.open_pasted(&text);
        }
    };
    view! {
        {tabs(preview, open)}
        {notices(preview, Memo::new(move |_| sheet.read().read_only))}
        <div class="editing" on:paste=paste>
            <Editor sheet underlines reveal on_input />
            <p id="tab-hint" class="keys">{say(Word::TabHint)}</p>
        </div>
    }
    .into_any()
}

fn sheet(draft: &Draft, language: fieldline_model::Language) -> Sheet {
    let document = draft.find(&draft.open);
    let text = document.map_or(&draft.schema, |document| &document.text);
    let is_opened = document.is_some_and(|document| document.origin == Origin::Opened);
    let read_only = is_opened && text.len() > MOST_EDITABLE_BYTES;
    let (label, hint) =
        document.map_or((Word::Schema, Word::SchemaHint), |_| (Word::Sql, Word::SqlHint));
    Sheet {
        name: draft.open.clone(),
        text: if read_only {
            text[..text.floor_char_boundary(SHOWN_BYTES)].into()
        } else {
            text.clone()
        },
        dialect: draft.dialect,
        read_only,
        label: label.said_in(language),
        hint: hint.said_in(language),
    }
}

fn tabs(preview: Preview, open: Memo<Name>) -> AnyView {
    let draft = preview.draft;
    let names = Memo::new(move |_| {
        draft.read().documents.iter().map(|document| document.name.clone()).collect::<Vec<_>>()
    });
    let script_tab = move |name: Name| {
        let (own, closed) = (name.clone(), name.clone());
        let close_label = move || say_with(Word::CloseScript, &[&own]);
        view! {
            <div class="tab">
                {tab(preview, open, name.clone(), name.to_string().into_any())}
                <button class="quiet close" on:click=move |_| draft.write().close(&closed)>
                    {icon(Icon::Close)}
                    <span class="unseen">{close_label}</span>
                </button>
            </div>
        }
    };
    let add = move || {
        draft.write().add(Document::blank());
        preview.reveal.set(Some(Reveal { span: Default::default(), focus: true }));
    };
    let has_schema = Memo::new(move |_| !draft.read().schema.trim().is_empty());
    let schema_title =
        view! { {say(Word::Schema)} {move || has_schema.get().then(|| icon(Icon::Check))} };
    view! {
        <div class="tabs" role="group" aria-label=say(Word::Scripts)>
            <div class="strip">
                <For each=move || names.get() key=Name::clone children=script_tab />
            </div>
            {icon_button(Icon::Plus, Word::NewScript, add)}
            <div class="tab schema">{tab(preview, open, SCHEMA_FILE.into(), schema_title.into_any())}</div>
        </div>
    }
    .into_any()
}

fn tab(preview: Preview, open: Memo<Name>, name: Name, title: AnyView) -> AnyView {
    let (button, own) = (NodeRef::<leptos::html::Button>::new(), name.clone());
    let is_open = Memo::new(move |_| *open.read() == own);
    Effect::new(move || {
        if let Some(tab) = button.get().filter(|_| is_open.get()).and_then(|it| it.parent_element())
        {
            tab.scroll_into_view_with_bool(false);
        }
    });
    view! {
        <button
            node_ref=button
            class="quiet"
            aria-pressed=move || is_open.get().to_string()
            on:click=move |_| preview.draft.write().open = name.clone()
        >
            {title}
        </button>
    }
    .into_any()
}

fn notices(Preview { draft, notice, .. }: Preview, read_only: Memo<bool>) -> AnyView {
    let aside = Memo::new(move |_| draft.read().aside.len());
    let set_aside = move || {
        let restore = text_button(Word::Restore, move || draft.write().restore());
        let discard = text_button(Word::Discard, move || draft.write().aside.clear());
        bar(say_with(Word::SetAside, &[&aside.get()]), vec![restore, discard])
    };
    let failure = move |what| {
        let message = match what {
            Notice::TooLarge(name) => say_with(Word::TooLarge, &[&name, &MOST_MEGABYTES]),
            Notice::Unreadable(name) => say_with(Word::Unreadable, &[&name]),
            Notice::NotKept => say_with(Word::NotKept, &[]),
            Notice::NotSaved => say_with(Word::NotSaved, &[]),
        };
        bar(message, vec![text_button(Word::Dismiss, move || notice.set(None))])
    };
    view! {
        <div role="status">
            {move || (aside.get() > 0).then(set_aside)}
            {move || read_only.get().then(|| bar(say_with(Word::ReadOnly, &[]), Vec::new()))}
            {move || notice.get().map(failure)}
        </div>
    }
    .into_any()
}

fn bar(message: String, buttons: Vec<AnyView>) -> AnyView {
    view! { <div class="notice"><p>{message}</p>{buttons}</div> }.into_any()
}
