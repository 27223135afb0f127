//! The account as callers get it. Its numbers are the floats nearest to the table's.

use askgraph_semantic::project::FieldId;
use askgraph_semantic::table::Value;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Inquiry;
use crate::account::{Account, Line, Subject, number};
use crate::drill::Found;
use crate::words::Writer;

/// Stored values by their field's id, which is `dataset.field` only where two fields share one.
pub type Where = IndexMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribution {
    pub verdict: Verdict,
    /// Strongest first.
    pub causes: Vec<Cause>,
    pub tree: Node,
    /// The explanations that fit next best, each of one or more slices. They have passed no test.
    pub alternatives: Vec<Vec<Where>>,
    /// The fields that were searched, and those that could not be.
    pub dimensions: Vec<FieldId>,
    pub skipped: Vec<FieldId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Explained,
    NoSliceStandsOut,
    /// The metric moved the other way than the question says.
    FalsePremise,
    NoChange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    #[serde(rename = "where")]
    pub slice: Where,
    pub contribution: f64,
    /// Of the whole change.
    pub share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub kind: NodeKind,
    pub label: String,
    /// The figures, as people should see them.
    pub text: String,
    #[serde(rename = "where", default, skip_serializing_if = "IndexMap::is_empty")]
    pub slice: Where,
    pub earlier: Option<f64>,
    pub current: Option<f64>,
    pub contribution: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub splits: Vec<Split>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    Total,
    Slice,
    Factor,
    Rate,
    Mix,
    Remainder,
}

/// One way to divide a node. The parts' contributions add up to the node's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub by: SplitKind,
    pub label: String,
    pub parts: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplitKind {
    Causes,
    /// Every value of a dimension that the question chose.
    Dimension,
    Factors,
    RateAndMix,
}

pub fn attribution(account: &Account, found: &Found, inquiry: &Inquiry) -> Attribution {
    let (project, writer) = (inquiry.describer.project, Writer::new(account, inquiry));
    let name = |field: &FieldId| {
        let id = &project[field].naming.id;
        let is_shared = found.examined.iter().any(|it| it != field && project[it].naming.id == *id);
        if is_shared { field.to_string() } else { id.clone() }
    };
    let named = |slice: &[(FieldId, Value)]| -> Where {
        let plain = |value: &Value| match value {
            Value::Decimal(_) => Value::real(number(value)),
            other => other.clone(),
        };
        slice.iter().map(|(field, value)| (name(field), plain(value))).collect()
    };
    let cause = |line: &Line| Cause {
        slice: named(line.slice()),
        contribution: number(&line.contribution),
        share: writer.share(line),
    };
    Attribution {
        verdict: account.verdict,
        causes: account.whole.causes().map(cause).collect(),
        tree: node(&account.whole, 0, &writer, &named),
        alternatives: (found.alternatives.iter())
            .map(|slices| slices.iter().map(|it| named(it)).collect())
            .collect(),
        dimensions: found.examined.clone(),
        skipped: found.skipped.clone(),
    }
}

/// The first `inherited` conditions are its parent's.
fn node(
    line: &Line,
    inherited: usize,
    writer: &Writer,
    named: &impl Fn(&[(FieldId, Value)]) -> Where,
) -> Node {
    let split = |(by, lines): &(SplitKind, Vec<Line>)| Split {
        by: *by,
        label: writer.heading(*by, lines),
        parts: lines.iter().map(|it| node(it, line.slice().len(), writer, named)).collect(),
    };
    Node {
        kind: match line.subject {
            Subject::Whole => NodeKind::Total,
            Subject::Slice { .. } => NodeKind::Slice,
            Subject::Factor(_) => NodeKind::Factor,
            Subject::Rate => NodeKind::Rate,
            Subject::Mix => NodeKind::Mix,
            Subject::Remainder => NodeKind::Remainder,
        },
        label: writer.label(line, inherited),
        text: writer.figures(line),
        slice: named(line.slice()),
        earlier: line.values[0].number(),
        current: line.values[1].number(),
        contribution: number(&line.contribution),
        splits: line.splits.iter().map(split).collect(),
    }
}
