//! The attempts of one call: whether to make another, and when.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::breaker::{Admission, Breaker};
use crate::fault::Fault;
use crate::{Client, FailureKind};

const RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);

pub struct Retries<'a> {
    breaker: &'a Mutex<Breaker>,
    started: Instant,
    timeout: Duration,
    attempts: u32,
    retried: u32,
}

impl<'a> Retries<'a> {
    pub fn of(client: &'a Client) -> Self {
        Self {
            breaker: &client.breaker,
            started: Instant::now(),
            timeout: Duration::from_secs_f64(client.settings.timeout_seconds),
            attempts: 0,
            retried: 0,
        }
    }

    /// Counts an attempt, unless the breaker is open.
    pub fn begin(&mut self) -> Result<(), Fault> {
        if self.attempts == 0 {
            match self.breaker.lock().admit(Instant::now()) {
                Admission::Call => {}
                Admission::Probe => self.retried = RETRIES,
                Admission::Wait(rest) => {
                    let seconds = rest.as_secs_f64().ceil();
                    let message = format!("The server has been failing. Next try in {seconds} s.");
                    return Err(Fault::new(FailureKind::Down, message));
                }
            }
        }
        self.attempts += 1;
        Ok(())
    }

    /// Gives `work` the time that the call has left.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let finished = tokio::time::timeout(self.left(), work).await;
        finished.unwrap_or_else(|_| {
            let message = format!("The model did not finish in {} s.", self.timeout.as_secs_f64());
            Err(Fault::new(FailureKind::Down, message))
        })
    }

    /// Waits for the next attempt, or hands the fault back where there is to be none.
    pub async fn wait_after(&mut self, fault: Fault) -> Result<(), Fault> {
        let backoff = (FIRST_WAIT * 2u32.pow(self.retried)).mul_f64(1.0 - fastrand::f64() / 4.0);
        let wait = fault.retry_after.unwrap_or(backoff);
        if !fault.may_pass || self.retried == RETRIES || wait >= self.left() {
            return Err(fault);
        }
        self.retried += 1;
        tokio::time::sleep(wait).await;
        Ok(())
    }

    pub fn report(&self, fault: Option<&Fault>) {
        match fault.filter(|it| it.kind == FailureKind::Down) {
            _ if self.attempts == 0 => {}
            Some(fault) => self.breaker.lock().failed(Instant::now(), fault.long_wait()),
            None => self.breaker.lock().succeeded(),
        }
    }

    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.elapsed())
    }
}
