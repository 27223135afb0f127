//! JSON, the encoding of everything that a run saves.

use askgraph_graph::catch_panic;
use serde::Serialize;
use serde_json::Value;

use crate::error::RuntimeError;

pub(crate) fn encode<T: Serialize + ?Sized>(
    what: &'static str,
    value: &T,
) -> Result<String, RuntimeError> {
    catch_panic(|| serde_json::to_string(value).map_err(|error| error.to_string()))
        .flatten()
        .map_err(|message| RuntimeError::Encode { what, message })
}

pub(crate) fn to_value<T: Serialize + ?Sized>(
    what: &'static str,
    value: &T,
) -> Result<Value, RuntimeError> {
    parse(what, &encode(what, value)?)
}

/// Reads back text from [`encode`]. A value that goes through its text equals the stored one,
/// which an `f32` converted directly would not.
pub(crate) fn parse(what: &'static str, text: &str) -> Result<Value, RuntimeError> {
    serde_json::from_str(text)
        .map_err(|error| RuntimeError::Encode { what, message: error.to_string() })
}
