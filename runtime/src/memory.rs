//! A node's way to the values that runs share.

use std::time::Duration;

use askgraph_graph::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::effects::{Live, Performed};
use crate::error::RuntimeError;
use crate::json::Json;
use crate::store::Namespace;

/// A [`Namespace`] as a node sees it. Every call is a journaled effect, so a replay reads what the
/// run read, and a write is made exactly once.
///
/// ```
/// # use askgraph_runtime::{Context, RuntimeError};
/// async fn count_visit(ctx: &Context) -> Result<u32, RuntimeError> {
///     let ann = ctx.memory("users/ann");
///     let visits = ann.get::<u32>("visits").await?.unwrap_or(0) + 1;
///     ann.put("visits", &visits, None).await?;
///     Ok(visits)
/// }
/// ```
pub struct Memory<'a, W> {
    context: &'a Context<W>,
    namespace: &'a str,
}

impl<W> Context<W> {
    /// The values in `namespace`, which outlive this run. It needs a store.
    pub fn memory<'a>(&'a self, namespace: &'a str) -> Memory<'a, W> {
        Memory { context: self, namespace }
    }
}

impl<W> Memory<'_, W> {
    /// The value under `key`, unless there is none or it has expired.
    pub async fn get<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
    ) -> Result<Option<T>, RuntimeError> {
        // As a list, a stored null stays apart from no value.
        let found: Vec<T> =
            self.read("memory.get", key, |items| async move {
                Ok(Vec::from_iter(items.get(key).await?))
            })
            .await?;
        Ok(found.into_iter().next())
    }

    /// The keys that begin with `prefix`, in order, with their values.
    pub async fn list<T: Serialize + DeserializeOwned>(
        &self,
        prefix: &str,
    ) -> Result<Vec<(String, T)>, RuntimeError> {
        self.read("memory.list", prefix, |items| async move { items.list(prefix).await }).await
    }

    /// Sets the value under `key`, for `ttl` or for good, and waits until that is on disk.
    pub async fn put(
        &self,
        key: &str,
        value: &(impl Serialize + ?Sized),
        ttl: Option<Duration>,
    ) -> Result<(), RuntimeError> {
        let json = Json::encode("the item", value)?;
        self.write("memory.put", &(self.namespace, key, value), key, Some(json), ttl).await
    }

    /// Removes the value under `key`, and waits until that is on disk.
    pub async fn delete(&self, key: &str) -> Result<(), RuntimeError> {
        self.write("memory.delete", &(self.namespace, key), key, None, None).await
    }

    async fn read<T, F>(
        &self,
        kind: &str,
        key: &str,
        read: impl FnOnce(Namespace) -> F,
    ) -> Result<T, RuntimeError>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = Result<T, RuntimeError>>,
    {
        let perform = |live| async move {
            let result = async { read(self.items(live)?).await };
            Performed { result: result.await.map_err(Fault::from), item: None }
        };
        self.context.journaled(kind, &(self.namespace, key), perform).await
    }

    async fn write(
        &self,
        kind: &str,
        request: &impl Serialize,
        key: &str,
        value: Option<Json>,
        ttl: Option<Duration>,
    ) -> Result<(), RuntimeError> {
        let perform = |live| async move {
            match self.items(live) {
                Ok(items) => {
                    Performed { result: Ok(()), item: Some(items.write(key, value.as_ref(), ttl)) }
                }
                Err(error) => Performed { result: Err(error.into()), item: None },
            }
        };
        self.context.journaled(kind, request, perform).await
    }

    fn items(&self, live: &Live<W>) -> Result<Namespace, RuntimeError> {
        Ok(live.journal.store().ok_or(RuntimeError::NoStore)?.memory(self.namespace))
    }
}
