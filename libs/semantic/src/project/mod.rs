//! The project file as a checked model: where the data is and what the words mean.

mod agents;
mod allowance;
mod counterparts;
mod error;
mod etl;
mod expression;
mod factors;
mod file;
mod format;
mod formula;
mod functions;
mod kin;
mod lineage;
mod load;
mod load_access;
mod load_agents;
mod load_metrics;
mod names;
mod places;
mod role_words;
mod routes;
mod rules;
mod saved_formula;
mod schema;
mod served;
mod shared;
mod sign_in;
mod source;
mod tolerance;
mod uploads;

use std::fmt;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use agents::{AgentSettings, Budget, Grants, ModelSettings, Price, SECRET, ToolStyle};
pub use allowance::{Allowance, WrittenAllowance};
pub use error::{Mistake, ProjectError, nearest};
pub use etl::Etl;
pub use expression::{Expression, Reference, is_sql_keyword};
pub use factors::Factors;
pub use format::{Format, FormatKind};
pub use formula::{Aggregate, Formula, Function, Operator, Term};
pub use functions::{DateLayout, DiffUnit, Portable};
pub use lineage::Lineage;
pub use load::from_yaml;
pub use names::{Naming, Sense};
pub use routes::{Hop, Route};
pub use rules::{Claim, Input, Rule};
pub use schema::json_schema;
pub use served::Outline;
pub use sign_in::{Claims, Oidc, SignIn, is_safe_to_trust};
pub use source::{Dialect, Source};
pub use tolerance::Tolerance;
pub use uploads::Uploads;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $map:ident, $item:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn new(id: &str) -> Self {
                Self(id.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }

        impl Index<&$name> for Project {
            type Output = $item;

            fn index(&self, id: &$name) -> &$item {
                &self.$map[id]
            }
        }
    };
}

id!(DatasetId, datasets, Dataset);
id!(
    /// `dataset.field`.
    FieldId,
    fields,
    Field
);
id!(MetricId, metrics, Metric);
id!(FilterId, filters, NamedFilter);

#[derive(Debug, Default)]
pub struct Project {
    pub sources: IndexMap<String, Source>,
    /// `None` stands for the machine's.
    pub timezone: Option<jiff::tz::TimeZone>,
    pub fiscal_year: Option<crate::time::Fiscal>,
    pub limits: Limits,
    /// Files and folders of Markdown, as written. `None` stands for the usual folder.
    pub knowledge: Option<Vec<String>>,
    pub etl: Option<Etl>,
    pub datasets: IndexMap<DatasetId, Dataset>,
    pub fields: IndexMap<FieldId, Field>,
    pub joins: Vec<Join>,
    pub metrics: IndexMap<MetricId, Metric>,
    pub filters: IndexMap<FilterId, NamedFilter>,
    /// Those under `reconciliations`.
    pub rules: IndexMap<String, Rule>,
    pub roles: IndexMap<String, Role>,
    /// Those with a role.
    pub users: IndexMap<String, User>,
    /// The users with `admin: true`, who have no role.
    pub administrators: IndexSet<String>,
    pub sign_in: SignIn,
    pub models: IndexMap<String, ModelSettings>,
    /// A file without `agents` has one, called `default`.
    pub agents: IndexMap<String, AgentSettings>,
    /// Set by [`Project::for_agent`].
    pub acting: Option<AgentSettings>,
    /// For each served source whose catalogue could not be read, why not.
    pub unread: Vec<String>,
    pub uploads: Uploads,
    names: names::Names,
    kin: OnceLock<kin::Kin>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The most rows in an answer.
    pub rows: usize,
    /// The most groups that one query may hand over for merging and ranking.
    pub groups: usize,
    /// A query is stopped after this long.
    pub timeout_seconds: f64,
    /// For each user of a server.
    pub user: WrittenAllowance,
    /// For each administrator.
    pub admin: WrittenAllowance,
}

impl Default for Limits {
    fn default() -> Self {
        let (user, admin) = Default::default();
        Self { rows: 10_000, groups: 500_000, timeout_seconds: 60.0, user, admin }
    }
}

#[derive(Debug)]
pub struct Dataset {
    pub naming: Naming,
    pub source: String,
    pub relation: Relation,
    /// The table whose rows these are, each at most once and with its own columns.
    pub base_table: Option<String>,
    pub key: Vec<FieldId>,
    pub time: Option<FieldId>,
    pub label: Option<FieldId>,
    pub condition: Option<Expression>,
    pub fields: Vec<FieldId>,
    /// The positions of those of the project's `joins` that begin or end here.
    joins: Vec<usize>,
    /// Whether a route may come down to it after it has gone up.
    is_a_link: OnceLock<bool>,
    routes_up: OnceLock<IndexMap<DatasetId, Route>>,
    routes: OnceLock<IndexMap<DatasetId, Route>>,
    lineage: OnceLock<Lineage>,
}

#[derive(Debug, PartialEq)]
pub enum Relation {
    Table(String),
    /// One SELECT, as written.
    Select(String),
}

