//! The databases that a project names, opened read-only.
//!
//! A source runs a [`Statement`](askgraph_sql::Statement) and nothing else, apart from its own
//! reading of the schema for a draft and an evaluator's reference queries. It never writes, and
//! never creates a missing file.

mod address;
mod bare;
mod bare_table;
#[cfg(feature = "files")]
mod batches;
mod browse;
mod comment_keys;
mod database;
pub mod engine;
mod error;
#[cfg(feature = "files")]
mod files;
mod memory;
mod outline;
mod passwords;
mod pour;
mod probes;
mod profile;
mod replica;
mod rosters;
mod server;
mod shelf;
mod sqlite;
pub mod supersonic;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use askgraph_semantic::project::Project;
use askgraph_semantic::resolver::ValueIndex;
use askgraph_semantic::table::digest;

pub use address::{Address, Setting};
#[cfg(feature = "files")]
pub use askgraph_files;
pub use bare::{BareDatabase, is_sqlite};
pub use bare_table::BareTable;
pub use browse::Selection;
pub use database::{Database, Remarks};
pub use engine::{Engine, Version};
pub use error::{Fault, SourceError};
pub use memory::MOST_LISTED;
pub use outline::Outline;
use parking_lot::Mutex;
pub use passwords::{
    MASK, PASSWORD_VARIABLE, Secrets, is_for_a_server, login_of, password_in, with_no_password,
    with_password, with_passwords_of, without_passwords,
};
pub use pour::{Export, Funnel, judged};
use replica::Replica;
pub use rosters::MOST_ON_A_ROSTER;
pub use server::stop_queries;
use shelf::Place;

/// The folder of files' typed copies, beside that of the facts.
const COPIES: &str = "copies";

#[derive(Default)]
pub struct Sources {
    sources: HashMap<String, Source>,
    replicas: HashMap<String, Replica>,
    /// The project's own, where these are a chat's uploads.
    governed: Option<Arc<Sources>>,
}

struct Source {
    /// Of all that its engine was made from.
    making: String,
    engine: Arc<dyn Engine>,
    timeout: Duration,
    place: Option<Place>,
    open: Mutex<Option<(String, Arc<Database>)>>,
}

impl Sources {
    /// Reads the addresses, without touching a database, and tells the project the dialect of each.
    /// Paths are relative to `folder`.
    pub fn of(project: &mut Project, folder: &Path) -> Result<Self, SourceError> {
        Self::with_secrets(project, folder, &Secrets::new())
    }

    /// The same where passwords may be stored secrets.
    pub fn with_secrets(
        project: &mut Project,
        folder: &Path,
        secrets: &Secrets,
    ) -> Result<Self, SourceError> {
        let timeout = Duration::from_secs_f64(project.limits.timeout_seconds);
        let mut all = Self::default();
        for (name, written) in &mut project.sources {
            let read = |address: &str| {
                let setting =
                    Setting { name: Some(name.clone()), timeout, zone: project.timezone.clone() };
                let address = passwords::with_secrets(address, secrets);
                let address = setting.filled(&address.map_err(|cause| setting.invalid(&cause))?)?;
                let making =
                    digest(&(&address, timeout, setting.zone.as_ref().map(|it| it.iana_name())));
                let address = Address::read(&address, folder);
                let engine = address.map_err(|cause| setting.invalid(&cause))?.engine(setting)?;
                Ok::<_, SourceError>(Source {
                    making,
                    engine,
                    timeout,
                    place: None,
                    open: Mutex::default(),
                })
            };
            let source = read(&written.address)?;
            written.dialect = source.engine.dialect();
            all.sources.insert(name.clone(), source);
            if let Some(address) = &written.replica {
                all.replicas.insert(
                    name.clone(),
                    Replica { source: read(address)?, failed: Mutex::default() },
                );
            }
        }
        Ok(all)
    }

