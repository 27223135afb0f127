//! A server's connections. Unlike sqlx's own pool, it reports a refused connection at once, and it
//! stops a query on the server when nobody waits for it any more.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::{Fetched, Link, Protocol};
use crate::{Fault, Funnel};

const CONNECTIONS: usize = 8;
const CONNECTING: Duration = Duration::from_secs(5);
/// A firewall may forget an older connection without a word, and a query on it would hang.
const LONGEST_REST: Duration = Duration::from_secs(30);
/// The server's own limit should strike first, since that keeps the connection.
const GRACE: Duration = Duration::from_millis(250);

/// Every query of this process that a server is working on, with the statement that stops it.
static RUNNING: Mutex<BTreeMap<u64, Stop>> = Mutex::new(BTreeMap::new());
static COUNTER: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
struct Stop(Arc<dyn Protocol>, String);

pub struct Pool {
    pub protocol: Arc<dyn Protocol>,
    resting: Mutex<Vec<(Instant, Box<dyn Link>)>>,
    turns: Semaphore,
    longest_wait: Duration,
}

/// A fault, and the server's or the driver's words for it.
pub type Failure = (Fault, String);

impl Pool {
    pub fn new(protocol: Arc<dyn Protocol>, longest_wait: Duration) -> Self {
        Self {
            protocol,
            resting: Mutex::default(),
            turns: Semaphore::new(CONNECTIONS),
            longest_wait: longest_wait.max(2 * CONNECTING),
        }
    }

    /// The limit counts from the query's turn.
    pub async fn fetch(
        &self,
        sql: &str,
        limit: Duration,
        into: Option<&Funnel>,
    ) -> Result<Fetched, Failure> {
        let turn = timeout(self.longest_wait, self.turns.acquire());
        let _turn = turn.await.or(Err((Fault::Timeout, String::new())))?;
        let rested = {
            let mut resting = self.resting.lock();
            resting.retain(|(since, _)| since.elapsed() < LONGEST_REST);
            resting.pop()
        };
        if let Some((_, link)) = rested {
            match self.run(link, sql, limit, into).await {
                // The server may have restarted meanwhile. A statement only reads, so it can run again.
                Err((Fault::Unreadable, _)) if !into.is_some_and(Funnel::is_wet) => {
                    self.resting.lock().clear()
                }
                outcome => return outcome,
            }
        }
        let link = connect(&*self.protocol).await.map_err(|it| (Fault::Unreadable, words(&it)))?;
        self.run(link, sql, limit, into).await
    }

    async fn run(
        &self,
        mut link: Box<dyn Link>,
        sql: &str,
        limit: Duration,
        into: Option<&Funnel>,
    ) -> Result<Fetched, Failure> {
        let running = Running(COUNTER.fetch_add(1, Ordering::Relaxed));
        RUNNING.lock().insert(running.0, Stop(self.protocol.clone(), link.stopping()));
        let fetched = timeout(limit + GRACE, link.fetch(sql, limit, into)).await;
        let fetched = fetched.or(Err((Fault::Timeout, String::new())))?;
        RUNNING.lock().remove(&running.0);
        let outcome = fetched.map_err(|error| match error.as_database_error() {
            Some(told) => (self.protocol.fault(told), words(&error)),
            None => (Fault::Unreadable, words(&error)),
        });
        if !matches!(outcome, Err((Fault::Unreadable, _))) {
            self.resting.lock().push((Instant::now(), link));
        }
        outcome
    }
}

async fn connect(protocol: &dyn Protocol) -> Result<Box<dyn Link>, sqlx::Error> {
    let silent = || {
        std::io::Error::new(
            ErrorKind::TimedOut,
            format!("no answer within {} s", CONNECTING.as_secs()),
        )
    };
    timeout(CONNECTING, protocol.connect()).await.unwrap_or_else(|_| Err(silent().into()))
}

fn words(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(told) => told.message().to_owned(),
        sqlx::Error::Io(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
            "the server closed the connection".into()
        }
        sqlx::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

struct Running(u64);

impl Drop for Running {
    /// Closing the connection would leave the server working until it next writes to it.
    fn drop(&mut self) {
        let (number, stop) = (self.0, RUNNING.lock().get(&self.0).cloned());
        if let (Some(stop), Ok(runtime)) = (stop, Handle::try_current()) {
            runtime.spawn(async move {
                stop.send().await;
                RUNNING.lock().remove(&number);
            });
        }
    }
}

impl Stop {
    /// If this fails, the server's own time limit still holds.
    async fn send(&self) {
        let send = async { connect(&*self.0).await?.fetch(&self.1, CONNECTING, None).await };
        let _ = timeout(CONNECTING, send).await;
    }
}

/// Stops what servers are still doing for this process. Call it before the process ends.
pub async fn stop_queries() {
    let running: Vec<_> = RUNNING.lock().values().cloned().collect();
    join_all(running.iter().map(Stop::send)).await;
}
