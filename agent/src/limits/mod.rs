//! Holds each person to the project's limits, whichever front end they come through.

mod meters;
mod shared;

use std::time::Duration;

use askgraph_policies::Caller;
use askgraph_runtime::{Observer, RunId, Timeline};
use askgraph_semantic::project::{Allowance, Limits, Project};
use askgraph_telemetry::Watcher;
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub use self::meters::Held;
pub(crate) use self::meters::Meters;
use self::meters::{Holding, Meter};
use crate::audit::from_log::tokens_in;
use crate::{Agent, AgentError, ProjectChoice};

/// Nothing says when a run or a stream will end.
const SOON: Duration = Duration::from_secs(1);

/// A request that is within its caller's limits.
pub struct Allowed {
    pub body_bytes: usize,
    /// Keep it for as long as the stream is open.
    pub stream: Option<Held>,
}

/// Counts a run against its caller until it stops.
pub(crate) struct Metered {
    agent: Agent,
    meter: Meter,
    /// An evaluation's runs are not counted.
    held: Option<Held>,
    telemetry: Option<Watcher>,
}

impl Agent {
    pub async fn allow_request(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
        is_stream: bool,
    ) -> Result<Allowed, AgentError> {
        let meter = self.meters.of(caller);
        let allowance = match meter.allowance() {
            Some(allowance) => allowance,
            None => {
                // A project that cannot be read is for the route to report.
                let limits =
                    self.project(project).await.map_or(Limits::default(), |it| it.project.limits);
                let allowance = limits.allowance(caller.actor().is_admin());
                meter.allow(allowance);
                allowance
            }
        };
        let Allowance { body_bytes, requests_per_second: rate, streams, .. } = allowance;
        if let Err(wait) = meter.request(rate) {
            let refusal = (format!("You may send {rate} requests a second."), wait);
            return Err(self.over(caller, "requests_per_second", refusal).await);
        }
        let stream = is_stream.then(|| meter.hold(Holding::Stream, streams));
        if matches!(stream, Some(None)) {
            let refusal = (format!("You may have {streams} streams open at once."), SOON);
            return Err(self.over(caller, "streams", refusal).await);
        }
        Ok(Allowed { body_bytes: body_bytes as usize, stream: stream.flatten() })
    }

    pub(crate) async fn allow_run(
        &self,
        project: &Project,
        caller: &Caller,
        has_a_model: bool,
        telemetry: Option<Watcher>,
    ) -> Result<Metered, AgentError> {
        let (meter, mut held) = (self.meters.of(caller), None);
        if self.is_a_worker() {
            // The server that accepted the run has allowed it.
            held = meter.hold(Holding::Run, u32::MAX);
        } else if self.rehearsal.is_none() {
            let Allowance { runs, tokens_per_day, .. } =
                project.limits.allowance(caller.actor().is_admin());
            if has_a_model {
                self.check_tokens(project, caller, &meter, tokens_per_day).await?;
            }
            held = meter.hold(Holding::Run, self.room_for_runs(caller, &meter, runs).await?);
            if held.is_none() {
                let refusal = (format!("You may have {runs} questions in progress at once."), SOON);
                return Err(self.over(caller, "runs", refusal).await);
            }
            self.meters.begin_run();
        }
        Ok(Metered { agent: self.clone(), meter, held, telemetry })
    }

    async fn check_tokens(
        &self,
        project: &Project,
        caller: &Caller,
        meter: &Meter,
        most: u64,
    ) -> Result<(), AgentError> {
        let (now, zone) =
            (Timestamp::now(), project.timezone.clone().unwrap_or_else(TimeZone::system));
        let today = zone.to_datetime(now).date();
        let [day, next] = [today, today.tomorrow().unwrap_or(today)]
            .map(|date| zone.to_timestamp(date.into()).unwrap_or(now));
        let spent = match meter.tokens(day, self.storage.is_shared()) {
            Some(spent) => spent,
            None => meter.learn_tokens(
                day,
                self.trail().tokens_since(&caller.actor().principal(), day).await?,
            ),
        };
        if spent < most {
            return Ok(());
        }
        let message = format!("You have used {spent} of your {most} model tokens for today.");
        let wait = next.duration_since(now).unsigned_abs();
        Err(self.over(caller, "tokens_per_day", (message, wait)).await)
    }

    async fn over(
        &self,
        caller: &Caller,
        limit: &str,
        (message, wait): (String, Duration),
    ) -> AgentError {
        self.audit_refusal(caller, limit, "too_many_requests", &message).await;
        AgentError::OverLimit {
            message,
            seconds: wait.as_secs() + u64::from(wait.subsec_nanos() > 0),
        }
    }
}

impl Observer for Metered {
    fn began(&self, run: RunId) {
        self.telemetry.iter().for_each(|it| it.began(run));
    }

    fn stopped(self: Box<Self>, timeline: Timeline) {
        let Self { agent, meter, held, telemetry } = *self;
        let tokens = tokens_in(&timeline);
        // Other processes count tokens in the trail, and nothing else looks for an old run's news.
        if held.is_some() && (tokens > 0 || !["start", "fork"].contains(&timeline.cause)) {
            meter.spend(tokens);
            let (run, tasks) = (timeline.run, agent.settling.clone());
            tasks.spawn(async move {
                if let Err(error) = agent.settle_ids(vec![run]).await {
                    tracing::debug!(%run, %error, "A run's audit entries are left for later.");
                }
            });
        }
        if let Some(telemetry) = telemetry {
            Box::new(telemetry).stopped(timeline);
        }
    }
}
