//! Uploads in PostgreSQL. A machine copies a file into its own home when a question there needs it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use askgraph_policies::Caller;
use askgraph_store::UploadRows;
use tempfile::NamedTempFile;
use tokio::io::AsyncReadExt;
use uuid::Uuid;

use super::{FOLDER, LONGEST_READING, Record, folders_in, unusable};
use crate::{Agent, AgentError, StoredRun};

const PART_BYTES: u64 = 4 << 20;

impl Agent {
    pub(super) fn upload_rows(&self) -> Option<UploadRows> {
        self.storage.is_shared().then(|| UploadRows::new(self.database.clone()))
    }

    /// The chat's uploads, each with its file on this machine.
    pub(super) async fn records_at_hand(
        &self,
        caller: &Caller,
        session: &str,
    ) -> Result<Vec<Record>, AgentError> {
        let records = self.records(&self.chat_folder(caller, session)).await?;
        if let Some(rows) = self.upload_rows() {
            for record in &records {
                record.fetch(&rows).await?;
            }
        }
        Ok(records)
    }
}

impl StoredRun<'_> {
    /// Turns the addresses of the uploads in `definitions` into this machine's, and fetches them.
    pub(crate) async fn uploads_here(&self, definitions: &str) -> Result<String, AgentError> {
        let parsed = serde_json::from_str::<Addresses>(definitions).ok();
        let Some((rows, Addresses { sources })) = self.agent.upload_rows().zip(parsed) else {
            return Ok(definitions.to_owned());
        };
        let mut here = definitions.to_owned();
        for address in sources.into_values() {
            // It ends in the chat, the id and the file's name.
            let Some(chat) = address.rsplit(['/', '\\']).nth(2) else { continue };
            let all = records(&rows, &self.agent.uploads_folder().join(chat)).await?;
            if let Some(record) = all.iter().find(|it| address.contains(&it.upload.id)) {
                record.fetch(&rows).await?;
                let [there, own] = [address, record.address()].map(serde_json::Value::from);
                here = here.replace(&there.to_string(), &own.to_string());
            }
        }
        Ok(here)
    }
}

#[derive(serde::Deserialize)]
struct Addresses {
    sources: std::collections::BTreeMap<String, String>,
}

impl Record {
    pub(super) async fn share(&self, rows: &UploadRows) -> Result<(), AgentError> {
        let (id, failed) = (&self.upload.id, unusable(&self.folder));
        let mut file = tokio::fs::File::open(self.file()).await.map_err(&failed)?;
        for part in 0.. {
            let mut bytes = Vec::new();
            if (&mut file).take(PART_BYTES).read_to_end(&mut bytes).await.map_err(&failed)? == 0 {
                break;
            }
            rows.put_part(id, part, bytes).await?;
        }
        Ok(rows.add(&name(self.folder.parent().unwrap_or(&self.folder)), id, self).await?)
    }

    async fn fetch(&self, rows: &UploadRows) -> Result<(), AgentError> {
        if self.file().exists() {
            return Ok(());
        }
        let failed = unusable(&self.folder);
        std::fs::create_dir_all(&self.folder).map_err(&failed)?;
        let mut file = NamedTempFile::new_in(&self.folder).map_err(&failed)?;
        for part in 0..(self.upload.bytes as u64).div_ceil(PART_BYTES) {
            let bytes = rows.part(&self.upload.id, part as i64).await?;
            let bytes = bytes.ok_or_else(|| AgentError::NoUpload(self.upload.id.clone()))?;
            file.write_all(&bytes).map_err(&failed)?;
        }
        let path = self.file();
        // A question that came first may be reading its own copy by now.
        let keep = move || match file.as_file().sync_all().map(|()| file.persist_noclobber(path))? {
            Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
            _ => Ok(()),
        };
        tokio::task::spawn_blocking(keep).await.map_err(io::Error::other).flatten().map_err(failed)
    }
}

pub(super) async fn records(rows: &UploadRows, chat: &Path) -> Result<Vec<Record>, AgentError> {
    let all: Vec<Record> = rows.of_chat(&name(chat)).await?;
    Ok(all.into_iter().map(|it| Record { folder: chat.join(&it.upload.id), ..it }).collect())
}

/// Each chat that has uploads, as a folder under `copies`. What a crash left is removed first.
pub(super) async fn chats(rows: &UploadRows, copies: &Path) -> Result<Vec<PathBuf>, AgentError> {
    for id in rows.unfinished().await? {
        let began = id.parse().ok().and_then(|id: Uuid| id.get_timestamp());
        let age = began.and_then(|it| std::time::SystemTime::from(it).elapsed().ok());
        if age.is_some_and(|age| age > LONGEST_READING) {
            rows.remove(&id).await?;
        }
    }
    Ok(rows.chats().await?.iter().map(|chat| copies.join(chat)).collect())
}

/// Puts the uploads of a home with SQLite into `rows`.
pub(crate) async fn copy_uploads(home: &Path, rows: &UploadRows) -> Result<(), AgentError> {
    for record in Vec::from_iter(folders_in(&home.join(FOLDER)).flat_map(|it| super::records(&it)))
    {
        record.share(rows).await?;
    }
    Ok(())
}

fn name(chat: &Path) -> String {
    chat.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
