//! Keeps the document's SVG equal to a list of pieces, touching only those that changed.

use std::collections::HashMap;

use fieldline_picture::{Layer, Piece};
use leptos::prelude::document;
use web_sys::Element;

/// On the element around a piece, its key.
pub const KEY: &str = "data-key";

#[derive(Default)]
pub struct Surface {
    shown: HashMap<(Layer, String), Shown>,
}

struct Shown {
    element: Element,
    origin: (i32, i32),
    markup: String,
}

impl Surface {
    pub fn show(&mut self, pieces: Vec<Piece>, parent_of: impl Fn(Layer) -> Option<Element>) {
        let mut before = std::mem::take(&mut self.shown);
        for Piece { layer, key, origin, markup } in pieces {
            let key = (layer, key);
            let known = before.remove(&key);
            let Some(shown) = known.or_else(|| add(&parent_of(layer)?, &key.1)) else { continue };
            if shown.origin != origin {
                let transform = format!("translate({} {})", origin.0, origin.1);
                _ = shown.element.set_attribute("transform", &transform);
            }
            if shown.markup != markup {
                shown.element.set_inner_html(&markup);
            }
            self.shown.insert(key, Shown { origin, markup, ..shown });
        }
        before.values().for_each(|gone| gone.element.remove());
    }
}

fn add(parent: &Element, key: &str) -> Option<Shown> {
    let element = document().create_element_ns(Some("http://www.w3.org/2000/svg"), "g").ok()?;
    element.set_attribute(KEY, key).ok()?;
    parent.append_child(&element).ok()?;
    Some(Shown { element, origin: (0, 0), markup: String::new() })
}
