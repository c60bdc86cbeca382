// Appended to the glue that wasm-bindgen writes, which defines `initSync` and `answer`.
// The first message is the compiled module, so that a restart needs no network. A trap is left
// uncaught: the page sees the error, and starts a new worker.

/** @param {MessageEvent<WebAssembly.Module | Uint8Array>} event */
self.onmessage = ({ data }) => {
  if (data instanceof WebAssembly.Module) {
    initSync({ module: data });
  } else {
    const reply = answer(data);
    self.postMessage(reply, { transfer: [reply.buffer] });
  }
};
