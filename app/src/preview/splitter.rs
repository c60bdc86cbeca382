//! The bar between the two panes, which can be dragged or moved with the arrow keys.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;
use web_sys::Element;

use crate::language::say;
use crate::words::Word;

/// The left pane's share of the window, in percent.
pub const FIRST_SHARE: f64 = 34.0;
const SHARES: (f64, f64) = (15.0, 80.0);

pub fn splitter(share: RwSignal<f64>) -> AnyView {
    let set = move |percent: f64| share.set(percent.clamp(SHARES.0, SHARES.1));
    let press = |event: PointerEvent| {
        event.prevent_default();
        _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
    };
    let drag = move |event: PointerEvent| {
        let bar: Element = event_target(&event);
        let panes = bar.parent_element().filter(|_| bar.has_pointer_capture(event.pointer_id()));
        if let Some(panes) = panes {
            set(100.0 * f64::from(event.client_x()) / f64::from(panes.client_width().max(1)));
        }
    };
    let key = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => set(share.get_untracked() - 2.0),
        "ArrowRight" => set(share.get_untracked() + 2.0),
        _ => {}
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-orientation="vertical"
            aria-label=say(Word::Resize)
            aria-valuenow=move || share.get() as u32
            on:pointerdown=press
            on:pointermove=drag
            on:keydown=key
        />
    }
    .into_any()
}
