//! Runs the SQL engine and the layout in a Web Worker.

use wasm_bindgen::prelude::wasm_bindgen;

/// Answers one message from the page.
#[wasm_bindgen]
pub fn answer(request: &[u8]) -> Vec<u8> {
    request.to_vec()
}
