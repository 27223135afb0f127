//! Why the demo could not be generated.

use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::Date;

use crate::calendar::YEARS;

/// Why the demo could not be generated.
#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    /// The history up to this day cannot be written as ordinary four-digit dates.
    #[error(
        "the demo has no data for {0}: choose a day in the years {first} to {last}",
        first = YEARS.start(),
        last = YEARS.end()
    )]
    TodayOutOfRange(Date),
    /// A file or folder could not be written.
    #[error("cannot write the demo to {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// SQLite could not fill the database, as on a full disk.
    #[error("cannot write the demo database in {}: {cause}", folder.display())]
    Database { folder: PathBuf, cause: sqlx::Error },
}

impl DemoError {
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
