//! Where a project's text is read from and written to. Nothing else touches the file.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::shared_text::{OVERRULED, SharedText};
use crate::drafts::DRAFTS_FOLDER;
use crate::projects::{DEMO_FOLDER, read};
use crate::{AgentError, ConfigError};

/// In the home: the demo and the drafts, once someone has changed them.
pub const EDITED_FOLDER: &str = "projects";
pub const EDITED_DEMO: &str = "demo.yaml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    File,
    Demo,
    /// Drafted from `--data`.
    Draft,
}

pub struct Origin {
    pub kind: OriginKind,
    /// What runs record, and what paths in the text are relative to.
    pub location: PathBuf,
    /// A generated file is made anew at times, so changes to it go into another, which then wins.
    edited: Option<PathBuf>,
    home: PathBuf,
    /// With PostgreSQL the text is kept there, and no file is written.
    shared: Option<SharedText>,
}

impl Origin {
    pub fn at(location: &Path, home: &Path, shared: Option<SharedText>) -> Self {
        let (kind, name) = if location.starts_with(home.join(DEMO_FOLDER)) {
            (OriginKind::Demo, Some(EDITED_DEMO.as_ref()))
        } else if location.starts_with(home.join(DRAFTS_FOLDER)) {
            (OriginKind::Draft, location.file_name())
        } else {
            (OriginKind::File, None)
        };
        let edited =
            name.filter(|_| shared.is_none()).map(|name| home.join(EDITED_FOLDER).join(name));
        Self { kind, location: location.to_owned(), edited, home: home.to_owned(), shared }
    }

    /// The file that holds the text now.
    pub fn file(&self) -> &Path {
        self.edited.as_deref().filter(|it| it.exists()).unwrap_or(&self.location)
    }

    pub fn folder(&self) -> &Path {
        self.location.parent().unwrap_or(&self.location)
    }

    pub async fn read(&self) -> Result<String, AgentError> {
        let path = self.file();
        let file = read(path);
        if let Some(shared) = &self.shared
            && let Some(text) = shared.choose(file.as_deref().ok()).await?
        {
            return Ok(text);
        }
        file.map_err(|cause| AgentError::ProjectUnreadable { path: path.to_owned(), cause })
    }

    /// Lets other machines have a text that has loaded here.
    pub async fn publish(&self, loaded: &str) -> Result<(), AgentError> {
        let Some(shared) = &self.shared else { return Ok(()) };
        let Ok(file) = read(self.file()) else { return Ok(()) };
        shared.offer(&file, loaded).await
    }

    /// Why a changed file is not served, if the API's edits are the reason.
    pub fn overruled(&self) -> Option<String> {
        let shared = self.shared.as_ref().filter(|_| self.kind == OriginKind::File)?;
        shared.is_overruling().then(|| OVERRULED.into())
    }

    /// Writes the text if what is there is still `expected`. Readers see all of it or none.
    pub async fn replace(&self, expected: Option<&str>, text: &str) -> Result<(), AgentError> {
        let changed = || {
            ConfigError::Conflict("The project file was changed just now. Try again.".into()).into()
        };
        if let Some(shared) = &self.shared {
            let is_saved =
                shared.replace(expected, text, read(self.file()).ok().as_deref()).await?;
            return is_saved.then_some(()).ok_or_else(changed);
        }
        let _held = hold(&self.home, "projects").await?;
        if self.read().await.ok().as_deref() != expected {
            return Err(changed());
        }
        let path = self.edited.as_ref().unwrap_or(&self.location);
        write(path, text).map_err(|cause| {
            ConfigError::Conflict(format!(
                "The project file {} cannot be written: {cause}.",
                path.display()
            ))
            .into()
        })
    }
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    // A link stays, and what it leads to is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Few may give a file away, and more may choose its group.
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(file.as_file(), None, Some(old.gid())));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    persist(file, &path)
}

/// Gives the file its name, so that a crash leaves the old one or the whole of this.
pub fn persist(file: NamedTempFile, path: &Path) -> io::Result<()> {
    file.as_file().sync_all()?;
    file.persist(path)?;
    #[cfg(unix)]
    File::open(path.parent().unwrap_or(path))?.sync_all()?;
    Ok(())
}

/// Keeps the home's other processes from the same work, until the file is dropped.
pub async fn hold(home: &Path, work: &str) -> Result<File, AgentError> {
    let path = home.join(format!("{work}.lock"));
    let lock = move || File::create(path).and_then(|file| file.lock().map(|()| file));
    let held = tokio::task::spawn_blocking(lock).await.map_err(io::Error::other).flatten();
    held.map_err(|cause| AgentError::Home { path: home.to_owned(), cause })
}
