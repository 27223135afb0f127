//! Puts the same tables into any kind of source. `.ci/services` starts the servers.

use std::path::Path;

use sqlx::mysql::MySqlConnectOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    Sqlite,
    #[cfg(feature = "files")]
    Parquet,
    Postgres,
    MariaDb,
    MySql,
}

#[derive(Debug)]
pub struct Table {
    pub name: String,
    /// Each with one of `key`, `integer`, `bigint`, `decimal`, `float`, `boolean`, `text`, `date`,
    /// `timestamp` and `instant`.
    pub columns: Vec<(String, String)>,
    /// A boolean is `0` or `1`, and an instant is like `2024-03-05T16:30:00Z`.
    pub rows: Vec<Vec<Option<String>>>,
}

/// Runs a test on each store. Those that need a server are ignored unless asked for.
macro_rules! on_every_store {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::stores::Store;

            #[tokio::test]
            async fn sqlite() {
                super::$test(Store::Sqlite).await;
            }

            #[cfg(feature = "files")]
            #[tokio::test]
            async fn parquet() {
                super::$test(Store::Parquet).await;
            }

            crate::stores::on_servers!(@each $test);
        }
    )*};
}

macro_rules! on_servers {
    (@each $test:ident) => {
        crate::stores::on_servers!(@one $test, postgres, Postgres);
        crate::stores::on_servers!(@one $test, mariadb, MariaDb);
        crate::stores::on_servers!(@one $test, mysql, MySql);
    };
    (@one $test:ident, $name:ident, $store:ident) => {
        #[tokio::test]
        #[ignore = "needs the server that .ci/services starts"]
        async fn $name() {
            super::$test(crate::stores::Store::$store).await;
        }
    };
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            crate::stores::on_servers!(@each $test);
        }
    )*};
}

pub(crate) use {on_every_store, on_servers};

impl Store {
    /// Makes a new database with these tables, and gives its address.
    pub async fn load(self, folder: &Path, tables: &[Table]) -> String {
        let address = match self.server() {
            #[cfg(feature = "files")]
            None if self == Self::Parquet => {
                tables.iter().for_each(|table| write_parquet(folder, table));
                return folder.display().to_string();
            }
            None => format!("sqlite:{}", folder.join("data.sqlite").display()),
            Some(server) => {
                let name = format!("test_{}", fastrand::u64(..));
                self.execute(&server, &format!("CREATE DATABASE {name}")).await;
                format!("{}/{name}", server.rsplit_once('/').unwrap().0)
            }
        };
        if !tables.is_empty() {
            self.execute(&address, &tables.iter().map(|it| self.sql(it)).collect::<String>()).await;
        }
        if self == Self::Sqlite {
            // A file this old keeps its connections between queries.
            let file = std::fs::File::options().write(true).open(folder.join("data.sqlite"));
            file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        address
    }

    pub fn server(self) -> Option<String> {
        let name = format!("ASKGRAPH_TEST_{self:?}_URL").to_uppercase();
        let is_server = matches!(self, Self::Postgres | Self::MariaDb | Self::MySql);
        is_server.then(|| std::env::var(&name).unwrap_or_else(|_| panic!("set {name}")))
    }

    pub async fn execute(self, address: &str, sql: &str) {
        let sql = sqlx::raw_sql(AssertSqlSafe(sql));
        match self {
            Self::Sqlite => {
                let options =
                    address.parse::<SqliteConnectOptions>().unwrap().create_if_missing(true);
                let mut connection = options.pragma("synchronous", "OFF").connect().await.unwrap();
                sql.execute(&mut connection).await.unwrap();
                connection.close().await.unwrap();
            }
            #[cfg(feature = "files")]
            Self::Parquet => panic!("files run no SQL of a test's own"),
            Self::Postgres => {
                let options = address.parse::<PgConnectOptions>().unwrap();
                sql.execute(&mut options.connect().await.unwrap()).await.unwrap();
            }
            Self::MariaDb | Self::MySql => {
                let options = address.parse::<MySqlConnectOptions>().unwrap();
                sql.execute(&mut options.connect().await.unwrap()).await.unwrap();
            }
        }
    }

    fn sql(self, table: &Table) -> String {
        let is_mysql = matches!(self, Self::MariaDb | Self::MySql);
        let quote = if is_mysql { "`" } else { "\"" };
        let name = |name: &str| format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2)));
        let column = |(column, kind): &(String, String)| {
            let kind = match (&**kind, self) {
                ("key", _) => "integer PRIMARY KEY",
                ("decimal" | "date" | "timestamp" | "instant", Self::Sqlite) => "text",
                ("decimal", _) => "decimal(26, 4)",
                ("float", _) => "double precision",
                ("text", _) => "varchar(200)",
                ("timestamp", _) if is_mysql => "datetime(3)",
                ("instant", _) if is_mysql => "timestamp NULL",
                ("instant", _) => "timestamptz",
                (same, _) => same,
            };
            format!("{} {kind}", name(column))
        };
        let literal = |(cell, (_, kind)): (&Option<String>, &(String, String))| match cell {
            None => "NULL".to_owned(),
            Some(text) if is_mysql && kind == "instant" => format!("'{}'", text.replace('Z', "")),
            Some(text) if is_mysql => {
                format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
            }
            Some(text) => format!("'{}'", text.replace('\'', "''")),
        };
        let row = |row: &Vec<_>| {
            row.iter().zip(&table.columns).map(literal).collect::<Vec<_>>().join(", ")
        };
        format!(
            "CREATE TABLE {0} ({1});\nINSERT INTO {0} VALUES\n  ({2});\n",
            name(&table.name),
            table.columns.iter().map(column).collect::<Vec<_>>().join(", "),
            table.rows.iter().map(row).collect::<Vec<_>>().join("),\n  ("),
        )
    }
}

/// In row groups of three, so that footers are relied on as in a large file.
#[cfg(feature = "files")]
fn write_parquet(folder: &Path, table: &Table) {
    use arrow::array::{RecordBatch, StringArray};
    use arrow::compute::{CastOptions, cast_with_options};
    use arrow::datatypes::{DataType, TimeUnit};
    use askgraph_sources::askgraph_files::datafusion::{arrow, parquet};
    use parquet::{arrow::ArrowWriter, file::properties::WriterProperties};

    let column = |(at, (name, kind)): (usize, &(String, String))| {
        let kind = match &**kind {
            "key" | "integer" => DataType::Int32,
            "bigint" => DataType::Int64,
            "decimal" => DataType::Decimal128(26, 4),
            "float" => DataType::Float64,
            "boolean" => DataType::Boolean,
            "date" => DataType::Date32,
            "timestamp" => DataType::Timestamp(TimeUnit::Millisecond, None),
            "instant" => DataType::Timestamp(TimeUnit::Nanosecond, Some("UTC".into())),
            _ => DataType::Utf8,
        };
        let cells: StringArray = table.rows.iter().map(|row| row[at].as_deref()).collect();
        let strictly = CastOptions { safe: false, ..CastOptions::default() };
        (name.clone(), cast_with_options(&cells, &kind, &strictly).unwrap(), true)
    };
    let batch =
        RecordBatch::try_from_iter_with_nullable(table.columns.iter().enumerate().map(column))
            .unwrap();
    let file = std::fs::File::create(folder.join(format!("{}.parquet", table.name))).unwrap();
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(3)).build();
    let mut writer = ArrowWriter::try_new(file, batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
}
