//! The platform's records besides its runs, such as chats, the audit trail, secrets and reviews.
//!
//! Each record has a few plain columns to find it by, and a body that is protected as the runs are.
//! This crate decides nothing about them and reads no clock. Its queries are portable SQL, and each
//! write is one statement, so any number of processes may share them, in SQLite or PostgreSQL.

mod audit;
mod chats;
mod database;
mod evaluations;
mod feedback;
mod forgetting;
mod idempotency;
mod lookout;
mod memory;
mod project_text;
mod query;
mod review;
mod rules;
mod secrets;
mod snapshot;
mod uploads;
mod versions;

use std::sync::Arc;

use askgraph_runtime::RuntimeError;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use audit::{AuditTrail, Entry, EntryFilter, NewEntry};
pub use chats::ChatLabels;
pub use database::Database;
pub use feedback::FeedbackRecord;
pub use idempotency::IdempotencyKey;
pub use memory::Version;
use query::query_as;
pub use review::{Item, ItemFilter, NewItem};
pub use rules::{NewRule, RuleRecord};
pub use secrets::{SecretRow, SecretRows};
pub use snapshot::snapshot;
pub use uploads::UploadRows;
pub use versions::ProjectVersion;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("The records cannot be used: {0}.")]
    Database(#[from] sqlx::Error),
    #[error("The records have format {found}, and this release reads up to {supported}.")]
    NewerFormat { found: usize, supported: usize },
    #[error("A record cannot be read: {0}.")]
    Body(#[from] RuntimeError),
}

impl StoreError {
    /// Whether PostgreSQL is away, so that the same may succeed later.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Database(error) if askgraph_postgres::is_passing(error))
    }
}

type Stored<T> = Result<T, StoreError>;

/// One project's records.
#[derive(Clone)]
pub struct Records {
    database: Arc<Database>,
    project: String,
}

impl Records {
    pub fn new(database: Arc<Database>, project: &str) -> Self {
        Self { project: database.sealer.id(project), database }
    }

    /// A body opens only in its own table, project and principal's row.
    fn close(&self, table: &str, principal: &str, body: &impl Serialize) -> Stored<Vec<u8>> {
        Ok(self.database.sealer.close(&[table, &self.project, principal].join("/"), body)?)
    }

    fn open<T: DeserializeOwned>(&self, table: &str, principal: &str, body: Vec<u8>) -> Stored<T> {
        Ok(self.database.sealer.open(&[table, &self.project, principal].join("/"), body)?)
    }

    fn id(&self, text: &str) -> String {
        self.database.sealer.id(text)
    }
}

fn time(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}
