//! What a proposer makes of a question: the condition ledger.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::contract::Extra;
use crate::project::{DatasetId, FieldId, FilterId, Function, MetricId, Project};
use crate::table::Value;
use crate::time::{Grain, Window};
use crate::view::View;
use crate::why::Why;

/// Every meaningful span of a question and what it was bound to. Nothing here is trusted yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Proposal {
    pub ledger: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The words that were bound, as they were typed.
    pub words: String,
    /// Where they stand in the question, in bytes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Range<usize>>,
    pub origin: Origin,
    pub binding: Binding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Question,
    /// Inherited from the session's last question.
    Earlier,
    /// Picked by the user among options.
    Choice,
    /// Picks out the rows of the last answer. A follow-up about "those" inherits it.
    Result,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Binding {
    Measure(Measure),
    Group(Group),
    Filter(Filter),
    Period(Window),
    AllTime,
    /// The field that periods and time groups apply to, in place of the usual one.
    TimeField(FieldId),
    Threshold(Threshold),
    Ranking(Ranking),
    Order(Order),
    /// One row of the answer for each row of this dataset, with the groups as its columns.
    Rows(DatasetId),
    /// Keeps what has no row in this child dataset. The period, and the filters that go through
    /// the same child, say which of its rows count.
    Without(DatasetId),
    Baseline(Baseline),
    Share(Share),
    RunningTotal,
    /// One number over the groups that remain: their sum, their average, or how many they are.
    Across(Function),
    /// A dataset that is named only to say what the other words are about.
    Subject(DatasetId),
    /// Asks for the cause of the change between the two periods.
    Why(Why),
    View(View),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Metric(MetricId),
    /// A plain aggregate, at the grain of the field's own dataset.
    Aggregate(Function, FieldId),
    /// A field's own value, in a list or where each group is one row of its dataset.
    Own(FieldId),
    Count(DatasetId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Field(FieldId),
    /// By the dataset's key, shown by its label.
    Dataset(DatasetId),
    Time(Grain),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    #[serde(flatten)]
    pub condition: Condition,
    /// Keeps the rows for which the condition is false or unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub negated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Field(FieldId, Test),
    Named(FilterId),
    /// The row is joined to at least one row of this dataset.
    Related(DatasetId),
    /// The row meets this metric's own `where`.
    Counted(MetricId),
    Any(Vec<Filter>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    OneOf(Vec<Value>),
    Number(Bound),
    /// Against the field's mean over all the rows of its dataset.
    Mean(Comparison),
    Text(TextMatch, String),
    /// Not NULL, not empty text and, for a measure, not zero.
    Present,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextMatch {
    Contains,
    StartsWith,
    EndsWith,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Compare(Comparison, f64),
    /// Both ends are included.
    Between(f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Above,
    AtLeast,
    Below,
    AtMost,
    Equal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    pub measure: Measure,
    pub bound: Bound,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    pub measure: Measure,
    pub descending: bool,
    /// `None` orders the groups and keeps them all.
    pub limit: Option<usize>,
    /// Each of these groups has a ranking of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<Group>,
    /// It goes by the measure's change or growth, and not by the measure itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Extra>,
}

/// Sorts the rows by one of their labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub group: Group,
    pub descending: bool,
}

/// The earlier period of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Baseline {
    Period(Window),
    /// The question's own period, this many units earlier.
    Back(Grain, u32),
}

/// Each measure as a fraction of a total under the same period and the other filters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Share {
    /// The filters that pick out the part, and so do not apply to the total.
    pub part: Vec<Filter>,
    /// Each of these groups has a total of its own.
    pub within: Vec<Group>,
}

impl Proposal {
    pub(crate) fn period(&self) -> Option<Window> {
        self.ledger.iter().find_map(|entry| match entry.binding {
            Binding::Period(window) => Some(window),
            _ => None,
        })
    }
}

impl Measure {
    /// Whether the values of two sets of rows add up to the value of both together.
    pub fn adds_up(&self, project: &Project) -> bool {
        match self {
            // What a server has computed is never computed with again.
            Self::Metric(metric) if project.holds_served(metric) => false,
            Self::Metric(metric) => project.is_made_of(metric, &[Function::Sum, Function::Count]),
            Self::Aggregate(function, _) => matches!(function, Function::Sum | Function::Count),
            Self::Own(_) | Self::Count(_) => true,
        }
    }

    /// Whether it is a size, of which a part has a share. A ratio or an average is not.
    pub fn has_parts(&self, project: &Project) -> bool {
        let sizes = [Function::Sum, Function::Count, Function::CountDistinct];
        match self {
            Self::Metric(metric) => project.is_made_of(metric, &sizes),
            Self::Aggregate(function, _) => sizes.contains(function),
            Self::Own(_) => false,
            Self::Count(_) => true,
        }
    }

    /// The datasets whose rows it is computed from.
    pub fn datasets(&self, project: &Project) -> Vec<DatasetId> {
        match self {
            Self::Metric(metric) => project.datasets_of(metric),
            Self::Aggregate(_, field) | Self::Own(field) => vec![project[field].dataset.clone()],
            Self::Count(dataset) => vec![dataset.clone()],
        }
    }
}

impl Group {
    pub fn dataset<'a>(&'a self, project: &'a Project) -> Option<&'a DatasetId> {
        match self {
            Self::Field(field) => Some(&project[field].dataset),
            Self::Dataset(dataset) => Some(dataset),
            Self::Time(_) => None,
        }
    }
}

impl Filter {
    /// Whether it, or one of its alternatives, is negated.
    pub fn excludes(&self) -> bool {
        self.negated
            || matches!(&self.condition, Condition::Any(filters) if filters.iter().any(Self::excludes))
    }
}

impl Condition {
    pub fn fields<'a>(&'a self, project: &'a Project) -> Vec<&'a FieldId> {
        match self {
            Self::Field(field, _) => vec![field],
            Self::Named(filter) => project[filter].condition.fields.iter().collect(),
            Self::Counted(metric) => {
                project[metric].condition.iter().flat_map(|it| &it.fields).collect()
            }
            Self::Any(filters) => {
                filters.iter().flat_map(|it| it.condition.fields(project)).collect()
            }
            Self::Related(_) => Vec::new(),
        }
    }

    pub fn datasets<'a>(&'a self, project: &'a Project) -> Vec<&'a DatasetId> {
        match self {
            Self::Related(dataset) => vec![dataset],
            Self::Any(filters) => {
                filters.iter().flat_map(|it| it.condition.datasets(project)).collect()
            }
            _ => self.fields(project).into_iter().map(|field| &project[field].dataset).collect(),
        }
    }

    /// Whether both test one field.
    pub fn shares_a_field(&self, other: &Self, project: &Project) -> bool {
        let others = other.fields(project);
        self.fields(project).iter().any(|field| others.contains(field))
    }
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Above => ">",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
        }
    }
}

