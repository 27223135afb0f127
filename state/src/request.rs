//! A question that a program states by the project's names, in place of a sentence.

use std::fmt;
use std::ops::Range;

use askgraph_semantic::text::cut;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In characters, of a name or a value as the question's text shows it.
const LONGEST_SHOWN: usize = 80;
const MOST_VALUES_SHOWN: usize = 5;

/// What to compute. The platform reads the period, looks up the values, and applies the caller's
/// rights. A name is an id from the catalogue, or another of its names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContractRequest {
    /// Metrics. Also `count(dataset)`, and `sum`, `avg`, `min`, `max` or `count_distinct` of a
    /// field, as in `avg(orders.amount)`.
    pub metrics: Vec<String>,
    /// What to split by: fields, datasets, and at most one of `day`, `week`, `month`, `quarter`,
    /// `year`, `fiscal_quarter` and `fiscal_year`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// All of them must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<FilterRequest>,
    /// In words or dates: "last month", "past 7 days", "2024-Q1", "2024-03-01 to 2024-03-15", "上月".
    /// Pass the user's words and do not work out dates. Without one, all the data is used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<String>,
    /// The date that the period and the time group go by, in place of the metric's usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_field: Option<String>,
    /// Adds the earlier value, the change and the growth. One of `previous_day`, `previous_week`,
    /// `previous_month`, `previous_quarter` and `previous_year`, or an earlier period of equal length.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<OrderRequest>,
    /// Keeps this many rows, by `order` or else by the first metric from the top.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterRequest {
    /// A field; a named filter, which takes no values; or a metric, to keep the groups that meet it.
    pub name: String,
    #[serde(default)]
    pub op: Operator,
    /// Any of these for `is`, two numbers for `between`, none for `present` and `absent`, and else
    /// one. A percentage is a fraction: 15% is 0.15.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Operator {
    #[default]
    Is,
    IsNot,
    #[serde(rename = ">")]
    Above,
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = "<")]
    Below,
    #[serde(rename = "<=")]
    AtMost,
    Between,
    Contains,
    StartsWith,
    EndsWith,
    Present,
    Absent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a string or a number")]
#[schemars(inline)]
pub enum Operand {
    Text(String),
    Number(serde_json::Number),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderRequest {
    /// A metric, or one of the groups.
    pub by: String,
    /// By default a metric goes from the top, and a group from its first label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub descending: Option<bool>,
    /// With a comparison, goes by the metric's change or growth instead of its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<Movement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Movement {
    Change,
    Growth,
}

/// One thing that a request asks for. Each becomes one entry of the ledger.
#[derive(Clone, Copy, Debug)]
pub enum Clause<'a> {
    Metric(&'a str),
    Group(&'a str),
    Filter(&'a FilterRequest),
    Period(&'a str),
    TimeField(&'a str),
    Comparison(&'a str),
    Order(Option<&'a OrderRequest>, Option<u32>),
}

impl ContractRequest {
    /// The run's question, and where each clause stands in it.
    pub fn written(&self) -> (String, Vec<(Clause<'_>, Range<usize>)>) {
        let is_ordered = self.order.is_some() || self.limit.is_some();
        let clauses = (self.metrics.iter().map(|it| Clause::Metric(it)))
            .chain(self.groups.iter().map(|it| Clause::Group(it)))
            .chain(self.filters.iter().map(Clause::Filter))
            .chain(self.period.as_deref().map(Clause::Period))
            .chain(self.time_field.as_deref().map(Clause::TimeField))
            .chain(self.comparison.as_deref().map(Clause::Comparison))
            .chain(is_ordered.then_some(Clause::Order(self.order.as_ref(), self.limit)));
        let (mut text, mut places) = (String::new(), Vec::new());
        for clause in clauses {
            text += if text.is_empty() { "" } else { "; " };
            text += match clause {
                Clause::Group(_) => "by ",
                Clause::TimeField(_) => "dated by ",
                Clause::Comparison(_) => "against ",
                _ => "",
            };
            let start = text.len();
            text += &clause.to_string();
            places.push((clause, start..text.len()));
        }
        (text, places)
    }
}

fn shown(text: &str) -> String {
    if text.trim().is_empty() { "“”".into() } else { cut(text.trim(), LONGEST_SHOWN) }
}

impl fmt::Display for Clause<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Metric(words)
            | Self::Group(words)
            | Self::Period(words)
            | Self::TimeField(words)
            | Self::Comparison(words) => out.write_str(&shown(words)),
            Self::Filter(FilterRequest { name, op, values }) => {
                let some = values.iter().take(MOST_VALUES_SHOWN).map(|it| shown(&it.to_string()));
                let more = (values.len() > MOST_VALUES_SHOWN).then(|| "…".to_owned());
                let values = some.chain(more).collect::<Vec<_>>().join(", ");
                let op = serde_json::to_value(op).map_err(|_| fmt::Error)?;
                match (op.as_str().unwrap_or_default().replace('_', " ").as_str(), &*values) {
                    ("is", "") => out.write_str(&shown(name)),
                    (op, values) => out.write_str(format!("{} {op} {values}", shown(name)).trim()),
                }
            }
            Self::Order(order, limit) => {
                let limit = limit.map(|limit| format!("first {limit}"));
                let order = order.map(|order| format!("in order of {}", shown(&order.by)));
                out.write_str(&limit.into_iter().chain(order).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(out),
            Self::Number(number) => number.fmt(out),
        }
    }
}

impl Operand {
    pub fn number(&self) -> Option<f64> {
        self.to_string().trim().parse().ok().filter(|number: &f64| number.is_finite())
    }
}
