//! Fills in templates and variables before the SQL is read.

mod jinja;
mod variables;

use std::sync::Arc;

use crate::{Options, ast::Problem, dialect::Rules, source::Source};

/// The text that a database would be sent, as far as the values are known.
pub fn expand(text: &str, options: &Options) -> (Arc<Source>, Option<Problem>) {
    let written = Source::new(text, Rules::of(options.dialect));
    let (rendered, problem) = jinja::render(&written, &options.variables);
    let rendered = rendered.unwrap_or(written);
    (variables::substitute(&rendered, &options.variables).unwrap_or(rendered), problem)
}
