//! CSV, Excel and Parquet files, and folders of them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use askgraph_draft::{Column, Table};
use askgraph_files::datafusion::arrow::datatypes::{DataType, Schema};
use askgraph_files::{FileError, Files, Options, Prepared};
use askgraph_semantic::project::{Dialect, Relation};
use askgraph_semantic::table::Row;
use askgraph_sql::{Columns, Layout, Type};
use async_trait::async_trait;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::batches::Pouring;
use crate::engine::Sample;
use crate::pour::spill_failed;
use crate::{Engine, Fault, Funnel, Setting, SourceError, Version};

pub struct FileEngine {
    path: PathBuf,
    options: Options,
    setting: Setting,
    copies: OnceLock<PathBuf>,
    listed: Mutex<Option<Arc<Files>>>,
}

impl FileEngine {
    pub fn new(path: &Path, options: &str, setting: Setting) -> Result<Self, SourceError> {
        let options = Options::parse(options)
            .map_err(|it| SourceError::new(Fault::Address, it.to_string()))?;
        Ok(Self {
            path: path.into(),
            options,
            setting,
            copies: OnceLock::new(),
            listed: Mutex::default(),
        })
    }

    /// As they were last listed, unless `is_stale`.
    fn files_unless(
        &self,
        is_stale: impl FnOnce(&Files) -> bool,
    ) -> Result<Arc<Files>, SourceError> {
        let mut listed = self.listed.lock();
        let files = match listed.take().filter(|files| !is_stale(files)) {
            Some(files) => files,
            None => Files::list(&self.path, &self.options, self.copies.get().map(PathBuf::as_path))
                .map_err(|it| self.explain(it))?,
        };
        Ok(listed.insert(files).clone())
    }

    fn files(&self) -> Result<Arc<Files>, SourceError> {
        self.files_unless(|_| false)
    }

    async fn table(&self, name: &str) -> Result<Arc<askgraph_files::Table>, SourceError> {
        self.files()?.table(name).await.map_err(|it| self.explain(it))
    }

    async fn prepare(&self, sql: &str) -> Result<Prepared, SourceError> {
        let (files, zone) =
            (self.files()?, self.setting.zone.clone().unwrap_or_else(TimeZone::system));
        let prepared = match self.setting.name {
            Some(_) => files.prepare(sql, &zone).await,
            // No project names the source, so it is being drafted.
            None => files.prepare_look(sql, &zone).await,
        };
        prepared.map_err(|it| self.explain(it))
    }

    async fn reading<T: Send + 'static>(
        &self,
        name: &str,
        read: impl FnOnce(&askgraph_files::Table) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, SourceError> {
        let table = self.table(name).await?;
        self.files()?.reading(move |_| read(&table)).await.map_err(|it| self.explain(it))
    }

    fn name(&self) -> String {
        self.setting.name.clone().unwrap_or_else(|| self.place())
    }

    fn explain(&self, error: FileError) -> SourceError {
        match error {
            FileError::Options(message) => SourceError::new(Fault::Address, message),
            FileError::Unreadable(message) => SourceError::new(Fault::Unreadable, message),
            FileError::Statement(cause) => SourceError::rejected(&self.name(), &cause),
            FileError::Overflow => SourceError::overflow(),
        }
    }
}

#[async_trait]
impl Engine for FileEngine {
    fn dialect(&self) -> Dialect {
        Dialect::DataFusion
    }

    fn place(&self) -> String {
        self.path.display().to_string()
    }

    fn version(&self) -> Result<Version, SourceError> {
        Ok(Version::Settled(self.files_unless(|files| !files.is_current())?.version()))
    }

    fn keep_copies_in(&self, folder: &Path) {
        self.copies.get_or_init(|| folder.into());
    }

