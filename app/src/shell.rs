//! The document around the app, which only the server renders.

use leptos::nonce::use_nonce;
use leptos::prelude::*;

use crate::App;

/// The URLs of the built files, each with a hash of its content in the name.
#[derive(Clone, Copy, Debug)]
pub struct Assets {
    pub style: &'static str,
    pub app_js: &'static str,
    pub app_wasm: &'static str,
    pub worker_js: &'static str,
    pub worker_wasm: &'static str,
}

/// The whole HTML document.
pub fn shell(_options: LeptosOptions, assets: Assets) -> impl IntoView {
    let Assets { style, app_js, app_wasm, .. } = assets;
    let start = format!(
        "import init, {{ hydrate }} from {app_js:?}; await init({{ module_or_path: {app_wasm:?} }}); hydrate();"
    );
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <link rel="stylesheet" href=style />
                <script type="module" nonce=use_nonce() inner_html=start />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}