    /// Takes over the connections of each source that is as it was in an earlier version of the
    /// project and, `with_facts`, what was learned about its data.
    pub fn take_over(&mut self, earlier: &Self, with_facts: bool) {
        let main = self.sources.iter_mut().map(|(name, it)| (it, earlier.sources.get(name)));
        let replicas = (self.replicas.iter_mut())
            .map(|(name, it)| (&mut it.source, earlier.replicas.get(name).map(|it| &it.source)));
        for (source, old) in main.chain(replicas) {
            // A server of metrics remembers its catalogue, which may be why the project was read again.
            if let Some(old) =
                old.filter(|it| it.making == source.making && it.engine.served().is_none())
            {
                source.engine = old.engine.clone();
                source.open = Mutex::new(old.open.lock().clone().filter(|_| with_facts));
            }
        }
    }

    /// These, and the uploads that `project` has besides. What is derived from one is kept beside it.
    pub fn with_uploads(self: &Arc<Self>, project: &mut Project) -> Result<Self, SourceError> {
        let mut governed = std::mem::take(&mut project.sources);
        project.sources = governed.split_off(governed.len() - project.uploads.files.len());
        let mut all = Self { governed: Some(self.clone()), ..Self::of(project, Path::new(""))? };
        for (name, source) in &mut all.sources {
            let file = std::path::PathBuf::from(source.engine.place());
            source.engine.keep_copies_in(&file.with_file_name(COPIES));
            source.place =
                Some(Place::new(&file.with_file_name("facts"), name, &ValueIndex::edition()));
        }
        for (name, source) in &mut governed {
            self.sources.get(name).inspect(|it| source.dialect = it.engine.dialect());
        }
        governed.append(&mut project.sources);
        project.sources = governed;
        Ok(all)
    }

    /// With this database as the project's source, whatever its address says.
    pub fn only(project: &mut Project, database: &BareDatabase) -> Self {
        let timeout = Duration::from_secs_f64(project.limits.timeout_seconds);
        let sources = project.sources.iter_mut().map(|(name, source)| {
            source.dialect = database.dialect();
            let engine = database.engine.clone();
            (
                name.clone(),
                Source {
                    making: String::new(),
                    engine,
                    timeout,
                    place: None,
                    open: Mutex::default(),
                },
            )
        });
        Self { sources: sources.collect(), ..Self::default() }
    }

    /// Keeps value indexes and other facts under `folder`, for the project at `location`. They are
    /// dropped when its text changes, since it may by then hide what they hold.
    pub fn kept_in(mut self, folder: &Path, location: &Path, text: &[u8]) -> Self {
        let edition =
            (blake3::hash(text).to_string(), ValueIndex::edition(), std::env::var("TZ").ok());
        let replicas = self.replicas.iter_mut().map(|(name, it)| (name, &mut it.source));
        for (name, source) in self.sources.iter_mut().chain(replicas) {
            let identity = (location.to_string_lossy(), name, source.engine.place());
            source.engine.keep_copies_in(&folder.with_file_name(COPIES));
            source.engine.served().inspect(|server| server.keep_in(folder));
            source.place = Some(Place::new(folder, &identity, &edition));
        }
        self
    }

    /// The source as it is now. What was remembered about other data is forgotten.
    pub fn open(&self, name: &str) -> Result<Arc<Database>, SourceError> {
        let source = self
            .sources
            .get(name)
            .or_else(|| self.governed.as_ref()?.sources.get(name))
            .ok_or_else(|| {
            SourceError::new(Fault::Address, format!("The project has no source `{name}`."))
        })?;
        source.open()
    }
}

impl Source {
    fn open(&self) -> Result<Arc<Database>, SourceError> {
        let version = self.engine.version()?;
        let (is_untold, version) = (version == Version::Untold, version.for_keeping());
        let mut open = self.open.lock();
        if let Some((_, database)) =
            open.as_ref().filter(|(known, _)| Some(known) == version.as_ref())
        {
            return Ok(database.clone());
        }
        let mut database = Database::new(self.engine.clone(), self.timeout);
        database.memory.may_be_stale = is_untold;
        database.memory.shelf = self.place.as_ref().and_then(|place| place.shelf(version.clone()));
        let database = Arc::new(database);
        *open = version.map(|version| (version, database.clone()));
        Ok(database)
    }
}
