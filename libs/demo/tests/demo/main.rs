//! Checks the generated files from the outside, with SQL that shares nothing with the generator.

mod data;
mod folder;
mod planted;
mod project;

use std::path::Path;

use askgraph_demo::{DEFAULT_SEED, Planted};
use jiff::civil::{Date, date};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, Connection, FromRow, SqliteConnection};
use tempfile::TempDir;

const TODAY: Date = date(2026, 3, 18);

struct Demo {
    connection: SqliteConnection,
    planted: Planted,
    folder: TempDir,
}

impl Demo {
    async fn standard() -> Self {
        Self::generate(TODAY, DEFAULT_SEED).await
    }

    async fn generate(today: Date, seed: u64) -> Self {
        let folder = TempDir::new().unwrap();
        let planted = askgraph_demo::generate(folder.path(), today, seed).await.unwrap();
        Self { connection: open(folder.path()).await, planted, folder }
    }

    async fn rows<T>(&mut self, sql: &str) -> Vec<T>
    where
        T: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        let rows = sqlx::query_as(AssertSqlSafe(sql)).fetch_all(&mut self.connection).await;
        rows.unwrap_or_else(|error| panic!("{error} in {sql}"))
    }

    async fn column<T>(&mut self, sql: &str) -> Vec<T>
    where
        (T,): for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        self.rows::<(T,)>(sql).await.into_iter().map(|(value,)| value).collect()
    }

    async fn count(&mut self, rows: &str) -> i64 {
        self.column(&format!("SELECT COUNT(*) FROM {rows}")).await[0]
    }
}

async fn open(folder: &Path) -> SqliteConnection {
    let options = SqliteConnectOptions::new().filename(folder.join("demo.sqlite")).read_only(true);
    SqliteConnection::connect_with(&options).await.unwrap()
}
