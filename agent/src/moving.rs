//! Moves a home from SQLite into PostgreSQL.

use std::path::Path;

use askgraph_learning::Archive;
use askgraph_postgres::{Copied, PostgresBackend, copy_from_sqlite};
use askgraph_runtime::Key;
use askgraph_runtime::backend::Backend;
use askgraph_store::{Database, UploadRows};

use crate::config::copy_edited_projects;
use crate::projects::DEMO_FOLDER;
use crate::storage::Part;
use crate::uploads::copy_uploads;
use crate::{AgentError, Storage};

/// Copies all that the home keeps in one transaction, which commits only if every table reads back
/// the same. The home stays as it is. What is encrypted stays so, under the same key.
pub async fn move_home(
    home: &Path,
    to: &Storage,
    key: Option<Key>,
) -> Result<Vec<Copied>, AgentError> {
    let Storage::Postgres(address) = to else { return Err(AgentError::NotShared("Moving a home")) };
    let unusable = |cause| AgentError::Home { path: home.to_owned(), cause };
    if !Part::Runs.file(home).exists() {
        return Err(AgentError::NothingToMove(home.to_owned()));
    }
    let home = &home.canonicalize().map_err(unusable)?;
    // Opening a file checks the key, and brings it to today's format.
    let runs = Storage::Sqlite.runs(home, Part::Runs, key.clone()).await?;
    runs.close().await;
    let mut files = vec![(Part::Runs.file(home), Part::Runs.schema(address))];
    if Part::Evaluations.file(home).exists() {
        Storage::Sqlite.runs(home, Part::Evaluations, key).await?.close().await;
        files.push((Part::Evaluations.file(home), Part::Evaluations.schema(address)));
    }
    for (_, schema) in &files {
        PostgresBackend::open(schema).await?.close().await;
    }

    // Loose files become rows in a copy of the records, and so share the transaction and the check.
    let scratch = tempfile::tempdir_in(home).map_err(unusable)?;
    let (records, copy) = (Part::Records.file(home), Part::Records.file(scratch.path()));
    if records.exists() {
        askgraph_store::snapshot(&records, &copy).await?;
    }
    let database = Database::new(copy.clone(), runs.sealer());
    let archive = Archive::new(database, runs.clone(), home.join(DEMO_FOLDER));
    copy_uploads(home, &UploadRows::new(archive.database())).await?;
    copy_edited_projects(home, &archive).await?;
    archive.database().settle().await?;
    to.records(home, runs.sealer()).await?;
    files.push((copy, Part::Records.schema(address)));

    let files = Vec::from_iter(files.iter().map(|(path, schema)| (path.as_path(), schema.clone())));
    Ok(copy_from_sqlite(&files).await?)
}
