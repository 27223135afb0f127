//! Collects statements and their values, and runs them as one transaction.
//!
//! sqlx gives each connection a thread, and a trip there and back costs a good part of what a sync
//! does. So a transaction makes as few trips as it can, with statements that are prepared already.

use sqlx::sqlite::SqliteArguments;
use sqlx::{Arguments, AssertSqlSafe, Encode, Sqlite, SqliteConnection, Type};

use super::errors::Done;

const MAX_ROWS_PER_STATEMENT: usize = 128;
/// A query is prepared and cached as a whole, and long ones would seldom recur.
const MAX_VALUES_PER_QUERY: usize = 256;

#[derive(Default)]
pub(super) struct Script {
    /// Each is one trip.
    queries: Vec<Query>,
    statements: usize,
}

#[derive(Default)]
pub(super) struct Query {
    sql: String,
    values: SqliteArguments,
    refused: Option<sqlx::Error>,
}

impl Query {
    pub fn bind<'a>(&mut self, value: impl Encode<'a, Sqlite> + Type<Sqlite>) -> &mut Self {
        if let Err(error) = self.values.add(value) {
            self.refused = Some(sqlx::Error::Encode(error));
        }
        self
    }
}

impl Script {
    /// Adds a statement, and returns the query to which its values are to be bound.
    pub fn add(&mut self, sql: &str) -> &mut Query {
        let values = sql.bytes().filter(|&byte| byte == b'?').count();
        if self.queries.last().is_none_or(|it| it.values.len() + values > MAX_VALUES_PER_QUERY) {
            self.queries.push(Query::default());
        }
        self.statements += 1;
        let query = self.queries.last_mut().expect("there is a query by now");
        query.sql.extend([sql, ";"]);
        query
    }

    /// Adds as many statements as it takes to put all of `rows` in the place of `$rows`.
    ///
    /// The rows are padded to a power of two, so that few statements serve for every count.
    pub fn add_rows<T>(
        &mut self,
        sql: &str,
        columns: usize,
        rows: &[T],
        bind: impl for<'q> Fn(&'q mut Query, &T) -> &'q mut Query,
    ) {
        for rows in rows.chunks(MAX_ROWS_PER_STATEMENT) {
            let padded = rows.len().next_power_of_two();
            let row = format!("(?{})", ",?".repeat(columns - 1));
            let list = vec![&*row; padded].join(",");
            let table = format!("(SELECT * FROM (VALUES {list}) WHERE column1 IS NOT NULL)");
            let query = rows.iter().fold(self.add(&sql.replace("$rows", &table)), &bind);
            for _ in 0..(padded - rows.len()) * columns {
                query.bind(None::<i64>);
            }
        }
    }

    /// A lone statement is atomic already, and needs no `BEGIN`.
    pub fn is_lone(&self) -> bool {
        self.statements <= 1
    }

    pub async fn run(mut self, db: &mut SqliteConnection) -> Done<()> {
        let is_transaction = !self.is_lone();
        if is_transaction {
            let last = self.queries.len() - 1;
            self.queries[0].sql.insert_str(0, "BEGIN IMMEDIATE;");
            self.queries[last].sql.push_str("COMMIT");
        }
        for Query { sql, values, refused } in self.queries {
            let done = match refused {
                None => sqlx::query_with(AssertSqlSafe(sql), values).execute(&mut *db).await,
                Some(error) => Err(error),
            };
            if done.is_err() && is_transaction {
                // After some errors SQLite has rolled back by itself, and refuses to do it again.
                let _ = sqlx::query("ROLLBACK").execute(&mut *db).await;
            }
            done?;
        }
        Ok(())
    }
}
