//! Values that outlive runs and are shared between them.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Store;
use super::seal::Place;
use crate::backend::{ItemWrite, Keys};
use crate::error::RuntimeError;
use crate::json::Json;

/// A group of shared values, by key. Nodes reach the same values through
/// [`Context::memory`](crate::Context::memory), which journals what they read.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), askgraph_runtime::RuntimeError> {
/// let ann = askgraph_runtime::Store::in_memory().memory("users/ann");
/// ann.put("language", "zh", None).await?;
/// assert_eq!(ann.get::<String>("language").await?.as_deref(), Some("zh"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Namespace {
    store: Store,
    name: String,
}

impl Store {
    /// The shared values in `namespace`.
    pub fn memory(&self, namespace: &str) -> Namespace {
        Namespace { store: self.clone(), name: format!("memory:{namespace}") }
    }

    /// The node cache, which no namespace of a user's can reach.
    pub(crate) fn cache(&self) -> Namespace {
        Namespace { store: self.clone(), name: "cache".to_owned() }
    }

    pub(super) fn open_item<T: DeserializeOwned>(
        &self,
        namespace: &str,
        key: &str,
        bytes: Vec<u8>,
    ) -> Result<T, RuntimeError> {
        let bytes = self.0.seal.open(Place::Item { namespace, key }, bytes);
        let json = bytes.and_then(Json::from_bytes).ok_or_else(|| "it is damaged".to_owned());
        json.and_then(|json| json.decode()).map_err(|message| RuntimeError::UnreadableItem {
            namespace: namespace.to_owned(),
            key: key.to_owned(),
            message,
        })
    }

    /// A key for the node cache that shows nothing of what it was made from.
    pub(crate) fn cache_key(&self, parts: &Json) -> String {
        self.0.seal.id(blake3::hash(parts.bytes())).to_string()
    }
}

impl Namespace {
    /// The value under `key`, unless there is none or it has expired.
    pub async fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, RuntimeError> {
        Ok(self.read(Keys::Exact(key)).await?.pop().map(|(_, value)| value))
    }

    /// The keys that begin with `prefix`, in order, with their values.
    pub async fn list<T: DeserializeOwned>(
        &self,
        prefix: &str,
    ) -> Result<Vec<(String, T)>, RuntimeError> {
        self.read(Keys::Prefix(prefix)).await
    }

    /// Sets the value under `key`, for `ttl` or for good.
    pub async fn put(
        &self,
        key: &str,
        value: &(impl Serialize + ?Sized),
        ttl: Option<Duration>,
    ) -> Result<(), RuntimeError> {
        let item = self.write(key, Some(&Json::encode("the item", value)?), ttl);
        self.store.0.backend.write_item(item).await
    }

    /// Removes the value under `key`, if there is one.
    pub async fn delete(&self, key: &str) -> Result<(), RuntimeError> {
        self.store.0.backend.write_item(self.write(key, None, None)).await
    }

    pub(crate) fn write(
        &self,
        key: &str,
        value: Option<&Json>,
        ttl: Option<Duration>,
    ) -> ItemWrite {
        let place = Place::Item { namespace: &self.name, key };
        ItemWrite {
            namespace: self.name.clone(),
            key: key.to_owned(),
            value: value.map(|json| self.store.0.seal.close(place, json.bytes().to_vec())),
            expires_at: ttl.map(|ttl| self.store.clock().after(ttl)),
        }
    }

    async fn read<T: DeserializeOwned>(
        &self,
        keys: Keys<'_>,
    ) -> Result<Vec<(String, T)>, RuntimeError> {
        let items = self.store.0.backend.items(&self.name, keys, self.store.clock().now()).await?;
        let open = |(key, bytes): (String, _)| {
            self.store.open_item(&self.name, &key, bytes).map(|value| (key, value))
        };
        items.into_iter().map(open).collect()
    }
}
