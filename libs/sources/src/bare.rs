//! A database that is named on its own, with no project file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::version::Version;
use crate::{Database, Fault, SourceError, without_scheme};

/// Verifying a join reads the whole of its target.
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct BareDatabase {
    written: PathBuf,
    path: PathBuf,
}

impl BareDatabase {
    /// From a path, or an address such as `sqlite:shop.db`.
    pub fn at(address: &str) -> Result<Self, SourceError> {
        let written = without_scheme(address).unwrap_or(address);
        if written.contains("://") {
            // The address is never echoed, since it may hold a password.
            let message = "This version reads only SQLite files. Give the path of one.";
            return Err(SourceError::new(Fault::Address, message.into()));
        }
        let path = Path::new(written).canonicalize();
        let path = path.map_err(|cause| SourceError::unreadable(None, written.as_ref(), &cause))?;
        Ok(Self { written: written.into(), path })
    }

    /// Absolute, with links followed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Changes whenever the data does. `None` just after a write, when it might not.
    pub fn version(&self) -> Option<String> {
        Version::of(&self.path).ok().filter(Version::is_settled).map(|it| format!("{it:?}"))
    }

    /// A project file for the current folder, with the path as it was written.
    pub async fn draft_here(&self) -> Result<String, SourceError> {
        self.draft(&self.written).await
    }

    /// A project file that works from any folder.
    pub async fn draft_anywhere(&self) -> Result<String, SourceError> {
        self.draft(&self.path).await
    }

    async fn draft(&self, path: &Path) -> Result<String, SourceError> {
        // In a project file, one dollar sign would read the environment.
        let address = format!("sqlite:{}", path.display()).replace('$', "$$");
        Database::new(None, &self.path, TIMEOUT).draft(&address).await
    }
}
