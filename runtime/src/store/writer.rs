//! The one task that commits. Whatever queued up during a commit goes into the next one.

use std::slice;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::lease::Lease;
use crate::backend::{Backend, RunWrite};
use crate::error::RuntimeError;

/// Bounds how long one commit keeps other processes waiting.
const MAX_RUNS_PER_COMMIT: usize = 1024;

pub(super) enum Command {
    Save(Arc<Lease>),
    Close(oneshot::Sender<()>),
}

pub(super) async fn serve(backend: Arc<dyn Backend>, mut queue: mpsc::UnboundedReceiver<Command>) {
    let (mut commands, mut closers) = (Vec::new(), Vec::new());
    while queue.recv_many(&mut commands, MAX_RUNS_PER_COMMIT).await > 0 {
        let (mut leases, mut writes) = (Vec::new(), Vec::new());
        for command in commands.drain(..) {
            match command {
                Command::Save(lease) => {
                    if let Some(write) = lease.take() {
                        leases.push(lease);
                        writes.push(write);
                    }
                }
                Command::Close(closer) => {
                    queue.close();
                    closers.push(closer);
                }
            }
        }
        if !writes.is_empty() {
            save(&*backend, leases, &writes).await;
        }
    }
    backend.close().await;
    for closer in closers {
        let _ = closer.send(());
    }
}

async fn save(backend: &dyn Backend, leases: Vec<Arc<Lease>>, writes: &[RunWrite]) {
    let together = backend.commit(writes).await;
    // One run may have spoiled the group, so each gets a commit of its own. A store that did not
    // answer in time is no run's fault, and would only be waited for again.
    let try_alone = writes.len() > 1 && together.as_ref().is_err_and(|it| !is_unavailable(it));
    for (lease, write) in leases.into_iter().zip(writes) {
        let result = match try_alone {
            true => backend.commit(slice::from_ref(write)).await,
            false => together.clone(),
        };
        match result {
            Ok(()) => lease.confirm(write.last_seq()),
            // The run never became this owner's, so there is nothing to give up.
            Err(error) if write.opening.is_some() => lease.revoke(error),
            Err(RuntimeError::Conflict) => lease.revoke(RuntimeError::TakenOver(lease.run)),
            Err(error) => {
                tracing::warn!(run_id = %lease.run, %error, "a checkpoint could not be saved");
                if is_unavailable(&error) {
                    lease.store.note_abandoned(lease.run, lease.epoch);
                    lease.revoke(error);
                } else {
                    lease.give_up(error).await;
                }
            }
        }
    }
}

fn is_unavailable(error: &RuntimeError) -> bool {
    matches!(error, RuntimeError::StoreBusy | RuntimeError::StoreUnreachable(_))
}
