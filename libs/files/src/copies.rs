//! Typed copies of text files and workbooks, kept between commands until the files change.
//!
//! Each is a folder that only its owner can read, put in place by a rename, so any number of
//! commands may share them. One that is missing, damaged or cannot be written is made again.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use askgraph_semantic::table::digest;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::table::{Remarks, Stored};

const MOST_BYTES: u64 = 8 << 30;
const MOST_COPIES: usize = 1_000;
const LONGEST_UNUSED: Duration = Duration::from_secs(30 * 86_400);
/// A folder with no index is still being written, or its writer was killed.
const LONGEST_WRITE: Duration = Duration::from_secs(3_600);
const INDEX: &str = "index.json";

pub struct Copies {
    pub folder: PathBuf,
}

/// One table, as Parquet.
pub struct Copy {
    pub names: Vec<String>,
    pub remarks: Remarks,
    pub data: Box<dyn Stored>,
}

#[derive(Serialize, Deserialize)]
struct Index {
    source: PathBuf,
    version: String,
    /// The names, remarks and size of each.
    tables: Vec<(Vec<String>, Remarks, u64)>,
}

impl Copies {
    pub fn recall(
        &self,
        source: &Path,
        family: &str,
        version: &str,
        make: impl FnOnce() -> Result<Vec<Copy>>,
    ) -> Result<Vec<Copy>> {
        let source = source.canonicalize().unwrap_or(source.into());
        let folder = self.folder.join(digest(&(source.to_string_lossy(), family)));
        // Another build may read the same file differently.
        let build = std::env::current_exe().and_then(|it| it.metadata()?.modified()).ok();
        let version = digest(&(version, format!("{build:?}")));
        if let Some(copies) = read(&folder, &version) {
            return Ok(copies);
        }
        // It may hold rows that are gone by now.
        let _ = fs::remove_dir_all(&folder);
        let mut copies = make()?;
        let _ = self.write(&folder, Index { source, version, tables: Vec::new() }, &mut copies);
        self.tidy();
        Ok(copies)
    }

    fn write(&self, folder: &Path, mut index: Index, copies: &mut [Copy]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let draft = builder.tempdir_in(&self.folder)?;
        for (at, copy) in copies.iter_mut().enumerate() {
            copy.data.rewind()?;
            let mut file =
                io::BufWriter::with_capacity(1 << 20, File::create(table(draft.path(), at))?);
            let bytes = io::copy(&mut copy.data, &mut file)?;
            io::Write::flush(&mut file)?;
            index.tables.push((copy.names.clone(), copy.remarks.clone(), bytes));
        }
        fs::write(draft.path().join(INDEX), serde_json::to_vec(&index)?)?;
        fs::rename(draft.path(), folder)
    }

    /// Deletes the copies of files that are gone, and the longest unused ones past the limits.
    fn tidy(&self) {
        let unused_for = |folder: &Path| folder.metadata().ok()?.modified().ok()?.elapsed().ok();
        let folders =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path());
        let mut folders: Vec<_> =
            folders.map(|it| (unused_for(&it).unwrap_or_default(), it)).collect();
        folders.sort_by_key(|(unused, _)| Reverse(*unused));
        let mut bytes = 0;
        for (newer, (unused, folder)) in folders.into_iter().rev().enumerate() {
            let is_kept = index(&folder).map_or(unused < LONGEST_WRITE, |index| {
                bytes += index.tables.iter().map(|it| it.2).sum::<u64>();
                index.source.exists()
                    && unused < LONGEST_UNUSED
                    && bytes <= MOST_BYTES
                    && newer < MOST_COPIES
            });
            if !is_kept {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

fn index(folder: &Path) -> Option<Index> {
    serde_json::from_slice(&fs::read(folder.join(INDEX)).ok()?).ok()
}

fn read(folder: &Path, version: &str) -> Option<Vec<Copy>> {
    let tables = index(folder).filter(|it| it.version == version)?.tables;
    let copies = tables.into_iter().enumerate().map(|(at, (names, remarks, bytes))| {
        let file = File::open(table(folder, at)).ok()?;
        (file.metadata().ok()?.len() == bytes).then(|| Copy {
            names,
            remarks,
            data: Box::new(file),
        })
    });
    let copies = copies.collect::<Option<Vec<_>>>()?;
    let _ = File::open(folder).and_then(|it| it.set_modified(SystemTime::now()));
    // Another command may have replaced the folder between the index and the tables.
    index(folder).filter(|it| it.version == version).map(|_| copies)
}

/// Not `.parquet`, since the home may lie inside a source's folder.
fn table(folder: &Path, at: usize) -> PathBuf {
    folder.join(format!("{at}.table"))
}
