//! Writes a whole scene as an SVG file that needs no other file.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::svg::markup;
use crate::{Layer, MARKERS, Piece, Scene};

const RULES: &str = include_str!("../../../style/picture.css");
const THEME: &str = include_str!("../../../style/theme.css");
const MARGIN: i32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

impl Scene {
    pub fn document(&self, theme: Theme) -> String {
        let (width, height) = (self.width + 2 * MARGIN, self.height + 2 * MARGIN);
        let dimmed = if self.dimmed { " dimmed" } else { "" };
        let pieces = self.pieces(None);
        markup(|out| {
            let size = format_args!(r#"width="{width}" height="{height}""#);
            write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} "#)?;
            writeln!(out, r#"viewBox="0 0 {width} {height}" class="picture{dimmed}">"#)?;
            writeln!(out, "<style>{}</style>\n<defs>{MARKERS}</defs>", rules(theme))?;
            writeln!(out, r#"<rect class="backdrop" {size}/>"#)?;
            for layer in [Layer::Links, Layer::LitLinks, Layer::Cards] {
                for Piece { origin, markup, .. } in pieces.iter().filter(|it| it.layer == layer) {
                    let (x, y) = (origin.0 + MARGIN, origin.1 + MARGIN);
                    writeln!(out, r#"<g transform="translate({x} {y})">{markup}</g>"#)?;
                }
            }
            writeln!(out, "</svg>")
        })
    }
}

/// The page's rules with their variables filled in, since few image editors know `var()`.
fn rules(theme: Theme) -> String {
    let light = THEME.split("@media").next().unwrap_or(THEME);
    let declarations = if theme == Theme::Dark { THEME } else { light }.lines();
    // The dark values stand last, and the first replacement wins.
    let variables = declarations
        .rev()
        .filter_map(|line| line.trim().strip_prefix("--")?.strip_suffix(';')?.split_once(": "));
    variables.fold(RULES.to_owned(), |rules, (name, value)| {
        rules.replace(&format!("var(--{name})"), value)
    })
}
