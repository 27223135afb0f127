//! Runs statements on threads that may block.
//!
//! sqlx would make three trips to a connection's thread for a query and one more for each row,
//! which costs more than a small query does. Here a small query makes one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_semantic::table::{Row, Value};
use parking_lot::Mutex;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use tokio::sync::{Semaphore, mpsc};

const CONNECTIONS: usize = 8;
const ROWS_PER_BATCH: usize = 1_024;
const BATCHES_IN_FLIGHT: usize = 2;
const PREPARED_PER_CONNECTION: usize = 100;
const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 20_000;

pub struct Readers {
    path: PathBuf,
    lock_wait: Duration,
    idle: Mutex<Vec<Connection>>,
    permits: Arc<Semaphore>,
}

pub enum Failure {
    Sqlite(rusqlite::Error),
    /// No connection came free in time.
    Crowded,
    Infinite,
    /// The thread or its reader is gone.
    Abandoned,
}

enum Batch {
    More(Vec<Row>),
    Last(Result<Vec<Row>, Failure>),
}

impl Readers {
    pub fn new(path: &Path, lock_wait: Duration) -> Self {
        let permits = Semaphore::new(CONNECTIONS).into();
        Self { path: path.to_owned(), lock_wait, idle: Mutex::default(), permits }
    }

    /// Waits up to `patience` for a connection, and gives the statement `timeout` from then on.
    /// Dropping the future stops the statement.
    pub async fn fetch(
        self: Arc<Self>,
        sql: &str,
        patience: Duration,
        timeout: Duration,
        mut take: impl FnMut(Vec<Row>),
    ) -> Result<(), Failure> {
        let permit = tokio::time::timeout(patience, self.permits.clone().acquire_owned()).await;
        let permit = permit.ok().and_then(Result::ok).ok_or(Failure::Crowded)?;
        let (sql, (sender, mut batches)) = (sql.to_owned(), mpsc::channel(BATCHES_IN_FLIGHT));
        tokio::task::spawn_blocking(move || {
            let last = self.connection().map_err(Failure::from).and_then(|mut connection| {
                let last = read(&mut connection, &sql, Instant::now() + timeout, &sender);
                self.idle.lock().push(connection);
                last
            });
            drop(permit);
            // It fails only if no one waits any more.
            let _ = sender.blocking_send(Batch::Last(last));
        });
        loop {
            match batches.recv().await.ok_or(Failure::Abandoned)? {
                Batch::More(rows) => take(rows),
                Batch::Last(rows) => return rows.map(take),
            }
        }
    }

    fn connection(&self) -> rusqlite::Result<Connection> {
        if let Some(idle) = self.idle.lock().pop() {
            return Ok(idle);
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_timeout(self.lock_wait)?;
        connection.set_prepared_statement_cache_capacity(PREPARED_PER_CONNECTION);
        Ok(connection)
    }
}

/// Sends the full batches, and returns the rest.
fn read(
    connection: &mut Connection,
    sql: &str,
    deadline: Instant,
    batches: &mpsc::Sender<Batch>,
) -> Result<Vec<Row>, Failure> {
    let reader = batches.downgrade();
    let must_stop =
        move || reader.upgrade().is_none_or(|it| it.is_closed()) || Instant::now() >= deadline;
    connection.progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, Some(must_stop))?;
    let mut statement = connection.prepare_cached(sql)?;
    let (mut rows, mut batch) = (statement.raw_query(), Vec::new());
    while let Some(row) = rows.next()? {
        let width = row.as_ref().column_count();
        let mut cells = Vec::with_capacity(width);
        for column in 0..width {
            cells.push(cell(row.get_ref(column)?)?);
        }
        batch.push(cells);
        if batch.len() == ROWS_PER_BATCH {
            let full = std::mem::replace(&mut batch, Vec::with_capacity(ROWS_PER_BATCH));
            batches.blocking_send(Batch::More(full)).or(Err(Failure::Abandoned))?;
        }
    }
    Ok(batch)
}

/// SQLite types values, not columns, so each cell says what it is.
fn cell(value: ValueRef) -> Result<Value, Failure> {
    Ok(match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) if number.is_finite() => Value::Real(number),
        ValueRef::Real(_) => return Err(Failure::Infinite),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        // Lossy text would make different binary keys equal.
        ValueRef::Blob(bytes) => {
            Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
        }
    })
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}
