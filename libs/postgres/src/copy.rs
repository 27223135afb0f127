//! Copies SQLite files into schemas, table for table, and reads them back before it commits.
//!
//! The tables and columns come from the files themselves, so none can be forgotten.

use std::path::Path;

use futures_util::TryStreamExt;
use sqlx::sqlite::{SqliteConnectOptions, SqliteLockingMode};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Decode, Executor, PgConnection, Row,
    SqliteConnection, query, query_as, query_scalar, query_with,
};

use crate::value::unescaped;
use crate::{Address, PostgresError, Value};

/// A statement takes at most 65,535 values.
const VALUES_PER_INSERT: usize = 16_000;
const BYTES_PER_INSERT: usize = 16 << 20;

/// A table that reads the same in both places.
#[derive(Debug)]
pub struct Copied {
    /// With its schema.
    pub table: String,
    pub rows: u64,
}

/// Copies each file into its schema, which must have been migrated to the same format, in one
/// transaction. The schemas are in one database. Copying the same files again changes nothing.
///
/// A file that another process has open is refused, since that process could go on writing.
pub async fn copy_from_sqlite(files: &[(&Path, Address)]) -> Result<Vec<Copied>, PostgresError> {
    let Some((_, first)) = files.first() else { return Ok(Vec::new()) };
    let mut sources = Vec::new();
    for (path, _) in files {
        sources.push(lock(path).await.map_err(unreadable(path))?);
    }
    let mut target = first.connect().await.map_err(first.unusable())?;
    target.execute("BEGIN").await.map_err(first.unusable())?;
    let mut copied = Vec::new();
    for ((path, address), source) in files.iter().zip(&mut sources) {
        let sql =
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";
        let names: Vec<String> =
            query_scalar(sql).fetch_all(&mut *source).await.map_err(unreadable(path))?;
        for name in names {
            let table = Table::of(&name, path, address, source, &mut target).await?;
            copied.push(table.copy(source, &mut target).await?);
        }
    }
    target.execute("COMMIT").await.map_err(first.unusable())?;
    for source in sources {
        let _ = source.close().await;
    }
    Ok(copied)
}

async fn lock(path: &Path) -> Result<SqliteConnection, sqlx::Error> {
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
    let mut source =
        options.locking_mode(SqliteLockingMode::Exclusive).row_buffer_size(8).connect().await?;
    source.execute("BEGIN EXCLUSIVE").await?;
    Ok(source)
}

fn unreadable(path: &Path) -> impl Fn(sqlx::Error) -> PostgresError {
    |cause| PostgresError::Source { path: path.to_owned(), cause }
}

struct Table<'a> {
    name: &'a str,
    path: &'a Path,
    address: &'a Address,
    /// Each with its type in PostgreSQL.
    columns: Vec<(String, String)>,
}

/// The count of some rows, and the sum of their hashes, which no order changes.
#[derive(Default, PartialEq)]
struct Tally(u64, u128);

impl<'a> Table<'a> {
    async fn of(
        name: &'a str,
        path: &'a Path,
        address: &'a Address,
        source: &mut SqliteConnection,
        target: &mut PgConnection,
    ) -> Result<Self, PostgresError> {
        let names = query_scalar("SELECT name FROM pragma_table_info(?)").bind(name);
        let names: Vec<String> = names.fetch_all(source).await.map_err(unreadable(path))?;
        let sql = "SELECT column_name::text, udt_name::text FROM information_schema.columns
            WHERE table_schema = $1 AND table_name = $2";
        let types = query_as(sql).bind(&address.schema).bind(name).fetch_all(target);
        let types: Vec<(String, String)> = types.await.map_err(address.unusable())?;
        let typed = |column: String| {
            let found = types.iter().find(|(there, _)| *there == column).cloned();
            found.ok_or_else(|| PostgresError::NoPlace(format!("{name}.{column}")))
        };
        Ok(Self {
            name,
            path,
            address,
            columns: names.into_iter().map(typed).collect::<Result<_, _>>()?,
        })
    }

    async fn copy(
        &self,
        source: &mut SqliteConnection,
        target: &mut PgConnection,
    ) -> Result<Copied, PostgresError> {
        let (mut here, mut batch, mut bytes) = (Tally::default(), Vec::new(), 0);
        let select = format!("SELECT {} FROM {}", self.column_list(), quoted(self.name));
        let mut rows = query(AssertSqlSafe(select)).fetch(source);
        while let Some(row) = rows.try_next().await.map_err(unreadable(self.path))? {
            let values = self.values(&row, |text| text).map_err(unreadable(self.path))?;
            bytes += here.add(&values);
            batch.extend(values);
            if batch.len() >= VALUES_PER_INSERT || bytes >= BYTES_PER_INSERT {
                self.insert(&batch, target).await.map_err(self.address.unusable())?;
                (batch, bytes) = Default::default();
            }
        }
        let finish = async {
            self.insert(&batch, target).await?;
            self.advance_counters(target).await?;
            self.read_back(target).await
        };
        let there = finish.await.map_err(self.address.unusable())?;
        let table = format!("{}.{}", self.address.schema, self.name);
        match here == there {
            true => Ok(Copied { table, rows: here.0 }),
            false => Err(PostgresError::Differs { table, here: here.0, there: there.0 }),
        }
    }

