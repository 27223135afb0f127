//! What a question asks to have checked, in the project's own names. Nothing here is trusted.

use askgraph_matching::Kind;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{Claim, DatasetId, FieldId, FilterId, Tolerance};
use askgraph_semantic::proposal::{Condition, Filter, Measure, Test};
use askgraph_semantic::say;
use askgraph_semantic::time::{Grain, Window};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<Window>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_field: Option<FieldId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<Filter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub subject: Subject,
    /// The kinds of finding that were asked for.
    pub listed: Vec<Kind>,
    pub standing: Standing,
}

/// Why a key is checked, which decides whether its repeats are faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Asked,
    /// No key was named. This one counts if the data shows that it is meant to be unique.
    Guess,
    /// A dataset of a like name. It counts if the key is meant to be unique there, and plainly is
    /// not in the one that was named.
    Substitute,
}

/// Pairs are of the left and the right side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Two datasets, row against row.
    Rows {
        datasets: [DatasetId; 2],
        key: Vec<[FieldId; 2]>,
        columns: Vec<[FieldId; 2]>,
        tolerance: Tolerance,
    },
    /// Two measures, for each key or period.
    Totals {
        measures: [Measure; 2],
        key: Vec<[FieldId; 2]>,
        grain: Option<Grain>,
        tolerance: Tolerance,
    },
    Keys {
        dataset: DatasetId,
        key: Vec<FieldId>,
    },
    Rule {
        /// `None` where the question itself states it.
        id: Option<String>,
        claim: Box<Claim>,
        by: Vec<FieldId>,
        rows_of: Option<DatasetId>,
        filter: Option<FilterId>,
    },
}

/// Words of the question, and what they were taken for.
#[derive(Clone, Debug, PartialEq)]
pub struct Noted {
    pub words: String,
    pub kind: &'static str,
    pub meaning: String,
}

impl Check {
    pub fn of(subject: Subject, listed: Vec<Kind>) -> Self {
        Self { subject, listed, standing: Standing::Asked }
    }
}

/// An id is sought as a number and as text, and is said once.
pub(crate) fn described(filter: &Filter, describer: Describer) -> String {
    let mut filter = filter.clone();
    if let Condition::Field(_, Test::OneOf(values)) = &mut filter.condition {
        values.dedup_by_key(|it| it.to_string());
    }
    describer.filter(&filter)
}

impl Request {
    /// A sentence on which rows it is about.
    pub fn extent(&self, describer: Describer) -> String {
        let period = self.period.iter().map(|it| describer.period(it));
        let conditions: Vec<_> =
            period.chain(self.filters.iter().map(|it| described(it, describer))).collect();
        match conditions.join(describer.language.pick(", ", "，")) {
            none if none.is_empty() => {
                say!(describer.language, "This covers all the data.", "范围是全部数据。")
            }
            conditions => {
                say!(describer.language, "This covers: {conditions}.", "范围：{conditions}。")
            }
        }
    }
}
