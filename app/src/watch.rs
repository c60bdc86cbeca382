//! Watches the window and the sizes of elements, for as long as a component lives.

use leptos::ev::EventDescriptor;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};

/// Handles an event wherever in the window it happens.
pub fn listen<E>(event: E, handle: impl Fn(E::EventType) + Clone + 'static)
where
    E: EventDescriptor + 'static,
    E::EventType: JsCast,
{
    Effect::new(move || {
        let listener = window_event_listener(event.clone(), handle.clone());
        on_cleanup(move || listener.remove());
    });
}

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
