//! Tells at once that a search by index finds nothing.
//!
//! Every question looks for lessons and notes, and most find none. The trips to sqlx's thread and
//! back would cost many times what the look does.

use std::path::Path;
use std::time::Duration;

use askgraph_postgres::Value;
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, ToSql};

pub(crate) struct Lookout(Mutex<Connection>);

impl Lookout {
    /// It runs on its caller's thread, so it never waits for a lock.
    pub fn open(path: &Path) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.set_prepared_statement_cache_capacity(64);
        Ok(Self(connection.into()))
    }

    pub fn finds(&self, sql: &str, values: &[Value]) -> rusqlite::Result<bool> {
        let connection = self.0.lock();
        let mut statement = connection.prepare_cached(sql)?;
        for (place, value) in (1..).zip(values) {
            let value: &dyn ToSql = match value {
                Value::Bool(it) => it,
                Value::Integer(it) => it,
                Value::Real(it) => it,
                Value::Text(it) => it,
                Value::Bytes(it) => it,
            };
            statement.raw_bind_parameter(format!("${place}").as_str(), value)?;
        }
        Ok(statement.raw_query().next()?.is_some())
    }
}
