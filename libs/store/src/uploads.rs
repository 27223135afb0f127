//! Uploaded files, for processes that have no folder in common. A file's bytes are not encrypted.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Database, Stored, query_as};

pub struct UploadRows(Arc<Database>);

impl UploadRows {
    pub fn new(database: Arc<Database>) -> Self {
        Self(database)
    }

    /// Parts are numbered from 0.
    pub async fn put_part(&self, id: &str, part: i64, bytes: Vec<u8>) -> Stored<()> {
        let insert = query_as::<_, ()>("INSERT INTO upload_parts VALUES ($1, $2, $3)");
        self.0.write(insert.bind(id).bind(part).bind(bytes)).await.map(drop)
    }

    pub async fn part(&self, id: &str, part: i64) -> Stored<Option<Vec<u8>>> {
        let query = query_as("SELECT bytes FROM upload_parts WHERE upload = $1 AND part = $2");
        Ok(self.0.read(query.bind(id).bind(part)).await?.pop().map(|(bytes,)| bytes))
    }

    /// Lists an upload whose parts are all there.
    pub async fn add(&self, chat: &str, id: &str, body: &impl Serialize) -> Stored<()> {
        let insert = query_as::<_, ()>("INSERT INTO uploads VALUES ($1, $2, $3)");
        let body = self.0.sealer.close(&place(chat, id), body)?;
        self.0.write(insert.bind(id).bind(chat).bind(body)).await.map(drop)
    }

    /// Oldest first.
    pub async fn of_chat<T: DeserializeOwned>(&self, chat: &str) -> Stored<Vec<T>> {
        let query = query_as("SELECT id, body FROM uploads WHERE chat = $1 ORDER BY id");
        let open = |(id, body): (String, _)| Ok(self.0.sealer.open(&place(chat, &id), body)?);
        self.0.read(query.bind(chat)).await?.into_iter().map(open).collect()
    }

    pub async fn chats(&self) -> Stored<Vec<String>> {
        let rows = self.0.read(query_as("SELECT DISTINCT chat FROM uploads")).await?;
        Ok(rows.into_iter().map(|(chat,)| chat).collect())
    }

    /// Those that have parts and are not listed: they are being added, or a crash cut that off.
    pub async fn unfinished(&self) -> Stored<Vec<String>> {
        let query = query_as(
            "SELECT DISTINCT upload FROM upload_parts
             WHERE NOT EXISTS (SELECT 1 FROM uploads WHERE id = upload)",
        );
        Ok(self.0.read(query).await?.into_iter().map(|(id,)| id).collect())
    }

    pub async fn remove(&self, id: &str) -> Stored<()> {
        for sql in
            ["DELETE FROM uploads WHERE id = $1", "DELETE FROM upload_parts WHERE upload = $1"]
        {
            self.0.write(query_as::<_, ()>(sql).bind(id)).await?;
        }
        Ok(())
    }
}

fn place(chat: &str, id: &str) -> String {
    ["uploads", chat, id].join("/")
}
