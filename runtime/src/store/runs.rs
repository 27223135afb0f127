//! Finds runs and their attachments.

use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, Sqlite};

use super::Store;
use super::log::unreadable;
use crate::attachment::Attachment;
use crate::error::RuntimeError;
use crate::records::{RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;

impl Store {
    /// The runs that match `filter`, newest first.
    pub async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRecord>, RuntimeError> {
        let mut query = QueryBuilder::<Sqlite>::new("SELECT * FROM runs WHERE true");
        if let Some(thread) = &filter.thread {
            query.push(" AND thread = ").push_bind(thread);
        }
        if let Some(principal) = &filter.principal {
            // The plus sign keeps SQLite on the thread's index, which is the narrower one.
            let column = if filter.thread.is_some() { "+principal" } else { "principal" };
            query.push(format_args!(" AND {column} = ")).push_bind(principal);
        }
        if let Some(before) = filter.before {
            query.push(" AND key < (SELECT key FROM runs WHERE id = ");
            query.push_bind(before.to_string()).push(")");
        }
        query.push(" ORDER BY key DESC LIMIT ").push_bind(filter.limit);
        let rows = query.build().fetch_all(&self.0.readers).await?;
        rows.iter().map(|row| self.run_record(row)).collect()
    }

    /// One run.
    pub async fn run(&self, run: RunId) -> Result<RunRecord, RuntimeError> {
        Ok(self.run_with_epoch(run).await?.0)
    }

    /// What was attached to the run under `name`, if anything was.
    pub async fn attachment(
        &self,
        run: RunId,
        name: &str,
    ) -> Result<Option<Attachment>, RuntimeError> {
        let row = sqlx::query(
            "SELECT attachments.hash, bytes FROM runs
             LEFT JOIN attachments ON run = key AND name = ?
             LEFT JOIN blobs ON blobs.hash = attachments.hash
             WHERE id = ?",
        )
        .bind(name)
        .bind(run.to_string())
        .fetch_optional(&self.0.readers)
        .await?
        .ok_or(RuntimeError::RunNotFound(run))?;
        let Some(hash) = row.try_get::<Option<&[u8]>, _>(0)? else { return Ok(None) };
        match row.try_get::<Option<&[u8]>, _>(1)?.map(Attachment::new) {
            Some(attachment) if attachment.hash == *hash => Ok(Some(attachment)),
            _ => Err(unreadable(run, 1, format!("its attachment `{name}` is damaged"))),
        }
    }

    pub(crate) async fn run_with_epoch(
        &self,
        run: RunId,
    ) -> Result<(RunRecord, i64), RuntimeError> {
        let row = sqlx::query("SELECT * FROM runs WHERE id = ?")
            .bind(run.to_string())
            .fetch_optional(&self.0.readers)
            .await?
            .ok_or(RuntimeError::RunNotFound(run))?;
        Ok((self.run_record(&row)?, row.try_get("epoch")?))
    }

    fn run_record(&self, row: &SqliteRow) -> Result<RunRecord, RuntimeError> {
        let id = row.try_get::<&str, _>("id")?.parse()?;
        let owner: Option<&str> = row.try_get("owner")?;
        let status = match row.try_get("status")? {
            "paused" => RunStatus::Paused,
            "finished" => RunStatus::Finished,
            "failed" => RunStatus::Failed,
            _ if owner.is_some_and(|owner| self.0.owners.is_alive(owner)) => RunStatus::Running,
            _ => RunStatus::Interrupted,
        };
        let time = |column| {
            Timestamp::from_microsecond(row.try_get(column)?).map_err(|e| unreadable(id, 1, e))
        };
        Ok(RunRecord {
            id,
            status,
            thread: row.try_get("thread")?,
            principal: row.try_get("principal")?,
            title: row.try_get("title")?,
            scope: row.try_get("scope")?,
            graph: row.try_get("graph")?,
            started_at: time("started_at")?,
            updated_at: time("updated_at")?,
        })
    }
}
