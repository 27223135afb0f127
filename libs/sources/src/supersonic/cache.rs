//! What a server said a moment ago. Callers that want the same thing at once share one request.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

pub const LIFE: Duration = Duration::from_secs(60);

type Slot<T> = (Instant, Arc<OnceCell<Arc<T>>>);

pub struct Cache<T>(Mutex<HashMap<String, Slot<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// A failure is not kept.
    pub async fn recall<E>(
        &self,
        key: &impl Serialize,
        learn: impl Future<Output = Result<T, E>>,
    ) -> Result<Arc<T>, E> {
        let slot = {
            let mut slots = self.0.lock();
            slots.retain(|_, (since, _)| since.elapsed() < LIFE);
            let key = askgraph_semantic::table::digest(key);
            slots.entry(key).or_insert_with(|| (Instant::now(), Arc::default())).1.clone()
        };
        slot.get_or_try_init(|| async { learn.await.map(Arc::new) }).await.cloned()
    }
}

/// One value that outlives the process, so that each command need not ask for it again.
pub struct Kept(pub PathBuf);

impl Kept {
    /// With its age.
    pub fn read<T: DeserializeOwned>(&self) -> Option<(T, Duration)> {
        let age = self.0.metadata().ok()?.modified().ok()?.elapsed().unwrap_or(Duration::MAX);
        Some((serde_json::from_slice(&std::fs::read(&self.0).ok()?).ok()?, age))
    }

    /// A value that cannot be kept is only asked for again.
    pub fn write(&self, value: &impl Serialize) -> Option<()> {
        let folder = self.0.parent()?;
        std::fs::create_dir_all(folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(&serde_json::to_vec(value).ok()?).ok()?;
        file.persist(&self.0).ok().map(drop)
    }
}
