//! The connection that proves that this owner lives, and on which it hears of others' commits.
//!
//! PostgreSQL drops a session's lock however the session ends, so no heartbeat is needed.

use std::time::Duration;

use sqlx::postgres::PgListener;
use sqlx::{Executor, query};
use tokio::time::sleep;

use super::news::News;
use crate::Address;
use crate::patience::within;

const QUIET: Duration = Duration::from_secs(5);
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(200);
/// With these the server notices within half a minute that a client's machine has vanished.
const KEEPALIVE: &str = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5;
    SET tcp_keepalives_count = 3; SET tcp_user_timeout = 25000";

pub(super) struct Presence {
    address: Address,
    owner: String,
    listener: PgListener,
}

impl Presence {
    pub async fn begin(address: &Address, owner: &str) -> Result<Self, sqlx::Error> {
        let mut listener = PgListener::connect_with(&address.pool(1)).await?;
        // A connection that came back by itself would hold no lock.
        listener.eager_reconnect(false);
        listener.execute(KEEPALIVE).await?;
        let lock = query("SELECT pg_advisory_lock(hashtextextended($1, 0))");
        lock.bind(owner).execute(&mut listener).await?;
        Ok(Self { address: address.clone(), owner: owner.into(), listener })
    }

    pub async fn keep_until(mut self, closing: impl Future<Output = ()>, news: &News) {
        tokio::select! {
            () = closing => {}
            () = self.keep(news) => {}
        }
        // Closing the connection would do it too, but only some time after `close` has returned.
        let _ = within(QUIET, self.listener.execute("SELECT pg_advisory_unlock_all()")).await;
    }

    async fn keep(&mut self, news: &News) {
        loop {
            if let Err(error) = self.listen(news).await {
                tracing::warn!(%error, "the connection to PostgreSQL was lost");
            }
            // Its session may live on, with the lock that the new one waits for.
            let _ = within(QUIET, self.listener.execute("SELECT pg_advisory_unlock_all()")).await;
            *self = loop {
                match within(6 * QUIET, Self::begin(&self.address, &self.owner)).await {
                    Ok(presence) => break presence,
                    Err(_) => sleep(BETWEEN_ATTEMPTS).await,
                }
            };
        }
    }

    /// Returns when the connection is lost. A process that follows no run is sent nothing.
    async fn listen(&mut self, news: &News) -> Result<(), sqlx::Error> {
        let mut is_listening = false;
        loop {
            tokio::select! {
                () = news.is_wanted(), if !is_listening => {
                    within(QUIET, self.listener.listen(&self.address.schema)).await?;
                    is_listening = true;
                    news.wake_all();
                }
                heard = self.listener.try_recv() => match heard? {
                    Some(notification) => news.wake(notification.payload()),
                    None => return Ok(()),
                },
                () = sleep(QUIET) => {
                    within(QUIET, self.listener.execute("SELECT 1")).await?;
                }
            }
        }
    }
}
