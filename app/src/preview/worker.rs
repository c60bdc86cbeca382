//! Loads the worker's code once, and starts workers from memory, so a restart needs no network.

use js_sys::{Array, Uint8Array, WebAssembly};
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{MessageEvent, Response, Url, WorkerOptions, WorkerType};

pub struct Program {
    module: JsValue,
    script_url: String,
}

impl Program {
    /// Takes the files that the document's head preloads.
    pub async fn load() -> Result<Self, JsValue> {
        let fetch = |id: &str| {
            let url = document().get_element_by_id(id).and_then(|link| link.get_attribute("href"));
            url.map(|url| window().fetch_with_str(&url)).ok_or(JsValue::NULL)
        };
        let module = JsFuture::from(WebAssembly::compile_streaming(&fetch("worker-wasm")?));
        let script: Response = JsFuture::from(fetch("worker-js")?).await?.dyn_into()?;
        if !script.ok() {
            return Err(script.into());
        }
        let script = JsFuture::from(script.blob()?).await?.dyn_into()?;
        Ok(Self { module: module.await?, script_url: Url::create_object_url_with_blob(&script)? })
    }

    /// `on_reply` gets each answer, or none if the worker has failed.
    pub fn start(&self, on_reply: impl Fn(Option<Vec<u8>>) + 'static) -> Result<Worker, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = web_sys::Worker::new_with_options(&self.script_url, &options)?;
        let listener = Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| {
            let bytes = event.dyn_ref::<MessageEvent>().and_then(|it| it.data().dyn_into().ok());
            on_reply(bytes.as_ref().map(Uint8Array::to_vec));
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        worker.post_message(&self.module)?;
        Ok(Worker { worker, _listener: listener })
    }
}

/// Dropping it ends the worker, whatever it is doing.
pub struct Worker {
    worker: web_sys::Worker,
    _listener: Closure<dyn Fn(JsValue)>,
}

impl Worker {
    pub fn post(&self, message: &[u8]) -> Result<(), JsValue> {
        let bytes = Uint8Array::from(message);
        self.worker.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
