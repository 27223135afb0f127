//! Spares people the wait for a server that keeps failing.

use std::time::{Duration, Instant};

const FAILURES_TO_OPEN: u32 = 3;
const REST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Breaker {
    failures: u32,
    open_until: Option<Instant>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Admission {
    Call,
    /// The one call that finds out whether the server is back.
    Probe,
    Wait(Duration),
}

impl Breaker {
    pub fn admit(&mut self, now: Instant) -> Admission {
        match self.open_until {
            None => Admission::Call,
            Some(until) if now < until => Admission::Wait(until - now),
            Some(_) => {
                // A probe that is cancelled never reports, so its turn runs out by itself.
                self.open_until = Some(now + REST);
                Admission::Probe
            }
        }
    }

    pub fn succeeded(&mut self) {
        *self = Self::default();
    }

    /// `asked` is how long the server said to stay away.
    pub fn failed(&mut self, now: Instant, asked: Option<Duration>) {
        self.failures += 1;
        let rest = (self.failures >= FAILURES_TO_OPEN).then_some(REST);
        self.open_until = rest.max(asked).map(|rest| now + rest).max(self.open_until);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_breaker_lets_one_probe_through_after_each_rest() {
        let (mut breaker, start) = (Breaker::default(), Instant::now());
        for _ in 0..FAILURES_TO_OPEN {
            assert_eq!(breaker.admit(start), Admission::Call);
            breaker.failed(start, None);
        }
        assert_eq!(breaker.admit(start), Admission::Wait(REST));
        // The first probe is cancelled, the second fails and the third succeeds.
        assert_eq!(breaker.admit(start + REST), Admission::Probe);
        assert_eq!(breaker.admit(start + REST), Admission::Wait(REST));
        assert_eq!(breaker.admit(start + REST * 2), Admission::Probe);
        breaker.failed(start + REST * 2, None);
        assert_eq!(breaker.admit(start + REST * 2), Admission::Wait(REST));
        assert_eq!(breaker.admit(start + REST * 3), Admission::Probe);
        breaker.succeeded();
        breaker.failed(start + REST * 3, None);
        assert_eq!(breaker.admit(start + REST * 3), Admission::Call);
    }
}