impl Bound {
    pub fn holds_for(self, number: f64) -> bool {
        match self {
            Self::Compare(Comparison::Above, limit) => number > limit,
            Self::Compare(Comparison::AtLeast, limit) => number >= limit,
            Self::Compare(Comparison::Below, limit) => number < limit,
            Self::Compare(Comparison::AtMost, limit) => number <= limit,
            Self::Compare(Comparison::Equal, limit) => number == limit,
            Self::Between(low, high) => (low..=high).contains(&number),
        }
    }

    /// The numbers that it leaves out, where those are one bound too.
    pub(crate) fn opposite(self) -> Option<Self> {
        let Self::Compare(comparison, limit) = self else { return None };
        let opposite = match comparison {
            Comparison::Above => Comparison::AtMost,
            Comparison::AtLeast => Comparison::Below,
            Comparison::Below => Comparison::AtLeast,
            Comparison::AtMost => Comparison::Above,
            Comparison::Equal => return None,
        };
        Some(Self::Compare(opposite, limit))
    }

    /// Whether no number in it is further from zero than `size`.
    pub(crate) fn holds_within(self, size: f64) -> bool {
        match self {
            Self::Compare(_, limit) => limit.abs() <= size,
            Self::Between(low, high) => low.abs().max(high.abs()) <= size,
        }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        let scaled =
            |number: f64| Value::real(number * factor).settled().number().unwrap_or(number);
        match self {
            Self::Compare(comparison, limit) => Self::Compare(comparison, scaled(limit)),
            Self::Between(low, high) => Self::Between(scaled(low), scaled(high)),
        }
    }
}
