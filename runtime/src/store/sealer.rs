//! The store's protection, for values that are kept somewhere else.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use super::seal::Place;
use crate::error::RuntimeError;
use crate::json::Json;

const NAMESPACE: &str = "outside";

/// Encrypts values if the store has a key, and else adds a checksum.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), askgraph_runtime::RuntimeError> {
/// let sealer = askgraph_runtime::Store::in_memory().sealer();
/// let bytes = sealer.close("notes/ann", "hello")?;
/// assert_eq!(sealer.open::<String>("notes/ann", bytes.clone())?, "hello");
/// assert!(sealer.open::<String>("notes/bob", bytes).is_err());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Sealer(Store);

impl Store {
    /// Protects values as this store protects its runs.
    pub fn sealer(&self) -> Sealer {
        Sealer(self.clone())
    }
}

impl Sealer {
    /// Bytes that open only for the same `place`.
    pub fn close(
        &self,
        place: &str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<Vec<u8>, RuntimeError> {
        let bytes = Json::encode("the value", value)?.bytes().to_vec();
        Ok(self.0.0.seal.close(Place::Item { namespace: NAMESPACE, key: place }, bytes))
    }

    /// The value that was closed, unless its bytes have been changed or moved.
    pub fn open<T: DeserializeOwned>(
        &self,
        place: &str,
        bytes: Vec<u8>,
    ) -> Result<T, RuntimeError> {
        self.0.open_item(NAMESPACE, place, bytes)
    }

    /// A hash to look a text up by. With a key it shows nothing of the text.
    pub fn id(&self, text: &str) -> String {
        self.0.0.seal.id(blake3::hash(text.as_bytes())).to_string()
    }
}
