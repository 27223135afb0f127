//! Locks that are named by a principal and a text, and take no memory while nobody wants them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::OwnedMutexGuard;

type Name = (String, String);
type Table = HashMap<Name, Arc<tokio::sync::Mutex<()>>>;

/// Clones share the locks. Each is given in the order in which it was asked for.
#[derive(Clone, Default)]
pub(crate) struct Locks(Arc<Mutex<Table>>);

pub(crate) struct Held {
    locks: Locks,
    name: Name,
    guard: Option<OwnedMutexGuard<()>>,
}

impl Locks {
    pub async fn lock(&self, principal: &str, text: &str) -> Held {
        // Made first, so that it also tidies up after a caller who stops waiting.
        let mut held =
            Held { locks: self.clone(), name: (principal.into(), text.into()), guard: None };
        let lock = self.table().entry(held.name.clone()).or_default().clone();
        held.guard = Some(lock.lock_owned().await);
        held
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock()
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.guard = None;
        let mut table = self.locks.table();
        if table.get(&self.name).is_some_and(|lock| Arc::strong_count(lock) == 1) {
            table.remove(&self.name);
        }
    }
}
