//! The files at a path, and which of them are parts of one table.

mod columns;
mod family;
mod formats;
mod labels;
mod names;
pub mod overlap;
mod periods;

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::{DirEntry, WalkDir};

pub use columns::Columns;
pub use family::Family;
pub use labels::Labels;
pub use periods::{is_dated, months_in};

use crate::error::{FileError, Result};

const EXTENSIONS: [&str; 11] =
    ["csv", "tsv", "tab", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "pq"];
const MOST_FILES: usize = 20_000;
const MOST_ENTRIES: usize = 200_000;
const LARGEST_TEXT: u64 = 64 << 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub path: PathBuf,
    /// Its path within the source, with `/` between the parts.
    pub name: String,
    pub stamp: Stamp,
}

/// Differs for any two contents of a file, once it has [settled](Stamp::unsettled_for).
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub bytes: u64,
    modified: SystemTime,
    /// A copy that keeps its size and its time still differs in this.
    identity: (u64, i64, i64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Workbook,
    Parquet,
}

/// The file at the path, or those in and under the folder, in the order of their names.
pub fn list(path: &Path) -> Result<Vec<Entry>> {
    let failed = |cause: &dyn std::fmt::Display| FileError::unreadable(path.display(), cause);
    let metadata = fs::metadata(path).map_err(|it| failed(&it))?;
    if !metadata.is_dir() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let entry = Entry { path: path.into(), name, stamp: Stamp::of(&metadata) };
        return if metadata.is_file() {
            Ok(vec![entry])
        } else {
            Err(failed(&"it is not a regular file"))
        };
    }
    let walk = WalkDir::new(path).min_depth(1).follow_links(true).sort_by_file_name();
    let (mut entries, mut has_log) = (Vec::new(), false);
    let wanted = walk.into_iter().filter_entry(|it| {
        has_log |= is_table_log(it);
        !is_hidden(it)
    });
    for (seen, found) in wanted.enumerate() {
        let found = found.map_err(|it| failed(&it))?;
        let extension = found.path().extension().unwrap_or_default();
        if found.file_type().is_file()
            && EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it))
        {
            let within = found.path().strip_prefix(path).unwrap_or(found.path());
            let name = within.iter().map(|it| it.to_string_lossy()).collect::<Vec<_>>().join("/");
            let stamp = Stamp::of(&found.metadata().map_err(|it| failed(&it))?);
            entries.push(Entry { path: found.into_path(), name, stamp });
        }
        if entries.len() > MOST_FILES || seen > MOST_ENTRIES {
            return Err(failed(&format!(
                "it holds over {MOST_FILES} files. Name a folder inside it"
            )));
        }
    }
    match (has_log, entries.is_empty()) {
        (true, _) => Err(failed(
            &"it holds a Delta, Iceberg or Hudi table, whose files include deleted rows. Export the table to plain Parquet",
        )),
        (_, true) => Err(failed(&"it holds no CSV, TSV, Excel or Parquet file")),
        _ => Ok(entries),
    }
}

/// Also the lock files of office programs, and the markers and scraps of Spark.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(['.', '~', '_'])
}

fn is_table_log(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name == "_delta_log" || name == ".hoodie" || name.ends_with(".metadata.json")
}

impl Entry {
    /// By its first bytes, since exports often carry the wrong extension.
    pub fn format(&self) -> Result<Format> {
        let failed = |cause: &dyn std::fmt::Display| FileError::unreadable(&self.name, cause);
        let mut start = Vec::new();
        (File::open(&self.path).and_then(|it| it.take(6).read_to_end(&mut start)))
            .map_err(|it| failed(&it))?;
        match start[..] {
            [b'P', b'A', b'R', b'1', ..=0x1f, ..] => Ok(Format::Parquet),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Ok(Format::Workbook),
            [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
                Err(failed(&"it is compressed. Unpack it first"))
            }
            _ if self.name.to_lowercase().ends_with(".parquet") => Ok(Format::Parquet),
            _ if self.stamp.bytes > LARGEST_TEXT => Err(failed(&format!(
                "a text file may have {} GiB at most. Convert it to Parquet",
                LARGEST_TEXT >> 30
            ))),
            _ => Ok(Format::Text),
        }
    }

    /// Opens the file, if it is still the one that was listed.
    pub fn open(&self) -> Result<File> {
        let open = || -> io::Result<_> {
            let file = File::open(&self.path)?;
            Ok((Stamp::of(&file.metadata()?) == self.stamp).then_some(file))
        };
        open()
            .map_err(|it| FileError::unreadable(&self.name, it))?
            .ok_or_else(|| FileError::changed(&self.name))
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        Self { bytes: metadata.len(), modified, identity }
    }

    /// How long another write could still get the same time from the file system's clock.
    pub fn unsettled_for(&self) -> Duration {
        let since_1970 = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let tick = Duration::from_millis(if since_1970.subsec_nanos() == 0 { 2_000 } else { 20 });
        self.modified.elapsed().map_or(Duration::ZERO, |age| tick.saturating_sub(age))
    }
}
