//! The time that a store writes into its records and measures expiry by.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Clock {
    #[default]
    System,
    /// Follows tokio's clock from a given time, so it stands still and jumps when that one does.
    Tokio(Timestamp, Instant),
}

impl Clock {
    pub fn now(self) -> Timestamp {
        match self {
            Self::System => Timestamp::now(),
            Self::Tokio(start, since) => later(start, since.elapsed()),
        }
    }

    pub fn after(self, delay: Duration) -> Timestamp {
        later(self.now(), delay)
    }

    pub fn until(self, time: Timestamp) -> Duration {
        time.duration_since(self.now()).try_into().unwrap_or_default()
    }

    pub fn stopwatch(self) -> Stopwatch {
        Stopwatch(self.now(), Instant::now())
    }
}

pub(crate) fn later(time: Timestamp, delay: Duration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Timing {
    pub started_at: Timestamp,
    pub duration_us: u64,
}

impl From<Timestamp> for Timing {
    fn from(started_at: Timestamp) -> Self {
        Self { started_at, duration_us: 0 }
    }
}

pub(crate) struct Stopwatch(Timestamp, Instant);

impl Stopwatch {
    pub fn stop(self) -> Timing {
        Timing { started_at: self.0, duration_us: self.1.elapsed().as_micros() as u64 }
    }
}
