//! The versions of each user's memory.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Records, Stored, query_as, time};

const TABLE: &str = "memory_versions";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Version<T> {
    /// From 1.
    pub version: i64,
    pub saved_at: Option<Timestamp>,
    #[serde(flatten)]
    pub body: T,
}

impl Records {
    /// The newest `most` versions up to this one, newest first.
    pub async fn memory<T: DeserializeOwned>(
        &self,
        principal: &str,
        up_to: i64,
        most: i64,
    ) -> Stored<Vec<Version<T>>> {
        let query = query_as(
            "SELECT version, saved_at, body FROM memory_versions
             WHERE project = $1 AND principal = $2 AND version <= $3 ORDER BY version DESC LIMIT $4",
        );
        let query = query.bind(&self.project).bind(principal).bind(up_to).bind(most);
        let open = |(version, saved_at, body)| {
            Ok(Version {
                version,
                saved_at: Some(time(saved_at)),
                body: self.open(TABLE, principal, body)?,
            })
        };
        self.database.look_up(query).await?.into_iter().map(open).collect()
    }

    /// Saves this version, unless another process has just done so.
    pub async fn add_memory(
        &self,
        principal: &str,
        version: i64,
        body: &impl Serialize,
        now: Timestamp,
    ) -> Stored<bool> {
        let insert = query_as::<_, (i64,)>(
            "INSERT INTO memory_versions VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING version",
        );
        let insert =
            insert.bind(&self.project).bind(principal).bind(version).bind(now.as_microsecond());
        Ok(!self.database.write(insert.bind(self.close(TABLE, principal, body)?)).await?.is_empty())
    }

    pub async fn drop_memory_before(&self, principal: &str, version: i64) -> Stored<()> {
        let delete = query_as::<_, ()>(
            "DELETE FROM memory_versions WHERE project = $1 AND principal = $2 AND version < $3",
        );
        self.database.read(delete.bind(&self.project).bind(principal).bind(version)).await.map(drop)
    }
}
