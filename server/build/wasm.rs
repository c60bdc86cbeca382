//! Compiles the browser's crates to WASM, with a nested `cargo build`.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
/// What Cargo sets for this script, and would mislead the compilers and scripts of another target.
const INHERITED: &[&str] = &[
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_MANIFEST_",
    "CARGO_PKG_",
    "CLIPPY_ARGS",
    "OUT_DIR",
    "RUSTC_WORKSPACE_WRAPPER",
];

/// Builds the packages, and returns the WASM file of each.
pub fn compile<const N: usize>(
    packages: [&str; N],
    workspace: &Path,
    out_dir: &Path,
    release: bool,
) -> Result<[PathBuf; N]> {
    require_target()?;
    let profile = if release { "wasm-release" } else { "wasm-dev" };
    let target_dir = target_dir(out_dir);
    let mut cargo = Command::new(env::var_os("CARGO").context("CARGO is not set")?);
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if INHERITED.iter().any(|prefix| name.starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
        .current_dir(workspace)
        .args(["build", "--lib", "--target", TARGET, "--profile", profile])
        .args(packages.map(|package| format!("--package={package}")))
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        // Flags for the native target do not suit WASM; this overrides every source of them.
        .env("CARGO_ENCODED_RUSTFLAGS", "");
    ensure!(cargo.status().context("cannot run cargo")?.success(), "the WASM build failed");

    let folder = target_dir.join(TARGET).join(profile);
    let modules = packages.map(|package| folder.join(package.replace('-', "_") + ".wasm"));
    for module in &modules {
        for path in sources(module, &target_dir)? {
            watch(&path);
        }
    }
    watch(&workspace.join("Cargo.toml"));
    watch(&workspace.join("Cargo.lock"));
    Ok(modules)
}

/// Runs this script again when the file, or anything in the folder, changes.
pub fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn require_target() -> Result<()> {
    let rustc = env::var_os("RUSTC").context("RUSTC is not set")?;
    let printed =
        Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir(),
        "the web app needs Rust's {TARGET} target. Add it with:\n    rustup target add {TARGET}\n\
         Or build without the web app, with --no-default-features."
    );
    Ok(())
}

/// The outer build locks its own folder, and `OUT_DIR` differs between `build`, `test` and
/// `clippy`. A folder beside Cargo's `build` folder serves them all, and `cargo clean` removes it.
fn target_dir(out_dir: &Path) -> PathBuf {
    let build = out_dir.ancestors().find(|folder| folder.ends_with("build"));
    build.and_then(Path::parent).unwrap_or(out_dir).join("web")
}

/// The files that went into a module, from Cargo's Makefile rule for it, and their manifests.
fn sources(module: &Path, target_dir: &Path) -> Result<BTreeSet<PathBuf>> {
    let rule = fs::read_to_string(module.with_extension("d"))?;
    let (_, inputs) = rule.split_once(": ").context("Cargo's dep-info file has no rule")?;
    let inputs = inputs.trim().replace("\\ ", "\0");
    let files = inputs.split(' ').map(|path| PathBuf::from(path.replace('\0', " ")));
    let mut sources = BTreeSet::new();
    // A generated file is newer than this run, and would cause another.
    for file in files.filter(|file| !file.starts_with(target_dir)) {
        let mut manifests = file.ancestors().map(|folder| folder.join("Cargo.toml"));
        sources.extend(manifests.find(|manifest| manifest.is_file()));
        sources.insert(file);
    }
    Ok(sources)
}
