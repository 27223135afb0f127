//! Waits out a restart of the server.

use std::io;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A connection to a machine that has vanished gives no error of its own.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(25);
const LONGEST_PAUSE_MS: u64 = 500;

/// Repeats `attempt` for up to a minute while the server is away. Doing it twice must be harmless.
pub async fn patiently<T, F>(attempt: impl Fn() -> F) -> Result<T, sqlx::Error>
where
    F: Future<Output = Result<T, sqlx::Error>>,
{
    persist(is_passing, attempt).await
}

/// Repeats `attempt` for up to a minute while it fails in a way that `is_worth_it`.
pub async fn persist<T, F>(
    is_worth_it: fn(&sqlx::Error) -> bool,
    attempt: impl Fn() -> F,
) -> Result<T, sqlx::Error>
where
    F: Future<Output = Result<T, sqlx::Error>>,
{
    let (began, mut pause_ms) = (Instant::now(), 2);
    loop {
        match within(LONGEST_ATTEMPT, attempt()).await {
            Err(error) if is_worth_it(&error) && began.elapsed() < LONGEST_WAIT => {}
            result => return result,
        }
        sleep(Duration::from_millis(fastrand::u64(pause_ms / 2..=pause_ms))).await;
        pause_ms = LONGEST_PAUSE_MS.min(2 * pause_ms);
    }
}

/// Whether the server is away, starting, stopping, full of clients or not yet the primary, or the
/// statement [gave way](is_contended).
pub fn is_passing(error: &sqlx::Error) -> bool {
    let is_away = |code: &str| {
        code.starts_with("08") || code.starts_with("57P") || ["53300", "25006"].contains(&code)
    };
    matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut)
        || code(error).is_some_and(|code| is_away(&code))
        || is_contended(error)
}

/// Whether the statement was undone in favour of another.
pub fn is_contended(error: &sqlx::Error) -> bool {
    matches!(code(error).as_deref(), Some("40001" | "40P01"))
}

pub(crate) fn code(error: &sqlx::Error) -> Option<String> {
    Some(error.as_database_error()?.code()?.into_owned())
}

pub(crate) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, sqlx::Error>>,
) -> Result<T, sqlx::Error> {
    timeout(limit, work).await.map_err(io::Error::from)?
}
