//! CSV, Excel and Parquet files, and folders of them, as typed tables.
//!
//! ```text
//! text, sheet ─▶ Grid ─▶ Survey ─▶ Reading ─▶ typed copy ─┐
//!                                             Parquet ────┴▶ Table ─▶ DataFusion
//! ```
//!
//! This is the one crate that depends on DataFusion. It never writes to a source, never takes a
//! column's type from a sample, and never guesses where a value has two meanings.

mod cells;
mod convert;
mod copies;
mod error;
mod folder;
mod grid;
mod options;
mod query;
mod table;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askgraph_semantic::table::{Row, digest};
pub use datafusion;
use datafusion::arrow::datatypes::SchemaRef;
use jiff::tz::TimeZone;

use copies::Copies;
pub use error::FileError;
use error::Result;
use folder::{Entry, Family};
pub use options::Options;
pub use query::Taker;
use query::{Query, Select};
pub use table::{Remarks, Table};

/// A file or a folder as it was when it was listed. Its tables are read when they are first used.
pub struct Files {
    path: PathBuf,
    options: Options,
    entries: Vec<Entry>,
    families: Vec<Family>,
    copies: Option<Copies>,
}

impl Files {
    /// Typed copies of text files and workbooks are kept in the folder `copies`, if one is given.
    pub fn list(path: &Path, options: &Options, copies: Option<&Path>) -> Result<Arc<Self>> {
        let mut entries = folder::list(path)?;
        // Within one tick of the file system's clock, a second write would look like no change.
        let wait = entries.iter().map(|it| it.stamp.unsettled_for()).max().unwrap_or_default();
        if !wait.is_zero() {
            std::thread::sleep(wait);
            entries = folder::list(path)?;
        }
        Ok(Arc::new(Self {
            path: path.into(),
            options: options.clone(),
            families: Family::all(path, &entries, options),
            entries,
            copies: copies.map(|folder| Copies { folder: folder.into() }),
        }))
    }

    /// Whether no file has changed, come or gone.
    pub fn is_current(&self) -> bool {
        folder::list(&self.path).is_ok_and(|entries| entries == self.entries)
    }

    /// Differs whenever the tables may.
    pub fn version(&self) -> String {
        digest(&format!("{:?}", (&self.entries, &self.options)))
    }

    /// Every table, and for each file that cannot be read its name and the cause.
    pub async fn tables(self: &Arc<Self>) -> Result<Vec<Result<Arc<Table>, (String, FileError)>>> {
        self.reading(|files| {
            let of_family = |family: &Family| match files.tables_of(family) {
                Ok(tables) => tables.into_iter().map(Ok).collect(),
                Err(error) => vec![Err((family.name.clone(), error))],
            };
            Ok(files.families.iter().flat_map(of_family).collect())
        })
        .await
    }

    /// In any letter case.
    pub async fn table(self: &Arc<Self>, name: &str) -> Result<Arc<Table>> {
        let name = name.to_owned();
        let missing = FileError::Statement(format!("no such table: {name}"));
        self.reading(move |files| files.find(&name)?.ok_or(missing)).await
    }

    /// Reads the tables that a statement names, which takes long the first time for a large text
    /// file, and plans it. Instants are compared and shown in `zone`.
    pub async fn prepare(self: &Arc<Self>, sql: &str, zone: &TimeZone) -> Result<Prepared> {
        self.plan(sql, zone, |table| table).await
    }

    /// For a look at the data's shape, whose rows nobody is shown: it reads columns in doubt too.
    pub async fn prepare_look(self: &Arc<Self>, sql: &str, zone: &TimeZone) -> Result<Prepared> {
        self.plan(sql, zone, |table| Arc::new(table.despite_doubts())).await
    }

    async fn plan(
        self: &Arc<Self>,
        sql: &str,
        zone: &TimeZone,
        view: fn(Arc<Table>) -> Arc<Table>,
    ) -> Result<Prepared> {
        let (files, sql, zone) = (self.clone(), sql.to_owned(), zone.clone());
        query::apart(async move {
            let select = Select::parse(&sql)?;
            let names = select.relations();
            let tables = files.reading(move |files| {
                let found =
                    names.into_iter().map(|name| Ok(files.find(&name)?.map(|it| (name, view(it)))));
                found.filter_map(Result::transpose).collect()
            });
            Query::plan(select, tables.await?, zone).await.map(Prepared)
        })
        .await
    }

    fn find(&self, name: &str) -> Result<Option<Arc<Table>>> {
        let members = self.families.iter().flat_map(|it| &it.members);
        let named = self
            .families
            .iter()
            .chain(members)
            .filter(|it| it.name.to_lowercase() == name.to_lowercase());
        for family in named.chain(self.families.iter().filter(|it| it.may_hold(name))) {
            let ranked =
                self.tables_of(family)?.into_iter().filter_map(|it| Some((it.rank_of(name)?, it)));
            if let Some((_, table)) = ranked.min_by_key(|(rank, _)| *rank) {
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    fn tables_of(&self, family: &Family) -> Result<Vec<Arc<Table>>> {
        family.tables(&self.path, &self.options, self.copies.as_ref())
    }

    /// Runs what blocks on another thread. A parser that panics on a damaged file fails only this call.
    pub async fn reading<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let files = self.clone();
        let read = tokio::task::spawn_blocking(move || read(&files)).await;
        read.map_err(|_| FileError::unreadable(self.path.display(), "it is damaged"))?
    }
}

/// One SELECT, ready to run.
pub struct Prepared(Query);

impl Prepared {
    pub fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    /// Dropping the future stops the work.
    pub async fn rows(self) -> Result<Vec<Row>> {
        query::apart(self.0.rows()).await
    }
}
