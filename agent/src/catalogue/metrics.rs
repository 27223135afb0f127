//! Metrics: what each means, what it is made of, and what it can be broken down by.

use askgraph_lineage::Trace;
use askgraph_policies::Scope;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Format, MetricId, Sense, Term};
use askgraph_semantic::proposal::Measure;
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Catalogue, FieldEntry, Named, absent};
use crate::AgentError;

#[derive(Debug, Serialize, JsonSchema)]
pub struct MetricEntry {
    #[serde(flatten)]
    pub named: Named,
    /// Its expression, with its `where`.
    pub definition: String,
    #[schemars(with = "serde_json::Value")]
    pub format: Format,
    /// Those whose rows it aggregates.
    pub datasets: Vec<String>,
    /// It does not add up over time.
    pub balance: bool,
    pub lower_is_better: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MetricDetail {
    #[serde(flatten)]
    pub metric: MetricEntry,
    /// The fields that a period applies to.
    pub times: Vec<FieldEntry>,
    /// What it can be grouped and filtered by. Those that split it into parts come first.
    pub dimensions: Vec<Dimension>,
    /// The metrics in its expression.
    pub made_of: Vec<MetricEntry>,
    /// The metrics whose product it is.
    pub factors: Vec<MetricEntry>,
    pub used_by: Vec<MetricEntry>,
    /// As in the reply to a question about lineage.
    #[schemars(with = "Option<serde_json::Value>")]
    pub lineage: Option<Trace>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dimension {
    #[serde(flatten)]
    pub field: FieldEntry,
    /// A row can be in several of its groups, so they may add up to more than the total.
    pub overlaps: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FilterEntry {
    #[serde(flatten)]
    pub named: Named,
    /// Its condition.
    pub definition: String,
}

impl Catalogue<'_> {
    pub fn metrics(&self) -> Result<Vec<MetricEntry>, AgentError> {
        Ok(self.known_metrics(self.project().metrics.keys(), &self.scope()?))
    }

    /// The named conditions, which questions and contracts use as filters.
    pub fn filters(&self) -> Result<Vec<FilterEntry>, AgentError> {
        let scope = self.scope()?;
        let entry = |sense: Sense| {
            let Sense::Filter(id) = &sense else { return None };
            let definition = self.project()[id].condition.to_string();
            Some(FilterEntry { named: self.named(&sense), definition })
        };
        Ok(self.known(&scope).filter_map(entry).collect())
    }

    pub async fn metric(&self, id: &str) -> Result<MetricDetail, AgentError> {
        let (project, scope, id) = (self.project(), &self.scope()?, &MetricId::new(id));
        let known =
            self.known_metrics(project.metrics.get_key_value(id).map(|it| it.0), scope).pop();
        let metric = known.ok_or_else(|| absent("metric", id.as_str()))?;
        let parts = |id: &MetricId| -> IndexSet<_> {
            let terms = project[id].formula.terms().into_iter();
            terms
                .filter_map(
                    |term| if let Term::Metric(it) = term { Some(it.clone()) } else { None },
                )
                .collect()
        };
        let users = project.metrics.keys().filter(|other| parts(other).contains(id));
        let dimensions = self.dimensions(&project.datasets_of(id), scope).into_iter();
        let dimensions =
            dimensions.map(|(it, overlaps)| Dimension { field: self.field(it, scope), overlaps });
        let times = self.times(id).into_iter().filter(|it| scope.may_use(it));
        Ok(MetricDetail {
            metric,
            times: times.map(|it| self.field(it, scope)).collect(),
            dimensions: dimensions.collect(),
            made_of: self.known_metrics(&parts(id), scope),
            factors: self
                .known_metrics(project[id].factors.iter().flat_map(|it| &it.metrics), scope),
            used_by: self.known_metrics(users, scope),
            lineage: self.lineage(Sense::Metric(id.clone()), scope).await,
        })
    }

    pub(super) fn known_metrics<'m>(
        &self,
        ids: impl IntoIterator<Item = &'m MetricId>,
        scope: &Scope,
    ) -> Vec<MetricEntry> {
        let project = self.project();
        let entry = |id: &MetricId| MetricEntry {
            named: self.named(&Sense::Metric(id.clone())),
            definition: self.describer().definition(&Measure::Metric(id.clone())),
            format: project[id].format.clone(),
            datasets: project.datasets_of(id).iter().map(ToString::to_string).collect(),
            balance: project[id].balance,
            lower_is_better: project[id].lower_is_better,
        };
        ids.into_iter()
            .filter(|id| scope.may_know(&Sense::Metric((*id).clone())))
            .map(entry)
            .collect()
    }

    /// Nearest first, each with whether its groups overlap.
    pub(super) fn dimensions(&self, homes: &[DatasetId], scope: &Scope) -> Vec<(&FieldId, bool)> {
        let project = self.project();
        let distance = |field: &FieldId| {
            homes.iter().try_fold((false, 0), |(overlaps, hops), home| {
                let route =
                    project.route(home, &project[project.stand_in(home, field)?].dataset)?;
                let is_open =
                    route.hops.iter().all(|hop| scope.may_know(&Sense::Dataset(hop.to.clone())));
                (is_open && !route.tied)
                    .then(|| (overlaps || route.to_many(), hops + route.hops.len()))
            })
        };
        let fields = project.fields.iter().filter(|(_, it)| it.role == FieldRole::Dimension);
        let usable = fields.map(|(id, _)| id).filter(|id| scope.may_use(id));
        let mut reached: Vec<_> = usable.filter_map(|id| Some((id, distance(id)?))).collect();
        reached.sort_by_key(|(_, distance)| *distance);
        let mut seen = IndexSet::new();
        reached.retain(|(id, _)| seen.insert(project[*id].same_as.as_ref().unwrap_or(*id)));
        reached.into_iter().map(|(id, (overlaps, _))| (id, overlaps)).collect()
    }

    fn times(&self, id: &MetricId) -> IndexSet<&FieldId> {
        let (project, metric) = (self.project(), &self.project()[id]);
        let of_term = |term: &Term| match (&metric.time, term) {
            (Some(own), _) => vec![own],
            (_, Term::Aggregate(at)) => project.default_times(&metric.aggregates[*at].dataset),
            (_, Term::Metric(inner)) => Vec::from_iter(self.times(inner)),
        };
        metric.formula.terms().into_iter().flat_map(of_term).collect()
    }
}
