//! Tells whether the process that owns a run is alive.
//!
//! Each open store locks a file of its own. The operating system drops the lock however the
//! process ends, so no heartbeat or timeout is needed.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use uuid::Uuid;

use crate::error::RuntimeError;

/// A younger file may belong to an owner that has created it and is about to lock it.
const SWEEP_AFTER: Duration = Duration::from_secs(600);

/// Stands where the owner's name would, for a run that a supervisor answers for.
pub(super) const SUPERVISOR: &str = "supervisor";

/// The folder of lock files.
pub(super) struct Owners(PathBuf);

impl Owners {
    pub fn beside(store: &Path) -> Self {
        let mut folder = store.as_os_str().to_owned();
        folder.push("-owners");
        Self(folder.into())
    }

    /// In doubt an owner counts as alive, since running a run twice is the greater harm.
    pub fn is_alive(&self, owner: &str) -> bool {
        match File::open(self.0.join(owner)) {
            Ok(file) => file.try_lock_shared().is_err(),
            Err(error) => error.kind() != ErrorKind::NotFound,
        }
    }

    /// Removes the files that killed processes left. One that stays does no harm.
    fn sweep(&self) {
        for file in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let age = file.metadata().and_then(|data| data.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > SWEEP_AFTER)
                && !self.is_alive(&file.file_name().to_string_lossy())
            {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

/// This store's proof of life.
pub(super) struct Owner {
    pub name: Arc<str>,
    path: PathBuf,
    _lock: File,
}

impl Owner {
    pub fn register(owners: &Owners) -> Result<Self, RuntimeError> {
        owners.sweep();
        let name = Uuid::now_v7().to_string();
        let path = owners.0.join(&name);
        let lock = fs::create_dir_all(&owners.0)
            .and_then(|()| File::create_new(&path))
            .and_then(|file| file.lock().map(|()| file))
            .map_err(|error| RuntimeError::file(&path, error))?;
        Ok(Self { name: name.into(), path, _lock: lock })
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // A file that stays is unlocked, and is swept later.
        let _ = fs::remove_file(&self.path);
    }
}