    /// The time limit is for the query, and not for the first reading of a large text file.
    async fn select(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, SourceError> {
        let rows = tokio::time::timeout(timeout, self.prepare(sql).await?.rows()).await;
        rows.map_err(|_| SourceError::timeout(&self.name(), timeout))?
            .map_err(|it| self.explain(it))
    }

    async fn pour(&self, sql: &str, timeout: Duration, into: &Funnel) -> Result<(), SourceError> {
        let Some(writer) = into.writers() else {
            self.select(sql, timeout).await?.into_iter().for_each(|row| into.take(row));
            return Ok(());
        };
        let (files, zone) =
            (self.files()?, self.setting.zone.clone().unwrap_or_else(TimeZone::system));
        let prepared = files.prepare(sql, &zone).await.map_err(|it| self.explain(it))?;
        let poured =
            tokio::time::timeout(timeout, prepared.hand_over(move || Pouring(writer()))).await;
        let takers = poured.map_err(|_| SourceError::timeout(&self.name(), timeout))?;
        let takers = takers.map_err(|it| self.explain(it))?;
        takers.into_iter().try_for_each(|mut it| it.0.finish().map_err(spill_failed))
    }

    /// A file that cannot be read or has no rows is listed too, unless all are so.
    async fn tables(&self) -> Result<Vec<Table>, SourceError> {
        let found = self.files()?.tables().await.map_err(|it| self.explain(it))?;
        if let Some(Err((_, error))) = found.first().filter(|_| found.iter().all(Result::is_err)) {
            return Err(self.explain(error.clone()));
        }
        if found.iter().all(|it| it.as_ref().is_ok_and(|table| table.row_count() == 0)) {
            let message = format!(
                "{} has a header and no rows under it. Export it again, or add `?header=none` to the end of the path if its first row is data.",
                self.place()
            );
            return Err(SourceError::new(Fault::Unreadable, message));
        }
        let names = found
            .into_iter()
            .map(|it| it.map_or_else(|(name, _)| name, |table| table.name().into()));
        Ok(names.map(|name| Table { name, ..Table::default() }).collect())
    }

    async fn declare(&self, table: &mut Table) -> Result<(), SourceError> {
        let read = self.files()?.table(&table.name).await;
        let read = read.map_err(|it| {
            SourceError::rejected(&self.name(), it.to_string().trim_end_matches('.'))
        })?;
        let remarks = read.remarks();
        let column = |(name, kind): (String, Type)| Column {
            declared_type: format!("{kind:?}"),
            is_binary: matches!(kind, Type::Binary | Type::Other),
            doubt: remarks.doubts.get(&name).cloned(),
            holds_fractions: remarks.fractions.contains(&name),
            sign: remarks.signs.get(&name).cloned(),
            no_number: remarks.strays.get(&name).cloned(),
            name,
            ..Column::default()
        };
        table.columns = columns(read.schema()).into_iter().map(column).collect();
        (table.row_id, table.notes) = (read.row_id().map(Into::into), remarks.notes.clone());
        table.doubt = remarks.row_doubt.clone();
        (table.left_out, table.keeps_totals) =
            (remarks.left_out.clone(), self.options.keeps_totals());
        Ok(())
    }

    async fn layout(&self, relation: &Relation) -> Result<Layout, SourceError> {
        Ok(match relation {
            Relation::Select(select) => {
                Layout { path: Vec::new(), columns: columns(&self.prepare(select).await?.schema()) }
            }
            Relation::Table(name) => {
                let table = self.table(name).await?;
                let mut columns = columns(table.schema());
                columns.extend(table.row_id().map(|name| (name.to_owned(), Type::Integer)));
                Layout { path: vec![table.name().into()], columns }
            }
        })
    }

    async fn sample(&self, table: &Table, size: usize) -> Result<Option<Sample>, SourceError> {
        self.reading(&table.name, move |it| {
            Ok(Some(Sample { rows: it.sample(size)?, among: it.row_count() }))
        })
        .await
    }

    async fn finds_unique(&self, columns: &Columns) -> Result<bool, SourceError> {
        let [name] = &columns.names[..] else { return Ok(false) };
        let name = name.clone();
        self.reading(&columns.table, move |table| table.is_surely_unique(&name)).await
    }
}

fn columns(schema: &Schema) -> Vec<(String, Type)> {
    let kind = |stored: &DataType| match stored {
        DataType::Null => Type::Null,
        DataType::Boolean => Type::Boolean,
        DataType::Date32 | DataType::Date64 => Type::Date,
        DataType::Timestamp(_, None) => Type::Timestamp,
        DataType::Timestamp(_, Some(_)) => Type::Instant,
        DataType::Binary => Type::Binary,
        _ if stored.is_integer() => Type::Integer,
        _ if stored.is_decimal() => Type::Decimal,
        _ if stored.is_floating() => Type::Float,
        _ if stored.is_string() => Type::Text,
        _ => Type::Other,
    };
    schema.fields().iter().map(|field| (field.name().clone(), kind(field.data_type()))).collect()
}
