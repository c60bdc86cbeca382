//! The bar at the top of every page, and the page for an unknown address.

use leptos::prelude::*;
use leptos_router::components::A;

use crate::controls::{Icon, icon};
use crate::language::{say, switch, use_language};
use crate::words::Word;

#[component]
pub fn Navigation() -> impl IntoView {
    let language = use_language();
    view! {
        <header class="navigation">
            <h1>{icon(Icon::Logo)} "Fieldline"</h1>
            <nav>
                <A href="/preview">{say(Word::Preview)}</A>
            </nav>
            <p class="private">{icon(Icon::Lock)} {say(Word::Private)}</p>
            <button class="quiet" on:click=move |_| switch(language)>
                {icon(Icon::Globe)}
                {say(Word::OtherLanguage)}
            </button>
        </header>
    }
    .into_any()
}

#[component]
pub fn NotFound() -> impl IntoView {
    view! {
        <main class="message">
            <h2>{say(Word::NotFound)}</h2>
            <A href="/preview">{say(Word::ToPreview)}</A>
        </main>
    }
    .into_any()
}
