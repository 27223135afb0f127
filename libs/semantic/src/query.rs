//! Logical queries: everything that askgraph can ask of a source, in the project's own names.

use serde::{Deserialize, Serialize};

use crate::plan::Unique;
use crate::project::{DatasetId, FieldId, Function, Hop, MetricId, Project};
use crate::proposal::Filter;
use crate::storage::TimeStorage;
use crate::table::Value;
use crate::time::{Grain, Window};
use crate::why::Moments;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// A row for each group: its keys, then its aggregates.
    Aggregation(Aggregation),
    /// One row: a time field's first value, its last, and one that is not stored as assumed.
    TimeSpan { field: FieldId, storage: TimeStorage },
    /// One row if two rows agree in what should be unique, else none.
    Repeats(Unique),
    /// One of a measure's values that is text and no number, if there is any.
    NotNumber { field: FieldId },
    /// A field's distinct values.
    Values { field: FieldId, limit: usize },
    /// Some of a field's values, where it has too many to list.
    ValuesIn { field: FieldId, search: Search, limit: usize },
    /// One row: how many rows have a value in the field, counted up to the limit.
    Filled { field: FieldId, limit: usize },
    /// One row if the filters differ on any row, else none. One alone is held against "never".
    Disagreement { dataset: DatasetId, joins: Vec<Hop>, filters: (Filter, Option<Filter>) },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Search {
    /// The values that occur in this text, in any letter case.
    Within(String),
    /// These very values, which an index on the column finds at once.
    OneOf(Vec<Value>),
    /// The values that one slip of the hand could turn into one of these.
    Near(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aggregation {
    /// Each of its rows counts once in a group, whatever is joined.
    pub dataset: DatasetId,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<Hop>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Key>,
    pub aggregates: Vec<Aggregated>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<Filter>,
    /// The metrics whose `where` applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions_of: Vec<MetricId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// Keeps only the rows for which this finds nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without: Option<Box<Absent>>,
    /// Only the last day with rows counts, in the period and in each time group.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closing: bool,
    /// Nothing is grouped: there is a row for each row, and `aggregates` are its own values.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub listing: bool,
    #[serde(default)]
    pub purpose: Purpose,
    /// Set where the source may keep only the first rows of this order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<Sort>,
    /// `usize::MAX` for rows that are streamed, and need none.
    pub limit: usize,
}

impl Aggregation {
    /// Over all of the dataset's rows, with nothing yet to group by or to compute.
    pub fn over(dataset: &DatasetId) -> Self {
        Self {
            dataset: dataset.clone(),
            joins: Vec::new(),
            keys: Vec::new(),
            aggregates: Vec::new(),
            filters: Vec::new(),
            conditions_of: Vec::new(),
            time: None,
            without: None,
            closing: false,
            listing: false,
            purpose: Purpose::Answer,
            order: Vec::new(),
            limit: usize::MAX,
        }
    }
}

/// A search for the children of an aggregation's rows, with joins of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absent {
    pub joins: Vec<Hop>,
    /// One of them says that the child is there.
    pub filters: Vec<Filter>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Answer,
    /// The earlier period of a comparison.
    Baseline,
    /// What a share is of. It has only some of the answer's keys.
    Total,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Field(FieldId),
    /// The label of the query's time at this grain.
    Time(Grain),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggregated {
    /// A position in that metric's `aggregates`.
    OfMetric(MetricId, usize),
    Field(Function, FieldId),
    /// The one value that the field has in the group or the listed row.
    Own(FieldId),
    Rows,
    /// How many values went into this average.
    CountIn(Box<Aggregated>),
}

/// Orders by a column of the result, with NULL last in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: usize,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Time {
    pub field: FieldId,
    pub storage: TimeStorage,
    pub window: Option<Window>,
    /// The part of the window that counts, where it is not whole days.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moments: Option<Moments>,
}

impl Sort {
    fn compare(&self, left: &[Value], right: &[Value]) -> std::cmp::Ordering {
        let (left, right) = (&left[self.column], &right[self.column]);
        let reversed = self.descending && !left.is_null() && !right.is_null();
        if reversed { right.cmp(left) } else { left.cmp(right) }
    }

    /// By the first of these that tells the rows apart.
    pub fn by_all(order: &[Self], left: &[Value], right: &[Value]) -> std::cmp::Ordering {
        let mut orderings = order.iter().map(|sort| sort.compare(left, right));
        orderings.find(|it| it.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
    }
}

impl Query {
    /// The dataset whose rows the query reads.
    pub fn dataset<'a>(&'a self, project: &'a Project) -> &'a DatasetId {
        match self {
            Self::Aggregation(Aggregation { dataset, .. }) | Self::Disagreement { dataset, .. } => {
                dataset
            }
            Self::Repeats(unique) => unique.dataset(project),
            Self::TimeSpan { field, .. }
            | Self::NotNumber { field }
            | Self::Filled { field, .. }
            | Self::Values { field, .. }
            | Self::ValuesIn { field, .. } => &project[field].dataset,
        }
    }

    /// The fields whose values a lookup gives away.
    pub fn looked_up<'a>(&'a self, project: &'a Project) -> Vec<&'a FieldId> {
        match self {
            Self::TimeSpan { field, .. }
            | Self::NotNumber { field }
            | Self::Values { field, .. }
            | Self::ValuesIn { field, .. } => vec![field],
            Self::Disagreement { filters: (first, second), .. } => [first]
                .into_iter()
                .chain(second)
                .flat_map(|it| it.condition.fields(project))
                .collect(),
            Self::Aggregation(_) | Self::Repeats(_) | Self::Filled { .. } => Vec::new(),
        }
    }

    pub fn joins(&self) -> &[Hop] {
        match self {
            Self::Aggregation(Aggregation { joins, .. }) | Self::Disagreement { joins, .. } => {
                joins
            }
            _ => &[],
        }
    }
}

impl Aggregated {
    pub fn function(&self, project: &Project) -> Function {
        match self {
            Self::OfMetric(metric, index) => project[metric].aggregates[*index].function,
            Self::Field(function, _) => *function,
            Self::Own(_) => Function::Max,
            Self::Rows | Self::CountIn(_) => Function::Count,
        }
    }

    pub fn fields<'a>(&'a self, project: &'a Project) -> &'a [FieldId] {
        match self {
            Self::OfMetric(metric, index) => &project[metric].aggregates[*index].argument.fields,
            Self::Field(_, field) | Self::Own(field) => std::slice::from_ref(field),
            Self::Rows => &[],
            Self::CountIn(average) => average.fields(project),
        }
    }
}
