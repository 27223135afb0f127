//! What an evaluation found. It is written and read as JSON.

mod compare;
mod html;
mod junit;
mod tally;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use askgraph_agent::{RunId, Status};
use askgraph_semantic::table::Row;
use askgraph_semantic::text::cut;
pub use compare::{Change, Comparison};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
pub use tally::{Latency, Tally, Thresholds};

use crate::case::is_default;
use crate::run::Run;
use crate::{Blame, Case, Dimensions, EvalError, Judgement, Rule, verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub started_at: Timestamp,
    pub seconds: f64,
    pub version: String,
    pub offline: bool,
    pub summary: Tally,
    pub by_tag: BTreeMap<String, Tally>,
    pub by_intent: BTreeMap<String, Tally>,
    /// How many cases each node is blamed for.
    pub by_node: BTreeMap<String, usize>,
    pub cases: Vec<CaseReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// The thresholds that were not met.
    #[serde(default)]
    pub breaches: Vec<String>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Right,
    Declined,
    /// Offline, it needed something that the recording lacks.
    Unrecorded,
    #[default]
    Failed,
    Wrong,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseReport {
    pub id: String,
    pub question: String,
    pub tags: Vec<String>,
    /// The case's, or else the run's.
    pub intent: String,
    pub answerable: bool,
    pub outcome: Outcome,
    /// Those under which wrong rows are right.
    #[serde(skip_serializing_if = "is_default")]
    pub lenient_rules: Vec<Rule>,
    pub blamed_node: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub blame: Option<Blame>,
    /// Why the case could not be judged, where no node is at fault for that.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    pub run_id: Option<RunId>,
    pub status: Option<Status>,
    pub answer: String,
    pub data_hash: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub expected_rows: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub actual_rows: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub reference_sql: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sql: Vec<String>,
    pub dimensions: Dimensions,
    pub score: Option<f64>,
    /// Of the case's own question.
    pub milliseconds: Option<f64>,
    /// With the questions before it.
    pub tokens: u64,
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub judgement: Option<Judgement>,
    #[serde(skip_serializing_if = "is_default")]
    pub judge_error: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub judge_tokens: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub judge_cost: Option<f64>,
}

/// The name that an outcome, a rule or the like has in JSON.
pub fn name_of(value: &impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|it| Some(it.as_str()?.to_owned()))
        .unwrap_or_default()
}

/// The count and the first few.
pub(crate) fn preview(rows: &[Row]) -> String {
    const SHOWN: usize = 5;
    let row = |row: &Row| {
        row.iter()
            .map(|it| cut(&it.clone().settled().to_string(), 60))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let first: Vec<_> = rows.iter().take(SHOWN).map(|it| format!("({})", row(it))).collect();
    match rows.len() {
        0 => "no rows".into(),
        1 => row(&rows[0]),
        count => {
            format!("{count} rows: {}{}", first.join(" "), if count > SHOWN { " …" } else { "" })
        }
    }
}

pub(crate) fn total(costs: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    costs.flatten().reduce(|all, it| all + it)
}

impl CaseReport {
    fn blank(case: &Case) -> Self {
        let (id, question, tags) = (case.id.clone(), case.question.clone(), case.tags.clone());
        let intent = case.intent.clone().unwrap_or_else(|| "query".into());
        Self { id, question, tags, intent, answerable: !case.must_decline(), ..Self::default() }
    }

    pub(crate) fn unrun(case: &Case, cause: String) -> Self {
        Self { outcome: verdict::failure(&cause), error: Some(cause), ..Self::blank(case) }
    }

    pub(crate) fn of(case: &Case, runs: &[Run], took: Duration) -> Self {
        let (run, calls) =
            (&runs[runs.len() - 1], runs.iter().flat_map(|it| &it.reply.model_calls));
        Self {
            intent: case.intent.clone().unwrap_or_else(|| run.intent()),
            run_id: run.reply.run_id,
            status: Some(run.reply.status),
            answer: run.said(),
            data_hash: run.reply.data_hash.clone(),
            warnings: run.reply.warnings.clone(),
            milliseconds: Some(took.as_micros() as f64 / 1e3),
            tokens: calls.clone().map(|it| it.input_tokens + it.output_tokens).sum(),
            cost: total(calls.map(|it| it.cost)),
            ..Self::blank(case)
        }
    }

    /// It is not right, or its rows are and a model's words about them are not.
    pub fn is_bad(&self) -> bool {
        self.outcome != Outcome::Right || self.blame.is_some()
    }

    /// Labelled lines that say what went wrong, for any kind of report.
    pub fn findings(&self) -> Vec<(&'static str, String)> {
        let mut lines = vec![("error", self.error.clone().unwrap_or_default())];
        if let Some(blame) = &self.blame {
            let gate = blame.gate.map(|it| format!(" {it}")).unwrap_or_default();
            let words = Some(&blame.words).filter(|it| !it.is_empty()).map(|it| format!(" “{it}”"));
            let (node, certainty) = (&blame.node, name_of(&blame.certainty));
            let other = |rows: &Option<String>, shown| {
                rows.clone().filter(|it| it != shown && self.actual_rows.is_some())
            };
            lines.extend([
                ("node", format!("{node}{gate}{} ({certainty})", words.unwrap_or_default())),
                ("why", blame.reason.clone()),
                ("expected", blame.expected.clone()),
                ("actual", blame.actual.clone()),
                ("reference", other(&self.expected_rows, &blame.expected).unwrap_or_default()),
                ("answer", other(&self.actual_rows, &blame.actual).unwrap_or_default()),
                ("right by", self.lenient_rules.iter().map(name_of).collect::<Vec<_>>().join(", ")),
                ("open", blame.command.clone()),
            ]);
        }
        lines.push(("no judge", self.judge_error.clone().unwrap_or_default()));
        lines.retain(|(_, text)| !text.is_empty());
        lines
    }
}

impl Report {
    /// With the figures of the chosen cases alone.
    pub fn narrowed(mut self, is_chosen: impl Fn(&CaseReport) -> bool) -> Self {
        let count = self.cases.len();
        self.cases.retain(is_chosen);
        if self.cases.len() == count {
            return self;
        }
        let Self { cases, started_at, seconds, offline, version, .. } = self;
        Self { seconds, version, ..Self::new(cases, started_at, Duration::ZERO, offline) }
    }

    pub(crate) fn new(
        cases: Vec<CaseReport>,
        started_at: Timestamp,
        took: Duration,
        offline: bool,
    ) -> Self {
        let by = |names: fn(&CaseReport) -> &[String]| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for case in &cases {
                let own: std::collections::BTreeSet<_> = names(case).iter().collect();
                own.into_iter().for_each(|name| groups.entry(name.clone()).or_default().push(case));
            }
            groups.into_iter().map(|(name, cases)| (name, Tally::of(&cases))).collect()
        };
        let mut by_node = BTreeMap::new();
        for node in cases.iter().flat_map(|it| &it.blamed_node) {
            *by_node.entry(node.clone()).or_default() += 1;
        }
        Self {
            started_at,
            seconds: took.as_secs_f64(),
            version: env!("CARGO_PKG_VERSION").into(),
            offline,
            summary: Tally::of(&cases.iter().collect::<Vec<_>>()),
            by_tag: by(|it| &it.tags),
            by_intent: by(|it| std::slice::from_ref(&it.intent)),
            by_node,
            cases,
            comparison: None,
            breaches: Vec::new(),
        }
    }

    pub fn read(path: &Path) -> Result<Self, EvalError> {
        crate::files::read_json(path, "a report that `eval --json` wrote")
    }
}
