//! A question, and what is known about its answer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use askgraph_agent::{Caller, ProjectChoice, Status};
use askgraph_semantic::issue::Gate;
use askgraph_semantic::table::Row;
use askgraph_semantic::why::Direction;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::wanted::WantedContract;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Case {
    #[serde(deserialize_with = "text_or_number")]
    pub id: String,
    pub question: String,
    #[serde(skip_serializing_if = "is_default")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub data: Option<String>,
    /// What the reference runs on. The default is `data`, else `source`.
    #[serde(skip_serializing_if = "is_default")]
    pub db: Option<String>,
    /// One of the project's. The default is its first.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// `Some(None)` where any answer would be wrong.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "present")]
    pub sql: Option<Option<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub also: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Option<Vec<Row>>,
    /// Another wording, or a SELECT over the project's datasets, whose answer is the reference.
    #[serde(skip_serializing_if = "is_default")]
    pub like: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ordered: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub before: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub today: Option<Date>,
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub intent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub expected: Expected,
    #[serde(skip_serializing_if = "is_default")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub archived: Option<Archived>,
    /// What its paths are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expected {
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "is_default")]
    pub gate: Option<Gate>,
    #[serde(skip_serializing_if = "is_default")]
    pub contract: Option<WantedContract>,
    /// For each node, a part of the update that it should return.
    #[serde(skip_serializing_if = "is_default")]
    pub outputs: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub must_run: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub must_not_run: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub must_call_tools: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub must_not_call_tools: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub max_steps: Option<usize>,
    /// All the values of the strongest cause, and any of the metric's factors that moved most.
    #[serde(skip_serializing_if = "is_default")]
    pub main_factor: Vec<String>,
    /// These earn a part of the score, and do not make a case right.
    #[serde(skip_serializing_if = "is_default")]
    pub main_factor_fuzzy: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub direction: Option<Direction>,
    #[serde(skip_serializing_if = "is_default")]
    pub min_tree_depth: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub conclusion_must_contain: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub conclusion_must_not_contain: Vec<String>,
    /// A good answer in words, for the judge.
    #[serde(skip_serializing_if = "is_default")]
    pub conclusion: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub no_warnings: bool,
    /// That of an answer which is known to be wrong.
    #[serde(skip_serializing_if = "is_default")]
    pub not_data_hash: Option<String>,
}

/// What an archive of bad cases notes on each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Archived {
    pub since: Timestamp,
    pub last_failed: Timestamp,
    pub blamed_node: Option<String>,
    pub reason: String,
    /// A file beside the archive, which `askgraph runs show` opens.
    pub run: Option<String>,
}

impl Case {
    pub(crate) fn must_decline(&self) -> bool {
        self.sql == Some(None)
            || self.expected.gate.is_some()
            || matches!(self.expected.status, Some(Status::Refused | Status::NeedsInput))
    }

    pub(crate) fn reference_sql(&self) -> Option<&str> {
        self.sql.as_ref()?.as_deref()
    }

    pub(crate) fn has_reference(&self) -> bool {
        self.reference_sql().is_some() || self.rows.is_some() || self.like.is_some()
    }

    pub(crate) fn caller(&self) -> Caller {
        self.user.clone().map_or(Caller::Owner, Caller::User)
    }

    pub(crate) fn project_or(&self, default: &ProjectChoice) -> ProjectChoice {
        match (&self.project, &self.data, default) {
            (Some(file), ..) => ProjectChoice::File(self.place(file).into()),
            (_, Some(data), _) => ProjectChoice::Data(self.place(data)),
            (.., ProjectChoice::Demo(day)) => ProjectChoice::Demo(self.today.or(*day)),
            _ => default.clone(),
        }
    }

    /// A path or an address of the case, from any folder.
    pub(crate) fn place(&self, written: &str) -> String {
        let filled = shellexpand::env_with_context_no_errors(written, |it| std::env::var(it).ok());
        if askgraph_sources::is_for_a_server(&filled) {
            return filled.into_owned();
        }
        let path = self.folder.join(filled.strip_prefix("sqlite:").unwrap_or(&filled));
        path.canonicalize().unwrap_or(path).to_string_lossy().into_owned()
    }
}

fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(from).map(Some)
}

fn text_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    match Value::deserialize(from)? {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(serde::de::Error::custom("expected text or a number")),
    }
}
