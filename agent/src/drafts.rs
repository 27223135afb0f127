//! Projects drafted from a bare database. A draft is kept until the database changes.

use std::io::Write;
use std::path::{Path, PathBuf};

use askgraph_semantic::table::digest;
use askgraph_sources::BareDatabase;

use crate::config::Origin;
use crate::{Agent, AgentError};

pub(crate) const DRAFTS_FOLDER: &str = "drafts";

/// The text of a project file for the database at this path or address, to be saved in the
/// current folder.
pub async fn draft_project(address: &str) -> Result<String, AgentError> {
    Ok(BareDatabase::at(address)?.draft_here().await?)
}

impl Agent {
    /// The file that holds the database's draft, and the address in it. Runs record and resume it
    /// like any project file.
    pub(crate) async fn drafted_file(
        &self,
        address: &str,
    ) -> Result<(PathBuf, String), AgentError> {
        let database = BareDatabase::at(address)?;
        self.projects.facts.iter().for_each(|facts| database.keep_beside(facts));
        let folder = self.home.join(DRAFTS_FOLDER);
        let file = folder.join(digest(&database.address()) + ".yaml");
        let drafted = database.address().to_owned();
        // Once it has been changed, it is its owner's.
        if self.projects.is_open(&file) || Origin::at(&file, &self.home, None).file() != file {
            return Ok((file, drafted));
        }
        let stamp_file = file.with_extension("stamp");
        // Another build may draft differently. The text is stamped too, since two commands may
        // write the two files in turns.
        let build = std::env::current_exe().and_then(|it| it.metadata()?.modified()).ok();
        let version = database.version();
        let stamp = |text: &str| digest(&(&version, format!("{build:?}"), text));
        let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
        if version.is_none() || read(&stamp_file) != stamp(&read(&file)) {
            let text = database.draft_anywhere().await?;
            (replace(&folder, &file, &text)
                .and_then(|()| replace(&folder, &stamp_file, &stamp(&text))))
            .map_err(|cause| AgentError::Home { path: folder, cause })?;
        }
        Ok((file, drafted))
    }
}

/// Other commands see the old file or the new one, never a part.
fn replace(folder: &Path, path: &Path, text: &str) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
