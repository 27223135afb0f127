//! A statement and its values, for whichever database holds the records.

use std::marker::PhantomData;

use askgraph_postgres::Value;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, PgPool, SqlSafeStr, SqlStr, SqlitePool, query_as_with};

use crate::lookout::Lookout;

pub(crate) struct Query<R> {
    sql: SqlStr,
    values: Vec<Value>,
    row: PhantomData<fn() -> R>,
}

/// PostgreSQL is strict about types: read a `BIGINT` as `i64`, and cast a `SUM` back to one.
pub(crate) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}

impl<R: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin> Row for R {}

/// In place of `sqlx::query_as`, which is for one database.
pub(crate) fn query_as<S: SqlSafeStr, R>(sql: S) -> Query<R> {
    Query { sql: sql.into_sql_str(), values: Vec::new(), row: PhantomData }
}

impl<R> Query<R> {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    /// A failure is left for the query itself to meet.
    pub fn is_empty_for(&self, lookout: &Lookout) -> bool {
        matches!(lookout.finds(self.sql.as_str(), &self.values), Ok(false))
    }

    pub fn only_reads(&self) -> bool {
        self.sql.as_str().trim_start().starts_with("SELECT")
    }
}

impl<R: Row> Query<R> {
    pub async fn on_sqlite(&self, pool: &SqlitePool) -> sqlx::Result<Vec<R>> {
        query_as_with(self.sql.clone(), Value::for_sqlite(&self.values)?).fetch_all(pool).await
    }

    pub async fn on_postgres(&self, pool: &PgPool) -> sqlx::Result<Vec<R>> {
        query_as_with(self.sql.clone(), Value::for_postgres(&self.values)?).fetch_all(pool).await
    }
}
