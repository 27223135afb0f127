//! What was learned about one version of a source, kept on disk between commands.
//!
//! Each entry is one file, put in place by a rename, so any number of commands may share a shelf.
//! An entry that is missing, damaged or cannot be written is simply learned again.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

use askgraph_semantic::table::digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

const MOST_BYTES: u64 = 128 << 20;
/// A small entry counts as this much, which also bounds the number of files.
const LEAST_ENTRY_BYTES: u64 = 8 << 10;
const MOST_SOURCES: usize = 32;

pub struct Shelf {
    /// `root/SOURCE/VERSION`.
    folder: PathBuf,
    used: OnceLock<AtomicU64>,
}

/// Where a source's shelves stand.
pub struct Place {
    folder: PathBuf,
    /// Whatever else, besides the data, makes an entry out of date.
    edition: String,
}

impl Place {
    pub fn new(root: &Path, source: &impl Serialize, edition: &impl Serialize) -> Self {
        Self { folder: root.join(digest(source)), edition: digest(edition) }
    }

    /// Throws away the other versions, which may hold values that are gone or are hidden by now.
    pub fn shelf(&self, version: Option<String>) -> Option<Shelf> {
        let current = version.map(|version| self.folder.join(digest(&(version, &self.edition))));
        for stale in entries(&self.folder).filter(|it| Some(it) != current.as_ref()) {
            let _ = fs::remove_dir_all(stale);
        }
        current.map(|folder| Shelf { folder, used: OnceLock::new() })
    }
}

impl Shelf {
    pub fn read<T: DeserializeOwned>(&self, sql: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(digest(&sql))).ok()?).ok()
    }

    pub fn remove(&self, sql: &str) {
        let _ = fs::remove_file(self.folder.join(digest(&sql)));
    }

    pub fn write(&self, sql: &str, entry: &impl Serialize) {
        let write = || -> io::Result<()> {
            let json = serde_json::to_vec(entry)?;
            let size = (json.len() as u64).max(LEAST_ENTRY_BYTES);
            let used = self.used.get_or_init(|| self.prepare().into());
            if used.fetch_add(size, Ordering::Relaxed) + size <= MOST_BYTES {
                let mut file = NamedTempFile::new_in(&self.folder)?;
                io::Write::write_all(&mut file, &json)?;
                file.persist(self.folder.join(digest(&sql)))?;
            }
            Ok(())
        };
        let _ = write();
    }

    /// Makes the folder, in place of the longest unchanged source's if need be, and gives its size.
    fn prepare(&self) -> u64 {
        let _ = fs::create_dir_all(&self.folder);
        let mut sources: Vec<_> =
            self.folder.ancestors().skip(2).take(1).flat_map(entries).collect();
        sources.sort_by_cached_key(|it| Reverse(it.metadata().and_then(|it| it.modified()).ok()));
        for old in sources.iter().skip(MOST_SOURCES).filter(|it| !self.folder.starts_with(it)) {
            let _ = fs::remove_dir_all(old);
        }
        let sizes = entries(&self.folder).filter_map(|entry| entry.metadata().ok());
        sizes.map(|it| it.len().max(LEAST_ENTRY_BYTES)).sum()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
