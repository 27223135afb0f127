//! Writes generated rows to an empty SQLite file.

use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::calendar::Calendar;
use crate::tables::{Cell, Table, Tables};

pub const SCHEMA: &str = include_str!("schema.sql");
pub const INDEXES: &str = include_str!("indexes.sql");

/// Enough to hide the hop to SQLite's thread, and few enough to keep a statement quick to prepare.
const ROWS_PER_INSERT: usize = 200;

pub async fn write(file: &Path, tables: &Tables, calendar: &Calendar) -> sqlx::Result<()> {
    // A file that fails half way is thrown away, so it needs no journal. Foreign keys are not
    // enforced because the tables are filled in the order of their names.
    let options = SqliteConnectOptions::new()
        .filename(file)
        .journal_mode(SqliteJournalMode::Off)
        .synchronous(SqliteSynchronous::Off)
        .foreign_keys(false)
        .pragma("cache_size", "-16384");
    let mut connection = SqliteConnection::connect_with(&options).await?;
    let mut transaction = connection.begin().await?;
    sqlx::raw_sql(SCHEMA).execute(&mut *transaction).await?;
    for (name, table) in tables.iter() {
        insert(&mut transaction, name, table, calendar).await?;
    }
    sqlx::raw_sql(INDEXES).execute(&mut *transaction).await?;
    transaction.commit().await?;
    connection.close().await
}

async fn insert(
    connection: &mut SqliteConnection,
    name: &'static str,
    table: &Table,
    calendar: &Calendar,
) -> sqlx::Result<()> {
    let row = format!("({})", vec!["?"; table.width].join(","));
    for cells in table.cells.chunks(ROWS_PER_INSERT * table.width) {
        let rows = vec![row.as_str(); cells.len() / table.width].join(",");
        let mut query = sqlx::query(AssertSqlSafe(format!("INSERT INTO {name} VALUES {rows}")));
        for cell in cells {
            query = match cell {
                Cell::Null => query.bind(None::<i64>),
                Cell::Integer(number) => query.bind(number),
                Cell::Real(number) => query.bind(number),
                Cell::Text(text) => query.bind(text.as_ref()),
                Cell::Date(day) => query.bind(calendar.iso_text(*day)),
            };
        }
        query.execute(&mut *connection).await?;
    }
    Ok(())
}
