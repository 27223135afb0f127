//! The project's text where processes share PostgreSQL and no folder.
//!
//! The store has the text that serves. A server puts its file there when it starts and when the file
//! changes, unless that would undo an edit that was made through the API.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use askgraph_learning::Archive;
use askgraph_sources::{with_passwords_of, without_passwords};
use askgraph_store::Records;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::{EDITED_DEMO, EDITED_FOLDER};
use crate::AgentError;
use crate::drafts::DRAFTS_FOLDER;
use crate::projects::{DEMO_FOLDER, read};

pub const OVERRULED: &str = "The project file has changed, and is not served: that would undo \
    edits made through the API. Make the file say what GET /api/project/file does, or PUT it there.";

pub struct SharedText {
    records: Records,
    /// A worker serves what the servers do, whatever its own file says.
    file_may_lead: bool,
    known: Mutex<Known>,
    is_overruling: AtomicBool,
}

/// What is in the store. Passwords stay in each machine's own file.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stored {
    text: String,
    /// Whether it holds edits that no file had.
    is_edited: bool,
    /// The hash of the last file that was taken.
    file: String,
}

#[derive(Default)]
struct Known {
    /// Zero while the store has no text.
    revision: i64,
    stored: Stored,
    /// This machine's file when the store last agreed with it. Until that changes, another
    /// machine's newer file is not overruled.
    settled: String,
}

impl SharedText {
    pub fn new(records: Records, file_may_lead: bool) -> Self {
        Self { records, file_may_lead, known: Mutex::default(), is_overruling: false.into() }
    }

    /// The text to load, given what this machine's file holds.
    pub async fn choose(&self, file: Option<&str>) -> Result<Option<String>, AgentError> {
        let mut known = self.known.lock().await;
        self.refresh(&mut known).await?;
        Ok(match file {
            Some(file) if known.revision == 0 || self.file_may_lead && known.yields_to(file) => {
                Some(file.into())
            }
            _ if known.revision == 0 => None,
            Some(file) if without_passwords(file) == known.stored.text => Some(file.into()),
            _ => Some(with_passwords_of(file.unwrap_or_default(), &known.stored.text)),
        })
    }

    /// Takes the file if it is what has `loaded`. If another server was quicker, the next look
    /// shows that.
    pub async fn offer(&self, file: &str, loaded: &str) -> Result<(), AgentError> {
        let mut known = self.known.lock().await;
        let new = Stored { text: without_passwords(file), is_edited: false, file: hash(file) };
        let has_caught_up = known.stored.is_edited && known.stored.text == new.text;
        if (known.yields_to(file) || known.revision == 0 || has_caught_up) && file == loaded {
            self.records.replace_text(known.revision, &new).await?;
            self.refresh(&mut known).await?;
            known.yields_to(file);
        }
        let overrules = known.stored.is_edited && new.file != known.settled;
        if overrules && !self.is_overruling() && !known.stored.file.is_empty() {
            tracing::warn!("{OVERRULED}");
        }
        self.is_overruling.store(overrules, Ordering::Relaxed);
        Ok(())
    }

    /// Saves an edit, if what serves is still `expected`.
    pub async fn replace(
        &self,
        expected: Option<&str>,
        text: &str,
        file: Option<&str>,
    ) -> Result<bool, AgentError> {
        let mut known = self.known.lock().await;
        self.refresh(&mut known).await?;
        let file = file.unwrap_or_default();
        let is_current = known.revision == 0
            || expected.is_none()
            || expected.map(without_passwords).is_some_and(|it| it == known.stored.text)
            || expected == Some(file) && known.yields_to(file);
        let text = without_passwords(text);
        let is_edited = text != without_passwords(file);
        let is_taken = !is_edited || known.revision == 0 || known.yields_to(file);
        let file = if is_taken { hash(file) } else { known.stored.file.clone() };
        let new = Stored { text, is_edited, file };
        Ok(is_current && self.records.replace_text(known.revision, &new).await?)
    }

    /// Whether the file has changes that are not served, because the API has made others.
    pub fn is_overruling(&self) -> bool {
        self.is_overruling.load(Ordering::Relaxed)
    }

    async fn refresh(&self, known: &mut Known) -> Result<(), AgentError> {
        if let Some(newer) = self.records.text_after(known.revision).await? {
            (known.revision, known.stored) = newer;
        }
        Ok(())
    }
}

impl Known {
    /// Whether `file` is news that may replace the stored text. It notes a file that is none.
    fn yields_to(&mut self, file: &str) -> bool {
        let file = hash(file);
        if file == self.stored.file {
            self.settled.clone_from(&file);
        }
        file != self.settled && !self.stored.is_edited
    }
}

fn hash(file: &str) -> String {
    blake3::hash(without_passwords(file).as_bytes()).to_string()
}

/// Puts the edited demo and drafts of a home with SQLite into `archive`.
pub async fn copy_edited_projects(home: &Path, archive: &Archive) -> Result<(), AgentError> {
    for entry in Vec::from_iter(home.join(EDITED_FOLDER).read_dir().into_iter().flatten().flatten())
    {
        let (path, name) = (entry.path(), entry.file_name());
        let text = read(&path).map_err(|cause| AgentError::ProjectUnreadable { path, cause })?;
        let folder = if name == EDITED_DEMO { DEMO_FOLDER } else { DRAFTS_FOLDER };
        let stored =
            Stored { text: without_passwords(&text), is_edited: true, file: String::new() };
        archive.records(&home.join(folder).join(name)).replace_text(0, &stored).await?;
    }
    Ok(())
}
