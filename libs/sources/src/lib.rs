//! The databases that a project names, opened read-only.
//!
//! A source runs a [`Statement`](askgraph_sql::Statement) and nothing else, apart from its own
//! reading of the schema for a draft. It never writes, and never creates a missing file.

mod bare;
mod catalog;
mod error;
mod memory;
mod probes;
mod profile;
mod shelf;
mod sqlite;
mod version;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use askgraph_semantic::project::Project;
use askgraph_semantic::resolver::ValueIndex;

pub use bare::BareDatabase;
pub use error::{Fault, SourceError};
pub use memory::MOST_LISTED;
use shelf::Place;
pub use sqlite::Database;
use version::Version;

#[derive(Default)]
pub struct Sources {
    files: HashMap<String, File>,
}

struct File {
    path: PathBuf,
    timeout: Duration,
    place: Option<Place>,
    open: Mutex<Option<(Version, Arc<Database>)>>,
}

impl Sources {
    /// Reads the addresses, without touching a database. Paths are relative to `folder`.
    pub fn of(project: &Project, folder: &Path) -> Result<Self, SourceError> {
        let timeout = Duration::from_secs_f64(project.limits.timeout_seconds);
        let files = project.sources.iter().map(|(name, address)| {
            let path = folder.join(sqlite_path(name, address)?);
            Ok((name.clone(), File { path, timeout, place: None, open: Mutex::default() }))
        });
        Ok(Self { files: files.collect::<Result<_, _>>()? })
    }

    /// Keeps value indexes and other facts under `folder`, for the project at `location`. They are
    /// dropped when its text changes, since it may by then hide what they hold.
    pub fn kept_in(mut self, folder: &Path, location: &Path, text: &[u8]) -> Self {
        let edition = (blake3::hash(text).to_string(), ValueIndex::edition());
        for (name, file) in &mut self.files {
            let source = (location.to_string_lossy(), name, file.path.to_string_lossy());
            file.place = Some(Place::new(folder, &source, &edition));
        }
        self
    }

    /// The source as it is now. A file that changed, or was replaced, is opened anew, and what
    /// was remembered about it is forgotten.
    pub fn open(&self, name: &str) -> Result<Arc<Database>, SourceError> {
        let file = self.files.get(name).ok_or_else(|| {
            SourceError::new(Fault::Address, format!("The project has no source `{name}`."))
        })?;
        let version = Version::of(&file.path)
            .map_err(|cause| SourceError::unreadable(Some(name), &file.path, &cause))?;
        let mut open = file.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, database)) = open.as_ref().filter(|(known, _)| *known == version) {
            return Ok(database.clone());
        }
        let mut database = Database::new(Some(name), &file.path, file.timeout);
        let settled = version.is_settled().then(|| format!("{version:?}"));
        database.memory.shelf = file.place.as_ref().and_then(|place| place.shelf(settled.clone()));
        let database = Arc::new(database);
        *open = settled.map(|_| (version, database.clone()));
        Ok(database)
    }
}

fn sqlite_path(name: &str, address: &str) -> Result<String, SourceError> {
    let invalid =
        |cause: String| SourceError::new(Fault::Address, format!("The source `{name}` {cause}."));
    let address = shellexpand::env(address).map_err(|missing| {
        invalid(format!("needs the environment variable {}", missing.var_name))
    })?;
    // The address is never echoed, since another kind may hold a password.
    without_scheme(&address).map(str::to_owned).ok_or_else(|| {
        invalid("must be written `sqlite:PATH`; this version reads no other kind".into())
    })
}

fn without_scheme(address: &str) -> Option<&str> {
    address.strip_prefix("sqlite://").or_else(|| address.strip_prefix("sqlite:"))
}
