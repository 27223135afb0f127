//! Projects from, and for, other tools' semantic models.

use std::io::Read;
use std::path::Path;

pub use askgraph_exchange::{Export, Import};
use askgraph_exchange::{ImportError, Target};
use askgraph_semantic::project::{Dialect, Project};
use askgraph_sources::{BareDatabase, Sources};

use crate::check::rejected;
use crate::{AgentError, projects};

/// Manifests are written by machines, and carry much that is not imported.
const LARGEST_MODEL: u64 = 64 << 20;

/// A project file for the current folder. With a database, whatever does not run there is left out.
pub async fn import_project(file: &Path, database: Option<&str>) -> Result<Import, AgentError> {
    let failed = |cause: String| AgentError::Import { path: file.to_owned(), cause };
    let refused = |cause: ImportError| failed(cause.to_string());
    let text = read(file).map_err(|cause| failed(format!("It cannot be read: {cause}.")))?;
    let Some(database) = database.map(BareDatabase::at).transpose()? else {
        return Import::of(&text, None, Target::Server).map_err(refused);
    };
    let target = match database.dialect() {
        Dialect::Sqlite => Target::Sqlite,
        Dialect::DataFusion => Target::Files,
        Dialect::Postgres | Dialect::MySql => Target::Server,
    };
    let mut import = Import::of(&text, Some(database.address_here()), target).map_err(refused)?;
    if import.project().sources.len() > 1 {
        return Err(failed("It has several sources, so import it with no database.".into()));
    }
    loop {
        let mut project = Project::parse(import.text()).map_err(|it| failed(it.to_string()))?;
        let sources = Sources::only(&mut project, &database);
        match rejected(project, &sources).await? {
            none if none.is_empty() => return Ok(import),
            faults => import = import.without(faults).map_err(refused)?,
        }
    }
}

/// The model is named for the folder of the project file.
pub fn export_ossie(path: &Path) -> Result<Export, AgentError> {
    let unreadable = |cause| AgentError::ProjectUnreadable { path: path.to_owned(), cause };
    let text = projects::read(path).map_err(unreadable)?;
    let whole = path.canonicalize().map_err(unreadable)?;
    let name = whole.parent().and_then(Path::file_name).unwrap_or("askgraph".as_ref());
    askgraph_exchange::export(&name.to_string_lossy(), &text)
        .map_err(|mistakes| AgentError::ProjectInvalid { path: path.to_owned(), mistakes })
}

fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_MODEL + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_MODEL {
        return Err(std::io::Error::other(format!(
            "it is larger than {} MiB",
            LARGEST_MODEL >> 20
        )));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(std::io::Error::other("it is not UTF-8 or UTF-16 text")),
    }
}
