//! Follows the size of an element.

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};

/// Keeps `size` at the inner width and height of an element, once it is mounted.
pub fn follow_size(element: impl Fn() -> Option<Element> + 'static, size: RwSignal<(f64, f64)>) {
    Effect::new(move || {
        let Some(element) = element() else { return };
        let own = element.clone();
        let measure = move || size.set((own.client_width().into(), own.client_height().into()));
        measure();
        let callback = Closure::<dyn Fn()>::new(measure);
        if let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) {
            observer.observe(&element);
            let watching = SendWrapper::new((observer, callback));
            on_cleanup(move || watching.0.disconnect());
        }
    });
}
