//! What the first request with an idempotency key set out to do.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Database, Stored, query_as};

const LIFE: SignedDuration = SignedDuration::from_hours(24);

/// One principal's key.
pub struct IdempotencyKey {
    database: Arc<Database>,
    token: String,
    now: Timestamp,
}

impl IdempotencyKey {
    pub fn new(database: Arc<Database>, principal: &str, key: &str, now: Timestamp) -> Self {
        let token = database.sealer.id(&format!("{}:{principal}{key}", principal.len()));
        Self { database, token, now }
    }

    pub async fn claimed<T: DeserializeOwned>(&self) -> Stored<Option<T>> {
        let query =
            query_as("SELECT body FROM idempotency_keys WHERE token = $1 AND used_at >= $2");
        self.open(self.database.read(query.bind(&self.token).bind(self.oldest())).await?)
    }

    /// Gives the claim that stands, which is `claim` unless another came first.
    pub async fn claim<T: Serialize + DeserializeOwned>(&self, claim: T) -> Stored<T> {
        let expire = query_as::<_, ()>("DELETE FROM idempotency_keys WHERE used_at < $1");
        self.database.write(expire.bind(self.oldest())).await?;
        // The update changes nothing, and makes the statement return the row that was there.
        let insert = query_as(
            "INSERT INTO idempotency_keys VALUES ($1, $2, $3)
             ON CONFLICT (token) DO UPDATE SET used_at = idempotency_keys.used_at RETURNING body",
        );
        let body = self.database.sealer.close(&self.place(), &claim)?;
        let insert = insert.bind(&self.token).bind(self.now.as_microsecond()).bind(body);
        Ok(self.open(self.database.write(insert).await?)?.unwrap_or(claim))
    }

    fn open<T: DeserializeOwned>(&self, mut rows: Vec<(Vec<u8>,)>) -> Stored<Option<T>> {
        rows.pop().map(|(body,)| Ok(self.database.sealer.open(&self.place(), body)?)).transpose()
    }

    fn oldest(&self) -> i64 {
        (self.now - LIFE).as_microsecond()
    }

    fn place(&self) -> String {
        format!("idempotency_keys/{}", self.token)
    }
}
