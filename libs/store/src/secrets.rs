//! Secrets, which are the home's and not one project's. They arrive here encrypted.

use std::sync::Arc;

use jiff::Timestamp;

use crate::{Database, Stored, query_as, time};

#[derive(Clone)]
pub struct SecretRows(Arc<Database>);

pub struct SecretRow {
    pub name: String,
    pub key_id: String,
    pub saved_at: Timestamp,
    pub cipher: Vec<u8>,
}

impl SecretRows {
    pub fn new(database: Arc<Database>) -> Self {
        Self(database)
    }

    pub async fn all(&self) -> Stored<Vec<SecretRow>> {
        let query = query_as("SELECT name, key_id, saved_at, cipher FROM secrets ORDER BY name");
        let row =
            |(name, key_id, at, cipher)| SecretRow { name, key_id, saved_at: time(at), cipher };
        Ok(self.0.read(query).await?.into_iter().map(row).collect())
    }

    pub async fn put(&self, row: &SecretRow) -> Stored<()> {
        let insert = query_as::<_, ()>(
            "INSERT INTO secrets VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE
             SET key_id = excluded.key_id, saved_at = excluded.saved_at, cipher = excluded.cipher",
        );
        let insert = insert.bind(&row.name).bind(&row.key_id).bind(row.saved_at.as_microsecond());
        self.0.write(insert.bind(row.cipher.clone())).await.map(drop)
    }

    /// Puts the same value under another key, unless the value has been replaced meanwhile.
    pub async fn rewrap(&self, old: &SecretRow, key_id: &str, cipher: Vec<u8>) -> Stored<()> {
        let update = query_as::<_, ()>(
            "UPDATE secrets SET key_id = $1, cipher = $2 WHERE name = $3 AND cipher = $4",
        );
        let update = update.bind(key_id).bind(cipher).bind(&old.name).bind(old.cipher.clone());
        self.0.write(update).await.map(drop)
    }

    /// Whether it was there.
    pub async fn remove(&self, name: &str) -> Stored<bool> {
        let delete = query_as::<_, (String,)>("DELETE FROM secrets WHERE name = $1 RETURNING name");
        Ok(!self.0.read(delete.bind(name)).await?.is_empty())
    }
}