    async fn insert(&self, batch: &[Value], target: &mut PgConnection) -> Result<(), sqlx::Error> {
        if batch.is_empty() {
            return Ok(());
        }
        let places = Vec::from_iter((1..=batch.len()).map(|place| format!("${place}")));
        let rows = Vec::from_iter(places.chunks(self.columns.len()).map(|row| row.join(",")));
        let (table, columns, rows) = (self.qualified(), self.column_list(), rows.join("),("));
        let sql = format!("INSERT INTO {table} ({columns}) VALUES ({rows}) ON CONFLICT DO NOTHING");
        let insert = query_with(AssertSqlSafe(sql), Value::for_postgres(batch)?);
        insert.persistent(false).execute(target).await.map(drop)
    }

    /// Rows that are added later must be numbered after these.
    async fn advance_counters(&self, target: &mut PgConnection) -> Result<(), sqlx::Error> {
        let table = self.qualified();
        for (column, _) in self.columns.iter().filter(|(_, kind)| kind == "int8") {
            let sql = format!(
                "SELECT setval(counter, greatest(nextval(counter), (SELECT max({}) FROM {table})))
                 FROM pg_get_serial_sequence($1, $2) AS counter WHERE counter IS NOT NULL",
                quoted(column)
            );
            query(AssertSqlSafe(sql)).bind(&table).bind(column).execute(&mut *target).await?;
        }
        Ok(())
    }

    async fn read_back(&self, target: &mut PgConnection) -> Result<Tally, sqlx::Error> {
        let widened = |(name, kind): &(String, String)| match kind.as_str() {
            "int2" | "int4" => format!("{}::int8", quoted(name)),
            _ => quoted(name),
        };
        let columns = Vec::from_iter(self.columns.iter().map(widened)).join(", ");
        let select = format!("SELECT {columns} FROM {}", self.qualified());
        let (mut rows, mut tally) = (query(AssertSqlSafe(select)).fetch(target), Tally::default());
        while let Some(row) = rows.try_next().await? {
            tally.add(&self.values(&row, unescaped)?);
        }
        Ok(tally)
    }

    fn values<R: Row>(&self, row: &R, text: fn(String) -> String) -> Result<Vec<Value>, sqlx::Error>
    where
        usize: sqlx::ColumnIndex<R>,
        for<'r> Option<bool>: Decode<'r, R::Database>,
        for<'r> Option<i64>: Decode<'r, R::Database>,
        for<'r> Option<f64>: Decode<'r, R::Database>,
        for<'r> Option<String>: Decode<'r, R::Database>,
        for<'r> Option<Vec<u8>>: Decode<'r, R::Database>,
    {
        let value = |(place, (_, kind)): (usize, &(String, String))| {
            Ok(match kind.as_str() {
                "bool" => Value::Bool(row.try_get_unchecked(place)?),
                "int2" | "int4" | "int8" => Value::Integer(row.try_get_unchecked(place)?),
                "float8" => Value::Real(row.try_get_unchecked(place)?),
                "bytea" => Value::Bytes(row.try_get_unchecked(place)?),
                _ => Value::Text(row.try_get_unchecked::<Option<String>, _>(place)?.map(text)),
            })
        };
        self.columns.iter().enumerate().map(value).collect()
    }

    fn qualified(&self) -> String {
        format!("{}.{}", quoted(&self.address.schema), quoted(self.name))
    }

    fn column_list(&self) -> String {
        Vec::from_iter(self.columns.iter().map(|(name, _)| quoted(name))).join(", ")
    }
}

impl Tally {
    /// Returns about how many bytes the row has.
    fn add(&mut self, row: &[Value]) -> usize {
        let mut hasher = blake3::Hasher::new();
        for value in row {
            match value {
                Value::Bytes(Some(bytes)) => {
                    hasher.update(&bytes.len().to_le_bytes()).update(bytes)
                }
                other => hasher.update(format!("{other:?}").as_bytes()),
            };
        }
        let mut hash = [0; 16];
        hasher.finalize_xof().fill(&mut hash);
        *self = Self(self.0 + 1, self.1.wrapping_add(u128::from_le_bytes(hash)));
        hasher.count() as usize
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
