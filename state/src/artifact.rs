//! A run's results as artifacts. They are read off its state, so nothing else is stored for them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use askgraph_analysis::{Chart, Table};
use askgraph_runtime::{RunId, RunRecord};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::proposal::{Binding, Origin};
use askgraph_semantic::resolver::Intent;
use askgraph_semantic::view::View;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Basis, GraphState, Part, Status};

/// A run's own id stands for its answer, and `RUN.1`, `RUN.2`… for what else it made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ArtifactId {
    pub run: RunId,
    pub number: usize,
}

/// The answer that a follow-up changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    pub run: RunId,
    pub version: u32,
}

/// The rows that an earlier run of the chat fetched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub run_id: RunId,
    /// When that run began, on the project's clock and with its offset.
    pub taken_at: String,
    /// The day that it took as today.
    pub today: Date,
    /// Whether they were enough, so that no query was made.
    pub reused: bool,
}

/// A table or a file that a step made besides the answer. It becomes an artifact of the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// For people. It is never used as a path.
    pub title: String,
    /// What made it, such as `python`.
    pub operation: String,
    /// The artifacts that it was made from.
    pub parents: Vec<ArtifactId>,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Table(Arc<Table>),
    File { media_type: String, base64: Arc<str> },
}

/// What is known of an artifact besides its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct About {
    #[schemars(with = "String")]
    pub id: ArtifactId,
    /// 1, and one more with each follow-up.
    pub version: u32,
    pub title: String,
    pub run_id: RunId,
    pub session_id: Option<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    pub operation: String,
    /// What a follow-up changed in its parent.
    pub changes: Vec<String>,
    #[schemars(with = "Vec<String>")]
    pub parents: Vec<ArtifactId>,
    pub fingerprint: Option<String>,
    /// Where the rows were computed from an earlier run's, when that run fetched them.
    pub snapshot_at: Option<String>,
    #[schemars(with = "Option<serde_json::Value>")]
    pub contract: Option<Contract>,
    pub sql: Vec<String>,
    pub data_hash: Option<String>,
    pub row_count: Option<usize>,
    pub truncated: bool,
    pub chart: Option<Chart>,
    /// Of a file.
    pub media_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub about: About,
    pub content: Content,
}

impl Content {
    pub fn file(media_type: &str, bytes: &[u8]) -> Self {
        Self::File { media_type: media_type.into(), base64: STANDARD.encode(bytes).into() }
    }

    pub fn table(&self) -> Option<&Arc<Table>> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// Those of a file.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        if let Self::File { base64, .. } = self { STANDARD.decode(&**base64).ok() } else { None }
    }
}

impl GraphState {
    pub fn version(&self) -> u32 {
        self.parent.map_or(1, |parent| parent.version + 1)
    }

    /// The answer, then the outputs, then the other results that it drew on. A run that was not
    /// answered has only those of its parts that were.
    pub fn artifacts(&self, run: &RunRecord) -> Vec<Artifact> {
        let mut all = Vec::new();
        if let Some(table) = self.answer_table() {
            let answer = Artifact::new(run, 0, &self.question, self.operation(), table.into());
            let parent = self.parent.iter().map(|parent| parent.run.into());
            let own = self.outputs.iter().filter(|it| self.is_the_answer(it));
            let about = About {
                version: self.version(),
                changes: self.changes(),
                parents: parent.chain(own.flat_map(|it| it.parents.clone())).collect(),
                fingerprint: self.contract.as_ref().map(Contract::fingerprint),
                contract: self.contract.clone(),
                sql: self.sql(),
                snapshot_at: self.reused().map(|snapshot| snapshot.taken_at.clone()),
                chart: self.presentation.as_ref().and_then(|it| it.chart.clone()),
                ..answer.about
            };
            all.push(Artifact { about, content: answer.content });
        }
        let mut number = 0;
        for Output { title, operation, parents, content } in self.further_outputs() {
            number += 1;
            let mut made = Artifact::new(run, number, title, operation, content.clone());
            made.about.parents.clone_from(parents);
            all.push(made);
        }
        for Part { question, basis, table, sql, chart, .. } in self.further_parts() {
            number += 1;
            let operation = if *basis == Basis::Exploratory { "sql" } else { "query" };
            let mut part = Artifact::new(run, number, question, operation, table.into());
            (part.about.sql, part.about.chart) = (sql.clone(), chart.clone());
            all.push(part);
        }
        all.retain(|it| it.content.table().is_none_or(|table| !table.columns.is_empty()));
        all
    }

    /// That of the artifact which holds these rows, if one does.
    pub fn artifact_number(&self, table: &Arc<Table>) -> Option<usize> {
        let outputs = self.further_outputs().map(|it| it.content.table());
        let parts = self.further_parts().map(|it| Some(&it.table));
        let mut tables = [self.answer_table()].into_iter().chain(outputs).chain(parts);
        tables.position(|it| it == Some(table)).filter(|_| !table.columns.is_empty())
    }

