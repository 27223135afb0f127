//! Copies the home while it is in use. The copy is itself a home, or a zip file of one.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use askgraph_policies::Caller;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use walkdir::{DirEntry, WalkDir};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::runs::owner_only;
use crate::storage::Part;
use crate::{Agent, AgentError};

/// Whatever the runs' copy says is audited must be in the records' copy, so that comes later.
const PARTS: [Part; 3] = [Part::Runs, Part::Evaluations, Part::Records];
/// Folders whose content is learned again from the sources.
const CACHES: [&str; 3] = ["facts", "copies", "vectors"];

#[derive(Debug, Serialize)]
pub struct Backup {
    pub path: PathBuf,
    pub files: usize,
    pub bytes: u64,
    /// Key files of the home that the backup lacks.
    pub keys_left_out: Vec<PathBuf>,
    /// The runs and records in it open only with the key that the home is opened with.
    pub is_encrypted: bool,
}

impl Agent {
    /// `target` is a new folder, a new `.zip` file, or a folder in which to make a dated one.
    /// It appears only once it is whole.
    pub async fn back_up(
        &self,
        caller: &Caller,
        target: &Path,
        with_keys: bool,
    ) -> Result<Backup, AgentError> {
        owner_only(caller, "make a backup")?;
        if self.storage.is_shared() {
            return Err(AgentError::Backup(
                "The runs and records are in PostgreSQL, so use pg_dump".into(),
            ));
        }
        let failed =
            |cause: io::Error| AgentError::Backup(format!("{}: {cause}", target.display()));
        let (folder, path) = self.place_for(target).map_err(failed)?;
        let staging = private_folder_in(&folder).map_err(failed)?;
        self.audit(caller, "backup", &path.to_string_lossy(), json!({"with_keys": with_keys}))
            .await;
        for part in PARTS.into_iter().filter(|part| part.file(&self.home).exists()) {
            askgraph_store::snapshot(&part.file(&self.home), &part.file(staging.path())).await?;
        }
        let (home, is_encrypted) = (self.home.clone(), self.key.is_some());
        let finish = move || {
            let keys_left_out = copy_the_rest(&home, staging.path(), with_keys)?;
            let (files, bytes) = secure(staging.path())?;
            if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) {
                pack(staging.path(), &folder)?.persist_noclobber(&path)?;
            } else {
                fs::rename(staging.path(), &path)?;
            }
            sync_folder(&folder)?;
            Ok(Backup { path, files, bytes, keys_left_out, is_encrypted })
        };
        tokio::task::spawn_blocking(finish)
            .await
            .unwrap_or_else(|it| Err(it.into()))
            .map_err(failed)
    }

    /// The folder, and the backup's path in it.
    fn place_for(&self, target: &Path) -> io::Result<(PathBuf, PathBuf)> {
        let mut path = std::path::absolute(target)?;
        if path.is_dir() {
            path.push(Timestamp::now().strftime("askgraph-%Y%m%dT%H%M%SZ").to_string());
        }
        let (folder, name) =
            path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidFilename)?;
        let folder = folder.canonicalize()?;
        if path.symlink_metadata().is_ok() {
            Err(io::Error::other("it exists, and a backup replaces nothing"))
        } else if folder.starts_with(&self.home) {
            Err(io::Error::other("it is inside the home"))
        } else {
            Ok((folder.clone(), folder.join(name)))
        }
    }
}

fn private_folder_in(folder: &Path) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(".askgraph-backup").tempdir_in(folder)
}

/// Gives the key files that it left out.
fn copy_the_rest(home: &Path, copy: &Path, with_keys: bool) -> io::Result<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let is_of = |part: &Part| {
            let file = part.file(home);
            entry
                .path()
                .as_os_str()
                .as_encoded_bytes()
                .starts_with(file.as_os_str().as_encoded_bytes())
        };
        let is_cache =
            entry.file_type().is_dir() && CACHES.iter().any(|it| entry.file_name() == *it);
        !is_cache && !PARTS.iter().any(is_of)
    };
    let mut keys = Vec::new();
    // Sorting lists a folder before any of it is copied. An upload's record is written last, so it
    // then never comes along with half its file.
    let walk = WalkDir::new(home).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        let copied = entry.map_err(io::Error::from).and_then(|entry| {
            let to = copy.join(entry.path().strip_prefix(home).map_err(io::Error::other)?);
            let is_key = entry.depth() == 1 && to.extension().is_some_and(|it| it == "key");
            if is_key && !with_keys {
                keys.push(entry.into_path());
            } else if entry.file_type().is_dir() {
                fs::create_dir(to)?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), to)?;
            }
            Ok(())
        });
        // An upload may be deleted meanwhile.
        copied.or_else(
            |error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) },
        )?;
    }
    Ok(keys)
}

/// Makes everything private and puts it on disk. Gives the files and their bytes.
fn secure(folder: &Path) -> io::Result<(usize, u64)> {
    let (mut files, mut bytes) = (0, 0);
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        #[cfg(unix)]
        {
            let mode = if entry.file_type().is_dir() { 0o700 } else { 0o600 };
            fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        }
        if entry.file_type().is_dir() {
            sync_folder(entry.path())?;
        } else {
            File::options().append(true).open(entry.path())?.sync_all()?;
            (files, bytes) = (files + 1, bytes + entry.metadata()?.len());
        }
    }
    Ok((files, bytes))
}

/// Only Unix opens a folder as a file.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

fn pack(content: &Path, beside: &Path) -> io::Result<tempfile::NamedTempFile> {
    let mut zip = ZipWriter::new(tempfile::NamedTempFile::new_in(beside)?);
    let options = SimpleFileOptions::default().large_file(true);
    for entry in WalkDir::new(content).min_depth(1) {
        let entry = entry?;
        let name = entry.path().strip_prefix(content).map_err(io::Error::other)?;
        if entry.file_type().is_dir() {
            zip.add_directory_from_path(name, options.unix_permissions(0o700))?;
        } else {
            zip.start_file_from_path(name, options.unix_permissions(0o600))?;
            io::copy(&mut File::open(entry.path())?, &mut zip)?;
        }
    }
    let file = zip.finish()?;
    file.as_file().sync_all()?;
    Ok(file)
}
