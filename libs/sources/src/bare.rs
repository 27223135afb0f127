//! A database that is named on its own, with no project file.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use askgraph_semantic::table::Row;
use jiff::tz::TimeZone;

use crate::passwords::taken_out;
use crate::{Address, Database, Engine, PASSWORD_VARIABLE, Setting, SourceError};

/// Verifying a join reads the whole of its target.
const TIMEOUT: Duration = Duration::from_secs(600);

pub struct BareDatabase {
    pub(crate) engine: Arc<dyn Engine>,
    /// Its address for a project file in the current folder, and for one in any folder.
    here: String,
    anywhere: String,
}

impl BareDatabase {
    /// From a path, or an address such as `sqlite:shop.db`.
    pub fn at(written: &str) -> Result<Self, SourceError> {
        Self::in_zone(written, None)
    }

    pub(crate) fn in_zone(written: &str, zone: Option<TimeZone>) -> Result<Self, SourceError> {
        let setting = Setting { name: None, timeout: TIMEOUT, zone };
        let address = Address::read(written, Path::new("")).map_err(|it| setting.invalid(&it))?;
        let (address, here, anywhere) = match address {
            Address::Files(path, options) if !is_sqlite(&path) => {
                let options_written =
                    if options.is_empty() { String::new() } else { format!("?{options}") };
                let (whole, here, anywhere) = spellings("", &path, &options_written)?;
                (Address::Files(whole, options), here, anywhere)
            }
            Address::Sqlite(path) | Address::Files(path, _) => {
                let (whole, here, anywhere) = spellings("sqlite:", &path, "")?;
                (Address::Sqlite(whole), here, anywhere)
            }
            other => {
                let (address, _) = taken_out(written, &format!("${{{PASSWORD_VARIABLE}}}"));
                (other, address.clone(), address)
            }
        };
        Ok(Self { engine: address.engine(setting)?, here, anywhere })
    }

    /// Typed copies of files are kept beside this folder of facts, where a question finds them.
    pub fn keep_beside(&self, facts: &Path) {
        self.engine.keep_copies_in(&facts.with_file_name(crate::COPIES));
    }

    /// The same from every folder. It holds no password.
    pub fn address(&self) -> &str {
        &self.anywhere
    }

    /// For a project file in the current folder.
    pub fn address_here(&self) -> &str {
        &self.here
    }

    pub fn dialect(&self) -> askgraph_semantic::project::Dialect {
        self.engine.dialect()
    }

    /// A draft holds until this changes. `None` just after a write, when it might not.
    pub fn version(&self) -> Option<String> {
        self.engine.version().ok()?.for_keeping()
    }

    /// See [`Database::reference`].
    pub async fn reference(&self, sql: &str) -> Result<Vec<Row>, SourceError> {
        Database::new(self.engine.clone(), TIMEOUT).reference(sql).await
    }

    /// A project file for the current folder, with the path as it was written.
    pub async fn draft_here(&self) -> Result<String, SourceError> {
        Database::new(self.engine.clone(), TIMEOUT).draft(&self.here).await
    }

    /// A project file that works from any folder.
    pub async fn draft_anywhere(&self) -> Result<String, SourceError> {
        Database::new(self.engine.clone(), TIMEOUT).draft(&self.anywhere).await
    }
}

/// The absolute path, and the address with the path as written and with the absolute one.
fn spellings(
    scheme: &str,
    path: &Path,
    options: &str,
) -> Result<(PathBuf, String, String), SourceError> {
    let whole = path.canonicalize().map_err(|it| SourceError::unreadable(None, path, &it))?;
    // In a project file, one dollar sign would read the environment.
    let [here, anywhere] =
        [path, &whole].map(|it| format!("{scheme}{}{options}", it.display()).replace('$', "$$"));
    Ok((whole, here, anywhere))
}

/// By its first bytes. A file with an extension that says nothing is left for SQLite to refuse.
pub fn is_sqlite(path: &Path) -> bool {
    const OTHERS: &str = "csv tsv tab psv txt dat xlsx xlsm xlsb xls ods parquet pq gz zst zip";
    let is_other =
        |it: &std::ffi::OsStr| OTHERS.split(' ').any(|other| it.eq_ignore_ascii_case(other));
    let mut start = [0; 16];
    let is_marked = |mut file: std::fs::File| {
        file.read_exact(&mut start).is_ok() && start == *b"SQLite format 3\0"
    };
    path.is_file()
        && (!path.extension().is_none_or(is_other)
            || std::fs::File::open(path).is_ok_and(is_marked))
}
