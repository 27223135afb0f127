//! Puts the same tables into any kind of source. `.ci/services` starts the servers.

use std::path::Path;

use sqlx::mysql::MySqlConnectOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    Sqlite,
    Postgres,
    MariaDb,
    MySql,
}

#[derive(Debug)]
pub struct Table {
    pub name: String,
    /// Each with one of `key`, `integer`, `decimal`, `float`, `boolean`, `text`, `date`,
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
