//! What a chat has besides its runs. Like them, it is the home's and not one project's.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Database, Stored, query_as};

/// One principal's.
pub struct ChatLabels {
    database: Arc<Database>,
    principal: String,
}

impl ChatLabels {
    pub fn new(database: Arc<Database>, principal: String) -> Self {
        Self { database, principal }
    }

    pub async fn put(&self, chat: &str, label: &impl Serialize) -> Stored<()> {
        let upsert = query_as::<_, ()>(
            "INSERT INTO chats VALUES ($1, $2, $3)
             ON CONFLICT (principal, chat) DO UPDATE SET body = $3",
        );
        let (chat, body) = (self.id(chat), self.database.sealer.close(&self.place(), label)?);
        self.database.write(upsert.bind(&self.principal).bind(chat).bind(body)).await.map(drop)
    }

    pub async fn get<T: DeserializeOwned>(&self, chat: &str) -> Stored<Option<T>> {
        let query = query_as("SELECT body FROM chats WHERE principal = $1 AND chat = $2");
        let rows = self.database.read(query.bind(&self.principal).bind(self.id(chat))).await?;
        Ok(self.open(rows)?.pop())
    }

    pub async fn all<T: DeserializeOwned>(&self) -> Stored<Vec<T>> {
        let query = query_as("SELECT body FROM chats WHERE principal = $1");
        self.open(self.database.read(query.bind(&self.principal)).await?)
    }

    pub async fn remove(&self, chat: &str) -> Stored<()> {
        let delete = query_as::<_, ()>("DELETE FROM chats WHERE principal = $1 AND chat = $2");
        self.database.write(delete.bind(&self.principal).bind(self.id(chat))).await.map(drop)
    }

    fn open<T: DeserializeOwned>(&self, rows: Vec<(Vec<u8>,)>) -> Stored<Vec<T>> {
        let place = self.place();
        rows.into_iter().map(|(body,)| Ok(self.database.sealer.open(&place, body)?)).collect()
    }

    fn id(&self, chat: &str) -> String {
        self.database.sealer.id(chat)
    }

    fn place(&self) -> String {
        format!("chats/{}", self.principal)
    }
}
