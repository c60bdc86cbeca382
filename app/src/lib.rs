//! The pages of Fieldline, rendered on the server and hydrated in the browser.

#[cfg(feature = "ssr")]
mod shell;

use leptos::prelude::*;
use leptos_router::components::{Redirect, Route, Router, Routes};
use leptos_router::path;

#[cfg(feature = "ssr")]
pub use shell::{Assets, shell};

/// Everything inside `<body>`.
#[component]
pub fn App() -> impl IntoView {
    view! {
        <Router>
            <Routes fallback=|| "Not found">
                <Route path=path!("/") view=|| view! { <Redirect path="/preview" /> } />
                <Route path=path!("/preview") view=|| view! { <textarea aria-label="SQL" /> } />
            </Routes>
        </Router>
    }
}
