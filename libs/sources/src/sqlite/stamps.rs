//! Tells whether a SQLite file has changed, without opening it.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

/// Some file systems keep times this coarsely, so a newer file may change again unnoticed.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub struct Stamps {
    file: Stamp,
    /// In WAL mode a commit changes only this file.
    log: Option<Stamp>,
}

#[derive(Debug, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: SystemTime,
    created: Option<SystemTime>,
    /// A copy that keeps its size and its time still differs in this.
    identity: Option<(u64, i64, i64)>,
}

impl Stamps {
    pub fn of(path: &Path) -> io::Result<Self> {
        // SQLite keeps the log beside the file that a link points at.
        let file = fs::symlink_metadata(path)?;
        if file.is_symlink() {
            return Self::of(&path.canonicalize()?);
        }
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        Ok(Self {
            file: Stamp::of(file)?,
            // Whoever opens the log may reset its owner, which counts as a change to the file.
            log: (fs::metadata(log).and_then(Stamp::of).ok().filter(|log| log.bytes > 0))
                .map(|log| Stamp { identity: None, ..log }),
        })
    }

    pub fn is_settled(&self) -> bool {
        let is_old = |stamp: &Stamp| stamp.modified.elapsed().is_ok_and(|age| age > COARSEST_CLOCK);
        is_old(&self.file) && self.log.iter().all(is_old)
    }
}

impl Stamp {
    fn of(metadata: fs::Metadata) -> io::Result<Self> {
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            Some((metadata.ino(), metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let identity = None;
        Ok(Self {
            identity,
            bytes: metadata.len(),
            modified: metadata.modified()?,
            created: metadata.created().ok(),
        })
    }
}
