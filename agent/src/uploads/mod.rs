//! Files that a user uploads to a chat. Each has a folder of its own, with all that is derived from it.

mod choice;
mod definitions;
mod shared;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use askgraph_policies::{Caller, Scope};
use askgraph_runtime::RunFilter;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{Dialect, Uploads};
use askgraph_semantic::table::digest;
use askgraph_semantic::text::cut;
use askgraph_sources::BareDatabase;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::shared::copy_uploads;
use crate::ask::check_session;
use crate::{Agent, AgentError, ProjectChoice};

pub const LARGEST_UPLOAD: usize = 256 << 20;
const MOST_UPLOADS: usize = 20;
const MOST_BYTES_IN_A_CHAT: usize = 1 << 30;
const LONGEST_NAME: usize = 60;
const LONGEST_FILE_NAME: usize = 255;
const EXTENSIONS: [&str; 9] =
    ["csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet"];
const FOLDER: &str = "uploads";
const COPIES: &str = "uploads-copies";
/// It is written last, so a folder without it holds no upload.
const RECORD: &str = "upload.json";
/// After this long, such a folder was left by a crash.
const LONGEST_READING: Duration = Duration::from_secs(86_400);
const LONGEST_COPYING: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Upload {
    pub id: String,
    pub file_name: String,
    pub bytes: usize,
    #[schemars(with = "String")]
    pub uploaded_at: Timestamp,
    /// What questions call it. A workbook has one for each sheet.
    pub datasets: Vec<UploadedDataset>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct UploadedDataset {
    pub name: String,
    pub fields: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    upload: Upload,
    session: String,
    principal: String,
    /// The letters and digits of the file's name.
    stem: String,
    extension: String,
    /// A project file for it alone.
    draft: String,
    #[serde(skip)]
    folder: PathBuf,
}

impl Record {
    fn file(&self) -> PathBuf {
        self.folder.join(format!("{}.{}", self.stem, self.extension))
    }

    /// In a project file, one dollar sign would read the environment.
    fn address(&self) -> String {
        self.file().to_string_lossy().replace('$', "$$")
    }
}

impl Agent {
    /// Reads the file now, so that a fault shows at once. It replaces an upload of the same name.
    pub async fn upload(
        &self,
        project: &ProjectChoice,
        (caller, session): (&Caller, &str),
        file_name: &str,
        content: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Upload, AgentError> {
        check_session(Some(session))?;
        let open = self.project(project).await?;
        Scope::of(caller, &open.project, Language::default())
            .map_err(|it| AgentError::NotAdmitted(it.message))?;
        if self.projects.facts.is_none() {
            return Err(refused(
                "The runs are encrypted, and it would lie in the clear beside them.",
            ));
        }
        let (chat, bytes) = (self.chat_folder(caller, session), content.as_ref().len());
        let file_name =
            file_name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "");
        let (stem, extension) = name_parts(&file_name)?;
        let file_name = cut(&file_name, LONGEST_FILE_NAME);
        // Apart from the chat's own lock, for which questions wait. No chat's name has a line break.
        let _held = self.chat_locks.lock(&caller.principal(), &format!("uploads\n{session}")).await;
        let (replaced, mut kept): (Vec<_>, Vec<_>) = (self.records(&chat).await?.into_iter())
            .partition(|it| it.upload.file_name.to_lowercase() == file_name.to_lowercase());
        let room = MOST_BYTES_IN_A_CHAT.saturating_sub(kept.iter().map(|it| it.upload.bytes).sum());
        if bytes > LARGEST_UPLOAD.min(room) || kept.len() >= MOST_UPLOADS {
            return Err(AgentError::UploadTooLarge {
                mebibytes: LARGEST_UPLOAD >> 20,
                files: MOST_UPLOADS,
                gibibytes: MOST_BYTES_IN_A_CHAT >> 30,
            });
        }
        let id = uuid::Uuid::now_v7().to_string();
        let folder = chat.join(&id);
        let record = Record {
            upload: Upload {
                id,
                file_name,
                bytes,
                uploaded_at: Timestamp::now(),
                datasets: Vec::new(),
            },
            session: session.into(),
            principal: caller.principal(),
            stem,
            extension,
            draft: String::new(),
            folder: folder.clone(),
        };
        let saving = async {
            let file = record.file();
            let written = tokio::task::spawn_blocking(move || save(&file, content.as_ref())).await;
            written.map_err(io::Error::other).flatten().map_err(unusable(&folder))?;
            kept.push(Record { draft: drafted(&record).await?, ..record });
            let (text, mut datasets) = definitions::of(&kept, &open.project, false)?;
            open.with_uploads(&Uploads::appended(&open.own_text(), &text))
                .map_err(|cause| refused(&format!("Its columns cannot be told apart. {cause}")))?;
            let record = kept.last_mut().expect("it was just added");
            record.upload.datasets = datasets.pop().unwrap_or_default();
            if let Some(rows) = self.upload_rows() {
                record.share(&rows).await?;
            } else {
                let json = serde_json::to_vec(record).map_err(io::Error::from);
                json.and_then(|json| save(&folder.join(RECORD), &json))
                    .map_err(unusable(&folder))?;
            }
            Ok::<_, AgentError>(record.upload.clone())
        };
        let saved = saving.await;
        match &saved {
            Ok(_) => {
                for old in &replaced {
                    self.discard(old).await?;
                }
            }
            Err(_) => remove(&folder)?,
        }
        saved
    }

    /// The caller's own in this chat, oldest first.
    pub async fn uploads(&self, caller: &Caller, session: &str) -> Result<Vec<Upload>, AgentError> {
        let all = self.records(&self.chat_folder(caller, session)).await?;
        Ok(all.into_iter().map(|it| it.upload).collect())
    }

    /// The answers that were given from it stay, and still replay.
    pub async fn remove_upload(
        &self,
        caller: &Caller,
        session: &str,
        id: &str,
    ) -> Result<(), AgentError> {
        let all = self.records(&self.chat_folder(caller, session)).await?;
        let found = all.iter().find(|it| it.upload.id == id || it.upload.file_name == id);
        self.discard(found.ok_or_else(|| AgentError::NoUpload(id.into()))?).await
    }

    /// In all of the principal's chats, also those that have nothing else.
    pub(crate) async fn remove_uploads_of(&self, principal: &str) -> Result<(), AgentError> {
        for chat in self.chat_folders().await? {
            for record in self.records(&chat).await? {
                if record.principal == principal {
                    self.discard(&record).await?;
                }
            }
        }
        Ok(())
    }

    async fn chat_folders(&self) -> Result<Vec<PathBuf>, AgentError> {
        Ok(match self.upload_rows() {
            Some(rows) => shared::chats(&rows, &self.uploads_folder()).await?,
            None => folders_in(&self.uploads_folder()).collect(),
        })
    }

    /// Removes those that are this old, in chats that have no run left.
    pub(crate) async fn prune_uploads(&self, age: Duration) -> Result<(), AgentError> {
        for chat in self.chat_folders().await? {
            for record in self.records(&chat).await? {
                let runs = RunFilter {
                    thread: Some(record.session.clone()),
                    principal: Some(record.principal.clone()),
                    limit: 1,
                    ..RunFilter::default()
                };
                if Timestamp::now().duration_since(record.upload.uploaded_at).unsigned_abs() >= age
                    && self.store.runs(&runs).await?.is_empty()
                {
                    self.discard(&record).await?;
                }
            }
        }
        self.tidy_uploads().await
    }

    /// Removes from this machine what a crash left, and its copies of uploads that were removed
    /// through another.
    pub async fn tidy_uploads(&self) -> Result<(), AgentError> {
        let longest = if self.storage.is_shared() { LONGEST_COPYING } else { LONGEST_READING };
        for chat in folders_in(&self.uploads_folder()) {
            let records = self.records(&chat).await?;
            for folder in folders_in(&chat).filter(|it| records.iter().all(|its| its.folder != *it))
            {
                let changed = folder.metadata().and_then(|it| it.modified());
                if changed.is_ok_and(|at| at.elapsed().is_ok_and(|it| it > longest)) {
                    remove(&folder)?;
                }
            }
        }
        Ok(())
    }

    /// Oldest first.
    async fn records(&self, chat: &Path) -> Result<Vec<Record>, AgentError> {
        match self.upload_rows() {
            Some(rows) => shared::records(&rows, chat).await,
            None => Ok(records(chat)),
        }
    }

    async fn discard(&self, record: &Record) -> Result<(), AgentError> {
        if let Some(rows) = self.upload_rows() {
            rows.remove(&record.upload.id).await?;
        }
        remove(&record.folder)
    }

    fn chat_folder(&self, caller: &Caller, session: &str) -> PathBuf {
        self.uploads_folder().join(digest(&(caller.principal(), session)))
    }

    /// Copies lie apart, so that tidying them never touches the uploads of a home with SQLite.
    fn uploads_folder(&self) -> PathBuf {
        self.home.join(if self.storage.is_shared() { COPIES } else { FOLDER })
    }
}

/// A stem that is safe in a path and good as a dataset's id, and the extension.
fn name_parts(file_name: &str) -> Result<(String, String), AgentError> {
    let lower = file_name.to_lowercase();
    let (stem, extension) = (lower.rsplit_once('.').filter(|(_, it)| EXTENSIONS.contains(it)))
        .ok_or_else(|| {
            refused(&format!("Its name must end in one of: .{}.", EXTENSIONS.join(", .")))
        })?;
    let words: Vec<_> =
        stem.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let stem: String = words.join("_").chars().take(LONGEST_NAME).collect();
    let is_a_word = stem.starts_with(char::is_alphabetic);
    Ok((if is_a_word { stem } else { format!("upload_{stem}") }, extension.into()))
}

async fn drafted(record: &Record) -> Result<String, AgentError> {
    let draft = async {
        let file = BareDatabase::at(&record.file().to_string_lossy())?;
        file.keep_beside(&record.folder.join("facts"));
        let is_a_table = file.dialect() == Dialect::DataFusion;
        Ok::<_, AgentError>(if is_a_table { Some(file.draft_anywhere().await?) } else { None })
    };
    // The user is told nothing of the server's folders.
    let folder = format!("{}{}", record.folder.display(), std::path::MAIN_SEPARATOR);
    let draft = draft.await.map_err(|cause| refused(&cause.to_string().replace(&folder, "")))?;
    draft.ok_or_else(|| refused("It is a database, and not a CSV, Excel or Parquet file."))
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn record_in(folder: &Path) -> Option<Record> {
    let record = serde_json::from_slice(&std::fs::read(folder.join(RECORD)).ok()?).ok()?;
    Some(Record { folder: folder.into(), ..record })
}

fn records(chat: &Path) -> Vec<Record> {
    let mut all: Vec<_> = folders_in(chat).filter_map(|folder| record_in(&folder)).collect();
    all.sort_by(|left, right| left.upload.id.cmp(&right.upload.id));
    all
}

fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = std::fs::File::create_new(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

fn remove(folder: &Path) -> Result<(), AgentError> {
    match std::fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(unusable(folder)(cause)),
        _ => {
            // This fails, as it should, while the chat has other uploads.
            let _ = folder.parent().map(std::fs::remove_dir);
            Ok(())
        }
    }
}

fn unusable(folder: &Path) -> impl Fn(io::Error) -> AgentError {
    move |cause| AgentError::Home { path: folder.into(), cause }
}

fn refused(cause: &str) -> AgentError {
    AgentError::Upload(cause.into())
}
