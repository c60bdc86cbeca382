//! Indents with Tab and Enter, and lets Tab leave the editor after Escape.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlTextAreaElement};

const INDENT: &str = "  ";

/// `passing` says that Tab moves the focus on: on arrival by keyboard, and after Escape.
pub fn press(event: &KeyboardEvent, area: &HtmlTextAreaElement, passing: StoredValue<bool>) {
    let has_command = event.ctrl_key() || event.meta_key() || event.alt_key();
    // Safari ends a composition before it sends the Enter that confirms it, with this code.
    let composing = event.is_composing() || event.key_code() == 229;
    if composing || has_command || area.read_only() {
        return;
    }
    let key = event.key();
    let edit = match key.as_str() {
        "Shift" => return,
        "Tab" if passing.get_value() => return,
        "Tab" => Selected::of(area).and_then(|selected| selected.indent(area, event.shift_key())),
        "Enter" => Selected::of(area).and_then(|selected| selected.break_line()),
        _ => None,
    };
    passing.set_value(key == "Escape");
    if edit.is_some() {
        event.prevent_default();
    }
}

/// The selection, in UTF-16 units.
struct Selected {
    text: Vec<u16>,
    line_start: usize,
    start: usize,
    end: usize,
}

impl Selected {
    fn of(area: &HtmlTextAreaElement) -> Option<Self> {
        let text: Vec<_> = area.value().encode_utf16().collect();
        let (start, end) = (area.selection_start().ok()??, area.selection_end().ok()??);
        let (start, end) = (start as usize, end as usize);
        let line_break = text.get(..start)?.iter().rposition(|&unit| unit == u16::from(b'\n'));
        Some(Self { text, line_start: line_break.map_or(0, |it| it + 1), start, end })
    }

    fn break_line(&self) -> Option<()> {
        let line = String::from_utf16_lossy(&self.text[self.line_start..self.start]);
        let indent = &line[..line.len() - line.trim_start().len()];
        (!indent.is_empty()).then(|| insert(&format!("\n{indent}")))?
    }

    /// Shifts the selected lines. Without a selection, Tab inserts and Shift+Tab leaves.
    fn indent(&self, area: &HtmlTextAreaElement, back: bool) -> Option<()> {
        if self.start == self.end {
            return (!back).then(|| insert(INDENT))?;
        }
        let lines = String::from_utf16_lossy(self.text.get(self.line_start..self.end)?);
        let shift = |line: &str| match back {
            true => [INDENT, "\t", " "]
                .iter()
                .find_map(|it| line.strip_prefix(it))
                .unwrap_or(line)
                .to_owned(),
            false => format!("{INDENT}{line}"),
        };
        let shifted: String = lines.split_inclusive('\n').map(shift).collect();
        let start = self.line_start as u32;
        area.set_selection_range(start, self.end as u32).ok()?;
        insert(&shifted)?;
        area.set_selection_range(start, start + shifted.encode_utf16().count() as u32).ok()
    }
}

/// Types `text`. No other way of changing a textarea keeps its undo history.
fn insert(text: &str) -> Option<()> {
    let document = document().unchecked_into::<HtmlDocument>();
    document.exec_command_with_show_ui_and_value("insertText", false, text).ok()?.then_some(())
}
