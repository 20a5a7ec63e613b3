//! What `web/browser/worker.js` calls.

use std::cell::RefCell;

use js_sys::{Function, Map, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::job;

thread_local! {
    static LISTENER: RefCell<Option<Function>> = const { RefCell::new(None) };
}

fn notify(kind: &str, text: &str) {
    if let Some(listener) = LISTENER.with_borrow(Clone::clone) {
        // A listener that fails is no reason to stop the work.
        let _ = listener.call2(&JsValue::NULL, &kind.into(), &text.into());
    }
}

/// `request` is a [`job::Request`] as JSON. `listener` is called with `"stage"` and a stage's name,
/// or with `"panic"` and its message, after which this instance must not be used again.
#[wasm_bindgen]
pub fn run(request: &str, workbooks: Vec<Uint8Array>, listener: Function) -> Result<Map, JsError> {
    LISTENER.set(Some(listener));
    std::panic::set_hook(Box::new(|panic| notify("panic", &panic.to_string())));
    let files = job::run(
        serde_json::from_str(request)?,
        workbooks.iter().map(Uint8Array::to_vec).collect(),
        |stage| notify("stage", stage),
    )?;
    let answer = Map::new();
    for (link, bytes) in files {
        answer.set(&link.into(), &Uint8Array::from(&bytes[..]));
    }
    Ok(answer)
}
