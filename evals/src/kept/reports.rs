//! Runs a set in the background, and keeps its report.
//!
//! Progress and cancelling go through the records, so they work from any server that shares them.

use std::time::{Duration, Instant};

use askgraph_agent::RunId;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Evaluations, absent};
use crate::{Case, CaseReport, Comparison, EvalError, Outcome, Report, Settings, Tally, evaluate};

const PULSE: Duration = Duration::from_millis(400);
/// A running report that has been silent for this long has lost its server.
const SILENCE: SignedDuration = SignedDuration::from_secs(60);
const MOST_JOBS: u8 = 64;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunOptions {
    /// Only the cases that have one of these tags.
    pub tags: Vec<String>,
    /// Only the cases with these ids.
    pub ids: Vec<String>,
    /// How many cases run at once: 4 by default, and at most 64.
    pub jobs: Option<u8>,
    /// The agent whose heavy model grades each answer's words.
    pub judge: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "EvaluationStatus")]
pub enum Progress {
    Running,
    Finished,
    /// The report has the cases that had ended.
    Cancelled,
    Failed,
    /// Its server stopped.
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReportHead {
    pub id: String,
    pub set_id: String,
    pub set_name: String,
    pub by: String,
    pub status: Progress,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub total: usize,
    pub done: usize,
    pub bad: usize,
    /// Once it has stopped.
    #[schemars(with = "Option<serde_json::Value>")]
    pub summary: Option<Tally>,
    pub error: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KeptReport {
    #[serde(flatten)]
    pub head: ReportHead,
    /// The bad cases, by the node that is blamed.
    pub failures: Vec<FailedCase>,
    /// Once it has stopped: the object that `askgraph eval --json` prints.
    #[schemars(with = "Option<serde_json::Value>")]
    pub report: Option<Report>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailedCase {
    pub id: String,
    pub question: String,
    #[schemars(with = "String")]
    pub outcome: Outcome,
    /// None where the case itself is broken.
    pub node: Option<String>,
    /// It opens through `/api/runs/{id}`, and `step` through its checkpoints.
    #[schemars(with = "Option<String>")]
    pub run_id: Option<RunId>,
    pub step: Option<String>,
    pub reason: String,
}

impl Evaluations {
    /// Returns at once, with the report as it begins.
    pub async fn start(&self, set: &str, options: RunOptions) -> Result<ReportHead, EvalError> {
        let set = self.set(set).await?;
        let cases = options.chosen(set.cases)?;
        let head = ReportHead {
            id: uuid::Uuid::now_v7().to_string(),
            set_id: set.head.id,
            set_name: set.head.name,
            by: self.caller.principal(),
            status: Progress::Running,
            started_at: Timestamp::now(),
            updated_at: Timestamp::now(),
            total: cases.len(),
            done: 0,
            bad: 0,
            summary: None,
            error: None,
        };
        self.records.add_report(&head.id, &head.set_id, &head).await?;
        let settings = Settings {
            jobs: options.jobs.unwrap_or(4).min(MOST_JOBS).into(),
            judge: options.judge.map(Some),
            ..Settings::new(self.project.clone())
        };
        tokio::spawn(self.clone().make(head.clone(), cases, settings));
        self.audit("eval.run", &head.set_id, json!({"report": head.id, "cases": head.total})).await;
        Ok(head)
    }

    /// Newest first.
    pub async fn reports(
        &self,
        set: Option<&str>,
        before: Option<&str>,
        limit: u32,
    ) -> Result<Vec<ReportHead>, EvalError> {
        let heads = self.records.report_heads(set, before, limit).await?;
        Ok(heads.into_iter().map(ReportHead::checked_for_silence).collect())
    }

    pub async fn report(&self, id: &str) -> Result<KeptReport, EvalError> {
        let kept = self.records.report::<ReportHead, Report>(id).await?;
        let (head, report) = kept.ok_or_else(|| absent("report", id))?;
        let bad = report.iter().flat_map(|it| &it.cases).filter(|case| case.is_bad());
        let mut failures: Vec<_> = bad.map(FailedCase::of).collect();
        failures.sort_by(|left, right| left.node.cmp(&right.node));
        Ok(KeptReport { head: head.checked_for_silence(), failures, report })
    }

    /// No more cases start. It waits a moment for the report to say so.
    pub async fn cancel(&self, id: &str) -> Result<ReportHead, EvalError> {
        self.records.cancel_report(id).await?;
        let start = Instant::now();
        loop {
            let head = self.report(id).await?.head;
            if head.status != Progress::Running || start.elapsed() > PULSE * 10 {
                return Ok(head);
            }
            tokio::time::sleep(PULSE / 4).await;
        }
    }

    pub async fn delete_report(&self, id: &str) -> Result<(), EvalError> {
        let head = self.report(id).await?.head;
        self.records.delete_report(id).await?;
        self.audit("eval.report.delete", id, json!({"set": head.set_id})).await;
        Ok(())
    }

    pub async fn compare(&self, id: &str, earlier: &str) -> Result<Option<Comparison>, EvalError> {
        let (mut report, earlier) = (self.with_cases(id).await?, self.with_cases(earlier).await?);
        report.compare_with(&earlier);
        Ok(report.comparison)
    }

    async fn with_cases(&self, id: &str) -> Result<Report, EvalError> {
        self.report(id).await?.report.ok_or_else(|| EvalError::Unfinished(id.to_owned()))
    }

    async fn make(self, mut head: ReportHead, cases: Vec<Case>, settings: Settings) {
        let (clock, ended) = (Instant::now(), Mutex::new(Vec::new()));
        let ended = || ended.lock();
        let count = |head: &mut ReportHead| {
            let ended = ended();
            let bad = ended.iter().filter(|case: &&CaseReport| case.is_bad()).count();
            (head.done, head.bad, head.updated_at) = (ended.len(), bad, Timestamp::now());
        };
        let note = |case: &CaseReport| ended().push(case.clone());
        let cancelled = async {
            // A store that fails for a moment is no reason to stop.
            while self.records.update_report(&head.id, &head, &()).await.unwrap_or(true) {
                tokio::time::sleep(PULSE).await;
                count(&mut head);
            }
        };
        let outcome = tokio::select! {
            outcome = evaluate(&self.agent, &self.caller, &cases, settings, note) => Some(outcome),
            () = cancelled => None,
        };
        count(&mut head);
        let report;
        (head.status, report, head.error) = match outcome {
            Some(Ok(evaluation)) => (Progress::Finished, Some(evaluation.report), None),
            Some(Err(error)) => (Progress::Failed, None, Some(error.to_string())),
            None => {
                let part = Report::new(ended().clone(), head.started_at, clock.elapsed(), false);
                (Progress::Cancelled, Some(part), None)
            }
        };
        head.summary = report.as_ref().map(|report| report.summary.clone());
        if let Err(error) = self.records.update_report(&head.id, &head, &report).await {
            tracing::error!(%error, "An evaluation's report was lost.");
        }
    }
}

impl RunOptions {
    /// A mistyped id or tag would leave its cases out unseen.
    fn chosen(&self, mut cases: Vec<Case>) -> Result<Vec<Case>, EvalError> {
        if let Some(id) = self.ids.iter().find(|id| cases.iter().all(|case| case.id != **id)) {
            return Err(EvalError::Request(format!("No case has the id `{id}`.")));
        }
        if let Some(tag) =
            self.tags.iter().find(|tag| !cases.iter().any(|it| it.tags.contains(tag)))
        {
            return Err(EvalError::Request(format!("No case has the tag `{tag}`.")));
        }
        cases.retain(|case| {
            (self.ids.is_empty() || self.ids.contains(&case.id))
                && (self.tags.is_empty() || case.tags.iter().any(|tag| self.tags.contains(tag)))
        });
        if cases.is_empty() { Err(EvalError::NoCases) } else { Ok(cases) }
    }
}

impl ReportHead {
    fn checked_for_silence(self) -> Self {
        let is_silent = Timestamp::now().duration_since(self.updated_at) > SILENCE;
        match self.status {
            Progress::Running if is_silent => Self { status: Progress::Interrupted, ..self },
            _ => self,
        }
    }
}

impl FailedCase {
    fn of(case: &CaseReport) -> Self {
        let blame = case.blame.as_ref();
        Self {
            id: case.id.clone(),
            question: case.question.clone(),
            outcome: case.outcome,
            node: case.blamed_node.clone(),
            run_id: blame.and_then(|it| it.run_id).or(case.run_id),
            step: blame.map(|it| it.step.clone()),
            reason: blame.map(|it| it.reason.clone()).or(case.error.clone()).unwrap_or_default(),
        }
    }
}
