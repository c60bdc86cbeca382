// Appended to the glue that wasm-bindgen writes.
