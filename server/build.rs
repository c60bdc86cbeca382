//! Builds the web app for the browser, and leaves it in `OUT_DIR` for `src/web.rs` to embed.

#[cfg(feature = "web")]
#[path = "build/assets.rs"]
mod assets;
#[cfg(feature = "web")]
#[path = "build/wasm.rs"]
mod wasm;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "web")]
    if let Err(error) = assets::build() {
        for line in format!("{error:#}").lines() {
            println!("cargo::error={line}");
        }
        // Cargo shows the nested compiler's messages only for a script that fails.
        std::process::exit(1);
    }
}
