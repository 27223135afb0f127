//! Turns a panic in a user's function into a message, so that it fails one run only.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Calls `function`, and describes its panic if it has one.
pub fn catch_panic<T>(function: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(function)).map_err(panic_message)
}

/// Describes a caught panic.
pub fn panic_message(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    match text.or_else(|| payload.downcast_ref::<&str>().copied()) {
        Some(text) => format!("panicked: {text}"),
        None => "panicked".to_owned(),
    }
}
