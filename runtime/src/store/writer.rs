//! The one task that writes. Whatever queued up during a commit goes into the next one.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::{Connection, SqliteConnection};
use tokio::sync::{mpsc, oneshot};

use super::commit::commit;
use super::entry::Append;
use super::lease::Lease;
use super::owner::Owner;
use crate::error::RuntimeError;
use crate::records::RunStatus;
use crate::run_id::RunId;

/// Bounds how long one commit keeps other processes waiting.
const MAX_GROUP: usize = 8192;
const SQLITE_CONSTRAINT_NOTNULL: i32 = 1299;

#[expect(clippy::large_enum_variant, reason = "nearly every command is the large one")]
pub(super) enum Command {
    Append(Append),
    Claim(Claim, oneshot::Sender<Result<bool, RuntimeError>>),
    Close(oneshot::Sender<()>),
}

/// A request to own a run that was seen paused or interrupted at `epoch`.
pub(crate) struct Claim {
    pub run: RunId,
    pub epoch: i64,
    pub was_paused: bool,
    pub scope: String,
}

pub(super) struct Writer {
    pub connection: SqliteConnection,
    /// Kept here so that the store counts as alive for exactly as long as it can write.
    pub owner: Owner,
}

impl Writer {
    pub async fn serve(mut self, mut queue: mpsc::UnboundedReceiver<Command>) {
        let (mut commands, mut closers) = (Vec::new(), Vec::new());
        while queue.recv_many(&mut commands, MAX_GROUP).await > 0 {
            let mut appends = Vec::with_capacity(commands.len());
            for command in commands.drain(..) {
                match command {
                    Command::Append(append) if append.lease.is_revoked() => {}
                    Command::Append(append) => appends.push(append),
                    Command::Claim(claim, reply) => drop(reply.send(self.claim(claim).await)),
                    Command::Close(closer) => {
                        queue.close();
                        closers.push(closer);
                    }
                }
            }
            if !appends.is_empty() {
                self.save(appends).await;
            }
        }
        if let Err(error) = self.connection.close().await {
            tracing::warn!(%error, "the run store did not close cleanly");
        }
        drop(self.owner);
        for closer in closers {
            let _ = closer.send(());
        }
    }

    async fn save(&mut self, appends: Vec<Append>) {
        let Err(error) = commit(&mut self.connection, &self.owner.name, &appends).await else {
            return confirm(appends);
        };
        let mut by_lease: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for append in appends {
            by_lease.entry((append.lease.run, append.lease.epoch)).or_default().push(append);
        }
        // One run may have spoiled the group, so each gets a commit of its own. A lock that was
        // not released in time is no run's fault, and would only be waited for again.
        let retry = by_lease.len() > 1 && !error.is_busy();
        for appends in by_lease.into_values() {
            let result = if retry {
                commit(&mut self.connection, &self.owner.name, &appends).await
            } else {
                Err(error.clone())
            };
            match result {
                Ok(()) => confirm(appends),
                Err(error) => self.abandon(&appends[0].lease, error).await,
            }
        }
    }

    /// Discards the rest of a run, and gives it up so that it can be recovered.
    async fn abandon(&mut self, lease: &Lease, error: RuntimeError) {
        tracing::warn!(run = %lease.run, %error, "a checkpoint could not be saved");
        if error.sqlite_code() == Some(SQLITE_CONSTRAINT_NOTNULL) {
            return lease.revoke(RuntimeError::TakenOver(lease.run));
        }
        if !error.is_busy() {
            // If this fails too, the run becomes recoverable when the store closes.
            let _ = sqlx::query("UPDATE runs SET owner = NULL WHERE id = ? AND epoch = ?")
                .bind(lease.id.clone())
                .bind(lease.epoch)
                .execute(&mut self.connection)
                .await;
        }
        lease.revoke(error);
    }

    async fn claim(&mut self, claim: Claim) -> Result<bool, RuntimeError> {
        let status = if claim.was_paused { RunStatus::Paused } else { RunStatus::Running };
        let result = sqlx::query(
            "UPDATE runs
             SET status = 'running', owner = ?, epoch = epoch + 1, scope = ?, updated_at = ?
             WHERE id = ? AND epoch = ? AND status = ?",
        )
        .bind(self.owner.name.clone())
        .bind(claim.scope)
        .bind(Timestamp::now().as_microsecond())
        .bind(claim.run.to_string())
        .bind(claim.epoch)
        .bind(status.as_str())
        .execute(&mut self.connection)
        .await?;
        Ok(result.rows_affected() == 1)
    }
}

/// Announces what was saved, and wakes the runs that wait for it.
fn confirm(appends: Vec<Append>) {
    let mut appends = appends.into_iter().peekable();
    while let Some(Append { lease, seq, event, .. }) = appends.next() {
        if let Some(event) = event {
            lease.announce(event);
        }
        if appends.peek().is_none_or(|next| !Arc::ptr_eq(&next.lease, &lease)) {
            lease.confirm(seq);
        }
    }
}
