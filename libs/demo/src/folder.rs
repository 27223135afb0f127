//! Puts the demo on disk: one subfolder for each day and version of the generator.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::civil::Date;
use tempfile::NamedTempFile;

use crate::calendar::Calendar;
use crate::{DEFAULT_SEED, DemoError, PROJECT, Planted, business, database};

const PROJECT_FILE: &str = "askgraph.yaml";
const DATABASE_FILE: &str = "demo.sqlite";

const ETL_FOLDER: &str = "etl";
const ETL_FILES: [&str; 4] =
    ["dwd_order_lines.sql", "host_reports.sql", "load_orders.sql", "load_refunds.sql"];
const ETL: [&str; 4] = [
    include_str!("etl/dwd_order_lines.sql"),
    include_str!("etl/host_reports.sql"),
    include_str!("etl/load_orders.sql"),
    include_str!("etl/load_refunds.sql"),
];

/// Raise this when a change to the code changes the rows.
const ROWS_VERSION: &str = "1";
const VERSION: u32 =
    checksum(&[ROWS_VERSION, PROJECT, database::SCHEMA, database::INDEXES]) ^ checksum(&ETL);

/// A server that was started yesterday may still be reading yesterday's folder.
const KEEP_FOR: Duration = Duration::from_secs(2 * 24 * 60 * 60);

/// Returns the path of a project file under `folder` whose database runs up to `today`.
///
/// The demo is generated only if it is missing. Other days' demos that were generated more than
/// two days ago are removed then. Several processes may call this at once.
pub async fn ensure(folder: &Path, today: Date) -> Result<PathBuf, DemoError> {
    let subfolder = folder.join(format!("{today}-v{VERSION:08x}"));
    if !is_complete(&subfolder) {
        // Racing callers write the same bytes. Where a file in use cannot be replaced, the loser
        // fails and takes the winner's copy.
        if let Err(error) = generate(&subfolder, today, DEFAULT_SEED).await
            && !is_complete(&subfolder)
        {
            return Err(error);
        }
        remove_stale(folder, today);
    }
    Ok(subfolder.join(PROJECT_FILE))
}

/// The day for which [`ensure`] gives this project file.
pub fn day_of(folder: &Path, file: &Path) -> Option<Date> {
    file.strip_prefix(folder).ok()?.to_str()?.split_once("-v")?.0.parse().ok()
}

/// Writes `demo.sqlite`, `etl/` and `askgraph.yaml` into `folder`, replacing any that are there, and
/// returns what was planted. The same `today` and `seed` give the same data.
pub async fn generate(folder: &Path, today: Date, seed: u64) -> Result<Planted, DemoError> {
    let calendar = Calendar::ending(today)?;
    fs::create_dir_all(folder).map_err(DemoError::at(folder))?;
    let (tables, planted) = business::simulate(&calendar, seed);

    let database = NamedTempFile::new_in(folder).map_err(DemoError::at(folder))?;
    database::write(database.path(), &tables, &calendar)
        .await
        .map_err(|cause| DemoError::Database { folder: folder.to_owned(), cause })?;
    publish(database, &folder.join(DATABASE_FILE))?;

    let scripts = folder.join(ETL_FOLDER);
    fs::create_dir_all(&scripts).map_err(DemoError::at(&scripts))?;
    let texts = ETL_FILES.iter().map(|name| scripts.join(name)).zip(ETL);
    for (path, text) in texts.chain([(folder.join(PROJECT_FILE), PROJECT)]) {
        let mut file = NamedTempFile::new_in(folder).map_err(DemoError::at(folder))?;
        file.write_all(text.as_bytes()).map_err(DemoError::at(folder))?;
        publish(file, &path)?;
    }
    Ok(planted)
}

fn is_complete(subfolder: &Path) -> bool {
    subfolder.join(PROJECT_FILE).is_file() && subfolder.join(DATABASE_FILE).is_file()
}

/// A file gets its name only once it is whole on disk, since the name is all that `ensure` checks.
fn publish(file: NamedTempFile, path: &Path) -> Result<(), DemoError> {
    file.as_file().sync_all().map_err(DemoError::at(path))?;
    file.into_temp_path().persist(path).map_err(|failure| DemoError::at(path)(failure.error))
}

/// Failures are ignored: another process may be tidying too, and a leftover only takes up space.
fn remove_stale(folder: &Path, today: Date) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let day = entry.file_name().to_str().and_then(day_of_subfolder);
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        let is_old = modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP_FOR));
        if is_old && day.is_some_and(|day| day != today) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// `None` for a name that `ensure` would not have chosen.
fn day_of_subfolder(name: &str) -> Option<Date> {
    let (day, version) = name.split_once("-v")?;
    let is_version = version.len() == 8 && version.bytes().all(|byte| byte.is_ascii_hexdigit());
    day.parse().ok().filter(|_| is_version)
}

/// FNV-1a, which can be worked out at compile time.
const fn checksum(mut texts: &[&str]) -> u32 {
    let mut hash: u32 = 0x811c_9dc5;
    while let [text, later_texts @ ..] = texts {
        let mut bytes = text.as_bytes();
        while let [byte, later_bytes @ ..] = bytes {
            hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
            bytes = later_bytes;
        }
        texts = later_texts;
    }
    hash
}