    fn answer_table(&self) -> Option<&Arc<Table>> {
        let is_answered = self.response.as_ref().is_some_and(|it| it.status == Status::Answered);
        self.table.as_ref().filter(|_| is_answered)
    }

    fn is_the_answer(&self, output: &Output) -> bool {
        output.operation == self.operation() && output.content.table() == self.answer_table()
    }

    fn further_outputs(&self) -> impl Iterator<Item = &Output> {
        self.outputs.iter().filter(|it| self.answer_table().is_some() && !self.is_the_answer(it))
    }

    fn further_parts(&self) -> impl Iterator<Item = &Part> {
        let answer = self.answer_table();
        let evidence =
            self.model.iter().flat_map(|it| &it.evidence).filter(move |_| answer.is_some());
        let parts = evidence.chain(self.model.iter().flat_map(|it| &it.parts));
        parts.filter(move |it| match answer {
            // Python's results are among the outputs.
            Some(table) => it.table != *table && it.basis != Basis::Python,
            None => it.status == Status::Answered,
        })
    }

    fn operation(&self) -> &'static str {
        match &self.intent {
            Some(Intent::Catalogue { .. }) => "catalogue",
            Some(Intent::Lineage(_)) => "lineage",
            Some(Intent::Reconciliation) => "reconciliation",
            _ if self.reused().is_some() => "snapshot",
            _ if self.attribution.is_some() => "attribution",
            _ if !self.python().is_empty() => "python",
            _ if self.is_exploratory() => "sql",
            _ => "query",
        }
    }

    fn changes(&self) -> Vec<String> {
        let ledger = self.proposal.iter().filter(|_| self.parent.is_some());
        let own = ledger.flat_map(|it| &it.ledger).filter(|it| it.origin != Origin::Earlier);
        let mut changes: Vec<_> = own.filter_map(|entry| change(&entry.binding)).collect();
        changes.sort_unstable();
        changes.dedup();
        changes.into_iter().map(str::to_owned).collect()
    }
}

fn change(binding: &Binding) -> Option<&'static str> {
    Some(match binding {
        Binding::Measure(_) => "measure",
        Binding::Group(_) | Binding::Rows(_) => "group",
        Binding::Filter(_) | Binding::Threshold(_) | Binding::Without(_) => "filter",
        Binding::Period(_) | Binding::AllTime | Binding::TimeField(_) => "period",
        Binding::Ranking(ranking) if ranking.limit.is_some() => "cut",
        Binding::Ranking(_) | Binding::Order(_) => "sort",
        Binding::Baseline(_) => "compare",
        Binding::Share(_) => "share",
        Binding::RunningTotal | Binding::Across(_) => "total",
        Binding::Why(_) => "why",
        Binding::View(View::Pivot(_)) => "pivot",
        Binding::View(_) => "summary",
        Binding::Subject(_) => return None,
    })
}

impl Artifact {
    fn new(run: &RunRecord, number: usize, title: &str, operation: &str, content: Content) -> Self {
        let table = content.table();
        let about = About {
            id: ArtifactId { run: run.id, number },
            version: 1,
            title: title.into(),
            run_id: run.id,
            session_id: run.thread.clone(),
            created_at: run.started_at,
            operation: operation.into(),
            changes: Vec::new(),
            parents: Vec::new(),
            fingerprint: None,
            snapshot_at: None,
            contract: None,
            sql: Vec::new(),
            data_hash: table.map(|it| it.data_hash.clone()),
            row_count: table.map(|it| it.rows.len()),
            truncated: table.is_some_and(|it| it.truncated),
            chart: None,
            media_type: match &content {
                Content::File { media_type, .. } => Some(media_type.clone()),
                Content::Table(_) => None,
            },
        };
        Self { about, content }
    }
}

impl From<&Arc<Table>> for Content {
    fn from(table: &Arc<Table>) -> Self {
        Self::Table(table.clone())
    }
}

impl From<RunId> for ArtifactId {
    fn from(run: RunId) -> Self {
        Self { run, number: 0 }
    }
}

impl fmt::Display for ArtifactId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            0 => self.run.fmt(formatter),
            number => write!(formatter, "{}.{number}", self.run),
        }
    }
}

impl FromStr for ArtifactId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (run, number) = text.split_once('.').unwrap_or((text, "0"));
        let parts = run.parse().ok().zip(number.parse().ok());
        let (run, number) = parts.ok_or_else(|| format!("`{text}` is not an artifact's id"))?;
        Ok(Self { run, number })
    }
}

impl TryFrom<String> for ArtifactId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<ArtifactId> for String {
    fn from(id: ArtifactId) -> Self {
        id.to_string()
    }
}
