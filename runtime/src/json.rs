//! JSON, the encoding of everything that a run saves.

use std::sync::Arc;

use askgraph_graph::catch_panic;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::RuntimeError;

/// A value's JSON text. Clones share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Json(Arc<String>);

impl Json {
    pub fn encode<T: Serialize + ?Sized>(
        what: &'static str,
        value: &T,
    ) -> Result<Self, RuntimeError> {
        catch_panic(|| serde_json::to_string(value).map_err(|error| error.to_string()))
            .flatten()
            .map(|text| Self(Arc::new(text)))
            .map_err(|message| RuntimeError::Encode { what, message })
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        String::from_utf8(bytes).ok().map(|text| Self(Arc::new(text)))
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, String> {
        catch_panic(|| serde_json::from_str(&self.0).map_err(|error| error.to_string())).flatten()
    }

    /// Ignores the order of keys, which for a hash map differs from one process to the next.
    pub fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
            || self.0.len() == other.0.len()
                && self.decode::<Value>().is_ok_and(|value| Ok(value) == other.decode())
    }
}

/// A value that goes through its text equals the stored one, which an `f32` converted directly
/// would not.
pub(crate) fn to_value<T: Serialize + ?Sized>(
    what: &'static str,
    value: &T,
) -> Result<Value, RuntimeError> {
    Json::encode(what, value)?.decode().map_err(|message| RuntimeError::Encode { what, message })
}