#[derive(Debug)]
pub struct Field {
    pub naming: Naming,
    pub dataset: DatasetId,
    pub role: FieldRole,
    /// Over the columns of the dataset's table.
    pub expression: Expression,
    /// The field of another dataset that holds the same dimension.
    pub same_as: Option<FieldId>,
    pub unit: Option<String>,
    pub format: Option<FormatKind>,
    /// Other names for stored values.
    pub aliases: IndexMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldRole {
    #[default]
    Dimension,
    Id,
    Time,
    Measure,
}

/// Many rows of `from` belong to one row of `to`.
#[derive(Debug)]
pub struct Join {
    pub from: DatasetId,
    pub to: DatasetId,
    pub on: Vec<(FieldId, FieldId)>,
    /// The words that pick it from among other roles, such as "from".
    pub words: Vec<String>,
    /// It wins among routes that are equally short.
    pub preferred: bool,
}

#[derive(Debug)]
pub struct Metric {
    pub naming: Naming,
    /// The expression as written, for showing.
    pub definition: String,
    pub formula: Formula<Term>,
    pub aggregates: Vec<Aggregate>,
    pub condition: Option<Expression>,
    pub time: Option<FieldId>,
    /// It does not add up over time, so each period takes its last day with rows.
    pub balance: bool,
    /// The values that are plausible. An answer warns of others.
    pub range: Option<(f64, f64)>,
    pub factors: Option<Factors>,
    pub format: Format,
    /// `None` where the project does not say.
    pub lower_is_better: Option<bool>,
}

#[derive(Debug)]
pub struct NamedFilter {
    pub naming: Naming,
    pub condition: Expression,
}

#[derive(Debug)]
pub struct Role {
    /// `None` grants all.
    pub datasets: Option<IndexSet<DatasetId>>,
    pub metrics: Option<IndexSet<MetricId>>,
    pub rows: IndexMap<DatasetId, Expression>,
    pub columns: IndexMap<FieldId, ColumnRule>,
    pub explore: Explore,
}

/// Whether a role may run SQL of its own, or a model's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Explore {
    #[default]
    Off,
    On,
    /// Each statement waits for the owner.
    Approve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRule {
    Hide,
    Mask,
}

#[derive(Clone, Debug)]
pub struct User {
    pub role: String,
    pub attributes: IndexMap<String, String>,
}

impl Project {
    /// Whether a metric only adds, subtracts and scales aggregates of these kinds.
    pub fn is_made_of(&self, id: &MetricId, functions: &[Function]) -> bool {
        let metric = &self[id];
        metric.formula.is_linear()
            && metric.formula.terms().into_iter().all(|term| match term {
                Term::Aggregate(index) => functions.contains(&metric.aggregates[*index].function),
                Term::Metric(inner) => self.is_made_of(inner, functions),
            })
    }

    pub fn is_label(&self, id: &FieldId) -> bool {
        self[&self[id].dataset].label.as_ref() == Some(id)
    }

    /// Whether the field names or numbers its dataset's rows.
    pub fn identifies(&self, id: &FieldId) -> bool {
        self.is_label(id) || self[&self[id].dataset].key == [id.clone()]
    }

    /// Whether its rows have names, as people and products do, and not just numbers.
    pub fn has_names(&self, id: &DatasetId) -> bool {
        const SERIALS: [&str; 7] = ["no", "number", "num", "ref", "reference", "code", "id"];
        self[id].label.as_ref().is_some_and(|label| {
            let id = crate::phrase_key::spaced(&self[label].naming.id).to_lowercase();
            self[label].role != FieldRole::Id
                && !id.rsplit(' ').next().is_some_and(|last| SERIALS.contains(&last))
        })
    }

    /// Whether the field is called a year, and is no date.
    pub(crate) fn holds_years(&self, id: &FieldId) -> bool {
        let is_year = |name: String| {
            name.to_lowercase().split(' ').any(|it| it == "year")
                || name.ends_with("年份")
                || name.ends_with("年度")
        };
        self[id].role == FieldRole::Dimension && self[id].naming.all().any(is_year)
    }

    /// The function and field of a metric that is one unfiltered aggregate of one field.
    pub(crate) fn sole_aggregate(&self, id: &MetricId) -> Option<(Function, &FieldId)> {
        let metric = &self[id];
        let Formula::Term(Term::Aggregate(index)) = metric.formula else { return None };
        let aggregate = &metric.aggregates[index];
        let is_plain = metric.condition.is_none() && metric.time.is_none();
        Some((aggregate.function, aggregate.argument.sole_field().filter(|_| is_plain)?))
    }

    /// A project says that a field adds up by defining a metric that adds it up.
    pub fn sum_of(&self, field: &FieldId) -> Option<&MetricId> {
        self.metrics.keys().find(|id| self.sole_aggregate(id) == Some((Function::Sum, field)))
    }

    /// Whether a metric, or one inside it, is a balance.
    pub fn holds_balance(&self, id: &MetricId) -> bool {
        let inner = |term: &Term| matches!(term, Term::Metric(inner) if self.holds_balance(inner));
        self[id].balance || self[id].formula.terms().into_iter().any(inner)
    }

    /// The datasets whose rows a metric aggregates, through the metrics it is made of.
    pub fn datasets_of(&self, metric: &MetricId) -> Vec<DatasetId> {
        let metric = &self[metric];
        let mut datasets = Vec::new();
        for term in metric.formula.terms() {
            match term {
                Term::Aggregate(index) => datasets.push(metric.aggregates[*index].dataset.clone()),
                Term::Metric(inner) => datasets.extend(self.datasets_of(inner)),
            }
        }
        datasets.sort();
        datasets.dedup();
        datasets
    }
}
